//! `cargo xtask`: comparisons of wavelift with other people's code.

mod c_program;
mod chart;
mod comgr;
mod compare;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

/// Compares wavelift with LLVM and with AMD's comgr.
#[derive(Parser)]
enum Command {
    /// Compile and run each kernel of kernels/ with both wavelift and LLVM 22
    Bench(compare::Arguments),
    /// Check that AMD's code object manager reads our code objects
    Comgr {
        /// The folder that comgr is installed in, such as /opt/rocm
        prefix: PathBuf,
    },
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Bench(arguments) => compare::main(&arguments),
        Command::Comgr { prefix } => comgr::main(&prefix),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
