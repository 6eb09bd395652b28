//! Allocates random functions with register files of every size, under both checkers, and runs them.
//!
//! `WAVELIFT_SEEDS=1000..5000` tries other seeds than the usual ones.

use std::error::Error;

use wavelift_isa::Target;
use wavelift_mir::{Code, Function, Symbol, Usage};
use wavelift_regalloc::{Context, Options};
use wavelift_testing::Random;

use crate::execute::{execute, with_callee};
use crate::program::{Shape, generate};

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

/// A kernel, and up to two device functions of which each calls the next.
fn module(target: Target, random: &mut Random) -> Vec<Function> {
    let count = random.pick(&[1, 1, 2, 3]);
    let function = |index: u32| {
        let shape = Shape {
            is_kernel: index == 0,
            statements: random.pick(&[5, 20, 60]),
            scalars: random.pick(&[2, 6, 20, 50]),
            vectors: random.pick(&[2, 8, 8, 30, 30, 110]),
            frame_bytes: random.pick(&[0, 0, 20, 5000]),
            callee: (index + 1 < count).then(|| Symbol::from_u32(index + 1)),
        };
        generate(target, shape, random)
    };
    let mut module: Vec<_> = (0..count).map(function).collect();
    let last_reached = module.iter().position(|func| func.calls.is_empty());
    module.truncate(last_reached.unwrap() + 1);
    module
}

fn run(
    context: &mut Context,
    target: Target,
    module: &[Function],
    mut options: Options,
) -> Result<Vec<u8>, Box<dyn Error>> {
    let mut functions = vec![Code::default(); module.len()];
    for (func, code) in module.iter().zip(&mut functions).rev() {
        context.allocate(&target, &mut func.clone(), &options, code)?;
        options.callees = options.callees.map(|callees| with_callee(code.usage, callees));
    }
    execute(target, &mut functions)
}

#[test]
fn results_do_not_depend_on_the_number_of_registers() {
    let seeds = std::env::var("WAVELIFT_SEEDS").unwrap_or("0..24".into());
    let (first, end) = seeds.split_once("..").expect("a range of seeds");
    let mut context = Context::default();
    let (seeds, mut varied) = (first.parse::<usize>().unwrap()..end.parse().unwrap(), 0);
    for seed in seeds.clone() {
        let random = &mut Random(seed as u64);
        let (name, lanes) = TARGETS[seed % TARGETS.len()];
        let target = Target::parse(name).unwrap().with_wave_size(lanes).unwrap();
        let module = module(target, random);
        let roomy = Options { check: true, ..Options::default() };
        let mut limit = || random.pick(&[None, Some(0), Some(8), Some(14), Some(24), Some(48)]);
        let tight = Options {
            max_sgprs: limit(),
            max_vgprs: limit(),
            max_agprs: limit(),
            callees: random.pick(&[None, Some(Usage::default())]),
            ..roomy
        };
        let [expected, actual] = [roomy, tight].map(|options| {
            run(&mut context, target, &module, options)
                .unwrap_or_else(|error| panic!("seed {seed}, {name}, {options:?}: {error}"))
        });
        varied += usize::from(expected.iter().any(|&byte| byte != expected[0]));
        assert_eq!(expected, actual, "seed {seed}, {name}, {tight:?}");
    }
    assert!(2 * varied > seeds.len(), "most kernels store nothing of interest");
}
