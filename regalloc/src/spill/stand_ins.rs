//! The registers that hardware instructions name in place of spilled ones.
//!
//! They are planned for every register before any is chosen, so that the choice knows exactly what
//! a spill would free.

use cranelift_entity::EntityRef;
use wavelift_isa::{self as isa, Target};
use wavelift_mir::{Class, Function, Inst, Memory, Opcode, Operand, Span, VReg};

use super::{NONE, Spills};
use crate::liveness::{Liveness, Value};
use crate::place::File;
use crate::rules::Rules;

/// How long stand-ins may live, in positions.
#[derive(Clone, Copy, Default)]
pub(super) struct Reach {
    /// From one use to the next.
    pub between_uses: u32,
    /// From the reload to the first use.
    pub ahead: u32,
}

/// A register that holds part of a spilled one for a few uses.
#[derive(Clone, Copy)]
pub(super) struct StandIn {
    spilled: VReg,
    pub start: u32,
    pub end: u32,
    pub dwords: u8,
    offset: u8,
    /// An instruction's result fills it, and not a reload.
    is_result: bool,
    reg: Option<VReg>,
}

/// The stand-ins that a function would need if all its registers were spilled.
#[derive(Default)]
pub(super) struct StandIns {
    /// In the order of their first uses.
    planned: Vec<StandIn>,
    /// For each operand of the function, its stand-in in `planned`.
    by_operand: Vec<u32>,
    /// The same, by spilled register and then by start.
    sorted: Vec<StandIn>,
    /// For each dword, the latest stand-in that has it.
    latest: Vec<u32>,
    /// For each register, the position after which it has its value.
    defined_at: Vec<u32>,
}

impl StandIns {
    pub fn of(&self, reg: usize) -> &[StandIn] {
        let first = |reg: usize| self.sorted.partition_point(|kept| kept.spilled.index() < reg);
        &self.sorted[first(reg)..first(reg + 1)]
    }

    /// The end of the stand-in that holds all of a register at `position`, if one does.
    pub fn covered_until(&self, value: Value, reg: usize, position: u32) -> Option<u32> {
        let all = self.of(reg);
        let latest = all[..all.partition_point(|kept| kept.start <= position)].last()?;
        (position < latest.end && latest.dwords == value.dwords).then_some(latest.end)
    }

    /// Plans for the files that have a reach.
    pub fn plan(
        &mut self,
        func: &Function,
        live: &Liveness,
        spills: &Spills,
        reaches: [Option<Reach>; 3],
        rules: &mut Rules,
        target: Target,
    ) {
        self.planned.clear();
        let dwords = live.values.last().map_or(0, |value| value.columns().end as usize);
        for (list, len) in [(&mut self.by_operand, func.operands.len()), (&mut self.latest, dwords)]
        {
            list.clear();
            list.resize(len, NONE);
        }
        self.defined_at.clear();
        self.defined_at.resize(func.classes.len(), 0);
        for (block, data) in func.blocks.iter() {
            // A stand-in is only good in its own block, and for the lanes that filled it.
            let mut region_start = live.wave.start(block.as_u32());
            for index in data.insts.range() {
                let (inst, position) = (&func.insts[index], live.position_of[index]);
                let first = inst.operands.start as usize;
                // Sources come first, which is the order in which they are needed.
                for slot in needs_registers(inst).range().rev() {
                    let Operand::Virtual { reg, offset, dwords } = func.operands[slot] else {
                        continue;
                    };
                    let value = live.value(reg);
                    let Some(&Some(reach)) = reaches.get(value.file as usize) else {
                        continue;
                    };
                    let (is_result, is_constant) = (
                        slot - first < inst.results as usize,
                        spills.constant_at[reg.index()] != NONE,
                    );
                    let mut wanted = StandIn {
                        spilled: reg,
                        start: position,
                        end: position + 1,
                        dwords,
                        offset,
                        is_result,
                        reg: None,
                    };
                    if !is_result {
                        let ahead = if is_constant { 0 } else { reach.ahead };
                        wanted.start = (position - 1)
                            .saturating_sub(ahead)
                            .max(region_start)
                            .max(self.defined_at[reg.index()]);
                        wanted.end = position;
                    }
                    if !(is_result && is_constant) {
                        self.by_operand[slot] =
                            self.find_or_add(wanted, value, reach, region_start);
                    }
                }
                func.results(inst)
                    .iter()
                    .filter_map(|result| result.reg())
                    .for_each(|reg| self.defined_at[reg.index()] = position);
                if rules.changes_lanes(func, inst, target) {
                    region_start = position + u32::from(matches!(inst.opcode, Opcode::Call(_)));
                }
            }
        }
        self.sorted.clone_from(&self.planned);
        self.sorted.sort_by_key(|kept| (kept.spilled, kept.start));
    }

