//! The optimiser: its passes, and the order in which they run.

mod addresses;
mod alias;
mod branches;
mod clone;
mod combine;
mod dead_code;
mod divisions;
mod hoist;
mod induction;
mod invariant;
mod loads;
mod merge;
mod offsets;
mod params;
mod pressure;
mod rank;
mod rewrite;
mod rotate;
mod simplify;
mod slots;
mod strength;
mod tuples;
mod unroll;
mod wave_atomics;

use wavelift_isa::Target;

use crate::{Cfg, Function, LoopsTooDeep, Uniformity};

/// How hard the optimiser tries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OptLevel {
    /// Only what selection needs.
    None,
    /// Everything.
    #[default]
    Speed,
}

/// How often simplification is repeated while it keeps finding more.
const MAX_SIMPLIFY_SWEEPS: usize = 3;
/// How many levels of a nest of loops are unrolled.
const MAX_UNROLL_ROUNDS: usize = 3;
/// Unrolling adds at most this many nodes, or as many as the function has if that is more.
const UNROLL_BUDGET: usize = 5000;

/// The optimiser, with the memory that it reuses from one function to the next.
#[derive(Default)]
pub struct Optimizer {
    cfg: Cfg,
    rewriter: rewrite::Rewriter,
    dead_code: dead_code::DeadCode,
    simplify: simplify::Simplify,
    cloner: clone::Cloner,
    rotate: rotate::Rotate,
    slots: slots::Slots,
    uniformity: Uniformity,
    ranks: rank::Ranks,
    branches: branches::Branches,
    merge: merge::Merge,
    hoist: hoist::Hoist,
    strength: strength::Strength,
}

impl Optimizer {
    /// Leaves a function in normal form, without divisions or dead nodes.
    pub fn run(
        &mut self,
        target: &Target,
        func: &mut Function,
        level: OptLevel,
    ) -> Result<(), LoopsTooDeep> {
        self.rewriter.clear();
        self.cfg.normalize(func)?;
        checkpoint("translation", func);
        match level {
            OptLevel::Speed => self.optimize(*target, func)?,
            OptLevel::None if func.nodes.values().any(|node| node.op.is_division()) => {
                divisions::run(func, *target, &self.cfg, &mut self.rewriter);
            }
            OptLevel::None => {}
        }
        self.dead_code.run(func, &self.cfg);
        checkpoint("optimisation", func);
        Ok(())
    }

    /// The analysis of the function that [`Self::run`] last left.
    pub fn cfg(&self) -> &Cfg {
        &self.cfg
    }

    fn optimize(&mut self, target: Target, func: &mut Function) -> Result<(), LoopsTooDeep> {
        self.restructure(target, func)?;
        invariant::run(func, &self.cfg);
        self.remove_branches(target, func)?;
        self.ranks.compute(func, &self.cfg, &self.uniformity);
        let (cfg, ranks) = (&self.cfg, &mut self.ranks);
        combine::Context {
            cfg,
            uses: &self.dead_code,
            ranks,
        }
        .run(func, target, &mut self.rewriter);
        checkpoint("combining", func);
        self.merge.run(func, target, cfg, ranks, &mut self.rewriter);
        checkpoint("merging accesses", func);
        if cfg.loops().len() != 0 {
            self.dead_code.run(func, cfg);
            self.hoist.run(func, target, cfg, ranks, &self.dead_code);
            self.strength.run(func, target, cfg, ranks, &self.dead_code);
        }
        Ok(())
    }

    /// Simplifies, and changes the shape of loops and stack slots.
    fn restructure(&mut self, target: Target, func: &mut Function) -> Result<(), LoopsTooDeep> {
        // Unrolling and slots can make a divisor constant, so divisions wait for them.
        let may_learn_more = self.cfg.loops().len() != 0 || !func.slots.is_empty();
        let mut has_division = self.simplify("simplification", target, func, !may_learn_more)?;
        if !may_learn_more {
            return Ok(());
        }
        let mut budget = func.nodes.len().max(UNROLL_BUDGET);
        for round in 0..=MAX_UNROLL_ROUNDS {
            let is_last = round == MAX_UNROLL_ROUNDS;
            if !is_last
                && unroll::run(
                    func,
                    &self.cfg,
                    &mut self.cloner,
                    &mut self.rewriter,
                    &mut budget,
                )
            {
                self.cfg.normalize(func)?;
                has_division = self.simplify("unrolling", target, func, false)?;
            } else if func.slots.iter().any(|slot| slot.bytes != 0)
                && self.slots.run(func, target, &self.cfg, &mut self.rewriter)
            {
                has_division = self.simplify("promoting slots", target, func, false)?;
            } else {
                break;
            }
        }
        if self
            .rotate
            .run(func, &self.cfg, &mut self.cloner, &mut self.rewriter)
        {
            self.cfg.normalize(func)?;
            has_division = self.simplify("rotating loops", target, func, true)?;
        }
        if tuples::run(func, target, &self.cfg, &mut self.rewriter) || has_division {
            self.simplify("joining tuples", target, func, true)?;
        }
        Ok(())
    }

    /// Leaves the uniformity analysis up to date.
    fn remove_branches(&mut self, target: Target, func: &mut Function) -> Result<(), LoopsTooDeep> {
        self.uniformity
            .compute(func, &self.cfg, target.wave_size(), |_, home| home);
        if wave_atomics::run(
            func,
            target,
            &self.cfg,
            &self.uniformity,
            &self.dead_code,
            &mut self.rewriter,
        ) {
            self.cfg.normalize(func)?;
            self.simplify("combining atomics", target, func, true)?;
            self.uniformity
                .compute(func, &self.cfg, target.wave_size(), |_, home| home);
        }
        let outcome = self
            .branches
            .run(func, &self.cfg, &self.uniformity, &mut self.rewriter);
        if outcome.removed_block {
            self.cfg.normalize(func)?;
        }
        if outcome.removed_branch {
            self.simplify("removing branches", target, func, true)?;
            self.uniformity
                .compute(func, &self.cfg, target.wave_size(), |_, home| home);
        }
        Ok(())
    }

    /// Cleans up after a pass, and counts uses. Returns whether a division is left.
    fn simplify(
        &mut self,
        pass: &str,
        target: Target,
        func: &mut Function,
        expand_divisions: bool,
    ) -> Result<bool, LoopsTooDeep> {
        let mut outcome = simplify::Outcome::default();
        for _ in 0..MAX_SIMPLIFY_SWEEPS {
            outcome = self.simplify.run(
                func,
                target,
                &self.cfg,
                &mut self.rewriter,
                expand_divisions,
            );
            if outcome.removed_edge {
                self.cfg.normalize(func)?;
            }
            self.dead_code.run(func, &self.cfg);
            if !outcome.has_idle_param {
                break;
            }
        }
        checkpoint(pass, func);
        Ok(outcome.has_division)
    }
}

/// Logs the function after a pass, and checks it in a debug build.
fn checkpoint(pass: &str, func: &Function) {
    log::trace!("after {pass}:\n{func}");
    if cfg!(debug_assertions)
        && let Err(fault) = crate::validate(func)
    {
        panic!("after {pass}: {fault}\n{func}");
    }
}
