//! The part of HIP's C interface that wavelift uses, on the emulator.
//!
//! It is as asynchronous as HIP may be: a launch runs only when something waits for it. Handles
//! belong to one device, and each thread has a current one. `STAND_IN_GPUS` lists the devices'
//! target IDs, separated by spaces. Each function is safe to call as HIP's of its name is.

#![allow(unsafe_code, non_snake_case)]

mod gpu;

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex};
use std::{env, slice};

use gpu::{Error, Gpu, Launch, Result};

static GPUS: LazyLock<Vec<Mutex<Gpu>>> = LazyLock::new(|| {
    let targets = env::var("STAND_IN_GPUS").unwrap_or("gfx90a:sramecc+:xnack- gfx1100".to_owned());
    targets.split_whitespace().map(Gpu::new).map(Mutex::new).collect()
});
static LAUNCHES: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static CURRENT: Cell<c_int> = const { Cell::new(0) };
}

fn on(ordinal: c_int, call: impl FnOnce(&mut Gpu) -> Result) -> c_int {
    let outcome = match GPUS.get(ordinal as usize) {
        Some(gpu) => call(&mut gpu.lock().unwrap()),
        None if GPUS.is_empty() => Err(Error::NoDevice),
        None => Err(Error::InvalidDevice),
    };
    outcome.err().map_or(0, |error| error as c_int)
}

fn on_current(call: impl FnOnce(&mut Gpu) -> Result) -> c_int {
    on(CURRENT.get(), call)
}

