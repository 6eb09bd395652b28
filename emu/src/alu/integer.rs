//! Integer and bit operations.

use super::{Context, Flag, Function, Mnemonic, Number, Semantics};

type Operation = fn(&Context, i128, i128, i128) -> i128;

pub(super) fn semantics(mnemonic: &Mnemonic) -> Option<Semantics> {
    let (result, source) = (mnemonic.first()?, mnemonic.last()?);
    let stem = mnemonic.stem;
    let scalar = mnemonic.unit == "s";
    let operation = arithmetic(stem)
        .or_else(|| logic(stem))
        .or_else(|| shift(stem, scalar))
        .or_else(|| bit_count(stem))
        .or_else(|| bytewise(stem, source))?;
    let mut semantics = Semantics::typed(mnemonic, Function::Integer(operation))?;
    let (word, half) = (Number::U32, Number::Unsigned(16));
    (semantics.result, semantics.sources) = match stem {
        // The addend is as wide as the result.
        "mad" => (result, [source, source, result]),
        "bfe" => (result, [source, word, word]),
        "bitset0" | "bitset1" => (result, [word, result, word]),
        "pack_ll" | "pack_lh" | "pack_hl" | "pack_hh" | "sad" | "sad_hi" | "msad" | "lerp" => {
            (word, [word; 3])
        }
        "qsad_pk" | "mqsad_pk" => (Number::U64, [Number::U64, word, Number::U64]),
        "sat_pk" => (half, [word; 3]),
        "ashr_pk" => (half, [source; 3]),
        _ => (result, semantics.sources),
    };
    semantics.width = semantics.result.bits();
    if stem == "ashr_pk" && matches!(result, Number::Signed(_)) {
        semantics.function =
            Function::Integer(|_, a, b, c| shift_and_pack(Number::Signed(8), a, b, c));
    }
    semantics.flag = match stem {
        "add" | "sub" | "addk" if matches!(result, Number::Signed(_)) => Flag::Overflow,
        "lshl1_add" | "lshl2_add" | "lshl3_add" | "lshl4_add" => Flag::Overflow,
        "add" | "sub" | "addc" | "subb" => Flag::Carry,
        "min" => Flag::Less,
        "max" => Flag::NotLess,
        _ if scalar => Flag::NonZero,
        _ => Flag::Carry,
    };
    Some(semantics)
}

fn arithmetic(stem: &str) -> Option<Operation> {
    Some(match stem {
        "add" | "add_nc" | "add_co" | "addk" => |_, a, b, _| a + b,
        "sub" | "sub_nc" | "sub_co" => |_, a, b, _| a - b,
        "subrev" | "subrev_nc" | "subrev_co" => |_, a, b, _| b - a,
        "addc" | "add_co_ci" => |x, a, b, _| a + b + i128::from(x.flag),
        "subb" | "sub_co_ci" => |x, a, b, _| a - b - i128::from(x.flag),
        "subrev_co_ci" => |x, a, b, _| b - a - i128::from(x.flag),
        "add3" => |_, a, b, c| a + b + c,
        "mul" | "mul_lo" | "mulk" => |_, a, b, _| a.wrapping_mul(b),
        "mul_hi" => |_, a, b, _| (a * b) >> 32,
        "mad" | "mad_legacy" => |_, a, b, c| a * b + c,
        "abs" => |_, a, _, _| a.abs(),
        "absdiff" => |_, a, b, _| i128::from((a - b) as i32).abs(),
        "min" => |_, a, b, _| a.min(b),
        "max" => |_, a, b, _| a.max(b),
        "min3" => |_, a, b, c| a.min(b).min(c),
        "max3" => |_, a, b, c| a.max(b).max(c),
        "med3" => |_, a, b, c| c.clamp(a.min(b), a.max(b)),
        "minmax" => |_, a, b, c| a.min(b).max(c),
        "maxmin" => |_, a, b, c| a.max(b).min(c),
        _ => return None,
    })
}

