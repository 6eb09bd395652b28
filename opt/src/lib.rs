//! Passes that reorder and combine machine instructions.
//!
//! [`Scheduler`] runs before register allocation and [`Packer`] after it. Both are optional.

mod dual_issue;
mod schedule;

pub use dual_issue::Packer;
pub use schedule::Scheduler;
