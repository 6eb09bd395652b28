//! Random programs and an interpreter, which test the optimiser against plain arithmetic.

mod folding;
mod interpreter;
mod programs;

use wavelift_testing::Random;

use crate::fold::evaluate;
use crate::{Op, Ty};

/// Mostly the numbers that rules look for.
fn random_number(random: &mut Random, ty: Ty) -> u64 {
    let bit = 1u64 << random.pick(&[0, 1, 2, 4, 7, 8, 15, 16, 24, 31, 32, 63]);
    let count = random.pick(&[0, 1, 2, 8, 16, 24, 31, 32, 33, 63]);
    let any = random.bits();
    random.pick(&[0, 1, count, count, bit, bit - 1, !(bit - 1), !0, any, any >> count]) & ty.mask()
}

/// One sample of an operation, or `None` for a division by zero.
fn apply(op: Op, ty: Ty, first: Ty, args: [u64; 3], imm: u64) -> Option<u64> {
    let bits = match op {
        Op::Pack => args[0] | args[1] << 32,
        Op::Extract => args[0] >> (32 * imm),
        _ => evaluate(op, first, args, imm, false)?,
    };
    Some(bits & ty.mask())
}

/// An integer operation, with its type, its arguments' types and its immediate.
fn random_shape(random: &mut Random) -> (Op, Ty, Vec<Ty>, u64) {
    use Op::*;
    const B32: Ty = Ty::B32;
    let wide = random.pick(&[B32, B32, Ty::B64]);
    let logic = random.pick(&[B32, B32, B32, Ty::BOOL]);
    let any = random.pick(&[wide, logic]);
    match random.below(20) {
        0..=2 => (random.pick(&[Iadd, Isub]), wide, vec![wide; 2], 0),
        3 => (random.pick(&[Udiv, Urem, Sdiv, Srem]), wide, vec![wide; 2], 0),
        4 => (random.pick(&[Imul, Imul, Umulhi, Smulhi, PackHalves]), B32, vec![B32; 2], 0),
        5 => (random.pick(&[Umin, Umax, Smin, Smax]), B32, vec![B32; 2], 0),
        6 => (random.pick(&[UmulWide, SmulWide, Pack, Pack]), Ty::B64, vec![B32; 2], 0),
        7..=9 => (random.pick(&[And, And, Or, Xor]), logic, vec![logic; 2], 0),
        10 => (Not, logic, vec![logic], 0),
        11..=13 => (random.pick(&[Shl, Ushr, Sshr]), wide, vec![wide, B32], 0),
        14 => {
            let offset = random.pick(&[0, 0, 1, 8, 16]);
            (random.pick(&[Ubfe, Sbfe]), B32, vec![B32], offset | random.pick(&[1, 8, 15, 16]) << 8)
        }
        15 => match random.pick(&[Clz, Ctz, Popcnt, Bswap, FunnelShr, FunnelShr]) {
            FunnelShr => (FunnelShr, B32, vec![B32; 3], 0),
            op => (op, B32, vec![B32], 0),
        },
        16 => (Extract, B32, vec![Ty::B64], random.below(2) as u64),
        17 => (Icmp, Ty::BOOL, vec![wide; 2], random.below(10) as u64),
        _ => (Select, any, vec![Ty::BOOL, any, any], 0),
    }
}
