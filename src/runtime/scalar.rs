//! The types of a launch's scalars and of a buffer's elements, to and from text.

use std::fmt;
use std::str::FromStr;

use half::f16;

/// A numeric type that a kernel can be given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar {
    kind: Kind,
    bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Unsigned,
    Signed,
    Float,
}

impl Scalar {
    /// Its size in bytes.
    pub fn size(self) -> usize {
        self.bytes
    }

    /// Appends the little-endian bytes of a number in decimal. An integer may also be `0x`
    /// hexadecimal, which gives its bits, and a float `inf` or `nan`.
    pub fn parse_into(self, text: &str, out: &mut Vec<u8>) -> Result<(), String> {
        let bits =
            self.bits_of(text).ok_or_else(|| format!("`{text}` is not a value of type {self}"))?;
        out.extend_from_slice(&bits.to_le_bytes()[..self.bytes]);
        Ok(())
    }

    fn bits_of(self, text: &str) -> Option<u64> {
        let width = 8 * self.bytes as u32;
        if let Some(digits) = text.strip_prefix("0x") {
            return u64::from_str_radix(digits, 16)
                .ok()
                .filter(|&bits| u128::from(bits) >> width == 0);
        }
        let range = match self.kind {
            Kind::Unsigned => 0..1 << width,
            Kind::Signed => -(1 << (width - 1))..1 << (width - 1),
            Kind::Float => {
                let value: f64 = text.parse().ok()?;
                let bits = match self.bytes {
                    2 => f16::from_f64(value).to_bits().into(),
                    4 => text.parse::<f32>().ok()?.to_bits().into(),
                    _ => value.to_bits(),
                };
                let overflowed =
                    self.float_of(bits).is_infinite() && !text.to_ascii_lowercase().contains("inf");
                return (!overflowed).then_some(bits);
            }
        };
        // Some JSON writers give every number a fraction.
        let value: i128 = text.strip_suffix(".0").unwrap_or(text).parse().ok()?;
        range.contains(&value).then_some(value as u64)
    }

    fn float_of(self, bits: u64) -> f64 {
        match self.bytes {
            2 => f16::from_bits(bits as u16).into(),
            4 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    /// The number that [`size`](Self::size) little-endian bytes hold, in decimal.
    pub fn format(self, bytes: &[u8]) -> String {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let unused = 64 - 8 * self.bytes;
        match self.kind {
            Kind::Unsigned => bits.to_string(),
            Kind::Signed => ((bits << unused) as i64 >> unused).to_string(),
            Kind::Float if self.bytes == 8 => format!("{:?}", self.float_of(bits)),
            Kind::Float => format!("{:?}", self.float_of(bits) as f32),
        }
    }
}

impl FromStr for Scalar {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let kinds = [Kind::Unsigned, Kind::Signed, Kind::Float].into_iter();
        let all = kinds.flat_map(|kind| [1, 2, 4, 8].map(|bytes| Self { kind, bytes }));
        let found = all
            .filter(|scalar| (scalar.kind, scalar.bytes) != (Kind::Float, 1))
            .find(|scalar| scalar.to_string() == name);
        found.ok_or_else(|| format!("unknown type `{name}`; the types are u8, u16, u32, u64, i8, i16, i32, i64, f16, f32 and f64"))
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", ['u', 'i', 'f'][self.kind as usize], 8 * self.bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(ty: &str, text: &str) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        ty.parse::<Scalar>().unwrap().parse_into(text, &mut bytes).ok().map(|()| bytes)
    }

    #[test]
    fn numbers_take_their_types_bits() {
        assert_eq!(parse("i16", "-2"), Some(vec![0xfe, 0xff]));
        assert_eq!(parse("i8", "0xff"), Some(vec![0xff]));
        assert_eq!(parse("u64", "18446744073709551615"), Some(vec![0xff; 8]));
        assert_eq!(parse("u8", "3.0"), Some(vec![3]));
        assert_eq!(parse("f16", "1"), Some(vec![0, 0x3c]));
        assert_eq!(parse("f32", "-inf"), Some(vec![0, 0, 0x80, 0xff]));
    }

    #[test]
    fn numbers_out_of_range_are_refused() {
        for (ty, text) in [
            ("u8", "256"),
            ("u32", "-1"),
            ("i8", "128"),
            ("i32", "1.5"),
            ("u8", "0x100"),
            ("f16", "1e6"),
            ("f32", "1e39"),
        ] {
            assert_eq!(parse(ty, text), None, "{ty} {text}");
        }
    }
}
