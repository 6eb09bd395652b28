//! Operands, and the values that constants have at each type.

use crate::{Feature, Reg, Target};

/// How an instruction reads an operand, which decides what a constant means there.
///
/// This is the type of one element. The operand's width is [`OperandInfo::dwords`](crate::OperandInfo::dwords).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// A 16-bit integer.
    B16,
    /// A half-precision float.
    F16,
    /// A bfloat16.
    Bf16,
    /// A 32-bit integer, or raw dwords.
    B32,
    /// A single-precision float.
    F32,
    /// 64 bits, to which a literal is zero-extended.
    B64,
    /// A signed 64-bit integer, to which a literal is sign-extended.
    I64,
    /// A double-precision float. A literal is its high half.
    F64,
    /// Two 16-bit integers. A constant is a 32-bit value: it is not repeated in the high half.
    PkB16,
    /// Two half-precision floats. An inline float fills the low half only.
    PkF16,
    /// Two bfloat16s. An inline float fills the low half only.
    PkBf16,
    /// Two single-precision floats. A constant fills the low dword only.
    PkF32,
    /// One bit for each lane: `B32` in wave32 and `B64` in wave64.
    LaneMask,
}

impl Type {
    /// Whether the elements are floats.
    #[inline]
    pub const fn is_float(self) -> bool {
        use Type::*;
        matches!(self, F16 | Bf16 | F32 | F64 | PkF16 | PkBf16 | PkF32)
    }

    /// Whether the operand is half a register.
    #[inline]
    pub const fn is_16_bit(self) -> bool {
        matches!(self, Type::B16 | Type::F16 | Type::Bf16)
    }

    /// Processors without 16-bit arithmetic have no 16-bit inline constants for their conversions.
    #[inline]
    pub(crate) fn has_inline_constants(self, target: Target) -> bool {
        !self.is_16_bit() || target.has(Feature::Insts16Bit)
    }

    /// The bits that a constant of this type has.
    #[inline]
    const fn constant_mask(self, target: Target) -> u64 {
        match self {
            Type::B16 | Type::F16 | Type::Bf16 => 0xffff,
            Type::B64 | Type::I64 | Type::F64 => u64::MAX,
            Type::LaneMask if target.is_wave64() => u64::MAX,
            _ => 0xffff_ffff,
        }
    }

    /// The bits of the inline floats 0.5, -0.5, 1, -1, 2, -2, 4, -4 and 1/(2π) at this type.
    #[inline]
    const fn inline_floats(self, target: Target) -> &'static [u64; 9] {
        const fn floats(half: u64, exponent_one: u64, sign: u64, inv_2pi: u64) -> [u64; 9] {
            let (one, two, four) =
                (half + exponent_one, half + 2 * exponent_one, half + 3 * exponent_one);
            [half, half | sign, one, one | sign, two, two | sign, four, four | sign, inv_2pi]
        }
        match self {
            Type::F16 | Type::PkF16 => &const { floats(0x3800, 1 << 10, 1 << 15, 0x3118) },
            Type::Bf16 | Type::PkBf16 => &const { floats(0x3f00, 1 << 7, 1 << 15, 0x3e22) },
            _ if self.constant_mask(target) == u64::MAX => {
                &const { floats(0x3fe << 52, 1 << 52, 1 << 63, 0x3fc4_5f30_6dc9_c882) }
            }
            _ => &const { floats(0x3f00_0000, 1 << 23, 1 << 31, 0x3e22_f983) },
        }
    }
}

/// A result or a source of an instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Operand {
    /// Absent: `off` in assembly, or a result that is not wanted.
    #[default]
    None,
    /// A register.
    Reg(Reg),
    /// A constant that costs no space, by its operand code: 128 to 192 are 0 to 64, 193 to 208 are
    /// -1 to -16, and 240 to 248 are 0.5, -0.5, 1, -1, 2, -2, 4, -4 and 1/(2π).
    Inline(u8),
    /// A dword that follows the instruction. All literals of one instruction must be equal.
    Literal(u32),
}

