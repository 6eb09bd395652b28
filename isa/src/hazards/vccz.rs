//! Before GFX10, the flag that says whether VCC is zero can fall out of step with VCC.

use super::rule::Extra;
use super::{Hazards, Rule};
use crate::waits::{Counter, Wait};
use crate::{Class, Generation, Inst, Reg, Target};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Vccz {
    is_stale: bool,
    /// GFX6 and GFX7: a scalar load is in flight, and corrupts the flag when it lands.
    is_loading: bool,
}

impl Vccz {
    pub fn check_branch(self, found: &mut Hazards) {
        if self.is_loading {
            found.require(Rule::StaleVccz).insert(Extra::ScalarLoads);
        }
        if self.is_stale {
            found.require(Rule::StaleVccz).insert(Extra::RewriteVcc);
        }
    }

    #[inline]
    pub fn advance(&mut self, inst: &Inst, target: Target) {
        for result in inst.results() {
            if let Some(reg) = result.reg().filter(|reg| reg.overlaps(Reg::VCC)) {
                self.is_stale = reg != Reg::VCC || self.is_loading;
            }
        }
        if inst.info().class == Class::Smem && target.generation() <= Generation::Gfx7 {
            *self = Vccz { is_stale: true, is_loading: true };
        } else if self.is_loading
            && Wait::of(inst, target).is_some_and(|wait| wait.get(Counter::Lds) == Some(0))
        {
            self.is_loading = false;
        }
    }

    pub fn join(&mut self, other: Vccz) {
        self.is_stale |= other.is_stale;
        self.is_loading |= other.is_loading;
    }
}
