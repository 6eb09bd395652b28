//! Correctly rounded floating-point division and square root, from the hardware's estimates.

use wavelift_isa::{self as isa, Feature};

use super::notation::{Real, at, power_of_two};
use crate::{Builder, Format, Ty, Value};

/// `x / y`: correctly rounded, unless `approximate` allows the hardware's reciprocal.
pub fn fdiv(b: &mut Builder, format: Format, x: Value, y: Value, approximate: bool) -> Value {
    at(b, |site| {
        let (x, y) = (site.real(format, x), site.real(format, y));
        match exact_reciprocal(y) {
            Some(reciprocal) => x * reciprocal,
            None if approximate => approximate_quotient(x, y),
            None => x.divide(y),
        }
        .value
    })
}

/// The square root of `x`: correctly rounded, unless `approximate` allows the hardware's.
pub fn sqrt(b: &mut Builder, format: Format, x: Value, approximate: bool) -> Value {
    at(b, |site| {
        let x = site.real(format, x);
        if approximate && format == Format::F32 { x.rough_sqrt() } else { x.sqrt() }.value
    })
}

/// `1 / y` if `y` is a constant power of two, and both are normal.
fn exact_reciprocal(y: Real) -> Option<Real> {
    let fraction_bits = y.precision() - 1;
    let one = y.format.encode(1.0);
    let sign = y.format.encode(-0.0);
    let bits = y.bits().constant()? & (sign | (sign - 1));
    let magnitude = bits & !sign;
    let exact =
        magnitude.trailing_zeros() as i32 >= fraction_bits && (1..2 * one).contains(&magnitude);
    exact.then(|| {
        y.with(y.site.build(|b| b.const_of(y.format.ty(), (2 * one - magnitude) | bits & sign)))
    })
}

fn approximate_quotient<'a>(x: Real<'a>, y: Real<'a>) -> Real<'a> {
    if x.is_double() {
        return fix_up(x.divide_moderate(y), x, y);
    }
    let reciprocal = y.widened().rcp();
    let of_one = x.bits().constant() == Some(x.format.encode(1.0));
    if of_one { reciprocal } else { x.widened() * reciprocal }.to(x.format)
}

/// Gives `quotient` its sign, or replaces it where `x` or `y` is zero, infinite or NaN.
fn fix_up<'a>(quotient: Real<'a>, x: Real<'a>, y: Real<'a>) -> Real<'a> {
    let op = x.pick(isa::Op::v_div_fixup_f32, isa::Op::v_div_fixup_f64);
    x.machine(op, &[quotient.value, y.value, x.value])
}

impl<'a> Real<'a> {
    /// The correctly rounded `self / y`.
    pub fn divide(self, y: Self) -> Self {
        if self.format == Format::F16 {
            // A quotient of halves is never within a single's ulp of a tie, unless it is one.
            let (x, y) = (self.widened(), y.widened());
            return fix_up(x.divide_moderate(y), x, y).to(Format::F16);
        }
        let quotient =
            if self.flushes() { self.divide_significands(y) } else { self.divide_scaled(y) };
        fix_up(quotient, self, y)
    }

    /// `self / y` within an ulp, where nothing comes near overflow or underflow.
    pub fn divide_moderate(self, y: Self) -> Self {
        let reciprocal = if self.is_double() { y.sharpen(y.rcp()) } else { y.rcp() };
        self.correct(self * reciprocal, y, reciprocal)
    }

    /// One Newton step on a reciprocal of `self`.
    fn sharpen(self, reciprocal: Self) -> Self {
        (-self).fma(reciprocal, 1.0).fma(reciprocal, reciprocal)
    }

    /// One Newton step on `quotient`, which is about `self / y`.
    fn correct(self, quotient: Self, y: Self, reciprocal: Self) -> Self {
        (-y).fma(quotient, self).fma(reciprocal, quotient)
    }

