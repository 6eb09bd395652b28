//! The hidden arguments of code object v5 and v6, which follow a kernel's own.
//!
//! These are the offsets of those that generated code reads. The metadata declares them there.

/// The size of them all, in bytes.
pub const BYTES: u32 = 256;
/// The three counts of workgroups, 32 bits each.
pub const BLOCK_COUNT: u32 = 0;
/// The three sizes of a workgroup, 16 bits each.
pub const GROUP_SIZE: u32 = 12;
/// The high dword of the scratch aperture, for targets without a register for it.
pub const PRIVATE_BASE: u32 = 192;
/// The same for the LDS aperture.
pub const SHARED_BASE: u32 = 196;
