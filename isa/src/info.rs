//! What the instruction table says about an operation, on whichever generation.

use crate::{Generation, Op, Target, Type, flags::flag_set};

/// The part of the hardware that an operation goes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// Scalar arithmetic and moves: SOP1, SOP2, SOPC and SOPK.
    Salu,
    /// Branches by an offset, waits, barriers and messages: SOPP, and GFX10's `s_waitcnt_vscnt`.
    Control,
    /// Scalar memory.
    Smem,
    /// Vector arithmetic, matrix operations included.
    Valu,
    /// LDS, and the cross-lane operations that use its hardware.
    Ds,
    /// `buffer_*`.
    Buffer,
    /// `tbuffer_*`.
    TypedBuffer,
    /// `flat_*`.
    Flat,
    /// `global_*`.
    Global,
    /// `scratch_*`.
    Scratch,
}

impl Class {
    /// Whether this is buffer, flat, global or scratch memory.
    #[inline]
    pub const fn is_vector_memory(self) -> bool {
        self as u8 >= Class::Buffer as u8
    }

    /// Whether this is scalar memory, LDS or vector memory.
    #[inline]
    pub const fn is_memory(self) -> bool {
        !matches!(self, Class::Salu | Class::Control | Class::Valu)
    }
}

/// Operations that cost about the same. [`Target::timing`] gives the figures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Latency {
    /// Scalar integer arithmetic.
    Salu,
    /// Scalar float arithmetic.
    ScalarFloat,
    /// Waits, hints and messages.
    Control,
    /// Branches, calls and returns.
    Branch,
    /// Barriers.
    Barrier,
    /// Full-rate vector arithmetic.
    Valu,
    /// 32-bit fused multiply-add, which some old processors run slowly.
    Fma,
    /// 32-bit conversions, which GCN and CDNA run at a quarter of the rate.
    Convert,
    /// 64-bit shifts and integer compares.
    Valu64,
    /// 32-bit integer multiplies and other quarter-rate operations.
    Quarter,
    /// 16- and 32-bit transcendentals.
    Trans,
    /// Transcendentals on scalar registers.
    ScalarTrans,
    /// `f64` addition, comparison and the like.
    DoubleAdd,
    /// Conversions to and from `f64`.
    DoubleConvert,
    /// `f64` multiplication.
    Double,
    /// `f64` reciprocals and square roots.
    DoubleTrans,
    /// Matrix products. See [`Target::matrix_passes`].
    Matrix,
    /// Scalar memory.
    Smem,
    /// LDS.
    Lds,
    /// Vector memory.
    Vmem,
}

flag_set! {
    /// What an operand may be.
    Banks(u8) {
        /// An SGPR, a TTMP or a special register.
        SGPR = 1,
        /// A VGPR.
        VGPR = 2,
        /// An AGPR.
        AGPR = 4,
        /// An inline constant.
        INLINE = 8,
        /// A literal.
        LITERAL = 16,
        /// [`Operand::None`](crate::Operand::None).
        ABSENT = 32,
    }
}

flag_set! {
    /// Registers that an operation uses without listing them.
    Implicit(u8) {
        /// The scalar condition code.
        SCC = 1,
        /// EXEC, at the width of a lane mask.
        EXEC = 2,
        /// VCC, at the width of a lane mask.
        VCC = 4,
        /// M0.
        M0 = 8,
        /// FLAT_SCRATCH.
        FLAT_SCRATCH = 16,
        /// The float rounding and denormal modes, which are no [`Reg`](crate::Reg).
        MODE = 32,
    }
}

flag_set! {
    /// Kinds of operation that passes treat specially.
    Traits(u32) {
        /// `v_cmp` or `v_cmpx`.
        COMPARE = 1,
        /// A transcendental.
        TRANS = 1 << 1,
        /// A dot product.
        DOT = 1 << 2,
        /// MFMA or SMFMAC.
        MFMA = 1 << 3,
        /// WMMA or SWMMAC.
        WMMA = 1 << 4,
        /// SMFMAC or SWMMAC.
        SPARSE = 1 << 5,
        /// Takes `op_sel_hi`, all ones when unmodified, and `neg_hi`.
        PACKED = 1 << 6,
        /// `v_fma_mix*` or `v_mad_mix*`.
        MIX = 1 << 7,
        /// No result may overlap a source, on any target. See [`Target::is_early_clobber`].
        EARLY_CLOBBER = 1 << 8,
        /// Does more than compute its results and implicit writes, or gives a different result each time.
        SIDE_EFFECT = 1 << 9,
        /// Reads or writes other lanes.
        CROSS_LANE = 1 << 10,
        /// May jump by the offset in [`Mods::offset`](crate::Mods::offset).
        BRANCH = 1 << 11,
        /// Never goes on to the next instruction.
        NO_FALLTHROUGH = 1 << 12,
        /// Jumps and saves a return address.
        CALL = 1 << 13,
        /// Has a 16-bit immediate in [`Mods::offset`](crate::Mods::offset).
        IMMEDIATE = 1 << 14,
        /// That immediate is sign-extended.
        SIGNED_IMMEDIATE = 1 << 15,
        /// A DS operation with two 8-bit offsets.
        TWO_ADDRESS = 1 << 16,
        /// Those offsets count 64 elements each.
        STRIDE_64 = 1 << 17,
        /// A load that sign-extends.
        SIGN_EXTEND = 1 << 18,
        /// A memory access to or from 16-bit halves of registers.
        D16 = 1 << 19,
        /// The half is the high one.
        D16_HIGH = 1 << 20,
        /// A buffer access that converts by a format.
        FORMAT = 1 << 21,
        /// Waits for a counter.
        WAIT = 1 << 22,
        /// Reaches registers other than those listed, by an index in M0.
        INDEXED = 1 << 23,
        /// `ds_cmpstore`, whose data operands are encoded in the other order before GFX11.
        COMPARE_STORE = 1 << 24,
        /// `v_bitop3`, whose truth table is in [`Mods::control`](crate::Mods::control).
        TRUTH_TABLE = 1 << 25,
        /// An `f8f6f4` MFMA, whose input formats, and so widths, are in its [`Matrix`](crate::Matrix).
        MIXED_FORMATS = 1 << 26,
    }
}

