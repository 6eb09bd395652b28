//! What a caller can choose about a compilation.

use crate::{CodeObjectVersion, OptLevel, Pass};

/// What a compilation produces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// A code object that ROCm loads as it is.
    #[default]
    Loadable,
    /// An object for `ld.lld`. It exports its device functions, and may call those of others.
    Relocatable,
    /// Text that `llvm-mc` assembles.
    Assembly,
    /// The same text, with each CLIF instruction in a comment above its machine code.
    Listing,
}

impl Format {
    pub(crate) fn is_text(self) -> bool {
        matches!(self, Self::Assembly | Self::Listing)
    }
}

/// How to compile. Start from [`Options::default`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How hard to optimise. The default is [`OptLevel::Speed`].
    pub opt_level: OptLevel,
    /// What to produce.
    pub format: Format,
    /// The code object version. The default is 5, or 6 for a generic target or a relocatable object.
    pub version: Option<CodeObjectVersion>,
    /// Keep every device function, for other objects to call. [`Format::Relocatable`] always does.
    pub export_device_functions: bool,
    /// Add DWARF line tables. They refer to the text that the module was parsed from; in a module
    /// that was built, each instruction's `SourceLoc` is taken as its line.
    pub line_tables: bool,
    /// Spill rather than use more SGPRs than this.
    pub max_sgprs: Option<u32>,
    /// Spill rather than use more VGPRs than this.
    pub max_vgprs: Option<u32>,
    /// Spill rather than use more AGPRs than this.
    pub max_agprs: Option<u32>,
    /// Treat a branch over more than this many dwords as far, to test far branches. The least
    /// that takes effect is 32.
    pub branch_range: Option<u32>,
    /// The most threads to compile a module's functions on. The default is 1, and the output is
    /// the same for any number.
    pub threads: usize,
    /// Check the compiler's own work after each pass. The default is to do so in debug builds.
    pub self_check: bool,
    /// Keep each function's text after these passes, for [`Compiler::dumps`](crate::Compiler::dumps).
    pub dump_after: Vec<Pass>,
    /// Time each pass, for [`Compiler::pass_times`](crate::Compiler::pass_times).
    pub time_passes: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            opt_level: OptLevel::Speed,
            format: Format::Loadable,
            version: None,
            export_device_functions: false,
            line_tables: false,
            max_sgprs: None,
            max_vgprs: None,
            max_agprs: None,
            branch_range: None,
            threads: 1,
            self_check: cfg!(debug_assertions),
            dump_after: Vec::new(),
            time_passes: false,
        }
    }
}

impl Options {
    pub(crate) fn optimizes(&self) -> bool {
        self.opt_level != OptLevel::None
    }

    pub(crate) fn exports(&self) -> bool {
        self.export_device_functions || self.format == Format::Relocatable
    }
}
