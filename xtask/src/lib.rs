//! What wavelift's tests and benchmarks share: the kernels in `kernels/`, and LLVM's tools.

pub mod corpus;
pub mod llvm;

/// A result whose error is only ever shown.
pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;
