//! Turns each instruction into hardware instructions with physical registers.

use cranelift_entity::EntityRef;
use wavelift_isa::{self as isa, Feature, MAX_OPERANDS, Op, Reg};
use wavelift_mir::{Block, CallSite, Function, Inst, Link, Opcode, Operand, Placed, Span, Symbol};

use crate::assign::Places;
use crate::copy::ParallelCopy;
use crate::entry::KernelEntry;
use crate::layout::Layout;
use crate::place::Place;
use crate::rules::{Rule, Rules};
use crate::trace::{Side, Step};
use crate::writer::Writer;
use crate::{Error, dwords_of, operand_dwords, shorten};

/// The `s_trap` number with which the runtime aborts a launch.
const TRAP_ABORT: i32 = 2;
const MESSAGE_INTERRUPT: i32 = 1;
const MESSAGE_GET_DOORBELL: i32 = 0x80;
const DOORBELL_ID_MASK: u32 = 0x3ff;
/// With a doorbell's id, tells the driver that a wave of its queue has aborted.
const QUEUE_WAVE_ABORT: u32 = 0x400;
const HALT_FATALLY: i32 = 5;

/// The state of one function's rewriting.
pub(crate) struct Rewriter<'a> {
    pub func: &'a Function,
    pub places: &'a mut Places,
    pub entry: &'a KernelEntry,
    pub rules: &'a mut Rules,
    pub copy: &'a mut ParallelCopy,
    pub layout: &'a mut Layout,
    pub out: Writer<'a>,
    /// The node that all traps go on to, where a trap alone may do nothing.
    pub halt: Option<u32>,
    /// The current block of the lanes' graph.
    pub lane_block: u32,
}

