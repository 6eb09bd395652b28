//! Intrinsics that are one hardware instruction.

use smallvec::SmallVec;
use wavelift_isa::{self as isa, Form, Matrix, Mods};
use wavelift_ssa::{MachineOp, Ty, Value};

use super::{Call, Lowered, dwords_of, resize, signature};
use crate::translate::Translator;

pub(super) type Sources = SmallVec<[Value; 6]>;

impl Call<'_> {
    /// `op` without modifiers, behaving as the row says.
    pub(super) fn machine_op(self, op: isa::Op) -> MachineOp {
        let behaviour = self.row.behaviour;
        MachineOp {
            op,
            form: Form::default(),
            mods: Mods::plain(op),
            effect: behaviour.0,
            variation: behaviour.1,
        }
    }

    /// Emits the instruction, and gives the call its results.
    pub(super) fn emit(self, t: &mut Translator, op: MachineOp, sources: &[Value]) -> Lowered {
        let (target, made) = (t.target, op.op.info().results());
        let type_made = |index: usize, wanted| match made.get(index) {
            Some(result) if result.ty != isa::Type::LaneMask => {
                Ty::of_dwords(result.dwords(target))
            }
            _ if wanted => Ty::BOOL,
            _ => Ty::VOID,
        };
        let first = t.b.machine(op, type_made(0, !self.results.is_empty()), sources);
        for (index, &result) in self.results.iter().enumerate() {
            let ty = type_made(index, true);
            let mut value = if index == 0 { first } else { t.b.result(first, index as u8, ty) };
            if ty != Ty::BOOL {
                value = resize(t, value, dwords_of(t.type_of(result)));
            }
            t.set(result, value);
        }
        Ok(())
    }
}

pub(super) fn lower(t: &mut Translator, call: Call) -> Lowered {
    lower_with(t, call, |_| {})
}

/// Lowers the row's instruction, with modifiers that the signature cannot describe.
pub(super) fn lower_with(
    t: &mut Translator,
    call: Call,
    adjust: impl FnOnce(&mut Mods),
) -> Lowered {
    let mut op = call.machine_op(call.op());
    let slots = op.op.info().sources();
    let (mut sources, mut last) = (Sources::new(), None);
    for (index, operand) in signature::params(call.row).enumerate() {
        let arg = call.args[index];
        if operand.is_immediate {
            modify(&mut op.mods, operand.name, call.immediate(t, index), sources.len());
        } else if matches!(operand.name, "old" | "m0") {
            last = Some(t.get(arg));
        } else if slots.get(sources.len()).is_none() {
            // What the row does not list is the implicit VCC.
            sources.push(t.condition(arg));
        } else {
            let width = Ty::of_dwords(slots[sources.len()].dwords(t.target));
            let value = t.get(arg);
            sources.push(resize(t, value, width));
        }
    }
    for absent in slots.iter().skip(sources.len()).filter(|slot| slot.role != isa::Role::Tied) {
        sources.push(t.b.undef(Ty::of_dwords(absent.dwords(t.target))));
    }
    sources.extend(last);
    adjust(&mut op.mods);
    call.emit(t, op, &sources)
}

/// Puts an immediate in its field. `source` is the index of the source that follows it.
fn modify(mods: &mut Mods, name: &str, value: u32, source: usize) {
    let (small, matrix) = (value as u8, mods.matrix());
    match name {
        "clamp" => mods.clamp = value != 0,
        "signed" => mods.neg |= small << source,
        "source_high" | "source_byte" | "fetch_inactive" => mods.op_sel |= small,
        "bound_ctrl" => mods.op_sel |= small << 1,
        "result_byte" | "high_half" => mods.op_sel |= small << 2,
        "result_high" => mods.op_sel |= small * Mods::RESULT_HIGH,
        "cbsz" | "a_is_bf8" => mods.control = Matrix { cbsz: small, ..matrix }.pack(),
        "abid" => mods.control = Matrix { abid: small, ..matrix }.pack(),
        "blgp" | "b_is_bf8" => mods.control = Matrix { blgp: small, ..matrix }.pack(),
        "table" => mods.control = value,
        "volatile" | "no_scale" => {}
        _ => mods.offset = value as i32,
    }
}

/// A dot product of signed lanes, on a target whose instruction takes the signs as modifiers.
pub(super) fn signed_dot(t: &mut Translator, call: Call) -> Lowered {
    lower_with(t, call, |mods| mods.neg = 3)
}

/// Converts the byte or half of the first argument that the second selects. Each family has its
/// own way to select one, and a shift is the same everywhere.
pub(super) fn from_part(t: &mut Translator, call: Call, part_bits: u32) -> Lowered {
    let (packed, part) = (call.arg(t, 0), call.immediate(t, 1));
    let source = if part == 0 { packed } else { t.b.ushr_imm(packed, part * part_bits) };
    call.emit(t, call.machine_op(call.op()), &[source])
}

/// `v_div_scale`, whose first source repeats the one to scale.
pub(super) fn div_scale(t: &mut Translator, call: Call) -> Lowered {
    let (numerator, denominator) = (call.arg(t, 0), call.arg(t, 1));
    let scaled = if call.immediate(t, 2) != 0 { numerator } else { denominator };
    call.emit(t, call.machine_op(call.op()), &[scaled, denominator, numerator])
}

/// A WMMA with a 16-bit accumulator. Where each element has a register to itself, `high_half` says
/// which half. With `keep_rest`, the other halves come from the accumulator.
pub(super) fn half_wmma(t: &mut Translator, call: Call, keep_rest: bool) -> Lowered {
    let high = call.immediate(t, 3) != 0;
    if high && !t.target.has(isa::Feature::WmmaReplicatedInputs) {
        return Err(format!(
            "`high_half` must be 0 on {}, which packs its accumulator",
            t.target.processor()
        ));
    }
    lower(t, call)?;
    if keep_rest {
        let (mut halves, product) = (t.parts(call.args[2], 16), t.parts(call.results[0], 16));
        for index in (usize::from(high)..halves.len()).step_by(2) {
            halves[index] = product[index];
        }
        t.set_parts(call.results[0], 16, &halves);
    }
    Ok(())
}
