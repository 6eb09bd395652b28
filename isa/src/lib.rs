//! AMDGPU processors, registers and instructions for wavelift, from GFX6 to GFX12.
//!
//! A [`Target`] says what the hardware has. An [`Inst`] is an [`Op`] with [`Operand`]s and
//! [`Mods`], and looks the same on every generation.

mod codec;
pub mod descriptor;
mod feature;
mod flags;
pub mod flow;
mod forms;
pub mod hazards;
mod info;
mod inst;
mod limits;
mod mods;
mod operand;
mod print;
mod processor;
mod reg;
mod reg_set;
mod table;
mod target;
mod timing;
pub mod waits;

pub use codec::{
    DecodeError, Decoded, EncodeError, Illegal, can_pair, decode, disassemble, encode, encode_dual,
    operands_can_pair,
};
pub use feature::Feature;
pub use info::{
    Access, Banks, Capabilities, Class, Implicit, Latency, OpInfo, OperandInfo, Role, Traits,
};
pub use inst::{Form, Inst, MAX_OPERANDS};
pub use limits::MAX_WORKGROUP_SIZE;
pub use mods::{Addressing, Cache, Dpp, Matrix, Mods, Sdwa};
pub use operand::{Operand, Type};
pub use processor::{Family, Generation, Processor};
pub use reg::{Bank, Reg};
pub use reg_set::RegSet;
pub use table::Op;
pub use target::{Setting, Target, TargetError};
pub use timing::Timing;
