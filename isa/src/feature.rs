//! What each processor has, lacks or gets wrong.
//!
//! Whether one instruction exists is not a feature: ask [`Target::supports`](crate::Target::supports).

use crate::{Family, Processor};

macro_rules! features {
    (|$p:ident| { $($prelude:tt)* } $($(#[$doc:meta])* $name:ident = $condition:expr,)*) => {
        /// A named property of a processor.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Feature {
            $($(#[$doc])* $name,)*
        }

        impl Feature {
            /// Every feature.
            pub const ALL: &[Feature] = &[$(Feature::$name),*];
        }

        const fn features_of($p: Processor) -> FeatureBits {
            $($prelude)*
            let mut bits = [0; Feature::ALL.len().div_ceil(64)];
            $(bits[Feature::$name as usize / 64] |= ($condition as u64) << (Feature::$name as usize % 64);)*
            bits
        }
    };
}

type FeatureBits = [u64; Feature::ALL.len().div_ceil(64)];

static FEATURES: [FeatureBits; Processor::ALL.len()] = {
    let mut table = [[0; _]; _];
    let mut i = 0;
    while i < Processor::ALL.len() {
        table[i] = features_of(Processor::ALL[i]);
        i += 1;
    }
    table
};

impl Processor {
    /// Whether the processor has `feature`.
    #[inline]
    pub fn has(self, feature: Feature) -> bool {
        FEATURES[self as usize][feature as usize / 64] >> (feature as usize % 64) & 1 != 0
    }
}

features! {
    |p| {
        use Processor::*;
        let f = p.family();
        let g = f.generation() as u8;
        // Each of these three includes its successors.
        let cdna3 = matches!(f, Family::Gfx94 | Family::Gfx942 | Family::Gfx950);
        let cdna2 = cdna3 || matches!(p, Gfx90a);
        let cdna1 = cdna2 || matches!(p, Gfx908);
        let rdna1 = matches!(f, Family::Gfx10 | Family::Gfx1011);
        let scalar_float = matches!(f, Family::Gfx115 | Family::Gfx12);
    }

    // Modes
    /// Waves may have 32 lanes.
    Wave32 = g >= 10,
    /// Compute units come in pairs, and a workgroup may span a pair (WGP mode).
    WorkgroupProcessor = g >= 10,
    /// The target ID has an `xnack` setting.
    Xnack = matches!(p, Gfx801 | Gfx810) || g == 9 || rdna1,
    /// The target ID has a `sramecc` setting.
    SramEcc = cdna1 || matches!(p, Gfx906),
    /// The descriptor has a `TG_SPLIT` bit.
    ThreadgroupSplit = cdna2,
    /// The descriptor has `IEEE_MODE` and `DX10_CLAMP` bits.
    IeeeModeBits = g < 12,
    /// The descriptor has `MEM_ORDERED` and `FWD_PROGRESS` bits.
    MemoryOrderedBits = g >= 10,
    /// The descriptor has an `INST_PREF_SIZE` field.
    InstructionPrefetchSize = g >= 11,

    // Registers and entry state
    /// There are accumulation registers.
    Agprs = cdna1,
    /// VGPRs and AGPRs share one file (`ACCUM_OFFSET`), memory instructions reach AGPRs, and matrix results may be VGPRs.
    UnifiedVgprFile = cdna2,
    /// VGPR and AGPR tuples start at even registers.
    AlignedVgprTuples = cdna2,
    /// The vector file is half as large again.
    LargeVgprFile = matches!(p, Gfx1100 | Gfx1101 | Gfx1151) || g == 12,
    /// The `null` register reads as zero and discards writes.
    NullRegister = g >= 10,
    /// `src_shared_base` and `src_private_base` exist. Without them the bases are implicit kernel arguments.
    ApertureRegisters = g >= 9,
    /// SGPRs are allocated by the count in the descriptor.
    SgprsLimitOccupancy = g < 10,
    /// Every kernel must declare exactly 96 SGPRs.
    SgprInitBug = matches!(p, Gfx802 | Gfx805),
    /// In wave32, user and system SGPRs together must number at least 16.
    UserSgprInit16Bug = matches!(p, Gfx1100 | Gfx1102 | Gfx11Generic),
    /// The three work-item ids share `v0`, 10 bits each.
    PackedWorkitemIds = cdna2 || g >= 11,
    /// Workgroup ids arrive in `ttmp9` and `ttmp7`, and the wave's index in `ttmp8`.
    ArchitectedSgprs = g >= 12,
    /// Kernel arguments can arrive in user SGPRs.
    KernargPreload = cdna2,

    // Operands and encodings
    /// A VOP3 instruction may carry a literal.
    Vop3Literal = g >= 10,
    /// A vector instruction may read two scalar values.
    TwoScalarOperands = g >= 10,
    /// 1/(2π) is an inline constant.
    InlineInv2Pi = g >= 8,
    /// The SDWA form exists.
    Sdwa = g >= 8 && g <= 10,
    /// SDWA takes scalar sources, inline constants and `omod`, and a compare may write any SGPR.
    SdwaScalar = g == 9 || g == 10,
    /// The DPP form exists.
    Dpp = g >= 8,
    /// DPP has `row_bcast` and the whole-wave shifts and rotates.
    DppBroadcast = g == 8 || g == 9,
    /// DPP has `row_share`, `row_xmask` and `fi`.
    DppRowShare = g >= 10,
    /// DPP has `row_newbcast`, also on 64-bit operands.
    DppRowNewBroadcast = cdna2,
    /// The DPP8 form exists.
    Dpp8 = g >= 10,
    /// DPP and DPP8 combine with VOP3.
    Vop3Dpp = g >= 11,
    /// The second source of VOP3 with DPP may be scalar.
    DppScalarSource1 = scalar_float,
    /// Two vector instructions can issue as a pair, in wave32.
    Vopd = g >= 11,
    /// Two paired moves may read the same VGPR bank.
    VopdMovesShareBank = g >= 12,
    /// 16-bit operands name register halves, and short forms reach only `v0` to `v127` with them.
    True16 = g >= 11,
    /// `v_cmpx` has no result but EXEC.
    CmpxWritesOnlyExec = g >= 10,

    // Arithmetic
    /// 16-bit integer and float arithmetic.
    Insts16Bit = g >= 8,
    /// Packed 16-bit arithmetic.
    PackedMath = g >= 9,
    /// Packed `f32` arithmetic.
    PackedF32 = cdna2,
    /// Every 16-bit result leaves the other half of its register alone.
    Keeps16BitHigh = g >= 10,
    /// Vector add and subtract without a carry out.
    AddNoCarry = g >= 9,
    /// `v_mad_u64_u32` and `v_mad_i64_i32`.
    MadU64 = g >= 7,
    /// Their result must not overlap a source.
    MadU64EarlyClobber = matches!(f, Family::Gfx11),
    /// `f64` floor, ceiling, truncation and rounding to even.
    F64Rounding = g >= 7,
    /// `v_fract_f64` needs correcting.
    FractF64Bug = g == 6,
    /// The flag result of `v_div_scale_f64` is unusable.
    DivScaleFlagBug = g == 6,
    /// `v_sin` and `v_cos` need `v_fract` first.
    TrigReducedRange = g <= 8,
    /// `v_fma_f32` runs at full rate.
    FastFmaF32 = g >= 9 || matches!(p, Gfx600 | Gfx701 | Gfx702 | Gfx801),
    /// Float minimum and maximum flush denormals when the mode says so.
    MinMaxHonourDenormalMode = g >= 9,
    /// `v_minimum` and `v_maximum`, which propagate NaN.
    IeeeMinimumMaximum = g >= 12,
    /// The scalar unit has `f32` and `f16` arithmetic.
    ScalarFloat = scalar_float,
    /// `s_mul_hi_u32` and `s_mul_hi_i32`.
    ScalarMulHi = g >= 9,
    /// `s_cmp_eq_u64` and `s_cmp_lg_u64`.
    ScalarCompare64 = g >= 8,
    /// 64-bit scalar add, subtract and multiply.
    ScalarArithmetic64 = g >= 12,
    /// 8-bit floats have one NaN, in place of -0, and no infinity. Elsewhere they are OCP's.
    Fp8Fnuz = cdna3 && !matches!(f, Family::Gfx950),
    /// MFMA matrix instructions.
    Mfma = cdna1,
    /// WMMA matrix instructions.
    Wmma = g >= 11,
    /// Each 16 lanes hold a whole copy of a WMMA's A and B.
    WmmaReplicatedInputs = g == 11,

    // Cross-lane operations
    /// `ds_permute_b32` and `ds_bpermute_b32`.
    Bpermute = g >= 8,
    /// In wave64 they stay within each 32 lanes.
    BpermuteHalfWave = g == 10 || g == 11,
    /// `v_permlane64_b32`.
    Permlane64 = g >= 11,
    /// `v_movrels_b32` and `v_movreld_b32` index VGPRs by M0.
    Movrel = g != 9,

    // Memory
    /// Buffer instructions take a 64-bit address.
    Addr64 = g <= 7,
    /// `flat_*` instructions.
    Flat = g >= 7,
    /// `flat_*` instructions have a usable immediate offset.
    FlatOffsets = g >= 9 && !rdna1,
    /// `global_*` instructions, with a scalar base.
    GlobalInsts = g >= 9,
    /// Hardware sets up scratch, reached by `scratch_*` with an unscaled stack pointer. Otherwise it is a swizzled buffer.
    ArchitectedFlatScratch = cdna3 || g >= 11,
    /// FLAT_SCRATCH holds a 64-bit address instead of a size and an offset.
    FlatScratchIsPointer = g >= 9,
    /// FLAT_SCRATCH is written with `s_setreg_b32`.
    FlatScratchBySetreg = g == 10,
    /// A scratch address may have both a VGPR and an SGPR.
    ScratchVgprPlusSgpr = cdna3 || g >= 11,
    /// A scratch address may have neither.
    ScratchOffsetOnly = cdna3 || g >= 11 || matches!(f, Family::Gfx103),
    /// The registers of a scratch address may be negative.
    SignedScratchAddress = g >= 12,
    /// A scratch SGPR address with a negative immediate faults.
    ScratchNegativeOffsetBug = g == 9 && !cdna3,
    /// A scratch VGPR address with a negative immediate that 4 does not divide reads wrongly.
    ScratchNegativeUnalignedOffsetBug = rdna1,
    /// Scratch VGPR plus SGPR goes wrong when the sum carries out of bit 1.
    ScratchSwizzleBug = g == 11,
    /// The scratch buffer is range-checked, so offsets fold only onto non-negative bases.
    ScratchRangeChecked = g <= 8,
    /// 96-bit vector memory accesses.
    Access96Bit = g >= 7,
    /// 96- and 128-bit LDS accesses.
    WideLds = g >= 7,
    /// An LDS offset folds only onto a non-negative base.
    LdsOffsetBug = g == 6,
    /// M0 bounds LDS accesses, flat ones too, and must be -1.
    LdsNeedsM0 = g <= 8,
    /// In WGP mode, multi-dword LDS and flat accesses need natural alignment.
    LdsMisalignedBug = rdna1,
    /// Global and buffer accesses work at any address.
    UnalignedGlobal = g >= 7,
    /// LDS accesses work at any address.
    UnalignedLds = g >= 9,
    /// Scratch accesses work at any address.
    UnalignedScratch = g >= 9,
    /// Loads into, and stores from, one half of a register.
    D16Memory = g >= 9,
    /// Formatted d16 data takes a register for each component.
    UnpackedD16 = g == 8 && !matches!(p, Gfx810),
    /// An SGPR offset defeats a buffer's bounds check.
    BufferSoffsetClampBug = g <= 7,
    /// A buffer's scalar offset must be a register; `null` gives zero.
    BufferSoffsetNoConstant = g >= 12,
    /// A typed buffer's format is one number instead of a data format and a number format.
    UnifiedBufferFormat = g >= 10,
    /// The numbering of those formats leaves out most of the packed ones.
    CompactBufferFormats = g >= 11,
    /// A buffer resource says which bounds check applies (`OOB_SELECT`).
    BufferBoundsSelect = g >= 10,
    /// A structured buffer's size counts bytes instead of records, unless it is swizzled.
    BufferRecordsInBytes = g == 8,
    /// An `f32` atomic add to global memory flushes denormals.
    AtomicAddF32Flushes = cdna1 && !cdna3,
    /// A scalar load may have both an SGPR offset and an immediate.
    ScalarLoadOffsetPlusSgpr = g >= 9,
    /// 8- and 16-bit scalar loads.
    ScalarSubDwordLoads = g >= 12,
    /// 96-bit scalar loads.
    ScalarLoad96Bit = g >= 12,
    /// The immediate of a scalar dword load must itself be a multiple of 4.
    ScalarLoadAlignedOffset = g >= 11,

    // Caches and synchronisation
    /// The `dlc` bit exists.
    CacheDlc = g == 10 || g == 11,
    /// A load needs it to miss the GL1 cache.
    DlcBypassesGl1 = g == 10,
    /// The cache bits are `sc0`, `sc1` and `nt`.
    CacheScopeBits = cdna3,
    /// Cache policy is a temporal hint and a scope.
    CacheScopeField = g >= 12,
    /// System scope needs `buffer_wbl2`.
    L2Writeback = cdna2,
    /// Acquiring needs `buffer_gl0_inv` and `buffer_gl1_inv`.
    Gl0Gl1Caches = g == 10 || g == 11,
    /// Float atomics work in fine-grained and remote memory, up to device scope.
    FineGrainedFloatAtomics = cdna3 || g >= 12,
    /// Stores have a wait counter of their own.
    StoreCounter = g >= 10,
    /// Each counter has its own wait instruction, and LDS and scalar memory are counted apart.
    SplitWaitCounters = g >= 12,
    /// Every counter must be zero before `s_barrier`.
    BarrierNeedsDrain = g <= 9 && !cdna2,
    /// A barrier is `s_barrier_signal` and `s_barrier_wait`.
    SplitBarriers = g >= 12,

    // Control flow and code layout
    /// `s_clause`.
    Clauses = g >= 10,
    /// `s_delay_alu`.
    DelayAlu = g >= 11,
    /// A wave can free its VGPRs before its stores finish.
    DeallocVgprsMessage = g >= 11,
    /// `s_getpc_b64` gives 48 bits, which need sign-extending.
    GetpcZeroExtends = g >= 12,
    /// The trap handler expects the queue's address in `s[0:1]`.
    TrapNeedsQueuePointer = g <= 8,
    /// `s_trap 2` may do nothing, so a doorbell interrupt and a halt must follow.
    TrapMayBeIgnored = matches!(f, Family::Gfx11),
    /// A branch whose offset field is 0x3f misbehaves.
    BranchOffset3fBug = rdna1,
    /// gfx90a and its successors.
    Cdna2 = cdna2,
    /// gfx942 and its successors.
    Cdna3 = cdna3,
}
