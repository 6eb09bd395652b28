//! Atomics in each address space. Narrow values share dwords, so their loops really retry.

use wavelift::Target;
use wavelift_testing::Random;

use crate::case::{Call, Case, MEMORY, Place, Type, bytes_of, value_of};
use crate::lanewise::extreme;
use crate::number::{field, join, mask, signed};

/// The result of an operation of an atomic, a reduction or a scan.
pub fn combine(op: &str, ty: &Type, old: u128, value: u128) -> u128 {
    let bits = ty.lane_bits();
    if let Some(format) = ty.float().filter(|_| op.starts_with('f')) {
        return join(
            bits,
            (0..ty.lanes.into()).map(|at| {
                let [a, b] = [old, value].map(|whole| format.decode(field(whole, bits, at)));
                format.encode(match op {
                    "fadd" => a + b,
                    "fsub" => a - b,
                    _ => extreme(a, b, op == "fmax"),
                })
            }),
        );
    }
    mask(bits * ty.lanes)
        & match op {
            "add" => old + value,
            "sub" => old.wrapping_sub(value),
            "and" => old & value,
            "or" => old | value,
            "xor" => old ^ value,
            "nand" => !(old & value),
            "xchg" | "swap" => value,
            "smin" => signed(old, bits).min(signed(value, bits)) as u128,
            "smax" => signed(old, bits).max(signed(value, bits)) as u128,
            "umin" => old.min(value),
            "umax" => old.max(value),
            "inc_wrap" | "inc" => {
                if old >= value {
                    0
                } else {
                    old + 1
                }
            }
            "dec_wrap" | "dec" => {
                if old == 0 || old > value {
                    value
                } else {
                    old - 1
                }
            }
            "cond_sub_u32" => old.checked_sub(value).unwrap_or(old),
            "sub_clamp_u32" => old.saturating_sub(value),
            _ => unreachable!("{op}"),
        }
}

/// A memory full of values of the type.
pub fn memory_of(ty: &str) -> Vec<u8> {
    let (parsed, suffix) =
        (Type::parse(ty), if Type::parse(ty).float().is_some() { "~" } else { "" });
    let filler = Call::of_size("", &format!("{ty}{suffix}"), MEMORY / parsed.bytes());
    bytes_of(&parsed, (0..filler.count).map(|item| filler.arg(0, item)))
}

/// Expects each work-item in turn to get the value at its offset, and leave what `change` gives.
pub fn updating(
    call: Call,
    ty: &Type,
    offset: impl Fn(usize) -> Option<usize>,
    change: impl Fn(&Call, usize, u128) -> u128,
) -> Case {
    let (mut memory, size) = (call.memory.clone(), (ty.lanes * ty.lane_bits() / 8) as usize);
    let mut case = call.gives(|call, item| {
        let Some(at) = offset(item) else { return 0 };
        let old = value_of(&memory[at..at + size]);
        memory[at..at + size].copy_from_slice(&change(call, item, old).to_le_bytes()[..size]);
        old
    });
    case.expected.memory = memory;
    case
}

/// A call whose first argument is an address, and where each work-item has its own value.
fn located(
    name: &str,
    signature: &str,
    ty: &str,
    variant: usize,
) -> (Call, impl Fn(usize) -> Option<usize> + use<>) {
    let place =
        [Place::Global, Place::Lds, Place::Mixed, Place::Global, Place::Private][variant % 5];
    let size = Type::parse(ty).bytes();
    let is_shared = matches!(place, Place::Global | Place::Lds);
    let offset = move |item: usize| {
        if is_shared { item * size } else { 16 * item + item * size % 16 }
    };
    let pointer = if place == Place::Lds && variant % 2 == 1 { "ptr3" } else { "ptr1" };
    let attributes = if variant % 5 == 3 { "coarse_grained_atomics" } else { "" };
    let call = Call::new(name, &format!("{pointer} {}", signature.replace('T', ty)))
        .with(0, |item| offset(item) as u128);
    (
        Call { place, attributes, memory: memory_of(ty), active: !(1 << (variant % 64)), ..call },
        move |item| Some(offset(item)),
    )
}

const INTEGERS: [&str; 4] = ["i8", "i16", "i32", "i64"];
const FLOATS: [&str; 6] = ["f16", "bf16", "f32", "f64", "f16x2", "bf16x2"];
const CLIF_OPERATIONS: [&str; 11] =
    ["add", "sub", "and", "or", "xor", "nand", "xchg", "smin", "smax", "umin", "umax"];

