//! Rewrites a function so that its hardware instructions name no spilled register.

use cranelift_entity::EntityRef;
use wavelift_isa::{self as isa, Reg, Target};
use wavelift_mir::{Bank, Class, Function, Inst, Memory, Opcode, Operand, Span, VReg};

use super::{Spiller, Spills, needs_registers};
use crate::place::File;
use crate::rules::Rules;

/// The farthest that a stand-in is kept for another use, in positions.
const REUSE_DISTANCE: u32 = 48;

/// A register that holds part of a spilled one.
#[derive(Clone, Copy)]
pub(super) struct StandIn {
    reg: VReg,
    offset: u8,
    dwords: u8,
    last_use: u32,
}

impl Spiller {
    pub(super) fn rewrite(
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