/// What an operand is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// A result.
    Result,
    /// An ALU source.
    Source,
    /// A memory instruction's vector address.
    Address,
    /// A scalar base address or a buffer resource.
    Base,
    /// A scalar byte offset.
    Offset,
    /// What is stored, or an atomic's argument.
    Data,
    /// The old value of a result, which is in the same register.
    Tied,
}

/// One entry of an operation's operand list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OperandInfo {
    /// The type of its elements.
    pub ty: Type,
    /// What it may be in the most permissive form and generation. See [`Target::operand_banks`].
    pub banks: Banks,
    /// What it is for.
    pub role: Role,
    /// For a source, the result that must start at the same register.
    pub tied_to: Option<u8>,
    /// Dwords in wave32 and wave64, before GFX12 and then on it.
    pub(crate) widths: [u8; 4],
    /// The banks that are legal here whatever the target and the rest of the instruction.
    pub(crate) plain_banks: Banks,
}

impl OperandInfo {
    /// The operand's width. A few widths depend on the rest of the instruction: see
    /// [`Inst::operand_dwords`](crate::Inst::operand_dwords).
    #[inline]
    pub const fn dwords(&self, target: Target) -> u8 {
        self.widths[target.is_wave64() as usize
            + 2 * matches!(target.generation(), Generation::Gfx12) as usize]
    }
}

/// What a memory operation does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// Nothing in memory: ALU operations, `ds_swizzle_b32`, `s_memtime`.
    None,
    /// Reads memory into registers.
    Load,
    /// Writes memory.
    Store,
    /// Reads, changes and writes memory.
    Atomic,
    /// Reads memory into LDS, at the address in M0.
    LoadToLds,
    /// Invalidates, writes back or prefetches.
    Cache,
}

/// An operation's row of the instruction table.
#[derive(Debug)]
pub struct OpInfo {
    /// The name of the [`Op`]. [`Target::mnemonic`] gives each family's own.
    pub name: &'static str,
    /// Results, then sources, in the order that [`Inst`](crate::Inst) describes.
    pub operands: &'static [OperandInfo],
    /// How many of the operands are results.
    pub num_results: u8,
    /// Where it executes.
    pub class: Class,
    /// What it costs.
    pub latency: Latency,
    /// What kind of operation it is.
    pub traits: Traits,
    /// Unlisted registers that it reads everywhere. See [`Target::implicit_reads`].
    pub implicit_reads: Implicit,
    /// Unlisted registers that it writes.
    pub implicit_writes: Implicit,
    /// What it does in memory.
    pub access: Access,
    /// Bytes accessed at each address; 0 where a format decides.
    pub access_bytes: u8,
    /// The operation that gives the same results with the first two sources exchanged.
    pub commuted: Option<Op>,
    /// A bit for each operand that is a lane mask.
    pub(crate) lane_masks: u8,
    /// A bit for each operand that is half a register.
    pub(crate) halves: u8,
    /// The end of the operands that have a source field. A tied source has none, except in the swaps.
    pub(crate) encoded_end: u8,
}

impl OpInfo {
    /// Whether the operation has any of `traits`.
    #[inline]
    pub const fn is(&self, traits: Traits) -> bool {
        self.traits.intersects(traits)
    }

    /// The results.
    #[inline]
    pub fn results(&self) -> &'static [OperandInfo] {
        &self.operands[..usize::from(self.num_results)]
    }

    /// The sources.
    #[inline]
    pub fn sources(&self) -> &'static [OperandInfo] {
        &self.operands[usize::from(self.num_results)..]
    }

    /// The index of the first operand with this role.
    #[inline]
    pub fn position(&self, role: Role) -> Option<usize> {
        self.operands.iter().position(|operand| operand.role == role)
    }
}

flag_set! {
    /// The forms and modifiers that a vector ALU operation has on one target.
    Capabilities(u16) {
        /// Source 0 takes `neg` and `abs`.
        NEG_ABS_0 = 1,
        /// Source 1 takes `neg` and `abs`.
        NEG_ABS_1 = 2,
        /// Source 2 takes `neg` and `abs`.
        NEG_ABS_2 = 4,
        /// `clamp`.
        CLAMP = 1 << 3,
        /// `omod`.
        OMOD = 1 << 4,
        /// `op_sel`, in VOP3.
        OP_SEL = 1 << 5,
        /// 16-bit VGPR operands are halves, such as `v1.h`, in every form.
        HALVES = 1 << 6,
        /// The 32-bit form.
        SHORT = 1 << 7,
        /// The VOP3 or VOP3P form.
        VOP3 = 1 << 8,
        /// The short form with DPP, and with DPP8 where the target has that.
        DPP = 1 << 9,
        /// VOP3 with DPP or DPP8.
        VOP3_DPP = 1 << 10,
        /// The SDWA form.
        SDWA = 1 << 11,
        /// The first half of a VOPD pair.
        DUAL_X = 1 << 12,
        /// The second half of a VOPD pair.
        DUAL_Y = 1 << 13,
    }
}
