//! The wave's MODE register.

use super::format::{Format, Rounding};

/// The bits of the MODE hardware register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mode {
    pub bits: u32,
    /// GFX12 has no IEEE and DX10_CLAMP bits: it behaves as with the first off and the second on.
    pub has_ieee_bits: bool,
}

impl Mode {
    pub const ROUNDING_SHIFT: u32 = 0;
    pub const DENORMALS_SHIFT: u32 = 4;
    pub const DX10_CLAMP: u32 = 1 << 8;
    pub const IEEE: u32 = 1 << 9;
    pub const FP16_OVERFLOW: u32 = 1 << 23;
    pub const GPR_INDEXING: u32 = 1 << 27;

    /// The two bits for `format` of a field that has two for `f32`, then two for `f16` and `f64`.
    #[inline]
    fn field(self, shift: u32, format: Format) -> u32 {
        self.bits >> (shift + if format.bits() == 32 { 0 } else { 2 }) & 3
    }

    #[inline]
    pub fn rounding(self, format: Format) -> Rounding {
        use Rounding::*;
        [NearestEven, Up, Down, TowardZero][self.field(Self::ROUNDING_SHIFT, format) as usize]
    }

    #[inline]
    pub fn flushes_inputs(self, format: Format) -> bool {
        self.field(Self::DENORMALS_SHIFT, format) & 1 == 0
    }

    #[inline]
    pub fn flushes_results(self, format: Format) -> bool {
        self.field(Self::DENORMALS_SHIFT, format) & 2 == 0
    }

    /// Whether `f32` arithmetic rounds to nearest and keeps denormals, as the host's does.
    #[inline]
    pub fn is_default_f32(self) -> bool {
        self.bits & 0x33 == 0x30
    }

    /// Whether a signalling NaN makes `min` and `max` give NaN.
    #[inline]
    pub fn is_ieee(self) -> bool {
        self.has_ieee_bits && self.bits & Self::IEEE != 0
    }

    /// Whether the clamp modifier turns NaN into zero.
    pub fn clamps_nan(self) -> bool {
        !self.has_ieee_bits || self.bits & Self::DX10_CLAMP != 0
    }

    /// Whether `f16` and 8-bit float results saturate instead of overflowing.
    #[inline]
    pub fn saturates_f16(self) -> bool {
        self.bits & Self::FP16_OVERFLOW != 0
    }
}
