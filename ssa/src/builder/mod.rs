//! Appending to a function, with folding and value numbering on the way.

mod ops;

use smallvec::SmallVec;
use wavelift_isa::Target;
use wavelift_mir::SourceLoc;

use crate::{Block, Edge, Exit, Function, Input, KnownBits, Op, Ty, Value};

/// Appends nodes to a function's blocks.
///
/// A method may return a constant or a value that exists already, so look at what comes back
/// rather than assuming a new node. Blocks can be filled in any order.
pub struct Builder<'a> {
    /// The function.
    pub func: &'a mut Function,
    /// What the function is compiled for.
    pub target: Target,
    /// The source location of new nodes.
    pub loc: SourceLoc,
    block: Block,
}

impl<'a> Builder<'a> {
    /// Starts at the end of the entry block, which it makes if the function is empty. Set the
    /// function's attributes first: folding reads them.
    pub fn new(func: &'a mut Function, target: Target) -> Self {
        if func.blocks.is_empty() {
            func.new_block();
        }
        Self {
            func,
            target,
            loc: SourceLoc::NONE,
            block: Block::ENTRY,
        }
    }

    /// The block that nodes go to.
    pub fn block(&self) -> Block {
        self.block
    }

    /// Goes on at the end of `block`.
    pub fn switch_to(&mut self, block: Block) {
        self.block = block;
    }

    /// Makes an empty block.
    pub fn new_block(&mut self) -> Block {
        self.func.new_block()
    }

    /// Appends a parameter to a block.
    pub fn param(&mut self, block: Block, ty: Ty) -> Value {
        self.func.new_param(block, ty)
    }

    /// Ends the current block with a jump.
    pub fn jump(&mut self, to: Block, args: &[Value]) {
        self.func.blocks[self.block].exit = Exit::Jump(Edge::new(to, args));
    }

    /// Ends the current block with a branch: to `then` where `condition` holds.
    pub fn branch(
        &mut self,
        condition: Value,
        then: Block,
        then_args: &[Value],
        otherwise: Block,
        otherwise_args: &[Value],
    ) {
        let edges = [
            Edge::new(then, then_args),
            Edge::new(otherwise, otherwise_args),
        ];
        self.func.blocks[self.block].exit = Exit::Branch(condition, edges);
    }

    /// Ends the current block with a return.
    pub fn ret(&mut self, dwords: &[Value]) {
        self.func.blocks[self.block].exit = Exit::Return(SmallVec::from_slice(dwords));
    }

    /// A value's type.
    #[inline]
    pub fn ty(&self, value: Value) -> Ty {
        self.func[value].ty
    }

    /// A value's bits, if it is a constant.
    #[inline]
    pub fn constant(&self, value: Value) -> Option<u64> {
        self.func.constant(value)
    }

    /// What is known of a value of one or two dwords.
    #[inline]
    pub fn known_bits(&self, value: Value) -> KnownBits {
        self.func.known_bits(value)
    }

    /// A constant boolean, dword or pair of dwords. Bits beyond the type are dropped.
    pub fn const_of(&mut self, ty: Ty, bits: u64) -> Value {
        self.floating(Op::Const, ty, bits & ty.mask())
    }

    /// Any value of the type.
    pub fn undef(&mut self, ty: Ty) -> Value {
        self.floating(Op::Undef, ty, 0)
    }

    /// Something that the launch provides.
    pub fn input(&mut self, input: Input) -> Value {
        self.floating(Op::Input, Ty::of_dwords(input.dwords()), input as u64)
    }

    fn floating(&mut self, op: Op, ty: Ty, imm: u64) -> Value {
        self.func
            .new_node(op, ty, &[], imm, Block::ENTRY, SourceLoc::NONE)
    }

    /// Any operation but a floating one or a parameter; see [`Op`] for its arguments and immediate.
    pub fn emit(&mut self, op: Op, ty: Ty, args: &[Value], imm: u64) -> Value {
        let value = self.func.new_node(op, ty, args, imm, self.block, self.loc);
        self.func.blocks[self.block].nodes.push(value);
        value
    }
}
