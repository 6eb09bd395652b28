//! What the tests of wavelift's crates share. It depends on none of them, so any of them can use it.

mod random;
mod tool;

pub use random::Random;
pub use tool::{pipe, pipe_unchecked};
