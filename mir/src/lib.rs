//! The machine IR of wavelift.
