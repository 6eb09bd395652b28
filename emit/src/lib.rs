//! The last passes over a function, and the code object around it.
//!
//! [`Waits`], [`Hazards`] and [`Hints`] finish a function's instructions, and an [`Encoder`] turns
//! them into [`MachineCode`]. A [`Unit`] lists those and the module's data, and [`loadable`],
//! [`relocatable`] or [`assembly()`] writes it out.

mod assembly;
mod descriptor;
mod dwarf;
mod elf;
mod encoder;
mod error;
mod far_branches;
mod hazards;
mod hints;
mod image;
mod metadata;
mod patch;
mod unit;
mod waits;

pub use assembly::assembly;
pub use elf::{Object, loadable, relocatable};
pub use encoder::{Encoder, MachineCode, Reference};
pub use error::EmitError;
pub use far_branches::{FarBranches, MAX_BRANCH_RANGE, MIN_BRANCH_RANGE};
pub use hazards::Hazards;
pub use hints::Hints;
pub use unit::{
    Argument, Content, Data, Function, Item, Kernel, MAX_DATA_ALIGN, Source, Unit, Version,
};
pub use waits::Waits;
