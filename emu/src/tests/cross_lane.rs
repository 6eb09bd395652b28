//! Which lane each cross-lane instruction reads.

use wavelift_isa::Op::*;
use wavelift_isa::{Dpp, Form, Inst, Mods, Operand};

use super::{Bench, v};

const KEPT: u64 = 999;

/// `v0` in some lanes after an instruction. Before it, `v1` is 100 more than the lane's number, and
/// `v2` is the address of the lane 33 higher. Lane 2 is inactive.
fn lanes<const N: usize>(name: &str, inst: Inst, sampled: [usize; N]) -> [u64; N] {
    let mut bench = Bench::new(name);
    bench.set(v(0), |_| KEPT);
    bench.set(v(1), |lane| 100 + lane);
    bench.set(v(2), |lane| 4 * (lane + 33));
    bench.set_exec(!4);
    bench.run(&[inst]);
    sampled.map(|lane| bench.get(v(0), lane))
}

fn moved(form: Form, control: u32) -> Inst {
    Inst::new(v_mov_b32, &[v(0), v(1)])
        .with_form(form)
        .with_mods(Mods { control, ..Mods::default() })
}

#[test]
fn dpp() {
    let with = |dpp: Dpp| moved(Form::Dpp, dpp.pack());
    let shift = Dpp::new(Dpp::ROW_SHR + 1);
    assert_eq!(
        lanes("gfx900", with(shift), [0, 1, 2, 3, 16, 17]),
        [KEPT, 100, KEPT, KEPT, KEPT, 116]
    );
    assert_eq!(lanes("gfx900", with(Dpp { bound_ctrl: true, ..shift }), [0, 2, 3]), [0, KEPT, 0]);
    assert_eq!(lanes("gfx1100", with(Dpp { fetch_inactive: true, ..shift }), [3]), [102]);
    assert_eq!(
        lanes("gfx900", with(Dpp { row_mask: 2, bank_mask: 4, ..shift }), [8, 20, 24]),
        [KEPT, KEPT, 123]
    );
    for (ctrl, lane, source) in [
        (0b00_01_10_11, 4, 7),
        (Dpp::ROW_SHL + 3, 20, 23),
        (Dpp::ROW_ROR + 1, 16, 31),
        (Dpp::WAVE_SHR1, 32, 31),
        (Dpp::WAVE_ROL1, 63, 0),
        (Dpp::ROW_HALF_MIRROR, 9, 14),
        (Dpp::ROW_BCAST15, 50, 47),
        (Dpp::ROW_BCAST31, 50, 31),
        (Dpp::ROW_SHARE + 5, 50, 53),
    ] {
        assert_eq!(lanes("gfx90a", with(Dpp::new(ctrl)), [lane]), [100 + source], "{ctrl:#x}");
    }
    assert_eq!(lanes("gfx1100", moved(Form::Dpp8, 0o27), [0, 1, 8, 9]), [107, 0, 115, 110]);
}

#[test]
fn bpermute_stays_in_its_half_on_gfx10_and_gfx11() {
    let pull = Inst::new(ds_bpermute_b32, &[v(0), v(2), v(1)]);
    assert_eq!(lanes("gfx900", pull, [0, 33, 40]), [133, 0, 109]);
    assert_eq!(lanes("gfx1100/64", pull, [0, 1, 40]), [101, 0, 141]);
    assert_eq!(lanes("gfx1200/64", pull, [0]), [133]);
    assert_eq!(lanes("gfx900", Inst { op: ds_permute_b32, ..pull }, [33, 35]), [100, 0]);
}

#[test]
fn swizzles_and_permutes() {
    let swizzle = |pattern| Inst::new(ds_swizzle_b32, &[v(0), v(1)]).with_offset(pattern);
    assert_eq!(lanes("gfx900", swizzle(0x401f), [1, 33]), [117, 149]);
    assert_eq!(lanes("gfx900", swizzle(0x80ff), [4]), [107]);
    assert_eq!(lanes("gfx900", swizzle(0xc020), [0, 31]), [101, 100]);
    let across =
        Inst::new(v_permlanex16_b32, &[v(0), v(1), Operand::int(0x25), Operand::int(7), v(0)]);
    assert_eq!(lanes("gfx1100/64", across, [0, 8, 17, 32]), [121, 123, KEPT, 153]);
    assert_eq!(
        lanes("gfx1100/64", Inst::new(v_permlane64_b32, &[v(0), v(1)]), [1, 34]),
        [133, 102]
    );
    assert_eq!(
        lanes("gfx950", Inst::new(v_permlane32_swap_b32, &[v(0), v(1), v(1), v(0)]), [1, 33]),
        [KEPT, 101]
    );
    let write = Inst::new(v_writelane_b32, &[v(0), Operand::int(7), Operand::int(34), v(0)]);
    assert_eq!(lanes("gfx1100", write, [2]), [7]);
}
