//! Scalar loads, through a cache that vector stores do not update.

use wavelift_isa::{Access, Feature, Inst, Reg, Role, Target, Traits, Type};

use super::buffer::Resource;
use crate::alu::Number;
use crate::exec::operand::Place;
use crate::exec::wave::Wave;
use crate::exec::{Machine, Outcome, misuse};
use crate::{FaultKind, Space};

const LINE: usize = 64;
/// The lines that scalar loads have fetched during a launch, by address.
pub(crate) type ScalarCache = std::collections::BTreeMap<u64, [u8; LINE]>;

/// A scalar load, ready to run.
pub(crate) struct ScalarLoad {
    result: Reg,
    base: Reg,
    scalar_offset: Place,
    immediate: i64,
    /// The type of each result register in memory.
    element: Number,
    /// The load bypasses the cache.
    coherent: bool,
}

impl ScalarLoad {
    pub fn plan(inst: &Inst, target: Target) -> Option<Self> {
        let info = inst.info();
        let bits = 8 * u16::from(info.access_bytes.min(4));
        (info.access == Access::Load).then_some(())?;
        Some(Self {
            result: inst.operand(Role::Result).reg()?,
            base: inst.operand(Role::Base).reg()?,
            scalar_offset: Place::of(inst.operand(Role::Offset), Type::B32, target),
            immediate: inst.mods.offset.into(),
            element: if info.is(Traits::SIGN_EXTEND) {
                Number::Signed(bits)
            } else {
                Number::Unsigned(bits)
            },
            coherent: !inst.mods.cache.is_empty(),
        })
    }

    pub fn run(&self, machine: &mut Machine, wave: &mut Wave) -> Outcome {
        let size = self.element.bits() as usize / 8;
        let scalar = i64::from(self.scalar_offset.read(wave, 0) as u32);
        if self.immediate + scalar < 0 && scalar != 0 {
            return misuse("a scalar load's immediate and SGPR offset add up to a negative number");
        }
        let (base, limit) = if self.base.dwords == 4 {
            let resource = Resource::read(wave, self.base, machine.target);
            (resource.base(), resource.scalar_size())
        } else {
            (wave.scalar(self.base.first, 2), u64::MAX)
        };
        // The hardware drops the address's low bits instead of faulting.
        let aligned = !(size as i64 - 1);
        let separately = machine.target.has(Feature::ScalarLoadAlignedOffset);
        let offset = scalar + if separately { self.immediate & aligned } else { self.immediate };
        let start = base.wrapping_add_signed(offset) & aligned as u64;
        for at in 0..self.result.dwords {
            let distance = 4 * u64::from(at);
            let in_range =
                limit == u64::MAX || (offset & aligned) as u64 + distance + size as u64 <= limit;
            let bits =
                if in_range { self.fetch(machine, start.wrapping_add(distance), size)? } else { 0 };
            if !self.result.is_null() {
                wave.set_scalar(
                    self.result.first + u16::from(at),
                    1,
                    self.element.integer(bits.into()) as u64,
                );
            }
        }
        Ok(())
    }

    fn fetch(&self, machine: &mut Machine, address: u64, size: usize) -> Outcome<u32> {
        let memory = &*machine.memory;
        let outside =
            || FaultKind::OutOfBounds { space: Space::Global, address, size: size as u32 };
        let mut bytes = memory.bytes(address, size).ok_or_else(outside)?;
        if !self.coherent && !memory.is_protected(address, size) {
            let within = address as usize % LINE;
            let start = address - within as u64;
            let byte = |at| memory.bytes(start + at as u64, 1).map_or(0, |byte| byte[0]);
            let line =
                machine.scalar_cache.entry(start).or_insert_with(|| std::array::from_fn(byte));
            bytes = &line[within..within + size];
        }
        let mut dword = [0; 4];
        dword[..size].copy_from_slice(bytes);
        Ok(u32::from_le_bytes(dword))
    }
}
