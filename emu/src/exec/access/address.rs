//! Works out where each lane's access goes, and refuses addresses that the processor gets wrong.

use wavelift_isa::{Addressing, Class, Feature, Inst, Reg, Role, Target, Type};

use super::buffer::Resource;
use super::space::Location;
use crate::alu::rows::{ROW, Row};
use crate::exec::operand::Place;
use crate::exec::wave::{Lanes, Wave, unit};
use crate::exec::{Outcome, misuse};
use crate::memory::{PRIVATE_APERTURE, SCRATCH_BASE, SHARED_APERTURE};
use crate::{FaultKind, Space};

/// The address operands of a vector memory or LDS instruction.
pub(super) struct Address {
    target: Target,
    class: Class,
    vector: Option<Reg>,
    base: Option<Reg>,
    scalar_offset: Place,
    addressing: Addressing,
    /// Each lane adds four times its number, and LDS adds M0.
    adds_lane: bool,
    /// The alignment that each [`Space`] needs, as `natural` is capped there.
    alignment: [u32; 3],
}

/// A range of LDS or global memory that holds every active lane's access.
pub(super) struct Window {
    pub space: Space,
    pub start: u64,
    pub size: usize,
    /// Where in it each lane's access starts.
    pub offsets: [Row; 2],
}

impl Address {
    pub fn new(inst: &Inst, size: u32, atomic: bool, target: Target) -> Self {
        let class = inst.info().class;
        let natural = size.next_power_of_two();
        let needs = |relaxed, most: u32| match (atomic, target.has(relaxed)) {
            (true, _) => natural,
            (false, true) => 1,
            (false, false) => natural.min(most),
        };
        let misaligned_bug = target.has(Feature::LdsMisalignedBug) && target.wgp_mode() && size > 4;
        let lds = if misaligned_bug { natural } else { needs(Feature::UnalignedLds, 16) };
        Self {
            target,
            class,
            vector: inst.operand(Role::Address).reg(),
            base: inst.operand(Role::Base).reg().filter(|reg| !reg.is_null()),
            scalar_offset: Place::of(inst.operand(Role::Offset), Type::B32, target),
            addressing: inst.mods.addressing,
            adds_lane: inst.info().name.contains("_addtid_"),
            alignment: [
                needs(Feature::UnalignedGlobal, 4),
                lds,
                needs(Feature::UnalignedScratch, 4),
            ],
        }
    }

    /// The buffer resource, for the instructions that have one.
    pub fn resource(&self, wave: &Wave) -> Option<Resource> {
        let reg = self.base.filter(|_| matches!(self.class, Class::Buffer | Class::TypedBuffer))?;
        Some(Resource::read(wave, reg, self.target))
    }

    #[inline]
    pub fn locate(
        &self,
        wave: &Wave,
        resource: Option<&Resource>,
        lane: usize,
        offset: i32,
        size: u32,
    ) -> Outcome<Location> {
        let vector = match self.vector {
            Some(reg) => wave.wide_lane(reg.first, reg.dwords, lane),
            None if self.adds_lane => 4 * lane as u64,
            None => 0,
        };
        let base = || self.base.map(|reg| wave.scalar(reg.first, reg.dwords));
        let location = match (self.class, resource) {
            (Class::Ds, _) if self.adds_lane => {
                self.lds(wave, vector as u32 + (wave.m0() & 0xffff), offset, size)?
            }
            (Class::Ds, _) => self.lds(wave, vector as u32, offset, size)?,
            (Class::Flat, _) => self.flat(wave, lane, vector, offset, size)?,
            (Class::Scratch, _) => self.scratch(wave, lane, vector as u32, base(), offset)?,
            (_, Some(resource)) => {
                let scalar = self.scalar_offset.read(wave, 0) as u32;
                resource.locate(self.addressing, lane, vector, offset as u32, scalar, size)?
            }
            _ => Location::device(
                base().unwrap_or(0).wrapping_add(vector).wrapping_add_signed(offset.into()),
            ),
        };
        let Location { space, address, .. } = location;
        let alignment = self.alignment[space as usize];
        if address as u32 & (alignment - 1) != 0 && location.in_range > 0 {
            return Err(FaultKind::Misaligned { space, address, alignment }.into());
        }
        Ok(location)
    }

