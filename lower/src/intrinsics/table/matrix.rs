//! Rows for the matrix cores.

use cranelift_codegen::ir::types::{I8, I16, I32};
use wavelift_isa::{Feature, Op::*};

use super::Section;
use crate::intrinsics::machine;
use crate::intrinsics::row::*;

/// Products whose signature has the lane types of the sources and of the accumulator in its gaps.
macro_rules! products {
    ($signature:ident $what:literal: $($name:literal $op:ident $source:literal $sum:literal,)*) => {&[
        $(instruction(concat!("amdgcn_", $name), $signature!($source, $sum), &[$op], $what).is(EXCHANGES),)*
    ]};
}

macro_rules! mfma { ($s:literal, $c:literal) => { concat!("a:", $s, "[] b:", $s, "[] c:", $c, "[] #cbsz #abid #blgp -> ", $c, "[]") }; }
macro_rules! smfmac { ($s:literal, $c:literal) => { concat!("a:", $s, "[] b:", $s, "[] old:", $c, "[] index:i32 #cbsz #abid -> ", $c, "[]") }; }
macro_rules! wmma { ($s:literal, $c:literal) => { concat!("a:", $s, "[] b:", $s, "[] c:", $c, "[] -> ", $c, "[]") }; }
macro_rules! swmmac { ($s:literal, $c:literal) => { concat!("a:", $s, "[] b:", $s, "[] old:", $c, "[] index:T -> ", $c, "[]") }; }

const UNSCALED: &str = "a:i32[] b:i32[] c:f32[] #a_is_bf8 #b_is_bf8 #no_scale #no_scale #no_scale #no_scale -> f32[]";
const UNSCALED_SUMMARY: &str = "`a * b + c` in `fp8` or `bf8`. Block scales and the 6- and 4-bit formats are not supported.";

