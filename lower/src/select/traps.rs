//! Traps: a test where the trap is, and a stub for each after the function.

use wavelift_isa::{self as isa, Feature, Op::*, Reg};
use wavelift_mir::{self as mir, Opcode, Operand, SourceLoc};
use wavelift_ssa::{Home, Input, Value};

use super::Selection;
use super::conditions::{AND, AND_NOT, MOVE};

pub(super) struct TrapSite {
    from: mir::Block,
    code: u8,
    lanes: Option<Operand>,
    loc: SourceLoc,
}

impl Selection<'_> {
    pub(super) fn trap_if(&mut self, condition: Value, code: u8) {
        let (branch, lanes): (isa::Op, _) = if self.home(condition) == Home::Divergent {
            let (mask, when) = self.branch_mask(condition, true);
            (
                s_cbranch_scc1,
                Some(self.mask_op(if when { AND } else { AND_NOT }, &[self.exec(), mask])),
            )
        } else {
            (if self.test(condition) { s_cbranch_scc1 } else { s_cbranch_scc0 }, None)
        };
        self.emit_plain(branch, &[]);
        let from = self.wave_block();
        self.add_edge(from, from, &[]);
        self.fall_through();
        self.tables.traps.push(TrapSite { from, code, lanes, loc: self.loc });
    }

    /// Puts the traps after everything else, out of the way of the code that runs.
    pub(super) fn place_traps(&mut self) {
        let mut traps = std::mem::take(&mut self.tables.traps);
        for TrapSite { from, code, lanes, loc } in traps.drain(..) {
            self.loc = loc;
            self.out.blocks[from].edges[0].to = self.start_wave_block();
            if let Some(lanes) = lanes {
                self.mask_op_into(MOVE, self.exec(), &[lanes]);
            }
            if self.target.has(Feature::TrapNeedsQueuePointer) {
                let queue = self.inputs[Input::QueuePtr as usize];
                self.emit_plain(s_mov_b64, &[Operand::Fixed(Reg::sgpr(0, 2)), queue]);
            }
            self.pseudo(Opcode::Trap(code), &[], &[]);
        }
        self.tables.traps = traps;
    }
}
