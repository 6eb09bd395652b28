//! Floats.

use std::ops::{Add, Mul, Neg, Sub};

use wavelift_isa as isa;

use super::{Int, Like, Site};
use crate::{FloatCond, Format, Op, Ty, Value, expand};

/// A floating-point number.
#[derive(Clone, Copy)]
pub(crate) struct Real<'a> {
    pub site: Site<'a>,
    pub format: Format,
    pub value: Value,
}

impl<'a> Like<Real<'a>> for Real<'a> {
    fn like(self, _: Self) -> Self {
        self
    }
}

impl<'a> Like<Real<'a>> for f64 {
    fn like(self, other: Real<'a>) -> Real<'a> {
        other.number(self)
    }
}

/// Two to the power of `exponent`, in the range of normal doubles.
pub(crate) const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

/// Bits of the mask that `v_cmp_class` takes.
pub(crate) mod class {
    pub const NAN: u32 = 0x003;
    pub const INFINITE: u32 = 0x204;
    pub const ZERO: u32 = 0x060;
}

macro_rules! real_methods {
    ($($visibility:vis $name:ident($($other:ident),*) = $op:ident;)*) => {$(
        $visibility fn $name(self $(, $other: impl Like<Real<'a>>)*) -> Real<'a> {
            self.apply(Op::$op, &[self.value $(, $other.like(self).value)*])
        }
    )*};
}

macro_rules! real_comparisons {
    ($($name:ident = $($outcome:ident)|*;)*) => {$(
        pub fn $name(self, other: impl Like<Self>) -> Int<'a> {
            self.compare($(FloatCond::$outcome)|*, other.like(self))
        }
    )*};
}

impl<'a> Real<'a> {
    real_methods! {
        pub fma(factor, addend) = Fma;
        pub abs() = Fabs;
        pub min(other) = Fminnum;
        pub max(other) = Fmaxnum;
        pub floor() = Floor;
        pub trunc() = Trunc;
        pub nearest() = Nearest;
    }

    real_comparisons! {
        lt = LESS;
        le = LESS | EQUAL;
        gt = GREATER;
        ge = GREATER | EQUAL;
        eq = EQUAL;
        unordered = UNORDERED;
    }

    fn apply(self, op: Op, args: &[Value]) -> Self {
        self.with(self.site.build(|b| expand::arithmetic(b, op, self.format, args)))
    }

    fn compare(self, condition: FloatCond, other: Self) -> Int<'a> {
        self.bits().map(|b, value| expand::compare(b, self.format, condition, value, other.value))
    }

    /// Another value of the same format.
    pub fn with(self, value: Value) -> Self {
        Self { value, ..self }
    }

    /// A constant of the same format.
    pub fn number(self, number: f64) -> Self {
        self.with(self.site.build(|b| b.const_float(self.format, number)))
    }

    pub fn is_double(self) -> bool {
        self.format == Format::F64
    }

    /// `double` for `F64`, and otherwise `single`.
    pub fn pick<T>(self, single: T, double: T) -> T {
        if self.is_double() { double } else { single }
    }

    /// The bits in the significand, the hidden one included.
    pub fn precision(self) -> i32 {
        if self.format == Format::F16 { 11 } else { self.pick(24, 53) }
    }

    pub fn bits(self) -> Int<'a> {
        self.site.int(self.value)
    }

