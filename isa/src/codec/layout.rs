//! Where each generation puts the fields of its memory instructions.

use crate::table::Format;
use crate::{Family, Generation, Target};

/// Some bits of an instruction, within one dword.
#[derive(Clone, Copy)]
pub(super) struct Field {
    low: u8,
    width: u8,
}

/// `width` bits from bit `low` of the instruction.
const fn at(low: u8, width: u8) -> Field {
    Field { low, width }
}

const fn bit(low: u8) -> Field {
    at(low, 1)
}

/// A field that the layout lacks. It holds only zero.
const NO: Field = at(0, 0);

pub(super) const PREFETCH_LENGTH: Field = at(6, 5);

impl Field {
    #[inline]
    pub fn exists(self) -> bool {
        self.width != 0
    }

    #[inline]
    pub fn mask(self) -> u32 {
        (1 << self.width) - 1
    }

    #[inline]
    pub fn get(self, words: &[u32; 3]) -> u32 {
        words[usize::from(self.low / 32)] >> (self.low % 32) & self.mask()
    }

    #[inline]
    pub fn get_signed(self, words: &[u32; 3]) -> i32 {
        let unused = 32 - u32::from(self.width);
        (self.get(words) as i32).wrapping_shl(unused).wrapping_shr(unused)
    }

    /// Writes the bits of `value` that fit, and returns the others.
    #[inline]
    pub fn put(self, words: &mut [u32; 3], value: u32) -> u32 {
        words[usize::from(self.low / 32)] |= (value & self.mask()) << (self.low % 32);
        value >> self.width
    }
}

/// The fields of one format on one generation.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// The top six bits.
    pub prefix: u32,
    pub dwords: u8,
    pub opcode: Field,
    /// Opcode bits that lie apart from the rest.
    pub opcode_high: Field,
    pub lds: Field,
    /// Flat, scratch or global.
    pub segment: Field,
    pub result: Field,
    pub address: Field,
    /// Whether a scratch instruction has a vector address.
    pub has_address: Field,
    pub data: [Field; 2],
    pub base: Field,
    /// How many low bits of the base's code are left out.
    pub base_shift: u8,
    pub scalar_offset: Field,
    pub offset: Field,
    /// One field for each bit of [`Cache`](crate::Cache).
    pub cache: [Field; 5],
    /// One field for each bit of [`Addressing`](crate::Addressing).
    pub addressing: [Field; 3],
    /// Whether the result and data are AGPRs.
    pub agprs: Field,
    /// A typed buffer's format.
    pub format: Field,
}

const EMPTY: Layout = Layout {
    prefix: u32::MAX,
    dwords: 2,
    opcode: NO,
    opcode_high: NO,
    lds: NO,
    segment: NO,
    result: NO,
    address: NO,
    has_address: NO,
    data: [NO; 2],
    base: NO,
    base_shift: 0,
    scalar_offset: NO,
    offset: NO,
    cache: [NO; 5],
    addressing: [NO; 3],
    agprs: NO,
    format: NO,
};

const fn cache(glc: Field, slc: Field, dlc: Field, sc1: Field) -> [Field; 5] {
    [glc, slc, dlc, NO, sc1]
}

const fn hint_and_scope(hint: u8, scope: u8) -> [Field; 5] {
    [bit(hint), bit(hint + 1), bit(hint + 2), bit(scope), bit(scope + 1)]
}

const SMEM6: Layout = Layout {
    prefix: 0x30,
    dwords: 1,
    opcode: at(22, 5),
    result: at(15, 7),
    base: at(9, 6),
    base_shift: 1,
    ..EMPTY
};
const SMEM8: Layout = Layout {
    dwords: 2,
    opcode: at(18, 8),
    result: at(6, 7),
    base: at(0, 6),
    offset: at(32, 20),
    cache: cache(bit(16), NO, NO, NO),
    ..SMEM6
};
const SMEM9: Layout = Layout { offset: at(32, 21), scalar_offset: at(57, 7), ..SMEM8 };
const SMEM10: Layout = Layout { prefix: 0x3d, cache: cache(bit(16), NO, bit(14), NO), ..SMEM9 };
const SMEM11: Layout = Layout { cache: cache(bit(14), NO, bit(13), NO), ..SMEM10 };
const SMEM12: Layout = Layout {
    opcode: at(13, 6),
    offset: at(32, 24),
    cache: [bit(23), bit(24), NO, bit(21), bit(22)],
    ..SMEM10
};

const DS6: Layout = Layout {
    prefix: 0x36,
    opcode: at(18, 8),
    offset: at(0, 16),
    address: at(32, 8),
    data: [at(40, 8), at(48, 8)],
    result: at(56, 8),
    ..EMPTY
};
const DS8: Layout = Layout { opcode: at(17, 8), agprs: bit(25), ..DS6 };

