//! The optimiser: its passes, and the order in which they run.

mod alias;
mod dead_code;
mod divisions;
mod induction;
mod loads;
mod params;
mod rewrite;
mod simplify;

use wavelift_isa::Target;

use crate::{Cfg, Function, LoopsTooDeep};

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

/// The optimiser, with the memory that it reuses from one function to the next.
#[derive(Default)]
pub struct Optimizer {
    cfg: Cfg,
    rewriter: rewrite::Rewriter,
    dead_code: dead_code::DeadCode,
    simplify: simplify::Simplify,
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
        self.simplify(target, func, true)?;
        Ok(())
    }

    /// Returns whether a division is left.
    fn simplify(
        &mut self,
        target: Target,
        func: &mut Function,
        expand_divisions: bool,
    ) -> Result<bool, LoopsTooDeep> {
        let mut has_division = false;
        for _ in 0..MAX_SIMPLIFY_SWEEPS {
            let outcome = self.simplify.run(
                func,
                target,
                &self.cfg,
                &mut self.rewriter,
                expand_divisions,
            );
            has_division = outcome.has_division;
            if outcome.removed_edge {
                self.cfg.normalize(func)?;
            }
            checkpoint("simplification", func);
            if !outcome.has_idle_param {
                break;
            }
            self.dead_code.run(func, &self.cfg);
        }
        Ok(has_division)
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
