//! Writes a code object: loadable as it is, or relocatable for a linker.

use cranelift_entity::EntityRef;
use object::LittleEndian;
use object::elf::{self, FileFlags, RelocationType, SectionFlags, SymbolInfo, SymbolOther};
use object::write::elf::{
    Encoder, FileHeader, FileHeaderLayout, ProgramHeader, Rel, SectionHeader, Sym,
};
use smallvec::SmallVec;
use wavelift_isa::descriptor::KernelDescriptor;

use crate::dwarf::{self, DebugSection};
use crate::image::{DESCRIPTOR_SIZE, Image, Part};
use crate::{Content, EmitError, Unit, metadata};

const OSABI_AMDGPU_HSA: elf::OsAbi = elf::OsAbi(64);
const R_AMDGPU_ABS64: RelocationType = RelocationType(3);
const R_AMDGPU_REL64: RelocationType = RelocationType(5);
const R_AMDGPU_ABS32: RelocationType = RelocationType(6);
const R_AMDGPU_REL32_LO: RelocationType = RelocationType(10);
const R_AMDGPU_REL32_HI: RelocationType = RelocationType(11);
const ENTRY_OFFSET_FIELD: u64 = KernelDescriptor::ENTRY_OFFSET_AT as u64;
/// Each segment starts on a page of its own, as a linker would have it.
const PAGE: u64 = 0x1000;
const SEGMENTS: u32 = 6;

/// A finished code object.
pub struct Object {
    /// The ELF file.
    pub bytes: Vec<u8>,
    /// The address of each item of the unit; in a relocatable object, its offset in its section.
    pub addresses: Vec<u64>,
}

/// Writes a code object that the runtime loads as it is.
pub fn loadable(unit: &Unit) -> Result<Object, EmitError> {
    if let Some(item) = unit
        .items
        .iter()
        .find(|item| matches!(item.content, Content::Import))
    {
        return Err(EmitError::Undefined(item.name.to_owned()));
    }
    let image = Image::new(unit)?;
    let mut symbols = Symbols::new(unit);
    let mut file = File::new(&image, SEGMENTS);
    let e = file.encoder;
    let note = file.note(unit);

    let exported = symbols.list.len() - symbols.locals;
    let dynsym = file.reserve(
        ".dynsym",
        e.dynsym_section_header(file.next_index() + 2, 1),
        (exported as u64 + 1) * e.sym_size(),
    );
    let hash = file.section(".hash", e.hash_section_header(dynsym), |out| {
        let globals = &symbols.list[symbols.locals..];
        let hash = |index: u32| {
            Some(elf::hash(
                symbols.name(&globals[index.checked_sub(1)? as usize]),
            ))
        };
        e.hash_table(out, exported as u32 + 1, exported as u32 + 1, hash);
    });
    let dynstr = file.section(".dynstr", e.dynstr_section_header(), |out| {
        out.extend_from_slice(&symbols.strings[..symbols.exported_strings]);
    });
    let rodata = file.part(&image, Part::Constants);
    file.shift += PAGE;
    let text = file.part(&image, Part::Text);
    file.shift += PAGE;
    let tags = [
        (elf::DT_SYMTAB, file.header(dynsym).sh_addr),
        (elf::DT_SYMENT, e.sym_size()),
        (elf::DT_STRTAB, file.header(dynstr).sh_addr),
        (elf::DT_STRSZ, file.header(dynstr).sh_size),
        (elf::DT_HASH, file.header(hash).sh_addr),
        (elf::DT_NULL, 0),
    ];
    let dynamic = file.section(".dynamic", e.dynamic_section_header(dynstr), |out| {
        for (tag, value) in tags {
            e.dynamic(out, tag, value)
                .expect("64-bit entries hold any value");
        }
    });
    let data = file.part(&image, Part::Data);
    let zeros = file.part(&image, Part::Zeros);
    let sections = [text, rodata, data, zeros];
    let bases = sections.map(|section| file.header(section).sh_addr);
    image.write(
        unit,
        &mut file.bytes,
        sections.map(|index| file.sections[index as usize].sh_offset),
        Some(bases),
    );

    let addresses: Vec<u64> = (0..unit.items.len())
        .map(|item| image.address(item, bases))
        .collect();
    for debug in dwarf::sections(unit, &image, bases[Part::Text as usize]) {
        file.debug(&debug);
    }
    symbols.place(&image, sections, bases);
    let mut table = Vec::with_capacity(file.header(dynsym).sh_size as usize);
    symbols.write(e, &mut table, symbols.locals);
    let at = file.header(dynsym).sh_offset as usize;
    file.bytes[at..][..table.len()].copy_from_slice(&table);
    file.symbol_table(&symbols);

    let last_writable = [zeros, data, dynamic]
        .into_iter()
        .find(|&index| index != 0)
        .unwrap_or(dynamic);
    let table_size = u64::from(SEGMENTS) * e.program_header_size();
    let read_only = file.segment(elf::PT_LOAD, elf::PF_R, 0, rodata.max(dynstr), PAGE);
    let segments = [
        ProgramHeader {
            p_type: elf::PT_PHDR,
            p_offset: e.file_header_size(),
            p_vaddr: e.file_header_size(),
            p_paddr: e.file_header_size(),
            p_filesz: table_size,
            p_memsz: table_size,
            p_align: 8,
            p_flags: elf::PF_R,
        },
        read_only,
        file.segment(elf::PT_LOAD, elf::PF_R | elf::PF_X, text, text, PAGE),
        file.segment(
            elf::PT_LOAD,
            elf::PF_R | elf::PF_W,
            dynamic,
            last_writable,
            PAGE,
        ),
        file.segment(elf::PT_DYNAMIC, elf::PF_R | elf::PF_W, dynamic, dynamic, 8),
        file.segment(elf::PT_NOTE, elf::PF_R, note, note, 4),
    ];
    Ok(Object {
        bytes: file.finish(unit, elf::ET_DYN, &segments),
        addresses,
    })
}

