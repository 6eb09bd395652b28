//! Integer operations within a lane.

use wavelift::codegen::ir::{Type, types::*};

use super::{Case, ones, signed, vector};

const SCALARS: [Type; 5] = [I8, I16, I32, I64, I128];

type Unary = fn(u128, u32) -> u128;
type Binary = fn(u128, u128, u32) -> u128;
type Checked = fn(u128, u128, u32) -> Option<u128>;

fn leading_zeros(x: u128, bits: u32) -> u128 {
    (x.leading_zeros() + bits - 128).into()
}

fn rotate_left(x: u128, count: u32, bits: u32) -> u128 {
    x << count | x >> ((bits - count) % bits)
}

/// The high half of a product, by doubling and adding in twice the width.
fn high_product(x: u128, y: u128, bits: u32, is_signed: bool) -> u128 {
    let extend = |x| {
        if is_signed { (signed(x, bits) as u128, (signed(x, bits) >> 127) as u128) } else { (x, 0) }
    };
    let (x, y) = (extend(x), extend(y));
    let (mut low, mut high) = (0u128, 0u128);
    for bit in (0..256).rev() {
        (low, high) = (low << 1, high << 1 | low >> 127);
        if (if bit < 128 { y.0 } else { y.1 }) >> (bit % 128) & 1 == 1 {
            let (sum, carry) = low.overflowing_add(x.0);
            (low, high) = (sum, high.wrapping_add(x.1).wrapping_add(carry.into()));
        }
    }
    (if bits == 128 { high } else { low >> bits }) & ones(bits)
}

fn clamp_signed(x: i128, bits: u32) -> u128 {
    let most = (ones(bits) >> 1) as i128;
    x.clamp(!most, most) as u128
}

const UNARY: [(&str, Unary); 8] = [
    ("ineg", |x, _| x.wrapping_neg()),
    ("iabs", |x, n| signed(x, n).unsigned_abs()),
    ("bnot", |x, _| !x),
    ("popcnt", |x, _| x.count_ones().into()),
    ("clz", leading_zeros),
    ("cls", |x, n| leading_zeros(if signed(x, n) < 0 { !x & ones(n) } else { x }, n) - 1),
    ("ctz", |x, n| x.trailing_zeros().min(n).into()),
    ("bitrev", |x, n| x.reverse_bits() >> (128 - n)),
];

/// The entries of [`UNARY`] that vectors have too.
const VECTOR_UNARY: usize = 4;

const BINARY: [(&str, Binary); 12] = [
    ("iadd", |x, y, _| x.wrapping_add(y)),
    ("isub", |x, y, _| x.wrapping_sub(y)),
    ("imul", |x, y, _| x.wrapping_mul(y)),
    ("umulhi", |x, y, n| high_product(x, y, n, false)),
    ("smulhi", |x, y, n| high_product(x, y, n, true)),
    ("band", |x, y, _| x & y),
    ("bor", |x, y, _| x | y),
    ("bxor", |x, y, _| x ^ y),
    ("umin", |x, y, _| x.min(y)),
    ("umax", |x, y, _| x.max(y)),
    ("smin", |x, y, n| signed(x, n).min(signed(y, n)) as u128),
    ("smax", |x, y, n| signed(x, n).max(signed(y, n)) as u128),
];

const VECTOR_BINARY: [(&str, Binary); 5] = [
    ("uadd_sat", |x, y, n| x.saturating_add(y).min(ones(n))),
    ("usub_sat", |x, y, _| x.saturating_sub(y)),
    ("sadd_sat", |x, y, n| clamp_signed(signed(x, n).saturating_add(signed(y, n)), n)),
    ("ssub_sat", |x, y, n| clamp_signed(signed(x, n).saturating_sub(signed(y, n)), n)),
    ("avg_round", |x, y, _| x / 2 + y / 2 + ((x | y) & 1)),
];

const SHIFTS: [(&str, Binary); 5] = [
    ("ishl", |x, count, _| x << count),
    ("ushr", |x, count, _| x >> count),
    ("sshr", |x, count, n| (signed(x, n) >> count) as u128),
    ("rotl", |x, count, n| rotate_left(x, count as u32, n)),
    ("rotr", |x, count, n| rotate_left(x, (n - count as u32) % n, n)),
];

const DIVISIONS: [(&str, Checked); 4] = [
    ("udiv", |x, y, _| x.checked_div(y)),
    ("urem", |x, y, _| x.checked_rem(y)),
    ("sdiv", |x, y, n| {
        signed(x, n)
            .checked_div(signed(y, n))
            .filter(|&q| signed(q as u128, n) == q)
            .map(|q| q as u128)
    }),
    ("srem", |x, y, n| (y != 0).then(|| signed(x, n).wrapping_rem(signed(y, n)) as u128)),
];

const COMPARISONS: [(&str, Binary); 6] = [
    ("eq", |x, y, _| (x == y).into()),
    ("ne", |x, y, _| (x != y).into()),
    ("ult", |x, y, _| (x < y).into()),
    ("uge", |x, y, _| (x >= y).into()),
    ("sgt", |x, y, n| (signed(x, n) > signed(y, n)).into()),
    ("sle", |x, y, n| (signed(x, n) <= signed(y, n)).into()),
];

/// Whether `x + y + carry`, or `x - y - carry`, leaves the type's range.
fn overflows(x: u128, y: u128, carry: u128, bits: u32, is_signed: bool, subtract: bool) -> bool {
    // Quarters cannot overflow, and the sum's quarter is in range only if the sum is.
    let quarter = |x| {
        if is_signed { signed(x, bits) >> 2 } else { (x >> 2) as i128 }
    };
    let (sign, low) = (if subtract { -1 } else { 1 }, |x: u128| (x & 3) as i128);
    let sum = quarter(x) + sign * quarter(y) + ((low(x) + sign * (low(y) + carry as i128)) >> 2);
    let range = if is_signed { -(1 << (bits - 3))..1 << (bits - 3) } else { 0..1 << (bits - 2) };
    !range.contains(&sum)
}

