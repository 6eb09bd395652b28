//! What each vector form can hold: operands, modifiers and the constant bus.

use super::HIGH_HALF;
use crate::codec::{Illegal, require};
use crate::table::Encoding;
use crate::{
    Banks, Capabilities, Feature, Form, Implicit, Inst, MAX_OPERANDS, Mods, Op, OpInfo, Operand,
    Reg, Target, Traits, Type,
};
use std::ops::Range;

/// The operands that have a source field.
#[inline]
pub(crate) fn encoded_sources(info: &OpInfo) -> Range<usize> {
    info.num_results.into()..info.encoded_end.into()
}

/// Whether the second result is a lane mask, which in VOP3 takes the place of `abs` and `op_sel`.
#[inline]
pub(super) fn has_carry_out(info: &OpInfo) -> bool {
    info.num_results == 2 && info.lane_masks & 2 != 0
}

/// Whether operand `index` is half a register, and if so which bit of `op_sel` chooses the half.
#[inline]
pub(crate) fn is_half(op: Op, index: usize) -> Option<u8> {
    let info = op.info();
    let bit = || {
        index.checked_sub(info.num_results.into()).map_or(Mods::RESULT_HIGH, |source| 1 << source)
    };
    (info.halves >> index & 1 != 0).then(bit)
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
pub(in crate::codec) fn second_short_source(info: &OpInfo) -> Option<usize> {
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
    let registers = |bits: u8| {
        (0..MAX_OPERANDS)
            .filter(move |index| bits >> index & 1 != 0)
            .filter_map(|index| Some((index, inst.operands[index].reg()?)))
    };
    if info.lane_masks != 0 && registers(info.lane_masks).any(|(_, reg)| reg != target.vcc()) {
        return false;
    }
    if info.halves == 0 || !target.has(Feature::True16) {
        return mods.op_sel == 0;
    }
    let mut halves = 0;
    for (index, reg) in registers(info.halves).filter(|(_, reg)| reg.is_vgpr()) {
        if u32::from(reg.index()) >= HIGH_HALF {
            return false;
        }
        halves |= is_half(inst.op, index).unwrap_or(0);
    }
    mods.op_sel == 0
        || mods.op_sel & !halves == 0 && target.capabilities(inst.op).contains(Capabilities::HALVES)
}

/// The distinct scalar values that vector instructions read.
#[derive(Default)]
pub(in crate::codec) struct ConstantBus {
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

#[inline(never)]
pub(super) fn check_constant_bus(target: Target, inst: &Inst, literal: u32) -> Result<(), Illegal> {
    let mut bus = ConstantBus::default();
    let mut sources = inst.sources();
    if inst.op == Op::v_writelane_b32 && sources[1] == Reg::M0.into() {
        // M0 has a path of its own to the lane selector.
        sources = &sources[..1];
    }
    for (&source, expected) in sources.iter().zip(inst.info().sources()) {
        // A literal that is read at two widths is two values.
        let is_wide_literal = matches!(source, Operand::Literal(_)) && expected.dwords(target) > 1;
        bus.read(if is_wide_literal { Operand::Literal(!literal) } else { source });
    }
    let implicit = inst.info().implicit_reads;
    if implicit.intersects(Implicit::VCC | Implicit::M0) {
        bus.read(if implicit.contains(Implicit::VCC) { Reg::VCC } else { Reg::M0 }.into());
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
#[inline(never)]
pub(super) fn check_modifiers(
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
    let op_sel = if capabilities.contains(Capabilities::VOP3) { encoding.op_sel } else { 0xf };
    let op_sel_hi =
        if info.is(Traits::PACKED) { !encoding.op_sel & Mods::plain(inst.op).op_sel_hi } else { 0 };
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
            & !(if info.is(Traits::PACKED | Traits::MIX) { encoding.op_sel } else { 0 })
            == op_sel_hi
        && (!mods.clamp || can_clamp)
        && mods.omod <= if can_scale { 3 } else { 0 }
        && (mods.control == 0 || has_control)
        && mods.offset == 0
        && mods.cache.is_empty()
        && mods.addressing.is_empty();
    require(legal, Illegal::Modifier)
}
