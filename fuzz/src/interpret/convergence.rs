//! Which work-items run a barrier or a cross-lane intrinsic together, and what they get from it.

use cranelift_codegen::dominator_tree::DominatorTree;
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::flowgraph::ControlFlowGraph;
use cranelift_codegen::ir::{Block, Function, Type};

use super::bits::signed;

/// A reducible function's loops, and an order of its blocks.
#[derive(Default)]
pub struct Nesting {
    /// The place of each block in reverse postorder.
    places: SecondaryMap<Block, u32>,
    /// The places of the headers of the loops around each block, outermost first.
    headers: SecondaryMap<Block, Vec<u32>>,
}

/// How far a call has got: a header's place and an iteration for each loop that it is in, and then
/// the block's place and the instructions run in it. Work-items meet where these are equal, and
/// those with the least go first.
pub type Progress = Vec<(u32, u32)>;

impl Nesting {
    pub fn new(function: &Function) -> Self {
        let graph = ControlFlowGraph::with_function(function);
        let tree = DominatorTree::with_function(function, &graph);
        // Cranelift's `LoopAnalysis` allocates without end on some of these graphs.
        let mut nesting = Self::default();
        let predecessors = |block| {
            graph.pred_iter(block).map(|edge| edge.block).filter(|&from| tree.is_reachable(from))
        };
        for (place, &header) in (0..).zip(tree.cfg_postorder().iter().rev()) {
            nesting.places[header] = place;
            let mut inside: Vec<_> =
                predecessors(header).filter(|&latch| tree.block_dominates(header, latch)).collect();
            while let Some(block) = inside.pop() {
                if nesting.headers[block].last() != Some(&place) {
                    nesting.headers[block].push(place);
                    inside.extend(predecessors(block).filter(|_| block != header));
                }
            }
        }
        nesting
    }

    pub fn enter(&self, block: Block, progress: &mut Progress) {
        let (place, headers) = (self.places[block], &self.headers[block]);
        progress.pop();
        let kept = progress.iter().zip(headers).take_while(|(old, new)| old.0 == **new).count();
        progress.truncate(kept);
        if let Some((_, iteration)) = progress.last_mut().filter(|last| last.0 == place) {
            *iteration += 1;
        }
        progress.extend(headers[kept..].iter().chain([&place]).map(|&place| (place, 0)));
    }
}

/// What a cross-lane intrinsic gives to `lane`. `active` has each active lane with its operand.
pub fn cross_lane(name: &str, ty: Type, active: &[(u32, u128)], lane: u32) -> u128 {
    let set = || active.iter().filter(|(_, value)| *value != 0);
    match name {
        "amdgcn_readfirstlane" => return active[0].1,
        "gpu_wave_any" => return (set().count() > 0).into(),
        "gpu_wave_all" => return (set().count() == active.len()).into(),
        "gpu_wave_ballot" => return set().map(|(lane, _)| 1 << lane).sum(),
        _ => {}
    }
    let (family, operation) =
        name.rsplit_once('_').expect("a reduction or scan names its operation");
    let included = active.iter().filter(|(other, _)| family == "gpu_wave_reduce" || *other <= lane);
    let combine = |a: u128, b: u128| match operation {
        "add" => a.wrapping_add(b),
        "and" => a & b,
        "or" => a | b,
        "xor" => a ^ b,
        "umin" => a.min(b),
        "umax" => a.max(b),
        "smin" => signed(ty, a).min(signed(ty, b)) as u128,
        "smax" => signed(ty, a).max(signed(ty, b)) as u128,
        _ => panic!("the interpreter lacks %{name}"),
    };
    included.map(|(_, value)| *value).reduce(combine).expect("the lane itself is active")
}
