//! Everything about an instruction that is not its operation or an operand.

use crate::{Op, Traits, flags::flag_set};

/// An instruction's immediate fields and modifiers. Fields that it lacks stay zero.
///
/// In `neg`, `abs`, `op_sel` and `op_sel_hi`, bit `i` is for source `i`, counted from the first
/// source, not from the first operand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mods {
    /// A memory offset in bytes, on every generation, or a 16-bit immediate.
    ///
    /// Two-address DS instructions hold `offset0 | offset1 << 8`, in elements. A branch holds the
    /// signed distance in dwords from the next instruction. A 16-bit immediate may be given signed
    /// or unsigned; it decodes as signed exactly when the operation has [`Traits::SIGNED_IMMEDIATE`].
    pub offset: i32,
    /// A packed [`Dpp`], [`Sdwa`] or [`Matrix`]; DPP8's eight 3-bit lane numbers, lane 0 lowest,
    /// with [`Mods::DPP8_FETCH_INACTIVE`]; a typed buffer's 7-bit format (before GFX10,
    /// `dfmt | nfmt << 4`); the truth table of `v_bitop3`; or the length of an `s_prefetch`.
    pub control: u32,
    /// Sources to negate, after `abs`. Packed operations: `neg_lo`. Mixed-sign integer dot and
    /// matrix products: the sources that are signed.
    pub neg: u8,
    /// Sources whose absolute value is taken. Packed operations: `neg_hi`.
    pub abs: u8,
    /// 16-bit sources that are the high half of their register, and [`Mods::RESULT_HIGH`]; this is
    /// also how `v1.h` is said in a short form. Packed operations: the half that feeds the low
    /// result. `v_permlane16`: bit 0 is `fi` and bit 1 `bound_ctrl`.
    pub op_sel: u8,
    /// Packed operations: the half that feeds the high result, so the plain operation has a bit set
    /// for each source, as [`Mods::plain`] gives. Mix operations: the sources that are `f16`.
    pub op_sel_hi: u8,
    /// Clamp a float result to 0..=1, or saturate an integer one.
    pub clamp: bool,
    /// Scale a float result: 1 doubles it, 2 quadruples it and 3 halves it.
    pub omod: u8,
    /// The cache policy.
    pub cache: Cache,
    /// What a buffer instruction's vector address holds.
    pub addressing: Addressing,
}

impl Mods {
    /// The bit of `op_sel` that sends a 16-bit result to the high half of its register.
    pub const RESULT_HIGH: u8 = 8;
    /// The bit of `control` that lets DPP8 read inactive lanes.
    pub const DPP8_FETCH_INACTIVE: u32 = 1 << 24;

    /// The modifiers that leave `op` unmodified: all zero but for a packed operation's `op_sel_hi`.
    #[inline]
    pub fn plain(op: Op) -> Mods {
        let info = op.info();
        let packed = info.is(Traits::PACKED);
        Mods {
            op_sel_hi: if packed { (1 << info.sources().len()) - 1 } else { 0 },
            ..Mods::default()
        }
    }

    /// Only an offset or a 16-bit immediate.
    #[inline]
    pub fn offset(offset: i32) -> Mods {
        Mods { offset, ..Mods::default() }
    }

    /// Whether every field is zero. It is quicker than comparing with the default.
    #[inline]
    pub(crate) const fn is_zero(&self) -> bool {
        let bytes = self.neg
            | self.abs
            | self.op_sel
            | self.op_sel_hi
            | self.clamp as u8
            | self.omod
            | self.cache.0
            | self.addressing.0;
        self.offset as u32 | self.control | bytes as u32 == 0
    }

    /// The controls of a DPP instruction.
    #[inline]
    pub const fn dpp(self) -> Dpp {
        Dpp::unpack(self.control)
    }

    /// The controls of an SDWA instruction.
    #[inline]
    pub const fn sdwa(self) -> Sdwa {
        Sdwa::unpack(self.control)
    }

