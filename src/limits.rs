//! The largest inputs that the compiler takes. Past one, it refuses at once and by name.
//!
//! The hardware's own limits, on LDS and stack, are methods of [`Target`](crate::Target).

/// Instructions in a function, before inlining.
pub const MAX_INSTRUCTIONS: usize = 2_000_000;
/// Blocks in a function, before inlining. `cranelift-reader` takes no more.
pub const MAX_BLOCKS: usize = 100_000;
/// The number in a name such as `v12` or `fn3` in CLIF text. The reader's memory grows with it.
pub const MAX_ENTITY_NUMBER: u32 = 4_000_000;
/// Bytes in one constant or global variable.
pub const MAX_DATA_BYTES: u64 = 1 << 30;
/// The alignment of a constant or global variable.
pub const MAX_DATA_ALIGN: u64 = wavelift_emit::MAX_DATA_ALIGN;
pub use wavelift_ssa::MAX_LOOP_DEPTH;
