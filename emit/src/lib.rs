//! Waits, hazard fixes and AMDGPU code objects for wavelift.

mod hazards;
mod hints;
mod patch;
mod waits;

pub use hazards::Hazards;
pub use hints::Hints;
pub use waits::Waits;
