//! Waits, hazard fixes and AMDGPU code objects for wavelift.
