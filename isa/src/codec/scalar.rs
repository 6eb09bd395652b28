//! SOP1, SOP2, SOPC, SOPK and SOPP.

use super::decode::Reader;
use super::operands::{Codes, LITERAL};
use super::{Illegal, Words, bits, require};
use crate::table::{Encoding, Format};
use crate::{Banks, Inst, Latency, Mods, Op, OpInfo, Operand, Reg, Role, Traits};

const SOP2: u32 = 0b10 << 30;
const SOPK: u32 = 0b1011 << 28;
const SOP1: u32 = 0x17d << 23;
const SOPC: u32 = 0x17e << 23;
const SOPP: u32 = 0x17f << 23;

/// The operands that go in the two source fields: not tied ones, nor a literal that is always there.
#[inline]
fn source_fields(info: &OpInfo) -> impl Iterator<Item = usize> {
    let operands = info.operands;
    (usize::from(info.num_results)..operands.len())
        .filter(|&i| operands[i].role != Role::Tied && operands[i].banks != Banks::LITERAL)
}

pub(super) fn pack(inst: &Inst, encoding: Encoding, codes: &Codes) -> Result<Words, Illegal> {
    let info = inst.info();
    let immediate = inst.mods.offset;
    require(inst.mods == Mods::offset(immediate), Illegal::Modifier)?;
    // In SOP1 and SOPC an immediate takes the place of the last source.
    let in_range = match encoding.format {
        _ if !info.is(Traits::IMMEDIATE) => immediate == 0,
        Format::Sop1 => u8::try_from(immediate).is_ok_and(|value| u32::from(value) != LITERAL),
        _ if matches!(inst.op, Op::s_set_gpr_idx_on | Op::s_set_gpr_idx_mode) => {
            (0..16).contains(&immediate)
        }
        _ if info.is(Traits::BRANCH) => i16::try_from(immediate).is_ok(),
        _ => (-0x8000..=0xffff).contains(&immediate),
    };
    require(in_range, Illegal::Offset)?;
    let immediate = u32::from(immediate as u16);

    if info.is(Traits::SIDE_EFFECT)
        && let [Operand::Reg(reg)] = *inst.sources()
    {
        // A wait could add a register to its count, but not on every generation.
        let is_barrier_id = info.latency == Latency::Barrier || inst.op == Op::s_get_barrier_state;
        let legal =
            if is_barrier_id { reg == Reg::M0 } else { reg.is_null() || !info.is(Traits::WAIT) };
        require(legal, Illegal::OperandKind(info.num_results))?;
    }

    let opcode = u32::from(encoding.opcode);
    let result = if info.num_results == 0 { 0 } else { codes.code[0] };
    let mut sources = source_fields(info).map(|index| codes.code[index]);
    let word = match encoding.format {
        Format::Sopp => SOPP | opcode << 16 | immediate,
        Format::Sopk => SOPK | opcode << 23 | sources.next().unwrap_or(result) << 16 | immediate,
        Format::Sop1 => SOP1 | result << 16 | opcode << 8 | sources.next().unwrap_or(immediate),
        format => {
            let sources = sources.next().unwrap_or(0) | sources.next().unwrap_or(immediate) << 8;
            sources
                | if format == Format::Sopc {
                    SOPC | opcode << 16
                } else {
                    SOP2 | opcode << 23 | result << 16
                }
        }
    };
    Ok(Words::one(word).and(codes.literal))
}

/// The format and opcode of a scalar instruction.
pub(super) fn identify(word: u32) -> (Format, u32) {
    match word >> 23 << 23 {
        SOPP => (Format::Sopp, bits(word, 16, 7)),
        SOPC => (Format::Sopc, bits(word, 16, 7)),
        SOP1 => (Format::Sop1, bits(word, 8, 8)),
        SOPK.. => (Format::Sopk, bits(word, 23, 5)),
        _ => (Format::Sop2, bits(word, 23, 7)),
    }
}

pub(super) fn unpack(reader: &mut Reader, format: Format) {
    let (info, word) = (reader.inst.info(), reader.words[0]);
    let register = bits(word, 16, 7);
    if info.num_results > 0 {
        reader.set(0, register);
    }
    let mut fields =
        if format == Format::Sopk { [register, 0] } else { [bits(word, 0, 8), bits(word, 8, 8)] }
            .into_iter();
    for (index, code) in source_fields(info).zip(&mut fields) {
        reader.set(index, code);
    }
    if info.is(Traits::IMMEDIATE) {
        reader.inst.mods.offset = match format {
            Format::Sop1 | Format::Sopc => fields.next().unwrap_or(0) as i32,
            _ if info.is(Traits::SIGNED_IMMEDIATE) => (word as i16).into(),
            _ => (word as u16).into(),
        };
    }
}
