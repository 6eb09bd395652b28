//! Makes values travel as block arguments, so that edges can be rerouted whatever dominates what.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;

use super::irreducible::Preds;
use crate::{Block, Function, Value};

/// Each value that one of `sources` defines becomes a parameter of every block that it is live into.
pub(super) fn pass_along_edges(
    func: &mut Function,
    preds: &Preds,
    sources: impl Iterator<Item = Block>,
) {
    let mut is_source = SecondaryMap::<Block, bool>::new();
    sources.for_each(|block| is_source[block] = true);
    let reached: Vec<Block> =
        func.blocks.keys().filter(|&block| !preds[block].is_empty()).collect();

    let mut live_in: Vec<(Block, Value)> = Vec::new();
    for &block in &reached {
        let data = &func.blocks[block];
        let uses =
            data.nodes.iter().flat_map(|&node| func.args(node)).copied().chain(data.exit.uses());
        live_in
            .extend(uses.filter(|&value| is_source[func[value].block]).map(|value| (block, value)));
    }
    // Each new parameter, by the block that has it and the value that it stands for.
    let mut params = BTreeMap::new();
    while let Some((block, value)) = live_in.pop() {
        if func[value].block == block || params.contains_key(&(block, value)) {
            continue;
        }
        params.insert((block, value), func.new_param(block, func[value].ty));
        let position = func.blocks[block].params.len() - 1;
        for &pred in &preds[block] {
            let edges = func.blocks[pred].exit.edges_mut().iter_mut();
            edges
                .filter(|edge| edge.to == block && edge.args.len() == position)
                .for_each(|edge| edge.args.push(value));
            live_in.push((pred, value));
        }
    }

    for block in reached {
        let local = |value| params.get(&(block, value)).copied().unwrap_or(value);
        for index in 0..func.blocks[block].nodes.len() {
            let node = func.blocks[block].nodes[index];
            func.args_mut(node).iter_mut().for_each(|arg| *arg = local(*arg));
        }
        func.blocks[block].exit.map_uses(local);
    }
}
