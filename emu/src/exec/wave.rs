//! The state of one wave.

use wavelift_isa::Reg;
use wavelift_isa::waits::InFlight;

use crate::alu::Mode;
use crate::alu::rows::{ROW, Row};

/// Register units, in `isa`'s numbering.
pub(crate) mod unit {
    use wavelift_isa::Reg;

    pub const VCC: u16 = Reg::VCC.first;
    pub const M0: u16 = Reg::M0.first;
    pub const NULL: u16 = Reg::NULL.first;
    pub const EXEC: u16 = Reg::EXEC.first;
    pub const SCC: u16 = Reg::SCC.first;
    pub const FLAT_SCRATCH: u16 = Reg::FLAT_SCRATCH.first;
    pub const FIRST_VGPR: u16 = Reg::vgpr(0, 1).first;
}

/// Whether a wave can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Running,
    AtBarrier,
    Ended,
}

pub(crate) struct Wave {
    /// The wave's index in its workgroup.
    pub index: u32,
    pub status: Status,
    /// The next instruction's address in the code object.
    pub pc: u64,
    /// SGPRs and special registers, by unit.
    pub scalars: [u32; unit::FIRST_VGPR as usize],
    pub mode: Mode,
    /// Rows for each register: 1 in wave32 and 2 in wave64.
    pub halves: usize,
    /// VGPRs, then AGPRs, each with its rows adjacent.
    pub vectors: Vec<Row>,
    /// The memory instructions that the wave has not yet waited for.
    pub in_flight: InFlight,
    pub scratch: Scratch,
    /// The wave has signalled the barrier that is now forming.
    pub signalled: bool,
    /// A barrier has completed that the wave has not yet waited for.
    pub barrier_complete: bool,
}

/// A wave's share of the scratch backing memory.
#[derive(Default)]
pub(crate) struct Scratch {
    pub base: u64,
    pub size: u64,
    /// Grows as the wave touches it, since most of a dynamic stack is never used.
    pub bytes: Vec<u8>,
}

impl Wave {
    #[inline]
    pub fn lanes(&self) -> usize {
        self.halves * ROW
    }

    #[inline]
    pub fn exec(&self) -> u64 {
        self.mask(unit::EXEC)
    }

    /// The lane mask that starts at a scalar unit.
    #[inline]
    pub fn mask(&self, first: u16) -> u64 {
        self.scalar(first, self.halves as u8)
    }

    #[inline]
    pub fn set_mask(&mut self, first: u16, mask: u64) {
        self.set_scalar(first, self.halves as u8, mask);
    }

    /// The value of one or two scalar units.
    #[inline]
    pub fn scalar(&self, first: u16, dwords: u8) -> u64 {
        let low = u64::from(self.scalars[usize::from(first)]);
        if dwords == 1 || first == unit::NULL {
            return low;
        }
        low | u64::from(self.scalars[usize::from(first) + 1]) << 32
    }

    #[inline]
    pub fn set_scalar(&mut self, first: u16, dwords: u8, value: u64) {
        if first != unit::NULL {
            self.scalars[usize::from(first)] = value as u32;
            if dwords > 1 {
                self.scalars[usize::from(first) + 1] = (value >> 32) as u32;
            }
        }
    }

    #[inline]
    pub fn scc(&self) -> bool {
        self.scalars[usize::from(unit::SCC)] != 0
    }

    #[inline]
    pub fn set_scc(&mut self, value: bool) {
        self.scalars[usize::from(unit::SCC)] = value.into();
    }

    #[inline]
    pub fn m0(&self) -> u32 {
        self.scalars[usize::from(unit::M0)]
    }

    #[inline]
    pub fn row_index(&self, unit: u16, half: usize) -> usize {
        usize::from(unit - unit::FIRST_VGPR) * self.halves + half
    }

    /// One lane of a vector register.
    #[inline]
    pub fn lane(&self, unit: u16, lane: usize) -> u32 {
        self.vectors[self.row_index(unit, lane / ROW)][lane % ROW]
    }

    /// One lane of one or two vector registers.
    #[inline]
    pub fn wide_lane(&self, first: u16, dwords: u8, lane: usize) -> u64 {
        let high = if dwords > 1 { self.lane(first + 1, lane) } else { 0 };
        u64::from(self.lane(first, lane)) | u64::from(high) << 32
    }

    #[inline]
    pub fn lane_mut(&mut self, unit: u16, lane: usize) -> &mut u32 {
        let row = self.row_index(unit, lane / ROW);
        &mut self.vectors[row][lane % ROW]
    }

    #[inline]
    pub fn set_wide_lane(&mut self, first: u16, dwords: u8, lane: usize, value: u64) {
        *self.lane_mut(first, lane) = value as u32;
        if dwords > 1 {
            *self.lane_mut(first + 1, lane) = (value >> 32) as u32;
        }
    }

    /// `bits` bits of one lane of a tuple of registers, from bit `start`.
    pub fn bit_field(&self, reg: Reg, lane: usize, start: usize, bits: u32) -> u64 {
        let (unit, shift) = (reg.first + (start / 32) as u16, start as u32 % 32);
        self.wide_lane(unit, (shift + bits).div_ceil(32) as u8, lane) >> shift
            & u64::MAX >> (64 - bits)
    }

    pub fn set_bit_field(&mut self, reg: Reg, lane: usize, start: usize, bits: u32, value: u64) {
        let (unit, shift) = (reg.first + (start / 32) as u16, start as u32 % 32);
        let dwords = (shift + bits).div_ceil(32) as u8;
        let others = self.wide_lane(unit, dwords, lane) & !(u64::MAX >> (64 - bits) << shift);
        self.set_wide_lane(unit, dwords, lane, others | value << shift);
    }

    /// Every lane of a vector register. The lanes that a wave32 lacks are zero.
    pub fn register(&self, unit: u16) -> [u32; 64] {
        let mut lanes = [0; 64];
        let rows = &self.vectors[self.row_index(unit, 0)..][..self.halves];
        lanes[..self.lanes()].copy_from_slice(rows.as_flattened());
        lanes
    }
}

/// The lanes of a mask, in ascending order.
pub(crate) struct Lanes(pub u64);

impl Iterator for Lanes {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let lane = (self.0 != 0).then_some(self.0.trailing_zeros() as usize);
        self.0 &= self.0.wrapping_sub(1);
        lane
    }
}
