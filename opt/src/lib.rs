//! Passes on wavelift's machine IR.
