//! Booleans.
//!
//! Every boolean is a lane mask, whose bits in inactive lanes are junk. A uniform one is also
//! computed into SCC wherever it is tested, and if nothing else reads the mask, that is swept away.

use wavelift_isa::{self as isa, Feature, Op::*};
use wavelift_mir::Operand;
use wavelift_ssa::{FloatCond, Format, Home, IntCond, Op, Ty, Value};

use super::Selection;
use super::emitter::Contents;
use super::operands::Source;

/// A scalar operation at the widths of wave32 and wave64.
pub(super) type MaskOp = [isa::Op; 2];
pub(super) const MOVE: MaskOp = [s_mov_b32, s_mov_b64];
pub(super) const AND: MaskOp = [s_and_b32, s_and_b64];
pub(super) const AND_NOT: MaskOp = [s_and_not1_b32, s_and_not1_b64];
pub(super) const OR: MaskOp = [s_or_b32, s_or_b64];
const OR_NOT: MaskOp = [s_or_not1_b32, s_or_not1_b64];
const XOR: MaskOp = [s_xor_b32, s_xor_b64];
const XOR_NOT: MaskOp = [s_xnor_b32, s_xnor_b64];
const SELECT: MaskOp = [s_cselect_b32, s_cselect_b64];

/// Scalar 32-bit, vector 32-bit and vector 64-bit, in the order of [`IntCond`].
#[rustfmt::skip]
const INTEGER_COMPARES: [[isa::Op; 3]; 10] = [
    [s_cmp_eq_u32, v_cmp_eq_u32, v_cmp_eq_u64],
    [s_cmp_lg_u32, v_cmp_ne_u32, v_cmp_ne_u64],
    [s_cmp_lt_i32, v_cmp_lt_i32, v_cmp_lt_i64],
    [s_cmp_ge_i32, v_cmp_ge_i32, v_cmp_ge_i64],
    [s_cmp_gt_i32, v_cmp_gt_i32, v_cmp_gt_i64],
    [s_cmp_le_i32, v_cmp_le_i32, v_cmp_le_i64],
    [s_cmp_lt_u32, v_cmp_lt_u32, v_cmp_lt_u64],
    [s_cmp_ge_u32, v_cmp_ge_u32, v_cmp_ge_u64],
    [s_cmp_gt_u32, v_cmp_gt_u32, v_cmp_gt_u64],
    [s_cmp_le_u32, v_cmp_le_u32, v_cmp_le_u64],
];

/// Scalar `f16` and `f32`, then vector `f16`, `f32` and `f64`, for each [`FloatCond`] from 1 to 14.
#[rustfmt::skip]
const FLOAT_COMPARES: [[isa::Op; 5]; 14] = [
    [s_cmp_lt_f16, s_cmp_lt_f32, v_cmp_lt_f16, v_cmp_lt_f32, v_cmp_lt_f64],
    [s_cmp_eq_f16, s_cmp_eq_f32, v_cmp_eq_f16, v_cmp_eq_f32, v_cmp_eq_f64],
    [s_cmp_le_f16, s_cmp_le_f32, v_cmp_le_f16, v_cmp_le_f32, v_cmp_le_f64],
    [s_cmp_gt_f16, s_cmp_gt_f32, v_cmp_gt_f16, v_cmp_gt_f32, v_cmp_gt_f64],
    [s_cmp_lg_f16, s_cmp_lg_f32, v_cmp_lg_f16, v_cmp_lg_f32, v_cmp_lg_f64],
    [s_cmp_ge_f16, s_cmp_ge_f32, v_cmp_ge_f16, v_cmp_ge_f32, v_cmp_ge_f64],
    [s_cmp_o_f16, s_cmp_o_f32, v_cmp_o_f16, v_cmp_o_f32, v_cmp_o_f64],
    [s_cmp_u_f16, s_cmp_u_f32, v_cmp_u_f16, v_cmp_u_f32, v_cmp_u_f64],
    [s_cmp_nge_f16, s_cmp_nge_f32, v_cmp_nge_f16, v_cmp_nge_f32, v_cmp_nge_f64],
    [s_cmp_nlg_f16, s_cmp_nlg_f32, v_cmp_nlg_f16, v_cmp_nlg_f32, v_cmp_nlg_f64],
    [s_cmp_ngt_f16, s_cmp_ngt_f32, v_cmp_ngt_f16, v_cmp_ngt_f32, v_cmp_ngt_f64],
    [s_cmp_nle_f16, s_cmp_nle_f32, v_cmp_nle_f16, v_cmp_nle_f32, v_cmp_nle_f64],
    [s_cmp_neq_f16, s_cmp_neq_f32, v_cmp_neq_f16, v_cmp_neq_f32, v_cmp_neq_f64],
    [s_cmp_nlt_f16, s_cmp_nlt_f32, v_cmp_nlt_f16, v_cmp_nlt_f32, v_cmp_nlt_f64],
];