impl Rewriter<'_> {
    pub fn run(&mut self) -> Result<(), Error> {
        self.layout.reset(self.func.blocks.len());
        self.out.trace.start_block(Side::Lanes, 0, Span::default());
        for (block, data) in self.func.blocks.iter() {
            self.out.trace.start_block(Side::Wave, block.index(), data.params);
            let start = self.out.insts.len();
            let mut insts = &self.func.insts[data.insts.range()];
            let mut branch = None;
            if let ([_, _], [body @ .., last]) = (&data.edges[..], insts) {
                (insts, branch) = (body, Some(last));
            }
            for inst in insts {
                self.out.loc = inst.loc;
                match inst.opcode {
                    Opcode::Hardware(op) => self.hardware(op, inst),
                    _ => self.pseudo(block, inst)?,
                }
            }
            self.end_block(block, start, branch)?;
        }
        self.out.trace.end_block(Side::Lanes);
        self.out.trace.end_block(Side::Wave);
        self.write_halt();
        Ok(())
    }

    /// A leaf's frame starts at the stack pointer.
    #[inline]
    fn fixed(&self, reg: Reg) -> Reg {
        if reg == Reg::FRAME_POINTER { self.out.frame.base.unwrap_or(reg) } else { reg }
    }

    #[inline]
    pub fn physical(&mut self, operand: Operand) -> isa::Operand {
        match operand {
            Operand::Virtual { reg, offset, dwords } => {
                self.places.register(reg, offset, dwords).into()
            }
            Operand::Fixed(reg) => {
                if reg.is_sgpr() {
                    self.out.note(reg);
                }
                self.fixed(reg).into()
            }
            Operand::Inline(code) => isa::Operand::Inline(code),
            Operand::Literal(bits) => isa::Operand::Literal(bits),
            Operand::None => isa::Operand::None,
        }
    }

    /// Where a dword of an operand is. Nothing, if it may have any value.
    #[inline]
    pub fn locate(&self, operand: Operand, dword: u8) -> Option<Place> {
        Some(match operand {
            Operand::Virtual { reg, offset, .. } => self.places.place(reg, offset + dword),
            Operand::Fixed(reg) if reg.is_null() => Place::Constant(0),
            Operand::Fixed(reg) => self.fixed(reg).dword(dword).into(),
            _ => {
                Place::Constant(crate::constant_bits(operand, self.out.target)?).plus(dword.into())
            }
        })
    }

    /// Adds to the parallel copy what gives `result` the value of `source`.
    pub fn assign(&mut self, result: Operand, source: Operand) {
        let dwords = if matches!(source, Operand::Virtual { .. }) { source } else { result };
        for dword in 0..operand_dwords(dwords) {
            self.assign_dword(result, dword, source, dword);
        }
    }

    #[inline]
    fn assign_dword(&mut self, result: Operand, to: u8, source: Operand, from: u8) {
        if result.reg().is_some_and(|reg| !self.places.live.value(reg).is_read(to)) {
            return;
        }
        if let (Some(to), Some(from)) = (self.locate(result, to), self.locate(source, from)) {
            self.copy.add(to, from);
        }
    }

    #[inline]
    fn hardware(&mut self, op: Op, inst: &Inst) {
        let target = self.out.target;
        let operands = &self.func.operands[inst.operands.range()];
        let rule = self.rules.get(op, inst, target);
        let mut placed = isa::Inst {
            op,
            form: inst.form,
            operands: [isa::Operand::None; MAX_OPERANDS],
            mods: inst.mods,
        };
        for (physical, &operand) in
            placed.operands.iter_mut().zip(operands).take(rule.operands.into())
        {
            *physical = self.physical(operand);
        }
        if rule.tied[0] | rule.accumulator != 0 {
            self.satisfy_ties(&mut placed, operands, rule);
        }
        if shorten::has_shift_count_bug(op, target) {
            self.move_shift_count(&mut placed);
        }
        if self.out.trace.enabled {
            self.trace_operands(&placed, operands, rule);
        }
        if matches!(op, Op::v_movrels_b32 | Op::v_movreld_b32) {
            self.out.loc = inst.loc;
            return self.out.indexed_move(placed);
        }
        self.out.insts.push(Placed {
            inst: shorten::finish(placed, target),
            link: Link::None,
            loc: inst.loc,
        });
    }

    /// Copies into the result's register the sources that must be there and are not.
    fn satisfy_ties(&mut self, placed: &mut isa::Inst, operands: &[Operand], rule: Rule) {
        let mut tied = rule.tied.map(usize::from);
        if let (1.., Some(result), Some(addend)) = (
            rule.accumulator,
            placed.operands[0].reg(),
            placed.operands[usize::from(rule.accumulator)].reg(),
        ) && result.overlaps(addend)
        {
            tied[0] = rule.accumulator.into();
        }
        for (index, tied) in tied.into_iter().enumerate().filter(|&(_, tied)| tied != 0) {
            let (source, Some(result)) = (operands[tied], placed.operands[index].reg()) else {
                continue;
            };
            let moved = result.part(0, operand_dwords(source).max(result.dwords));
            self.assign(Operand::Fixed(moved), source);
            // The copy may overwrite the old place of the source, which others may name too.
            let sources = placed.info().num_results.into()..rule.operands.into();
            for other in sources.filter(|&other| {
                other == tied
                    || (operands[other] == source
                        && source.reg().is_some()
                        && !tied_elsewhere(rule, index, other))
            }) {
                placed.operands[other] = moved.into();
            }
        }
        self.copy.flush(&mut self.out);
    }

    fn move_shift_count(&mut self, placed: &mut isa::Inst) {
        if let [isa::Operand::Reg(result), isa::Operand::Reg(count), ..] = &mut placed.operands
            && count.is_vgpr()
            && count.index() % 8 == 7
        {
            self.out.copy_dword((*result).into(), (*count).into());
            *count = result.dword(0);
        }
    }

    fn trace_operands(&mut self, placed: &isa::Inst, operands: &[Operand], rule: Rule) {
        let results = usize::from(placed.info().num_results);
        let register = |index: usize| {
            // The old value that a result merges into is in no operand of its own.
            let listed = if index < rule.operands.into() { index } else { 0 };
            placed.operands[listed].reg().filter(|_| operands[index].reg().is_some())
        };
        let is_late = |&index: &usize| {
            register(index).is_some_and(|reg| rule.is_late(operands, index, reg.is_scalar()))
        };
        let read = |index: usize| Some(Step::Read(operands[index], register(index)?));
        let writes = (0..results)
            .filter_map(|index| Some(Step::Write(operands[index], placed.operands[index].reg()?)));
        let sources = results..operands.len();
        let steps = sources
            .clone()
            .filter_map(read)
            .chain(writes)
            .chain(sources.filter(is_late).filter_map(read));
        self.out.trace.steps.extend(steps);
        if placed.info().implicit_writes.contains(isa::Implicit::VCC) {
            self.out.trace.record(Step::Clobber(Reg::VCC.into()));
        }
    }

    fn pseudo(&mut self, block: Block, inst: &Inst) -> Result<(), Error> {
        let (results, sources) = (self.func.results(inst), self.func.sources(inst));
        match inst.opcode {
            Opcode::Hardware(op) => self.hardware(op, inst),
            Opcode::Entry => self.enter()?,
            Opcode::Pack => {
                for (to, (source, from)) in (0..).zip(dwords_of(sources)) {
                    self.assign_dword(results[0], to, source, from);
                }
                self.copy.flush(&mut self.out);
            }
            Opcode::LaneStart(lanes) if lanes.index() > 0 => {
                self.lane_block = lanes.as_u32();
                let params = self.places.live.lane_params[lanes.index()];
                self.out.trace.start_block(Side::Lanes, lanes.index(), params);
            }
            Opcode::LaneStart(_) => {}
            Opcode::LaneEdge { to, when } => self.lane_edge(inst, to, when),
            Opcode::SymbolAddress(symbol) => self.symbol_address(results[0], symbol),
            Opcode::Call(site) => self.call(&self.func.calls[site as usize], results, sources),
            Opcode::Return if self.func.is_kernel => {
                self.out.push(isa::Inst::immediate(Op::s_endpgm, 0))
            }
            Opcode::Return => self.leave(sources),
            Opcode::Trap(code) => self.trap(block, code),
            Opcode::Drain(drain) => {
                self.out.push_linked(isa::Inst::immediate(Op::s_nop, 0), Link::Drain(drain))
            }
        }
        Ok(())
    }

    /// Takes values from the registers in which they arrive to their own places.
    fn receive(&mut self, values: impl Iterator<Item = (Operand, Reg)>) {
        for (result, reg) in values {
            self.out.note(reg);
            self.out.trace.record(Step::Write(result, reg));
            self.assign(result, Operand::Fixed(reg));
        }
        self.copy.flush(&mut self.out);
    }

    /// Takes values to the registers in which they are expected.
    fn send(&mut self, values: impl Iterator<Item = (Operand, Reg)>) {
        for (source, reg) in values {
            self.out.note(reg);
            self.assign(Operand::Fixed(reg), source);
        }
    }

    fn expect(&mut self, values: impl Iterator<Item = (Operand, Reg)>) {
        for (source, reg) in values.filter(|(source, _)| source.reg().is_some()) {
            self.out.trace.record(Step::Read(source, reg));
        }
    }

    fn enter(&mut self) -> Result<(), Error> {
        if self.func.is_kernel {
            self.entry.set_up_scratch(&mut self.out);
            if self.func.has_alloca || !self.func.calls.is_empty() {
                self.out.start_stack();
            }
        } else {
            self.out.prologue();
        }
        self.receive(self.entry.arrivals(self.func)?.into_iter());
        Ok(())
    }

    fn leave(&mut self, sources: &[Operand]) {
        self.send(crate::frame::returned(sources));
        self.copy.flush(&mut self.out);
        self.out.epilogue();
        self.expect(crate::frame::returned(sources));
        self.out.trace.record(Step::Return);
        self.out.push_linked(
            isa::Inst::new(Op::s_setpc_b64, &[Reg::RETURN_ADDRESS.into()]),
            Link::Return,
        );
    }

    fn call(&mut self, site: &CallSite, results: &[Operand], sources: &[Operand]) {
        let args = || sources[1..].iter().copied().zip(site.args.iter().copied());
        let stays = |reg: &Reg| {
            reg.is_sgpr()
                && reg.first.is_multiple_of(2)
                && !site.args.iter().any(|arg| arg.overlaps(*reg))
        };
        let address = self.locate(sources[0], 0).and_then(|place| place.reg(2)).filter(stays);
        let address = address.unwrap_or(self.out.scalar_pair());
        let inputs = || args().chain([(sources[0], address)]);
        self.send(inputs());
        self.copy.flush(&mut self.out);
        self.expect(inputs());
        self.out.trace.record(Step::Call);
        self.out.push_linked(
            isa::Inst::new(Op::s_swappc_b64, &[Reg::RETURN_ADDRESS.into(), address.into()]),
            Link::Call,
        );
        self.receive(results.iter().copied().zip(site.results.iter().copied()));
    }

    fn symbol_address(&mut self, result: Operand, symbol: Symbol) {
        let Some(pair) = self.physical(result).reg() else {
            return;
        };
        let (low, high, unknown) =
            (pair.dword(0).into(), pair.dword(1).into(), isa::Operand::Literal(0));
        self.out.op(Op::s_getpc_b64, &[pair.into()]);
        if self.out.target.has(Feature::GetpcZeroExtends) {
            self.out.op(Op::s_sext_i32_i16, &[high, high]);
        }
        self.out.push_linked(
            isa::Inst::new(Op::s_add_u32, &[low, low, unknown]),
            Link::SymbolLow(symbol),
        );
        self.out.push_linked(
            isa::Inst::new(Op::s_addc_u32, &[high, high, unknown]),
            Link::SymbolHigh(symbol),
        );
        self.out.trace.record(Step::Write(result, pair));
    }

    fn trap(&mut self, block: Block, code: u8) {
        self.out.push_linked(isa::Inst::immediate(Op::s_trap, TRAP_ABORT), Link::Trap(code));
        if self.out.target.has(Feature::TrapMayBeIgnored) {
            let halt = *self.halt.get_or_insert_with(|| self.layout.add(0..0, None));
            self.layout.nodes[block.index()].next = Some(halt);
        } else {
            self.out.push(isa::Inst::immediate(Op::s_endpgm, 0));
        }
    }

    /// Does by hand what the trap handler would have: tells the driver, then stops for good.
    fn write_halt(&mut self) {
        let Some(halt) = self.halt else { return };
        let out = &mut self.out;
        let (start, doorbell) = (out.insts.len(), Reg::sgpr(0, 1).into());
        out.push(
            isa::Inst::new(Op::s_sendmsg_rtn_b32, &[doorbell]).with_offset(MESSAGE_GET_DOORBELL),
        );
        out.op(Op::s_and_b32, &[doorbell, doorbell, isa::Operand::Literal(DOORBELL_ID_MASK)]);
        out.op(Op::s_or_b32, &[Reg::M0.into(), doorbell, isa::Operand::Literal(QUEUE_WAVE_ABORT)]);
        out.push(isa::Inst::immediate(Op::s_sendmsg, MESSAGE_INTERRUPT));
        let middle = out.insts.len();
        out.push(isa::Inst::immediate(Op::s_sethalt, HALT_FATALLY));
        let forever =
            self.layout.add(middle..out.insts.len(), Some(self.layout.nodes.len() as u32));
        let node = &mut self.layout.nodes[halt as usize];
        (node.body, node.next) = (start..middle, Some(forever));
        self.layout.out_of_line.extend([halt, forever]);
    }
}

/// Whether `source` is tied to a result other than `result`.
fn tied_elsewhere(rule: Rule, result: usize, source: usize) -> bool {
    usize::from(rule.tied[1 - result]) == source
}
