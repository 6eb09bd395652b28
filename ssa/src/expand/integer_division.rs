//! Integer division, which the hardware lacks.
//!
//! Every method starts from an estimate that cannot be too high, even when `v_rcp_f32` is a whole
//! ulp off, and then corrects it upwards.

use super::notation::{Int, Real, at, power_of_two};
use crate::{Builder, Format, Op, Value};

/// Up to this many bits in the dividend, a float product truncates to the quotient.
const EXACT_FLOAT_BITS: u32 = 20;
/// Up to this many, it truncates to the quotient or to one less.
const NEAR_FLOAT_BITS: u32 = 22;

/// Which result is wanted.
#[derive(Clone, Copy, PartialEq)]
enum Want {
    Quotient,
    Remainder,
}

impl Want {
    fn given<'a>(self, quotient: Int<'a>, n: Int<'a>, d: Int<'a>) -> Int<'a> {
        if self == Self::Quotient { quotient } else { n - quotient * d }
    }
}

/// [`Op::Udiv`], [`Op::Sdiv`], [`Op::Urem`] or [`Op::Srem`] of 32 or 64 bits. Division by zero
/// gives anything, and the least integer divided by -1 wraps.
pub fn divide(b: &mut Builder, op: Op, dividend: Value, divisor: Value) -> Value {
    let want = if matches!(op, Op::Udiv | Op::Sdiv) { Want::Quotient } else { Want::Remainder };
    at(b, |site| {
        let (n, d) = (site.int(dividend), site.int(divisor));
        let is_signed =
            matches!(op, Op::Sdiv | Op::Srem) && (may_be_negative(n) || may_be_negative(d));
        if is_signed { signed(want, n, d) } else { unsigned(want, n, d, most(n), most(d)) }.value
    })
}

/// An upper bound on the unsigned value.
fn most(x: Int) -> u64 {
    x.site.build(|b| b.known_bits(x.value).max)
}

fn may_be_negative(x: Int) -> bool {
    most(x) >> (x.bits() - 1) != 0
}

/// The dword of which `x` is the sign extension.
fn narrowed(x: Int) -> Option<Int> {
    let (low, high) = x.halves();
    let extends = x.site.build(|b| {
        let node = b.func[high.value];
        node.op == Op::Sshr && node.arg(0) == low.value && b.constant(node.arg(1)) == Some(31)
    });
    extends.then_some(low)
}

/// An upper bound on the magnitude of a signed value.
fn most_magnitude(x: Int) -> u64 {
    if !may_be_negative(x) {
        return most(x);
    }
    let bits = x.bits();
    if let Some(low) = (bits == 64).then(|| narrowed(x)).flatten() {
        return most_magnitude(low);
    }
    x.site.build(|b| {
        let node = b.func[x.value];
        let sign_copies = match node.op {
            Op::Const => return node.imm.wrapping_neg() & node.ty.mask(),
            Op::Sbfe => bits - (node.imm >> 8) as u32,
            Op::Sshr => b.constant(node.arg(1)).map_or(0, |count| count as u32 % bits),
            Op::Load if node.access().signed && node.access().bytes < 4 => {
                bits - 8 * u32::from(node.access().bytes)
            }
            _ => 0,
        };
        1 << (bits - 1 - sign_copies)
    })
}

fn magnitude(x: Int) -> Int {
    match x.bits() {
        _ if !may_be_negative(x) => x,
        32 => x.smax(-x),
        _ => narrowed(x).map_or_else(|| x.negate_by(x.sign()), |low| magnitude(low).below(0)),
    }
}

fn signed<'a>(want: Want, n: Int<'a>, d: Int<'a>) -> Int<'a> {
    let (n_most, d_most) = (most_magnitude(n), most_magnitude(d));
    let by_magnitude = match d.constant() {
        Some(0) => return n,
        Some(_) if d_most == 1 => Some(n),
        Some(_) if d_most.is_power_of_two() => {
            let shift = d_most.ilog2();
            Some((n + (n.sshr(n.bits() - 1) >> (n.bits() - shift))).sshr(shift))
        }
        Some(_) if n.bits() == 32 || (n_most | d_most) >> 32 != 0 => {
            Some(signed_by_constant(n, d_most, n_most))
        }
        _ => None,
    };
    if let Some(quotient) = by_magnitude {
        return want.given(if may_be_negative(d) { -quotient } else { quotient }, n, d);
    }
    if n.bits() == 32 && n_most <= 1 << EXACT_FLOAT_BITS {
        let quotient = exact_product(n.signed_to(Format::F32), d.signed_to(Format::F32));
        return want.given(quotient.to_signed(), n, d);
    }
    let result = unsigned(want, magnitude(n), magnitude(d), n_most, d_most);
    let sign = |x: Int<'a>| {
        if may_be_negative(x) { x.sign() } else { x.site.dword(0) }
    };
    result.negate_by(if want == Want::Quotient { sign(n) ^ sign(d) } else { sign(n) })
}

