//! The circular functions and their inverses.

use std::f64::consts::{FRAC_2_PI, TAU};

use wavelift_isa as isa;

use super::logarithm::Sum;
use super::series::{ASIN, ATAN, COS, HALF_PI, SIN};
use crate::Format;
use crate::expand::notation::{Int, Real, power_of_two};

/// The hardware's sine or cosine, which counts in turns.
pub(super) fn rough_sin(x: Real, cosine: bool) -> Real {
    let turns = x.machine(isa::Op::v_fract_f32, &[(x * (1.0 / TAU)).value]);
    x.machine(if cosine { isa::Op::v_cos_f32 } else { isa::Op::v_sin_f32 }, &[turns.value])
}

/// `n` and `r` such that `|x| = nπ/2 + r`, with `|r|` up to about π/4. Only the low two bits of `n`
/// count.
fn reduce(x: Real) -> (Int, Real) {
    let x = x.abs();
    let n = (x * FRAC_2_PI).nearest();
    let r = HALF_PI.terms(x).iter().fold(x, |rest, term| n.fma(-term, rest));
    let large = || {
        let (n, r) = reduce_large(x.to(Format::F64));
        [n.value, r.to(x.format).value]
    };
    let is_large = x.ge(power_of_two(x.pick(16, 30)));
    let [n, r] = x.site.when(is_large, large, [n.to_signed().value, r.value]);
    (x.site.int(n), x.with(r))
}

/// Payne and Hanek's reduction. `v_trig_preop_f64` gives 53 bits of 2/π at a time, without those
/// that add only whole turns, and times 2^128 from 2^945 on, where they would underflow.
fn reduce_large(x: Real) -> (Int, Real) {
    let scaled = (x * power_of_two(-128)).only_if(x.ge(power_of_two(945)), x);
    let bits = |index| x.machine(isa::Op::v_trig_preop_f64, &[x.value, x.site.dword(index).value]);
    let [first, second, third] = [0, 1, 2].map(|index| Sum::product(scaled, bits(index)));
    let quarters = (first.high * 0.25).nearest().fma(-4.0, first.high);
    let n = (quarters + first.low + second.high).nearest();
    let start = Sum { high: quarters - n, low: scaled.fma(bits(3), third.low) };
    let fraction =
        [first.low, second.high, second.low, third.high].into_iter().fold(start, Sum::plus);
    let [high, low, _] = HALF_PI.terms(x);
    (n.to_signed(), fraction.high.fma(high, fraction.high.fma(low, fraction.low * high)))
}

fn small_sin_cos(r: Real) -> (Real, Real) {
    let square = r * r;
    ((r * square).fma(SIN.at(square), r), square.fma(COS.at(square), 1.0))
}

pub(super) fn sin(x: Real, cosine: bool) -> Real {
    let (n, r) = reduce(x);
    let (sin, cos) = small_sin_cos(r);
    let n = if cosine { n + 1 } else { n };
    let sign = if cosine { n << 30 } else { n << 30 ^ x.top() };
    sin.only_if((n & 1).eq(0), cos).flip_sign(sign)
}

pub(super) fn tan(x: Real) -> Real {
    let (n, r) = reduce(x);
    let (sin, cos) = small_sin_cos(r);
    let even = (n & 1).eq(0);
    sin.only_if(even, cos).divide_moderate(cos.only_if(even, sin)).flip_sign(n << 31 ^ x.top())
}

/// `quarters * π/2 - angle`.
fn complement(quarters: f64, angle: Real) -> Real {
    let [high, low, _] = HALF_PI.terms(angle);
    quarters * high - (angle - quarters * low)
}

/// Whether `|x|` is at most a half, and then its arcsine; otherwise half of its arccosine.
fn folded_asin(x: Real) -> (Int, Real) {
    let small = x.abs().le(0.5);
    let square = (x * x).only_if(small, x.abs().fma(-0.5, 0.5));
    let sine = x.abs().only_if(small, square.sqrt());
    (small, (sine * square).fma(ASIN.at(square), sine))
}

pub(super) fn asin(x: Real) -> Real {
    let (small, angle) = folded_asin(x);
    angle.only_if(small, complement(1.0, angle * 2.0)).copysign(x)
}

pub(super) fn acos(x: Real) -> Real {
    let (small, angle) = folded_asin(x);
    let far = (angle * 2.0).unless(x.lt(0.0), complement(2.0, angle * 2.0));
    complement(1.0, angle.copysign(x)).only_if(small, far)
}

pub(super) fn atan2<'a>(y: Real<'a>, x: Real<'a>) -> Real<'a> {
    let steep = y.abs().gt(x.abs());
    let slope = x.only_if(steep, y).abs().divide(y.only_if(steep, x).abs());
    // Two infinities or two zeros have no quotient.
    let diagonal = x.number(1.0).unless(y.eq(0.0), 0.0);
    let slope = slope.unless(y.abs().eq(x.abs()), diagonal);
    let square = slope * slope;
    let angle = (slope * square).fma(ATAN.at(square), slope);
    let angle = angle.unless(steep, complement(1.0, angle));
    angle.unless(x.top().slt(0), complement(2.0, angle)).copysign(y)
}
