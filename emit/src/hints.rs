//! Adds the hints that change only speed: `s_clause` and `s_delay_alu`.

use wavelift_isa::hazards::AluWait;
use wavelift_isa::{
    Access, Class, Feature, Form, Implicit, Inst, Op, Operand, Reg, Target, Traits,
};
use wavelift_mir::{Code, Link, Placed};

/// The pass that adds hints. Reusing one saves its allocations.
#[derive(Debug, Default)]
pub struct Hints {
    delays: Delays,
    spare: Vec<Placed>,
}

impl Hints {
    /// Adds hints to `code`, which has its waits and hazard cures already.
    pub fn run(&mut self, target: Target, code: &mut Code) {
        if !target.has(Feature::Clauses) {
            return;
        }
        let (old, new) = (&code.insts, &mut self.spare);
        let has_delays = target.has(Feature::DelayAlu);
        new.clear();
        self.delays.reset();
        for block in 0..code.block_starts.len() {
            let end = code.block_starts.get(block + 1).map_or(old.len(), |&end| end as usize);
            let start = std::mem::replace(&mut code.block_starts[block], new.len() as u32) as usize;
            let mut clause_end = 0;
            self.delays.open_hint = None;
            for index in start..end {
                let rest = &old[index..end];
                if index >= clause_end && rest[0].inst.info().access == Access::Load {
                    let length = clause_length(rest, target);
                    clause_end = index + length;
                    if length > 1 {
                        new.push(hint(Op::s_clause, length as i32 - 1, &rest[0]));
                        self.delays.issued += 1;
                    }
                }
                if has_delays && rest[0].inst.form != Form::DualY {
                    let halves = if rest[0].inst.form == Form::DualX { 2 } else { 1 };
                    self.delays.visit(&rest[..halves], target, new);
                }
                new.push(rest[0]);
            }
        }
        std::mem::swap(&mut code.insts, new);
    }
}

fn hint(op: Op, value: i32, before: &Placed) -> Placed {
    Placed { inst: Inst::immediate(op, value), link: Link::None, loc: before.loc }
}

/// How many loads, from the first of `insts`, can issue without another wave's in between. That
/// keeps their cache lines from being evicted by the others.
fn clause_length(insts: &[Placed], target: Target) -> usize {
    let class = insts[0].inst.info().class;
    if class == Class::Ds {
        return 1;
    }
    let is_member = |placed: &&Placed| {
        (placed.inst.info().class, placed.inst.info().access) == (class, Access::Load)
    };
    insts.iter().take(target.max_clause_length() as usize).take_while(is_member).count()
}

/// The pipelines whose results `s_delay_alu` can name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Pipe {
    #[default]
    Vector,
    Transcendental,
    Scalar,
}

/// The last write of a register.
#[derive(Clone, Copy, Debug, Default)]
struct Write {
    pipe: Pipe,
    /// How many instructions its pipe had started, this one included.
    number: u32,
    ready_at: u32,
}

/// An instruction that needs an unfinished result stalls the ALU for every wave. `s_delay_alu`
/// tells the sequencer beforehand, so that it runs another wave instead.
#[derive(Debug, Default)]
struct Delays {
    writes: Vec<Write>,
    clock: u32,
    /// Instructions started on each [`Pipe`].
    started: [u32; 3],
    /// Instructions of any kind, without the `s_delay_alu`s.
    issued: u32,
    /// A hint that has room for a second delay: its index, and `issued` at its instruction.
    open_hint: Option<(usize, u32)>,
}

impl Delays {
    /// The most instructions after a hint's first that its second delay can apply to.
    const MAX_SKIP: u32 = 5;
    /// Long enough for any ALU result.
    const DRAIN: u32 = 64;

    fn reset(&mut self) {
        self.writes.clear();
        self.writes.resize(Reg::agpr(0, 1).first.into(), Write::default());
        (self.clock, self.started, self.issued) = (0, [0; 3], 0);
    }

