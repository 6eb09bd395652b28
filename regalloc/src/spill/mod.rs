//! Spilling by total pressure.
//!
//! A spilled register keeps its name and moves to a file that does not run out. Copies, edges and
//! calls reach it there. Hardware instructions get short-lived stand-ins, joined to it by `Pack`s.
//! Every round starts again from the function as it came, with a wider margin than the last.

mod stand_ins;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::EntityRef;
use wavelift_isa::{self as isa, Op, Target, Type};
use wavelift_mir::{Bank, Function, Inst, Opcode, Operand, Span, VReg};

use self::stand_ins::StandIn;
use crate::assign::{Places, Shortage};
use crate::liveness::Liveness;
use crate::place::File;
use crate::rules::Rules;

/// The registers left free in each round, for stand-ins and against fragmentation.
const MARGINS: [u32; 6] = [0, 2, 5, 12, 32, 256];
const NONE: u32 = u32::MAX;

/// Which virtual registers are spilled.
#[derive(Default)]
pub(crate) struct Spills {
    /// The file of each register.
    pub files: Vec<File>,
    pub any: bool,
    pub any_in_memory: bool,
    /// The dwords of the registers that are constants.
    pub constants: Vec<u32>,
    /// For each register of the original function, where its bits start in `constants`.
    constant_at: Vec<u32>,
}

impl Spills {
    /// Spills nothing.
    pub fn reset(&mut self, func: &Function) {
        self.files.clear();
        self.files
            .extend(func.classes.values().map(|class| File::of(class.bank)));
        (self.any, self.any_in_memory) = (false, false);
    }

    /// The spilled constants, each with the index of its bits.
    pub fn rematerialised(&self) -> impl Iterator<Item = (VReg, u32)> {
        let known = if self.any { &self.constant_at[..] } else { &[] };
        let spilled = known
            .iter()
            .enumerate()
            .filter(|&(index, _)| self.files[index] == File::Constant);
        spilled.map(|(index, &at)| (VReg::new(index), at))
    }

    fn spill(&mut self, reg: VReg) {
        let file = &mut self.files[reg.index()];
        *file = match *file {
            _ if self.constant_at[reg.index()] != NONE => File::Constant,
            File::Sgpr => File::Lanes,
            _ => File::Memory,
        };
        self.any = true;
        self.any_in_memory |= *file == File::Memory;
    }
}

/// The state of one file's search for a set of spills that is enough.
#[derive(Default)]
struct Search {
    rounds: usize,
    capacity: i32,
    capacity_across_calls: i32,
    /// How many more dwords could be live at each position.
    slack: Vec<i32>,
}

/// A position at which a register needs a stand-in if it is spilled.
#[derive(Clone, Copy)]
struct Need {
    position: u32,
    dwords: u8,
    previous: u32,
}

/// Chooses spills and rewrites the function for them.
#[derive(Default)]
pub(crate) struct Spiller {
    original: Function,
    live: Liveness,
    searches: [Search; 3],
    /// Registers that found no room although the pressure allowed it.
    misfits: Vec<VReg>,
    /// For each register, how often it is defined and used, with loops counting for more.
    weights: Vec<f32>,
    needs: Vec<Need>,
    last_need: Vec<u32>,
    stand_ins: Vec<Option<StandIn>>,
    /// The stand-ins of instructions that run with EXEC widened, by source and width.
    whole_wave: Vec<((usize, u8), Operand)>,
}

impl Spiller {
    /// Remembers the function before its first spill.
    pub fn begin(
        &mut self,
        func: &mut Function,
        spills: &mut Spills,
        rules: &mut Rules,
        target: Target,
    ) {
        self.live.compute(func, &spills.files, rules, target);
        self.original.clone_from(func);
        self.searches
            .iter_mut()
            .for_each(|search| search.rounds = 0);
        self.misfits.clear();
        self.weigh(spills, target);
    }

    /// Whether everything of `file` has been spilled already.
    pub fn is_exhausted(&self, file: File) -> bool {
        self.searches[file as usize].rounds >= MARGINS.len()
    }

