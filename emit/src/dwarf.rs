//! DWARF 4 line tables, and the one compile unit that holds them.

use crate::image::Image;
use crate::{Content, Source, Unit};

const VERSION: u16 = 4;
const ADDRESS_SIZE: u8 = 8;
/// Positions in the list that [`sections`] gives.
const ABBREV: u32 = 0;
const LINE: u32 = 1;

#[rustfmt::skip]
const ABBREVIATIONS: &[u8] = &[
    1, 0x11, 1, // DW_TAG_compile_unit, with children
    0x25, 0x08, // DW_AT_producer, DW_FORM_string
    0x03, 0x08, // DW_AT_name, DW_FORM_string
    0x10, 0x17, // DW_AT_stmt_list, DW_FORM_sec_offset
    0x11, 0x01, // DW_AT_low_pc, DW_FORM_addr
    0x12, 0x06, // DW_AT_high_pc, DW_FORM_data4
    0, 0,
    2, 0x2e, 0, // DW_TAG_subprogram, without children
    0x03, 0x08, // DW_AT_name, DW_FORM_string
    0x11, 0x01, // DW_AT_low_pc, DW_FORM_addr
    0x12, 0x06, // DW_AT_high_pc, DW_FORM_data4
    0, 0,
    0,
];

const DW_LNS_COPY: u8 = 1;
const DW_LNS_ADVANCE_PC: u8 = 2;
const DW_LNS_ADVANCE_LINE: u8 = 3;
const DW_LNE_END_SEQUENCE: [u8; 3] = [0, 1, 1];
const DW_LNE_SET_ADDRESS: [u8; 3] = [0, 1 + ADDRESS_SIZE, 2];

/// A field that a linker must adjust.
pub(crate) struct Fixup {
    pub at: u64,
    /// The debug section whose 32-bit offset it is; without one, it is an address in the text.
    pub section: Option<u32>,
    pub addend: u64,
}

pub(crate) struct DebugSection {
    pub name: &'static str,
    pub bytes: Vec<u8>,
    pub fixups: Vec<Fixup>,
}

/// The debug sections for text at address `base`, if the unit wants any.
pub(crate) fn sections(unit: &Unit, image: &Image, base: u64) -> Vec<DebugSection> {
    let Some(source) = unit.source.filter(|_| unit.line_tables) else {
        return Vec::new();
    };
    let abbrev =
        DebugSection { name: ".debug_abbrev", bytes: ABBREVIATIONS.to_vec(), fixups: Vec::new() };
    vec![abbrev, lines(unit, source, image, base), info(unit, source, image, base)]
}

fn info(unit: &Unit, source: &dyn Source, image: &Image, base: u64) -> DebugSection {
    let mut out = DebugSection::start(".debug_info");
    out.section_offset(ABBREV);
    out.bytes.extend([ADDRESS_SIZE, 1]);
    out.string(concat!("wavelift ", env!("CARGO_PKG_VERSION")));
    out.string(source.file_name());
    out.section_offset(LINE);
    out.address(base, 0);
    out.bytes.extend((image.code_size as u32).to_le_bytes());
    for (item, place) in unit.items.iter().zip(&image.places) {
        let Content::Function(function) = &item.content else {
            continue;
        };
        out.bytes.push(2);
        out.string(item.name);
        out.address(base, place.offset);
        out.bytes.extend((function.code.bytes.len() as u32).to_le_bytes());
    }
    out.bytes.push(0);
    out.patch_length(0);
    out
}

fn lines(unit: &Unit, source: &dyn Source, image: &Image, base: u64) -> DebugSection {
    let mut out = DebugSection::start(".debug_line");
    let header_length = out.bytes.len();
    out.bytes.extend([0; 4]);
    // Byte addresses, one operation each, all statements; no special opcodes are used.
    out.bytes.extend([1, 1, 1, 0, 1]);
    // The first special opcode, the operand counts of the standard ones, and no directories.
    out.bytes.extend([13, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1, 0]);
    out.string(source.file_name());
    // The file's directory, time and size, and the end of the files.
    out.bytes.extend([0; 4]);
    out.patch_length(header_length);
    for (item, place) in unit.items.iter().zip(&image.places) {
        let Content::Function(function) = &item.content else {
            continue;
        };
        out.bytes.extend(DW_LNE_SET_ADDRESS);
        out.address(base, place.offset);
        let (mut offset, mut line) = (0, 1);
        let located = function.code.locations.iter();
        let rows = located.filter_map(|&(at, loc)| Some((at, source.line(loc)?)));
        for (row, (at, new_line)) in rows.enumerate() {
            // The prologue has no location of its own, and takes the first.
            let at = if row == 0 { 0 } else { at };
            out.advance(DW_LNS_ADVANCE_PC, i64::from(at - offset));
            out.advance(DW_LNS_ADVANCE_LINE, i64::from(new_line) - i64::from(line));
            out.bytes.push(DW_LNS_COPY);
            (offset, line) = (at, new_line);
        }
        out.advance(DW_LNS_ADVANCE_PC, function.code.bytes.len() as i64 - i64::from(offset));
        out.bytes.extend(DW_LNE_END_SEQUENCE);
    }
    out.patch_length(0);
    out
}

impl DebugSection {
    /// A section that starts with a unit's length and version.
    fn start(name: &'static str) -> Self {
        let bytes = [&[0; 4][..], &VERSION.to_le_bytes()].concat();
        Self { name, bytes, fixups: Vec::new() }
    }

    /// Stores, in the four bytes at `at`, how many follow them.
    fn patch_length(&mut self, at: usize) {
        let length = (self.bytes.len() - at - 4) as u32;
        self.bytes[at..][..4].copy_from_slice(&length.to_le_bytes());
    }

    fn string(&mut self, text: &str) {
        self.bytes.extend(text.bytes().filter(|&byte| byte != 0).chain([0]));
    }

    fn section_offset(&mut self, section: u32) {
        self.fixups.push(Fixup { at: self.bytes.len() as u64, section: Some(section), addend: 0 });
        self.bytes.extend([0; 4]);
    }

    fn address(&mut self, base: u64, offset: u64) {
        self.fixups.push(Fixup { at: self.bytes.len() as u64, section: None, addend: offset });
        self.bytes.extend((base + offset).to_le_bytes());
    }

    /// An opcode and a signed LEB128, which for an amount that is not negative reads the same unsigned.
    fn advance(&mut self, opcode: u8, mut amount: i64) {
        self.bytes.push(opcode);
        while !(-64..64).contains(&amount) {
            self.bytes.push(amount as u8 | 0x80);
            amount >>= 7;
        }
        self.bytes.push(amount as u8 & 0x7f);
    }
}
