//! Follows the uses of a register in other blocks back to its definition.

use cranelift_entity::EntityRef;
use wavelift_mir::VReg;

use super::{Graph, Liveness, NONE, Range};

/// The last use of part of a register in a block that does not define it.
#[derive(Clone, Copy)]
pub(super) struct RemoteUse {
    block: u32,
    end: u32,
    offset: u8,
    dwords: u8,
    previous: u32,
}

/// The memory of the walk from a register's uses back to its definition.
#[derive(Default)]
pub(super) struct Walk {
    /// For each block, where the register stops being live in it; 0 if it is not live there.
    ends: Vec<u32>,
    reached: Vec<u32>,
    found: Vec<(u32, u32)>,
}

impl Liveness {
    /// Notes a use outside the block of the definition.
    pub(super) fn read_remote(&mut self, reg: VReg, block: u32, end: u32, offset: u8, dwords: u8) {
        let value = &mut self.values[reg.index()];
        match self.remote_uses.get_mut(value.last_remote_use as usize) {
            Some(last) if (last.block, last.offset, last.dwords) == (block, offset, dwords) => {
                last.end = last.end.max(end);
                return;
            }
            Some(_) => {}
            None => self.remote_values.push(reg),
        }
        let previous = std::mem::replace(&mut value.last_remote_use, self.remote_uses.len() as u32);
        self.remote_uses.push(RemoteUse { block, end, offset, dwords, previous });
    }

    pub(super) fn follow_remote_uses(&mut self) {
        self.walk.ends.clear();
        self.walk.ends.resize(self.wave.starts.len().max(self.lanes.starts.len()), 0);
        for index in 0..self.remote_values.len() {
            self.follow(self.remote_values[index]);
        }
    }

    fn follow(&mut self, reg: VReg) {
        let value = self.values[reg.index()];
        let graph = if value.file.is_scalar() { &self.wave } else { &self.lanes };
        let uses = || {
            let last = self.remote_uses.get(value.last_remote_use as usize);
            std::iter::successors(last, |last| self.remote_uses.get(last.previous as usize))
        };
        // Neighbouring dwords that no use separates are live in the same blocks.
        let cuts =
            uses().fold(1u64, |cuts, at| cuts | 1 << at.offset | 1 << (at.offset + at.dwords));
        for offset in 0..value.dwords {
            if cuts >> offset & 1 != 0 {
                let covering =
                    uses().filter(|at| (at.offset..at.offset + at.dwords).contains(&offset));
                self.walk.run(graph, value.block, covering);
            }
            let dword = value.first + u32::from(offset);
            let local = *self.ranges.initial(dword);
            if self.walk.found.is_empty() {
                continue;
            }
            // The range of the defining block starts at the definition.
            let home = graph.starts.get(value.block as usize).copied();
            let ranges = self.walk.found.iter().map(|&(start, end)| Range {
                start: if Some(start) == home && local.start < end { local.start } else { start },
                end,
                origin: local.origin,
            });
            self.ranges.set(dword, ranges);
        }
    }
}

impl Walk {
    /// Finds the sorted ranges of whole blocks, and of the used starts of blocks, between `uses`
    /// and the block `home`. A range starts where `home` does.
    fn run<'a>(&mut self, graph: &Graph, home: u32, uses: impl Iterator<Item = &'a RemoteUse>) {
        self.reached.clear();
        for at in uses {
            self.reach(at.block, at.end);
        }
        let mut next = 0;
        while let Some(&block) = self.reached.get(next) {
            next += 1;
            if block != home {
                graph.predecessors(block).for_each(|before| self.reach(before, graph.end(before)));
            }
        }
        // A use that nothing leads to does not reach the definition, which still writes a register.
        if home != NONE && !self.reached.is_empty() {
            self.reach(home, graph.end(home));
        }
        self.sort_reached();
        self.found.clear();
        for &block in &self.reached {
            let (start, end) = (graph.start(block), std::mem::take(&mut self.ends[block as usize]));
            match self.found.last_mut() {
                Some(last) if last.1 == start && block != home => last.1 = end,
                _ => self.found.push((start, end)),
            }
        }
    }

    fn sort_reached(&mut self) {
        let bounds = (u32::MAX, 0);
        let (first, last) = self
            .reached
            .iter()
            .fold(bounds, |(first, last), &block| (block.min(first), block.max(last)));
        // The blocks are nearly always close together, and then their marks are a sorted list already.
        if last.saturating_sub(first) as usize >= 4 * self.reached.len() {
            return self.reached.sort_unstable();
        }
        self.reached.clear();
        self.reached.extend((first..last + 1).filter(|&block| self.ends[block as usize] != 0));
    }

    #[inline]
    fn reach(&mut self, block: u32, end: u32) {
        let known = &mut self.ends[block as usize];
        if *known == 0 {
            self.reached.push(block);
        }
        *known = end.max(*known);
    }
}
