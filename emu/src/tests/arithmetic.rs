//! Single results of arithmetic instructions and their modifiers.

use wavelift_isa::Op::*;
use wavelift_isa::{Form, Inst, Mods, Op, Sdwa};

use super::{Bench, ss, v, with_registers};
use crate::exec::wave::unit;

fn f(value: f32) -> u64 {
    value.to_bits().into()
}

fn d(value: f64) -> u64 {
    value.to_bits()
}

fn i(value: i32) -> u64 {
    (value as u32).into()
}

const OLD: u64 = 0xdead_beef;

/// The result of an instruction in lane 5, whose register held [`OLD`].
fn result(bench: &mut Bench, op: Op, mods: Mods, sources: &[u64]) -> u64 {
    let inst = with_registers(op, bench.target()).with_mods(mods);
    assert!(bench.target().supports(op), "{op:?}");
    bench.set(inst.operands[0], |_| OLD);
    for (&operand, &value) in inst.sources().iter().zip(sources) {
        bench.set(operand, |_| value);
    }
    bench.run(&[inst]);
    bench.get(inst.operands[0], 5)
}

#[track_caller]
fn check(name: &str, cases: &[(Op, &[u64], u64)]) {
    for &(op, sources, expected) in cases {
        let found = result(&mut Bench::new(name), op, Mods::plain(op), sources);
        assert_eq!(found, expected, "{op:?} {sources:x?}: {found:#x}");
    }
}

#[track_caller]
fn check_modified(name: &str, op: Op, change: fn(&mut Mods), sources: &[u64], expected: u64) {
    let mut mods = Mods::plain(op);
    change(&mut mods);
    let found = result(&mut Bench::new(name), op, mods, sources);
    assert_eq!(found, expected, "{op:?}: {found:#x}");
}

#[test]
fn integers() {
    check(
        "gfx1100",
        &[
            (v_mul_i32_i24, &[0x55ff_ffff, 3], i(-3)),
            (v_mul_hi_u32_u24, &[!0, !0], 0xffff),
            (v_mul_hi_i32, &[i(-1), 5], i(-1)),
            (v_mad_u32_u16, &[0x1_ffff, 2, 0x10_0000], 0x11_fffe),
            (v_mad_i64_i32, &[i(-2), 3, 1 << 32], 0xffff_fffa),
            (v_bfe_i32, &[0x0f00, 8, 4], i(-1)),
            (v_bfe_u32, &[!0, 28, 8], 15),
            (v_bfe_u32, &[!0, 0, 32], 0),
            (v_bfm_b32, &[4, 36], 0xf0),
            (v_alignbyte_b32, &[0x11, 0x2233_4455, 5], 0x1122_3344),
            (v_perm_b32, &[0x8000_0011, 0x22, 0x0b0c_0400], 0xff00_1122),
            (v_cls_i32, &[i(-2)], 31),
            (v_cls_i32, &[i(-1)], i(-1)),
            (v_clz_i32_u32, &[0], i(-1)),
            (v_ctz_i32_b32, &[8], 3),
            (v_bfrev_b32, &[1], 1 << 31),
            (v_mbcnt_lo_u32_b32, &[0xff, 10], 15),
            (v_med3_i32, &[i(-5), 9, 100], 9),
            (v_maxmin_u32, &[1, 7, 4], 4),
            (v_ashrrev_i64, &[68, 1 << 63], 0xf8 << 56),
            (v_sad_u8, &[0x0a00_0005, 0x0100_0008, 100], 112),
            (v_msad_u8, &[0x0505, 0x0008, 0], 3),
            (v_lerp_u8, &[0x0101, 0x0202, 0x0100], 0x0201),
            (v_qsad_pk_u16_u8, &[0x0001, 0, 1 << 48], 1 << 48 | 1),
            (v_sat_pk_u8_i16, &[0x0100_ffff], 0xdead_ff00),
            (v_pk_sub_i16, &[0x0001_0005, 0x0002_0001], 0xffff_0004),
            (v_pk_lshlrev_b16, &[0x0011_0004, 0x8001_0001], 0x0002_0010),
            (v_dot4_u32_u8, &[0x0000_02ff, 0x0000_0302, 1], 517),
            (s_bfe_i64, &[0x8000_0000_0000, 8 << 16 | 40], !0x7f),
            (s_bfe_u32, &[!0, 32 << 16], 0xffff_ffff),
            (s_absdiff_i32, &[i(i32::MIN), 1], 0x7fff_ffff),
            (s_bitreplicate_b64_b32, &[0x8000_0001], 3 << 62 | 3),
            (s_wqm_b32, &[0x0210], 0x0ff0),
            (s_quadmask_b32, &[0x0210], 6),
            (s_pack_hl_b32_b16, &[0x1111_2222, 0x3333_4444], 0x4444_1111),
            (s_bitset0_b32, &[0], OLD - 1),
            (s_cls_i32_i64, &[1], 63),
        ],
    );
    check(
        "gfx950",
        &[
            (v_lshl_add_u64, &[1 << 31, 10, 1], 1 << 33 | 1),
            (v_dot8_i32_i4, &[0xf1, 0x23, 0], 1),
            (v_ashr_pk_i8_i32, &[i(-4096), 20, 2], 0xdead_0580),
            (v_prng_b32, &[0x8000_0001], 199),
        ],
    );
    check_modified("gfx950", v_bitop3_b32, |m| m.control = 0x96, &[0xf0, 0xcc, 0xaa], 0x96);
    check_modified("gfx1100", v_dot4_i32_iu8, |m| m.neg = 1, &[0xff, 0xff, 0], i(-255));
    check_modified("gfx1100", v_add_nc_u32, |m| m.clamp = true, &[!0, 2], 0xffff_ffff);
    check_modified("gfx1100", v_sub_nc_i32, |m| m.clamp = true, &[i(i32::MIN), 2], i(i32::MIN));
}