fn logic(stem: &str) -> Option<Operation> {
    Some(match stem {
        "mov" | "movk" | "sext" | "cvt" | "accvgpr_read" | "accvgpr_write" | "accvgpr_mov" => {
            |_, a, _, _| a
        }
        "cselect" | "cmov" | "cmovk" => |x, a, b, _| if x.flag { a } else { b },
        "cndmask" => |x, a, b, _| if x.flag { b } else { a },
        "not" => |_, a, _, _| !a,
        "and" => |_, a, b, _| a & b,
        "or" => |_, a, b, _| a | b,
        "xor" => |_, a, b, _| a ^ b,
        "nand" => |_, a, b, _| !(a & b),
        "nor" => |_, a, b, _| !(a | b),
        "xnor" => |_, a, b, _| !(a ^ b),
        "and_not0" => |_, a, b, _| !a & b,
        "and_not1" => |_, a, b, _| a & !b,
        "or_not0" => |_, a, b, _| !a | b,
        "or_not1" => |_, a, b, _| a | !b,
        "or3" => |_, a, b, c| a | b | c,
        "xor3" => |_, a, b, c| a ^ b ^ c,
        "and_or" => |_, a, b, c| a & b | c,
        "xad" => |_, a, b, c| (a ^ b) + c,
        "bfi" => |_, a, b, c| a & b | !a & c,
        "bitop3" => |x, a, b, c| {
            let literal =
                |value: i128, row: u8, bit: u8| if row & bit != 0 { value } else { !value };
            let rows = (0..8).filter(|row| x.control >> row & 1 != 0);
            rows.fold(0, |all, row| {
                all | literal(a, row, 4) & literal(b, row, 2) & literal(c, row, 1)
            })
        },
        "prng" => |_, a, _, _| next_random(a as u32).into(),
        "pack_ll" => |_, a, b, _| a & 0xffff | b << 16,
        "pack_lh" => |_, a, b, _| a & 0xffff | b & !0xffff,
        "pack_hl" => |_, a, b, _| a >> 16 | b << 16,
        "pack_hh" => |_, a, b, _| a >> 16 | b & !0xffff,
        _ => return None,
    })
}

/// One step of the shift register behind `v_prng_b32`.
pub(crate) fn next_random(state: u32) -> u32 {
    (state << 1) ^ ((state >> 31) * 197)
}

/// The low bits of a shift count that the hardware looks at.
fn count(context: &Context, count: i128) -> u32 {
    count as u32 & (context.result.bits() - 1)
}

fn shift(stem: &str, scalar: bool) -> Option<Operation> {
    Some(match stem {
        "lshl" => |x, a, b, _| a << count(x, b),
        "lshr" | "ashr" => |x, a, b, _| a >> count(x, b),
        "lshlrev" => |x, a, b, _| b << count(x, a),
        "lshrrev" | "ashrrev" => |x, a, b, _| b >> count(x, a),
        // The 64-bit form has a three-bit count.
        "lshl_add" => |x, a, b, c| (a << (b & if x.result.bits() == 64 { 7 } else { 31 })) + c,
        "add_lshl" => |x, a, b, c| (a + b) << count(x, c),
        "lshl_or" => |x, a, b, c| a << count(x, b) | c,
        "lshl1_add" => |_, a, b, _| (a << 1) + b,
        "lshl2_add" => |_, a, b, _| (a << 2) + b,
        "lshl3_add" => |_, a, b, _| (a << 3) + b,
        "lshl4_add" => |_, a, b, _| (a << 4) + b,
        "alignbit" => |_, a, b, c| (a << 32 | b) >> (c & 31),
        "alignbyte" => |_, a, b, c| (a << 32 | b) >> (8 * (c & 3)),
        "bfe" if scalar => |x, a, b, _| extract(x, a, b, (b >> 16 & 127).min(64) as u32),
        "bfe" => |x, a, b, c| extract(x, a, b, c as u32 & 31),
        "bfm" => |x, a, b, _| ((1 << count(x, a)) - 1) << count(x, b),
        "bitset0" => |x, a, old, _| old & !(1 << count(x, a)),
        "bitset1" => |x, a, old, _| old | 1 << count(x, a),
        "bitcmp0" => |x, a, b, _| !a >> count(x, b) & 1,
        "bitcmp1" => |x, a, b, _| a >> count(x, b) & 1,
        "ashr_pk" => |_, a, b, c| shift_and_pack(Number::Unsigned(8), a, b, c),
        _ => return None,
    })
}

fn extract(context: &Context, value: i128, offset: i128, width: u32) -> i128 {
    let field = (value >> count(context, offset)) as u64;
    match context.result {
        _ if width == 0 => 0,
        Number::Signed(_) => Number::Signed(width as u16).integer(field),
        _ => Number::Unsigned(width as u16).integer(field),
    }
}

fn shift_and_pack(byte: Number, a: i128, b: i128, count: i128) -> i128 {
    let narrow = |value: i128| byte.saturate(value >> (count & 31)) & 0xff;
    narrow(a) | narrow(b) << 8
}

fn ones(value: i128) -> i128 {
    value.count_ones().into()
}

