//! For each rule, the checker rejects a sequence that breaks it and the fixer cures it.

use std::collections::BTreeSet;

use wavelift_isa::hazards::{DEALLOC_VGPRS, Rule};
use wavelift_isa::{Dpp, Form, Mods, Op::*, Sdwa};

use super::*;

#[derive(Default)]
struct Cases {
    covered: BTreeSet<Rule>,
    failures: Vec<String>,
}

impl Cases {
    fn case(&mut self, name: &str, broken: Option<(Rule, bool)>, blocks: &[&[Placed]], cure: &str) {
        let target = target(name);
        let bad = code(target, blocks);
        let hazards = |code: &Code| -> Vec<_> {
            let found = problems(target, code, true).into_iter();
            found
                .filter(|problem| !matches!(problem, Problem::MissingWait(_)))
                .collect()
        };
        let mut good = bad.clone();
        Hazards::default().run(target, &mut good, true);
        let expected =
            Vec::from_iter(broken.map(|(rule, is_required)| Problem::Hazard { rule, is_required }));
        let outcome = (
            hazards(&bad),
            additions(target, &bad, &good),
            hazards(&good),
        );
        if outcome != (expected, cure.to_owned(), vec![]) {
            self.failures.push(format!(
                "{broken:?} on {name}, cured by {cure:?}: {outcome:?}"
            ));
        }
        self.covered.extend(broken.map(|(rule, _)| rule));
    }

    fn error(&mut self, name: &str, rule: Rule, insts: &[Placed], cure: &str) {
        self.case(name, Some((rule, true)), &[insts], cure);
    }

    fn warning(&mut self, name: &str, rule: Rule, insts: &[Placed], cure: &str) {
        self.case(name, Some((rule, false)), &[insts], cure);
    }

    fn safe(&mut self, name: &str, insts: &[Placed]) {
        self.case(name, None, &[insts], "");
    }
}

fn with(mut placed: Placed, form: Form, mods: Mods) -> Placed {
    placed.inst = placed.inst.with_form(form).with_mods(mods);
    placed
}

fn with_offset(mut placed: Placed, offset: i32) -> Placed {
    placed.inst.mods.offset = offset;
    placed
}

fn a(index: u16, dwords: u8) -> Operand {
    Reg::agpr(index, dwords).into()
}

fn salu() -> Placed {
    op(s_mov_b32, [s(40), ZERO])
}

fn dpp(to: u16, from: u16) -> Placed {
    with(
        mov(to, from),
        Form::Dpp,
        Mods {
            control: Dpp::new(Dpp::ROW_SHR + 1).pack(),
            ..Mods::default()
        },
    )
}

fn gcn_cmpx() -> Placed {
    op(v_cmpx_eq_u32, [ss(50, 2), v(30), v(31)])
}