#[test]
fn scalar_condition_code() {
    let cases: [(Op, &[u64], bool); 9] = [
        (s_add_u32, &[!0, 1], true),
        (s_add_i32, &[!0, 1], false),
        (s_add_i32, &[0x7fff_ffff, 1], true),
        (s_sub_u32, &[1, 2], true),
        (s_lshl2_add_u32, &[0x8000_0000, 0], true),
        (s_lshl_b32, &[0x8000_0000, 1], false),
        (s_min_i32, &[i(-1), 0], true),
        (s_bitcmp0_b64, &[1 << 40, 40], false),
        (s_cmp_nlt_f32, &[f(f32::NAN), 0], true),
    ];
    for (op, sources, expected) in cases {
        let mut bench = Bench::new("gfx1200");
        bench.wave.set_scc(!expected);
        result(&mut bench, op, Mods::plain(op), sources);
        assert_eq!(bench.wave.scc(), expected, "{op:?}");
    }
}

#[test]
fn exec_is_saved_before_it_changes() {
    let mut bench = Bench::new("gfx1100/64");
    bench.set_exec(0b0011);
    assert_eq!(result(&mut bench, s_and_not1_saveexec_b64, Mods::default(), &[0b0110]), 0b0011);
    assert_eq!(bench.wave.exec(), 0b0100);
    // A compare clears the bits of inactive lanes.
    assert_eq!(result(&mut bench, v_cmp_eq_u64, Mods::default(), &[7, 7]), 0b0100);
}

#[test]
fn floats() {
    let (quiet, signalling) = (0x7fc0_0000, 0x7f80_0001);
    check(
        "gfx1100",
        &[
            (v_min_f32, &[0, f(-0.0)], f(-0.0)),
            (v_min_f32, &[quiet, f(2.0)], f(2.0)),
            (v_min_f32, &[signalling, f(2.0)], 0x7fc0_0001),
            (v_med3_f32, &[f(3.0), quiet, f(2.0)], f(2.0)),
            (v_fract_f32, &[f(-1e-20)], 0x3f7f_ffff),
            (v_rndne_f64, &[d(2.5)], d(2.0)),
            (v_ldexp_f64, &[d(1.5), i(-1074)], 2),
            (v_frexp_mant_f32, &[1], f(0.5)),
            (v_frexp_exp_i32_f32, &[1], i(-148)),
            (v_mul_dx9_zero_f32, &[0, f(f32::INFINITY)], 0),
            (v_rcp_f32, &[1], f(f32::INFINITY)),
            (v_exp_f32, &[f(-130.0)], 0),
            (v_log_f32, &[f(8.0)], f(3.0)),
            (v_cos_f32, &[f(1000.5)], f(-1.0)),
            (v_trig_preop_f64, &[d(1.0), 0], 0x3fe4_5f30_6dc9_c882),
            (v_cubeid_f32, &[f(1.0), f(-3.0), f(2.0)], f(3.0)),
            (v_pk_fma_f16, &[0x4000_3c00, 0x4000_4200, 0x3c00_3c00], 0x4500_4400),
            (v_dot2_f32_f16, &[0x4000_3c00, 0x4000_4200, f(0.5)], f(7.5)),
            (v_cmp_class_f32, &[0x8000_0001, 1 << 4], 0xffff_ffff),
            (v_cmp_class_f16, &[0x7c01, 1 << 1], 0),
        ],
    );
    check(
        "gfx1200",
        &[
            (v_min_f32, &[signalling, f(2.0)], f(2.0)),
            (v_minimum_f32, &[quiet, f(2.0)], quiet),
            (v_s_rsq_f32, &[f(4.0)], f(0.5)),
            (s_add_f16, &[0x3c00, 0x3c00], 0x4000),
        ],
    );
    check("gfx803", &[(v_mad_f32, &[1 << 23, f(0.5), 0], 0), (v_cos_f32, &[f(1000.5)], f(1.0))]);
    check("gfx600", &[(v_fract_f64, &[d(-1e-30)], d(1.0))]);
}

