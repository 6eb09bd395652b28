//! What a kernel promises, and what the functions that it reaches may therefore assume.

use cranelift_codegen::ir;
use wavelift_isa::MAX_WORKGROUP_SIZE;

use super::is_pointer;

/// What CLIF cannot say about a function.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FunctionAttributes {
    /// Set for an entry point.
    pub kernel: Option<KernelAttributes>,
    /// Calls to this device function stay calls.
    pub noinline: bool,
}

/// What an entry point promises and allows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KernelAttributes {
    /// The size that every launch uses.
    pub workgroup_size: Option<[u32; 3]>,
    /// The most work-items in a workgroup of any launch. The default is 1024.
    pub max_workgroup_size: Option<u32>,
    /// The parameters that are global pointers. The default is those that addresses derive from.
    pub buffers: Option<Vec<u32>>,
    /// The pointer parameters that are C's `restrict`.
    pub noalias: Vec<u32>,
    /// The waves per SIMD to keep even by spilling.
    pub min_waves: Option<u32>,
    /// Every access counts as `aligned`.
    pub assume_aligned: bool,
    /// `fmul` may fuse with `fadd`.
    pub contract: bool,
    /// Division, square root and transcendentals may be the hardware's approximate ones.
    pub approx_math: bool,
    /// `f32` denormals are flushed to zero.
    pub flush_denormals: bool,
    /// Atomics touch only this device's coarse-grained memory.
    pub coarse_grained_atomics: bool,
}

impl KernelAttributes {
    /// The most work-items that a workgroup can have.
    pub(crate) fn workgroup_limit(&self) -> u32 {
        match self.workgroup_size {
            Some(size) => size.into_iter().fold(1, u32::saturating_mul),
            None => self.max_workgroup_size.unwrap_or(MAX_WORKGROUP_SIZE),
        }
    }

    pub(super) fn check(&self, signature: &ir::Signature) -> Result<(), String> {
        if !signature.returns.is_empty() {
            return Err("a kernel cannot return a value".into());
        }
        let limit = self.workgroup_limit();
        let bound = self.max_workgroup_size.unwrap_or(MAX_WORKGROUP_SIZE);
        if let Some(size) =
            [limit, bound].iter().find(|size| !(1..=MAX_WORKGROUP_SIZE).contains(size))
        {
            return Err(format!(
                "a workgroup has 1 to {MAX_WORKGROUP_SIZE} work-items, not {size}"
            ));
        }
        if limit > bound {
            return Err(format!(
                "`workgroup_size` has {limit} work-items, but `max_workgroup_size` is {bound}"
            ));
        }
        let buffers = self.buffers.as_deref().unwrap_or_default();
        for (attribute, indices) in [("buffers", buffers), ("noalias", &self.noalias)] {
            for &index in indices {
                let param = signature.params.get(index as usize);
                if !param.is_some_and(is_pointer) {
                    return Err(format!(
                        "`{attribute}` lists {index}, which is not an i64 parameter"
                    ));
                }
            }
        }
        Ok(())
    }
}

/// What a function may assume: what all the kernels that reach it promise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// The size of every workgroup.
    pub workgroup_size: Option<[u32; 3]>,
    /// The most work-items that a workgroup has.
    pub max_workgroup_size: u32,
    /// The occupancy to keep even by spilling, or zero.
    pub min_waves: u32,
    /// Every access counts as `aligned`.
    pub assume_aligned: bool,
    /// `fmul` may fuse with `fadd`.
    pub contract: bool,
    /// The hardware's approximations will do.
    pub approx_math: bool,
    /// `f32` denormals are flushed. If not, a device function may still run with them flushed.
    pub flush_denormals: bool,
    /// Atomics touch only this device's coarse-grained memory.
    pub coarse_grained_atomics: bool,
}

impl Settings {
    pub(super) fn of(kernel: &KernelAttributes) -> Self {
        Self {
            workgroup_size: kernel.workgroup_size,
            max_workgroup_size: kernel.workgroup_limit(),
            min_waves: kernel.min_waves.unwrap_or(0),
            assume_aligned: kernel.assume_aligned,
            contract: kernel.contract,
            approx_math: kernel.approx_math,
            flush_denormals: kernel.flush_denormals,
            coarse_grained_atomics: kernel.coarse_grained_atomics,
        }
    }

    /// What both promise.
    pub(super) fn common(self, other: Self) -> Self {
        Self {
            workgroup_size: self
                .workgroup_size
                .filter(|_| self.workgroup_size == other.workgroup_size),
            max_workgroup_size: self.max_workgroup_size.max(other.max_workgroup_size),
            min_waves: self.min_waves.max(other.min_waves),
            assume_aligned: self.assume_aligned && other.assume_aligned,
            contract: self.contract && other.contract,
            approx_math: self.approx_math && other.approx_math,
            flush_denormals: self.flush_denormals && other.flush_denormals,
            coarse_grained_atomics: self.coarse_grained_atomics && other.coarse_grained_atomics,
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::of(&KernelAttributes::default())
    }
}
