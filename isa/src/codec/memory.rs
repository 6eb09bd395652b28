//! Scalar memory, LDS, buffer, flat, global and scratch instructions.

use super::decode::Reader;
use super::layout::{FORMATS, Field, Layout, PREFETCH_LENGTH};
use super::operands::{Codes, FIRST_VGPR, LITERAL, in_bank, is_agpr, scalar_code};
use super::{Illegal, Words, bits, require};
use crate::table::{Encoding, Format};
use crate::{
    Access, Addressing, Banks, Cache, Class, Feature, Generation, Inst, Mods, OpInfo, Operand, Reg,
    Role, Target, Traits,
};

/// The bit of a table opcode that stands for the `lds` field.
pub(crate) const LDS_OPCODE_BIT: u16 = 0x100;
/// What GFX12 adds to the opcode of a typed buffer access.
const TYPED_OPCODE: u32 = 0x80;
/// The segments in the order of their numbers.
const SEGMENTS: [Format; 3] = [Format::Flat, Format::Scratch, Format::Global];
/// A base that is `off`, where there is no `null`.
const BASE_OFF: u32 = 0x7f;

// Scalar loads before GFX10: the offset field is an immediate, and the SGPR offset field is used.
const SMEM6_IMMEDIATE: u32 = 1 << 8;
const SMEM8_IMMEDIATE: u32 = 1 << 17;
const SMEM9_SCALAR_OFFSET: u32 = 1 << 14;

/// Whether the two data operands are encoded and written in the other order: `ds_cmpst`.
#[inline]
pub(crate) fn reverses_data(target: Target, info: &OpInfo) -> bool {
    info.is(Traits::COMPARE_STORE) && target.generation() < Generation::Gfx11
}

/// The field of each operand. Tied operands have none.
#[inline]
fn fields<'a>(
    target: Target,
    info: &OpInfo,
    layout: &'a Layout,
) -> impl Iterator<Item = (usize, Field)> + 'a {
    let address_field_holds_data =
        info.class == Class::Ds && info.operands.len() == 2 && info.access == Access::None;
    let mut data = usize::from(reverses_data(target, info));
    info.operands.iter().enumerate().filter_map(move |(index, operand)| {
        let field = match operand.role {
            Role::Result => layout.result,
            Role::Address => layout.address,
            Role::Base => layout.base,
            Role::Offset => layout.scalar_offset,
            Role::Data if address_field_holds_data => layout.address,
            Role::Data => {
                data ^= 1;
                layout.data[data ^ 1]
            }
            Role::Source | Role::Tied => return None,
        };
        Some((index, field))
    })
}

/// Whether the operation tells by `glc` that it returns a value.
#[inline]
fn is_optional_return(info: &OpInfo) -> bool {
    info.access == Access::Atomic && info.class != Class::Ds
}

/// The code of a flat, global or scratch base that is `off`.
#[inline]
fn absent_base(target: Target, class: Class, has_address: bool) -> u32 {
    match target.generation() {
        Generation::Gfx10 if class == Class::Scratch && !has_address => BASE_OFF,
        Generation::Gfx10 | Generation::Gfx11 | Generation::Gfx12 => scalar_code(target, Reg::NULL),
        _ if class == Class::Flat => 0,
        _ => BASE_OFF,
    }
}

/// Whether the target has the instruction's combination of address operands.
#[inline]
fn has_addressing_mode(target: Target, inst: &Inst, [address, base, offset]: [Operand; 3]) -> bool {
    let addressing = inst.mods.addressing;
    let has_address = !address.is_none();
    !base.reg().is_some_and(|base| base.is_null() || base.overlaps(Reg::EXEC))
        && match inst.info().class {
            Class::Buffer | Class::TypedBuffer => {
                has_address != addressing.is_empty() && addressing.0 <= Addressing::ADDR64.0
            }
            Class::Scratch if has_address != base.is_none() => target.has(if has_address {
                Feature::ScratchVgprPlusSgpr
            } else {
                Feature::ScratchOffsetOnly
            }),
            Class::Smem => {
                offset != Reg::NULL.into()
                    && (offset.is_none()
                        || inst.mods.offset == 0
                        || target.has(Feature::ScalarLoadOffsetPlusSgpr))
            }
            _ => true,
        }
}

