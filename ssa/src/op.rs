//! The operations.

use std::hash::{Hash, Hasher};

use wavelift_isa as isa;

use crate::Ty;

/// An operation. Each comment gives the arguments, then the meaning of [`Node::imm`].
///
/// Integer operations are 32 bits wide unless they say otherwise. Floating-point operations carry
/// their [`Format`] in the immediate, and exist only in the formats that the target has.
///
/// [`Node::imm`]: crate::Node::imm
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// The immediate's bits: a boolean, 32 or 64 bits. Belongs to no block.
    Const,
    /// Any value. Belongs to no block.
    Undef,
    /// A block parameter; its index.
    Param,
    /// Something that the launch provides; see [`Input`](crate::Input). Belongs to no block.
    Input,
    /// The arguments side by side, lowest first. Each has any number of dwords.
    Pack,
    /// `x`; the first dword to take. The type says how many.
    Extract,
    /// `tuple, index`: that dword. The index is in range, and the same in every lane.
    ReadIndexed,
    /// `tuple, index, dword`: the tuple with that dword replaced. The index is as above.
    WriteIndexed,
    /// `x`; which result of the [`Op::Call`] or which further result (from 1) of the
    /// [`Op::Machine`] `x`. Sits in the same block as `x`.
    Result,

    /// `a + b`, 32 or 64 bits.
    Iadd,
    /// `a - b`, 32 or 64 bits.
    Isub,
    /// The low half of `a * b`.
    Imul,
    /// The high half of the unsigned `a * b`.
    Umulhi,
    /// The high half of the signed `a * b`.
    Smulhi,
    /// All 64 bits of the unsigned `a * b`.
    UmulWide,
    /// All 64 bits of the signed `a * b`.
    SmulWide,
    /// Unsigned `a / b`, 32 or 64 bits. Like the next three it never traps, and is expanded
    /// before selection.
    Udiv,
    /// Signed `a / b`.
    Sdiv,
    /// Unsigned `a % b`.
    Urem,
    /// Signed `a % b`.
    Srem,
    /// `a & b`, 32 bits or boolean.
    And,
    /// `a | b`, 32 bits or boolean.
    Or,
    /// `a ^ b`, 32 bits or boolean.
    Xor,
    /// `!a`, 32 bits or boolean.
    Not,
    /// `a << n`, 32 or 64 bits. In every shift `n` has 32 bits and wraps at the width.
    Shl,
    /// Unsigned `a >> n`, 32 or 64 bits.
    Ushr,
    /// Signed `a >> n`, 32 or 64 bits.
    Sshr,
    /// `high, low, n`: the low half of `high:low >> (n & 31)`.
    FunnelShr,
    /// `a`; `offset | width << 8`, within 32 bits: a bit field, extended with zeros.
    Ubfe,
    /// As [`Op::Ubfe`], extended with its sign.
    Sbfe,
    /// The unsigned minimum of `a, b`.
    Umin,
    /// The unsigned maximum of `a, b`.
    Umax,
    /// The signed minimum of `a, b`.
    Smin,
    /// The signed maximum of `a, b`.
    Smax,
    /// The leading zeros of `a`, or -1 when `a` is zero.
    Clz,
    /// The trailing zeros of `a`, or -1 when `a` is zero.
    Ctz,
    /// The set bits of `a`.
    Popcnt,
    /// `a` with its bits reversed.
    Bitrev,
    /// `a` with its bytes reversed.
    Bswap,
    /// `a, b`: the low 16 bits of `a` below the low 16 bits of `b`.
    PackHalves,
    /// `a, b` of 32 or 64 bits; an [`IntCond`].
    Icmp,
    /// `condition, a, b`, of 32 bits, 64 bits or booleans.
    Select,

    /// `a + b`.
    Fadd,
    /// `a - b`.
    Fsub,
    /// `a * b`.
    Fmul,
    /// `a * b + c`, rounded once.
    Fma,
    /// `a` with its sign flipped.
    Fneg,
    /// `a` with its sign cleared.
    Fabs,
    /// The hardware's minimum of `a, b`: ignores a quiet NaN, and orders -0 below +0.
    Fminnum,
    /// The hardware's maximum of `a, b`.
    Fmaxnum,
    /// `a`, with a signalling NaN made quiet and the denormal mode applied.
    Fcanonicalize,
    /// `a` rounded down.
    Floor,
    /// `a` rounded up.
    Ceil,
    /// `a` rounded towards zero.
    Trunc,
    /// `a` rounded to the nearest integer, ties to even.
    Nearest,
    /// `a, b`; `format | condition << 8`, with a [`FloatCond`].
    Fcmp,
    /// `a` in `F32` or `F64` to an `i32`: truncates, saturates, and gives 0 for NaN.
    FloatToSint,
    /// As [`Op::FloatToSint`], to a `u32`.
    FloatToUint,
    /// The `i32` `a` to `F32` or `F64`.
    SintToFloat,
    /// The `u32` `a` to `F32` or `F64`.
    UintToFloat,
    /// `a`; `to | from << 8`: between `F32` and either `F16` or `F64`.
    FloatConvert,

    /// The active lanes in which the boolean `a` holds, as a lane mask of 1 or 2 dwords.
    Ballot,
    /// This lane's bit of the uniform lane mask `a`.
    InverseBallot,
    /// `a` in the first active lane, of any number of dwords.
    ReadFirstLane,
    /// `a, lane`: `a` in that lane, of any number of dwords. `lane` is the same in every lane.
    ReadLane,
    /// `a` unchanged, in a vector register. Lanes that leave a loop at different times each keep
    /// the value that they last saw only this way.
    PerLane,
    /// One hardware instruction, with its sources as arguments and [`Op::Undef`] for an absent
    /// one; an index into [`Function::machine_ops`](crate::Function::machine_ops).
    Machine,

    /// `address`; an [`Access`](crate::Access).
    Load,
    /// `address, value`; an access.
    Store,
    /// `address, value`, giving the old value; an access. The hardware has the operation.
    Atomic(AtomicOp),
    /// `address, expected, new`, giving the old value; an access.
    AtomicCas,
    /// An access, of which only the order and scope count.
    Fence,
    /// Waits for the workgroup's other waves. Orders no memory.
    Barrier,
    /// `condition`; a trap code. Aborts the launch if the condition holds in an active lane.
    TrapIf,
    /// The private address of a stack slot; the slot's index.
    StackAddress,
    /// `bytes`, a multiple of 16 that is the same in every lane: the private address of that much
    /// new stack, aligned to 16.
    Alloca,
    /// The 64-bit address of a function or of data; a [`Symbol`](wavelift_mir::Symbol).
    SymbolAddress,
    /// One dword per argument; an index into [`Function::callees`](crate::Function::callees). An
    /// indirect call's last argument is the address, the same in every lane.
    Call,
}

