//! The symbol table and its strings.

use object::LittleEndian;
use object::elf::{self, SymbolInfo, SymbolOther};
use object::write::elf::{Encoder, Sym};

use crate::image::{DESCRIPTOR_SIZE, Image, Part};
use crate::{Content, Unit};

#[derive(Clone, Copy)]
pub(super) enum Defines {
    Item(usize),
    Descriptor(usize),
    Section,
}

pub(super) struct Symbol {
    pub defines: Defines,
    name_length: usize,
    entry: Sym,
}

/// The symbol table, locals first, and its strings, exported ones first.
pub(super) struct Symbols {
    pub list: Vec<Symbol>,
    pub locals: usize,
    pub strings: Vec<u8>,
    pub exported_strings: usize,
}

impl Symbols {
    pub fn new(unit: &Unit) -> Self {
        let mut strings = Vec::with_capacity(64);
        strings.push(0);
        let mut symbols = Self { list: Vec::new(), locals: 0, strings, exported_strings: 0 };
        symbols.add_all(unit, true);
        let exported = symbols.list.len();
        symbols.exported_strings = symbols.strings.len();
        symbols.add_all(unit, false);
        symbols.locals = symbols.list.len() - exported;
        symbols.list.rotate_left(exported);
        symbols
    }

    fn add_all(&mut self, unit: &Unit, global: bool) {
        for (index, item) in
            unit.items.iter().enumerate().filter(|(_, item)| item.is_global() == global)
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
        name.iter().for_each(|piece| self.strings.extend_from_slice(piece.as_bytes()));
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
        self.list.push(Symbol { defines, name_length, entry });
    }

    pub fn prepend_sections(&mut self, sections: impl Iterator<Item = u32>) {
        let before = self.list.len();
        let symbol = |index| Symbol {
            defines: Defines::Section,
            name_length: 0,
            entry: section_symbol(Some(index)),
        };
        self.list.splice(..0, sections.map(symbol));
        self.locals += self.list.len() - before;
    }

    pub fn name(&self, symbol: &Symbol) -> &[u8] {
        &self.strings[symbol.entry.st_name as usize..][..symbol.name_length]
    }

    /// Gives each symbol its section and value, once each part of the image has an index and a base.
    pub fn place(&mut self, image: &Image, sections: [u32; 4], bases: [u64; 4]) {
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

    pub fn write(&self, encoder: Encoder<LittleEndian>, out: &mut Vec<u8>, first: usize) {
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
