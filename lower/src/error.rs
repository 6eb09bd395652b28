//! Why something cannot be compiled.

use cranelift_codegen::ir;
use wavelift_mir::Symbol;

/// What cannot be compiled, and why. The caller, who has the source text, makes a message of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The function or data at fault. After inlining, this is still where the text was written.
    pub symbol: Symbol,
    /// The instruction at fault.
    pub instruction: Option<ir::Inst>,
    /// What is wrong.
    pub cause: String,
    /// The input is valid, but too large.
    pub past_limit: bool,
}
