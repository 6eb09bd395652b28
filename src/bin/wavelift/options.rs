//! The options that several commands share.

use clap::{Args, ValueEnum};
use wavelift::runtime::Device;
use wavelift::{OptLevel, Options, Target};

use crate::Failure;

/// Reads an `--mcpu` value, where `native` is the first GPU.
pub fn processor(text: &str) -> Result<Target, Box<dyn std::error::Error + Send + Sync>> {
    Ok(match text {
        "native" => Device::hip(0)?.target(),
        _ => text.parse()?,
    })
}

#[derive(Args)]
pub struct Mode {
    /// Lanes in a wave [default: 32 from GFX10 on, 64 before]
    #[arg(long, value_name = "32|64")]
    pub wave: Option<u32>,
    /// Keep each workgroup on one compute unit, on GFX10 and later
    #[arg(long)]
    pub cu_mode: bool,
}

impl Mode {
    pub fn apply(&self, target: Target) -> Result<Target, Failure> {
        let sized = self.wave.map_or(Ok(target), |lanes| target.with_wave_size(lanes));
        Ok(sized.map_err(|error| Failure::Usage(error.to_string()))?.with_wgp_mode(!self.cu_mode))
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Level {
    #[value(name = "0")]
    None,
    #[value(name = "2")]
    Speed,
}

impl From<Level> for OptLevel {
    fn from(level: Level) -> Self {
        match level {
            Level::None => Self::None,
            Level::Speed => Self::Speed,
        }
    }
}

#[derive(Args)]
pub struct Codegen {
    /// The optimisation level
    #[arg(short = 'O', value_name = "LEVEL", default_value = "2")]
    level: Level,
    /// Spill rather than use more SGPRs than this
    #[arg(long, value_name = "N")]
    max_sgprs: Option<u32>,
    /// Spill rather than use more VGPRs than this
    #[arg(long, value_name = "N")]
    max_vgprs: Option<u32>,
    /// Spill rather than use more AGPRs than this
    #[arg(long, value_name = "N")]
    max_agprs: Option<u32>,
    /// Treat branches over more than this many dwords as far, to test them
    #[arg(long, value_name = "DWORDS")]
    branch_range: Option<u32>,
    /// Check the compiler's own work after each pass
    #[arg(long)]
    self_check: bool,
}

impl Codegen {
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.opt_level = self.level.into();
        options.max_sgprs = self.max_sgprs;
        options.max_vgprs = self.max_vgprs;
        options.max_agprs = self.max_agprs;
        options.branch_range = self.branch_range;
        options.self_check |= self.self_check;
        options
    }
}

/// The number of threads to use, given a `--jobs` option.
pub fn jobs(requested: Option<std::num::NonZeroUsize>) -> usize {
    requested.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from)
}
