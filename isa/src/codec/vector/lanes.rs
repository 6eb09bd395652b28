//! The extra dword of DPP and SDWA, which picks lanes or bytes of the sources.

use super::rules::encoded_sources;
use crate::codec::decode::Reader;
use crate::codec::operands::FIRST_VGPR;
use crate::codec::{Illegal, bits, require};
use crate::{Dpp, Feature, Form, Inst, Mods, Op, Sdwa, Target, Traits, Type};

// Codes in the place of the first source, which then moves to an extra dword.
const DPP8: u32 = 0xe9;
const DPP8_FETCH_INACTIVE: u32 = 0xea;
pub(super) const SDWA: u32 = 0xf9;
const DPP: u32 = 0xfa;

/// The bits of a DPP dword that hold `neg` and `abs` instead of controls.
const DPP_MODIFIERS: u32 = 15 << 20;

/// Whether the target has the DPP pattern `ctrl`.
fn has_dpp_pattern(target: Target, ctrl: u16, wide: bool) -> bool {
    match ctrl {
        0x150..0x160 => target.has(Feature::DppRowShare) || target.has(Feature::DppRowNewBroadcast),
        _ if wide => false,
        0..0x100 | Dpp::ROW_MIRROR | Dpp::ROW_HALF_MIRROR => true,
        0x100..0x130 => !ctrl.is_multiple_of(16),
        Dpp::WAVE_SHL1
        | Dpp::WAVE_ROL1
        | Dpp::WAVE_SHR1
        | Dpp::WAVE_ROR1
        | Dpp::ROW_BCAST15
        | Dpp::ROW_BCAST31 => target.has(Feature::DppBroadcast),
        0x160..0x170 => target.has(Feature::DppRowShare),
        _ => false,
    }
}

/// The code in the first source's place, and the extra dword less that source.
#[inline(never)]
pub(super) fn pack_dpp(target: Target, inst: &Inst, form: Form) -> Result<(u32, u32), Illegal> {
    let (info, mods) = (inst.info(), &inst.mods);
    let first = usize::from(info.num_results);
    require(inst.operands[first].is_vgpr(), Illegal::OperandKind(first as u8))?;
    if encoded_sources(info).len() > 1 && !inst.operands[first + 1].is_vgpr() {
        require(
            target.has(Feature::DppScalarSource1) && !info.is(Traits::PACKED | Traits::MIX),
            Illegal::OperandKind(first as u8 + 1),
        )?;
    }
    if matches!(form, Form::Dpp8 | Form::Vop3Dpp8) {
        require(mods.control < 2 * Mods::DPP8_FETCH_INACTIVE, Illegal::Modifier)?;
        return Ok((DPP8 + (mods.control >> 24), mods.control << 8));
    }
    let dpp = mods.dpp();
    let wide = info
        .operands
        .iter()
        .any(|operand| operand.ty != Type::LaneMask && operand.dwords(target) > 1);
    let legal = dpp.pack() == mods.control && has_dpp_pattern(target, dpp.ctrl, wide);
    require(legal && (!dpp.fetch_inactive || target.has(Feature::DppRowShare)), Illegal::Modifier)?;
    let modifiers = |source: u8| u32::from(mods.neg >> source & 1 | (mods.abs >> source & 1) << 1);
    let modifiers = if form == Form::Dpp { modifiers(0) | modifiers(1) << 2 } else { 0 };
    Ok((DPP, mods.control << 8 | modifiers << 20))
}

/// Whether SDWA can choose a part of the result register.
pub(crate) fn has_result_select(op: Op) -> bool {
    use Op::*;
    !op.info().is(Traits::COMPARE)
        && !matches!(op, v_cvt_f32_fp8 | v_cvt_f32_bf8 | v_cvt_pk_f32_fp8 | v_cvt_pk_f32_bf8)
}

