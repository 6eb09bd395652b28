//! What is known of a value without running the program.

use wavelift_isa::Target;

use crate::{Access, Function, Input, Op, Ty, Value};

/// Facts about a boolean, or about a value's first two dwords. Bits beyond the type are zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KnownBits {
    /// The bits that are clear.
    pub zeros: u64,
    /// The bits that are set. Also a lower bound on the unsigned value.
    pub ones: u64,
    /// An upper bound on the unsigned value.
    pub max: u64,
}

impl KnownBits {
    /// Nothing but the type.
    #[inline]
    pub const fn unknown(ty: Ty) -> Self {
        Self { zeros: !ty.mask(), ones: 0, max: ty.mask() }
    }

    /// A constant.
    #[inline]
    pub const fn exactly(bits: u64) -> Self {
        Self { zeros: !bits, ones: bits, max: bits }
    }

    /// The value is a multiple of two to this power: 64 for zero.
    #[inline]
    pub fn trailing_zeros(self) -> u32 {
        self.zeros.trailing_ones()
    }

    /// Whether the unsigned value fits in so many bits, fewer than 64.
    #[inline]
    pub fn fits(self, bits: u32) -> bool {
        self.max >> bits == 0
    }

    /// The bits that may be set.
    #[inline]
    pub fn possible(self) -> u64 {
        !self.zeros
    }

    /// What holds of a value that is either `self` or `other`.
    #[inline]
    pub fn either(self, other: Self) -> Self {
        let max = self.max.max(other.max);
        Self { zeros: self.zeros & other.zeros, ones: self.ones & other.ones, max }
    }

    /// Combines bits and a bound, letting each sharpen the other.
    #[inline]
    pub(crate) fn new(ty: Ty, zeros: u64, ones: u64, max: u64) -> Self {
        let max = max.min(!zeros & ty.mask());
        let reachable = u64::MAX.checked_shr(max.leading_zeros()).unwrap_or(0);
        Self { zeros: zeros | !reachable, ones: ones & reachable, max }
    }

    /// A multiple of two to the power `trailing_zeros` that is at most `max`.
    #[inline]
    pub(crate) fn bounded(ty: Ty, trailing_zeros: u32, max: u64) -> Self {
        let low = low_bits(trailing_zeros);
        Self::new(ty, low, 0, max.min(ty.mask()) & !low)
    }

    pub(crate) fn of_input(func: &Function, target: Target, input: Input) -> Self {
        let ty = Ty::of_dwords(input.dwords());
        let size = |axis: u8| func.workgroup_size.map(|size| size[usize::from(axis)].max(1));
        let max = match input {
            Input::WorkitemIdX | Input::WorkitemIdY | Input::WorkitemIdZ => {
                let limit = Some(func.max_workgroup_size).filter(|&limit| limit != 0);
                size(input as u8 - Input::WorkitemIdX as u8).or(limit).unwrap_or(1024) - 1
            }
            // A dispatch packet counts the grid's work-items in 32 bits for each axis.
            Input::WorkgroupIdX | Input::WorkgroupIdY | Input::WorkgroupIdZ => {
                (u32::MAX - 1) / size(input as u8 - Input::WorkgroupIdX as u8).unwrap_or(1)
            }
            Input::LaneId => target.wave_size() - 1,
            Input::KernargPtr => return Self::bounded(ty, 4, u64::MAX),
            _ => return Self::unknown(ty),
        };
        Self::bounded(ty, 0, max.into())
    }

