//! A loadable code object: its kernels, symbols and segments.

mod metadata;
mod msgpack;
mod read;

use thiserror::Error;
use wavelift_isa::Target;
use wavelift_isa::descriptor::KernelDescriptor;

pub use metadata::{Argument, ArgumentKind, Hidden, Metadata};

/// Why a file is not a loadable code object.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum LoadError {
    /// The ELF structure is truncated or corrupt.
    #[error("not a valid code object: {0}")]
    Malformed(String),
    /// The file is ELF, but not of a kind that ROCm loads.
    #[error("not a loadable AMDGPU code object: {0}")]
    Unsupported(String),
    /// The metadata note is missing, corrupt or at odds with the descriptors.
    #[error("invalid code object metadata: {0}")]
    Metadata(String),
}

/// A parsed code object. Its addresses are the file's virtual addresses.
#[derive(Clone, Debug)]
pub struct CodeObject {
    /// The processor, with the first kernel's wave size and workgroup mode.
    pub target: Target,
    /// The code object version: 4, 5 or 6.
    pub version: u8,
    /// The kernels, in the metadata's order.
    pub kernels: Vec<Kernel>,
    /// The function symbols, kernels' code included, by ascending address.
    pub functions: Vec<Symbol>,
    /// The data symbols, by ascending address.
    pub variables: Vec<Symbol>,
    /// The loadable segments, by ascending address.
    pub segments: Vec<Segment>,
    relocations: Vec<Relocation>,
}

/// An entry point.
#[derive(Clone, Debug)]
pub struct Kernel {
    /// The name to launch it by.
    pub name: String,
    /// The processor, with this kernel's wave size and workgroup mode.
    pub target: Target,
    /// How the hardware sets its waves up.
    pub descriptor: KernelDescriptor,
    /// The address of the descriptor.
    pub descriptor_address: u64,
    /// The address of the first instruction.
    pub entry: u64,
    /// Its arguments and launch limits.
    pub metadata: Metadata,
}

impl Kernel {
    /// The arguments that the caller passes.
    pub fn explicit_arguments(&self) -> impl Iterator<Item = &Argument> {
        self.metadata.arguments.iter().filter(|argument| !argument.is_hidden())
    }
}

/// A named range of a segment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    /// Its name.
    pub name: String,
    /// Its first byte.
    pub address: u64,
    /// Its size in bytes.
    pub size: u64,
}

/// A part of the file that is copied to device memory.
#[derive(Clone, Debug)]
pub struct Segment {
    /// Its first byte.
    pub address: u64,
    /// Its size in memory, where zeros follow `bytes`.
    pub size: u64,
    /// Its contents in the file, before relocation.
    pub bytes: Vec<u8>,
    /// Whether kernels may write it.
    pub writable: bool,
    /// Whether it holds code.
    pub executable: bool,
}

/// Writes `size` bytes of a device address, shifted right by `shift`.
#[derive(Clone, Debug)]
struct Relocation {
    address: u64,
    target: u64,
    shift: u32,
    size: usize,
}

impl CodeObject {
    /// The kernel of this name.
    pub fn kernel(&self, name: &str) -> Option<&Kernel> {
        self.kernels.iter().find(|kernel| kernel.name == name)
    }

    /// The function that holds an address.
    pub fn function_at(&self, address: u64) -> Option<&Symbol> {
        let after = self.functions.partition_point(|function| function.address <= address);
        self.functions[..after].last().filter(|function| address - function.address < function.size)
    }

    /// The bytes of one of [`functions`](Self::functions).
    pub fn code(&self, function: &Symbol) -> &[u8] {
        self.bytes(function.address, function.size).unwrap_or_default()
    }

    /// The file's bytes for a range of addresses within one segment.
    pub fn bytes(&self, address: u64, size: u64) -> Option<&[u8]> {
        let segment = self.segment_at(address)?;
        segment
            .bytes
            .get((address - segment.address) as usize..)?
            .get(..usize::try_from(size).ok()?)
    }

    /// The segment that holds an address.
    pub fn segment_at(&self, address: u64) -> Option<&Segment> {
        let after = self.segments.partition_point(|segment| segment.address <= address);
        self.segments[..after].last().filter(|segment| address - segment.address < segment.size)
    }

    /// The bytes of device memory that the segments span.
    pub(crate) fn image_size(&self) -> usize {
        self.segments.last().map_or(0, |segment| segment.address + segment.size) as usize
    }

    /// Copies the segments into `image`, relocated for the device address `base`.
    pub(crate) fn load_into(&self, image: &mut [u8], base: u64) {
        image.fill(0);
        for segment in &self.segments {
            image[segment.address as usize..][..segment.bytes.len()]
                .copy_from_slice(&segment.bytes);
        }
        for relocation in &self.relocations {
            let value = base.wrapping_add(relocation.target) >> relocation.shift;
            let bytes = &value.to_le_bytes()[..relocation.size];
            image[relocation.address as usize..][..bytes.len()].copy_from_slice(bytes);
        }
    }
}
