//! The kernels in `kernels/` give the expected results.

use std::sync::Mutex;
use std::thread;

use wavelift::runtime::emulator::{self, CodeObject};
use wavelift::{Compiler, OptLevel, Options, Processor, Target};
use xtask::Result;
use xtask::corpus::{self, Kernel};

/// Checks each kernel on each target that it is for, and fails with all that goes wrong.
pub fn for_each(
    kernels: &[Kernel],
    targets: &[Target],
    check: impl Fn(&mut Compiler, &Kernel, Target) -> Result + Sync,
) {
    let pairs =
        targets.iter().flat_map(|&target| kernels.iter().map(move |kernel| (kernel, target)));
    let jobs: Vec<_> = pairs.filter(|(kernel, target)| kernel.is_for(*target)).collect();
    assert!(!jobs.is_empty());
    let (jobs, failures) = (Mutex::new(jobs), Mutex::new(Vec::new()));
    let next = || jobs.lock().unwrap().pop();
    thread::scope(|scope| {
        for _ in 0..crate::cores() {
            scope.spawn(|| {
                let mut compiler = Compiler::new();
                while let Some((kernel, target)) = next() {
                    if let Err(error) = check(&mut compiler, kernel, target) {
                        failures.lock().unwrap().push(format!(
                            "{} on {}: {error}",
                            kernel.name,
                            corpus::label(target)
                        ));
                    }
                }
            });
        }
    });
    let failures = failures.into_inner().unwrap();
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
}

pub fn targets(names: &str) -> Vec<Target> {
    names.split_whitespace().map(|name| corpus::target(name).unwrap()).collect()
}

pub fn every_processor() -> Vec<Target> {
    Processor::ALL.iter().map(|&processor| Target::new(processor)).collect()
}

pub fn load_checked(bytes: &[u8]) -> Result<CodeObject> {
    let object = CodeObject::parse(bytes)?;
    emulator::check(&object).first().map_or(Ok(object), |finding| Err(finding.to_string().into()))
}

fn run_all(targets: &[Target], configure: impl FnOnce(&mut Options)) {
    let mut options = Options::default();
    configure(&mut options);
    let sets = [corpus::kernels(), corpus::held_out()];
    let kernels: Vec<_> = sets.into_iter().flat_map(Result::unwrap).collect();
    for_each(&kernels, targets, |compiler, kernel, target| {
        let compiled = compiler.compile(&kernel.module, target, &options)?;
        kernel.run(load_checked(compiled.bytes())?, false).map(drop)
    });
}

#[test]
fn optimized_on_each_family() {
    run_all(&wavelift::filetest::one_of_each_family(), |_| {});
}

#[test]
fn unoptimized() {
    run_all(&targets("gfx700 gfx942 gfx1030/64 gfx1200"), |options| {
        options.opt_level = OptLevel::None
    });
}

#[test]
fn with_far_branches() {
    run_all(&targets("gfx900 gfx1010 gfx1200/64"), |options| options.branch_range = Some(32));
}
