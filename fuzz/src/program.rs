//! A program as lists of statements over mutable variables. Unlike SSA form, it stays well typed
//! when any statement is deleted or any expression is replaced by another of its type.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{AtomicRmwOp, MemFlagsData, Opcode, TrapCode, Type, types};
use wavelift::KernelAttributes;

/// The bytes that a work-item owns in global memory and in LDS, and the size of a stack slot.
pub const REGION: u32 = 64;

pub type Variable = u32;
pub type Label = u32;

#[derive(Clone, Debug, Default)]
pub struct Program {
    /// The device functions, and then the kernel.
    pub functions: Vec<Function>,
    pub attributes: KernelAttributes,
    /// The contents of [`Symbol::Table`].
    pub table: Vec<u8>,
    /// The bytes of results that each work-item has.
    pub result_bytes: u32,
    /// The bytes of [`Symbol::Tile`] before its first region.
    pub tile_padding: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    /// The type of each variable. The first ones are the parameters.
    pub variables: Vec<Type>,
    pub parameters: usize,
    pub results: Vec<Type>,
    pub noinline: bool,
    pub body: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub action: Action,
    pub operands: Vec<Expr>,
}

#[derive(Clone, Debug)]
pub enum Action {
    Assign(Variable),
    /// Takes a value and an address.
    Store(Access),
    /// Evaluates its operand for the effect.
    Evaluate,
    Label(Label),
    Goto(Label),
    /// To the first label if the operand is not zero, and otherwise to the second.
    Branch(Label, Label),
    /// The first label is the default.
    Table(Vec<Label>),
    /// `trap`, or `trapz` or `trapnz` of the operand.
    Trap(Opcode, TrapCode),
    Call(Call),
    Return,
}

#[derive(Clone, Debug)]
pub struct Call {
    /// The callee, or for an indirect call a function with its signature.
    pub function: usize,
    /// The first operand is the callee's address.
    pub indirect: bool,
    /// Where the results go. A tail call has none of its own.
    pub results: Option<Vec<Variable>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub opcode: Opcode,
    pub flags: MemFlagsData,
    pub offset: i32,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: Kind,
    /// `INVALID` for an intrinsic that gives nothing.
    pub ty: Type,
    pub operands: Vec<Expr>,
}

#[derive(Clone, Debug)]
pub enum Kind {
    /// Little-endian bytes.
    Constant(Vec<u8>),
    Variable(Variable),
    /// An instruction with no immediates. The number says which of its results is meant.
    Plain(Opcode, usize),
    Icmp(IntCC),
    Fcmp(FloatCC),
    /// `extractlane` or `insertlane`.
    Lane(u8),
    Shuffle([u8; 16]),
    Load(Access),
    /// A load between two barriers, which may read what another work-item owns.
    Exchange(Access),
    /// `atomic_rmw`, or `atomic_cas` if there is no operation. The address comes first.
    Atomic(Option<AtomicRmwOp>),
    /// Applies an operation to a shared `i32`, atomically and again with this opcode, and adds the
    /// change in its square to the next `i32`. In any order of work-items, the sum is the same only if
    /// each got the right old value.
    Tally(AtomicRmwOp, Opcode),
    Intrinsic(&'static str),
    Symbol(Symbol),
    /// The last region of the stack slot with this number and size.
    Slot(u32, u32),
    Function(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    /// Constant data.
    Table,
    /// LDS, with a region for each work-item.
    Tile,
}

impl Symbol {
    pub fn name(self) -> &'static str {
        match self {
            Self::Table => "table",
            Self::Tile => "tile",
        }
    }
}

impl Action {
    pub fn of(self, operands: impl Into<Vec<Expr>>) -> Statement {
        Statement { action: self, operands: operands.into() }
    }

    /// The labels that it may go to.
    pub fn targets(&self) -> Vec<Label> {
        match self {
            Self::Goto(label) => vec![*label],
            Self::Branch(taken, other) => vec![*taken, *other],
            Self::Table(labels) => labels.clone(),
            _ => Vec::new(),
        }
    }
}

impl Kind {
    pub fn of(self, ty: Type, operands: impl Into<Vec<Expr>>) -> Expr {
        Expr { kind: self, ty, operands: operands.into() }
    }
}

impl Expr {
    /// A constant with the low bits of `value` in every lane.
    pub fn constant(ty: Type, value: impl Into<i128>) -> Self {
        let lane = &value.into().to_le_bytes()[..ty.lane_type().bytes() as usize];
        Kind::Constant(lane.repeat(ty.lane_count() as usize)).of(ty, [])
    }

    pub fn plain(opcode: Opcode, ty: Type, operands: impl Into<Vec<Self>>) -> Self {
        Kind::Plain(opcode, 0).of(ty, operands)
    }

    pub fn unary(self, opcode: Opcode) -> Self {
        Self::plain(opcode, self.ty, [self])
    }

    pub fn convert(self, opcode: Opcode, ty: Type) -> Self {
        Self::plain(opcode, ty, [self])
    }

    pub fn binary(self, opcode: Opcode, other: Self) -> Self {
        Self::plain(opcode, self.ty, [self, other])
    }

    /// A binary operation with a constant on the right.
    pub fn with(self, opcode: Opcode, value: impl Into<i128>) -> Self {
        use Opcode::{Ishl, Rotl, Rotr, Sshr, Ushr};
        let shifts = matches!(opcode, Ishl | Ushr | Sshr | Rotl | Rotr);
        let constant = Self::constant(if shifts { types::I32 } else { self.ty }, value);
        self.binary(opcode, constant)
    }

    pub fn icmp(self, condition: IntCC, other: Self) -> Self {
        Kind::Icmp(condition).of(self.ty.as_truthy(), [self, other])
    }

    pub fn icmp_with(self, condition: IntCC, value: impl Into<i128>) -> Self {
        let constant = Self::constant(self.ty, value);
        self.icmp(condition, constant)
    }

    pub fn fcmp(self, condition: FloatCC, other: Self) -> Self {
        Kind::Fcmp(condition).of(self.ty.as_truthy(), [self, other])
    }

    pub fn select(self, chosen: Self, other: Self) -> Self {
        Self::plain(Opcode::Select, chosen.ty, [self, chosen, other])
    }

    /// The integer at another width.
    pub fn resize(self, ty: Type, signed: bool) -> Self {
        match self.ty.bits().cmp(&ty.bits()) {
            std::cmp::Ordering::Equal => self,
            std::cmp::Ordering::Greater => self.convert(Opcode::Ireduce, ty),
            std::cmp::Ordering::Less if signed => self.convert(Opcode::Sextend, ty),
            std::cmp::Ordering::Less => self.convert(Opcode::Uextend, ty),
        }
    }

    pub fn bitcast(self, ty: Type) -> Self {
        if self.ty == ty { self } else { self.convert(Opcode::Bitcast, ty) }
    }
}
