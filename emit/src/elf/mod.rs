//! Writes a code object: loadable as it is, or relocatable for a linker.

mod file;
mod symbols;

use cranelift_entity::EntityRef;
use object::elf::{self, RelocationType};
use object::write::elf::{ProgramHeader, Rel};
use wavelift_isa::descriptor::KernelDescriptor;

use crate::image::{Image, Part};
use crate::{Content, EmitError, Unit, dwarf};
use file::File;
use symbols::{Defines, Symbols};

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
    if let Some(item) = unit.items.iter().find(|item| matches!(item.content, Content::Import)) {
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
        let hash =
            |index: u32| Some(elf::hash(symbols.name(&globals[index.checked_sub(1)? as usize])));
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
            e.dynamic(out, tag, value).expect("64-bit entries hold any value");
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

    let addresses: Vec<u64> =
        (0..unit.items.len()).map(|item| image.address(item, bases)).collect();
    for debug in dwarf::sections(unit, &image, bases[Part::Text as usize]) {
        file.debug(&debug);
    }
    symbols.place(&image, sections, bases);
    let mut table = Vec::with_capacity(file.header(dynsym).sh_size as usize);
    symbols.write(e, &mut table, symbols.locals);
    let at = file.header(dynsym).sh_offset as usize;
    file.bytes[at..][..table.len()].copy_from_slice(&table);
    file.symbol_table(&symbols);

    let last_writable =
        [zeros, data, dynamic].into_iter().find(|&index| index != 0).unwrap_or(dynamic);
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
        file.segment(elf::PT_LOAD, elf::PF_R | elf::PF_W, dynamic, last_writable, PAGE),
        file.segment(elf::PT_DYNAMIC, elf::PF_R | elf::PF_W, dynamic, dynamic, 8),
        file.segment(elf::PT_NOTE, elf::PF_R, note, note, 4),
    ];
    Ok(Object { bytes: file.finish(unit, elf::ET_DYN, &segments), addresses })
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
            r_type: if reference.high { R_AMDGPU_REL32_HI } else { R_AMDGPU_REL32_LO },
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
            r_type: if fixup.section.is_some() { R_AMDGPU_ABS32 } else { R_AMDGPU_ABS64 },
            r_addend: fixup.addend as i64,
        });
        file.relocations(index, symtab, &list.collect::<Vec<_>>());
    }
    let addresses = image.places.iter().map(|place| place.offset).collect();
    Ok(Object { bytes: file.finish(unit, elf::ET_REL, &[]), addresses })
}