    /// What follows for an operation's result from what is known of its arguments.
    #[inline]
    pub(crate) fn of(func: &Function, op: Op, ty: Ty, args: &[Value], imm: u64) -> Self {
        let arg = |index: usize| func[args[index]].known;
        let count = || func.constant(args[1]).map(|count| count as u32 & (ty.bits() - 1));
        let field = || (imm as u32 & 0xff, (imm >> 8) as u32);
        match op {
            Op::Pack if ty == Ty::B64 => arg(0).below(arg(1), 32, ty),
            Op::PackHalves => arg(0).truncate(16).below(arg(1).truncate(16), 16, ty),
            Op::Extract if func[args[0]].ty == Ty::B64 => arg(0).ushr(imm as u32 * 32).truncate(32),
            Op::Iadd => arg(0).add(arg(1), ty),
            Op::Isub => {
                arg(0).not(ty).add(arg(1), ty).not(ty).at_most_if_no_borrow(arg(0), arg(1), ty)
            }
            Op::Imul | Op::UmulWide => arg(0).mul(arg(1), ty),
            Op::SmulWide => {
                Self::bounded(ty, arg(0).trailing_zeros() + arg(1).trailing_zeros(), !0)
            }
            Op::Umulhi => Self::bounded(ty, 0, (arg(0).max * arg(1).max) >> 32),
            // Dividing by zero gives any value, so a bound needs a divisor that is not zero.
            Op::Udiv if arg(1).ones != 0 => Self::bounded(ty, 0, arg(0).max / arg(1).ones),
            Op::Urem if arg(1).ones != 0 => Self::bounded(ty, 0, arg(0).max.min(arg(1).max - 1)),
            Op::And => {
                let (a, b) = (arg(0), arg(1));
                Self::new(ty, a.zeros | b.zeros, a.ones & b.ones, a.max.min(b.max))
            }
            Op::Or => {
                let (a, b) = (arg(0), arg(1));
                Self::new(ty, a.zeros & b.zeros, a.ones | b.ones, a.max + b.max)
            }
            Op::Xor => {
                let (a, b) = (arg(0), arg(1));
                let zeros = a.zeros & b.zeros | a.ones & b.ones;
                Self::new(ty, zeros, a.zeros & b.ones | a.ones & b.zeros, a.max + b.max)
            }
            Op::Not => arg(0).not(ty),
            Op::Shl => match count() {
                Some(count) => arg(0).shl(count, ty),
                None => {
                    let most = arg(1).max.min(u64::from(ty.bits() - 1)) as u32;
                    Self::bounded(ty, arg(0).trailing_zeros(), arg(0).max.saturating_mul(1 << most))
                }
            },
            Op::Ushr => match count() {
                Some(count) => arg(0).ushr(count),
                None => Self::bounded(ty, 0, arg(0).max),
            },
            Op::FunnelShr => match func.constant(args[2]) {
                Some(count) => {
                    arg(1).below(arg(0), 32, Ty::B64).ushr(count as u32 & 31).truncate(32)
                }
                None => Self::unknown(ty),
            },
            Op::Ubfe => arg(0).ushr(field().0).truncate(field().1),
            Op::Umin => Self::bounded(
                ty,
                arg(0).either(arg(1)).trailing_zeros(),
                arg(0).max.min(arg(1).max),
            ),
            Op::Smin if arg(0).fits(31) && arg(1).fits(31) => {
                Self::bounded(ty, 0, arg(0).max.min(arg(1).max))
            }
            Op::Smax if arg(0).fits(31) || arg(1).fits(31) => {
                Self::bounded(ty, 0, arg(0).max.max(arg(1).max).min(i32::MAX as u64))
            }
            Op::Umax | Op::Smin | Op::Smax => arg(0).either(arg(1)),
            Op::Popcnt => Self::bounded(ty, 0, arg(0).possible().count_ones().into()),
            Op::Clz | Op::Ctz if arg(0).ones != 0 => Self::bounded(ty, 0, 31),
            Op::Select => arg(1).either(arg(2)),
            Op::ReadFirstLane | Op::PerLane if ty.dwords() <= 2 => arg(0),
            Op::Load => match Access::from_bits(imm) {
                Access { bytes: bytes @ 1..=2, signed: false, .. } => {
                    Self::bounded(ty, 0, low_bits(u32::from(bytes) * 8))
                }
                _ => Self::unknown(ty),
            },
            // A work-item's stack is far smaller than 2^24 bytes on every target.
            Op::StackAddress => {
                let align = func.slots.get(imm as usize).map_or(1, |slot| slot.align.max(1));
                Self::bounded(ty, align.trailing_zeros(), low_bits(23))
            }
            Op::Alloca => Self::bounded(ty, 4, low_bits(23)),
            _ => Self::unknown(ty),
        }
    }

