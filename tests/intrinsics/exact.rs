//! Elementary functions to about 100 bits, as the judge of doubles. They are slow and simple, and
//! only for moderate results.

use std::ops::{Add, Div, Mul, Neg, Sub};
use std::sync::LazyLock;

/// The sum of a double and a far smaller one.
#[derive(Clone, Copy)]
pub struct Exact(pub f64, pub f64);

const ONE: Exact = Exact(1.0, 0.0);
const LN_2: Exact = Exact(std::f64::consts::LN_2, 2.3190468138462996e-17);
const PI: Exact = Exact(std::f64::consts::PI, 1.2246467991473532e-16);

pub fn exact(x: f64) -> Exact {
    Exact(x, 0.0)
}

fn sum(a: f64, b: f64) -> Exact {
    let high = a + b;
    let taken = high - a;
    Exact(high, (a - (high - taken)) + (b - taken))
}

impl Add for Exact {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let high = sum(self.0, other.0);
        sum(high.0, high.1 + (self.1 + other.1))
    }
}

impl Neg for Exact {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0, -self.1)
    }
}

impl Sub for Exact {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Exact {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let high = self.0 * other.0;
        sum(high, self.0.mul_add(other.0, -high) + (self.0 * other.1 + self.1 * other.0))
    }
}

impl Div for Exact {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        let first = self.0 / other.0;
        sum(first, (self - other * exact(first)).0 / other.0)
    }
}

/// The sum of terms from `first` on, each being `ratio(n)` times the one before, for `n` from 1.
fn series(first: Exact, ratio: impl Fn(f64) -> Exact) -> Exact {
    let (mut total, mut term, mut n) = (first, first, 1.0);
    while term.0.abs() > total.0.abs() * 1e-25 {
        term = term * ratio(n);
        (total, n) = (total + term, n + 1.0);
    }
    total
}

pub fn expm1(x: Exact) -> Exact {
    if x.0.abs() < 0.5 { series(x, |n| x / exact(n + 1.0)) } else { exp(x) - ONE }
}

pub fn exp(x: Exact) -> Exact {
    let n = (x.0 / LN_2.0).round();
    (expm1(x - LN_2 * exact(n)) + ONE) * exact(2f64.powi(n as i32))
}

pub fn exp2(x: f64) -> Exact {
    exp(exact(x) * LN_2)
}

/// One Newton step from the host's result.
pub fn log1p(x: Exact) -> Exact {
    let guess = exact(x.0.ln_1p());
    if x.0.abs() > 0.5 { log(x + ONE) } else { guess + (x - expm1(guess)) / (x + ONE) }
}

pub fn log(x: Exact) -> Exact {
    let n = x.0.log2().round() as i32;
    let reduced = x * exact(2f64.powi(-n / 2)) * exact(2f64.powi(n / 2 - n));
    log1p(reduced - ONE) + LN_2 * exact(n.into())
}

pub fn log2(x: f64) -> Exact {
    log(exact(x)) / LN_2
}

pub fn tanh(x: f64) -> Exact {
    let grown = expm1(exact(2.0 * x.clamp(-40.0, 40.0)));
    grown / (grown + exact(2.0))
}

pub fn sqrt(x: Exact) -> Exact {
    let root = exact(x.0.sqrt());
    if x.0 == 0.0 { x } else { root + (x - root * root) / (root + root) }
}

pub fn rsqrt(x: f64) -> Exact {
    let scale = if x < 1.0 { 2f64.powi(100) } else { 2f64.powi(-100) };
    exact(scale) / sqrt(exact(x * scale * scale))
}

pub fn cbrt(x: f64) -> Exact {
    let root = exact(x.cbrt());
    root + (exact(x) / root / root - root) / exact(3.0)
}

pub fn erf(x: f64) -> Exact {
    let x = exact(x.clamp(-6.5, 6.5));
    series(x, |n| x * x / exact(n + 0.5)) * exp(-(x * x)) * exact(2.0) / sqrt(PI)
}