    fn find_or_add(
        &mut self,
        wanted: StandIn,
        value: &Value,
        reach: Reach,
        region_start: u32,
    ) -> u32 {
        let first = (value.first + u32::from(wanted.offset)) as usize;
        if let Some(kept) = self.planned.get_mut(self.latest[first] as usize)
            && !wanted.is_result
            && kept.start >= region_start + u32::from(kept.is_result)
            && wanted.end - kept.end <= reach.between_uses
            && wanted.offset + wanted.dwords <= kept.offset + kept.dwords
            && (wanted.dwords == 1
                || (wanted.offset - kept.offset)
                    .is_multiple_of(wanted.dwords.next_power_of_two().min(4)))
        {
            kept.end = wanted.end;
            return self.latest[first];
        }
        let index = self.planned.len() as u32;

        self.latest[first..][..wanted.dwords.into()].fill(index);

        self.planned.push(wanted);
        index
    }

    /// Makes `func` a copy of `original` with the stand-ins of what is spilled.
    pub fn insert(
        &mut self,
        original: &Function,
        live: &Liveness,
        func: &mut Function,
        spills: &mut Spills,
    ) {
        func.clone_from(original);
        func.insts.clear();
        self.make_registers(func, spills);
        let mut reloads: Vec<_> =
            self.planned.iter().filter(|kept| kept.reg.is_some() && !kept.is_result).collect();
        reloads.sort_by_key(|kept| kept.start);
        let mut reloads = reloads.into_iter().peekable();
        for (block, data) in original.blocks.iter() {
            let start = func.insts.len() as u32;
            for index in data.insts.range() {
                let inst = &original.insts[index];
                while let Some(kept) = reloads.next_if(|kept| kept.start < live.position_of[index])
                {
                    let source = Operand::Virtual {
                        reg: kept.spilled,
                        offset: kept.offset,
                        dwords: kept.dwords,
                    };
                    push_pack(func, kept.replace(source), [source], inst);
                }
                self.copy_inst(inst, func, spills);
            }
            func.blocks[block].insts = Span { start, end: func.insts.len() as u32 };
        }
    }

    fn make_registers(&mut self, func: &mut Function, spills: &mut Spills) {
        for kept in
            self.planned.iter_mut().filter(|kept| spills.files[kept.spilled.index()].is_spilled())
        {
            let bank = func.classes[kept.spilled].bank;
            kept.reg = Some(func.classes.push(Class { bank, dwords: kept.dwords }));
        }
        let added = func.classes.values().skip(spills.files.len());
        spills.files.extend(added.map(|class| File::of(class.bank)));
    }

    fn copy_inst(&self, inst: &Inst, func: &mut Function, spills: &Spills) {
        if let Some(&result @ Operand::Virtual { reg, dwords, .. }) = func.results(inst).first()
            && spills.files[reg.index()] == File::Constant
        {
            let bits =
                &spills.constants[spills.constant_at[reg.index()] as usize..][..dwords.into()];
            return push_pack(func, result, bits.iter().map(|&bits| Operand::Literal(bits)), inst);
        }
        func.insts.push(*inst);
        for (index, slot) in (0..).zip(needs_registers(inst).range()) {
            let Some(kept) =
                self.planned.get(self.by_operand[slot] as usize).filter(|kept| kept.reg.is_some())
            else {
                continue;
            };
            let spilled = func.operands[slot];
            func.operands[slot] = kept.replace(spilled);
            if index < inst.results {
                push_pack(func, spilled, [kept.replace(spilled)], inst);
            }
        }
    }
}

impl StandIn {
    /// Its part that has `part` of the spilled register.
    fn replace(&self, part: Operand) -> Operand {
        match (self.reg, part) {
            (Some(reg), Operand::Virtual { offset, dwords, .. }) => {
                Operand::Virtual { reg, offset: offset - self.offset, dwords }
            }
            _ => part,
        }
    }
}

/// The operands of an instruction that have to be in registers. They start with its first.
fn needs_registers(inst: &Inst) -> Span {
    let start = inst.operands.start;
    match inst.opcode {
        Opcode::Hardware(_) | Opcode::SymbolAddress(_) => inst.operands,
        Opcode::LaneEdge { .. } => Span { start, end: start + 1 },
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
        operands: Span { start, end: func.operands.len() as u32 },
        results: 1,
        memory: Memory::default(),
        loc: near.loc,
    });
}
