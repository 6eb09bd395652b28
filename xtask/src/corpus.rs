//! The kernels in `kernels/`, and what counts as a right result.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use wavelift::runtime::emulator::{self, CodeObject, Statistics};
use wavelift::runtime::{LaunchFile, Scalar};
use wavelift::{Module, Target};

use crate::Result;

/// A folder of `kernels/`.
pub struct Kernel {
    /// The folder's name.
    pub name: String,
    /// Its CLIF.
    pub module: Module,
    folder: PathBuf,
    only_on: Option<String>,
}

/// How far a buffer's elements may be from the expected ones.
#[derive(Deserialize)]
struct Tolerance {
    dtype: String,
    #[serde(default)]
    rtol: f64,
    #[serde(default)]
    atol: f64,
}

const HELD_OUT: &str = "held-out";

/// The main set of kernels, by name.
pub fn kernels() -> Result<Vec<Kernel>> {
    read_set("")
}

/// The kernels that the compiler is not tuned on, by name.
pub fn held_out() -> Result<Vec<Kernel>> {
    read_set(HELD_OUT)
}

fn read_set(set: &str) -> Result<Vec<Kernel>> {
    let mut kernels = Vec::new();
    for entry in
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("kernels").join(set))?
    {
        let (folder, name) =
            entry.map(|entry| (entry.path(), entry.file_name().to_string_lossy().into_owned()))?;
        if folder.is_dir() && name != HELD_OUT {
            let file = format!("{name}.clif");
            let module = Module::parse(&fs::read_to_string(folder.join(&file))?, &file)?;
            kernels.push(Kernel {
                name,
                module,
                only_on: fs::read_to_string(folder.join("targets")).ok(),
                folder,
            });
        }
    }
    kernels.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(kernels)
}

/// Parses `gfx942` or `gfx1100/64`.
pub fn target(text: &str) -> Result<Target> {
    Ok(match text.split_once('/') {
        Some((id, lanes)) => Target::parse(id)?.with_wave_size(lanes.parse()?)?,
        None => Target::parse(text)?,
    })
}

/// The inverse of [`target`].
pub fn label(target: Target) -> String {
    format!("{target}/{}", target.wave_size())
}

impl Kernel {
    /// The same program as LLVM IR.
    pub fn llvm_ir(&self) -> PathBuf {
        self.folder.join(format!("{}.ll", self.name))
    }

    /// Whether the kernel is meant for this target.
    pub fn is_for(&self, target: Target) -> bool {
        let names = [target.processor().name().to_owned(), label(target)];
        self.only_on.as_ref().is_none_or(|list| {
            list.split_whitespace().any(|listed| names.iter().any(|name| name == listed))
        })
    }

    /// Runs any compiler's code for the kernel, and checks the results.
    pub fn run(&self, object: CodeObject, timing: bool) -> Result<Statistics> {
        let replay = LaunchFile::read(&self.folder.join("launch.json"))?.replay;
        let mut outcome =
            replay.run(object, emulator::Options { timing, ..emulator::Options::default() })?;
        let expected = self.folder.join("expected");
        let tolerances: BTreeMap<String, Tolerance> =
            serde_json::from_slice(&fs::read(expected.join("compare.json"))?)?;
        for (name, tolerance) in tolerances {
            let index = replay
                .buffers
                .iter()
                .position(|buffer| buffer.name == name)
                .ok_or("an expected buffer is not in the launch")?;
            tolerance
                .check(&fs::read(expected.join(&name))?, &outcome.buffers[index])
                .map_err(|error| format!("{name}{error}"))?;
        }
        Ok(outcome.statistics.remove(0))
    }
}

impl Tolerance {
    fn check(&self, wanted: &[u8], found: &[u8]) -> Result {
        if wanted.len() != found.len() {
            return Err(format!(" has {} bytes, expected {}", found.len(), wanted.len()).into());
        }
        let ty: Scalar = self.dtype.parse()?;
        let pairs = wanted.chunks(ty.size()).zip(found.chunks(ty.size())).enumerate();
        for (index, (wanted, found)) in pairs.filter(|(_, (wanted, found))| wanted != found) {
            let (wanted, found) = (ty.format(wanted), ty.format(found));
            let (a, b): (f64, f64) = (wanted.parse()?, found.parse()?);
            let is_near = a.is_finite() && (a - b).abs() <= self.atol + self.rtol * a.abs();
            if !(self.dtype.starts_with('f') && (is_near || a.is_nan() && b.is_nan())) {
                return Err(format!("[{index}] is {found}, expected {wanted}").into());
            }
        }
        Ok(())
    }
}
