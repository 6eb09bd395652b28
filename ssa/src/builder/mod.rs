//! Appending to a function, with folding and value numbering on the way.

mod ops;
mod table;

use smallvec::SmallVec;
use wavelift_isa::Target;
use wavelift_mir::SourceLoc;

use self::table::Key;
pub(crate) use self::table::ValueTable;
use crate::{
    Block, Cfg, Edge, Effect, Exit, FloatCond, Function, Input, IntCond, KnownBits, Node, Op, Ty,
    Value,
};

/// Folding rules build nodes, which fold in turn. This bounds the recursion.
const MAX_FOLD_DEPTH: u32 = 12;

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
    /// With dominators, values are reused across blocks.
    cfg: Option<&'a Cfg>,
    depth: u32,
}

impl<'a> Builder<'a> {
    /// Starts at the end of the entry block, which it makes if the function is empty. Set the
    /// function's attributes first: folding reads them.
    pub fn new(func: &'a mut Function, target: Target) -> Self {
        if func.blocks.is_empty() {
            func.new_block();
        }
        Self { func, target, loc: SourceLoc::NONE, block: Block::ENTRY, cfg: None, depth: 0 }
    }

    /// Starts a sweep that lists the blocks' nodes afresh, dominators first. Only nodes that the
    /// sweep has built, refolded or renumbered are reused.
    pub(crate) fn for_sweep(func: &'a mut Function, target: Target, cfg: &'a Cfg) -> Self {
        func.numbered.clear(0);
        Self { cfg: Some(cfg), ..Self::new(func, target) }
    }

    /// As [`Self::for_sweep`], for a sweep that numbers every node.
    pub(crate) fn for_numbering(func: &'a mut Function, target: Target, cfg: &'a Cfg) -> Self {
        func.numbered.clear(cfg.order().iter().map(|&block| func.blocks[block].nodes.len()).sum());
        Self { cfg: Some(cfg), ..Self::new(func, target) }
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
        let edges = [Edge::new(then, then_args), Edge::new(otherwise, otherwise_args)];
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
        let ty = Ty::of_dwords(input.dwords());
        let known = KnownBits::of_input(self.func, self.target, input);
        if known.max == 0 {
            return self.const_of(ty, 0);
        }
        let value = self.floating(Op::Input, ty, input as u64);
        self.func.nodes[value].known = known;
        value
    }

    #[inline]
    fn floating(&mut self, op: Op, ty: Ty, imm: u64) -> Value {
        let key = Key::new(op, ty, [Node::NO_ARG; Key::MAX_ARGS], imm);
        let slot = self.func.floating.find(&self.func.nodes, &key);
        if let Some(value) = self.func.floating.get(slot) {
            return value;
        }
        let value = self.func.new_node(op, ty, &[], imm, Block::ENTRY, SourceLoc::NONE);
        self.func.floating.set(slot, &key, value);
        value
    }

    /// Any operation but a floating one or a parameter; see [`Op`] for its arguments and immediate.
    pub fn emit(&mut self, op: Op, ty: Ty, args: &[Value], imm: u64) -> Value {
        self.place(op, ty, args, imm, None)
    }

    /// Lists `value` again, at the end of the current block, unless it now folds or is redundant.
    pub(crate) fn refold(&mut self, value: Value) -> Value {
        let Node { op, ty, imm, loc, .. } = self.func[value];
        self.loc = loc;
        let count = self.func.args(value).len();
        match self.func[value].short_args() {
            Some(args) => self.place(op, ty, &args[..count], imm, Some(value)),
            None => {
                let args = SmallVec::<[Value; 16]>::from_slice(self.func.args(value));
                self.place_long(op, ty, &args, imm, Some(value))
            }
        }
    }

    /// As [`Self::refold`] for a node that is known not to fold.
    #[inline]
    pub(crate) fn renumber(&mut self, value: Value) -> Value {
        let node = &self.func[value];
        if let Some(args) = node.short_args()
            && self.func.effect(value) == Effect::Pure
        {
            let key = Key::new(node.op, node.ty, args, node.imm);
            let slot = self.func.numbered.find(&self.func.nodes, &key);
            match self.func.numbered.get(slot) {
                Some(earlier) if self.is_available(earlier) => return earlier,
                _ => self.func.numbered.set(slot, &key, value),
            }
        }
        self.list(value)
    }

