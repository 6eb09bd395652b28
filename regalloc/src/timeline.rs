//! Which registers of one file are taken when.

use crate::file_set::FileSet;
use crate::liveness::Range;

/// Answers for all registers at once, in logarithmic time.
///
/// A stored range overlaps a new one if it covers the new one's start or starts inside it. Each of
/// the two questions has a segment tree over the positions, with the leaves in its upper half.
#[derive(Default)]
pub(crate) struct Timeline {
    /// The registers that are taken over all of a node's positions.
    covering: Vec<FileSet>,
    /// The registers with a range that starts at one of a node's positions.
    starting: Vec<FileSet>,
}

impl Timeline {
    pub fn reset(&mut self, positions: u32) {
        for tree in [&mut self.covering, &mut self.starting] {
            tree.clear();
            tree.resize(2 * (positions as usize + 1), FileSet::EMPTY);
        }
    }

    #[inline]
    fn leaf(&self, position: u32) -> usize {
        self.covering.len() / 2 + position as usize
    }

    pub fn take(&mut self, number: u32, ranges: &[Range]) {
        for range in ranges {
            let mut node = self.leaf(range.start);
            cover(node, self.leaf(range.end), |node| self.covering[node].insert(number));
            while node > 0 && !self.starting[node].contains(number) {
                self.starting[node].insert(number);
                node /= 2;
            }
        }
    }

    #[inline]
    pub fn taken_at(&self, position: u32) -> FileSet {
        let (mut taken, mut node) = (FileSet::EMPTY, self.leaf(position));
        while node > 0 {
            taken |= self.covering[node];
            node /= 2;
        }
        taken
    }

    pub fn taken_within(&self, ranges: &[Range]) -> FileSet {
        let mut taken = FileSet::EMPTY;
        for range in ranges {
            taken |= self.taken_at(range.start);
            cover(self.leaf(range.start) + 1, self.leaf(range.end), |node| {
                taken |= self.starting[node]
            });
        }
        taken
    }
}

/// Visits the fewest nodes that together have the leaves from `low` up to `high`.
#[inline]
fn cover(mut low: usize, mut high: usize, mut visit: impl FnMut(usize)) {
    while low < high {
        if low % 2 == 1 {
            visit(low);
        }
        if high % 2 == 1 {
            visit(high - 1);
        }
        (low, high) = (low.div_ceil(2), high / 2);
    }
}