fn overflow_cases(ty: Type, cases: &mut Vec<Case>) {
    let bits = ty.bits();
    for (prefix, is_signed) in [("u", false), ("s", true)] {
        for (name, suffix, subtract) in [("add", "cin", false), ("sub", "bin", true)] {
            let text = format!("v8, v9 = {prefix}{name}_overflow v0, v1");
            cases.push(Case::lanewise(text, &[ty, ty], I8, move |v| {
                Some(overflows(v[0], v[1], 0, bits, is_signed, subtract).into())
            }));
            // The flag inverts the result, so that one case checks both.
            let text = format!(
                "v6, v7 = {prefix}{name}_overflow_{suffix} v0, v1, v2\nv8 = bmask.{ty} v7\nv9 = bxor v6, v8"
            );
            cases.push(Case::lanewise(text, &[ty, ty, I8], ty, move |v| {
                let carry = u128::from(v[2] != 0);
                let operand = v[1].wrapping_add(carry);
                let result =
                    if subtract { v[0].wrapping_sub(operand) } else { v[0].wrapping_add(operand) };
                Some(if overflows(v[0], v[1], carry, bits, is_signed, subtract) {
                    !result
                } else {
                    result
                })
            }));
        }
        if bits <= 64 {
            cases.push(Case::lanewise(
                format!("v8, v9 = {prefix}mul_overflow v0, v1"),
                &[ty, ty],
                I8,
                move |v| {
                    let product = signed(v[0], bits) * signed(v[1], bits);
                    Some(
                        if is_signed {
                            signed(product as u128, bits) != product
                        } else {
                            v[0] * v[1] > ones(bits)
                        }
                        .into(),
                    )
                },
            ));
        }
    }
}

fn scalar_cases(ty: Type, cases: &mut Vec<Case>) {
    let bits = ty.bits();
    for (name, op) in DIVISIONS {
        cases.push(Case::lanewise(format!("v9 = {name} v0, v1"), &[ty, ty], ty, move |v| {
            op(v[0], v[1], bits)
        }));
    }
    if bits > 8 {
        cases.push(Case::lanewise("v9 = bswap v0", &[ty], ty, move |v| {
            Some(v[0].swap_bytes() >> (128 - bits))
        }));
    }
    for to in SCALARS {
        if to.bits() > bits {
            // The addition leaves junk above a narrow operand.
            let text = |name| format!("v9 = {name}.{to} v8");
            let doubled = move |v: &[u128]| v[0] << 1 & ones(bits);
            cases.push(Case::lanewise(
                format!("v8 = iadd v0, v0\n{}", text("uextend")),
                &[ty],
                to,
                move |v| Some(doubled(v)),
            ));
            cases.push(Case::lanewise(
                format!("v8 = iadd v0, v0\n{}", text("sextend")),
                &[ty],
                to,
                move |v| Some(signed(doubled(v), bits) as u128),
            ));
        } else if to != ty {
            cases.push(Case::lanewise(format!("v9 = ireduce.{to} v0"), &[ty], to, |v| Some(v[0])));
        }
    }
    overflow_cases(ty, cases);
}

pub fn cases() -> Vec<Case> {
    let vectors = [
        vector(I8, 2),
        vector(I8, 8),
        vector(I16, 4),
        vector(I32, 2),
        vector(I64, 2),
        vector(I128, 2),
    ];
    let mut cases = Vec::new();
    for (index, ty) in SCALARS.into_iter().chain(vectors).enumerate() {
        let bits = ty.lane_bits();
        for &(name, op) in &UNARY[..if ty.is_vector() { VECTOR_UNARY } else { UNARY.len() }] {
            cases.push(Case::lanewise(format!("v9 = {name} v0"), &[ty], ty, move |v| {
                Some(op(v[0], bits))
            }));
        }
        for (name, op) in
            BINARY.into_iter().chain(VECTOR_BINARY.into_iter().filter(|_| ty.is_vector()))
        {
            cases.push(Case::lanewise(format!("v9 = {name} v0, v1"), &[ty, ty], ty, move |v| {
                Some(op(v[0], v[1], bits))
            }));
        }
        for ((name, op), &count) in SHIFTS.into_iter().zip(SCALARS.iter().cycle().skip(index)) {
            let lane = move |v: &[u128]| Some(op(v[0], v[1] % u128::from(bits), bits));
            cases.push(Case::lanewise(format!("v9 = {name} v0, v1"), &[ty, count], ty, lane));
        }
        for (name, op) in COMPARISONS {
            let (result, truth) = if ty.is_vector() { (ty, ones(bits)) } else { (I8, 1) };
            cases.push(Case::lanewise(
                format!("v9 = icmp {name} v0, v1"),
                &[ty, ty],
                result,
                move |v| Some(truth * op(v[0], v[1], bits)),
            ));
        }
        cases.push(Case::lanewise("v9 = bitselect v0, v1, v2", &[ty; 3], ty, |v| {
            Some(v[0] & v[1] | !v[0] & v[2])
        }));
        let chooser = SCALARS[index % SCALARS.len()];
        cases.push(Case::lanewise("v9 = select v2, v0, v1", &[ty, ty, chooser], ty, |v| {
            Some(v[usize::from(v[2] == 0)])
        }));
        if !ty.is_vector() {
            scalar_cases(ty, &mut cases);
        }
    }
    cases
}