impl Selection<'_> {
    #[inline]
    pub(super) fn at_wave_size(&self, op: MaskOp) -> isa::Op {
        op[usize::from(self.target.is_wave64())]
    }

    pub(super) fn exec(&self) -> Operand {
        Operand::Fixed(self.target.exec())
    }

    /// Appends a scalar operation on lane masks.
    pub(super) fn mask_op_into(&mut self, op: MaskOp, result: Operand, sources: &[Operand]) {
        let mut operands = [result; 3];
        for (operand, &source) in operands[1..].iter_mut().zip(sources) {
            *operand = match source {
                Operand::Literal(bits) => isa::Operand::int(bits as i32).into(),
                Operand::None => isa::Operand::ZERO.into(),
                register => register,
            };
        }
        self.emit_plain(self.at_wave_size(op), &operands[..=sources.len()]);
    }

    pub(super) fn mask_op(&mut self, op: MaskOp, sources: &[Operand]) -> Operand {
        let result = self.new_mask();
        self.mask_op_into(op, result, sources);
        result
    }

    /// The boolean under any negations, and whether there is an even number of them.
    pub(super) fn without_not(&self, mut value: Value) -> (Value, bool) {
        let mut same = true;
        while let Some(node) = self.peek(value).filter(|node| node.op == Op::Not) {
            (value, same) = (node.arg(0), !same);
        }
        (value, same)
    }

    pub(super) fn is_zero_when_inactive(&self, mask: Operand) -> bool {
        self.contents(mask) == Contents::ActiveMask(self.block) || mask == Operand::Literal(0)
    }

    /// The active lanes whose bit of `mask` equals `when`.
    pub(super) fn active_lanes(&mut self, mask: Operand, when: bool) -> Operand {
        if when && self.is_zero_when_inactive(mask) && mask.reg().is_some() {
            return mask;
        }
        let lanes = self.mask_op(if when { AND } else { AND_NOT }, &[self.exec(), mask]);
        self.set_contents(lanes, Contents::ActiveMask(self.block));
        lanes
    }

    /// A mask for a branch, and the value that it has where `condition` holds. That is `prefer` if
    /// it costs nothing.
    pub(super) fn branch_mask(&mut self, condition: Value, prefer: bool) -> (Operand, bool) {
        let (value, same) = self.without_not(condition);
        let single_use = self.can_fold(value) && (value == condition || self.can_fold(condition));
        if single_use && matches!(self.func[value].op, Op::Icmp | Op::Fcmp) {
            return (self.compare_lanes(value, same != prefer), prefer);
        }
        (self.place(value), same)
    }

    /// Puts a uniform boolean in SCC. Gives the value that SCC has if the boolean holds.
    pub(super) fn test(&mut self, condition: Value) -> bool {
        let (value, same) = self.without_not(condition);
        if self.scc != Some(value) && !self.compare_into_scc(value) {
            let mask = self.place(value);
            self.mask_op(AND, &[self.exec(), mask]);
        }
        self.scc = Some(value);
        same
    }

    pub(super) fn select_comparison(&mut self, value: Value) -> Operand {
        if !self.compare_into_scc(value) {
            return self.compare_lanes(value, false);
        }
        self.mask_from_scc(value)
    }

    /// The mask for a boolean that the last instruction put in SCC.
    pub(super) fn mask_from_scc(&mut self, value: Value) -> Operand {
        self.scc = Some(value);
        let mask = self.mask_op(SELECT, &[Operand::Literal(u32::MAX), Operand::Literal(0)]);
        self.set_contents(mask, Contents::WholeMask);
        mask
    }

    /// Emits a comparison on the scalar unit, if it is one that can go there.
    fn compare_into_scc(&mut self, value: Value) -> bool {
        let node = &self.func[value];
        if !matches!(node.op, Op::Icmp | Op::Fcmp) || self.home(value) != Home::Scalar {
            return false;
        }
        let (a, b) = (node.arg(0), node.arg(1));
        let mut sources: [Source; 2] = [a.into(), b.into()];
        let op = if node.op == Op::Fcmp {
            let Some(row) = float_row(node.imm, false) else {
                return false;
            };
            row[usize::from(node.format() == Format::F32)]
        } else {
            match (IntCond::from_bits(node.imm), self.func[a].ty) {
                (cond @ (IntCond::Eq | IntCond::Ne), Ty::B32)
                    if let Some((x, bit)) = self.bit_test(a, b) =>
                {
                    sources = [x.into(), bit.into()];
                    if cond == IntCond::Eq { s_bitcmp0_b32 } else { s_bitcmp1_b32 }
                }
                (cond, Ty::B32) => INTEGER_COMPARES[cond as usize][0],
                (IntCond::Eq, _) if self.target.has(Feature::ScalarCompare64) => s_cmp_eq_u64,
                (IntCond::Ne, _) if self.target.has(Feature::ScalarCompare64) => s_cmp_lg_u64,
                _ => return false,
            }
        };
        self.alu(op, &sources);
        self.scc = Some(value);
        true
    }

    /// Recognises `x & 1 << bit` against zero.
    fn bit_test(&self, a: Value, b: Value) -> Option<(Value, u32)> {
        let and =
            self.peek(a).filter(|node| node.op == Op::And && self.func.constant(b) == Some(0))?;
        let mask = self.func.constant(and.arg(1)).filter(|mask| mask.is_power_of_two())?;
        Some((and.arg(0), mask.trailing_zeros()))
    }

    /// A sum is below one of its terms exactly if it carried. Makes the sum anew with its carry; the
    /// first one is swept away unless something has read it already.
    fn carry_of_sum(&mut self, comparison: Value) -> Option<Operand> {
        let node = &self.func[comparison];
        let (sum, term) = match (node.op == Op::Icmp).then(|| IntCond::from_bits(node.imm))? {
            IntCond::Ult => (node.arg(0), node.arg(1)),
            IntCond::Ugt => (node.arg(1), node.arg(0)),
            _ => return None,
        };
        let add = &self.func[sum];
        let is_local = add.block == self.block && self.home(sum) != Home::Scalar;
        if add.op != Op::Iadd
            || add.ty != Ty::B32
            || !is_local
            || !self.func.args(sum).contains(&term)
        {
            return None;
        }
        let [result, carry] =
            self.alu_with_carry(v_add_co_u32, &[add.arg(0).into(), add.arg(1).into()]);
        self.set_place(sum, result);
        Some(carry)
    }

    fn compare_lanes(&mut self, value: Value, inverted: bool) -> Operand {
        let node = &self.func[value];
        let (a, b) = (node.arg(0), node.arg(1));
        if !inverted && let Some(carry) = self.carry_of_sum(value) {
            return carry;
        }
        let op = if node.op == Op::Fcmp {
            let Some(row) = float_row(node.imm, inverted) else {
                let always = (node.imm >> 8 != 0) != inverted;
                return Operand::Literal(u32::from(always).wrapping_neg());
            };
            row[2 + node.format() as usize]
        } else {
            let cond = IntCond::from_bits(node.imm);
            let cond = if inverted { cond.inverse() } else { cond };
            INTEGER_COMPARES[cond as usize][usize::from(self.func[a].ty.dwords())]
        };
        let mask = self.alu(op, &[a.into(), b.into()]);
        self.set_contents(mask, Contents::ActiveMask(self.block));
        mask
    }

    pub(super) fn select_logic(&mut self, value: Value) -> Operand {
        let node = &self.func[value];
        let mask = match node.op {
            Op::Not => {
                let mask = self.place(node.arg(0));
                return self.active_lanes(mask, false);
            }
            Op::Select if self.home(node.arg(0)) == Home::Scalar => {
                let mut arms = [1, 2].map(|index| self.place(node.arg(index)));
                if !self.test(node.arg(0)) {
                    arms.reverse();
                }
                return self.mask_op(SELECT, &arms);
            }
            Op::Select => {
                let [condition, a, b] = [0, 1, 2].map(|index| self.place(node.arg(index)));
                let arms =
                    [self.mask_op(AND, &[a, condition]), self.mask_op(AND_NOT, &[b, condition])];
                return self.mask_op(OR, &arms);
            }
            op => self.combine_masks(op, node.arg(0), node.arg(1)),
        };
        // The operation set SCC if any bit is set, which is the boolean itself if no bit is junk.
        if self.contents(mask) != Contents::Unknown && self.home(value) != Home::Divergent {
            self.scc = Some(value);
        }
        mask
    }

    fn combine_masks(&mut self, op: Op, a: Value, b: Value) -> Operand {
        let (a, b) = if self.without_not(b).1 { (b, a) } else { (a, b) };
        let (b, plain) = self.without_not(b);
        let (a, b) = (self.place(a), self.place(b));
        let [with_b, with_not_b] = match op {
            Op::And => [AND, AND_NOT],
            Op::Or => [OR, OR_NOT],
            _ => [XOR, XOR_NOT],
        };
        let mask = self.mask_op(if plain { with_b } else { with_not_b }, &[a, b]);
        let (clean_a, clean_b) =
            (self.is_zero_when_inactive(a), self.is_zero_when_inactive(b) && plain);
        if [a, b].iter().all(|&mask| self.contents(mask) == Contents::WholeMask) {
            self.set_contents(mask, Contents::WholeMask);
        } else if if op == Op::And { clean_a || clean_b } else { clean_a && clean_b } {
            self.set_contents(mask, Contents::ActiveMask(self.block));
        }
        mask
    }
}

/// `None` for the conditions that always or never hold.
fn float_row(imm: u64, inverted: bool) -> Option<&'static [isa::Op; 5]> {
    let cond = FloatCond((imm >> 8) as u8);
    let cond = if inverted { cond.inverse() } else { cond };
    FLOAT_COMPARES.get(usize::from(cond.0).checked_sub(1)?)
}
