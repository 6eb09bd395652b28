//! Rules for bitwise operations, shifts and fields.

use crate::known_bits::low_bits;
use crate::{Builder, Op, Ty, Value};

const DWORD: u64 = Ty::B32.mask();

impl Builder<'_> {
    /// An earlier value that agrees with `value` in the `needed` bits, or `value` itself.
    pub(crate) fn peel(&self, mut value: Value, needed: u64) -> Value {
        for _ in 0..4 {
            let node = &self.func[value];
            let is_clear = |index| self.known_bits(node.arg(index)).possible() & needed == 0;
            value = match node.op {
                Op::And if needed & !self.known_bits(node.arg(1)).ones == 0 => node.arg(0),
                Op::Or | Op::Xor if is_clear(1) => node.arg(0),
                Op::Or | Op::Xor if is_clear(0) => node.arg(1),
                Op::Sbfe if node.imm & 0xff == 0 && needed >> (node.imm >> 8) == 0 => node.arg(0),
                Op::PackHalves if needed <= 0xffff => node.arg(0),
                _ => break,
            };
        }
        value
    }

    pub(super) fn fold_and(&mut self, a: Value, b: Value) -> Option<Value> {
        let (known_a, known_b) = (self.known_bits(a), self.known_bits(b));
        if a == b || known_a.possible() & !known_b.ones == 0 {
            return Some(a);
        }
        let Some(mask) = self.constant(b) else {
            for (x, y) in [(a, b), (b, a)] {
                if let Some((condition, DWORD, 0)) = self.constant_choice(x) {
                    let zero = self.const32(0);
                    return Some(self.select(condition, y, zero));
                }
            }
            return self.fold_flags(Op::And, a, b);
        };
        let peeled = self.peel(a, mask);
        if peeled != a {
            return Some(self.and(peeled, b));
        }
        if let Some((x, earlier)) = self.with_constant(Op::And, a) {
            return Some(self.and_imm(x, earlier & mask));
        }
        if (mask + 1).is_power_of_two()
            && mask != 0
            && let Some((x, offset, width)) = self.as_field(a)
            && mask.count_ones() <= width
        {
            return Some(self.ubfe(x, offset, mask.count_ones()));
        }
        self.fold_choice(Op::And, Ty::B32, a, b, 0)
    }

    /// The source, offset and width of the field that fills the low bits of `value`.
    fn as_field(&self, value: Value) -> Option<(Value, u32, u32)> {
        let node = &self.func[value];
        match node.op {
            Op::Ubfe | Op::Sbfe => {
                Some((node.arg(0), node.imm as u32 & 0xff, (node.imm >> 8) as u32))
            }
            Op::Ushr | Op::Sshr => {
                self.shifted(node.op, value).map(|(x, count)| (x, count, 32 - count))
            }
            _ => None,
        }
    }

    /// Combines two flags that are each zero or the same constant, as booleans.
    pub(super) fn fold_flags(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        let ty = self.ty(a);
        let (a, b) = (self.constant_choice(a)?, self.constant_choice(b)?);
        let set = a.1 | a.2;
        if a.1.min(a.2) != 0 || b.1.min(b.2) != 0 || set != b.1 | b.2 {
            return None;
        }
        let conditions =
            [a, b].map(|(flag, then, _)| if then == 0 { self.not(flag) } else { flag });
        let combined = self.emit(op, Ty::BOOL, &conditions, 0);
        let (set, zero) = (self.const_of(ty, set), self.const_of(ty, 0));
        Some(self.select(combined, set, zero))
    }

    pub(super) fn fold_or(&mut self, a: Value, b: Value) -> Option<Value> {
        let (known_a, known_b) = (self.known_bits(a), self.known_bits(b));
        if a == b || known_b.possible() & !known_a.ones == 0 {
            return Some(a);
        }
        if let Some(bits) = self.constant(b) {
            // As an addition it can join other constants and become an access's offset.
            if known_a.possible() & bits == 0 {
                return Some(self.iadd(a, b));
            }
            if let Some((x, earlier)) = self.with_constant(Op::Or, a) {
                return Some(self.or_imm(x, earlier | bits));
            }
            return self.fold_choice(Op::Or, Ty::B32, a, b, 0);
        }
        for (left, right) in [(a, b), (b, a)] {
            let Some((high, up)) = self.shifted(Op::Shl, left) else {
                continue;
            };
            if let Some((low, down)) = self.shifted(Op::Ushr, right)
                && up + down == 32
            {
                let count = self.const32(down);
                return Some(self.funnel_shr(high, low, count));
            }
        }
        self.fold_flags(Op::Or, a, b)
    }

    pub(super) fn fold_xor(&mut self, a: Value, b: Value) -> Option<Value> {
        if a == b {
            return Some(self.const32(0));
        }
        match self.constant(b) {
            Some(0) => Some(a),
            Some(DWORD) => Some(self.not(a)),
            Some(bits) => match self.with_constant(Op::Xor, a) {
                Some((x, earlier)) => Some(self.xor_imm(x, earlier ^ bits)),
                None => self.fold_choice(Op::Xor, Ty::B32, a, b, 0),
            },
            None => match self.binary(Op::Xor, a) {
                Some((x, y)) if y == b => Some(x),
                Some((x, y)) if x == b => Some(y),
                _ => self.fold_flags(Op::Xor, a, b),
            },
        }
    }

    pub(super) fn fold_shift(&mut self, op: Op, ty: Ty, a: Value, count: Value) -> Option<Value> {
        if op == Op::Sshr && self.known_bits(a).fits(ty.bits() - 1) {
            return Some(self.ushr(a, count));
        }
        let wrap = u64::from(ty.bits() - 1);
        let simpler = match self.constant(count) {
            Some(bits) if bits & wrap == 0 => return Some(a),
            Some(bits) if bits > wrap => self.const_of(Ty::B32, bits & wrap),
            Some(bits) if ty == Ty::B64 => return self.fold_shift64(op, a, bits as u32),
            Some(bits) => {
                let folded = self.fold_shift32(op, a, bits as u32);
                return folded.or_else(|| self.fold_choice(op, ty, a, count, 0));
            }
            None => self.peel(count, wrap),
        };
        (simpler != count).then(|| self.emit(op, ty, &[a, simpler], 0))
    }

    fn fold_shift32(&mut self, op: Op, a: Value, count: u32) -> Option<Value> {
        // The sign of a dword stays recognisable as the high half of its extension.
        if (op, count) == (Op::Sshr, 31) && self.shifted(Op::Shl, a).is_none_or(|(_, up)| up != 31)
        {
            return None;
        }
        let needed = if op == Op::Shl { DWORD >> count } else { DWORD << count & DWORD };
        let peeled = self.peel(a, needed);
        if peeled != a {
            let count = self.const32(count);
            return Some(self.emit(op, Ty::B32, &[peeled, count], 0));
        }
        let inner = self.func[a].op;
        match (op, inner) {
            (Op::Shl, Op::Shl) | (Op::Ushr, Op::Ushr) => {
                let (x, earlier) = self.shifted(op, a)?;
                let total = self.const32(earlier + count);
                (earlier + count < 32).then(|| self.emit(op, Ty::B32, &[x, total], 0))
            }
            (Op::Sshr, Op::Sshr) => {
                let (x, earlier) = self.shifted(op, a)?;
                Some(self.sshr_imm(x, (earlier + count).min(31)))
            }
            (Op::Shl, Op::Imul) => {
                let (x, factor) = self.with_constant(Op::Imul, a)?;
                // A factor of up to 24 bits keeps the multiplication at full rate.
                (factor << count < 1 << 24 || factor >= 1 << 24)
                    .then(|| self.imul_imm(x, factor << count))
            }
            (Op::Shl, Op::Ushr | Op::Sshr | Op::Ubfe) => {
                let (x, offset, width) = self.as_field(a)?;
                (offset == count).then(|| self.and_imm(x, low_bits(width) << offset))
            }
            (Op::Ushr | Op::Sshr, Op::Shl) => {
                let (x, up) = self.shifted(Op::Shl, a)?;
                match op {
                    Op::Ushr if up <= count => Some(self.ubfe(x, count - up, 32 - count)),
                    Op::Ushr if self.known_bits(x).fits(32 - up) => {
                        Some(self.shl_imm(x, up - count))
                    }
                    Op::Sshr if up <= count => Some(self.sbfe(x, count - up, 32 - count)),
                    _ => None,
                }
            }
            (Op::Ushr, Op::And) => {
                let (x, mask) = self.with_constant(Op::And, a)?;
                let field = mask >> count;
                (field != 0 && (field + 1).is_power_of_two())
                    .then(|| self.ubfe(x, count, field.count_ones()))
            }
            (Op::Ushr, Op::Ubfe) | (Op::Sshr, Op::Sbfe) => {
                let (x, offset, width) = self.as_field(a)?;
                let field = u64::from((offset + count) | (width.saturating_sub(count) << 8));
                (count < width).then(|| self.emit(inner, Ty::B32, &[x], field))
            }
            (Op::Ushr, Op::PackHalves) if count >= 16 => {
                Some(self.ubfe(self.func[a].arg(1), count - 16, 32 - count))
            }
            _ => None,
        }
    }

    fn fold_shift64(&mut self, op: Op, a: Value, count: u32) -> Option<Value> {
        let known = self.known_bits(a);
        let zero = self.const32(0);
        let halves = match op {
            Op::Shl if count >= 32 => {
                let low = self.lo(a);
                [zero, self.shl_imm(low, count - 32)]
            }
            Op::Ushr if count >= 32 => {
                let high = self.hi(a);
                [self.ushr_imm(high, count - 32), zero]
            }
            Op::Sshr if count >= 32 => {
                let high = self.hi(a);
                let low = self.sshr_imm(high, count - 32);
                [low, self.sshr_imm(if count == 63 { high } else { low }, 31)]
            }
            Op::Ushr if known.fits(32) => {
                let low = self.lo(a);
                [self.ushr_imm(low, count), zero]
            }
            // A dword moved to the top and partly back is extended and scaled.
            Op::Ushr | Op::Sshr if known.trailing_zeros() >= 32 && count >= 2 => {
                let (high, factor) = (self.hi(a), self.const32(1 << (32 - count)));
                let wide = if op == Op::Ushr { Op::UmulWide } else { Op::SmulWide };
                return Some(self.emit(wide, Ty::B64, &[high, factor], 0));
            }
            Op::Shl => return self.fold_scaled_index(a, count),
            _ => return None,
        };
        Some(self.pack(&halves))
    }

    /// An extended dword shifted left becomes a wide product, which needs no extension and fuses
    /// with the addition of a base address.
    fn fold_scaled_index(&mut self, a: Value, count: u32) -> Option<Value> {
        let inner = self.func[a].op;
        let (op, x, factor) = if self.known_bits(a).fits(32) {
            (Op::UmulWide, self.lo(a), 1)
        } else if self.fits_signed_dword(a) {
            (Op::SmulWide, self.lo(a), 1)
        } else if let Op::UmulWide | Op::SmulWide = inner {
            let (x, factor) = self.with_constant(inner, a)?;
            (inner, x, factor)
        } else {
            let (x, earlier) = self.shifted(Op::Shl, a)?;
            return (earlier + count < 64).then(|| self.shl_imm(x, earlier + count));
        };
        let factor = i32::try_from(factor << count).ok()?;
        let factor = self.const32(factor as u32);
        Some(self.emit(op, Ty::B64, &[x, factor], 0))
    }

    pub(super) fn fold_funnel_shift(
        &mut self,
        high: Value,
        low: Value,
        count: Value,
    ) -> Option<Value> {
        let Some(bits) = self.constant(count) else {
            let peeled = self.peel(count, 31);
            return (peeled != count).then(|| self.funnel_shr(high, low, peeled));
        };
        if bits > 31 {
            let count = self.const32(bits as u32 & 31);
            return Some(self.funnel_shr(high, low, count));
        }
        let bits = bits as u32;
        if bits == 0 || self.known_bits(high).trailing_zeros() >= bits {
            return Some(self.ushr_imm(low, bits));
        }
        self.known_bits(low).fits(bits).then(|| self.shl_imm(high, 32 - bits))
    }

    pub(super) fn fold_field(
        &mut self,
        op: Op,
        a: Value,
        offset: u32,
        width: u32,
    ) -> Option<Value> {
        let field = |offset: u32| u64::from(offset | width << 8);
        let known = self.known_bits(a);
        if op == Op::Sbfe {
            if known.zeros >> (offset + width - 1) & 1 != 0 {
                return Some(self.ubfe(a, offset, width));
            }
            if self.func.signed_bits(a) <= offset + width {
                return Some(self.sshr_imm(a, offset));
            }
        } else if known.fits(offset + width) {
            return Some(self.ushr_imm(a, offset));
        } else if offset == 0 {
            return Some(self.and_imm(a, low_bits(width)));
        }
        let peeled = self.peel(a, low_bits(width) << offset);
        if peeled != a {
            return Some(self.emit(op, Ty::B32, &[peeled], field(offset)));
        }
        if let Some((x, start, length)) = self.as_field(a)
            && offset + width <= length
        {
            return Some(self.emit(op, Ty::B32, &[x], field(start + offset)));
        }
        if let Some((x, count)) = self.shifted(Op::Shl, a).filter(|&(_, count)| count <= offset) {
            return Some(self.emit(op, Ty::B32, &[x], field(offset - count)));
        }
        if let Some((_, high)) = self.binary(Op::PackHalves, a).filter(|_| offset >= 16) {
            return Some(self.emit(op, Ty::B32, &[high], field(offset - 16)));
        }
        let zero = self.const32(0);
        self.fold_choice(op, Ty::B32, a, zero, field(offset))
    }

    pub(super) fn fold_pack_halves(&mut self, low: Value, high: Value) -> Option<Value> {
        let halves = [low, high].map(|half| self.peel(half, 0xffff));
        if halves != [low, high] {
            return Some(self.pack_halves(halves[0], halves[1]));
        }
        if self.as_field(high) == Some((low, 16, 16)) || self.func[high].op == Op::Undef {
            return Some(low);
        }
        if self.known_bits(high).trailing_zeros() >= 16 {
            return Some(self.and_imm(low, 0xffff));
        }
        (self.known_bits(low).trailing_zeros() >= 16).then(|| self.shl_imm(high, 16))
    }
}
