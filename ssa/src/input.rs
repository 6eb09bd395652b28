//! What a launch provides to its work-items.

/// Something that the launch provides. A device function gets it from its caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Input {
    /// The kernel's arguments. Kernels only.
    KernargPtr,
    /// The hidden arguments.
    ImplicitArgPtr,
    DispatchPtr,
    QueuePtr,
    DispatchId,
    WorkgroupIdX,
    WorkgroupIdY,
    WorkgroupIdZ,
    WorkitemIdX,
    WorkitemIdY,
    WorkitemIdZ,
    /// The lane's number in its wave.
    LaneId,
    /// The high dword of flat addresses in LDS, on targets with aperture registers.
    LdsAperture,
    /// The high dword of flat addresses in private memory, likewise.
    PrivateAperture,
}

impl Input {
    /// The work-item's id along each axis.
    pub const WORKITEM_ID: [Self; 3] = [Self::WorkitemIdX, Self::WorkitemIdY, Self::WorkitemIdZ];
    /// The workgroup's id along each axis.
    pub const WORKGROUP_ID: [Self; 3] =
        [Self::WorkgroupIdX, Self::WorkgroupIdY, Self::WorkgroupIdZ];

    /// Every input, in the order of their immediates.
    pub const ALL: [Self; 14] = [
        Self::KernargPtr,
        Self::ImplicitArgPtr,
        Self::DispatchPtr,
        Self::QueuePtr,
        Self::DispatchId,
        Self::WorkgroupIdX,
        Self::WorkgroupIdY,
        Self::WorkgroupIdZ,
        Self::WorkitemIdX,
        Self::WorkitemIdY,
        Self::WorkitemIdZ,
        Self::LaneId,
        Self::LdsAperture,
        Self::PrivateAperture,
    ];

    /// Its width.
    pub fn dwords(self) -> u8 {
        if self as u8 <= Self::DispatchId as u8 { 2 } else { 1 }
    }
}

/// A set of [`Input`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct InputSet(pub u16);

impl InputSet {
    /// Adds an input.
    pub fn insert(&mut self, input: Input) {
        self.0 |= 1 << input as u16;
    }

    /// Whether the set has the input.
    pub fn contains(self, input: Input) -> bool {
        self.0 & 1 << input as u16 != 0
    }
}