    /// The controls of a matrix instruction.
    #[inline]
    pub const fn matrix(self) -> Matrix {
        Matrix::unpack(self.control)
    }
}

flag_set! {
    /// A memory instruction's cache policy.
    ///
    /// An atomic returns its old value when it has a result: the encoder then sets `glc`, `sc0` or
    /// `TH_ATOMIC_RETURN`, and that bit is never set here.
    Cache(u8) {
        /// Globally coherent, before GFX12.
        GLC = 1,
        /// System-level coherent, before GFX12.
        SLC = 2,
        /// Device-level coherent, on GFX10 and GFX11.
        DLC = 4,
        /// The low scope bit of gfx942 and gfx950: `GLC` renamed.
        SC0 = 1,
        /// Non-temporal on gfx942 and gfx950: `SLC` renamed.
        NT = 2,
        /// The high scope bit of gfx942 and gfx950.
        SC1 = 16,
        /// GFX12's three bits of temporal hint.
        TH = 7,
        /// GFX12: coherent within a shader engine.
        SCOPE_SE = 8,
        /// GFX12: coherent within the device.
        SCOPE_DEV = 16,
        /// GFX12: coherent within the system.
        SCOPE_SYS = 24,
    }
}

flag_set! {
    /// What a buffer instruction's vector address holds. With an index and an offset, the index is first.
    Addressing(u8) {
        /// A byte offset.
        OFFEN = 1,
        /// A record index.
        IDXEN = 2,
        /// A 64-bit address, on GFX6 and GFX7.
        ADDR64 = 4,
    }
}

/// Which lane each lane takes its first source from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dpp {
    /// The pattern: a `quad_perm` below 0x100, or one of the constants here.
    pub ctrl: u16,
    /// The rows of 16 lanes that are written.
    pub row_mask: u8,
    /// The groups of 4 lanes, in each row, that are written.
    pub bank_mask: u8,
    /// A lane whose source is out of range or inactive reads zero, instead of not being written.
    pub bound_ctrl: bool,
    /// Inactive lanes can be read.
    pub fetch_inactive: bool,
}

impl Dpp {
    /// Plus 1 to 15: read from that many lanes higher in the row.
    pub const ROW_SHL: u16 = 0x100;
    /// Plus 1 to 15: read from that many lanes lower in the row.
    pub const ROW_SHR: u16 = 0x110;
    /// Plus 1 to 15: the same, wrapping round.
    pub const ROW_ROR: u16 = 0x120;
    /// Read from the next lane of the wave.
    pub const WAVE_SHL1: u16 = 0x130;
    /// The same, wrapping round.
    pub const WAVE_ROL1: u16 = 0x134;
    /// Read from the previous lane of the wave.
    pub const WAVE_SHR1: u16 = 0x138;
    /// The same, wrapping round.
    pub const WAVE_ROR1: u16 = 0x13c;
    /// Reverse each row.
    pub const ROW_MIRROR: u16 = 0x140;
    /// Reverse each 8 lanes.
    pub const ROW_HALF_MIRROR: u16 = 0x141;
    /// Read the last lane of the previous row.
    pub const ROW_BCAST15: u16 = 0x142;
    /// Rows 2 and 3 read lane 31.
    pub const ROW_BCAST31: u16 = 0x143;
    /// Plus 0 to 15: read that lane of the row. CDNA calls it `row_newbcast`.
    pub const ROW_SHARE: u16 = 0x150;
    /// Plus 0 to 15: read the lane whose number differs in those bits.
    pub const ROW_XMASK: u16 = 0x160;

    /// The pattern `ctrl` on all rows and banks.
    pub const fn new(ctrl: u16) -> Dpp {
        Dpp { ctrl, row_mask: 15, bank_mask: 15, bound_ctrl: false, fetch_inactive: false }
    }