#[test]
fn conversions() {
    check(
        "gfx1200",
        &[
            (v_cvt_i32_f32, &[f(-3e9)], i(i32::MIN)),
            (v_cvt_u32_f64, &[d(f64::NAN)], 0),
            (v_cvt_f32_u32, &[0x0100_0001], f(16_777_216.0)),
            (v_cvt_f32_ubyte2, &[0x0081_0000], f(129.0)),
            (v_cvt_off_f32_i4, &[8], f(-0.5)),
            (v_cvt_nearest_i32_f32, &[f(-1.5)], i(-1)),
            (v_cvt_pk_rtz_f16_f32, &[f(1.0009), f(1e9)], 0x7bff_3c00),
            (v_cvt_pk_norm_i16_f32, &[f(-2.0), f(0.5)], 0x4000_8001),
            (v_cvt_pk_u16_u32, &[0x1_0000, 3], 0x0003_ffff),
            (v_cvt_pk_u8_f32, &[f(300.0), 1, 0x1122_3344], 0x1122_ff44),
            (v_cvt_pk_fp8_f32, &[f(1.0), f(-448.0)], 0xdead_fe38),
            (v_cvt_pk_f32_bf8, &[0xbc3c], f(-1.0) << 32 | f(1.0)),
            (v_cvt_sr_fp8_f32, &[f(1.0625), 0x7fff_ffff], 0xdead_be38),
            (v_cvt_sr_fp8_f32, &[f(1.0625), 0x8000_0000], 0xdead_be39),
        ],
    );
    check("gfx942", &[(v_cvt_pk_fp8_f32, &[f(1.0), f(-0.0)], 0xdead_0040)]);
    check(
        "gfx950",
        &[
            (v_cvt_pk_bf16_f32, &[0x3f80_8000, 0x3f81_8000], 0x3f82_3f80),
            (v_cvt_scalef32_pk_f32_fp4, &[0xf1, f(5.0)], f(-24.0) << 32 | f(2.0)),
            (v_cvt_scalef32_pk_fp8_f32, &[f(4.0), f(8.0), f(4.0)], 0xdead_4038),
        ],
    );
    check_modified("gfx1200", v_cvt_f32_fp8, |m| m.op_sel = 2, &[0x3800], f(1.0));
}

#[test]
fn the_other_half_of_a_16_bit_result_depends_on_the_generation() {
    let add: &[u64] = &[0x1111_0001, 2];
    check("gfx803", &[(v_add_nc_u16, add, 3), (v_mad_u16, &[1, 2, 3], 5)]);
    check("gfx900", &[(v_add_nc_u16, add, 3), (v_mad_u16, &[1, 2, 3], 0xdead_0005)]);
    check("gfx1030", &[(v_add_nc_u16, add, 0xdead_0003)]);
    check_modified("gfx1100", v_add_nc_u16, |m| m.op_sel = 1 | Mods::RESULT_HIGH, add, 0x1113_beef);
}

#[test]
fn modifiers() {
    check_modified("gfx1100", v_add_f32, |m| (m.abs, m.neg) = (3, 1), &[f(-4.0), f(-1.0)], f(-3.0));
    check_modified("gfx1100", v_cndmask_b32, |m| m.neg = 1, &[f(1.0), 0, 0], f(-1.0));
    check_modified("gfx1100", v_mul_f32, |m| m.clamp = true, &[f(f32::NAN), f(2.0)], 0);
    check_modified("gfx1100", v_add_f32, |m| m.omod = 1, &[f(1.0), f(1.0)], f(2.0));
    let swapped = |m: &mut Mods| (m.op_sel, m.op_sel_hi, m.abs) = (1, 2, 2);
    check_modified("gfx1100", v_pk_add_f16, swapped, &[0x4000_3c00, 0x4200_4400], 0xc000_4600);
    check_modified(
        "gfx942",
        v_pk_mul_f32,
        |m| m.op_sel_hi = 1,
        &[f(2.0) << 32, f(3.0)],
        f(6.0) << 32,
    );
    check_modified("gfx942", v_pk_mov_b32, |m| m.op_sel = 1, &[7 << 32, 9], 9 << 32 | 7);
    let mixed = |m: &mut Mods| (m.op_sel, m.op_sel_hi, m.neg) = (1, 1, 1);
    check_modified("gfx1100", v_fma_mixhi_f16, mixed, &[0x4000_0000, f(3.0), f(1.0)], 0xc500_beef);
}

