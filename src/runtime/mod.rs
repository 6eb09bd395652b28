//! Running kernels.

mod launch_file;
mod replay;
mod scalar;

pub use launch_file::{LaunchFile, LaunchFileError};
pub use replay::{Buffer, Outcome, Pointer, Replay, ReplayError, Step, Value, describe_fault};
pub use scalar::Scalar;
/// The emulator, the code object loader and the checker.
pub use wavelift_emu as emulator;
