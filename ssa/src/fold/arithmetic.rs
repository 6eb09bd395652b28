//! Rules for integer arithmetic.

use crate::{Builder, Op, Ty, Value};

impl Builder<'_> {
    pub(super) fn fold_iadd(&mut self, ty: Ty, a: Value, b: Value) -> Option<Value> {
        if let Some(addend) = self.constant(b) {
            if addend == 0 {
                return Some(a);
            }
            if let Some((x, earlier)) = self.with_constant(Op::Iadd, a) {
                return Some(self.iadd_imm(x, earlier.wrapping_add(addend)));
            }
            if let Some((minuend, x)) = self.binary(Op::Isub, a)
                && let Some(minuend) = self.constant(minuend)
            {
                let minuend = self.const_of(ty, minuend.wrapping_add(addend));
                return Some(self.isub(minuend, x));
            }
            if let Some(choice) = self.fold_choice(Op::Iadd, ty, a, b, 0) {
                return Some(choice);
            }
        }
        for (difference, other) in [(a, b), (b, a)] {
            match self.binary(Op::Isub, difference) {
                Some((x, y)) if y == other => return Some(x),
                Some((x, y)) if self.constant(x) == Some(0) => return Some(self.isub(other, y)),
                _ => {}
            }
        }
        if ty == Ty::B64 { self.fold_iadd64(a, b) } else { None }
    }

    /// Adds by halves where no carry passes between them and one half needs no addition.
    fn fold_iadd64(&mut self, a: Value, b: Value) -> Option<Value> {
        let (known_a, known_b) = (self.known_bits(a), self.known_bits(b));
        if known_a.max.saturating_add(known_b.max) >> 32 == 0 {
            let (a, b) = (self.lo(a), self.lo(b));
            let sum = self.iadd(a, b);
            return Some(self.zext64(sum));
        }
        if known_a.trailing_zeros() >= 32 || known_b.trailing_zeros() >= 32 {
            let (a_lo, a_hi, b_lo, b_hi) = (self.lo(a), self.hi(a), self.lo(b), self.hi(b));
            let halves = [self.iadd(a_lo, b_lo), self.iadd(a_hi, b_hi)];
            return Some(self.pack(&halves));
        }
        None
    }

    pub(super) fn fold_isub(&mut self, ty: Ty, a: Value, b: Value) -> Option<Value> {
        if a == b {
            return Some(self.const_of(ty, 0));
        }
        if let Some(subtrahend) = self.constant(b) {
            return Some(self.iadd_imm(a, subtrahend.wrapping_neg()));
        }
        match self.binary(Op::Iadd, a) {
            Some((x, y)) if y == b => return Some(x),
            Some((x, y)) if x == b => return Some(y),
            _ => {}
        }
        match self.binary(Op::Isub, b) {
            Some((x, y)) if x == a => return Some(y),
            Some((x, y)) if self.constant(x) == Some(0) => return Some(self.iadd(a, y)),
            _ => {}
        }
        if let Some(minuend) = self.constant(a) {
            if let Some((x, addend)) = self.with_constant(Op::Iadd, b) {
                let minuend = self.const_of(ty, minuend.wrapping_sub(addend));
                return Some(self.isub(minuend, x));
            }
            if minuend == 0 && ty == Ty::B32 {
                let minus_one = self.const32(u32::MAX);
                return self.fold_choice(Op::Imul, ty, b, minus_one, 0);
            }
        }
        let (known_a, known_b) = (self.known_bits(a), self.known_bits(b));
        if ty == Ty::B64 && known_a.fits(32) && known_a.ones >= known_b.max {
            let (a, b) = (self.lo(a), self.lo(b));
            let difference = self.isub(a, b);
            return Some(self.zext64(difference));
        }
        None
    }

    pub(super) fn fold_imul(&mut self, a: Value, b: Value) -> Option<Value> {
        let Some(factor) = self.constant(b) else {
            let choice = |value| self.constant_choice(value).filter(|&(_, x, y)| (x, y) == (1, 0));
            let (flag, other) = choice(a).map(|c| (c.0, b)).or(choice(b).map(|c| (c.0, a)))?;
            let zero = self.const32(0);
            return Some(self.select(flag, other, zero));
        };
        if factor.is_power_of_two() {
            return Some(self.shl_imm(a, factor.trailing_zeros()));
        }
        if factor == Ty::B32.mask() {
            return Some(self.ineg(a));
        }
        if let Some((x, earlier)) = self.with_constant(Op::Imul, a) {
            return Some(self.imul_imm(x, earlier * factor));
        }
        if let Some((x, count)) = self.shifted(Op::Shl, a) {
            return Some(self.imul_imm(x, factor << count));
        }
        self.fold_choice(Op::Imul, Ty::B32, a, b, 0)
    }

    /// A 64-bit product that takes less than the general three multiplications.
    pub(crate) fn multiply_narrow_factors(&mut self, a: Value, b: Value) -> Option<Value> {
        for (x, y) in [(a, b), (b, a)] {
            if let Some(factor) = self.constant(y).filter(|factor| factor.is_power_of_two()) {
                return Some(self.shl_imm(x, factor.trailing_zeros()));
            }
        }
        (self.fits_signed_dword(a) && self.fits_signed_dword(b)).then(|| {
            let (a, b) = (self.lo(a), self.lo(b));
            self.smul_wide(a, b)
        })
    }

    pub(super) fn fold_mul_wide(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        let (known_a, known_b) = (self.known_bits(a), self.known_bits(b));
        if op == Op::SmulWide {
            if known_a.fits(31) && known_b.fits(31) {
                return Some(self.umul_wide(a, b));
            }
            return (self.constant(b) == Some(1)).then(|| self.sext64(a));
        }
        ((known_a.max * known_b.max) >> 32 == 0).then(|| {
            let product = self.imul(a, b);
            self.zext64(product)
        })
    }

    pub(super) fn fold_umulhi(&mut self, a: Value, b: Value) -> Option<Value> {
        let factor = self.constant(b).filter(|&factor| factor > 1 && factor.is_power_of_two())?;
        Some(self.ushr_imm(a, 32 - factor.trailing_zeros()))
    }

    pub(super) fn fold_division(&mut self, op: Op, ty: Ty, a: Value, b: Value) -> Option<Value> {
        let (known_a, known_b) = (self.known_bits(a), self.known_bits(b));
        let is_quotient = matches!(op, Op::Udiv | Op::Sdiv);
        if matches!(op, Op::Sdiv | Op::Srem) {
            let unsigned = if is_quotient { Op::Udiv } else { Op::Urem };
            let is_unsigned = known_a.fits(ty.bits() - 1) && known_b.fits(ty.bits() - 1);
            return is_unsigned.then(|| self.emit(unsigned, ty, &[a, b], 0));
        }
        if known_a.max < known_b.ones {
            return Some(if is_quotient { self.const_of(ty, 0) } else { a });
        }
        if let Some(divisor) = self.constant(b).filter(|divisor| divisor.is_power_of_two()) {
            return Some(match is_quotient {
                true => self.ushr_imm(a, divisor.trailing_zeros()),
                false => self.and_imm(a, divisor - 1),
            });
        }
        (ty == Ty::B64 && known_a.fits(32) && known_b.fits(32)).then(|| {
            let halves = [self.lo(a), self.lo(b)];
            let narrow = self.emit(op, Ty::B32, &halves, 0);
            self.zext64(narrow)
        })
    }

    pub(super) fn fold_min_max(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        let (known_a, known_b) = (self.known_bits(a), self.known_bits(b));
        let is_min = matches!(op, Op::Umin | Op::Smin);
        if let (Op::Smin | Op::Smax, Some(limit)) = (op, self.constant(b)) {
            let (limit, reach) = (i64::from(limit as i32), 1 << (self.func.signed_bits(a) - 1));
            if is_min && limit >= reach - 1 || !is_min && limit <= -reach {
                return Some(a);
            }
        }
        let is_unsigned = matches!(op, Op::Umin | Op::Umax) || known_a.fits(31) && known_b.fits(31);
        if a == b || is_unsigned && known_a.max <= known_b.ones {
            return Some(if is_min { a } else { b });
        }
        (is_unsigned && known_b.max <= known_a.ones).then_some(if is_min { b } else { a })
    }
}