/// Writes an object for `ld.lld`, which may import symbols.
pub fn relocatable(unit: &Unit) -> Result<Object, EmitError> {
    let image = Image::new(unit)?;
    let mut symbols = Symbols::new(unit);
    let mut file = File::new(&image, 0);
    file.note(unit);
    let sections = Part::ALL.map(|part| file.part(&image, part));
    image.write(
        unit,
        &mut file.bytes,
        sections.map(|index| file.sections[index as usize].sh_offset),
        None,
    );
    symbols.place(&image, sections, [0; 4]);

    let debug = dwarf::sections(unit, &image, 0);
    let debug_indices: Vec<u32> = debug.iter().map(|section| file.debug(section)).collect();
    // The section symbols come first: `.text` is symbol 1, and the debug sections follow.
    symbols.prepend_sections(sections[..1].iter().chain(&debug_indices).copied());
    let mut numbers = vec![0; unit.items.len()];
    for (symbol, number) in symbols.list.iter().zip(1..) {
        if let Defines::Item(item) = symbol.defines {
            numbers[item] = number;
        }
    }
    let symtab = file.symbol_table(&symbols);

    let (mut in_text, mut in_constants) = (Vec::new(), Vec::new());
    for (index, item) in unit.items.iter().enumerate() {
        let Content::Function(function) = &item.content else {
            continue;
        };
        in_text.extend(function.code.references.iter().map(|reference| Rel {
            r_offset: image.places[index].offset + u64::from(reference.offset),
            r_sym: numbers[reference.symbol.index()],
            r_type: if reference.high {
                R_AMDGPU_REL32_HI
            } else {
                R_AMDGPU_REL32_LO
            },
            r_addend: reference.addend.into(),
        }));
        if function.kernel.is_some() {
            in_constants.push(Rel {
                r_offset: image.places[index].descriptor + ENTRY_OFFSET_FIELD,
                r_sym: numbers[index],
                r_type: R_AMDGPU_REL64,
                r_addend: ENTRY_OFFSET_FIELD as i64,
            });
        }
    }
    file.relocations(sections[Part::Text as usize], symtab, &in_text);
    file.relocations(sections[Part::Constants as usize], symtab, &in_constants);
    for (section, &index) in debug.iter().zip(&debug_indices) {
        let list = section.fixups.iter().map(|fixup| Rel {
            r_offset: fixup.at,
            r_sym: fixup.section.map_or(1, |section| 2 + section),
            r_type: if fixup.section.is_some() {
                R_AMDGPU_ABS32
            } else {
                R_AMDGPU_ABS64
            },
            r_addend: fixup.addend as i64,
        });
        file.relocations(index, symtab, &list.collect::<Vec<_>>());
    }
    let addresses = image.places.iter().map(|place| place.offset).collect();
    Ok(Object {
        bytes: file.finish(unit, elf::ET_REL, &[]),
        addresses,
    })
}

