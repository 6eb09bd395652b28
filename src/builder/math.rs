//! The arithmetic that CLIF has no instruction for.

use cranelift_codegen::ir::Value;
use cranelift_codegen::ir::types::{F32, I8, I16, I32};

use super::Gpu;

/// Methods that call the intrinsic `gpu_NAME`, whose result has its first operand's type.
macro_rules! overloaded {
    ($($(#[$doc:meta])+ $name:ident($($operand:ident),+);)*) => {$(
        $(#[$doc])+
        pub fn $name(&mut self, $($operand: Value),+) -> Value {
            self.overloaded(concat!("gpu_", stringify!($name)), &[$($operand),+])
        }
    )*};
}

/// Arithmetic. The math functions take `f16`, `f32`, `f64` and their vectors.
impl Gpu<'_, '_> {
    overloaded! {
        /// e to the power `x`.
        exp(x);
        /// 2 to the power `x`.
        exp2(x);
        /// `exp(x) - 1`.
        expm1(x);
        /// The natural logarithm.
        log(x);
        /// The logarithm to base 2.
        log2(x);
        /// `log(1 + x)`.
        log1p(x);
        /// `x` to the power `y`.
        pow(x, y);
        /// `1 / sqrt(x)`.
        rsqrt(x);
        /// The cube root.
        cbrt(x);
        /// The sine, in radians.
        sin(x);
        /// The cosine.
        cos(x);
        /// The tangent.
        tan(x);
        /// The arcsine.
        asin(x);
        /// The arccosine.
        acos(x);
        /// The angle of a point.
        atan2(y, x);
        /// The hyperbolic tangent.
        tanh(x);
        /// The error function.
        erf(x);
        /// The exact remainder, with the sign of `x`.
        fmod(x, y);
        /// The minimum, ignoring a quiet NaN.
        minnum(x, y);
        /// The maximum, ignoring a quiet NaN.
        maxnum(x, y);
        /// Makes a NaN quiet, and applies the denormal mode.
        canonicalize(x);
        /// Multiplies by 2 to the power of an `i32`.
        ldexp(x, exponent);
        /// CLIF's `udiv`, with an unspecified result where that traps.
        udiv(x, y);
        /// CLIF's `sdiv`, with an unspecified result where that traps.
        sdiv(x, y);
        /// CLIF's `urem`, with an unspecified result where that traps.
        urem(x, y);
        /// CLIF's `srem`, with an unspecified result where that traps.
        srem(x, y);
    }

    /// The significand, from 0.5 to 1, and the exponent as an `i32`.
    pub fn frexp(&mut self, x: Value) -> (Value, Value) {
        let call = self.call("gpu_frexp", &[x], &[self.type_of(x), I32]);
        let results = self.builder.inst_results(call);
        (results[0], results[1])
    }

    /// Whether a float is in a class of the mask. From bit 0: signalling NaN, quiet NaN, -infinity,
    /// -normal, -denormal, -0, +0, +denormal, +normal, +infinity.
    pub fn is_fpclass(&mut self, x: Value, mask: u32) -> Value {
        let mask = self.immediate(mask);
        self.value("gpu_is_fpclass", &[x, mask], I8)
    }

    /// The nearest `bf16`, as an `i16`.
    pub fn f32_to_bf16(&mut self, x: Value) -> Value {
        self.value("gpu_f32_to_bf16", &[x], I16)
    }

    /// The `f32` of a `bf16` that is held in an `i16`.
    pub fn bf16_to_f32(&mut self, x: Value) -> Value {
        self.value("gpu_bf16_to_f32", &[x], F32)
    }
}
