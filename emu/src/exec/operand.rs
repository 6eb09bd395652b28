//! Where an instruction's operands are, and what its modifiers do to them.

use wavelift_isa::{Form, Inst, Mods, Operand, Reg, Role, Sdwa, Target, Traits, Type};

use super::wave::Wave;
use crate::alu::{Number, Semantics};

/// Where a value of up to 64 bits comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Constant(u64),
    Scalar(Reg),
    Vector(Reg),
}

impl Place {
    /// An absent operand is zero.
    pub fn of(operand: Operand, ty: Type, target: Target) -> Self {
        match operand.reg() {
            Some(reg) if reg.is_vector() => Self::Vector(reg),
            Some(reg) => Self::Scalar(reg),
            None => Self::Constant(operand.value(ty, target).unwrap_or(0)),
        }
    }

    /// Source `index` of an instruction, at the type that the table gives it.
    pub fn source(inst: &Inst, index: usize, target: Target) -> Self {
        match inst.sources().get(index) {
            Some(&operand) => Self::of(operand, inst.info().sources()[index].ty, target),
            None => Self::Constant(0),
        }
    }

    #[inline]
    pub fn read(self, wave: &Wave, lane: usize) -> u64 {
        match self {
            Self::Constant(value) => value,
            Self::Scalar(reg) => wave.scalar(reg.first, reg.dwords),
            Self::Vector(reg) => wave.wide_lane(reg.first, reg.dwords, lane),
        }
    }
}

/// The part of a register that a source uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Whole,
    /// A byte or a word, extended as this type.
    Field {
        shift: u32,
        number: Number,
    },
    /// Two elements of this type, each from either half.
    Swizzled {
        number: Number,
        low: u32,
        high: u32,
    },
}

/// An arithmetic source with its modifiers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Source {
    pub place: Place,
    pub part: Part,
    /// The sign bits that `abs` clears.
    pub clear: u64,
    /// The sign bits that `neg` then flips.
    pub flip: u64,
}

impl Source {
    pub fn plain(place: Place) -> Self {
        Self { place, part: Part::Whole, clear: 0, flip: 0 }
    }

    /// Source `index` of `inst`, which is read as `number`.
    pub fn new(inst: &Inst, index: usize, number: Number, target: Target) -> Self {
        let (info, mods) = (inst.info(), inst.mods);
        let bit = |field: u8| u32::from(field >> index & 1);
        let ty = match info.sources()[index].ty {
            _ if info.is(Traits::MIX) && number == Number::F32 => Type::F32,
            _ if info.is(Traits::MIX) => Type::F16,
            ty => ty,
        };
        let mut source = Self::plain(Place::of(inst.sources()[index], ty, target));
        let two_elements = matches!(ty, Type::PkB16 | Type::PkF16 | Type::PkBf16 | Type::PkF32);
        let sign = 1u64 << (if ty == Type::PkF32 { 32 } else { number.bits().max(16) } - 1);
        if inst.form == Form::Sdwa && index < 2 {
            source.part = sdwa_part(mods.sdwa().src_sel[index], mods.sdwa().sext[index]);
        } else if info.name == "v_pk_mov_b32" {
            source.part = Part::Field { shift: 32 * bit(mods.op_sel), number };
        } else if info.is(Traits::PACKED) && two_elements {
            source.part =
                Part::Swizzled { number, low: bit(mods.op_sel), high: bit(mods.op_sel_hi) };
            let [low, high] = [mods.neg, mods.abs].map(|field| u64::from(bit(field)) * sign);
            source.flip = low | high << number.bits();
            return source;
        } else if let Some(shift) = narrow_shift(inst, index, number, two_elements)
            && !matches!(source.place, Place::Constant(_))
        {
            source.part = Part::Field { shift, number: Number::Unsigned(16) };
        }
        // On integer dot products `neg` says which sources are signed.
        if !info.is(Traits::DOT) || number.is_float() {
            let signs = if two_elements { sign | sign << 16 } else { sign };
            source.clear =
                if info.is(Traits::PACKED) { 0 } else { u64::from(bit(mods.abs)) * signs };
            source.flip = u64::from(bit(mods.neg)) * signs;
        }
        source
    }

