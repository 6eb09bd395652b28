//! Where a work-item is in its launch.

use cranelift_codegen::ir::Value;
use cranelift_codegen::ir::types::I32;

use super::Gpu;

/// A dimension of the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    /// The first, along which work-items fill waves.
    X,
    /// The second.
    Y,
    /// The third.
    Z,
}

/// The launch's geometry. Each result is an `i32`.
impl Gpu<'_, '_> {
    /// The work-item's place in the grid.
    pub fn global_id(&mut self, axis: Axis) -> Value {
        self.along("gpu_global_id", axis)
    }

    /// The work-item's place in its workgroup.
    pub fn workitem_id(&mut self, axis: Axis) -> Value {
        self.along("amdgcn_workitem_id", axis)
    }

    /// The workgroup's place in the grid.
    pub fn workgroup_id(&mut self, axis: Axis) -> Value {
        self.along("amdgcn_workgroup_id", axis)
    }

    /// The work-items of a workgroup.
    pub fn workgroup_size(&mut self, axis: Axis) -> Value {
        self.along("gpu_workgroup_size", axis)
    }

    /// The workgroups of the grid.
    pub fn num_workgroups(&mut self, axis: Axis) -> Value {
        self.along("gpu_num_workgroups", axis)
    }

    /// The lane's number in its wave.
    pub fn lane_id(&mut self) -> Value {
        self.value("gpu_lane_id", &[], I32)
    }

    /// The wave's number in its workgroup.
    pub fn wave_id(&mut self) -> Value {
        self.value("gpu_wave_id", &[], I32)
    }

    /// The waves of a workgroup.
    pub fn num_waves(&mut self) -> Value {
        self.value("gpu_num_waves", &[], I32)
    }

    /// The lanes of a wave: a constant 32 or 64.
    pub fn wave_size(&mut self) -> Value {
        self.value("gpu_wave_size", &[], I32)
    }

    fn along(&mut self, stem: &str, axis: Axis) -> Value {
        let letter = ['x', 'y', 'z'][axis as usize];
        self.value(&format!("{stem}_{letter}"), &[], I32)
    }
}
