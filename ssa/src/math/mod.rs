//! Elementary functions, each written once for singles and doubles. Halves go through singles.
//!
//! `docs/math.md` gives their measured errors.

mod algebraic;
mod exponential;
mod logarithm;
mod series;
mod trigonometric;

use wavelift_isa as isa;

use crate::expand::notation::at;
use crate::{Builder, Format, Value};

/// A function of the library, with the meaning that C gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Function {
    Exp,
    Exp2,
    Expm1,
    Tanh,
    Erf,
    Log,
    Log2,
    Log1p,
    Pow,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan2,
    Rsqrt,
    Cbrt,
    Fmod,
}

/// Applies `function` to one or two numbers. `approximate` allows the hardware's own instructions
/// for halves and singles. The builder may end in another block.
pub fn evaluate(
    b: &mut Builder,
    function: Function,
    format: Format,
    args: &[Value],
    approximate: bool,
) -> Value {
    use Function::*;
    let half_instruction = match function {
        Exp2 => Some(isa::Op::v_exp_f16),
        Log2 => Some(isa::Op::v_log_f16),
        Rsqrt => Some(isa::Op::v_rsq_f16),
        _ => None,
    };
    if let Some(op) = half_instruction.filter(|&op| format == Format::F16 && b.target.supports(op))
    {
        return b.machine_alu(op, format.ty(), args);
    }
    at(b, |site| {
        let arg = |index: usize| site.real(format, args[index]).widened();
        let x = arg(0);
        let approximate = approximate && format != Format::F64;
        // A half's range and precision ask no more than this of the hardware's instructions.
        let bare = approximate || format == Format::F16;
        let result = match function {
            Exp if bare => (x * std::f64::consts::LOG2_E).rough_exp2(),
            Exp2 if bare => x.rough_exp2(),
            Log if bare => x.rough_log2() * std::f64::consts::LN_2,
            Log2 if bare => x.rough_log2(),
            Rsqrt if bare => x.rsq(),
            Sin | Cos if approximate => trigonometric::rough_sin(x, function == Cos),
            Exp => exponential::exp(x),
            Exp2 => exponential::exp2(x),
            Expm1 => exponential::expm1(x),
            Tanh => exponential::tanh(x),
            Erf => exponential::erf(x),
            Log => logarithm::log(x),
            Log2 => logarithm::log2(x),
            Log1p => logarithm::log1p(x),
            Pow => logarithm::pow(x, arg(1)),
            Sin | Cos => trigonometric::sin(x, function == Cos),
            Tan => trigonometric::tan(x),
            Asin => trigonometric::asin(x),
            Acos => trigonometric::acos(x),
            Atan2 => trigonometric::atan2(x, arg(1)),
            Rsqrt => algebraic::rsqrt(x),
            Cbrt => algebraic::cbrt(x),
            Fmod => algebraic::fmod(x, arg(1)),
        };
        result.to(format).value
    })
}
