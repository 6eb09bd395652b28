//! Integers and booleans.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Shl, Shr, Sub};

use super::{Like, Real, Site};
use crate::{Builder, Format, IntCond, Value};

/// A boolean, or an integer of 32 or 64 bits. `>>` and the comparisons without an `s` are unsigned.
#[derive(Clone, Copy)]
pub(crate) struct Int<'a> {
    pub site: Site<'a>,
    pub value: Value,
}

impl<'a> Like<Int<'a>> for Int<'a> {
    fn like(self, _: Self) -> Self {
        self
    }
}

impl<'a> Like<Int<'a>> for i64 {
    fn like(self, other: Int<'a>) -> Int<'a> {
        other.map(|b, value| b.const_of(b.ty(value), self as u64))
    }
}

macro_rules! int_methods {
    ($(pub $name:ident = $method:ident $(($condition:ident))?;)*) => {$(
        pub fn $name(self, other: impl Like<Int<'a>>) -> Int<'a> {
            let other = other.like(self).value;
            self.map(|b, value| b.$method($(IntCond::$condition,)? value, other))
        }
    )*};
}

impl<'a> Int<'a> {
    int_methods! {
        pub umin = umin;
        pub smin = smin;
        pub smax = smax;
        pub umulhi = umulhi;
        pub smulhi = smulhi;
        pub umul_wide = umul_wide;
        pub eq = icmp(Eq);
        pub ne = icmp(Ne);
        pub lt = icmp(Ult);
        pub ge = icmp(Uge);
        pub sgt = icmp(Sgt);
        pub slt = icmp(Slt);
    }

    pub fn map(self, action: impl Fn(&mut Builder, Value) -> Value) -> Self {
        self.site.int(self.site.build(|b| action(b, self.value)))
    }

    pub fn bits(self) -> u32 {
        32 * u32::from(self.site.build(|b| b.ty(self.value)).dwords())
    }

    pub fn constant(self) -> Option<u64> {
        self.site.build(|b| b.constant(self.value))
    }

    pub fn lo(self) -> Self {
        self.map(|b, value| b.lo(value))
    }

    pub fn hi(self) -> Self {
        self.map(|b, value| b.hi(value))
    }

    /// The low and high halves of 64 or 128 bits.
    pub fn halves(self) -> (Self, Self) {
        let half = (self.bits() / 64) as u8;
        (self.map(|b, x| b.extract(x, 0, half)), self.map(|b, x| b.extract(x, half, half)))
    }

    /// `self` below `high`.
    pub fn below(self, high: impl Like<Self>) -> Self {
        let high = high.like(self).value;
        self.map(|b, low| b.pack(&[low, high]))
    }

    pub fn sshr(self, count: u32) -> Self {
        self.map(|b, value| b.sshr_imm(value, count))
    }

    /// A dword that holds the sign in every bit.
    pub fn sign(self) -> Self {
        self.map(|b, value| b.extract(value, b.ty(value).dwords() - 1, 1)).sshr(31)
    }

    /// `-self` where the dword `sign` is all ones, and `self` where it is zero. Up to 128 bits.
    pub fn negate_by(self, sign: Self) -> Self {
        match self.bits() {
            32 => (self ^ sign) - sign,
            64 => (self ^ sign.below(sign)) - sign.below(sign),
            _ => {
                let (low, high) = self.halves();
                let carry = (low.eq(0).count() & sign).below(0);
                low.negate_by(sign).below((high ^ sign.below(sign)) + carry)
            }
        }
    }

    /// The leading zeros of a dword, or -1 for zero.
    pub fn clz(self) -> Self {
        self.map(|b, value| b.clz(value))
    }

    /// A dword that is 1 where this boolean holds, and 0 elsewhere.
    pub fn count(self) -> Self {
        self.map(|b, value| b.bool_to_int(value))
    }

    /// `self` where `condition` holds, and `other` elsewhere.
    pub fn only_if(self, condition: Self, other: impl Like<Self>) -> Self {
        let other = other.like(self).value;
        self.map(|b, value| b.select(condition.value, value, other))
    }

    /// `other` where `condition` holds, and `self` elsewhere.
    pub fn unless(self, condition: Self, other: impl Like<Self>) -> Self {
        other.like(self).only_if(condition, self)
    }

    /// The float with these bits.
    pub fn as_real(self, format: Format) -> Real<'a> {
        self.site.real(format, self.value)
    }

    /// The float nearest to this unsigned dword.
    pub fn unsigned_to(self, format: Format) -> Real<'a> {
        self.map(|b, value| b.uint_to_float(format, value)).as_real(format)
    }

    /// The float nearest to this signed dword.
    pub fn signed_to(self, format: Format) -> Real<'a> {
        self.map(|b, value| b.sint_to_float(format, value)).as_real(format)
    }
}

macro_rules! int_operators {
    ($($operator:ident::$name:ident = $method:ident;)*) => {$(
        impl<'a, T: Like<Int<'a>>> $operator<T> for Int<'a> {
            type Output = Self;

            fn $name(self, other: T) -> Self {
                let other = other.like(self).value;
                self.map(|b, value| b.$method(value, other))
            }
        }
    )*};
}

int_operators! {
    Add::add = iadd;
    Sub::sub = isub;
    Mul::mul = imul;
    BitAnd::bitand = and;
    BitOr::bitor = or;
    BitXor::bitxor = xor;
}

impl Shl<u32> for Int<'_> {
    type Output = Self;

    fn shl(self, count: u32) -> Self {
        self.map(|b, value| b.shl_imm(value, count))
    }
}

impl Shr<u32> for Int<'_> {
    type Output = Self;

    fn shr(self, count: u32) -> Self {
        self.map(|b, value| b.ushr_imm(value, count))
    }
}

impl Neg for Int<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.map(|b, value| b.ineg(value))
    }
}

impl Not for Int<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.map(|b, value| b.not(value))
    }
}
