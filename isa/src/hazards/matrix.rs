//! The wait states around MFMA and SMFMAC, which write their results pass by pass.

use super::wait_states::{Kind, Threat, Window};
use super::{Hazards, Rule, registers};
use crate::{Class, Family, Feature, Inst, Op, Reg, Target, Traits};

/// The hardware that runs a matrix product.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Unit {
    /// The matrix core proper, which AMD calls XDL.
    Core,
    /// Products of `f32` inputs on gfx942 and gfx950.
    Single,
    /// Products of `f64`.
    Double,
}

#[derive(Clone, Copy)]
struct Product {
    unit: Unit,
    passes: u8,
    is_gfx950: bool,
}

impl Product {
    fn of(op: Op, target: Target) -> Product {
        let name = op.info().name;
        let unit = if name.ends_with("f64") {
            Unit::Double
        } else if target.has(Feature::Cdna3) && name.ends_with("f32") && !name.ends_with("xf32") {
            Unit::Single
        } else {
            Unit::Core
        };
        Product {
            unit,
            passes: target.matrix_passes(op),
            is_gfx950: target.family() == Family::Gfx950,
        }
    }

    /// For an `f64` product: `small` if it is 4x4, and otherwise `large`.
    fn by_size(self, small: u8, large: u8) -> u8 {
        if self.passes == 4 { small } else { large }
    }

    /// Wait states until an ALU instruction can read the result.
    fn until_readable(self) -> u8 {
        match self.unit {
            Unit::Core => self.passes + 3 + u8::from(self.is_gfx950 && self.passes > 2),
            Unit::Single => self.passes + 2,
            Unit::Double => self.by_size(6, if self.is_gfx950 { 19 } else { 11 }),
        }
    }

    /// Wait states until a memory instruction can read the result.
    fn until_storable(self) -> u8 {
        if self.unit == Unit::Double { self.by_size(9, 18) } else { self.until_readable() }
    }

    /// Wait states until the result can be overwritten.
    fn until_writable(self) -> u8 {
        if self.unit == Unit::Double { self.by_size(6, 11) } else { self.until_readable() }
    }

    /// Wait states until `next` can take the result as an accumulator, unless it is forwarded whole.
    fn until_accumulable(self, next: Product, target: Target) -> u8 {
        match (self.unit, next.unit) {
            (Unit::Single | Unit::Double, Unit::Core) => 0,
            (Unit::Double, _) => self.by_size(4, if self.is_gfx950 { 17 } else { 9 }),
            (Unit::Single, _) => self.passes,
            (Unit::Core, _) if !target.has(Feature::Cdna3) => {
                self.passes + u8::from(next.unit == Unit::Double)
            }
            (Unit::Core, _) => {
                self.passes
                    + 1
                    + u8::from(self.is_gfx950 && (next.unit == Unit::Core || self.passes > 2))
            }
        }
    }
}

#[inline]
pub(super) fn is_agpr_move(op: Op) -> bool {
    matches!(op, Op::v_accvgpr_read_b32 | Op::v_accvgpr_write_b32)
}

/// Whether the instruction reads its VGPRs and EXEC through the matrix unit, without forwarding.
#[inline]
pub(super) fn uses_matrix_pipe(inst: &Inst, target: Target) -> bool {
    inst.info().is(Traits::MFMA)
        || inst.op == Op::v_accvgpr_write_b32 && !target.has(Feature::Cdna2)
}

/// The index of a product's accumulator among its operands.
fn accumulator_index(inst: &Inst) -> usize {
    if inst.info().is(Traits::SPARSE) { 4 } else { 3 }
}

pub(super) fn after_product(window: &mut Window, inst: &Inst, target: Target) {
    let product = Product::of(inst.op, target);
    let is_gfx908 = !target.has(Feature::Cdna2);
    if let Some(result) = inst.operands[0].reg() {
        let life = if is_gfx908 {
            product.passes + 2
        } else {
            product.until_readable().max(product.until_storable())
        };
        window.add_from(inst.op, Kind::MatrixResult, result, life);
    }
    let life = product.passes.saturating_sub(if is_gfx908 { 3 } else { 1 });
    if let Some(accumulator) = inst.operands[accumulator_index(inst)].reg()
        && product.unit == Unit::Core
        && life > 0
    {
        window.add_from(inst.op, Kind::MatrixAccumulator, accumulator, life);
    }
}