    /// Applies the modifiers to the bits of the place.
    #[inline]
    pub fn modify(&self, bits: u64) -> u64 {
        let part = match self.part {
            Part::Whole => bits,
            Part::Field { shift, number } => u64::from(number.integer(bits >> shift) as u32),
            Part::Swizzled { number, low, high } => {
                number.element(bits, low) | number.element(bits, high) << number.bits()
            }
        };
        part & !self.clear ^ self.flip
    }
}

/// Where a source narrower than its register starts, if not at bit 0.
fn narrow_shift(inst: &Inst, index: usize, number: Number, two_elements: bool) -> Option<u32> {
    let op_sel = u32::from(inst.mods.op_sel);
    let shift = match inst.info().name {
        // The two bits of the byte number are in reverse order.
        "v_cvt_f32_fp8" | "v_cvt_f32_bf8" => 16 * (op_sel & 1) + 4 * (op_sel & 2),
        "v_alignbit_b32" | "v_alignbyte_b32" if index == 2 => 16 * (op_sel >> 2 & 1),
        _ if number.bits() > 16 && !inst.info().sources()[index].ty.is_16_bit() || two_elements => {
            0
        }
        _ if inst.info().sources()[index].role == Role::Tied => 16 * (op_sel >> 3 & 1),
        _ => 16 * (op_sel >> index & 1),
    };
    Some(shift).filter(|&shift| shift != 0)
}

fn sdwa_field(select: u8) -> (u32, u16) {
    match select {
        Sdwa::DWORD.. => (0, 32),
        Sdwa::WORD_0.. => (16 * u32::from(select - Sdwa::WORD_0), 16),
        byte => (8 * u32::from(byte), 8),
    }
}

fn sdwa_part(select: u8, sign_extend: bool) -> Part {
    let (shift, bits) = sdwa_field(select);
    Part::Field {
        shift,
        number: if sign_extend { Number::Signed(bits) } else { Number::Unsigned(bits) },
    }
}

/// A result register, and the part of it that is written.
#[derive(Clone, Copy, Debug)]
pub(super) struct Destination {
    pub reg: Reg,
    shift: u32,
    /// The result's width, and whether its sign fills the bits above it.
    number: Number,
    /// The register's bits that keep their value.
    keep: u64,
}

impl Destination {
    pub fn new(inst: &Inst, reg: Reg, semantics: &Semantics, target: Target) -> Self {
        let op_sel = inst.mods.op_sel;
        let width = (semantics.width << u32::from(semantics.packed)) as u16;
        let high = op_sel & Mods::RESULT_HIGH != 0 || inst.info().name.contains("_mixhi_");
        let (shift, bits, preserve) = match width {
            _ if inst.form == Form::Sdwa => {
                let (shift, bits) = sdwa_field(inst.mods.sdwa().dst_sel);
                (
                    shift,
                    // A result of two registers is always written whole.
                    if width > 32 { width } else { bits.min(width) },
                    inst.mods.sdwa().dst_unused == Sdwa::PRESERVE,
                )
            }
            8 => (8 * u32::from(op_sel >> 2 & 3), 8, true),
            16 if reg.is_vector() => {
                // A tied source that is no accumulator is there for the other half.
                let tied = inst.info().is(Traits::MIX)
                    || inst.info().name.starts_with("v_cvt")
                        && inst.info().position(Role::Tied).is_some();
                (
                    if high { 16 } else { 0 },
                    16,
                    high || tied
                        || inst.info().name.starts_with("v_ashr_pk")
                        || target.keeps_high_half(inst.op),
                )
            }
            _ => (0, width, false),
        };
        let extends = inst.form == Form::Sdwa && inst.mods.sdwa().dst_unused == Sdwa::SEXT;
        let number = if extends { Number::Signed(bits) } else { Number::Unsigned(bits) };
        Self { reg, shift, number, keep: if preserve { !(number.mask() << shift) } else { 0 } }
    }

    #[inline]
    pub fn write_lane(&self, wave: &mut Wave, lane: usize, value: u64) {
        let mut bits = (self.number.integer(value) as u64) << self.shift;
        if self.keep != 0 {
            bits |= u64::from(wave.lane(self.reg.first, lane)) & self.keep;
        }
        wave.set_wide_lane(self.reg.first, self.reg.dwords, lane, bits);
    }
}
