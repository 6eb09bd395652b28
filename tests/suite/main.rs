//! The tests of the whole product. They are one program, because each program takes long to link.

mod api;
mod builder;
mod cli;
mod hardware;
mod instructions;
mod kernels;
mod linking;
mod llvm;
mod manual;
mod memory_model;
mod runtime;

use std::path::{Path, PathBuf};

use wavelift::filetest::{self, Config, Verdict};

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

#[test]
fn filetests() {
    let files = filetest::find(&[in_repository("filetests")]).unwrap();
    let tally = filetest::run(
        &files,
        &Config { threads: cores(), ..Config::default() },
        |path, verdict| match verdict {
            Verdict::Passed => {}
            Verdict::Failed(why) | Verdict::Skipped(why) => println!("{}: {why}", path.display()),
        },
    );
    assert_eq!(tally.passed, files.len(), "{tally}");
}
