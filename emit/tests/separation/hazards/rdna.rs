//! The rules of GFX10 and later.

use super::*;

pub fn rdna(cases: &mut Cases) {
    use Rule::*;
    let [sa_sdst, va_vcc, vm_vsrc, va_sdst, va_vdst] = [0xfffe, 0xfffd, 0xffe3, 0xf1ff, 0x0fff];
    let wait = |index, name: &str, field: u16| format!("{index}: {name} {field:#x}");
    let depctr = |index, field| wait(index, "s_waitcnt_depctr", field);
    let load = op(global_load_b32, [v(0), v(1), ss(4, 2)]);
    let overwrite = op(s_mov_b32, [s(5), ZERO]);
    let cmpx = op(v_cmpx_eq_u32, [OFF, v(0), v(1)]);
    cases.error("gfx1010", MemoryReadThenScalarWrite, &[load, overwrite], &depctr(1, vm_vsrc));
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
    cases.error("gfx1010", ExecReadThenValuWrite, &[save, cmpx], &depctr(1, sa_sdst));
    let across: [&[Placed]; 2] = [&[op(ds_load_b32, [v(5), v(6)]), branch(s_branch, 1)], &[load]];
    cases.case("gfx1010", Some((LdsBranchMemory, true)), &across, "2: s_waitcnt_vscnt null, 0x0");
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
    cases.error("gfx1100", TransResult, &after_rcp(&[mov(2, 3); 5]), &depctr(6, va_vdst));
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
    cases.error("gfx1100", TransResult, &[rcp(0), pair[0], pair[1]], &depctr(1, va_vdst));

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
    cases.error("gfx1100/64", PartialForwarding, &straddled(2, 4), &depctr(9, va_vdst));
    cases.safe("gfx1100/64", &straddled(3, 0));
    cases.safe("gfx1100/64", &straddled(0, 5));

    let select = op(v_cndmask_b32, [v(0), v(1), v(2), ss(4, 2)]);
    let reader = op(s_mov_b32, [s(9), s(5)]);
    cases.error("gfx1100/64", MaskRewritten, &[select, overwrite, reader], &depctr(2, sa_sdst));
    let compare = op(v_cmp_eq_u32, [ss(4, 2), v(0), v(1)]);
    cases.error("gfx1100/64", MaskRewritten, &[select, compare, select], &depctr(2, va_sdst));
    cases.safe("gfx1100/64", &[op(v_mov_b32, [v(0), s(5)]), overwrite, reader]);

    let alu = |index, field| wait(index, "s_wait_alu", field);
    let expose = op(v_mov_b32, [v(0), s(4)]);
    cases.error("gfx1200", SgprRewritten, &[expose, overwrite, reader], &alu(2, sa_sdst));
    cases.error("gfx1200", SgprRewritten, &[expose, first_lane, expose], &alu(2, va_sdst));
    let vcc = Operand::from(Reg::VCC.dword(0));
    let pick = [op(v_cmp_eq_u32, [vcc, v(0), v(1)]), op(v_cndmask_b32, [v(0), v(1), v(2), vcc])];
    cases.error("gfx1200", SgprRewritten, &[pick, pick].concat(), &alu(3, va_vcc));
    cases.safe("gfx1200", &[overwrite, reader]);
    cases.safe("gfx1200", &[expose, first_lane, op(s_mov_b32, [s(9), s(20)]), expose]);
    cases.safe("gfx1200", &[expose, first_lane, op(s_mov_b32, [s(9), s(4)])]);
    cases.error("gfx1200", SgprRewritten, &[call(), overwrite, reader], &alu(2, sa_sdst));
    cases.error("gfx1200", UnsettledAtCall, &[expose, overwrite, ret()], &alu(2, sa_sdst));

    let wmma =
        |to, input| op(v_wmma_f32_16x16x16_f16, [vs(to, 8), vs(input, 8), vs(40, 8), vs(to, 8)]);
    cases.error("gfx1100", WmmaResultAsInput, &[wmma(0, 8), salu(), wmma(16, 0)], "2: v_nop");
    cases.safe("gfx1100", &[wmma(0, 8), wmma(0, 8)]);
    cases.error("gfx1100", DeallocWithoutNop, &[immediate(s_sendmsg, DEALLOC_VGPRS)], "0: s_nop 0");
}
