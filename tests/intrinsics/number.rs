//! Bits as numbers, and seeded inputs.

use half::{bf16, f16};

use wavelift_testing::Random;

/// An integer of any magnitude, often next to a power of two.
pub fn random_integer(random: &mut Random, bits: u32) -> u128 {
    let any = (u128::from(random.bits()) << 64 | u128::from(random.bits())) & mask(bits);
    let shift = random.below(bits);
    let magnitude = match random.below(4) {
        0 => any,
        1 => (1u128 << shift).wrapping_add(random.below(3)) - 1,
        _ => any >> shift,
    };
    mask(bits) & if random.below(4) == 0 { magnitude.wrapping_neg() } else { magnitude }
}

/// A float of any class but signalling NaN.
pub fn random_float(random: &mut Random, format: Float) -> u128 {
    let bits = match random.below(8) {
        0 => format.encode(random.pick(&[0.0, 0.5, 1.0, 1.5, 2.5, f64::INFINITY, f64::NAN])),
        1 => random_integer(random, format.fraction + 2),
        2 => {
            format.encode(2f64.powi(random.pick(&[7, 8, 15, 16, 31, 32, 52, 63, 64, 127, 128])))
                + random.below(3u128)
                - 1
        }
        3 | 4 => u128::from(random.bits()) & mask(format.bits()),
        _ => format.encode(random.unit() * 2f64.powi(random.pick(&[0, 2, 9, 24, 40]))),
    };
    let bits = if format.decode(bits).is_nan() { format.encode(f64::NAN) } else { bits };
    bits ^ random.below(2u128) << (format.bits() - 1)
}

pub fn mask(bits: u32) -> u128 {
    u128::MAX >> (128 - bits)
}

pub fn signed(value: u128, bits: u32) -> i128 {
    (value << (128 - bits)) as i128 >> (128 - bits)
}

/// Piece `index` of `value`, cut into pieces of `bits` bits.
pub fn field(value: u128, bits: u32, index: u128) -> u128 {
    value >> (bits * index as u32) & mask(bits)
}

/// `value` with that piece replaced.
pub fn insert(value: u128, bits: u32, index: u128, piece: u128) -> u128 {
    value ^ ((field(value, bits, index) ^ piece) & mask(bits)) << (bits * index as u32)
}

/// Pieces of `bits` bits side by side, lowest first.
pub fn join(bits: u32, pieces: impl IntoIterator<Item = u128>) -> u128 {
    pieces.into_iter().zip(0..).fold(0, |whole, (piece, index)| insert(whole, bits, index, piece))
}

/// A binary floating-point format.
#[derive(Clone, Copy, PartialEq)]
pub struct Float {
    pub exponent: u32,
    pub fraction: u32,
    pub bias: i32,
}

pub const F16: Float = Float::new(5, 10);
pub const BF16: Float = Float::new(8, 7);
pub const F32: Float = Float::new(8, 23);
pub const F64: Float = Float::new(11, 52);

impl Float {
    const fn new(exponent: u32, fraction: u32) -> Self {
        Self { exponent, fraction, bias: (1 << (exponent - 1)) - 1 }
    }

    /// gfx942's 8-bit formats have a bias one higher than OCP's.
    pub fn named(name: &str, gfx942: bool) -> Option<Self> {
        let biased = |format: Self| Self { bias: format.bias + i32::from(gfx942), ..format };
        Some(match name {
            "f16" => F16,
            "bf16" => BF16,
            "f32" | "xf32" => F32,
            "f64" => F64,
            "fp8" => biased(Self::new(4, 3)),
            "bf8" => biased(Self::new(5, 2)),
            "fp4" => Self::new(2, 1),
            _ => return None,
        })
    }

    pub fn bits(self) -> u32 {
        1 + self.exponent + self.fraction
    }

    /// Formats of under 16 bits are read as if they had only finite numbers.
    pub fn decode(self, bits: u128) -> f64 {
        match self {
            F16 => f16::from_bits(bits as u16).to_f64(),
            BF16 => bf16::from_bits(bits as u16).to_f64(),
            F32 => f32::from_bits(bits as u32).into(),
            F64 => f64::from_bits(bits as u64),
            _ => {
                let exponent = (bits >> self.fraction & mask(self.exponent)) as i32;
                let significand =
                    bits & mask(self.fraction) | u128::from(exponent != 0) << self.fraction;
                let magnitude = significand as f64
                    * 2f64.powi(exponent.max(1) - self.bias - self.fraction as i32);
                if bits >> (self.bits() - 1) & 1 != 0 { -magnitude } else { magnitude }
            }
        }
    }

    /// The gap between the numbers around `value`.
    pub fn ulp(self, value: f64) -> f64 {
        let exponent = ((value.to_bits() >> 52 & 0x7ff) as i32 - 1023).max(1 - self.bias);
        2f64.powi(exponent) * 2f64.powi(-(self.fraction as i32))
    }

    /// Rounds to nearest, ties to even.
    pub fn encode(self, value: f64) -> u128 {
        let rounded = || {
            if value.is_finite() {
                (value / self.ulp(value)).round_ties_even() * self.ulp(value)
            } else {
                value
            }
        };
        match self {
            F64 => value.to_bits().into(),
            F32 => (value as f32).to_bits().into(),
            F16 => f16::from_f64(rounded()).to_bits().into(),
            BF16 => bf16::from_f64(rounded()).to_bits().into(),
            _ => {
                let rounded = rounded();
                (0..1 << self.bits()).find(|&code| self.decode(code) == rounded).expect("in range")
            }
        }
    }
}
