//! The instruction table, generated from `tables/`, and what it says of an operation on a target.

use crate::{
    Access, Banks, Capabilities, Class, Family, Feature, Implicit, Latency, OpInfo, OperandInfo,
    Role, Target, Traits, Type,
};
use std::fmt;

include!(concat!(env!("OUT_DIR"), "/instructions.rs"));

static ENCODINGS: &[u8; Family::COUNT * Op::COUNT * 8] =
    include_bytes!(concat!(env!("OUT_DIR"), "/encodings.bin"));

/// A bit layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Format {
    Absent,
    Sop1,
    Sop2,
    Sopc,
    Sopk,
    Sopp,
    Smem,
    Vop1,
    Vop2,
    Vopc,
    Vop3,
    Vop3p,
    Vopd,
    Ds,
    Mubuf,
    Mtbuf,
    Flat,
    Scratch,
    Global,
}

/// How one family encodes one operation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Encoding {
    /// The shortest layout.
    pub format: Format,
    /// The opcode in that layout.
    pub opcode: u16,
    pub capabilities: Capabilities,
    /// The bits of `op_sel` that mean something.
    pub op_sel: u8,
    pub dual_opcode: u8,
    pub passes: u8,
}

impl Encoding {
    #[inline]
    fn from_bytes(
        [opcode_low, opcode_high, low, high, format, op_sel, dual_opcode, passes]: [u8; 8],
    ) -> Encoding {
        use Format::*;
        const FORMATS: [Format; 19] = [
            Absent, Sop1, Sop2, Sopc, Sopk, Sopp, Smem, Vop1, Vop2, Vopc, Vop3, Vop3p, Vopd, Ds,
            Mubuf, Mtbuf, Flat, Scratch, Global,
        ];
        Encoding {
            format: FORMATS.get(usize::from(format)).copied().unwrap_or(Absent),
            opcode: u16::from_le_bytes([opcode_low, opcode_high]),
            capabilities: Capabilities(u16::from_le_bytes([low, high])),
            op_sel,
            dual_opcode,
            passes,
        }
    }
}

impl Op {
    /// Every operation, in alphabetical order, which is also the order of their numbers.
    pub const ALL: &[Op] = &ALL;

    /// The operation's row of the table.
    #[inline]
    pub fn info(self) -> &'static OpInfo {
        &INFO[self as usize]
    }

    /// The operation's name, which is its mnemonic on GFX11.
    #[inline]
    pub fn name(self) -> &'static str {
        self.info().name
    }

    /// The operation with this [name](Self::name).
    pub fn from_name(name: &str) -> Option<Op> {
        INFO.binary_search_by(|info| info.name.cmp(name)).ok().map(|index| ALL[index])
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Target {
    #[inline]
    pub(crate) fn encoding(self, op: Op) -> Encoding {
        Encoding::from_bytes(
            ENCODINGS.as_chunks().0[self.family() as usize * Op::COUNT + op as usize],
        )
    }

    /// Whether the target has `op` as an instruction of its own, not only as half of a VOPD pair.
    #[inline]
    pub fn supports(self, op: Op) -> bool {
        !matches!(self.encoding(op).format, Format::Absent | Format::Vopd)
    }

    /// What this target's assembly calls `op`.
    pub fn mnemonic(self, op: Op) -> &'static str {
        let end =
            SPELLINGS.partition_point(|&(other, since, _)| (other, since) <= (op, self.family()));
        SPELLINGS[..end].last().filter(|change| change.0 == op).map_or(op.name(), |change| change.2)
    }

    /// The forms and modifiers that the vector operation `op` has.
    #[inline]
    pub fn capabilities(self, op: Op) -> Capabilities {
        let pairs = if self.is_wave64() {
            Capabilities::DUAL_X | Capabilities::DUAL_Y
        } else {
            Capabilities::NONE
        };
        self.encoding(op).capabilities.without(pairs)
    }

    /// The bits of [`Mods::op_sel`](crate::Mods::op_sel) that `op` takes.
    #[inline]
    pub fn op_sel_mask(self, op: Op) -> u8 {
        self.encoding(op).op_sel
    }

    /// What operand `index` of `op` may be, in the operation's most permissive form. A literal that
    /// only the short form can hold is included.
    #[inline]
    pub fn operand_banks(self, op: Op, index: usize) -> Banks {
        let info = op.info();
        let operand = &info.operands[index];
        let mut banks = operand.banks;
        if banks.contains(Banks::VGPR | Banks::AGPR) && !self.has(Feature::UnifiedVgprFile) {
            let is_accumulator = index == 0 || index == 3;
            if !info.is(Traits::MFMA) {
                banks = banks.without(Banks::AGPR);
            } else if is_accumulator {
                banks = Banks::AGPR;
            }
        }
        match info.class {
            Class::Valu if banks.contains(Banks::ABSENT) => {
                if self.has(Feature::CmpxWritesOnlyExec) { Banks::ABSENT } else { Banks::SGPR }
            }
            Class::Valu if op == Op::v_accvgpr_write_b32 && !self.has(Feature::UnifiedVgprFile) => {
                banks.without(Banks::SGPR)
            }
            Class::Valu if banks != Banks::LITERAL && !self.has(Feature::Vop3Literal) => {
                let short = self.encoding(op).capabilities.contains(Capabilities::SHORT);
                if short && index == usize::from(info.num_results) {
                    banks
                } else {
                    banks.without(Banks::LITERAL)
                }
            }
            Class::Buffer | Class::TypedBuffer if self.has(Feature::BufferSoffsetNoConstant) => {
                banks.without(Banks::INLINE)
            }
            // gfx908's float atomics cannot return.
            _ if operand.role == Role::Result
                && self.family() == Family::Gfx908
                && is_float_add_atomic(op) =>
            {
                Banks::ABSENT
            }
            _ => banks,
        }
    }

    /// Whether no result of `op` may overlap a source. A matrix result may still be exactly its
    /// accumulator. Overlaps that matter only under XNACK are the hazard rules' concern.
    #[inline]
    pub fn is_early_clobber(self, op: Op) -> bool {
        op.info().is(Traits::EARLY_CLOBBER)
            || matches!(op, Op::v_mad_u64_u32 | Op::v_mad_i64_i32)
                && self.has(Feature::MadU64EarlyClobber)
    }

    /// Whether the vector operation `op` has a 16-bit result and leaves the other half of its
    /// register alone. Other 16-bit results clear it.
    #[inline]
    pub fn keeps_high_half(self, op: Op) -> bool {
        let info = op.info();
        if info.class != Class::Valu
            || !info.results().first().is_some_and(|result| result.ty.is_16_bit())
        {
            return false;
        }
        let accumulates = matches!(op, Op::v_mac_f16 | Op::v_madak_f16 | Op::v_madmk_f16);
        self.has(Feature::Keeps16BitHigh)
            || self.has(Feature::PackedMath) && (accumulates || self.op_sel_mask(op) != 0)
    }
}

fn is_float_add_atomic(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        buffer_atomic_add_f32
            | buffer_atomic_pk_add_f16
            | global_atomic_add_f32
            | global_atomic_pk_add_f16
    )
}