/// An ELF file that grows one section at a time. Its headers are filled in last.
struct File {
    encoder: Encoder<LittleEndian>,
    bytes: Vec<u8>,
    sections: SmallVec<[SectionHeader; 16]>,
    section_names: Vec<u8>,
    loadable: bool,
    /// What is added to a file offset to give an address.
    shift: u64,
}

impl File {
    fn new(image: &Image, segments: u32) -> Self {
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
        Self {
            encoder,
            bytes,
            sections,
            section_names,
            loadable: segments > 0,
            shift: 0,
        }
    }

    fn header(&self, index: u32) -> &SectionHeader {
        &self.sections[index as usize]
    }

    fn next_index(&self) -> u32 {
        self.sections.len() as u32
    }

    fn align(&mut self, align: u64) -> u64 {
        self.bytes
            .resize(self.bytes.len().next_multiple_of(align as usize), 0);
        self.bytes.len() as u64
    }

    /// Appends the section that `write` fills, and returns its index.
    fn section(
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

    fn reserve(&mut self, name: &str, header: SectionHeader, size: u64) -> u32 {
        self.section(name, header, |out| out.resize(out.len() + size as usize, 0))
    }

    fn note(&mut self, unit: &Unit) -> u32 {
        self.section(".note", plain(elf::SHT_NOTE, elf::SHF_ALLOC, 4), |out| {
            metadata::write_note(unit, out)
        })
    }

    /// Makes room for a part of the image. Gives the null section if nothing is in it.
    fn part(&mut self, image: &Image, part: Part) -> u32 {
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
        self.reserve(
            part.name(),
            plain(elf::SHT_PROGBITS, flags, extent.align),
            extent.size,
        )
    }

    fn debug(&mut self, section: &DebugSection) -> u32 {
        self.section(
            section.name,
            plain(elf::SHT_PROGBITS, SectionFlags(0), 1),
            |out| out.extend_from_slice(&section.bytes),
        )
    }

    fn symbol_table(&mut self, symbols: &Symbols) -> u32 {
        let e = self.encoder;
        let header = e.symtab_section_header(self.next_index() + 1, symbols.locals as u32 + 1);
        let index = self.section(".symtab", header, |out| symbols.write(e, out, 0));
        self.section(".strtab", e.strtab_section_header(), |out| {
            out.extend_from_slice(&symbols.strings)
        });
        index
    }

    fn relocations(&mut self, section: u32, symtab: u32, list: &[Rel]) {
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
    fn segment(
        &self,
        p_type: elf::ProgramType,
        p_flags: elf::ProgramFlags,
        first: u32,
        last: u32,
        p_align: u64,
    ) -> ProgramHeader {
        let (first, last) = (self.header(first), self.header(last));
        let p_memsz = last.sh_addr + last.sh_size - first.sh_addr;
        let zeros = if last.sh_type == elf::SHT_NOBITS {
            last.sh_size
        } else {
            0
        };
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

    fn finish(mut self, unit: &Unit, e_type: elf::FileType, segments: &[ProgramHeader]) -> Vec<u8> {
        let e = self.encoder;
        let shstrtab_index = self.section(".shstrtab", e.strtab_section_header(), |_| {});
        self.bytes.extend_from_slice(&self.section_names);
        self.sections[shstrtab_index as usize].sh_size = self.section_names.len() as u64;
        let layout = FileHeaderLayout {
            e_phoff: if segments.is_empty() {
                0
            } else {
                e.file_header_size()
            },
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
        e.file_header(&mut self.bytes, &header, &layout)
            .expect("there are few segments");
        for segment in segments {
            e.program_header(&mut self.bytes, segment);
        }
        self.bytes.copy_within(end.., 0);
        self.bytes.truncate(end);
        self.bytes
    }
}

fn plain(sh_type: elf::SectionType, sh_flags: SectionFlags, sh_addralign: u64) -> SectionHeader {
    SectionHeader {
        sh_type,
        sh_flags,
        sh_addralign,
        ..SectionHeader::default()
    }
}

#[derive(Clone, Copy)]
enum Defines {
    Item(usize),
    Descriptor(usize),
    Section,
}

struct Symbol {
    defines: Defines,
    name_length: usize,
    entry: Sym,
}

/// The symbol table, locals first, and its strings, exported ones first.
struct Symbols {
    list: Vec<Symbol>,
    locals: usize,
    strings: Vec<u8>,
    exported_strings: usize,
}

impl Symbols {
    fn new(unit: &Unit) -> Self {
        let mut strings = Vec::with_capacity(64);
        strings.push(0);
        let mut symbols = Self {
            list: Vec::new(),
            locals: 0,
            strings,
            exported_strings: 0,
        };
        symbols.add_all(unit, true);
        let exported = symbols.list.len();
        symbols.exported_strings = symbols.strings.len();
        symbols.add_all(unit, false);
        symbols.locals = symbols.list.len() - exported;
        symbols.list.rotate_left(exported);
        symbols
    }

    fn add_all(&mut self, unit: &Unit, global: bool) {
        for (index, item) in unit
            .items
            .iter()
            .enumerate()
            .filter(|(_, item)| item.is_global() == global)
        {
            let (kind, size) = match &item.content {
                Content::Absent => continue,
                Content::Import => (elf::STT_NOTYPE, 0),
                Content::Data(data) => (elf::STT_OBJECT, data.size),
                Content::Function(function) => (elf::STT_FUNC, function.code.bytes.len() as u64),
            };
            self.add(Defines::Item(index), [item.name, ""], global, kind, size);
            if item.kernel().is_some() {
                self.add(
                    Defines::Descriptor(index),
                    [item.name, ".kd"],
                    global,
                    elf::STT_OBJECT,
                    DESCRIPTOR_SIZE,
                );
            }
        }
    }

    fn add(
        &mut self,
        defines: Defines,
        name: [&str; 2],
        global: bool,
        kind: elf::SymbolType,
        st_size: u64,
    ) {
        let st_name = self.strings.len();
        name.iter()
            .for_each(|piece| self.strings.extend_from_slice(piece.as_bytes()));
        let name_length = self.strings.len() - st_name;
        self.strings.push(0);
        // A protected symbol cannot be interposed, so a linker accepts PC-relative references.
        let (bind, visibility) = if global {
            (elf::STB_GLOBAL, elf::STV_PROTECTED)
        } else {
            (elf::STB_LOCAL, elf::STV_DEFAULT)
        };
        let entry = Sym {
            st_name: st_name as u32,
            st_info: SymbolInfo::new(bind, kind),
            st_other: SymbolOther(0).with_visibility(visibility),
            st_size,
            ..section_symbol(None)
        };
        self.list.push(Symbol {
            defines,
            name_length,
            entry,
        });
    }

    fn prepend_sections(&mut self, sections: impl Iterator<Item = u32>) {
        let before = self.list.len();
        let symbol = |index| Symbol {
            defines: Defines::Section,
            name_length: 0,
            entry: section_symbol(Some(index)),
        };
        self.list.splice(..0, sections.map(symbol));
        self.locals += self.list.len() - before;
    }

    fn name(&self, symbol: &Symbol) -> &[u8] {
        &self.strings[symbol.entry.st_name as usize..][..symbol.name_length]
    }

    /// Gives each symbol its section and value, once each part of the image has an index and a base.
    fn place(&mut self, image: &Image, sections: [u32; 4], bases: [u64; 4]) {
        for Symbol { defines, entry, .. } in &mut self.list {
            let (part, offset) = match *defines {
                Defines::Item(item) => (image.places[item].part, image.places[item].offset),
                Defines::Descriptor(item) => (Some(Part::Constants), image.places[item].descriptor),
                Defines::Section => continue,
            };
            if let Some(part) = part {
                entry.section = Some(sections[part as usize]);
                entry.st_value = bases[part as usize] + offset;
            }
        }
    }

    fn write(&self, encoder: Encoder<LittleEndian>, out: &mut Vec<u8>, first: usize) {
        encoder.null_symbol(out);
        for symbol in &self.list[first..] {
            encoder.symbol(out, &symbol.entry);
        }
    }
}

fn section_symbol(section: Option<u32>) -> Sym {
    Sym {
        section,
        st_name: 0,
        st_info: SymbolInfo::new(elf::STB_LOCAL, elf::STT_SECTION),
        st_other: SymbolOther(0),
        st_shndx: elf::SHN_UNDEF,
        st_value: 0,
        st_size: 0,
    }
}
