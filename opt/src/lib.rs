//! Passes that reorder and combine machine instructions.
//!
//! [`Scheduler`] runs before register allocation and [`Packer`] after it. Both are optional.

mod dual_issue;
mod exec_writes;
mod schedule;

pub use dual_issue::Packer;
pub use exec_writes::simplify_exec_writes;
pub use schedule::Scheduler;
