//! Functions, blocks and nodes.

use cranelift_entity::{PrimaryMap, entity_impl};
use smallvec::SmallVec;
use wavelift_mir::{SourceLoc, Symbol};

use crate::builder::ValueTable;
use crate::{Access, Effect, Format, InputSet, KnownBits, MachineOp, Op};

/// A node, and the value that it computes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);
entity_impl!(Value, "v");

/// A basic block.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "block");

impl Block {
    /// Where every function starts. No edge leads to it.
    pub const ENTRY: Self = Self(0);
}

/// A value's size. What its bits mean is up to the operation that reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ty(u8);

impl Ty {
    /// No value.
    pub const VOID: Self = Self(0);
    /// One dword.
    pub const B32: Self = Self(1);
    /// Two dwords.
    pub const B64: Self = Self(2);
    /// A boolean.
    pub const BOOL: Self = Self(0x80);

    /// The most dwords that a value has.
    pub const MAX_DWORDS: usize = 32;

    /// A run of up to 32 dwords.
    pub const fn of_dwords(dwords: u8) -> Self {
        Self(dwords)
    }

    /// The number of dwords: none for a boolean.
    pub const fn dwords(self) -> u8 {
        self.0 & 0x7f
    }

    /// The number of bits in a boolean or in the first two dwords.
    #[inline]
    pub const fn bits(self) -> u32 {
        match self {
            Self::BOOL => 1,
            Self::B32 => 32,
            _ => 64,
        }
    }

    /// [`Ty::bits`] ones.
    #[inline]
    pub const fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }
}

/// One operation with its arguments.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    /// The operation.
    pub op: Op,
    /// The result's type.
    pub ty: Ty,
    /// The immediate, whose meaning the operation gives.
    pub imm: u64,
    /// The block that lists it. The entry block for a node that belongs to none.
    pub block: Block,
    /// The CLIF instruction that it came from.
    pub loc: SourceLoc,
    /// What is known of its value. A [`Builder`](crate::Builder) fills it in.
    pub known: KnownBits,
    /// Follows from the operation and the immediate.
    pub(crate) effect: Effect,
    pub(crate) arg_count: u32,
    /// The arguments if they fit; otherwise the first is their place in `Function::long_args`.
    pub(crate) args: [Value; INLINE_ARGS],
}

const INLINE_ARGS: usize = 3;

impl Node {
    /// Fills the places of arguments that a node does not have.
    pub(crate) const NO_ARG: Value = Value(u32::MAX);

    /// The arguments, filled up with [`Self::NO_ARG`], unless there are more than three.
    #[inline]
    pub(crate) fn short_args(&self) -> Option<[Value; INLINE_ARGS]> {
        (self.arg_count as usize <= INLINE_ARGS).then_some(self.args)
    }

    /// The access of a memory operation.
    #[inline]
    pub fn access(&self) -> Access {
        Access::from_bits(self.imm)
    }

    /// The format of a floating-point operation.
    #[inline]
    pub fn format(&self) -> Format {
        Format::from_bits(self.imm)
    }

    /// An argument of an operation that takes at most three.
    #[inline]
    pub fn arg(&self, index: usize) -> Value {
        debug_assert!(index < self.arg_count as usize && self.arg_count as usize <= INLINE_ARGS);
        self.args[index]
    }

    /// Whether it is available everywhere, and so is listed in no block.
    #[inline]
    pub fn is_floating(&self) -> bool {
        matches!(self.op, Op::Const | Op::Undef | Op::Input)
    }
}

/// A way out of a block.
#[derive(Clone, Debug)]
pub struct Edge {
    /// Where it leads.
    pub to: Block,
    /// The values of that block's parameters.
    pub args: SmallVec<[Value; 4]>,
}

impl Edge {
    /// An edge that passes `args` to `to`.
    pub fn new(to: Block, args: &[Value]) -> Self {
        Self { to, args: SmallVec::from_slice(args) }
    }
}

/// How a block ends.
#[derive(Clone, Debug)]
pub enum Exit {
    /// Goes on to one block.
    Jump(Edge),
    /// Takes the first edge where the boolean holds, and the second elsewhere.
    Branch(Value, [Edge; 2]),
    /// Returns these dwords, at most 32.
    Return(SmallVec<[Value; 4]>),
}

impl Exit {
    /// The edges out.
    #[inline]
    pub fn edges(&self) -> &[Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_ref(edge),
            Self::Branch(_, edges) => edges,
            Self::Return(_) => &[],
        }
    }

    /// The edges out, to change.
    #[inline]
    pub(crate) fn edges_mut(&mut self) -> &mut [Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_mut(edge),
            Self::Branch(_, edges) => edges,
            Self::Return(_) => &mut [],
        }
    }

    /// Every value that it reads.
    pub fn uses(&self) -> impl Iterator<Item = Value> {
        let own = match self {
            Self::Jump(_) => &[],
            Self::Branch(condition, _) => std::slice::from_ref(condition),
            Self::Return(values) => values.as_slice(),
        };
        own.iter().chain(self.edges().iter().flat_map(|edge| &edge.args)).copied()
    }

    /// Replaces every value that it reads.
    pub(crate) fn map_uses(&mut self, mut map: impl FnMut(Value) -> Value) {
        let own = match self {
            Self::Jump(_) => &mut [],
            Self::Branch(condition, _) => std::slice::from_mut(condition),
            Self::Return(values) => values.as_mut_slice(),
        };
        own.iter_mut().for_each(|value| *value = map(*value));
        for edge in self.edges_mut() {
            edge.args.iter_mut().for_each(|value| *value = map(*value));
        }
    }
}

