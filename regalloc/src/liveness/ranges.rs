//! Sorted lists of live ranges, kept in one arena.

/// The positions over which a dword is needed.
///
/// Position `p` stands for the gap after instruction `p`. So a range starts at its definition and
/// ends at its last use, and a result may take the register of a source that dies there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Range {
    pub start: u32,
    pub end: u32,
    /// The dword that this one is a copy of. Ranges with the same origin may share a register.
    pub origin: u32,
}

#[derive(Clone, Copy)]
struct List {
    at: u32,
    len: u32,
    capacity: u32,
}

/// A list of disjoint ranges for each dword of each virtual register.
#[derive(Default)]
pub(crate) struct Ranges {
    arena: Vec<Range>,
    lists: Vec<List>,
    moving: Vec<Range>,
}

impl Ranges {
    /// Gives each of `dwords` one empty range, which is its own origin.
    pub fn reset(&mut self, dwords: u32) {
        self.arena.clear();
        self.arena.extend((0..dwords).map(|origin| Range { start: 0, end: 0, origin }));
        self.lists.clear();
        self.lists.extend((0..dwords).map(|at| List { at, len: 1, capacity: 1 }));
    }

    /// The range that `reset` gave a dword. Only valid until its list changes.
    #[inline]
    pub fn initial(&mut self, dword: u32) -> &mut Range {
        &mut self.arena[dword as usize]
    }

    #[inline]
    pub fn of(&self, dword: u32) -> &[Range] {
        let list = self.lists[dword as usize];
        &self.arena[list.at as usize..(list.at + list.len) as usize]
    }

    /// Replaces a dword's list with ranges that are sorted and disjoint.
    pub fn set(&mut self, dword: u32, ranges: impl ExactSizeIterator<Item = Range>) {
        let len = ranges.len() as u32;
        self.lists[dword as usize] = List { at: self.arena.len() as u32, len, capacity: len };
        self.arena.extend(ranges);
    }

    /// Joins the ranges of a dword that touch. Their origins mean nothing afterwards.
    pub fn compact(&mut self, dword: u32) {
        let list = &mut self.lists[dword as usize];
        let ranges = &mut self.arena[list.at as usize..(list.at + list.len) as usize];
        let mut last = 0;
        for next in 1..ranges.len() {
            if ranges[last].end == ranges[next].start {
                ranges[last].end = ranges[next].end;
            } else {
                last += 1;
                ranges[last] = ranges[next];
            }
        }
        list.len = list.len.min(last as u32 + 1);
    }

    /// Whether two dwords ever hold different values at once.
    pub fn conflict(&self, a: u32, b: u32) -> bool {
        let (a, b) = (self.of(a), self.of(b));
        let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
        short.iter().any(|range| {
            long[overlapping(long, range)].iter().any(|other| other.origin != range.origin)
        })
    }

    /// Moves the ranges of `from` to `into`, with which they do not conflict.
    pub fn merge(&mut self, into: u32, from: u32) {
        if self.lists[into as usize].len < self.lists[from as usize].len {
            self.lists.swap(into as usize, from as usize);
        }
        let source = self.lists[from as usize];
        if source.len == 0 {
            return;
        }
        let mut list = self.lists[into as usize];
        if list.len + source.len > list.capacity {
            let at = self.arena.len();
            list.capacity = 2 * (list.len + source.len);
            self.arena.extend_from_within(list.at as usize..(list.at + list.len) as usize);
            self.arena.resize(at + list.capacity as usize, Range::default());
            list.at = at as u32;
        }
        // Only what lies after the first new range has to move, and webs mostly grow at their ends.
        let (start, incoming) =
            (list.at as usize, source.at as usize..(source.at + source.len) as usize);
        let own = &self.arena[start..start + list.len as usize];
        let kept = overlapping(own, &self.arena[incoming.start]).start;
        self.moving.clear();
        self.moving.extend_from_slice(&own[kept..]);
        self.moving.extend_from_slice(&self.arena[incoming]);
        self.moving.sort_by_key(|range| range.start);
        let mut end = start + kept;
        for &range in &self.moving {
            match self.arena[start..end].last_mut() {
                Some(last) if range.start < last.end => last.end = last.end.max(range.end),
                _ => {
                    self.arena[end] = range;
                    end += 1;
                }
            }
        }
        list.len = (end - start) as u32;
        self.lists[into as usize] = list;
    }
}

/// The indices in `sorted` of the ranges that overlap `range`, or where it would go.
#[inline]
fn overlapping(sorted: &[Range], range: &Range) -> std::ops::Range<usize> {
    // Webs mostly grow in the order of the code.
    if sorted.last().is_none_or(|last| last.end <= range.start) {
        return sorted.len()..sorted.len();
    }
    let first = sorted.partition_point(|other| other.end <= range.start);
    let count = sorted[first..].iter().take_while(|other| other.start < range.end).count();
    first..first + count
}
