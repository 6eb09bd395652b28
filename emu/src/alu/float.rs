//! Floating-point operations.

use wavelift_isa::Feature;

use super::format::{Format, Rounding, frexp, is_signalling, ldexp, quiet, sticky_sum};
use super::{Context, Denormals, Function, Mnemonic, Number, Semantics, approximate, divide};

pub(super) type Operation = fn(&Context, f64, f64, f64) -> f64;

pub(super) fn semantics(mnemonic: &Mnemonic) -> Option<Semantics> {
    // `v_s_rcp_f32` is `v_rcp_f32` with a scalar result.
    let stem = mnemonic.stem.strip_prefix("s_").unwrap_or(mnemonic.stem);
    let approximate = approximate::operation(stem);
    let operation = approximate.or_else(|| arithmetic(stem)).or_else(|| selection(stem))?;
    let semantics = Semantics::typed(mnemonic, Function::Float(operation))?;
    let flushing = Semantics { denormals: Denormals::FlushF32, ..semantics };
    Some(match stem {
        "ldexp" if semantics.result.bits() == 16 => semantics.with_source(1, Number::Signed(16)),
        "ldexp" => semantics.with_source(1, Number::I32),
        "trig_preop" => semantics.with_source(1, Number::U32),
        "div_scale" => Semantics { function: Function::DivideScale, ..semantics },
        "sin" | "cos" => semantics,
        _ if approximate.is_some() || stem.starts_with("mad_mix") => flushing,
        _ if stem.starts_with("mad") || stem.starts_with("mac") => {
            Semantics { denormals: Denormals::Flush, ..semantics }
        }
        _ => semantics,
    })
}

/// A sum that rounds correctly to the result's format.
#[inline]
fn add(context: &Context, a: f64, b: f64) -> f64 {
    let format = context.result.format();
    let sum = if format.bits() == 64 { a + b } else { sticky_sum(a, b) };
    // Terms that cancel give -0 when rounding down.
    if sum == 0.0 && context.mode.rounding(format) == Rounding::Down { -(-a - b) } else { sum }
}

/// A fused multiply-add. The product of two narrow floats is exact in `f64`.
#[inline]
pub(super) fn fma(context: &Context, a: f64, b: f64, c: f64) -> f64 {
    if context.result.bits() == 64 { a.mul_add(b, c) } else { add(context, a * b, c) }
}

/// An unfused multiply-add, which rounds and flushes its product.
fn mad(context: &Context, product: f64, c: f64) -> f64 {
    let format = context.result.format();
    add(context, format.flush(format.round(product)), c)
}

/// Direct3D 9's product, in which zero times anything is zero.
fn legacy_product(a: f64, b: f64) -> f64 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
}

fn arithmetic(stem: &str) -> Option<Operation> {
    Some(match stem {
        "add" => |x, a, b, _| add(x, a, b),
        "sub" => |x, a, b, _| add(x, a, -b),
        "subrev" => |x, a, b, _| add(x, b, -a),
        "mul" => |_, a, b, _| a * b,
        "fma" | "fmac" | "fmaak" | "fmamk" | "fma_legacy" => fma,
        "mad" | "mac" | "madak" | "madmk" => |x, a, b, c| mad(x, a * b, c),
        "mul_dx9_zero" => |_, a, b, _| legacy_product(a, b),
        "fma_dx9_zero" | "fmac_dx9_zero" => |x, a, b, c| add(x, legacy_product(a, b), c),
        "mad_legacy" | "mac_legacy" => |x, a, b, c| {
            // The 16-bit instruction of this name is only the older encoding of `v_mad_f16`.
            mad(x, if x.result.bits() == 16 { a * b } else { legacy_product(a, b) }, c)
        },
        "mullit" => |_, a, b, c| {
            let lowest = f64::from(f32::MIN);
            if b > lowest && c > 0.0 { legacy_product(a, b) } else { lowest }
        },
        "fma_mix" | "fma_mixlo" | "fma_mixhi" => |x, a, b, c| Format::F32.round(add(x, a * b, c)),
        "mad_mix" | "mad_mixlo" | "mad_mixhi" => |x, a, b, c| {
            let product = Format::F32.flush(Format::F32.round(a * b));
            Format::F32.round(add(x, product, c))
        },
        "floor" => |_, a, _, _| quiet(a).floor(),
        "ceil" => |_, a, _, _| quiet(a).ceil(),
        "trunc" => |_, a, _, _| quiet(a).trunc(),
        "rndne" => |_, a, _, _| quiet(a).round_ties_even(),
        "fract" => |x, a, _, _| fract(x, a),
        "frexp_mant" => |_, a, _, _| quiet(frexp(a).0),
        "ldexp" => |_, a, b, _| ldexp(a, b as i32),
        // Replaced by `Function::DivideScale`, which also sets a flag.
        "div_scale" => |_, a, _, _| a,
        "div_fmas" => divide::fused_postscale,
        "div_fixup" | "div_fixup_legacy" => divide::fix_up,
        "trig_preop" => |_, a, b, _| approximate::two_over_pi_segment(a, b as u32),
        _ => return None,
    })
}

