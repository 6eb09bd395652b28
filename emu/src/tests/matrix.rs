//! Matrix layouts: one element of A times one of B must land in one known place.

use wavelift_isa::Op::{self, *};
use wavelift_isa::Reg;

use super::{Bench, with_registers};

/// A lane, a register of an operand, and that register's value.
type Spot = (usize, u8, u32);

const ONE: u32 = 0x3f80_0000;

/// The registers of the result that are not zero, when all inputs are but for these.
fn product(name: &str, op: Op, inputs: [&[Spot]; 3]) -> Vec<Spot> {
    let mut bench = Bench::new(name);
    let inst = with_registers(op, bench.target());
    bench.wave.vectors.fill([0; 32]);
    for (operand, spots) in inst.sources().iter().zip(inputs) {
        for &(lane, dword, value) in spots {
            *bench.wave.lane_mut(operand.reg().unwrap().dword(dword).first, lane) = value;
        }
    }
    bench.run(&[inst]);
    let result: Reg = inst.operands[0].reg().unwrap();
    let places =
        (0..bench.wave.lanes()).flat_map(|lane| (0..result.dwords).map(move |dword| (lane, dword)));
    let spots =
        places.map(|(lane, dword)| (lane, dword, bench.wave.lane(result.dword(dword).first, lane)));
    spots.filter(|spot| spot.2 != 0).collect()
}

#[test]
fn mfma() {
    // Row 13, column 3, k = 1.
    assert_eq!(
        product("gfx942", v_mfma_f32_32x32x2_f32, [&[(45, 0, ONE)], &[(35, 0, ONE)], &[]]),
        [(35, 5, ONE)]
    );
    // Block 2, row 6, column 1.
    assert_eq!(
        product("gfx942", v_mfma_f32_16x16x1_4b_f32, [&[(38, 0, ONE)], &[(33, 0, ONE)], &[]]),
        [(17, 10, ONE)]
    );
    // Block 5, row 2, column 3, k = 3.
    let bytes = [&[(22, 0, 0xff00_0000)][..], &[(23, 0, 0x0200_0000)], &[]];
    assert_eq!(product("gfx942", v_mfma_i32_4x4x4_16b_i8, bytes), [(23, 2, -2i32 as u32)]);
    // Row 6, column 1, k = 2.
    let high = 0x3ff0_0000;
    assert_eq!(
        product("gfx942", v_mfma_f64_16x16x4_f64, [&[(38, 1, high)], &[(33, 1, high)], &[]]),
        [(33, 3, high)]
    );
    // A different k gives nothing.
    assert_eq!(
        product("gfx942", v_mfma_f32_16x16x4_f32, [&[(0, 0, ONE)], &[(16, 0, ONE)], &[]]),
        []
    );
}

#[test]
fn wmma() {
    // Row 5, column 2.
    let copies = |lane| [(lane, 7, 0x3c00), (lane + 16, 7, 0x3c00)];
    assert_eq!(
        product("gfx1100", v_wmma_f16_16x16x16_f16, [&copies(5), &copies(2), &[]]),
        [(18, 2, 0x3c00)]
    );
    // Row 13, column 2.
    let inputs = [&[(29, 1, 0x3c00)][..], &[(18, 1, 0x3c00)], &[]];
    assert_eq!(product("gfx1200", v_wmma_f32_16x16x16_f16, inputs), [(18, 5, ONE)]);
    assert_eq!(product("gfx1200/64", v_wmma_f32_16x16x16_f16, inputs), [(50, 1, ONE)]);
}

#[test]
fn sparse_indices_choose_the_rows_of_b() {
    // A's fourth element is the last of its second group of four, so it meets B's eighth.
    let inputs = [&[(1, 1, 0x3c00_0000)][..], &[(2, 3, 0x3c00_0000)], &[(1, 0, 3 << 6)]];
    assert_eq!(product("gfx942", v_smfmac_f32_16x16x32_f16, inputs), [(2, 1, ONE)]);
    assert_eq!(product("gfx1200", v_swmmac_f32_16x16x32_f16, inputs), [(2, 1, ONE)]);
}
