//! Rows for arithmetic within a lane.

use wavelift_isa::Op::*;
use wavelift_ssa::Op::{Fcanonicalize, Fmaxnum, Fminnum, Sdiv, Srem, Udiv, Urem};
use wavelift_ssa::math::Function::*;

use super::{FLOAT, HALF_OR_SINGLE, SINGLE_OR_DOUBLE, Section};
use crate::intrinsics::row::*;
use crate::intrinsics::{machine, numeric};

macro_rules! functions {
    ($($name:literal $function:ident $signature:literal $what:literal,)*) => {&[
        $(row($name, $signature, |t, c| numeric::function(t, c, $function), $what).of(Types::Floats),)*
    ]};
}

pub const PORTABLE: Section = Section {
    title: "Portable arithmetic",
    notes: "The functions from `gpu_exp` on treat zeros, infinities and NaN as C does. [math.md](math.md) gives their errors.",
    rows: &[
        &[
            row("gpu_minnum", "T T -> T", |t, c| numeric::float(t, c, Fminnum), "The minimum, ignoring a quiet NaN.").of(Types::Floats),
            row("gpu_maxnum", "T T -> T", |t, c| numeric::float(t, c, Fmaxnum), "The maximum, ignoring a quiet NaN.").of(Types::Floats),
            row("gpu_canonicalize", "T -> T", |t, c| numeric::float(t, c, Fcanonicalize), "Makes a NaN quiet, and applies the denormal mode.").of(Types::Floats),
            row("gpu_udiv", "T T -> T", |t, c| numeric::divide(t, c, Udiv), "The unsigned quotient. Never traps: the result is unspecified where `udiv` would.").of(Types::Integers),
            row("gpu_sdiv", "T T -> T", |t, c| numeric::divide(t, c, Sdiv), "The signed quotient, likewise.").of(Types::Integers),
            row("gpu_urem", "T T -> T", |t, c| numeric::divide(t, c, Urem), "The unsigned remainder, likewise.").of(Types::Integers),
            row("gpu_srem", "T T -> T", |t, c| numeric::divide(t, c, Srem), "The signed remainder, likewise.").of(Types::Integers),
            row("gpu_ldexp", "T exponent:i32 -> T", numeric::ldexp, "Multiplies by a power of two.").of(Types::Floats),
            row("gpu_frexp", "T -> T i32", numeric::frexp, "The significand, from 0.5 to 1, and the exponent. Zero, infinity and NaN give themselves and 0.").of(FLOAT),
            row("gpu_is_fpclass", "T mask:i32 -> i8", numeric::is_class, "Whether it is in a class of the mask. From bit 0: signalling NaN, quiet NaN, -infinity, -normal, -denormal, -0, +0, +denormal, +normal, +infinity.").of(FLOAT),
            row("gpu_f32_to_bf16", "f32 -> i16", numeric::f32_to_bf16, "Rounds to nearest, ties to even."),
            row("gpu_bf16_to_f32", "i16 -> f32", numeric::bf16_to_f32, "Exact."),
        ],
        functions! {
            "gpu_exp" Exp "T -> T" "e to the power.",
            "gpu_exp2" Exp2 "T -> T" "2 to the power.",
            "gpu_expm1" Expm1 "T -> T" "`exp(x) - 1`.",
            "gpu_log" Log "T -> T" "The natural logarithm.",
            "gpu_log2" Log2 "T -> T" "The logarithm to base 2.",
            "gpu_log1p" Log1p "T -> T" "`log(1 + x)`.",
            "gpu_pow" Pow "x:T y:T -> T" "`x` to the power `y`.",
            "gpu_rsqrt" Rsqrt "T -> T" "`1 / sqrt(x)`.",
            "gpu_cbrt" Cbrt "T -> T" "The cube root.",
            "gpu_sin" Sin "T -> T" "The sine, in radians.",
            "gpu_cos" Cos "T -> T" "The cosine.",
            "gpu_tan" Tan "T -> T" "The tangent.",
            "gpu_asin" Asin "T -> T" "The arcsine.",
            "gpu_acos" Acos "T -> T" "The arccosine.",
            "gpu_atan2" Atan2 "y:T x:T -> T" "The angle of the point.",
            "gpu_tanh" Tanh "T -> T" "The hyperbolic tangent.",
            "gpu_erf" Erf "T -> T" "The error function.",
            "gpu_fmod" Fmod "x:T y:T -> T" "The exact remainder, with the sign of `x`.",
        },
    ],
};

