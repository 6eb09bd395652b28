//! Sets of physical registers.

use crate::Reg;

/// A set of register units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegSet([u64; Reg::UNITS / 64]);

impl RegSet {
    /// Adds every unit of `reg`.
    #[inline]
    pub fn insert(&mut self, reg: Reg) {
        match within_word(reg) {
            Some((word, bits)) => self.0[word] |= bits,
            None => reg.units().for_each(|unit| self.0[unit / 64] |= 1 << (unit % 64)),
        }
    }

    /// Whether any unit of `reg` is in the set.
    #[inline]
    pub fn intersects(&self, reg: Reg) -> bool {
        match within_word(reg) {
            Some((word, bits)) => self.0[word] & bits != 0,
            None => reg.units().any(|unit| self.0[unit / 64] >> (unit % 64) & 1 != 0),
        }
    }

    /// Whether the sets share a unit.
    #[inline]
    pub fn overlaps(&self, other: &RegSet) -> bool {
        self.0.iter().zip(&other.0).fold(0, |shared, (a, b)| shared | a & b) != 0
    }

    /// Adds the members of `other`.
    #[inline]
    pub fn extend(&mut self, other: &RegSet) {
        self.0.iter_mut().zip(&other.0).for_each(|(a, b)| *a |= b);
    }
}

/// The word and bits of a register that does not straddle words.
#[inline]
fn within_word(reg: Reg) -> Option<(usize, u64)> {
    let (word, bit) = (usize::from(reg.first / 64), u32::from(reg.first % 64));
    (bit + u32::from(reg.dwords) < 64).then(|| (word, ((1 << reg.dwords) - 1) << bit))
}
