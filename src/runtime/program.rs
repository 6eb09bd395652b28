//! Loaded code objects, and the launches of their kernels.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use cranelift_codegen::ir::Type;
use wavelift_emu::{self as emu, CodeObject, Statistics};

use super::device::{Backend, Emulator};
use super::{Argument, Device, RunError, Stream, argument, describe_fault, hip};
use crate::{Compiled, Compiler, Module, Options};

/// The geometry and memory of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Launch {
    /// Workgroups along each axis.
    pub grid: [u32; 3],
    /// Work-items of a workgroup along each axis.
    pub block: [u32; 3],
    /// Bytes of dynamic LDS.
    pub dynamic_lds: u32,
    /// The least stack per work-item, for a kernel whose stack is dynamic.
    pub stack: u32,
}

impl Launch {
    /// A launch with no dynamic LDS and the default stack.
    pub fn new(grid: [u32; 3], block: [u32; 3]) -> Self {
        Self { grid, block, dynamic_lds: 0, stack: emu::Launch::DEFAULT_STACK }
    }

    /// The fewest workgroups of `block` work-items along x that cover `work_items`, and at least one.
    pub fn covering(work_items: u32, block: u32) -> Self {
        Self::new([work_items.div_ceil(block.max(1)).max(1), 1, 1], [block, 1, 1])
    }
}

/// A code object on a device. Clones share it, and its kernels and globals keep it loaded.
#[derive(Clone)]
pub struct Program(Arc<Loaded>);

struct Loaded {
    device: Device,
    kernels: Vec<emu::Kernel>,
    /// The index of each kernel, and its CLIF parameter types if they are known.
    by_name: HashMap<String, (usize, Vec<Type>)>,
    /// The names of the writable variables.
    globals: Vec<String>,
    code: Code,
}

enum Code {
    Emulated(Box<Emulated>),
    Hip(hip::Module),
}

struct Emulated {
    emulator: Emulator,
    /// Present until it is dropped.
    module: Mutex<Option<emu::Module>>,
    /// What a fault is described by.
    source: Option<(Module, Compiled)>,
}

impl Emulated {
    fn with<T>(&self, action: impl FnOnce(&mut emu::Device, &mut emu::Module) -> T) -> T {
        let mut module = self.module.lock().unwrap_or_else(PoisonError::into_inner);
        action(&mut self.emulator.lock(), module.as_mut().expect("it is loaded"))
    }
}

impl Drop for Emulated {
    fn drop(&mut self) {
        if let Ok(module) = self.module.get_mut()
            && let Some(Err(error)) =
                module.take().map(|module| self.emulator.lock().unload(module))
        {
            log::warn!("a program was not unloaded: {error}");
        }
    }
}

impl Device {
    /// Compiles a module for this device with the default options, and loads it.
    pub fn compile(&self, module: &Module) -> Result<Program, RunError> {
        let compiled = Compiler::new().compile(module, self.target(), &Options::default())?;
        self.load_compiled(module, &compiled)
    }

    /// Loads what `module` was compiled to. Unlike [`load`](Self::load), this can tell float
    /// parameters from integer ones, and name the CLIF instruction at which a launch stopped.
    pub fn load_compiled(&self, module: &Module, compiled: &Compiled) -> Result<Program, RunError> {
        let (bytes, object) = self.choose(compiled.bytes())?;
        let mut loaded = self.place(bytes, object)?;
        for (id, function, _) in module.functions() {
            if let Some((_, types)) = loaded.by_name.get_mut(module.function_name(id)) {
                types.extend(function.signature.params.iter().map(|param| param.value_type));
            }
        }
        if let Code::Emulated(code) = &mut loaded.code {
            code.source = Some((module.clone(), compiled.clone()));
        }
        Ok(Program(Arc::new(loaded)))
    }

    /// Loads a code object from any compiler, or the one in an offload bundle that suits this device.
    pub fn load(&self, file: &[u8]) -> Result<Program, RunError> {
        let (bytes, object) = self.choose(file)?;
        Ok(Program(Arc::new(self.place(bytes, object)?)))
    }

    /// The code object to run. A processor's own is better than a generic one.
    fn choose<'a>(&self, file: &'a [u8]) -> Result<(&'a [u8], CodeObject), RunError> {
        let (mut suitable, mut others) = (Vec::new(), Vec::new());
        for bytes in crate::unbundle(file)? {
            let object = CodeObject::parse(bytes)?;
            if self.runs(object.target) {
                suitable.push((bytes, object));
            } else {
                others.push(object.target.to_string());
            }
        }
        let best =
            suitable.into_iter().min_by_key(|(_, object)| object.target.processor().is_generic());
        best.ok_or_else(|| {
            RunError::Mismatch(format!("code for {} does not run on {self}", others.join(" or ")))
        })
    }

    fn place(&self, bytes: &[u8], object: CodeObject) -> Result<Loaded, RunError> {
        let kernels = object.kernels.clone();
        let by_name = kernels
            .iter()
            .enumerate()
            .map(|(index, kernel)| (kernel.name.clone(), (index, Vec::new())));
        let is_writable = |symbol: &&emu::Symbol| {
            object.segment_at(symbol.address).is_some_and(|segment| segment.writable)
        };
        let globals =
            object.variables.iter().filter(is_writable).map(|symbol| symbol.name.clone()).collect();
        let code = match &self.backend {
            Backend::Hip(gpu) => Code::Hip(gpu.load(bytes)?),
            Backend::Emulator(emulator) => Code::Emulated(Box::new(Emulated {
                module: Mutex::new(Some(emulator.lock().load(object)?)),
                emulator: emulator.clone(),
                source: None,
            })),
        };
        Ok(Loaded { device: self.clone(), by_name: by_name.collect(), kernels, globals, code })
    }
}

