//! Live ranges, dword by dword: of scalars on the wave's graph and of vectors on the lanes'.
//!
//! `scan` settles the uses in a definition's own block. `remote` then follows each other use back
//! to its definition, so the work is in step with the size of the live-in sets.

mod graph;
mod ranges;
mod remote;
mod scan;

use cranelift_entity::EntityRef;
use wavelift_isa::{Reg, Target};
use wavelift_mir::{Function, Operand, Span, VReg};

pub(crate) use ranges::Range;

use self::graph::Graph;
use self::ranges::Ranges;
use self::remote::{RemoteUse, Walk};
use crate::place::File;
use crate::rules::Rules;

const NONE: u32 = u32::MAX;

/// What is known of a virtual register.
#[derive(Clone, Copy)]
pub(crate) struct Value {
    /// The index of its first dword in [`Liveness::ranges`].
    pub first: u32,
    pub dwords: u8,
    pub file: File,
    /// A bit for each dword that is read.
    read: u32,
    /// The block that defines it, on its own graph.
    block: u32,
    /// The last of its uses in other blocks, in `remote_uses`.
    last_remote_use: u32,
    /// The position of its first use in its own block.
    first_use: u32,
}

impl Value {
    /// Whether anything reads one of its dwords.
    #[inline]
    pub fn is_read(&self, dword: u8) -> bool {
        self.read >> dword & 1 != 0
    }

    #[inline]
    pub fn columns(&self) -> std::ops::Range<u32> {
        self.first..self.first + u32::from(self.dwords)
    }
}

/// Why two registers would be better off as one. Within a loop, earlier kinds are served first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reason {
    Tie,
    Pack,
    Edge,
    /// It saves no instruction, but allows a shorter one.
    Addend,
}

/// A wish that dword `to_offset` of `to` be in the register of dword `from_offset` of `from`.
#[derive(Clone, Copy)]
pub(crate) struct Affinity {
    pub to: VReg,
    pub from: VReg,
    pub to_offset: u8,
    pub from_offset: u8,
    pub reason: Reason,
    pub loop_depth: u8,
}

/// An edge of the lanes' graph.
#[derive(Clone, Copy)]
pub(crate) struct LaneEdge {
    from: u32,
    pub to: u32,
    pub args: Span,
    loop_depth: u8,
}

/// The live ranges of a function.
#[derive(Default)]
pub(crate) struct Liveness {
    pub values: Vec<Value>,
    pub ranges: Ranges,
    pub wave: Graph,
    pub lanes: Graph,
    /// One past the last position.
    pub positions: u32,
    /// The position of each instruction. A call has two: its results come at the second.
    pub position_of: Vec<u32>,
    /// The positions at which calls clobber registers.
    pub calls: Vec<u32>,
    pub affinities: Vec<Affinity>,
    /// Operands that calls and returns want in certain registers.
    pub hints: Vec<(Operand, Reg)>,
    /// The positions over which the code itself has something in VCC, in no order.
    pub fixed_vcc: Vec<(u32, u32)>,
    /// The parameters of each block of the lanes' graph.
    pub lane_params: Vec<Span>,
    /// The edges of the lanes' graph, in the order of the code.
    pub lane_edges: Vec<LaneEdge>,

    remote_uses: Vec<RemoteUse>,
    /// The registers that have remote uses.
    remote_values: Vec<VReg>,
    wide_loads: Vec<VReg>,
    /// Results that are narrower than their tied source, with the width that they need.
    too_narrow: Vec<(VReg, u8)>,
    /// The current block of each graph: the lanes', then the wave's.
    block: [u32; 2],
    loop_depth: u8,
    vcc_written: [u32; 2],
    walk: Walk,
}

impl Liveness {
    #[inline]
    pub fn value(&self, reg: VReg) -> &Value {
        &self.values[reg.index()]
    }

    /// Whether a call comes within any of `ranges`.
    #[inline]
    pub fn crosses_call(&self, ranges: &[Range]) -> bool {
        !self.calls.is_empty()
            && ranges.iter().any(|range| {
                let next = self.calls.partition_point(|&call| call < range.start);
                self.calls.get(next).is_some_and(|&call| call < range.end)
            })
    }

    /// Analyses `func`, whose registers are kept in `files`.
    pub fn compute(
        &mut self,
        func: &mut Function,
        files: &[File],
        rules: &mut Rules,
        target: Target,
    ) {
        self.scan(func, files, rules, target);
        if !self.too_narrow.is_empty() {
            // A buffer compare-and-swap returns into half of its data, and needs room for all.
            for (reg, dwords) in self.too_narrow.drain(..) {
                func.classes[reg].dwords = dwords;
            }
            self.scan(func, files, rules, target);
        }
        // Until something waits for a load, its unused dwords are as good as taken.
        for reg in &self.wide_loads {
            let value = self.values[reg.index()];
            for dword in value.columns().filter(|_| value.first_use != NONE) {
                let range = self.ranges.initial(dword);
                range.end = range.end.max(value.first_use);
            }
        }
        self.follow_remote_uses();
    }

    /// Frees the dwords of spilled registers that nothing reads. Only moves would write them.
    pub fn drop_unread_spills(&mut self) {
        for value in self.values.iter().filter(|value| value.file.is_spilled()) {
            for (_, dword) in
                (0..).zip(value.columns()).filter(|&(offset, _)| !value.is_read(offset))
            {
                self.ranges.set(dword, std::iter::empty());
            }
        }
    }

    /// The indices in `lane_edges` of the edges that leave a block of the lanes' graph.
    pub fn edges_from(&self, block: u32) -> std::ops::Range<usize> {
        let first_from = |block| self.lane_edges.partition_point(|edge| edge.from < block);
        first_from(block)..first_from(block + 1)
    }
}
