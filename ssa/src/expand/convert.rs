//! Conversions between floats, and between floats and integers.

use wavelift_isa::{self as isa, Feature};

use super::notation::{Int, Real, at, power_of_two};
use crate::{Builder, Format, Op, Ty, Value};

const TWO_TO_32: f64 = power_of_two(32);

/// An integer type. A value of fewer than 32 bits is extended to a dword.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Integer {
    /// 8, 16, 32, 64 or 128.
    pub bits: u32,
    /// Whether it is two's complement.
    pub signed: bool,
}

impl Integer {
    /// The least power of two that it cannot hold.
    fn limit(self) -> f64 {
        power_of_two(self.bits as i32 - i32::from(self.signed))
    }
}

/// `x` rounded to another format.
pub fn convert(b: &mut Builder, to: Format, from: Format, x: Value) -> Value {
    let single = match (from, to) {
        _ if from == to => return x,
        (Format::F16, Format::F64) => b.float_convert(Format::F32, from, x),
        (Format::F64, Format::F16) => {
            // Folding the low dword into a sticky bit makes the first conversion exact.
            let sticky = at(b, |site| {
                let (low, high) = site.int(x).halves();
                site.dword(0).below(high | low.umin(1)).value
            });
            b.float_convert(Format::F32, from, sticky)
        }
        _ => return b.float_convert(to, from, x),
    };
    b.float_convert(to, Format::F32, single)
}

/// The `bf16` nearest to the single `x`, in a dword's low half. The high half is junk.
pub fn f32_to_bf16(b: &mut Builder, x: Value) -> Value {
    if b.target.supports(isa::Op::v_cvt_pk_bf16_f32) {
        return b.machine_alu(isa::Op::v_cvt_pk_bf16_f32, Ty::B32, &[x, x]);
    }
    at(b, |site| {
        let x = site.real(Format::F32, x);
        let rounded = x.bits() + (x.bits() >> 16 & 1) + 0x7fff;
        (rounded.unless(x.unordered(x), x.bits() | 0x40_0000) >> 16).value
    })
}

/// The float nearest to the integer `x`.
pub fn int_to_float(b: &mut Builder, format: Format, from: Integer, x: Value) -> Value {
    if format == Format::F16 && from.bits <= 16 && b.target.has(Feature::Insts16Bit) {
        let op = if from.signed { isa::Op::v_cvt_f16_i16 } else { isa::Op::v_cvt_f16_u16 };
        // The instruction reads only the low half, so it needs no extension to a dword.
        let node = b.func[x];
        let is_extension = match node.op {
            Op::Sbfe | Op::Ubfe => node.imm == 16 << 8,
            Op::And => b.constant(node.arg(1)) == Some(0xffff),
            _ => false,
        };
        return b.machine_alu(op, Ty::B32, &[if is_extension { node.arg(0) } else { x }]);
    }
    // An integer that a single has to round is far beyond the range of a half.
    let wide = if format == Format::F16 { Format::F32 } else { format };
    at(b, |site| from_integer(site.int(x), from.signed, wide).to(format).value)
}

fn from_integer(x: Int, signed: bool, format: Format) -> Real {
    match x.bits() {
        32 if signed => x.signed_to(format),
        32 => x.unsigned_to(format),
        64 if x.hi().constant() == Some(0) => x.lo().unsigned_to(format),
        64 if format == Format::F64 => {
            from_integer(x.hi(), signed, format).fma(TWO_TO_32, x.lo().unsigned_to(format))
        }
        64 => {
            // Shift out redundant leading bits, and keep what falls off the dword as a sticky bit.
            let significant = if signed { x.hi() ^ (x.hi() << 1 | x.lo() >> 31) } else { x.hi() };
            let shift = significant.clz().umin(32);
            let (low, high) = x.map(|b, x| b.shl(x, shift.value)).halves();
            from_integer(high | low.umin(1), signed, format).ldexp(x.site.dword(32) - shift)
        }
        _ if signed => from_integer(x.negate_by(x.sign()), false, format).flip_sign(x.sign()),
        _ => {
            let (low, high) = x.halves();
            let shift = high.hi().clz().umin(high.lo().clz().umin(31) + 32);
            let shifted = |half| x.site.int(half).map(|b, half| b.shl(half, shift.value));
            let carried = (low >> 1).map(|b, low| {
                let rest = b.xor_imm(shift.value, 63);
                b.ushr(low, rest)
            });
            let top = shifted(high.value) | carried | shifted(low.value).ne(0).count().below(0);
            let exponent = (x.site.dword(64) - shift).unless(high.eq(0), 0);
            from_integer(top.unless(high.eq(0), low), false, format).ldexp(exponent)
        }
    }
}

/// Whether `x` truncates to a value of the integer type. False for NaN.
pub fn fits_integer(b: &mut Builder, format: Format, to: Integer, x: Value) -> Value {
    at(b, |site| {
        let x = site.real(format, x).widened();
        let least = if to.signed { -to.limit() } else { 0.0 };
        let has_fraction = !to.signed || (to.bits as i32) <= x.precision();
        let high_enough = if has_fraction { x.gt(least - 1.0) } else { x.ge(least) };
        (high_enough & x.lt(to.limit())).value
    })
}

/// `x` truncated to an integer. With `saturate`, a number out of range gives the nearest integer
/// and NaN gives zero; without it they give anything.
pub fn float_to_int(
    b: &mut Builder,
    format: Format,
    to: Integer,
    x: Value,
    saturate: bool,
) -> Value {
    at(b, |site| {
        let x = site.real(format, x).widened();
        let limit = to.limit() as i64;
        match (to.bits, to.signed) {
            (..32, true) if saturate => x.to_signed().smax(-limit).smin(limit - 1),
            (..32, false) if saturate => x.to_unsigned().umin(limit - 1),
            (..=32, true) => x.to_signed(),
            (..=32, false) => x.to_unsigned(),
            (64, true) if x.is_double() && site.has(Feature::F64Rounding) => {
                let whole = x.trunc();
                let high = (whole * (1.0 / TWO_TO_32)).floor().to_signed();
                high.signed_to(x.format).fma(-TWO_TO_32, whole).to_unsigned().below(high)
            }
            (_, true) => to_wide_signed(x, to, saturate),
            (_, false) => to_wide_unsigned(x, to.bits),
        }
        .value
    })
}

/// Saturates by itself: where the high half does, so much remains that the low half does too.
fn to_wide_unsigned(x: Real, bits: u32) -> Int {
    if bits == 32 {
        return x.to_unsigned();
    }
    let base = power_of_two(bits as i32 / 2);
    let scaled = x * (1.0 / base);
    let high = to_wide_unsigned(scaled, bits / 2);
    let taken = if x.is_double() && bits == 64 {
        high.unsigned_to(x.format)
    } else {
        scaled.trunc().min(base * (1.0 - power_of_two(-x.precision())))
    };
    to_wide_unsigned(taken.fma(-base, x), bits / 2).below(high)
}

fn to_wide_signed(x: Real, to: Integer, saturate: bool) -> Int {
    let sign = x.top().sign();
    let result = to_wide_unsigned(x.abs(), to.bits).negate_by(sign);
    if !saturate {
        return result;
    }
    let mut extreme = (!sign).below(sign ^ 0x7fff_ffff);
    if to.bits == 128 {
        extreme = (!sign).below(!sign).below(extreme);
    }
    result.unless(x.abs().ge(to.limit()), extreme)
}
