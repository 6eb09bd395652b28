//! Conversions and dot products: the operations whose operands differ in type or hold several
//! elements.

use super::float::Operation;
use super::format::{Format, Rounding, frexp, quiet, sticky_sum};
use super::{Context, Denormals, Function, Mnemonic, Mode, Number, Semantics, saturate_finite};

pub(super) fn semantics(mnemonic: &Mnemonic) -> Option<Semantics> {
    use Function::{Bits, Float};
    if let Some(byte) = mnemonic.stem.strip_prefix("cvt_f32_ubyte") {
        let by_byte: [Operation; 4] = [
            |_, a, _, _| f64::from(a as u32 as u8),
            |_, a, _, _| f64::from((a as u32 >> 8) as u8),
            |_, a, _, _| f64::from((a as u32 >> 16) as u8),
            |_, a, _, _| f64::from(a as u32 >> 24),
        ];
        return Some(Semantics::new(
            Float(by_byte[byte.parse::<usize>().ok()?]),
            Number::F32,
            [Number::U32; 3],
        ));
    }
    let (result, source) = (mnemonic.first()?, mnemonic.last()?);
    let typed = |function| Semantics::typed(mnemonic, function);
    // The function reads and writes whole registers that hold elements of the mnemonic's types.
    let elements = |function| typed(Bits(function));
    let keeping = |semantics| Semantics { denormals: Denormals::Keep, ..semantics };
    let byte = |function| Some(Semantics::new(function, result, [Number::U32; 3]));
    let semantics = match mnemonic.stem {
        "cvt" if source.bits() < 16 || source == Number::Float(Format::BF16) => {
            typed(Float(|_, a, _, _| a)).map(keeping)
        }
        "cvt" if result.is_float() || source.is_float() => typed(Float(|_, a, _, _| quiet(a))),
        "cvt_hi" => byte(Bits(|_, a, _, _| nearest(Format::F32, Format::F16.decode(a >> 16)))),
        "cvt_floor" => typed(Float(|_, a, _, _| a.floor())),
        "cvt_nearest" => typed(Float(|_, a, _, _| (a + 0.5).floor())),
        "cvt_off" => typed(Float(|_, a, _, _| a / 16.0)),
        "cvt_norm" => elements(|x, a, _, _| normalised(x, a)),
        "frexp_exp" => typed(Float(|_, a, _, _| frexp(a).1.into())),
        "cvt_pk" if result == Number::Unsigned(8) => elements(|x, a, b, c| {
            let value = x.sources[0].float(a).round_ties_even() as u8;
            c & !(0xff << (8 * (b & 3))) | u64::from(value) << (8 * (b & 3))
        }),
        "cvt_pk" if result.bits() > source.bits() => {
            elements(|x, a, _, _| pair(x, a, a >> x.sources[0].bits(), converted))
        }
        "cvt_pk" => elements(|x, a, b, _| pair(x, a, b, converted)),
        "cvt_pk_norm" => elements(|x, a, b, _| pair(x, a, b, normalised)),
        "cvt_pk_rtz" => elements(|x, a, b, _| {
            pair(x, a, b, |x, a| Format::F16.encode(x.sources[0].float(a), Rounding::TowardZero))
        }),
        "cvt_sr" => elements(|x, a, b, _| {
            let (format, value) = (x.result.format(), x.sources[0].float(a));
            narrow(format, x.mode, value, stochastic_rounding(format, value, b as u32))
        }),
        "pack" => elements(|x, a, b, _| {
            let (format, mode) = (Format::F16, x.mode);
            let flushed =
                |a: u64| format.is_denormal(format.decode(a)) && mode.flushes_inputs(format);
            let half = |a: u64| a & if flushed(a) { 0x8000 } else { 0xffff };
            half(a) | half(b) << 16
        }),
        stem if stem.starts_with("dot") => {
            let function = if result.is_float() { float_dot } else { integer_dot };
            let first = mnemonic.types.get(1).copied()?;
            Some(Semantics::new(Bits(function), result, [first, source, result]))
        }
        _ => None,
    }?;
    let width = match mnemonic.stem {
        "cvt_pk" if result == Number::Unsigned(8) => 32,
        stem if stem.starts_with("cvt_pk") => 2 * result.bits(),
        _ => result.bits(),
    };
    Some(Semantics { width, ..semantics })
}

