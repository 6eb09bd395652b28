//! Intrinsics that work across lanes, under full and partial masks.

use wavelift::Target;
use wavelift::isa::Feature;
use wavelift_testing::Random;

use crate::atomics::combine;
use crate::case::{Call, Case, Type};
use crate::number::{field, join, mask};

/// Masks with a short wave, an empty half, lone lanes and scattered lanes.
const MASKS: [u64; 5] = [
    u64::MAX,
    0x0000_07ff_ffff_ffff,
    0xfff0_ff00_0000_0000,
    0x8000_0000_0001_0000,
    0x6db1_9a04_e381_7c56,
];

/// The active work-items of the `size` that include `item`.
fn peers(call: &Call, item: usize, size: usize) -> impl Iterator<Item = usize> + Clone {
    let first = item / size * size;
    (first..(first + size).min(call.count)).filter(|&other| call.is_active(other))
}

fn ballot(call: &Call, item: usize, wave: usize) -> u128 {
    peers(call, item, wave).map(|other| call.arg(0, other) << (other % wave)).sum()
}

/// The first argument over `range`, summed as a balanced tree whose leaves are those up to `last`.
fn tree(
    call: &Call,
    op: &str,
    ty: &Type,
    range: std::ops::Range<usize>,
    last: usize,
) -> Option<u128> {
    if range.len() == 1 {
        return (range.start <= last.min(call.count - 1) && call.is_active(range.start))
            .then(|| call.arg(0, range.start));
    }
    let middle = range.start + range.len() / 2;
    let halves =
        [range.start..middle, middle..range.end].map(|half| tree(call, op, ty, half, last));
    halves.into_iter().flatten().reduce(|a, b| combine(op, ty, a, b))
}

fn collectives(cases: &mut Vec<Case>, target: Target) {
    let (wave, mut random) = (target.wave_size() as usize, Random(target.elf_flags().into()));
    for op in ["add", "smin", "smax", "umin", "umax", "and", "or", "xor", "fadd", "fmin", "fmax"] {
        let types: &[&str] =
            if op.starts_with('f') { &["f16", "f32", "f64"] } else { &["i8", "i16", "i32", "i64"] };
        // Sums of these are inexact, so they show the order, except in halves.
        let signature = |ty: &str| {
            format!(
                "{ty}{} -> {ty}",
                if op != "fadd" {
                    ""
                } else if ty == "f16" {
                    "~"
                } else {
                    "+"
                }
            )
        };
        for (extent, is_scan) in [("reduce", false), ("scan", true)] {
            let total = |call: &Call, item: usize, first: usize| {
                tree(
                    call,
                    op,
                    &call.results[0],
                    first..first + wave,
                    if is_scan { item } else { usize::MAX },
                )
            };
            for (ty, active) in types
                .iter()
                .flat_map(|ty| [(ty, u64::MAX), (ty, random.pick(&MASKS[1..]))])
                .collect::<Vec<_>>()
            {
                let call = Call {
                    active,
                    ..Call::new(&format!("%gpu_wave_{extent}_{op}"), &signature(ty))
                };
                cases.push(call.gives(|call, item| total(call, item, item / wave * wave).unwrap()));
            }
            let (ty, block) = (random.pick(types), random.pick(&[24, 64, 100, 192]));
            let call = Call {
                block,
                ..Call::of_size(&format!("%gpu_workgroup_{extent}_{op}"), &signature(ty), block)
            };
            cases.push(call.gives(|call, item| {
                let waves = (0..block).step_by(wave).filter_map(|first| total(call, item, first));
                waves.reduce(|a, b| combine(op, &call.results[0], a, b)).unwrap()
            }));
        }
        let (name, ty) =
            (op.trim_start_matches('s'), if op.starts_with('f') { "f32~" } else { "i32" });
        let call = Call {
            active: random.pick(&MASKS),
            ..Call::new(
                &format!("%amdgcn_wave_reduce_{name}"),
                &format!("{ty} i32=0 -> {}", &ty[..3]),
            )
        };
        cases.push(call.gives(|call, item| {
            tree(
                call,
                op,
                &call.results[0],
                item / wave * wave..(item / wave + 1) * wave,
                usize::MAX,
            )
            .unwrap()
        }));
    }
}

