//! Operations that take several instructions, written once for every target and register bank.
//!
//! Each function appends straight-line code at the builder's position and returns the result.
//! Floating-point formats are `F16`, `F32` or `F64` on every target, unless a function says more.

mod convert;
mod float;
mod integer_division;
pub(crate) mod notation;
mod quotient;
mod waterfall;

pub use convert::{Integer, convert, f32_to_bf16, fits_integer, float_to_int, int_to_float};
pub use float::{arithmetic, compare, fmax, fmin, frexp, is_class, ldexp};
pub use integer_division::divide;
pub use quotient::{fdiv, sqrt};
pub use waterfall::wrap_divergent_operands;
