//! Gives each cycle with several entries one header, without copying a block.
//!
//! An edge to an entry goes to a new header instead, with the entry's number, and a tree of
//! branches passes it on. Forward edges within the cycle stay, so that a lane can pass several
//! entries in one iteration. No block of the cycle dominated an entry, so SSA form is kept.
//!
//! A tangle would turn into loops nested as deep as it is long. It becomes one loop instead, whose
//! header takes every edge to a block with several predecessors.

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;
use wavelift_mir::SourceLoc;

use super::explicit_values::pass_along_edges;
use super::{Cfg, LoopsTooDeep, MAX_LOOP_DEPTH};
use crate::{Block, Edge, Exit, Function, IntCond, Op, Ty, Value};

/// A cycle is a tangle if it has more entries than this, or is inside so many irreducible cycles.
const MOST_ENTRIES: usize = 16;
const MOST_HEADERS: u32 = 3;

pub(super) fn make_reducible(func: &mut Function, cfg: &Cfg) -> Result<(), LoopsTooDeep> {
    let mut components = Components::default();
    let mut in_cycle = SecondaryMap::<Block, bool>::new();
    let mut preds = Preds::new();
    cfg.rpo.iter().for_each(|&block| preds[block] = cfg.preds(block).to_vec());
    let mut regions = vec![(cfg.rpo.clone(), 0, 0)];
    let mut tangles = Vec::new();
    while let Some((region, depth, headers)) = regions.pop() {
        for mut cycle in components.cycles(func, &region) {
            if depth >= MAX_LOOP_DEPTH {
                return Err(LoopsTooDeep);
            }
            cycle.sort_unstable_by_key(|&block| cfg.index(block));
            cycle.iter().for_each(|&block| in_cycle[block] = true);
            let is_entry = |block: &Block| preds[*block].iter().any(|&pred| !in_cycle[pred]);
            let entries: Vec<Block> = cycle.iter().copied().filter(is_entry).collect();
            let is_irreducible = entries.len() > 1;
            let is_tangle =
                entries.len() > MOST_ENTRIES || (is_irreducible && headers == MOST_HEADERS);
            if is_irreducible && !is_tangle {
                let stays = |from, to| in_cycle[from] && !cfg.goes_back(from, to);
                add_header(func, &mut preds, &entries, stays);
            }
            cycle.iter().for_each(|&block| in_cycle[block] = false);
            if is_tangle {
                tangles.push(cycle);
            } else {
                // The first block is now either the header, or entered only from it.
                regions.push((cycle.split_off(1), depth + 1, headers + u32::from(is_irreducible)));
            }
        }
    }
    if !tangles.is_empty() {
        pass_along_edges(func, &preds, tangles.iter().flatten().copied());
    }
    for mut tangle in tangles {
        tangle.retain(|&block| preds[block].len() > 1);
        add_header(func, &mut preds, &tangle, |_, _| false);
    }
    Ok(())
}

pub(super) type Preds = SecondaryMap<Block, Vec<Block>>;

