//! One sweep in block order that does what the builder could not do without the whole graph:
//! numbers values across blocks, learns about parameters, folds what that changes, reuses what
//! memory is known to hold, and resolves branches.

use cranelift_entity::SecondaryMap;
use wavelift_isa::Target;

use super::loads::KnownMemory;
use super::offsets::Offsets;
use super::params;
use super::rewrite::Rewriter;
use crate::{Block, Builder, Cfg, Effect, Exit, Function, Op, Value};

/// What a sweep found.
#[derive(Clone, Copy, Default)]
pub(crate) struct Outcome {
    /// An edge is gone, so the graph must be analysed again.
    pub removed_edge: bool,
    /// A loop turned out not to change one of its parameters, which another sweep will replace.
    pub has_idle_param: bool,
    /// A division is left.
    pub has_division: bool,
}

/// The pass.
#[derive(Default)]
pub(crate) struct Simplify {
    memory: KnownMemory,
    offsets: Offsets,
    is_reached: SecondaryMap<Block, bool>,
    /// A condition's value in the blocks that a block dominates.
    decided: SecondaryMap<Value, Option<(Block, bool)>>,
    preds: Vec<Block>,
    outcome: Outcome,
}

impl Simplify {
    /// Applies and then clears `rewriter`'s replacements.
    pub fn run(
        &mut self,
        func: &mut Function,
        target: Target,
        cfg: &Cfg,
        rewriter: &mut Rewriter,
        expand_divisions: bool,
    ) -> Outcome {
        self.memory.clear();
        self.offsets.clear();
        self.is_reached.clear();
        self.is_reached[Block::ENTRY] = true;
        self.decided.clear();
        self.outcome = Outcome::default();
        let b = &mut Builder::for_numbering(func, target, cfg);
        for &block in cfg.order() {
            if !self.is_reached[block] {
                continue;
            }
            rewriter.take_nodes(b, block);
            self.enter(b, cfg, rewriter, block);
            rewriter.relist(b, |b, value, changed| {
                self.visit(b, cfg, value, changed, expand_divisions)
            });
            self.leave(b, cfg, rewriter, block);
        }
        rewriter.clear();
        self.outcome
    }

    fn enter(&mut self, b: &mut Builder, cfg: &Cfg, rewriter: &mut Rewriter, block: Block) {
        let is_header = cfg.loop_headed_by(block).is_some();
        let leads_here = |&&pred: &&Block| {
            self.is_reached[pred]
                && b.func.blocks[pred].exit.edges().iter().any(|edge| edge.to == block)
        };
        let preds = cfg.preds(block).iter().filter(|pred| is_header || leads_here(pred));
        self.preds.clear();
        self.preds.extend(preds);
        if is_header {
            self.memory.forget();
        }
        if let [pred] = *cfg.preds(block)
            && let Exit::Branch(condition, [then, _]) = &b.func.blocks[pred].exit
        {
            self.decided[*condition] = Some((block, then.to == block));
        }
        params::simplify(b, cfg, rewriter, block, &self.preds);
    }

    #[inline]
    fn visit(
        &mut self,
        b: &mut Builder,
        cfg: &Cfg,
        value: Value,
        changed: bool,
        expand: bool,
    ) -> Value {
        let op = b.func[value].op;
        if op.is_access() {
            self.offsets.extract(b, value);
        }
        match b.func.effect(value) {
            Effect::Pure if op.is_division() => {
                let folded = b.refold(value);
                self.outcome.has_division |= !expand;
                if expand { super::divisions::expand_within(b, folded) } else { folded }
            }
            Effect::Pure | Effect::Convergent if changed => b.refold(value),
            Effect::Pure => b.renumber(value),
            Effect::Reads if op == Op::Load => {
                self.memory.load(b, cfg, value).unwrap_or_else(|| b.list(value))
            }
            Effect::Convergent | Effect::Reads => b.list(value),
            Effect::Writes => {
                match op {
                    Op::TrapIf
                        if self.decide(b.func, cfg, b.block(), b.func[value].arg(0))
                            == Some(false) =>
                    {
                        return value;
                    }
                    Op::TrapIf => self.decided[b.func[value].arg(0)] = Some((b.block(), false)),
                    Op::Store if b.func[value].access().is_plain() => self.memory.store(b, value),
                    _ => self.memory.forget(),
                }
                b.list(value)
            }
        }
    }

    fn decide(&self, func: &Function, cfg: &Cfg, block: Block, condition: Value) -> Option<bool> {
        let decided = self.decided[condition].filter(|&(from, _)| cfg.dominates(from, block));
        func.constant(condition).map(|bits| bits != 0).or(decided.map(|(_, holds)| holds))
    }

    fn leave(&mut self, b: &mut Builder, cfg: &Cfg, rewriter: &Rewriter, block: Block) {
        if let Exit::Branch(condition, _) = b.func.blocks[block].exit {
            let inverse = b.unary(Op::Not, condition);
            let decided = self.decide(b.func, cfg, block, condition);
            let edges = b.func.blocks[block].exit.edges();
            let is_safe = |&taken: &usize| {
                keeps_loops(b.func, cfg, block, edges[taken].to, edges[1 - taken].to)
            };
            let taken = decided.map(|holds| usize::from(!holds)).filter(is_safe);
            let exit = &mut b.func.blocks[block].exit;
            let Exit::Branch(condition, edges) = exit else {
                return;
            };
            if let Some(taken) = taken {
                *exit = Exit::Jump(edges[taken].clone());
                self.outcome.removed_edge = true;
            } else if let Some(inverse) = inverse {
                *condition = inverse;
                edges.swap(0, 1);
            }
        }
        for edge in b.func.blocks[block].exit.edges() {
            self.is_reached[edge.to] = true;
            if cfg.position(edge.to) <= cfg.position(block) {
                let mut carried = b.func.blocks[edge.to].params.iter().zip(&edge.args);
                self.outcome.has_idle_param |=
                    carried.any(|(&param, &arg)| param == arg && rewriter.resolve(param) == param);
            }
        }
    }
}

/// Whether dropping an edge leaves every block in the loops that it was in, apart from a loop that
/// goes altogether. A block that fell out of its loop would be run by other groups of lanes.
fn keeps_loops(func: &Function, cfg: &Cfg, from: Block, kept: Block, dropped: Block) -> bool {
    let Some(this) = cfg.loop_of(from) else {
        return true;
    };
    if cfg.loop_contains(this, kept) {
        const MAX_BLOCKS: usize = 64;
        let Some(parent) = cfg[this].parent else {
            return true;
        };
        // The loop stays in its parent only while an exit leads there. Any may lie behind the
        // dropped edge, apart from those of the header and the latch.
        let edges = |&block: &Block| func.blocks[block].exit.edges();
        let ends = [cfg[this].header, cfg[this].latch];
        let always_leaves_to_parent = ends
            .iter()
            .flat_map(edges)
            .any(|edge| cfg.loop_contains(parent, edge.to) && !cfg.loop_contains(this, edge.to));
        let blocks = cfg.loop_blocks(this);
        let mut all_edges = blocks.iter().flat_map(edges);
        return always_leaves_to_parent && cfg.loop_contains(this, dropped)
            || blocks.len() <= MAX_BLOCKS
                && all_edges.all(|edge| cfg.loop_contains(parent, edge.to));
    }
    cfg.dominates(from, cfg[this].latch)
        && cfg[this].parent.is_none_or(|parent| cfg.loop_contains(parent, kept))
}
