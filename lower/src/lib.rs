//! Lowering from Cranelift IR to wavelift's machine IR.
