//! Roots and remainders.

use crate::Format;
use crate::expand::notation::{Real, class, power_of_two};

const NO_SIGNIFICAND: u32 = class::ZERO | class::INFINITE | class::NAN;

pub(super) fn rsqrt(x: Real) -> Real {
    if x.is_double() {
        // One step of third order.
        let estimate = x.rsq();
        let error = (x * estimate).fma(-estimate, 1.0);
        let refined = (estimate * error).fma(error.fma(0.375, 0.5), estimate);
        return refined.unless(x.is(NO_SIGNIFICAND), estimate);
    }
    if x.flushes() {
        return x.rsq();
    }
    let denormal = x.lt(power_of_two(-126));
    let root = (x * power_of_two(32)).only_if(denormal, x).rsq();
    (root * power_of_two(16)).only_if(denormal, root)
}

pub(super) fn cbrt(x: Real) -> Real {
    let (significand, exponent) = x.abs().frexp();
    // The exponent divided by three and rounded down.
    let third = (((exponent + 1200) * 21846) >> 16) - 400;
    let cube = significand.ldexp(exponent - third * 3);
    let inverse = (cube.to(Format::F32).rough_log2() * (-1.0 / 3.0)).rough_exp2().to(x.format);
    let slope = inverse * inverse;
    let mut root = cube * slope;
    for _ in 0..x.pick(1, 2) {
        root = (root * root).fma(root, -cube).fma(slope * (-1.0 / 3.0), root);
    }
    root.ldexp(third).copysign(x).unless(x.is(NO_SIGNIFICAND) | x.eq(0.0), x)
}

/// Long division of the significands, taking nearly a significand's worth of bits in each step.
/// Every remainder is exact, and may be negative.
pub(super) fn fmod<'a>(x: Real<'a>, y: Real<'a>) -> Real<'a> {
    let ((dividend, x_exponent), (divisor, y_exponent)) = (x.abs().frexp(), y.abs().frexp());
    let reciprocal = x.number(1.0).divide_moderate(divisor);
    let defined = x.abs().lt(f64::INFINITY) & y.abs().gt(0.0);
    let divides = defined & x.abs().ge(y.abs());
    let bits = (x_exponent - y_exponent).only_if(divides, 0);
    let [rest, _] = x.site.repeat([dividend.value, bits.value], |[rest, bits]| {
        let bits = x.site.int(bits);
        let step = bits.smin(i64::from(x.precision() - 4));
        let rest = x.with(rest).ldexp(step);
        let rest = (rest * reciprocal).nearest().fma(-divisor, rest);
        let left = bits - step;
        (left.sgt(0), [rest.value, left.value])
    });
    let rest = x.with(rest);
    let rest = rest.unless(rest.lt(0.0), rest + divisor);
    rest.ldexp(y_exponent).copysign(x).only_if(divides, x).nan_if(!defined)
}
