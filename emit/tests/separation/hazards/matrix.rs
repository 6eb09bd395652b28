//! The rules of matrix and dot-product instructions.

use super::*;

pub fn matrix(cases: &mut Cases) {
    use Rule::*;
    // Eight passes on every processor.
    let product = |to, input, from| op(v_mfma_f32_16x16x4_f32, [a(to, 4), input, v(1), a(from, 4)]);
    let first = product(0, v(0), 0);
    let read = op(v_accvgpr_read_b32, [v(4), a(1, 1)]);
    let write = op(v_accvgpr_write_b32, [a(1, 1), v(9)]);
    cases.error("gfx908", VgprThenMatrix, &[mov(0, 2), first], "1: s_nop 1");
    cases.error("gfx942", VgprThenMatrix, &[write, first], "1: s_nop 1");
    cases.error("gfx90a", ValuExecThenMatrix, &[gcn_cmpx(), first], "1: s_nop 3");
    cases.safe("gfx942", &[first, first]);
    for (name, accumulator, input, result) in [
        ("gfx908", "1: s_nop 1", "1: s_nop 3", "1: s_nop 7; 1: s_nop 1"),
        ("gfx90a", "1: s_nop 7", "1: s_nop 7; 1: s_nop 2", "1: s_nop 7; 1: s_nop 2"),
        ("gfx942", "1: s_nop 7", "1: s_nop 7; 1: s_nop 1", "1: s_nop 7; 1: s_nop 1"),
    ] {
        cases.error(name, MatrixResultAsAccumulator, &[first, product(8, v(0), 2)], accumulator);
        cases.error(name, MatrixResultAsInput, &[first, product(8, a(0, 1), 8)], input);
        cases.error(name, MatrixResultRead, &[first, read], result);
    }
    // Four passes, on the matrix core.
    let half = op(v_mfma_f32_16x16x16_f16, [a(0, 4), vs(0, 2), vs(2, 2), a(4, 4)]);
    cases.error("gfx942", MatrixResultRead, &[half, read], "1: s_nop 6");
    cases.error("gfx950", MatrixResultRead, &[half, read], "1: s_nop 7");
    cases.warning("gfx942", MatrixResultAsAccumulator, &[half, first], "1: s_nop 4");
    cases.error("gfx908", MatrixResultOverwritten, &[product(0, v(0), 4), write], "1: s_nop 6");
    cases.error("gfx942", MatrixResultOverwritten, &[half, write], "1: s_nop 6");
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

    let double = op(v_mfma_f64_4x4x4_4b_f64, [vs(10, 2), vs(12, 2), vs(14, 2), vs(10, 2)]);
    let store = |data| op(global_store_b32, [vs(20, 2), v(data), OFF]);
    cases.error("gfx90a", MatrixResultRead, &[double, mov(0, 10)], "1: s_nop 5");
    cases.error("gfx90a", MatrixResultRead, &[double, store(10)], "1: s_nop 7; 1: s_nop 0");
    cases.error("gfx90a", MatrixResultAsAccumulator, &[double, double], "1: s_nop 3");
    cases.error(
        "gfx90a",
        DoubleMatrixThenFma,
        &[double, op(v_fma_f64, [vs(0, 2); 4])],
        "1: s_nop 1",
    );
    cases.error("gfx90a", DoubleMatrixHidesWrite, &[mov(0, 1), double, store(0)], "2: s_nop 0");
    cases.safe("gfx942", &[mov(0, 1), double, store(0)]);

    cases.error("gfx908", AgprWriteThenRead, &[write, read], "1: s_nop 2");
    cases.error("gfx908", AgprWriteThenRead, &[write, first], "1: s_nop 0");
    cases.error("gfx908", AgprMoveThenMemory, &[read, store(4)], "1: s_nop 1");
    cases.error("gfx908", AgprMoveThenMemory, &[mov(0, 1), write, store(0)], "2: s_nop 0");
}
