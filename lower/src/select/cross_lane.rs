//! Moving values between lanes, and between the two units.

use wavelift_isa::Op::*;
use wavelift_mir::{Bank, Operand};
use wavelift_ssa::{Op, Value};

use super::Selection;
use super::emitter::{Operands, width};

impl Selection<'_> {
    pub(super) fn select_cross_lane(&mut self, value: Value) -> Operand {
        let node = &self.func[value];
        if node.op == Op::Ballot {
            let (mask, when) = self.branch_mask(node.arg(0), true);
            return self.active_lanes(mask, when);
        }
        let place = self.place(node.arg(0));
        match node.op {
            Op::InverseBallot => self.copy_to(Bank::Mask, place, self.target.lane_mask_dwords()),
            Op::ReadFirstLane => self.read_first_lane(place),
            Op::ReadLane => self.read_dwords(place, |this, dword| {
                // Only the lane number's low bits count, and a larger constant would not be inline.
                let lane = match this.place(node.arg(1)) {
                    Operand::Literal(lane) => Operand::Literal(lane % this.target.wave_size()),
                    lane => lane,
                };
                this.alu(v_readlane_b32, &[dword.into(), lane.into()])
            }),
            _ => self.per_lane(place, node.ty.dwords()),
        }
    }

    /// A copy in VGPRs. It is not a pack, which would be looked through or hoisted out of a loop.
    pub(super) fn per_lane(&mut self, operand: Operand, dwords: u8) -> Operand {
        let mut copies = Operands::new();
        for index in 0..dwords {
            let dword = self.part(operand, index, 1);
            let is_scalar = self.bank(dword).is_scalar();
            copies.push(if is_scalar { self.alu(v_mov_b32, &[dword.into()]) } else { dword });
        }
        self.join(&copies)
    }

    pub(super) fn read_first_lane(&mut self, operand: Operand) -> Operand {
        self.read_dwords(operand, |this, dword| this.alu(v_readfirstlane_b32, &[dword.into()]))
    }

    /// Applies `read` to each dword that is not scalar already.
    fn read_dwords(
        &mut self,
        operand: Operand,
        read: impl Fn(&mut Self, Operand) -> Operand,
    ) -> Operand {
        if self.bank(operand).is_scalar() {
            return operand;
        }
        let mut scalars = Operands::new();
        for index in 0..width(operand) {
            let dword = self.part(operand, index, 1);
            scalars.push(if self.bank(dword).is_scalar() { dword } else { read(self, dword) });
        }
        self.join(&scalars)
    }
}
