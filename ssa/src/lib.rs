//! Scalar SSA: the form in which wavelift optimises.
//!
//! CLIF's vectors, narrow integers and 128-bit values are gone at this level: every value is a
//! boolean or a run of dwords, and every operation is one that both the scalar and the vector unit
//! can do in a few instructions. Long expansions are therefore written once, before a value's
//! register bank is known.

mod access;
mod builder;
mod cfg;
mod display;
pub mod expand;
mod fold;
mod function;
mod input;
mod known_bits;
pub mod math;
mod op;
mod passes;
#[cfg(test)]
mod testing;
mod uniformity;
mod validate;

pub use access::{Access, Order, Scope, Space};
pub use builder::Builder;
pub use cfg::{Cfg, Loop, LoopData, LoopsTooDeep, MAX_LOOP_DEPTH};
pub use function::{
    Block, BlockData, Callee, Edge, Exit, Function, Kernel, Node, StackSlot, Ty, Value,
};
pub use input::{Input, InputSet};
pub use known_bits::KnownBits;
pub use op::{AtomicOp, Effect, FloatCond, Format, IntCond, MachineOp, Op, Variation};
pub use passes::{OptLevel, Optimizer};
pub use uniformity::{Home, Uniformity, input_home};
pub use validate::validate;
