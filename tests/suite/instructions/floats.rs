//! Floating-point operations and conversions.

use half::f16;
use wavelift::codegen::ir::{Type, types::*};
use wavelift_testing::Random;

use super::{ANY_NAN, Case, ones, signed, vector};

type Operation = fn(&[f64]) -> f64;
type Comparison = fn(f64, f64) -> bool;

/// Exact in `f64`, or rounded so finely that rounding again to `f32` or `f16` gives the same.
const OPERATIONS: [(&str, usize, Operation); 11] = [
    ("fadd", 2, |v| v[0] + v[1]),
    ("fsub", 2, |v| v[0] - v[1]),
    ("fmul", 2, |v| v[0] * v[1]),
    ("fdiv", 2, |v| v[0] / v[1]),
    ("fmin", 2, |v| {
        if v[0].is_nan() || v[1].is_nan() {
            f64::NAN
        } else {
            std::cmp::min_by(v[0], v[1], f64::total_cmp)
        }
    }),
    ("fmax", 2, |v| {
        if v[0].is_nan() || v[1].is_nan() {
            f64::NAN
        } else {
            std::cmp::max_by(v[0], v[1], f64::total_cmp)
        }
    }),
    ("sqrt", 1, |v| v[0].sqrt()),
    ("ceil", 1, |v| v[0].ceil()),
    ("floor", 1, |v| v[0].floor()),
    ("trunc", 1, |v| v[0].trunc()),
    ("nearest", 1, |v| v[0].round_ties_even()),
];

const COMPARISONS: [(&str, Comparison); 4] = [
    ("ne", |x, y| x != y),
    ("le", |x, y| x <= y),
    ("one", |x, y| x.partial_cmp(&y).is_some_and(|order| order.is_ne())),
    ("ugt", |x, y| x.partial_cmp(&y).is_none_or(|order| order.is_gt())),
];

fn decode(lane: u128, bits: u32) -> f64 {
    match bits {
        16 => f16::from_bits(lane as u16).to_f64(),
        32 => f32::from_bits(lane as u32).into(),
        _ => f64::from_bits(lane as u64),
    }
}

fn encode(number: f64, bits: u32) -> u128 {
    match bits {
        _ if number.is_nan() => ANY_NAN,
        16 => {
            // `half` may round twice, so it is only given numbers that are exact.
            let exponent = ((number.to_bits() >> 52 & 0x7ff) as i32 - 1023).clamp(-14, 16);
            let unit = 2f64.powi(exponent - 10);
            f16::from_f64((number / unit).round_ties_even() * unit).to_bits().into()
        }
        32 => (number as f32).to_bits().into(),
        _ => number.to_bits().into(),
    }
}

/// A lane that is often special, near an integer type's limit, or half way between integers.
pub fn sample(random: &mut Random, ty: Type, any: u128) -> u128 {
    let bits = ty.bits();
    let magnitude = match random.below(8) {
        0 => encode([0.0, f64::INFINITY, f64::NAN, 0.5][random.below(4) as usize], bits),
        1 => {
            encode(2f64.powi([7, 8, 15, 16, 31, 32, 63, 64, 127][random.below(9) as usize]), bits)
                + random.below(3u128)
                - 1
        }
        2 => encode(f64::from(random.below(600)) / 2.0, bits),
        3 => any >> random.below(bits),
        4 | 5 => encode(f64::from(random.below(1 << 30)) * 2f64.powi(random.below(70) - 35), bits),
        _ => any,
    };
    magnitude & ones(bits - 1) | random.below(2u128) << (bits - 1)
}

fn sign_cases(ty: Type, cases: &mut Vec<Case>) {
    let sign = 1 << (ty.lane_bits() - 1);
    cases.push(Case::lanewise("v9 = fneg v0", &[ty], ty, move |v| Some(v[0] ^ sign)));
    cases.push(Case::lanewise("v9 = fabs v0", &[ty], ty, move |v| Some(v[0] & !sign)));
    cases.push(Case::lanewise("v9 = fcopysign v0, v1", &[ty, ty], ty, move |v| {
        Some(v[0] & !sign | v[1] & sign)
    }));
}

