//! Splits a mnemonic into its operation and its types.

use smallvec::SmallVec;
use wavelift_isa::{Feature, Op, Target};

use super::format::Format;

/// How the bits of an operand are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Number {
    Unsigned(u16),
    Signed(u16),
    Float(Format),
}

impl Number {
    pub const U32: Self = Self::Unsigned(32);
    pub const I32: Self = Self::Signed(32);
    pub const U64: Self = Self::Unsigned(64);
    pub const F16: Self = Self::Float(Format::F16);
    pub const F32: Self = Self::Float(Format::F32);
    pub const F64: Self = Self::Float(Format::F64);

    /// Reads a type suffix. Plain bits and `iu`, whose sign a modifier chooses, count as unsigned.
    pub fn parse(word: &str, target: Target) -> Option<Self> {
        let (kind, bits) = word.split_at(word.find(|c: char| c.is_ascii_digit())?);
        let fnuz = target.has(Feature::Fp8Fnuz);
        Some(Self::Float(match (kind, bits.parse().ok()?) {
            ("b" | "u" | "iu", bits) => return Some(Self::Unsigned(bits)),

            ("i", bits) => return Some(Self::Signed(bits)),
            ("f", 64) => Format::F64,
            ("f" | "xf", 32) => Format::F32,
            ("f", 16) => Format::F16,
            ("bf", 16) => Format::BF16,
            ("fp", 8) if fnuz => Format::FP8_FNUZ,
            ("bf", 8) if fnuz => Format::BF8_FNUZ,
            ("fp", 8) => Format::FP8,
            ("bf", 8) => Format::BF8,
            ("fp", 6) => Format::FP6,
            ("bf", 6) => Format::BF6,
            ("fp", 4) => Format::FP4,
            _ => return None,
        }))
    }

    #[inline]
    pub fn bits(self) -> u32 {
        match self {
            Self::Unsigned(bits) | Self::Signed(bits) => bits.into(),
            Self::Float(format) => format.bits(),
        }
    }

    #[inline]
    pub fn mask(self) -> u64 {
        u64::MAX >> 64u32.saturating_sub(self.bits())
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float(_))
    }

    /// The format of a float. An integer counts as `f64`, in which its conversions are exact.
    #[inline]
    pub fn format(self) -> Format {
        match self {
            Self::Float(format) => format,
            _ => Format::F64,
        }
    }

    /// The integer that the low bits of a register hold.
    #[inline]
    pub fn integer(self, bits: u64) -> i128 {
        match self {
            Self::Signed(width) => ((bits << (64 - width)) as i64 >> (64 - width)).into(),
            _ => (bits & self.mask()).into(),
        }
    }

    /// The value that the low bits of a register hold.
    #[inline]
    pub fn float(self, bits: u64) -> f64 {
        match self {
            Self::Float(format) => format.decode(bits),
            _ => self.integer(bits) as i64 as f64,
        }
    }

    /// The nearest integer in this type's range.
    #[inline]
    pub fn saturate(self, value: i128) -> i128 {
        let mask = i128::from(self.mask());
        match self {
            Self::Signed(_) => value.clamp(!(mask >> 1), mask >> 1),
            _ => value.clamp(0, mask),
        }
    }

    /// The bits of element `index` of a packed register.
    pub fn element(self, bits: u64, index: u32) -> u64 {
        bits >> (index * self.bits()) & self.mask()
    }
}

/// A mnemonic taken apart: `v_cvt_pk_u16_u32` has the stem `cvt_pk` and the types `u16` and `u32`.
#[derive(Clone, Debug)]
pub(crate) struct Mnemonic {
    /// The first word: `s`, `v`, `ds`, `global` and so on.
    pub unit: &'static str,
    pub stem: &'static str,
    pub types: SmallVec<[Number; 3]>,
}

impl Mnemonic {
    pub fn of(op: Op, target: Target) -> Self {
        let (unit, mut stem) = op.info().name.split_once('_').unwrap_or_default();
        let mut types = SmallVec::new();
        while let Some((rest, word)) = stem.rsplit_once('_')
            && let Some(number) = Number::parse(word, target)
        {
            types.insert(0, number);
            stem = rest;
        }
        Self { unit, stem, types }
    }

    pub fn first(&self) -> Option<Number> {
        self.types.first().copied()
    }

    pub fn last(&self) -> Option<Number> {
        self.types.last().copied()
    }

    pub fn with_stem(&self, stem: &'static str) -> Self {
        Self { stem, ..self.clone() }
    }

    pub fn without_prefix(&self, prefix: &str) -> Option<Self> {
        Some(self.with_stem(self.stem.strip_prefix(prefix)?))
    }

    pub fn without_suffix(&self, suffix: &str) -> Option<Self> {
        Some(self.with_stem(self.stem.strip_suffix(suffix)?))
    }
}
