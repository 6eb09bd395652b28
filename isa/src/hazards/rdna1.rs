//! gfx101x: scalar registers that are overwritten before a slower unit has read them, and memory
//! accesses that overtake each other across a branch.

use super::rule::Extra;
use super::{AluWait, Hazards, Rule, is_cmpx, registers, scalar_bits, scalar_set};
use crate::waits::{Counter, Wait};
use crate::{Access, Class, Inst, Reg, Target, Traits};

const LDS: u8 = 1;
const MEMORY: u8 = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Readers {
    /// Scalar registers that vector memory or LDS instructions may have yet to read.
    by_memory: u128,
    /// Those that scalar loads may have yet to read.
    by_scalar_load: u128,
    /// A unit other than the vector ALU may have yet to read EXEC.
    exec: bool,
    /// The kinds that the last access may have been: [`LDS`] or [`MEMORY`].
    last_access: u8,
    /// Those of them that a branch has followed.
    before_branch: u8,
}

fn access_kind(inst: &Inst) -> u8 {
    let info = inst.info();
    match info.class {
        Class::Ds => LDS,
        _ if info.access == Access::LoadToLds => LDS,
        class if class.is_vector_memory() => MEMORY,
        _ => 0,
    }
}

impl Readers {
    pub fn check(&self, inst: &Inst, target: Target, found: &mut Hazards) {
        let written = || scalar_set(inst.writes(target));
        match inst.info().class {
            Class::Control => {}
            Class::Salu | Class::Smem if self.by_memory & written() == 0 => {}
            Class::Salu | Class::Smem => {
                // LLVM overlooks the EXEC that `s_and_saveexec` and its kin write.
                let is_listed = self.by_memory & scalar_set(registers(inst.results())) != 0;
                found
                    .breach(Rule::MemoryReadThenScalarWrite, is_listed)
                    .alu_wait(AluWait::MEMORY_SOURCES);
            }
            Class::Valu => {
                if self.by_scalar_load != 0 && self.by_scalar_load & written() != 0 {
                    found.require(Rule::ScalarLoadReadThenValuWrite).insert(Extra::ScalarMove);
                }
                if self.exec && written() & scalar_bits(Reg::EXEC) != 0 {
                    found.require(Rule::ExecReadThenValuWrite).alu_wait(AluWait::SCALAR_RESULTS);
                }
            }
            class if self.before_branch & !access_kind(inst) != 0 => {
                found.breach(Rule::LdsBranchMemory, class != Class::Flat).insert(Extra::Stores);
            }
            _ => {}
        }
    }

    pub fn check_leaving(&self, found: &mut Hazards) {
        if self.by_memory != 0 {
            found.advise(Rule::UnsettledAtCall).alu_wait(AluWait::MEMORY_SOURCES);
        }
        if self.exec {
            found.advise(Rule::UnsettledAtCall).alu_wait(AluWait::SCALAR_RESULTS);
        }
        if self.last_access != 0 {
            found.advise(Rule::UnsettledAtCall).insert(Extra::Stores);
        }
    }

    pub fn advance(&mut self, inst: &Inst, target: Target) {
        let info = inst.info();
        if info.class == Class::Valu {
            self.by_memory = 0;
            self.exec &= !is_cmpx(inst)
                && !inst.results().iter().any(|result| result.reg().is_some_and(Reg::is_scalar));
            return;
        }
        let read = scalar_set(inst.reads(target));
        self.exec |= read & scalar_bits(Reg::EXEC) != 0;
        match info.class {
            Class::Control => self.after_control(inst, target),
            // It either is independent of the load and so breaks the chain, or has waited for it.
            Class::Salu => self.by_scalar_load = 0,
            Class::Smem => self.by_scalar_load |= read,
            _ => {
                self.by_memory |= read;
                (self.last_access, self.before_branch) = (access_kind(inst), 0);
            }
        }
        if info.is(Traits::BRANCH | Traits::NO_FALLTHROUGH) {
            self.before_branch = self.last_access;
        }
    }

    fn after_control(&mut self, inst: &Inst, target: Target) {
        let alu = AluWait::of(inst);
        let wait = Wait::of(inst, target).unwrap_or(Wait::NONE);
        let drains = |counter| wait.get(counter) == Some(0);
        if alu.contains(AluWait::MEMORY_SOURCES)
            || [Counter::Load, Counter::Lds, Counter::Export].into_iter().all(drains)
        {
            self.by_memory = 0;
        }
        self.exec &= !alu.contains(AluWait::SCALAR_RESULTS);
        if drains(Counter::Lds) {
            self.by_scalar_load = 0;
        }
        if drains(Counter::Store) {
            (self.last_access, self.before_branch) = (0, 0);
        }
    }

    pub fn join(&mut self, other: &Readers) {
        self.by_memory |= other.by_memory;
        self.by_scalar_load |= other.by_scalar_load;
        self.exec |= other.exec;
        self.last_access |= other.last_access;
        self.before_branch |= other.before_branch;
    }
}
