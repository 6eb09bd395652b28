//! A strict AMDGPU emulator, loader and code checker.
//!
//! [`CodeObject::parse`] reads a code object from any compiler, and a [`Device`] runs its kernels.
//! The emulator stops with a [`Fault`] on much that hardware would let pass.

mod alu;
pub mod check;
mod device;
mod dispatch;
mod error;
mod exec;
mod memory;
mod object;
mod random;
#[cfg(test)]
mod tests;
mod timing;

pub use check::{Finding, check};
pub use device::{Device, Launch, Module, Options, Statistics, Step};
pub use error::{Fault, FaultKind, LaunchError, MemoryError, Space};
pub use object::{
    Argument, ArgumentKind, CodeObject, Hidden, Kernel, LoadError, Metadata, Segment, Symbol,
};
