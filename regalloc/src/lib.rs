//! Register allocation: from a [`Function`] over virtual registers to [`Code`].

use wavelift_isa::Target;
use wavelift_mir::{Code, Function};

/// What the caller may choose.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Keeps values in this many SGPRs at most, by spilling.
    pub max_sgprs: Option<u32>,
    /// Keeps values in this many VGPRs at most, by spilling.
    pub max_vgprs: Option<u32>,
    /// Keeps values in this many AGPRs at most, by spilling.
    pub max_agprs: Option<u32>,
    /// Runs the checkers, which debug builds always do.
    pub check: bool,
}

/// Why a function's registers could not be allocated.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A fault of the compiler's own, which a checker found.
    #[error("internal error in register allocation: {0}")]
    Internal(String),
}

/// The allocator's memory, which is reused from one function to the next.
#[derive(Default)]
pub struct Context {}

impl Context {
    /// Allocates the registers of `func` and replaces the contents of `code` with the result.
    pub fn allocate(
        &mut self,
        _target: &Target,
        _func: &mut Function,
        _options: &Options,
        _code: &mut Code,
    ) -> Result<(), Error> {
        Err(Error::Internal("no allocator".into()))
    }
}
