//! The machine IR, in its two forms.
//!
//! A [`Function`] is in SSA form over virtual registers, and has two control-flow graphs: the one
//! that the wave follows and the one that each lane sees. Register allocation turns it into
//! [`Code`], hardware instructions on the wave's graph alone.

mod code;
mod function;
pub mod hidden;
mod inst;
mod text;
mod validate;

pub use code::{Code, Link, Placed, Usage};
pub use function::{Block, BlockData, CallSite, Edge, Function, LaneBlock, LiveIn, Span};
pub use inst::{Bank, Class, Drain, Inst, Memory, Opcode, Operand, VReg};
pub use validate::{Invalid, validate};

use cranelift_entity::entity_impl;

/// Every frame and dynamic allocation is a multiple of this many bytes, and so is the stack pointer.
pub const STACK_ALIGN: u64 = 16;

/// A function or data object of the module being compiled.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(u32);
entity_impl!(Symbol, "sym");

/// The CLIF instruction that something came from. Only the front end reads the number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceLoc(pub u32);

impl SourceLoc {
    /// For what the compiler adds by itself.
    pub const NONE: Self = Self(u32::MAX);
}
