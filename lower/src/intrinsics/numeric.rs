//! Portable arithmetic, applied to each lane of a vector.

use smallvec::SmallVec;
use wavelift_isa::Feature;
use wavelift_ssa::{Builder, Format, Op, Value, expand, math};

use super::{Call, Lowered, format_of};
use crate::translate::{Parts, Translator};

/// Gives the call the result of `compute` on each piece of `bits` bits of its arguments.
fn by_pieces(
    t: &mut Translator,
    call: Call,
    bits: u32,
    compute: impl Fn(&mut Builder, &[Value]) -> Value,
) -> Lowered {
    let args: SmallVec<[Parts; 2]> = call.args.iter().map(|&arg| t.parts(arg, bits)).collect();
    let pieces: Parts = (0..args[0].len())
        .map(|index| compute(&mut t.b, &args.iter().map(|parts| parts[index]).collect::<Parts>()))
        .collect();
    t.set_parts(call.results[0], bits, &pieces);
    Ok(())
}

pub(super) fn function(t: &mut Translator, call: Call, function: math::Function) -> Lowered {
    let (format, approximate) = (format_of(call.ty), t.settings.approx_math);
    by_pieces(t, call, call.ty.lane_bits(), |b, args| {
        math::evaluate(b, function, format, args, approximate)
    })
}

pub(super) fn float(t: &mut Translator, call: Call, op: Op) -> Lowered {
    let packed =
        call.ty.is_vector() && call.ty.lane_bits() == 16 && t.target.has(Feature::PackedMath);
    let (bits, format) =
        if packed { (32, Format::F16x2) } else { (call.ty.lane_bits(), format_of(call.ty)) };
    by_pieces(t, call, bits, |b, args| expand::arithmetic(b, op, format, args))
}

pub(super) fn divide(t: &mut Translator, call: Call, op: Op) -> Lowered {
    let bits = call.ty.lane_bits();
    by_pieces(t, call, bits, |b, args| {
        let args = [args[0], args[1]].map(|arg| match op {
            _ if bits >= 32 => arg,
            Op::Sdiv | Op::Srem => b.sbfe(arg, 0, bits),
            _ => b.ubfe(arg, 0, bits),
        });
        b.emit(op, b.ty(args[0]), &args, 0)
    })
}

pub(super) fn ldexp(t: &mut Translator, call: Call) -> Lowered {
    let (lanes, exponent) = (t.lanes(call.args[0]), call.arg(t, 1));
    let scaled: Parts =
        lanes.iter().map(|&x| expand::ldexp(&mut t.b, format_of(call.ty), x, exponent)).collect();
    t.set_lanes(call.results[0], &scaled);
    Ok(())
}

pub(super) fn frexp(t: &mut Translator, call: Call) -> Lowered {
    let x = call.arg(t, 0);
    let (significand, exponent) = expand::frexp(&mut t.b, format_of(call.ty), x);
    t.set(call.results[1], exponent);
    call.returns(t, significand)
}

pub(super) fn is_class(t: &mut Translator, call: Call) -> Lowered {
    let (x, mask) = (call.arg(t, 0), call.arg(t, 1));
    call.computes(t, |t| expand::is_class(&mut t.b, format_of(call.ty), x, mask))
}

pub(super) fn f32_to_bf16(t: &mut Translator, call: Call) -> Lowered {
    let x = call.arg(t, 0);
    call.computes(t, |t| expand::f32_to_bf16(&mut t.b, x))
}

pub(super) fn bf16_to_f32(t: &mut Translator, call: Call) -> Lowered {
    let x = call.arg(t, 0);
    call.computes(t, |t| t.b.shl_imm(x, 16))
}
