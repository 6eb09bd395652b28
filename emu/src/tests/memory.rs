//! What memory instructions read and write.

use wavelift_isa::Op::*;
use wavelift_isa::{Addressing, Inst, Mods, Operand, Reg};

use super::{Bench, OFF, ss, v, vs};
use crate::exec::wave::unit;
use crate::memory::{PRIVATE_APERTURE, SHARED_APERTURE};

fn counting(length: u8) -> Vec<u8> {
    (0..length).collect()
}

fn addressed(inst: Inst, addressing: Addressing) -> Inst {
    inst.with_mods(Mods { addressing, ..inst.mods })
}

/// Puts a resource in `s[8:11]`.
fn set_resource(bench: &mut Bench, base: u64, stride: u64, records: u64, flags: u64) {
    bench.set(ss(8, 2), |_| base | stride << 48);
    bench.set(ss(10, 2), |_| records | flags << 32);
}

#[test]
fn buffer_bounds_are_checked_by_dword() {
    for (name, flags) in [("gfx900", 0x0002_0000), ("gfx1100", 0x3001_4000)] {
        let mut bench = Bench::new(name);
        let base = bench.upload(&counting(16));
        set_resource(&mut bench, base, 0, 12, flags);
        bench.set(v(0), |lane| 4 * lane);
        let load = Inst::new(buffer_load_b64, &[vs(2, 2), v(0), ss(8, 4), Operand::ZERO]);
        bench.run(&[addressed(load, Addressing::OFFEN)]);
        assert_eq!(
            [1, 2, 3].map(|lane| bench.get(vs(2, 2), lane)),
            [0x0b0a_0908_0706_0504, 0x0b0a_0908, 0]
        );
        let store = Inst::new(buffer_store_b32, &[v(0), v(0), ss(8, 4), Operand::ZERO]);
        bench.run(&[addressed(store, Addressing::OFFEN)]);
        assert_eq!(bench.memory.bytes(base + 8, 8).unwrap(), [8, 0, 0, 0, 12, 13, 14, 15]);
    }
}

#[test]
fn a_formatted_load_converts_and_swizzles() {
    let mut bench = Bench::new("gfx1100");
    let base = bench.upload(&[0, 0, 255, 51]);
    let (format_8_8_unorm, y_x_one_zero) = (14 << 12, 5 | 4 << 3 | 1 << 6);
    set_resource(&mut bench, base, 2, 2, format_8_8_unorm | y_x_one_zero);
    bench.set(v(0), |lane| lane);
    bench.run(&[addressed(
        Inst::new(buffer_load_format_xyzw, &[vs(4, 4), v(0), ss(8, 4), Operand::ZERO]),
        Addressing::IDXEN,
    )]);
    let lane = |lane| [4, 5, 6, 7].map(|index| f32::from_bits(bench.get(v(index), lane) as u32));
    assert_eq!([lane(1), lane(2)], [[0.2, 1.0, 1.0, 0.0], [0.0, 0.0, 1.0, 0.0]]);
}

#[test]
fn a_d16_load_loses_the_other_half_under_sramecc() {
    for (name, expected) in [("gfx90a:sramecc-", 0xff80_2222), ("gfx90a", 0xff80_0000)] {
        let mut bench = Bench::new(name);
        bench.lds[0] = 0x80;
        bench.set(v(0), |_| 0);
        bench.set(v(1), |_| 0x1111_2222);
        bench.run(&[Inst::new(ds_load_i8_d16_hi, &[v(1), v(0), v(1)])]);
        assert_eq!(bench.get(v(1), 0), expected);
    }
}

#[test]
fn atomics_apply_lane_by_lane() {
    let cases = [
        (global_atomic_inc_u32, 0, 2, 1),
        (global_atomic_dec_u32, 1, 5, 3),
        (global_atomic_csub_u32, 7, 2, 0),
        (global_atomic_cond_sub_u32, 7, 2, 1),
        (global_atomic_min_i32, 7, 0xffff_ffff, 0xffff_ffff),
        (global_atomic_pk_add_bf16, 0, 0xbf80_3f80, 0xc080_4080),
        (global_atomic_cmpswap_b32, 7, 7 << 32 | 9, 9),
    ];
    for (op, initial, data, last) in cases {
        let mut bench = Bench::new("gfx1200");
        let address = bench.upload(&u32::to_le_bytes(initial));
        bench.set(vs(0, 2), |_| address);
        bench.set(vs(2, 2), |_| data);
        bench.set_exec(15);
        bench.run(&[Inst::new(
            op,
            &[v(4), vs(0, 2), vs(2, op.info().operands[2].dwords(bench.target())), OFF],
        )]);
        assert_eq!(bench.get(v(4), 0), initial.into(), "{op:?}");
        assert_eq!(bench.memory.bytes(address, 4).unwrap(), u32::to_le_bytes(last), "{op:?}");
    }
}

#[test]
fn generic_addresses_reach_lds_and_each_lanes_own_scratch() {
    let mut bench = Bench::new("gfx1100");
    bench.set(vs(0, 2), |lane| if lane == 0 { SHARED_APERTURE + 6 } else { PRIVATE_APERTURE + 6 });
    bench.set(vs(2, 2), |lane| 0x1122_3344_5566_7700 + lane);
    bench.run(&[Inst::new(flat_store_b64, &[vs(0, 2), vs(2, 2), OFF])]);
    bench.run(&[Inst::new(scratch_load_b32, &[v(4), OFF, OFF]).with_offset(6)]);
    assert_eq!([bench.get(v(4), 1), bench.get(v(4), 31)], [0x5566_7701, 0x5566_771f]);
    assert_eq!(bench.lds[6..8], [0x00, 0x77]);
}

#[test]
fn the_scratch_buffer_and_flat_scratch_are_one_memory() {
    let mut bench = Bench::new("gfx900");
    bench.set(v(0), |lane| lane);
    let base = bench.wave.scratch.base;
    bench.set(Reg::FLAT_SCRATCH.into(), |_| base);
    bench.set(ss(9, 1), |_| 8);
    let wave_offset = ss(4, 1);
    bench.run(&[Inst::new(buffer_store_b32, &[v(0), OFF, ss(0, 4), wave_offset]).with_offset(8)]);
    bench.run(&[Inst::new(scratch_load_b32, &[v(1), OFF, ss(9, 1)])]);
    assert_eq!(bench.get(v(1), 37), 37);
}

#[test]
fn a_load_to_lds_goes_to_m0_plus_the_lane() {
    let mut bench = Bench::new("gfx942");
    let address = bench.upload(&counting(70));
    bench.set(vs(0, 2), |lane| address + lane);
    bench.wave.set_scalar(unit::M0, 1, 16);
    bench.run(&[Inst::new(global_load_lds_u8, &[vs(0, 2), OFF]).with_offset(4)]);
    assert_eq!(bench.lds[20..28], [4, 0, 0, 0, 5, 0, 0, 0]);
}

#[test]
fn the_scalar_cache_goes_stale() {
    let mut bench = Bench::new("gfx900");
    let address = bench.upload(&[1, 0, 0, 0]);
    bench.set(ss(8, 2), |_| address);
    bench.set(vs(0, 2), |_| 2 << 32);
    let load = |to| Inst::new(s_load_b32, &[ss(to, 1), ss(8, 2), OFF]);
    let store = Inst::new(global_store_b32, &[v(0), v(1), ss(8, 2)]);
    bench.run(&[load(10), store, load(11), Inst::new(s_dcache_inv, &[]), load(12)]);
    assert_eq!([10, 11, 12].map(|index| bench.get(ss(index, 1), 0)), [1, 1, 2]);
}
