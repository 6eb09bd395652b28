//! Runs a sequence of launches over shared buffers on the emulator.

use thiserror::Error;
use wavelift_emu::{
    self as emu, ArgumentKind, CodeObject, Device, Fault, FaultKind, LaunchError, LoadError,
    MemoryError, Statistics,
};

use crate::Compiled;

/// Launches that run one after another, and the buffers that they share.
#[derive(Clone, Debug, Default)]
pub struct Replay {
    /// The buffers.
    pub buffers: Vec<Buffer>,
    /// The launches.
    pub steps: Vec<Step>,
}

/// A buffer's contents before the first launch.
#[derive(Clone, Debug, Default)]
pub struct Buffer {
    /// What messages call it.
    pub name: String,
    /// Its bytes.
    pub bytes: Vec<u8>,
    /// The addresses to store into it.
    pub pointers: Vec<Pointer>,
}

/// One buffer's address, stored inside another.
#[derive(Clone, Copy, Debug)]
pub struct Pointer {
    /// The byte offset of the eight bytes that hold it.
    pub at: usize,
    /// The buffer pointed into, as an index of [`Replay::buffers`].
    pub buffer: usize,
    /// The byte offset pointed at.
    pub offset: u64,
}

/// One launch.
#[derive(Clone, Debug)]
pub struct Step {
    /// The kernel's name.
    pub kernel: String,
    /// Workgroups along each axis.
    pub grid: [u32; 3],
    /// Work-items of a workgroup along each axis.
    pub block: [u32; 3],
    /// Bytes of dynamic LDS.
    pub dynamic_lds: u32,
    /// The least stack per work-item, for a kernel whose stack is dynamic.
    pub stack: u32,
    /// The kernel's arguments.
    pub arguments: Vec<Value>,
}

impl Step {
    /// A launch with no dynamic LDS and the default stack.
    pub fn new(kernel: &str, grid: [u32; 3], block: [u32; 3], arguments: Vec<Value>) -> Self {
        Self {
            kernel: kernel.to_owned(),
            grid,
            block,
            dynamic_lds: 0,
            stack: emu::Launch::DEFAULT_STACK,
            arguments,
        }
    }
}

/// A kernel's argument.
#[derive(Clone, Debug)]
pub enum Value {
    /// A scalar or vector, as little-endian bytes.
    Bytes(Vec<u8>),
    /// The address of one of [`Replay::buffers`], or null.
    Buffer(Option<usize>),
}

/// What a [`Replay`] left behind.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// Each buffer's bytes. Where an address was stored and is still there, the bytes are the
    /// original ones.
    pub buffers: Vec<Vec<u8>>,
    /// What each launch did.
    pub statistics: Vec<Statistics>,
}

