//! Wait states and soft clauses, from GFX6 to GFX9.

use super::*;

pub fn gcn(cases: &mut Cases) {
    use Rule::*;
    let vcc = Operand::from(Reg::VCC);
    let first_lane = op(v_readfirstlane_b32, [s(4), v(0)]);
    let compare = op(v_cmp_eq_u32, [vcc, v(0), v(1)]);
    let buffer_load = op(buffer_load_b32, [v(1), OFF, ss(0, 4), s(4)]);

    let scalar_load = op(s_load_b32, [s(8), ss(4, 2), OFF]);
    cases.error("gfx600", ValuSgprThenScalarLoad, &[first_lane, scalar_load], "1: s_nop 3");
    cases.safe("gfx700", &[first_lane, scalar_load]);
    let descriptor = [op(s_mov_b32, [s(3), ZERO]), op(s_buffer_load_b32, [s(8), ss(0, 4), OFF])];
    cases.error("gfx600", SaluSgprThenScalarBufferLoad, &descriptor, "1: s_nop 3");
    cases.error("gfx900", ValuSgprThenMemory, &[first_lane, buffer_load], "1: s_nop 4");
    cases.error(
        "gfx900",
        ValuSgprThenMemory,
        &[first_lane, salu(), immediate(s_nop, 1), buffer_load],
        "3: s_nop 1",
    );
    cases.warning("gfx700", ValuSgprThenMemory, &[first_lane, buffer_load], "1: s_nop 4");
    cases.safe("gfx1030", &[first_lane, buffer_load]);
    cases.error(
        "gfx803",
        ValuSgprThenLaneSelect,
        &[first_lane, op(v_readlane_b32, [s(5), v(1), s(4)])],
        "1: s_nop 3",
    );
    let select = op(v_cndmask_b32, [v(2), v(0), v(1), vcc]);
    cases.error("gfx942", ValuSgprThenValu, &[compare, select], "1: s_nop 1");
    cases.safe("gfx90a", &[compare, select]);
    cases.error(
        "gfx900",
        ValuVccThenDivFmas,
        &[compare, op(v_div_fmas_f32, [v(0), v(1), v(2), v(3)])],
        "1: s_nop 3",
    );
    cases.warning(
        "gfx900",
        ValuMaskThenZeroFlag,
        &[compare, op(v_mov_b32, [v(0), Reg::VCCZ.into()])],
        "1: s_nop 4",
    );

    let set = |field| with_offset(op(s_setreg_b32, [s(0)]), field);
    let get = |field| with_offset(op(s_getreg_b32, [s(1)]), field);
    cases.error("gfx900", SetregThenSameRegister, &[set(1), get(1 | 4 << 6)], "1: s_nop 1");
    cases.warning("gfx700", SetregThenSameRegister, &[set(1), salu(), set(1)], "2: s_nop 0");
    cases.safe("gfx900", &[set(1), get(2), mov(0, 1)]);
    cases.warning("gfx900", VskipThenVector, &[set(1 | 28 << 6), mov(0, 1)], "1: s_nop 1");

    let store = |offset| op(buffer_store_b128, [vs(4, 4), OFF, ss(0, 4), offset]);
    cases.error("gfx700", WideStoreThenOverwrite, &[store(ZERO), mov(7, 0)], "1: s_nop 0");
    cases.error("gfx942", WideStoreThenOverwrite, &[store(ZERO), mov(7, 0)], "1: s_nop 1");
    cases.warning("gfx950", WideStoreThenOverwrite, &[store(s(4)), mov(7, 0)], "1: s_nop 0");
    cases.safe("gfx900", &[store(s(4)), mov(7, 0)]);
    cases.safe("gfx942", &[op(global_store_b64, [vs(0, 2), vs(4, 2), OFF]), mov(4, 0)]);
    // The store ends one arm of a branch, and the other arm is long enough.
    let arms: [&[Placed]; 3] = [&[branch(s_cbranch_execz, 2)], &[store(ZERO)], &[mov(7, 0)]];
    cases.case("gfx942", Some((WideStoreThenOverwrite, true)), &arms, "2: s_nop 1");

    cases.error("gfx803", VgprThenDpp, &[mov(1, 0), dpp(2, 1)], "1: s_nop 1");
    cases.error("gfx803", VgprThenDpp, &[mov(2, 0), dpp(2, 1)], "1: s_nop 1");
    // Only the back edge brings the write.
    let looped: [&[Placed]; 2] = [&[], &[dpp(2, 1), mov(1, 0), branch(s_cbranch_scc1, 1)]];
    cases.case("gfx900", Some((VgprThenDpp, true)), &looped, "0: s_nop 0");
    cases.error("gfx900", ValuExecThenDpp, &[gcn_cmpx(), dpp(2, 1)], "1: s_nop 4");

    let set_m0 = op(s_mov_b32, [Reg::M0.into(), s(0)]);
    cases.error("gfx803", M0ThenMessage, &[set_m0, immediate(s_sendmsg, 1)], "1: s_nop 0");
    cases.warning("gfx600", M0ThenMessage, &[set_m0, immediate(s_sendmsg, 1)], "1: s_nop 0");
    cases.error("gfx900", M0ThenIndexing, &[set_m0, op(s_movrels_b32, [s(1), s(2)])], "1: s_nop 0");
    cases.error(
        "gfx942",
        M0ThenIndexing,
        &[set_m0, op(global_load_lds_b32, [vs(0, 2), OFF])],
        "1: s_nop 0",
    );

    let dot = |a, c| op(v_dot2_f32_f16, [v(0), v(a), v(2), v(c)]);
    cases.error("gfx90a", DotResult, &[dot(1, 3), mov(5, 0)], "1: s_nop 2");
    cases.error("gfx90a", DotResult, &[dot(1, 3), dot(0, 3)], "1: s_nop 2");
    cases.safe("gfx90a", &[dot(1, 3), dot(1, 0)]);
    cases.error("gfx942", VgprThenReadLane, &[mov(0, 1), first_lane], "1: s_nop 0");
    cases.error("gfx942", ValuExecThenLaneAccess, &[gcn_cmpx(), first_lane], "1: s_nop 3");
    let rcp = |to, from| op(v_rcp_f32, [v(to), v(from)]);
    cases.error("gfx942", TransResult, &[rcp(0, 1), mov(2, 0)], "1: s_nop 0");
    cases.safe("gfx942", &[rcp(0, 1), rcp(2, 0)]);
    let high_word = Sdwa { dst_sel: Sdwa::WORD_1, ..Sdwa::WHOLE };
    let partial =
        with(mov(0, 1), Form::Sdwa, Mods { control: high_word.pack(), ..Mods::default() });
    cases.error("gfx942", PartialWrite, &[partial, mov(2, 0)], "1: s_nop 0");
    let swap = op(v_permlane32_swap_b32, [v(0), v(1), v(1), v(0)]);
    cases.error("gfx950", VgprThenPermlane, &[mov(1, 2), swap], "1: s_nop 1");
    cases.error("gfx950", CmpxThenPermlane, &[gcn_cmpx(), swap], "1: s_nop 3");

    let on_vcc = [branch(s_cbranch_vccz, 0)];
    let half = op(s_mov_b32, [Reg::VCC.dword(0).into(), ZERO]);
    cases.error("gfx900", StaleVccz, &[half, on_vcc[0]], "1: s_mov_b64 vcc, vcc");
    let both = "2: s_waitcnt lgkmcnt(0); 2: s_mov_b64 vcc, vcc";
    cases.error("gfx700", StaleVccz, &[scalar_load, compare, on_vcc[0]], both);
    cases.safe("gfx803", &[scalar_load, compare, on_vcc[0]]);
    cases.warning("gfx900", UnsettledAtCall, &[first_lane, call()], "1: s_nop 3");
}

pub fn clauses(cases: &mut Cases) {
    let load = |to, address| op(global_load_b32, [v(to), vs(address, 2), OFF]);
    let store = op(global_store_b32, [vs(8, 2), v(10), OFF]);
    let rule = Rule::ReplayedClause;
    cases.error("gfx942", rule, &[load(4, 0), load(0, 2)], "1: s_nop 0");
    cases.error("gfx942", rule, &[load(0, 0), load(4, 2)], "1: s_nop 0");
    cases.error("gfx900:xnack+", rule, &[load(4, 0), store], "1: s_nop 0");
    cases.warning("gfx900", rule, &[store, load(8, 0)], "1: s_nop 0");
    cases.warning("gfx1010", rule, &[load(4, 0), load(0, 2)], "1: s_nop 0");
    let scalar_loads =
        [op(s_load_b32, [s(4), ss(0, 2), OFF]), op(s_load_b64, [ss(0, 2), ss(0, 2), OFF])];
    cases.error("gfx1010", rule, &scalar_loads, "1: s_nop 0");
    cases.safe("gfx942:xnack-", &[load(4, 0), load(0, 2)]);
    cases.safe("gfx942", &[load(4, 0), load(5, 2), scalar_loads[1]]);
}
