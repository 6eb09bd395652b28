//! Runs filetests: CLIF files that say how they must compile and what they must compute.
//!
//! The format is described in `docs/filetests.md`. Cranelift's own `test run` files work unchanged.

mod calls;
mod compile;
mod executable;
mod file;
mod launch;

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{fmt, fs, io};

use wavelift_emu::{self as emu, CodeObject};

pub use self::file::one_of_each_family;
use self::file::{Command, File, Section, label};
use crate::runtime::Device;
use crate::{Compiled, Compiler, Module, OptLevel, Options, Target, parallel};

/// How to run filetests.
#[derive(Clone, Debug, Default)]
pub struct Config {
    /// The targets to use instead of each file's own. Tests of the text of the output then run
    /// only on those that the file names too.
    pub targets: Vec<Target>,
    /// The one level to execute code at. By default it is the file's `opt_level`, or else both.
    pub opt_level: Option<OptLevel>,
    /// A GPU on which to repeat each launch that finishes on the emulator. Its results are the ones
    /// that are judged. Unless there are `targets`, code is executed only for this device.
    pub device: Option<Device>,
    /// Rewrite the expected text of `precise-output` tests.
    pub bless: bool,
    /// How many files to run at once.
    pub threads: usize,
}

/// How a file did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Every test in it held.
    Passed,
    /// None failed, but one could not be run, for this reason.
    Skipped(String),
    /// One failed, like this.
    Failed(String),
}

/// How many files had each [`Verdict`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// The files that passed.
    pub passed: usize,
    /// The files that failed.
    pub failed: usize,
    /// The files that were skipped, wholly or in part.
    pub skipped: usize,
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} passed, {} failed, {} skipped", self.passed, self.failed, self.skipped)
    }
}

/// The given files, and the `.clif` files under the given folders. Finding none is an error.
pub fn find(paths: &[PathBuf]) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for root in paths {
        let about = |path: &Path, error: io::Error| {
            io::Error::new(error.kind(), format!("{}: {error}", path.display()))
        };
        if !fs::metadata(root).map_err(|error| about(root, error))?.is_dir() {
            files.push(root.clone());
            continue;
        }
        let first = files.len();
        let mut folders = vec![root.clone()];
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(&folder).map_err(|error| about(&folder, error))? {
                let entry = entry?;
                if entry.file_type()?.is_dir() {
                    folders.push(entry.path());
                } else if entry.path().extension().is_some_and(|ending| ending == "clif") {
                    files.push(entry.path());
                }
            }
        }
        if files.len() == first {
            return Err(about(
                root,
                io::Error::new(io::ErrorKind::NotFound, "it holds no .clif file"),
            ));
        }
        files[first..].sort();
    }
    Ok(files)
}

/// Runs files, and reports each as it finishes.
pub fn run(
    files: &[PathBuf],
    config: &Config,
    report: impl FnMut(&Path, &Verdict) + Send,
) -> Tally {
    let shared = Mutex::new((Tally::default(), report));
    let new_runner = || Runner { config, compiler: Compiler::new(), skipped: None };
    let mut runners: Vec<_> =
        std::iter::repeat_with(new_runner).take(config.threads.min(files.len()).max(1)).collect();
    let Ok(_) = parallel::try_map(&mut runners, files.len(), |runner, index| {
        let verdict = runner.verdict(&files[index]);
        let (tally, report) = &mut *shared.lock().expect("a report does not panic");
        match verdict {
            Verdict::Passed => tally.passed += 1,
            Verdict::Skipped(_) => tally.skipped += 1,
            Verdict::Failed(_) => tally.failed += 1,
        }
        report(&files[index], &verdict);
        Ok::<_, std::convert::Infallible>(())
    });
    shared.into_inner().expect("a report does not panic").0
}

/// One thread's state. Its tests give `Err` with the text of a failure.
struct Runner<'a> {
    config: &'a Config,
    compiler: Compiler,
    /// The first reason that part of the current file was not run.
    skipped: Option<String>,
}

/// One target and set of options to try a section with.
struct Variant {
    target: Target,
    options: Options,
}

impl Variant {
    /// Says which variant a failure is of.
    fn blame(&self, failure: String) -> String {
        format!(
            "{} -O{}: {failure}",
            label(self.target),
            if self.options.optimizes() { 2 } else { 0 }
        )
    }
}

impl Runner<'_> {
    fn verdict(&mut self, path: &Path) -> Verdict {
        self.skipped = None;
        match crate::error::catch_panic(|| self.file(path)).flatten() {
            Ok(()) => self.skipped.take().map_or(Verdict::Passed, Verdict::Skipped),
            Err(failure) => Verdict::Failed(failure),
        }
    }

    fn skip(&mut self, reason: impl Into<String>) {
        self.skipped.get_or_insert_with(|| reason.into());
    }

    fn file(&mut self, path: &Path) -> Result<(), String> {
        let text = fs::read_to_string(path).map_err(|error| error.to_string())?;
        let name = path.display().to_string();
        let file = File::parse(&text, &name)?;
        let mut ran = false;
        for &command in &file.commands {
            let variants = self.variants(&file, command);
            if variants.is_empty() {
                continue;
            }
            ran = true;
            match command {
                Command::PreciseOutput => self.precise_output(&file, &variants, path)?,
                Command::Compile(pass) => file
                    .sections
                    .iter()
                    .try_for_each(|section| self.filecheck(section, &variants, pass))?,
                Command::Error => file
                    .sections
                    .iter()
                    .try_for_each(|section| self.expect_error(section, &variants))?,
                Command::Run => self.execute(&file, &variants)?,
            }
        }
        if !ran {
            self.skip(if self.config.targets.is_empty() && self.config.device.is_none() {
                "it has no `target amdgcn` line; give --mcpu"
            } else {
                "it tests only other targets"
            });
        }
        Ok(())
    }

    fn variants(&self, file: &File, command: Command) -> Vec<Variant> {
        let runs = command == Command::Run;
        let targets = match &self.config.device {
            _ if !self.config.targets.is_empty() => &self.config.targets,
            Some(device) if runs => &executable::targets_on(device, &file.targets),
            _ => &file.targets,
        };
        let levels = match self.config.opt_level.filter(|_| runs).or(file.opt_level) {
            Some(level) => vec![level],
            None if runs => vec![OptLevel::Speed, OptLevel::None],
            None => vec![OptLevel::Speed],
        };
        let targets = targets.iter().filter(|target| runs || file.targets.contains(target));
        let at_each_level = |&target| {
            levels.iter().map(move |&opt_level| Variant {
                target,
                options: Options { opt_level, ..file.options.clone() },
            })
        };
        targets.flat_map(at_each_level).collect()
    }

    fn execute(&mut self, file: &File, variants: &[Variant]) -> Result<(), String> {
        for section in &file.sections {
            let module = section.module()?;
            if self.calls(file, section, &module, variants)?
                + self.launches(section, &module, variants)?
                == 0
            {
                return Err(format!(
                    "line {}: `test run` finds no `run:`, `trap:` or `launch:` from here on",
                    section.first_line
                ));
            }
        }
        Ok(())
    }
}

/// Loads a code object, which the static checker must have nothing to say about.
fn load_checked(compiled: &Compiled) -> Result<CodeObject, String> {
    let object = CodeObject::parse(compiled.bytes()).map_err(|error| error.to_string())?;
    match emu::check(&object).first() {
        Some(finding) => Err(format!("the checker says: {finding}")),
        None => Ok(object),
    }
}

impl Section<'_> {
    fn module(&self) -> Result<Module, String> {
        self.parse().map_err(|error| error.to_string())
    }
}
