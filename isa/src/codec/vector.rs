//! VOP1, VOP2, VOPC, VOP3 and VOP3P, with DPP and SDWA.

use super::decode::Reader;
use super::operands::{Codes, FIRST_VGPR, in_bank, is_agpr, scalar_code};
use super::{Illegal, Words, bits, require};
use crate::table::{Encoding, Format};
use crate::{
    Bank, Banks, Capabilities, Dpp, Feature, Form, Generation, Implicit, Inst, Latency, Matrix,
    Mods, Op, OpInfo, Operand, Reg, Role, Sdwa, Target, Traits, Type,
};
use std::ops::Range;

const VOP1: u32 = 0x3f << 25;
const VOPC: u32 = 0x3e << 25;

// Codes in the place of the first source, which then moves to an extra dword.
const DPP8: u32 = 0xe9;
const DPP8_FETCH_INACTIVE: u32 = 0xea;
const SDWA: u32 = 0xf9;
const DPP: u32 = 0xfa;

/// In a short form, the bit of a 16-bit operand's code that chooses the high half.
const HIGH_HALF: u32 = 0x80;
/// The bits of a DPP dword that hold `neg` and `abs` instead of controls.
const DPP_MODIFIERS: u32 = 15 << 20;

/// The operands that have a source field. A tied source has none, except in the swaps.
#[inline]
pub(crate) fn encoded_sources(info: &OpInfo) -> Range<usize> {
    let tied = info
        .operands
        .last()
        .is_some_and(|operand| operand.role == Role::Tied);
    usize::from(info.num_results)..info.operands.len() - usize::from(tied)
}

/// Whether the second result is a lane mask, which in VOP3 takes the place of `abs` and `op_sel`.
#[inline]
fn has_carry_out(info: &OpInfo) -> bool {
    info.num_results == 2 && info.operands[1].ty == Type::LaneMask
}

/// Whether operand `index` is half a register, and if so which bit of `op_sel` chooses the half.
#[inline]
pub(crate) fn is_half(op: Op, index: usize) -> Option<u8> {
    let info = op.info();
    let reads_two_bytes = matches!(
        (op, index),
        (Op::v_cvt_pk_f32_fp8 | Op::v_cvt_pk_f32_bf8, 1)
            | (Op::v_alignbit_b32 | Op::v_alignbyte_b32, 3)
    );
    let bit = index
        .checked_sub(info.num_results.into())
        .map_or(Mods::RESULT_HIGH, |source| 1 << source);
    (info.operands[index].ty.is_16_bit() || reads_two_bytes).then_some(bit)
}

/// The form that is really used: `Short` and `Vop3` stand for each other where only one exists.
#[inline]
pub(crate) fn resolved_form(form: Form, capabilities: Capabilities) -> Form {
    match form {
        Form::Short if !capabilities.contains(Capabilities::SHORT) => Form::Vop3,
        Form::Vop3 if !capabilities.contains(Capabilities::VOP3) => Form::Short,
        _ => form,
    }
}

/// The operand in VOP2's and VOPC's second source field: `v_fmamk`'s literal has no field.
#[inline]
pub(super) fn second_short_source(info: &OpInfo) -> Option<usize> {
    let sources = encoded_sources(info);
    let index = sources.start + 1;
    (index < sources.end).then(|| index + usize::from(info.operands[index].banks == Banks::LITERAL))
}

/// Whether the operands, and all modifiers but `neg` and `abs`, fit VOP1, VOP2 or VOPC.
#[inline]
pub(crate) fn fits_short_form(target: Target, inst: &Inst) -> bool {
    let (info, mods) = (inst.info(), &inst.mods);
    let second_fits = |index: usize| {
        inst.operands[index].is_vgpr() || !info.operands[index].banks.contains(Banks::VGPR)
    };
    if mods.clamp || mods.omod != 0 || !second_short_source(info).is_none_or(second_fits) {
        return false;
    }
    let mut halves = 0;
    for (index, (operand, expected)) in inst.operands.iter().zip(info.operands).enumerate() {
        let Operand::Reg(reg) = *operand else {
            continue;
        };
        if expected.ty == Type::LaneMask && reg != target.vcc() {
            return false;
        }
        if reg.is_vgpr()
            && target.has(Feature::True16)
            && let Some(bit) = is_half(inst.op, index)
        {
            if u32::from(reg.index()) >= HIGH_HALF {
                return false;
            }
            halves |= bit;
        }
    }
    mods.op_sel == 0
        || mods.op_sel & !halves == 0 && target.capabilities(inst.op).contains(Capabilities::HALVES)
}

