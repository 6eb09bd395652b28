//! `s_clause` and `s_delay_alu`.

use wavelift_emit::Hints;
use wavelift_isa::Op::*;

use super::*;

fn hints(name: &str, blocks: &[&[Placed]]) -> String {
    let target = target(name);
    let before = code(target, blocks);
    let mut after = before.clone();
    Hints::default().run(target, &mut after);
    additions(target, &before, &after)
}

#[test]
fn adjacent_loads_form_clauses() {
    let loads = Vec::from_iter((0..35).map(|to| op(global_load_b32, [v(to), vs(60, 2), OFF])));
    assert_eq!(hints("gfx1100", &[&loads]), "0: s_clause 0x1f; 32: s_clause 0x2");
    assert_eq!(hints("gfx1030", &[&loads[..1], &loads[1..]]), "1: s_clause 0x21");
    assert_eq!(hints("gfx942", &[&loads]), "");
}

#[test]
fn delays_name_the_unfinished_result() {
    assert_eq!(
        hints("gfx1100", &[&[mov(0, 9), mov(1, 9), mov(2, 0)]]),
        "2: s_delay_alu instid0(VALU_DEP_2)"
    );
    assert_eq!(
        hints("gfx1100", &[&[&[mov(0, 9)][..], &[mov(1, 9); 4], &[mov(2, 0)]].concat()]),
        ""
    );
    let chain = [op(v_rcp_f32, [v(0), v(9)]), mov(1, 0), mov(5, 9), mov(2, 1)];
    assert_eq!(
        hints("gfx1200", &[&chain]),
        "1: s_delay_alu instid0(TRANS32_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_2)"
    );
    let scalar = [op(s_mov_b32, [s(0), ZERO]), op(v_mov_b32, [v(0), s(0)])];
    assert_eq!(hints("gfx1100", &[&scalar]), "1: s_delay_alu instid0(SALU_CYCLE_1)");
}