impl Program {
    /// Loads a code object on an emulator of its own.
    pub(super) fn emulated(object: CodeObject) -> Result<Self, RunError> {
        // Only HIP reads the file's bytes.
        Ok(Self(Arc::new(Device::emulator(object.target).place(&[], object)?)))
    }

    /// The device that it is loaded on.
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    /// The kernel of this name.
    pub fn kernel(&self, name: &str) -> Result<Kernel, RunError> {
        let Some((index, types)) = self.0.by_name.get(name) else {
            return Err(not_among(
                "kernel",
                name,
                self.0.kernels.iter().map(|kernel| &kernel.name),
            ));
        };
        let function = match &self.0.code {
            Code::Emulated(_) => None,
            Code::Hip(module) => Some(module.function(name)?),
        };
        Ok(Kernel { program: self.clone(), index: *index, types: types.clone(), function })
    }

    /// The address and size of a writable variable.
    pub(super) fn find_global(&self, name: &str) -> Result<(u64, usize), RunError> {
        let missing = || not_among("writable global", name, self.0.globals.iter());
        match &self.0.code {
            _ if !self.0.globals.iter().any(|global| global == name) => Err(missing()),
            Code::Emulated(code) => code.with(|_, module| module.global(name)).ok_or_else(missing),
            Code::Hip(module) => module.global(name),
        }
    }
}

fn not_among<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a String>) -> RunError {
    let known: Vec<&str> = known.take(10).map(String::as_str).collect();
    let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
    RunError::Mismatch(format!("there is no {what} named `{name}`; the {what}s are: {known}"))
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} kernels on {}", self.0.kernels.len(), self.device())
    }
}

/// An entry point of a [`Program`].
///
/// Every launch is first checked against the kernel: the arguments' number, sizes and kinds, the
/// workgroup's size, and the LDS and stack. What a kernel does with a pointer is not checked on a GPU.
#[derive(Clone)]
pub struct Kernel {
    program: Program,
    index: usize,
    types: Vec<Type>,
    /// Present on a GPU.
    function: Option<hip::Function>,
}

impl Kernel {
    /// Starts a launch, after those before it. On a GPU this returns at once, and a later call
    /// reports the launch's failure.
    pub fn launch(&self, launch: Launch, arguments: &[&dyn Argument]) -> Result<(), RunError> {
        self.launch_on(Stream::NULL, launch, arguments)
    }

    /// Starts a launch on a HIP stream. The emulator has only [`Stream::NULL`].
    pub fn launch_on(
        &self,
        stream: Stream,
        launch: Launch,
        arguments: &[&dyn Argument],
    ) -> Result<(), RunError> {
        match (&self.program.0.code, self.function) {
            (Code::Hip(module), Some(function)) => {
                let packed = self.pack(arguments)?;
                let launch = self.describe(launch, &packed);
                launch.check(self.metadata())?;
                module.launch(function, self.metadata(), &launch, stream)
            }
            _ if stream == Stream::NULL => {
                self.emulate(launch, arguments, emu::Options::default()).map(drop)
            }
            _ => Err(RunError::Mismatch("the emulator has no HIP streams".to_owned())),
        }
    }

    /// Runs a launch on the emulator with its options, such as a trace or the timing model, and
    /// says what it did.
    pub fn emulate(
        &self,
        launch: Launch,
        arguments: &[&dyn Argument],
        options: emu::Options,
    ) -> Result<Statistics, RunError> {
        let Code::Emulated(code) = &self.program.0.code else {
            return Err(RunError::Mismatch(format!(
                "{} is not the emulator",
                self.program.device()
            )));
        };
        let packed = self.pack(arguments)?;
        let launch = self.describe(launch, &packed);
        let outcome = code.with(|emulator, module| emulator.launch(module, &launch, options));
        outcome.map_err(|error| match (error, &code.source) {
            (emu::LaunchError::Fault(fault), Some((module, compiled))) => {
                RunError::Fault { description: describe_fault(&fault, module, compiled), fault }
            }
            (error, _) => error.into(),
        })
    }

    /// What the code object says of it.
    pub fn metadata(&self) -> &emu::Kernel {
        &self.program.0.kernels[self.index]
    }

    pub(super) fn pack(&self, arguments: &[&dyn Argument]) -> Result<Vec<u8>, RunError> {
        argument::pack(self.program.device(), self.metadata(), &self.types, arguments)
            .map_err(RunError::Mismatch)
    }

    fn describe<'a>(&'a self, launch: Launch, arguments: &'a [u8]) -> emu::Launch<'a> {
        let Launch { grid, block, dynamic_lds, stack } = launch;
        emu::Launch { kernel: &self.metadata().name, grid, block, dynamic_lds, stack, arguments }
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "kernel `{}` on {}", self.metadata().name, self.program.device())
    }
}