/// The lane that a DPP pattern reads.
fn dpp_source(pattern: usize, lane: usize) -> Option<usize> {
    let (row, column, by) = (lane / 16 * 16, lane % 16, pattern % 16);
    match pattern {
        ..0x100 => Some(lane / 4 * 4 + (pattern >> (lane % 4 * 2)) % 4),
        0x100..0x110 => (column + by < 16).then_some(lane + by),
        0x110..0x120 => (column >= by).then(|| lane - by),
        0x120..0x130 => Some(row + (column + 16 - by) % 16),
        0x138 => lane.checked_sub(1),
        0x140 => Some(row + 15 - column),
        0x150..0x160 => Some(row + by),
        _ => Some(lane ^ by),
    }
}

fn dpp(cases: &mut Vec<Case>, wave: usize) {
    let settings = [
        (0x1b, 15, 15, 1),
        (0x103, 15, 15, 0),
        (0x112, 5, 15, 1),
        (0x125, 15, 6, 0),
        (0x138, 15, 15, 0),
        (0x140, 15, 15, 1),
        (0x153, 15, 15, 1),
        (0x169, 15, 13, 0),
    ];
    for (index, (pattern, rows, banks, zero)) in settings.into_iter().enumerate() {
        let ty = ["i32", "f32", "i32x2"][index % 3];
        let call = Call::new(
            "%amdgcn_update_dpp",
            &format!("{ty} {ty} i32={pattern} i32={rows} i32={banks} bool={zero} -> {ty}"),
        );
        cases.push(Call { active: MASKS[index % 2 * 4], ..call }.gives(|call, item| {
            let (lane, old) = (item % wave, call.arg(0, item));
            let source = dpp_source(pattern, lane)
                .map(|source| item - lane + source)
                .filter(|&source| call.is_active(source));
            let is_written = rows >> (lane / 16) & banks >> (lane / 4 % 4) & 1 != 0;
            source
                .map(|source| call.arg(1, source))
                .or((zero == 1).then_some(0))
                .filter(|_| is_written)
                .unwrap_or(old)
        }));
    }
    cases.push(
        Call::new("%amdgcn_mov_dpp", "i32 i32=320 i32=15 i32=15 bool=1 -> i32")
            .gives(|call, item| call.arg(0, item ^ 15)),
    );
    let lanes = 0o1073_2265;
    cases.push(Call::new("%amdgcn_mov_dpp8", &format!("i32 i32={lanes} -> i32")).gives(
        |call, item| call.arg(0, item / 8 * 8 + field(lanes, 3, item as u128 % 8) as usize),
    ));
}

fn permutations(cases: &mut Vec<Case>, target: Target) {
    let wave = target.wave_size() as usize;
    let call = |name: &str, signature: &str| Call::new(&format!("%amdgcn_{name}"), signature);
    let span = if target.has(Feature::BpermuteHalfWave) { 32 } else { wave };
    for name in ["ds_bpermute", "ds_bpermute_fi_b32"] {
        cases.push(call(name, "i32%256 i32 -> i32").gives(|call, item| {
            call.arg(1, item / span * span + call.arg(0, item) as usize / 4 % span)
        }));
    }
    cases.push(
        call("ds_permute", "i32 i32 -> i32")
            .with(0, |item| 4 * (item ^ 21) as u128)
            .gives(|call, item| call.arg(1, item ^ 21)),
    );
    cases.push(
        call("ds_swizzle", &format!("i32 i32={} -> i32", 0x1e | 1 << 5 | 12 << 10))
            .gives(|call, item| call.arg(0, (item | 1) ^ 12)),
    );
    for (name, other_row) in [("permlane16", 0), ("permlanex16", 16)] {
        let table: u128 = 0x0f3a_55c1_7b2e_9408;
        let fixed = call(
            name,
            &format!("i64 i64 i32={} i32={} bool=0 bool=0 -> i64", table & mask(32), table >> 32),
        );
        let read = |call: &Call, item: usize, column: u128| {
            Some(((item / 16 * 16) ^ other_row) + column as usize)
                .filter(|&source| call.is_active(source))
                .map(|source| call.arg(1, source))
        };
        cases.push(Call { active: MASKS[4], ..fixed }.gives(|call, item| {
            read(call, item, field(table, 4, item as u128 % 16)).unwrap_or(call.arg(0, item))
        }));
        let variable = call(&format!("{name}_var"), "i32 i32 i32%16 bool=0 bool=1 -> i32");
        cases.push(
            Call { active: MASKS[4], ..variable }
                .gives(|call, item| read(call, item, call.arg(2, item)).unwrap_or(0)),
        );
    }
    cases
        .push(call("permlane64", "i32 -> i32").gives(|call, item| call.arg(0, item ^ (wave - 32))));
    for size in [16, 32] {
        cases.push(
            call(&format!("permlane{size}_swap"), "i32 i32 bool=0 bool=0 -> i32 i32").gives(
                |call, item| {
                    join(
                        64,
                        if item & size == 0 {
                            [call.arg(0, item), call.arg(0, item ^ size)]
                        } else {
                            [call.arg(1, item ^ size), call.arg(1, item)]
                        },
                    )
                },
            ),
        );
    }
}

