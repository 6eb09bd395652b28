//! Once the vector unit has read an SGPR, the hardware can lose track of the next write to it, and
//! give a later reader the old value. On GFX11 in wave64 that holds for lane masks, until they are
//! next written. On GFX12 it holds for both registers of any pair that was ever read.

use super::{AluWait, Hazards, Rule, scalar_bits};
use crate::{Class, Generation, Implicit, Inst, Operand, Reg, Target, Type};

/// SGPRs, VCC and TTMPs. M0 and EXEC are safe.
const AFFECTED: u128 = (1 << Reg::M0.first) - 1;
const VCC: u128 = 3 << Reg::VCC.first;
const EVEN: u128 = u128::MAX / 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Scalars {
    /// The registers whose next write can be lost.
    exposed: u128,
    /// Those that only another function may have exposed.
    inherited: u128,
    /// Exposed registers that a scalar instruction has written.
    by_salu: u128,
    /// Exposed registers that a vector instruction has written.
    by_valu: u128,
    /// Those of both sets that LLVM 22 does not count.
    doubtful: u128,
}

/// The affected registers among `operands`, and VCC if it is `implicit`.
#[inline]
fn affected(operands: &[Operand], implicit: Implicit, target: Target) -> u128 {
    let mut set = if implicit.contains(Implicit::VCC) { scalar_bits(target.vcc()) } else { 0 };
    for operand in operands {
        if let Operand::Reg(reg) = *operand
            && reg.first < Reg::M0.first
        {
            set |= scalar_bits(reg);
        }
    }
    set
}

impl Scalars {
    /// Another function has run.
    pub fn forget_history(&mut self) {
        self.inherited = AFFECTED;
    }

    /// The wait that lets the writes among `registers` land.
    fn wait_for(&self, registers: u128) -> AluWait {
        let only_if = |set: u128, wait| {
            if set & registers != 0 { wait } else { AluWait::NONE }
        };
        only_if(self.by_salu, AluWait::SCALAR_RESULTS)
            | only_if(self.by_valu & VCC, AluWait::VCC_RESULTS)
            | only_if(self.by_valu & !VCC, AluWait::SGPR_RESULTS)
    }

    #[inline]
    pub fn check(&self, inst: &Inst, target: Target, found: &mut Hazards) {
        if self.by_salu | self.by_valu != 0 {
            self.check_reads(inst, target, found);
        }
    }

    fn check_reads(&self, inst: &Inst, target: Target, found: &mut Hazards) {
        let info = inst.info();
        let mut read = affected(inst.sources(), info.implicit_reads, target);
        if read & (self.by_salu | self.by_valu) == 0 {
            return;
        }
        let mut rule = Rule::MaskRewritten;
        if target.generation() == Generation::Gfx12 {
            rule = Rule::SgprRewritten;
            match info.class {
                Class::Valu => {}
                // The scalar unit waits for vector results by itself.
                Class::Salu | Class::Control => {
                    return found.require(rule).alu_wait(self.salu_only(read));
                }
                _ => read = 0,
            }
        }
        found.require(rule).alu_wait(self.wait_for(read & !self.doubtful));
        found.advise(Rule::UnsettledAtCall).alu_wait(self.wait_for(read & self.doubtful));
    }

    fn salu_only(&self, read: u128) -> AluWait {
        Scalars { by_valu: 0, ..*self }.wait_for(read)
    }

    pub fn check_leaving(&self, target: Target, found: &mut Hazards) {
        found
            .breach(Rule::UnsettledAtCall, target.generation() == Generation::Gfx12)
            .alu_wait(self.wait_for(AFFECTED));
    }

    #[inline]
    pub fn advance(&mut self, inst: &Inst, target: Target) {
        let alu = AluWait::of(inst);
        if !alu.is_empty() {
            self.after_wait(alu);
        } else if target.generation() == Generation::Gfx12 {
            self.advance_gfx12(inst, target);
        } else {
            self.advance_gfx11(inst, target);
        }
    }

    fn after_wait(&mut self, alu: AluWait) {
        if alu.contains(AluWait::SCALAR_RESULTS) {
            self.by_salu = 0;
        }
        if alu.contains(AluWait::VCC_RESULTS) {
            self.by_valu &= !VCC;
        }
        if alu.contains(AluWait::SGPR_RESULTS) {
            self.by_valu &= VCC;
        }
        self.doubtful &= self.by_salu | self.by_valu;
    }

    #[inline]
    fn advance_gfx12(&mut self, inst: &Inst, target: Target) {
        let info = inst.info();
        let read = || affected(inst.sources(), info.implicit_reads, target);
        let written = || affected(inst.results(), info.implicit_writes, target);
        match info.class {
            Class::Valu => {
                let new = read() & !self.exposed;
                if new != 0 {
                    let pairs = (new | new >> 1) & EVEN;
                    self.exposed |= pairs | pairs << 1;
                }
                self.record(written() & (self.exposed | self.inherited), true);
            }
            Class::Salu | Class::Control => {
                if self.by_valu != 0 {
                    // To read any SGPR, or VCC, the scalar unit has waited for all results of that kind.
                    let read = read();
                    self.by_valu &= if read & VCC != 0 { !VCC } else { AFFECTED };
                    self.by_valu &= if read & !VCC != 0 { VCC } else { AFFECTED };
                }
                self.record(written() & (self.exposed | self.inherited), false);
            }
            Class::Smem | Class::Buffer | Class::TypedBuffer => {
                (self.by_salu, self.by_valu) = (0, 0)
            }
            _ => {}
        }
    }

    #[inline]
    fn record(&mut self, written: u128, is_valu: bool) {
        if written == 0 {
            return;
        }
        let (set, other) = if is_valu {
            (&mut self.by_valu, &mut self.by_salu)
        } else {
            (&mut self.by_salu, &mut self.by_valu)
        };
        *set |= written;
        // VCC has one slot, which remembers only its last writer.
        if written & VCC != 0 {
            *other &= !VCC;
        }
    }

    fn advance_gfx11(&mut self, inst: &Inst, target: Target) {
        let info = inst.info();
        let written = affected(inst.results(), info.implicit_writes, target);
        if written != 0 {
            let at_risk = |class| {
                if info.class == class { written & (self.exposed | self.inherited) } else { 0 }
            };
            let (by_valu, by_salu) = (at_risk(Class::Valu), at_risk(Class::Salu));
            self.by_valu = self.by_valu & !written | by_valu;
            self.by_salu = self.by_salu & !written | by_salu;
            self.doubtful = self.doubtful & !written | (by_valu | by_salu) & !self.exposed;
            self.exposed &= !written;
            self.inherited &= !written;
        }
        // An instruction that reads a mask and writes it endangers only the next write.
        if info.class == Class::Valu {
            let has_mask = info.sources().last().is_some_and(|last| last.ty == Type::LaneMask);
            let sources = inst.sources();
            self.exposed |= affected(
                &sources[sources.len() - usize::from(has_mask)..],
                info.implicit_reads,
                target,
            );
        }
    }

    pub fn join(&mut self, other: &Scalars) {
        let certain = |state: &Scalars| (state.by_salu | state.by_valu) & !state.doubtful;
        let certain = certain(self) | certain(other);
        self.exposed |= other.exposed;
        self.inherited |= other.inherited;
        self.by_salu |= other.by_salu;
        self.by_valu |= other.by_valu;
        self.doubtful = (self.by_salu | self.by_valu) & !certain;
    }
}