fn gcn(cases: &mut Cases) {
    use Rule::*;
    let vcc = Operand::from(Reg::VCC);
    let first_lane = op(v_readfirstlane_b32, [s(4), v(0)]);
    let compare = op(v_cmp_eq_u32, [vcc, v(0), v(1)]);
    let buffer_load = op(buffer_load_b32, [v(1), OFF, ss(0, 4), s(4)]);

    let scalar_load = op(s_load_b32, [s(8), ss(4, 2), OFF]);
    cases.error(
        "gfx600",
        ValuSgprThenScalarLoad,
        &[first_lane, scalar_load],
        "1: s_nop 3",
    );
    cases.safe("gfx700", &[first_lane, scalar_load]);
    let descriptor = [
        op(s_mov_b32, [s(3), ZERO]),
        op(s_buffer_load_b32, [s(8), ss(0, 4), OFF]),
    ];
    cases.error(
        "gfx600",
        SaluSgprThenScalarBufferLoad,
        &descriptor,
        "1: s_nop 3",
    );
    cases.error(
        "gfx900",
        ValuSgprThenMemory,
        &[first_lane, buffer_load],
        "1: s_nop 4",
    );
    cases.error(
        "gfx900",
        ValuSgprThenMemory,
        &[first_lane, salu(), immediate(s_nop, 1), buffer_load],
        "3: s_nop 1",
    );
    cases.warning(
        "gfx700",
        ValuSgprThenMemory,
        &[first_lane, buffer_load],
        "1: s_nop 4",
    );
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
    cases.error(
        "gfx900",
        SetregThenSameRegister,
        &[set(1), get(1 | 4 << 6)],
        "1: s_nop 1",
    );
    cases.warning(
        "gfx700",
        SetregThenSameRegister,
        &[set(1), salu(), set(1)],
        "2: s_nop 0",
    );
    cases.safe("gfx900", &[set(1), get(2), mov(0, 1)]);
    cases.warning(
        "gfx900",
        VskipThenVector,
        &[set(1 | 28 << 6), mov(0, 1)],
        "1: s_nop 1",
    );

    let store = |offset| op(buffer_store_b128, [vs(4, 4), OFF, ss(0, 4), offset]);
    cases.error(
        "gfx700",
        WideStoreThenOverwrite,
        &[store(ZERO), mov(7, 0)],
        "1: s_nop 0",
    );
    cases.error(
        "gfx942",
        WideStoreThenOverwrite,
        &[store(ZERO), mov(7, 0)],
        "1: s_nop 1",
    );
    cases.warning(
        "gfx950",
        WideStoreThenOverwrite,
        &[store(s(4)), mov(7, 0)],
        "1: s_nop 0",
    );
    cases.safe("gfx900", &[store(s(4)), mov(7, 0)]);
    cases.safe(
        "gfx942",
        &[op(global_store_b64, [vs(0, 2), vs(4, 2), OFF]), mov(4, 0)],
    );
    // The store ends one arm of a branch, and the other arm is long enough.
    let arms: [&[Placed]; 3] = [&[branch(s_cbranch_execz, 2)], &[store(ZERO)], &[mov(7, 0)]];
    cases.case(
        "gfx942",
        Some((WideStoreThenOverwrite, true)),
        &arms,
        "2: s_nop 1",
    );

    cases.error("gfx803", VgprThenDpp, &[mov(1, 0), dpp(2, 1)], "1: s_nop 1");
    cases.error("gfx803", VgprThenDpp, &[mov(2, 0), dpp(2, 1)], "1: s_nop 1");
    // Only the back edge brings the write.
    let looped: [&[Placed]; 2] = [&[], &[dpp(2, 1), mov(1, 0), branch(s_cbranch_scc1, 1)]];
    cases.case("gfx900", Some((VgprThenDpp, true)), &looped, "0: s_nop 0");
    cases.error(
        "gfx900",
        ValuExecThenDpp,
        &[gcn_cmpx(), dpp(2, 1)],
        "1: s_nop 4",
    );

    let set_m0 = op(s_mov_b32, [Reg::M0.into(), s(0)]);
    cases.error(
        "gfx803",
        M0ThenMessage,
        &[set_m0, immediate(s_sendmsg, 1)],
        "1: s_nop 0",
    );
    cases.warning(
        "gfx600",
        M0ThenMessage,
        &[set_m0, immediate(s_sendmsg, 1)],
        "1: s_nop 0",
    );
    cases.error(
        "gfx900",
        M0ThenIndexing,
        &[set_m0, op(s_movrels_b32, [s(1), s(2)])],
        "1: s_nop 0",
    );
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
    cases.error(
        "gfx942",
        VgprThenReadLane,
        &[mov(0, 1), first_lane],
        "1: s_nop 0",
    );
    cases.error(
        "gfx942",
        ValuExecThenLaneAccess,
        &[gcn_cmpx(), first_lane],
        "1: s_nop 3",
    );
    let rcp = |to, from| op(v_rcp_f32, [v(to), v(from)]);
    cases.error("gfx942", TransResult, &[rcp(0, 1), mov(2, 0)], "1: s_nop 0");
    cases.safe("gfx942", &[rcp(0, 1), rcp(2, 0)]);
    let high_word = Sdwa {
        dst_sel: Sdwa::WORD_1,
        ..Sdwa::WHOLE
    };
    let partial = with(
        mov(0, 1),
        Form::Sdwa,
        Mods {
            control: high_word.pack(),
            ..Mods::default()
        },
    );
    cases.error("gfx942", PartialWrite, &[partial, mov(2, 0)], "1: s_nop 0");
    let swap = op(v_permlane32_swap_b32, [v(0), v(1), v(1), v(0)]);
    cases.error("gfx950", VgprThenPermlane, &[mov(1, 2), swap], "1: s_nop 1");
    cases.error(
        "gfx950",
        CmpxThenPermlane,
        &[gcn_cmpx(), swap],
        "1: s_nop 3",
    );

    let on_vcc = [branch(s_cbranch_vccz, 0)];
    let half = op(s_mov_b32, [Reg::VCC.dword(0).into(), ZERO]);
    cases.error(
        "gfx900",
        StaleVccz,
        &[half, on_vcc[0]],
        "1: s_mov_b64 vcc, vcc",
    );
    let both = "2: s_waitcnt lgkmcnt(0); 2: s_mov_b64 vcc, vcc";
    cases.error(
        "gfx700",
        StaleVccz,
        &[scalar_load, compare, on_vcc[0]],
        both,
    );
    cases.safe("gfx803", &[scalar_load, compare, on_vcc[0]]);
    cases.warning(
        "gfx900",
        UnsettledAtCall,
        &[first_lane, call()],
        "1: s_nop 3",
    );
}