#[test]
fn the_mode_register_rounds_and_flushes() {
    let mut bench = Bench::new("gfx1200");
    let tiny = [1 << 23, f(0.5)];
    assert_eq!(result(&mut bench, v_mul_f32, Mods::default(), &tiny), 1 << 22);
    bench.run(&[Inst::immediate(s_denorm_mode, 0xc), Inst::immediate(s_round_mode, 1)]);
    assert_eq!(result(&mut bench, v_mul_f32, Mods::default(), &tiny), 0);
    assert_eq!(result(&mut bench, v_add_f32, Mods::default(), &[f(1.0), f(1e-30)]), f(1.0) + 1);
    assert_eq!(
        result(&mut bench, v_add_f32, Mods { omod: 1, ..Mods::default() }, &[f(1.0), f(1.0)]),
        f(4.0)
    );
}

#[test]
fn min_and_max_flush_only_from_gfx9() {
    for (name, expected) in [("gfx803", 1), ("gfx900", 0)] {
        let mut bench = Bench::new(name);
        bench.wave.mode.bits &= !0x30;
        assert_eq!(result(&mut bench, v_max_f32, Mods::default(), &[1, 1]), expected);
    }
}

#[test]
fn sdwa_selects_and_merges_fields() {
    let sdwa = Sdwa {
        dst_sel: 1,
        dst_unused: Sdwa::PRESERVE,
        src_sel: [3, Sdwa::WORD_1],
        sext: [true, false],
    };
    for (unused, expected) in
        [(Sdwa::PRESERVE, 0xdead_feef), (Sdwa::SEXT, 0xffff_fe00), (Sdwa::PAD, 0xfe00)]
    {
        let mut bench = Bench::new("gfx900");
        bench.set(v(0), |_| OLD);
        bench.set(v(1), |_| 0xfe00_0000);
        let mods = Mods { control: Sdwa { dst_unused: unused, ..sdwa }.pack(), ..Mods::default() };
        bench.run(&[Inst::new(v_min_i32, &[v(0), v(1), v(1)])
            .with_form(Form::Sdwa)
            .with_mods(mods)]);
        assert_eq!(bench.get(v(0), 0), expected);
    }
}

#[test]
fn sdwa_selects_before_a_byte_is_converted() {
    let mut bench = Bench::new("gfx900");
    bench.set(v(1), |_| 0x0403_0201);
    let control = Sdwa { src_sel: [Sdwa::WORD_1, Sdwa::DWORD], ..Sdwa::WHOLE }.pack();
    let convert = Inst::new(v_cvt_f32_ubyte1, &[v(0), v(1)]).with_form(Form::Sdwa);
    bench.run(&[convert.with_mods(Mods { control, ..Mods::default() })]);
    assert_eq!(bench.get(v(0), 0), f(4.0));
}

#[test]
fn a_dual_pair_reads_before_it_writes() {
    let mut bench = Bench::new("gfx1100");
    bench.set(v(0), |_| 10);
    bench.set(v(1), |_| 11);
    let half = |to, from, form| Inst::new(v_mov_b32, &[v(to), v(from)]).with_form(form);
    bench.run(&[half(0, 1, Form::DualX), half(1, 0, Form::DualY)]);
    assert_eq!([bench.get(v(0), 3), bench.get(v(1), 3)], [11, 10]);
}

#[test]
fn m0_indexes_registers() {
    let mut bench = Bench::new("gfx803");
    bench.set(v(7), |_| 70);
    bench.wave.set_scalar(unit::M0, 1, 3);
    bench.run(&[Inst::new(v_movrels_b32, &[v(0), v(4)])]);
    assert_eq!(bench.get(v(0), 0), 70);
    bench.set(ss(0, 1), |_| 2);
    let to_result = Inst::new(s_set_gpr_idx_on, &[ss(0, 1)]).with_offset(8);
    bench.run(&[
        to_result,
        Inst::new(v_mov_b32, &[v(10), v(7)]),
        Inst::new(s_set_gpr_idx_off, &[]),
    ]);
    assert_eq!(bench.get(v(12), 0), 70);
}
