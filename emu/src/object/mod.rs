//! Reads a loadable code object as the ROCr runtime does.

mod metadata;
mod msgpack;

use std::collections::HashMap;

use ::object::LittleEndian as Le;
use ::object::elf::{self, FileHeader64};
use ::object::read::elf::{FileHeader, ProgramHeader, Rela, SectionHeader, Sym};
use thiserror::Error;
use wavelift_isa::Target;
use wavelift_isa::descriptor::KernelDescriptor;

pub use metadata::{Argument, ArgumentKind, Hidden, Metadata};

type Header = FileHeader64<Le>;
type Sections<'a> = object::read::elf::SectionTable<'a, Header>;

const OSABI_AMDGPU_HSA: u8 = 64;
const NT_AMDGPU_METADATA: u32 = 32;
/// The most memory that a code object's segments may span.
const MAX_IMAGE: u64 = 1 << 32;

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

impl From<object::Error> for LoadError {
    fn from(error: object::Error) -> Self {
        Self::Malformed(error.to_string())
    }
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
        self.metadata
            .arguments
            .iter()
            .filter(|argument| !argument.is_hidden())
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
    /// Parses and validates a code object.
    pub fn parse(file: &[u8]) -> Result<Self, LoadError> {
        let header = Header::parse(file)?;
        let version = check_header(header)?;
        let target = Target::from_elf_flags(header.e_flags(Le).0)
            .map_err(|error| LoadError::Unsupported(error.to_string()))?;
        let sections = header.sections(Le, file)?;
        let mut object = Self {
            target,
            version,
            kernels: Vec::new(),
            functions: Vec::new(),
            variables: Vec::new(),
            segments: segments(header, file)?,
            relocations: Vec::new(),
        };
        let descriptors = object.read_symbols(&sections, file)?;
        object.read_relocations(&sections, file)?;
        for metadata in noted_kernels(&sections, file)? {
            let address = descriptors.get(metadata.symbol.as_bytes()).ok_or_else(|| {
                LoadError::Metadata(format!("there is no descriptor {:?}", metadata.symbol))
            })?;
            object.kernels.push(object.read_kernel(metadata, *address)?);
        }
        object.target = object
            .kernels
            .first()
            .map_or(target, |kernel| kernel.target);
        Ok(object)
    }

    /// The kernel of this name.
    pub fn kernel(&self, name: &str) -> Option<&Kernel> {
        self.kernels.iter().find(|kernel| kernel.name == name)
    }

    /// The function that holds an address.
    pub fn function_at(&self, address: u64) -> Option<&Symbol> {
        let after = self
            .functions
            .partition_point(|function| function.address <= address);
        self.functions[..after]
            .last()
            .filter(|function| address - function.address < function.size)
    }

    /// The bytes of one of [`functions`](Self::functions).
    pub fn code(&self, function: &Symbol) -> &[u8] {
        self.bytes(function.address, function.size)
            .unwrap_or_default()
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
        let after = self
            .segments
            .partition_point(|segment| segment.address <= address);
        self.segments[..after]
            .last()
            .filter(|segment| address - segment.address < segment.size)
    }

