//! What each arithmetic instruction computes for one lane.
//!
//! A mnemonic names an operation and its types (`v_min3_i16`, `s_cvt_f32_u32`), so each operation
//! is written once, on exact integers or on `f64`, and serves both units, every width and the
//! packed forms. [`Number`] converts between register bits and those values.

mod approximate;
mod convert;
mod divide;
mod float;
pub(crate) mod format;
mod integer;
mod mnemonic;
mod mode;
pub(crate) mod rows;

pub(crate) use convert::{narrow, stochastic_rounding};
pub(crate) use float::pick_number;
pub(crate) use integer::{differences, next_random};
pub(crate) use mnemonic::{Mnemonic, Number};
pub(crate) use mode::Mode;

use format::{Format, Rounding};
use wavelift_isa::Target;

/// Everything but the sources that a result depends on.
#[derive(Clone, Copy)]
pub(crate) struct Context {
    pub target: Target,
    pub mode: Mode,
    /// Chooses among the results that an approximate instruction may give.
    pub seed: u64,
    pub lane: u32,
    /// The lane's bit of a mask source, or SCC.
    pub flag: bool,
    pub clamp: bool,
    pub omod: u8,
    /// The truth table of `bitop3`, or which sources of a mixed-sign dot product are signed.
    pub control: u8,
    /// The types being computed on.
    pub result: Number,
    pub sources: [Number; 3],
}

impl Context {
    /// The context of lane 0 of an instruction without modifiers.
    #[inline]
    pub fn new(target: Target, mode: Mode, seed: u64, semantics: &Semantics) -> Self {
        let Semantics { result, sources, .. } = *semantics;
        Self {
            target,
            mode,
            seed,
            lane: 0,
            flag: false,
            clamp: false,
            omod: 0,
            control: 0,
            result,
            sources,
        }
    }
}

/// An operation on the values of up to three sources.
#[derive(Clone, Copy)]
pub(crate) enum Function {
    /// Gives the exact result, which is then wrapped or saturated.
    Integer(fn(&Context, i128, i128, i128) -> i128),
    /// Gives a result that rounding to the result's type makes correct.
    Float(fn(&Context, f64, f64, f64) -> f64),
    /// Takes sources and gives the result as register bits.
    Bits(fn(&Context, u64, u64, u64) -> u64),
    /// Sets the flag if the sources stand in one of these relations.
    Compare(u8),
    /// Sets the flag if the first source is in one of the classes that the second names.
    Class,
    /// Prescales an operand of a division, and sets the flag if the quotient needs postscaling.
    DivideScale,
}

/// What an integer operation reports as its carry or in SCC.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flag {
    /// The bit above the result.
    Carry,
    /// The exact result does not fit.
    Overflow,
    NonZero,
    Less,
    NotLess,
}

/// When an operation flushes denormals.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Denormals {
    ByMode,
    /// `f32` denormals are flushed whatever the mode says.
    FlushF32,
    Flush,
    Keep,
}

/// The meaning of an arithmetic instruction.
#[derive(Clone, Copy)]
pub(crate) struct Semantics {
    pub function: Function,
    pub result: Number,
    pub sources: [Number; 3],
    /// The bits of the result register that one evaluation gives.
    pub width: u32,
    pub flag: Flag,
    pub denormals: Denormals,
    /// The function applies to two halves of each operand.
    pub packed: bool,
}

/// The relations between two values, as bits of [`Function::Compare`].
pub(crate) mod relation {
    pub const LESS: u8 = 1;
    pub const EQUAL: u8 = 2;
    pub const GREATER: u8 = 4;
    pub const UNORDERED: u8 = 8;
}

impl Semantics {
    /// The meaning of a mnemonic, if it is lane-wise arithmetic.
    pub fn of(mnemonic: &Mnemonic) -> Option<Self> {
        if mnemonic.stem == "pk_mov" {
            let join = Function::Bits(|_, low, high, _| low & 0xffff_ffff | high << 32);
            return Some(Self::new(join, Number::U64, [Number::U32; 3]));
        } else if let Some(half) = mnemonic.without_prefix("pk_") {
            return Some(Self { packed: true, ..Self::of(&half)? });
        }
        if mnemonic.stem.starts_with("cmp") {
            return comparison(mnemonic);
        }
        convert::semantics(mnemonic).or_else(|| match mnemonic.first()? {
            Number::Float(_) => float::semantics(mnemonic),
            _ => integer::semantics(mnemonic),
        })
    }

    /// A function with the types that the mnemonic spells: the result's, then the sources'.
    fn typed(mnemonic: &Mnemonic, function: Function) -> Option<Self> {
        Some(Self::new(function, mnemonic.first()?, [mnemonic.last()?; 3]))
    }

    fn new(function: Function, result: Number, sources: [Number; 3]) -> Self {
        let (flag, denormals) = (Flag::NonZero, Denormals::ByMode);
        Self { function, result, sources, width: result.bits(), flag, denormals, packed: false }
    }

    fn with_source(mut self, index: usize, number: Number) -> Self {
        self.sources[index] = number;
        self
    }

