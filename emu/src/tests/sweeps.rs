//! Properties that hold over many instructions or many inputs.

use wavelift_isa::Op::*;
use wavelift_isa::{Class, Family, Inst, Mods, Op, Operand, Processor, Reg, Target, decode};

use super::{Bench, v, vs, with_registers};
use crate::FaultKind;
use crate::alu::{Context, Mnemonic, Semantics, rows};
use crate::random::Random;

/// The rows of the table that the emulator refuses to run.
const UNMODELLED: [Op; 8] = [
    ds_load_b64_tr_b4,
    ds_load_b64_tr_b8,
    ds_load_b64_tr_b16,
    ds_load_b96_tr_b6,
    global_load_tr_b64,
    global_load_tr_b128,
    s_rfe_b64,
    s_setkill,
];

/// One processor of each family, in wave64.
fn families() -> impl Iterator<Item = Target> {
    let mut seen = [false; Family::COUNT];
    let firsts = Processor::ALL
        .iter()
        .filter(move |processor| !std::mem::replace(&mut seen[processor.family() as usize], true));
    firsts.map(|&processor| Target::new(processor).with_wave_size(64).unwrap())
}

#[test]
fn random_instructions_on_edge_values_never_panic() {
    let (mut random, mut ran) = (Random(5), 0);
    for target in families().flat_map(|wide| [wide, Target::new(wide.processor())]) {
        let mut bench = Bench::on(target);
        for _ in 0..8000 {
            // Sparse bits make legal modifiers likelier.
            let bits = random.next() & (random.next() | 0xffff_0000);
            let Ok(found) =
                decode(target, [bits, random.next()].map(u64::to_le_bytes).as_flattened())
            else {
                continue;
            };
            let code: Vec<_> = [Some(found.inst), found.second].into_iter().flatten().collect();
            for reg in found.inst.sources().iter().filter_map(|operand| operand.reg()) {
                if reg.is_sgpr() || reg.is_vgpr() && reg.index() < 190 {
                    let value =
                        [edgy(&mut random, 64, 52), edgy(&mut random, 32, 23), random.next() % 64]
                            [random.below(3)];
                    bench.set(reg.into(), |_| value);
                }
            }
            bench.set_exec(1 | 1 << random.below(64));
            ran += u32::from(bench.try_run(&code).is_ok());
        }
    }
    assert!(ran > 10_000, "{ran}");
}

#[test]
fn every_other_row_of_the_table_runs_on_junk() {
    for target in families() {
        let mut bench = Bench::on(target);
        for &op in Op::ALL.iter().filter(|&&op| target.supports(op)) {
            let mut inst = with_registers(op, target);
            match op {
                s_barrier_signal | s_barrier_signal_isfirst => {
                    inst.operands[0] = Operand::MINUS_ONE
                }
                s_get_barrier_state => inst.operands[1] = Operand::MINUS_ONE,
                s_barrier_wait => inst.mods.offset = -1,
                s_setreg_b32 | s_setreg_imm32_b32 => inst.mods.offset = 1,
                _ => {}
            }
            let mode = bench.wave.mode;
            bench.set_exec(1 << 63 | 1);
            let refused = bench.try_run(&[inst]) == Err(FaultKind::Unmodelled);
            assert_eq!(refused, UNMODELLED.contains(&op), "{op:?} on {target}");
            bench.wave.mode = mode;
        }
    }
}

/// A float of `bits` bits with a leaning to the edges of the exponent and fraction ranges.
fn edgy(random: &mut Random, bits: u32, fraction_bits: u32) -> u64 {
    let mut field = |width: u32| {
        let (all, near) = ((1u64 << width) - 1, random.next() % 4);
        [near, all - near, all / 2 - near, all / 2 + near, random.next() & all, random.next() & all]
            [random.below(6)]
    };
    field(bits - 1 - fraction_bits) << fraction_bits
        | field(fraction_bits)
        | (random.next() & 1) << (bits - 1)
}

