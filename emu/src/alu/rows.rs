//! The commonest 32-bit operations, on 32 lanes at once. Each gives what the general
//! [`Semantics`](super::Semantics) gives, as a test checks, in a loop that the host can vectorise.

use super::{Function, Mnemonic, Number, Semantics, relation};

/// Lanes in a [`Row`].
pub(crate) const ROW: usize = 32;
/// One register of 32 lanes. A wave64 has two rows for each register.
pub(crate) type Row = [u32; ROW];

/// The sources of a [`RowFunction`].
pub(crate) struct Inputs<'a> {
    pub rows: [&'a Row; 3],
    /// The lanes' bits of a mask source.
    pub flags: u32,
    /// The relations that satisfy a comparison.
    pub relations: u8,
}

/// Fills in a row of results and returns the lanes' flags. Float operations assume the default mode.
pub(crate) type RowFunction = fn(&mut Row, &Inputs) -> u32;

/// Bit `i` in lane `i`: testing against this vectorises, which a variable shift does not.
pub(crate) const LANE_BITS: Row = {
    let (mut bits, mut lane) = ([0; ROW], 0);
    while lane < ROW {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    bits
};

/// A [`RowFunction`] from an expression for one lane's result and flag.
macro_rules! flagged {
    (|$a:pat_param, $b:pat_param, $c:pat_param, $flag:pat_param| $lane:expr) => {
        |out: &mut Row, inputs: &Inputs| {
            let [a, b, c] = inputs.rows;
            let (mut flags, mut lane) = (0, 0);
            while lane < ROW {
                let ($a, $b, $c) = (a[lane], b[lane], c[lane]);
                let $flag = inputs.flags & LANE_BITS[lane] != 0;
                let (value, flag): (u32, bool) = $lane;
                out[lane] = value;
                flags |= if flag { LANE_BITS[lane] } else { 0 };
                lane += 1;
            }
            flags
        }
    };
}

macro_rules! lanes {
    (|$a:pat_param, $b:pat_param, $c:pat_param| $lane:expr) => {
        flagged!(|$a, $b, $c, _| ($lane, false))
    };
}

macro_rules! compare {
    ($read:expr) => {
        |out: &mut Row, inputs: &Inputs| {
            let less = (flagged!(|a, b, _, _| (0, $read(a) < $read(b))))(out, inputs);
            let equal = (flagged!(|a, b, _, _| (0, $read(a) == $read(b))))(out, inputs);
            let greater = (flagged!(|a, b, _, _| (0, $read(a) > $read(b))))(out, inputs);
            let chosen = |relation, lanes| {
                if inputs.relations & relation != 0 { lanes } else { 0 }
            };
            chosen(relation::LESS, less)
                | chosen(relation::EQUAL, equal)
                | chosen(relation::GREATER, greater)
                | chosen(relation::UNORDERED, !(less | equal | greater))
        }
    };
}

#[inline(always)]
fn float(bits: u32) -> f32 {
    f32::from_bits(bits)
}

/// The row function of an operation, if it has one.
pub(crate) fn function(mnemonic: &Mnemonic, semantics: &Semantics) -> Option<RowFunction> {
    let source = mnemonic.last()?;
    if let Function::Compare(_) = semantics.function {
        return match source {
            Number::U32 => Some(compare!(|bits: u32| bits)),
            Number::I32 => Some(compare!(|bits: u32| bits as i32)),
            Number::F32 => Some(compare!(float)),
            _ => None,
        };
    }
    if semantics.result.bits() != 32 || source.bits() != 32 {
        return None;
    }
    Some(match (mnemonic.stem, source) {
        ("add", Number::F32) => lanes!(|a, b, _| (float(a) + float(b)).to_bits()),
        ("sub", Number::F32) => lanes!(|a, b, _| (float(a) - float(b)).to_bits()),
        ("mul", Number::F32) => lanes!(|a, b, _| (float(a) * float(b)).to_bits()),
        ("fma" | "fmac" | "fmaak" | "fmamk", Number::F32) => fused_multiply_add,
        (_, Number::F32) => return None,
        ("mov" | "accvgpr_read" | "accvgpr_write", _) => lanes!(|a, _, _| a),
        ("cndmask", _) => flagged!(|a, b, _, flag| (if flag { b } else { a }, false)),
        ("and", _) => lanes!(|a, b, _| a & b),
        ("or", _) => lanes!(|a, b, _| a | b),
        ("xor", _) => lanes!(|a, b, _| a ^ b),
        ("xor3", _) => lanes!(|a, b, c| a ^ b ^ c),
        ("bfi", _) => lanes!(|a, b, c| a & b | !a & c),
        ("add_nc", _) => lanes!(|a, b, _| a.wrapping_add(b)),
        ("sub_nc", _) => lanes!(|a, b, _| a.wrapping_sub(b)),
        ("add3", _) => lanes!(|a, b, c| a.wrapping_add(b).wrapping_add(c)),
        ("mul_lo", _) => lanes!(|a, b, _| a.wrapping_mul(b)),
        ("add_co", _) => flagged!(|a, b, _, _| a.overflowing_add(b)),
        ("add_co_ci", _) => flagged!(|a, b, _, carry| a.carrying_add(b, carry)),
        ("lshlrev", _) => lanes!(|a, b, _| b << (a & 31)),
        ("lshrrev", _) => lanes!(|a, b, _| b >> (a & 31)),
        ("ashrrev", _) => lanes!(|a, b, _| (b as i32 >> (a & 31)) as u32),
        ("lshl_add", _) => lanes!(|a, b, c| (a << (b & 31)).wrapping_add(c)),
        ("lshl_or", _) => lanes!(|a, b, c| a << (b & 31) | c),
        ("alignbit", _) => {
            lanes!(|a, b, c| ((u64::from(a) << 32 | u64::from(b)) >> (c & 31)) as u32)
        }
        _ => return None,
    })
}

/// `mul_add` is a library call unless the host is built with FMA. In `f64` the product is exact and
/// the sum rounds once; rounding that again is wrong only from a tie or among the denormals, and
/// those rare lanes are done again.
fn fused_multiply_add(out: &mut Row, inputs: &Inputs) -> u32 {
    let mut doubtful = (flagged!(|a, b, c, _| {
        let wide = f64::from(float(a)) * f64::from(float(b)) + f64::from(float(c));
        let bits = (wide as f32).to_bits();
        let tie = (wide.to_bits() as u32) << 3 == 1 << 31;
        (bits, tie | ((bits & !(1 << 31)).wrapping_sub(1) < 1 << 23))
    }))(out, inputs);
    while doubtful != 0 {
        let lane = doubtful.trailing_zeros() as usize;
        let [a, b, c] = inputs.rows.map(|row| float(row[lane]));
        out[lane] = a.mul_add(b, c).to_bits();
        doubtful &= doubtful - 1;
    }
    0
}
