//! Running kernels, on a GPU through HIP or on the emulator.
//!
//! A [`Device`] allocates [`Array`]s and loads [`Program`]s, whose [`Kernel`]s are launched with
//! checked arguments. A [`Replay`] holds a whole sequence of launches as data, as a [`LaunchFile`]
//! describes it.

mod argument;
mod array;
mod device;
mod error;
mod hip;
mod launch_file;
mod program;
mod replay;
mod scalar;

pub use argument::{Address, Argument, Class};
pub use array::Array;
/// Marks the types that an [`Array`] can hold.
pub use bytemuck::Pod;
pub use device::{Choice, Device};
pub use error::{RunError, describe_fault};
/// Half precision, for arguments.
pub use half::f16;
pub use hip::Stream;
pub use launch_file::{LaunchFile, LaunchFileError};
pub use program::{Kernel, Launch, Program};
pub use replay::{Buffer, Outcome, Pointer, Replay, Step, Value};
pub use scalar::Scalar;
/// The emulator, the code object loader and the checker.
pub use wavelift_emu as emulator;
