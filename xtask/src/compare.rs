//! `cargo xtask bench`: compile time and code quality beside LLVM, on the same IR.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use wavelift::runtime::emulator::CodeObject;
use wavelift::{Compiler, OptLevel, Options, Target};
use xtask::corpus::{self, Kernel};
use xtask::{Result, llvm};

use crate::c_program::CProgram;
use crate::chart;

const OUR_RUNS: usize = 21;
const LLVM_RUNS: &str = "7";

#[derive(Args)]
pub struct Arguments {
    /// The kernels [default: all]
    names: Vec<String>,
    /// The target, as CPU or CPU/WAVE
    #[arg(long, default_value = "gfx1100", value_parser = corpus::target)]
    on: Target,
    /// Take the kernels of kernels/held-out
    #[arg(long)]
    held_out: bool,
    /// Compile with wavelift's -O0
    #[arg(long)]
    unoptimized: bool,
    /// Draw the results in this SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

/// One compiler's figures for one kernel.
pub struct Figures {
    pub microseconds: f64,
    pub executed: f64,
    pub cycles: f64,
    pub waves: u32,
    pub scratch: u32,
}

pub struct Row {
    pub name: String,
    pub ours: Figures,
    pub llvm: Figures,
}

impl Row {
    pub fn speedup(&self) -> f64 {
        self.llvm.microseconds / self.ours.microseconds
    }

    pub fn executed(&self) -> f64 {
        self.ours.executed / self.llvm.executed
    }

    pub fn cycles(&self) -> f64 {
        self.ours.cycles / self.llvm.cycles
    }
}

pub fn geometric_mean(rows: &[Row], ratio: fn(&Row) -> f64) -> f64 {
    (rows.iter().map(|row| ratio(row).ln()).sum::<f64>() / rows.len() as f64).exp()
}

pub fn main(arguments: &Arguments) -> Result {
    let target = arguments.on;
    let mut kernels = if arguments.held_out { corpus::held_out()? } else { corpus::kernels()? };
    kernels.retain(|kernel| {
        kernel.is_for(target)
            && (arguments.names.is_empty() || arguments.names.contains(&kernel.name))
    });
    if kernels.is_empty() {
        return Err("no kernel matches".into());
    }
    let (timer, mut compiler, mut options) = (llvm_timer()?, Compiler::new(), Options::default());
    if arguments.unoptimized {
        options.opt_level = OptLevel::None;
    }
    println!(
        "{}: compile time, and ours over LLVM's instructions executed and modelled cycles",
        corpus::label(target)
    );
    println!(
        "{:<20}{:>10}{:>10}{:>9}{:>10}{:>8}{:>8}{:>10}",
        "kernel", "ours us", "LLVM us", "faster", "executed", "cycles", "waves", "scratch"
    );
    let mut rows = Vec::new();
    for kernel in &kernels {
        let (mut times, mut bytes) = (Vec::new(), Vec::new());
        for _ in 0..OUR_RUNS {
            let start = Instant::now();
            bytes = compiler.compile(&kernel.module, target, &options)?.into_bytes();
            times.push(start.elapsed());
        }
        let ours = figures(kernel, &bytes, times)?;
        let llvm = figures(
            kernel,
            &llvm::build(&kernel.llvm_ir(), target)?,
            llvm_times(&timer, kernel, target)?,
        )?;
        let (waves, scratch) = (
            format!("{}/{}", ours.waves, llvm.waves),
            format!("{}/{}", ours.scratch, llvm.scratch),
        );
        let row = Row { name: kernel.name.clone(), ours, llvm };
        println!(
            "{:<20}{:>10.0}{:>10.0}{:>8.1}x{:>10.2}{:>8.2}{waves:>8}{scratch:>10}",
            row.name,
            row.ours.microseconds,
            row.llvm.microseconds,
            row.speedup(),
            row.executed(),
            row.cycles()
        );
        rows.push(row);
    }
    let [speedup, executed, cycles] =
        [Row::speedup, Row::executed, Row::cycles].map(|ratio| geometric_mean(&rows, ratio));
    println!("{:<40}{speedup:>8.1}x{executed:>10.3}{cycles:>8.3}", "geometric mean");
    if let Some(path) = &arguments.chart {
        wavelift::write_file(path, chart::draw(&corpus::label(target), &rows).as_bytes())?;
    }
    Ok(())
}

/// Needs LLVM's headers, which Debian has in `llvm-22-dev`.
fn llvm_timer() -> Result<CProgram> {
    let flags =
        String::from_utf8(llvm::tool("llvm-config", &["--cflags", "--ldflags", "--libs"], &[])?)?;
    CProgram::build(
        include_str!("../c/llvm_timer.c"),
        &flags.split_whitespace().collect::<Vec<_>>(),
    )
}

fn llvm_times(timer: &CProgram, kernel: &Kernel, target: Target) -> Result<Vec<Duration>> {
    let arguments = [target.processor().name(), &llvm::features(target), LLVM_RUNS, "in"];
    let lines = timer.lines(&arguments, &std::fs::read(kernel.llvm_ir())?)?;
    lines.iter().map(|line| Ok(Duration::from_nanos(line.parse()?))).collect()
}

/// Runs a code object, which must give the right results.
fn figures(kernel: &Kernel, code: &[u8], mut times: Vec<Duration>) -> Result<Figures> {
    let object = CodeObject::parse(code)?;
    let metadata = &object.kernels[0].metadata;
    let (waves, scratch) =
        (object.target.waves_with_vgprs(metadata.vgpr_count), metadata.private_segment_size);
    let statistics =
        kernel.run(object, true).map_err(|error| format!("{}: {error}", kernel.name))?;
    times.sort();
    Ok(Figures {
        microseconds: times[times.len() / 2].as_secs_f64() * 1e6,
        executed: statistics.executed as f64,
        cycles: statistics.cycles.ok_or("the timing model gave no figure")? as f64,
        waves,
        scratch,
    })
}
