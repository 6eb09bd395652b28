//! CLIF instructions that take several of the hardware's.

use wavelift::{OptLevel, Target};
use wavelift_testing::Random;

use crate::case::{Call, Case, Type, make_some_uniform};
use crate::kernel;
use crate::lanewise::extreme;
use crate::number::{F16, F32, F64, Float, field, join, mask, random_integer, signed};

const COUNT: usize = 256;

fn divide(op: &str, bits: u32, n: u128, d: u128) -> u128 {
    match op {
        "udiv" => n / d,
        "urem" => n % d,
        "sdiv" => (signed(n, bits) / signed(d, bits)) as u128,
        _ => (signed(n, bits) % signed(d, bits)) as u128,
    }
}

/// Operands that never trap, where the dividend is often next to a multiple of the divisor.
fn division(name: &str, ty: &str, divisor: Option<i128>, dividend_bits: u32) -> Call {
    division_of(COUNT, name, ty, divisor, dividend_bits)
}

fn division_of(
    count: usize,
    name: &str,
    ty: &str,
    divisor: Option<i128>,
    dividend_bits: u32,
) -> Call {
    let (bits, mut random) = (Type::parse(ty).lane_bits(), Random(dividend_bits.into()));
    let second = divisor.map_or(ty.into(), |constant| format!("{ty}={constant}"));
    let mut call = Call::of_size(name, &format!("{ty} {second} -> {ty}"), count);
    if divisor.is_none() {
        call = call.with(1, |_| random_integer(&mut random, bits).clamp(1, mask(bits) - 1));
    }
    let divisors = call.clone();
    call.with(0, |item| {
        let (n, d) = (random_integer(&mut random, dividend_bits), divisors.arg(1, item));
        let near = (n - n % d).wrapping_sub(random.below(2));
        if item % 2 == 0 || divisor == Some(-1) {
            n | u128::from(divisor == Some(-1))
        } else {
            near & mask(dividend_bits)
        }
    })
}

fn divisions(cases: &mut Vec<Case>) {
    for op in ["udiv", "urem", "sdiv", "srem"] {
        let plain = format!("{op} $0, $1");
        for (ty, bits) in [("i8", 8), ("i16", 16), ("i32", 32), ("i64", 64)] {
            let define = |a: &[u128]| divide(op, bits, a[0], a[1]);
            cases.push(division(&format!("%gpu_{op}"), ty, None, bits).maps(define));
            let constants = [
                -1,
                1,
                3,
                7,
                -8,
                14,
                -100,
                1 << (bits - 2),
                (3 << (bits - 3)) + 1,
                -1 << (bits - 1),
            ];
            cases.extend(
                constants
                    .iter()
                    .filter(|_| bits > 8)
                    .map(|&constant| division(&plain, ty, Some(constant), bits).maps(define)),
            );
            for known in [20, 22, 24, 32, 40].into_iter().filter(|&known| known < bits) {
                let masked = format!("iconst.{ty} {}; band $0, $2; {op} $3, $1", mask(known));
                cases.extend(
                    [None, Some(10)]
                        .map(|divisor| division(&masked, ty, divisor, known).maps(define)),
                );
            }
        }
        for divisor in [7, -1000, 40000, 0x7fff_fff1] {
            for ty in ["i32", "i64"] {
                let bits = Type::parse(ty).lane_bits();
                let call = Call::of_size(
                    &format!("sextend.{ty} $0; {op} $2, $1"),
                    &format!("i16 {ty}={divisor} -> {ty}"),
                    COUNT,
                );
                cases.push(
                    call.maps(|a| divide(op, bits, signed(a[0], 16) as u128 & mask(bits), a[1])),
                );
            }
        }
        let extended = format!("sextend.i64 $0; sextend.i64 $1; {op} $2, $3");
        let call = Call::of_size(&extended, "i32 i32 -> i64", COUNT)
            .with(1, |item| random_integer(&mut Random(item as u64), 32).max(1));
        cases.push(call.maps(|a| {
            divide(op, 64, signed(a[0], 32) as u128 & mask(64), signed(a[1], 32) as u128 & mask(64))
        }));
        let vector = Call::new(&format!("%gpu_{op}"), "i16x4 i16x4 -> i16x4")
            .with(1, |item| join(16, [1, 77, 0xfff0, 3 + item as u128]));
        cases.push(vector.maps(|a| {
            join(16, (0..4).map(|at| divide(op, 16, field(a[0], 16, at), field(a[1], 16, at))))
        }));
    }
}

/// A double holds more than twice a single's bits, so rounding through it is harmless for these.
fn arithmetic(cases: &mut Vec<Case>, ty: &str, format: Float) {
    let mut add = |name: &str, operands: usize, define: &dyn Fn(&[f64]) -> f64| {
        let names = ["$0", "$0, $1", "$0, $1, $2"][operands - 1];
        let call = Call::of_size(
            &format!("{name} {names}"),
            &format!("{} -> {ty}", format!("{ty} ").repeat(operands)),
            COUNT,
        );
        cases.push(call.maps(|args| {
            format.encode(define(&args.iter().map(|&arg| format.decode(arg)).collect::<Vec<_>>()))
        }));
    };
    add("fdiv", 2, &|x| x[0] / x[1]);
    add("sqrt", 1, &|x| x[0].sqrt());
    add("fmin", 2, &|x| {
        if x[0].is_nan() || x[1].is_nan() { f64::NAN } else { extreme(x[0], x[1], false) }
    });
    add("fmax", 2, &|x| {
        if x[0].is_nan() || x[1].is_nan() { f64::NAN } else { extreme(x[0], x[1], true) }
    });
    add("floor", 1, &|x| x[0].floor());
    add("ceil", 1, &|x| x[0].ceil());
    add("trunc", 1, &|x| x[0].trunc());
    add("nearest", 1, &|x| x[0].round_ties_even());
    if format == F16 {
        add("fadd", 2, &|x| x[0] + x[1]);
        add("fmul", 2, &|x| x[0] * x[1]);
        add("fma", 3, &|x| x[0].mul_add(x[1], x[2]));
    }
    let quotient = |a: &[u128], divisor| format.encode(format.decode(a[0]) / divisor);
    cases.extend([4.0, -1.0, 3.0].map(|divisor| {
        Call::new("fdiv $0, $1", &format!("{ty} {ty}={divisor} -> {ty}"))
            .maps(|a| quotient(a, divisor))
    }));
    let approximate = Call {
        attributes: "approx_math",
        ..Call::new("fdiv $0, $1", &format!("{ty}+ {ty}+ -> {ty}"))
    };
    cases.push(approximate.maps(|a| quotient(a, format.decode(a[1]))).within(2.5));
    cases.push(
        Call::new("sqrt $0", &format!("{ty} -> {ty}"))
            .with(0, |item| nearly_tied_square(format, item))
            .maps(|a| format.encode(format.decode(a[0]).sqrt())),
    );
}

