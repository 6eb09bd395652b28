//! VOP1, VOP2, VOPC, VOP3 and VOP3P.

mod lanes;
mod rules;
mod unpack;

pub(crate) use lanes::has_result_select;
pub(super) use rules::{ConstantBus, second_short_source};
pub(crate) use rules::{encoded_sources, fits_short_form, is_half, resolved_form};
pub(super) use unpack::{identify, unpack_long, unpack_short};

use crate::codec::operands::{Codes, is_agpr, scalar_code};
use crate::codec::{Illegal, Words, require};
use crate::table::{Encoding, Format};
use crate::{
    Bank, Capabilities, Feature, Form, Generation, Implicit, Inst, Latency, Matrix, Operand, Reg,
    Target, Traits,
};
use lanes::{pack_dpp, pack_sdwa};
use rules::{check_constant_bus, check_modifiers, has_carry_out};

const VOP1: u32 = 0x3f << 25;
const VOPC: u32 = 0x3e << 25;

/// In a short form, the bit of a 16-bit operand's code that chooses the high half.
const HIGH_HALF: u32 = 0x80;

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
    if !inst.mods.is_zero() || encoding.format == Format::Vop3p {
        check_modifiers(target, inst, encoding, form)?;
    }
    let info = inst.info();
    if codes.scalar_sources + u8::from(info.implicit_reads.intersects(Implicit::VCC | Implicit::M0))
        > 1
    {
        check_constant_bus(target, inst, codes.literal.unwrap_or(0))?;
    }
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
        require(modifiers_fit && fits_short_form(target, inst), Illegal::NeedsLongerForm)?;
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
        let sources =
            code[encoded_sources(info)].iter().rev().fold(0, |fields, code| fields << 9 | code);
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
    if target.generation() >= Generation::Gfx10 { 0x35 << 26 } else { 0x34 << 26 }
}

#[inline]
fn vop3p_prefix(target: Target) -> u32 {
    if target.generation() >= Generation::Gfx10 { 0xcc << 24 } else { 0x1a7 << 23 }
}

/// Where VOP3 has its opcode and `clamp`.
#[inline]
fn vop3_shifts(target: Target) -> (u32, u32) {
    if target.generation() <= Generation::Gfx7 { (17, 11) } else { (16, 15) }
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
    let result = if writes_only_exec { scalar_code(target, Reg::EXEC) } else { code[0] & 0xff };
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
    let meaningful = if info.is(Traits::PACKED | Traits::MIX) { encoding.op_sel } else { 0 };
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