/// The distinct scalar values that vector instructions read.
#[derive(Default)]
pub(super) struct ConstantBus {
    values: [Operand; 3],
    count: usize,
}

impl ConstantBus {
    #[inline]
    pub fn read(&mut self, operand: Operand) {
        let is_carried = match operand {
            Operand::Reg(reg) => reg.is_scalar() && !reg.is_null(),
            _ => matches!(operand, Operand::Literal(_)),
        };
        if is_carried
            && self.count < self.values.len()
            && !self.values[..self.count].contains(&operand)
        {
            self.values[self.count] = operand;
            self.count += 1;
        }
    }

    #[inline]
    pub fn check(&self, limit: u32) -> Result<(), Illegal> {
        require(self.count <= limit as usize, Illegal::ConstantBus)
    }
}

#[inline]
fn check_constant_bus(target: Target, inst: &Inst, literal: u32) -> Result<(), Illegal> {
    let mut bus = ConstantBus::default();
    let mut sources = inst.sources();
    if inst.op == Op::v_writelane_b32 && sources[1] == Reg::M0.into() {
        // M0 has a path of its own to the lane selector.
        sources = &sources[..1];
    }
    for (&source, expected) in sources.iter().zip(inst.info().sources()) {
        // A literal that is read at two widths is two values.
        let is_wide_literal = matches!(source, Operand::Literal(_)) && expected.dwords(target) > 1;
        bus.read(if is_wide_literal {
            Operand::Literal(!literal)
        } else {
            source
        });
    }
    let implicit = inst.info().implicit_reads;
    if implicit.intersects(Implicit::VCC | Implicit::M0) {
        bus.read(
            if implicit.contains(Implicit::VCC) {
                Reg::VCC
            } else {
                Reg::M0
            }
            .into(),
        );
    }
    bus.check(target.constant_bus_limit(inst.op))
}

/// LLVM's syntax cannot put `neg` or `abs` on an `f64` literal. They belong in the literal's own bits.
fn modifies_double_literal(inst: &Inst) -> bool {
    let modified = inst.mods.neg | inst.mods.abs;
    let mut sources = inst.sources().iter().zip(inst.info().sources()).enumerate();
    modified != 0
        && sources.any(|(index, (operand, expected))| {
            modified >> index & 1 != 0
                && expected.ty == Type::F64
                && matches!(operand, Operand::Literal(_))
        })
}

/// Checks the modifiers that mean the same in every form.
#[inline]
fn check_modifiers(
    target: Target,
    inst: &Inst,
    encoding: Encoding,
    form: Form,
) -> Result<(), Illegal> {
    let (info, mods, capabilities) = (inst.info(), &inst.mods, encoding.capabilities);
    let sdwa = form == Form::Sdwa;
    // SDWA saturates any result, even where VOP3 cannot.
    let can_clamp = if sdwa {
        !info.is(Traits::COMPARE) || !target.has(Feature::SdwaScalar)
    } else {
        capabilities.contains(Capabilities::CLAMP)
    };
    let can_scale = capabilities.contains(Capabilities::OMOD)
        && (!sdwa || target.has(Feature::SdwaScalar) && info.operands[0].ty.is_float());
    let op_sel = if capabilities.contains(Capabilities::VOP3) {
        encoding.op_sel
    } else {
        0xf
    };
    let op_sel_hi = if info.is(Traits::PACKED) {
        !encoding.op_sel & Mods::plain(inst.op).op_sel_hi
    } else {
        0
    };
    let has_control = sdwa || form.is_dpp() || info.is(Traits::MFMA | Traits::TRUTH_TABLE);
    let legal = (mods.neg | mods.abs) & !(capabilities.0 as u8 & 7) == 0
        && (mods.abs == 0
            || !has_carry_out(info) && (!info.is(Traits::WMMA) || info.operands[0].ty.is_float()))
        && !modifies_double_literal(inst)
        && (inst.op != Op::v_cndmask_b16
            || (0..2).all(|source| {
                mods.op_sel >> source & 1 == 0 || inst.operands[1 + source].is_vgpr()
            }))
        && mods.op_sel & !op_sel == 0
        && mods.op_sel_hi
            & !(if info.is(Traits::PACKED | Traits::MIX) {
                encoding.op_sel
            } else {
                0
            })
            == op_sel_hi
        && (!mods.clamp || can_clamp)
        && mods.omod <= if can_scale { 3 } else { 0 }
        && (mods.control == 0 || has_control)
        && mods.offset == 0
        && mods.cache.is_empty()
        && mods.addressing.is_empty();
    require(legal, Illegal::Modifier)
}

