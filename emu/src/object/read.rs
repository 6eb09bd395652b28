//! Reads a code object's ELF file as the ROCr runtime does.

use std::collections::HashMap;

use object::LittleEndian as Le;
use object::elf::{self, FileHeader64};
use object::read::elf::{FileHeader, ProgramHeader, Rela, SectionHeader, Sym};
use wavelift_isa::Target;
use wavelift_isa::descriptor::KernelDescriptor;

use super::{CodeObject, Kernel, LoadError, Metadata, Relocation, Segment, Symbol, metadata};

type Header = FileHeader64<Le>;
type Sections<'a> = object::read::elf::SectionTable<'a, Header>;

const OSABI_AMDGPU_HSA: u8 = 64;
const NT_AMDGPU_METADATA: u32 = 32;
/// The most memory that a code object's segments may span.
const MAX_IMAGE: u64 = 1 << 32;

impl From<object::Error> for LoadError {
    fn from(error: object::Error) -> Self {
        Self::Malformed(error.to_string())
    }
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
        object.target = object.kernels.first().map_or(target, |kernel| kernel.target);
        Ok(object)
    }

    fn holds(&self, address: u64, size: u64) -> bool {
        self.segment_at(address).is_some_and(|found| size <= found.address + found.size - address)
    }

    /// Collects the functions and variables, and returns the addresses of the kernel descriptors.
    fn read_symbols<'a>(
        &mut self,
        sections: &Sections<'a>,
        file: &'a [u8],
    ) -> Result<HashMap<&'a [u8], u64>, LoadError> {
        let table = sections.symbols(Le, file, elf::SHT_SYMTAB)?;
        let mut descriptors = HashMap::new();
        for entry in table.iter().filter(|entry| entry.is_definition(Le, table.strings())) {
            let name = table.symbol_name(Le, entry)?;
            let (address, size) = (entry.st_value(Le), entry.st_size(Le));
            let symbol = Symbol { name: String::from_utf8_lossy(name).into_owned(), address, size };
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
        self.functions.sort_by_key(|symbol| (symbol.address, symbol.size));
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
                self.relocations.push(Relocation { address, target, shift, size });
            }
        }
        Ok(())
    }

    fn read_kernel(&self, metadata: Metadata, address: u64) -> Result<Kernel, LoadError> {
        let name = metadata.name.clone();
        let invalid =
            |reason: &dyn std::fmt::Display| malformed(format!("kernel {name:?}: {reason}"));
        let bytes = self.bytes(address, KernelDescriptor::SIZE as u64);
        let bytes =
            bytes.and_then(|bytes| bytes.try_into().ok()).filter(|_| address.is_multiple_of(64));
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
            ("LDS size", metadata.group_segment_size, descriptor.group_segment_size),
            ("scratch size", metadata.private_segment_size, descriptor.private_segment_size),
            ("kernarg size", metadata.kernarg_size, descriptor.kernarg_size),
            ("wave size", metadata.wave_size, target.wave_size()),
        ];
        if let Some((what, noted, described)) = twice.iter().find(|(_, a, b)| a != b) {
            return Err(LoadError::Metadata(format!(
                "the {what} of {name:?} is {noted}, but {described} in its descriptor"
            )));
        }
        Ok(Kernel { name, target, descriptor, descriptor_address: address, entry, metadata })
    }
}

/// Checks that the file is a code object, and returns its version.
fn check_header(header: &Header) -> Result<u8, LoadError> {
    header.endian()?;
    if header.e_machine(Le) != elf::EM_AMDGPU || header.e_ident.os_abi.0 != OSABI_AMDGPU_HSA {
        return Err(unsupported("it is for another machine or runtime"));
    } else if header.e_type(Le) != elf::ET_DYN {
        return Err(unsupported("it is not linked (a relocatable object needs `ld.lld -shared`)"));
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
        let bytes =
            entry.data(Le, file).map_err(|()| malformed("a segment is outside the file"))?;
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
        segments.push(Segment { address, size, bytes: bytes.to_vec(), writable, executable });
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
                kernels.get_or_insert_with(Vec::new).extend(metadata::parse(note.desc())?);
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