/// The bits of 1/π, from the first after the point: Machin's formula, then long division.
static INVERSE_PI: LazyLock<Vec<bool>> = LazyLock::new(|| {
    const DIGITS: usize = 44;
    type Fixed = [i64; DIGITS];
    let divide = |number: Fixed, by: i64| {
        let mut rest = 0;
        number.map(|digit| {
            let whole = (rest << 32) + digit;
            rest = whole % by;
            whole / by
        })
    };
    let add = |mut a: Fixed, b: Fixed, sign: i64| {
        let mut carry = 0;
        for at in (0..DIGITS).rev() {
            let digit = a[at] + sign * b[at] + carry;
            (a[at], carry) = (digit & 0xffff_ffff, digit >> 32);
        }
        a
    };
    let whole = |value| std::array::from_fn(|at| if at == 0 { value } else { 0 });
    let mut pi: Fixed = whole(0);
    for (factor, base, sign) in [(16, 5, 1), (4, 239, -1)] {
        let mut power = divide(whole(factor), base);
        for n in 0..320 {
            pi = add(pi, divide(power, 2 * n + 1), if n % 2 == 0 { sign } else { -sign });
            power = divide(power, base * base);
        }
    }
    let mut rest = whole(1);
    let next_bit = |_| {
        rest = add(rest, rest, 1);
        let fits = rest >= pi;
        rest = add(rest, pi, -i64::from(fits));
        fits
    };
    (0..1300).map(next_bit).collect()
});

/// The sine of `x` plus some quarter turns.
pub fn sin(x: f64, quarters: u32) -> Exact {
    let (mut quadrant, mut r) = (0, exact(x.abs()));
    if x.abs() > 0.8 {
        // `|x| / 2π` modulo one, in 192 bits of fixed point.
        let (significand, exponent) = (
            u128::from(x.to_bits() & ((1 << 52) - 1) | 1 << 52),
            (x.to_bits() >> 52 & 0x7ff) as i32 - 1076,
        );
        let bit =
            |at: i32| u128::from(usize::try_from(exponent + at).is_ok_and(|at| INVERSE_PI[at]));
        let window = |range: std::ops::Range<i32>| range.fold(0, |bits, at| bits << 1 | bit(at));
        let low = significand * window(128..192);
        let turns = significand.wrapping_mul(window(0..128)).wrapping_add(low >> 64);
        quadrant = (turns.wrapping_add(1 << 125) >> 126) as u32;
        let rest = (turns << 2) as i128 >> 2;
        let fraction = sum(
            rest as f64,
            (rest - rest as f64 as i128) as f64 + low as u64 as f64 / 2f64.powi(64),
        );
        r = fraction * PI * exact(2f64.powi(-127));
    }
    let quadrant = quadrant + quarters + if x < 0.0 && quarters == 0 { 2 } else { 0 };
    let odd = f64::from(1 - quadrant % 2);
    let value = series(if quadrant.is_multiple_of(2) { r } else { ONE }, |n| {
        -(r * r) / exact((2.0 * n + odd) * (2.0 * n + odd - 1.0))
    });
    if quadrant & 2 == 0 { value } else { -value }
}

/// One Newton step from the host's result.
pub fn atan2(y: Exact, x: Exact) -> Exact {
    let scale = exact(2f64.powi(-(y.0.abs().max(x.0.abs()).log2() as i32).clamp(-1000, 1000)));
    let (guess, y, x) = (y.0.atan2(x.0), y * scale, x * scale);
    let (sin, cos) = (sin(guess, 0), sin(guess, 1));
    exact(guess) + (y * cos - x * sin) / (x * cos + y * sin)
}

/// `sqrt(1 - x²)`.
pub fn cosine_of(x: f64) -> Exact {
    sqrt((ONE - exact(x)) * (ONE + exact(x)))
}
