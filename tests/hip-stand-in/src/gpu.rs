//! One emulated GPU, with HIP's queues.

use std::collections::{HashMap, HashSet};

use object::{Object, ObjectSymbol};
use wavelift_emu::{self as emu, CodeObject};
use wavelift_isa::Target;

/// The `hipError_t` values that are used here.
#[derive(Clone, Copy, Debug)]
pub enum Error {
    InvalidValue = 1,
    OutOfMemory = 2,
    NoDevice = 100,
    InvalidDevice = 101,
    InvalidImage = 200,
    NoBinaryForGpu = 209,
    InvalidHandle = 400,
    NotFound = 500,
    LaunchFailure = 719,
}

pub type Result<T = ()> = std::result::Result<T, Error>;

struct Module {
    loaded: emu::Module,
    /// ROCm finds only the symbols that are not local.
    exported: HashSet<String>,
}

/// A launch that is waiting in a stream.
pub struct Launch {
    pub function: usize,
    pub stream: usize,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_lds: u32,
    pub arguments: Vec<u8>,
}

pub struct Gpu {
    pub target_id: String,
    pub stack: usize,
    pub memory: emu::Device,
    allocations: HashSet<u64>,
    modules: HashMap<usize, Module>,
    functions: HashMap<usize, (usize, String)>,
    streams: HashSet<usize>,
    /// Nothing runs until something waits for it, so a missing wait shows. Each has its stack size.
    queue: Vec<(Launch, usize)>,
    /// A fault stops the device for good.
    failed: bool,
}

impl Gpu {
    pub fn new(target_id: &str) -> Self {
        Self {
            target_id: target_id.to_owned(),
            stack: 1024,
            memory: emu::Device::new(),
            allocations: HashSet::new(),
            modules: HashMap::new(),
            functions: HashMap::new(),
            streams: HashSet::from([0]),
            queue: Vec::new(),
            failed: false,
        }
    }

    /// The allocations and modules that have not been released.
    pub fn live_objects(&self) -> usize {
        self.allocations.len() + self.modules.len()
    }

    pub fn allocate(&mut self, bytes: usize) -> Result<u64> {
        if bytes == 0 {
            return Ok(0);
        }
        let address = self.memory.allocate(bytes).or(Err(Error::OutOfMemory))?;
        self.allocations.insert(address);
        Ok(address)
    }

    pub fn free(&mut self, address: u64) -> Result {
        self.finish(None)?;
        self.allocations.take(&address).ok_or(Error::InvalidValue)?;
        self.memory.free(address).or(Err(Error::InvalidValue))
    }

    pub fn load(&mut self, handle: usize, image: &[u8]) -> Result {
        let object = CodeObject::parse(image).or(Err(Error::InvalidImage))?;
        let own: Target = self.target_id.parse().or(Err(Error::NoBinaryForGpu))?;
        let code = object.target.to_string();
        let mut settings = code.split(':').skip(1);
        if !object.target.processor().runs_on(own.processor())
            || settings.any(|setting| !self.target_id.contains(setting))
        {
            return Err(Error::NoBinaryForGpu);
        }
        let file = object::read::elf::ElfFile64::<object::LittleEndian>::parse(image)
            .or(Err(Error::InvalidImage))?;
        let exported = file.dynamic_symbols().filter(ObjectSymbol::is_global);
        let exported = exported.flat_map(|symbol| symbol.name().map(str::to_owned)).collect();
        let loaded = self.memory.load(object).or(Err(Error::OutOfMemory))?;
        self.modules.insert(handle, Module { loaded, exported });
        Ok(())
    }

    /// A launch that is still queued then fails.
    pub fn unload(&mut self, handle: usize) -> Result {
        let module = self.modules.remove(&handle).ok_or(Error::InvalidHandle)?;
        self.memory.unload(module.loaded).or(Err(Error::InvalidHandle))
    }

    pub fn add_function(&mut self, handle: usize, module: usize, name: &str) -> Result {
        let found = self.modules.get(&module).ok_or(Error::InvalidHandle)?;
        let kernel = found.loaded.object().kernel(name).ok_or(Error::NotFound)?;
        found.exported.get(&kernel.metadata.symbol).ok_or(Error::NotFound)?;
        self.functions.insert(handle, (module, name.to_owned()));
        Ok(())
    }

    pub fn global(&self, module: usize, name: &str) -> Result<(u64, usize)> {
        let module = self.modules.get(&module).ok_or(Error::InvalidHandle)?;
        module.exported.get(name).ok_or(Error::NotFound)?;
        module.loaded.global(name).ok_or(Error::NotFound)
    }

    pub fn kernel(&self, function: usize) -> Result<&emu::Kernel> {
        let (module, name) = self.functions.get(&function).ok_or(Error::InvalidHandle)?;
        let module = self.modules.get(module).ok_or(Error::InvalidHandle)?;
        module.loaded.object().kernel(name).ok_or(Error::InvalidHandle)
    }

    pub fn add_stream(&mut self, handle: usize) {
        self.streams.insert(handle);
    }

    pub fn enqueue(&mut self, launch: Launch) -> Result {
        let [x, y, z] = launch.grid;
        if !self.streams.contains(&launch.stream) || x > i32::MAX as u32 || y.max(z) > 1 << 16 {
            return Err(Error::InvalidValue);
        }
        self.queue.push((launch, self.stack));
        Ok(())
    }

    /// Runs what one stream holds, or all of them.
    pub fn finish(&mut self, stream: Option<usize>) -> Result {
        let is_due =
            |(launch, _): &mut (Launch, _)| stream.is_none_or(|stream| launch.stream == stream);
        let due: Vec<_> = self.queue.extract_if(.., is_due).collect();
        for (launch, stack) in due {
            self.failed = self.failed || self.run(&launch, stack).is_none();
        }
        if self.failed { Err(Error::LaunchFailure) } else { Ok(()) }
    }

    fn run(&mut self, launch: &Launch, stack: usize) -> Option<emu::Statistics> {
        let (module, name) = &self.functions[&launch.function];
        let launch = emu::Launch {
            dynamic_lds: launch.dynamic_lds,
            stack: stack as u32,
            ..emu::Launch::new(name, launch.grid, launch.block, &launch.arguments)
        };
        let module = &mut self.modules.get_mut(module)?.loaded;
        self.memory.launch(module, &launch, emu::Options::default()).ok()
    }
}
