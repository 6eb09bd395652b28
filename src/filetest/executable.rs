//! Where a test's code runs: on the emulator, and then on a GPU if one was asked for.

use wavelift_emu::{self as emu, CodeObject};

use super::{Config, load_checked, one_of_each_family};
use crate::runtime::{Device, Outcome, Replay, RunError};
use crate::{Compiled, Target};

/// The wave instructions after which a test's launch counts as endless.
const BUDGET: u64 = 20_000_000;

/// A code object that the static checker accepts.
pub(super) struct Executable<'a> {
    bytes: &'a [u8],
    object: CodeObject,
    gpu: Option<&'a Device>,
}

impl<'a> Executable<'a> {
    pub fn new(compiled: &'a Compiled, config: &'a Config) -> Result<Self, String> {
        Ok(Self {
            bytes: compiled.bytes(),
            object: load_checked(compiled)?,
            gpu: config.device.as_ref(),
        })
    }

    /// Runs launches, with the globals as they are first loaded. A trap or an endless loop would
    /// leave a GPU unusable for the tests that follow, so only the emulator ever meets one.
    pub fn run(&self, replay: &Replay) -> Result<Outcome, RunError> {
        let options = emu::Options { budget: BUDGET, ..emu::Options::default() };
        let emulated = replay.run(self.object.clone(), options)?;
        self.gpu.map_or(Ok(emulated), |gpu| replay.run_on(&gpu.load(self.bytes)?))
    }
}

/// The device in the modes that a file names for its family, or in each wave size if the
/// file names no target.
pub(super) fn targets_on(device: &Device, named: &[Target]) -> Vec<Target> {
    let own = device.target();
    // `target amdgcn all` lists one processor of most families, and stands for the others too.
    let is_portable = one_of_each_family().iter().all(|target| named.contains(target));
    let mut targets = Vec::new();
    for lanes in [32, 64] {
        for wgp_mode in [true, false] {
            let Ok(target) = own.with_wgp_mode(wgp_mode).with_wave_size(lanes) else {
                continue;
            };
            let is_named = |named: &Target| {
                (is_portable || named.family() == own.family())
                    && named.generation() == own.generation()
                    && (named.wave_size(), named.wgp_mode()) == (lanes, target.wgp_mode())
            };
            let is_wanted = if named.is_empty() { wgp_mode } else { named.iter().any(is_named) };
            if is_wanted && !targets.contains(&target) {
                targets.push(target);
            }
        }
    }
    targets
}
