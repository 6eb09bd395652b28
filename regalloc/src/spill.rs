//! Spilling by total pressure.
//!
//! A spilled register keeps its name and moves to a file that does not run out. Copies, edges and
//! calls reach it there. Hardware instructions get short-lived stand-ins, joined to it by `Pack`s.
//! Every round starts again from the function as it came, with a wider margin than the last.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::EntityRef;
use wavelift_isa::{self as isa, Op, Reg, Target, Type};
use wavelift_mir::{Bank, Class, Function, Inst, Memory, Opcode, Operand, Span, VReg};

use crate::assign::{Places, Shortage};
use crate::liveness::Liveness;
use crate::place::File;
use crate::rules::Rules;

/// The registers left free in each round, for stand-ins and against fragmentation.
const MARGINS: [u32; 8] = [0, 1, 2, 4, 8, 16, 32, 256];
/// The farthest that a stand-in is kept for another use, in positions.
const REUSE_DISTANCE: u32 = 48;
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

/// A register that holds part of a spilled one.
#[derive(Clone, Copy)]
struct StandIn {
    reg: VReg,
    offset: u8,
    dwords: u8,
    last_use: u32,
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

    fn rewrite(
        &mut self,
        func: &mut Function,
        spills: &mut Spills,
        rules: &mut Rules,
        target: Target,
    ) {
        func.clone_from(&self.original);
        func.insts.clear();
        self.stand_ins.clear();
        self.stand_ins.resize(func.classes.len(), None);
        self.whole_wave.clear();
        for block in self.original.blocks.keys() {
            let start = func.insts.len() as u32;
            // A stand-in is only good in its own block, and for the lanes that filled it.
            let mut fresh_from = self.live.wave.start(block.as_u32());
            for index in self.original.blocks[block].insts.range() {
                let (inst, position) = (self.original.insts[index], self.live.position_of[index]);
                self.rewrite_inst(func, spills, inst, position, fresh_from);
                let writes_exec = |result: &Operand| matches!(result, Operand::Fixed(reg) if reg.overlaps(Reg::EXEC));
                let changes_lanes = match inst.opcode {
                    Opcode::Hardware(op) => rules.get(op, &inst, target).writes_exec,
                    Opcode::LaneStart(_) | Opcode::Call(_) => true,
                    _ => false,
                };
                if changes_lanes || func.results(&inst).iter().any(writes_exec) {
                    fresh_from = position + 1;
                }
            }
            func.blocks[block].insts = Span {
                start,
                end: func.insts.len() as u32,
            };
        }
        let added = func.classes.values().skip(spills.files.len());
        spills.files.extend(added.map(|class| File::of(class.bank)));
    }

    fn rewrite_inst(
        &mut self,
        func: &mut Function,
        spills: &Spills,
        inst: Inst,
        position: u32,
        fresh_from: u32,
    ) {
        let file = |operand: Operand| operand.reg().map(|reg| spills.files[reg.index()]);
        let first_result = func.results(&inst).first().copied();
        if let Some(result @ Operand::Virtual { reg, dwords, .. }) = first_result
            && file(result) == Some(File::Constant)
        {
            let bits =
                &spills.constants[spills.constant_at[reg.index()] as usize..][..dwords.into()];
            return push_pack(
                func,
                result,
                bits.iter().map(|&bits| Operand::Literal(bits)),
                &inst,
            );
        }
        let slots = needs_registers(&inst).range();
        let sources = slots.start + inst.results as usize..slots.end;
        for slot in sources.clone() {
            let source = func.operands[slot];
            if !file(source).is_some_and(File::is_spilled) {
                continue;
            }
            // One scalar that is read twice must stay one, for the constant bus.
            let earlier =
                (sources.start..slot).find(|&other| self.original.operands[other] == source);
            func.operands[slot] = match earlier {
                Some(other) => func.operands[other],
                None if first_result.and_then(file) == Some(File::WholeWave)
                    && !is_scalar(func, source) =>
                {
                    self.reload_whole_wave(func, source, slot - sources.start, &inst)
                }
                None => self.reload(func, source, position, fresh_from, &inst),
            };
        }
        func.insts.push(inst);
        for slot in slots.start..sources.start.min(slots.end) {
            let result = func.operands[slot];
            if let Operand::Virtual { reg, dwords, .. } = result
                && spills.files[reg.index()].is_spilled()
            {
                let stand_in = self.new_stand_in(func, reg, 0, dwords, position);
                func.operands[slot] = stand_in;
                push_pack(func, result, [stand_in], &inst);
            }
        }
    }

