//! Floating-point formats. Every one widens exactly to `f64`, where the arithmetic is done.

/// A binary floating-point format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Format {
    exponent_bits: u8,
    fraction_bits: u8,
    specials: Specials,
}

/// Which encodings are not numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Specials {
    /// The top exponent holds infinities and NaNs.
    Ieee,
    /// The all-ones magnitude is NaN, and there is no infinity.
    NanOnly,
    /// The encoding of -0 is the only NaN, and the bias is one higher.
    NanForMinusZero,
    /// Every encoding is a number.
    None,
}

/// A rounding mode, in the order of the MODE register's codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rounding {
    NearestEven,
    Up,
    Down,
    TowardZero,
}

const F64_FRACTION: u64 = (1 << 52) - 1;
const F64_QUIET: u64 = 1 << 51;

impl Format {
    pub const F64: Self = Self::new(11, 52, Specials::Ieee);
    pub const F32: Self = Self::new(8, 23, Specials::Ieee);
    pub const F16: Self = Self::new(5, 10, Specials::Ieee);
    pub const BF16: Self = Self::new(8, 7, Specials::Ieee);
    pub const FP8: Self = Self::new(4, 3, Specials::NanOnly);
    pub const BF8: Self = Self::new(5, 2, Specials::Ieee);
    pub const FP8_FNUZ: Self = Self::new(4, 3, Specials::NanForMinusZero);
    pub const BF8_FNUZ: Self = Self::new(5, 2, Specials::NanForMinusZero);
    pub const FP6: Self = Self::new(2, 3, Specials::None);
    pub const BF6: Self = Self::new(3, 2, Specials::None);
    pub const FP4: Self = Self::new(2, 1, Specials::None);

    const fn new(exponent_bits: u8, fraction_bits: u8, specials: Specials) -> Self {
        Self { exponent_bits, fraction_bits, specials }
    }

    #[inline]
    pub fn bits(self) -> u32 {
        1 + self.exponent_bits as u32 + self.fraction_bits()
    }

    #[inline]
    pub fn fraction_bits(self) -> u32 {
        self.fraction_bits.into()
    }

    #[inline]
    pub fn bias(self) -> i32 {
        (1 << (self.exponent_bits - 1)) - i32::from(self.specials != Specials::NanForMinusZero)
    }

    #[inline]
    fn sign_bit(self) -> u64 {
        1 << (self.bits() - 1)
    }

    /// The encoding of the largest finite value.
    fn largest(self) -> u64 {
        let all_ones = self.sign_bit() - 1;
        match self.specials {
            Specials::Ieee => all_ones - (1 << self.fraction_bits),
            Specials::NanOnly => all_ones - 1,
            Specials::NanForMinusZero | Specials::None => all_ones,
        }
    }

    pub fn largest_value(self) -> f64 {
        self.decode(self.largest())
    }

    #[inline]
    pub fn is_denormal(self, value: f64) -> bool {
        value != 0.0 && value.abs() < power_of_two(1 - self.bias())
    }

    /// Replaces a denormal with a zero of its sign.
    #[inline]
    pub fn flush(self, value: f64) -> f64 {
        if self.is_denormal(value) { 0f64.copysign(value) } else { value }
    }

    /// The exponent field that `value` has in this format.
    pub fn exponent_field(self, value: f64) -> i32 {
        let magnitude = self.encode(value, Rounding::NearestEven) & (self.sign_bit() - 1);
        (magnitude >> self.fraction_bits) as i32
    }

    /// The value of the low bits of `bits`. A signalling NaN stays one.
    #[inline]
    pub fn decode(self, bits: u64) -> f64 {
        match self.bits() {
            64 => f64::from_bits(bits),
            32 if !f32::from_bits(bits as u32).is_nan() => f32::from_bits(bits as u32).into(),
            _ => self.decode_fields(bits),
        }
    }

    fn decode_fields(self, bits: u64) -> f64 {
        let negative = bits & self.sign_bit() != 0;
        let magnitude = bits & (self.sign_bit() - 1);
        let fraction = magnitude & ((1 << self.fraction_bits) - 1);
        let exponent = (magnitude >> self.fraction_bits) as i32;
        let value = if magnitude > self.largest() {
            f64::from_bits(0x7ff << 52 | fraction << (52 - self.fraction_bits))
        } else if self.specials == Specials::NanForMinusZero && negative && magnitude == 0 {
            f64::NAN
        } else {
            let significand = fraction | u64::from(exponent != 0) << self.fraction_bits;
            let scale = exponent.max(1) - self.bias() - i32::from(self.fraction_bits);
            significand as f64 * power_of_two(scale)
        };
        f64::from_bits(value.to_bits() | u64::from(negative) << 63)
    }

    /// Rounds to this format. A narrowed NaN becomes quiet.
    #[inline]
    pub fn encode(self, value: f64, rounding: Rounding) -> u64 {
        match self.bits() {
            64 => value.to_bits(),
            32 if rounding == Rounding::NearestEven => (value as f32).to_bits().into(),
            _ => self.encode_fields(value, rounding),
        }
    }

