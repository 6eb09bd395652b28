//! A strict AMDGPU emulator, loader and code checker.
