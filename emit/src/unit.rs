//! What a code object is made from.

use smallvec::SmallVec;
use wavelift_isa::Target;
use wavelift_mir::{Code, SourceLoc, Usage};

use crate::{EmitError, MachineCode};

/// A version of the code object format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Version {
    /// Version 5, which older runtimes load too.
    V5 = 5,
    /// Version 6, which adds the generic targets.
    V6 = 6,
}

/// A compiled module.
pub struct Unit<'a> {
    /// What it was compiled for.
    pub target: Target,
    /// The format.
    pub version: Version,
    /// What each [`Symbol`](wavelift_mir::Symbol) stands for.
    pub items: Vec<Item<'a>>,
    /// Where the code came from.
    pub source: Option<&'a dyn Source>,
    /// Whether to describe `source` in DWARF.
    pub line_tables: bool,
}

/// Says what the locations in a function's code mean.
pub trait Source {
    /// The source file's name.
    fn file_name(&self) -> &str;
    /// The line of the source file.
    fn line(&self, loc: SourceLoc) -> Option<u32>;
    /// The source instruction, if assembly text is to show it.
    fn text(&self, loc: SourceLoc) -> Option<String>;
}

/// A symbol.
pub struct Item<'a> {
    /// Its name, which holds no control character, `"` or `\`.
    pub name: &'a str,
    /// Whether the runtime or a linker can see it. Kernels and imports are always seen.
    pub exported: bool,
    /// What it is.
    pub content: Content<'a>,
}

impl Item<'_> {
    pub(crate) fn kernel(&self) -> Option<&Kernel> {
        match &self.content {
            Content::Function(function) => function.kernel,
            _ => None,
        }
    }

    pub(crate) fn is_global(&self) -> bool {
        self.exported || self.kernel().is_some() || matches!(self.content, Content::Import)
    }
}

/// What a symbol is.
pub enum Content<'a> {
    /// Code.
    Function(Function<'a>),
    /// A variable or constant.
    Data(Data<'a>),
    /// Something that another object defines.
    Import,
    /// Nothing that the object holds or refers to: LDS, or a function that was always inlined.
    Absent,
}

/// A kernel or device function.
pub struct Function<'a> {
    /// Its bytes.
    pub code: &'a MachineCode,
    /// The instructions that the bytes hold. Only assembly text needs them.
    pub listing: Option<&'a Code>,
    /// How it is launched, if it is a kernel.
    pub kernel: Option<&'a Kernel>,
}

/// A variable or constant in global memory.
pub struct Data<'a> {
    /// Its first bytes. The rest are zero.
    pub bytes: &'a [u8],
    /// Its size.
    pub size: u64,
    /// Its alignment: a power of two, up to [`MAX_DATA_ALIGN`].
    pub align: u64,
    /// Whether kernels may write it.
    pub writable: bool,
}

/// The alignment of the one allocation that the runtime loads a code object into.
pub const MAX_DATA_ALIGN: u64 = 256;

/// What the runtime must know to launch a kernel.
#[derive(Clone, Debug, Default)]
pub struct Kernel {
    /// The arguments that the caller passes, by ascending offset.
    pub arguments: SmallVec<[Argument; 8]>,
    /// Where the runtime's own arguments start, if the kernel reads them.
    pub hidden_arguments: Option<u32>,
    /// The size of the kernarg segment.
    pub kernarg_size: u32,
    /// Its alignment.
    pub kernarg_align: u32,
    /// What it needs together with its callees.
    pub usage: Usage,
    /// Bytes of static LDS.
    pub lds_bytes: u32,
    /// The only workgroup shape that it runs with.
    pub workgroup_size: Option<[u32; 3]>,
    /// The most work-items in a workgroup.
    pub max_workgroup_size: u32,
    /// Whether `f32` denormals are flushed.
    pub flush_denormals: bool,
}

impl Kernel {
    /// The SGPRs that it declares, with VCC and the other special registers.
    pub fn declared_sgprs(&self, target: Target) -> u32 {
        target.declared_sgprs(self.usage.sgprs, self.usage.vcc, self.usage.flat_scratch)
    }

    /// The vector registers that it declares.
    pub fn declared_vgprs(&self, target: Target) -> u32 {
        target.declared_vgprs(self.usage.vgprs, self.usage.agprs)
    }

    /// Checks that the hardware can start it.
    pub fn check(&self, target: Target) -> Result<(), EmitError> {
        let (bytes, limit) = (self.usage.frame_bytes, target.max_scratch_bytes());
        if bytes > limit {
            return Err(EmitError::StackTooLarge { bytes, limit });
        }
        let (vgprs, workgroup_size) = (self.declared_vgprs(target), self.max_workgroup_size);
        let limit = target.vgprs_for_waves(target.min_waves_for_workgroup(workgroup_size));
        if vgprs > limit {
            return Err(EmitError::WorkgroupDoesNotFit { vgprs, workgroup_size, limit });
        }
        Ok(())
    }
}

/// A kernel's parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Argument {
    /// Its place in the kernarg segment.
    pub offset: u32,
    /// Its size in bytes.
    pub size: u32,
    /// Whether it is a pointer to global memory.
    pub is_buffer: bool,
}
