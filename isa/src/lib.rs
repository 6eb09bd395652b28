//! AMDGPU processors, registers and instructions for wavelift.