#[test]
fn row_functions_agree_with_the_general_semantics() {
    let bench = Bench::new("gfx1100");
    let (target, mut random, mut checked) = (bench.target(), Random(7), 0);
    for &op in Op::ALL.iter().filter(|op| op.info().class == Class::Valu) {
        let mnemonic = Mnemonic::of(op, target);
        let Some(semantics) = Semantics::of(&mnemonic) else {
            continue;
        };
        let Some(function) = rows::function(&mnemonic, &semantics) else {
            continue;
        };
        checked += 1;
        for _ in 0..200 {
            let inputs: [rows::Row; 3] =
                [(); 3].map(|()| [(); 32].map(|()| edgy(&mut random, 32, 23) as u32));
            let (mut results, flags) = ([0; 32], random.next() as u32);
            let flags_out = function(
                &mut results,
                &rows::Inputs { rows: inputs.each_ref(), flags, relations: semantics.relations() },
            );
            for lane in 0..32 {
                let context = Context {
                    flag: flags >> lane & 1 != 0,
                    ..Context::new(target, bench.wave.mode, 0, &semantics)
                };
                let (value, flag) =
                    semantics.evaluate(&context, inputs.map(|row| row[lane].into()));
                let canonical = |bits: u32| {
                    if semantics.result.float(bits.into()).is_nan() { !0 } else { bits }
                };
                assert_eq!(canonical(results[lane]), canonical(value as u32), "{op:?}");
                if op.info().results().iter().any(|about| about.ty == wavelift_isa::Type::LaneMask)
                {
                    assert_eq!(flags_out >> lane & 1 != 0, flag, "{op:?}");
                }
            }
        }
    }
    assert!(checked > 50);
}

/// AMD's sequence for `v0 / v2`, into `v4`.
fn division(double: bool) -> Vec<Inst> {
    let [scale, rcp, fma, mul, fmas, fixup] = match double {
        false => {
            [v_div_scale_f32, v_rcp_f32, v_fma_f32, v_mul_f32, v_div_fmas_f32, v_div_fixup_f32]
        }
        true => [v_div_scale_f64, v_rcp_f64, v_fma_f64, v_mul_f64, v_div_fmas_f64, v_div_fixup_f64],
    };
    let [a, b, quotient, numerator, denominator, inverse, error] =
        [0, 2, 4, 6, 8, 10, 12].map(|index| vs(index, 1 + u8::from(double)));
    let one = Operand::Inline(242);
    let residual = |x, exact| {
        Inst::new(fma, &[error, denominator, x, exact])
            .with_mods(Mods { neg: 1, ..Mods::default() })
    };
    let refine_inverse =
        [residual(inverse, one), Inst::new(fma, &[inverse, error, inverse, inverse])];
    let refine_quotient =
        [residual(quotient, numerator), Inst::new(fma, &[quotient, error, inverse, quotient])];
    let vcc = Reg::VCC.into();
    let start = [
        Inst::new(scale, &[denominator, vcc, b, b, a]),
        Inst::new(scale, &[numerator, vcc, a, b, a]),
        Inst::new(rcp, &[inverse, denominator]),
    ];
    let estimate = [Inst::new(mul, &[quotient, numerator, inverse])];
    let finish = [
        residual(quotient, numerator),
        Inst::new(fmas, &[quotient, error, inverse, quotient]),
        Inst::new(fixup, &[quotient, quotient, b, a]),
    ];
    match double {
        false => [&start[..], &refine_inverse, &estimate, &refine_quotient, &finish].concat(),
        true => [&start[..], &refine_inverse, &refine_inverse, &estimate, &finish].concat(),
    }
}

#[test]
fn the_division_sequence_rounds_correctly_under_every_seed() {
    let (mut bench, mut random) = (Bench::new("gfx900"), Random(3));
    for round in 0..4000 {
        let double = round % 2 == 1;
        let (bits, fraction_bits, dwords) = if double { (64, 52, 2) } else { (32, 23, 1) };
        let inputs = [(); 2].map(|()| [(); 64].map(|()| edgy(&mut random, bits, fraction_bits)));
        bench.seed = random.next();
        bench.set(vs(0, dwords), |lane| inputs[0][lane as usize]);
        bench.set(vs(2, dwords), |lane| inputs[1][lane as usize]);
        bench.run(&division(double));
        for (lane, (a, b)) in inputs[0].into_iter().zip(inputs[1]).enumerate() {
            let values = [a, b, bench.get(vs(4, dwords), lane)];
            let [a, b, found] = values
                .map(|x| if double { f64::from_bits(x) } else { f32::from_bits(x as u32).into() });
            let expected = if double { a / b } else { f64::from(a as f32 / b as f32) };
            assert!(
                found.to_bits() == expected.to_bits() || found.is_nan() && expected.is_nan(),
                "{values:x?}"
            );
        }
    }
}

#[test]
fn seeds_pick_both_neighbours_of_an_approximate_result() {
    let mut bench = Bench::new("gfx1100");
    bench.set(v(0), |_| 3f32.to_bits().into());
    let results = (0..16).map(|seed| {
        bench.seed = seed;
        bench.run(&[Inst::new(v_rcp_f32, &[v(1), v(0)])]);
        bench.get(v(1), 0)
    });
    assert_eq!(
        results.collect::<std::collections::BTreeSet<_>>(),
        [0x3eaa_aaaa, 0x3eaa_aaab].into()
    );
}
