//! Finds HIP's shared library, and the functions in it.

use std::env;
use std::ffi::{CStr, OsString, c_char, c_int, c_uint, c_void};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::runtime::RunError;

/// The environment variable that names the library's file.
const LIBRARY_VARIABLE: &str = "WAVELIFT_HIP_LIBRARY";

#[cfg(not(windows))]
const NAMES: [&str; 4] =
    ["libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"];
#[cfg(windows)]
const NAMES: [&str; 3] = ["amdhip64_7.dll", "amdhip64_6.dll", "amdhip64.dll"];

/// `hipError_t`.
type Status = c_int;
/// A stream, a module or a function.
pub type Handle = *mut c_void;
type GetProperties = unsafe extern "C" fn(*mut c_void, c_int) -> Status;

/// Declares HIP's functions as methods that turn a status into a `Result`.
macro_rules! functions {
    ($($name:ident($($argument:ident: $ty:ty),*);)*) => {
        /// A HIP library, which stays loaded for as long as the process: it has threads of its own.
        #[allow(non_snake_case)]
        pub struct Library {
            error_name: unsafe extern "C" fn(Status) -> *const c_char,
            properties: GetProperties,
            /// The offset of `gcnArchName` in what `properties` fills in.
            target_id_at: usize,
            $($name: unsafe extern "C" fn($($ty),*) -> Status,)*
        }

        #[allow(non_snake_case, clippy::too_many_arguments)]
        impl Library {
            /// # Safety
            ///
            /// The library must be HIP's.
            unsafe fn bind(file: &'static libloading::Library) -> Result<Self, libloading::Error> {
                // SAFETY: these are the types that `hip_runtime_api.h` gives the functions.
                unsafe {
                    // HIP 6 rearranged `hipDeviceProp_t`, and gave its function a new name.
                    let (properties, target_id_at) = match file.get(b"hipGetDevicePropertiesR0600") {
                        Ok(function) => (*function, 1160),
                        Err(_) => (*file.get(b"hipGetDeviceProperties")?, 396),
                    };
                    Ok(Self {
                        error_name: *file.get(b"hipGetErrorName")?,
                        properties,
                        target_id_at,
                        $($name: *file.get(stringify!($name).as_bytes())?,)*
                    })
                }
            }

            $(pub unsafe fn $name(&self, $($argument: $ty),*) -> Result<(), RunError> {
                // SAFETY: the caller keeps to what HIP asks of this function's arguments.
                self.check(stringify!($name), unsafe { (self.$name)($($argument),*) })
            })*
        }
    };
}

functions! {
    hipGetDeviceCount(count: *mut c_int);
    hipGetDevice(ordinal: *mut c_int);
    hipSetDevice(ordinal: c_int);
    hipDeviceSynchronize();
    hipDeviceGetLimit(value: *mut usize, limit: c_int);
    hipDeviceSetLimit(limit: c_int, value: usize);
    hipMalloc(address: *mut *mut c_void, bytes: usize);
    hipFree(address: *mut c_void);
    hipMemcpy(to: *mut c_void, from: *const c_void, bytes: usize, kind: c_int);
    hipModuleLoadData(module: *mut Handle, image: *const c_void);
    hipModuleUnload(module: Handle);
    hipModuleGetFunction(function: *mut Handle, module: Handle, name: *const c_char);
    hipModuleGetGlobal(address: *mut *mut c_void, bytes: *mut usize, module: Handle, name: *const c_char);
    hipModuleLaunchKernel(
        function: Handle,
        grid_x: c_uint, grid_y: c_uint, grid_z: c_uint,
        block_x: c_uint, block_y: c_uint, block_z: c_uint,
        dynamic_lds: c_uint, stream: Handle, arguments: *mut *mut c_void, extra: *mut *mut c_void
    );
}

