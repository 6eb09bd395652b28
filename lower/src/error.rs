//! Why something cannot be compiled.

use std::fmt;

use cranelift_codegen::ir;
use wavelift_mir::Symbol;

/// What cannot be compiled, and why.
///
/// Made by [`Program::error_in`](crate::Program::error_in) and
/// [`Program::error_at`](crate::Program::error_at).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The function or data at fault. After inlining, this is still where the text was written.
    pub symbol: Symbol,
    /// Its name.
    pub name: String,
    /// The instruction at fault, and its text.
    pub instruction: Option<(ir::Inst, String)>,
    /// What is wrong.
    pub cause: String,
    /// The input is valid, but too large.
    pub past_limit: bool,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "in %{}", self.name)?;
        if let Some((_, text)) = &self.instruction {
            write!(f, ", at `{text}`")?;
        }
        write!(f, ": {}", self.cause)
    }
}

impl std::error::Error for Error {}
