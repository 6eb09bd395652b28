//! GFX11: vector results that are forwarded wrongly. Only vector instructions count as distance.

use super::{AluWait, Hazards, Rule, join_lists, registers, take_younger};
use crate::flow::State;
use crate::{Class, Family, Form, Implicit, Inst, Op, Reg, Target, Traits};

/// A transcendental's result is unsafe until more vector instructions than this have followed,
const TRANS_VALUS: u8 = 5;
/// or more transcendentals than this.
const TRANS_TRANSES: u8 = 1;
/// Two writes around a change of EXEC are unsafe with at most this many instructions between them,
const BETWEEN_WRITES: u8 = 2;
/// and at most this many after the second.
const AFTER_WRITES: u8 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Trans {
    reg: Reg,
    valus: u8,
    transes: u8,
}

/// A VGPR that one of the last few vector instructions wrote, in wave64.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Write {
    reg: Reg,
    valus: u8,
    /// A scalar instruction has changed EXEC since.
    is_before_exec: bool,
    /// M0 chose the register, so it may be another one.
    is_indexed: bool,
}

/// Two VGPRs that were written on either side of a change of EXEC.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Straddle {
    regs: [Reg; 2],
    valus: u8,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Results {
    transes: Vec<Trans>,
    writes: Vec<Write>,
    straddles: Vec<Straddle>,
}

impl Results {
    #[inline]
    pub fn check(&self, inst: &Inst, found: &mut Hazards) {
        // An unknown register cannot be followed, so it must arrive before EXEC changes.
        if self.writes.iter().any(|write| write.is_indexed)
            && inst.info().class == Class::Salu
            && (inst.info().implicit_writes.contains(Implicit::EXEC)
                || registers(inst.results()).any(|reg| reg.overlaps(Reg::EXEC)))
        {
            found.advise(Rule::PartialForwarding).alu_wait(AluWait::VGPR_RESULTS);
        }
        if self.transes.is_empty() && self.straddles.is_empty() || inst.info().class != Class::Valu
        {
            return;
        }
        let reads = |reg: Reg| registers(inst.sources()).any(|source| source.overlaps(reg));
        if self.transes.iter().any(|trans| reads(trans.reg)) {
            found.require(Rule::TransResult).alu_wait(AluWait::VGPR_RESULTS);
        }
        for straddle in
            self.straddles.iter().filter(|straddle| straddle.regs.into_iter().all(reads))
        {
            // LLVM compares whole operands, so it misses a tuple that was written in parts.
            let [first, second] = straddle.regs;
            let is_required = !registers(inst.sources())
                .any(|source| source.overlaps(first) && source.overlaps(second));
            found.breach(Rule::PartialForwarding, is_required).alu_wait(AluWait::VGPR_RESULTS);
        }
    }

    pub fn check_leaving(&self, found: &mut Hazards) {
        if !(self.transes.is_empty() && self.writes.is_empty() && self.straddles.is_empty()) {
            found.advise(Rule::UnsettledAtCall).alu_wait(AluWait::VGPR_RESULTS);
        }
    }

    #[inline]
    pub fn advance(&mut self, inst: &Inst, target: Target) {
        match inst.info().class {
            Class::Valu => {
                if !self.transes.is_empty() || inst.info().is(Traits::TRANS) {
                    self.advance_transes(inst, target);
                }
                if target.is_wave64() {
                    self.advance_writes(inst);
                }
            }
            Class::Salu => {
                if !self.writes.is_empty() && inst.writes(target).any(|reg| reg.overlaps(Reg::EXEC))
                {
                    self.writes.iter_mut().for_each(|write| write.is_before_exec = true);
                }
            }
            Class::Smem => {}
            Class::Control if !AluWait::of(inst).contains(AluWait::VGPR_RESULTS) => {}
            // Vector memory and LDS instructions wait for all vector results by themselves.
            _ => {
                self.transes.clear();
                self.writes.clear();
                self.straddles.clear();
            }
        }
    }

    fn advance_transes(&mut self, inst: &Inst, target: Target) {
        let is_trans = inst.info().is(Traits::TRANS);
        self.transes.retain_mut(|trans| {
            trans.valus += u8::from(inst.form != Form::DualY);
            trans.transes += u8::from(is_trans);
            trans.valus <= TRANS_VALUS && trans.transes <= TRANS_TRANSES
        });
        if is_trans && target.family() == Family::Gfx11 {
            self.transes.extend(registers(inst.results()).map(|reg| Trans {
                reg,
                valus: 0,
                transes: 0,
            }));
        }
    }

    fn advance_writes(&mut self, inst: &Inst) {
        let result =
            inst.results().first().and_then(|result| result.reg()).filter(|reg| reg.is_vgpr());
        let is_replaced = |reg: Reg| result.is_some_and(|result| result.overlaps(reg));
        self.straddles.retain_mut(|straddle| {
            straddle.valus += 1;
            straddle.valus <= AFTER_WRITES && !straddle.regs.into_iter().any(is_replaced)
        });
        self.writes.retain_mut(|write| {
            if is_replaced(write.reg) && !write.is_indexed {
                return false;
            }
            if let Some(second) = result.filter(|_| write.is_before_exec) {
                self.straddles.push(Straddle { regs: [write.reg, second], valus: 0 });
            }
            write.valus += 1;
            write.valus <= BETWEEN_WRITES
        });
        let is_indexed = inst.op == Op::v_movreld_b32 || inst.op == Op::v_movrelsd_b32;
        self.writes.extend(result.map(|reg| Write {
            reg,
            valus: 0,
            is_before_exec: false,
            is_indexed,
        }));
    }
}

impl State for Results {
    fn assign(&mut self, other: &Self) {
        self.transes.clone_from(&other.transes);
        self.writes.clone_from(&other.writes);
        self.straddles.clone_from(&other.straddles);
    }

    fn join(&mut self, other: &Self) -> bool {
        join_lists(
            &mut self.transes,
            &other.transes,
            |a, b| (a.reg, a.transes) == (b.reg, b.transes),
            |old, new| take_younger(&mut old.valus, new.valus),
        ) | join_lists(
            &mut self.writes,
            &other.writes,
            |a, b| {
                (a.reg, a.is_before_exec, a.is_indexed) == (b.reg, b.is_before_exec, b.is_indexed)
            },
            |old, new| take_younger(&mut old.valus, new.valus),
        ) | join_lists(
            &mut self.straddles,
            &other.straddles,
            |a, b| a.regs == b.regs,
            |old, new| take_younger(&mut old.valus, new.valus),
        )
    }
}
