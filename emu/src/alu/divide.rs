//! The three helpers of the IEEE division sequence.

use wavelift_isa::Feature;

use super::Context;
use super::float::fma;
use super::format::{Format, ldexp, power_of_two, quiet};

/// The power of two by which operands are moved away from overflow and underflow.
fn scaling(format: Format) -> i32 {
    if format == Format::F64 { 128 } else { 64 }
}

/// `v_div_scale`: scales `value`, which is the numerator or the denominator, and says whether the
/// quotient of the scaled operands must be scaled back.
pub(super) fn scale(
    context: &Context,
    value: f64,
    denominator: f64,
    numerator: f64,
) -> (f64, bool) {
    let format = context.result.format();
    let step = scaling(format);
    let widest_gap = if format == Format::F64 { 768 } else { 96 };
    let exponent = |x| format.exponent_field(x);
    let tiny_reciprocal =
        denominator.is_finite() && denominator.abs() > power_of_two(format.bias() - 1);
    let tiny_quotient = ldexp(numerator.abs(), format.bias() - 1) < denominator.abs();
    let (numerator_step, denominator_step) = if numerator == 0.0 || denominator == 0.0 {
        return (f64::NAN, false);
    } else if exponent(numerator) - exponent(denominator) >= widest_gap {
        (0, step)
    } else if format.is_denormal(denominator) {
        (step, step)
    } else if tiny_reciprocal {
        (if tiny_quotient { 0 } else { -step }, -step)
    } else if tiny_quotient {
        (step, 0)
    } else if exponent(numerator)
        <= format.fraction_bits() as i32 + i32::from(format == Format::F64)
    {
        (step, step)
    } else {
        (0, 0)
    };
    let scaled = ldexp(value, if value == denominator { denominator_step } else { numerator_step });
    let unusable = format == Format::F64 && context.target.has(Feature::DivScaleFlagBug);
    (scaled, (numerator_step != denominator_step) != unusable)
}

/// `v_div_fmas`: a multiply-add that, under the flag, undoes the scaling before it rounds.
pub(super) fn fused_postscale(context: &Context, a: f64, b: f64, c: f64) -> f64 {
    let format = context.result.format();
    let sum = fma(context, a, b, c);
    if !context.flag {
        return sum;
    }
    let step = if c.abs() >= 1.0 { scaling(format) } else { -scaling(format) };
    let scaled = ldexp(sum, step);
    // An `f64` sum was rounded already. If that left it halfway between two denormals, the error
    // of the first rounding decides the second.
    let dropped = sum - ldexp(scaled, -step);
    if format == Format::F64 && dropped.abs() == power_of_two(128 - 1075) {
        let error = a.mul_add(b, c - sum);
        if error != 0.0 && (error > 0.0) == (dropped > 0.0) {
            return ldexp(sum + dropped, step);
        }
    }
    scaled
}

/// `v_div_fixup`: replaces the quotient where the operands were special or it left the range.
pub(super) fn fix_up(context: &Context, quotient: f64, denominator: f64, numerator: f64) -> f64 {
    let format = context.result.format();
    let special = |x: f64| x == 0.0 || !x.is_finite();
    if numerator.is_nan() {
        return quiet(numerator);
    } else if special(numerator) || special(denominator) {
        return numerator / denominator;
    }
    let gap = format.exponent_field(numerator) - format.exponent_field(denominator);
    let magnitude = if format != Format::F16 && gap < -format.bias() - format.fraction_bits() as i32
    {
        0.0
    } else if quotient.is_finite() {
        quotient.abs()
    } else {
        f64::INFINITY
    };
    magnitude * numerator.signum() * denominator.signum()
}
