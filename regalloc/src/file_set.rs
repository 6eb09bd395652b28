//! Sets of registers of one file.

use std::ops::{BitAnd, BitOr, BitOrAssign, Not, Range};

/// A set of register numbers below 256.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct FileSet([u64; 4]);

impl FileSet {
    pub const EMPTY: Self = Self([0; 4]);

    /// The numbers below `limit`.
    pub fn below(limit: u32) -> Self {
        Self(std::array::from_fn(|word| {
            let bits = limit.saturating_sub(64 * word as u32);
            1u64.checked_shl(bits).map_or(u64::MAX, |bit| bit - 1)
        }))
    }

    pub fn range(range: Range<u32>) -> Self {
        Self::below(range.end) & !Self::below(range.start)
    }

    /// The multiples of `step`, which is a power of two below 64.
    pub fn multiples_of(step: u32) -> Self {
        Self([u64::MAX / ((1 << step) - 1); 4])
    }

    #[inline]
    pub fn contains(&self, number: u32) -> bool {
        number < 256 && self.0[number as usize / 64] >> (number % 64) & 1 != 0
    }

    #[inline]
    pub fn insert(&mut self, number: u32) {
        self.0[number as usize / 64 % 4] |= 1 << (number % 64);
    }

    pub fn len(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    #[inline]
    pub fn first(self) -> Option<u32> {
        let word = self.0.iter().position(|&word| word != 0)?;
        Some(64 * word as u32 + self.0[word].trailing_zeros())
    }

    /// One past the highest member.
    pub fn top(self) -> u32 {
        let word = self.0.iter().rposition(|&word| word != 0);
        word.map_or(0, |word| 64 * (word as u32 + 1) - self.0[word].leading_zeros())
    }

    /// The numbers `n` for which `n + distance` is a member. The distance is below 64.
    #[inline]
    pub fn shifted_down(self, distance: u32) -> Self {
        Self(std::array::from_fn(|word| {
            let above = self.0.get(word + 1).copied().unwrap_or(0);
            ((u128::from(above) << 64 | u128::from(self.0[word])) >> (distance % 64)) as u64
        }))
    }

    /// The multiples of `alignment` at which `width` members in a row start.
    pub fn runs(self, width: u32, alignment: u32) -> Self {
        let (mut starts, mut length) = (self, 1);
        while length < width {
            let step = length.min(width - length);
            starts = starts & starts.shifted_down(step);
            length += step;
        }
        starts & Self::multiples_of(alignment)
    }

    pub fn iter(mut self) -> impl Iterator<Item = u32> {
        std::iter::from_fn(move || {
            let number = self.first()?;
            self.0[number as usize / 64] ^= 1 << (number % 64);
            Some(number)
        })
    }
}

impl BitAnd for FileSet {
    type Output = Self;
    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl BitOr for FileSet {
    type Output = Self;
    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl BitOrAssign for FileSet {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Not for FileSet {
    type Output = Self;
    #[inline]
    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}

#[cfg(test)]
mod tests {
    use super::FileSet;

    #[test]
    fn runs_cross_words_and_keep_their_alignment() {
        let free = FileSet::range(61..71) | FileSet::range(250..256);
        let starts = |width, alignment| free.runs(width, alignment).iter().collect::<Vec<_>>();
        assert_eq!(starts(7, 1), [61, 62, 63, 64]);
        assert_eq!(starts(4, 4), [64, 252]);
        assert_eq!((free.top(), free.len()), (256, 16));
    }
}
