//! The operations of atomics, reductions and scans.

use wavelift_ssa::{Builder, Format, IntCond, Op, Ty, Value, expand};

/// A way to combine two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operation {
    Add,
    Sub,
    And,
    Or,
    Xor,
    Nand,
    Xchg,
    Smin,
    Smax,
    Umin,
    Umax,
    IncWrap,
    DecWrap,
    Fadd,
    Fsub,
    Fmin,
    Fmax,
}

impl Operation {
    pub fn is_float(self) -> bool {
        matches!(self, Self::Fadd | Self::Fsub | Self::Fmin | Self::Fmax)
    }

    /// An integer of `bits` bits, extended to a dword if [`Self::apply`] looks at the high bits.
    pub fn extend(self, b: &mut Builder, x: Value, bits: u32) -> Value {
        match self {
            Self::Smin | Self::Smax if bits < 32 => b.sbfe(x, 0, bits),
            Self::Umin | Self::Umax | Self::IncWrap | Self::DecWrap if bits < 32 => {
                b.ubfe(x, 0, bits)
            }
            _ => x,
        }
    }

    /// A float as [`Self::apply`] needs it: the hardware's minimum ignores only a quiet NaN.
    pub fn quieten(self, b: &mut Builder, x: Value) -> Value {
        if matches!(self, Self::Fmin | Self::Fmax) {
            b.fcanonicalize(float_format(b, x), x)
        } else {
            x
        }
    }

    /// Combines two values of 32 or 64 bits.
    pub fn apply(self, b: &mut Builder, old: Value, operand: Value) -> Value {
        let float =
            |b: &mut Builder, op| expand::arithmetic(b, op, float_format(b, old), &[old, operand]);
        let keep_if = |b: &mut Builder, narrow, condition| {
            if b.ty(old) == Ty::B32 {
                return b.emit(narrow, Ty::B32, &[old, operand], 0);
            }
            let keep = b.icmp(condition, old, operand);
            b.select(keep, old, operand)
        };
        match self {
            Self::Add => b.iadd(old, operand),
            Self::Sub => b.isub(old, operand),
            Self::And => b.and(old, operand),
            Self::Or => b.or(old, operand),
            Self::Xor => b.xor(old, operand),
            Self::Nand => {
                let both = b.and(old, operand);
                b.not(both)
            }
            Self::Xchg => operand,
            Self::Smin => keep_if(b, Op::Smin, IntCond::Slt),
            Self::Smax => keep_if(b, Op::Smax, IntCond::Sgt),
            Self::Umin => keep_if(b, Op::Umin, IntCond::Ult),
            Self::Umax => keep_if(b, Op::Umax, IntCond::Ugt),
            Self::IncWrap => {
                let (next, zero) = (b.iadd_imm(old, 1), b.const_of(b.ty(old), 0));
                let below = b.icmp(IntCond::Ult, old, operand);
                b.select(below, next, zero)
            }
            Self::DecWrap => {
                // Zero wraps round to the largest number, so one test covers both ends.
                let previous = b.iadd_imm(old, u64::MAX);
                let below = b.icmp(IntCond::Ult, previous, operand);
                b.select(below, previous, operand)
            }
            Self::Fadd => float(b, Op::Fadd),
            Self::Fsub => float(b, Op::Fsub),
            Self::Fmin => float(b, Op::Fminnum),
            Self::Fmax => float(b, Op::Fmaxnum),
        }
    }

    /// The bits that leave any value of type `ty` as it is.
    pub fn identity(self, ty: Ty) -> u64 {
        let sign = ty.mask() / 2 + 1;
        match self {
            Self::And | Self::Umin => ty.mask(),
            Self::Smin | Self::Fmin | Self::Fmax => sign - 1,
            Self::Smax | Self::Fadd => sign,
            _ => 0,
        }
    }
}

fn float_format(b: &Builder, x: Value) -> Format {
    if b.ty(x) == Ty::B64 { Format::F64 } else { Format::F32 }
}
