//! Loads and stores that are not atomic.

use cranelift_codegen::ir::{self, Endianness, Opcode};
use smallvec::smallvec;
use wavelift_isa::Feature;
use wavelift_ssa::{Access, Space, Value};

use super::values::regroup;
use super::{Address, Parts, Translator, integer};

/// The most bytes in one access.
const MAX_BYTES: u32 = 64;

/// An address plus a constant.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// Its alignment is that of the sum.
    address: Address,
    offset: i32,
}

impl Place {
    pub fn new(address: Address, offset: i32) -> Self {
        let align_log2 = address.align_log2.min(offset.trailing_zeros() as u8);
        Self { address: Address { align_log2, ..address }, offset }
    }
}

impl Translator<'_> {
    pub fn is_big_endian(&self, flags: ir::MemFlags) -> bool {
        self.clif.dfg.mem_flags[flags].explicit_endianness() == Some(Endianness::Big)
    }

    /// Where an instruction accesses `bytes` bytes.
    #[inline]
    fn place(&mut self, pointer: ir::Value, offset: i32, flags: ir::MemFlags, bytes: u32) -> Place {
        let flags = self.clif.dfg.mem_flags[flags];
        let mut place = Place::new(self.address(pointer), offset);
        if place.address.space == Space::Private {
            self.cover_overrun(pointer, i64::from(offset) + i64::from(bytes));
        }
        let address = &mut place.address;
        if flags.aligned() || self.settings.assume_aligned {
            address.align_log2 = address.align_log2.max(bytes.trailing_zeros() as u8);
        }
        // Private memory and LDS hold nothing until the kernel itself writes them.
        address.invariant |= flags.readonly() && address.space == Space::Global;
        place
    }

    #[inline]
    pub(super) fn load(
        &mut self,
        opcode: Opcode,
        result: ir::Value,
        pointer: ir::Value,
        flags: ir::MemFlags,
        offset: i32,
    ) {
        let ty = self.type_of(result);
        let (lane_bits, signed) = match opcode {
            Opcode::Uload8 | Opcode::Uload8x8 => (8, false),
            Opcode::Sload8 | Opcode::Sload8x8 => (8, true),
            Opcode::Uload16 | Opcode::Uload16x4 => (16, false),
            Opcode::Sload16 | Opcode::Sload16x4 => (16, true),
            Opcode::Uload32 | Opcode::Uload32x2 => (32, false),
            Opcode::Sload32 | Opcode::Sload32x2 => (32, true),
            _ => (ty.lane_bits(), false),
        };
        let bytes = lane_bits / 8 * ty.lane_count();
        let place = self.place(pointer, offset, flags, bytes);
        let swap = self.is_big_endian(flags);
        let parts = self.read(place, bytes, signed && !swap);
        let bits = 8 * bytes.min(MAX_BYTES);
        if opcode == Opcode::Load && !swap {
            return self.set_parts(result, bits, &parts);
        }
        let mut lanes = regroup(&mut self.b, &parts, bits, lane_bits);
        for lane in &mut lanes {
            let own =
                if swap { integer::reverse(&mut self.b, *lane, lane_bits, true) } else { *lane };
            *lane = integer::convert(&mut self.b, own, lane_bits, ty.lane_bits(), signed);
        }
        self.set_lanes(result, &lanes);
    }

    #[inline]
    pub(super) fn store(
        &mut self,
        opcode: Opcode,
        [value, pointer]: [ir::Value; 2],
        flags: ir::MemFlags,
        offset: i32,
    ) {
        let ty = self.type_of(value);
        let lane_bits = match opcode {
            Opcode::Istore8 => 8,
            Opcode::Istore16 => 16,
            Opcode::Istore32 => 32,
            _ => ty.lane_bits(),
        };
        let bytes = lane_bits / 8 * ty.lane_count();
        let bits = 8 * bytes.min(MAX_BYTES);
        let mut parts = if opcode == Opcode::Store {
            self.parts(value, bits)
        } else {
            smallvec![self.part(value, bits, 0)]
        };
        if self.is_big_endian(flags) {
            let mut lanes = regroup(&mut self.b, &parts, bits, lane_bits);
            lanes
                .iter_mut()
                .for_each(|lane| *lane = integer::reverse(&mut self.b, *lane, lane_bits, true));
            parts = regroup(&mut self.b, &lanes, lane_bits, bits);
        }
        let place = self.place(pointer, offset, flags, bytes);
        self.write(place, bytes, &parts);
    }

    fn volatile_place(&mut self, pointer: ir::Value, bytes: u32) -> Place {
        let mut address = Address { volatile: true, ..self.address(pointer) };
        if self.settings.assume_aligned {
            address.align_log2 = address.align_log2.max(bytes.trailing_zeros() as u8);
        }
        Place::new(address, 0)
    }

    /// `%gpu_volatile_load`.
    pub fn volatile_load(&mut self, pointer: ir::Value, ty: ir::Type) -> Value {
        let place = self.volatile_place(pointer, ty.bytes());
        let parts = self.read(place, ty.bytes(), false);
        self.b.pack(&parts)
    }

    /// `%gpu_volatile_store`.
    pub fn volatile_store(&mut self, pointer: ir::Value, value: ir::Value) {
        let bytes = self.type_of(value).bytes();
        let (place, parts) =
            (self.volatile_place(pointer, bytes), self.parts(value, 8 * MAX_BYTES));
        self.write(place, bytes, &parts);
    }

    /// Reads a power of two of bytes, as pieces of at most 64 bytes. `signed` is how one or two
    /// bytes are best extended, but what is above them must still be taken as junk.
    #[inline]
    pub(super) fn read(&mut self, place: Place, bytes: u32, signed: bool) -> Parts {
        let place = self.dispatchable(place);
        self.with_address(place.address, |t, address| {
            let step = t.widest_access(address, bytes);
            let mut pieces = Parts::new();
            for index in 0..bytes / step {
                let (access, base) = t.access_within(Place { address, ..place }, step, index);
                pieces.push(
                    t.b.load(
                        Access { signed: signed && step == bytes && bytes < 4, ..access },
                        base,
                    ),
                );
            }
            if step < bytes.min(MAX_BYTES) {
                regroup(&mut t.b, &pieces, 8 * step, 8 * bytes.min(MAX_BYTES))
            } else {
                pieces
            }
        })
    }

    /// Writes a power of two of bytes, given as pieces of at most 64 bytes.
    #[inline]
    pub(super) fn write(&mut self, place: Place, bytes: u32, parts: &[Value]) {
        let place = self.dispatchable(place);
        self.with_address(place.address, |t, address| {
            let step = t.widest_access(address, bytes);
            for (index, piece) in
                (0..).zip(regroup(&mut t.b, parts, 8 * bytes.min(MAX_BYTES), 8 * step))
            {
                let (access, base) = t.access_within(Place { address, ..place }, step, index);
                t.b.store(Access { invariant: false, ..access }, base, piece);
            }
            Parts::new()
        });
    }

    /// The place without an offset if software will find its space, since the address alone may
    /// lie outside the aperture that the sum is in.
    #[inline]
    fn dispatchable(&mut self, place: Place) -> Place {
        if !self.needs_dispatch(place.address) {
            return place;
        }
        let value = self.b.iadd_imm(place.address.value, place.offset as u64);
        Place { address: Address { value, ..place.address }, offset: 0 }
    }

    /// How many of `bytes` bytes one access can take.
    #[inline]
    fn widest_access(&self, address: Address, bytes: u32) -> u32 {
        let has = |feature| self.target.has(feature);
        let works = address.align_log2 >= 2
            || match address.space {
                Space::Global => has(Feature::UnalignedGlobal),
                Space::Lds => has(Feature::UnalignedLds),
                Space::Private => has(Feature::UnalignedScratch),
                Space::Flat => {
                    has(Feature::UnalignedGlobal)
                        && has(Feature::UnalignedLds)
                        && has(Feature::UnalignedScratch)
                }
            };
        bytes.min(if works { MAX_BYTES } else { 1 << address.align_log2 })
    }

    /// The access and the address for one of a row of pieces of `bytes` bytes.
    #[inline]
    fn access_within(&mut self, place: Place, bytes: u32, index: u32) -> (Access, Value) {
        let distance = (bytes * index) as i32;
        let access = Place::new(place.address, distance).address.access(bytes as u8);
        match place.offset.checked_add(distance) {
            Some(offset) => (Access { offset, ..access }, place.address.value),
            None => (
                Access { offset: place.offset, ..access },
                self.b.iadd_imm(place.address.value, distance as u64),
            ),
        }
    }

    /// Reads `count` dwords.
    pub(super) fn read_dwords(&mut self, address: Address, count: u32) -> Parts {
        let mut dwords = Parts::new();
        for (offset, bytes) in runs(4 * count) {
            let run = self.read(Place::new(address, offset as i32), bytes, false);
            dwords.extend(regroup(&mut self.b, &run, 8 * bytes, 32));
        }
        dwords
    }

    /// Writes a row of dwords.
    pub(super) fn write_dwords(&mut self, address: Address, dwords: &[Value]) {
        for (offset, bytes) in runs(4 * dwords.len() as u32) {
            let run = self.b.pack(&dwords[offset as usize / 4..][..bytes as usize / 4]);
            self.write(Place::new(address, offset as i32), bytes, &[run]);
        }
    }
}

/// The offsets and sizes of the fewest accesses of up to 16 bytes that cover `total` bytes.
pub(super) fn runs(total: u32) -> impl Iterator<Item = (u32, u32)> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let bytes = 1 << (total - offset).checked_ilog2()?.min(4);
        offset += bytes;
        Some((offset - bytes, bytes))
    })
}
