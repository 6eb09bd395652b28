//! Parallel copies: sets of moves that all read before any writes.

use wavelift_isa::Reg;

use crate::place::Place;
use crate::writer::Writer;

#[derive(Clone, Copy)]
struct Move {
    to: Place,
    from: Place,
    /// The move that overwrites `from`.
    overwriter: Option<u32>,
    /// How many moves that are still to come read `to`.
    readers: u32,
    done: bool,
}

/// A parallel copy that is being gathered.
#[derive(Default)]
pub(crate) struct ParallelCopy {
    moves: Vec<Move>,
    /// Moves whose destination nothing needs any more, in the order in which they are written.
    ready: Vec<u32>,
}

impl ParallelCopy {
    #[inline]
    pub fn add(&mut self, to: Place, from: Place) {
        if to != from && !matches!(to, Place::Constant(_)) {
            self.moves.push(Move { to, from, overwriter: None, readers: 0, done: false });
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.moves.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.moves.is_empty()
    }

    pub fn destinations(&self) -> impl Iterator<Item = Place> {
        self.moves.iter().map(|entry| entry.to)
    }

    /// Writes the moves one after another, and forgets them.
    #[inline]
    pub fn flush(&mut self, out: &mut Writer) {
        match self.moves[..] {
            [] => return,
            [only] => out.copy_dword(only.to, only.from),
            _ => {
                self.order();
                self.write_ready(out);
                self.write_cycles(out);
            }
        }
        self.moves.clear();
    }

    /// Lists the moves that are in no cycle, each before the one that overwrites its source.
    fn order(&mut self) {
        self.moves.sort_unstable_by_key(|entry| entry.to);
        for index in 0..self.moves.len() {
            if let Ok(overwriter) =
                self.moves.binary_search_by_key(&self.moves[index].from, |entry| entry.to)
            {
                self.moves[index].overwriter = Some(overwriter as u32);
                self.moves[overwriter].readers += 1;
            }
        }
        self.ready.clear();
        self.ready.extend(
            (0..).zip(&self.moves).filter(|(_, entry)| entry.readers == 0).map(|(index, _)| index),
        );
        let mut next = 0;
        while let Some(&index) = self.ready.get(next) {
            next += 1;
            self.moves[index as usize].done = true;
            if let Some(overwriter) = self.moves[index as usize].overwriter {
                self.moves[overwriter as usize].readers -= 1;
                if self.moves[overwriter as usize].readers == 0 {
                    self.ready.push(overwriter);
                }
            }
        }
    }

    /// Neighbours in the order become one wide move where they are neighbours in both places too.
    fn write_ready(&self, out: &mut Writer) {
        let mut rest = &self.ready[..];
        while let Some(&first) = rest.first() {
            let Move { to, from, .. } = self.moves[first as usize];
            let following =
                (0..4).zip(rest).map(|(step, &index)| (step, &self.moves[index as usize]));
            let mut adjacent = following.take_while(|(step, entry)| entry.to == to.plus(*step));
            let written = if let Place::Constant(low) = from {
                match adjacent.nth(1).map(|(_, entry)| entry.from) {
                    Some(Place::Constant(high)) if out.copy_constant_pair(to, low, high) => 2,
                    _ => out.copy_run(to, from, 1),
                }
            } else {
                let run = adjacent.take_while(|(step, entry)| entry.from == from.plus(*step));
                out.copy_run(to, from, run.count() as u32)
            };
            rest = &rest[written as usize..];
        }
    }

    fn write_cycles(&mut self, out: &mut Writer) {
        for first in 0..self.moves.len() {
            if self.moves[first].done {
                continue;
            }
            // Each move of a cycle reads the place that the next one writes.
            self.ready.clear();
            let mut next = Some(first as u32);
            while let Some(index) = next.filter(|&index| !self.moves[index as usize].done) {
                self.moves[index as usize].done = true;
                self.ready.push(index);
                next = self.moves[index as usize].overwriter;
            }
            let cycle = self.ready.iter().map(|&index| self.moves[index as usize]);
            let all_but_last = cycle.clone().take(self.ready.len() - 1);
            if cycle.clone().all(|entry| entry.to.reg(1).is_some_and(Reg::is_vgpr)) {
                let pairs = all_but_last.filter_map(|entry| entry.to.reg(1).zip(entry.from.reg(1)));
                pairs.for_each(|(to, from)| out.swap(to, from));
            } else {
                let start = self.moves[first].to;
                let holder =
                    if start.is_vector() { out.vector_holder() } else { out.scalar_holder() }
                        .into();
                out.copy_dword(holder, start);
                cycle.for_each(|entry| {
                    out.copy_dword(entry.to, if entry.from == start { holder } else { entry.from })
                });
            }
        }
    }
}
