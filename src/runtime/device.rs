//! A GPU or the emulator, behind one type.

use std::str::FromStr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{env, fmt};

use wavelift_emu as emu;
use wavelift_isa::{Processor, Setting};

use super::{RunError, hip};
use crate::Target;

/// The environment variable that holds the user's [`Choice`].
const CHOICE_VARIABLE: &str = "WAVELIFT_DEVICE";

/// Which device to open. It is written `auto`, `emulator`, `hip` or `hip:N`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Choice {
    /// The first GPU, or the emulator if there is none.
    #[default]
    Auto,
    /// The emulator.
    Emulator,
    /// The GPU that HIP gives this number.
    Hip(u32),
}

impl Choice {
    /// What `WAVELIFT_DEVICE` says, or else [`Auto`](Self::Auto).
    pub fn from_environment() -> Result<Self, RunError> {
        let text = env::var_os(CHOICE_VARIABLE).filter(|text| !text.is_empty());
        text.map_or(Ok(Self::Auto), |text| text.to_string_lossy().parse())
            .map_err(|error| RunError::Unusable(format!("{CHOICE_VARIABLE}: {error}")))
    }

    /// Opens it. Only the lack of a GPU makes `Auto` fall back to the emulator: a GPU that cannot
    /// be used is an error.
    pub fn open(self) -> Result<Device, RunError> {
        match self {
            Self::Hip(ordinal) => Device::hip(ordinal),
            Self::Emulator => Ok(Device::emulator(Target::new(Processor::Gfx1100))),
            Self::Auto => match Device::hip(0) {
                Err(error @ RunError::NoGpu(_)) => {
                    log::info!("using the emulator, since {error}");
                    Self::Emulator.open()
                }
                outcome => outcome,
            },
        }
    }
}

impl FromStr for Choice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbered = || text.strip_prefix("hip:")?.parse().ok().map(Self::Hip);
        match text {
            "auto" => Ok(Self::Auto),
            "emulator" => Ok(Self::Emulator),
            "hip" => Ok(Self::Hip(0)),
            _ => numbered().ok_or_else(|| {
                format!("unknown device {text:?}; expected auto, emulator, hip or hip:N")
            }),
        }
    }
}

/// Where kernels run. Clones are the same device, and any thread may use it.
#[derive(Clone)]
pub struct Device {
    target: Target,
    pub(super) backend: Backend,
}

#[derive(Clone)]
pub(super) enum Backend {
    Emulator(Emulator),
    Hip(hip::Gpu),
}

#[derive(Clone, Default)]
pub(super) struct Emulator(Arc<Mutex<emu::Device>>);

impl Emulator {
    pub fn lock(&self) -> MutexGuard<'_, emu::Device> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Device {
    /// The first GPU, or an emulated gfx1100 if there is none. `WAVELIFT_DEVICE` can hold another
    /// [`Choice`].
    pub fn open() -> Result<Self, RunError> {
        Choice::from_environment()?.open()
    }

    /// A new emulated GPU.
    pub fn emulator(target: Target) -> Self {
        Self { target, backend: Backend::Emulator(Emulator::default()) }
    }

    /// The GPU that HIP gives this number. This loads HIP's library, from the file that
    /// `WAVELIFT_HIP_LIBRARY` names or else from its usual places.
    pub fn hip(ordinal: u32) -> Result<Self, RunError> {
        Self::of_gpu(hip::Gpu::open(hip::Library::installed()?, ordinal)?)
    }

    pub(super) fn of_gpu(gpu: hip::Gpu) -> Result<Self, RunError> {
        let unsupported =
            |error| RunError::Unusable(format!("GPU {} is not supported: {error}", gpu.ordinal()));
        let target = gpu.target_id()?.parse().map_err(unsupported)?;
        Ok(Self { target, backend: Backend::Hip(gpu) })
    }

    /// What to compile for. For a GPU, this has its `xnack` and `sramecc` settings.
    pub fn target(&self) -> Target {
        self.target
    }

    /// Whether it is the emulator.
    pub fn is_emulator(&self) -> bool {
        matches!(self.backend, Backend::Emulator(_))
    }

    /// Whether it runs code that was compiled for `code`.
    pub fn runs(&self, code: Target) -> bool {
        let agree = |code, device| {
            !matches!((code, device), (Setting::On, Setting::Off) | (Setting::Off, Setting::On))
        };
        code.processor().runs_on(self.target.processor())
            && agree(code.xnack(), self.target.xnack())
            && agree(code.sramecc(), self.target.sramecc())
    }

    /// Waits for every launch, on every stream, and reports any that failed.
    pub fn synchronize(&self) -> Result<(), RunError> {
        match &self.backend {
            Backend::Emulator(_) => Ok(()),
            Backend::Hip(gpu) => gpu.synchronize(),
        }
    }

    pub(super) fn allocate_bytes(&self, bytes: usize) -> Result<u64, RunError> {
        match &self.backend {
            Backend::Emulator(emulator) => Ok(emulator.lock().allocate(bytes)?),
            Backend::Hip(gpu) => gpu.allocate(bytes),
        }
    }

    pub(super) fn free(&self, address: u64) -> Result<(), RunError> {
        match &self.backend {
            Backend::Emulator(emulator) => Ok(emulator.lock().free(address)?),
            Backend::Hip(gpu) => gpu.free(address),
        }
    }

    pub(super) fn write(&self, address: u64, bytes: &[u8]) -> Result<(), RunError> {
        match &self.backend {
            Backend::Emulator(emulator) => Ok(emulator.lock().write(address, bytes)?),
            Backend::Hip(gpu) => gpu.write(address, bytes),
        }
    }

    pub(super) fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), RunError> {
        match &self.backend {
            Backend::Emulator(emulator) => {
                bytes.copy_from_slice(emulator.lock().read(address, bytes.len())?)
            }
            Backend::Hip(gpu) => gpu.read(address, bytes)?,
        }
        Ok(())
    }

    pub(super) fn copy(&self, to: u64, from: u64, bytes: usize) -> Result<(), RunError> {
        match &self.backend {
            Backend::Emulator(emulator) => {
                let mut emulator = emulator.lock();
                let bytes = emulator.read(from, bytes)?.to_vec();
                Ok(emulator.write(to, &bytes)?)
            }
            Backend::Hip(gpu) => gpu.copy(to, from, bytes),
        }
    }
}

/// Two devices are equal if they have the same memory.
impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        match (&self.backend, &other.backend) {
            (Backend::Emulator(one), Backend::Emulator(other)) => Arc::ptr_eq(&one.0, &other.0),
            (Backend::Hip(one), Backend::Hip(other)) => one == other,
            _ => false,
        }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.backend {
            Backend::Emulator(_) => write!(f, "the {} emulator", self.target),
            Backend::Hip(gpu) => write!(f, "GPU {} ({})", gpu.ordinal(), self.target),
        }
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