pub(super) fn pack(
    target: Target,
    inst: &Inst,
    encoding: Encoding,
    codes: &Codes,
) -> Result<Words, Illegal> {
    let form = resolved_form(inst.form, encoding.capabilities);
    let has = |capability| encoding.capabilities.contains(capability);
    let exists = match form {
        Form::Short | Form::Vop3 => true,
        Form::Dpp => has(Capabilities::DPP),
        Form::Dpp8 => has(Capabilities::DPP) && target.has(Feature::Dpp8),
        Form::Vop3Dpp | Form::Vop3Dpp8 => has(Capabilities::VOP3_DPP),
        Form::Sdwa => has(Capabilities::SDWA),
        Form::DualX | Form::DualY => false,
    };
    require(exists, Illegal::Form)?;
    if inst.mods != Mods::default() || encoding.format == Format::Vop3p {
        check_modifiers(target, inst, encoding, form)?;
    }
    check_constant_bus(target, inst, codes.literal.unwrap_or(0))?;

    let info = inst.info();
    let first = usize::from(info.num_results);
    if let Operand::Reg(result) = inst.operands[0]
        && result.bank() == Bank::Special
        && !info.is(Traits::COMPARE)
    {
        let forbidden = if info.latency == Latency::ScalarTrans {
            result.overlaps(Reg::EXEC)
        } else {
            result == Reg::M0
        };
        require(!forbidden, Illegal::OperandKind(0))?;
    }
    let mut code = codes.code;
    let is_short = matches!(form, Form::Short | Form::Dpp | Form::Dpp8);
    if is_short {
        let modifiers_fit = form == Form::Dpp || inst.mods.neg | inst.mods.abs == 0;
        require(
            modifiers_fit && fits_short_form(target, inst),
            Illegal::NeedsLongerForm,
        )?;
        if inst.mods.op_sel != 0 {
            for (index, code) in code.iter_mut().enumerate().take(info.operands.len()) {
                if is_half(inst.op, index).is_some_and(|bit| inst.mods.op_sel & bit != 0) {
                    *code |= HIGH_HALF;
                }
            }
        }
    }

    let mut extra = codes.literal;
    if form != Form::Short {
        require(
            extra.is_none() || form == Form::Vop3 && target.has(Feature::Vop3Literal),
            Illegal::Literal,
        )?;
        if form != Form::Vop3 {
            let (marker, word) = if form == Form::Sdwa {
                pack_sdwa(target, inst, &code)?
            } else {
                pack_dpp(target, inst, form)?
            };
            extra = Some(word | code[first] & 0xff);
            code[first] = marker;
        }
    }

    let words = if is_short || form == Form::Sdwa {
        let opcode = u32::from(encoding.opcode);
        let result = code[0] & 0xff;
        let second = second_short_source(info).map_or(0, |index| code[index] & 0xff);
        Words::one(
            code[first]
                | match encoding.format {
                    Format::Vop1 => VOP1 | result << 17 | opcode << 9,
                    Format::Vopc => VOPC | opcode << 17 | second << 9,
                    _ => opcode << 25 | result << 17 | second << 9,
                },
        )
    } else {
        let sources = code[encoded_sources(info)]
            .iter()
            .rev()
            .fold(0, |fields, code| fields << 9 | code);
        if encoding.format == Format::Vop3p {
            pack_vop3p(target, inst, encoding, code[0] & 0xff, sources)?
        } else {
            pack_vop3(target, inst, encoding, &code, sources)?
        }
    };
    Ok(words.and(extra))
}

/// The VOP3 opcode of an operation.
pub(super) fn long_opcode(target: Target, encoding: Encoding) -> u32 {
    u32::from(encoding.opcode)
        + match (encoding.format, target.generation()) {
            (Format::Vop2, _) => 0x100,
            (Format::Vop1, Generation::Gfx8 | Generation::Gfx9) => 0x140,
            (Format::Vop1, _) => 0x180,
            _ => 0,
        }
}

#[inline]
fn vop3_prefix(target: Target) -> u32 {
    if target.generation() >= Generation::Gfx10 {
        0x35 << 26
    } else {
        0x34 << 26
    }
}

