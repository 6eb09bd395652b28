//! Intrinsics that compute within one lane.

use std::f64::consts::TAU;

use wavelift::Target;

use crate::case::{Call, Case, Type, make_some_uniform};
use crate::number::{BF16, F16, F32, F64, Float, field, insert, join, mask, signed};

type Definition = fn(&[u128]) -> u128;

fn single(bits: u128) -> f64 {
    F32.decode(bits)
}

fn differences(a: u128, b: u128, bits: u32, skip_zeros: bool) -> u128 {
    let pairs = (0..32 / u128::from(bits)).map(|at| (field(a, bits, at), field(b, bits, at)));
    pairs.filter(|&(_, b)| !skip_zeros || b != 0).map(|(a, b)| a.abs_diff(b)).sum()
}

fn quad_differences(a: &[u128], bits: u32, skip_zeros: bool) -> u128 {
    join(
        bits,
        (0..4).map(|at| differences(a[0] >> (8 * at), a[1], 8, skip_zeros) + field(a[2], bits, at)),
    )
}

fn integer_dot([a, b, c]: [u128; 3], bits: u32, signs: [bool; 3], clamp: u128) -> u128 {
    let read = |value, bits, is_signed| {
        if is_signed { signed(value, bits) } else { (value & mask(bits)) as i128 }
    };
    let product =
        |at| read(field(a, bits, at), bits, signs[0]) * read(field(b, bits, at), bits, signs[1]);
    let sum = (0..32 / u128::from(bits)).map(product).sum::<i128>() + read(c, 32, signs[2]);
    let least = if signs[2] { i32::MIN.into() } else { 0 };
    (if clamp != 0 { sum.clamp(least, least + i128::from(u32::MAX)) } else { sum }) as u128
}

fn float_dot(a: &[u128], [left, right, sum]: [Float; 3]) -> u128 {
    let product = |at| {
        left.decode(field(a[0], left.bits(), at)) * right.decode(field(a[1], right.bits(), at))
    };
    sum.encode((0..32 / u128::from(left.bits())).map(product).sum::<f64>() + sum.decode(a[2]))
}

fn permute(a: &[u128]) -> u128 {
    let pair = a[0] << 32 | a[1];
    join(
        8,
        (0..4).map(|at| match field(a[2], 8, at) {
            byte @ 0..8 => field(pair, 8, byte),
            half @ 8..12 => (pair >> (16 * (half - 8) + 15) & 1) * 0xff,
            12 => 0,
            _ => 0xff,
        }),
    )
}

fn towards_zero(format: Float, value: f64) -> u128 {
    format.encode((value / format.ulp(value)).trunc() * format.ulp(value))
}