/// The code in the first source's place, and the SDWA dword less that source.
#[inline(never)]
pub(super) fn pack_sdwa(target: Target, inst: &Inst, code: &[u32]) -> Result<(u32, u32), Illegal> {
    let (info, mods, sdwa) = (inst.info(), &inst.mods, inst.mods.sdwa());
    let takes_scalars = target.has(Feature::SdwaScalar);
    let whole_result = sdwa.dst_sel == Sdwa::DWORD && sdwa.dst_unused == Sdwa::PAD;
    let accumulates = encoded_sources(info).end < info.operands.len();
    let legal = sdwa.pack() == mods.control
        && sdwa.dst_sel <= Sdwa::DWORD
        && sdwa.dst_unused <= Sdwa::PRESERVE;
    require(
        legal && mods.op_sel == 0 && (whole_result || !accumulates && has_result_select(inst.op)),
        Illegal::Modifier,
    )?;

    let converts_8_bit_floats = !has_result_select(inst.op) && !info.is(Traits::COMPARE);
    require(
        !converts_8_bit_floats || !sdwa.sext[0] && !mods.clamp && mods.omod == 0,
        Illegal::Modifier,
    )?;

    let mut word = u32::from(mods.clamp) << 13 | u32::from(mods.omod) << 14;
    let mut masks = info
        .operands
        .iter()
        .zip(inst.operands)
        .filter(|(expected, _)| expected.ty == Type::LaneMask);
    let masks_are_vcc =
        masks.all(|(_, operand)| operand.reg().is_none_or(|reg| reg == target.vcc()));
    if !info.is(Traits::COMPARE) {
        word |= (mods.control & 0x1f) << 8;
    }
    if !masks_are_vcc {
        require(takes_scalars && info.is(Traits::COMPARE), Illegal::NeedsLongerForm)?;
        word |= (0x80 | code[0]) << 8;
    }

    let mut sources = encoded_sources(info);
    for source in 0..2 {
        let (select, sext) = (sdwa.src_sel[source], sdwa.sext[source]);
        let Some(index) = sources.next() else {
            require(select == Sdwa::DWORD && !sext, Illegal::Modifier)?;
            continue;
        };
        let is_float = target.capabilities(inst.op).0 >> source & 1 != 0;
        require(
            select <= Sdwa::DWORD && !(sext && (is_float || inst.operands[index].is_constant())),
            Illegal::Modifier,
        )?;
        let is_scalar = code[index] < FIRST_VGPR;
        require(takes_scalars || !is_scalar, Illegal::OperandKind(index as u8))?;
        let fields = select
            | u8::from(sext) << 3
            | (mods.neg >> source & 1) << 4
            | (mods.abs >> source & 1) << 5
            | u8::from(is_scalar) << 7;
        word |= u32::from(fields) << (16 + 8 * source);
    }
    Ok((SDWA, word))
}

/// Reads the DPP dword if `code` announces one, and returns the code of the first source.
pub(super) fn unpack_dpp(reader: &mut Reader, code: u32, is_short: bool) -> u32 {
    if !matches!(code, DPP | DPP8 | DPP8_FETCH_INACTIVE) {
        return code;
    }
    let word = reader.next_word();
    let inst = &mut reader.inst;
    if code == DPP {
        inst.form = if is_short { Form::Dpp } else { Form::Vop3Dpp };
        inst.mods.control = (word & !DPP_MODIFIERS) >> 8;
        if is_short {
            inst.mods.neg = (bits(word, 20, 1) | bits(word, 22, 1) << 1) as u8;
            inst.mods.abs = (bits(word, 21, 1) | bits(word, 23, 1) << 1) as u8;
        }
    } else {
        inst.form = if is_short { Form::Dpp8 } else { Form::Vop3Dpp8 };
        inst.mods.control = word >> 8 | (code - DPP8) << 24;
    }
    FIRST_VGPR | word & 0xff
}

/// Reads the SDWA dword, and corrects the codes of the result and the two sources by it.
pub(super) fn unpack_sdwa(reader: &mut Reader, result: &mut u32, sources: &mut [u32; 2]) {
    let word = reader.next_word();
    let (info, mods) = (reader.inst.info(), &mut reader.inst.mods);
    reader.inst.form = Form::Sdwa;
    let mut sdwa = Sdwa::WHOLE;
    if !info.is(Traits::COMPARE) {
        (sdwa.dst_sel, sdwa.dst_unused) = (bits(word, 8, 3) as u8, bits(word, 11, 2) as u8);
    }
    if !info.is(Traits::COMPARE) || !reader.target.has(Feature::SdwaScalar) {
        (mods.clamp, mods.omod) = (bits(word, 13, 1) != 0, bits(word, 14, 2) as u8);
    } else if bits(word, 15, 1) != 0 {
        *result = bits(word, 8, 7);
    }
    sources[0] = FIRST_VGPR | word & 0xff;
    for (source, code) in sources.iter_mut().enumerate().take(encoded_sources(info).len()) {
        let fields = (word >> (16 + 8 * source)) as u8;
        (sdwa.src_sel[source], sdwa.sext[source]) = (fields & 7, fields & 8 != 0);
        mods.neg |= (fields >> 4 & 1) << source;
        mods.abs |= (fields >> 5 & 1) << source;
        if fields >> 7 != 0 {
            *code &= 0xff;
        }
    }
    mods.control = sdwa.pack();
}
