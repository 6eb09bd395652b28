//! The fuzzer's command line.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;
use std::{fs, io};

use clap::Parser;
use wavelift_fuzz::{Judge, Totals, minimize};

/// Compiles and runs random programs, and compares the results with Cranelift's interpreter.
#[derive(Parser)]
struct Arguments {
    /// The first program's seed. The others follow it.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many programs to try.
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// Where to write each minimised failure, as SEED.clif.
    #[arg(long, default_value = "target/failures")]
    out: PathBuf,
    /// How many failures of each kind to minimise. The rest are only counted.
    #[arg(long, default_value_t = 2)]
    keep: u64,
}

fn main() -> ExitCode {
    wavelift::silence_caught_panics();
    match run(&Arguments::parse()) {
        Ok(0) => ExitCode::SUCCESS,
        Ok(_) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

/// Gives the number of failures.
fn run(arguments: &Arguments) -> io::Result<usize> {
    let (start, mut judge) = (Instant::now(), Judge::default());
    let mut kinds = BTreeMap::<String, Vec<u64>>::new();
    for index in 0..arguments.count {
        let seed = arguments.seed.wrapping_add(index);
        if index > 0 && index % 10_000 == 0 {
            eprintln!("{index} programs so far");
        }
        let Some((case, failure)) = judge.try_seed(seed) else {
            continue;
        };
        let seeds = kinds.entry(failure.kind.clone()).or_default();
        seeds.push(seed);
        if seeds.len() as u64 <= arguments.keep {
            let (case, failure) = minimize(case, failure);
            let path = arguments.out.join(format!("{seed}.clif"));
            fs::create_dir_all(&arguments.out)?;
            fs::write(&path, case.to_string())?;
            println!("{}: {}", path.display(), failure.message);
        }
    }
    for (kind, seeds) in &kinds {
        println!("{:>6} {kind}; first seeds {:?}", seeds.len(), &seeds[..seeds.len().min(8)]);
    }
    let failures = kinds.values().map(Vec::len).sum();
    let Totals { programs, trapping, discarded, compiled, emulated } = judge.totals;
    println!(
        "{compiled} CLIF instructions compiled, {emulated} wave instructions run, {trapping} programs trap, {discarded} drawn again"
    );
    println!("{programs} programs, {failures} failed, in {:.1} s", start.elapsed().as_secs_f64());
    Ok(failures)
}