#[rustfmt::skip]
const ROWS: &[(&str, &str, Definition)] = &[
    ("ubfe", "i32 i32 i32 -> i32", |a| a[0] >> (a[1] & 31) & ((1 << (a[2] & 31)) - 1)),
    ("sbfe", "i32 i32%16 i32%17 -> i32", |a| if a[2] == 0 { 0 } else { signed(a[0] >> a[1], a[2] as u32) as u128 }),
    ("alignbit", "i32 i32 i32 -> i32", |a| (a[0] << 32 | a[1]) >> (a[2] & 31)),
    ("alignbyte", "i32 i32 i32%4 -> i32", |a| (a[0] << 32 | a[1]) >> (8 * a[2])),
    ("perm", "i32 i32 i32 -> i32", permute),
    ("bitop3", "i32 i32 i32 i32=202 -> i32", |a| a[0] & a[1] | !a[0] & a[2]),
    ("sffbh", "i32 -> i32", |a| match a[0] as u32 ^ (a[0] as i32 >> 31) as u32 { 0 => u128::MAX, rest => rest.leading_zeros().into() }),
    ("mul_u24", "i32 i32 -> i32", |a| (a[0] & mask(24)) * (a[1] & mask(24))),
    ("mul_i24", "i32 i32 -> i32", |a| (signed(a[0], 24) * signed(a[1], 24)) as u128),
    ("mulhi_u24", "i32 i32 -> i32", |a| ((a[0] & mask(24)) * (a[1] & mask(24))) >> 32),
    ("mulhi_i24", "i32 i32 -> i32", |a| ((signed(a[0], 24) * signed(a[1], 24)) >> 32) as u128),
    ("lerp", "i32 i32 i32 -> i32", |a| join(8, (0..4).map(|at| (field(a[0], 8, at) + field(a[1], 8, at) + (field(a[2], 8, at) & 1)) / 2))),
    ("sad_u8", "i32 i32 i32 -> i32", |a| differences(a[0], a[1], 8, false) + a[2]),
    ("sad_hi_u8", "i32 i32 i32 -> i32", |a| (differences(a[0], a[1], 8, false) << 16) + a[2]),
    ("sad_u16", "i32 i32 i32 -> i32", |a| differences(a[0], a[1], 16, false) + a[2]),
    ("msad_u8", "i32 i32 i32 -> i32", |a| differences(a[0], a[1], 8, true) + a[2]),
    ("qsad_pk_u16_u8", "i64 i32 i64 -> i64", |a| quad_differences(a, 16, false)),
    ("mqsad_pk_u16_u8", "i64 i32 i64 -> i64", |a| quad_differences(a, 16, true)),
    ("mqsad_u32_u8", "i64 i32 i32x4 -> i32x4", |a| quad_differences(a, 32, true)),
    ("sdot2", "i16x2 i16x2 i32 bool=1 -> i32", |a| integer_dot([a[0], a[1], a[2]], 16, [true; 3], a[3])),
    ("udot2", "i16x2 i16x2 i32 bool=0 -> i32", |a| integer_dot([a[0], a[1], a[2]], 16, [false; 3], a[3])),
    ("sdot4", "i32 i32 i32 bool=0 -> i32", |a| integer_dot([a[0], a[1], a[2]], 8, [true; 3], a[3])),
    ("udot4", "i32 i32 i32 bool=1 -> i32", |a| integer_dot([a[0], a[1], a[2]], 8, [false; 3], a[3])),
    ("sdot8", "i32 i32 i32 bool=1 -> i32", |a| integer_dot([a[0], a[1], a[2]], 4, [true; 3], a[3])),
    ("udot8", "i32 i32 i32 bool=0 -> i32", |a| integer_dot([a[0], a[1], a[2]], 4, [false; 3], a[3])),
    ("sudot4", "bool=1 i32 bool=0 i32 i32 bool=1 -> i32", |a| integer_dot([a[1], a[3], a[4]], 8, [true, false, true], a[5])),
    ("sudot8", "bool=0 i32 bool=1 i32 i32 bool=0 -> i32", |a| integer_dot([a[1], a[3], a[4]], 4, [false, true, true], a[5])),
    ("fdot2", "f16x2~ f16x2~ f32~ bool=0 -> f32", |a| float_dot(a, [F16, F16, F32])),
    ("fdot2_f16_f16", "f16x2~ f16x2~ f16~ -> f16", |a| float_dot(a, [F16; 3])),
    ("fdot2_f32_bf16", "bf16x2~ bf16x2~ f32~ bool=0 -> f32", |a| float_dot(a, [BF16, BF16, F32])),
    ("fdot2_bf16_bf16", "bf16x2~ bf16x2~ bf16~ -> bf16", |a| float_dot(a, [BF16; 3])),
    ("fmul_legacy", "f32 f32 -> f32", |a| F32.encode(if single(a[0]) == 0.0 || single(a[1]) == 0.0 { 0.0 } else { single(a[0]) * single(a[1]) })),
    ("fma_legacy", "f32~ f32~ f32~ -> f32", |a| F32.encode(single(a[0]) * single(a[1]) + single(a[2]))),
    ("fmad_ftz", "f32+ f32+ f32+ -> f32", |a| F32.encode(single(F32.encode(single(a[0]) * single(a[1]))) + single(a[2]))),
    ("div_scale", "f32+ f32+ bool=1 -> f32 bool", |a| a[0]),
    ("div_scale", "f32+ f32+ bool=0 -> f32 bool", |a| a[1]),
    ("div_fmas", "f32~ f32~ f32~ bool=0 -> f32", |a| F32.encode(single(a[0]) * single(a[1]) + single(a[2]))),
    ("div_fixup", "f32+ f32~ f32+ -> f32", |a| F32.encode(single(a[0]).copysign(single(a[1])))),
    ("trig_preop", "f64+ i32=0 -> f64", |_| F64.encode(std::f64::consts::FRAC_2_PI) - 1),
    ("cvt_pkrtz", "f32+ f32+ -> f16x2", |a| join(16, a.iter().map(|&x| towards_zero(F16, single(x))))),
    ("cvt_pknorm_i16", "f32~ f32+ -> i16x2", |a| join(16, a.iter().map(|&x| (single(x).clamp(-1.0, 1.0) * 32767.0).round_ties_even() as i128 as u128))),
    ("cvt_pknorm_u16", "f32~ f32+ -> i16x2", |a| join(16, a.iter().map(|&x| (single(x).clamp(0.0, 1.0) * 65535.0).round_ties_even() as u128))),
    ("cvt_pk_i16", "i32 i32 -> i16x2", |a| join(16, a.iter().map(|&x| signed(x, 32).clamp(-32768, 32767) as u128))),
    ("cvt_pk_u16", "i32 i32 -> i16x2", |a| join(16, a.iter().map(|&x| x.min(65535)))),
    ("cvt_pk_u8_f32", "f32~ i32%4 i32 -> i32", |a| insert(a[2], 8, a[1], single(a[0]).round_ties_even() as u128)),
    ("cvt_off_f32_i4", "i32 -> f32", |a| F32.encode(signed(a[0], 4) as f64 / 16.0)),
    ("cvt_sr_f16_f32", "f16x2~ f32+ i32=0 bool=1 -> f16x2", |a| insert(a[0], 16, 1, towards_zero(F16, single(a[1])))),
    ("cvt_sr_bf16_f32", "bf16x2~ f32+ i32=0 bool=0 -> bf16x2", |a| insert(a[0], 16, 0, towards_zero(BF16, single(a[1])))),
];