    /// The reciprocal of `y` and the quotient, both ready for the last Newton step.
    fn approach(self, y: Self) -> (Self, Self) {
        let reciprocal = y.sharpen(y.rcp());
        if self.is_double() {
            let reciprocal = y.sharpen(reciprocal);
            (reciprocal, self * reciprocal)
        } else {
            (reciprocal, self.correct(self * reciprocal, y, reciprocal))
        }
    }

    /// `v_div_scale` moves the operands away from the ends of the range, and `v_div_fmas` undoes
    /// that before it rounds.
    fn divide_scaled(self, y: Self) -> Self {
        let scale = self.pick(isa::Op::v_div_scale_f32, isa::Op::v_div_scale_f64);
        let scaled_y = self.machine(scale, &[y.value, y.value, self.value]);
        let scaled_x = self.machine(scale, &[self.value, y.value, self.value]);
        let rescale = if self.is_double() && self.site.has(Feature::DivScaleFlagBug) {
            (scaled_x.top().eq(self.top()) ^ scaled_y.top().eq(y.top())).value
        } else {
            self.site.build(|b| b.result(scaled_x.value, 1, Ty::BOOL))
        };
        let (reciprocal, quotient) = scaled_x.approach(scaled_y);
        let residual = (-scaled_y).fma(quotient, scaled_x);
        let finish = self.pick(isa::Op::v_div_fmas_f32, isa::Op::v_div_fmas_f64);
        self.machine(finish, &[residual.value, reciprocal.value, quotient.value, rescale])
    }

    /// `v_div_scale` leaves residuals that are denormal, so it is no use when they are flushed.
    fn divide_significands(self, y: Self) -> Self {
        let ((x, x_exponent), (y, y_exponent)) = (self.frexp(), y.frexp());
        let (reciprocal, quotient) = x.approach(y);
        x.correct(quotient, y, reciprocal).ldexp(x_exponent - y_exponent)
    }

    /// The correctly rounded square root.
    pub fn sqrt(self) -> Self {
        match self.format {
            Format::F16 if self.site.has(Feature::Insts16Bit) => {
                self.machine(isa::Op::v_sqrt_f16, &[self.value])
            }
            Format::F16 => single_sqrt(self.widened()).to(Format::F16),
            Format::F32 => {
                let tiny = self.lt(power_of_two(-64));
                let root = single_sqrt((self * power_of_two(64)).only_if(tiny, self));
                (root * power_of_two(-32)).only_if(tiny, root)
            }
            _ => {
                let tiny = self.top().lt(0x1000_0000);
                let exponent = |by: i32| self.site.dword(by as u32).only_if(tiny, 0);
                double_sqrt(self.ldexp(exponent(256))).ldexp(exponent(-128))
            }
        }
    }
}

/// The root of `x` is above the midpoint of neighbours `a` and `b` exactly when `x > a * b`
/// (Tuckerman's test). For zero, infinity and NaN neither test holds.
fn single_sqrt(x: Real) -> Real {
    let root = x.rough_sqrt();
    let [below, above] = [-1, 1].map(|step| (root.bits() + step).as_real(x.format));
    root.unless((-below).fma(root, x).le(0.0), below).unless((-above).fma(root, x).gt(0.0), above)
}

/// Both estimates start low by more than the hardware's error, so Newton's steps stay low. They end
/// on the right double or the one below it, and Tuckerman's test says which.
fn double_sqrt(x: Real) -> Real {
    let lower = 1.0 - power_of_two(-21);
    let estimate = x.rough_sqrt() * lower;
    let slope = x.rsq() * (0.5 * lower);
    let mut root = estimate;
    for _ in 0..2 {
        root = (-root).fma(root, x).fma(slope, root);
    }
    let above = root.fma(1.25 * power_of_two(-53), root);
    // The steps turn zero and infinity into NaN, which the maximum drops.
    root.unless((-above).fma(root, x).gt(0.0), above).max(estimate)
}
