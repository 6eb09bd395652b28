//! CLIF's integer operations on one lane of `bits` bits. Above a lane of 8 or 16 bits is junk.

use cranelift_codegen::ir::{TrapCode, condcodes::IntCC};
use smallvec::smallvec;
use wavelift_ssa::{Builder, IntCond, Ty, Value};

use super::Translator;
use super::wide::{self, Dwords, Shift};

/// An operation that can overflow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arithmetic {
    Add,
    Sub,
    Mul,
}

pub(super) fn condition(code: IntCC) -> IntCond {
    match code {
        IntCC::Equal => IntCond::Eq,
        IntCC::NotEqual => IntCond::Ne,
        IntCC::SignedLessThan => IntCond::Slt,
        IntCC::SignedGreaterThanOrEqual => IntCond::Sge,
        IntCC::SignedGreaterThan => IntCond::Sgt,
        IntCC::SignedLessThanOrEqual => IntCond::Sle,
        IntCC::UnsignedLessThan => IntCond::Ult,
        IntCC::UnsignedGreaterThanOrEqual => IntCond::Uge,
        IntCC::UnsignedGreaterThan => IntCond::Ugt,
        IntCC::UnsignedLessThanOrEqual => IntCond::Ule,
    }
}

fn is_signed(condition: IntCond) -> bool {
    matches!(condition, IntCond::Slt | IntCond::Sge | IntCond::Sgt | IntCond::Sle)
}

/// Replaces a narrow lane's junk with zeros or its sign.
#[inline]
pub(super) fn extend(b: &mut Builder, x: Value, bits: u32, signed: bool) -> Value {
    match (bits < 32, signed) {
        (false, _) => x,
        (true, false) => b.ubfe(x, 0, bits),
        (true, true) => b.sbfe(x, 0, bits),
    }
}

#[inline]
fn extend_both(b: &mut Builder, [x, y]: [Value; 2], bits: u32, signed: bool) -> (Value, Value) {
    (extend(b, x, bits, signed), extend(b, y, bits, signed))
}

/// Converts a lane to another width.
pub(super) fn convert(b: &mut Builder, x: Value, from: u32, to: u32, signed: bool) -> Value {
    let x = if to > from { extend(b, x, from, signed) } else { x };
    wide::resize(b, x, to.div_ceil(32) as u8, signed)
}

#[inline]
pub(super) fn compare(b: &mut Builder, condition: IntCond, args: [Value; 2], bits: u32) -> Value {
    let (x, y) = extend_both(b, args, bits, is_signed(condition));
    wide::compare(b, condition, x, y)
}

/// Compares with zero.
pub(super) fn test_zero(b: &mut Builder, condition: IntCond, x: Value, bits: u32) -> Value {
    let zero = wide::constant(b, x, 0);
    compare(b, condition, [x, zero], bits)
}

/// A lane of ones where `condition` holds, and of zeros elsewhere.
pub(super) fn mask(b: &mut Builder, condition: Value, bits: u32) -> Value {
    let (ones, zero) = (b.const32(u32::MAX), b.const32(0));
    let dword = b.select(condition, ones, zero);
    b.pack(&[dword; 4][..bits.div_ceil(32) as usize])
}

/// The first lane where it is less or greater than the second, as `condition` says, and the second
/// elsewhere.
pub(super) fn extreme(b: &mut Builder, condition: IntCond, args: [Value; 2], bits: u32) -> Value {
    let (x, y) = extend_both(b, args, bits, is_signed(condition));
    match condition {
        IntCond::Slt if bits <= 32 => b.smin(x, y),
        IntCond::Sgt if bits <= 32 => b.smax(x, y),
        IntCond::Ult if bits <= 32 => b.umin(x, y),
        IntCond::Ugt if bits <= 32 => b.umax(x, y),
        _ => {
            let first = wide::compare(b, condition, x, y);
            b.select(first, x, y)
        }
    }
}

