//! What the passes that list a function's nodes afresh have in common.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use wavelift_isa::Target;

use crate::{Block, Builder, Cfg, Function, Value};

/// Replacements that are yet to reach their uses. A sweep in block order applies them.
#[derive(Default)]
pub(crate) struct Rewriter {
    replacement: SecondaryMap<Value, PackedOption<Value>>,
    old_nodes: Vec<Value>,
}

impl Rewriter {
    /// Forgets every replacement.
    pub fn clear(&mut self) {
        self.replacement.clear();
    }

    /// Uses of `old` are to become uses of `new`.
    #[inline]
    pub fn replace(&mut self, old: Value, new: Value) {
        self.replacement[old] = new.into();
    }

    /// Marks a value as changed, so that it and its users are folded again.
    #[inline]
    pub fn touch(&mut self, value: Value) {
        self.replace(value, value);
    }

    /// What stands for a value now.
    #[inline]
    pub fn resolve(&self, value: Value) -> Value {
        self.replacement[value].expand().unwrap_or(value)
    }

    /// Brings a node's arguments up to date. Returns whether it or any of them has changed.
    #[inline]
    fn update_args(&self, func: &mut Function, value: Value) -> bool {
        let mut changed = self.replacement[value].is_some();
        for arg in func.args_mut(value) {
            if let Some(new) = self.replacement[*arg].expand() {
                (*arg, changed) = (new, true);
            }
        }
        changed
    }

    /// Merges the pure nodes that compute the same.
    pub fn renumber(&mut self, func: &mut Function, target: Target, cfg: &Cfg) {
        let b = &mut Builder::for_numbering(func, target, cfg);
        for &block in cfg.order() {
            self.take_nodes(b, block);
            self.relist(b, |b, value, _| b.renumber(value));
        }
        self.clear();
    }

    /// Empties a block, and moves the builder there.
    pub fn take_nodes(&mut self, b: &mut Builder, block: Block) {
        self.old_nodes.clear();
        self.old_nodes.append(&mut b.func.blocks[block].nodes);
        b.switch_to(block);
    }

    /// Lists a new node at the end of a block that the sweep has yet to relist.
    pub fn append_unvisited(&mut self, b: &mut Builder, block: Block, value: Value) {
        let is_taken = block == b.block();
        let nodes = if is_taken { &mut self.old_nodes } else { &mut b.func.blocks[block].nodes };
        nodes.push(value);
        self.touch(value);
    }

    /// Passes each node taken to `visit`, with whether it has changed. `visit` lists the node or
    /// builds what stands for it, and returns that.
    #[inline]
    pub fn relist(
        &mut self,
        b: &mut Builder,
        mut visit: impl FnMut(&mut Builder, Value, bool) -> Value,
    ) {
        let block = b.block();
        for index in 0..self.old_nodes.len() {
            let value = self.old_nodes[index];
            let changed = self.update_args(b.func, value);
            let known = changed.then(|| b.known_bits(value));
            b.loc = b.func[value].loc;
            let new = visit(b, value, changed);
            if new != value || known.is_some_and(|known| known != b.known_bits(value)) {
                self.replace(value, new);
            }
        }
        b.func.blocks[block].exit.map_uses(|value| self.resolve(value));
    }
}
