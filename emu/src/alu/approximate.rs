//! The transcendental unit, whose results are only close to exact.

use std::f64::consts::TAU;

use wavelift_isa::Feature;

use super::Context;
use super::float::Operation;
use super::format::{Format, ldexp};
use crate::random::mix;

/// The bits of an `f64` significand below those of an `f32`'s.
const BELOW_F32: u64 = (1 << 29) - 1;

pub(super) fn operation(stem: &str) -> Option<Operation> {
    Some(match stem {
        "rcp" | "rcp_iflag" => |x, a, _, _| reciprocal(x, a),
        "rsq" => |x, a, _, _| perturb(x, 1.0 / a.sqrt()),
        "sqrt" => |x, a, _, _| perturb(x, a.sqrt()),
        "exp" | "exp_legacy" => |x, a, _, _| perturb(x, a.exp2()),
        "log" | "log_legacy" => |x, a, _, _| perturb(x, a.log2()),
        // GFX6 and GFX7's variants for graphics give the largest number, or zero, for infinity.
        "rcp_clamp" => |x, a, _, _| finite(x, reciprocal(x, a)),
        "rsq_clamp" => |x, a, _, _| finite(x, perturb(x, 1.0 / a.sqrt())),
        "log_clamp" => |x, a, _, _| finite(x, perturb(x, a.log2())),
        "rcp_legacy" => |x, a, _, _| if a == 0.0 { a } else { reciprocal(x, a) },
        "rsq_legacy" => |x, a, _, _| {
            if a == 0.0 { a } else { perturb(x, 1.0 / a.sqrt()) }
        },
        "sin" => |x, a, _, _| perturb(x, sine(x, a, 0)),
        "cos" => |x, a, _, _| perturb(x, sine(x, a, 1)),
        _ => return None,
    })
}

fn finite(context: &Context, value: f64) -> f64 {
    let largest = context.result.format().largest_value();
    value.clamp(-largest, largest)
}

/// Picks one of the two numbers of 24 significant bits that bracket the exact result. That is the
/// published accuracy of the `f32` instructions, and of the `f64` ones too; `f16` results are
/// correctly rounded. Like the hardware's, the choice is the same for the same input.
fn perturb(context: &Context, exact: f64) -> f64 {
    let bits = exact.to_bits();
    if context.result.bits() == 16 || !exact.is_normal() || bits & BELOW_F32 == 0 {
        return exact;
    }
    let outward = mix(bits << 1 ^ context.seed) & 1;
    f64::from_bits((bits & !BELOW_F32) + outward * (BELOW_F32 + 1))
}

/// Newton's iteration cannot correct an estimate for a significand of nearly all ones, whose
/// reciprocal lies next to a tie. The division sequence that AMD specifies as correctly rounded
/// therefore needs the nearest result there.
fn reciprocal(context: &Context, a: f64) -> f64 {
    let top_of_fraction = a.to_bits() >> 29 & ((1 << 23) - 1);
    if top_of_fraction == (1 << 23) - 1 { 1.0 / a } else { perturb(context, 1.0 / a) }
}

/// The sine of an angle in turns, plus some quarter turns. Exact at each quarter turn.
fn sine(context: &Context, turns: f64, quarters: i64) -> f64 {
    let out_of_range = context.target.has(Feature::TrigReducedRange) && turns.abs() > 256.0;
    let turns = if out_of_range && turns.is_finite() { 0.0 } else { turns % 1.0 };
    let nearest = (turns * 4.0).round();
    let rest = if nearest == 0.0 { turns } else { turns - nearest / 4.0 } * TAU;
    match (nearest as i64 + quarters) & 3 {
        0 => rest.sin(),
        1 => rest.cos(),
        2 => 0.0 - rest.sin(),
        _ => -rest.cos(),
    }
}

/// The first 1,201 bits of the fraction of 2/π.
#[rustfmt::skip]
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
    0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000,
];

/// `v_trig_preop_f64`: 53 bits of 2/π, starting at the first that matters for reducing `angle`.
pub(super) fn two_over_pi_segment(angle: f64, segment: u32) -> f64 {
    let exponent = Format::F64.exponent_field(angle);
    let skipped = 53 * (segment & 31) as i32 + (exponent - 1077).max(0);
    let word = |index: i32| u128::from(TWO_OVER_PI.get(index as usize).copied().unwrap_or(0));
    let window = (word(skipped / 64) << 64 | word(skipped / 64 + 1)) << (skipped % 64);
    let boost = if exponent >= 1968 { 128 } else { 0 };
    ldexp((window >> (128 - 53)) as f64, boost - 53 - skipped)
}
