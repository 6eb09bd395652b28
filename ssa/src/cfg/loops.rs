//! The loop tree of a graph in normal form, and the block order that keeps each loop together.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};

use super::{Cfg, Dominators, LoopsTooDeep, MAX_LOOP_DEPTH};
use crate::{Block, Function};

/// A natural loop.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Loop(u32);
entity_impl!(Loop, "loop");

/// What is known of a loop.
#[derive(Clone, Copy, Debug)]
pub struct LoopData {
    /// The one block outside that leads in.
    pub preheader: Block,
    /// The first block.
    pub header: Block,
    /// The last block, and the only one with an edge back to the header.
    pub latch: Block,
    /// The loop around it.
    pub parent: Option<Loop>,
    /// One for an outermost loop.
    pub depth: u32,
    /// The header's position in the block order.
    pub start: u32,
    /// The position after the latch.
    pub end: u32,
    blocks: u32,
}

#[derive(Default)]
pub(super) struct Loops {
    pub(super) data: PrimaryMap<Loop, LoopData>,
    pub(super) innermost: SecondaryMap<Block, PackedOption<Loop>>,
    work: Vec<Block>,
}

impl Loops {
    /// Walks back from each latch to its header, inner loops first, stepping over those.
    pub(super) fn find(&mut self, cfg: &Cfg, func: &Function) -> Result<(), LoopsTooDeep> {
        self.data.clear();
        self.innermost.clear();
        self.innermost.resize(func.blocks.len());
        self.work.clear();
        for &header in cfg.rpo.iter().rev() {
            let &[preheader, latch] = cfg.preds(header) else {
                continue;
            };
            if !cfg.goes_back(latch, header) {
                continue;
            }
            let (parent, depth, start, end) = (None, 1, 0, 0);
            let data = LoopData { preheader, header, latch, parent, depth, start, end, blocks: 1 };
            let this = self.data.push(data);
            self.innermost[header] = this.into();
            self.work.push(latch);
            while let Some(block) = self.work.pop() {
                let Some(inner) = self.innermost[block].expand() else {
                    self.innermost[block] = this.into();
                    self.data[this].blocks += 1;
                    self.work.extend_from_slice(cfg.preds(block));
                    continue;
                };
                let outermost = self.outermost(inner)?;
                if outermost != this {
                    self.data[outermost].parent = Some(this);
                    self.data[this].blocks += self.data[outermost].blocks;
                    self.work.push(self.data[outermost].preheader);
                }
            }
        }
        for this in self.data.keys().rev() {
            let depth = self.data[this].parent.map_or(0, |parent| self.data[parent].depth) + 1;
            if depth > MAX_LOOP_DEPTH {
                return Err(LoopsTooDeep);
            }
            self.data[this].depth = depth;
        }
        Ok(())
    }

    fn outermost(&self, mut inner: Loop) -> Result<Loop, LoopsTooDeep> {
        for _ in 0..MAX_LOOP_DEPTH {
            match self.data[inner].parent {
                Some(parent) => inner = parent,
                None => return Ok(inner),
            }
        }
        Err(LoopsTooDeep)
    }

    /// Orders the blocks as a walk of the dominator tree does, but gathers each loop at its header.
    pub(super) fn lay_out(
        &mut self,
        rpo: &[Block],
        dominators: &Dominators,
        order: &mut Vec<Block>,
        position: &mut SecondaryMap<Block, u32>,
    ) {
        self.work.resize(rpo.len(), Block::ENTRY);
        for (index, &block) in rpo.iter().enumerate() {
            self.work[dominators.preorder(index)] = block;
        }
        order.clear();
        order.resize(rpo.len(), Block::ENTRY);
        let mut outside_loops = 0;
        // Until a loop is full, its `end` is the next free position in it.
        let mut take = |data: &mut PrimaryMap<Loop, LoopData>, within: Option<Loop>, count| {
            let next = within.map_or(&mut outside_loops, |within| &mut data[within].end);
            *next += count;
            *next - count
        };
        for &block in &self.work {
            let within = self.innermost[block].expand();
            if let Some(this) = within.filter(|&this| self.data[this].header == block) {
                let LoopData { parent, blocks, .. } = self.data[this];
                let start = take(&mut self.data, parent, blocks);
                (self.data[this].start, self.data[this].end) = (start, start);
            }
            position[block] = take(&mut self.data, within, 1);
            order[position[block] as usize] = block;
        }
    }
}