/// A block's contents.
#[derive(Clone, Debug)]
pub struct BlockData {
    /// Its parameters. The entry block's are a device function's arguments, one dword each.
    pub params: Vec<Value>,
    /// Its nodes, in order.
    pub nodes: Vec<Value>,
    /// How it ends.
    pub exit: Exit,
}

/// Private memory of a fixed size.
#[derive(Clone, Copy, Debug)]
pub struct StackSlot {
    /// Its size. Zero once nothing refers to it.
    pub bytes: u32,
    /// Its alignment: at most 16 in a device function.
    pub align: u32,
}

/// The function behind an [`Op::Call`].
#[derive(Clone, Copy, Debug)]
pub struct Callee {
    /// Its name, unless the call is indirect.
    pub symbol: Option<Symbol>,
    /// What it and its callees need of the launch.
    pub inputs: InputSet,
    /// How many dwords it returns, at most 32.
    pub results: u8,
}

/// What only a kernel has.
#[derive(Clone, Copy, Debug)]
pub struct Kernel {
    /// Where the hidden arguments start in the kernarg segment.
    pub implicit_args_offset: u32,
}

/// A function.
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// Every node ever made. Those that no reachable block lists or uses are dead.
    pub nodes: PrimaryMap<Value, Node>,
    /// Every block ever made.
    pub blocks: PrimaryMap<Block, BlockData>,
    /// The stack slots.
    pub slots: Vec<StackSlot>,
    /// The functions called.
    pub callees: Vec<Callee>,
    /// The hardware instructions named directly.
    pub machine_ops: Vec<MachineOp>,
    /// Set for an entry point.
    pub kernel: Option<Kernel>,
    /// The workgroup's size, if every launch that gets here uses the same.
    pub workgroup_size: Option<[u32; 3]>,
    /// The most work-items that a workgroup has.
    pub max_workgroup_size: u32,
    /// The occupancy to keep even by spilling, or zero.
    pub min_waves: u32,
    /// `Fmul` may fuse with `Fadd`.
    pub contract: bool,
    /// `f32` denormals are flushed.
    pub flush_denormals: bool,
    /// The constants, undefined values and inputs that a builder has made.
    pub(crate) floating: ValueTable,
    /// The pure nodes that a builder may reuse.
    pub(crate) numbered: ValueTable,
    long_args: Vec<Value>,
    spare_blocks: Vec<BlockData>,
}

impl Function {
    /// Empties the function, keeping its memory. The attributes stay as they are.
    pub fn clear(&mut self) {
        for block in self.blocks.values_mut().rev() {
            self.spare_blocks.push(std::mem::take(block));
        }
        self.nodes.clear();
        self.blocks.clear();
        self.slots.clear();
        self.callees.clear();
        self.machine_ops.clear();
        self.long_args.clear();
        self.floating.clear(0);
        self.numbered.clear(256);
    }

    /// Makes an empty block that returns nothing.
    pub fn new_block(&mut self) -> Block {
        let mut data = self.spare_blocks.pop().unwrap_or_default();
        data.params.clear();
        data.nodes.clear();
        data.exit = Exit::Return(SmallVec::new());
        self.blocks.push(data)
    }

    /// Appends a parameter to a block.
    pub(crate) fn new_param(&mut self, block: Block, ty: Ty) -> Value {
        let param = self.new_node(
            Op::Param,
            ty,
            &[],
            self.blocks[block].params.len() as u64,
            block,
            SourceLoc::NONE,
        );
        self.blocks[block].params.push(param);
        param
    }

    /// Removes the parameters that `keep` refuses, and their arguments in all the predecessors.
    pub(crate) fn retain_params(
        &mut self,
        block: Block,
        preds: &[Block],
        keep: impl Fn(&Self, Value) -> bool,
    ) {
        let mut params = std::mem::take(&mut self.blocks[block].params);
        for &pred in preds {
            let mut args = std::mem::take(&mut self.edge_mut(pred, block).args);
            let mut params = params.iter();
            args.retain(|_| params.next().is_some_and(|&param| keep(self, param)));
            self.edge_mut(pred, block).args = args;
        }
        params.retain(|&param| keep(self, param));
        for (index, &param) in params.iter().enumerate() {
            self.nodes[param].imm = index as u64;
        }
        self.blocks[block].params = params;
    }

