//! `wavelift bench`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use serde_json::json;
use wavelift::{Compiler, PassTimes, Target};

use crate::options::{Codegen, Mode};
use crate::{Failure, files};

#[derive(Args)]
pub struct Arguments {
    /// The CLIF files
    #[arg(required = true)]
    inputs: Vec<PathBuf>,
    /// The processor or target ID
    #[arg(long, value_name = "CPU", value_parser = crate::options::processor)]
    mcpu: Target,
    #[command(flatten)]
    mode: Mode,
    #[command(flatten)]
    codegen: Codegen,
    /// How many times to compile each file
    #[arg(long, value_name = "N", default_value = "21")]
    runs: NonZeroUsize,
    /// Print each pass's time over all the files and runs on standard error
    #[arg(long)]
    time_passes: bool,
}

/// Times one thread, from parsed CLIF to the finished code object, with one reused compiler.
pub fn main(arguments: &Arguments) -> Result<(), Failure> {
    let target = arguments.mode.apply(arguments.mcpu)?;
    let mut options = arguments.codegen.options();
    options.time_passes = arguments.time_passes;
    let mut compiler = Compiler::new();
    let mut pass_times = PassTimes::default();
    for input in &arguments.inputs {
        let module = files::parse_module(input, &files::read(input)?)?;
        let mut times = Vec::new();
        for _ in 0..arguments.runs.get() {
            let start = Instant::now();
            drop(compiler.compile(&module, target, &options)?);
            times.push(start.elapsed());
            pass_times += compiler.pass_times();
        }
        let first = times[0];
        times.sort();
        let microseconds = |time: std::time::Duration| time.as_nanos() as f64 / 1e3;
        let line = json!({
            "name": input.file_stem().unwrap_or_default().to_string_lossy(),
            "median_us": microseconds(times[times.len() / 2]),
            "min_us": microseconds(times[0]),
            "first_us": microseconds(first),
            "instructions": module.instruction_count(),
        });
        writeln!(io::stdout(), "{line}")?;
    }
    if arguments.time_passes {
        eprintln!("{pass_times}");
    }
    Ok(())
}
