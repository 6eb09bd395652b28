//! The optimiser: its passes, and the order in which they run.

mod addresses;
mod alias;
mod branches;
mod bytes;
mod carried;
mod clone;
mod combine;
mod dead_code;
mod divisions;
mod halves;
mod hoist;
mod indexing;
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
mod sink;
mod slots;
mod strength;
mod trip_count;
mod tuples;
mod unroll;
mod wave_atomics;

use wavelift_isa::Target;

use crate::{Cfg, Function, LoopsTooDeep, Op, Uniformity, Value};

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
/// How often unrolling and promoting slots are repeated, each opening the way for more.
const MAX_UNROLL_ROUNDS: usize = 6;

/// The optimiser, with the memory that it reuses from one function to the next.
#[derive(Default)]
pub struct Optimizer {
    cfg: Cfg,
    rewriter: rewrite::Rewriter,
    dead_code: dead_code::DeadCode,
    simplify: simplify::Simplify,
    cloner: clone::Cloner,
    unroll: unroll::Unroll,
    high_products: Vec<(Value, Op)>,
    rotate: rotate::Rotate,
    slots: slots::Slots,
    uniformity: Uniformity,
    ranks: rank::Ranks,
    branches: branches::Branches,
    merge: merge::Merge,
    sink: sink::Sink,
    hoist: hoist::Hoist,
    strength: strength::Strength,
    expands_divisions: bool,
    /// The last simplification left a division.
    has_division: bool,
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

    fn optimize(&mut self, target: Target, func: &mut Function) -> Done {
        // Unrolling and slots can make a divisor constant, so divisions wait for them.
        let has_loops = self.cfg.loops().len() != 0;
        self.expands_divisions = !has_loops && func.slots.is_empty();
        self.simplify("simplification", target, func)?;
        if !self.expands_divisions {
            self.flatten(target, func)?;
            self.expands_divisions = true;
            self.shape_loops(target, func)?;
        }
        invariant::run(func, &self.cfg);
        self.remove_branches(target, func)?;
        self.fit_to_hardware(target, func);
        self.sink.run(func, &self.cfg);
        checkpoint("sinking", func);
        Ok(())
    }

    /// Unrolls loops and moves stack slots into registers.
    fn flatten(&mut self, target: Target, func: &mut Function) -> Done {
        self.unroll.reset(func);
        for _ in 0..MAX_UNROLL_ROUNDS {
            if self.unroll.fully(func, &self.cfg, &mut self.cloner, &mut self.rewriter) {
                self.reanalyse("unrolling", target, func)?;
            } else if self.slots.run(func, target, &self.cfg, &mut self.rewriter, None) {
                self.simplify("promoting slots", target, func)?;
            } else {
                break;
            }
        }
        if func.slots.iter().all(|slot| slot.bytes == 0) {
            return Ok(());
        }
        self.find_uniformity(target, func);
        if self.slots.run(func, target, &self.cfg, &mut self.rewriter, Some(&self.uniformity)) {
            self.simplify("promoting indexed slots", target, func)?;
        }
        Ok(())
    }

    fn shape_loops(&mut self, target: Target, func: &mut Function) -> Done {
        if self.rotate.run(func, &self.cfg, &mut self.cloner, &mut self.rewriter) {
            self.reanalyse("rotating loops", target, func)?;
        }
        if self.unroll.partly(func, &self.cfg, &mut self.cloner, &mut self.rewriter) {
            self.reanalyse("unrolling in part", target, func)?;
            // Only now is each counter one addition again, with a larger step to learn from.
            self.simplify("simplification", target, func)?;
        }
        if self.unroll.at_run_time(func, target, &self.cfg, &mut self.cloner, &mut self.rewriter) {
            self.reanalyse("unrolling by a variable count", target, func)?;
        }
        if tuples::run(func, target, &self.cfg, &mut self.rewriter) || self.has_division {
            self.simplify("joining tuples", target, func)?;
        }
        Ok(())
    }

    /// Leaves the uniformity analysis up to date.
    fn remove_branches(&mut self, target: Target, func: &mut Function) -> Done {
        self.find_uniformity(target, func);
        if wave_atomics::run(
            func,
            target,
            &self.cfg,
            &self.uniformity,
            &self.dead_code,
            &mut self.rewriter,
        ) {
            self.reanalyse("combining atomics", target, func)?;
            self.find_uniformity(target, func);
        }
        let outcome = self.branches.run(func, &self.cfg, &self.uniformity, &mut self.rewriter);
        if outcome.removed_block {
            self.cfg.normalize(func)?;
        }
        if outcome.removed_branch {
            self.simplify("removing branches", target, func)?;
        }
        let carries = carried::run(func, &self.cfg);
        if carries {
            self.cfg.normalize(func)?;
            self.slots.run(func, target, &self.cfg, &mut self.rewriter, None);
            self.simplify("carrying stores", target, func)?;
        }
        if outcome.removed_branch || carries {
            self.find_uniformity(target, func);
        }
        Ok(())
    }

    /// The passes that weigh instructions and registers. Simplification would undo some of them.
    fn fit_to_hardware(&mut self, target: Target, func: &mut Function) {
        let (cfg, ranks, rewriter) = (&self.cfg, &mut self.ranks, &mut self.rewriter);
        ranks.compute(func, cfg, &self.uniformity);
        self.merge.run(func, target, cfg, ranks, rewriter);
        checkpoint("merging accesses", func);
        let (uses, high_products) = (&self.dead_code, &mut self.high_products);
        combine::Context { cfg, uses, ranks, high_products }.run(func, target, rewriter);
        checkpoint("combining", func);
        if cfg.loops().len() == 0 {
            return;
        }
        self.dead_code.run(func, cfg);
        if self.hoist.run(func, target, cfg, ranks, &self.dead_code) {
            rewriter.renumber(func, target, cfg);
        }
        self.strength.run(func, target, cfg, ranks, &self.dead_code);
    }

    fn find_uniformity(&mut self, target: Target, func: &Function) {
        self.uniformity.compute(func, &self.cfg, target.wave_size(), |_, home| home);
    }

    /// Cleans up after a pass that changed edges.
    fn reanalyse(&mut self, pass: &str, target: Target, func: &mut Function) -> Done {
        self.cfg.normalize(func)?;
        self.simplify(pass, target, func)
    }

    /// Cleans up after a pass, and counts uses.
    fn simplify(&mut self, pass: &str, target: Target, func: &mut Function) -> Done {
        for _ in 0..MAX_SIMPLIFY_SWEEPS {
            let outcome = self.simplify.run(
                func,
                target,
                &self.cfg,
                &mut self.rewriter,
                self.expands_divisions,
            );
            self.has_division = outcome.has_division;
            if outcome.removed_edge {
                self.cfg.normalize(func)?;
            }
            self.dead_code.run(func, &self.cfg);
            if !outcome.has_idle_param {
                break;
            }
        }
        checkpoint(pass, func);
        Ok(())
    }
}

type Done = Result<(), LoopsTooDeep>;

/// Logs the function after a pass, and checks it in a debug build.
fn checkpoint(pass: &str, func: &Function) {
    log::trace!("after {pass}:\n{func}");
    if cfg!(debug_assertions)
        && let Err(fault) = crate::validate(func)
    {
        panic!("after {pass}: {fault}\n{func}");
    }
}
