//! Decoding vector instructions.

use super::lanes::{SDWA, unpack_dpp, unpack_sdwa};
use super::rules::{encoded_sources, has_carry_out, is_half, second_short_source};
use super::{HIGH_HALF, VOP1, VOPC, vop3_prefix, vop3_shifts, vop3p_prefix};
use crate::codec::bits;
use crate::codec::decode::Reader;
use crate::codec::operands::{FIRST_VGPR, in_bank, scalar_code};
use crate::table::Format;
use crate::{Banks, Feature, Form, Matrix, OpInfo, Reg, Target, Traits, Type};

/// The format and opcode of a vector instruction, if `word` starts one.
pub(in crate::codec) fn identify(target: Target, word: u32) -> Option<(Format, u32)> {
    let opcode_shift = vop3_shifts(target).0;
    Some(match word >> 25 << 25 {
        VOP1 => (Format::Vop1, bits(word, 9, 8)),
        VOPC => (Format::Vopc, bits(word, 17, 8)),
        ..VOPC => (Format::Vop2, word >> 25),
        _ if target.has(Feature::PackedMath) && word >> 23 << 23 == vop3p_prefix(target) => {
            (Format::Vop3p, bits(word, 16, 7))
        }
        _ if word >> 26 << 26 == vop3_prefix(target) => {
            (Format::Vop3, bits(word, opcode_shift, 26 - opcode_shift))
        }
        _ => return None,
    })
}

/// The code of an operand whose field has only eight bits.
#[inline]
fn narrow_code(info: &OpInfo, index: usize, field: u32) -> u32 {
    let is_vector = info.operands[index].banks.intersects(Banks::VGPR | Banks::AGPR);
    field & 0xff | if is_vector { FIRST_VGPR } else { 0 }
}

pub(in crate::codec) fn unpack_short(reader: &mut Reader) {
    let (target, op, word) = (reader.target, reader.inst.op, reader.words[0]);
    let info = op.info();
    let (first, second) = (encoded_sources(info).next(), second_short_source(info));
    let vcc = scalar_code(target, Reg::VCC);
    reader.inst.form = Form::Short;
    let Some(first) = first else { return };

    let mut result = if info.is(Traits::COMPARE) { vcc } else { narrow_code(info, 0, word >> 17) };
    let mut sources =
        [bits(word, 0, 9), second.map_or(0, |index| narrow_code(info, index, word >> 9))];
    if sources[0] == SDWA {
        unpack_sdwa(reader, &mut result, &mut sources);
    } else {
        sources[0] = unpack_dpp(reader, sources[0], true);
    }
    for (index, mut code) in [(0, result), (first, sources[0])]
        .into_iter()
        .chain(second.map(|index| (index, sources[1])))
    {
        if code >= FIRST_VGPR | HIGH_HALF
            && target.has(Feature::True16)
            && let Some(bit) = is_half(op, index)
        {
            reader.inst.mods.op_sel |= bit;
            code &= !HIGH_HALF;
        }
        reader.set(index, code);
    }
    for index in (1..info.operands.len()).filter(|&index| info.operands[index].ty == Type::LaneMask)
    {
        reader.set(index, vcc);
    }
}

pub(in crate::codec) fn unpack_long(reader: &mut Reader, format: Format) {
    let (target, info) = (reader.target, reader.inst.info());
    let (low, high) = (reader.words[0], reader.next_word());
    let field = |word, low, width| bits(word, low, width) as u8;
    let mods = &mut reader.inst.mods;
    if info.is(Traits::MFMA) {
        mods.control =
            Matrix { cbsz: field(low, 8, 3), abid: field(low, 11, 4), blgp: field(high, 29, 3) }
                .pack();
    } else {
        let clamp_shift = vop3_shifts(target).1;
        mods.neg = field(high, 29, 3);
        if !has_carry_out(info) {
            mods.abs = field(low, 8, 3);
            mods.op_sel = field(low, 11, clamp_shift - 11);
        }
        mods.clamp = field(low, clamp_shift, 1) != 0 && (!has_carry_out(info) || clamp_shift == 15);
        if format == Format::Vop3p {
            let meaningful = if info.is(Traits::PACKED | Traits::MIX) {
                target.op_sel_mask(reader.inst.op)
            } else {
                0
            };
            let op_sel_hi = field(high, 27, 2) | mods.op_sel >> 3 << 2;
            mods.op_sel_hi = op_sel_hi & meaningful | mods.op_sel_hi & !meaningful;
            mods.op_sel &= 7;
            // Assemblers differ in the bit for a third source that is not there.
            reader.ignored[0] |= u32::from(meaningful >> 2 == 0) << 14;
        } else {
            mods.omod = field(high, 27, 2);
        }
        if info.is(Traits::TRUTH_TABLE) {
            mods.control = (mods.neg | mods.abs << 3 | mods.omod << 6).into();
            (mods.neg, mods.abs, mods.omod) = (0, 0, 0);
        }
    }

    if info.num_results > 0 {
        reader.set(0, narrow_code(info, 0, low));
        if reader.inst.operands[0].is_none() {
            reader.ignored[0] |= 0xff;
        }
    }
    if has_carry_out(info) {
        reader.set(1, bits(low, 8, 7));
    }
    let sources = encoded_sources(info);
    reader.ignored[1] |= (1 << 27) - (1 << (9 * sources.len()));
    for (index, shift) in sources.zip([0, 9, 18]) {
        let code = bits(high, shift, 9);
        let code = if shift == 0 { unpack_dpp(reader, code, false) } else { code };
        reader.set(index, code);
    }
    if info.is(Traits::MFMA) {
        let accumulator = bits(low, 15, 1) != 0 || !target.has(Feature::UnifiedVgprFile);
        let banks = [
            accumulator,
            bits(high, 27, 1) != 0,
            bits(high, 28, 1) != 0,
            accumulator && !info.is(Traits::SPARSE),
        ];
        for (operand, is_agpr) in reader.inst.operands.iter_mut().zip(banks) {
            *operand = in_bank(*operand, is_agpr);
        }
    }
}