#[inline]
fn vop3p_prefix(target: Target) -> u32 {
    if target.generation() >= Generation::Gfx10 {
        0xcc << 24
    } else {
        0x1a7 << 23
    }
}

/// Where VOP3 has its opcode and `clamp`.
#[inline]
fn vop3_shifts(target: Target) -> (u32, u32) {
    if target.generation() <= Generation::Gfx7 {
        (17, 11)
    } else {
        (16, 15)
    }
}

#[inline]
fn pack_vop3(
    target: Target,
    inst: &Inst,
    encoding: Encoding,
    code: &[u32],
    sources: u32,
) -> Result<Words, Illegal> {
    let info = inst.info();
    let mut mods = inst.mods;
    if info.is(Traits::TRUTH_TABLE) {
        require(mods.control <= 0xff, Illegal::Modifier)?;
        let table = mods.control as u8;
        (mods.neg, mods.abs, mods.omod) = (table & 7, table >> 3 & 7, table >> 6);
    }
    let (opcode_shift, clamp_shift) = vop3_shifts(target);
    let writes_only_exec = info.num_results > 0 && inst.operands[0].is_none();
    let result = if writes_only_exec {
        scalar_code(target, Reg::EXEC)
    } else {
        code[0] & 0xff
    };
    let middle = if has_carry_out(info) {
        // Before GFX8 the carry's field covers the clamp bit.
        require(!mods.clamp || clamp_shift == 15, Illegal::Modifier)?;
        code[1]
    } else {
        u32::from(mods.abs | mods.op_sel << 3)
    };
    Ok(Words::two(
        vop3_prefix(target)
            | long_opcode(target, encoding) << opcode_shift
            | u32::from(mods.clamp) << clamp_shift
            | middle << 8
            | result,
        sources | u32::from(mods.omod) << 27 | u32::from(mods.neg) << 29,
    ))
}

fn pack_vop3p(
    target: Target,
    inst: &Inst,
    encoding: Encoding,
    result: u32,
    sources: u32,
) -> Result<Words, Illegal> {
    let (info, mods) = (inst.info(), &inst.mods);
    let first = vop3p_prefix(target) | u32::from(encoding.opcode) << 16 | result;
    if info.is(Traits::MFMA) {
        let Matrix { cbsz, abid, blgp } = mods.matrix();
        let blgp_limit = if info.is(Traits::SPARSE) { 1 } else { 8 };
        let legal = if info.is(Traits::MIXED_FORMATS) {
            cbsz <= 4 && abid == 0 && blgp <= 4
        } else {
            cbsz < 8 && abid < 16 && blgp < blgp_limit
        };
        require(legal && mods.control >> 24 == 0, Illegal::Modifier)?;
        let [d, a, b, c] = [0, 1, 2, 3].map(|index| is_agpr(inst.operands[index]));
        require(
            info.is(Traits::SPARSE) || inst.operands[3].is_constant() || c == d,
            Illegal::MixedBanks,
        )?;
        let accumulates_in_agprs = d && target.has(Feature::UnifiedVgprFile);
        return Ok(Words::two(
            first
                | u32::from(cbsz) << 8
                | u32::from(abid) << 11
                | u32::from(accumulates_in_agprs) << 15,
            sources | u32::from(a) << 27 | u32::from(b) << 28 | u32::from(blgp) << 29,
        ));
    }
    // The bits of `op_sel_hi` that mean nothing are set.
    let meaningful = if info.is(Traits::PACKED | Traits::MIX) {
        encoding.op_sel
    } else {
        0
    };
    let op_sel_hi = u32::from(mods.op_sel_hi | !meaningful & 7);
    Ok(Words::two(
        first
            | u32::from(mods.abs) << 8
            | u32::from(mods.op_sel) << 11
            | op_sel_hi >> 2 << 14
            | u32::from(mods.clamp) << 15,
        sources | (op_sel_hi & 3) << 27 | u32::from(mods.neg) << 29,
    ))
}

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
fn pack_dpp(target: Target, inst: &Inst, form: Form) -> Result<(u32, u32), Illegal> {
    let (info, mods) = (inst.info(), &inst.mods);
    let first = usize::from(info.num_results);
    require(
        inst.operands[first].is_vgpr(),
        Illegal::OperandKind(first as u8),
    )?;
    if encoded_sources(info).len() > 1 && !inst.operands[first + 1].is_vgpr() {
        require(
            target.has(Feature::DppScalarSource1) && !info.is(Traits::PACKED | Traits::MIX),
            Illegal::OperandKind(first as u8 + 1),
        )?;
    }
    if matches!(form, Form::Dpp8 | Form::Vop3Dpp8) {
        require(
            mods.control < 2 * Mods::DPP8_FETCH_INACTIVE,
            Illegal::Modifier,
        )?;
        return Ok((DPP8 + (mods.control >> 24), mods.control << 8));
    }
    let dpp = mods.dpp();
    let wide = info
        .operands
        .iter()
        .any(|operand| operand.ty != Type::LaneMask && operand.dwords(target) > 1);
    let legal = dpp.pack() == mods.control && has_dpp_pattern(target, dpp.ctrl, wide);
    require(
        legal && (!dpp.fetch_inactive || target.has(Feature::DppRowShare)),
        Illegal::Modifier,
    )?;
    let modifiers = |source: u8| u32::from(mods.neg >> source & 1 | (mods.abs >> source & 1) << 1);
    let modifiers = if form == Form::Dpp {
        modifiers(0) | modifiers(1) << 2
    } else {
        0
    };
    Ok((DPP, mods.control << 8 | modifiers << 20))
}