/// A float whose root is as near to a tie as can be: `m² - k` for an odd `m` of one bit more than
/// the format has, where `m² ≡ k` modulo a power of two that leaves the square representable.
fn nearly_tied_square(format: Float, item: usize) -> u128 {
    let (precision, k) = (format.fraction + 1, (item as i128 / 2 - 16) * 8 + 1);
    let mut m: i128 = 1;
    for bit in 3..precision + 2 {
        m += ((m * m - k) >> bit & 1) << (bit - 1);
    }
    let m = if item.is_multiple_of(2) { m } else { -m } & mask(precision) as i128 | 1 << precision;
    format.encode((m * m - k) as f64 / 4f64.powi(precision as i32))
}

fn conversions(cases: &mut Vec<Case>, ty: &str, format: Float) {
    for bits in [8, 16, 32, 64, 128] {
        let to_float = |op| {
            Call::of_size(&format!("fcvt_from_{op}.{ty} $0"), &format!("i{bits} -> {ty}"), COUNT)
        };
        let to_int = |op| {
            Call::of_size(&format!("fcvt_to_{op}.i{bits} $0"), &format!("{ty} -> i{bits}"), COUNT)
        };
        let most = (mask(bits) / 2) as i128;
        let encode = |single: f32, double: f64| {
            format.encode(if format == F64 { double } else { single.into() })
        };
        cases.extend([
            to_float("uint").maps(|a| encode(a[0] as f32, a[0] as f64)),
            to_float("sint").maps(|a| encode(signed(a[0], bits) as f32, signed(a[0], bits) as f64)),
            to_int("uint_sat").maps(|a| (format.decode(a[0]) as u128).min(mask(bits))),
            to_int("sint_sat").maps(|a| (format.decode(a[0]) as i128).clamp(!most, most) as u128),
        ]);
        let limit = 2f64.powi(bits as i32 - 1).min(if format == F16 { 32768.0 } else { f64::MAX });
        let in_range = |item| {
            format.encode(if item == 0 {
                -limit
            } else {
                Random(item as u64).unit().powi(9) * limit * 0.99
            })
        };
        cases.push(to_int("sint").with(0, in_range).maps(|a| format.decode(a[0]) as i128 as u128));
    }
}

pub fn cases(target: Target) -> Vec<Case> {
    let mut cases = Vec::new();
    divisions(&mut cases);
    for (ty, format) in [("f16", F16), ("f32", F32), ("f64", F64)] {
        arithmetic(&mut cases, ty, format);
        conversions(&mut cases, ty, format);
    }
    let flush = |x: f64| {
        if x.abs() < f32::MIN_POSITIVE.into() { 0f64.copysign(x) } else { x }
    };
    let flushing = |name, signature| Call {
        attributes: "denormals=flush",
        ..Call::of_size(name, signature, COUNT)
    };
    let read = |bits| flush(F32.decode(bits));
    cases.push(
        flushing("fdiv $0, $1", "f32 f32 -> f32")
            .maps(|a| F32.encode(read(F32.encode(read(a[0]) / read(a[1]))))),
    );
    cases.push(flushing("sqrt $0", "f32 -> f32").maps(|a| F32.encode(read(a[0]).sqrt())));
    make_some_uniform(&mut cases, target);
    cases
}

#[test]
#[ignore = "slow"]
fn exhaustive_divisions_and_roots() {
    const MILLION: usize = 1 << 20;
    let check = |case: Case| {
        let code = kernel::compile(&case.call, Target::parse("gfx942").unwrap(), OptLevel::Speed)
            .unwrap()
            .unwrap();
        let verdict = case.judge(&kernel::run(&case.call, &code, "probe").unwrap());
        assert_eq!(verdict, Ok(()), "{}", case.call);
    };
    for (ty, known) in [("i32", 20), ("i32", 22), ("i32", 32), ("i64", 64)] {
        let masked = format!("iconst.{ty} {}; band $0, $2; udiv $3, $1", mask(known));
        check(division_of(MILLION, &masked, ty, None, known).maps(|a| a[0] / a[1]));
    }
    for (ty, format) in [("f16", F16), ("f32", F32), ("f64", F64)] {
        let call = |name, operands: usize| {
            Call::of_size(name, &format!("{} -> {ty}", format!("{ty} ").repeat(operands)), MILLION)
        };
        check(
            call("fdiv $0, $1", 2)
                .maps(|a| format.encode(format.decode(a[0]) / format.decode(a[1]))),
        );
        check(call("sqrt $0", 1).maps(|a| format.encode(format.decode(a[0]).sqrt())));
    }
}
