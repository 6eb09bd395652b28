//! The read-modify-write operations of LDS and global memory.

use crate::alu::format::{Format, Rounding, sticky_sum};
use crate::alu::{Mnemonic, Number, pick_number};

/// An atomic operation on one type.
#[derive(Clone, Copy)]
pub(crate) struct Atomic {
    /// Gives the new value from the old one, the data and the second data, as integers.
    operation: Operation,
    number: Number,
    /// The operation applies to both halves of a dword.
    packed: bool,
}

#[derive(Clone, Copy)]
enum Operation {
    Integer(fn(i128, i128, i128) -> i128),
    Float(FloatOperation),
}

type FloatOperation = fn(Format, f64, f64, f64) -> f64;

impl Atomic {
    /// The operation that a stem such as `smin` or `pk_add` names. For a comparison, the data is
    /// the new value and the second data is the expected one.
    pub fn of(mnemonic: &Mnemonic) -> Option<Self> {
        let packed = mnemonic.stem.starts_with("pk_");
        let number = mnemonic.last()?;
        let stem = mnemonic.stem.trim_start_matches("pk_");
        let operation = if number.is_float() {
            Operation::Float(float(stem)?)
        } else {
            Operation::Integer(integer(stem)?)
        };
        Some(Self { operation, number, packed })
    }

    pub fn number(self) -> Number {
        self.number
    }

    pub fn apply(self, flush: bool, old: u64, data: u64, second: u64) -> u64 {
        let number = self.number;
        let element = |shift: u32| match self.operation {
            Operation::Integer(operation) => {
                let [old, data, second] = [old, data, second].map(|bits| number.integer(bits));
                operation(old, data, second) as u64
            }
            Operation::Float(operation) => {
                let format = number.format();
                let flushed = |value| if flush { format.flush(value) } else { value };
                let [old, data, second] =
                    [old, data, second].map(|bits| flushed(format.decode(bits >> shift)));
                format.encode(flushed(operation(format, old, data, second)), Rounding::NearestEven)
                    << shift
            }
        };
        element(0) | if self.packed { element(16) } else { 0 }
    }
}

fn integer(stem: &str) -> Option<fn(i128, i128, i128) -> i128> {
    Some(match stem {
        "swap" | "storexchg" => |_, data, _| data,
        "condxchg32" => |old, data, _| {
            // Each dword is replaced, less its top bit, if that bit of the data is set.
            let chosen = (data >> 31 & 0x1_0000_0001) * 0xffff_ffff;
            old & !chosen | data & chosen & 0x7fff_ffff_7fff_ffff
        },
        "cmpswap" | "cmpstore" => |old, new, expected| if old == expected { new } else { old },
        "add" => |old, data, _| old + data,
        "sub" => |old, data, _| old - data,
        "rsub" => |old, data, _| data - old,
        "csub" | "sub_clamp" => |old, data, _| (old - data).max(0),
        "cond_sub" => |old, data, _| if old >= data { old - data } else { old },
        "wrap" => |old, data, second| {
            if old >= data { old - data } else { old + second }
        },
        "inc" => |old, limit, _| if old >= limit { 0 } else { old + 1 },
        "dec" => |old, limit, _| {
            if old == 0 || old > limit { limit } else { old - 1 }
        },
        "min" => |old, data, _| old.min(data),
        "max" => |old, data, _| old.max(data),
        "and" => |old, data, _| old & data,
        "or" => |old, data, _| old | data,
        "xor" => |old, data, _| old ^ data,
        "mskor" => |old, mask, bits| old & !mask | bits,
        _ => return None,
    })
}

fn float(stem: &str) -> Option<FloatOperation> {
    Some(match stem {
        "add" => |format, old, data, _| {
            if format == Format::F64 { old + data } else { sticky_sum(old, data) }
        },
        "min" => |_, old, data, _| pick_number(false, old, data, false),
        "max" => |_, old, data, _| pick_number(false, old, data, true),
        "cmpswap" | "cmpstore" => |_, old, new, expected| if old == expected { new } else { old },
        _ => return None,
    })
}
