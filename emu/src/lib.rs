//! A strict AMDGPU emulator, loader and code checker.

mod object;

pub use object::{
    Argument, ArgumentKind, CodeObject, Hidden, Kernel, LoadError, Metadata, Segment, Symbol,
};