    /// Makes a node. The caller lists it in `block`, unless it is floating.
    #[inline]
    pub(crate) fn new_node(
        &mut self,
        op: Op,
        ty: Ty,
        args: &[Value],
        imm: u64,
        block: Block,
        loc: SourceLoc,
    ) -> Value {
        let inline = match *args {
            [] => [Node::NO_ARG; INLINE_ARGS],
            [a] => [a, Node::NO_ARG, Node::NO_ARG],
            [a, b] => [a, b, Node::NO_ARG],
            [a, b, c] => [a, b, c],
            _ => {
                let start = Value(self.long_args.len() as u32);
                self.long_args.extend_from_slice(args);
                [start; INLINE_ARGS]
            }
        };
        let arg_count = args.len() as u32;
        let known = if op == Op::Const { KnownBits::exactly(imm) } else { KnownBits::unknown(ty) };
        self.nodes.push(Node {
            op,
            ty,
            imm,
            block,
            loc,
            known,
            effect: self.effect_of(op, imm),
            arg_count,
            args: inline,
        })
    }

    /// A node's arguments.
    #[inline]
    pub fn args(&self, value: Value) -> &[Value] {
        let node = &self.nodes[value];
        let count = node.arg_count as usize;
        match node.args.get(..count) {
            Some(args) => args,
            None => &self.long_args[node.args[0].0 as usize..][..count],
        }
    }

    /// A node's arguments, to change.
    #[inline]
    pub(crate) fn args_mut(&mut self, value: Value) -> &mut [Value] {
        let node = &mut self.nodes[value];
        let count = node.arg_count as usize;
        if count <= INLINE_ARGS {
            &mut node.args[..count]
        } else {
            &mut self.long_args[node.args[0].0 as usize..][..count]
        }
    }

    /// Gives a node another operation, with at most three arguments, in place.
    pub(crate) fn rewrite(&mut self, value: Value, op: Op, args: &[Value], imm: u64) {
        self.nodes[value].effect = self.effect_of(op, imm);
        let node = &mut self.nodes[value];
        (node.op, node.imm, node.arg_count) = (op, imm, args.len() as u32);
        node.args = std::array::from_fn(|index| args.get(index).copied().unwrap_or(Node::NO_ARG));
    }

    /// The edge from one block to another. In normal form there is only one.
    #[inline]
    pub fn edge(&self, from: Block, to: Block) -> &Edge {
        let edges = self.blocks[from].exit.edges();
        &edges[usize::from(edges[0].to != to)]
    }

    /// As [`Self::edge`], to change.
    #[inline]
    pub(crate) fn edge_mut(&mut self, from: Block, to: Block) -> &mut Edge {
        let edges = self.blocks[from].exit.edges_mut();
        &mut edges[usize::from(edges[0].to != to)]
    }

    /// A value's bits, if it is a constant.
    #[inline]
    pub fn constant(&self, value: Value) -> Option<u64> {
        let node = &self.nodes[value];
        (node.op == Op::Const).then_some(node.imm)
    }

    /// What is known of a value's bits.
    #[inline]
    pub fn known_bits(&self, value: Value) -> KnownBits {
        self.nodes[value].known
    }

    /// The immediate of an [`Op::Machine`]. Recent equal instructions share one, which lets value
    /// numbering merge them.
    pub(crate) fn intern_machine_op(&mut self, mut op: MachineOp) -> u64 {
        const SEARCHED: usize = 64;
        // Further results must stay in its block, so it is neither moved nor merged.
        if op.op.info().results().len() > 1 {
            op.effect = op.effect.max(Effect::Convergent);
        }
        let mut recent = self.machine_ops.iter().enumerate().rev().take(SEARCHED);
        let index = recent.find(|(_, known)| **known == op).map(|(index, _)| index);
        index.unwrap_or_else(|| {
            self.machine_ops.push(op);
            self.machine_ops.len() - 1
        }) as u64
    }

    /// What keeps a node in its place.
    #[inline]
    pub fn effect(&self, value: Value) -> Effect {
        self.nodes[value].effect
    }

    /// What would keep a node with this operation and immediate in its place.
    #[inline]
    pub(crate) fn effect_of(&self, op: Op, imm: u64) -> Effect {
        match op {
            Op::Ballot | Op::ReadFirstLane | Op::ReadLane | Op::PerLane | Op::Result => {
                Effect::Convergent
            }
            Op::Machine => self.machine_ops[imm as usize].effect,
            Op::Load if Access::from_bits(imm).is_plain() => Effect::Reads,
            Op::Load
            | Op::Store
            | Op::Atomic(_)
            | Op::AtomicCas
            | Op::Fence
            | Op::Barrier
            | Op::TrapIf
            | Op::Alloca
            | Op::Call => Effect::Writes,
            _ => Effect::Pure,
        }
    }
}

impl Default for BlockData {
    fn default() -> Self {
        Self { params: Vec::new(), nodes: Vec::new(), exit: Exit::Return(SmallVec::new()) }
    }
}

impl std::ops::Index<Value> for Function {
    type Output = Node;

    #[inline]
    fn index(&self, value: Value) -> &Node {
        &self.nodes[value]
    }
}
