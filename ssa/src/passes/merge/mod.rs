//! Merges neighbouring loads, and then stores, within each block, and drops stores that are
//! overwritten before anything can read them.
//!
//! A merged load takes the place of the first of its parts, and a merged store that of the last.

mod group;

use wavelift_isa::Target;

use self::group::{Group, Member};
use super::alias::Location;
use super::rank::Ranks;
use super::rewrite::Rewriter;
use crate::{Block, Builder, Cfg, Effect, Function, Op, Space, Value};

/// An access moves past at most this many others that might have stopped it.
const MAX_CROSSED: usize = 64;

/// Nodes to list just before the one at a position, or in its place.
#[derive(Clone, Copy)]
struct Edit {
    position: u32,
    /// Where they are in the list of new nodes.
    start: u32,
    end: u32,
    replaces: bool,
}

#[derive(Default)]
pub(super) struct Merge {
    members: Vec<Member>,
    /// The accesses passed so far that another might conflict with, and their positions.
    passed: Vec<(u32, Location)>,
    old_nodes: Vec<Value>,
    new_nodes: Vec<Value>,
    edits: Vec<Edit>,
}

impl Merge {
    /// Merged loads become extracts in place, which the next sweep folds.
    pub fn run(
        &mut self,
        func: &mut Function,
        target: Target,
        cfg: &Cfg,
        ranks: &mut Ranks,
        rewriter: &mut Rewriter,
    ) {
        let b = &mut Builder::for_sweep(func, target, cfg);
        for &block in cfg.order() {
            for op in [Op::Load, Op::Store] {
                let may_have_stores = self.find_members(b.func, block, op);
                if self.members.len() > 1 || !self.edits.is_empty() {
                    self.merge_block(b, cfg, ranks, rewriter, block);
                }
                if !may_have_stores {
                    break;
                }
            }
        }
    }

    /// Lists the accesses of one kind, each with the nearest position that it cannot pass. Returns
    /// whether the block has several stores.
    fn find_members(&mut self, func: &Function, block: Block, op: Op) -> bool {
        self.members.clear();
        self.edits.clear();
        self.passed.clear();
        let nodes = &func.blocks[block].nodes;
        let (mut wall, mut stores) = (u32::MAX, 0);
        for step in 0..nodes.len() {
            let position = if op == Op::Load { step } else { nodes.len() - 1 - step } as u32;
            let value = nodes[position as usize];
            let node = &func[value];
            if node.effect < Effect::Reads {
                continue;
            }
            if !matches!(node.op, Op::Load | Op::Store) || !node.access().is_plain() {
                if op == Op::Store || node.effect == Effect::Writes {
                    wall = position;
                    self.passed.clear();
                }
                continue;
            }
            let location = Location::of(func, value);
            let access = location.access;
            if (op, node.op) == (Op::Store, Op::Store)
                && self.is_overwritten(func, nodes, &location)
            {
                self.edits.push(Edit { position, start: 0, end: 0, replaces: true });
                continue;
            }
            if node.op == op && access.space != Space::Flat {
                let limit = match access.invariant
                    && location.base == node.arg(0)
                    && func[location.base].is_floating()
                {
                    true => u32::MAX,
                    false => self.nearest_conflict(&location).unwrap_or(wall),
                };
                self.members.push(Member::new(func, value, position, limit));
            }
            stores += usize::from(node.op == Op::Store);
            if node.op == Op::Store || op == Op::Store && !access.invariant {
                if self.passed.len() == MAX_CROSSED {
                    wall = self.passed[MAX_CROSSED - 1].0;
                    self.passed.clear();
                }
                self.passed.push((position, location));
            }
        }
        stores > 1
    }

    /// Whether the next access that may touch a store's bytes is a store to the same ones.
    fn is_overwritten(&self, func: &Function, nodes: &[Value], location: &Location) -> bool {
        let mut later = self.passed.iter().rev();
        let next = later.find(|(position, other)| match func[nodes[*position as usize]].op {
            Op::Store => other.is_same(location),
            _ => other.may_overlap(location),
        });
        next.is_some_and(|&(position, _)| func[nodes[position as usize]].op == Op::Store)
    }

    fn nearest_conflict(&self, location: &Location) -> Option<u32> {
        let mut candidates = self.passed.iter().rev().take_while(|_| !location.access.invariant);
        candidates.find(|(_, other)| other.may_overlap(location)).map(|&(position, _)| position)
    }

    fn merge_block(
        &mut self,
        b: &mut Builder,
        cfg: &Cfg,
        ranks: &mut Ranks,
        rewriter: &mut Rewriter,
        block: Block,
    ) {
        self.members.sort_unstable_by_key(Member::order);
        self.old_nodes.clear();
        self.old_nodes.append(&mut b.func.blocks[block].nodes);
        b.switch_to(block);
        for members in
            self.members.chunk_by_mut(Member::is_with).filter(|members| members.len() > 1)
        {
            let diverges = ranks.get(b.func, cfg, members[0].base).diverges;
            Group { b, edits: &mut self.edits, rewriter, in_loop: cfg.loop_of(block).is_some() }
                .merge(members, diverges);
        }
        let nodes = &mut b.func.blocks[block].nodes;
        self.new_nodes.clear();
        self.new_nodes.append(nodes);
        self.edits.sort_by_key(|edit| edit.position);
        let mut next = 0;
        for edit in &self.edits {
            let position = edit.position as usize;
            nodes.extend_from_slice(&self.old_nodes[next.min(position)..position]);
            nodes.extend_from_slice(&self.new_nodes[edit.start as usize..edit.end as usize]);
            next = next.max(position + usize::from(edit.replaces));
        }
        nodes.extend_from_slice(&self.old_nodes[next..]);
    }
}
