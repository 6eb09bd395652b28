//! Why something could not be run.

use thiserror::Error;
use wavelift_emu::{Fault, FaultKind, LaunchError, LoadError, MemoryError};

use crate::{Compiled, ErrorKind, Module};

/// Why a device, a copy or a launch failed.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum RunError {
    /// HIP is not installed, or sees no GPU.
    #[error("there is no GPU to use: {0}")]
    NoGpu(String),
    /// The device that was asked for cannot be used.
    #[error("{0}")]
    Unusable(String),
    /// A launch does not fit its kernel, a copy its array, or code its device.
    #[error("{0}")]
    Mismatch(String),
    /// The module cannot be compiled.
    #[error(transparent)]
    Compile(#[from] crate::Error),
    /// The bytes are not a code object.
    #[error(transparent)]
    Load(#[from] LoadError),
    /// The emulator's memory refused an allocation or a copy.
    #[error(transparent)]
    Memory(#[from] MemoryError),
    /// On the emulator, a kernel trapped or broke a rule.
    #[error("{description}")]
    Fault {
        /// Where and why.
        fault: Box<Fault>,
        /// The same in words, with the CLIF instruction if the program came from a module.
        description: String,
    },
    /// A HIP call failed, perhaps because of an earlier launch.
    #[error("{call} failed with {name} ({code})")]
    Hip {
        /// The function's name.
        call: &'static str,
        /// Its `hipError_t`.
        code: i32,
        /// What HIP calls that.
        name: String,
    },
}

impl RunError {
    /// The trap or broken rule that stopped an emulated launch, if that is what happened.
    pub fn fault(&self) -> Option<&Fault> {
        match self {
            Self::Fault { fault, .. } => Some(fault),
            _ => None,
        }
    }
}

impl From<LaunchError> for RunError {
    fn from(error: LaunchError) -> Self {
        match error {
            LaunchError::Memory(error) => Self::Memory(error),
            LaunchError::Fault(fault) => Self::Fault { description: fault.to_string(), fault },
            refusal => Self::Mismatch(refusal.to_string()),
        }
    }
}

/// Says what stopped a launch of `compiled`, with the trap code and the CLIF instruction.
pub fn describe_fault(fault: &Fault, module: &Module, compiled: &Compiled) -> String {
    let Some(site) = compiled.site(module, fault.pc) else {
        return fault.to_string();
    };
    let message = match (site.trap, &fault.kind) {
        (Some(code), FaultKind::Trap { .. }) => {
            format!(
                "trap {code} in workgroup {:?}, work-item {:?}",
                fault.workgroup, fault.work_item
            )
        }
        _ => fault.to_string(),
    };
    module.error_at(ErrorKind::Run, site.function, site.inst, message).to_string()
}