impl Op {
    /// A number for hashing, which all atomic operations share.
    #[inline]
    pub(crate) fn code(self) -> u64 {
        struct Capture(u64);
        impl Hasher for Capture {
            fn write(&mut self, bytes: &[u8]) {
                self.0 = bytes.iter().fold(self.0, |sum, &byte| sum + u64::from(byte));
            }
            fn write_isize(&mut self, number: isize) {
                self.0 = number as u64;
            }
            fn finish(&self) -> u64 {
                self.0
            }
        }
        let mut capture = Capture(0);
        std::mem::discriminant(&self).hash(&mut capture);
        capture.finish()
    }

    /// Whether the low byte of its immediate is a [`Format`].
    pub(crate) fn has_format(self) -> bool {
        (Self::Fadd.code()..=Self::FloatConvert.code()).contains(&self.code())
    }

    /// Whether its first two arguments can be exchanged.
    #[inline]
    pub(crate) fn is_commutative(self) -> bool {
        use Op::*;
        matches!(self, Iadd | Imul | Umulhi | Smulhi | UmulWide | SmulWide | And | Or | Xor)
            || matches!(self, Umin | Umax | Smin | Smax | Fadd | Fmul | Fma)
    }

    /// Whether its first argument is an address and its immediate an [`Access`](crate::Access).
    #[inline]
    pub(crate) fn is_access(self) -> bool {
        matches!(self, Self::Load | Self::Store | Self::Atomic(_) | Self::AtomicCas)
    }

    /// Whether it is one of the divisions that are expanded before selection.
    #[inline]
    pub(crate) fn is_division(self) -> bool {
        matches!(self, Self::Udiv | Self::Sdiv | Self::Urem | Self::Srem)
    }
}

/// How a floating-point operation reads its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Half precision in a dword's low half. The high half is ignored, and is junk in a result.
    F16,
    /// Single precision.
    F32,
    /// Double precision.
    F64,
    /// Two halves in a dword.
    F16x2,
    /// Two singles in two dwords: `Fadd`, `Fsub`, `Fmul` and `Fma` only.
    F32x2,
}

