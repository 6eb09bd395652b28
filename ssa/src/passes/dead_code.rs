//! Removes the nodes and parameters that nothing with an effect depends on, and counts uses.
//!
//! One walk backwards meets every use before its definition, except along back edges. What those
//! make live is followed with a work list.

use cranelift_entity::EntityRef;

use crate::{Block, Cfg, Effect, Exit, Function, Op, Value};

/// The pass, and the use counts that it leaves behind.
#[derive(Default)]
pub(crate) struct DeadCode {
    uses: Vec<u32>,
    work: Vec<Value>,
    /// The blocks where the walk found something dead. It may have come alive since.
    suspects: Vec<Block>,
    slot_is_used: Vec<bool>,
}

impl DeadCode {
    /// How often a value was used when the pass last ran. An effect counts as a use.
    #[inline]
    pub fn uses(&self, value: Value) -> u32 {
        self.uses.get(value.index()).copied().unwrap_or(0)
    }

    pub fn run(&mut self, func: &mut Function, cfg: &Cfg) {
        self.uses.clear();
        self.uses.resize(func.nodes.len(), 0);
        self.suspects.clear();
        for (position, &block) in cfg.order().iter().enumerate().rev() {
            let nodes_live = self.walk_nodes(func, block);
            if !(self.walk_params(func, cfg, block, position as u32) && nodes_live) {
                self.suspects.push(block);
            }
        }
        let is_used = |value: Value| self.uses[value.index()] != 0;
        for &block in &self.suspects {
            func.blocks[block].nodes.retain(|&value| is_used(value));
            if block != Block::ENTRY
                && !func.blocks[block].params.iter().all(|&param| is_used(param))
            {
                func.retain_params(block, cfg.preds(block), |_, param| is_used(param));
            }
        }
        if func.slots.iter().any(|slot| slot.bytes != 0) {
            self.free_slots(func);
        }
    }

    /// Returns whether every node is live.
    #[inline]
    fn walk_nodes(&mut self, func: &Function, block: Block) -> bool {
        let (data, uses) = (&func.blocks[block], &mut self.uses[..]);
        match &data.exit {
            Exit::Jump(_) => {}
            Exit::Branch(condition, _) => uses[condition.index()] += 1,
            Exit::Return(values) => values.iter().for_each(|value| uses[value.index()] += 1),
        }
        let mut all_live = true;
        for &value in data.nodes.iter().rev() {
            uses[value.index()] += u32::from(func.effect(value) == Effect::Writes);
            if uses[value.index()] == 0 {
                all_live = false;
            } else {
                func.args(value).iter().for_each(|arg| uses[arg.index()] += 1);
            }
        }
        all_live
    }

    /// Returns whether every parameter is live.
    fn walk_params(&mut self, func: &Function, cfg: &Cfg, block: Block, position: u32) -> bool {
        let params = &func.blocks[block].params;
        self.work.extend(params.iter().filter(|param| self.uses[param.index()] != 0));
        let all_live = self.work.len() == params.len();
        while let Some(value) = self.work.pop() {
            let node = &func[value];
            let mut mark = |input: Value| {
                self.uses[input.index()] += 1;
                if self.uses[input.index()] == 1
                    && cfg.position(func[input].block) >= position.max(1)
                {
                    self.work.push(input);
                }
            };
            if node.op == Op::Param {
                let args =
                    cfg.preds(node.block).iter().map(|&pred| &func.edge(pred, node.block).args);
                args.for_each(|args| mark(args[node.imm as usize]));
            } else {
                func.args(value).iter().for_each(|&arg| mark(arg));
            }
        }
        all_live
    }

    fn free_slots(&mut self, func: &mut Function) {
        self.slot_is_used.clear();
        self.slot_is_used.resize(func.slots.len(), false);
        for (node, _) in func
            .nodes
            .values()
            .zip(&self.uses)
            .filter(|(node, uses)| node.op == Op::StackAddress && **uses != 0)
        {
            self.slot_is_used[node.imm as usize] = true;
        }
        for (slot, _) in func.slots.iter_mut().zip(&self.slot_is_used).filter(|(_, used)| !**used) {
            slot.bytes = 0;
        }
    }
}