fn nearest(format: Format, value: f64) -> u64 {
    format.encode(value, Rounding::NearestEven)
}

fn pair(context: &Context, low: u64, high: u64, convert: fn(&Context, u64) -> u64) -> u64 {
    convert(context, low) | convert(context, high) << context.result.bits()
}

/// Rounds to a format, saturating where the mode asks for it.
pub(crate) fn narrow(format: Format, mode: Mode, value: f64, rounding: Rounding) -> u64 {
    let saturates = mode.saturates_f16() && format.bits() <= 16 && format != Format::BF16;
    format.encode(if saturates { saturate_finite(format, value) } else { value }, rounding)
}

/// One source element as a result element: floats round to nearest and integers saturate.
fn converted(context: &Context, bits: u64) -> u64 {
    let value = context.sources[0].float(bits);
    match context.result {
        Number::Float(format) => narrow(format, context.mode, value, Rounding::NearestEven),
        integer => integer.saturate(value as i128) as u64 & integer.mask(),
    }
}

/// A float in [0, 1] or [-1, 1] as a fraction of the result type's largest value.
fn normalised(context: &Context, bits: u64) -> u64 {
    let largest = context.result.saturate(i128::MAX) as f64;
    let scaled = (context.sources[0].float(bits).clamp(-1.0, 1.0) * largest).round_ties_even();
    context.result.saturate(scaled as i128) as u64 & context.result.mask()
}

/// Stochastic rounding adds the top bits of `random` to the bits that it drops, then truncates.
pub(crate) fn stochastic_rounding(format: Format, value: f64, random: u32) -> Rounding {
    let dropped = Format::F32.fraction_bits() - format.fraction_bits();
    let fraction = f64::from(random >> (32 - dropped)) / f64::from(1u32 << dropped);
    let [inner, outer] =
        [Rounding::Down, Rounding::Up].map(|way| format.decode(format.encode(value.abs(), way)));
    let outward = (value.abs() - inner) / (outer - inner) + fraction >= 1.0;
    match (outward || value.abs() > format.largest_value(), value < 0.0) {
        (false, _) => Rounding::TowardZero,
        (true, false) => Rounding::Up,
        (true, true) => Rounding::Down,
    }
}

fn integer_dot(context: &Context, a: u64, b: u64, c: u64) -> u64 {
    let element = |source: usize, bits: u64, index: u32| {
        let number = context.sources[source];
        let signed = context.control >> source & 1 != 0;
        let read_as = if signed { Number::Signed(number.bits() as u16) } else { number };
        read_as.integer(number.element(bits, index))
    };
    let products =
        (0..32 / context.sources[0].bits()).map(|at| element(0, a, at) * element(1, b, at));
    let sum = context.result.integer(c) + products.sum::<i128>();
    (if context.clamp { context.result.saturate(sum) } else { sum }) as u64 & context.result.mask()
}

/// Accumulates in `f32`, in element order, and flushes `f32` denormals whatever the mode.
fn float_dot(context: &Context, a: u64, b: u64, c: u64) -> u64 {
    let [a_type, b_type, _] = context.sources;
    let mut sum = Format::F32.flush(context.result.float(c));
    for at in 0..32 / a_type.bits() {
        let product = a_type.float(a_type.element(a, at)) * b_type.float(b_type.element(b, at));
        sum = Format::F32.flush(Format::F32.round(sticky_sum(product, sum)));
    }
    if context.clamp {
        sum = if sum > 0.0 { sum.min(1.0) } else { 0.0 };
    }
    nearest(context.result.format(), sum)
}