impl Format {
    /// The format in the low byte of an immediate.
    pub fn from_bits(bits: u64) -> Self {
        [Self::F16, Self::F32, Self::F64, Self::F16x2, Self::F32x2][bits as u8 as usize]
    }

    /// The type of its values.
    #[inline]
    pub fn ty(self) -> Ty {
        if matches!(self, Self::F64 | Self::F32x2) { Ty::B64 } else { Ty::B32 }
    }

    /// The bits of the nearest number, in each lane. A half is rounded by way of a single.
    pub fn encode(self, number: f64) -> u64 {
        match self {
            Self::F16 => half::f16::from_f32(number as f32).to_bits().into(),
            Self::F32 => (number as f32).to_bits().into(),
            Self::F64 => number.to_bits(),
            Self::F16x2 => Self::F16.encode(number) * 0x1_0001,
            Self::F32x2 => Self::F32.encode(number) * 0x1_0000_0001,
        }
    }
}

/// An integer comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum IntCond {
    Eq,
    Ne,
    Slt,
    Sge,
    Sgt,
    Sle,
    Ult,
    Uge,
    Ugt,
    Ule,
}

impl IntCond {
    /// The condition in an immediate.
    pub fn from_bits(bits: u64) -> Self {
        use IntCond::*;
        [Eq, Ne, Slt, Sge, Sgt, Sle, Ult, Uge, Ugt, Ule][bits as usize]
    }

    /// Holds exactly when `self` does not.
    pub fn inverse(self) -> Self {
        Self::from_bits(self as u64 ^ 1)
    }

    /// Whether it orders its operands as signed numbers.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Slt | Self::Sge | Self::Sgt | Self::Sle)
    }

    /// The same test on unsigned numbers.
    pub fn unsigned(self) -> Self {
        if self.is_signed() { Self::from_bits(self as u64 + 4) } else { self }
    }

    /// The same test with the operands exchanged.
    pub fn swapped(self) -> Self {
        use IntCond::*;
        [Eq, Ne, Sgt, Sle, Slt, Sge, Ugt, Ule, Ult, Uge][self as usize]
    }
}

/// A floating-point comparison, as the set of outcomes for which it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatCond(pub u8);

impl FloatCond {
    /// `a < b`.
    pub const LESS: Self = Self(1);
    /// `a == b`.
    pub const EQUAL: Self = Self(2);
    /// `a > b`.
    pub const GREATER: Self = Self(4);
    /// Either is NaN.
    pub const UNORDERED: Self = Self(8);

    /// Holds exactly when `self` does not.
    pub fn inverse(self) -> Self {
        Self(self.0 ^ 15)
    }

    /// The same test with the operands exchanged.
    pub fn swapped(self) -> Self {
        Self(self.0 & 10 | (self.0 & 1) << 2 | (self.0 & 4) >> 2)
    }
}

impl std::ops::BitOr for FloatCond {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// A read-modify-write operation. Its width is the access's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum AtomicOp {
    Add,
    Sub,
    And,
    Or,
    Xor,
    Swap,
    Smin,
    Smax,
    Umin,
    Umax,
    IncWrap,
    DecWrap,
    Fadd,
    Fmin,
    Fmax,
    FaddF16x2,
    FaddBf16x2,
}

/// What keeps an operation in its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Nothing: it may be merged, moved, speculated or dropped.
    Pure,
    /// It sees which lanes are active, so it stays in its block. It may be dropped.
    Convergent,
    /// It reads memory. It may be dropped, but not speculated or moved past a write.
    Reads,
    /// It stays, in order with every other read and write.
    Writes,
}

/// How a result differs between lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variation {
    /// The same in every lane, whatever the arguments.
    Uniform,
    /// The same in every lane if the arguments are.
    AsArguments,
    /// Different in each lane, whatever the arguments.
    Divergent,
}

/// The hardware instruction behind an [`Op::Machine`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MachineOp {
    /// The operation.
    pub op: isa::Op,
    /// The encoding form, where it changes the meaning (DPP).
    pub form: isa::Form,
    /// The modifiers.
    pub mods: isa::Mods,
    /// What keeps it in place.
    pub effect: Effect,
    /// How its results differ between lanes.
    pub variation: Variation,
}
