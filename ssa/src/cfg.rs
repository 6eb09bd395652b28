//! The control-flow graph in normal form, with its dominators, loops and block order.
//!
//! In normal form the graph is reducible, at most one block returns, no block has two edges to the
//! same block, and a loop's header has exactly two predecessors: a preheader that only jumps to
//! it, and a latch that is in no inner loop.

mod dominators;
mod explicit_values;
mod irreducible;
mod loops;
mod normal_form;
#[cfg(test)]
mod tests;

use cranelift_entity::{EntityRef, SecondaryMap};

use crate::{Block, Function};
use dominators::Dominators;
pub use loops::{Loop, LoopData};

/// The deepest nest of loops that is compiled.
pub const MAX_LOOP_DEPTH: u32 = 1000;

/// A function's loops nest deeper than [`MAX_LOOP_DEPTH`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LoopsTooDeep;

impl std::fmt::Display for LoopsTooDeep {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "loops nest deeper than the limit of {MAX_LOOP_DEPTH}")
    }
}

impl std::error::Error for LoopsTooDeep {}

const UNREACHED: u32 = u32::MAX;

/// The analysis. It holds until an edge changes.
#[derive(Default)]
pub struct Cfg {
    /// The reachable blocks in reverse postorder, which the other tables index by.
    rpo: Vec<Block>,
    rpo_index: Vec<u32>,
    pred_starts: Vec<u32>,
    preds: Vec<Block>,
    dominators: Dominators,
    loops: loops::Loops,
    order: Vec<Block>,
    position: SecondaryMap<Block, u32>,
    walk: Vec<(Block, usize)>,
}

impl Cfg {
    /// Puts a function in normal form, and analyses it. New blocks may be added; unreachable ones
    /// are ignored.
    pub fn normalize(&mut self, func: &mut Function) -> Result<(), LoopsTooDeep> {
        self.find_dominators(func);
        if !self.is_reducible(func) {
            irreducible::make_reducible(func, self)?;
            self.find_dominators(func);
        }
        if normal_form::add_missing_blocks(func, self) {
            self.find_dominators(func);
        }
        self.find_loops(func)?;
        if normal_form::move_latches_out_of_inner_loops(func, self) {
            self.find_dominators(func);
            self.find_loops(func)?;
        }
        self.loops.lay_out(&self.rpo, &self.dominators, &mut self.order, &mut self.position);
        Ok(())
    }

    /// Makes the block that returns the last in the order, so that no lane is left behind in an
    /// endless loop when the wave gets there. Such a loop gains an exit that is never taken.
    pub fn put_return_last(&mut self, func: &mut Function) -> Result<(), LoopsTooDeep> {
        if normal_form::add_exits_to_endless_loops(func, self) {
            self.normalize(func)
        } else {
            Ok(())
        }
    }

    /// The reachable blocks, in the order of their code. Only back edges go backwards. Each loop
    /// is one run, which follows its preheader, starts at its header and ends at its latch. Apart
    /// from that, the blocks that a block dominates follow it at once.
    #[inline]
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// A reachable block's index in [`Cfg::order`].
    #[inline]
    pub fn position(&self, block: Block) -> u32 {
        self.position[block]
    }

    /// A reachable block's predecessors. A header's are its preheader, then its latch.
    #[inline]
    pub fn preds(&self, block: Block) -> &[Block] {
        let index = self.index(block);
        &self.preds[self.pred_starts[index] as usize..self.pred_starts[index + 1] as usize]
    }

    /// The immediate dominator. The entry's is itself.
    #[inline]
    pub fn idom(&self, block: Block) -> Block {
        self.rpo[self.dominators.parent(self.index(block))]
    }

