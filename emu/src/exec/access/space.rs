//! Reads and writes global memory, LDS and scratch, within their bounds.

use crate::exec::wave::Wave;
use crate::exec::{Machine, Outcome};
use crate::memory::{self, SCRATCH_BASE};
use crate::random::fill_with_junk;
use crate::{FaultKind, Space};

/// Where one lane's access goes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Location {
    pub space: Space,
    pub address: u64,
    /// The distance between successive dwords: 4, or more where the lanes are interleaved.
    pub step: u32,
    /// How many bytes pass a buffer's bounds check. The rest read as zero and are not written.
    pub in_range: usize,
}

impl Location {
    #[inline]
    pub fn new(space: Space, address: u64) -> Self {
        Self { space, address, step: 4, in_range: usize::MAX }
    }

    /// A location in device memory, which includes the waves' scratch.
    #[inline]
    pub fn device(address: u64) -> Self {
        Self::new(if memory::is_scratch(address) { Space::Scratch } else { Space::Global }, address)
    }

    /// The contiguous pieces of an access: each one's address and its range of the bytes.
    #[inline]
    fn pieces(self, size: usize) -> impl Iterator<Item = (u64, std::ops::Range<usize>)> {
        let (size, mut done) = (size.min(self.in_range), 0);
        std::iter::from_fn(move || {
            let position = (self.address & 3) + done as u64;
            let length =
                if self.step == 4 { size } else { 4 - position as usize % 4 }.min(size - done);
            let address = (self.address & !3)
                .wrapping_add(position / 4 * u64::from(self.step) + position % 4);
            done += length;
            (length > 0).then_some((address, done - length..done))
        })
    }

    #[inline]
    pub fn read(self, machine: &mut Machine, wave: &mut Wave, bytes: &mut [u8]) -> Outcome {
        for (address, range) in self.pieces(bytes.len()) {
            let size = range.len();
            bytes[range].copy_from_slice(reach(machine, wave, self.space, address, size)?);
        }
        Ok(())
    }

    #[inline]
    pub fn write(self, machine: &mut Machine, wave: &mut Wave, bytes: &[u8]) -> Outcome {
        for (address, range) in self.pieces(bytes.len()) {
            if self.space == Space::Global && machine.memory.is_protected(address, range.len()) {
                return Err(FaultKind::ReadOnly { address }.into());
            }
            reach(machine, wave, self.space, address, range.len())?.copy_from_slice(&bytes[range]);
        }
        Ok(())
    }
}

#[inline]
fn reach<'a>(
    machine: &'a mut Machine,
    wave: &'a mut Wave,
    space: Space,
    address: u64,
    size: usize,
) -> Outcome<&'a mut [u8]> {
    let bytes = match space {
        Space::Global => machine.memory.bytes_mut(address, size),
        Space::Lds => machine.lds.get_mut(address as usize..address as usize + size),
        Space::Scratch => scratch(wave, address, size),
    };
    bytes.ok_or_else(|| FaultKind::OutOfBounds { space, address, size: size as u32 }.into())
}

fn scratch(wave: &mut Wave, address: u64, size: usize) -> Option<&mut [u8]> {
    let scratch = &mut wave.scratch;
    let start = address.checked_sub(scratch.base).filter(|&start| start < scratch.size)? as usize;
    let (known, end) = (scratch.bytes.len(), start + size);
    if end > known {
        scratch.bytes.resize(end.next_multiple_of(1024).min(scratch.size as usize), 0);
        fill_with_junk(&mut scratch.bytes[known..], address - SCRATCH_BASE);
    }
    scratch.bytes.get_mut(start..end)
}
