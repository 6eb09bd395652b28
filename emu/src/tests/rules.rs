//! Each strict check stops the wrong code, and lets the nearest right code pass.

use wavelift_isa::Op::*;
use wavelift_isa::waits::{Counter, Wait};
use wavelift_isa::{Addressing, Inst, Mods, Operand};

use super::{Bench, LDS_BYTES, OFF, SCRATCH_BYTES, ss, v, vs, with_registers};
use crate::exec::wave::unit;
use crate::memory::{PRIVATE_APERTURE, SHARED_APERTURE};
use crate::{FaultKind, Space};

/// The fault, if any, of some code that starts with `v[0:1]` and `s[8:9]` holding these values.
fn fault(name: &str, vector: u64, scalar: u64, code: &[Inst]) -> Option<FaultKind> {
    let mut bench = Bench::new(name);
    bench.set(vs(0, 2), |_| vector);
    bench.set(ss(8, 2), |_| scalar);
    let scratch = bench.wave.scratch.base;
    bench.wave.set_scalar(unit::FLAT_SCRATCH, 2, scratch);
    bench.try_run(code).err()
}

/// Checks that an instruction faults on one target and runs on the other.
#[track_caller]
fn only_on(faulting: &str, running: &str, vector: u64, scalar: u64, inst: Inst) {
    let found = fault(faulting, vector, scalar, &[inst]);
    assert!(
        matches!(found, Some(FaultKind::Misuse(_) | FaultKind::Misaligned { .. })),
        "{found:?}"
    );
    assert_eq!(fault(running, vector, scalar, &[inst]), None);
}

#[test]
fn each_generations_address_rules() {
    let lds = |op, dwords| Inst::new(op, &[vs(2, dwords), v(0)]);
    only_on("gfx803", "gfx900", 2, 0, lds(ds_load_b32, 1));
    only_on("gfx1010", "gfx1030", 4, 0, lds(ds_load_b64, 2));
    only_on("gfx600", "gfx700", -4i32 as u64, 0, lds(ds_load_b32, 1).with_offset(8));
    only_on(
        "gfx1010",
        "gfx1030",
        SHARED_APERTURE,
        0,
        Inst::new(flat_load_b32, &[v(2), vs(0, 2), OFF]).with_offset(4),
    );
    only_on(
        "gfx803",
        "gfx900",
        PRIVATE_APERTURE,
        0,
        Inst::new(flat_load_b64, &[vs(2, 2), vs(0, 2), OFF]),
    );
    let scratch = |vector, scalar, offset| {
        Inst::new(scratch_load_u8, &[v(2), vector, scalar]).with_offset(offset)
    };
    only_on("gfx1100", "gfx1200", -4i32 as u64, 0, scratch(v(0), OFF, 8));
    only_on("gfx1100", "gfx1200", 3, 1, scratch(v(0), ss(8, 1), 0));
    only_on("gfx900", "gfx1030", 0, 8, scratch(OFF, ss(8, 1), -4));
    only_on("gfx1010", "gfx1030", 8, 0, scratch(v(0), OFF, -3));
    let mods = Mods { addressing: Addressing::OFFEN, offset: 8, ..Mods::default() };
    only_on(
        "gfx803",
        "gfx900",
        -4i32 as u64,
        0,
        Inst::new(buffer_load_b32, &[v(2), v(0), ss(0, 4), ss(4, 1)]).with_mods(mods),
    );
}

#[test]
fn m0_bounds_lds_before_gfx9() {
    let code = [
        Inst::new(s_mov_b32, &[wavelift_isa::Reg::M0.into(), Operand::int(4)]),
        Inst::new(ds_load_b32, &[v(2), v(0)]),
    ];
    assert_eq!([fault("gfx803", 0, 0, &code), fault("gfx900", 4, 0, &code)], [None, None]);
    assert!(matches!(fault("gfx803", 4, 0, &code), Some(FaultKind::Misuse(_))));
}

#[test]
fn accesses_stay_within_their_memory() {
    let outside = |address, offset| {
        let load = Inst::new(flat_load_b32, &[v(2), vs(0, 2), OFF]).with_offset(offset);
        match fault("gfx1200", address, 0, &[load])? {
            FaultKind::OutOfBounds { space, .. } => Some(space),
            other => panic!("{other}"),
        }
    };
    for (aperture, size, space) in [
        (SHARED_APERTURE, LDS_BYTES, Space::Lds),
        (PRIVATE_APERTURE, SCRATCH_BYTES, Space::Scratch),
    ] {
        assert_eq!(outside(aperture, size as i32 - 4), None);
        assert_eq!(outside(aperture, size as i32 - 3), Some(space));
        // The aperture is chosen before the offset is added.
        assert_eq!(outside(aperture - 4, 4), Some(Space::Global));
    }
    let without_wave_offset = Inst::new(buffer_load_b32, &[v(2), OFF, ss(0, 4), Operand::ZERO]);
    assert!(matches!(
        fault("gfx900", 0, 0, &[without_wave_offset]),
        Some(FaultKind::OutOfBounds { .. })
    ));
}

#[test]
fn a_result_needs_a_wait_that_covers_it() {
    for name in ["gfx600", "gfx942", "gfx1100", "gfx1200"] {
        let with_wait = |count| {
            let mut code =
                vec![Inst::new(ds_load_b32, &[v(2), v(0)]), Inst::new(ds_load_b32, &[v(3), v(0)])];
            Wait::NONE
                .with(Counter::Lds, count)
                .instructions(super::target(name), |wait| code.push(wait));
            code.push(Inst::new(v_mov_b32, &[v(4), v(2)]));
            fault(name, 0, 0, &code)
        };
        assert_eq!(with_wait(1), None);
        assert!(matches!(with_wait(2), Some(FaultKind::MissingWait { .. })));
    }
}

#[test]
fn registers_stay_within_the_descriptor() {
    let undeclared = |code: &[Inst]| {
        matches!(fault("gfx700", 0, 0, code), Some(FaultKind::UndeclaredRegister { .. }))
    };
    let shift = |to| Inst::new(v_lshl_b64, &[vs(to, 2), vs(0, 2), v(0)]);
    assert!(!undeclared(&[shift(190)]) && undeclared(&[shift(191)]));
    // VCC takes the last two of the 96 SGPRs.
    let (high, compare) = (
        Inst::new(s_mov_b32, &[ss(95, 1), Operand::ZERO]),
        Inst::new(v_cmp_eq_u32, &[wavelift_isa::Reg::VCC.into(), v(0), v(0)]),
    );
    assert!(!undeclared(&[high]) && undeclared(&[high, compare]));
}

#[test]
fn a_trap_ignores_exec() {
    let mut bench = Bench::new("gfx1100");
    bench.set_exec(0);
    assert_eq!(bench.try_run(&[Inst::immediate(s_trap, 2)]), Err(FaultKind::Trap { id: 2 }));
}

#[test]
fn gfx11_wmma_factors_must_be_replicated() {
    let mut bench = Bench::new("gfx1100");
    let on_junk = with_registers(v_wmma_f32_16x16x16_f16, bench.target());
    assert!(matches!(bench.try_run(&[on_junk]), Err(FaultKind::Misuse(_))));
}
