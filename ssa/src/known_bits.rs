//! What is known of a value without running the program.

use crate::Ty;

/// Facts about a boolean, or about a value's first two dwords. Bits beyond the type are zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KnownBits {
    /// The bits that are clear.
    pub zeros: u64,
    /// The bits that are set. Also a lower bound on the unsigned value.
    pub ones: u64,
    /// An upper bound on the unsigned value.
    pub max: u64,
}

impl KnownBits {
    /// Nothing but the type.
    #[inline]
    pub const fn unknown(ty: Ty) -> Self {
        Self {
            zeros: !ty.mask(),
            ones: 0,
            max: ty.mask(),
        }
    }

    /// A constant.
    #[inline]
    pub const fn exactly(bits: u64) -> Self {
        Self {
            zeros: !bits,
            ones: bits,
            max: bits,
        }
    }

    /// The value is a multiple of two to this power: 64 for zero.
    #[inline]
    pub fn trailing_zeros(self) -> u32 {
        self.zeros.trailing_ones()
    }

    /// Whether the unsigned value fits in so many bits, fewer than 64.
    #[inline]
    pub fn fits(self, bits: u32) -> bool {
        self.max >> bits == 0
    }
}
