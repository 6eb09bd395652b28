//! Copies blocks, for unrolling and rotating loops.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use smallvec::SmallVec;

use super::rewrite::Rewriter;
use crate::{Block, Function, Value};

#[derive(Default)]
pub(super) struct Cloner {
    values: SecondaryMap<Value, PackedOption<Value>>,
    blocks: SecondaryMap<Block, PackedOption<Block>>,
}

impl Cloner {
    /// Copies blocks that are in block order, and returns the first copy. Edges to the first block
    /// and to blocks not copied keep their targets.
    pub fn copy(
        &mut self,
        func: &mut Function,
        rewriter: &mut Rewriter,
        blocks: &[Block],
    ) -> Block {
        let first = Block::from_u32(func.blocks.len() as u32);
        for &block in blocks {
            self.blocks[block] = func.new_block().into();
        }
        for &block in blocks {
            let copy = self.block(block);
            self.copy_contents(func, rewriter, block, copy);
            let mut exit = func.blocks[block].exit.clone();
            exit.map_uses(|value| self.value(value));
            for edge in exit.edges_mut().iter_mut().filter(|edge| edge.to != blocks[0]) {
                edge.to = self.block(edge.to);
            }
            func.blocks[copy].exit = exit;
        }
        for &block in blocks {
            self.blocks[block] = None.into();
            let data = &func.blocks[block];
            data.params
                .iter()
                .chain(&data.nodes)
                .for_each(|&value| self.values[value] = None.into());
        }
        first
    }

    fn copy_contents(
        &mut self,
        func: &mut Function,
        rewriter: &mut Rewriter,
        block: Block,
        copy: Block,
    ) {
        for index in 0..func.blocks[block].params.len() {
            let param = func.blocks[block].params[index];
            let new = func.new_param(copy, func[param].ty);
            func.nodes[new].known = func[param].known;
            self.values[param] = new.into();
        }
        for index in 0..func.blocks[block].nodes.len() {
            let value = func.blocks[block].nodes[index];
            let node = func[value];
            let args: SmallVec<[Value; 8]> =
                func.args(value).iter().map(|&arg| self.value(arg)).collect();
            let new = func.new_node(node.op, node.ty, &args, node.imm, copy, node.loc);
            func.nodes[new].known = node.known;
            func.blocks[copy].nodes.push(new);
            rewriter.touch(new);
            self.values[value] = new.into();
        }
    }

    fn value(&self, original: Value) -> Value {
        self.values[original].expand().unwrap_or(original)
    }

    fn block(&self, original: Block) -> Block {
        self.blocks[original].expand().unwrap_or(original)
    }
}