#[inline]
fn offset_fits(target: Target, inst: &Inst) -> bool {
    let (info, offset) = (inst.info(), inst.mods.offset);
    let is_scalar_buffer = || {
        info.operands
            .iter()
            .any(|operand| operand.role == Role::Base && operand.dwords(target) == 4)
    };
    offset == 0
        || target.offset_range(info.class).contains(&offset)
            && info
                .operands
                .iter()
                .any(|operand| operand.role != Role::Result || info.class == Class::Ds)
            && (info.class != Class::Smem
                || (offset % 4 == 0 || target.generation() >= Generation::Gfx8)
                    && (!is_scalar_buffer() || offset > 0))
}

/// The cache bits that the operation takes, of those that its layout has.
#[inline]
fn allowed_cache_bits(target: Target, info: &OpInfo) -> Cache {
    match info.access {
        Access::Atomic if target.has(Feature::CacheScopeField) => Cache(!Cache::GLC.0),
        Access::Atomic => {
            Cache::SLC
                | Cache::SC1
                | if target.generation() == Generation::Gfx11 { Cache::DLC } else { Cache::NONE }
        }
        Access::Cache if info.class == Class::Global => Cache::SCOPE_SYS,
        Access::Cache if info.class == Class::Buffer && target.has(Feature::CacheScopeBits) => {
            Cache::SC0 | Cache::SC1
        }
        Access::Cache | Access::None => Cache::NONE,
        Access::Load | Access::Store | Access::LoadToLds => Cache(u8::MAX),
    }
}

/// Whether GFX12's temporal hint has no meaning, or none that LLVM can spell.
fn is_reserved_hint(target: Target, info: &OpInfo, cache: Cache, returns: bool) -> bool {
    target.has(Feature::CacheScopeField)
        && match (info.access, cache.0 & Cache::TH.0) {
            (Access::Load, 7) => true,
            (Access::Atomic, 2) => returns && cache.contains(Cache::SCOPE_SYS),
            (Access::Atomic, 4..) => returns,
            _ => false,
        }
}

/// Writes each bit of `flags` to its field, and returns those that have none.
#[inline]
fn put_flags(words: &mut [u32; 3], fields: &[Field], mut flags: u8) -> u32 {
    let mut lost = 0;
    for field in fields {
        if flags == 0 {
            break;
        }
        lost |= field.put(words, u32::from(flags & 1));
        flags >>= 1;
    }
    lost | u32::from(flags)
}

fn get_flags(words: &[u32; 3], fields: &[Field]) -> u8 {
    fields.iter().rev().fold(0, |flags, field| flags << 1 | field.get(words) as u8)
}

/// The field that holds [`Mods::control`]: a typed buffer's format, or a prefetch's length.
#[inline]
fn control_field(info: &OpInfo, layout: &Layout) -> Option<Field> {
    match info.class {
        Class::TypedBuffer => Some(layout.format),
        Class::Smem if info.access == Access::Cache && !info.operands.is_empty() => {
            Some(PREFETCH_LENGTH)
        }
        _ => None,
    }
}

