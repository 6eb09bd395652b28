//! With XNACK, a page fault replays a whole run of adjacent scalar loads or of adjacent vector
//! memory instructions, so no member may destroy what another needs.

use super::{Hazards, Rule, registers};
use crate::flow::State;
use crate::{Access, Class, Generation, Inst, Reg, RegSet, Role, Target};

/// LLVM looks no further back than this, so it can miss a conflict in a longer run.
const LLVM_LOOK_BACK: u8 = 5;

/// The run of memory instructions that the last instruction belongs to.
#[derive(Clone, Debug, Default)]
pub(super) struct SoftClause {
    /// Its length, up to just past [`LLVM_LOOK_BACK`]. The other fields mean nothing at zero.
    length: u8,
    is_scalar: bool,
    has_load: bool,
    ends_in_load: bool,
    /// A member overwrites a source already, which is harmless only while it is alone.
    is_clobbered: bool,
    reads: RegSet,
    writes: RegSet,
}

impl SoftClause {
    #[inline]
    fn is_continued_by(&self, class: Class) -> bool {
        self.length > 0
            && if self.is_scalar { class == Class::Smem } else { class.is_vector_memory() }
    }

    #[inline]
    pub fn check(&self, inst: &Inst, target: Target, found: &mut Hazards) {
        if self.is_continued_by(inst.info().class) {
            self.check_member(inst, target, found);
        }
    }

    fn check_member(&self, inst: &Inst, target: Target, found: &mut Hazards) {
        let is_store =
            matches!(inst.info().access, Access::Store | Access::Atomic | Access::LoadToLds);
        if is_store && self.has_load || self.would_be_clobbered(inst) {
            let is_covered = self.is_scalar || target.generation() < Generation::Gfx10;
            let is_near = self.length <= LLVM_LOOK_BACK
                || self.ends_in_load && (is_store || overwrites_own_source(inst));
            let is_required = is_covered && self.has_load && is_near;
            found.breach(Rule::ReplayedClause, is_required).nops(1);
        }
    }

    fn would_be_clobbered(&self, inst: &Inst) -> bool {
        self.is_clobbered
            || sources(inst).any(|source| self.writes.intersects(source))
            || registers(inst.results()).any(|result| self.reads.intersects(result))
            || overwrites_own_source(inst)
    }

    #[inline]
    pub fn advance(&mut self, inst: &Inst) {
        let class = inst.info().class;
        if class == Class::Smem || class.is_vector_memory() {
            self.add(inst, class);
        } else {
            self.length = 0;
        }
    }

    fn add(&mut self, inst: &Inst, class: Class) {
        if !self.is_continued_by(class) {
            *self = SoftClause { is_scalar: class == Class::Smem, ..SoftClause::default() };
        }
        self.is_clobbered = self.would_be_clobbered(inst);
        self.length = self.length.min(LLVM_LOOK_BACK) + 1;
        sources(inst).for_each(|source| self.reads.insert(source));
        let result = registers(inst.results()).next();
        result.into_iter().for_each(|result| self.writes.insert(result));
        self.ends_in_load = result.is_some();
        self.has_load |= self.ends_in_load;
    }
}

fn overwrites_own_source(inst: &Inst) -> bool {
    registers(inst.results()).any(|result| sources(inst).any(|source| source.overlaps(result)))
}

/// The sources that a replay reads again. The kept half of a result does not change.
fn sources(inst: &Inst) -> impl Iterator<Item = Reg> + '_ {
    let operands = inst.operands.iter().zip(inst.info().operands);
    operands
        .filter(|(_, about)| !matches!(about.role, Role::Result | Role::Tied))
        .filter_map(|(operand, _)| operand.reg())
}

impl State for SoftClause {
    fn assign(&mut self, other: &Self) {
        if other.length == 0 {
            self.length = 0;
        } else {
            self.clone_from(other);
        }
    }

    /// A branch ends a run, so only the path that falls through can bring one. It is always made
    /// of the same instructions, but a cure can shorten it.
    fn join(&mut self, other: &Self) -> bool {
        if other.length == 0 {
            return false;
        }
        if self.length == 0 {
            self.clone_from(other);
            return true;
        }
        let before = (self.has_load, self.is_clobbered, self.reads, self.writes);
        self.has_load |= other.has_load;
        self.is_clobbered |= other.is_clobbered;
        self.reads.extend(&other.reads);
        self.writes.extend(&other.writes);
        before != (self.has_load, self.is_clobbered, self.reads, self.writes)
    }
}
