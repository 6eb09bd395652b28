//! Live ranges, dword by dword: of scalars on the wave's graph and of vectors on the lanes'.
//!
//! One pass over the instructions finds each definition and the uses in its own block, and notes
//! the copies and fixed registers that later steps want. Each remaining use is then followed back
//! to its definition, so the work is in step with the size of the live-in sets.

mod graph;
mod ranges;
mod remote;

use cranelift_entity::EntityRef;
use wavelift_isa::{Reg, Target};
use wavelift_mir::{Function, Inst, Opcode, Operand, Span, VReg};

pub(crate) use ranges::Range;

use self::graph::Graph;
use self::ranges::Ranges;
use self::remote::{RemoteUse, Walk};
use crate::place::File;
use crate::rules::{Rule, Rules};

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
            for (_, dword) in (0..)
                .zip(value.columns())
                .filter(|&(offset, _)| !value.is_read(offset))
            {
                self.ranges.set(dword, std::iter::empty());
            }
        }
    }

    fn reset(&mut self, func: &Function, files: &[File]) {
        let mut dwords = 0;
        self.values.clear();
        self.values
            .extend(func.classes.values().zip(files).map(|(class, &file)| {
                let first = dwords;
                dwords += u32::from(class.dwords);
                Value {
                    first,
                    dwords: class.dwords,
                    file,
                    read: 0,
                    block: NONE,
                    last_remote_use: NONE,
                    first_use: NONE,
                }
            }));
        self.ranges.reset(dwords);
        let lane_blocks = func.lane_blocks.max(1) as usize;
        self.wave.reset(func.blocks.len());
        self.lanes.reset(lane_blocks);
        self.lane_params.clear();
        self.lane_params.resize(lane_blocks, Span::default());
        self.position_of.clear();
        self.position_of.resize(func.insts.len(), 0);
        self.calls.clear();
        self.affinities.clear();
        self.hints.clear();
        self.fixed_vcc.clear();
        self.remote_uses.clear();
        self.remote_values.clear();
        self.wide_loads.clear();
        self.lane_edges.clear();
        self.block = [0; 2];
    }

    fn scan(&mut self, func: &Function, files: &[File], rules: &mut Rules, target: Target) {
        self.reset(func, files);
        let mut position = 0;
        let mut open_edges = 0;
        for (block, data) in func.blocks.iter() {
            self.block[1] = block.as_u32();
            self.wave.starts[block.index()] = position;
            self.loop_depth = data.loop_depth.min(u8::MAX.into()) as u8;
            self.vcc_written = [position; 2];
            self.define_all(&func.operands[data.params.range()], position);
            for index in data.insts.range() {
                position += 1;
                self.position_of[index] = position;
                let inst = &func.insts[index];
                match inst.opcode {
                    Opcode::Hardware(op) => {
                        self.hardware(func, inst, rules.get(op, inst, target), position);
                    }
                    Opcode::LaneStart(lanes) if lanes.index() > 0 => {
                        self.end_lane_block(func, open_edges, position);
                        open_edges = self.lane_edges.len();
                        // A block that selection left out is empty.
                        self.lanes.starts[self.block[0] as usize + 1..=lanes.index()]
                            .fill(position);
                        self.block[0] = lanes.as_u32();
                        let start = inst.operands.start;
                        self.lane_params[lanes.index()] = Span {
                            start,
                            end: start + inst.results,
                        };
                        self.define_all(func.results(inst), position);
                    }
                    _ => position = self.pseudo(func, inst, position),
                }
            }
            position += 1;
            for edge in &data.edges {
                self.wave.add_edge(block.as_u32(), edge.to.as_u32());
                self.read_all(&func.operands[edge.args.range()], position);
                self.join_edge(func, func.blocks[edge.to].params, edge.args);
            }
        }
        self.end_lane_block(func, open_edges, position);
        self.lanes.starts[self.block[0] as usize + 1..].fill(position);
        self.wave.starts[func.blocks.len()] = position;
        self.positions = position;
        for index in 0..self.lane_edges.len() {
            let LaneEdge {
                to,
                args,
                loop_depth,
                ..
            } = self.lane_edges[index];
            self.loop_depth = loop_depth;
            self.join_edge(func, self.lane_params[to as usize], args);
        }
    }

    #[inline]
    fn hardware(&mut self, func: &Function, inst: &Inst, rule: Rule, position: u32) {
        let operands = &func.operands[inst.operands.range()];
        let results = inst.results as usize;
        for (index, &source) in operands.iter().enumerate().skip(results) {
            let late = rule.late != 0 && rule.is_late(operands, index, self.is_scalar(source));
            self.read(source, position + u32::from(late));
        }
        if rule.reads_vcc {
            self.read(Operand::Fixed(Reg::VCC), position);
        }
        if rule.writes_vcc {
            self.define(Operand::Fixed(Reg::VCC), position);
        }
        self.define_all(&operands[..results], position);
        if rule.tied[0] | rule.accumulator | rule.addend != 0 {
            self.join_tied(operands, rule);
        }
        if let (
            true,
            Some(&Operand::Virtual {
                reg, dwords: 2.., ..
            }),
        ) = (rule.loads, operands[..results].first())
        {
            self.wide_loads.push(reg);
        }
    }

    #[inline]
    fn is_scalar(&self, operand: Operand) -> bool {
        operand
            .reg()
            .is_none_or(|reg| self.value(reg).file.is_scalar())
    }

    /// The indices in `lane_edges` of the edges that leave a block of the lanes' graph.
    pub fn edges_from(&self, block: u32) -> std::ops::Range<usize> {
        let first_from = |block| self.lane_edges.partition_point(|edge| edge.from < block);
        first_from(block)..first_from(block + 1)
    }

    fn join_tied(&mut self, operands: &[Operand], rule: Rule) {
        let ties = [
            (0, rule.tied[0], Reason::Tie),
            (1, rule.tied[1], Reason::Tie),
            (0, rule.accumulator, Reason::Tie),
            (0, rule.addend, Reason::Addend),
        ];
        for (result, source, reason) in ties.into_iter().filter(|tie| tie.1 != 0) {
            let source = operands[usize::from(source)];
            if let (Some(reg), Operand::Virtual { dwords, .. }) = (operands[result].reg(), source) {
                if self.value(reg).dwords < dwords {
                    self.too_narrow.push((reg, dwords));
                }
                self.join(reg, 0, source, reason);
            }
        }
    }

    /// Scans an instruction that is not the hardware's, and gives its last position.
    fn pseudo(&mut self, func: &Function, inst: &Inst, mut position: u32) -> u32 {
        let (results, sources) = (func.results(inst), func.sources(inst));
        if let Opcode::LaneEdge { to, .. } = inst.opcode {
            // Scalars are read here, and vectors stay to the end of the block, past its other edges.
            for &source in sources {
                if self.is_scalar(source) {
                    self.read(source, position);
                }
            }
            let args = Span {
                start: inst.operands.start + 1,
                end: inst.operands.end,
            };
            self.lanes.add_edge(self.block[0], to.as_u32());
            self.lane_edges.push(LaneEdge {
                from: self.block[0],
                to: to.as_u32(),
                args,
                loop_depth: self.loop_depth,
            });
            return position;
        }
        self.read_all(sources, position);
        match inst.opcode {
            Opcode::Call(site) => {
                let site = &func.calls[site as usize];
                self.hints
                    .extend(sources[1..].iter().copied().zip(site.args.iter().copied()));
                self.hints
                    .extend(results.iter().copied().zip(site.results.iter().copied()));
                self.calls.push(position);
                position += 1;
            }
            Opcode::Return => self.hints.extend(crate::frame::returned(sources)),
            _ => {}
        }
        self.define_all(results, position);
        if let (Opcode::Pack, Some(result)) =
            (inst.opcode, results.first().and_then(|out| out.reg()))
        {
            self.pack(result, sources);
        }
        position
    }

    fn pack(&mut self, result: VReg, sources: &[Operand]) {
        let to = *self.value(result);
        let mut at = 0;
        for &source in sources {
            if let Operand::Virtual {
                reg,
                offset,
                dwords,
            } = source
            {
                let from = *self.value(reg);
                // A vector's copy of a scalar keeps its value when a loop changes the scalar.
                if from.file.is_shared() && from.file.is_scalar() == to.file.is_scalar() {
                    for dword in 0..u32::from(dwords) {
                        let origin = self
                            .ranges
                            .initial(from.first + u32::from(offset) + dword)
                            .origin;
                        self.ranges.initial(to.first + u32::from(at) + dword).origin = origin;
                    }
                }

                self.join(result, at, source, Reason::Pack);
            }
            at += crate::operand_dwords(source);
        }
    }

    fn end_lane_block(&mut self, func: &Function, first_edge: usize, position: u32) {
        for edge in first_edge..self.lane_edges.len() {
            for &arg in &func.operands[self.lane_edges[edge].args.range()] {
                if !self.is_scalar(arg) {
                    self.read(arg, position);
                }
            }
        }
    }

    fn join_edge(&mut self, func: &Function, params: Span, args: Span) {
        for (param, &arg) in func.operands[params.range()]
            .iter()
            .zip(&func.operands[args.range()])
        {
            if let Some(param) = param.reg() {
                self.join(param, 0, arg, Reason::Edge);
            }
        }
    }

    fn join(&mut self, to: VReg, to_offset: u8, source: Operand, reason: Reason) {
        if let Operand::Virtual {
            reg: from,
            offset: from_offset,
            ..
        } = source
        {
            let file = self.value(to).file;
            if file == self.value(from).file && file.is_shared() {
                let loop_depth = self.loop_depth;
                self.affinities.push(Affinity {
                    to,
                    from,
                    to_offset,
                    from_offset,
                    reason,
                    loop_depth,
                });
            }
        }
    }

    #[inline]
    fn define_all(&mut self, results: &[Operand], position: u32) {
        results
            .iter()
            .for_each(|&result| self.define(result, position));
    }

    #[inline(always)]
    fn define(&mut self, result: Operand, position: u32) {
        match result {
            Operand::Virtual { reg, .. } => {
                let value = &mut self.values[reg.index()];
                value.block = self.block[usize::from(value.file.is_scalar())];
                for dword in value.columns() {
                    let range = self.ranges.initial(dword);
                    (range.start, range.end) = (position, position + 1);
                }
            }
            Operand::Fixed(reg) if reg.overlaps(Reg::VCC) => {
                reg.units()
                    .for_each(|unit| self.vcc_written[unit % 2] = position);
                self.fixed_vcc.push((position, position + 1));
            }
            _ => {}
        }
    }

    fn read_all(&mut self, sources: &[Operand], end: u32) {
        sources.iter().for_each(|&source| self.read(source, end));
    }

    /// Keeps `source` live up to position `end` of the current block.
    #[inline(always)]
    fn read(&mut self, source: Operand, end: u32) {
        match source {
            Operand::Virtual {
                reg,
                offset,
                dwords,
            } => {
                let value = &mut self.values[reg.index()];
                value.read |= u32::MAX >> (32 - dwords) << offset;
                let block = self.block[usize::from(value.file.is_scalar())];
                if block == value.block {
                    value.first_use = value.first_use.min(end);
                    let first = value.first + u32::from(offset);
                    for dword in first..first + u32::from(dwords) {
                        let range = self.ranges.initial(dword);
                        range.end = range.end.max(end);
                    }
                } else if value.file.is_shared() {
                    self.read_remote(reg, block, end, offset, dwords);
                }
            }
            Operand::Fixed(reg) if reg.overlaps(Reg::VCC) => self.read_vcc(reg, end),
            _ => {}
        }
    }

    fn read_vcc(&mut self, reg: Reg, end: u32) {
        // In wave32 nothing writes the upper half, which a branch on VCC seems to read.
        let block_start = self.wave.start(self.block[1]);
        let written = reg.units().map(|unit| self.vcc_written[unit % 2]);
        let start = written.filter(|&at| at != block_start).min();
        self.fixed_vcc.push((start.unwrap_or(block_start), end));
    }
}
