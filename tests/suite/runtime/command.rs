//! `--device` and `--mcpu native`, on the stand-in's GPUs.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;
use wavelift::filetest::{self, Config, Verdict};
use xtask::Result;

use super::hip::{StandIn, stand_in_path};

const TEST: &str = "test run
target amdgcn all

function %f(i32) -> i32 {
block0(v0: i32):
    v1 = udiv v0, v0
    return v1
}
; run: %f(7) == 1
; trap: %f(0) == int_divz
";

struct Machine<'a> {
    folder: TempDir,
    library: &'a Path,
    gpus: &'a str,
}

impl<'a> Machine<'a> {
    fn new(library: &'a Path, gpus: &'a str) -> Result<Self> {
        let folder = TempDir::new()?;
        let launch = r#"{"kernel": "divide", "grid": [1], "block": [1], "args": [{"buffer": "x"}, {"u32": 4}]}"#;
        for (name, text) in [
            ("k.clif", include_str!("kernels.clif")),
            ("l.json", launch),
            ("x", "0000"),
            ("t.clif", TEST),
        ] {
            fs::write(folder.path().join(name), text)?;
        }
        Ok(Self { folder, library, gpus })
    }

    #[track_caller]
    fn says(&self, line: &str, status: i32, messages: &[&str]) {
        let output = Command::new(env!("CARGO_BIN_EXE_wavelift"))
            .args(line.replace("RUN", "--launch l.json --print x:u32").split(' '))
            .current_dir(&self.folder)
            .env_remove("WAVELIFT_DEVICE")
            .env("WAVELIFT_HIP_LIBRARY", self.library)
            .env("STAND_IN_GPUS", self.gpus)
            .output()
            .unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        let says_all = messages.iter().all(|message| printed.contains(message));
        assert!(
            output.status.code() == Some(status) && says_all,
            "{line} gave {}: {printed}",
            output.status
        );
    }
}

#[test]
fn with_gpus_the_first_is_the_default() -> Result {
    let library = stand_in_path();
    let machine = Machine::new(&library, "gfx942:sramecc+:xnack- gfx1201")?;
    machine.says("run k.clif RUN", 0, &["x: 25", "on GPU 0 (gfx942:sramecc+:xnack-)"]);
    machine.says("run k.clif RUN --device hip:1 --wave 64", 0, &["x: 25", "on GPU 1 (gfx1201)"]);
    machine.says("run k.clif RUN --device emulator", 0, &["x: 25", "gfx1100 emulator"]);
    machine.says("run k.clif RUN --mcpu gfx900", 0, &["x: 25", "gfx900 emulator"]);
    machine.says("run k.clif RUN --mcpu native --profile", 0, &["x: 25", "xnack- emulator"]);
    machine.says("run k.clif RUN --device hip --profile", 2, &["--profile needs the emulator"]);
    machine.says("run k.clif RUN --device hip --mcpu gfx942:xnack+", 1, &["does not run on GPU 0"]);
    machine.says("run k.clif RUN --device cuda", 2, &["expected auto, emulator, hip or hip:N"]);
    machine.says("compile k.clif --mcpu native --report=json", 0, &["gfx942:sramecc+:xnack-"]);
    machine.says("compile k.clif --mcpu gfx900,native -o both", 0, &[]);
    machine.says("run both RUN", 0, &["x: 25", "on GPU 0"]);
    machine.says("test t.clif --device hip:1", 0, &["1 passed, 0 failed, 0 skipped", "on GPU 1"]);
    machine.says("test t.clif --device hip --mcpu gfx900", 2, &["does not run on GPU 0"]);
    Ok(())
}

#[test]
fn without_a_gpu_the_emulator_is_the_default_and_hip_is_an_error() -> Result {
    let library = stand_in_path();
    let machine = Machine::new(&library, " ")?;
    machine.says("run k.clif RUN", 0, &["x: 25", "emulator, not on a GPU"]);
    machine.says("run k.clif RUN --device hip", 1, &["there is no GPU"]);
    machine.says("test t.clif --device hip", 1, &["there is no GPU"]);
    machine.says("compile k.clif --mcpu native --report", 2, &["there is no GPU"]);
    Ok(())
}

#[test]
fn a_broken_setup_is_not_hidden_by_the_emulator() -> Result {
    Machine::new(&stand_in_path(), "gfx1399")?.says(
        "run k.clif RUN",
        1,
        &["GPU 0 is not supported"],
    );
    let machine = Machine::new(Path::new("./absent.so"), "")?;
    machine.says("run k.clif RUN", 1, &["cannot load HIP's library", "absent.so"]);
    machine.says("run k.clif RUN --device emulator", 0, &["x: 25"]);
    Ok(())
}

#[test]
fn filetests_reach_the_gpu_in_each_wave_size_unless_they_trap() -> Result {
    let (hip, folder) = (StandIn::new()?, TempDir::new()?);
    let config = Config { device: Some(hip.gpu(1)?), ..Config::default() };
    // Each wave size runs at two levels, with uniform and with divergent arguments.
    for (target, launches) in
        [("amdgcn all", 8), ("x86_64", 8), ("amdgcn gfx1101 wave64", 4), ("amdgcn gfx942", 0)]
    {
        let (path, before) = (folder.path().join("t.clif"), hip.count("standInLaunches"));
        fs::write(&path, TEST.replace("amdgcn all", target))?;
        let skipped = Verdict::Skipped("it tests only other targets".to_owned());
        let expected = if launches == 0 { skipped } else { Verdict::Passed };
        filetest::run(&[path], &config, |_, verdict| assert_eq!(*verdict, expected));
        assert_eq!(hip.count("standInLaunches") - before, launches, "{target}");
    }
    Ok(())
}