    /// The relations that satisfy a comparison.
    #[inline]
    pub fn relations(&self) -> u8 {
        if let Function::Compare(relations) = self.function { relations } else { 0 }
    }

    /// One lane's result bits and flag.
    #[inline]
    pub fn evaluate(&self, context: &Context, [a, b, c]: [u64; 3]) -> (u64, bool) {
        let [a_type, b_type, c_type] = self.sources;
        let float = |number, bits| self.read_float(context, number, bits);
        match self.function {
            Function::Integer(function) => {
                let (a, b) = (a_type.integer(a), b_type.integer(b));
                let exact = function(context, a, b, c_type.integer(c));
                let kept = if context.clamp { self.result.saturate(exact) } else { exact };
                let bits = kept as u64 & self.result.mask();
                let flag = match self.flag {
                    Flag::Carry => exact >> self.result.bits() & 1 != 0,
                    Flag::Overflow => self.result.saturate(exact) != exact,
                    Flag::NonZero => bits != 0,
                    Flag::Less => a < b,
                    Flag::NotLess => a >= b,
                };
                (bits, flag)
            }
            Function::Float(function) => {
                let value = function(context, float(a_type, a), float(b_type, b), float(c_type, c));
                (self.write_float(context, value), false)
            }
            Function::Bits(function) => (function(context, a, b, c), false),
            Function::Compare(relations) => {
                let order = match a_type {
                    Number::Float(_) => float(a_type, a).partial_cmp(&float(b_type, b)),
                    _ => Some(a_type.integer(a).cmp(&b_type.integer(b))),
                };
                let found = order.map_or(relation::UNORDERED, |order| 1 << (order as i8 + 1));
                (0, relations & found != 0)
            }
            Function::Class => (0, b >> float::class(a_type.format(), a) & 1 != 0),
            Function::DivideScale => {
                let [a, b, c] = [a, b, c].map(|bits| float(a_type, bits));
                let (value, flag) = divide::scale(context, a, b, c);
                (self.write_float(context, value), flag)
            }
        }
    }

    #[inline]
    fn flushes(&self, format: Format, by_mode: bool) -> bool {
        match self.denormals {
            Denormals::ByMode => by_mode,
            Denormals::FlushF32 => by_mode || format == Format::F32,
            Denormals::Flush => true,
            Denormals::Keep => false,
        }
    }

    #[inline]
    fn read_float(&self, context: &Context, number: Number, bits: u64) -> f64 {
        match number {
            Number::Float(format) if self.flushes(format, context.mode.flushes_inputs(format)) => {
                format.flush(format.decode(bits))
            }
            _ => number.float(bits),
        }
    }

    /// Applies the output modifiers and rounds to the result's type.
    #[inline]
    fn write_float(&self, context: &Context, mut value: f64) -> u64 {
        let Number::Float(format) = self.result else {
            return self.result.saturate(value as i128) as u64 & self.result.mask();
        };
        let mode = context.mode;
        let flushes = self.flushes(format, mode.flushes_results(format));
        // The hardware ignores omod in IEEE mode and where denormals are kept. It loses -0.
        if context.omod != 0 && mode.flushes_results(format) && !mode.is_ieee() {
            value = format.round(value) * [1.0, 2.0, 4.0, 0.5][usize::from(context.omod & 3)] + 0.0;
        }
        if context.clamp && (!value.is_nan() || mode.clamps_nan()) {
            value = if value > 0.0 { value.min(1.0) } else { 0.0 };
        }
        if format == Format::F16 && mode.saturates_f16() {
            value = saturate_finite(format, value);
        }
        let bits = format.encode(value, mode.rounding(format));
        if flushes {
            format.encode(format.flush(format.decode(bits)), Rounding::NearestEven)
        } else {
            bits
        }
    }
}

/// Keeps a finite value from overflowing a format.
fn saturate_finite(format: Format, value: f64) -> f64 {
    let largest = format.largest_value();
    if value.is_finite() { value.clamp(-largest, largest) } else { value }
}

fn comparison(mnemonic: &Mnemonic) -> Option<Semantics> {
    use relation::*;
    let (_, predicate) = mnemonic.stem.split_once('_')?;
    let relations = |name| {
        Some(match name {
            "f" => 0,
            "lt" => LESS,
            "eq" => EQUAL,
            "le" => LESS | EQUAL,
            "gt" => GREATER,
            "lg" | "ne" => LESS | GREATER,
            "ge" => GREATER | EQUAL,
            "o" => LESS | EQUAL | GREATER,
            "u" => UNORDERED,
            "t" | "tru" => LESS | EQUAL | GREATER | UNORDERED,
            _ => return None,
        })
    };
    if predicate == "class" {
        return Some(Semantics::typed(mnemonic, Function::Class)?.with_source(1, Number::U32));
    }
    let negated = || Some(!relations(predicate.strip_prefix('n')?)?);
    Semantics::typed(mnemonic, Function::Compare(relations(predicate).or_else(negated)?))
}