/// The variant of a case differs between targets, so that all of them together cover every pair.
pub fn cases(target: Target) -> Vec<Case> {
    let mut random = Random(u64::from(target.elf_flags() + target.wave_size()));
    let mut cases = Vec::new();
    let operations =
        CLIF_OPERATIONS.iter().chain(&["inc_wrap", "dec_wrap"]).map(|op| (op, &INTEGERS[..]));
    for (op, types) in
        operations.chain(["fadd", "fsub", "fmin", "fmax"].iter().map(|op| (op, &FLOATS[..])))
    {
        for ty in types.iter().flat_map(|ty| [ty; 2]) {
            let value = if matches!(*op, "fadd" | "fsub") { "T~" } else { "T" };
            let signature = format!("{value} i32={} i32={} -> T", random.below(5), random.below(5));
            let ((call, offset), ty) = (
                located(&format!("%gpu_atomic_{op}"), &signature, ty, random.below(640)),
                Type::parse(ty),
            );
            cases.push(updating(call, &ty, offset, |call, item, old| {
                combine(op, &ty, old, call.arg(1, item))
            }));
        }
    }
    for name in INTEGERS {
        let ty = Type::parse(name);
        let mut at =
            |call: &str, signature: &str| located(call, signature, name, random.below(640));
        for endian in ["little", "big"] {
            let swap = |value: u128| {
                if endian == "big" { value.swap_bytes() >> (128 - ty.lane_bits()) } else { value }
            };
            let swapped = |mut case: Case| {
                if endian == "big" {
                    case.expected
                        .results
                        .iter_mut()
                        .flat_map(|bytes| bytes.chunks_mut(ty.bytes()))
                        .for_each(<[u8]>::reverse);
                }
                case
            };
            for op in CLIF_OPERATIONS {
                let (call, offset) =
                    at(&format!("atomic_rmw.{name} {endian} {op} $0, $1"), "T -> T");
                cases.push(swapped(updating(call, &ty, offset, |call, item, old| {
                    swap(combine(op, &ty, swap(old), call.arg(1, item)))
                })));
            }
            let (call, offset) = at(&format!("atomic_load.{name} {endian} $0"), "-> T");
            cases.push(swapped(updating(call, &ty, offset, |_, _, old| old)));
            let (call, offset) = at(&format!("atomic_store {endian} $1, $0"), "T");
            cases.push(updating(call, &ty, offset, |call, item, _| swap(call.arg(1, item))));
            let intrinsic = ("%gpu_atomic_cas".into(), "T T i32=3 i32=3 -> T");
            let forms = [(format!("atomic_cas {endian} $0, $1, $2"), "T T -> T"), intrinsic];
            for (form, signature) in forms.iter().take(if endian == "big" { 1 } else { 2 }) {
                let (call, offset) = at(form, signature);
                let memory = call.memory.clone();
                let call = call.with(1, |item| {
                    swap(value_of(&memory[offset(item).unwrap()..][..ty.bytes()]))
                        ^ (item as u128 & 2)
                });
                cases.push(swapped(updating(call, &ty, offset, |call, item, old| {
                    if swap(old) == call.arg(1, item) { swap(call.arg(2, item)) } else { old }
                })));
            }
        }
        for (form, signature) in [
            ("%gpu_atomic_load", "i32=1 i32=3 -> T"),
            ("%gpu_atomic_store", "T i32=2 i32=2"),
            ("%gpu_volatile_load", "-> T"),
            ("%gpu_volatile_store", "T"),
        ] {
            let (call, offset) = at(form, signature);
            cases.push(updating(call, &ty, offset, |call, item, old| {
                if call.results.is_empty() { call.arg(1, item) } else { old }
            }));
        }
    }
    // Every work-item adds to one of two places, and only the totals are defined.
    for (op, ty, value) in [
        ("add", "i8", "T"),
        ("add", "i32", "T"),
        ("xor", "i16", "T"),
        ("fadd", "f32", "T~"),
        ("fadd", "f64", "T~"),
        ("fmax", "f16x2", "T"),
    ] {
        for variant in [0, 1, 3] {
            let (call, _) = located(
                &format!("%gpu_atomic_{op}"),
                &format!("{value} i32=0 i32=3 -> T"),
                ty,
                variant,
            );
            let ty = Type::parse(ty);
            let offset = |item: usize| item % 2 * ty.bytes();
            let call = call.with(0, |item| offset(item) as u128);
            let mut case = updating(
                call,
                &ty,
                |item| Some(offset(item)),
                |call, item, old| combine(op, &ty, old, call.arg(1, item)),
            );
            case.expected.results.clear();
            cases.push(case);
        }
    }
    cases
}
