//! Unrolls short loops whose trip count is a constant.

use super::clone::Cloner;
use super::induction::Induction;
use super::rewrite::Rewriter;
use crate::fold::evaluate;
use crate::{Block, Cfg, Exit, Function, Loop, Op, Space};

/// The most nodes that a loop may unroll to.
const MAX_SIZE: usize = 320;
/// The same if it accesses LDS, where constant offsets let accesses pair up.
const MAX_SIZE_WITH_LDS: usize = 1000;
/// The same if it accesses the stack, which constant indices move into registers.
const MAX_SIZE_WITH_STACK: usize = 2500;
const MAX_TRIPS: usize = 128;

/// Unrolls innermost loops, adding at most `budget` nodes. Returns whether it did any.
pub(super) fn run(
    func: &mut Function,
    cfg: &Cfg,
    cloner: &mut Cloner,
    rewriter: &mut Rewriter,
    budget: &mut usize,
) -> bool {
    let before = *budget;
    for this in cfg.loops() {
        let Some(exiting) = only_exit(func, cfg, this) else {
            continue;
        };
        let Some(repeats) = count_repeats(func, cfg, this, exiting) else {
            continue;
        };
        let (size, limit) = measure(func, cfg, this);
        let growth = size
            * (repeats + usize::from(exiting != cfg[this].header || exiting == cfg[this].latch));
        if growth <= limit && growth < *budget {
            *budget -= growth + 1;
            unroll(func, cfg, cloner, rewriter, this, exiting, repeats);
        }
    }
    *budget != before
}

/// The one block that leaves an innermost loop.
fn only_exit(func: &Function, cfg: &Cfg, this: Loop) -> Option<Block> {
    let mut exiting = None;
    for &block in cfg.loop_blocks(this) {
        let leaves = func.blocks[block]
            .exit
            .edges()
            .iter()
            .any(|edge| !cfg.loop_contains(this, edge.to));
        if cfg.loop_of(block) != Some(this) || leaves && exiting.replace(block).is_some() {
            return None;
        }
    }
    exiting
}

/// How often the back edge is taken.
fn count_repeats(func: &Function, cfg: &Cfg, this: Loop, exiting: Block) -> Option<usize> {
    (0..func.blocks[cfg[this].header].params.len()).find_map(|index| {
        let counter = Induction::find(func, cfg, this, index)?;
        let (start, step) = (func.constant(counter.start)?, func.constant(counter.step)?);
        let guard = counter
            .guards(func, cfg, this)
            .find(|guard| guard.block == exiting)?;
        let (bound, ty) = (func.constant(guard.bound)?, func[counter.param].ty);
        (0..=MAX_TRIPS).find(|&trip| {
            let steps = trip as u64 + u64::from(guard.tests_next);
            let tested = start.wrapping_add(step.wrapping_mul(steps)) & ty.mask();
            evaluate(
                Op::Icmp,
                ty,
                [tested, bound, 0],
                guard.condition as u64,
                false,
            ) == Some(0)
        })
    })
}

/// The size of one iteration without its counting, and the limit for all together.
fn measure(func: &Function, cfg: &Cfg, this: Loop) -> (usize, usize) {
    let (mut size, mut limit) = (0, MAX_SIZE);
    for &block in cfg.loop_blocks(this) {
        size += 1 + func.blocks[block].params.len() / 8;
        for node in func.blocks[block].nodes.iter().map(|&value| &func[value]) {
            size += match node.op {
                Op::Pack | Op::Extract => 0,
                Op::Call => 16,
                _ => 1,
            };
            match node.op.is_access().then(|| node.access().space) {
                Some(Space::Lds) => limit = limit.max(MAX_SIZE_WITH_LDS),
                Some(Space::Private) if func[node.arg(0)].op != Op::StackAddress => {
                    limit = MAX_SIZE_WITH_STACK
                }
                _ => {}
            }
        }
    }
    (size.saturating_sub(3).max(1), limit)
}

/// Puts copies before the loop, whose own blocks become the last iteration. So whatever follows
/// goes on using the same values.
fn unroll(
    func: &mut Function,
    cfg: &Cfg,
    cloner: &mut Cloner,
    rewriter: &mut Rewriter,
    this: Loop,
    exiting: Block,
    repeats: usize,
) {
    let (header, blocks) = (cfg[this].header, cfg.loop_blocks(this));
    let edges = func.blocks[exiting].exit.edges();
    let stays = usize::from(!cfg.loop_contains(this, edges[0].to));
    let (staying, leaving) = (edges[stays].clone(), edges[1 - stays].clone());
    func.blocks[exiting].exit = Exit::Jump(staying);
    let mut previous = cfg[this].preheader;
    for _ in 0..repeats {
        let first = cloner.copy(func, rewriter, blocks);
        func.edge_mut(previous, header).to = first;
        previous = Block::from_u32(first.as_u32() + blocks.len() as u32 - 1);
    }
    func.blocks[exiting].exit = Exit::Jump(leaving);
}