fn leading_zeros(context: &Context, value: i128) -> i128 {
    if value == 0 { -1 } else { (value.leading_zeros() + context.sources[0].bits() - 128).into() }
}

fn trailing_zeros(value: i128) -> i128 {
    if value == 0 { -1 } else { value.trailing_zeros().into() }
}

fn bit_count(stem: &str) -> Option<Operation> {
    fn zeros(x: &Context, a: i128) -> i128 {
        !a & i128::from(x.sources[0].mask())
    }
    /// One bit for each group of four that has a bit set, spread out by `spacing`.
    fn quads(a: i128, spacing: u32) -> i128 {
        (0..16).fold(0, |all, quad| all | i128::from(a >> (4 * quad) & 15 != 0) << (spacing * quad))
    }
    Some(match stem {
        "brev" | "bfrev" => {
            |x, a, _, _| ((a as u64).reverse_bits() >> (64 - x.result.bits())).into()
        }
        "bcnt" => |_, a, b, _| ones(a) + b,
        "bcnt0" => |x, a, _, _| ones(zeros(x, a)),
        "bcnt1" => |_, a, _, _| ones(a),
        "mbcnt_lo" => |x, a, b, _| ones(a & ((1 << x.lane) - 1)) + b,
        "mbcnt_hi" => |x, a, b, _| ones(a & ((1 << x.lane) - 1) >> 32) + b,
        "clz" => |x, a, _, _| leading_zeros(x, a),
        "cls" => |x, a, _, _| leading_zeros(x, a.max(!a)),
        "ctz" => |_, a, _, _| trailing_zeros(a),
        "ff0" => |x, a, _, _| trailing_zeros(zeros(x, a)),
        "quadmask" => |_, a, _, _| quads(a, 1),
        "wqm" => |_, a, _, _| quads(a, 4) * 15,
        "bitreplicate" => |_, a, _, _| (0..32).map(|bit| ((a >> bit & 1) * 3) << (2 * bit)).sum(),
        _ => return None,
    })
}

fn byte(value: i128, index: u32) -> i128 {
    value >> (8 * index) & 0xff
}

/// The sum of the absolute differences of the `width`-bit elements of two words.
pub(crate) fn differences(a: i128, b: i128, width: u32, skip_zeros: bool) -> i128 {
    let element = |value: i128, index: u32| value >> (width * index) & ((1 << width) - 1);
    let counted = (0..32 / width).filter(|&index| !skip_zeros || element(b, index) != 0);
    counted.map(|index| (element(a, index) - element(b, index)).abs()).sum()
}

/// Four sums of differences, against `a` at each byte offset, added to the halves of `c`.
fn sliding_differences(a: i128, b: i128, c: i128, skip_zeros: bool) -> i128 {
    let sum = |at: u32| differences(a >> (8 * at), b, 8, skip_zeros) + (c >> (16 * at));
    (0..4).map(|at| (sum(at) & 0xffff) << (16 * at)).sum()
}

fn bytewise(stem: &str, element: Number) -> Option<Operation> {
    Some(match (stem, element.bits()) {
        ("perm", _) => |_, a, b, c| {
            let pick = |selector: u32| match selector {
                0..8 => byte(a << 32 | b, selector),
                8..12 => (byte(a << 32 | b, 2 * selector - 15) >> 7) * 0xff,
                12 => 0,
                _ => 0xff,
            };
            (0..4).map(|at| pick(byte(c, at) as u32) << (8 * at)).sum()
        },
        ("lerp", _) => |_, a, b, c| {
            let mean = |at| (byte(a, at) + byte(b, at) + (byte(c, at) & 1)) >> 1;
            (0..4).map(|at| mean(at) << (8 * at)).sum()
        },
        ("sad", 8) => |_, a, b, c| differences(a, b, 8, false) + c,
        ("sad", 16) => |_, a, b, c| differences(a, b, 16, false) + c,
        ("sad", _) => |_, a, b, c| differences(a, b, 32, false) + c,
        ("sad_hi", _) => |_, a, b, c| (differences(a, b, 8, false) << 16) + c,
        ("msad", _) => |_, a, b, c| differences(a, b, 8, true) + c,
        ("qsad_pk", _) => |_, a, b, c| sliding_differences(a, b, c, false),
        ("mqsad_pk", _) => |_, a, b, c| sliding_differences(a, b, c, true),
        ("sat_pk", _) => |_, a, _, _| {
            let narrow = |half: i128| i128::from(half as i16).clamp(0, 255);
            narrow(a) | narrow(a >> 16) << 8
        },
        _ => return None,
    })
}
