//! The data formats of formatted and typed buffer accesses.

use crate::alu::Number;
use crate::alu::format::{Format, Rounding};

/// How a component's bits are read, in the order of the NUM_FORMAT codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Unorm,
    Snorm,
    Uscaled,
    Sscaled,
    Uint,
    Sint,
    Float,
}

/// The component widths, lowest first, of DATA_FORMAT codes 1 to 14.
const LAYOUTS: [&[u8]; 14] = [
    &[8],
    &[16],
    &[8, 8],
    &[32],
    &[16, 16],
    &[11, 11, 10],
    &[10, 11, 11],
    &[2, 10, 10, 10],
    &[10, 10, 10, 2],
    &[8, 8, 8, 8],
    &[32, 32],
    &[16, 16, 16, 16],
    &[32, 32, 32],
    &[32, 32, 32, 32],
];

/// How a processor numbers the formats.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Numbering {
    /// DATA_FORMAT in bits 0 to 3 and NUM_FORMAT in bits 4 to 6.
    Split,
    /// One code counts through the legal pairs.
    Unified,
    /// The same, without the packed formats that GFX11 dropped.
    UnifiedCompact,
}

/// The layout and meaning of one buffer element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Texel {
    widths: &'static [u8],
    kind: Kind,
}

impl Texel {
    pub fn from_code(code: u32, numbering: Numbering) -> Option<Self> {
        use Kind::*;
        const KINDS: [Kind; 7] = [Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Float];
        if numbering == Numbering::Split {
            let widths = LAYOUTS.get((code as usize & 15).checked_sub(1)?)?;
            let kind = match code >> 4 {
                6 => return None,
                kind => KINDS[kind.min(6) as usize],
            };
            return Some(Self { widths, kind }).filter(|texel| texel.exists(numbering));
        }
        let all = LAYOUTS.iter().flat_map(|&widths| KINDS.map(|kind| Self { widths, kind }));
        all.filter(|texel| texel.exists(numbering)).nth(code.checked_sub(1)? as usize)
    }

    fn exists(self, numbering: Numbering) -> bool {
        let compact = numbering == Numbering::UnifiedCompact;
        match self.widths {
            [32, ..] => matches!(self.kind, Kind::Uint | Kind::Sint | Kind::Float),
            [16, ..] => true,
            [_, 11, _] => !compact || self.kind == Kind::Float,
            [2, ..] if compact && matches!(self.kind, Kind::Uscaled | Kind::Sscaled) => false,
            _ => self.kind != Kind::Float,
        }
    }

    pub fn bytes(self) -> usize {
        self.widths.iter().map(|&width| usize::from(width)).sum::<usize>() / 8
    }

    fn is_integer(self) -> bool {
        matches!(self.kind, Kind::Uint | Kind::Sint)
    }

    /// Each component's position and integer type.
    fn components(self) -> impl Iterator<Item = (u32, Number)> {
        let signed = matches!(self.kind, Kind::Snorm | Kind::Sscaled | Kind::Sint);
        self.widths.iter().scan(0, move |next, &width| {
            let shift = std::mem::replace(next, *next + u32::from(width));
            Some((
                shift,
                if signed { Number::Signed(width.into()) } else { Number::Unsigned(width.into()) },
            ))
        })
    }

    /// The value 1 in a register that holds `register` floats.
    pub fn one(self, register: Format) -> u32 {
        if self.is_integer() { 1 } else { register.encode(1.0, Rounding::NearestEven) as u32 }
    }

    /// The components of an element as register values. A missing one is 0, or 1 for the fourth.
    pub fn unpack(self, element: u128, register: Format) -> [u32; 4] {
        let mut values = [0, 0, 0, self.one(register)];
        for (value, (shift, number)) in values.iter_mut().zip(self.components()) {
            let integer = number.integer((element >> shift) as u64);
            let float = match self.kind {
                Kind::Unorm | Kind::Snorm => {
                    (integer as f64 / number.saturate(i128::MAX) as f64).max(-1.0)
                }
                Kind::Float if number.bits() == 32 => Format::F32.decode(integer as u64),
                Kind::Float => Format::F16.decode((integer as u64) << small_float_shift(number)),
                _ => integer as f64,
            };
            let unchanged =
                self.is_integer() || self.kind == Kind::Float && number.bits() == register.bits();
            *value = if unchanged {
                integer as u32
            } else {
                register.encode(float, Rounding::NearestEven) as u32
            };
        }
        values
    }

    /// The element that holds these register values.
    pub fn pack(self, values: [u32; 4], register: Format) -> u128 {
        let component = |(value, (shift, number)): (u32, (u32, Number))| {
            let (raw, float) = (u64::from(value), register.decode(value.into()));
            let integer = match self.kind {
                Kind::Uint => raw.into(),
                Kind::Sint => Number::Signed(register.bits() as u16).integer(raw),
                Kind::Uscaled | Kind::Sscaled => float as i128,
                Kind::Unorm | Kind::Snorm => (float.clamp(-1.0, 1.0)
                    * number.saturate(i128::MAX) as f64)
                    .round_ties_even() as i128,
                Kind::Float if number.bits() == register.bits() => raw.into(),
                Kind::Float if number.bits() == 32 => {
                    Format::F32.encode(float, Rounding::NearestEven).into()
                }
                Kind::Float if number.bits() < 16 && float.is_sign_negative() => 0,
                Kind::Float => (Format::F16.encode(float, Rounding::TowardZero)
                    >> small_float_shift(number))
                .into(),
            };
            u128::from(number.saturate(integer) as u64 & number.mask()) << shift
        };
        values.into_iter().zip(self.components()).map(component).sum()
    }
}

/// The 10- and 11-bit floats are an `f16` without its sign and lowest bits.
fn small_float_shift(number: Number) -> u32 {
    15u32.saturating_sub(number.bits())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_match_the_assemblers_names() {
        let texel = |widths, kind| Some(Texel { widths, kind });
        let four_floats = texel(&[32; 4], Kind::Float);
        assert_eq!(Texel::from_code(14 | 7 << 4, Numbering::Split), four_floats);
        assert_eq!(Texel::from_code(77, Numbering::Unified), four_floats);
        assert_eq!(Texel::from_code(63, Numbering::UnifiedCompact), four_floats);
        assert_eq!(Texel::from_code(22, Numbering::Unified), texel(&[32], Kind::Float));
        assert_eq!(Texel::from_code(42, Numbering::UnifiedCompact), texel(&[8; 4], Kind::Unorm));
    }

    #[test]
    fn normalised_components_round_trip() {
        let texel = Texel { widths: &[8, 8], kind: Kind::Snorm };
        let values = texel.unpack(0x7f81, Format::F32);
        assert_eq!(values.map(f32::from_bits), [-1.0, 1.0, 0.0, 1.0]);
        assert_eq!(texel.pack(values, Format::F32), 0x7f81);
    }
}
