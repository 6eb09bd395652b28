//! Loads and stores on an array whose dwords are values.

use smallvec::SmallVec;

use crate::known_bits::low_bits;
use crate::{Access, Builder, IntCond, Op, Ty, Value};

/// An array, and a place in it that is aligned to the access.
pub(super) struct Element<'a> {
    pub dwords: &'a mut [Value],
    /// In bytes from the start.
    pub position: Value,
    /// The position is uniform and the length a power of two, so hardware can index the registers.
    pub is_uniform: bool,
}

impl Element<'_> {
    /// One dword of a load.
    pub fn load(&self, b: &mut Builder, access: Access) -> Value {
        let dword = self.read(b);
        if access.bytes >= 4 {
            return dword;
        }
        let (shift, width) = (self.bit_offset(b), u32::from(access.bytes) * 8);
        let shifted = b.ushr(dword, shift);
        if access.signed { b.sbfe(shifted, 0, width) } else { b.ubfe(shifted, 0, width) }
    }

    /// One dword of a store.
    pub fn store(&mut self, b: &mut Builder, access: Access, mut data: Value) {
        if access.bytes < 4 {
            let (old, shift) = (self.read(b), self.bit_offset(b));
            let ones = b.const_of(Ty::B32, low_bits(u32::from(access.bytes) * 8));
            let (mask, field) = (b.shl(ones, shift), b.shl(data, shift));
            let others = b.not(mask);
            let (field, kept) = (b.and(mask, field), b.and(others, old));
            data = b.or(field, kept);
        }
        self.write(b, data);
    }

    fn bit_offset(&self, b: &mut Builder) -> Value {
        let byte = b.and_imm(self.position, 3);
        b.shl_imm(byte, 3)
    }

    /// Kept in range even for a stray position: the move may run before the test that guards it.
    fn index(&self, b: &mut Builder) -> Value {
        b.ubfe(self.position, 2, self.dwords.len().next_power_of_two().ilog2().max(1))
    }

    fn read(&self, b: &mut Builder) -> Value {
        if let Some(position) = b.constant(self.position) {
            return self.dwords[position as usize / 4 % self.dwords.len()];
        }
        if self.is_uniform {
            let args = [b.pack(self.dwords), self.index(b)];
            return b.emit(Op::ReadIndexed, Ty::B32, &args, 0);
        }
        // Each bit of the position halves the candidates.
        let mut candidates = SmallVec::<[Value; Ty::MAX_DWORDS]>::from_slice(self.dwords);
        let mut bit = 4;
        while candidates.len() > 1 {
            let masked = b.and_imm(self.position, bit);
            let is_set = b.icmp_imm(IntCond::Ne, masked, 0);
            candidates = candidates
                .chunks(2)
                .map(|pair| b.select(is_set, pair[pair.len() - 1], pair[0]))
                .collect();
            bit *= 2;
        }
        candidates[0]
    }

    fn write(&mut self, b: &mut Builder, data: Value) {
        if let Some(position) = b.constant(self.position) {
            self.dwords[position as usize / 4 % self.dwords.len()] = data;
            return;
        }
        let index = self.index(b);
        let whole = self.is_uniform.then(|| {
            let tuple = b.pack(self.dwords);
            b.emit(Op::WriteIndexed, b.ty(tuple), &[tuple, index, data], 0)
        });
        for (number, dword) in (0..).zip(self.dwords.iter_mut()) {
            *dword = match whole {
                Some(whole) => b.extract(whole, number, 1),
                None => {
                    let is_hit = b.icmp_imm(IntCond::Eq, index, number.into());
                    b.select(is_hit, data, *dword)
                }
            };
        }
    }
}
