//! Allocates random functions with register files of every size, under both checkers.

mod builder;
mod program;

use program::{Random, Shape, generate};
use wavelift_isa::Target;
use wavelift_mir::{Code, Symbol};
use wavelift_regalloc::{Context, Options};

const TARGETS: [(&str, u32); 12] = [
    ("gfx600", 64),
    ("gfx700", 64),
    ("gfx802", 64),
    ("gfx900", 64),
    ("gfx908", 64),
    ("gfx90a", 64),
    ("gfx942", 64),
    ("gfx1010", 32),
    ("gfx1030", 64),
    ("gfx1100", 32),
    ("gfx1100", 64),
    ("gfx1200", 32),
];

#[test]
fn random_functions_pass_the_checkers_and_encode() {
    let seeds = std::env::var("WAVELIFT_SEEDS").map_or(60, |seeds| seeds.parse().unwrap());
    let (mut context, mut code) = (Context::default(), Code::default());
    for seed in 0..seeds {
        let random = &mut Random(seed as u64);
        let (name, lanes) = TARGETS[seed % TARGETS.len()];
        let target = Target::parse(name).unwrap().with_wave_size(lanes).unwrap();
        let shape = Shape {
            is_kernel: random.below(2) == 0,
            statements: random.pick(&[5, 20, 60]),
            scalars: random.pick(&[2, 6, 20, 60]),
            vectors: random.pick(&[2, 8, 30, 120]),
            frame_bytes: random.pick(&[0, 0, 20, 5000]),
            callee: random.pick(&[None, Some(Symbol::from_u32(0))]),
        };
        let mut limit = || random.pick(&[None, None, Some(8), Some(14), Some(24), Some(48)]);
        let options = Options {
            max_sgprs: limit(),
            max_vgprs: limit(),
            max_agprs: limit(),
            check: true,
        };
        let mut func = generate(target, shape, random);
        let case = format!("seed {seed}, {name}, {shape:?}, {options:?}");
        context
            .allocate(&target, &mut func, &options, &mut code)
            .unwrap_or_else(|error| panic!("{case}: {error}"));
        for placed in &code.insts {
            placed
                .inst
                .check(target)
                .unwrap_or_else(|error| panic!("{case}: {error} in {:?}", placed.inst));
        }
    }
}