pub const MFMA: Section = Section {
    title: "Matrix cores on CDNA",
    notes: "A name gives the result's type, M x N x K, and the sources' types. The operands are spread over all 64\n\
            lanes, as AMD's instruction set manual shows, so every lane must be active.",
    rows: &[
        products! { mfma "`a * b + c`.":
            "mfma_f32_4x4x1f32" v_mfma_f32_4x4x1_16b_f32 "f32" "f32",
            "mfma_f32_4x4x2bf16" v_mfma_f32_4x4x2bf16 "i16" "f32",
            "mfma_f32_4x4x4bf16_1k" v_mfma_f32_4x4x4_16b_bf16 "i16" "f32",
            "mfma_f32_4x4x4f16" v_mfma_f32_4x4x4_16b_f16 "f16" "f32",
            "mfma_f32_16x16x1f32" v_mfma_f32_16x16x1_4b_f32 "f32" "f32",
            "mfma_f32_16x16x2bf16" v_mfma_f32_16x16x2bf16 "i16" "f32",
            "mfma_f32_16x16x4bf16_1k" v_mfma_f32_16x16x4_4b_bf16 "i16" "f32",
            "mfma_f32_16x16x4f16" v_mfma_f32_16x16x4_4b_f16 "f16" "f32",
            "mfma_f32_16x16x4f32" v_mfma_f32_16x16x4_f32 "f32" "f32",
            "mfma_f32_16x16x8_xf32" v_mfma_f32_16x16x8_xf32 "f32" "f32",
            "mfma_f32_16x16x8bf16" v_mfma_f32_16x16x8bf16 "i16" "f32",
            "mfma_f32_16x16x16bf16_1k" v_mfma_f32_16x16x16_bf16 "i16" "f32",
            "mfma_f32_16x16x16f16" v_mfma_f32_16x16x16_f16 "f16" "f32",
            "mfma_f32_16x16x32_bf8_bf8" v_mfma_f32_16x16x32_bf8_bf8 "i64" "f32",
            "mfma_f32_16x16x32_bf8_fp8" v_mfma_f32_16x16x32_bf8_fp8 "i64" "f32",
            "mfma_f32_16x16x32_bf16" v_mfma_f32_16x16x32_bf16 "i16" "f32",
            "mfma_f32_16x16x32_f16" v_mfma_f32_16x16x32_f16 "f16" "f32",
            "mfma_f32_16x16x32_fp8_bf8" v_mfma_f32_16x16x32_fp8_bf8 "i64" "f32",
            "mfma_f32_16x16x32_fp8_fp8" v_mfma_f32_16x16x32_fp8_fp8 "i64" "f32",
            "mfma_f32_32x32x1f32" v_mfma_f32_32x32x1_2b_f32 "f32" "f32",
            "mfma_f32_32x32x2f32" v_mfma_f32_32x32x2_f32 "f32" "f32",
            "mfma_f32_32x32x2bf16" v_mfma_f32_32x32x2bf16 "i16" "f32",
            "mfma_f32_32x32x4bf16_1k" v_mfma_f32_32x32x4_2b_bf16 "i16" "f32",
            "mfma_f32_32x32x4f16" v_mfma_f32_32x32x4_2b_f16 "f16" "f32",
            "mfma_f32_32x32x4_xf32" v_mfma_f32_32x32x4_xf32 "f32" "f32",
            "mfma_f32_32x32x4bf16" v_mfma_f32_32x32x4bf16 "i16" "f32",
            "mfma_f32_32x32x8bf16_1k" v_mfma_f32_32x32x8_bf16 "i16" "f32",
            "mfma_f32_32x32x8f16" v_mfma_f32_32x32x8_f16 "f16" "f32",
            "mfma_f32_32x32x16_bf8_bf8" v_mfma_f32_32x32x16_bf8_bf8 "i64" "f32",
            "mfma_f32_32x32x16_bf8_fp8" v_mfma_f32_32x32x16_bf8_fp8 "i64" "f32",
            "mfma_f32_32x32x16_bf16" v_mfma_f32_32x32x16_bf16 "i16" "f32",
            "mfma_f32_32x32x16_f16" v_mfma_f32_32x32x16_f16 "f16" "f32",
            "mfma_f32_32x32x16_fp8_bf8" v_mfma_f32_32x32x16_fp8_bf8 "i64" "f32",
            "mfma_f32_32x32x16_fp8_fp8" v_mfma_f32_32x32x16_fp8_fp8 "i64" "f32",
            "mfma_f64_4x4x4f64" v_mfma_f64_4x4x4_4b_f64 "f64" "f64",
            "mfma_f64_16x16x4f64" v_mfma_f64_16x16x4_f64 "f64" "f64",
            "mfma_i32_4x4x4i8" v_mfma_i32_4x4x4_16b_i8 "i32" "i32",
            "mfma_i32_16x16x4i8" v_mfma_i32_16x16x4_4b_i8 "i32" "i32",
            "mfma_i32_16x16x16i8" v_mfma_i32_16x16x16i8 "i32" "i32",
            "mfma_i32_16x16x32_i8" v_mfma_i32_16x16x32_i8 "i64" "i32",
            "mfma_i32_16x16x64_i8" v_mfma_i32_16x16x64_i8 "i32" "i32",
            "mfma_i32_32x32x4i8" v_mfma_i32_32x32x4_2b_i8 "i32" "i32",
            "mfma_i32_32x32x8i8" v_mfma_i32_32x32x8i8 "i32" "i32",
            "mfma_i32_32x32x16_i8" v_mfma_i32_32x32x16_i8 "i64" "i32",
            "mfma_i32_32x32x32_i8" v_mfma_i32_32x32x32_i8 "i32" "i32",
        },
        &[
            instruction("amdgcn_mfma_scale_f32_16x16x128_f8f6f4", UNSCALED, &[v_mfma_f32_16x16x128_f8f6f4], UNSCALED_SUMMARY).is(EXCHANGES),
            instruction("amdgcn_mfma_scale_f32_32x32x64_f8f6f4", UNSCALED, &[v_mfma_f32_32x32x64_f8f6f4], UNSCALED_SUMMARY).is(EXCHANGES),
        ],
        products! { smfmac "`a * b + old`, where `index` places the two values of each four that `a` has.":
            "smfmac_f32_16x16x32_bf16" v_smfmac_f32_16x16x32_bf16 "i16" "f32",
            "smfmac_f32_16x16x32_f16" v_smfmac_f32_16x16x32_f16 "f16" "f32",
            "smfmac_f32_16x16x64_bf8_bf8" v_smfmac_f32_16x16x64_bf8_bf8 "i32" "f32",
            "smfmac_f32_16x16x64_bf8_fp8" v_smfmac_f32_16x16x64_bf8_fp8 "i32" "f32",
            "smfmac_f32_16x16x64_bf16" v_smfmac_f32_16x16x64_bf16 "i16" "f32",
            "smfmac_f32_16x16x64_f16" v_smfmac_f32_16x16x64_f16 "f16" "f32",
            "smfmac_f32_16x16x64_fp8_bf8" v_smfmac_f32_16x16x64_fp8_bf8 "i32" "f32",
            "smfmac_f32_16x16x64_fp8_fp8" v_smfmac_f32_16x16x64_fp8_fp8 "i32" "f32",
            "smfmac_f32_16x16x128_bf8_bf8" v_smfmac_f32_16x16x128_bf8_bf8 "i32" "f32",
            "smfmac_f32_16x16x128_bf8_fp8" v_smfmac_f32_16x16x128_bf8_fp8 "i32" "f32",
            "smfmac_f32_16x16x128_fp8_bf8" v_smfmac_f32_16x16x128_fp8_bf8 "i32" "f32",
            "smfmac_f32_16x16x128_fp8_fp8" v_smfmac_f32_16x16x128_fp8_fp8 "i32" "f32",
            "smfmac_f32_32x32x16_bf16" v_smfmac_f32_32x32x16_bf16 "i16" "f32",
            "smfmac_f32_32x32x16_f16" v_smfmac_f32_32x32x16_f16 "f16" "f32",
            "smfmac_f32_32x32x32_bf8_bf8" v_smfmac_f32_32x32x32_bf8_bf8 "i32" "f32",
            "smfmac_f32_32x32x32_bf8_fp8" v_smfmac_f32_32x32x32_bf8_fp8 "i32" "f32",
            "smfmac_f32_32x32x32_bf16" v_smfmac_f32_32x32x32_bf16 "i16" "f32",
            "smfmac_f32_32x32x32_f16" v_smfmac_f32_32x32x32_f16 "f16" "f32",
            "smfmac_f32_32x32x32_fp8_bf8" v_smfmac_f32_32x32x32_fp8_bf8 "i32" "f32",
            "smfmac_f32_32x32x32_fp8_fp8" v_smfmac_f32_32x32x32_fp8_fp8 "i32" "f32",
            "smfmac_f32_32x32x64_bf8_bf8" v_smfmac_f32_32x32x64_bf8_bf8 "i32" "f32",
            "smfmac_f32_32x32x64_bf8_fp8" v_smfmac_f32_32x32x64_bf8_fp8 "i32" "f32",
            "smfmac_f32_32x32x64_fp8_bf8" v_smfmac_f32_32x32x64_fp8_bf8 "i32" "f32",
            "smfmac_f32_32x32x64_fp8_fp8" v_smfmac_f32_32x32x64_fp8_fp8 "i32" "f32",
            "smfmac_i32_16x16x64_i8" v_smfmac_i32_16x16x64_i8 "i32" "i32",
            "smfmac_i32_16x16x128_i8" v_smfmac_i32_16x16x128_i8 "i32" "i32",
            "smfmac_i32_32x32x32_i8" v_smfmac_i32_32x32x32_i8 "i32" "i32",
            "smfmac_i32_32x32x64_i8" v_smfmac_i32_32x32x64_i8 "i32" "i32",
        },
    ],
};

