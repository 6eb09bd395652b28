//! `wavelift test`.

use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use wavelift::Target;
use wavelift::filetest::{self, Config, Verdict};
use wavelift::runtime::Choice;

use crate::Failure;
use crate::options::{self, Level, Mode};

#[derive(Args)]
pub struct Arguments {
    /// Filetests, and folders to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Run on these processors instead of each file's own targets
    #[arg(long, value_name = "CPU", value_delimiter = ',', value_parser = crate::options::processor)]
    mcpu: Vec<Target>,
    #[command(flatten)]
    mode: Mode,
    /// Where kernels run: emulator, hip, hip:N for another GPU, or auto
    #[arg(long, value_name = "DEVICE", default_value = "emulator")]
    device: Choice,
    /// Run at this optimisation level only
    #[arg(short = 'O', value_name = "LEVEL")]
    level: Option<Level>,
    /// Rewrite the expected text of precise-output tests
    #[arg(long, conflicts_with_all = ["mcpu", "level"])]
    bless: bool,
    /// Name each file that passes, too
    #[arg(short, long)]
    verbose: bool,
    /// Run this many files at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

pub fn main(arguments: &Arguments) -> Result<(), Failure> {
    if arguments.mcpu.is_empty() && (arguments.mode.wave.is_some() || arguments.mode.cu_mode) {
        return Err(Failure::Usage("--wave and --cu-mode need --mcpu".to_owned()));
    }
    let config = Config {
        targets: arguments
            .mcpu
            .iter()
            .map(|&target| arguments.mode.apply(target))
            .collect::<Result<_, _>>()?,
        opt_level: arguments.level.map(Into::into),
        device: Some(arguments.device.open()?).filter(|device| !device.is_emulator()),
        bless: arguments.bless,
        threads: options::jobs(arguments.jobs),
    };
    let files = filetest::find(&arguments.paths)?;
    if let Some(gpu) = &config.device {
        if let Some(target) = config.targets.iter().find(|&&target| !gpu.runs(target)) {
            return Err(Failure::Usage(format!("code for {target} does not run on {gpu}")));
        }
        eprintln!("note: running on {gpu}; launches that trap run only on the emulator");
    } else if arguments.device == Choice::Auto {
        eprintln!("note: running on the emulator, not on a GPU");
    }
    let show_progress = io::stderr().is_terminal();
    let mut done = 0;
    let tally = filetest::run(&files, &config, |path, verdict| {
        done += 1;
        if show_progress {
            eprint!("\r\x1b[K");
        }
        // The status matters even if nobody reads the output.
        let _ = match verdict {
            Verdict::Passed if arguments.verbose => {
                writeln!(io::stdout(), "PASS {}", path.display())
            }
            Verdict::Passed => Ok(()),
            Verdict::Skipped(why) => writeln!(io::stdout(), "SKIP {}: {why}", path.display()),
            Verdict::Failed(why) => writeln!(io::stdout(), "FAIL {}: {why}", path.display()),
        };
        if show_progress && done < files.len() {
            eprint!("{done}/{} files", files.len());
        }
    });
    let _ = writeln!(io::stdout(), "{tally}");
    if tally.failed == 0 { Ok(()) } else { Err(Failure::Reported) }
}