/// The rules for an ordinary vector result, `threat`, which is one of `all`.
#[inline]
pub(super) fn check_vgpr(
    threat: &Threat,
    all: &[Threat],
    inst: &Inst,
    target: Target,
    found: &mut Hazards,
) {
    if !target.has(Feature::Mfma) || !threat.hits(registers(inst.sources())) {
        return;
    }
    let is_cdna2 = target.has(Feature::Cdna2);
    if uses_matrix_pipe(inst, target) && (is_cdna2 || threat.reg.is_vgpr()) {
        found.require(Rule::VgprThenMatrix).nops(threat.missing(2));
    }
    if !inst.info().class.is_memory() || target.has(Feature::Cdna3) {
        return;
    }
    // Either instruction makes the sequencer lose count of the wait states that it adds by itself.
    for between in all.iter().filter(|between| between.age < threat.age) {
        if between.kind == Kind::MatrixResult
            && Product::of(between.op, target).unit == Unit::Double
        {
            found.require(Rule::DoubleMatrixHidesWrite).nops(threat.missing(2));
        } else if between.kind == Kind::AgprMove {
            found.require(Rule::AgprMoveThenMemory).nops(between.missing(1));
        }
    }
}

/// The rules for what a matrix product or an AGPR move has done.
pub(super) fn check(threat: &Threat, inst: &Inst, target: Target, found: &mut Hazards) {
    let info = inst.info();
    if matches!(info.class, Class::Salu | Class::Control | Class::Smem) {
        return;
    }
    let is_written = threat.hits(registers(inst.results()));
    match threat.kind {
        Kind::MatrixAccumulator if is_written && !info.is(Traits::MFMA) => {
            found.require(Rule::MatrixAccumulatorOverwritten).nops(threat.missing(threat.life));
        }
        Kind::MatrixResult if info.is(Traits::MFMA) => {
            check_next_product(threat, inst, target, found)
        }
        Kind::MatrixResult => {
            let product = Product::of(threat.op, target);
            let (read, write) = if !target.has(Feature::Cdna2) {
                (product.passes + 2, product.passes - 1)
            } else if info.class == Class::Valu {
                (product.until_readable(), product.until_writable())
            } else {
                (product.until_storable(), product.until_writable())
            };
            if threat.hits(registers(inst.sources())) {
                found.require(Rule::MatrixResultRead).nops(threat.missing(read));
            }
            if is_written {
                found.require(Rule::MatrixResultOverwritten).nops(threat.missing(write));
            }
            if product.unit == Unit::Double && matches!(inst.op, Op::v_fma_f64 | Op::v_fmac_f64) {
                found.require(Rule::DoubleMatrixThenFma).nops(threat.missing(2));
            }
        }
        Kind::AgprMove if threat.reg.is_agpr() => {
            for (index, _) in overlapping_sources(threat, inst) {
                let is_accumulator = info.is(Traits::MFMA) && index == accumulator_index(inst);
                found.require(Rule::AgprWriteThenRead).nops(threat.missing(if is_accumulator {
                    1
                } else {
                    3
                }));
            }
        }
        Kind::AgprMove if info.class.is_memory() && threat.hits(registers(inst.sources())) => {
            found.require(Rule::AgprMoveThenMemory).nops(threat.missing(2));
        }
        _ => {}
    }
}

fn check_next_product(threat: &Threat, inst: &Inst, target: Target, found: &mut Hazards) {
    let (product, next) = (Product::of(threat.op, target), Product::of(inst.op, target));
    let is_gfx908 = !target.has(Feature::Cdna2);
    for (index, source) in overlapping_sources(threat, inst) {
        if index != accumulator_index(inst) {
            let needed = if is_gfx908 { 4 } else { product.until_readable() };
            found.require(Rule::MatrixResultAsInput).nops(threat.missing(needed));
            continue;
        }
        let unforwarded = if is_gfx908 { 2 } else { product.until_accumulable(next, target) };
        let is_small_double =
            |product: Product| product.unit == Unit::Double && product.passes == 4;
        let needed = if source != threat.reg {
            unforwarded
        } else if is_small_double(product) && is_small_double(next) {
            4
        } else if target.has(Feature::Cdna3) && product.passes == 2 {
            2
        } else {
            0
        };
        found.require(Rule::MatrixResultAsAccumulator).nops(threat.missing(needed));
        // An accumulator is forwarded only within a chain of one operation.
        if target.has(Feature::Cdna3) && inst.op != threat.op {
            found.advise(Rule::MatrixResultAsAccumulator).nops(threat.missing(unforwarded));
        }
    }
}

/// The sources that overlap the threat's register, with their indices among the operands.
fn overlapping_sources<'a>(
    threat: &'a Threat,
    inst: &'a Inst,
) -> impl Iterator<Item = (usize, Reg)> + 'a {
    let sources = inst.operands.iter().enumerate().skip(inst.results().len());
    sources.filter_map(|(index, source)| {
        Some((index, source.reg().filter(|reg| reg.overlaps(threat.reg))?))
    })
}