pub(crate) const FIRST_INLINE_FLOAT: u8 = 240;
pub(crate) const INLINE_INV_2PI: u8 = 248;

impl Operand {
    /// Zero, at any type.
    pub const ZERO: Operand = Operand::Inline(128);
    /// All ones, at any type but `PkF32`.
    pub const MINUS_ONE: Operand = Operand::Inline(193);

    /// A 32-bit integer: inline from -16 to 64, and otherwise a literal.
    #[inline]
    pub const fn int(value: i32) -> Operand {
        match value {
            0..=64 => Operand::Inline((128 + value) as u8),
            -16..0 => Operand::Inline((192 - value) as u8),
            _ => Operand::Literal(value as u32),
        }
    }

    /// The operand that has the value `bits` at type `ty`: inline if possible, else a literal.
    /// Bits above the type's width are ignored. `None` for a 64-bit value that no literal gives.
    #[inline]
    pub fn constant(bits: u64, ty: Type, target: Target) -> Option<Operand> {
        if ty == Type::PkF32 && bits >> 32 != 0 {
            return None;
        }
        let mask = ty.constant_mask(target);
        let bits = bits & mask;
        if !ty.has_inline_constants(target) {
            return Some(Operand::Literal(bits as u32));
        }
        let signed = (bits << mask.leading_zeros()) as i64 >> mask.leading_zeros();
        if (-16..=64).contains(&signed) {
            return Some(Operand::int(signed as i32));
        }
        let floats =
            &ty.inline_floats(target)[..8 + usize::from(target.has(Feature::InlineInv2Pi))];
        if let Some(index) = floats.iter().position(|&float| float == bits) {
            return Some(Operand::Inline(FIRST_INLINE_FLOAT + index as u8));
        }
        let literal = Operand::Literal(if ty == Type::F64 { bits >> 32 } else { bits } as u32);
        (literal.value(ty, target) == Some(bits)).then_some(literal)
    }

    /// The bits that a constant has at type `ty`, zero-extended. `None` if this is no constant.
    #[inline]
    pub fn value(self, ty: Type, target: Target) -> Option<u64> {
        let bits = match self {
            Operand::Inline(code @ 128..=192) => u64::from(code - 128),
            Operand::Inline(code @ 193..=208) => (192 - i64::from(code)) as u64,
            Operand::Inline(code @ FIRST_INLINE_FLOAT..=INLINE_INV_2PI) => {
                ty.inline_floats(target)[usize::from(code - FIRST_INLINE_FLOAT)]
            }
            Operand::Literal(bits) if ty == Type::F64 => u64::from(bits) << 32,
            Operand::Literal(bits) if ty == Type::I64 => i64::from(bits as i32) as u64,
            Operand::Literal(bits) => u64::from(bits),
            _ => return None,
        };
        Some(bits & ty.constant_mask(target))
    }

    /// The register, if this is one.
    #[inline]
    pub const fn reg(self) -> Option<Reg> {
        match self {
            Operand::Reg(reg) => Some(reg),
            _ => None,
        }
    }

    /// Whether the operand is absent.
    #[inline]
    pub const fn is_none(self) -> bool {
        matches!(self, Operand::None)
    }

    /// Whether this is an inline constant or a literal.
    #[inline]
    pub const fn is_constant(self) -> bool {
        matches!(self, Operand::Inline(_) | Operand::Literal(_))
    }

    /// Whether this is a VGPR.
    #[inline]
    pub const fn is_vgpr(self) -> bool {
        matches!(self, Operand::Reg(reg) if reg.is_vgpr())
    }
}

impl From<Reg> for Operand {
    #[inline]
    fn from(reg: Reg) -> Operand {
        Operand::Reg(reg)
    }
}

impl From<Option<Reg>> for Operand {
    #[inline]
    fn from(reg: Option<Reg>) -> Operand {
        reg.map_or(Operand::None, Operand::Reg)
    }
}
