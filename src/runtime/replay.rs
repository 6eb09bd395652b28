//! Runs a sequence of launches over shared buffers.

use wavelift_emu::{self as emu, CodeObject, Statistics};

use super::{Address, Argument, Array, Kernel, Launch, Program, RunError};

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
    /// What each launch did, if it ran on the emulator.
    pub statistics: Vec<Statistics>,
}

impl Replay {
    /// Runs every launch on a fresh emulator.
    pub fn run(&self, object: CodeObject, mut options: emu::Options) -> Result<Outcome, RunError> {
        let mut statistics = Vec::new();
        let buffers = self.play(&Program::emulated(object)?, |kernel, launch, arguments| {
            let trace =
                options.trace.as_mut().map(|trace| &mut **trace as &mut dyn FnMut(&emu::Step));
            statistics.push(kernel.emulate(
                launch,
                arguments,
                emu::Options { trace, ..options },
            )?);
            Ok(())
        })?;
        Ok(Outcome { buffers, statistics })
    }

    /// Runs every launch on the program's device.
    pub fn run_on(&self, program: &Program) -> Result<Outcome, RunError> {
        Ok(Outcome { buffers: self.play(program, Kernel::launch)?, statistics: Vec::new() })
    }

    fn play(
        &self,
        program: &Program,
        mut start: impl FnMut(&Kernel, Launch, &[&dyn Argument]) -> Result<(), RunError>,
    ) -> Result<Vec<Vec<u8>>, RunError> {
        let device = program.device();
        let arrays = self.buffers.iter().map(|buffer| device.upload(&buffer.bytes));
        let arrays = arrays.collect::<Result<Vec<_>, _>>()?;
        for (buffer, array) in self.buffers.iter().zip(&arrays) {
            for pointer in &buffer.pointers {
                let place =
                    array.slice(pointer.at..pointer.at.saturating_add(8)).map_err(|_| {
                        let (name, bytes, at) = (&buffer.name, array.len(), pointer.at);
                        RunError::Mismatch(format!(
                            "{name} has {bytes} bytes, so no pointer fits at {at}"
                        ))
                    })?;
                place.write(&pointer.bytes(&arrays))?;
            }
        }
        // A mistake in the last launch is found before the first is run.
        let mut launches = Vec::new();
        for step in &self.steps {
            let (kernel, arguments) = (program.kernel(&step.kernel)?, step.resolve(&arrays));
            kernel.pack(&arguments)?;
            let Step { grid, block, dynamic_lds, stack, .. } = *step;
            launches.push((kernel, Launch { grid, block, dynamic_lds, stack }, arguments));
        }
        for (kernel, launch, arguments) in &launches {
            start(kernel, *launch, arguments)?;
        }
        device.synchronize()?;
        let contents = self.buffers.iter().zip(&arrays).map(|(buffer, array)| {
            let mut bytes = array.to_vec()?;
            for pointer in &buffer.pointers {
                let place = pointer.at..pointer.at + 8;
                if bytes[place.clone()] == pointer.bytes(&arrays) {
                    bytes[place.clone()].copy_from_slice(&buffer.bytes[place]);
                }
            }
            Ok(bytes)
        });
        contents.collect()
    }
}

impl Pointer {
    fn bytes(&self, arrays: &[Array<u8>]) -> [u8; 8] {
        arrays[self.buffer].address().0.wrapping_add(self.offset).to_le_bytes()
    }
}

impl Step {
    fn resolve<'a>(&'a self, arrays: &'a [Array<u8>]) -> Vec<&'a dyn Argument> {
        let resolve = |value: &'a Value| match value {
            Value::Bytes(bytes) => bytes as &dyn Argument,
            Value::Buffer(Some(index)) => &arrays[*index],
            Value::Buffer(None) => &Address(0),
        };
        self.arguments.iter().map(resolve).collect()
    }
}