fn clauses(cases: &mut Cases) {
    let load = |to, address| op(global_load_b32, [v(to), vs(address, 2), OFF]);
    let store = op(global_store_b32, [vs(8, 2), v(10), OFF]);
    let rule = Rule::ReplayedClause;
    cases.error("gfx942", rule, &[load(4, 0), load(0, 2)], "1: s_nop 0");
    cases.error("gfx942", rule, &[load(0, 0), load(4, 2)], "1: s_nop 0");
    cases.error("gfx900:xnack+", rule, &[load(4, 0), store], "1: s_nop 0");
    cases.warning("gfx900", rule, &[store, load(8, 0)], "1: s_nop 0");
    cases.warning("gfx1010", rule, &[load(4, 0), load(0, 2)], "1: s_nop 0");
    let scalar_loads = [
        op(s_load_b32, [s(4), ss(0, 2), OFF]),
        op(s_load_b64, [ss(0, 2), ss(0, 2), OFF]),
    ];
    cases.error("gfx1010", rule, &scalar_loads, "1: s_nop 0");
    cases.safe("gfx942:xnack-", &[load(4, 0), load(0, 2)]);
    cases.safe("gfx942", &[load(4, 0), load(5, 2), scalar_loads[1]]);
}

fn matrix(cases: &mut Cases) {
    use Rule::*;
    // Eight passes on every processor.
    let product = |to, input, from| op(v_mfma_f32_16x16x4_f32, [a(to, 4), input, v(1), a(from, 4)]);
    let first = product(0, v(0), 0);
    let read = op(v_accvgpr_read_b32, [v(4), a(1, 1)]);
    let write = op(v_accvgpr_write_b32, [a(1, 1), v(9)]);
    cases.error("gfx908", VgprThenMatrix, &[mov(0, 2), first], "1: s_nop 1");
    cases.error("gfx942", VgprThenMatrix, &[write, first], "1: s_nop 1");
    cases.error(
        "gfx90a",
        ValuExecThenMatrix,
        &[gcn_cmpx(), first],
        "1: s_nop 3",
    );
    cases.safe("gfx942", &[first, first]);
    for (name, accumulator, input, result) in [
        (
            "gfx908",
            "1: s_nop 1",
            "1: s_nop 3",
            "1: s_nop 7; 1: s_nop 1",
        ),
        (
            "gfx90a",
            "1: s_nop 7",
            "1: s_nop 7; 1: s_nop 2",
            "1: s_nop 7; 1: s_nop 2",
        ),
        (
            "gfx942",
            "1: s_nop 7",
            "1: s_nop 7; 1: s_nop 1",
            "1: s_nop 7; 1: s_nop 1",
        ),
    ] {
        cases.error(
            name,
            MatrixResultAsAccumulator,
            &[first, product(8, v(0), 2)],
            accumulator,
        );
        cases.error(
            name,
            MatrixResultAsInput,
            &[first, product(8, a(0, 1), 8)],
            input,
        );
        cases.error(name, MatrixResultRead, &[first, read], result);
    }
    // Four passes, on the matrix core.
    let half = op(
        v_mfma_f32_16x16x16_f16,
        [a(0, 4), vs(0, 2), vs(2, 2), a(4, 4)],
    );
    cases.error("gfx942", MatrixResultRead, &[half, read], "1: s_nop 6");
    cases.error("gfx950", MatrixResultRead, &[half, read], "1: s_nop 7");
    cases.warning(
        "gfx942",
        MatrixResultAsAccumulator,
        &[half, first],
        "1: s_nop 4",
    );
    cases.error(
        "gfx908",
        MatrixResultOverwritten,
        &[product(0, v(0), 4), write],
        "1: s_nop 6",
    );
    cases.error(
        "gfx942",
        MatrixResultOverwritten,
        &[half, write],
        "1: s_nop 6",
    );
    cases.error(
        "gfx908",
        MatrixAccumulatorOverwritten,
        &[product(4, v(0), 0), write],
        "1: s_nop 4",
    );
    cases.error(
        "gfx90a",
        MatrixAccumulatorOverwritten,
        &[product(4, v(0), 0), write],
        "1: s_nop 6",
    );

    let double = op(
        v_mfma_f64_4x4x4_4b_f64,
        [vs(10, 2), vs(12, 2), vs(14, 2), vs(10, 2)],
    );
    let store = |data| op(global_store_b32, [vs(20, 2), v(data), OFF]);
    cases.error(
        "gfx90a",
        MatrixResultRead,
        &[double, mov(0, 10)],
        "1: s_nop 5",
    );
    cases.error(
        "gfx90a",
        MatrixResultRead,
        &[double, store(10)],
        "1: s_nop 7; 1: s_nop 0",
    );
    cases.error(
        "gfx90a",
        MatrixResultAsAccumulator,
        &[double, double],
        "1: s_nop 3",
    );
    cases.error(
        "gfx90a",
        DoubleMatrixThenFma,
        &[double, op(v_fma_f64, [vs(0, 2); 4])],
        "1: s_nop 1",
    );
    cases.error(
        "gfx90a",
        DoubleMatrixHidesWrite,
        &[mov(0, 1), double, store(0)],
        "2: s_nop 0",
    );
    cases.safe("gfx942", &[mov(0, 1), double, store(0)]);

    cases.error("gfx908", AgprWriteThenRead, &[write, read], "1: s_nop 2");
    cases.error("gfx908", AgprWriteThenRead, &[write, first], "1: s_nop 0");
    cases.error(
        "gfx908",
        AgprMoveThenMemory,
        &[read, store(4)],
        "1: s_nop 1",
    );
    cases.error(
        "gfx908",
        AgprMoveThenMemory,
        &[mov(0, 1), write, store(0)],
        "2: s_nop 0",
    );
}

