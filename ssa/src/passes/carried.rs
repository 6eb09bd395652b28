//! Keeps in a register what a loop loads from and stores to one address in every iteration.

use smallvec::SmallVec;

use super::alias::Location;
use super::induction::is_invariant;
use super::rewrite::Rewriter;
use super::trip_count::only_exit;
use crate::{Block, Cfg, Edge, Effect, Exit, Function, Loop, Op, Value};

/// Larger loops are left alone, which bounds the time.
const MAX_BLOCKS: usize = 16;
const MAX_ACCESSES: usize = 64;

/// Returns whether it changed any loop, which may add blocks.
pub(super) fn run(func: &mut Function, cfg: &Cfg, rewriter: &mut Rewriter) -> bool {
    let mut any = false;
    for this in cfg
        .loops()
        .filter(|&this| cfg.loop_blocks(this).len() <= MAX_BLOCKS)
    {
        let is_fixed_store = |&value: &Value| {
            func[value].op == Op::Store && is_invariant(func, cfg, this, func[value].arg(0))
        };
        let stores: SmallVec<[Value; 8]> = func.blocks[cfg[this].latch]
            .nodes
            .iter()
            .copied()
            .filter(is_fixed_store)
            .collect();
        let Some(accesses) = (!stores.is_empty())
            .then(|| plain_accesses(func, cfg, this))
            .flatten()
        else {
            continue;
        };
        let mut after = None;
        for store in stores {
            let stored = Location::of(func, store);
            let others = accesses
                .iter()
                .filter(|(value, location)| *value != store && location.may_overlap(&stored));
            let load = match *others.take(2).collect::<SmallVec<[_; 2]>>() {
                [] => None,
                [&(load, loaded)]
                    if reads_previous(func, cfg, this, load, store) && loaded.is_same(&stored) =>
                {
                    Some(load)
                }
                _ => continue,
            };
            if let Some(load) = load {
                carry(func, cfg, this, load, store);
                rewriter.touch(load);
            }
            let after = *after.get_or_insert_with(|| split_exit(func, cfg, this));
            move_node(func, store, after);
            any = true;
        }
    }
    any
}

/// The loads and stores of an innermost loop that leaves only from its latch, if it has no other effect.
fn plain_accesses(func: &Function, cfg: &Cfg, this: Loop) -> Option<Vec<(Value, Location)>> {
    let blocks = cfg.loop_blocks(this);
    if blocks.iter().any(|&block| cfg.loop_of(block) != Some(this))
        || only_exit(func, cfg, this)? != cfg[this].latch
    {
        return None;
    }
    let nodes = blocks.iter().flat_map(|&block| &func.blocks[block].nodes);
    let accesses = nodes
        .filter(|&&value| func.effect(value) >= Effect::Reads)
        .enumerate()
        .map(|(count, &value)| {
            let is_plain =
                matches!(func[value].op, Op::Load | Op::Store) && func[value].access().is_plain();
            (is_plain && count < MAX_ACCESSES).then(|| (value, Location::of(func, value)))
        });
    accesses.collect()
}

/// Whether a load of whole dwords runs in every iteration, before the store.
fn reads_previous(func: &Function, cfg: &Cfg, this: Loop, load: Value, store: Value) -> bool {
    let node = &func[load];
    let mut nodes = func.blocks[node.block].nodes.iter();
    node.op == Op::Load
        && node.access().bytes >= 4
        && node.ty.dwords() <= 4
        && is_invariant(func, cfg, this, node.arg(0))
        && cfg.dominates(node.block, cfg[this].latch)
        && nodes.find(|&&value| value == load || value == store) == Some(&load)
}

/// Loads once before the loop, and passes the stored value round.
fn carry(func: &mut Function, cfg: &Cfg, this: Loop, load: Value, store: Value) {
    let (data, node, stored) = (cfg[this], func[load], func[store].arg(1));
    let first = func.new_node(
        Op::Load,
        node.ty,
        &[node.arg(0)],
        node.imm,
        data.preheader,
        node.loc,
    );
    func.blocks[data.preheader].nodes.push(first);
    func.edge_mut(data.preheader, data.header).args.push(first);
    func.edge_mut(data.latch, data.header).args.push(stored);
    let param = func.new_param(data.header, node.ty);
    func.rewrite(load, Op::Extract, &[param], 0);
}

/// Makes a block on the edge out of the loop.
fn split_exit(func: &mut Function, cfg: &Cfg, this: Loop) -> Block {
    let between = func.new_block();
    let edges = func.blocks[cfg[this].latch].exit.edges_mut();
    let out = &mut edges[usize::from(edges[0].to == cfg[this].header)];
    func.blocks[between].exit = Exit::Jump(std::mem::replace(out, Edge::new(between, &[])));
    between
}

fn move_node(func: &mut Function, value: Value, to: Block) {
    let from = std::mem::replace(&mut func.nodes[value].block, to);
    func.blocks[from].nodes.retain(|&other| other != value);
    func.blocks[to].nodes.push(value);
}
