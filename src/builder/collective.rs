//! Operations over the lanes of a wave or a workgroup.

use cranelift_codegen::ir::Value;
use cranelift_codegen::ir::types::{I8, I64};

use super::Gpu;

named! {
    /// How a reduction or a scan combines two values.
    pub enum Reduction {
        /// The wrapping sum.
        Add = "add",
        /// The signed minimum.
        Smin = "smin",
        /// The signed maximum.
        Smax = "smax",
        /// The unsigned minimum.
        Umin = "umin",
        /// The unsigned maximum.
        Umax = "umax",
        /// Bitwise AND.
        And = "and",
        /// Bitwise OR.
        Or = "or",
        /// Bitwise XOR.
        Xor = "xor",
        /// The sum of floats, in an order that is fixed for each target and wave size.
        Fadd = "fadd",
        /// The minimum, ignoring NaN.
        Fmin = "fmin",
        /// The maximum, ignoring NaN.
        Fmax = "fmax",
    }
}

/// Operations over the active lanes. A condition is an `i8`, and a lane's number an `i32`.
impl Gpu<'_, '_> {
    /// Whether the condition holds in any lane.
    pub fn wave_any(&mut self, condition: Value) -> Value {
        self.value("gpu_wave_any", &[condition], I8)
    }

    /// Whether the condition holds in every lane.
    pub fn wave_all(&mut self, condition: Value) -> Value {
        self.value("gpu_wave_all", &[condition], I8)
    }

    /// An `i64` with a bit for each lane in which the condition holds.
    pub fn wave_ballot(&mut self, condition: Value) -> Value {
        self.value("gpu_wave_ballot", &[condition], I64)
    }

    /// The value in an active lane, which each lane chooses for itself.
    pub fn wave_shuffle(&mut self, value: Value, lane: Value) -> Value {
        self.overloaded("gpu_wave_shuffle", &[value, lane])
    }

    /// The value in one lane, which is the same for the whole wave.
    pub fn read_lane(&mut self, value: Value, lane: Value) -> Value {
        self.overloaded("amdgcn_readlane", &[value, lane])
    }

    /// The value in the first active lane.
    pub fn read_first_lane(&mut self, value: Value) -> Value {
        self.overloaded("amdgcn_readfirstlane", &[value])
    }

    /// Combines the wave's values. Every lane gets the result.
    pub fn wave_reduce(&mut self, op: Reduction, value: Value) -> Value {
        self.combine("wave_reduce", op, value)
    }

    /// Combines the wave's values up to and including this lane's.
    pub fn wave_scan(&mut self, op: Reduction, value: Value) -> Value {
        self.combine("wave_scan", op, value)
    }

    /// Combines the workgroup's values. This is a barrier.
    pub fn workgroup_reduce(&mut self, op: Reduction, value: Value) -> Value {
        self.combine("workgroup_reduce", op, value)
    }

    /// Combines the workgroup's values up to and including this work-item's. This is a barrier.
    pub fn workgroup_scan(&mut self, op: Reduction, value: Value) -> Value {
        self.combine("workgroup_scan", op, value)
    }

    fn combine(&mut self, how: &str, op: Reduction, value: Value) -> Value {
        self.overloaded(&format!("gpu_{how}_{}", op.name()), &[value])
    }
}