fn rdna(cases: &mut Cases) {
    use Rule::*;
    let [sa_sdst, va_vcc, vm_vsrc, va_sdst, va_vdst] = [0xfffe, 0xfffd, 0xffe3, 0xf1ff, 0x0fff];
    let wait = |index, name: &str, field: u16| format!("{index}: {name} {field:#x}");
    let depctr = |index, field| wait(index, "s_waitcnt_depctr", field);
    let load = op(global_load_b32, [v(0), v(1), ss(4, 2)]);
    let overwrite = op(s_mov_b32, [s(5), ZERO]);
    let cmpx = op(v_cmpx_eq_u32, [OFF, v(0), v(1)]);
    cases.error(
        "gfx1010",
        MemoryReadThenScalarWrite,
        &[load, overwrite],
        &depctr(1, vm_vsrc),
    );
    cases.warning(
        "gfx1010",
        MemoryReadThenScalarWrite,
        &[load, op(s_and_saveexec_b32, [s(8), s(9)])],
        &depctr(1, vm_vsrc),
    );
    cases.safe("gfx1010", &[load, mov(2, 3), overwrite]);
    cases.safe("gfx1030", &[load, overwrite]);
    let scalar_load = op(s_load_b32, [s(8), ss(4, 2), OFF]);
    let first_lane = op(v_readfirstlane_b32, [s(4), v(0)]);
    cases.error(
        "gfx1010",
        ScalarLoadReadThenValuWrite,
        &[scalar_load, first_lane],
        "1: s_mov_b32 null, 0",
    );
    let save = op(s_mov_b32, [s(0), Reg::EXEC.dword(0).into()]);
    cases.error(
        "gfx1010",
        ExecReadThenValuWrite,
        &[save, cmpx],
        &depctr(1, sa_sdst),
    );
    let across: [&[Placed]; 2] = [
        &[op(ds_load_b32, [v(5), v(6)]), branch(s_branch, 1)],
        &[load],
    ];
    cases.case(
        "gfx1010",
        Some((LdsBranchMemory, true)),
        &across,
        "2: s_waitcnt_vscnt null, 0x0",
    );
    let atomic = op(global_atomic_max_f32, [OFF, v(1), v(2), ss(4, 2)]);
    cases.error(
        "gfx1030",
        FloatAtomicThenDenormMode,
        &[atomic, immediate(s_denorm_mode, 0)],
        "1: s_nop 2",
    );

    let permlane = op(v_permlanex16_b32, [v(2), v(3), s(0), s(1), v(2)]);
    for name in ["gfx1010", "gfx1100", "gfx1200"] {
        cases.error(
            name,
            CmpxThenPermlane,
            &[cmpx, op(v_nop, []), permlane],
            "2: v_mov_b32_e32 v3, v3",
        );
    }
    cases.safe("gfx1030", &[cmpx, permlane]);

    let rcp = |to| op(v_rcp_f32, [v(to), v(9)]);
    let after_rcp = |between: &[Placed]| [&[rcp(0)], between, &[mov(1, 0)]].concat();
    cases.error(
        "gfx1100",
        TransResult,
        &after_rcp(&[mov(2, 3); 5]),
        &depctr(6, va_vdst),
    );
    cases.error(
        "gfx1100",
        TransResult,
        &after_rcp(&[rcp(2), immediate(s_nop, 7)]),
        &depctr(3, va_vdst),
    );
    cases.safe("gfx1100", &after_rcp(&[mov(2, 3); 6]));
    cases.safe("gfx1100", &after_rcp(&[rcp(2), rcp(3)]));
    cases.safe("gfx1150", &after_rcp(&[]));
    let pair = [
        with(mov(4, 5), Form::DualX, Mods::default()),
        with(mov(7, 0), Form::DualY, Mods::default()),
    ];
    cases.error(
        "gfx1100",
        TransResult,
        &[rcp(0), pair[0], pair[1]],
        &depctr(1, va_vdst),
    );

    let exec = op(s_mov_b64, [Reg::EXEC.into(), ss(0, 2)]);
    let sum = op(v_add_f32, [v(2), v(0), v(1)]);
    let straddled = |between, after| {
        [
            &[mov(0, 9), exec][..],
            &vec![mov(8, 9); between],
            &[mov(1, 9)],
            &vec![mov(8, 9); after],
            &[sum],
        ]
        .concat()
    };
    cases.error(
        "gfx1100/64",
        PartialForwarding,
        &straddled(2, 4),
        &depctr(9, va_vdst),
    );
    cases.safe("gfx1100/64", &straddled(3, 0));
    cases.safe("gfx1100/64", &straddled(0, 5));

    let select = op(v_cndmask_b32, [v(0), v(1), v(2), ss(4, 2)]);
    let reader = op(s_mov_b32, [s(9), s(5)]);
    cases.error(
        "gfx1100/64",
        MaskRewritten,
        &[select, overwrite, reader],
        &depctr(2, sa_sdst),
    );
    let compare = op(v_cmp_eq_u32, [ss(4, 2), v(0), v(1)]);
    cases.error(
        "gfx1100/64",
        MaskRewritten,
        &[select, compare, select],
        &depctr(2, va_sdst),
    );
    cases.safe(
        "gfx1100/64",
        &[op(v_mov_b32, [v(0), s(5)]), overwrite, reader],
    );

    let alu = |index, field| wait(index, "s_wait_alu", field);
    let expose = op(v_mov_b32, [v(0), s(4)]);
    cases.error(
        "gfx1200",
        SgprRewritten,
        &[expose, overwrite, reader],
        &alu(2, sa_sdst),
    );
    cases.error(
        "gfx1200",
        SgprRewritten,
        &[expose, first_lane, expose],
        &alu(2, va_sdst),
    );
    let vcc = Operand::from(Reg::VCC.dword(0));
    let pick = [
        op(v_cmp_eq_u32, [vcc, v(0), v(1)]),
        op(v_cndmask_b32, [v(0), v(1), v(2), vcc]),
    ];
    cases.error(
        "gfx1200",
        SgprRewritten,
        &[pick, pick].concat(),
        &alu(3, va_vcc),
    );
    cases.safe("gfx1200", &[overwrite, reader]);
    cases.safe(
        "gfx1200",
        &[expose, first_lane, op(s_mov_b32, [s(9), s(20)]), expose],
    );
    cases.safe(
        "gfx1200",
        &[expose, first_lane, op(s_mov_b32, [s(9), s(4)])],
    );
    cases.error(
        "gfx1200",
        SgprRewritten,
        &[call(), overwrite, reader],
        &alu(2, sa_sdst),
    );
    cases.error(
        "gfx1200",
        UnsettledAtCall,
        &[expose, overwrite, ret()],
        &alu(2, sa_sdst),
    );

    let wmma = |to, input| {
        op(
            v_wmma_f32_16x16x16_f16,
            [vs(to, 8), vs(input, 8), vs(40, 8), vs(to, 8)],
        )
    };
    cases.error(
        "gfx1100",
        WmmaResultAsInput,
        &[wmma(0, 8), salu(), wmma(16, 0)],
        "2: v_nop",
    );
    cases.safe("gfx1100", &[wmma(0, 8), wmma(0, 8)]);
    cases.error(
        "gfx1100",
        DeallocWithoutNop,
        &[immediate(s_sendmsg, DEALLOC_VGPRS)],
        "0: s_nop 0",
    );
}

