//! Why code could not be emitted.

use thiserror::Error;

/// A function or module cannot be turned into a code object.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[non_exhaustive]
pub enum EmitError {
    /// An earlier pass made an instruction that the target does not have.
    #[error("cannot encode `{instruction}`: {reason}")]
    Unencodable {
        /// The instruction.
        instruction: String,
        /// What is wrong with it.
        reason: String,
    },
    /// An earlier pass broke a rule of [`Code`](wavelift_mir::Code).
    #[error("malformed machine code: {0}")]
    Malformed(&'static str),
    /// A loadable code object refers to something that it does not hold.
    #[error("`{0}` is not defined; only a relocatable object or assembly can import a symbol")]
    Undefined(String),
    /// A kernel and its callees need more private memory than a wave can have.
    #[error("the kernel needs {bytes} bytes of stack per work-item; the limit is {limit}")]
    StackTooLarge {
        /// What it needs.
        bytes: u32,
        /// What the target allows.
        limit: u32,
    },
    /// A kernel's callees take so many registers that its workgroup could never start.
    #[error(
        "the kernel and its callees need {vgprs} vector registers, but a workgroup of \
         {workgroup_size} allows {limit}; give it a smaller `max_workgroup_size`"
    )]
    WorkgroupDoesNotFit {
        /// What it needs.
        vgprs: u32,
        /// Its largest workgroup.
        workgroup_size: u32,
        /// What that workgroup allows.
        limit: u32,
    },
    /// The code and data would not fit the runtime's 32-bit sizes.
    #[error("the code and data take {0} bytes; the limit is 2 GiB")]
    ImageTooLarge(u64),
}
