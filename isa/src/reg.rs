//! Physical registers, in one numbering for all generations.

use crate::{Feature, Target};
use std::{fmt, ops::Range};

/// A register or a tuple of consecutive ones, as a range of 32-bit units.
///
/// | Units | Registers |
/// |---|---|
/// | 0..106 | SGPRs |
/// | 106, 107 | VCC |
/// | 108..124 | TTMPs |
/// | 124, 125 | M0, null |
/// | 126, 127 | EXEC |
/// | 128..256 | Other special registers |
/// | 256..512 | VGPRs |
/// | 512..768 | AGPRs |
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg {
    /// The first unit.
    pub first: u16,
    /// How many units the register covers.
    pub dwords: u8,
}

include!(concat!(env!("OUT_DIR"), "/registers.rs"));

impl Reg {
    /// How many units there are.
    pub const UNITS: usize = 768;

    /// The register of `dwords` units from unit `first`.
    #[inline]
    pub const fn new(first: u16, dwords: u8) -> Reg {
        Reg { first, dwords }
    }

    /// `dwords` SGPRs from `s[index]`.
    #[inline]
    pub const fn sgpr(index: u16, dwords: u8) -> Reg {
        Bank::Sgpr.reg(index, dwords)
    }

    /// `dwords` VGPRs from `v[index]`.
    #[inline]
    pub const fn vgpr(index: u16, dwords: u8) -> Reg {
        Bank::Vgpr.reg(index, dwords)
    }

    /// `dwords` AGPRs from `a[index]`.
    #[inline]
    pub const fn agpr(index: u16, dwords: u8) -> Reg {
        Bank::Agpr.reg(index, dwords)
    }

    /// `dwords` trap temporaries from `ttmp[index]`.
    #[inline]
    pub const fn ttmp(index: u16, dwords: u8) -> Reg {
        Bank::Ttmp.reg(index, dwords)
    }

    /// The register's number within its bank; for a special register, its unit.
    #[inline]
    pub const fn index(self) -> u16 {
        self.first - self.bank().first_unit()
    }

    /// The units that the register covers.
    #[inline]
    pub const fn units(self) -> Range<usize> {
        self.first as usize..self.first as usize + self.dwords as usize
    }

    /// The sub-register of `dwords` units that starts `offset` units in.
    #[inline]
    pub const fn part(self, offset: u8, dwords: u8) -> Reg {
        Reg::new(self.first + offset as u16, dwords)
    }

    /// Dword `offset` of the register.
    #[inline]
    pub const fn dword(self, offset: u8) -> Reg {
        self.part(offset, 1)
    }

    /// Whether the two registers share a unit.
    #[inline]
    pub const fn overlaps(self, other: Reg) -> bool {
        self.units().start < other.units().end && other.units().start < self.units().end
    }

    /// Whether the register holds one value for the whole wave: an SGPR, a TTMP or a special one.
    #[inline]
    pub const fn is_scalar(self) -> bool {
        self.first < Bank::Vgpr.first_unit()
    }

    /// Whether this is a VGPR or an AGPR.
    #[inline]
    pub const fn is_vector(self) -> bool {
        !self.is_scalar()
    }

    /// Whether this is a numbered SGPR.
    #[inline]
    pub const fn is_sgpr(self) -> bool {
        matches!(self.bank(), Bank::Sgpr)
    }

    /// Whether this is a VGPR.
    #[inline]
    pub const fn is_vgpr(self) -> bool {
        matches!(self.bank(), Bank::Vgpr)
    }

    /// Whether this is an AGPR.
    #[inline]
    pub const fn is_agpr(self) -> bool {
        matches!(self.bank(), Bank::Agpr)
    }

    /// The name of a special register.
    pub(crate) fn name(self) -> Option<&'static str> {
        let names = if self.bank() == Bank::Special { SPECIAL_NAMES } else { &[] };
        names.iter().find(|(reg, _)| *reg == self).map(|&(_, name)| name)
    }

    /// Whether this is `null`. It is one unit, [`Reg::NULL`], whatever the operand's width.
    #[inline]
    pub const fn is_null(self) -> bool {
        self.first == Reg::NULL.first
    }
}

impl Bank {
    /// `dwords` registers of this bank from number `index`.
    #[inline]
    pub const fn reg(self, index: u16, dwords: u8) -> Reg {
        Reg::new(self.first_unit() + index, dwords)
    }
}

impl Target {
    /// VCC at the width of a lane mask.
    #[inline]
    pub const fn vcc(self) -> Reg {
        Reg::VCC.part(0, self.lane_mask_dwords())
    }

    /// EXEC at the width of a lane mask.
    #[inline]
    pub const fn exec(self) -> Reg {
        Reg::EXEC.part(0, self.lane_mask_dwords())
    }

    /// What the number of a tuple's first register must be a multiple of.
    #[inline]
    pub fn tuple_alignment(self, bank: Bank, dwords: u8) -> u16 {
        match (bank, dwords) {
            (_, 0 | 1) => 1,
            (Bank::Vgpr | Bank::Agpr, _) => 1 + u16::from(self.has(Feature::AlignedVgprTuples)),
            (_, 2) => 2,
            _ => 4,
        }
    }

    /// Whether a called function must preserve every unit of `reg`.
    pub fn is_callee_saved(self, reg: Reg) -> bool {
        (!reg.is_agpr() || self.has(Feature::UnifiedVgprFile))
            && reg.units().all(|unit| CALLEE_SAVED.iter().any(|saved| saved.contains(&unit)))
    }
}

/// Writes the register as LLVM's assembler spells it.
impl fmt::Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(name) = self.name() {
            return f.write_str(name);
        }
        let (prefix, index) = (self.bank().prefix(), u32::from(self.index()));
        match self.dwords {
            0 | 1 => write!(f, "{prefix}{index}"),
            dwords => write!(f, "{prefix}[{index}:{}]", index + u32::from(dwords) - 1),
        }
    }
}

impl fmt::Debug for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