pub fn cases(target: Target) -> Vec<Case> {
    let (mut cases, wave) = (Vec::new(), target.wave_size() as usize);
    for (active, ty) in MASKS.into_iter().zip(["i32", "i64", "i16", "i32x4", "f32"]) {
        let call = |name, signature: &str| Call {
            active,
            ..Call::new(name, &signature.replace('T', ty).replace('M', &format!("i{wave}")))
        };
        let shuffle = call("%gpu_wave_shuffle", "T i32 -> T");
        let some_peer = |item| {
            Random(item as u64).pick(
                &peers(&shuffle, item, wave)
                    .chain([item])
                    .take(if shuffle.is_active(item) { wave } else { 1 })
                    .collect::<Vec<_>>(),
            )
        };
        let last_peer = |item| peers(&shuffle, item, wave).last().unwrap_or(item);
        cases.extend([
            shuffle
                .clone()
                .with(1, |item| (some_peer(item) + 128) as u128)
                .gives(|call, item| call.arg(0, some_peer(item))),
            call("%gpu_wave_ballot", "bool -> i64").gives(|call, item| ballot(call, item, wave)),
            call("%amdgcn_ballot", "bool -> M").gives(|call, item| ballot(call, item, wave)),
            call("%gpu_wave_any", "bool -> bool")
                .with(0, |item| (item % 47 == 16).into())
                .gives(|call, item| (ballot(call, item, wave) != 0).into()),
            call("%gpu_wave_all", "bool -> bool")
                .with(0, |item| (item != 40).into())
                .gives(|call, item| peers(call, item, wave).all(|other| other != 40).into()),
            call("%amdgcn_readfirstlane", "T -> T")
                .gives(|call, item| call.arg(0, peers(call, item, wave).next().unwrap())),
            call("%amdgcn_readlane", "T i32 -> T")
                .with(1, |item| (last_peer(item) % wave) as u128)
                .gives(|call, item| call.arg(0, last_peer(item))),
            call("%amdgcn_writelane", "T i32 T -> T")
                .with(0, |_| 0x1234)
                .with(1, |item| (last_peer(item) % wave) as u128)
                .gives(
                    |call, item| {
                        if item == last_peer(item) { 0x1234 } else { call.arg(2, item) }
                    },
                ),
        ]);
    }
    let below = |call: &Call, lanes: usize| {
        (call.arg(0, lanes) & ((1 << (lanes % wave).min(32)) - 1)).count_ones()
    };
    cases.extend([
        Call::new("%amdgcn_inverse_ballot", &format!("i{wave} -> bool"))
            .with(0, |_| MASKS[4].into())
            .gives(|_, item| (MASKS[4] >> (item % wave) & 1).into()),
        Call::new("%amdgcn_mbcnt_lo", "i32 i32 -> i32")
            .gives(|call, item| call.arg(1, item) + u128::from(below(call, item))),
        Call::new("%amdgcn_mbcnt_hi", "i32 i32 -> i32").gives(|call, item| {
            call.arg(1, item)
                + u128::from(
                    (call.arg(0, item) & ((1 << (item % wave).saturating_sub(32)) - 1))
                        .count_ones(),
                )
        }),
        Call::new("%amdgcn_wavefrontsize", "-> i32").gives(|_, _| wave as u128),
        Call::new("%amdgcn_workitem_id_x", "-> i32").gives(|_, item| item as u128),
        Call::new("%amdgcn_wave_id", "-> i32").gives(|_, item| (item / wave) as u128),
        // The mode register's denormal field, in which everything is kept.
        Call::new("%amdgcn_s_getreg", &format!("i32={} -> i32", 1 | 4 << 6 | 3 << 11))
            .gives(|_, _| 15),
    ]);
    dpp(&mut cases, wave);
    permutations(&mut cases, target);
    collectives(&mut cases, target);
    cases
}
