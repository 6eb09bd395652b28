//! Each wait is as late and as weak as the rules allow, and the checker misses it when it is gone.

use wavelift_isa::Op::*;
use wavelift_mir::Drain;

use super::*;

fn load(to: u16) -> Placed {
    op(buffer_load_b32, [v(to), OFF, ss(0, 4), s(4)])
}

fn store(data: u16) -> Placed {
    op(buffer_store_b32, [v(data), OFF, ss(0, 4), s(4)])
}

fn lds(to: u16) -> Placed {
    op(ds_load_b32, [v(to), v(60)])
}

fn scalar(to: u16) -> Placed {
    op(s_load_b32, [s(to), ss(6, 2), OFF])
}

fn flat(to: u16) -> Placed {
    op(flat_load_b32, [v(to), vs(60, 2), OFF])
}

fn uses(from: u16) -> Placed {
    mov(63, from)
}

fn drain(loads: bool, stores: bool, lds: bool) -> Placed {
    linked(Inst::immediate(s_nop, 0), Link::Drain(Drain { loads, stores, lds, scalar: false }))
}

#[track_caller]
fn added(name: &str, blocks: &[&[Placed]], is_kernel: bool) -> String {
    let target = target(name);
    let before = code(target, blocks);
    let mut after = before.clone();
    Waits::default().run(target, &mut after, is_kernel, false);
    assert!(!misses_wait(target, &after, is_kernel));
    additions(target, &before, &after)
}

fn misses_wait(target: Target, code: &Code, is_kernel: bool) -> bool {
    problems(target, code, is_kernel)
        .iter()
        .any(|problem| matches!(problem, Problem::MissingWait(_)))
}

/// The pass adds exactly `expected`, and the checker agrees on whether anything is needed.
#[track_caller]
fn needs(name: &str, blocks: &[&[Placed]], expected: &str) {
    assert_eq!(added(name, blocks, true), expected);
    assert_eq!(misses_wait(target(name), &code(target(name), blocks), true), !expected.is_empty());
}

#[test]
fn loads_are_counted() {
    let three = [load(0), load(1), load(2), uses(0), uses(2), uses(1)];
    for name in ["gfx600", "gfx900", "gfx1030", "gfx1100"] {
        needs(name, &[&three], "3: s_waitcnt vmcnt(2); 4: s_waitcnt vmcnt(0)");
    }
    needs("gfx1200", &[&three], "3: s_wait_loadcnt 0x2; 4: s_wait_loadcnt 0x0");
    let sum = op(v_add_f32, [v(9), v(0), v(1)]);
    needs("gfx1200", &[&[load(0), lds(1), lds(2), sum]], "3: s_wait_loadcnt_dscnt 0x1");
}

#[test]
fn counts_stop_below_the_limit() {
    let many = |count| Vec::from_iter((0..count).map(load).chain([op(v_mov_b32, [v(99), v(0)])]));
    needs("gfx803", &[&many(20)], "20: s_waitcnt vmcnt(14)");
    needs("gfx900", &[&many(20)], "20: s_waitcnt vmcnt(19)");
    needs("gfx1100", &[&many(80)], "80: s_waitcnt vmcnt(62)");
}

#[test]
fn stores_share_the_load_counter_before_gfx10() {
    let mixed = [load(0), store(9), uses(0)];
    needs("gfx942", &[&mixed], "2: s_waitcnt vmcnt(1)");
    needs("gfx1030", &[&mixed], "2: s_waitcnt vmcnt(0)");
}

#[test]
fn scalar_loads_finish_in_any_order() {
    let read = op(s_mov_b32, [s(20), s(10)]);
    needs("gfx1100", &[&[scalar(10), scalar(11), read]], "2: s_waitcnt lgkmcnt(0)");
    needs("gfx1200", &[&[scalar(10), scalar(11), read]], "2: s_wait_kmcnt 0x0");
    let mixed = [scalar(10), lds(0), lds(1), uses(0)];
    needs("gfx1100", &[&mixed], "3: s_waitcnt lgkmcnt(0)");
    needs("gfx1200", &[&mixed], "3: s_wait_dscnt 0x1");
    let into_vcc = op(s_load_b64, [Reg::VCC.into(), ss(6, 2), OFF]);
    needs("gfx900", &[&[into_vcc, branch(s_cbranch_vccz, 0)]], "1: s_waitcnt lgkmcnt(0)");
}

#[test]
fn flat_loads_raise_two_counters() {
    let two = [flat(0), flat(1), uses(0)];
    needs("gfx900", &[&two], "2: s_waitcnt vmcnt(0) lgkmcnt(0)");
    needs("gfx1100", &[&two], "2: s_waitcnt vmcnt(1) lgkmcnt(1)");
    needs("gfx803", &[&two], "2: s_waitcnt vmcnt(1)");
    let target = target("gfx803");
    let before = code(target, &[&two]);
    let mut generic = before.clone();
    Waits::default().run(target, &mut generic, true, true);
    assert_eq!(additions(target, &before, &generic), "2: s_waitcnt vmcnt(0) lgkmcnt(0)");
}

