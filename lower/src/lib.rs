//! Lowering from Cranelift IR to wavelift's machine IR.

mod select;
pub use select::{SelectError, Selector};