    fn new_stand_in(
        &mut self,
        func: &mut Function,
        spilled: VReg,
        offset: u8,
        dwords: u8,
        last_use: u32,
    ) -> Operand {
        let reg = func.classes.push(Class {
            bank: func.classes[spilled].bank,
            dwords,
        });
        self.stand_ins[spilled.index()] = Some(StandIn {
            reg,
            offset,
            dwords,
            last_use,
        });
        Operand::Virtual {
            reg,
            offset: 0,
            dwords,
        }
    }

    fn reload(
        &mut self,
        func: &mut Function,
        source: Operand,
        position: u32,
        fresh_from: u32,
        user: &Inst,
    ) -> Operand {
        let Operand::Virtual {
            reg,
            offset,
            dwords,
        } = source
        else {
            return source;
        };
        let slack = &mut self.searches[File::of(func.classes[reg].bank) as usize].slack;
        if let Some(kept) = &mut self.stand_ins[reg.index()]
            && kept.last_use >= fresh_from
            && position - kept.last_use <= REUSE_DISTANCE
            && let Some(within) = offset.checked_sub(kept.offset)
            && within + dwords <= kept.dwords
            && (dwords == 1 || within % 4 == 0)
            && let between = &mut slack[kept.last_use as usize..position as usize]
            && between.iter().all(|&slack| slack >= dwords.into())
        {
            between
                .iter_mut()
                .for_each(|slack| *slack -= i32::from(dwords));
            kept.last_use = position;
            return Operand::Virtual {
                reg: kept.reg,
                offset: within,
                dwords,
            };
        }
        let stand_in = self.new_stand_in(func, reg, offset, dwords, position);
        push_pack(func, stand_in, [source], user);
        stand_in
    }

    /// With EXEC widened, a reload writes lanes in which an ordinary VGPR may hold another value.
    fn reload_whole_wave(
        &mut self,
        func: &mut Function,
        source: Operand,
        slot: usize,
        user: &Inst,
    ) -> Operand {
        let dwords = crate::operand_dwords(source);
        let known = self
            .whole_wave
            .iter()
            .find(|(key, _)| *key == (slot, dwords));
        let stand_in = known.map(|&(_, operand)| operand).unwrap_or_else(|| {
            let operand = func.new_reg(Class {
                bank: Bank::WholeWave,
                dwords,
            });
            self.whole_wave.push(((slot, dwords), operand));
            operand
        });
        push_pack(func, stand_in, [source], user);
        stand_in
    }
}

fn is_scalar(func: &Function, operand: Operand) -> bool {
    operand
        .reg()
        .is_some_and(|reg| func.classes[reg].bank.is_scalar())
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

fn push_pack(
    func: &mut Function,
    result: Operand,
    sources: impl IntoIterator<Item = Operand>,
    near: &Inst,
) {
    let start = func.operands.len() as u32;
    func.operands.push(result);
    func.operands.extend(sources);
    func.insts.push(Inst {
        opcode: Opcode::Pack,
        form: isa::Form::default(),
        mods: isa::Mods::default(),
        operands: Span {
            start,
            end: func.operands.len() as u32,
        },
        results: 1,
        memory: Memory::default(),
        loc: near.loc,
    });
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