fn unsigned<'a>(want: Want, n: Int<'a>, d: Int<'a>, n_most: u64, d_most: u64) -> Int<'a> {
    if n.bits() == 64 && (n_most | d_most) >> 32 == 0 {
        return unsigned(want, n.lo(), d.lo(), n_most, d_most).below(0);
    }
    match d.constant() {
        Some(0) => n,
        Some(divisor) if divisor.is_power_of_two() && want == Want::Remainder => n & (d - 1),
        Some(divisor) => want.given(by_constant(n, divisor, n_most), n, d),
        None if n.bits() == 64 => long_division(want, n, d, n_most),
        None if n_most <= 1 << EXACT_FLOAT_BITS => {
            want.given(exact_product(single(n), single(d)).to_unsigned(), n, d)
        }
        None if n_most <= 1 << NEAR_FLOAT_BITS => {
            correct(want, (single(n) * single(d).rcp()).to_unsigned(), n, d, 1)
        }
        None => {
            // Rodeheffer, "Software Integer Division": a fixed-point reciprocal with one Newton
            // step leaves the quotient at most two short.
            let rough = (single(d).rcp() * (power_of_two(32) - 512.0)).to_unsigned();
            let reciprocal = rough + rough.umulhi(-d * rough);
            correct(want, n.umulhi(reciprocal), n, d, 2)
        }
    }
}

/// An unsigned integer as a single, within 2^-23.
fn single(x: Int) -> Real {
    match x.bits() {
        32 => x.unsigned_to(Format::F32),
        _ if x.hi().constant() == Some(0) => single(x.lo()),
        _ => single(x.hi()).fma(power_of_two(32), single(x.lo())),
    }
}

/// `n / d`, raised by more than its error but by less than its distance to the next integer.
fn exact_product<'a>(n: Real<'a>, d: Real<'a>) -> Real<'a> {
    n * (d.rcp() * (1.0 + 3.0 * power_of_two(-23)))
}

/// Finishes a 32-bit division from a quotient that is at most `shortfall` too low.
fn correct<'a>(
    want: Want,
    mut quotient: Int<'a>,
    n: Int<'a>,
    d: Int<'a>,
    shortfall: u32,
) -> Int<'a> {
    let mut remainder = n - quotient * d;
    for _ in 0..shortfall {
        if want == Want::Quotient {
            quotient = quotient + remainder.ge(d).count();
        }
        // Taking too much wraps round to more than there was.
        remainder = remainder.umin(remainder - d);
    }
    if want == Want::Quotient { quotient } else { remainder }
}

/// Schoolbook division with 32-bit digits, and without normalising.
fn long_division<'a>(want: Want, n: Int<'a>, d: Int<'a>, n_most: u64) -> Int<'a> {
    // The conversions, the reciprocal and the products err by at most 2^-21 between them.
    let reciprocal = single(d).rcp() * (1.0 - power_of_two(-20));
    // Each estimate leaves under 2^-19 of its quotient, so two leave at most one.
    let digit = |mut rest: Int<'a>, take: &dyn Fn(Int<'a>, Int<'a>) -> Int<'a>| {
        let [first, second] = [(); 2].map(|()| {
            let estimate = (single(rest) * reciprocal).to_unsigned();
            rest = take(rest, estimate);
            estimate
        });
        let wide = if rest.bits() == 32 { rest.below(0) } else { rest };
        (first + second, rest, wide.ge(d))
    };

    let minus_d = -d;
    let (mut high_digit, mut rest) = (n.site.dword(0), n);
    if n_most >> 32 != 0 {
        // A divisor of more than 32 bits makes these estimates zero.
        let (estimate, high, short) = digit(n.hi(), &|rest, times| rest + times * minus_d.lo());
        high_digit = estimate + short.count();
        rest = n.lo().below((high - d.lo()).only_if(short, high));
    }
    let (estimate, rest, short) = digit(rest, &|rest, times| {
        let (low, high) = (times.umul_wide(minus_d.lo()) + rest).halves();
        low.below(high + times * minus_d.hi())
    });
    match want {
        Want::Quotient => (estimate + short.count()).below(high_digit),
        Want::Remainder => (rest - d).only_if(short, rest),
    }
}

