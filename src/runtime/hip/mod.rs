//! ROCm's HIP library, loaded at run time so that building needs no ROCm.

#![allow(unsafe_code)]

mod library;

use std::ffi::{CString, c_int, c_void};
use std::path::Path;
use std::ptr;
use std::sync::{Mutex, PoisonError};

use wavelift_emu as emu;

use self::library::Handle;
pub(super) use self::library::Library;
use super::{Device, RunError};

/// `hipErrorNoDevice`.
const NO_DEVICE: c_int = 100;
/// `hipLimitStackSize`.
const STACK_LIMIT: c_int = 0;

/// `hipMemcpyKind`.
enum Direction {
    HostToDevice = 1,
    DeviceToHost = 2,
    DeviceToDevice = 3,
}

/// A `hipStream_t`, which its maker goes on owning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stream(usize);

impl Stream {
    /// HIP's default stream.
    pub const NULL: Self = Self(0);

    /// Wraps a `hipStream_t`.
    ///
    /// # Safety
    ///
    /// At each launch on it, it must be a live stream of the kernel's device.
    pub unsafe fn from_raw(stream: *mut c_void) -> Self {
        Self(stream.expose_provenance())
    }
}

impl Device {
    /// The GPU that the HIP library in this file gives this number.
    ///
    /// # Safety
    ///
    /// This loads and calls the file, so it must be HIP's library or behave as that does.
    pub unsafe fn hip_in(library: &Path, ordinal: u32) -> Result<Self, RunError> {
        // SAFETY: the caller's promise.
        Self::of_gpu(Gpu::open(unsafe { Library::open(library) }?, ordinal)?)
    }
}

/// One of HIP's devices. Its addresses come only from live arrays, which keep copies in bounds.
#[derive(Clone, Copy)]
pub(super) struct Gpu {
    hip: &'static Library,
    ordinal: c_int,
}

/// A handle or a device address, as HIP takes it.
fn pointer(address: u64) -> *mut c_void {
    ptr::with_exposed_provenance_mut(address as usize)
}

fn address(pointer: *mut c_void) -> u64 {
    pointer.expose_provenance() as u64
}

impl Gpu {
    pub fn open(hip: &'static Library, ordinal: u32) -> Result<Self, RunError> {
        let mut count = 0;
        // SAFETY: it writes one integer. Any first call initialises HIP.
        match unsafe { hip.hipGetDeviceCount(&mut count) } {
            Ok(()) | Err(RunError::Hip { code: NO_DEVICE, .. }) => {}
            Err(error) => return Err(error),
        }
        match c_int::try_from(ordinal) {
            _ if count == 0 => {
                Err(RunError::NoGpu("HIP is installed, but sees no device".to_owned()))
            }
            Ok(ordinal) if ordinal < count => Ok(Self { hip, ordinal }),
            _ => Err(RunError::Unusable(format!(
                "there is no GPU {ordinal}: HIP sees {count}, numbered from 0"
            ))),
        }
    }

    pub fn ordinal(self) -> c_int {
        self.ordinal
    }

    pub fn target_id(self) -> Result<String, RunError> {
        self.hip.target_id(self.ordinal)
    }

    /// Makes calls with this as the thread's current device, and then puts the caller's back.
    fn enter(self, calls: impl FnOnce(&Library) -> Result<(), RunError>) -> Result<(), RunError> {
        let mut before = 0;
        // SAFETY: these take and give one integer.
        unsafe {
            self.hip.hipGetDevice(&mut before)?;
            if before == self.ordinal {
                return calls(self.hip);
            }
            self.hip.hipSetDevice(self.ordinal)?;
            calls(self.hip).and(self.hip.hipSetDevice(before))
        }
    }

    pub fn synchronize(self) -> Result<(), RunError> {
        // SAFETY: it has no arguments.
        self.enter(|hip| unsafe { hip.hipDeviceSynchronize() })
    }

    pub fn allocate(self, bytes: usize) -> Result<u64, RunError> {
        let mut memory = ptr::null_mut();
        // SAFETY: it writes one pointer, which would be null for no bytes.
        self.enter(|hip| unsafe { hip.hipMalloc(&mut memory, bytes.max(1)) })?;
        Ok(address(memory))
    }

    pub fn free(self, address: u64) -> Result<(), RunError> {
        // SAFETY: the address came from `allocate`. HIP first waits for every stream of the device.
        self.enter(|hip| unsafe { hip.hipFree(pointer(address)) })
    }

    pub fn write(self, address: u64, bytes: &[u8]) -> Result<(), RunError> {
        // SAFETY: HIP has read the slice when it returns.
        unsafe {
            self.transfer(
                pointer(address),
                bytes.as_ptr().cast(),
                bytes.len(),
                Direction::HostToDevice,
            )
        }
    }

    pub fn read(self, address: u64, bytes: &mut [u8]) -> Result<(), RunError> {
        // SAFETY: HIP has filled the slice when it returns.
        unsafe {
            self.transfer(
                bytes.as_mut_ptr().cast(),
                pointer(address),
                bytes.len(),
                Direction::DeviceToHost,
            )
        }
    }

    pub fn copy(self, to: u64, from: u64, bytes: usize) -> Result<(), RunError> {
        // SAFETY: both are device memory.
        unsafe { self.transfer(pointer(to), pointer(from), bytes, Direction::DeviceToDevice) }
    }

