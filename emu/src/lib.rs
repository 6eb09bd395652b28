//! A strict AMDGPU emulator, loader and code checker.

pub mod check;
mod object;

pub use check::{Finding, check};
pub use object::{
    Argument, ArgumentKind, CodeObject, Hidden, Kernel, LoadError, Metadata, Segment, Symbol,
};
