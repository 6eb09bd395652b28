//! An AMDGPU backend for Cranelift IR.
