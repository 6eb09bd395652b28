//! `cargo xtask`: comparisons of wavelift with other people's code.

/// Calls a function of a C library, given each argument's type and the result's.
macro_rules! c_call {
    ($library:expr, $name:ident($($argument:expr => $ty:ty),*) $(-> $result:ty)?) => {
        $library.get::<unsafe extern "C" fn($($ty),*) $(-> $result)?>(stringify!($name).as_bytes())?($($argument),*)
    };
}

mod chart;
mod comgr;
mod compare;
mod llvm_timer;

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
        /// The path of libamd_comgr.so
        library: PathBuf,
    },
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Bench(arguments) => compare::main(&arguments),
        Command::Comgr { library } => comgr::main(&library),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
