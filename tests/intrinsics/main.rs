//! Runs every intrinsic and every multi-instruction expansion on the emulator.
//!
//! Expected values come from each operation's definition. `llvm` gives the same calls to LLVM.

#![cfg(feature = "runtime")]

mod accuracy;
mod atomics;
mod buffers;
mod case;
mod exact;
mod expansions;
mod kernel;
mod lanes;
mod lanewise;
mod llvm;
mod matrix;
mod number;

use std::collections::BTreeSet;
use std::path::Path;

use wavelift::{OptLevel, Target};

use case::Case;

/// Makes a target's cases. Every target gets the same names in the same order.
type Suite = fn(Target) -> Vec<Case>;

const SUITES: [Suite; 6] = [
    lanewise::cases,
    lanes::cases,
    matrix::cases,
    buffers::cases,
    atomics::cases,
    expansions::cases,
];

fn targets() -> Vec<Target> {
    let names =
        "gfx600 gfx700 gfx803 gfx900 gfx908 gfx90a gfx942 gfx950 gfx1010 gfx1030 gfx1100 gfx1200";
    let sizes =
        |name: &str| [32, 64].map(|lanes| Target::parse(name).unwrap().with_wave_size(lanes).ok());
    names.split(' ').flat_map(sizes).flatten().collect()
}

/// Few enough targets for a quick run, which between them have every intrinsic.
fn some_targets() -> Vec<Target> {
    let chosen = [
        "gfx600/64",
        "gfx90a/64",
        "gfx942/64",
        "gfx950/64",
        "gfx1030/64",
        "gfx1100/32",
        "gfx1200/32",
    ];
    targets()
        .into_iter()
        .filter(|target| {
            chosen.contains(&&*format!("{}/{}", target.processor(), target.wave_size()))
        })
        .collect()
}

/// Runs each case on at most `most` of the targets that have it, which differ from case to case.
fn run_suite(suite: Suite, targets: &[Target], most: usize) {
    let cases: Vec<_> = targets.iter().map(|&target| suite(target)).collect();
    let mut failures = Vec::new();
    for (index, first) in cases[0].iter().enumerate() {
        let mut ran = 0;

        for at in (0..targets.len()).map(|step| (index + step) % targets.len()) {
            let (case, target) = (&cases[at][index], targets[at]);
            let level = if (index / 3 + ran) % 3 == 2 { OptLevel::None } else { OptLevel::Speed };
            let Some(code) = kernel::compile(&case.call, target, level).transpose() else {
                continue;
            };
            let verdict =
                code.and_then(|code| case.judge(&kernel::run(&case.call, &code, "probe")?));
            failures.extend(verdict.err().map(|why| {
                format!("{} on {target}/{} at {level:?}: {why}", case.call, target.wave_size())
            }));
            ran += 1;
            if ran == most {
                break;
            }
        }
        assert!(ran > 0, "no target has {}", first.call);
    }
    assert!(failures.is_empty(), "{} failures:\n{}", failures.len(), failures.join("\n"));
}

macro_rules! suites {
    ($($suite:ident)*) => {
        $(#[test]
        fn $suite() {
            run_suite($suite::cases, &some_targets(), 1);
        })*

        mod exhaustive {
            $(#[test]
            #[ignore = "slow"]
            fn $suite() {
                crate::run_suite(crate::$suite::cases, &crate::targets(), usize::MAX);
            })*
        }
    };
}

suites!(lanewise lanes matrix buffers atomics expansions);

#[test]
fn every_intrinsic_has_a_case() {
    let cases = SUITES.iter().flat_map(|suite| suite(targets()[0]));
    let mut tested: BTreeSet<_> = cases.map(|case| case.call.name).collect();
    tested.extend(accuracy::FUNCTIONS.iter().map(|function| format!("%gpu_{}", function.name)));
    // Every buffer case makes its resource with this.
    tested.insert("%amdgcn_make_buffer_rsrc".into());
    let filetests = Path::new(env!("CARGO_MANIFEST_DIR")).join("filetests/intrinsics");
    for entry in std::fs::read_dir(filetests).unwrap() {
        let text = std::fs::read_to_string(entry.unwrap().path()).unwrap();
        if text.lines().any(|line| line == "test run") {
            tested.extend(text.split([' ', '(']).map(String::from));
        }
    }
    let mut names = wavelift_lower::intrinsic_names();
    names.retain(|name| !tested.contains(&format!("%{name}")));
    assert!(names.is_empty(), "nothing runs {names:?}");
}

#[test]
fn manual_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/intrinsics.md");
    let reference = wavelift_lower::intrinsic_reference();
    if std::env::var_os("WAVELIFT_BLESS").is_some() {
        std::fs::write(&path, &reference).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == reference, "run again with WAVELIFT_BLESS=1");
}