const INTEGER_DOT: &str = "i32 i32 i32 #clamp -> i32";
const MIXED_DOT: &str = "#signed i32 #signed i32 i32 #clamp -> i32";

pub const HARDWARE: Section = Section {
    title: "The hardware's arithmetic",
    notes: "The transcendentals are within one ulp in `f32`, and flush its denormals. In `f64` they have only an\n\
            `f32`'s precision. A dot product adds its last value, and `clamp` saturates the sum.",
    rows: &[&[
        instruction("amdgcn_rcp", "T -> T", &[v_rcp_f16, v_rcp_f32, v_rcp_f64], "About `1 / x`.").of(FLOAT),
        instruction("amdgcn_rsq", "T -> T", &[v_rsq_f16, v_rsq_f32, v_rsq_f64], "About `1 / sqrt(x)`.").of(FLOAT),
        instruction("amdgcn_sqrt", "T -> T", &[v_sqrt_f16, v_sqrt_f32, v_sqrt_f64], "About `sqrt(x)`.").of(FLOAT),
        instruction("amdgcn_exp2", "T -> T", &[v_exp_f16, v_exp_f32], "About 2 to the power.").of(HALF_OR_SINGLE),
        instruction("amdgcn_log", "T -> T", &[v_log_f16, v_log_f32], "About the logarithm to base 2.").of(HALF_OR_SINGLE),
        instruction("amdgcn_sin", "T -> T", &[v_sin_f16, v_sin_f32], "About the sine, in turns. Before GFX9, of at most 256 turns.").of(HALF_OR_SINGLE),
        instruction("amdgcn_cos", "T -> T", &[v_cos_f16, v_cos_f32], "About the cosine, likewise.").of(HALF_OR_SINGLE),
        instruction("amdgcn_fract", "T -> T", &[v_fract_f16, v_fract_f32, v_fract_f64], "`x - floor(x)`, kept below 1.").of(FLOAT),
        instruction("amdgcn_frexp_mant", "T -> T", &[v_frexp_mant_f16, v_frexp_mant_f32, v_frexp_mant_f64], "The significand, from 0.5 to 1.").of(FLOAT),
        instruction("amdgcn_frexp_exp", "T -> i32", &[v_frexp_exp_i32_f32, v_frexp_exp_i32_f64], "The exponent that goes with it.").of(SINGLE_OR_DOUBLE),
        instruction("amdgcn_frexp_exp", "f16 -> i16", &[v_frexp_exp_i16_f16], "The same."),
        instruction("amdgcn_class", "T mask:i32 -> i8", &[v_cmp_class_f16, v_cmp_class_f32, v_cmp_class_f64], "As `gpu_is_fpclass`.").of(FLOAT),
        instruction("amdgcn_fmed3", "T T T -> T", &[v_med3_f16, v_med3_f32], "The median.").of(HALF_OR_SINGLE),
        instruction("amdgcn_fmul_legacy", "f32 f32 -> f32", &[v_mul_dx9_zero_f32], "A product in which zero times anything is zero."),
        instruction("amdgcn_fma_legacy", "f32 f32 f32 -> f32", &[v_fma_dx9_zero_f32], "A fused multiply-add, likewise."),
        instruction("amdgcn_fmad_ftz", "f32 f32 f32 -> f32", &[v_mad_f32], "A multiply-add that rounds twice and flushes denormals."),
        row("amdgcn_div_scale", "n:T d:T #numerator -> T i8", machine::div_scale, "Scales one operand of a division, and says whether the quotient needs scaling back. GFX6 gets that wrong in `f64`.").using(&[v_div_scale_f32, v_div_scale_f64]).of(SINGLE_OR_DOUBLE),
        instruction("amdgcn_div_fmas", "T T T scale:i8 -> T", &[v_div_fmas_f32, v_div_fmas_f64], "A fused multiply-add that can scale back.").of(SINGLE_OR_DOUBLE),
        instruction("amdgcn_div_fixup", "quotient:T d:T n:T -> T", &[v_div_fixup_f16, v_div_fixup_f32, v_div_fixup_f64], "Gives a quotient its sign and its special cases.").of(FLOAT),
        instruction("amdgcn_trig_preop", "f64 segment:i32 -> f64", &[v_trig_preop_f64], "53 bits of 2/π, for reducing this angle."),
        instruction("amdgcn_ubfe", "i32 offset:i32 width:i32 -> i32", &[v_bfe_u32], "A bit field, extended with zeros. Offset and width wrap at 32."),
        instruction("amdgcn_sbfe", "i32 offset:i32 width:i32 -> i32", &[v_bfe_i32], "A bit field, extended with its sign."),
        instruction("amdgcn_alignbit", "high:i32 low:i32 bits:i32 -> i32", &[v_alignbit_b32], "The low half of a pair shifted right. LLVM spells it `llvm.fshr`."),
        instruction("amdgcn_alignbyte", "high:i32 low:i32 bytes:i32 -> i32", &[v_alignbyte_b32], "The same by 0 to 3 bytes."),
        instruction("amdgcn_perm", "high:i32 low:i32 selector:i32 -> i32", &[v_perm_b32], "Picks each byte from a pair."),
        instruction("amdgcn_bitop3", "i32 i32 i32 #table -> i32", &[v_bitop3_b32], "Any bitwise function of three values."),
        instruction("amdgcn_sffbh", "i32 -> i32", &[v_cls_i32], "The leading bits that equal the sign, or -1 if all do."),
        instruction("amdgcn_mul_u24", "i32 i32 -> i32", &[v_mul_u32_u24], "The low half of a product of unsigned 24-bit values."),
        instruction("amdgcn_mul_i24", "i32 i32 -> i32", &[v_mul_i32_i24], "The same, signed."),
        instruction("amdgcn_mulhi_u24", "i32 i32 -> i32", &[v_mul_hi_u32_u24], "Its high half, unsigned."),
        instruction("amdgcn_mulhi_i24", "i32 i32 -> i32", &[v_mul_hi_i32_i24], "Its high half, signed."),
        instruction("amdgcn_lerp", "i32 i32 i32 -> i32", &[v_lerp_u8], "The mean of each pair of bytes, rounded up where the third value says."),
        instruction("amdgcn_sad_u8", "i32 i32 i32 -> i32", &[v_sad_u8], "Adds the bytes' absolute differences to the third value."),
        instruction("amdgcn_sad_hi_u8", "i32 i32 i32 -> i32", &[v_sad_hi_u8], "The same, 16 bits higher."),
        instruction("amdgcn_sad_u16", "i32 i32 i32 -> i32", &[v_sad_u16], "The same for 16-bit halves."),
        instruction("amdgcn_msad_u8", "i32 i32 i32 -> i32", &[v_msad_u8], "As `sad_u8`, leaving out bytes that are zero in the second value."),
        instruction("amdgcn_qsad_pk_u16_u8", "i64 i32 i64 -> i64", &[v_qsad_pk_u16_u8], "`sad_u8` at four byte offsets, into 16-bit sums."),
        instruction("amdgcn_mqsad_pk_u16_u8", "i64 i32 i64 -> i64", &[v_mqsad_pk_u16_u8], "`msad_u8` likewise."),
        instruction("amdgcn_mqsad_u32_u8", "i64 i32 i32x4 -> i32x4", &[v_mqsad_u32_u8], "The same into 32-bit sums."),
        instruction("amdgcn_fdot2", "f16x2 f16x2 f32 #clamp -> f32", &[v_dot2_f32_f16], "A dot product of two `f16`."),
        instruction("amdgcn_fdot2_f16_f16", "f16x2 f16x2 f16 -> f16", &[v_dot2_f16_f16], "The same, summed in `f16`."),
        instruction("amdgcn_fdot2_f32_bf16", "i16x2 i16x2 f32 #clamp -> f32", &[v_dot2_f32_bf16], "A dot product of two `bf16`."),
        instruction("amdgcn_fdot2_bf16_bf16", "i16x2 i16x2 i16 -> i16", &[v_dot2_bf16_bf16], "The same, summed in `bf16`."),
        instruction("amdgcn_sdot2", "i16x2 i16x2 i32 #clamp -> i32", &[v_dot2_i32_i16], "A dot product of two signed halves."),
        instruction("amdgcn_udot2", "i16x2 i16x2 i32 #clamp -> i32", &[v_dot2_u32_u16], "The same, unsigned."),
        instruction("amdgcn_sdot4", INTEGER_DOT, &[v_dot4_i32_i8], "A dot product of four signed bytes."),
        row("amdgcn_sdot4", INTEGER_DOT, machine::signed_dot, "The same.").using(&[v_dot4_i32_iu8]),
        instruction("amdgcn_udot4", INTEGER_DOT, &[v_dot4_u32_u8], "The same, unsigned."),
        instruction("amdgcn_sudot4", MIXED_DOT, &[v_dot4_i32_iu8], "The same, with a choice for each side."),
        instruction("amdgcn_sdot8", INTEGER_DOT, &[v_dot8_i32_i4], "A dot product of eight signed nibbles."),
        row("amdgcn_sdot8", INTEGER_DOT, machine::signed_dot, "The same.").using(&[v_dot8_i32_iu4]),
        instruction("amdgcn_udot8", INTEGER_DOT, &[v_dot8_u32_u4], "The same, unsigned."),
        instruction("amdgcn_sudot8", MIXED_DOT, &[v_dot8_i32_iu4], "The same, with a choice for each side."),
        instruction("amdgcn_dot4_f32_fp8_fp8", "i32 i32 f32 -> f32", &[v_dot4_f32_fp8_fp8], "A dot product of four `fp8` with four `fp8`."),
        instruction("amdgcn_dot4_f32_fp8_bf8", "i32 i32 f32 -> f32", &[v_dot4_f32_fp8_bf8], "A dot product of four `fp8` with four `bf8`."),
        instruction("amdgcn_dot4_f32_bf8_fp8", "i32 i32 f32 -> f32", &[v_dot4_f32_bf8_fp8], "A dot product of four `bf8` with four `fp8`."),
        instruction("amdgcn_dot4_f32_bf8_bf8", "i32 i32 f32 -> f32", &[v_dot4_f32_bf8_bf8], "A dot product of four `bf8` with four `bf8`."),
    ]],
};