    /// The bytes of device memory that the segments span.
    pub(crate) fn image_size(&self) -> usize {
        self.segments
            .last()
            .map_or(0, |segment| segment.address + segment.size) as usize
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

    fn holds(&self, address: u64, size: u64) -> bool {
        self.segment_at(address)
            .is_some_and(|found| size <= found.address + found.size - address)
    }

    /// Collects the functions and variables, and returns the addresses of the kernel descriptors.
    fn read_symbols<'a>(
        &mut self,
        sections: &Sections<'a>,
        file: &'a [u8],
    ) -> Result<HashMap<&'a [u8], u64>, LoadError> {
        let table = sections.symbols(Le, file, elf::SHT_SYMTAB)?;
        let mut descriptors = HashMap::new();
        for entry in table
            .iter()
            .filter(|entry| entry.is_definition(Le, table.strings()))
        {
            let name = table.symbol_name(Le, entry)?;
            let (address, size) = (entry.st_value(Le), entry.st_size(Le));
            let symbol = Symbol {
                name: String::from_utf8_lossy(name).into_owned(),
                address,
                size,
            };
            let misplaced =
                || malformed(format!("symbol {:?} is outside the segments", symbol.name));
            match entry.st_type() {
                elf::STT_FUNC if size > 0 && self.bytes(address, size).is_none() => {
                    return Err(misplaced());
                }
                elf::STT_FUNC => self.functions.push(symbol),
                elf::STT_OBJECT if size > 0 && !self.holds(address, size) => {
                    return Err(misplaced());
                }
                elf::STT_OBJECT if name.ends_with(b".kd") && !entry.is_local() => {
                    let earlier = descriptors.insert(name, address);
                    if earlier.is_some() {
                        return Err(malformed(format!("{:?} is defined twice", symbol.name)));
                    }
                }
                elf::STT_OBJECT => self.variables.push(symbol),
                _ => {}
            }
        }
        self.functions
            .sort_by_key(|symbol| (symbol.address, symbol.size));
        self.variables.sort_by_key(|symbol| symbol.address);
        Ok(descriptors)
    }

    /// ROCr applies only dynamic relocations, and silently skips those that name a section.
    fn read_relocations(&mut self, sections: &Sections, file: &[u8]) -> Result<(), LoadError> {
        const ABS32_LO: u32 = 1;
        const ABS32_HI: u32 = 2;
        const ABS64: u32 = 3;
        const ABS32: u32 = 6;
        const RELATIVE64: u32 = 13;
        for section in sections.iter().filter(|section| section.sh_info(Le) == 0) {
            let Some((entries, link)) = section.rela(Le, file)? else {
                continue;
            };
            let table = sections.symbol_table_by_index(Le, file, link);
            for entry in entries {
                let kind = entry.r_type(Le, false).0;
                let (shift, size) = match kind {
                    ABS32 | ABS32_LO => (0, 4),
                    ABS32_HI => (32, 4),
                    ABS64 | RELATIVE64 => (0, 8),
                    _ => return Err(unsupported(format!("it has a relocation of type {kind}"))),
                };
                let mut target = entry.r_addend(Le) as u64;
                if let Some(index) = entry.symbol(Le, false).filter(|_| kind != RELATIVE64) {
                    let table = table.as_ref().map_err(|error| *error)?;
                    let symbol = table.symbol(index)?;
                    if symbol.is_undefined(Le) {
                        let name = String::from_utf8_lossy(table.symbol_name(Le, symbol)?);
                        return Err(unsupported(format!("symbol {name:?} is undefined")));
                    }
                    target = target.wrapping_add(symbol.st_value(Le));
                }
                let address = entry.r_offset(Le);
                if !self.holds(address, size as u64) {
                    return Err(malformed("a relocation is outside the segments"));
                }
                self.relocations.push(Relocation {
                    address,
                    target,
                    shift,
                    size,
                });
            }
        }
        Ok(())
    }

    fn read_kernel(&self, metadata: Metadata, address: u64) -> Result<Kernel, LoadError> {
        let name = metadata.name.clone();
        let invalid =
            |reason: &dyn std::fmt::Display| malformed(format!("kernel {name:?}: {reason}"));
        let bytes = self.bytes(address, KernelDescriptor::SIZE as u64);
        let bytes = bytes
            .and_then(|bytes| bytes.try_into().ok())
            .filter(|_| address.is_multiple_of(64));
        let bytes = bytes.ok_or_else(|| invalid(&"its descriptor is misplaced"))?;
        let descriptor =
            KernelDescriptor::from_bytes(bytes, self.target).map_err(|e| invalid(&e))?;
        let target = descriptor.target(self.target);
        let entry = address.wrapping_add_signed(descriptor.entry_offset);
        if !entry.is_multiple_of(256)
            || !self.segment_at(entry).is_some_and(|found| found.executable)
        {
            return Err(invalid(&"its entry is not code at a multiple of 256"));
        }
        // ROCr takes these from the descriptor, and HIP from the metadata.
        let twice = [
            (
                "LDS size",
                metadata.group_segment_size,
                descriptor.group_segment_size,
            ),
            (
                "scratch size",
                metadata.private_segment_size,
                descriptor.private_segment_size,
            ),
            (
                "kernarg size",
                metadata.kernarg_size,
                descriptor.kernarg_size,
            ),
            ("wave size", metadata.wave_size, target.wave_size()),
        ];
        if let Some((what, noted, described)) = twice.iter().find(|(_, a, b)| a != b) {
            return Err(LoadError::Metadata(format!(
                "the {what} of {name:?} is {noted}, but {described} in its descriptor"
            )));
        }
        Ok(Kernel {
            name,
            target,
            descriptor,
            descriptor_address: address,
            entry,
            metadata,
        })
    }
}