/// Whether SDWA can choose a part of the result register.
pub(crate) fn has_result_select(op: Op) -> bool {
    use Op::*;
    !op.info().is(Traits::COMPARE)
        && !matches!(
            op,
            v_cvt_f32_fp8 | v_cvt_f32_bf8 | v_cvt_pk_f32_fp8 | v_cvt_pk_f32_bf8
        )
}

/// The code in the first source's place, and the SDWA dword less that source.
fn pack_sdwa(target: Target, inst: &Inst, code: &[u32]) -> Result<(u32, u32), Illegal> {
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
        require(
            takes_scalars && info.is(Traits::COMPARE),
            Illegal::NeedsLongerForm,
        )?;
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
        require(
            takes_scalars || !is_scalar,
            Illegal::OperandKind(index as u8),
        )?;
        let fields = select
            | u8::from(sext) << 3
            | (mods.neg >> source & 1) << 4
            | (mods.abs >> source & 1) << 5
            | u8::from(is_scalar) << 7;
        word |= u32::from(fields) << (16 + 8 * source);
    }
    Ok((SDWA, word))
}

/// The format and opcode of a vector instruction, if `word` starts one.
pub(super) fn identify(target: Target, word: u32) -> Option<(Format, u32)> {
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
pub(super) fn narrow_code(info: &OpInfo, index: usize, field: u32) -> u32 {
    let is_vector = info.operands[index]
        .banks
        .intersects(Banks::VGPR | Banks::AGPR);
    field & 0xff | if is_vector { FIRST_VGPR } else { 0 }
}

/// Reads the DPP dword if `code` announces one, and returns the code of the first source.
fn unpack_dpp(reader: &mut Reader, code: u32, is_short: bool) -> u32 {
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
fn unpack_sdwa(reader: &mut Reader, result: &mut u32, sources: &mut [u32; 2]) {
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
    for (source, code) in sources
        .iter_mut()
        .enumerate()
        .take(encoded_sources(info).len())
    {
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

pub(super) fn unpack_short(reader: &mut Reader) {
    let (target, op, word) = (reader.target, reader.inst.op, reader.words[0]);
    let info = op.info();
    let (first, second) = (encoded_sources(info).next(), second_short_source(info));
    let vcc = scalar_code(target, Reg::VCC);
    reader.inst.form = Form::Short;
    let Some(first) = first else { return };

    let mut result = if info.is(Traits::COMPARE) {
        vcc
    } else {
        narrow_code(info, 0, word >> 17)
    };
    let mut sources = [
        bits(word, 0, 9),
        second.map_or(0, |index| narrow_code(info, index, word >> 9)),
    ];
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

pub(super) fn unpack_long(reader: &mut Reader, format: Format) {
    let (target, info) = (reader.target, reader.inst.info());
    let (low, high) = (reader.words[0], reader.next_word());
    let field = |word, low, width| bits(word, low, width) as u8;
    let mods = &mut reader.inst.mods;
    if info.is(Traits::MFMA) {
        mods.control = Matrix {
            cbsz: field(low, 8, 3),
            abid: field(low, 11, 4),
            blgp: field(high, 29, 3),
        }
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
        let code = if shift == 0 {
            unpack_dpp(reader, code, false)
        } else {
            code
        };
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
