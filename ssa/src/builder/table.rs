//! The hash table behind value numbering.

use cranelift_entity::PrimaryMap;

use crate::{Node, Op, Ty, Value};

/// What makes two nodes compute the same value.
pub(crate) struct Key {
    op: Op,
    ty: Ty,
    imm: u64,
    args: [Value; Self::MAX_ARGS],
    hash: u32,
}

impl Key {
    /// Nodes with more arguments are not numbered.
    pub const MAX_ARGS: usize = 3;

    #[inline]
    pub fn new(op: Op, ty: Ty, args: [Value; Self::MAX_ARGS], imm: u64) -> Self {
        let [a, b, c] = args.map(|arg| u64::from(arg.as_u32()));
        // The sum is the same for both orders of a commutative operation.
        let mixed = (a + b).wrapping_add(a.wrapping_mul(b) << 13) ^ c << 24 ^ imm.rotate_left(7);
        let mixed = (mixed ^ mixed >> 32).wrapping_add(op.code() << 26);
        let hash = (mixed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32;
        Self { op, ty, imm, args, hash }
    }

    #[inline]
    fn matches(&self, node: &Node) -> bool {
        let [a, b, c] = self.args;
        node.op == self.op
            && node.imm == self.imm
            && node.ty == self.ty
            && node.short_args().is_some_and(|args| {
                args == [a, b, c] || self.op.is_commutative() && args == [b, a, c]
            })
    }
}

#[derive(Clone, Copy, Debug)]
struct Slot {
    hash: u32,
    value: Value,
}

const VACANT: Slot = Slot { hash: 0, value: Node::NO_ARG };
const INITIAL_SLOTS: usize = 128;

/// Holds at most one node for each key, by open addressing.
#[derive(Clone, Debug)]
pub(crate) struct ValueTable {
    slots: Vec<Slot>,
    len: usize,
    /// The memory that the table grows into.
    spare: Vec<Slot>,
}

impl Default for ValueTable {
    fn default() -> Self {
        Self { slots: vec![VACANT; INITIAL_SLOTS], len: 0, spare: Vec::new() }
    }
}

impl ValueTable {
    /// Empties the table, and makes room for about so many nodes.
    pub fn clear(&mut self, expected: usize) {
        let size = (expected * 2).next_power_of_two().max(INITIAL_SLOTS);
        self.slots.clear();
        self.slots.resize(size, VACANT);
        self.len = 0;
    }

    /// The slot that holds the key's node, or else the one that would.
    #[inline(always)]
    pub fn find(&self, nodes: &PrimaryMap<Value, Node>, key: &Key) -> usize {
        self.probe(key.hash, |slot| slot.hash == key.hash && key.matches(&nodes[slot.value]))
    }

    #[inline(always)]
    fn probe(&self, hash: u32, is_match: impl Fn(Slot) -> bool) -> usize {
        let mask = self.slots.len() - 1;
        let mut index = ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize;
        while self.get(index).is_some() && !is_match(self.slots[index]) {
            index = (index + 1) & mask;
        }
        index
    }

    /// The node in a slot.
    #[inline]
    pub fn get(&self, slot: usize) -> Option<Value> {
        Some(self.slots[slot].value).filter(|&value| value != VACANT.value)
    }

    /// Fills the slot that [`Self::find`] has just given for `key`.
    #[inline]
    pub fn set(&mut self, slot: usize, key: &Key, value: Value) {
        self.len += usize::from(self.get(slot).is_none());
        self.slots[slot] = Slot { hash: key.hash, value };
        if self.len * 2 > self.slots.len() {
            self.grow();
        }
    }

    #[cold]
    fn grow(&mut self) {
        std::mem::swap(&mut self.slots, &mut self.spare);
        self.slots.clear();
        self.slots.resize(self.spare.len() * 4, VACANT);
        for old in 0..self.spare.len() {
            let slot = self.spare[old];
            if slot.value != VACANT.value {
                let index = self.probe(slot.hash, |_| false);
                self.slots[index] = slot;
            }
        }
    }
}
