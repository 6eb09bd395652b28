//! Adds the blocks that a reducible graph lacks for normal form.

use smallvec::SmallVec;

use super::Cfg;
use super::irreducible::floating;
use crate::{Block, Edge, Exit, Function, Op, Ty};

/// Returns whether it added any.
pub(super) fn add_missing_blocks(func: &mut Function, cfg: &Cfg) -> bool {
    let before = func.blocks.len();
    let mut returns = SmallVec::<[Block; 4]>::new();
    for &block in &cfg.rpo {
        let preds = cfg.preds(block);
        let (entries, latches) =
            preds.split_at(preds.partition_point(|&p| !cfg.goes_back(p, block)));
        if latches.len() > 1 {
            funnel(func, latches, block);
        }
        let has_preheader = matches!(*entries, [only] if func.blocks[only].exit.edges().len() == 1);
        if !latches.is_empty() && !has_preheader {
            funnel(func, entries, block);
        }
        if let Exit::Return(_) = func.blocks[block].exit {
            returns.push(block);
        }
    }
    for &block in &cfg.rpo {
        if matches!(func.blocks[block].exit.edges(), [a, b] if a.to == b.to) {
            let between = func.new_block();
            let direct = Edge { to: between, args: SmallVec::new() };
            let edge = std::mem::replace(&mut func.blocks[block].exit.edges_mut()[0], direct);
            func.blocks[between].exit = Exit::Jump(edge);
        }
    }
    if returns.len() > 1 {
        merge_returns(func, &returns);
    }
    func.blocks.len() > before
}

/// Returns whether it moved any.
pub(super) fn move_latches_out_of_inner_loops(func: &mut Function, cfg: &Cfg) -> bool {
    let before = func.blocks.len();
    for this in cfg.loops().filter(|&this| cfg.loop_of(cfg[this].latch) != Some(this)) {
        funnel(func, &[cfg[this].latch], cfg[this].header);
    }
    func.blocks.len() > before
}

/// Sends the edges from `sources` to `target` through one new block.
fn funnel(func: &mut Function, sources: &[Block], target: Block) {
    let between = func.new_block();
    let args = if let [only] = *sources {
        let mut edges = func.blocks[only].exit.edges_mut().iter_mut();
        edges.find(|edge| edge.to == target).map(|edge| std::mem::take(&mut edge.args))
    } else {
        None
    };
    let args = args.unwrap_or_else(|| {
        (0..func.blocks[target].params.len())
            .map(|index| func.new_param(between, func[func.blocks[target].params[index]].ty))
            .collect()
    });
    for &source in sources {
        for edge in func.blocks[source].exit.edges_mut() {
            if edge.to == target {
                edge.to = between;
            }
        }
    }
    func.blocks[between].exit = Exit::Jump(Edge { to: target, args });
}

/// Returns whether it added any. None are needed if the last block returns, or no block does.
pub(super) fn add_exits_to_endless_loops(func: &mut Function, cfg: &Cfg) -> bool {
    let returns = |&&block: &&Block| matches!(func.blocks[block].exit, Exit::Return(_));
    let Some(&returning) = cfg.order().iter().rev().skip(1).find(returns) else {
        return false;
    };
    let results = func.blocks[returning].exit.uses().count();
    for this in cfg.loops() {
        let mut edges =
            cfg.loop_blocks(this).iter().flat_map(|&block| func.blocks[block].exit.edges());
        if cfg[this].parent.is_some() || edges.any(|edge| !cfg.loop_contains(this, edge.to)) {
            continue;
        }
        let (always, any) =
            (floating(func, Op::Const, Ty::BOOL, 1), floating(func, Op::Undef, Ty::B32, 0));
        let never = Edge { to: func.new_block(), args: SmallVec::new() };
        func.blocks[never.to].exit = Exit::Return(smallvec::smallvec![any; results]);
        let exit = &mut func.blocks[cfg[this].latch].exit;
        *exit = Exit::Branch(always, [exit.edges()[0].clone(), never]);
    }
    true
}

fn merge_returns(func: &mut Function, returns: &[Block]) {
    let last = func.new_block();
    let results = func.blocks[returns[0]].exit.uses().count();
    let params = (0..results).map(|_| func.new_param(last, Ty::B32)).collect();
    func.blocks[last].exit = Exit::Return(params);
    for &block in returns {
        let args = func.blocks[block].exit.uses().collect();
        func.blocks[block].exit = Exit::Jump(Edge { to: last, args });
    }
}
