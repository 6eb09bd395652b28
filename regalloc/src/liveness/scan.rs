//! The pass over the instructions. It finds each definition and the uses in its own block, and notes
//! the copies and fixed registers that later steps want.

use cranelift_entity::EntityRef;
use wavelift_isa::{Reg, Target};
use wavelift_mir::{Function, Inst, Opcode, Operand, Span, VReg};

use super::{Affinity, LaneEdge, Liveness, NONE, Reason, Value};
use crate::place::File;
use crate::rules::{Rule, Rules};

impl Liveness {
    fn reset(&mut self, func: &Function, files: &[File]) {
        let mut dwords = 0;
        self.values.clear();
        self.values.extend(func.classes.values().zip(files).map(|(class, &file)| {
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

    pub(super) fn scan(
        &mut self,
        func: &Function,
        files: &[File],
        rules: &mut Rules,
        target: Target,
    ) {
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
                        self.lane_params[lanes.index()] = Span { start, end: start + inst.results };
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
            let LaneEdge { to, args, loop_depth, .. } = self.lane_edges[index];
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
        if let (true, Some(&Operand::Virtual { reg, dwords: 2.., .. })) =
            (rule.loads, operands[..results].first())
        {
            self.wide_loads.push(reg);
        }
    }

    #[inline]
    fn is_scalar(&self, operand: Operand) -> bool {
        operand.reg().is_none_or(|reg| self.value(reg).file.is_scalar())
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
            let args = Span { start: inst.operands.start + 1, end: inst.operands.end };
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
                self.hints.extend(sources[1..].iter().copied().zip(site.args.iter().copied()));
                self.hints.extend(results.iter().copied().zip(site.results.iter().copied()));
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
            if let Operand::Virtual { reg, offset, dwords } = source {
                let from = *self.value(reg);
                // A vector's copy of a scalar keeps its value when a loop changes the scalar.
                if from.file.is_shared() && from.file.is_scalar() == to.file.is_scalar() {
                    for dword in 0..u32::from(dwords) {
                        let origin =
                            self.ranges.initial(from.first + u32::from(offset) + dword).origin;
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
        for (param, &arg) in func.operands[params.range()].iter().zip(&func.operands[args.range()])
        {
            if let Some(param) = param.reg() {
                self.join(param, 0, arg, Reason::Edge);
            }
        }
    }

    fn join(&mut self, to: VReg, to_offset: u8, source: Operand, reason: Reason) {
        if let Operand::Virtual { reg: from, offset: from_offset, .. } = source {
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
        results.iter().for_each(|&result| self.define(result, position));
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
                reg.units().for_each(|unit| self.vcc_written[unit % 2] = position);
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
            Operand::Virtual { reg, offset, dwords } => {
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
