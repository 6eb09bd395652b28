//! Why a launch or a memory operation failed.

use std::fmt;

use thiserror::Error;

/// A host-side memory operation failed.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum MemoryError {
    /// The allocation is over 4 GiB, or the host has no room for it.
    #[error("cannot allocate {size} bytes of device memory")]
    TooLarge {
        /// The size asked for.
        size: usize,
    },
    /// The address space has no free slot.
    #[error("too many live device allocations")]
    TooMany,
    /// The address is not the start of a live allocation.
    #[error("{address:#x} is not a device allocation")]
    NotAllocated {
        /// The address given.
        address: u64,
    },
    /// The bytes do not lie within one allocation.
    #[error("{size} bytes at {address:#x} are outside device memory")]
    OutOfRange {
        /// The first byte.
        address: u64,
        /// The number of bytes.
        size: usize,
    },
}

/// A launch was refused, or stopped.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum LaunchError {
    /// The module has no kernel of this name.
    #[error("there is no kernel named {0:?}")]
    NoSuchKernel(String),
    /// The launch does not fit the kernel, or the kernel does not fit the processor.
    #[error("cannot launch {kernel:?}: {reason}")]
    Invalid {
        /// The kernel's name.
        kernel: String,
        /// What does not fit.
        reason: String,
    },
    /// There is no room for the kernel's arguments.
    #[error(transparent)]
    Memory(#[from] MemoryError),
    /// A wave trapped or broke a rule.
    #[error(transparent)]
    Fault(#[from] Box<Fault>),
}

/// Where and why a wave stopped the launch.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[error(
    "{kind}, at {pc:#x} `{instruction}` in {function}, workgroup {workgroup:?}, work-item {work_item:?}"
)]
pub struct Fault {
    /// What went wrong.
    pub kind: FaultKind,
    /// The instruction's address in the code object, as a disassembly shows it.
    pub pc: u64,
    /// The instruction in LLVM's syntax.
    pub instruction: String,
    /// The function symbol that holds the instruction, or else the kernel.
    pub function: String,
    /// The workgroup's id.
    pub workgroup: [u32; 3],
    /// The id within the workgroup of the work-item at fault, or else of the first active one.
    pub work_item: [u32; 3],
}

/// A kind of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// Device allocations and code objects.
    Global,
    /// The workgroup's LDS.
    Lds,
    /// The wave's scratch.
    Scratch,
}

impl fmt::Display for Space {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Space::Global => "global memory",
            Space::Lds => "LDS",
            Space::Scratch => "scratch",
        })
    }
}

/// What stopped a wave.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaultKind {
    /// The wave ran `s_trap`.
    #[error("trap {id}")]
    Trap {
        /// The instruction's operand.
        id: u8,
    },
    /// An access fell outside every buffer, the workgroup's LDS or the wave's scratch.
    #[error("access to {size} bytes at {address:#x} is outside {space}")]
    OutOfBounds {
        /// The memory that the address points into.
        space: Space,
        /// The first byte.
        address: u64,
        /// The number of bytes.
        size: u32,
    },
    /// An access lacks the alignment that this processor needs.
    #[error("access at {address:#x} in {space} needs {alignment}-byte alignment")]
    Misaligned {
        /// The memory that the address points into.
        space: Space,
        /// The first byte.
        address: u64,
        /// The alignment needed.
        alignment: u32,
    },
    /// A store or atomic hit code, constant data or the kernel's arguments.
    #[error("write to read-only memory at {address:#x}")]
    ReadOnly {
        /// The first byte.
        address: u64,
    },
    /// A register was used while a memory instruction could still write it or had yet to read it.
    #[error("a register is still in use by a memory instruction: wait for {needed} first")]
    MissingWait {
        /// The counts to wait for, such as `vmcnt(1)`.
        needed: String,
    },
    /// A register lies beyond the count in the kernel descriptor.
    #[error("{register} is beyond the {declared} registers that the descriptor declares")]
    UndeclaredRegister {
        /// The register's name.
        register: String,
        /// How many of its bank the wave has.
        declared: u32,
    },
    /// The instruction would misbehave on this processor, for the reason given.
    #[error("{0}")]
    Misuse(&'static str),
    /// Every unfinished wave waits at a barrier that cannot complete.
    #[error("the barrier can never complete")]
    Deadlock,
    /// The program counter left the code.
    #[error("jump to {address:#x}, which is not code")]
    NotCode {
        /// The device address jumped to.
        address: u64,
    },
    /// The bytes at the program counter are no instruction of this processor.
    #[error("undecodable instruction: {0}")]
    Undecodable(String),
    /// The emulator does not model the instruction, or this use of it.
    #[error("the emulator does not model this instruction")]
    Unmodelled,
    /// The launch ran more wave instructions than its budget allows.
    #[error("the launch exceeded its budget of {0} instructions")]
    BudgetExceeded(u64),
}