    /// Lists a node at the end of the current block, as it is.
    #[inline]
    pub(crate) fn list(&mut self, value: Value) -> Value {
        self.func.nodes[value].block = self.block;
        self.func.blocks[self.block].nodes.push(value);
        value
    }

    /// Whether a listed node is computed on every path to the end of the current block.
    #[inline]
    fn is_available(&self, value: Value) -> bool {
        let home = self.func[value].block;
        home == self.block
            || home == Block::ENTRY
            || self.cfg.is_some_and(|cfg| cfg.dominates(home, self.block))
    }

    /// `old` is a node to reuse, rather than making one.
    fn place(&mut self, op: Op, ty: Ty, args: &[Value], imm: u64, old: Option<Value>) -> Value {
        let mut short = match *args {
            [] => [Node::NO_ARG; Key::MAX_ARGS],
            [a] => [a, Node::NO_ARG, Node::NO_ARG],
            [a, b] => [a, b, Node::NO_ARG],
            [a, b, c] => [a, b, c],
            _ => return self.place_long(op, ty, args, imm, old),
        };
        let imm = self.order_operands(op, &mut short, imm);
        let args = &short[..args.len()];
        if let Some(value) = self.fold_within_depth(op, ty, args, imm) {
            return value;
        }
        let mut vacancy = None;
        let effect = self.func.effect_of(op, imm);
        if effect == Effect::Pure {
            let key = Key::new(op, ty, short, imm);
            let slot = self.func.numbered.find(&self.func.nodes, &key);
            match self.func.numbered.get(slot) {
                Some(earlier) if self.is_available(earlier) => return earlier,
                _ => vacancy = Some((slot, key)),
            }
        }
        let known = KnownBits::of(self.func, op, ty, args, imm);
        if known.ones == known.max && vacancy.is_some() {
            return self.const_of(ty, known.ones);
        }
        let node = Node {
            op,
            ty,
            imm,
            block: self.block,
            loc: self.loc,
            known,
            effect,
            arg_count: args.len() as u32,
            args: short,
        };
        let value = match old {
            Some(value) => {
                self.func.nodes[value] = node;
                value
            }
            None => self.func.nodes.push(node),
        };
        if let Some((slot, key)) = vacancy {
            self.func.numbered.set(slot, &key, value);
        }
        self.func.blocks[self.block].nodes.push(value);
        value
    }

    /// Nodes with many arguments are not numbered, and nothing is known of them.
    #[inline(never)]
    fn place_long(
        &mut self,
        op: Op,
        ty: Ty,
        args: &[Value],
        imm: u64,
        old: Option<Value>,
    ) -> Value {
        if let Some(value) = (op == Op::Pack).then(|| self.fold_pack(ty, args)).flatten() {
            return value;
        }
        let value =
            old.unwrap_or_else(|| self.func.new_node(op, ty, args, imm, self.block, self.loc));
        self.list(value)
    }

    #[inline]
    fn fold_within_depth(&mut self, op: Op, ty: Ty, args: &[Value], imm: u64) -> Option<Value> {
        if self.depth == MAX_FOLD_DEPTH {
            return None;
        }
        self.depth += 1;
        let folded = self.fold(op, ty, args, imm);
        self.depth -= 1;
        debug_assert!(
            folded.is_none_or(|value| self.ty(value) == ty),
            "{op:?} folded to another type"
        );
        folded
    }

    /// Puts a constant operand second, where the folding rules look for it. Returns the immediate
    /// that goes with that order.
    #[inline]
    fn order_operands(&self, op: Op, args: &mut [Value; Key::MAX_ARGS], imm: u64) -> u64 {
        let is_ordered = |args: &[Value]| {
            self.func[args[0]].op != Op::Const || self.func[args[1]].op == Op::Const
        };
        if !(op.is_commutative() || matches!(op, Op::Icmp | Op::Fcmp)) || is_ordered(args) {
            return imm;
        }
        args.swap(0, 1);
        match op {
            Op::Icmp => IntCond::from_bits(imm).swapped() as u64,
            Op::Fcmp => imm & 0xff | u64::from(FloatCond((imm >> 8) as u8).swapped().0) << 8,
            _ => imm,
        }
    }
}
