//! The `wavelift` command.

mod bench;
mod compile;
mod files;
mod inspect;
mod options;
mod run;
mod test;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::Parser;

/// Compiles Cranelift IR for AMD GPUs, and runs it.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit status: 0 success, 1 bad input or a failed check, 2 bad usage."
)]
enum Command {
    /// Compile a CLIF file to a code object, an offload bundle or assembly text
    Compile(compile::Arguments),
    /// Run a CLIF file or a code object as a launch file says
    Run(run::Arguments),
    /// Look for missing waits and unresolved hazards in a code object
    Check(inspect::File),
    /// Print a code object's instructions in LLVM's syntax
    Disasm(inspect::File),
    /// Run filetests
    Test(test::Arguments),
    /// Time the compiler, printing a JSON line for each file
    Bench(bench::Arguments),
    /// List the processors, with their wave sizes and features
    Targets(inspect::Targets),
}

/// Why a command did not succeed.
enum Failure {
    /// The input is bad, or a check failed: status 1.
    Input(String),
    /// The command line is bad: status 2.
    Usage(String),
    /// A check failed, and the output says how: status 1.
    Reported,
    /// Whoever reads the output has stopped.
    Unread,
}

impl<E: std::error::Error + 'static> From<E> for Failure {
    fn from(error: E) -> Self {
        match (&error as &dyn std::error::Error).downcast_ref::<std::io::Error>() {
            Some(error) if error.kind() == ErrorKind::BrokenPipe => Self::Unread,
            _ => Self::Input(error.to_string()),
        }
    }
}

/// Prints the library's `log` records on standard error.
struct Logger;

impl log::Log for Logger {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target().starts_with("wavelift")
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) {
            eprintln!("{} {}: {}", record.level(), record.target(), record.args());
        }
    }

    fn flush(&self) {}
}

fn main() -> ExitCode {
    if let Some(level) = std::env::var("WAVELIFT_LOG").ok().and_then(|level| level.parse().ok())
        && log::set_logger(&Logger).is_ok()
    {
        log::set_max_level(level);
    }
    wavelift::silence_caught_panics();
    let outcome = match Command::parse() {
        Command::Compile(arguments) => compile::main(&arguments),
        Command::Run(arguments) => run::main(&arguments),
        Command::Check(file) => inspect::check(&file),
        Command::Disasm(file) => inspect::disassemble(&file),
        Command::Test(arguments) => test::main(&arguments),
        Command::Bench(arguments) => bench::main(&arguments),
        Command::Targets(arguments) => inspect::targets(&arguments),
    };
    let (message, status) = match outcome {
        Ok(()) | Err(Failure::Unread) => return ExitCode::SUCCESS,
        Err(Failure::Reported) => return ExitCode::FAILURE,
        Err(Failure::Input(message)) => (message, 1),
        Err(Failure::Usage(message)) => (message, 2),
    };
    eprintln!("error: {message}");
    ExitCode::from(status)
}
