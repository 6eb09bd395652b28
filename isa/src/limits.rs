//! How much of each resource a target has, and the occupancy that follows.

use crate::{Class, Family, Feature, Generation, Op, Target};
use std::ops::RangeInclusive;

/// The most work-items in a workgroup.
pub const MAX_WORKGROUP_SIZE: u32 = 1024;
/// The most user SGPRs that a kernel can ask for.
pub(crate) const MAX_USER_SGPRS: u32 = 16;

/// The SGPR count that processors with [`Feature::SgprInitBug`] must declare.
const INIT_BUG_SGPRS: u32 = 96;

/// Registers.
impl Target {
    /// How many SGPRs code can use, from `s0` up, leaving out VCC and the other specials.
    pub fn max_sgprs(self) -> u32 {
        if self.has(Feature::SgprInitBug) {
            INIT_BUG_SGPRS - self.extra_sgprs(true, true)
        } else if self.generation() <= Generation::Gfx7 {
            // A wave cannot be given more than an instruction can name, specials included.
            self.addressable_sgprs() - self.extra_sgprs(true, true)
        } else {
            self.addressable_sgprs()
        }
    }

    /// How many SGPRs an instruction can name.
    #[inline]
    pub fn addressable_sgprs(self) -> u32 {
        self.generation().addressable_sgprs()
    }

    /// How many VGPRs an instruction can name.
    pub const fn max_vgprs(self) -> u32 {
        256
    }

    /// How many AGPRs an instruction can name.
    pub fn max_agprs(self) -> u32 {
        if self.has(Feature::Agprs) { 256 } else { 0 }
    }

    /// The SGPRs that VCC, XNACK_MASK and FLAT_SCRATCH take from a wave's allocation.
    pub fn extra_sgprs(self, uses_vcc: bool, uses_flat_scratch: bool) -> u32 {
        let flat_scratch = uses_flat_scratch || self.has(Feature::ArchitectedFlatScratch);
        match self.generation() {
            Generation::Gfx7 if flat_scratch => 4,
            Generation::Gfx8 | Generation::Gfx9 if flat_scratch => 6,
            Generation::Gfx8 | Generation::Gfx9 if self.xnack().may_be_on() => 4,
            _ => 2 * u32::from(uses_vcc),
        }
    }

    /// The SGPR count to declare for code that uses `s0` up to `s[used - 1]`.
    pub fn declared_sgprs(self, used: u32, uses_vcc: bool, uses_flat_scratch: bool) -> u32 {
        if self.has(Feature::SgprInitBug) {
            INIT_BUG_SGPRS
        } else {
            used + self.extra_sgprs(uses_vcc, uses_flat_scratch)
        }
    }

    /// The vector register count to declare, and to compute occupancy from.
    pub fn declared_vgprs(self, vgprs: u32, agprs: u32) -> u32 {
        if self.has(Feature::UnifiedVgprFile) && agprs > 0 {
            vgprs.next_multiple_of(4) + agprs
        } else {
            vgprs.max(agprs)
        }
    }

    /// Vector registers that the waves of one SIMD share.
    pub(crate) fn vgpr_file_size(self) -> u32 {
        let wave64 = if self.has(Feature::LargeVgprFile) {
            768
        } else if self.has(Feature::UnifiedVgprFile) || self.has(Feature::Wave32) {
            512
        } else {
            256
        };
        wave64 * 64 / self.wave_size()
    }

    /// The unit in which hardware hands out vector registers.
    pub(crate) fn vgpr_allocation_granule(self) -> u32 {
        let wave64 = if self.has(Feature::LargeVgprFile) {
            12
        } else if self.has(Feature::UnifiedVgprFile) || self.family() >= Family::Gfx103 {
            8
        } else {
            4
        };
        wave64 * 64 / self.wave_size()
    }

    /// The unit of the descriptor's VGPR count.
    pub(crate) fn vgpr_encoding_granule(self) -> u32 {
        if !self.is_wave64() || self.has(Feature::UnifiedVgprFile) { 8 } else { 4 }
    }

    /// The unit of the descriptor's SGPR count.
    pub(crate) const fn sgpr_encoding_granule(self) -> u32 {
        8
    }

