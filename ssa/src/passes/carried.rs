//! Keeps in a register what a loop loads from and stores to one address.
//!
//! The location gets a stack slot as its stand-in, which the next promotion of slots turns into
//! values. Stores stay where they are unless every iteration makes one, since memory that the
//! program does not write may be another work-item's.

use super::alias::Location;
use super::induction::is_invariant;
use super::trip_count::only_exit;
use crate::{
    Access, Block, Cfg, Edge, Effect, Exit, Function, Loop, Node, Op, Space, StackSlot, Ty, Value,
};

/// Larger loops are left alone, which bounds the time.
const MAX_BLOCKS: usize = 32;
const MAX_ACCESSES: usize = 64;
const MAX_ADDRESS_DEPTH: u32 = 6;
/// Each location holds registers around the loop.
const MAX_DWORDS: usize = 16;

/// Returns whether it changed any loop, which may add blocks.
pub(super) fn run(func: &mut Function, cfg: &Cfg) -> bool {
    let before = func.slots.len();
    // A stand-in that stayed in memory would only cost. The blocks added here lower the capacity.
    let in_use: usize = func.slots.iter().map(|slot| slot.bytes.div_ceil(4) as usize).sum();
    let mut room = (super::slots::capacity(cfg) / 2).saturating_sub(in_use);
    for this in cfg.loops().filter(|&this| cfg.loop_blocks(this).len() <= MAX_BLOCKS) {
        let Some(accesses) = plain_accesses(func, cfg, this) else {
            continue;
        };
        let (mut after, mut dwords) = (None, 0);
        for &(store, stored) in &accesses {
            let node = &func[store];
            let size = usize::from(stored.access.ty().dwords());
            let is_candidate = node.op == Op::Store
                && node.access().space != Space::Private
                && stored.access.bytes >= 4;
            if !is_candidate
                || dwords + size > MAX_DWORDS.min(room)
                || !is_fixed(func, cfg, this, node.arg(0), MAX_ADDRESS_DEPTH)
            {
                continue;
            }
            let group = accesses.iter().filter(|(_, other)| other.may_overlap(&stored));
            let always_runs = |value: Value| cfg.dominates(func[value].block, cfg[this].latch);
            let members: Vec<Value> = group.clone().map(|member| member.0).collect();
            let mut stores = members.iter().filter(|&&member| func[member].op == Op::Store);
            let is_first = stores.clone().next() == Some(&store);
            if is_first
                && group.clone().all(|(_, other)| other.is_same(&stored))
                && members.iter().any(|&member| always_runs(member))
            {
                let sinks = stores.any(|&store| always_runs(store));
                let after =
                    sinks.then(|| *after.get_or_insert_with(|| split_exit(func, cfg, this)));
                stand_in(func, cfg, this, store, &members, after);
                dwords += size;
            }
        }
        room -= dwords;
    }
    func.slots.len() != before
}

/// The loads and stores of an innermost loop that leaves only from its latch, if it has no other
/// effect.
fn plain_accesses(func: &Function, cfg: &Cfg, this: Loop) -> Option<Vec<(Value, Location)>> {
    let blocks = cfg.loop_blocks(this);
    let nodes = blocks.iter().flat_map(|&block| &func.blocks[block].nodes);
    let is_fixed_store = |&value: &Value| {
        func[value].op == Op::Store
            && is_fixed(func, cfg, this, func[value].arg(0), MAX_ADDRESS_DEPTH)
    };
    if blocks.iter().any(|&block| cfg.loop_of(block) != Some(this))
        || only_exit(func, cfg, this)? != cfg[this].latch
        || !nodes.clone().any(is_fixed_store)
    {
        return None;
    }
    let accesses = nodes.filter(|&&value| func.effect(value) >= Effect::Reads).enumerate().map(
        |(count, &value)| {
            let is_plain =
                matches!(func[value].op, Op::Load | Op::Store) && func[value].access().is_plain();
            (is_plain && count < MAX_ACCESSES).then(|| (value, Location::of(func, value)))
        },
    );
    accesses.collect()
}

/// Whether a value is the same in every iteration.
fn is_fixed(func: &Function, cfg: &Cfg, this: Loop, value: Value, depth: u32) -> bool {
    let node = &func[value];
    is_invariant(func, cfg, this, value)
        || depth > 0
            && node.op != Op::Param
            && node.effect == Effect::Pure
            && node.short_args().is_some()
            && func.args(value).iter().all(|&arg| is_fixed(func, cfg, this, arg, depth - 1))
}

/// Moves a fixed value's computation to the preheader.
fn hoist(func: &mut Function, cfg: &Cfg, this: Loop, value: Value) {
    if is_invariant(func, cfg, this, value) {
        return;
    }
    (0..func.args(value).len()).for_each(|index| hoist(func, cfg, this, func[value].arg(index)));
    let from = std::mem::replace(&mut func.nodes[value].block, cfg[this].preheader);
    func.blocks[from].nodes.retain(|&other| other != value);
    func.blocks[cfg[this].preheader].nodes.push(value);
}

/// Sends the accesses of one location to a new slot. With `after`, memory is written only there.
fn stand_in(
    func: &mut Function,
    cfg: &Cfg,
    this: Loop,
    store: Value,
    members: &[Value],
    after: Option<Block>,
) {
    let (node, preheader) = (func[store], cfg[this].preheader);
    let (address, ty) = (node.arg(0), node.access().ty());
    let private = Access::new(Space::Private, node.access().bytes, 2).to_bits();
    let append = |func: &mut Function, block, op, ty, args: &[Value], imm| {
        let value = func.new_node(op, ty, args, imm, block, node.loc);
        func.blocks[block].nodes.push(value);
        value
    };
    hoist(func, cfg, this, address);
    let slot = append(func, preheader, Op::StackAddress, Ty::B32, &[], func.slots.len() as u64);
    func.slots.push(StackSlot { bytes: node.access().bytes.into(), align: 4 });
    let first = append(func, preheader, Op::Load, ty, &[address], node.imm);
    append(func, preheader, Op::Store, Ty::VOID, &[slot, first], private);
    for &member in members {
        let Node { op, block, .. } = func[member];
        if op == Op::Load {
            func.rewrite(member, Op::Load, &[slot], private);
        } else if after.is_some() {
            func.rewrite(member, Op::Store, &[slot, func[member].arg(1)], private);
        } else {
            let copy = func.new_node(
                Op::Store,
                Ty::VOID,
                &[slot, func[member].arg(1)],
                private,
                block,
                node.loc,
            );
            let nodes = &mut func.blocks[block].nodes;
            nodes.insert(nodes.iter().take_while(|&&other| other != member).count(), copy);
        }
    }
    if let Some(after) = after {
        let last = append(func, after, Op::Load, ty, &[slot], private);
        append(func, after, Op::Store, Ty::VOID, &[address, last], node.imm);
    }
}

/// Makes a block on the edge out of the loop.
fn split_exit(func: &mut Function, cfg: &Cfg, this: Loop) -> Block {
    let between = func.new_block();
    let edges = func.blocks[cfg[this].latch].exit.edges_mut();
    let out = &mut edges[usize::from(edges[0].to == cfg[this].header)];
    func.blocks[between].exit = Exit::Jump(std::mem::replace(out, Edge::new(between, &[])));
    between
}