const MUBUF6: Layout = Layout {
    prefix: 0x38,
    opcode: at(18, 7),
    lds: bit(16),
    offset: at(0, 12),
    address: at(32, 8),
    result: at(40, 8),
    data: [at(40, 8), NO],
    base: at(48, 5),
    base_shift: 2,
    scalar_offset: at(56, 8),
    cache: cache(bit(14), bit(54), NO, NO),
    addressing: [bit(12), bit(13), bit(15)],
    ..EMPTY
};
const MUBUF8: Layout = Layout {
    cache: cache(bit(14), bit(17), NO, NO),
    addressing: [bit(12), bit(13), NO],
    agprs: bit(55),
    ..MUBUF6
};
const MUBUF94: Layout = Layout { cache: cache(bit(14), bit(17), NO, bit(15)), ..MUBUF8 };
const MUBUF10: Layout =
    Layout { opcode: at(18, 8), cache: cache(bit(14), bit(54), bit(15), NO), agprs: NO, ..MUBUF8 };
const MUBUF11: Layout = Layout {
    lds: NO,
    cache: cache(bit(14), bit(12), bit(13), NO),
    addressing: [bit(54), bit(55), NO],
    ..MUBUF10
};
/// On GFX12 a typed access is an untyped one with a higher opcode.
const BUFFER12: Layout = Layout {
    prefix: 0x31,
    dwords: 3,
    opcode: at(14, 8),
    scalar_offset: at(0, 7),
    result: at(32, 8),
    data: [at(32, 8), NO],
    base: at(41, 7),
    cache: hint_and_scope(52, 50),
    format: at(55, 7),
    addressing: [bit(62), bit(63), NO],
    address: at(64, 8),
    offset: at(72, 24),
    ..EMPTY
};

const fn typed(untyped: Layout, opcode: Field) -> Layout {
    Layout { prefix: 0x3a, opcode, lds: NO, format: at(19, 7), ..untyped }
}

const MTBUF6: Layout = typed(MUBUF6, at(16, 3));
const MTBUF8: Layout = Layout { cache: MUBUF6.cache, ..typed(MUBUF8, at(15, 4)) };
const MTBUF94: Layout = Layout { cache: cache(bit(14), bit(54), NO, bit(53)), ..MTBUF8 };
const MTBUF10: Layout = Layout { opcode_high: bit(53), ..typed(MUBUF10, at(16, 3)) };
const MTBUF11: Layout = typed(MUBUF11, at(15, 4));

const FLAT7: Layout = Layout {
    prefix: 0x37,
    opcode: at(18, 7),
    address: at(32, 8),
    data: [at(40, 8), NO],
    result: at(56, 8),
    cache: cache(bit(16), bit(17), NO, NO),
    ..EMPTY
};
const FLAT9: Layout = Layout {
    offset: at(0, 13),
    lds: bit(13),
    segment: at(14, 2),
    base: at(48, 7),
    agprs: bit(55),
    ..FLAT7
};
const FLAT94: Layout =
    Layout { lds: NO, has_address: bit(13), cache: cache(bit(16), bit(17), NO, bit(25)), ..FLAT9 };
const FLAT10: Layout =
    Layout { offset: at(0, 12), cache: cache(bit(16), bit(17), bit(12), NO), agprs: NO, ..FLAT9 };
const FLAT11: Layout = Layout {
    lds: NO,
    segment: at(16, 2),
    has_address: bit(55),
    cache: cache(bit(14), bit(15), bit(13), NO),
    agprs: NO,
    ..FLAT9
};
const FLAT12: Layout = Layout {
    prefix: 0x3b,
    dwords: 3,
    opcode: at(14, 8),
    segment: at(24, 2),
    base: at(0, 7),
    result: at(32, 8),
    has_address: bit(49),
    cache: hint_and_scope(52, 50),
    data: [at(55, 8), NO],
    address: at(64, 8),
    offset: at(72, 24),
    ..EMPTY
};

/// The formats in the order of a row of `LAYOUTS`.
pub(super) const FORMATS: [Format; 5] =
    [Format::Smem, Format::Ds, Format::Mubuf, Format::Mtbuf, Format::Flat];

static LAYOUTS: [[Layout; 5]; 8] = [
    [SMEM6, DS6, MUBUF6, MTBUF6, EMPTY],
    [SMEM6, DS6, MUBUF6, MTBUF6, FLAT7],
    [SMEM8, DS8, MUBUF8, MTBUF8, FLAT7],
    [SMEM9, DS8, MUBUF8, MTBUF8, FLAT9],
    [SMEM10, DS6, MUBUF10, MTBUF10, FLAT10],
    [SMEM11, DS6, MUBUF11, MTBUF11, FLAT11],
    [SMEM12, DS6, BUFFER12, BUFFER12, FLAT12],
    [SMEM9, DS8, MUBUF94, MTBUF94, FLAT94],
];

impl Layout {
    #[inline]
    pub fn of(target: Target, format: Format) -> &'static Layout {
        let row = match target.family() {
            Family::Gfx94 | Family::Gfx942 | Family::Gfx950 => LAYOUTS.len() - 1,
            _ => target.generation() as usize - Generation::Gfx6 as usize,
        };
        let column = FORMATS.iter().position(|&other| other == format);
        &LAYOUTS[row][column.unwrap_or(FORMATS.len() - 1)]
    }
}