pub(super) fn pack(
    target: Target,
    inst: &Inst,
    encoding: Encoding,
    codes: &Codes,
) -> Result<Words, Illegal> {
    let (info, mods) = (inst.info(), &inst.mods);
    let layout = Layout::of(target, encoding.format);
    let mut words = [layout.prefix << 26, 0, 0];

    let mut opcode = u32::from(encoding.opcode & !LDS_OPCODE_BIT);
    if layout.dwords == 3 && encoding.format == Format::Mtbuf {
        opcode |= TYPED_OPCODE;
    }
    let rest = layout.opcode.put(&mut words, opcode);
    layout.opcode_high.put(&mut words, rest);
    layout.lds.put(&mut words, u32::from(encoding.opcode & LDS_OPCODE_BIT != 0));
    let segment = SEGMENTS.iter().position(|&format| format == encoding.format);
    layout.segment.put(&mut words, segment.unwrap_or(0) as u32);

    let (mut address, mut base, mut offset) = (Operand::None, Operand::None, (Operand::None, 0));
    let mut data_banks = [false; 2];
    for (index, field) in fields(target, info, layout) {
        let (operand, expected, mut code) =
            (inst.operands[index], &info.operands[index], codes.code[index]);
        match expected.role {
            Role::Address => address = operand,
            Role::Offset => {
                require(
                    !field.exists() || code <= field.mask(),
                    Illegal::OperandKind(index as u8),
                )?;
                offset = (operand, code);
            }
            Role::Base => {
                base = operand;
                code >>= layout.base_shift;
            }
            _ if expected.banks.contains(Banks::AGPR) && !operand.is_none() => {
                data_banks[usize::from(is_agpr(operand))] = true
            }
            _ if info.class == Class::Smem => {
                let special =
                    operand.reg().is_some_and(|reg| reg == Reg::M0 || reg.overlaps(Reg::EXEC));
                require(!special, Illegal::OperandKind(index as u8))?;
            }
            _ => {}
        }
        field.put(&mut words, code);
    }
    require(data_banks != [true; 2], Illegal::MixedBanks)?;
    layout.agprs.put(&mut words, data_banks[1].into());
    require(has_addressing_mode(target, inst, [address, base, offset.0]), Illegal::Addressing)?;
    require(
        put_flags(&mut words, &layout.addressing, mods.addressing.0) == 0,
        Illegal::Addressing,
    )?;
    if segment.is_some() && base.is_none() {
        layout.base.put(&mut words, absent_base(target, info.class, !address.is_none()));
    }
    if info.class == Class::Scratch {
        layout.has_address.put(&mut words, (!address.is_none()).into());
    }

    let returns = is_optional_return(info) && !inst.operands[0].is_none();
    let lost_control = match control_field(info, layout) {
        Some(field) => field.put(&mut words, mods.control),
        // An untyped access has the default format.
        None => {
            layout.format.put(&mut words, 1);
            mods.control
        }
    };
    let legal = *mods
        == Mods {
            control: mods.control,
            cache: mods.cache,
            addressing: mods.addressing,
            ..Mods::offset(mods.offset)
        }
        && lost_control == 0
        && (mods.cache.is_empty()
            || allowed_cache_bits(target, info).contains(mods.cache)
                && !is_reserved_hint(target, info, mods.cache, returns))
        && put_flags(&mut words, &layout.cache, mods.cache.0 | u8::from(returns)) == 0;
    require(legal, Illegal::Modifier)?;

    require(offset_fits(target, inst), Illegal::Offset)?;
    layout.offset.put(&mut words, mods.offset as u32);
    let mut words = Words { words, len: layout.dwords };
    if info.class == Class::Smem
        && info.operands.last().is_some_and(|operand| operand.role == Role::Offset)
    {
        words = finish_scalar_offset(
            target,
            words,
            layout,
            offset.0.reg().map(|_| offset.1),
            mods.offset as u32,
        );
    }
    Ok(words)
}

/// Says, in the generation's own way, whether a scalar load's offset is an SGPR or an immediate.
#[inline]
fn finish_scalar_offset(
    target: Target,
    mut words: Words,
    layout: &Layout,
    sgpr: Option<u32>,
    bytes: u32,
) -> Words {
    let [low, high, _] = &mut words.words;
    match (target.generation(), sgpr) {
        (Generation::Gfx6 | Generation::Gfx7, Some(code)) => *low |= code,
        (Generation::Gfx6 | Generation::Gfx7, None) if bytes / 4 <= 0xff => {
            *low |= SMEM6_IMMEDIATE | (bytes / 4)
        }
        (Generation::Gfx6 | Generation::Gfx7, None) => {
            return Words::two(*low | LITERAL, bytes / 4);
        }
        (Generation::Gfx8, Some(code)) => *high |= code,
        (Generation::Gfx8 | Generation::Gfx9, None) => *low |= SMEM8_IMMEDIATE,
        (Generation::Gfx9, Some(_)) => *low |= SMEM8_IMMEDIATE | SMEM9_SCALAR_OFFSET,
        (_, Some(_)) => {}
        (_, None) => _ = layout.scalar_offset.put(&mut words.words, scalar_code(target, Reg::NULL)),
    }
    words
}

/// The inverse: the SGPR's code, and the immediate.
fn unpack_scalar_offset(reader: &mut Reader, layout: &Layout) -> (Option<u32>, i32) {
    let [low, high, _] = reader.words;
    let (sgpr, immediate) =
        (layout.scalar_offset.get(&reader.words), layout.offset.get_signed(&reader.words));
    match reader.target.generation() {
        Generation::Gfx6 | Generation::Gfx7 => match bits(low, 0, 9) {
            LITERAL => (None, reader.next_word().wrapping_mul(4) as i32),
            code @ ..SMEM6_IMMEDIATE => (Some(code), 0),
            dwords => (None, (dwords & 0xff) as i32 * 4),
        },
        Generation::Gfx8 if low & SMEM8_IMMEDIATE == 0 => (Some(bits(high, 0, 7)), 0),
        Generation::Gfx8 => (None, high as i32),
        // GFX9 still takes GFX8's way of giving an SGPR alone.
        Generation::Gfx9 if low & (SMEM8_IMMEDIATE | SMEM9_SCALAR_OFFSET) == 0 && high < 0x80 => {
            reader.ignored = [SMEM8_IMMEDIATE | SMEM9_SCALAR_OFFSET, u32::MAX, 0];
            (Some(high), 0)
        }
        Generation::Gfx9 => ((low & SMEM9_SCALAR_OFFSET != 0).then_some(sgpr), immediate),
        _ => ((sgpr != scalar_code(reader.target, Reg::NULL)).then_some(sgpr), immediate),
    }
}

