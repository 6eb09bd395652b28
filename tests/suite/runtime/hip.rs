//! What is particular to HIP: streams, current devices, late errors, and the real library.

use std::env::{self, consts};
use std::ffi::c_void;
use std::path::PathBuf;
use std::{fs, ptr};

use libloading::Library;
use tempfile::TempDir;
use wavelift::runtime::{Address, Device, RunError, Stream};
use xtask::Result;

use super::{module, one, refused};

/// The stand-in library, which Cargo builds beside the tests.
pub fn stand_in_path() -> PathBuf {
    let name = [consts::DLL_PREFIX, "hip_stand_in", consts::DLL_SUFFIX].concat();
    env::current_exe().unwrap().with_file_name(name)
}

/// A copy of the stand-in, so that each test has GPUs of its own.
pub struct StandIn {
    library: Library,
    path: PathBuf,
    _folder: TempDir,
}

impl StandIn {
    pub fn new() -> Result<Self> {
        let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR"))?;
        let path = folder.path().join(libloading::library_filename("hip"));
        fs::copy(stand_in_path(), &path)?;
        Ok(Self { library: unsafe { Library::new(&path) }?, path, _folder: folder })
    }

    pub fn gpu(&self, ordinal: u32) -> std::result::Result<Device, RunError> {
        unsafe { Device::hip_in(&self.path, ordinal) }
    }

    pub fn count(&self, name: &str) -> usize {
        self.function::<extern "C" fn() -> usize>(name)()
    }

    fn function<F: Copy>(&self, name: &str) -> F {
        *unsafe { self.library.get(name.as_bytes()) }.unwrap()
    }
}

#[test]
fn each_gpu_has_its_own_target_id() -> Result {
    let hip = StandIn::new()?;
    assert_eq!(hip.gpu(0)?.target(), "gfx90a:sramecc+:xnack-".parse()?);
    assert_eq!(hip.gpu(1)?.to_string(), "GPU 1 (gfx1100)");
    assert!(hip.gpu(1)? == hip.gpu(1)? && hip.gpu(0)? != hip.gpu(1)?);
    refused(hip.gpu(2), "there is no GPU 2: HIP sees 2");
    Ok(())
}

#[test]
fn a_framework_launches_on_its_own_stream_with_its_own_memory() -> Result {
    let hip = StandIn::new()?;
    let set_device: extern "C" fn(i32) -> i32 = hip.function("hipSetDevice");
    let get_device: extern "C" fn(&mut i32) -> i32 = hip.function("hipGetDevice");
    let create: extern "C" fn(&mut *mut c_void, u32) -> i32 =
        hip.function("hipStreamCreateWithFlags");
    let wait: extern "C" fn(*mut c_void) -> i32 = hip.function("hipStreamSynchronize");
    let allocate: extern "C" fn(&mut u64, usize) -> i32 = hip.function("hipMalloc");
    let copy: extern "C" fn(&mut u32, u64, usize, i32) -> i32 = hip.function("hipMemcpy");
    let (mut stream, mut memory, mut current, mut value) = (ptr::null_mut(), 0, -1, 0);
    assert_eq!(
        [set_device(1), create(&mut stream, 1), allocate(&mut memory, 4), set_device(0)],
        [0; 4]
    );

    let kernel = hip.gpu(1)?.compile(&module())?.kernel("divide")?;
    let own = unsafe { Stream::from_raw(stream) };
    kernel.launch_on(own, one(), &[&Address(memory), &4])?;
    assert_eq!((get_device(&mut current), current), (0, 0));

    assert_eq!([set_device(1), copy(&mut value, memory, 4, 2)], [0; 2]);
    assert_ne!(value, 25, "the launch was waited for, or is on the default stream");
    assert_eq!([wait(stream), copy(&mut value, memory, 4, 2)], [0; 2]);
    assert_eq!(value, 25);

    let emulated = Device::emulator("gfx1100".parse()?).compile(&module())?.kernel("divide")?;
    refused(emulated.launch_on(own, one(), &[&Address(0), &4]), "no HIP streams");
    refused(kernel.emulate(one(), &[&Address(0), &4], Default::default()), "is not the emulator");
    Ok(())
}

#[test]
fn a_trap_is_reported_by_the_next_wait() -> Result {
    let hip = StandIn::new()?;
    let device = hip.gpu(0)?;
    let (kernel, out) = (device.compile(&module())?.kernel("divide")?, device.upload(&[0u32])?);
    kernel.launch(one(), &[&out, &0])?;
    refused(device.synchronize(), "hipDeviceSynchronize failed with hipErrorLaunchFailure (719)");
    refused(out.to_vec(), "hipMemcpy failed");
    Ok(())
}

/// With no GPU, this shows that every function is found and that the lack is reported.
#[test]
#[ignore = "needs libamdhip64, named by WAVELIFT_HIP_LIBRARY or installed"]
fn the_real_library_runs_a_kernel_or_sees_no_device() -> Result {
    match Device::hip(0) {
        Err(error) => assert_eq!(
            error.to_string(),
            "there is no GPU to use: HIP is installed, but sees no device"
        ),
        Ok(device) => {
            let out = device.upload(&[0u32])?;
            device.compile(&module())?.kernel("divide")?.launch(one(), &[&out, &4])?;
            assert_eq!(out.to_vec()?, [25]);
        }
    }
    Ok(())
}
