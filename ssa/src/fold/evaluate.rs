//! Operations on constants.

use std::cmp::Ordering;

use half::f16;

use crate::known_bits::low_bits;
use crate::{FloatCond, Format, IntCond, Op, Ty};

/// The result of an operation whose first argument has type `ty`, before it is cut to the result's
/// width. `None` leaves it to the hardware: NaNs, flushed denormals and division by zero.
pub(crate) fn evaluate(op: Op, ty: Ty, args: [u64; 3], imm: u64, flush: bool) -> Option<u64> {
    let [a, b, c] = args;
    let unused = 64 - ty.bits();
    let signed = |bits: u64| (bits << unused) as i64 >> unused;
    let count = b as u32 & (ty.bits() - 1);
    let (offset, width) = (imm as u32 & 0xff, (imm >> 8) as u32);
    Some(match op {
        Op::Iadd => a.wrapping_add(b),
        Op::Isub => a.wrapping_sub(b),
        Op::Imul | Op::UmulWide => a * b,
        Op::Umulhi => (a * b) >> 32,
        Op::Smulhi => ((signed(a) * signed(b)) >> 32) as u64,
        Op::SmulWide => (signed(a) * signed(b)) as u64,
        Op::Udiv => a.checked_div(b)?,
        Op::Urem => a.checked_rem(b)?,
        Op::Sdiv if b != 0 => signed(a).wrapping_div(signed(b)) as u64,
        Op::Srem if b != 0 => signed(a).wrapping_rem(signed(b)) as u64,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Not => !a,
        Op::Shl => a << count,
        Op::Ushr => a >> count,
        Op::Sshr => (signed(a) >> count) as u64,
        Op::FunnelShr => (a << 32 | b) >> (c & 31),
        Op::Ubfe => a >> offset & low_bits(width),
        Op::Sbfe => ((a << (64 - offset - width)) as i64 >> (64 - width)) as u64,
        Op::Umin => a.min(b),
        Op::Umax => a.max(b),
        Op::Smin => signed(a).min(signed(b)) as u64,
        Op::Smax => signed(a).max(signed(b)) as u64,
        Op::Clz | Op::Ctz if a == 0 => u64::MAX,
        Op::Clz => (a as u32).leading_zeros().into(),
        Op::Ctz => a.trailing_zeros().into(),
        Op::Popcnt => a.count_ones().into(),
        Op::Bitrev => (a as u32).reverse_bits().into(),
        Op::Bswap => (a as u32).swap_bytes().into(),
        Op::PackHalves => a & 0xffff | b << 16,
        Op::Select => [c, b][a as usize],
        Op::Icmp => {
            let condition = IntCond::from_bits(imm);
            let order = if condition.is_signed() { signed(a).cmp(&signed(b)) } else { a.cmp(&b) };
            holds(condition, order).into()
        }
        Op::Fneg => a ^ Format::from_bits(imm).encode(-0.0),
        Op::Fabs => a & !Format::from_bits(imm).encode(-0.0),
        _ => return evaluate_float(op, args, imm, flush),
    })
}

/// Whether the condition holds of operands in this order.
pub(super) fn holds(condition: IntCond, order: Ordering) -> bool {
    match condition {
        IntCond::Eq => order.is_eq(),
        IntCond::Ne => order.is_ne(),
        IntCond::Slt | IntCond::Ult => order.is_lt(),
        IntCond::Sge | IntCond::Uge => order.is_ge(),
        IntCond::Sgt | IntCond::Ugt => order.is_gt(),
        IntCond::Sle | IntCond::Ule => order.is_le(),
    }
}

/// Works in `f64`. That has more than twice the precision of the narrower formats, so rounding a
/// sum or product twice gives what rounding once would.
fn evaluate_float(op: Op, args: [u64; 3], imm: u64, flush: bool) -> Option<u64> {
    let decode = |format, bits: u64| match format {
        Format::F16 => Some(f16::from_bits(bits as u16).to_f64()),
        Format::F32 => {
            let number = f32::from_bits(bits as u32);
            (!(flush && number.is_subnormal())).then_some(f64::from(number))
        }
        Format::F64 => Some(f64::from_bits(bits)),
        Format::F16x2 | Format::F32x2 => None,
    };
    let format = || Format::from_bits(imm);
    let arg = |index: usize| decode(format(), args[index]);
    let number = match op {
        Op::Fadd => arg(0)? + arg(1)?,
        Op::Fsub => arg(0)? - arg(1)?,
        Op::Fmul => arg(0)? * arg(1)?,
        Op::Fma if format() == Format::F64 => arg(0)?.mul_add(arg(1)?, arg(2)?),
        Op::Fma if format() == Format::F32 => {
            (arg(0)? as f32).mul_add(arg(1)? as f32, arg(2)? as f32).into()
        }
        Op::Fcanonicalize => arg(0)?,
        Op::Floor => arg(0)?.floor(),
        Op::Ceil => arg(0)?.ceil(),
        Op::Trunc => arg(0)?.trunc(),
        Op::Nearest => arg(0)?.round_ties_even(),
        Op::SintToFloat => (args[0] as i32).into(),
        Op::UintToFloat => (args[0] as u32).into(),
        Op::FloatConvert => decode(Format::from_bits(imm >> 8), args[0])?,
        Op::FloatToSint => return Some(arg(0)? as i32 as u64),
        Op::FloatToUint => return Some((arg(0)? as u32).into()),
        Op::Fcmp => {
            let outcome = match arg(0)?.partial_cmp(&arg(1)?) {
                Some(Ordering::Less) => FloatCond::LESS,
                Some(Ordering::Equal) => FloatCond::EQUAL,
                Some(Ordering::Greater) => FloatCond::GREATER,
                None => FloatCond::UNORDERED,
            };
            return Some(((imm >> 8) as u8 & outcome.0 != 0).into());
        }
        _ => return None,
    };
    let may_flush = flush && number != 0.0 && number.abs() <= f64::from(f32::MIN_POSITIVE);
    (!number.is_nan() && !may_flush).then(|| format().encode(number))
}