    /// Hints at what one instruction, or one pair, must wait for.
    #[inline]
    fn visit(&mut self, halves: &[Placed], target: Target, out: &mut Vec<Placed>) {
        let info = halves[0].inst.info();
        self.issued += 1;
        let pipe = match info.class {
            Class::Valu if info.is(Traits::TRANS) => Pipe::Transcendental,
            Class::Valu => Pipe::Vector,
            Class::Salu => Pipe::Scalar,
            class => {
                let drains = class.is_memory() && class != Class::Smem
                    || info.is(Traits::NO_FALLTHROUGH)
                    || AluWait::of(&halves[0].inst).contains(AluWait::VGPR_RESULTS);
                self.clock += if drains { Delays::DRAIN } else { 1 };
                if info.is(Traits::BRANCH) {
                    self.open_hint = None;
                }
                return;
            }
        };
        let (codes, ready_at) = self.dependences(halves, pipe);
        if ready_at > self.clock {
            self.clock = ready_at;
            self.add_hint(codes, &halves[0], out);
        }
        let timing = target.timing(halves[0].inst.op);
        self.started[pipe as usize] += 1;
        let write = Write {
            pipe,
            number: self.started[pipe as usize],
            ready_at: self.clock + u32::from(timing.latency),
        };
        for placed in halves {
            for reg in placed.inst.results().iter().filter_map(|result| result.reg()) {
                self.writes[reg.units()].iter_mut().for_each(|last| *last = write);
            }
        }
        for reg in info.implicit_writes.registers(target) {
            self.writes[usize::from(reg.first)] = write;
        }
        let passes = if pipe != Pipe::Scalar && target.is_wave64() { 2 } else { 1 };
        self.clock +=
            if pipe == Pipe::Transcendental { passes } else { passes * u32::from(timing.issue) };
    }

    /// The code of the nearest unfinished source on each pipe, or zero, and when all are ready.
    #[inline]
    fn dependences(&self, halves: &[Placed], reader: Pipe) -> ([u8; 3], u32) {
        let (mut codes, mut ready_at) = ([0; 3], 0);
        let mut read = |reg: Reg| {
            for unit in reg.units() {
                let write = &self.writes[unit];
                if write.ready_at > self.clock && self.name(write, reader, &mut codes) {
                    ready_at = ready_at.max(write.ready_at);
                }
            }
        };
        for placed in halves {
            for source in placed.inst.sources() {
                if let Operand::Reg(reg) = *source
                    && !reg.is_null()
                {
                    read(reg);
                }
            }
        }
        if reader != Pipe::Scalar {
            read(Reg::EXEC.dword(0));
        } else if halves[0].inst.info().implicit_reads.contains(Implicit::SCC) {
            read(Reg::SCC);
        }
        (codes, ready_at)
    }

    /// Puts an unfinished write in `codes`, and gives whether a hint can name it.
    #[inline(never)]
    fn name(&self, write: &Write, reader: Pipe, codes: &mut [u8; 3]) -> bool {
        let back = self.started[write.pipe as usize] - write.number + 1;
        let code = match write.pipe {
            // The scalar unit has an interlock of its own for vector results.
            Pipe::Vector if back <= 4 && reader != Pipe::Scalar => back,
            Pipe::Transcendental if back <= 3 => 4 + back,
            Pipe::Scalar => 8 + (write.ready_at - self.clock).min(3),
            _ => return false,
        } as u8;
        let old = &mut codes[write.pipe as usize];
        if *old == 0 || (code < *old) != (write.pipe == Pipe::Scalar) {
            *old = code;
        }
        true
    }

    fn add_hint(&mut self, codes: [u8; 3], before: &Placed, out: &mut Vec<Placed>) {
        let mut codes = codes.into_iter().filter(|&code| code != 0).map(i32::from);
        let (first, second) = (codes.next().unwrap_or(0), codes.next());
        match (self.open_hint.take(), second) {
            (Some((index, issued)), None) if self.issued - issued <= Delays::MAX_SKIP => {
                out[index].inst.mods.offset |= ((self.issued - issued) as i32) << 4 | first << 7;
            }
            _ => {
                self.open_hint = second.is_none().then_some((out.len(), self.issued));
                out.push(hint(Op::s_delay_alu, first | second.unwrap_or(0) << 7, before));
            }
        }
    }
}