/// Checks that the file is a code object, and returns its version.
fn check_header(header: &Header) -> Result<u8, LoadError> {
    header.endian()?;
    if header.e_machine(Le) != elf::EM_AMDGPU || header.e_ident.os_abi.0 != OSABI_AMDGPU_HSA {
        return Err(unsupported("it is for another machine or runtime"));
    } else if header.e_type(Le) != elf::ET_DYN {
        return Err(unsupported(
            "it is not linked (a relocatable object needs `ld.lld -shared`)",
        ));
    }
    match header.e_ident.abi_version {
        abi @ 2..=4 => Ok(abi + 2),
        _ => Err(unsupported("its version is not 4, 5 or 6")),
    }
}

fn segments(header: &Header, file: &[u8]) -> Result<Vec<Segment>, LoadError> {
    let mut segments = Vec::new();
    let (mut end, mut copied) = (0, 0);
    for entry in header.program_headers(Le, file)? {
        if entry.p_type(Le) != elf::PT_LOAD {
            continue;
        }
        let bytes = entry
            .data(Le, file)
            .map_err(|()| malformed("a segment is outside the file"))?;
        let (address, size) = (entry.p_vaddr(Le), entry.p_memsz(Le));
        copied += bytes.len();
        if address < end || size < bytes.len() as u64 || copied > file.len() {
            return Err(malformed("its segments overlap or do not ascend"));
        }
        end = address.saturating_add(size);
        if end > MAX_IMAGE {
            return Err(unsupported("its segments span more than 4 GiB"));
        }
        let flags = entry.p_flags(Le).0;
        let (writable, executable) = (flags & elf::PF_W.0 != 0, flags & elf::PF_X.0 != 0);
        segments.push(Segment {
            address,
            size,
            bytes: bytes.to_vec(),
            writable,
            executable,
        });
    }
    match segments.first() {
        Some(first) if first.address == 0 => Ok(segments),
        _ => Err(unsupported("it has no segment at address 0")),
    }
}

/// The kernels of every metadata note. A linker leaves one note for each object, and comgr merges them.
fn noted_kernels(sections: &Sections, file: &[u8]) -> Result<Vec<Metadata>, LoadError> {
    let mut kernels = None;
    for section in sections.iter() {
        let Some(mut notes) = section.notes(Le, file)? else {
            continue;
        };
        while let Some(note) = notes.next()? {
            if note.name() == b"AMDGPU" && note.n_type(Le).0 == NT_AMDGPU_METADATA {
                kernels
                    .get_or_insert_with(Vec::new)
                    .extend(metadata::parse(note.desc())?);
            }
        }
    }
    kernels.ok_or_else(|| LoadError::Metadata("the note is missing".to_owned()))
}

fn malformed(reason: impl Into<String>) -> LoadError {
    LoadError::Malformed(reason.into())
}

fn unsupported(reason: impl Into<String>) -> LoadError {
    LoadError::Unsupported(reason.into())
}