    /// The dword that holds the sign and the exponent.
    pub fn top(self) -> Int<'a> {
        if self.is_double() { self.bits().hi() } else { self.bits() }
    }

    pub fn with_top(self, top: Int<'a>) -> Self {
        self.with(if self.is_double() { self.bits().lo().below(top) } else { top }.value)
    }

    /// This number, negated where the top bit of `sign` is set.
    pub fn flip_sign(self, sign: Int<'a>) -> Self {
        self.with_top(self.top() ^ (sign & 0x8000_0000))
    }

    pub fn copysign(self, from: Self) -> Self {
        self.with_top(self.top() & 0x7fff_ffff | from.top() & 0x8000_0000)
    }

    /// `self` where `condition` holds, and `other` elsewhere.
    pub fn only_if(self, condition: Int<'a>, other: impl Like<Self>) -> Self {
        self.with(self.bits().only_if(condition, other.like(self).bits()).value)
    }

    /// `other` where `condition` holds, and `self` elsewhere.
    pub fn unless(self, condition: Int<'a>, other: impl Like<Self>) -> Self {
        other.like(self).only_if(condition, self)
    }

    /// NaN where `condition` holds. One dword decides that, even in a double.
    pub fn nan_if(self, condition: Int<'a>) -> Self {
        self.with_top(self.top().unless(condition, self.number(f64::NAN).top()))
    }

    /// This number rounded to another format.
    pub fn to(self, format: Format) -> Self {
        self.bits().map(|b, value| expand::convert(b, format, self.format, value)).as_real(format)
    }

    /// Truncated to an `i32`, saturating.
    pub fn to_signed(self) -> Int<'a> {
        self.bits().map(|b, value| b.float_to_sint(self.format, value))
    }

    /// Truncated to a `u32`, saturating.
    pub fn to_unsigned(self) -> Int<'a> {
        self.bits().map(|b, value| b.float_to_uint(self.format, value))
    }

    /// A hardware instruction whose result has this format.
    pub fn machine(self, op: isa::Op, args: &[Value]) -> Self {
        self.with(self.site.machine(op, self.format.ty(), args))
    }

    /// The hardware's estimate of `1 / self`: within one ulp for a single, which must not be
    /// denormal, and 2^-23 for a double.
    pub fn rcp(self) -> Self {
        self.machine(self.pick(isa::Op::v_rcp_f32, isa::Op::v_rcp_f64), &[self.value])
    }

    /// The hardware's estimate of the reciprocal square root, as exact as [`Self::rcp`].
    pub fn rsq(self) -> Self {
        self.machine(self.pick(isa::Op::v_rsq_f32, isa::Op::v_rsq_f64), &[self.value])
    }

    /// The hardware's estimate of the square root, as exact as [`Self::rcp`].
    pub fn rough_sqrt(self) -> Self {
        self.machine(self.pick(isa::Op::v_sqrt_f32, isa::Op::v_sqrt_f64), &[self.value])
    }

    pub fn ldexp(self, exponent: Int) -> Self {
        let op = self.pick(isa::Op::v_ldexp_f32, isa::Op::v_ldexp_f64);
        self.machine(op, &[self.value, exponent.value])
    }

    /// The significand, from 0.5 to 1, and the exponent of a finite number.
    pub fn frexp(self) -> (Self, Int<'a>) {
        let significand = self.pick(isa::Op::v_frexp_mant_f32, isa::Op::v_frexp_mant_f64);
        let exponent = self.pick(isa::Op::v_frexp_exp_i32_f32, isa::Op::v_frexp_exp_i32_f64);
        let exponent = self.site.machine(exponent, Ty::B32, &[self.value]);
        (self.machine(significand, &[self.value]), self.site.int(exponent))
    }

    /// Whether this is in one of the [`class`]es.
    pub fn is(self, classes: u32) -> Int<'a> {
        self.site.dword(classes).map(|b, mask| expand::is_class(b, self.format, self.value, mask))
    }

    /// Whether denormals of this format are flushed to zero.
    pub fn flushes(self) -> bool {
        self.format == Format::F32 && self.site.build(|b| b.func.flush_denormals)
    }
}

macro_rules! real_operators {
    ($($operator:ident::$name:ident = $op:ident;)*) => {$(
        impl<'a, T: Like<Real<'a>>> $operator<T> for Real<'a> {
            type Output = Self;

            fn $name(self, other: T) -> Self {
                self.apply(Op::$op, &[self.value, other.like(self).value])
            }
        }

        impl<'a> $operator<Real<'a>> for f64 {
            type Output = Real<'a>;

            fn $name(self, other: Real<'a>) -> Real<'a> {
                other.number(self).$name(other)
            }
        }
    )*};
}

real_operators! {
    Add::add = Fadd;
    Sub::sub = Fsub;
    Mul::mul = Fmul;
}

impl<'a> Neg for Real<'a> {
    type Output = Self;

    real_methods! { neg() = Fneg; }
}