/// Tarjan's strongly connected components, without recursion.
#[derive(Default)]
struct Components {
    state: SecondaryMap<Block, Visit>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Visit {
    #[default]
    Outside,
    Waiting,
    /// At this height of the stack.
    Open(usize),
}

impl Components {
    /// The components of `region` that have more than one block.
    fn cycles(&mut self, func: &Function, region: &[Block]) -> Vec<Vec<Block>> {
        region.iter().for_each(|&block| self.state[block] = Visit::Waiting);
        let (mut cycles, mut stack) = (Vec::new(), Vec::new());
        // A block, its next edge, and the lowest height that it reaches.
        let mut walk: Vec<(Block, usize, usize)> = Vec::new();
        for &root in region {
            let mut next = Some(root);
            loop {
                match (next.map(|block| (block, self.state[block])), walk.last_mut()) {
                    (Some((block, Visit::Waiting)), _) => {
                        self.state[block] = Visit::Open(stack.len());
                        walk.push((block, 0, stack.len()));
                        stack.push(block);
                    }
                    (Some((_, Visit::Open(height))), Some((_, _, low))) => *low = height.min(*low),
                    _ => {}
                }
                let Some((block, edge, low)) = walk.last_mut() else {
                    break;
                };
                next = func.blocks[*block].exit.edges().get(*edge).map(|edge| edge.to);
                *edge += 1;
                if next.is_some() {
                    continue;
                }
                let (block, low) = (*block, *low);
                walk.pop();
                if self.state[block] == Visit::Open(low) {
                    stack[low..].iter().for_each(|&done| self.state[done] = Visit::Outside);
                    if stack.len() - low > 1 {
                        cycles.push(stack[low..].to_vec());
                    }
                    stack.truncate(low);
                } else if let Some((_, _, above)) = walk.last_mut() {
                    *above = low.min(*above);
                }
            }
        }
        cycles
    }
}

pub(super) fn floating(func: &mut Function, op: Op, ty: Ty, imm: usize) -> Value {
    func.new_node(op, ty, &[], imm as u64, Block::ENTRY, SourceLoc::NONE)
}

fn add_header(
    func: &mut Function,
    preds: &mut Preds,
    entries: &[Block],
    stays: impl Fn(Block, Block) -> bool,
) {
    let header = func.new_block();
    let selector = func.new_param(header, Ty::B32);

    // Only one entry's arguments are in flight at a time, so entries share the parameters.
    let mut by_type: Vec<(Ty, Vec<usize>)> = Vec::new();
    let mut slots_of_entries = Vec::new();
    for &entry in entries {
        let mut taken = vec![0; by_type.len()];
        let mut slots = Vec::new();
        for param in func.blocks[entry].params.clone() {
            let ty = func[param].ty;
            let kind = by_type.iter().position(|&(known, _)| known == ty).unwrap_or_else(|| {
                by_type.push((ty, Vec::new()));
                taken.push(0);
                by_type.len() - 1
            });
            if taken[kind] == by_type[kind].1.len() {
                by_type[kind].1.push(func.blocks[header].params.len());
                func.new_param(header, ty);
            }
            slots.push(by_type[kind].1[taken[kind]]);
            taken[kind] += 1;
        }
        slots_of_entries.push(slots);
    }

    let params = func.blocks[header].params.clone();
    let unset: SmallVec<[Value; 4]> =
        params.iter().map(|&param| floating(func, Op::Undef, func[param].ty, 0)).collect();
    let (mut ways, mut sources) = (Vec::new(), Vec::new());
    for (number, (&entry, slots)) in entries.iter().zip(&slots_of_entries).enumerate() {
        let constant = floating(func, Op::Const, Ty::B32, number);
        for pred in preds[entry].extract_if(.., |&mut pred| !stays(pred, entry)) {
            sources.push(pred);
            for edge in func.blocks[pred].exit.edges_mut().iter_mut().filter(|e| e.to == entry) {
                let mut args = unset.clone();
                args[0] = constant;
                slots.iter().zip(&edge.args).for_each(|(&slot, &arg)| args[slot] = arg);
                *edge = Edge { to: header, args };
            }
        }
        ways.push((constant, Edge { to: entry, args: slots.iter().map(|&s| params[s]).collect() }));
    }
    preds[header] = sources;
    dispatch(func, header, selector, &ways);
    for block in (header.index()..func.blocks.len()).map(Block::new) {
        for edge in func.blocks[block].exit.edges() {
            preds[edge.to].push(block);
        }
    }
}

/// Ends `block` with a binary search for the way whose number is `selector`.
fn dispatch(func: &mut Function, block: Block, selector: Value, ways: &[(Value, Edge)]) {
    let (below, above) = ways.split_at(ways.len() / 2);
    let args = [selector, above[0].0];
    let less =
        func.new_node(Op::Icmp, Ty::BOOL, &args, IntCond::Ult as u64, block, SourceLoc::NONE);
    func.blocks[block].nodes.push(less);
    let edges = [below, above].map(|half| match half {
        [(_, edge)] => edge.clone(),
        _ => {
            let to = func.new_block();
            dispatch(func, to, selector, half);
            Edge { to, args: SmallVec::new() }
        }
    });
    func.blocks[block].exit = Exit::Branch(less, edges);
}
