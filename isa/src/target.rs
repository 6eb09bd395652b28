//! A processor together with the modes that code is compiled for.

use crate::{Family, Feature, Generation, Processor};
use std::{fmt, str::FromStr};
use target_lexicon::{Architecture, OperatingSystem, Triple};

/// The state of `xnack` or `sramecc` that code is compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Setting {
    /// The processor has no such mode.
    Unsupported,
    /// The code runs either way.
    Any,
    /// The mode is off.
    Off,
    /// The mode is on.
    On,
}

impl Setting {
    /// Whether the mode can be on while the code runs.
    #[inline]
    pub const fn may_be_on(self) -> bool {
        matches!(self, Setting::Any | Setting::On)
    }
}

/// Why a target cannot be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TargetError {
    /// No processor has this name.
    #[error("unknown processor `{0}`; processors are named like gfx942, gfx1100 or gfx11-generic")]
    UnknownProcessor(String),
    /// The triple is not for amdgcn under HSA.
    #[error("unsupported triple `{0}`; expected amdgcn-amd-amdhsa")]
    Triple(String),
    /// A part of a target ID is malformed or repeated.
    #[error(
        "bad target feature `{0}`; expected xnack+, xnack-, sramecc+ or sramecc-, each at most once"
    )]
    BadSetting(String),
    /// The processor has no such mode.
    #[error("{0} has no {1} setting")]
    UnsupportedSetting(Processor, &'static str),
    /// The processor cannot run waves of this size.
    #[error("{0} has no wave{1}; wave64 works everywhere, and wave32 from GFX10 on")]
    WaveSize(Processor, u32),
    /// An ELF header names no known processor.
    #[error("e_flags {0:#x} name no supported processor")]
    ElfFlags(u32),
}

/// What code is compiled for.
///
/// ```
/// use wavelift_isa::{Feature, Target};
/// let target: Target = "gfx90a:xnack-".parse().unwrap();
/// assert!(target.has(Feature::Agprs) && target.wave_size() == 64);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(align(8))] // One load, and passed in one register.
pub struct Target {
    processor: Processor,
    family: Family,
    generation: Generation,
    wave64: bool,
    wgp_mode: bool,
    xnack: Setting,
    sramecc: Setting,
}

const XNACK_SHIFT: u32 = 8;
const SRAMECC_SHIFT: u32 = 10;
const GENERIC_VERSION_SHIFT: u32 = 24;

impl Target {
    /// The processor in its default modes: wave32 and WGP mode where they exist, and code that
    /// runs whatever `xnack` and `sramecc` are.
    pub fn new(processor: Processor) -> Target {
        let setting = |feature| {
            if processor.has(feature) { Setting::Any } else { Setting::Unsupported }
        };
        Target {
            processor,
            family: processor.family(),
            generation: processor.generation(),
            wave64: !processor.has(Feature::Wave32),
            wgp_mode: processor.has(Feature::WorkgroupProcessor),
            xnack: setting(Feature::Xnack),
            sramecc: setting(Feature::SramEcc),
        }
    }

    /// Parses a processor name or a target ID, with or without a triple: `gfx1100`,
    /// `gfx90a:sramecc+:xnack-`, `amdgcn-amd-amdhsa--gfx942`.
    pub fn parse(text: &str) -> Result<Target, TargetError> {
        let id = match text.split_once("--") {
            Some((triple, id)) => Target::check_triple(triple).map(|()| id)?,
            None => text,
        };
        let mut parts = id.split(':');
        let name = parts.next().unwrap_or_default();
        let processor =
            Processor::from_name(name).ok_or_else(|| TargetError::UnknownProcessor(name.into()))?;
        let mut target = Target::new(processor);
        for part in parts {
            let bad = || TargetError::BadSetting(part.into());
            let (name, slot) = match part.strip_suffix(['+', '-']) {
                Some("xnack") => ("xnack", &mut target.xnack),
                Some("sramecc") => ("sramecc", &mut target.sramecc),
                _ => return Err(bad()),
            };
            *slot = match *slot {
                Setting::Unsupported => {
                    return Err(TargetError::UnsupportedSetting(processor, name));
                }
                Setting::Any if part.ends_with('+') => Setting::On,
                Setting::Any => Setting::Off,
                Setting::On | Setting::Off => return Err(bad()),
            };
        }
        Ok(target)
    }

    /// Accepts `amdgcn` and `amdgcn-amd-amdhsa`.
    pub fn check_triple(text: &str) -> Result<(), TargetError> {
        match Triple::from_str(text) {
            Ok(Triple {
                architecture: Architecture::AmdGcn,
                operating_system: OperatingSystem::AmdHsa | OperatingSystem::Unknown,
                ..
            }) => Ok(()),
            _ => Err(TargetError::Triple(text.into())),
        }
    }