fn conversion_cases(ty: Type, integer: Type, cases: &mut Vec<Case>) {
    let (bits, width) = (ty.lane_bits(), integer.lane_bits());
    let (least, most) = (!(ones(width) >> 1) as i128, (ones(width) >> 1) as i128);
    let to_unsigned = move |x: f64| (x as u128).min(ones(width));
    let to_signed = move |x: f64| (x as i128).clamp(least, most) as u128;
    let mut add = |name: &str, from: Type, to: Type, lane: Box<dyn Fn(u128) -> Option<u128>>| {
        cases
            .push(Case::lanewise(format!("v9 = {name}.{to} v0"), &[from], to, move |v| lane(v[0])));
    };
    add("fcvt_to_uint_sat", ty, integer, Box::new(move |x| Some(to_unsigned(decode(x, bits)))));
    add("fcvt_to_sint_sat", ty, integer, Box::new(move |x| Some(to_signed(decode(x, bits)))));
    if !ty.is_vector() {
        let limit = 2f64.powi(width as i32);
        let within = move |x, range: std::ops::Range<f64>| {
            Some(decode(x, bits).trunc()).filter(|whole| range.contains(whole))
        };
        add("fcvt_to_uint", ty, integer, Box::new(move |x| within(x, 0.0..limit).map(to_unsigned)));
        add(
            "fcvt_to_sint",
            ty,
            integer,
            Box::new(move |x| within(x, -limit / 2.0..limit / 2.0).map(to_signed)),
        );
    }
    let nearest = move |magnitude: u128| {
        if bits == 32 { f64::from(magnitude as f32) } else { magnitude as f64 }
    };
    add("fcvt_from_uint", integer, ty, Box::new(move |x| Some(encode(nearest(x), bits))));
    let from_signed = move |x: i128| nearest(x.unsigned_abs()).copysign(x as f64);
    add(
        "fcvt_from_sint",
        integer,
        ty,
        Box::new(move |x| Some(encode(from_signed(signed(x, width)), bits))),
    );
}

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for ty in [F16, F32, F64, vector(F16, 4), vector(F32, 2), vector(F64, 2)] {
        let bits = ty.lane_bits();
        let numbers =
            move |v: &[u128]| v.iter().map(|&lane| decode(lane, bits)).collect::<Vec<_>>();
        for (name, count, op) in OPERATIONS {
            let text = format!("v9 = {name} {}", ["v0", "v1"][..count].join(", "));
            cases.push(Case::lanewise(text, &[ty; 2][..count], ty, move |v| {
                Some(encode(op(&numbers(v)), bits))
            }));
        }
        cases.push(Case::lanewise("v9 = fma v0, v1, v2", &[ty; 3], ty, move |v| {
            let v = numbers(v);
            Some(encode(
                if bits == 32 {
                    (v[0] as f32).mul_add(v[1] as f32, v[2] as f32).into()
                } else {
                    v[0].mul_add(v[1], v[2])
                },
                bits,
            ))
        }));
        for (name, holds) in COMPARISONS {
            let (result, truth) = if ty.is_vector() { (ty.as_int(), ones(bits)) } else { (I8, 1) };
            let lane = move |v: &[u128]| {
                Some(truth * u128::from(holds(decode(v[0], bits), decode(v[1], bits))))
            };
            cases.push(Case::lanewise(format!("v9 = fcmp {name} v0, v1"), &[ty, ty], result, lane));
        }
        sign_cases(ty, &mut cases);
        for integer in [I8, I16, I32, I64, I128]
            .into_iter()
            .filter(|integer| !ty.is_vector() || integer.bits() == bits)
        {
            conversion_cases(ty, vector(integer, ty.lane_count()), &mut cases);
        }
        for to in [F16, F32, F64].into_iter().filter(|&to| !ty.is_vector() && to != ty) {
            let text =
                format!("v9 = {}.{to} v0", if to.bits() > bits { "fpromote" } else { "fdemote" });
            cases.push(Case::lanewise(text, &[ty], to, move |v| {
                Some(encode(decode(v[0], bits), to.bits()))
            }));
        }
    }
    sign_cases(F128, &mut cases);
    cases
}