    /// # Safety
    ///
    /// Both sides must have that many bytes.
    unsafe fn transfer(
        self,
        to: *mut c_void,
        from: *const c_void,
        bytes: usize,
        direction: Direction,
    ) -> Result<(), RunError> {
        // SAFETY: the caller's promise.
        self.enter(|hip| unsafe { hip.hipMemcpy(to, from, bytes, direction as c_int) })
    }

    /// Loads a code object that has been parsed: HIP is told no size, and believes the ELF header.
    pub fn load(self, code_object: &[u8]) -> Result<Module, RunError> {
        let (image, mut handle) = (aligned(code_object), ptr::null_mut());
        // SAFETY: the image is whole, and lives as long as the module.
        self.enter(|hip| unsafe { hip.hipModuleLoadData(&mut handle, image.as_ptr().cast()) })?;
        Ok(Module { gpu: self, handle: address(handle), _image: image })
    }

    /// Raises the device's stack limit, which a launch reads. It is never lowered.
    fn reserve_stack(hip: &Library, bytes: usize) -> Result<(), RunError> {
        static LIMIT: Mutex<()> = Mutex::new(());
        let _alone = LIMIT.lock().unwrap_or_else(PoisonError::into_inner);
        let mut limit = 0;
        // SAFETY: these take and give integers.
        unsafe {
            hip.hipDeviceGetLimit(&mut limit, STACK_LIMIT)?;
            if limit < bytes {
                hip.hipDeviceSetLimit(STACK_LIMIT, bytes)?;
            }
        }
        Ok(())
    }
}

impl PartialEq for Gpu {
    fn eq(&self, other: &Self) -> bool {
        self.ordinal == other.ordinal && self.hip.is(other.hip)
    }
}

/// A copy in which HIP can read fields in place.
fn aligned(bytes: &[u8]) -> Vec<u64> {
    let mut words = vec![0; bytes.len().div_ceil(8)];
    bytemuck::cast_slice_mut(&mut words)[..bytes.len()].copy_from_slice(bytes);
    words
}

/// A `hipModule_t`.
pub(super) struct Module {
    gpu: Gpu,
    handle: u64,
    /// HIP keeps a pointer to it.
    _image: Vec<u64>,
}

/// A `hipFunction_t`, which lives as long as its module.
#[derive(Clone, Copy)]
pub(super) struct Function(u64);

fn c_name(name: &str) -> Result<CString, RunError> {
    CString::new(name)
        .map_err(|_| RunError::Mismatch(format!("HIP cannot look up the name {name:?}")))
}

impl Module {
    fn handle(&self) -> Handle {
        pointer(self.handle)
    }

    pub fn function(&self, name: &str) -> Result<Function, RunError> {
        let (name, mut function) = (c_name(name)?, ptr::null_mut());
        // SAFETY: the module is loaded.
        self.gpu.enter(|hip| unsafe {
            hip.hipModuleGetFunction(&mut function, self.handle(), name.as_ptr())
        })?;
        Ok(Function(address(function)))
    }

    pub fn global(&self, name: &str) -> Result<(u64, usize), RunError> {
        let (name, mut global, mut bytes) = (c_name(name)?, ptr::null_mut(), 0);
        // SAFETY: the module is loaded.
        self.gpu.enter(|hip| unsafe {
            hip.hipModuleGetGlobal(&mut global, &mut bytes, self.handle(), name.as_ptr())
        })?;
        Ok((address(global), bytes))
    }

    /// Queues a launch of one of this module's functions, which `kernel` describes.
    pub fn launch(
        &self,
        function: Function,
        kernel: &emu::Kernel,
        launch: &emu::Launch,
        stream: Stream,
    ) -> Result<(), RunError> {
        let mut packed = aligned(launch.arguments);
        let start: *mut c_void = packed.as_mut_ptr().cast();
        let offsets = kernel.explicit_arguments().map(|argument| argument.offset as usize);
        let mut arguments: Vec<_> = offsets.map(|offset| start.wrapping_byte_add(offset)).collect();
        let ([grid_x, grid_y, grid_z], [block_x, block_y, block_z]) = (launch.grid, launch.block);
        self.gpu.enter(|hip| {
            if kernel.descriptor.dynamic_stack {
                Gpu::reserve_stack(hip, launch.stack as usize)?;
            }
            // SAFETY: there is a pointer to each argument that the metadata lists, with its size.
            // HIP copies them before it returns, and adds the hidden ones.
            unsafe {
                hip.hipModuleLaunchKernel(
                    pointer(function.0),
                    grid_x,
                    grid_y,
                    grid_z,
                    block_x,
                    block_y,
                    block_z,
                    launch.dynamic_lds,
                    pointer(stream.0 as u64),
                    arguments.as_mut_ptr(),
                    ptr::null_mut(),
                )
            }
        })
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: nothing else refers to the module, and its launches are waited for.
        let unloaded = self.gpu.enter(|hip| unsafe {
            hip.hipDeviceSynchronize().and(hip.hipModuleUnload(self.handle()))
        });
        if let Err(error) = unloaded {
            log::warn!("while unloading a program: {error}");
        }
    }
}