pub(super) fn abs(b: &mut Builder, x: Value, bits: u32) -> Value {
    if bits > 32 {
        let negative = wide::is_negative(b, x);
        return wide::neg_if(b, negative, x);
    }
    let x = extend(b, x, bits, true);
    let negated = b.ineg(x);
    b.smax(x, negated)
}

pub(super) fn mul_high(b: &mut Builder, args: [Value; 2], bits: u32, signed: bool) -> Value {
    let (x, y) = extend_both(b, args, bits, signed);
    if bits >= 32 {
        return wide::mul_high(b, x, y, signed);
    }
    let product = b.imul(x, y);
    b.ushr_imm(product, bits)
}

#[inline]
pub(super) fn shift(b: &mut Builder, way: Shift, x: Value, count: Value, bits: u32) -> Value {
    if bits >= 32 {
        return wide::shift(b, way, x, count);
    }
    let count = b.and_imm(count, (bits - 1).into());
    let x = if way == Shift::Left { x } else { extend(b, x, bits, way == Shift::Signed) };
    wide::shift(b, way, x, count)
}

pub(super) fn rotate_right(b: &mut Builder, x: Value, count: Value, bits: u32) -> Value {
    // A dword full of copies of a narrow lane rotates as each copy does.
    let x = if bits < 32 { replicate(b, x, bits) } else { x };
    wide::rotate_right(b, x, count)
}

/// A dword filled with copies of a lane of 8 or 16 bits.
pub(super) fn replicate(b: &mut Builder, x: Value, bits: u32) -> Value {
    if bits == 16 {
        return b.pack_halves(x, x);
    }
    let byte = b.ubfe(x, 0, 8);
    b.imul_imm(byte, 0x0101_0101)
}

/// The zeros at the top of a lane, or else at its bottom.
pub(super) fn count_zeros(b: &mut Builder, x: Value, bits: u32, leading: bool) -> Value {
    let x = if leading && bits < 32 { b.shl_imm(x, 32 - bits) } else { x };
    let mut dwords = wide::dwords(b, x);
    if leading {
        dwords.reverse();
    }
    // A dword of zeros counts as -1, which is never the least.
    let mut least = b.const32(bits);
    for (index, dword) in (0..).zip(dwords) {
        let own = if leading { b.clz(dword) } else { b.ctz(dword) };
        let total = b.or_imm(own, 32 * index);
        least = b.umin(total, least);
    }
    convert(b, least, 32, bits, false)
}

pub(super) fn count_sign_bits(b: &mut Builder, x: Value, bits: u32) -> Value {
    let last = b.const32(bits - 1);
    let sign = shift(b, Shift::Signed, x, last, bits);
    let magnitude = b.xor(x, sign);
    let zeros = count_zeros(b, magnitude, bits, true);
    let zeros = b.lo(zeros);
    let count = b.iadd_imm(zeros, u64::MAX);
    convert(b, count, 32, bits, false)
}

pub(super) fn count_ones(b: &mut Builder, x: Value, bits: u32) -> Value {
    let x = extend(b, x, bits, false);
    let mut total = b.const32(0);
    for dword in wide::dwords(b, x) {
        let own = b.popcnt(dword);
        total = b.iadd(own, total);
    }
    convert(b, total, 32, bits, false)
}

/// Reverses a lane's bytes, or else its bits.
pub(super) fn reverse(b: &mut Builder, x: Value, bits: u32, bytes: bool) -> Value {
    if bytes && bits == 8 {
        return x;
    }
    let dwords = wide::dwords(b, x);
    let reversed: Dwords = dwords
        .into_iter()
        .rev()
        .map(|dword| if bytes { b.bswap(dword) } else { b.bitrev(dword) })
        .collect();
    if bits < 32 { b.ushr_imm(reversed[0], 32 - bits) } else { b.pack(&reversed) }
}