#[test]
fn every_rule_is_found_and_cured() {
    let mut cases = Cases::default();
    for group in [gcn, clauses, matrix, rdna] {
        group(&mut cases);
    }
    assert!(cases.failures.is_empty(), "{:#?}", cases.failures);
    assert_eq!(Vec::from_iter(cases.covered), Rule::ALL);
}

#[test]
fn a_shift_count_leaves_the_last_vgpr_on_gfx90a() {
    let target = target("gfx90a");
    let mut bad = code(
        target,
        &[
            &[op(v_lshlrev_b64, [vs(6, 2), v(7), vs(0, 2)])],
            &[immediate(s_endpgm, 0)],
        ],
    );
    assert_eq!(problems(target, &bad, true), []);
    bad.usage.vgprs = 8;
    assert_eq!(problems(target, &bad, true), [Problem::ShiftCount]);
    let good = separated(target, bad, true);
    let text: Vec<_> = good
        .insts
        .iter()
        .map(|placed| placed.inst.display(target).to_string())
        .collect();
    let swaps = ["v_swap_b32 v6, v2", "v_swap_b32 v7, v3"];
    assert_eq!(
        text,
        [
            &swaps[..],
            &["v_lshlrev_b64 v[2:3], v3, v[0:1]"],
            &swaps,
            &["s_endpgm"]
        ]
        .concat()
    );
    assert_eq!(good.block_starts, [0, 5]);
}

#[test]
fn rdna1_control_bugs_are_reported() {
    let bad = [
        with_offset(branch(s_cbranch_scc0, 0), 0x3f),
        immediate(s_set_inst_prefetch_distance, 1),
    ];
    let found = |name| problems(target(name), &code(target(name), &[&bad]), true);
    assert_eq!(
        found("gfx1010"),
        [Problem::BranchOffset, Problem::InstructionPrefetch]
    );
    assert_eq!(found("gfx1030"), []);
}