    /// Replaces `func` with a version that spills more of the file that was short.
    pub fn spill_more(
        &mut self,
        func: &mut Function,
        spills: &mut Spills,
        failed: &Places,
        shortage: &Shortage,
        rules: &mut Rules,
        target: Target,
    ) {
        let Shortage { file, room, peak } = *shortage;
        let originals = self.original.classes.len();
        self.misfits
            .extend(failed.homeless(file).filter(|reg| reg.index() < originals));
        let search = &mut self.searches[file as usize];
        // The first vector that is spilled costs two temporaries.
        let temporaries = if file == File::Vgpr && !spills.any_in_memory {
            2
        } else {
            0
        };
        let margin = MARGINS[search.rounds.min(MARGINS.len() - 1)] as i32;
        // Where gaps that nothing fits were the trouble, the margin counts from what was really live.
        let usable = room.available.len() as i32 - temporaries;
        search.capacity = if search.rounds == 0 {
            usable
        } else {
            usable.min(peak as i32)
        } - margin;
        search.capacity_across_calls = room.across_calls.len() as i32 - margin;
        search.rounds += 1;

        spills.reset(&self.original);
        for file in File::REGISTERS {
            if self.searches[file as usize].rounds > 0 {
                self.choose(file, spills);
            }
        }
        self.rewrite(func, spills, rules, target);
    }

    fn weigh(&mut self, spills: &mut Spills, target: Target) {
        let func = &self.original;
        let count = func.classes.len();
        self.weights.clear();
        self.weights.resize(count, 0.0);
        self.needs.clear();
        self.last_need.clear();
        self.last_need.resize(count, NONE);
        spills.constants.clear();
        spills.constant_at.clear();
        spills.constant_at.resize(count, NONE);
        for block in func.blocks.values() {
            let weight = 8f32.powi(block.loop_depth.min(8) as i32);
            let edges = block.edges.iter().map(|edge| edge.args);
            let insts = func.insts[block.insts.range()]
                .iter()
                .map(|inst| inst.operands);
            for span in edges.chain(insts).chain([block.params]) {
                for reg in func.operands[span.range()]
                    .iter()
                    .filter_map(|operand| operand.reg())
                {
                    self.weights[reg.index()] += weight;
                }
            }
            for index in block.insts.range() {
                let inst = &func.insts[index];
                for (slot, operand) in func.operands[needs_registers(inst).range()]
                    .iter()
                    .enumerate()
                {
                    if let Operand::Virtual { reg, dwords, .. } = *operand {
                        let position =
                            self.live.position_of[index] - u32::from(slot >= inst.results as usize);
                        let previous = std::mem::replace(
                            &mut self.last_need[reg.index()],
                            self.needs.len() as u32,
                        );
                        self.needs.push(Need {
                            position,
                            dwords,
                            previous,
                        });
                    }
                }
                let start = spills.constants.len();
                if let Some(reg) = constant_result(func, inst, target, &mut spills.constants) {
                    spills.constant_at[reg.index()] = start as u32;
                    self.weights[reg.index()] -= weight;
                }
            }
        }
    }

