//! Random programs with random branches. The checker must accept what the passes make of them, and
//! so must a model of the counters that follows single paths and so shares none of the analysis.

use std::collections::VecDeque;

use wavelift_isa::waits::{Counter, Wait};
use wavelift_isa::{Class, Feature, Op::*, Traits};
use wavelift_testing::Random;

use super::*;

fn instruction(random: &mut Random, target: Target) -> Placed {
    let [a, b, c] = [(); 3].map(|()| random.below(8));
    let mask = ss(2 * (c % 4), target.lane_mask_dwords());
    let cmpx_result = if target.has(Feature::CmpxWritesOnlyExec) { OFF } else { mask };
    match random.below(15) {
        0 | 1 => op(buffer_load_b32, [v(a), OFF, ss(8, 4), s(b)]),
        2 => op(buffer_store_b128, [vs(a & 4, 4), OFF, ss(8, 4), s(b)]),
        3 | 4 => op(ds_load_b32, [v(a), v(b)]),
        5 => op(s_load_b32, [s(a), ss(b & 6, 2), OFF]),
        6 => op(s_mov_b32, [s(a), s(b)]),
        7 => op(v_cmp_lt_u32, [mask, v(a), v(b)]),
        8 => op(v_cndmask_b32, [v(a), v(b), v(c), mask]),
        9 => op(v_rcp_f32, [v(a), v(b)]),
        10 => op(v_readlane_b32, [s(a), v(b), s(c)]),
        11 => op(v_cmpx_lt_u32, [cmpx_result, v(a), v(b)]),
        12 => op(s_mov_b32, [Reg::EXEC.dword(0).into(), s(a)]),
        13 if a == 0 => call(),
        _ => op(v_add_f32, [v(a), v(b), v(c)]),
    }
}

fn program(random: &mut Random, target: Target, is_kernel: bool) -> Code {
    let count = 2 + random.below(8usize);
    let mut blocks = Vec::new();
    for _ in 1..count {
        let mut block = Vec::from_iter(
            (0..random.below(if count.is_multiple_of(4) { 60 } else { 7 }))
                .map(|_| instruction(random, target)),
        );
        for (kind, odds) in [(s_cbranch_vccz, 2), (s_branch, 8)] {
            if random.below(odds) == 0 {
                block.push(branch(kind, random.below(count) as u32));
            }
        }
        blocks.push(block);
    }
    blocks.push(vec![if is_kernel { immediate(s_endpgm, 0) } else { ret() }]);
    code(target, &Vec::from_iter(blocks.iter().map(Vec::as_slice)))
}

/// Follows one path, and fails if it reads a register whose load may be unfinished.
fn walk(random: &mut Random, target: Target, code: &Code) {
    let mut queues: [VecDeque<(Class, Option<Reg>)>; Counter::COUNT] = Default::default();
    let mut index = 0;
    for _ in 0..200 {
        let Placed { inst, link, .. } = code.insts[index];
        let class = inst.info().class;
        for read in inst.reads(target) {
            assert!(
                !queues
                    .iter()
                    .flatten()
                    .any(|(_, result)| result.is_some_and(|result| result.overlaps(read)))
            );
        }
        for (counter, queue) in Counter::ALL.into_iter().zip(&mut queues) {
            let Some(count) = Wait::of(&inst, target).and_then(|wait| wait.get(counter)) else {
                continue;
            };
            if count == 0 || queue.iter().all(|&(class, _)| class != Class::Smem) {
                queue.drain(..queue.len().saturating_sub(count.into()));
            }
        }
        if class.is_memory() {
            let counter = match inst.op {
                s_load_b32 if target.has(Feature::SplitWaitCounters) => Counter::Scalar,
                s_load_b32 | ds_load_b32 => Counter::Lds,
                buffer_store_b128 if target.has(Feature::StoreCounter) => Counter::Store,
                _ => Counter::Load,
            };
            queues[counter as usize].push_back((class, inst.writes(target).next()));
        }
        index += 1;
        match link {
            Link::Call => queues = Default::default(),
            Link::Branch(block) if inst.op == s_branch || random.below(2) == 0 => {
                index = code.block_starts[block as usize] as usize
            }
            _ if inst.info().is(Traits::NO_FALLTHROUGH) => return,
            _ => {}
        }
    }
}

#[test]
fn random_programs_are_safe_on_every_path() {
    let mut random = Random(1);
    for name in [
        "gfx600",
        "gfx700",
        "gfx803",
        "gfx900",
        "gfx942",
        "gfx1010",
        "gfx1030",
        "gfx1100",
        "gfx1100/64",
        "gfx1200",
        "gfx1200/64",
    ] {
        let target = target(name);
        for round in 0..200 {
            let is_kernel = round % 2 == 0;
            let safe = separated(target, program(&mut random, target, is_kernel), is_kernel);
            let text = || {
                Vec::from_iter(
                    safe.insts
                        .iter()
                        .map(|placed| format!("{} {:?}", placed.inst.display(target), placed.link)),
                )
            };
            assert_eq!(
                problems(target, &safe, is_kernel),
                [],
                "{name}: {:#?} {:?}",
                text(),
                safe.block_starts
            );
            walk(&mut random, target, &safe);
        }
    }
}
