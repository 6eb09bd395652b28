//! Logarithms and powers.

use std::f64::consts::FRAC_1_SQRT_2;

use wavelift_isa as isa;

use super::exponential::{exp_of_sum, saturation};
use super::series::{ATANH, LN_2, LOG2_E, TWO_THIRDS};
use crate::expand::notation::{Int, Real, class, power_of_two};

impl Real<'_> {
    /// The hardware's logarithm to base 2 of a single: within one ulp, but denormals count as zero.
    pub(super) fn rough_log2(self) -> Self {
        self.machine(isa::Op::v_log_f32, &[self.value])
    }
}

/// A number to about twice its format's precision: the sum of `high` and a far smaller `low`.
#[derive(Clone, Copy)]
pub(super) struct Sum<'a> {
    pub high: Real<'a>,
    pub low: Real<'a>,
}

impl<'a> Sum<'a> {
    /// `a * b` exactly.
    pub fn product(a: Real<'a>, b: Real<'a>) -> Self {
        let high = a * b;
        Self { high, low: a.fma(b, -high) }
    }

    /// `a + b` exactly, where `a` is zero or has no smaller an exponent than `b`.
    fn of_ordered(a: Real<'a>, b: Real<'a>) -> Self {
        let high = a + b;
        Self { high, low: b - (high - a) }
    }

    /// Adds a number of any size.
    pub fn plus(self, term: Real<'a>) -> Self {
        let high = self.high + term;
        let taken = high - self.high;
        Self { high, low: self.low + ((self.high - (high - taken)) + (term - taken)) }
    }

    /// Adds a number of no greater magnitude, or any number to zero.
    fn plus_smaller(self, other: Self) -> Self {
        let sum = Self::of_ordered(self.high, other.high);
        Self { low: sum.low + (self.low + other.low), ..sum }
    }

    fn times(self, other: Self) -> Self {
        let product = Self::product(self.high, other.high);
        Self { low: self.high.fma(other.low, self.low.fma(other.high, product.low)), ..product }
    }
}

/// `m` and `e` such that `x = m 2^e`, with `m` from √½ to √2.
fn split(x: Real) -> (Real, Int) {
    let (significand, exponent) = x.frexp();
    let doubled = significand.lt(FRAC_1_SQRT_2).count();
    (significand.ldexp(doubled), exponent - doubled)
}

/// `ln(1 + f)`, which is `2 atanh(s)` for `s = f / (2 + f)`. As `2s = f - sf`, the error in `s`
/// touches only the smaller terms.
fn small_log1p(f: Real) -> Real {
    let s = f.divide_moderate(f + 2.0);
    let square = s * s;
    let series = ATANH.at(square).fma(square, 2.0 / 3.0);
    s.fma(square.fma(series, -f), f)
}

/// `result` where `x` is positive and finite, and elsewhere what any logarithm of `x` is.
fn within_domain<'a>(result: Real<'a>, x: Real<'a>) -> Real<'a> {
    let special = x.unless(x.eq(0.0), f64::NEG_INFINITY);
    result.unless(x.is(class::ZERO | class::INFINITE | class::NAN), special).nan_if(x.lt(0.0))
}

/// `unit * log2(x)` for a single, by the hardware.
fn scaled_log2(x: Real, unit: Option<f64>) -> Real {
    if x.flushes() {
        return unit.map_or(x.rough_log2(), |unit| x.rough_log2() * unit);
    }
    let denormal = x.lt(power_of_two(-126));
    let log = (x * power_of_two(32)).only_if(denormal, x).rough_log2();
    let excess = x.number(32.0 * unit.unwrap_or(1.0)).only_if(denormal, 0.0);
    match unit {
        Some(unit) => log.fma(unit, -excess),
        None => log - excess,
    }
}

pub(super) fn log(x: Real) -> Real {
    if !x.is_double() {
        return scaled_log2(x, Some(std::f64::consts::LN_2));
    }
    let (m, e) = split(x);
    let ([high, low, _], e) = (LN_2.terms(x), e.signed_to(x.format));
    within_domain(e.fma(high, e.fma(low, small_log1p(m - 1.0))), x)
}

pub(super) fn log2(x: Real) -> Real {
    if !x.is_double() {
        return scaled_log2(x, None);
    }
    let (m, e) = split(x);
    within_domain(small_log1p(m - 1.0).fma(LOG2_E.terms(x)[0], e.signed_to(x.format)), x)
}

pub(super) fn log1p(x: Real) -> Real {
    let sum = x + 1.0;
    let (_, e) = split(sum);
    // Scaling the two terms apart keeps the bits of `x` that the sum lost.
    let f = Sum::of_ordered(x.number(1.0).ldexp(-e) - 1.0, x.ldexp(-e));
    // Even this sum can round, when `x` is just under a half. There `1 / (1 + f)` is about 1.375.
    let ([high, low, _], e) = (LN_2.terms(x), e.signed_to(x.format));
    let log = e.fma(high, small_log1p(f.high) + f.low.fma(1.375, e * low));
    within_domain(log, sum).unless(x.abs().lt(power_of_two(-60)), x)
}

/// `ln(x)` with about eight bits to spare, for a positive and finite `x`.
fn precise_log(x: Real) -> Sum {
    let (m, e) = split(x);
    let f = m - 1.0;
    let divisor = Sum::of_ordered(x.number(2.0), f);
    let reciprocal = x.number(1.0).divide_moderate(divisor.high);
    let high = f * reciprocal;
    let s = Sum { high, low: (-high).fma(divisor.low, (-high).fma(divisor.high, f)) * reciprocal };

    let square = s.times(s);
    let [two_thirds, correction, _] = TWO_THIRDS.terms(x);
    let series = Sum::of_ordered(x.number(two_thirds), square.high * ATANH.at(square.high));
    let tail = square.times(s).times(Sum { low: series.low + correction, ..series });
    let log_m = Sum { high: s.high * 2.0, low: s.low * 2.0 }.plus_smaller(tail);

    let ([ln2_high, ln2_low, _], e) = (LN_2.terms(x), e.signed_to(x.format));
    let octaves = Sum::product(e, x.number(ln2_high));
    Sum { low: e.fma(ln2_low, octaves.low), ..octaves }.plus_smaller(log_m)
}

pub(super) fn pow<'a>(x: Real<'a>, y: Real<'a>) -> Real<'a> {
    let log = precise_log(x.abs());
    let exponent = Sum::product(within_domain(log.high, x.abs()), y);
    let limit = saturation(x);
    let tail = log.low.fma(y, exponent.low).only_if(exponent.high.abs().le(limit), 0.0);
    let magnitude = exp_of_sum(exponent.high.limited(limit), Some(tail));
    let magnitude = magnitude.unless(y.eq(0.0) | x.abs().eq(1.0), 1.0);

    let is_whole = |number: Real<'a>| number.trunc().eq(number);
    let odd = is_whole(y) & !is_whole(y * 0.5);
    let complex = x.lt(0.0) & x.gt(f64::NEG_INFINITY) & !is_whole(y);
    magnitude.flip_sign(x.top().only_if(odd, 0)).nan_if(complex)
}