    fn encode_fields(self, value: f64, rounding: Rounding) -> u64 {
        let negative = value.is_sign_negative();
        let sign = if negative { self.sign_bit() } else { 0 };
        let beyond_largest = match self.specials {
            Specials::None => sign | self.largest(),
            _ => sign | (self.largest() + 1),
        };
        if value.is_nan() && self.specials == Specials::Ieee {
            let fraction = value.to_bits() & F64_FRACTION | F64_QUIET;
            return beyond_largest | fraction >> (52 - self.fraction_bits);
        } else if !value.is_finite() {
            return beyond_largest;
        }
        let exponent = (value.to_bits() >> 52 & 0x7ff) as i32 - 1023;
        let exponent = exponent.clamp(1 - self.bias(), self.bias() + 2);
        let scaled = value.abs() * power_of_two(i32::from(self.fraction_bits) - exponent);
        let outward = rounding == if negative { Rounding::Down } else { Rounding::Up };
        let significand = match rounding {
            Rounding::NearestEven => scaled.round_ties_even(),
            _ if outward => scaled.ceil(),
            _ => scaled,
        };
        // The significand's leading one carries into the exponent field.
        let below = ((exponent + self.bias() - 1) as u64) << self.fraction_bits;
        match below.saturating_add(significand as u64) {
            0 if self.specials == Specials::NanForMinusZero => 0,
            magnitude if magnitude <= self.largest() => sign | magnitude,
            _ if outward || rounding == Rounding::NearestEven => beyond_largest,
            _ => sign | self.largest(),
        }
    }

    /// The nearest value that this format holds.
    pub fn round(self, value: f64) -> f64 {
        self.decode(self.encode(value, Rounding::NearestEven))
    }
}

/// 2 to a power in the range of normal `f64`s.
#[inline]
pub(crate) fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

pub(crate) fn is_signalling(value: f64) -> bool {
    value.is_nan() && value.to_bits() & F64_QUIET == 0
}

/// Makes a NaN quiet and leaves a number alone.
pub(crate) fn quiet(value: f64) -> f64 {
    if value.is_nan() { f64::from_bits(value.to_bits() | F64_QUIET) } else { value }
}

/// Splits a value into a significand of magnitude in [0.5, 1) and an exponent.
pub(crate) fn frexp(value: f64) -> (f64, i32) {
    if value == 0.0 || !value.is_finite() {
        return (value, 0);
    }
    let lift = if value.is_subnormal() { 64 } else { 0 };
    let bits = (value * power_of_two(lift)).to_bits();
    let exponent = (bits >> 52 & 0x7ff) as i32 - 1022 - lift;
    (f64::from_bits(bits & !(0x7ff << 52) | 1022 << 52), exponent)
}

/// `value` times 2 to a power, rounded once.
pub(crate) fn ldexp(value: f64, power: i32) -> f64 {
    let (significand, exponent) = frexp(value);
    let exponent = exponent.saturating_add(power).clamp(-1100, 1100);
    significand * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2)
}

/// A rounded sum and its exact error (Knuth's TwoSum).
#[inline]
pub(crate) fn two_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let b_part = sum - a;
    (sum, (a - (sum - b_part)) + (b - b_part))
}

/// A sum rounded to odd, so that rounding it again to a narrower format rounds only once.
#[inline]
pub(crate) fn sticky_sum(a: f64, b: f64) -> f64 {
    let (sum, error) = two_sum(a, b);
    if error == 0.0 || !sum.is_finite() || sum.to_bits() & 1 == 1 {
        sum
    } else if error > 0.0 {
        sum.next_up()
    } else {
        sum.next_down()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn narrow_formats_agree_with_the_half_crate() {
        for bits in 0..=u16::MAX {
            let (ours, theirs) = (Format::F16.decode(bits.into()), half::f16::from_bits(bits));
            assert!(ours == theirs.to_f64() || ours.is_nan() && theirs.is_nan());
        }
        let mut random = Random(1);
        for _ in 0..100_000 {
            // Few low bits, so that ties are common.
            let value = f32::from_bits(random.next() as u32 & 0xffff_f001);
            let encode = |format: Format| format.encode(value.into(), Rounding::NearestEven) as u16;
            assert_eq!(encode(Format::F16), half::f16::from_f32(value).to_bits());
            assert_eq!(encode(Format::BF16), half::bf16::from_f32(value).to_bits());
        }
    }

    #[test]
    fn small_formats_have_their_published_ranges() {
        let largest = [
            (Format::FP8, 448.0),
            (Format::BF8, 57344.0),
            (Format::FP8_FNUZ, 240.0),
            (Format::BF8_FNUZ, 57344.0),
            (Format::FP6, 7.5),
            (Format::BF6, 28.0),
            (Format::FP4, 6.0),
        ];
        for (format, value) in largest {
            assert_eq!(format.largest_value(), value);
            for bits in (0..1 << format.bits()).filter(|&bits| !format.decode(bits).is_nan()) {
                assert_eq!(format.encode(format.decode(bits), Rounding::NearestEven), bits);
            }
        }
        assert!(Format::FP8.round(480.0).is_nan() && Format::FP8_FNUZ.round(-256.0).is_nan());
    }

    #[test]
    fn directed_rounding_brackets_and_saturates() {
        let encode = |value, rounding| Format::F16.encode(value, rounding);
        assert_eq!(encode(1.0001, Rounding::Up), 0x3c01);
        assert_eq!(encode(-1.0001, Rounding::Up), 0xbc00);
        assert_eq!(encode(-1e-30, Rounding::Down), 0x8001);
        assert_eq!(encode(1e30, Rounding::TowardZero), 0x7bff);
        assert_eq!(encode(1e30, Rounding::Up), 0x7c00);
    }
}