fn frexp(x: f64) -> (f64, i32) {
    if x == 0.0 || !x.is_finite() {
        return (x, 0);
    }
    let (scaled, bias) = if x.is_normal() { (x, 1022) } else { (x * 2f64.powi(64), 1086) };
    (
        f64::from_bits(scaled.to_bits() & !(0x7ff << 52) | 1022 << 52),
        (scaled.to_bits() >> 52 & 0x7ff) as i32 - bias,
    )
}

fn is_in_class(format: Float, bits: u128, classes: u128) -> u128 {
    let x = format.decode(bits);
    let size = [x != 0.0, x.abs() >= 2f64.powi(1 - format.bias), x.is_infinite()]
        .into_iter()
        .filter(|&holds| holds)
        .count();
    let class = match x.is_nan() {
        true => (bits >> (format.fraction - 1) & 1) as usize,
        false if x.is_sign_negative() => 5 - size,
        false => 6 + size,
    };
    classes >> class & 1
}

/// The lesser or greater, ignoring NaN, with -0 below +0.
pub fn extreme(a: f64, b: f64, greater: bool) -> f64 {
    if a.is_nan() || !b.is_nan() && a.total_cmp(&b).is_lt() == greater { b } else { a }
}

/// Applies `define` to each lane of arguments and a result that all have the lanes of `ty`.
pub fn on_floats(name: &str, signature: &str, ty: &str, define: impl Fn(&[f64]) -> f64) -> Case {
    let call = Call::new(name, &signature.replace('T', ty));
    let (ty, format) = (Type::parse(ty), Type::parse(ty).float().unwrap());
    let lane = |args: &[u128], at| {
        args.iter().map(|&arg| format.decode(field(arg, format.bits(), at))).collect::<Vec<_>>()
    };
    call.maps(|args| {
        join(format.bits(), (0..ty.lanes.into()).map(|at| format.encode(define(&lane(args, at)))))
    })
}

