//! Removes the nodes and parameters that nothing with an effect depends on, and counts uses.

use cranelift_entity::SecondaryMap;

use crate::{Block, Cfg, Effect, Exit, Function, Op, Value};

/// The pass, and the use counts that it leaves behind.
#[derive(Default)]
pub(crate) struct DeadCode {
    uses: SecondaryMap<Value, u32>,
    work: Vec<Value>,
    slot_is_used: Vec<bool>,
}

impl DeadCode {
    /// How often a value was used when the pass last ran. An effect counts as a use.
    #[inline]
    pub fn uses(&self, value: Value) -> u32 {
        self.uses[value]
    }

    pub fn run(&mut self, func: &mut Function, cfg: &Cfg) {
        self.uses.clear();
        self.uses.resize(func.nodes.len());
        self.slot_is_used.clear();
        self.slot_is_used.resize(func.slots.len(), false);
        for &block in cfg.order() {
            self.mark_roots(func, block);
        }
        while let Some(value) = self.work.pop() {
            self.mark_inputs(func, cfg, value);
        }
        for &block in cfg.order() {
            func.blocks[block]
                .nodes
                .retain(|&value| self.uses[value] != 0);
            if block != Block::ENTRY {
                self.remove_params(func, cfg, block);
            }
        }
        for (slot, _) in func
            .slots
            .iter_mut()
            .zip(&self.slot_is_used)
            .filter(|(_, used)| !**used)
        {
            slot.bytes = 0;
        }
    }

    #[inline]
    fn mark(&mut self, value: Value) {
        let uses = &mut self.uses[value];
        *uses += 1;
        if *uses == 1 {
            self.work.push(value);
        }
    }

    fn mark_roots(&mut self, func: &Function, block: Block) {
        let data = &func.blocks[block];
        for &value in &data.nodes {
            if func.effect(value) == Effect::Writes {
                self.mark(value);
            }
        }
        match &data.exit {
            Exit::Jump(_) => {}
            Exit::Branch(condition, _) => self.mark(*condition),
            Exit::Return(values) => values.iter().for_each(|&value| self.mark(value)),
        }
    }

    #[inline]
    fn mark_inputs(&mut self, func: &Function, cfg: &Cfg, value: Value) {
        let node = &func[value];
        match node.op {
            Op::Param => {
                for &pred in cfg.preds(node.block) {
                    self.mark(func.edge(pred, node.block).args[node.imm as usize]);
                }
            }
            Op::StackAddress => self.slot_is_used[node.imm as usize] = true,
            _ => func.args(value).iter().for_each(|&arg| self.mark(arg)),
        }
    }

    fn remove_params(&self, func: &mut Function, cfg: &Cfg, block: Block) {
        if func.blocks[block]
            .params
            .iter()
            .all(|&param| self.uses[param] != 0)
        {
            return;
        }
        func.retain_params(block, cfg.preds(block), |_, param| self.uses[param] != 0);
    }
}
