//! A differential fuzzer: random programs are compiled and run on the emulator, and must give what
//! Cranelift's interpreter gives. `docs/fuzzing.md` describes it.

mod build;
mod case;
mod filetest;
mod generate;
mod interpret;
mod judge;
mod minimize;
mod program;
mod random;

pub use case::Case;
pub use judge::{Failure, Judge, Totals};
pub use minimize::minimize;
