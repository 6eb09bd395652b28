//! Integer arithmetic on one, two or four dwords.

use smallvec::SmallVec;
use wavelift_ssa::{Builder, IntCond, Ty, Value};

pub(super) type Dwords = SmallVec<[Value; 8]>;

/// A way to shift.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shift {
    Left,
    Unsigned,
    Signed,
}

#[inline]
fn is_native(b: &Builder, x: Value) -> bool {
    b.ty(x).dwords() <= 2
}

fn halves(b: &mut Builder, x: Value) -> (Value, Value) {
    (b.extract(x, 0, 2), b.extract(x, 2, 2))
}

pub(super) fn dwords(b: &mut Builder, x: Value) -> Dwords {
    (0..b.ty(x).dwords()).map(|index| b.extract(x, index, 1)).collect()
}

/// The dword that holds the sign.
pub(super) fn top(b: &mut Builder, x: Value) -> Value {
    b.extract(x, b.ty(x).dwords() - 1, 1)
}

/// A constant as wide as `like`.
pub(super) fn constant(b: &mut Builder, like: Value, bits: u128) -> Value {
    if is_native(b, like) {
        return b.const_of(b.ty(like), bits as u64);
    }
    let halves = [b.const64(bits as u64), b.const64((bits >> 64) as u64)];
    b.pack(&halves)
}

/// `x` cut or extended to `count` dwords.
pub(super) fn resize(b: &mut Builder, x: Value, count: u8, signed: bool) -> Value {
    let own = b.ty(x).dwords();
    if count <= own {
        return b.extract(x, 0, count);
    }
    let fill = if signed { sign_mask(b, x) } else { b.const32(0) };
    b.pack(&[x, fill, fill, fill][..usize::from(1 + count - own)])
}

/// A dword of ones if `x` is negative, and of zeros otherwise.
fn sign_mask(b: &mut Builder, x: Value) -> Value {
    let top = top(b, x);
    b.sshr_imm(top, 31)
}

pub(super) fn is_negative(b: &mut Builder, x: Value) -> Value {
    let top = top(b, x);
    b.icmp_imm(IntCond::Slt, top, 0)
}

/// 1 where `condition` holds and 0 elsewhere, as wide as `like`.
pub(super) fn from_bool(b: &mut Builder, like: Value, condition: Value) -> Value {
    let bit = b.bool_to_int(condition);
    resize(b, bit, b.ty(like).dwords(), false)
}

#[inline]
pub(super) fn add(b: &mut Builder, x: Value, y: Value) -> Value {
    if is_native(b, x) { b.iadd(x, y) } else { with_carry(b, x, y, false) }
}

#[inline]
pub(super) fn sub(b: &mut Builder, x: Value, y: Value) -> Value {
    if is_native(b, x) { b.isub(x, y) } else { with_carry(b, x, y, true) }
}

fn with_carry(b: &mut Builder, x: Value, y: Value, subtract: bool) -> Value {
    let step = if subtract { sub } else { add };
    let ((x_low, x_high), (y_low, y_high)) = (halves(b, x), halves(b, y));
    let (low, high) = (step(b, x_low, y_low), step(b, x_high, y_high));
    let carry = b.icmp(IntCond::Ult, if subtract { x_low } else { low }, y_low);
    let carry = from_bool(b, high, carry);
    let high = step(b, high, carry);
    b.pack(&[low, high])
}

pub(super) fn neg(b: &mut Builder, x: Value) -> Value {
    let zero = constant(b, x, 0);
    sub(b, zero, x)
}

/// `-x` where `condition` holds, and `x` elsewhere.
pub(super) fn neg_if(b: &mut Builder, condition: Value, x: Value) -> Value {
    let negated = neg(b, x);
    b.select(condition, negated, x)
}

#[inline]
pub(super) fn mul(b: &mut Builder, x: Value, y: Value) -> Value {
    if is_native(b, x) {
        return b.imul(x, y);
    }
    let product = product(b, x, y, 4);
    b.pack(&product)
}