fn fract(context: &Context, a: f64) -> f64 {
    let format = context.result.format();
    let fraction = add(context, a, -a.floor());
    let below_one = format.decode(format.encode(1.0, Rounding::NearestEven) - 1);
    let reaches_one = format == Format::F64 && context.target.has(Feature::FractF64Bug);
    if fraction > below_one && !reaches_one { below_one } else { fraction }
}

/// The lesser or greater of two numbers, with -0 below +0.
fn pick(a: f64, b: f64, greater: bool) -> f64 {
    if a.total_cmp(&b).is_gt() == greater { a } else { b }
}

/// `min` or `max` that prefers a number to a NaN, unless IEEE mode propagates a signalling one.
pub(crate) fn pick_number(ieee: bool, a: f64, b: f64, greater: bool) -> f64 {
    match (a.is_nan(), b.is_nan()) {
        (false, false) => pick(a, b, greater),
        (true, _) if b.is_nan() || ieee && is_signalling(a) => quiet(a),
        _ if ieee && is_signalling(b) => quiet(b),
        (true, _) => b,
        _ => a,
    }
}

fn min(context: &Context, a: f64, b: f64) -> f64 {
    pick_number(context.mode.is_ieee(), a, b, false)
}

fn max(context: &Context, a: f64, b: f64) -> f64 {
    pick_number(context.mode.is_ieee(), a, b, true)
}

fn minimum(a: f64, b: f64) -> f64 {
    if a.is_nan() || b.is_nan() { a + b } else { pick(a, b, false) }
}

fn maximum(a: f64, b: f64) -> f64 {
    if a.is_nan() || b.is_nan() { a + b } else { pick(a, b, true) }
}

fn selection(stem: &str) -> Option<Operation> {
    Some(match stem {
        "min" => |x, a, b, _| min(x, a, b),
        "max" => |x, a, b, _| max(x, a, b),
        "min3" => |x, a, b, c| min(x, min(x, a, b), c),
        "max3" => |x, a, b, c| max(x, max(x, a, b), c),
        "minmax" => |x, a, b, c| max(x, min(x, a, b), c),
        "maxmin" => |x, a, b, c| min(x, max(x, a, b), c),
        "med3" => |x, a, b, c| {
            let any_nan = a.is_nan() || b.is_nan() || c.is_nan();
            let low = min(x, a, b);
            if any_nan { min(x, low, c) } else { max(x, low, min(x, max(x, a, b), c)) }
        },
        "minimum" => |_, a, b, _| minimum(a, b),
        "maximum" => |_, a, b, _| maximum(a, b),
        "minimum3" => |_, a, b, c| minimum(minimum(a, b), c),
        "maximum3" => |_, a, b, c| maximum(maximum(a, b), c),
        "minimummaximum" => |_, a, b, c| maximum(minimum(a, b), c),
        "maximumminimum" => |_, a, b, c| minimum(maximum(a, b), c),
        "min_legacy" => |_, a, b, _| if a < b { a } else { b },
        "max_legacy" => |_, a, b, _| if a >= b { a } else { b },
        "cubeid" => |_, x, y, z| cube_face(x, y, z)[0],
        "cubesc" => |_, x, y, z| cube_face(x, y, z)[1],
        "cubetc" => |_, x, y, z| cube_face(x, y, z)[2],
        "cubema" => |_, x, y, z| cube_face(x, y, z)[3] * 2.0,
        _ => return None,
    })
}

/// The cube-map face that a direction points at, its two coordinates there, and its major axis.
fn cube_face(x: f64, y: f64, z: f64) -> [f64; 4] {
    if z.abs() >= x.abs() && z.abs() >= y.abs() {
        if z < 0.0 { [5.0, -x, -y, z] } else { [4.0, x, -y, z] }
    } else if y.abs() >= x.abs() {
        if y < 0.0 { [3.0, x, -z, y] } else { [2.0, x, z, y] }
    } else if x < 0.0 {
        [1.0, z, -y, x]
    } else {
        [0.0, -z, -y, x]
    }
}

/// The bit of a class mask that describes a value.
pub(super) fn class(format: Format, bits: u64) -> u32 {
    let value = format.decode(bits);
    let from_zero = match value {
        _ if value.is_nan() => return u32::from(!is_signalling(value)),
        0.0 => 0,
        _ if format.is_denormal(value) => 1,
        _ if value.is_finite() => 2,
        _ => 3,
    };
    if value.is_sign_negative() { 5 - from_zero } else { 6 + from_zero }
}
