//! A value of any type.

use cranelift_codegen::ir::Type;

/// Little-endian bytes, which are zero beyond the value's type.
#[derive(Clone, Copy)]
pub struct Bits(pub [u8; 64]);

impl Bits {
    pub const ZERO: Self = Self([0; 64]);

    pub fn from_bytes(bytes: &[u8]) -> Self {
        let mut bits = Self::ZERO;
        bits.0[..bytes.len()].copy_from_slice(bytes);
        bits
    }

    /// The low bits of `value` that a scalar type holds.
    pub fn scalar(ty: Type, value: u128) -> Self {
        Self::from_bytes(&(value & mask(ty)).to_le_bytes())
    }

    pub fn from_lanes(ty: Type, mut lane: impl FnMut(u32) -> u128) -> Self {
        let mut bits = Self::ZERO;
        (0..ty.lane_count()).for_each(|index| bits.set_lane(ty, index, lane(index)));
        bits
    }

    /// The value of a scalar.
    pub fn get(&self) -> u128 {
        u128::from_le_bytes(*self.0.first_chunk().expect("there are 64 bytes"))
    }

    pub fn lane(&self, ty: Type, index: u32) -> u128 {
        let size = ty.lane_bits() as usize / 8;
        Self::from_bytes(&self.0[index as usize * size..][..size]).get()
    }

    pub fn set_lane(&mut self, ty: Type, index: u32, value: u128) {
        let size = ty.lane_bits() as usize / 8;
        self.0[index as usize * size..][..size].copy_from_slice(&value.to_le_bytes()[..size]);
    }
}

/// A lane of ones.
pub fn mask(ty: Type) -> u128 {
    u128::MAX >> (128 - ty.lane_bits())
}

/// A lane's value as a signed integer.
pub fn signed(ty: Type, value: u128) -> i128 {
    let unused = 128 - ty.lane_bits();
    (value << unused) as i128 >> unused
}