const INTEGER_WMMA: &str = "#signed a:i32[] #signed b:i32[] c:i32[] #clamp -> i32[]";
const F16_WMMA: &str = "a:f16[] b:f16[] c:f16[] #high_half -> f16[]";
const BF16_WMMA: &str = "a:i16[] b:i16[] c:i16[] #high_half -> i16[]";
const INTEGER_SWMMAC: &str = "#signed a:i32[] #signed b:i32[] old:i32[] index:T #clamp -> i32[]";
const SPARSE: &str = "`a * b + old`, where `index` places the two values of each four that `a` has.";

const fn sparse(name: &'static str, signature: &'static str, op: &'static [wavelift_isa::Op]) -> Row {
    instruction(name, signature, op, SPARSE).of(Types::Of(&[I8, I16, I32])).is(EXCHANGES)
}

pub const WMMA: Section = Section {
    title: "Matrix cores on RDNA",
    notes: "The operands' widths depend on the generation and the wave size, and every lane must be active. On GFX11\n\
            each 16 lanes hold a whole copy of `a` and `b`, and a 16-bit accumulator uses one half of each dword.",
    rows: &[
        products! { wmma "`a * b + c`.":
            "wmma_f32_16x16x16_bf8_bf8" v_wmma_f32_16x16x16_bf8_bf8 "i32" "f32",
            "wmma_f32_16x16x16_bf8_fp8" v_wmma_f32_16x16x16_bf8_fp8 "i32" "f32",
            "wmma_f32_16x16x16_bf16" v_wmma_f32_16x16x16_bf16 "i16" "f32",
            "wmma_f32_16x16x16_f16" v_wmma_f32_16x16x16_f16 "f16" "f32",
            "wmma_f32_16x16x16_fp8_bf8" v_wmma_f32_16x16x16_fp8_bf8 "i32" "f32",
            "wmma_f32_16x16x16_fp8_fp8" v_wmma_f32_16x16x16_fp8_fp8 "i32" "f32",
        },
        &[
            instruction("amdgcn_wmma_i32_16x16x16_iu4", INTEGER_WMMA, &[v_wmma_i32_16x16x16_iu4], "`a * b + c`.").is(EXCHANGES),
            instruction("amdgcn_wmma_i32_16x16x16_iu8", INTEGER_WMMA, &[v_wmma_i32_16x16x16_iu8], "`a * b + c`.").is(EXCHANGES),
            instruction("amdgcn_wmma_i32_16x16x32_iu4", INTEGER_WMMA, &[v_wmma_i32_16x16x32_iu4], "`a * b + c`.").is(EXCHANGES),
            row("amdgcn_wmma_f16_16x16x16_f16", F16_WMMA, |t, c| machine::half_wmma(t, c, false), "`a * b + c`. Unused halves of the result are unspecified.").using(&[v_wmma_f16_16x16x16_f16]).is(EXCHANGES),
            row("amdgcn_wmma_f16_16x16x16_f16_tied", F16_WMMA, |t, c| machine::half_wmma(t, c, true), "The same, keeping those halves of `c`.").using(&[v_wmma_f16_16x16x16_f16]).is(EXCHANGES).with(Feature::WmmaReplicatedInputs),
            row("amdgcn_wmma_bf16_16x16x16_bf16", BF16_WMMA, |t, c| machine::half_wmma(t, c, false), "`a * b + c`. Unused halves of the result are unspecified.").using(&[v_wmma_bf16_16x16x16_bf16]).is(EXCHANGES),
            row("amdgcn_wmma_bf16_16x16x16_bf16_tied", BF16_WMMA, |t, c| machine::half_wmma(t, c, true), "The same, keeping those halves of `c`.").using(&[v_wmma_bf16_16x16x16_bf16]).is(EXCHANGES).with(Feature::WmmaReplicatedInputs),
            sparse("amdgcn_swmmac_bf16_16x16x32_bf16", swmmac!("i16", "i16"), &[v_swmmac_bf16_16x16x32_bf16]),
            sparse("amdgcn_swmmac_f16_16x16x32_f16", swmmac!("f16", "f16"), &[v_swmmac_f16_16x16x32_f16]),
            sparse("amdgcn_swmmac_f32_16x16x32_bf8_bf8", swmmac!("i32", "f32"), &[v_swmmac_f32_16x16x32_bf8_bf8]),
            sparse("amdgcn_swmmac_f32_16x16x32_bf8_fp8", swmmac!("i32", "f32"), &[v_swmmac_f32_16x16x32_bf8_fp8]),
            sparse("amdgcn_swmmac_f32_16x16x32_bf16", swmmac!("i16", "f32"), &[v_swmmac_f32_16x16x32_bf16]),
            sparse("amdgcn_swmmac_f32_16x16x32_f16", swmmac!("f16", "f32"), &[v_swmmac_f32_16x16x32_f16]),
            sparse("amdgcn_swmmac_f32_16x16x32_fp8_bf8", swmmac!("i32", "f32"), &[v_swmmac_f32_16x16x32_fp8_bf8]),
            sparse("amdgcn_swmmac_f32_16x16x32_fp8_fp8", swmmac!("i32", "f32"), &[v_swmmac_f32_16x16x32_fp8_fp8]),
            sparse("amdgcn_swmmac_i32_16x16x32_iu4", INTEGER_SWMMAC, &[v_swmmac_i32_16x16x32_iu4]),
            sparse("amdgcn_swmmac_i32_16x16x32_iu8", INTEGER_SWMMAC, &[v_swmmac_i32_16x16x32_iu8]),
            sparse("amdgcn_swmmac_i32_16x16x64_iu4", INTEGER_SWMMAC, &[v_swmmac_i32_16x16x64_iu4]),
        ],
    ],
};
