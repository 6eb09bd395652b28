//! Tests of the allocator, on machine IR that they build themselves.

mod builder;
mod execute;
mod program;
mod random;
mod shapes;