/// The least `shift`, from `least_shift`, and its `multiplier` such that `n * multiplier >> shift`
/// is `n / d` for every `n` up to `n_most` (Granlund and Montgomery). `d` is below 2^63.
fn multiplier_for(d: u64, n_most: u64, least_shift: u32) -> (u128, u32) {
    let (d, mut shift) = (u128::from(d), least_shift);
    let mut excess = d - 1 - ((1 << shift) - 1) % d;
    while (excess * u128::from(n_most)) >> shift != 0 {
        shift += 1;
        excess = if 2 * excess < d { 2 * excess } else { 2 * excess - d };
    }
    (((1 << shift) + excess) / d, shift)
}

fn by_constant(n: Int, d: u64, n_most: u64) -> Int {
    let bits = n.bits();
    if d.is_power_of_two() {
        return n >> d.ilog2();
    }
    if d > n_most / 2 {
        let quotient = n.ge(d as i64).count();
        return if bits == 64 { quotient.below(0) } else { quotient };
    }
    if let Some((multiplier, shift)) = narrow_multiplier(n, d, n_most, 32) {
        return (n * multiplier) >> shift;
    }
    let (multiplier, shift) = multiplier_for(d, n_most, bits);
    let twos = d.trailing_zeros();
    if multiplier >> bits == 0 {
        high_product(n, multiplier as u64) >> (shift - bits)
    } else if twos != 0 {
        by_constant(n >> twos, d >> twos, n_most >> twos)
    } else {
        // The multiplier has one bit too many: add `n` for it, halving first to avoid overflow.
        let product = high_product(n, multiplier as u64);
        (((n - product) >> 1) + product) >> (shift - bits - 1)
    }
}

/// `n / d` for a positive `d` that is no power of two. The multiplier errs upwards, so a negative
/// product floors to one too few.
fn signed_by_constant(n: Int, d: u64, n_most: u64) -> Int {
    let bits = n.bits();
    let floored = if let Some((multiplier, shift)) = narrow_multiplier(n, d, n_most, 31) {
        (n * multiplier).sshr(shift)
    } else {
        let (multiplier, shift) = multiplier_for(d, n_most, bits);
        let product = match (bits, multiplier as i64) {
            (32, multiplier @ ..0x8000_0000) => n.smulhi(multiplier),
            (32, multiplier) => n.smulhi(multiplier) + n,
            (_, multiplier) => {
                high_product(n, multiplier as u64) - (n.sign().below(n.sign()) & multiplier)
            }
        };
        product.sshr(shift - bits)
    };
    floored - if bits == 32 { n.sign() } else { n.sign().below(n.sign()) }
}

/// As [`multiplier_for`], if a dword `n` is so small that the product fits in `room` bits.
fn narrow_multiplier(n: Int, d: u64, n_most: u64, room: u32) -> Option<(i64, u32)> {
    let (multiplier, shift) =
        (n.bits() == 32 && n_most >> 24 == 0).then(|| multiplier_for(d, n_most, 0))?;
    ((multiplier * u128::from(n_most)) >> room == 0 && shift < 32)
        .then_some((multiplier as i64, shift))
}

/// The high half of an unsigned product.
fn high_product(x: Int, factor: u64) -> Int {
    if x.bits() == 32 {
        return x.umulhi(factor as i64);
    }
    let ((low, high), factor_low, factor_high) = (x.halves(), factor as i64, (factor >> 32) as i64);
    let left = high.umul_wide(factor_low) + low.umulhi(factor_low).below(0);
    let right = low.umul_wide(factor_high) + left.lo().below(0);
    high.umul_wide(factor_high) + left.hi().below(0) + right.hi().below(0)
}
