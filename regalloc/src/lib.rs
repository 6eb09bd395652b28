//! Tuple register allocation for wavelift, on regalloc2.