    fn not(self, ty: Ty) -> Self {
        Self::new(ty, self.ones | !ty.mask(), self.zeros & ty.mask(), u64::MAX)
    }

    fn add(self, other: Self, ty: Ty) -> Self {
        // A carry is known where the greatest and the least possible sums agree on it.
        let greatest = self.possible().wrapping_add(other.possible());
        let least = self.ones.wrapping_add(other.ones);
        let no_carry = !(greatest ^ self.zeros ^ other.zeros);
        let carry = least ^ self.ones ^ other.ones;
        let known = (self.zeros | self.ones) & (other.zeros | other.ones) & (no_carry | carry);
        let always_wraps = ty == Ty::B32 && least > ty.mask();
        let max = self.max.saturating_add(other.max);
        let max = if always_wraps { max & ty.mask() } else { max };
        Self::new(ty, !greatest & known, least & known, max)
    }

    fn at_most_if_no_borrow(self, minuend: Self, subtrahend: Self, ty: Ty) -> Self {
        if minuend.ones < subtrahend.max {
            return self;
        }
        Self::new(ty, self.zeros, self.ones, minuend.max - subtrahend.ones)
    }

    fn mul(self, other: Self, ty: Ty) -> Self {
        let trailing_zeros = self.trailing_zeros() + other.trailing_zeros();
        Self::bounded(ty, trailing_zeros, self.max.saturating_mul(other.max))
    }

    fn shl(self, count: u32, ty: Ty) -> Self {
        let max = self.max.saturating_mul(1 << count);
        Self::new(ty, !(self.possible() << count), self.ones << count, max)
    }

    fn ushr(self, count: u32) -> Self {
        let zeros = !(self.possible() >> count);
        Self { zeros, ones: self.ones >> count, max: self.max >> count }
    }

    fn truncate(self, bits: u32) -> Self {
        Self::new(Ty::B64, self.zeros | !low_bits(bits), self.ones & low_bits(bits), self.max)
    }

    /// `self` in the low `bits`, and `high` above.
    fn below(self, high: Self, bits: u32, ty: Ty) -> Self {
        let possible = self.possible() | high.possible() << bits;
        Self::new(ty, !possible, self.ones | high.ones << bits, self.max | high.max << bits)
    }
}

/// A mask of the low `count` bits.
#[inline]
pub(crate) fn low_bits(count: u32) -> u64 {
    !u64::MAX.checked_shl(count).unwrap_or(0)
}

impl Function {
    /// How many low bits hold a dword's whole value as a signed number: at most 32.
    pub fn signed_bits(&self, value: Value) -> u32 {
        self.signed_bits_within(value, 3)
    }

    fn signed_bits_within(&self, value: Value, depth: u32) -> u32 {
        let node = &self[value];
        if node.known.fits(31) {
            return 65 - node.known.max.leading_zeros();
        }
        let arg = |index| match depth {
            0 => 32,
            _ => self.signed_bits_within(node.arg(index), depth - 1),
        };
        let count = || self.constant(node.arg(1)).map(|count| count as u32 & 31);
        let bits = match node.op {
            Op::Const => 33 - (node.imm as u32).leading_ones(),
            Op::Sbfe => (node.imm >> 8) as u32,
            Op::Load if node.access().signed => u32::from(node.access().bytes) * 8,
            Op::Sshr => arg(0).saturating_sub(count().unwrap_or(0)).max(1),
            Op::Shl => count().map_or(32, |count| arg(0) + count),
            Op::Iadd | Op::Isub => arg(0).max(arg(1)) + 1,
            Op::Imul => arg(0) + arg(1),
            Op::And | Op::Or | Op::Xor | Op::Smin | Op::Smax => arg(0).max(arg(1)),
            Op::Not => arg(0),
            Op::FloatToSint => self.clamped_bits(value).unwrap_or(32),
            Op::Select => arg(1).max(arg(2)),
            _ => 32,
        };
        bits.min(32)
    }
}