/// The wrapped result, and whether it differs from the true one. `carry` is added to the second
/// lane of a sum or difference.
pub(super) fn overflowing(
    b: &mut Builder,
    op: Arithmetic,
    args: [Value; 2],
    carry: Option<Value>,
    bits: u32,
    signed: bool,
) -> (Value, Value) {
    let (x, y) = extend_both(b, args, bits, signed);
    let step = match op {
        Arithmetic::Add => wide::add,
        Arithmetic::Sub => wide::sub,
        Arithmetic::Mul => wide::mul,
    };
    let plain = step(b, x, y);
    let carry = carry.map(|carry| wide::from_bool(b, x, carry));
    let result = carry.map_or(plain, |carry| step(b, plain, carry));
    let overflow = if bits < 32 {
        let wrapped = extend(b, result, bits, signed);
        b.icmp(IntCond::Ne, result, wrapped)
    } else if op == Arithmetic::Mul {
        let last = b.const32(bits - 1);
        let high = wide::mul_high(b, x, y, signed);
        let expected = if signed {
            wide::shift(b, Shift::Signed, result, last)
        } else {
            wide::constant(b, x, 0)
        };
        wide::compare(b, IntCond::Ne, high, expected)
    } else if signed {
        let [x, y, result] = [x, y, result].map(|value| wide::top(b, value));
        let changed = b.xor(x, result);
        let should_not = b.xor(y, if op == Arithmetic::Add { result } else { x });
        let both = b.and(changed, should_not);
        wide::is_negative(b, both)
    } else {
        let wraps = |b: &mut Builder, before, operand, after| {
            wide::compare(
                b,
                IntCond::Ult,
                if op == Arithmetic::Add { after } else { before },
                operand,
            )
        };
        let first = wraps(b, x, y, plain);
        carry.map_or(first, |carry| {
            let second = wraps(b, plain, carry, result);
            b.or(first, second)
        })
    };
    (result, overflow)
}

pub(super) fn saturating(
    b: &mut Builder,
    op: Arithmetic,
    args: [Value; 2],
    bits: u32,
    signed: bool,
) -> Value {
    let (result, overflow) = overflowing(b, op, args, None, bits, signed);
    if bits < 32 {
        return clamp(b, result, 32, bits, true, signed);
    }
    let limit = if signed {
        let negative = wide::is_negative(b, args[0]);
        let (least, most) = (
            wide::constant(b, result, 1 << (bits - 1)),
            wide::constant(b, result, (1 << (bits - 1)) - 1),
        );
        b.select(negative, least, most)
    } else {
        wide::constant(b, result, if op == Arithmetic::Add { u128::MAX } else { 0 })
    };
    b.select(overflow, limit, result)
}

/// The narrower lane whose value is nearest.
pub(super) fn clamp(
    b: &mut Builder,
    x: Value,
    from: u32,
    to: u32,
    from_signed: bool,
    to_signed: bool,
) -> Value {
    let x = extend(b, x, from, from_signed);
    let most = (1u128 << (to - u32::from(to_signed))) - 1;
    let upper = wide::constant(b, x, most);
    let mut x =
        extreme(b, if from_signed { IntCond::Slt } else { IntCond::Ult }, [x, upper], from.max(32));
    if from_signed {
        let lower = wide::constant(b, x, if to_signed { !most } else { 0 });
        x = extreme(b, IntCond::Sgt, [x, lower], from.max(32));
    }
    convert(b, x, from, to, false)
}

/// `(x + y + 1) / 2` without overflow.
pub(super) fn average(b: &mut Builder, args: [Value; 2], bits: u32) -> Value {
    let (x, y) = extend_both(b, args, bits, false);
    let (either, different, one) = (b.or(x, y), b.xor(x, y), b.const32(1));
    let half = wide::shift(b, Shift::Unsigned, different, one);
    wide::sub(b, either, half)
}

/// The product of two signed fractions of 16 or 32 bits, rounded and saturated.
pub(super) fn mul_fractions(b: &mut Builder, args: [Value; 2], bits: u32) -> Value {
    let (x, y) = extend_both(b, args, bits, true);
    let product = if bits == 32 { b.smul_wide(x, y) } else { b.imul(x, y) };
    let rounded = b.iadd_imm(product, 1 << (bits - 2));
    let scaled = b.sshr_imm(rounded, bits - 1);
    clamp(b, scaled, 2 * bits, bits, true, true)
}