/// Why a [`Replay`] did not finish.
#[derive(Debug, Error)]
pub enum ReplayError {
    /// The launch does not fit the kernel.
    #[error("{0}")]
    Mismatch(String),
    /// The code object cannot be loaded.
    #[error(transparent)]
    Load(#[from] LoadError),
    /// A buffer does not fit the device.
    #[error(transparent)]
    Memory(#[from] MemoryError),
    /// A launch was refused, or stopped.
    #[error(transparent)]
    Launch(#[from] LaunchError),
}

impl ReplayError {
    /// The trap or broken rule that stopped a launch, if that is what happened.
    pub fn fault(&self) -> Option<&Fault> {
        match self {
            Self::Launch(LaunchError::Fault(fault)) => Some(fault),
            _ => None,
        }
    }
}

impl Replay {
    /// Runs every launch on a fresh device.
    pub fn run(
        &self,
        object: CodeObject,
        mut options: emu::Options,
    ) -> Result<Outcome, ReplayError> {
        let mut device = Device::new();
        let addresses = self
            .buffers
            .iter()
            .map(|buffer| device.upload(&buffer.bytes))
            .collect::<Result<Vec<_>, _>>()?;
        let stored = |pointer: &Pointer| {
            addresses[pointer.buffer]
                .wrapping_add(pointer.offset)
                .to_le_bytes()
        };
        for (buffer, address) in self.buffers.iter().zip(&addresses) {
            for pointer in &buffer.pointers {
                if pointer.at.saturating_add(8) > buffer.bytes.len() {
                    return Err(ReplayError::Mismatch(format!(
                        "{} has {} bytes, so no pointer fits at {}",
                        buffer.name,
                        buffer.bytes.len(),
                        pointer.at
                    )));
                }
                device.write(address + pointer.at as u64, &stored(pointer))?;
            }
        }
        let packed = self
            .steps
            .iter()
            .map(|step| pack_arguments(&object, step, &addresses));
        let packed = packed
            .collect::<Result<Vec<_>, _>>()
            .map_err(ReplayError::Mismatch)?;
        let mut module = device.load(object)?;
        let mut statistics = Vec::new();
        for (step, arguments) in self.steps.iter().zip(&packed) {
            let launch = emu::Launch {
                dynamic_lds: step.dynamic_lds,
                stack: step.stack,
                ..emu::Launch::new(&step.kernel, step.grid, step.block, arguments)
            };
            let trace = options
                .trace
                .as_mut()
                .map(|trace| &mut **trace as &mut dyn FnMut(&emu::Step));
            statistics.push(device.launch(
                &mut module,
                &launch,
                emu::Options { trace, ..options },
            )?);
        }
        let mut buffers = Vec::new();
        for (buffer, &address) in self.buffers.iter().zip(&addresses) {
            let mut bytes = device.read(address, buffer.bytes.len())?.to_vec();
            for pointer in &buffer.pointers {
                let place = pointer.at..pointer.at + 8;
                if bytes[place.clone()] == stored(pointer) {
                    bytes[place.clone()].copy_from_slice(&buffer.bytes[place]);
                }
            }
            buffers.push(bytes);
        }
        Ok(Outcome {
            buffers,
            statistics,
        })
    }
}

fn pack_arguments(object: &CodeObject, step: &Step, addresses: &[u64]) -> Result<Vec<u8>, String> {
    let name = &step.kernel;
    let kernel = object.kernel(name).ok_or_else(|| {
        let names: Vec<&str> = object
            .kernels
            .iter()
            .take(10)
            .map(|kernel| kernel.name.as_str())
            .collect();
        format!(
            "there is no kernel named `{name}`; the kernels are: {}",
            names.join(", ")
        )
    })?;
    let (wanted, given) = (kernel.explicit_arguments().count(), step.arguments.len());
    if wanted != given {
        return Err(format!(
            "kernel `{name}` takes {wanted} arguments, but the launch gives {given}"
        ));
    }
    let mut packed = Vec::new();
    for (index, (parameter, value)) in kernel.explicit_arguments().zip(&step.arguments).enumerate()
    {
        let address;
        let (bytes, given) = match value {
            Value::Bytes(bytes) => (&bytes[..], "a value"),
            Value::Buffer(buffer) => {
                address = buffer.map_or(0, |buffer| addresses[buffer]).to_le_bytes();
                (&address[..], "a pointer")
            }
        };
        if bytes.len() != parameter.size as usize {
            let wanted = if parameter.kind == ArgumentKind::GlobalBuffer {
                "a pointer"
            } else {
                "a value"
            };
            return Err(format!(
                "argument {index} of kernel `{name}` is {wanted} of {} bytes, but the launch gives {given} of {}",
                parameter.size,
                bytes.len()
            ));
        }
        let offset = parameter.offset as usize;
        packed.resize(packed.len().max(offset + bytes.len()), 0);
        packed[offset..][..bytes.len()].copy_from_slice(bytes);
    }
    Ok(packed)
}

/// Says what stopped a launch of `compiled`, with the trap code and the CLIF instruction.
pub fn describe_fault(fault: &Fault, module: &crate::Module, compiled: &Compiled) -> String {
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
    module
        .error_at(crate::ErrorKind::Run, site.function, site.inst, message)
        .to_string()
}
