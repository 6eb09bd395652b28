//! Local rewrites, which the builder tries on every node before making it.
//!
//! A rule sees a node's operands and what defines them, but not who else uses them. So no rule may
//! make the program longer even if every operand stays in use. Constants come second.

mod arithmetic;
mod bits;
mod compare;
mod evaluate;
mod float;
mod tuple;

pub(crate) use evaluate::evaluate;

use crate::{Builder, Format, IntCond, Op, Ty, Value};

impl Builder<'_> {
    /// A simpler way to compute the operation, if there is one.
    #[inline]
    pub(crate) fn fold(&mut self, op: Op, ty: Ty, args: &[Value], imm: u64) -> Option<Value> {
        let &a = args.first()?;
        if self.func[a].op == Op::Const
            && let Some(bits) = self.fold_constants(op, args, imm)
        {
            return Some(self.const_of(ty, bits));
        }
        match op {
            Op::Pack => self.fold_pack(ty, args),
            Op::Extract => self.fold_extract(ty, a, imm as u8),
            Op::Iadd => self.fold_iadd(ty, a, args[1]),
            Op::Isub => self.fold_isub(ty, a, args[1]),
            Op::Imul => self.fold_imul(a, args[1]),
            Op::UmulWide | Op::SmulWide => self.fold_mul_wide(op, a, args[1]),
            Op::Umulhi => self.fold_umulhi(a, args[1]),
            Op::Udiv | Op::Sdiv | Op::Urem | Op::Srem => self.fold_division(op, ty, a, args[1]),
            Op::Umin | Op::Umax | Op::Smin | Op::Smax => self.fold_min_max(op, a, args[1]),
            Op::And | Op::Or | Op::Xor if ty == Ty::BOOL => self.fold_logic(op, a, args[1]),
            Op::And => self.fold_and(a, args[1]),
            Op::Or => self.fold_or(a, args[1]),
            Op::Xor => self.fold_xor(a, args[1]),
            Op::Not => self.fold_not(a),
            Op::Shl | Op::Ushr | Op::Sshr => self.fold_shift(op, ty, a, args[1]),
            Op::FunnelShr => self.fold_funnel_shift(a, args[1], args[2]),
            Op::Ubfe | Op::Sbfe => self.fold_field(op, a, imm as u32 & 0xff, (imm >> 8) as u32),
            Op::PackHalves => self.fold_pack_halves(a, args[1]),
            Op::Bswap | Op::Bitrev => self.unary(op, a),
            Op::Icmp => self.fold_icmp(IntCond::from_bits(imm), a, args[1]),
            Op::Select => self.fold_select(ty, a, args[1], args[2]),
            Op::Fneg => self.unary(op, a).filter(|_| self.func[a].imm == imm),
            Op::Fabs
                if matches!(self.func[a].op, Op::Fneg | Op::Fabs) && self.func[a].imm == imm =>
            {
                Some(self.fabs(Format::from_bits(imm), self.func[a].arg(0)))
            }
            Op::Fcanonicalize => self.fold_canonicalize(a, Format::from_bits(imm)),
            Op::SintToFloat if self.known_bits(a).fits(31) => {
                Some(self.uint_to_float(Format::from_bits(imm), a))
            }
            Op::FloatConvert if Format::from_bits(imm >> 8) == Format::F16 => {
                let half = self.peel(a, 0xffff);
                (half != a).then(|| self.emit(op, ty, &[half], imm))
            }
            Op::ReadFirstLane | Op::ReadLane if self.func[a].op == Op::Const => Some(a),
            _ => None,
        }
    }

    fn fold_constants(&self, op: Op, args: &[Value], imm: u64) -> Option<u64> {
        let mut bits = [0; 3];
        if args.len() > bits.len() {
            return None;
        }
        for (bits, &arg) in bits.iter_mut().zip(args) {
            *bits = self.constant(arg)?;
        }
        evaluate(op, self.ty(args[0]), bits, imm, self.func.flush_denormals)
    }

    /// The operand, if `value` is this operation on one.
    #[inline]
    pub(crate) fn unary(&self, op: Op, value: Value) -> Option<Value> {
        let node = &self.func[value];
        (node.op == op).then(|| node.arg(0))
    }

    /// The operands, if `value` is this operation on two.
    #[inline]
    pub(crate) fn binary(&self, op: Op, value: Value) -> Option<(Value, Value)> {
        let node = &self.func[value];
        (node.op == op).then(|| (node.arg(0), node.arg(1)))
    }

    /// The operands, if `value` is this operation on something and a constant.
    #[inline]
    pub(crate) fn with_constant(&self, op: Op, value: Value) -> Option<(Value, u64)> {
        let (a, b) = self.binary(op, value)?;
        Some((a, self.constant(b)?))
    }

    /// The operand and count, if `value` is this shift by a constant.
    #[inline]
    pub(crate) fn shifted(&self, op: Op, value: Value) -> Option<(Value, u32)> {
        let (a, count) = self.with_constant(op, value)?;
        Some((a, count as u32 & (self.ty(value).bits() - 1)))
    }

    /// The condition and both outcomes, if `value` chooses between constants.
    #[inline]
    pub(crate) fn constant_choice(&self, value: Value) -> Option<(Value, u64, u64)> {
        let node = &self.func[value];
        if node.op != Op::Select {
            return None;
        }
        Some((node.arg(0), self.constant(node.arg(1))?, self.constant(node.arg(2))?))
    }

    /// Applies an operation to both outcomes of a choice between constants. CLIF's booleans are
    /// such choices, so this is what turns their arithmetic back into logic.
    fn fold_choice(&mut self, op: Op, ty: Ty, a: Value, b: Value, imm: u64) -> Option<Value> {
        let (condition, then, otherwise) = self.constant_choice(a)?;
        let b = self.constant(b)?;
        let apply = |bits| Some(evaluate(op, self.ty(a), [bits, b, 0], imm, false)? & ty.mask());
        let (then, otherwise) = (apply(then)?, apply(otherwise)?);
        // Two literals would not fit in one instruction.
        let is_inline = |bits: u64| (-16..=64).contains(&(bits as i32));
        if ty == Ty::B64 || !is_inline(then) && !is_inline(otherwise) {
            return None;
        }
        let (then, otherwise) = (self.const_of(ty, then), self.const_of(ty, otherwise));
        Some(self.select(condition, then, otherwise))
    }
}