impl Library {
    /// The library that the user names, or else the system's.
    pub fn installed() -> Result<&'static Self, RunError> {
        static INSTALLED: OnceLock<&Library> = OnceLock::new();
        if let Some(library) = INSTALLED.get() {
            return Ok(library);
        }
        // SAFETY: a file that has HIP's name, or that the user says is HIP, is taken to be so.
        let library = unsafe {
            match env::var_os(LIBRARY_VARIABLE).filter(|path| !path.is_empty()) {
                Some(path) => Self::open(path.as_ref())?,
                None => Self::search()?,
            }
        };
        Ok(INSTALLED.get_or_init(|| library))
    }

    /// # Safety
    ///
    /// The file must be HIP's library.
    pub unsafe fn open(path: &Path) -> Result<&'static Self, RunError> {
        // SAFETY: the caller's promise.
        unsafe {
            let file = libloading::Library::new(path).map_err(|error| {
                RunError::Unusable(format!("cannot load HIP's library: {error}"))
            })?;
            Self::keep(file)
        }
    }

    unsafe fn search() -> Result<&'static Self, RunError> {
        let roots =
            env::var_os("ROCM_PATH").into_iter().chain(cfg!(unix).then(|| "/opt/rocm".into()));
        let roots = roots.map(PathBuf::from).filter(|root| root.is_absolute());
        let installed =
            roots.flat_map(|root| NAMES.map(|name| root.join("lib").join(name).into_os_string()));
        let mut paths = NAMES.map(OsString::from).into_iter().chain(installed);
        // SAFETY: the caller's promise.
        unsafe {
            let file = already_loaded()
                .or_else(|| paths.find_map(|path| libloading::Library::new(path).ok()));
            Self::keep(file.ok_or_else(|| {
                RunError::NoGpu(format!(
                    "HIP's library {} cannot be loaded; install ROCm, or name the file in {LIBRARY_VARIABLE}",
                    NAMES[0]
                ))
            })?)
        }
    }

    unsafe fn keep(file: libloading::Library) -> Result<&'static Self, RunError> {
        // SAFETY: the caller's promise.
        let library = unsafe { Self::bind(Box::leak(Box::new(file))) }.map_err(|error| {
            RunError::Unusable(format!("the library is not HIP 5.3 or later: {error}"))
        })?;
        Ok(Box::leak(Box::new(library)))
    }

    /// Whether both are the same library in memory.
    pub fn is(&self, other: &Self) -> bool {
        std::ptr::fn_addr_eq(self.hipMalloc, other.hipMalloc)
    }

    /// A device's `gcnArchName`, such as `gfx90a:sramecc+:xnack-`.
    pub fn target_id(&self, ordinal: c_int) -> Result<String, RunError> {
        // `hipDeviceProp_t` has 1472 bytes in HIP 6, and 792 before.
        let mut properties = [0u64; 512];
        // SAFETY: the buffer is large enough, and aligned.
        let status = unsafe { (self.properties)(properties.as_mut_ptr().cast(), ordinal) };
        self.check("hipGetDeviceProperties", status)?;
        let name =
            CStr::from_bytes_until_nul(&bytemuck::cast_slice(&properties)[self.target_id_at..]);
        Ok(name.unwrap_or_default().to_string_lossy().into_owned())
    }

    fn check(&self, call: &'static str, code: Status) -> Result<(), RunError> {
        if code == 0 {
            return Ok(());
        }
        // SAFETY: HIP gives a static string for any code.
        let name = unsafe { CStr::from_ptr((self.error_name)(code)) };
        Err(RunError::Hip { call, code, name: name.to_string_lossy().into_owned() })
    }
}

/// The HIP that a framework in this process uses. Its streams and pointers mean nothing to another.
unsafe fn already_loaded() -> Option<libloading::Library> {
    #[cfg(target_os = "linux")]
    {
        use libloading::os::unix::{Library, RTLD_LAZY};
        const RTLD_NOLOAD: c_int = 4;
        // SAFETY: this runs no code of the library's.
        let open = |name| unsafe { Library::open(Some(name), RTLD_LAZY | RTLD_NOLOAD) }.ok();
        NAMES.into_iter().find_map(open).map(Into::into)
    }
    #[cfg(not(target_os = "linux"))]
    None
}
