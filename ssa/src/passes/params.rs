//! Simplifies a block's parameters, once the sweep has been through its forward predecessors.

use super::induction::Induction;
use super::rewrite::Rewriter;
use crate::{Block, Builder, Cfg, Function, IntCond, KnownBits, Loop, Op, Ty, Value};

/// How far back through parameters a value is followed to show that it is 0 or 1.
const MAX_FLAG_DEPTH: u32 = 3;
/// Blocks with more predecessors than this end that search.
const MAX_FLAG_PREDS: usize = 4;

/// Replaces the parameters that always have one value, learns the bits of the others, and gives
/// them the narrowest type that holds them. `preds` are the predecessors that still lead here.
pub(super) fn simplify(
    b: &mut Builder,
    cfg: &Cfg,
    rewriter: &mut Rewriter,
    block: Block,
    preds: &[Block],
) {
    let heads = cfg.loop_headed_by(block);
    let forward_preds = if heads.is_some() { &preds[..1] } else { preds };
    for index in 0..b.func.blocks[block].params.len() {
        let param = b.func.blocks[block].params[index];
        let mut incoming = forward_preds.iter().map(|&pred| b.func.edge(pred, block).args[index]);
        let Some(first) = incoming.next() else { return };
        let carried = heads.map(|this| b.func.edge(cfg[this].latch, block).args[index]);
        let is_kept = |carried| carried == param || rewriter.resolve(carried) == first;
        if incoming.clone().all(|arg| arg == first) && carried.is_none_or(is_kept) {
            rewriter.replace(param, first);
            continue;
        }
        if let Some(twin) = find_twin(b.func, block, preds, index) {
            rewriter.replace(param, rewriter.resolve(twin));
            continue;
        }
        let ty = b.ty(param);
        let entering =
            incoming.fold(b.known_bits(first), |known, arg| known.either(b.known_bits(arg)));
        let known = match heads {
            _ if ty != Ty::B32 && ty != Ty::B64 => continue,
            Some(this) => carried_bits(b.func, cfg, rewriter, this, index, entering),
            None => entering,
        };
        let old = b.known_bits(param);
        let known = KnownBits::new(
            ty,
            known.zeros | old.zeros,
            known.ones | old.ones,
            known.max.min(old.max),
        );
        if known != old {
            b.func.nodes[param].known = known;
            rewriter.touch(param);
        }
        if ty == Ty::B64 && known.fits(32) {
            let low = add_param(b, cfg, rewriter, param, preds, (Op::Extract, Ty::B32, 0));
            b.func.nodes[low].known = known;
            rewriter.replace(param, b.zext64(low));
        } else if ty == Ty::B32 && entering.max <= 1 && is_flag(b.func, cfg, block, preds, index) {
            let is_set =
                add_param(b, cfg, rewriter, param, preds, (Op::Icmp, Ty::BOOL, IntCond::Ne as u64));
            rewriter.replace(param, b.bool_to_int(is_set));
        }
    }
}

/// One of the last few parameters that receives the same arguments.
fn find_twin(func: &Function, block: Block, preds: &[Block], index: usize) -> Option<Value> {
    const REACH: usize = 4;
    let last = &func.edge(*preds.last()?, block).args;
    let is_twin = |&other: &usize| {
        last[other] == last[index]
            && preds.iter().all(|&pred| {
                func.edge(pred, block).args[other] == func.edge(pred, block).args[index]
            })
    };
    (index.saturating_sub(REACH)..index).find(is_twin).map(|other| func.blocks[block].params[other])
}

fn carried_bits(
    func: &Function,
    cfg: &Cfg,
    rewriter: &Rewriter,
    of: Loop,
    index: usize,
    entering: KnownBits,
) -> KnownBits {
    let known = |value| func.known_bits(rewriter.resolve(value));
    if let Some(induction) = Induction::find(func, cfg, of, index) {
        return induction.known_bits(func, cfg, of, known);
    }
    let param = func.blocks[cfg[of].header].params[index];
    let carried = func.edge(cfg[of].latch, cfg[of].header).args[index];
    if func[carried].op == Op::Ushr && func[carried].arg(0) == param {
        return KnownBits::bounded(func[param].ty, 0, entering.max);
    }
    entering.either(known(carried))
}

/// Whether every argument is a boolean in a dword, and some are made from conditions.
fn is_flag(func: &Function, cfg: &Cfg, block: Block, preds: &[Block], index: usize) -> bool {
    let param = func.blocks[block].params[index];
    let mut args = preds.iter().map(|&pred| func.edge(pred, block).args[index]);
    args.clone().any(|arg| func[arg].op != Op::Const)
        && args.all(|arg| is_boolean(func, cfg, arg, param, MAX_FLAG_DEPTH))
}

/// Whether a value is 0 or 1 if `assumed` is, and will turn into a condition for free.
fn is_boolean(func: &Function, cfg: &Cfg, value: Value, assumed: Value, depth: u32) -> bool {
    let node = &func[value];
    let follows = |value| depth > 0 && is_boolean(func, cfg, value, assumed, depth - 1);
    match node.op {
        _ if value == assumed => true,
        Op::Const => node.imm <= 1,
        Op::Select => {
            node.known.max <= 1
                && func[node.arg(1)].op == Op::Const
                && func[node.arg(2)].op == Op::Const
        }
        Op::And | Op::Or | Op::Xor => follows(node.arg(0)) && follows(node.arg(1)),
        Op::Param if node.block != Block::ENTRY => {
            let preds = cfg.preds(node.block);
            let index = node.imm as usize;
            let passes_boolean = |&pred: &Block| {
                let mut edges = func.blocks[pred].exit.edges().iter();
                let edge = edges.find(|edge| edge.to == node.block);
                edge.and_then(|edge| edge.args.get(index)).is_none_or(|&arg| follows(arg))
            };
            preds.len() <= MAX_FLAG_PREDS && preds.iter().all(passes_boolean)
        }
        _ => false,
    }
}

/// Adds a parameter that receives the arguments of `old`, converted. That one is left
/// for dead-code removal.
fn add_param(
    b: &mut Builder,
    cfg: &Cfg,
    rewriter: &mut Rewriter,
    old: Value,
    preds: &[Block],
    (op, ty, imm): (Op, Ty, u64),
) -> Value {
    let (block, index) = (b.func[old].block, b.func[old].imm as usize);
    let zero = b.const32(0);
    for &pred in preds {
        let args = [b.func.edge(pred, block).args[index], zero];
        let args = &args[..if op == Op::Icmp { 2 } else { 1 }];
        b.switch_to(block);
        let converted = if cfg.position(pred) < cfg.position(block) {
            b.switch_to(pred);
            b.emit(op, ty, args, imm)
        } else {
            let converted = b.func.new_node(op, ty, args, imm, pred, b.loc);
            rewriter.append_unvisited(b, pred, converted);
            converted
        };
        b.func.edge_mut(pred, block).args.push(converted);
    }
    b.switch_to(block);
    b.param(block, ty)
}