    /// The target that the `e_flags` of a code object (v4 or later) name. The wave size and WGP
    /// mode are the defaults, since each kernel's descriptor has its own.
    pub fn from_elf_flags(flags: u32) -> Result<Target, TargetError> {
        let processor = Processor::ALL.iter().find(|p| p.elf_machine() == flags & 0xff);
        let mut target = Target::new(*processor.ok_or(TargetError::ElfFlags(flags))?);
        for (slot, shift) in
            [(&mut target.xnack, XNACK_SHIFT), (&mut target.sramecc, SRAMECC_SHIFT)]
        {
            match flags >> shift & 3 {
                2 if *slot == Setting::Any => *slot = Setting::Off,
                3 if *slot == Setting::Any => *slot = Setting::On,
                _ => {}
            }
        }
        Ok(target)
    }

    /// The `e_flags` of a code object for this target.
    pub fn elf_flags(self) -> u32 {
        self.processor.elf_machine()
            | (self.xnack as u32) << XNACK_SHIFT
            | (self.sramecc as u32) << SRAMECC_SHIFT
            | u32::from(self.processor.is_generic()) << GENERIC_VERSION_SHIFT
    }

    /// The target ID with its triple, as metadata and `.amdgcn_target` spell it.
    pub fn full_id(self) -> String {
        format!("amdgcn-amd-amdhsa--{self}")
    }

    /// The same target with waves of `lanes` lanes.
    pub fn with_wave_size(self, lanes: u32) -> Result<Target, TargetError> {
        if lanes == 64 || lanes == 32 && self.has(Feature::Wave32) {
            Ok(Target { wave64: lanes == 64, ..self })
        } else {
            Err(TargetError::WaveSize(self.processor, lanes))
        }
    }

    /// The same target in WGP mode or CU mode. Processors without WGPs stay in CU mode.
    pub fn with_wgp_mode(self, wgp_mode: bool) -> Target {
        Target { wgp_mode: wgp_mode && self.has(Feature::WorkgroupProcessor), ..self }
    }

    /// The processor.
    #[inline]
    pub const fn processor(self) -> Processor {
        self.processor
    }

    /// The processor's column of the instruction table.
    #[inline]
    pub const fn family(self) -> Family {
        self.family
    }

    /// The processor's generation.
    #[inline]
    pub const fn generation(self) -> Generation {
        self.generation
    }

    /// Whether the processor has `feature`.
    #[inline]
    pub fn has(self, feature: Feature) -> bool {
        self.processor.has(feature)
    }

    /// Lanes in a wave: 32 or 64.
    #[inline]
    pub const fn wave_size(self) -> u32 {
        if self.wave64 { 64 } else { 32 }
    }

    /// Whether a wave has 64 lanes.
    #[inline]
    pub const fn is_wave64(self) -> bool {
        self.wave64
    }

    /// SGPRs in a lane mask: 1 or 2.
    #[inline]
    pub const fn lane_mask_dwords(self) -> u8 {
        1 + self.wave64 as u8
    }

    /// Whether a workgroup may span both compute units of a WGP.
    #[inline]
    pub const fn wgp_mode(self) -> bool {
        self.wgp_mode
    }

    /// Whether memory instructions are replayed after a page fault.
    #[inline]
    pub const fn xnack(self) -> Setting {
        self.xnack
    }

    /// Whether registers are protected by ECC.
    #[inline]
    pub const fn sramecc(self) -> Setting {
        self.sramecc
    }

    /// Whether a d16 load is sure to keep the other half of its register.
    pub fn d16_loads_keep_other_half(self) -> bool {
        self.has(Feature::D16Memory) && !self.sramecc.may_be_on()
    }
}

impl From<Processor> for Target {
    fn from(processor: Processor) -> Target {
        Target::new(processor)
    }
}

impl FromStr for Target {
    type Err = TargetError;

    fn from_str(text: &str) -> Result<Target, TargetError> {
        Target::parse(text)
    }
}

/// Writes the target ID, such as `gfx90a:sramecc+:xnack-`.
impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.processor.name())?;
        for (name, setting) in [("sramecc", self.sramecc), ("xnack", self.xnack)] {
            match setting {
                Setting::On => write!(f, ":{name}+")?,
                Setting::Off => write!(f, ":{name}-")?,
                Setting::Any | Setting::Unsupported => {}
            }
        }
        Ok(())
    }
}
