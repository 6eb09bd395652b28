//! Floating-point operations that some targets lack, or have with another meaning.

use wavelift_isa::{self as isa, Feature};

use super::convert;
use super::notation::{Real, at, power_of_two};
use crate::{Builder, FloatCond, Format, Op, Ty, Value};

fn lacks(b: &Builder, format: Format) -> bool {
    format == Format::F16 && !b.target.has(Feature::Insts16Bit)
}

/// A floating-point operation whose arguments and result have one format, from [`Op::Fadd`] to
/// [`Op::Nearest`]. Packed formats are allowed where the target has them.
pub fn arithmetic(b: &mut Builder, op: Op, format: Format, args: &[Value]) -> Value {
    if lacks(b, format) {
        return half_arithmetic(b, op, args);
    }
    let rounds = matches!(op, Op::Floor | Op::Ceil | Op::Trunc | Op::Nearest);
    if rounds && format == Format::F64 && !b.target.has(Feature::F64Rounding) {
        return at(b, |site| round_double(op, site.real(format, args[0])).value);
    }
    b.emit(op, format.ty(), args, format as u64)
}

/// Rounding twice is harmless when the first keeps more than twice the bits. A fused multiply-add
/// needs a double for that.
fn half_arithmetic(b: &mut Builder, op: Op, args: &[Value]) -> Value {
    let wide = match op {
        Op::Fneg => return b.xor_imm(args[0], 0x8000),
        Op::Fabs => return b.and_imm(args[0], 0x7fff),
        Op::Fma => Format::F64,
        _ => Format::F32,
    };
    let mut widened = [args[0]; 3];
    for (slot, &arg) in widened.iter_mut().zip(args) {
        *slot = convert(b, wide, Format::F16, arg);
    }
    let result = b.emit(op, wide.ty(), &widened[..args.len()], wide as u64);
    convert(b, Format::F16, wide, result)
}

/// Adding 2^52 pushes the fraction out of the significand. Larger numbers have none.
fn round_double(op: Op, x: Real) -> Real {
    let shifter = x.number(power_of_two(52)).only_if(x.abs().lt(power_of_two(52)), 0.0);
    let magnitude = (x.abs() + shifter) - shifter;
    let one_if = |condition| x.number(1.0).only_if(condition, 0.0);
    let nearest = || magnitude.copysign(x);
    match op {
        Op::Floor => nearest() - one_if(nearest().gt(x)),
        Op::Ceil => nearest() + one_if(nearest().lt(x)),
        Op::Trunc => magnitude - one_if(magnitude.gt(x.abs())),
        _ => magnitude,
    }
    .copysign(x)
}

/// Compares two floats.
pub fn compare(b: &mut Builder, format: Format, condition: FloatCond, x: Value, y: Value) -> Value {
    if lacks(b, format) {
        let [x, y] = [x, y].map(|half| convert(b, Format::F32, format, half));
        return b.fcmp(Format::F32, condition, x, y);
    }
    b.fcmp(format, condition, x, y)
}

/// The lesser of two floats, or NaN if either is.
pub fn fmin(b: &mut Builder, format: Format, x: Value, y: Value) -> Value {
    use isa::Op::*;
    let native = [v_minimum_f16, v_minimum_f32, v_minimum_f64, v_minimum3_f32];
    propagate_nan(b, Op::Fminnum, native, format, x, y)
}

/// The greater of two floats, or NaN if either is.
pub fn fmax(b: &mut Builder, format: Format, x: Value, y: Value) -> Value {
    use isa::Op::*;
    let native = [v_maximum_f16, v_maximum_f32, v_maximum_f64, v_maximum3_f32];
    propagate_nan(b, Op::Fmaxnum, native, format, x, y)
}

/// `native` has an instruction for each format, then the one with three `F32` sources.
fn propagate_nan(
    b: &mut Builder,
    ignoring_nan: Op,
    native: [isa::Op; 4],
    format: Format,
    x: Value,
    y: Value,
) -> Value {
    if b.target.has(Feature::IeeeMinimumMaximum) {
        return b.machine_alu(native[format as usize], format.ty(), &[x, y]);
    }
    if format == Format::F32 && b.target.supports(native[3]) {
        return b.machine_alu(native[3], Ty::B32, &[x, y, y]);
    }
    let result = arithmetic(b, ignoring_nan, format, &[x, y]);
    at(b, |site| {
        let x = site.real(format, x);
        x.with(result).nan_if(x.unordered(x.with(y))).value
    })
}

/// Whether `x` is in a class of the mask, whose bits from the lowest are: signalling NaN, quiet
/// NaN, then infinite, normal, denormal and zero when negative, and the reverse when positive.
pub fn is_class(b: &mut Builder, format: Format, x: Value, mask: Value) -> Value {
    if !lacks(b, format) {
        use isa::Op::*;
        let op = [v_cmp_class_f16, v_cmp_class_f32, v_cmp_class_f64][format as usize];
        return b.machine_alu(op, Ty::BOOL, &[x, mask]);
    }
    // Widening would change the class of denormals and signalling NaNs, so move the fields instead.
    let single = at(b, |site| {
        let (x, magnitude) = (site.int(x), site.int(x) & 0x7fff);
        let top_exponent = site.dword(0x7000_0000).only_if(magnitude.ge(0x7c00), 0);
        (magnitude << 13 | top_exponent | (x & 0x8000) << 16).value
    });
    is_class(b, Format::F32, single, mask)
}

/// `x` times two to the power of the `i32` `exponent`.
pub fn ldexp(b: &mut Builder, format: Format, x: Value, exponent: Value) -> Value {
    at(b, |site| site.real(format, x).widened().ldexp(site.int(exponent)).to(format).value)
}

/// The significand, from 0.5 to 1, and the exponent of `x`; or `x` and 0 if it is not finite.
pub fn frexp(b: &mut Builder, format: Format, x: Value) -> (Value, Value) {
    at(b, |site| {
        let x = site.real(format, x).widened();
        let (mut significand, mut exponent) = x.frexp();
        if site.has(Feature::FractF64Bug) {
            // The same processors get infinities and NaN wrong here.
            let finite = x.abs().lt(f64::INFINITY);
            (significand, exponent) = (significand.only_if(finite, x), exponent.only_if(finite, 0));
        }
        (significand.to(format).value, exponent.value)
    })
}

impl Real<'_> {
    /// A half as a single. Other formats stay as they are.
    pub fn widened(self) -> Self {
        self.to(self.pick(Format::F32, Format::F64))
    }
}