    /// The value for [`Mods::control`]: the top 24 bits of the instruction's DPP dword.
    pub const fn pack(self) -> u32 {
        self.ctrl as u32 & 0x1ff
            | (self.fetch_inactive as u32) << 10
            | (self.bound_ctrl as u32) << 11
            | (self.bank_mask as u32 & 15) << 16
            | (self.row_mask as u32 & 15) << 20
    }

    /// The inverse of [`Dpp::pack`].
    pub const fn unpack(bits: u32) -> Dpp {
        Dpp {
            ctrl: bits as u16 & 0x1ff,
            fetch_inactive: bits >> 10 & 1 != 0,
            bound_ctrl: bits >> 11 & 1 != 0,
            bank_mask: (bits >> 16) as u8 & 15,
            row_mask: (bits >> 20) as u8 & 15,
        }
    }
}

/// The bytes or words of its registers that an SDWA instruction works on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sdwa {
    /// The part of the result register that is written. A compare leaves it at `DWORD`.
    pub dst_sel: u8,
    /// What happens to the rest: `PAD`, `SEXT` or `PRESERVE`.
    pub dst_unused: u8,
    /// The part of each source that is read.
    pub src_sel: [u8; 2],
    /// Whether each integer source is sign-extended instead of zero-extended.
    pub sext: [bool; 2],
}

impl Sdwa {
    /// Plus 0 to 3: that byte.
    pub const BYTE_0: u8 = 0;
    /// The low 16 bits.
    pub const WORD_0: u8 = 4;
    /// The high 16 bits.
    pub const WORD_1: u8 = 5;
    /// The whole register.
    pub const DWORD: u8 = 6;
    /// Unwritten bits become zero.
    pub const PAD: u8 = 0;
    /// Higher bits take the result's sign, and lower ones become zero.
    pub const SEXT: u8 = 1;
    /// Unwritten bits keep their value.
    pub const PRESERVE: u8 = 2;
    /// Whole registers throughout.
    pub const WHOLE: Sdwa = Sdwa {
        dst_sel: Sdwa::DWORD,
        dst_unused: Sdwa::PAD,
        src_sel: [Sdwa::DWORD; 2],
        sext: [false; 2],
    };

    /// The value for [`Mods::control`]: the top 24 bits of the instruction's SDWA dword.
    pub const fn pack(self) -> u32 {
        self.dst_sel as u32 & 7
            | (self.dst_unused as u32 & 3) << 3
            | (self.src_sel[0] as u32 & 7) << 8
            | (self.sext[0] as u32) << 11
            | (self.src_sel[1] as u32 & 7) << 16
            | (self.sext[1] as u32) << 19
    }

    /// The inverse of [`Sdwa::pack`].
    pub const fn unpack(bits: u32) -> Sdwa {
        Sdwa {
            dst_sel: bits as u8 & 7,
            dst_unused: (bits >> 3) as u8 & 3,
            src_sel: [(bits >> 8) as u8 & 7, (bits >> 16) as u8 & 7],
            sext: [bits >> 11 & 1 != 0, bits >> 19 & 1 != 0],
        }
    }
}

/// The controls of MFMA and SMFMAC. SWMMAC's `index_key` is [`Mods::op_sel`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Matrix {
    /// One block of A is broadcast to 2^`cbsz` blocks. `f8f6f4` operations: A's format.
    pub cbsz: u8,
    /// Which block is broadcast. SMFMAC: which set of indices is used.
    pub abid: u8,
    /// How B's lanes are swizzled. `f64` on gfx942 and gfx950: which sources are negated.
    /// `f8f6f4` operations: B's format.
    pub blgp: u8,
}

impl Matrix {
    /// The value for [`Mods::control`].
    pub const fn pack(self) -> u32 {
        u32::from_le_bytes([self.cbsz, self.abid, self.blgp, 0])
    }

    /// The inverse of [`Matrix::pack`].
    pub const fn unpack(bits: u32) -> Matrix {
        let [cbsz, abid, blgp, _] = bits.to_le_bytes();
        Matrix { cbsz, abid, blgp }
    }
}