impl Translator<'_> {
    /// The quotient or the remainder, with CLIF's traps.
    pub(super) fn divide(
        &mut self,
        args: [Value; 2],
        bits: u32,
        signed: bool,
        remainder: bool,
    ) -> Value {
        let (x, y) = extend_both(&mut self.b, args, bits, signed);
        let by_zero = test_zero(&mut self.b, IntCond::Eq, y, bits.max(32));
        self.trap_if(by_zero, TrapCode::INTEGER_DIVISION_BY_ZERO);
        let b = &mut self.b;
        if signed && !remainder {
            let (least, minus_one) =
                (wide::constant(b, x, u128::MAX << (bits - 1)), wide::constant(b, x, u128::MAX));
            let (is_least, is_minus_one) = (
                wide::compare(b, IntCond::Eq, x, least),
                wide::compare(b, IntCond::Eq, y, minus_one),
            );
            let overflow = b.and(is_least, is_minus_one);
            self.trap_if(overflow, TrapCode::INTEGER_OVERFLOW);
        }
        self.divide_unchecked(x, y, signed, remainder)
    }

    /// The quotient or the remainder of one, two or four dwords. Never traps.
    pub(crate) fn divide_unchecked(
        &mut self,
        x: Value,
        y: Value,
        signed: bool,
        remainder: bool,
    ) -> Value {
        let b = &mut self.b;
        if b.ty(x).dwords() <= Ty::B64.dwords() {
            return match (signed, remainder) {
                (false, false) => b.udiv(x, y),
                (false, true) => b.urem(x, y),
                (true, false) => b.sdiv(x, y),
                (true, true) => b.srem(x, y),
            };
        }
        if !signed {
            return self.long_division(x, y)[usize::from(remainder)];
        }
        let (x_negative, y_negative) = (wide::is_negative(b, x), wide::is_negative(b, y));
        let (x, y) = (wide::neg_if(b, x_negative, x), wide::neg_if(b, y_negative, y));
        let negative = if remainder { x_negative } else { b.xor(x_negative, y_negative) };
        let magnitude = self.long_division(x, y)[usize::from(remainder)];
        wide::neg_if(&mut self.b, negative, magnitude)
    }

    /// The unsigned quotient and remainder of 128 bits, one bit to an iteration.
    fn long_division(&mut self, x: Value, y: Value) -> [Value; 2] {
        let b = &mut self.b;
        let (zero, steps) = (b.const64(0), b.const32(128));
        let start = [b.extract(x, 0, 2), b.extract(x, 2, 2), zero, zero, steps];
        // The dividend shifts into the remainder, and the quotient fills the room that it leaves.
        let end = self.repeat(&start, |t, state| {
            let b = &mut t.b;
            let (quotient, rest) = (b.pack(&state[..2]), b.pack(&state[2..4]));
            let mut shift_in = |value, bit| {
                let (doubled, bit) = (wide::add(b, value, value), wide::is_negative(b, bit));
                let bit = wide::from_bool(b, value, bit);
                b.or(doubled, bit)
            };
            let rest = shift_in(rest, quotient);
            let fits = wide::compare(b, IntCond::Uge, rest, y);
            let reduced = wide::sub(b, rest, y);
            let rest = b.select(fits, reduced, rest);
            let (doubled, bit) =
                (wide::add(b, quotient, quotient), wide::from_bool(b, quotient, fits));
            let quotient = b.or(doubled, bit);
            let left = b.iadd_imm(state[4], u64::MAX);
            let next = smallvec![
                b.extract(quotient, 0, 2),
                b.extract(quotient, 2, 2),
                b.extract(rest, 0, 2),
                b.extract(rest, 2, 2),
                left
            ];
            (b.icmp_imm(IntCond::Ne, left, 0), next)
        });
        [self.b.pack(&end[..2]), self.b.pack(&end[2..4])]
    }
}