    /// How many distinct SGPRs and literals the vector instruction `op` can read.
    #[inline]
    pub fn constant_bus_limit(self, op: Op) -> u32 {
        let shift64 = matches!(op, Op::v_lshlrev_b64 | Op::v_lshrrev_b64 | Op::v_ashrrev_i64);
        1 + u32::from(self.has(Feature::TwoScalarOperands) && !shift64)
    }
}

/// Occupancy, in waves per SIMD.
impl Target {
    /// The most waves that a SIMD can hold.
    pub fn max_waves(self) -> u32 {
        match self.family() {
            Family::Gfx10 | Family::Gfx1011 => 20,
            _ if self.has(Feature::Wave32) => 16,
            _ if self.has(Feature::UnifiedVgprFile) => 8,
            _ => 10,
        }
    }

    /// The SIMDs that the waves of one workgroup are spread over.
    pub fn simds_per_workgroup(self) -> u32 {
        if self.has(Feature::WorkgroupProcessor) && !self.wgp_mode() { 2 } else { 4 }
    }

    /// The occupancy that a [declared](Self::declared_vgprs) vector register count allows.
    pub fn waves_with_vgprs(self, vgprs: u32) -> u32 {
        let allocated = vgprs.max(1).next_multiple_of(self.vgpr_allocation_granule());
        (self.vgpr_file_size() / allocated).min(self.max_waves())
    }

    /// The largest declared vector register count that allows `waves`. It is above 256 only where
    /// AGPRs share the file.
    pub fn vgprs_for_waves(self, waves: u32) -> u32 {
        let granule = self.vgpr_allocation_granule();
        let share = self.vgpr_file_size() / waves.clamp(1, self.max_waves());
        (share / granule * granule).min(self.declared_vgprs(self.max_vgprs(), self.max_agprs()))
    }

    /// The largest declared SGPR counts that allow 10 waves, 9 waves, and so on.
    fn sgpr_steps(self) -> &'static [u32] {
        match self.generation() {
            Generation::Gfx6 | Generation::Gfx7 => &[48, 56, 64, 72, 80],
            _ => &[80, 88, 100],
        }
    }

    /// The occupancy that a [declared](Self::declared_sgprs) SGPR count allows.
    pub fn waves_with_sgprs(self, sgprs: u32) -> u32 {
        if !self.has(Feature::SgprsLimitOccupancy) {
            return self.max_waves();
        }
        let steps_passed = self.sgpr_steps().partition_point(|&step| step < sgprs);
        (10 - steps_passed as u32).min(self.max_waves())
    }

    /// How many SGPRs code can use, from `s0` up, and still run `waves` whichever special registers
    /// it uses too.
    pub fn sgprs_for_waves(self, waves: u32) -> u32 {
        if !self.has(Feature::SgprsLimitOccupancy) || self.has(Feature::SgprInitBug) {
            return self.max_sgprs();
        }
        let step = self.sgpr_steps().get(10 - waves.min(self.max_waves()) as usize);
        step.map_or(self.max_sgprs(), |step| step - self.extra_sgprs(true, true))
    }

    /// The occupancy without which a workgroup of this size cannot start.
    pub fn min_waves_for_workgroup(self, workgroup_size: u32) -> u32 {
        workgroup_size.max(1).div_ceil(self.wave_size()).div_ceil(self.simds_per_workgroup())
    }

    /// The occupancy that workgroups of this size allow when each takes `lds_bytes`.
    pub fn waves_with_lds(self, lds_bytes: u32, workgroup_size: u32) -> u32 {
        let simds = self.simds_per_workgroup();
        let group_waves = workgroup_size.max(1).div_ceil(self.wave_size());
        let pool = self.max_lds_bytes().max(64 << 10) << u32::from(self.wgp_mode());
        let by_lds =
            (pool / self.lds_granule()).checked_div(lds_bytes.div_ceil(self.lds_granule()));
        // A workgroup of more than one wave takes one of a fixed number of barriers.
        let by_barriers = if group_waves > 1 { 16 << u32::from(self.wgp_mode()) } else { u32::MAX };
        let by_slots = self.max_waves() * simds / group_waves;
        let groups = by_slots.min(by_barriers).min(by_lds.unwrap_or(u32::MAX));
        (groups * group_waves).div_ceil(simds)
    }

    /// The occupancy of a kernel, from its declared register counts.
    pub fn occupancy(self, sgprs: u32, vgprs: u32, lds_bytes: u32, workgroup_size: u32) -> u32 {
        self.waves_with_sgprs(sgprs)
            .min(self.waves_with_vgprs(vgprs))
            .min(self.waves_with_lds(lds_bytes, workgroup_size))
    }
}