    /// Whether every path to `b` passes through `a`. A block dominates itself.
    #[inline]
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        self.dominators.dominates(self.index(a), self.index(b))
    }

    /// The innermost loop that a block is in.
    #[inline]
    pub fn loop_of(&self, block: Block) -> Option<Loop> {
        self.loops.innermost[block].expand()
    }

    /// The loop that a block is the header of.
    #[inline]
    pub fn loop_headed_by(&self, block: Block) -> Option<Loop> {
        self.loop_of(block).filter(|&found| self[found].header == block)
    }

    /// How many loops a block is in.
    #[inline]
    pub fn loop_depth(&self, block: Block) -> u32 {
        self.loop_of(block).map_or(0, |found| self[found].depth)
    }

    /// Every loop, each before the one around it.
    pub fn loops(&self) -> impl DoubleEndedIterator<Item = Loop> + ExactSizeIterator + use<> {
        self.loops.data.keys()
    }

    /// A loop's blocks, in order.
    pub fn loop_blocks(&self, of: Loop) -> &[Block] {
        &self.order[self[of].start as usize..self[of].end as usize]
    }

    /// Whether a block is in a loop, or in one inside it.
    #[inline]
    pub fn loop_contains(&self, of: Loop, block: Block) -> bool {
        (self[of].start..self[of].end).contains(&self.position[block])
    }

    #[inline]
    fn index(&self, block: Block) -> usize {
        self.rpo_index[block.index()] as usize
    }

    fn find_dominators(&mut self, func: &Function) {
        self.find_reverse_postorder(func);
        self.find_preds(func);
        let mut dominators = std::mem::take(&mut self.dominators);
        dominators.compute(self.rpo.len(), |index| {
            self.preds(self.rpo[index]).iter().map(|&pred| self.index(pred))
        });
        self.dominators = dominators;
    }

    fn find_loops(&mut self, func: &Function) -> Result<(), LoopsTooDeep> {
        let mut loops = std::mem::take(&mut self.loops);
        let found = loops.find(self, func);
        self.loops = loops;
        found
    }

    fn find_reverse_postorder(&mut self, func: &Function) {
        self.rpo.clear();
        self.rpo_index.clear();
        self.rpo_index.resize(func.blocks.len(), UNREACHED);
        self.rpo_index[Block::ENTRY.index()] = 0;
        self.walk.push((Block::ENTRY, func.blocks[Block::ENTRY].exit.edges().len()));
        while let Some((block, edges_left)) = self.walk.last_mut() {
            if *edges_left == 0 {
                self.rpo.push(*block);
                self.walk.pop();
                continue;
            }
            *edges_left -= 1;
            let next = func.blocks[*block].exit.edges()[*edges_left].to;
            if self.rpo_index[next.index()] == UNREACHED {
                self.rpo_index[next.index()] = 0;
                self.walk.push((next, func.blocks[next].exit.edges().len()));
            }
        }
        self.rpo.reverse();
        for (index, block) in self.rpo.iter().enumerate() {
            self.rpo_index[block.index()] = index as u32;
        }
    }

    /// A counting sort of the edges by target, which leaves each list in reverse postorder.
    fn find_preds(&mut self, func: &Function) {
        self.pred_starts.clear();
        self.pred_starts.resize(self.rpo.len() + 1, 0);
        for &block in &self.rpo {
            for edge in func.blocks[block].exit.edges() {
                self.pred_starts[self.rpo_index[edge.to.index()] as usize] += 1;
            }
        }
        let mut total = 0;
        for start in &mut self.pred_starts {
            total += *start;
            *start = total;
        }
        self.preds.clear();
        self.preds.resize(total as usize, Block::ENTRY);
        for &block in self.rpo.iter().rev() {
            for edge in func.blocks[block].exit.edges() {
                let start = &mut self.pred_starts[self.rpo_index[edge.to.index()] as usize];
                *start -= 1;
                self.preds[*start as usize] = block;
            }
        }
    }

    fn goes_back(&self, from: Block, to: Block) -> bool {
        self.index(to) <= self.index(from)
    }

    fn is_reducible(&self, func: &Function) -> bool {
        self.rpo.iter().all(|&block| {
            let mut edges = func.blocks[block].exit.edges().iter();
            edges.all(|edge| !self.goes_back(block, edge.to) || self.dominates(edge.to, block))
        })
    }
}

impl std::ops::Index<Loop> for Cfg {
    type Output = LoopData;

    #[inline]
    fn index(&self, of: Loop) -> &LoopData {
        &self.loops.data[of]
    }
}
