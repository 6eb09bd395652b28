//! Joins block parameters that are only ever used side by side, such as a matrix accumulator's
//! dwords, so that the tuple stays in place around a loop.

use smallvec::SmallVec;
use wavelift_isa::Target;

use super::rewrite::Rewriter;
use crate::{Block, Builder, Cfg, Function, Op, Ty, Value};

/// Returns whether it joined any. Simplification then removes the packing and unpacking.
pub(super) fn run(func: &mut Function, target: Target, cfg: &Cfg, rewriter: &mut Rewriter) -> bool {
    let mut packs = Vec::new();
    for &block in cfg.order().iter().filter(|&&block| cfg.loop_of(block).is_some()) {
        packs.extend(func.blocks[block].nodes.iter().filter(|&&value| packs_params(func, value)));
    }
    let b = &mut Builder::for_sweep(func, target, cfg);
    let mut changed = Vec::new();
    while let Some(pack) = packs.pop() {
        if packs_params(b.func, pack) && is_made_whole(b.func, cfg, pack) {
            changed.push(join(b, cfg, rewriter, pack, &mut packs));
        }
    }
    changed.sort_unstable();
    changed.dedup();
    changed.iter().for_each(|&block| remove_joined(b.func, cfg, block));
    !changed.is_empty()
}

/// Whether a node packs distinct dword parameters of one block.
#[inline]
fn packs_params(func: &Function, value: Value) -> bool {
    let parts = func.args(value);
    let is_part = |(index, &part): (usize, &Value)| {
        let node = &func[part];
        (node.op, node.ty) == (Op::Param, Ty::B32)
            && node.block == func[parts[0]].block
            && !parts[..index].contains(&part)
    };
    func[value].op == Op::Pack
        && parts.iter().enumerate().all(is_part)
        && func[parts[0]].block != Block::ENTRY
}

/// Whether the last predecessor, which is a header's latch, has the tuple in one piece.
fn is_made_whole(func: &Function, cfg: &Cfg, pack: Value) -> bool {
    let parts = func.args(pack);
    let block = func[parts[0]].block;
    cfg.preds(block).iter().rev().take(2).any(|&pred| {
        let arg = |part: Value| &func[func.edge(pred, block).args[func[part].imm as usize]];
        let first = arg(parts[0]);
        parts.iter().enumerate().all(|(index, &part)| match (first.op, arg(part).op) {
            (Op::Extract, Op::Extract) => {
                arg(part).arg(0) == first.arg(0) && arg(part).imm == first.imm + index as u64
            }
            (Op::Param, Op::Param) => arg(part).block == first.block,
            _ => false,
        })
    })
}

/// Adds one parameter for the tuple, and turns the parts into extracts of it.
fn join(
    b: &mut Builder,
    cfg: &Cfg,
    rewriter: &mut Rewriter,
    pack: Value,
    packs: &mut Vec<Value>,
) -> Block {
    let parts = SmallVec::<[Value; 16]>::from_slice(b.func.args(pack));
    let (block, ty, loc) = (b.func[parts[0]].block, b.ty(pack), b.func[pack].loc);
    for &pred in cfg.preds(block) {
        let edge = b.func.edge(pred, block);
        let args: SmallVec<[Value; 16]> =
            parts.iter().map(|&part| edge.args[b.func[part].imm as usize]).collect();
        let whole = b.func.new_node(Op::Pack, ty, &args, 0, pred, loc);
        b.func.blocks[pred].nodes.push(whole);
        b.func.edge_mut(pred, block).args.push(whole);
        rewriter.touch(whole);
        packs.push(whole);
    }
    let whole = b.param(block, ty);
    for (index, &part) in parts.iter().enumerate() {
        b.func.rewrite(part, Op::Extract, &[whole], index as u64);
        rewriter.touch(part);
    }
    block
}

/// Moves the parameters that have become extracts to the start of the block.
fn remove_joined(func: &mut Function, cfg: &Cfg, block: Block) {
    let is_param = |func: &Function, value: Value| func[value].op == Op::Param;
    let data = &func.blocks[block];
    let extracts: Vec<_> =
        data.params.iter().copied().filter(|&param| !is_param(func, param)).collect();
    func.blocks[block].nodes.splice(..0, extracts);
    func.retain_params(block, cfg.preds(block), is_param);
}
