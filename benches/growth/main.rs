//! How compile time and memory grow with the input: `cargo bench --bench growth [-- SHAPE…]`.
//!
//! It fails if ten times the size costs more than 20 times the time or 12 times the memory, or if
//! 100,000 instructions take 500 MB. `-- print SHAPE SIZE` prints a program instead. Linux only.

mod shapes;

use std::process::{Command, ExitCode};
use std::time::Instant;
use std::{env, fs, thread};

use shapes::SHAPES;
use wavelift::{Compiler, Module, Options};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const SIZES: [usize; 5] = [1_000, 10_000, 20_000, 100_000, 200_000];
const MOST_TIME_GROWTH: f64 = 20.0;
const MOST_MEMORY_GROWTH: f64 = 12.0;
const MOST_MEGABYTES_AT_100_000: f64 = 500.0;

fn main() -> Result<ExitCode> {
    let arguments: Vec<String> =
        env::args().skip(1).filter(|argument| argument != "--bench").collect();
    match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["print", shape, size] => print!("{}", generate(shape, size)?),
        ["measure", shape, size] => measure(generate(shape, size)?)?,
        [] => return compare(&SHAPES.map(|(name, _)| name)),
        shapes => return compare(shapes),
    }
    Ok(ExitCode::SUCCESS)
}

fn generate(name: &str, size: &str) -> Result<String> {
    let (_, shape) = SHAPES.iter().find(|(known, _)| *known == name).ok_or("no such shape")?;
    Ok(shape(size.parse()?))
}

/// Prints the best of a few compile times, in milliseconds, and the process's peak megabytes.
fn measure(text: String) -> Result<()> {
    let compile = move || -> Result<f64> {
        let (module, mut compiler) = (Module::parse(&text, "shape.clif")?, Compiler::new());
        let (start, mut best) = (Instant::now(), f64::MAX);
        for _ in (0..9).take_while(|&run| run < 3 || start.elapsed().as_secs() < 1) {
            let start = Instant::now();
            compiler.compile(&module, "gfx1100".parse()?, &Options::default())?;
            best = best.min(start.elapsed().as_secs_f64() * 1e3);
        }
        Ok(best)
    };
    let milliseconds = thread::Builder::new()
        .stack_size(2 << 20)
        .spawn(compile)?
        .join()
        .map_err(|_| "a panic")??;
    let status = fs::read_to_string("/proc/self/status")?;
    let peak =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB"));
    println!("{milliseconds} {}", peak.ok_or("no peak memory figure")?.parse::<f64>()? / 1e3);
    Ok(())
}

/// Measures each size in a process of its own, whose peak memory is then that size's.
fn compare(shapes: &[&str]) -> Result<ExitCode> {
    println!("{:<14}{}", "ms / MB at", SIZES.map(|size| format!("{size:>15}")).concat());
    let mut holds = true;
    for shape in shapes {
        let mut figures = Vec::new();
        for size in SIZES {
            let output = Command::new(env::current_exe()?)
                .args(["measure", shape, &size.to_string()])
                .output()?;
            let printed = String::from_utf8(output.stdout)?;
            let failed =
                || format!("{shape} at {size}: {}", String::from_utf8_lossy(&output.stderr));
            let (time, memory) = printed.trim().split_once(' ').ok_or_else(failed)?;
            figures.push((size, time.parse::<f64>()?, memory.parse::<f64>()?));
        }
        let is_fine = figures.iter().all(|&(size, time, memory)| {
            let tenth = figures.iter().find(|(smaller, ..)| smaller * 10 == size);
            tenth.is_none_or(|tenth| {
                time <= MOST_TIME_GROWTH * tenth.1 && memory <= MOST_MEMORY_GROWTH * tenth.2
            }) && (size != 100_000 || memory < MOST_MEGABYTES_AT_100_000)
        });
        let cells: String =
            figures.iter().map(|(_, time, memory)| format!("{time:>9.1} /{memory:>4.0}")).collect();
        println!("{shape:<14}{cells}{}", if is_fine { "" } else { "  grows too fast" });
        holds &= is_fine;
    }
    Ok(if holds { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