/// The format and table opcode of a memory instruction, if `words` start one.
pub(super) fn identify(target: Target, words: &[u32; 3]) -> Option<(Format, u32)> {
    let (mut format, layout) = FORMATS
        .iter()
        .map(|&format| (format, Layout::of(target, format)))
        .find(|(_, layout)| {
        // The one-dword scalar load has a prefix of only five bits.
        words[0] >> 26 & !u32::from(layout.dwords == 1) == layout.prefix
    })?;
    let mut opcode =
        layout.opcode.get(words) + layout.opcode_high.get(words) * (layout.opcode.mask() + 1);
    if layout.lds.get(words) != 0 {
        opcode |= u32::from(LDS_OPCODE_BIT);
    }
    if format == Format::Flat {
        format = *SEGMENTS.get(layout.segment.get(words) as usize)?;
    } else if layout.dwords == 3 && opcode & !15 == TYPED_OPCODE {
        (format, opcode) = (Format::Mtbuf, opcode & 15);
    }
    Some((format, opcode))
}

pub(super) fn unpack(reader: &mut Reader, format: Format) {
    let (target, info, words) = (reader.target, reader.inst.info(), reader.words);
    let layout = Layout::of(target, format);
    reader.used = layout.dwords.into();

    let mods = &mut reader.inst.mods;
    mods.cache = Cache(get_flags(&words, &layout.cache));
    if reader.inst.op == crate::Op::buffer_wbl2 && !target.has(Feature::CacheScopeBits) {
        // LLVM sets the scope bits on gfx90a too, where they mean nothing.
        reader.ignored[0] |= 0b11 << 14;
        mods.cache = Cache::NONE;
    }
    mods.addressing = Addressing(get_flags(&words, &layout.addressing));
    mods.control = control_field(info, layout).map_or(0, |field| field.get(&words));
    let is_signed = *target.offset_range(info.class).start() < 0;
    mods.offset =
        if is_signed { layout.offset.get_signed(&words) } else { layout.offset.get(&words) as i32 };
    let has_result = !is_optional_return(info) || mods.cache.contains(Cache::GLC);
    if is_optional_return(info) {
        mods.cache = mods.cache.without(Cache::GLC);
    }

    let base = layout.base.get(&words) << layout.base_shift;
    let has_address = match info.class {
        Class::Buffer | Class::TypedBuffer => !mods.addressing.is_empty(),
        Class::Scratch if layout.has_address.exists() => layout.has_address.get(&words) != 0,
        Class::Scratch => base == absent_base(target, info.class, true),
        _ => true,
    };
    let base_is_optional = SEGMENTS.contains(&format);
    // A global address's width depends on the base, so that comes first.
    if let Some(index) = info.position(Role::Base)
        && !(base_is_optional && base == absent_base(target, info.class, has_address))
    {
        reader.set(index, base);
    }
    for (index, field) in fields(target, info, layout) {
        let code = field.get(&words);
        match info.operands[index].role {
            Role::Offset if info.class == Class::Smem => {
                let (sgpr, immediate) = unpack_scalar_offset(reader, layout);
                reader.inst.mods.offset = immediate;
                sgpr.into_iter().for_each(|code| reader.set(index, code));
            }
            Role::Base => {}
            Role::Address if !has_address => {}
            Role::Result if !has_result => {}
            _ if info.operands[index].banks.contains(Banks::SGPR) => reader.set(index, code),
            _ => {
                reader.set(index, FIRST_VGPR | code);
                let in_agprs = info.operands[index].banks.contains(Banks::AGPR)
                    && layout.agprs.get(&words) != 0;
                reader.inst.operands[index] = in_bank(reader.inst.operands[index], in_agprs);
            }
        }
    }
}