fn of_each_format(cases: &mut Vec<Case>) {
    for (ty, format) in [("f16", F16), ("f32", F32), ("f64", F64)] {
        let call = |name: &str, signature: &str| Call::new(name, &signature.replace('T', ty));
        let estimate = |name, define: fn(f64) -> f64| {
            on_floats(name, "T+ -> T", ty, |x| define(x[0])).within(if format == F64 {
                2f64.powi(29)
            } else {
                1.0
            })
        };
        let exponent = if format == F16 { "T+ -> i16" } else { "T+ -> i32" };
        let scaled = |a: &[u128]| {
            format.decode(a[0])
                * 2f64.powi(a[1] as i32 / 2)
                * 2f64.powi(a[1] as i32 - a[1] as i32 / 2)
        };
        cases.extend([
            estimate("%amdgcn_rcp", f64::recip),
            estimate("%amdgcn_rsq", |x| x.sqrt().recip()),
            estimate("%amdgcn_sqrt", f64::sqrt),
            on_floats("%amdgcn_fract", "T~ -> T", ty, |x| x[0] - x[0].floor()),
            on_floats("%amdgcn_frexp_mant", "T+ -> T", ty, |x| frexp(x[0]).0),
            call("%amdgcn_frexp_exp", exponent).maps(|a| frexp(format.decode(a[0])).1 as u128),
            call("%amdgcn_class", "T i32%1024 -> bool").maps(|a| is_in_class(format, a[0], a[1])),
            call("%gpu_is_fpclass", "T i32%1024 -> bool").maps(|a| is_in_class(format, a[0], a[1])),
            call("%gpu_is_fpclass", "T i32=1 -> bool")
                .with(0, |item| {
                    format.encode(f64::INFINITY) + ((item as u128) << (format.fraction - 6))
                })
                .maps(|a| is_in_class(format, a[0], 1)),
            call("%gpu_frexp", "T -> T i32").maps(|a| {
                join(
                    64,
                    [
                        format.encode(frexp(format.decode(a[0])).0),
                        frexp(format.decode(a[0])).1 as u128,
                    ],
                )
            }),
            call("%gpu_ldexp", "T i32%300 -> T").maps(|a| format.encode(scaled(a))),
            call("%gpu_ldexp", "T~ i32 -> T")
                .with(1, |item| (item as i128 * -5) as u128)
                .maps(|a| format.encode(scaled(a))),
        ]);
        if format != F64 {
            cases.extend([
                estimate("%amdgcn_exp2", f64::exp2),
                estimate("%amdgcn_log", f64::log2),
                call("%amdgcn_sin", "T -> T")
                    .with(0, |item| format.encode(item as f64 / 256.0))
                    .maps(|a| format.encode((format.decode(a[0]) * TAU).sin()))
                    .within(1.0),
                call("%amdgcn_cos", "T -> T")
                    .with(0, |item| format.encode(item as f64 / 256.0))
                    .maps(|a| format.encode((format.decode(a[0]) * TAU).cos()))
                    .within(1.0),
                on_floats("%amdgcn_fmed3", "T~ T~ T~ -> T", ty, |x| {
                    x[0].min(x[1]).max(x[0].max(x[1]).min(x[2]))
                }),
            ]);
        }
    }
    for ty in ["f16", "f32", "f64", "f16x4", "f32x2"] {
        cases.extend([
            on_floats("%gpu_minnum", "T T -> T", ty, |x| extreme(x[0], x[1], false)),
            on_floats("%gpu_maxnum", "T T -> T", ty, |x| extreme(x[0], x[1], true)),
            on_floats("%gpu_canonicalize", "T -> T", ty, |x| x[0]),
            on_floats("%gpu_exp", "T+ -> T", ty, |x| x[0].exp()).within(3.0),
        ]);
    }
}