    /// The window of accesses of `size` bytes, unless some lane may break a rule or need more than
    /// an addition to find its address.
    #[inline]
    pub fn window(&self, wave: &Wave, offset: i32, size: usize) -> Option<Window> {
        let space = match self.class {
            Class::Ds => Space::Lds,
            Class::Global => Space::Global,
            Class::Flat if offset == 0 || self.target.has(Feature::FlatOffsets) => Space::Global,
            _ => return None,
        };
        let (vector, exec) = (self.vector?, wave.exec());
        let mut addresses = [0; 64];
        let (mut lowest, mut highest, mut any_bits) = (u64::MAX, 0, 0);
        for lane in Lanes(exec) {
            let address = wave.wide_lane(vector.first, vector.dwords, lane);
            addresses[lane % 64] = address;
            (lowest, highest, any_bits) =
                (lowest.min(address), highest.max(address), any_bits | address);
        }
        let base = self.base.map_or(0, |reg| wave.scalar(reg.first, reg.dwords));
        let start = base.wrapping_add(lowest).wrapping_add_signed(offset.into());
        let size = u32::try_from(highest.checked_sub(lowest)?).ok()? as usize + size;
        let misaligned = (any_bits | start) as u32 & (self.alignment[space as usize] - 1) != 0;
        let bounded = space == Space::Lds && self.target.has(Feature::LdsNeedsM0);
        if misaligned || bounded && start + size as u64 > wave.m0().into() {
            return None;
        }
        let mut offsets = [[0; ROW]; 2];
        for (offset, address) in offsets.as_flattened_mut().iter_mut().zip(addresses) {
            *offset = address.wrapping_sub(lowest) as u32;
        }
        Some(Window { space, start, size, offsets })
    }

    #[inline]
    fn lds(&self, wave: &Wave, base: u32, offset: i32, size: u32) -> Outcome<Location> {
        let address = u64::from(base.wrapping_add_signed(offset));
        if (base as i32) < 0 && offset != 0 && self.target.has(Feature::LdsOffsetBug) {
            return misuse("this processor cannot add an LDS offset to a negative address");
        } else if address + u64::from(size) > wave.m0().into()
            && self.target.has(Feature::LdsNeedsM0)
        {
            return misuse("the LDS address is beyond the limit in M0");
        }
        Ok(Location::new(Space::Lds, address))
    }

    /// The aperture is chosen before the offset is added.
    fn flat(
        &self,
        wave: &Wave,
        lane: usize,
        base: u64,
        offset: i32,
        size: u32,
    ) -> Outcome<Location> {
        if offset != 0 && !self.target.has(Feature::FlatOffsets) {
            return misuse("a flat offset does not work on this processor");
        }
        match base & !0xffff_ffff {
            SHARED_APERTURE => self.lds(wave, base as u32, offset, size),
            PRIVATE_APERTURE if size > 4 && !self.target.has(Feature::UnalignedScratch) => {
                misuse("a flat access to scratch is one dword at most on this processor")
            }
            PRIVATE_APERTURE => self.private(wave, lane, (base as u32).wrapping_add_signed(offset)),
            _ => Ok(Location::device(base.wrapping_add_signed(offset.into()))),
        }
    }

    fn scratch(
        &self,
        wave: &Wave,
        lane: usize,
        vector: u32,
        base: Option<u64>,
        offset: i32,
    ) -> Outcome<Location> {
        let has = |feature| self.target.has(feature);
        let (has_vector, has_scalar) = (self.vector.is_some(), base.is_some());
        let scalar = base.unwrap_or(0) as u32;
        let uniform = scalar.wrapping_add_signed(offset);
        if ((vector | scalar) as i32) < 0 && !has(Feature::SignedScratchAddress) {
            misuse("a scratch address register is negative")
        } else if offset < 0 && has_scalar && has(Feature::ScratchNegativeOffsetBug) {
            misuse("a negative scratch offset from an SGPR faults on this processor")
        } else if offset < 0
            && offset % 4 != 0
            && has_vector
            && has(Feature::ScratchNegativeUnalignedOffsetBug)
        {
            misuse("a negative scratch offset must be a multiple of 4 on this processor")
        } else if has_vector
            && has_scalar
            && vector % 4 + uniform % 4 >= 4
            && has(Feature::ScratchSwizzleBug)
        {
            misuse(
                "a scratch address that carries out of bit 1 is swizzled wrongly on this processor",
            )
        } else {
            self.private(wave, lane, vector.wrapping_add(uniform))
        }
    }

    /// A work-item's private byte `offset`. The lanes' dwords are interleaved from FLAT_SCRATCH.
    fn private(&self, wave: &Wave, lane: usize, offset: u32) -> Outcome<Location> {
        let mut base = wave.scalar(unit::FLAT_SCRATCH, 2);
        if !self.target.has(Feature::FlatScratchIsPointer) {
            if offset >= base as u32 {
                return misuse("the private address is beyond the size in FLAT_SCRATCH");
            }
            base = SCRATCH_BASE + (base >> 32 << 8);
        }
        let step = 4 * wave.lanes() as u32;
        let within =
            u64::from(offset / 4) * u64::from(step) + 4 * lane as u64 + u64::from(offset % 4);
        Ok(Location { step, ..Location::new(Space::Scratch, base.wrapping_add(within)) })
    }
}