fn new_handle() -> usize {
    static NEXT: AtomicUsize = AtomicUsize::new(0x1000);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// Not HIP's: the allocations and modules that have not been released.
#[unsafe(no_mangle)]
extern "C" fn standInLiveObjects() -> usize {
    GPUS.iter().map(|gpu| gpu.lock().unwrap().live_objects()).sum()
}

/// Not HIP's: the launches so far.
#[unsafe(no_mangle)]
extern "C" fn standInLaunches() -> usize {
    LAUNCHES.load(Ordering::Relaxed)
}

#[unsafe(no_mangle)]
extern "C" fn hipGetErrorName(code: c_int) -> *const c_char {
    let name = match code {
        1 => c"hipErrorInvalidValue",
        2 => c"hipErrorOutOfMemory",
        719 => c"hipErrorLaunchFailure",
        _ => c"hipErrorUnknown",
    };
    name.as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn hipGetDeviceCount(count: &mut c_int) -> c_int {
    *count = GPUS.len() as c_int;
    on(0, |_| Ok(()))
}

#[unsafe(no_mangle)]
extern "C" fn hipGetDevice(ordinal: &mut c_int) -> c_int {
    *ordinal = CURRENT.get();
    on_current(|_| Ok(()))
}

#[unsafe(no_mangle)]
extern "C" fn hipSetDevice(ordinal: c_int) -> c_int {
    on(ordinal, |_| {
        CURRENT.set(ordinal);
        Ok(())
    })
}

/// `hipDeviceProp_tR0600`, with the fields around `gcnArchName` run together.
#[repr(C, align(8))]
struct Properties {
    before: [u8; 1160],
    gcnArchName: [u8; 256],
    after: [u8; 56],
}

#[unsafe(no_mangle)]
extern "C" fn hipGetDevicePropertiesR0600(properties: &mut Properties, ordinal: c_int) -> c_int {
    on(ordinal, |gpu| {
        *properties = Properties { before: [b'?'; _], gcnArchName: [0; _], after: [b'?'; _] };
        properties.gcnArchName[..gpu.target_id.len()].copy_from_slice(gpu.target_id.as_bytes());
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceGetLimit(value: &mut usize, limit: c_int) -> c_int {
    on_current(|gpu| {
        *value = (limit == 0).then_some(gpu.stack).ok_or(Error::InvalidValue)?;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceSetLimit(limit: c_int, value: usize) -> c_int {
    on_current(|gpu| {
        let is_valid = limit == 0 && value <= (128 << 10) - 16;
        gpu.stack = is_valid.then_some(value).ok_or(Error::InvalidValue)?;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceSynchronize() -> c_int {
    on_current(|gpu| gpu.finish(None))
}

/// The stream does not synchronise with the default one.
#[unsafe(no_mangle)]
extern "C" fn hipStreamCreateWithFlags(stream: &mut usize, _flags: u32) -> c_int {
    *stream = new_handle();
    on_current(|gpu| {
        gpu.add_stream(*stream);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipStreamSynchronize(stream: usize) -> c_int {
    on_current(|gpu| gpu.finish(Some(stream)))
}

#[unsafe(no_mangle)]
extern "C" fn hipMalloc(address: &mut u64, bytes: usize) -> c_int {
    on_current(|gpu| gpu.allocate(bytes).map(|start| *address = start))
}

#[unsafe(no_mangle)]
extern "C" fn hipFree(address: u64) -> c_int {
    on_current(|gpu| gpu.free(address))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hipMemcpy(to: *mut u8, from: *const u8, size: usize, kind: c_int) -> c_int {
    let (from_host, to_host) = (kind == 0 || kind == 1, kind == 0 || kind == 2);
    on_current(|gpu| {
        gpu.finish(Some(0))?;
        let bytes = if from_host {
            unsafe { slice::from_raw_parts(from, size) }.to_vec()
        } else {
            gpu.memory.read(from as u64, size).or(Err(Error::InvalidValue))?.to_vec()
        };
        if to_host {
            unsafe { to.copy_from(bytes.as_ptr(), size) };
            return Ok(());
        }
        gpu.memory.write(to as u64, &bytes).or(Err(Error::InvalidValue))
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hipModuleLoadData(module: &mut usize, image: *const u8) -> c_int {
    // No size is given. HIP takes the image to end with its last section or its section table.
    let word = |at: usize| unsafe { image.add(at).cast::<u64>().read() } as usize;
    let (table, sections) = (word(0x28), word(0x38) >> 32 & 0xffff);
    let has_bytes = |&header: &usize| word(header) >> 32 != object::elf::SHT_NOBITS.0 as usize;
    let headers = (0..sections).map(|index| table + 64 * index).filter(has_bytes);
    let size = headers
        .map(|header| word(header + 24) + word(header + 32))
        .fold(table + 64 * sections, usize::max);
    *module = new_handle();
    on_current(|gpu| gpu.load(*module, unsafe { slice::from_raw_parts(image, size) }))
}

#[unsafe(no_mangle)]
extern "C" fn hipModuleUnload(module: usize) -> c_int {
    on_current(|gpu| gpu.unload(module))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hipModuleGetFunction(
    function: &mut usize,
    module: usize,
    name: *const c_char,
) -> c_int {
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
    *function = new_handle();
    on_current(|gpu| gpu.add_function(*function, module, &name))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hipModuleGetGlobal(
    address: &mut u64,
    bytes: &mut usize,
    module: usize,
    name: *const c_char,
) -> c_int {
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
    on_current(|gpu| gpu.global(module, &name).map(|found| (*address, *bytes) = found))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hipModuleLaunchKernel(
    function: usize,
    grid_x: u32,
    grid_y: u32,
    grid_z: u32,
    block_x: u32,
    block_y: u32,
    block_z: u32,
    dynamic_lds: u32,
    stream: usize,
    pointers: *const *const u8,
    extra: *const *const u8,
) -> c_int {
    LAUNCHES.fetch_add(1, Ordering::Relaxed);
    on_current(|gpu| {
        if pointers.is_null() || !extra.is_null() {
            return Err(Error::InvalidValue);
        }
        let mut arguments = Vec::new();
        for (index, argument) in gpu.kernel(function)?.explicit_arguments().enumerate() {
            arguments.resize(argument.offset as usize, 0);
            arguments.extend(unsafe {
                slice::from_raw_parts(*pointers.add(index), argument.size as usize)
            });
        }
        let (grid, block) = ([grid_x, grid_y, grid_z], [block_x, block_y, block_z]);
        gpu.enqueue(Launch { function, stream, grid, block, dynamic_lds, arguments })
    })
}