    /// Sweeps over the positions, and wherever too much is live spills what costs least.
    fn choose(&mut self, file: File, spills: &mut Spills) {
        let live = &self.live;
        let mut changes = vec![0; live.positions as usize + 2];
        let mut candidates = Vec::new();
        for (index, value) in live
            .values
            .iter()
            .enumerate()
            .filter(|(_, value)| value.file == file)
        {
            let ranges = || value.columns().flat_map(|dword| live.ranges.of(dword));
            let length: f32 = ranges().map(|range| (range.end - range.start) as f32).sum();
            let discount = if spills.constant_at[index] == NONE {
                1.0
            } else {
                0.25
            };
            // Positive floats are in the order of their bits.
            let cost = (self.weights[index] * discount * f32::from(value.dwords) / length.max(1.0))
                .to_bits();
            for range in ranges() {
                changes[range.start as usize] += 1;
                changes[range.end as usize] -= 1;
                candidates.push((range.start, cost, index, range.end));
            }
        }
        candidates.sort_unstable();
        // Spills a register, and gives the change in pressure at `now`.
        let mut spill = |reg: VReg, now: u32, changes: &mut [i32]| {
            if spills.files[reg.index()] != file {
                return 0;
            }
            spills.spill(reg);
            let ranges = live
                .value(reg)
                .columns()
                .flat_map(|dword| live.ranges.of(dword));
            let last = self.needs.get(self.last_need[reg.index()] as usize);
            let needs = std::iter::successors(last, |need| self.needs.get(need.previous as usize));
            let mut change_now = 0;
            for (start, end, dwords) in ranges
                .map(|range| (range.start, range.end, -1))
                .chain(needs.map(|need| (need.position, need.position + 1, need.dwords.into())))
            {
                changes[start as usize] += dwords;
                changes[end as usize] -= dwords;
                change_now += if (start..end).contains(&now) {
                    dwords
                } else {
                    0
                };
            }
            change_now
        };
        for &reg in &self.misfits {
            spill(reg, 0, &mut changes);
        }
        let search = &mut self.searches[file as usize];
        let mut calls = live.calls.iter().peekable();
        let mut candidates = candidates.into_iter().peekable();
        let mut cheapest = BinaryHeap::new();
        let mut pressure = 0;
        search.slack.clear();
        for now in 0..=live.positions {
            pressure += changes[now as usize];
            while let Some((_, cost, index, end)) = candidates.next_if(|next| next.0 <= now) {
                cheapest.push(Reverse((cost, index, end)));
            }
            let at_call = calls.next_if_eq(&&now).is_some();
            let capacity = if at_call {
                search.capacity_across_calls
            } else {
                search.capacity
            };
            while pressure > capacity
                && let Some(Reverse((_, index, end))) = cheapest.pop()
            {
                if end > now {
                    pressure += spill(VReg::new(index), now, &mut changes);
                }
            }
            search.slack.push(capacity);
        }
        let mut pressure = 0;
        for (slack, change) in search.slack.iter_mut().zip(changes) {
            pressure += change;
            *slack -= pressure;
        }
    }
}

/// The operands of an instruction that have to be in registers. They start with its first.
fn needs_registers(inst: &Inst) -> Span {
    let start = inst.operands.start;
    match inst.opcode {
        Opcode::Hardware(_) | Opcode::SymbolAddress(_) => inst.operands,
        Opcode::LaneEdge { .. } => Span {
            start,
            end: start + 1,
        },
        _ => Span { start, end: start },
    }
}

/// If `inst` only sets a register to a constant, appends the constant's dwords and gives the register.
fn constant_result(
    func: &Function,
    inst: &Inst,
    target: Target,
    dwords: &mut Vec<u32>,
) -> Option<VReg> {
    let reg = func
        .results(inst)
        .first()?
        .reg()
        .filter(|&reg| func.classes[reg].bank != Bank::WholeWave)?;
    let sources = func.sources(inst);
    let bits = |source: &Operand| crate::constant_bits(*source, target);
    let plain = matches!(inst.form, isa::Form::Short | isa::Form::Vop3)
        && inst.mods == isa::Mods::default();
    match (inst.opcode, sources) {
        (Opcode::Pack, _) if sources.iter().all(|source| bits(source).is_some()) => {
            dwords.extend(sources.iter().filter_map(bits))
        }
        (Opcode::Hardware(Op::s_mov_b32 | Op::v_mov_b32), [source]) if plain => {
            dwords.push(bits(source)?)
        }
        (Opcode::Hardware(Op::s_mov_b64), &[Operand::Inline(code)]) => {
            let value = isa::Operand::Inline(code).value(Type::B64, target)?;
            dwords.extend([value as u32, (value >> 32) as u32]);
        }
        _ => return None,
    }
    Some(reg)
}
