//! The container: sections, segments and headers.

use object::LittleEndian;
use object::elf::{self, FileFlags, SectionFlags};
use object::write::elf::{
    Encoder, FileHeader, FileHeaderLayout, ProgramHeader, Rel, SectionHeader,
};
use smallvec::SmallVec;

use super::symbols::Symbols;
use crate::dwarf::DebugSection;
use crate::image::{Image, Part};
use crate::{Unit, metadata};

const OSABI_AMDGPU_HSA: elf::OsAbi = elf::OsAbi(64);

/// An ELF file that grows one section at a time. Its headers are filled in last.
pub(super) struct File {
    pub encoder: Encoder<LittleEndian>,
    pub bytes: Vec<u8>,
    pub sections: SmallVec<[SectionHeader; 16]>,
    section_names: Vec<u8>,
    loadable: bool,
    /// What is added to a file offset to give an address.
    pub shift: u64,
}

impl File {
    pub fn new(image: &Image, segments: u32) -> Self {
        let encoder = Encoder::new(LittleEndian, true, elf::EM_AMDGPU);
        let mut bytes = Vec::with_capacity(image.file_size() as usize + 3584);
        bytes.resize(
            (encoder.file_header_size() + u64::from(segments) * encoder.program_header_size())
                as usize,
            0,
        );
        let mut section_names = Vec::with_capacity(128);
        section_names.push(0);
        let sections = [SectionHeader::default()].into_iter().collect();
        Self { encoder, bytes, sections, section_names, loadable: segments > 0, shift: 0 }
    }

    pub fn header(&self, index: u32) -> &SectionHeader {
        &self.sections[index as usize]
    }

    pub fn next_index(&self) -> u32 {
        self.sections.len() as u32
    }

    fn align(&mut self, align: u64) -> u64 {
        self.bytes.resize(self.bytes.len().next_multiple_of(align as usize), 0);
        self.bytes.len() as u64
    }

    /// Appends the section that `write` fills, and returns its index.
    pub fn section(
        &mut self,
        name: &str,
        mut header: SectionHeader,
        write: impl FnOnce(&mut Vec<u8>),
    ) -> u32 {
        header.sh_name = self.section_names.len() as u32;
        self.section_names.extend_from_slice(name.as_bytes());
        self.section_names.push(0);
        header.sh_offset = self.align(header.sh_addralign);
        if self.loadable && header.sh_flags.0 & elf::SHF_ALLOC.0 != 0 {
            header.sh_addr = header.sh_offset + self.shift;
        }
        write(&mut self.bytes);
        header.sh_size += self.bytes.len() as u64 - header.sh_offset;
        self.sections.push(header);
        self.next_index() - 1
    }

    pub fn reserve(&mut self, name: &str, header: SectionHeader, size: u64) -> u32 {
        self.section(name, header, |out| out.resize(out.len() + size as usize, 0))
    }

    pub fn note(&mut self, unit: &Unit) -> u32 {
        self.section(".note", plain(elf::SHT_NOTE, elf::SHF_ALLOC, 4), |out| {
            metadata::write_note(unit, out)
        })
    }

    /// Makes room for a part of the image. Gives the null section if nothing is in it.
    pub fn part(&mut self, image: &Image, part: Part) -> u32 {
        let Some(extent) = image.extents[part as usize] else {
            return 0;
        };
        let flags = match part {
            Part::Text => elf::SHF_ALLOC | elf::SHF_EXECINSTR,
            Part::Constants => elf::SHF_ALLOC,
            Part::Data | Part::Zeros => elf::SHF_ALLOC | elf::SHF_WRITE,
        };
        if part == Part::Zeros {
            let header = SectionHeader {
                sh_size: extent.size,
                ..plain(elf::SHT_NOBITS, flags, extent.align)
            };
            return self.reserve(part.name(), header, 0);
        }
        self.reserve(part.name(), plain(elf::SHT_PROGBITS, flags, extent.align), extent.size)
    }

    pub fn debug(&mut self, section: &DebugSection) -> u32 {
        self.section(section.name, plain(elf::SHT_PROGBITS, SectionFlags(0), 1), |out| {
            out.extend_from_slice(&section.bytes)
        })
    }

    pub fn symbol_table(&mut self, symbols: &Symbols) -> u32 {
        let e = self.encoder;
        let header = e.symtab_section_header(self.next_index() + 1, symbols.locals as u32 + 1);
        let index = self.section(".symtab", header, |out| symbols.write(e, out, 0));
        self.section(".strtab", e.strtab_section_header(), |out| {
            out.extend_from_slice(&symbols.strings)
        });
        index
    }

    pub fn relocations(&mut self, section: u32, symtab: u32, list: &[Rel]) {
        if list.is_empty() {
            return;
        }
        let e = self.encoder;
        let name = &self.section_names[self.header(section).sh_name as usize..];
        let name = name.split(|&byte| byte == 0).next().unwrap_or_default();
        let name = format!(".rela{}", String::from_utf8_lossy(name));
        let header = SectionHeader {
            sh_link: symtab,
            sh_info: section,
            ..e.relocation_section_header(true)
        };
        self.section(&name, header, |out| {
            list.iter().for_each(|entry| e.relocation(out, true, entry))
        });
    }

    /// The segment from the start of section `first` to the end of section `last`.
    pub fn segment(
        &self,
        p_type: elf::ProgramType,
        p_flags: elf::ProgramFlags,
        first: u32,
        last: u32,
        p_align: u64,
    ) -> ProgramHeader {
        let (first, last) = (self.header(first), self.header(last));
        let p_memsz = last.sh_addr + last.sh_size - first.sh_addr;
        let zeros = if last.sh_type == elf::SHT_NOBITS { last.sh_size } else { 0 };
        ProgramHeader {
            p_type,
            p_flags,
            p_offset: first.sh_offset,
            p_vaddr: first.sh_addr,
            p_paddr: first.sh_addr,
            p_filesz: p_memsz - zeros,
            p_memsz,
            p_align,
        }
    }

    pub fn finish(
        mut self,
        unit: &Unit,
        e_type: elf::FileType,
        segments: &[ProgramHeader],
    ) -> Vec<u8> {
        let e = self.encoder;
        let shstrtab_index = self.section(".shstrtab", e.strtab_section_header(), |_| {});
        self.bytes.extend_from_slice(&self.section_names);
        self.sections[shstrtab_index as usize].sh_size = self.section_names.len() as u64;
        let layout = FileHeaderLayout {
            e_phoff: if segments.is_empty() { 0 } else { e.file_header_size() },
            segment_num: segments.len() as u32,
            e_shoff: self.align(8),
            section_num: self.next_index(),
            shstrtab_index,
        };
        for section in &self.sections {
            e.section_header(&mut self.bytes, section);
        }
        let header = FileHeader {
            os_abi: OSABI_AMDGPU_HSA,
            abi_version: unit.version as u8 - 2,
            e_type,
            e_machine: elf::EM_AMDGPU,
            e_entry: 0,
            e_flags: FileFlags(unit.target.elf_flags()),
        };
        // The encoder only appends, so the headers are written at the end and then moved.
        let end = self.bytes.len();
        e.file_header(&mut self.bytes, &header, &layout).expect("there are few segments");
        for segment in segments {
            e.program_header(&mut self.bytes, segment);
        }
        self.bytes.copy_within(end.., 0);
        self.bytes.truncate(end);
        self.bytes
    }
}

fn plain(sh_type: elf::SectionType, sh_flags: SectionFlags, sh_addralign: u64) -> SectionHeader {
    SectionHeader { sh_type, sh_flags, sh_addralign, ..SectionHeader::default() }
}