/// The low `count` dwords of the unsigned product, by long multiplication.
fn product(b: &mut Builder, x: Value, y: Value, count: usize) -> Dwords {
    let (x, y, zero) = (dwords(b, x), dwords(b, y), b.const32(0));
    let mut sum = Dwords::from_elem(zero, count);
    for (row, &factor) in x.iter().enumerate() {
        let mut carry = zero;
        for (place, &other) in (row..count).zip(&y) {
            // A product and two dwords always fit in 64 bits.
            let mut term = b.umul_wide(factor, other);
            for addend in [sum[place], carry] {
                let addend = b.zext64(addend);
                term = b.iadd(term, addend);
            }
            (sum[place], carry) = (b.lo(term), b.hi(term));
        }
        if let Some(next) = sum.get_mut(row + y.len()) {
            *next = carry;
        }
    }
    sum
}

/// The high half of the product.
pub(super) fn mul_high(b: &mut Builder, x: Value, y: Value, signed: bool) -> Value {
    let count = usize::from(b.ty(x).dwords());
    if count == 1 {
        return if signed { b.smulhi(x, y) } else { b.umulhi(x, y) };
    }
    let product = product(b, x, y, 2 * count);
    let mut high = b.pack(&product[count..]);
    if signed {
        // Reading a negative factor as unsigned added the other factor to the high half.
        for (factor, other) in [(x, y), (y, x)] {
            let mask = sign_mask(b, factor);
            let mask = b.pack(&[mask; 4][..count]);
            let excess = b.and(mask, other);
            high = sub(b, high, excess);
        }
    }
    high
}

#[inline]
pub(super) fn compare(b: &mut Builder, condition: IntCond, x: Value, y: Value) -> Value {
    use IntCond::*;
    if is_native(b, x) {
        return b.icmp(condition, x, y);
    }
    let unsigned = match condition {
        Slt => Ult,
        Sle => Ule,
        Sgt => Ugt,
        Sge => Uge,
        other => other,
    };
    let ((x_low, x_high), (y_low, y_high)) = (halves(b, x), halves(b, y));
    let tied = b.icmp(Eq, x_high, y_high);
    let (low, high) = (b.icmp(unsigned, x_low, y_low), b.icmp(condition, x_high, y_high));
    b.select(tied, low, high)
}

/// Whether a dword has any of the bits of `mask`.
pub(super) fn has_bits(b: &mut Builder, x: Value, mask: u32) -> Value {
    let masked = b.and_imm(x, mask.into());
    b.icmp_imm(IntCond::Ne, masked, 0)
}

/// Shifts by a dword, which wraps at the width.
#[inline]
pub(super) fn shift(b: &mut Builder, way: Shift, x: Value, count: Value) -> Value {
    match way {
        _ if !is_native(b, x) => shift_128(b, way, x, count),
        Shift::Left => b.shl(x, count),
        Shift::Unsigned => b.ushr(x, count),
        Shift::Signed => b.sshr(x, count),
    }
}

fn shift_128(b: &mut Builder, way: Shift, x: Value, count: Value) -> Value {
    let (low, high) = halves(b, x);
    let (from, to, along, back) = match way {
        Shift::Left => (low, high, Shift::Left, Shift::Unsigned),
        _ => (high, low, Shift::Unsigned, Shift::Left),
    };
    // Shifting back by 64 - count takes two steps, because a count of 64 would wrap.
    let (one, rest) = (b.const32(1), b.not(count));
    let crossing = shift(b, back, from, one);
    let crossing = shift(b, back, crossing, rest);
    let kept = shift(b, along, to, count);
    let (near, moved) = (b.or(kept, crossing), shift(b, way, from, count));
    let fill = if way == Shift::Signed { b.sshr_imm(from, 63) } else { b.const64(0) };
    let far = has_bits(b, count, 64);
    let (to, from) = (b.select(far, moved, near), b.select(far, fill, moved));
    b.pack(&if way == Shift::Left { [from, to] } else { [to, from] })
}

/// Rotates right by a dword, which wraps at the width.
pub(super) fn rotate_right(b: &mut Builder, x: Value, count: Value) -> Value {
    if b.ty(x) == Ty::B32 {
        return b.funnel_shr(x, x, count);
    }
    let mut parts = dwords(b, x);
    let len = parts.len();
    for step in [1, 2].into_iter().filter(|&step| step < len) {
        let taken = has_bits(b, count, 32 * step as u32);
        parts = (0..len)
            .map(|index| b.select(taken, parts[(index + step) % len], parts[index]))
            .collect();
    }
    let rotated: Dwords =
        (0..len).map(|index| b.funnel_shr(parts[(index + 1) % len], parts[index], count)).collect();
    b.pack(&rotated)
}