/// Conversions and dot products of the 8- and 4-bit formats, on numbers that they all hold.
fn of_tiny_formats(cases: &mut Vec<Case>, target: Target) {
    let format = |name| Float::named(name, target.processor().to_string() == "gfx942").unwrap();
    let codes = |tiny: Float| {
        move |item: usize| {
            join(
                tiny.bits(),
                (0..8).map(|at| {
                    tiny.encode([0.5, -1.5, 3.0, 0.0, -6.0, 1.0, 4.0][(item + at * at) % 7])
                }),
            ) & mask(32)
        }
    };
    for name in ["fp8", "bf8", "fp4"] {
        let (tiny, bits) = (format(name), format(name).bits());
        let call = |pattern: &str, signature: &str| {
            Call::new(&format!("%amdgcn_{}", pattern.replace('*', name)), signature)
        };
        let widen = |packed, at| tiny.decode(field(packed, bits, at));
        let (pair, part, choose) =
            if bits == 8 { ("i16x2", 1, "bool=1") } else { ("i32", 2, "i32=2") };
        for (wide_name, wide) in [("f32", F32), ("f16", F16), ("bf16", BF16)] {
            let widening = call(
                &format!("cvt_scalef32_pk_{wide_name}_*"),
                &format!("i32 f32=4 {choose} -> {wide_name}x2"),
            );
            cases.push(widening.with(0, codes(tiny)).maps(|a| {
                join(wide.bits(), (0..2).map(|at| wide.encode(4.0 * widen(a[0], 2 * part + at))))
            }));
            let sources = if wide == F32 { "f32~ f32~".into() } else { format!("{wide_name}x2~") };
            cases.push(
                call(
                    &format!("cvt_scalef32_pk_*_{wide_name}"),
                    &format!("{pair} {sources} f32=1 {choose} -> {pair}"),
                )
                .maps(|a| {
                    let sources = if wide == F32 { a[1] | a[2] << 32 } else { a[1] };
                    let narrowed = |at| {
                        tiny.encode(wide.decode(field(sources, wide.bits(), at)).abs())
                            | (field(sources, wide.bits(), at) >> (wide.bits() - 1)) << (bits - 1)
                    };
                    insert(a[0], 2 * bits, part, join(bits, (0..2).map(narrowed)))
                }),
            );
        }
        if bits == 4 {
            continue;
        }
        for byte in 0..4 {
            cases.extend([
                call("cvt_f32_*", &format!("i32 i32={byte} -> f32"))
                    .with(0, codes(tiny))
                    .maps(|a| F32.encode(widen(a[0], byte))),
                call("cvt_scalef32_f32_*", &format!("i32 f32=2 i32={byte} -> f32"))
                    .with(0, codes(tiny))
                    .maps(|a| F32.encode(2.0 * widen(a[0], byte))),
                call("cvt_sr_*_f32", &format!("f32+ i32=0 i32 i32={byte} -> i32"))
                    .maps(|a| insert(a[2], 8, byte, towards_zero(tiny, single(a[0])))),
            ]);
        }
        for half in 0..2 {
            cases.extend([
                call("cvt_pk_f32_*", &format!("i32 bool={half} -> f32x2"))
                    .with(0, codes(tiny))
                    .maps(|a| join(32, (0..2).map(|at| F32.encode(widen(a[0], 2 * half + at))))),
                call("cvt_pk_*_f32", &format!("f32+ f32~ i32 bool={half} -> i32")).maps(|a| {
                    insert(a[2], 16, half, join(8, a[..2].iter().map(|&x| tiny.encode(single(x)))))
                }),
            ]);
        }
        for other in ["fp8", "bf8"] {
            let dot = call(&format!("dot4_f32_*_{other}"), "i32 i32 f32~ -> f32")
                .with(0, codes(tiny))
                .with(1, codes(format(other)));
            cases.push(dot.maps(|a| float_dot(a, [tiny, format(other), F32])));
        }
    }
}

pub fn cases(target: Target) -> Vec<Case> {
    let mut cases: Vec<_> = ROWS
        .iter()
        .map(|(name, signature, define)| {
            Call::new(&format!("%amdgcn_{name}"), signature).maps(define)
        })
        .collect();
    cases.push(Call::new("%gpu_f32_to_bf16", "f32 -> bf16").maps(|a| BF16.encode(single(a[0]))));
    cases
        .push(Call::new("%gpu_bf16_to_f32", "bf16 -> f32").maps(|a| F32.encode(BF16.decode(a[0]))));
    of_each_format(&mut cases);
    of_tiny_formats(&mut cases, target);
    make_some_uniform(&mut cases, target);
    cases
}
