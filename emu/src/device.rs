//! The emulated device: its memory, loaded modules and launches.

use crate::dispatch;
use crate::error::{LaunchError, MemoryError};
use crate::exec::Program;
use crate::memory::Memory;
use crate::object::{CodeObject, Kernel};
use wavelift_isa::{Inst, Target};

/// An emulated GPU. It runs code objects for any processor.
#[derive(Default)]
pub struct Device {
    memory: Memory,
}

/// A code object loaded into a [`Device`]'s memory.
pub struct Module {
    object: CodeObject,
    base: u64,
    /// Instructions decoded by earlier launches, for each wave size and workgroup mode.
    programs: Vec<Program>,
}

/// What to run.
#[derive(Clone, Copy, Debug)]
pub struct Launch<'a> {
    /// The kernel's name.
    pub kernel: &'a str,
    /// Workgroups along each axis.
    pub grid: [u32; 3],
    /// Work-items of a workgroup along each axis.
    pub block: [u32; 3],
    /// Bytes of LDS after the kernel's static LDS.
    pub dynamic_lds: u32,
    /// The least scratch per work-item, in bytes, for a kernel with a dynamic stack.
    pub stack: u32,
    /// The start of the kernarg segment: every explicit argument at its metadata offset.
    pub arguments: &'a [u8],
}

impl<'a> Launch<'a> {
    /// HIP's default stack size.
    pub const DEFAULT_STACK: u32 = 1024;

    /// A launch with no dynamic LDS and the default stack.
    pub fn new(kernel: &'a str, grid: [u32; 3], block: [u32; 3], arguments: &'a [u8]) -> Self {
        Self { kernel, grid, block, dynamic_lds: 0, stack: Self::DEFAULT_STACK, arguments }
    }

    /// Whether it fits the kernel, and the kernel its processor. Every launch checks this first.
    pub fn check(&self, kernel: &Kernel) -> Result<(), LaunchError> {
        dispatch::Dispatch::new(kernel, self).map(drop)
    }
}

/// How to run a launch, and what to record.
pub struct Options<'a> {
    /// Chooses the junk, the order of waves and the results of approximate instructions.
    pub seed: u64,
    /// The launch stops with a fault after this many wave instructions.
    pub budget: u64,
    /// Whether to run the timing model, which gives [`Statistics::cycles`].
    pub timing: bool,
    /// Whether to fill [`Statistics::profile`].
    pub profile: bool,
    /// Called before each instruction.
    pub trace: Option<&'a mut dyn FnMut(&Step)>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self { seed: 0, budget: 2_000_000_000, timing: false, profile: false, trace: None }
    }
}

/// An instruction that a wave is about to run.
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    /// The processor and wave size.
    pub target: Target,
    /// The workgroup's id.
    pub workgroup: [u32; 3],
    /// The wave's index in its workgroup.
    pub wave: u32,
    /// The instruction's address in the code object.
    pub pc: u64,
    /// The active lanes.
    pub exec: u64,
    /// The instruction, or both halves of a dual-issue pair.
    pub instructions: &'a [Inst],
}

/// What a finished launch did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    /// Wave instructions, leaving out waits, `s_nop`, `s_delay_alu` and `s_clause`. A dual-issue
    /// pair counts once.
    pub executed: u64,
    /// Wave instructions of every kind.
    pub issued: u64,
    /// Waves launched.
    pub waves: u64,
    /// The timing model's estimate, if [`Options::timing`] asked for it.
    pub cycles: Option<u64>,
    /// How many waves ran the instruction at each code-object address, by ascending address, if
    /// [`Options::profile`] asked for it.
    pub profile: Vec<(u64, u64)>,
}

impl Device {
    /// A device with nothing allocated.
    pub fn new() -> Self {
        Self::default()
    }

    /// Allocates memory, 256-aligned and full of junk, and returns its device address.
    pub fn allocate(&mut self, size: usize) -> Result<u64, MemoryError> {
        self.memory.allocate(size)
    }

    /// Allocates memory that holds a copy of `bytes`.
    pub fn upload(&mut self, bytes: &[u8]) -> Result<u64, MemoryError> {
        let address = self.allocate(bytes.len())?;
        self.write(address, bytes)?;
        Ok(address)
    }

    /// Frees the allocation that starts at `address`.
    pub fn free(&mut self, address: u64) -> Result<(), MemoryError> {
        self.memory.free(address)
    }

    /// The `size` bytes at a device address.
    pub fn read(&self, address: u64, size: usize) -> Result<&[u8], MemoryError> {
        self.memory.bytes(address, size).ok_or(MemoryError::OutOfRange { address, size })
    }

    /// Copies bytes to a device address.
    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), MemoryError> {
        let size = bytes.len();
        let place = self.memory.bytes_mut(address, size);
        place.ok_or(MemoryError::OutOfRange { address, size })?.copy_from_slice(bytes);
        Ok(())
    }

    /// Copies a code object's segments to device memory and relocates them.
    pub fn load(&mut self, object: CodeObject) -> Result<Module, MemoryError> {
        let size = object.image_size();
        let base = self.allocate(size)?;
        let image = self.memory.bytes_mut(base, size).expect("it was just allocated");
        object.load_into(image, base);
        for segment in object.segments.iter().filter(|segment| !segment.writable) {
            self.memory.protect(base + segment.address, segment.size as usize);
        }
        Ok(Module { object, base, programs: Vec::new() })
    }

    /// Frees a module's memory.
    pub fn unload(&mut self, module: Module) -> Result<(), MemoryError> {
        self.free(module.base)
    }

    /// Runs a kernel of a module that this device loaded, to completion.
    pub fn launch(
        &mut self,
        module: &mut Module,
        launch: &Launch,
        options: Options,
    ) -> Result<Statistics, LaunchError> {
        let Module { object, base, programs } = module;
        let kernel = object.kernel(launch.kernel);
        let kernel = kernel.ok_or_else(|| LaunchError::NoSuchKernel(launch.kernel.to_owned()))?;
        let known = programs.iter().position(|program| program.target == kernel.target);
        let index = known.unwrap_or_else(|| {
            programs.push(Program::new(object, kernel.target, *base));
            programs.len() - 1
        });
        dispatch::run(&mut self.memory, object, &mut programs[index], kernel, launch, options)
    }
}

impl Module {
    /// The code object that was loaded.
    pub fn object(&self) -> &CodeObject {
        &self.object
    }

    /// The device address and size of a data symbol.
    pub fn global(&self, name: &str) -> Option<(u64, usize)> {
        let symbol = self.object.variables.iter().find(|symbol| symbol.name == name)?;
        Some((self.base + symbol.address, symbol.size as usize))
    }
}