/// Memory and code layout.
impl Target {
    /// The most LDS that a workgroup can have.
    pub fn max_lds_bytes(self) -> u32 {
        match self.family() {
            Family::Gfx6 => 32 << 10,
            Family::Gfx950 => 160 << 10,
            _ => 64 << 10,
        }
    }

    /// The unit in which hardware hands out LDS.
    pub fn lds_granule(self) -> u32 {
        match self.family() {
            Family::Gfx6 => 256,
            Family::Gfx950 => 1280,
            _ => 512,
        }
    }

    /// The most scratch memory that a work-item can have.
    pub fn max_scratch_bytes(self) -> u32 {
        let per_wave = match self.generation() {
            Generation::Gfx12 => 256 * ((1 << 18) - 1),
            Generation::Gfx11 => 256 * ((1 << 15) - 1),
            _ => 1024 * ((1 << 13) - 1),
        };
        per_wave / self.wave_size()
    }

    /// What the stack and frame pointers are multiplied by: they count the bytes of a whole wave
    /// where scratch is a swizzled buffer.
    pub fn stack_pointer_scale(self) -> u32 {
        if self.has(Feature::ArchitectedFlatScratch) { 1 } else { self.wave_size() }
    }

    /// The immediate byte offsets that memory instructions of `class` can use.
    ///
    /// Scalar offsets are multiples of 4 before GFX8, and a scalar buffer load takes no negative one.
    /// The scratch offset bugs, which depend on the address's registers, are [`Feature`]s.
    #[inline]
    pub fn offset_range(self, class: Class) -> RangeInclusive<i32> {
        use Generation::*;
        let signed = |bits: u32| -(1 << (bits - 1))..=(1 << (bits - 1)) - 1;
        match (class, self.generation()) {
            (Class::Ds, _) => 0..=0xffff,
            (Class::Smem | Class::Flat | Class::Global | Class::Scratch, Gfx12) => signed(24),
            (Class::Smem, Gfx6) => 0..=255 * 4,
            (Class::Smem, Gfx7) => 0..=i32::MAX - 3,
            (Class::Smem, Gfx8) => 0..=(1 << 20) - 1,
            (Class::Smem, _) => signed(21),
            (Class::Buffer | Class::TypedBuffer, Gfx12) => 0..=(1 << 23) - 1,
            (Class::Buffer | Class::TypedBuffer, _) | (Class::Flat, Gfx9 | Gfx11) => 0..=4095,
            (Class::Flat, Gfx10) if self.has(Feature::FlatOffsets) => 0..=2047,
            (Class::Global | Class::Scratch, Gfx10) => signed(12),
            (Class::Global | Class::Scratch, Gfx9 | Gfx11) => signed(13),
            _ => 0..=0,
        }
    }

    /// The most instructions that one `s_clause` may cover; 0 without the instruction.
    pub fn max_clause_length(self) -> u32 {
        match self.generation() {
            Generation::Gfx10 => 63,
            Generation::Gfx11 | Generation::Gfx12 => 32,
            _ => 0,
        }
    }

    /// What must follow the last function, because instruction prefetch runs past it: an alignment,
    /// a number of further bytes, and the instruction that fills both.
    pub fn code_end_padding(self) -> Option<(u32, u32, Op)> {
        match self.generation() {
            Generation::Gfx11 | Generation::Gfx12 => Some((128, 384, Op::s_code_end)),
            Generation::Gfx10 => Some((64, 192, Op::s_code_end)),
            _ => self.has(Feature::Cdna2).then_some((64, 1024, Op::s_nop)),
        }
    }
}
