//! The exponential, and the functions that are made from it.

use wavelift_isa as isa;

use super::series::{ERF, EXPM1, LN_2, LOG_ERFC, LOG2_E};
use crate::expand::notation::{Int, Real, power_of_two};

impl Real<'_> {
    /// The hardware's `2^self` for a single: within one ulp, but never denormal.
    pub(super) fn rough_exp2(self) -> Self {
        self.machine(isa::Op::v_exp_f32, &[self.value])
    }

    /// `self`, with a magnitude above `limit` brought down to about that. NaN stays.
    pub(super) fn limited(self, limit: f64) -> Self {
        let top = self.number(limit).copysign(self).top();
        self.with_top(self.top().unless(self.abs().gt(limit), top))
    }
}

/// Beyond this magnitude, `e^x` and `2^x` are zero or infinite.
pub(super) fn saturation(x: Real) -> f64 {
    x.pick(192.0, 1280.0)
}

/// `n` and `r` such that `x = n ln(2) + r`, with `r` as small as it can be.
fn reduce(x: Real) -> (Int, Real) {
    let [high, low, _] = LN_2.terms(x);
    let n = (x * std::f64::consts::LOG2_E).nearest();
    (n.to_signed(), n.fma(-low, n.fma(-high, x)))
}

fn small_expm1(r: Real) -> Real {
    (r * r).fma(EXPM1.at(r), r)
}

/// `e^(x + tail)`, where `x` is within [`saturation`] and `tail` is tiny.
pub(super) fn exp_of_sum<'a>(x: Real<'a>, tail: Option<Real<'a>>) -> Real<'a> {
    let (n, r) = reduce(x);
    (small_expm1(tail.map_or(r, |tail| r + tail)) + 1.0).ldexp(n)
}

pub(super) fn exp(x: Real) -> Real {
    if x.is_double() {
        return exp_of_sum(x.limited(saturation(x)), None);
    }
    // Where `n` is clamped the fraction is huge instead, and so saturates the right way.
    let [high, low, _] = LOG2_E.terms(x);
    let n = (x * high).nearest().max(-saturation(x)).min(saturation(x));
    x.fma(low, x.fma(high, -n)).rough_exp2().ldexp(n.to_signed())
}

pub(super) fn exp2(x: Real) -> Real {
    if x.is_double() {
        let x = x.limited(saturation(x));
        let n = x.nearest();
        return (small_expm1((x - n) * std::f64::consts::LN_2) + 1.0).ldexp(n.to_signed());
    }
    if x.flushes() {
        return x.rough_exp2();
    }
    let denormal = x.lt(-126.0);
    let power = (x + 64.0).only_if(denormal, x).rough_exp2();
    (power * power_of_two(-64)).only_if(denormal, power)
}

/// `2^n (1 + p) - 1`, where `2^n` is finite.
fn scale_expm1<'a>(n: Int<'a>, p: Real<'a>) -> Real<'a> {
    let power = p.number(1.0).ldexp(n);
    power.fma(p, power - 1.0)
}

pub(super) fn expm1(x: Real) -> Real {
    let (n, r) = reduce(x.limited(saturation(x)));
    let p = small_expm1(r);
    // Past 2^64 the one no longer counts, so the rest of the power can come last.
    let first = n.smin(64);
    scale_expm1(first, p).ldexp(n - first).copysign(x)
}

pub(super) fn tanh(x: Real) -> Real {
    let (n, r) = reduce((x.abs() * 2.0).limited(40.0));
    let grown = scale_expm1(n, small_expm1(r));
    grown.divide_moderate(grown + 2.0).copysign(x)
}

pub(super) fn erf(x: Real) -> Real {
    let near_zero = x.fma(ERF.at(x * x), x);
    let log_of_rest = LOG_ERFC.at(x.abs().min(x.pick(4.0, 6.0)) - 1.0);
    let rest = if x.is_double() {
        exp_of_sum(log_of_rest, None)
    } else {
        (log_of_rest * std::f64::consts::LOG2_E).rough_exp2()
    };
    near_zero.unless(x.abs().ge(1.0), (1.0 - rest).copysign(x))
}