#[test]
fn overwriting_waits_unless_in_order() {
    needs("gfx1100", &[&[load(0), mov(0, 1)]], "1: s_waitcnt vmcnt(0)");
    needs("gfx1100", &[&[load(0), lds(0)]], "1: s_waitcnt vmcnt(0)");
    needs("gfx1100", &[&[load(0), load(0)]], "");
    needs("gfx1200", &[&[load(0), load(0)]], "1: s_wait_loadcnt 0x0");
}

#[test]
fn gfx6_reads_store_data_late() {
    let reuse = [store(0), store(1), uses(0), mov(0, 2)];
    needs("gfx600", &[&reuse], "3: s_waitcnt expcnt(1)");
    needs("gfx700", &[&reuse], "");
}

#[test]
fn a_join_takes_the_weaker_path() {
    let skip = branch(s_cbranch_execz, 2);
    needs("gfx1100", &[&[load(0), load(1), skip], &[load(2)], &[uses(0)]], "4: s_waitcnt vmcnt(1)");
}

#[test]
fn a_loop_keeps_its_prefetch_in_flight() {
    let body = [uses(0), load(0), uses(1), load(1), branch(s_cbranch_scc1, 1)];
    needs("gfx1100", &[&[], &body], "0: s_waitcnt vmcnt(1); 2: s_waitcnt vmcnt(1)");
}

#[test]
fn a_loop_waits_for_its_invariants_beforehand() {
    let target = target("gfx1100");
    let body = [load(1), uses(0), branch(s_cbranch_scc1, 1)];
    let after = separated(target, code(target, &[&[load(0)], &body]), true);
    assert_eq!(after.insts[1].inst.display(target).to_string(), "s_waitcnt vmcnt(0)");
    assert_eq!((after.insts.len(), after.block_starts), (5, vec![0, 2]));
}

#[test]
fn a_drain_waits_only_for_what_is_in_flight() {
    let end = immediate(s_endpgm, 0);
    assert_eq!(added("gfx1100", &[&[drain(true, true, true), end]], true), "");
    assert_eq!(
        added("gfx1100", &[&[store(0), scalar(9), drain(true, false, true), end]], true),
        ""
    );
    let all = [store(0), lds(1), drain(true, true, true), end];
    assert_eq!(
        added("gfx1100", &[&all], true),
        "3: s_waitcnt lgkmcnt(0); 3: s_waitcnt_vscnt null, 0x0"
    );
    assert_eq!(added("gfx1200", &[&all], true), "3: s_wait_storecnt_dscnt 0x0");
    // Only the back edge brings a store.
    let body = [drain(true, true, true), store(0), branch(s_cbranch_scc1, 1)];
    assert_eq!(added("gfx942", &[&[], &body], true), "1: s_waitcnt vmcnt(0)");
    let write_back = [op(buffer_wbl2, []), drain(false, true, false), end];
    assert_eq!(added("gfx942", &[&write_back], true), "2: s_waitcnt vmcnt(0)");
}

#[test]
fn old_barriers_need_everything_finished() {
    let barrier = [store(0), lds(1), immediate(s_barrier, 0)];
    needs("gfx908", &[&barrier], "2: s_waitcnt vmcnt(0) lgkmcnt(0)");
    needs("gfx90a", &[&barrier], "");
}

#[test]
fn dependences_through_memory_are_assumed() {
    assert_eq!(added("gfx1100", &[&[scalar(9), store(0)]], true), "1: s_waitcnt lgkmcnt(0)");
    let to_lds = op(global_load_lds_b32, [vs(2, 2), OFF]);
    assert_eq!(added("gfx942", &[&[to_lds, load(1), lds(0)]], true), "2: s_waitcnt vmcnt(1)");
}

#[test]
fn callees_wait_for_their_callers() {
    needs("gfx1100", &[&[load(0), call(), uses(0)]], "");
    needs("gfx1100", &[&[scalar(20), call()]], "1: s_waitcnt lgkmcnt(0)");
    let leaf = [uses(0), store(0), load(0), ret()];
    assert_eq!(
        added("gfx1100", &[&leaf], false),
        "0: s_waitcnt vmcnt(0) lgkmcnt(0); 3: s_waitcnt vmcnt(0)"
    );
    assert!(misses_wait(target("gfx1100"), &code(target("gfx1100"), &[&[uses(0)]]), false));
    let after_call = [call(), drain(true, true, true), immediate(s_endpgm, 0)];
    assert_eq!(added("gfx1100", &[&after_call], true), "2: s_waitcnt_vscnt null, 0x0");
}

#[test]
fn vgprs_are_freed_early_only_where_that_pays_and_is_safe() {
    let target = target("gfx1100");
    let ending = |last: Placed, vgprs| {
        let mut before = code(target, &[&[last, immediate(s_endpgm, 0)]]);
        before.usage.vgprs = vgprs;
        additions(target, &before, &separated(target, before.clone(), true))
    };
    let spill = op(scratch_store_b32, [v(0), v(1), OFF]);
    assert_eq!(ending(store(0), 200), "1: s_nop 0; 1: s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)");
    assert_eq!([ending(store(0), 96), ending(mov(0, 1), 200), ending(spill, 200)], ["", "", ""]);
    needs("gfx1100", &[&[spill, immediate(s_sendmsg, 3)]], "1: s_waitcnt_vscnt null, 0x0");
}
