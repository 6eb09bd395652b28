//! The device's address space: separate allocations with unmapped gaps between them.

use std::collections::VecDeque;

use crate::error::MemoryError;
use crate::random::fill_with_junk;

/// Each allocation has a slot of addresses to itself, so finding it is one shift.
const SLOT_BITS: u32 = 33;
/// Slots stay below the 47-bit limit of a user address.
const SLOTS: usize = 1 << (47 - SLOT_BITS);
/// Slot 0 holds null and slot 1 the waves' scratch.
const FIRST_SLOT: usize = 2;
const MAX_ALLOCATION: usize = 1 << 32;
const ALIGNMENT: u64 = 256;

/// Where the scratch of all waves begins.
pub(crate) const SCRATCH_BASE: u64 = (1 << SLOT_BITS) + (1 << 32) - (1 << 12);
/// The generic address of LDS byte 0.
pub(crate) const SHARED_APERTURE: u64 = 1 << 48;
/// The generic address of private byte 0.
pub(crate) const PRIVATE_APERTURE: u64 = 2 << 48;

/// Whether an address belongs to the waves' scratch and not to an allocation.
pub(crate) fn is_scratch(address: u64) -> bool {
    address >> SLOT_BITS == SCRATCH_BASE >> SLOT_BITS
}

#[derive(Default)]
struct Allocation {
    base: u64,
    bytes: Vec<u8>,
    /// The byte ranges that a kernel may not write.
    read_only: Vec<std::ops::Range<usize>>,
}

/// Global memory.
#[derive(Default)]
pub(crate) struct Memory {
    slots: Vec<Allocation>,
    /// Reused oldest first, so that a stale pointer keeps faulting for as long as possible.
    free: VecDeque<usize>,
}

impl Memory {
    /// Allocates junk-filled memory. It straddles a 4 GiB boundary where its size allows, so that
    /// address arithmetic that drops a carry faults.
    pub fn allocate(&mut self, size: usize) -> Result<u64, MemoryError> {
        let mut bytes = Vec::new();
        if size > MAX_ALLOCATION || bytes.try_reserve_exact(size).is_err() {
            return Err(MemoryError::TooLarge { size });
        }
        let slot = self.free_slot()?;
        let below = size as u64 / 2 / ALIGNMENT * ALIGNMENT;
        let base = ((slot as u64) << SLOT_BITS) + (1 << 32) - below;
        bytes.resize(size, 0);
        fill_with_junk(&mut bytes, base);
        self.slots[slot] = Allocation { base, bytes, read_only: Vec::new() };
        Ok(base)
    }

    fn free_slot(&mut self) -> Result<usize, MemoryError> {
        const QUARANTINE: usize = 64;
        if self.free.len() > QUARANTINE || self.slots.len() == SLOTS {
            return self.free.pop_front().ok_or(MemoryError::TooMany);
        }
        let slot = self.slots.len().max(FIRST_SLOT);
        self.slots.resize_with(slot + 1, Allocation::default);
        Ok(slot)
    }

    pub fn free(&mut self, address: u64) -> Result<(), MemoryError> {
        let slot = (address >> SLOT_BITS) as usize;
        match self.slots.get_mut(slot) {
            Some(allocation) if allocation.base == address && address != 0 => {
                *allocation = Allocation::default();
                self.free.push_back(slot);
                Ok(())
            }
            _ => Err(MemoryError::NotAllocated { address }),
        }
    }

    /// Forbids kernels to write part of an allocation.
    pub fn protect(&mut self, address: u64, size: usize) {
        let allocation = &mut self.slots[(address >> SLOT_BITS) as usize];
        let start = (address - allocation.base) as usize;
        allocation.read_only.push(start..start + size);
    }

    #[inline]
    pub fn bytes(&self, address: u64, size: usize) -> Option<&[u8]> {
        let allocation = self.slots.get((address >> SLOT_BITS) as usize)?;
        let start = address.checked_sub(allocation.base)? as usize;
        allocation.bytes.get(start..start.checked_add(size)?)
    }

    #[inline]
    pub fn bytes_mut(&mut self, address: u64, size: usize) -> Option<&mut [u8]> {
        let allocation = self.slots.get_mut((address >> SLOT_BITS) as usize)?;
        let start = address.checked_sub(allocation.base)? as usize;
        allocation.bytes.get_mut(start..start.checked_add(size)?)
    }

    /// Whether a kernel is forbidden to write any of these bytes.
    #[inline]
    pub fn is_protected(&self, address: u64, size: usize) -> bool {
        self.slots.get((address >> SLOT_BITS) as usize).is_some_and(|allocation| {
            let start = address.wrapping_sub(allocation.base) as usize;
            let mut ranges = allocation.read_only.iter();
            ranges.any(|range| start < range.end && range.start < start.saturating_add(size))
        })
    }
}
