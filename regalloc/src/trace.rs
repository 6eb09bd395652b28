//! A record of what the finished code does with each dword, for the checker to replay.

use std::ops::Range;

use wavelift_isa::Reg;
use wavelift_mir::{Operand, Span};

use crate::place::Place;

/// The effect of an instruction, or a part of it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Step {
    Move {
        to: Place,
        from: Place,
    },
    Swap(Place, Place),
    /// The place gets a value that nobody may want.
    Clobber(Place),
    /// The register is taken for the operand.
    Read(Operand, Reg),
    /// The register is given the operand.
    Write(Operand, Reg),
    Call,
    /// A device function returns.
    Return,
}

/// An edge of either graph.
#[derive(Clone, Debug)]
pub(crate) struct TracedEdge {
    pub to: u32,
    pub args: Span,
    pub steps: Range<usize>,
    /// Lanes that take the block's other edges run its moves too.
    pub unmasked: bool,
}

/// A block of either graph.
#[derive(Clone, Debug, Default)]
pub(crate) struct TracedBlock {
    pub params: Span,
    /// Its steps before its first edge.
    pub steps: Range<usize>,
    pub edges: Vec<TracedEdge>,
}

/// The blocks of one graph.
#[derive(Default)]
pub(crate) struct TracedGraph {
    pub blocks: Vec<TracedBlock>,
    current: usize,
}

/// Which graph is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Lanes,
    Wave,
}

/// The steps of a function, in the order in which they were written.
#[derive(Default)]
pub(crate) struct Trace {
    pub enabled: bool,
    pub steps: Vec<Step>,
    pub graphs: [TracedGraph; 2],
}

impl Trace {
    pub fn reset(&mut self, enabled: bool) {
        self.enabled = enabled;
        self.steps.clear();
        self.graphs.iter_mut().for_each(|graph| graph.blocks.clear());
    }

    #[inline]
    pub fn record(&mut self, step: Step) {
        if self.enabled {
            self.steps.push(step);
        }
    }

    pub fn start_block(&mut self, side: Side, block: usize, params: Span) {
        if self.enabled {
            self.end_block(side);
            let (graph, now) = (&mut self.graphs[side as usize], self.steps.len());
            graph.blocks.resize(block, TracedBlock::default());
            graph.blocks.push(TracedBlock { params, steps: now..now, edges: Vec::new() });
            graph.current = block;
        }
    }

    /// Ends the current block, if no edge has yet.
    pub fn end_block(&mut self, side: Side) {
        let graph = &mut self.graphs[side as usize];
        if let Some(block) =
            graph.blocks.get_mut(graph.current).filter(|block| block.edges.is_empty())
        {
            block.steps.end = self.steps.len();
        }
    }

    /// Adds an edge to the current block, whose steps are those from `first_step` on.
    pub fn add_edge(&mut self, side: Side, to: u32, args: Span, first_step: usize, unmasked: bool) {
        let graph = &mut self.graphs[side as usize];
        if let Some(block) = graph.blocks.get_mut(graph.current) {
            if block.edges.is_empty() {
                block.steps.end = first_step;
            }
            block.edges.push(TracedEdge {
                to,
                args,
                steps: first_step..self.steps.len(),
                unmasked,
            });
        }
    }
}