pub const CONVERSIONS: Section = Section {
    title: "The hardware's conversions",
    notes: "`fp8` has 4 exponent bits, `bf8` 5 and `fp4` 2. gfx942 has the 8-bit formats with one zero and no\n\
            infinity (FNUZ); gfx950 and GFX12 have OCP's. A result that fills part of a dword keeps the rest of `old`.\n\
            The `scalef32` forms multiply by `scale` when they widen and divide when they narrow, using only its exponent.",
    rows: &[&[
        instruction("amdgcn_cvt_pkrtz", "f32 f32 -> f16x2", &[v_cvt_pk_rtz_f16_f32], "Rounds towards zero."),
        instruction("amdgcn_cvt_pknorm_i16", "f32 f32 -> i16x2", &[v_cvt_pk_norm_i16_f32], "Maps -1 to 1 onto ±32767."),
        instruction("amdgcn_cvt_pknorm_u16", "f32 f32 -> i16x2", &[v_cvt_pk_norm_u16_f32], "Maps 0 to 1 onto 0 to 65535."),
        instruction("amdgcn_cvt_pk_i16", "i32 i32 -> i16x2", &[v_cvt_pk_i16_i32], "Saturates, signed."),
        instruction("amdgcn_cvt_pk_u16", "i32 i32 -> i16x2", &[v_cvt_pk_u16_u32], "Saturates, unsigned."),
        instruction("amdgcn_cvt_pk_u8_f32", "f32 byte:i32 into:i32 -> i32", &[v_cvt_pk_u8_f32], "Saturates into one byte."),
        instruction("amdgcn_cvt_off_f32_i4", "i32 -> f32", &[v_cvt_off_f32_i4], "A signed nibble, in sixteenths."),
        row("amdgcn_cvt_f32_fp8", "i32 #source_byte -> f32", |t, c| machine::from_part(t, c, 8), "Widens one `fp8`.").using(&[v_cvt_f32_fp8]),
        row("amdgcn_cvt_pk_f32_fp8", "i32 #source_high -> f32x2", |t, c| machine::from_part(t, c, 16), "Widens two.").using(&[v_cvt_pk_f32_fp8]),
        instruction("amdgcn_cvt_pk_fp8_f32", "f32 f32 old:i32 #result_high -> i32", &[v_cvt_pk_fp8_f32], "Rounds two to `fp8`."),
        instruction("amdgcn_cvt_sr_fp8_f32", "f32 random:i32 old:i32 #result_byte -> i32", &[v_cvt_sr_fp8_f32], "Rounds one stochastically."),
        row("amdgcn_cvt_f32_bf8", "i32 #source_byte -> f32", |t, c| machine::from_part(t, c, 8), "Widens one `bf8`.").using(&[v_cvt_f32_bf8]),
        row("amdgcn_cvt_pk_f32_bf8", "i32 #source_high -> f32x2", |t, c| machine::from_part(t, c, 16), "Widens two.").using(&[v_cvt_pk_f32_bf8]),
        instruction("amdgcn_cvt_pk_bf8_f32", "f32 f32 old:i32 #result_high -> i32", &[v_cvt_pk_bf8_f32], "Rounds two to `bf8`."),
        instruction("amdgcn_cvt_sr_bf8_f32", "f32 random:i32 old:i32 #result_byte -> i32", &[v_cvt_sr_bf8_f32], "Rounds one stochastically."),
        instruction("amdgcn_cvt_sr_f16_f32", "old:f16x2 f32 random:i32 #result_high -> f16x2", &[v_cvt_sr_f16_f32], "Rounds to `f16` stochastically."),
        instruction("amdgcn_cvt_sr_bf16_f32", "old:i16x2 f32 random:i32 #result_high -> i16x2", &[v_cvt_sr_bf16_f32], "Rounds to `bf16` stochastically."),
        instruction("amdgcn_cvt_scalef32_f32_fp8", "i32 scale:f32 #source_byte -> f32", &[v_cvt_scalef32_f32_fp8], "Widens one `fp8`."),
        instruction("amdgcn_cvt_scalef32_pk_f32_fp8", "i32 scale:f32 #source_high -> f32x2", &[v_cvt_scalef32_pk_f32_fp8], "Widens two `fp8` to `f32`."),
        instruction("amdgcn_cvt_scalef32_pk_f16_fp8", "i32 scale:f32 #source_high -> f16x2", &[v_cvt_scalef32_pk_f16_fp8], "Widens two `fp8` to `f16`."),
        instruction("amdgcn_cvt_scalef32_pk_bf16_fp8", "i32 scale:f32 #source_high -> i16x2", &[v_cvt_scalef32_pk_bf16_fp8], "Widens two `fp8` to `bf16`."),
        instruction("amdgcn_cvt_scalef32_pk_fp8_f32", "old:i16x2 f32 f32 scale:f32 #result_high -> i16x2", &[v_cvt_scalef32_pk_fp8_f32], "Rounds two `f32` to `fp8`."),
        instruction("amdgcn_cvt_scalef32_pk_fp8_f16", "old:i16x2 f16x2 scale:f32 #result_high -> i16x2", &[v_cvt_scalef32_pk_fp8_f16], "Rounds two `f16` to `fp8`."),
        instruction("amdgcn_cvt_scalef32_pk_fp8_bf16", "old:i16x2 i16x2 scale:f32 #result_high -> i16x2", &[v_cvt_scalef32_pk_fp8_bf16], "Rounds two `bf16` to `fp8`."),
        instruction("amdgcn_cvt_scalef32_f32_bf8", "i32 scale:f32 #source_byte -> f32", &[v_cvt_scalef32_f32_bf8], "Widens one `bf8`."),
        instruction("amdgcn_cvt_scalef32_pk_f32_bf8", "i32 scale:f32 #source_high -> f32x2", &[v_cvt_scalef32_pk_f32_bf8], "Widens two `bf8` to `f32`."),
        instruction("amdgcn_cvt_scalef32_pk_f16_bf8", "i32 scale:f32 #source_high -> f16x2", &[v_cvt_scalef32_pk_f16_bf8], "Widens two `bf8` to `f16`."),
        instruction("amdgcn_cvt_scalef32_pk_bf16_bf8", "i32 scale:f32 #source_high -> i16x2", &[v_cvt_scalef32_pk_bf16_bf8], "Widens two `bf8` to `bf16`."),
        instruction("amdgcn_cvt_scalef32_pk_bf8_f32", "old:i16x2 f32 f32 scale:f32 #result_high -> i16x2", &[v_cvt_scalef32_pk_bf8_f32], "Rounds two `f32` to `bf8`."),
        instruction("amdgcn_cvt_scalef32_pk_bf8_f16", "old:i16x2 f16x2 scale:f32 #result_high -> i16x2", &[v_cvt_scalef32_pk_bf8_f16], "Rounds two `f16` to `bf8`."),
        instruction("amdgcn_cvt_scalef32_pk_bf8_bf16", "old:i16x2 i16x2 scale:f32 #result_high -> i16x2", &[v_cvt_scalef32_pk_bf8_bf16], "Rounds two `bf16` to `bf8`."),
        instruction("amdgcn_cvt_scalef32_pk_f32_fp4", "i32 scale:f32 #source_byte -> f32x2", &[v_cvt_scalef32_pk_f32_fp4], "Widens two `fp4` to `f32`."),
        instruction("amdgcn_cvt_scalef32_pk_f16_fp4", "i32 scale:f32 #source_byte -> f16x2", &[v_cvt_scalef32_pk_f16_fp4], "Widens two `fp4` to `f16`."),
        instruction("amdgcn_cvt_scalef32_pk_bf16_fp4", "i32 scale:f32 #source_byte -> i16x2", &[v_cvt_scalef32_pk_bf16_fp4], "Widens two `fp4` to `bf16`."),
        instruction("amdgcn_cvt_scalef32_pk_fp4_f32", "old:i32 f32 f32 scale:f32 #result_byte -> i32", &[v_cvt_scalef32_pk_fp4_f32], "Rounds two `f32` to `fp4`."),
        instruction("amdgcn_cvt_scalef32_pk_fp4_f16", "old:i32 f16x2 scale:f32 #result_byte -> i32", &[v_cvt_scalef32_pk_fp4_f16], "Rounds two `f16` to `fp4`."),
        instruction("amdgcn_cvt_scalef32_pk_fp4_bf16", "old:i32 i16x2 scale:f32 #result_byte -> i32", &[v_cvt_scalef32_pk_fp4_bf16], "Rounds two `bf16` to `fp4`."),
    ]],
};
