//! Where a work-item is in its launch, and where its memories are.

use wavelift_mir::{STACK_ALIGN, hidden};
use wavelift_ssa::{Input, IntCond, Space, Value};

use super::combine::Operation;
use super::{Call, Lowered, scan};
use crate::translate::Translator;

/// What [`wave_id`] reads.
pub(super) const WAVE_ID_INPUTS: &[Input] =
    &[Input::ImplicitArgPtr, Input::WorkitemIdX, Input::WorkitemIdY, Input::WorkitemIdZ];

/// The one input that the row reads.
pub(super) fn input(t: &mut Translator, call: Call) -> Lowered {
    call.computes(t, |t| t.b.input(call.row.inputs[0]))
}

pub(super) fn kernarg_pointer(t: &mut Translator, call: Call) -> Lowered {
    call.computes(t, |t| {
        if t.b.func.kernel.is_some() { t.b.input(Input::KernargPtr) } else { t.b.const64(0) }
    })
}

pub(super) fn workgroup_size(t: &mut Translator, axis: usize) -> Value {
    if let Some(size) = t.settings.workgroup_size {
        return t.b.const32(size[axis]);
    }
    let sizes = t.hidden_dword(hidden::GROUP_SIZE + 4 * (axis as u32 / 2));
    t.b.ubfe(sizes, 16 * (axis as u32 % 2), 16)
}

pub(super) fn workgroup_count(t: &mut Translator, axis: usize) -> Value {
    t.hidden_dword(hidden::BLOCK_COUNT + 4 * axis as u32)
}

/// `outer * size + id`, for the workgroup's size and the work-item's id along the axis.
fn step_in(t: &mut Translator, outer: Value, axis: usize) -> Value {
    let (size, id) = (workgroup_size(t, axis), t.b.input(Input::WORKITEM_ID[axis]));
    let start = t.b.imul(outer, size);
    t.b.iadd(start, id)
}

pub(super) fn global_id(t: &mut Translator, axis: usize) -> Value {
    let group = t.b.input(Input::WORKGROUP_ID[axis]);
    step_in(t, group, axis)
}

pub(super) fn wave_size(t: &mut Translator) -> Value {
    t.b.const32(t.target.wave_size())
}

pub(super) fn wave_id(t: &mut Translator) -> Value {
    let plane = t.b.input(Input::WorkitemIdZ);
    let row = step_in(t, plane, 1);
    let flat = step_in(t, row, 0);
    let first = t.b.read_first_lane(flat);
    t.b.ushr_imm(first, t.target.wave_size().ilog2())
}

pub(super) fn wave_count(t: &mut Translator) -> Value {
    let [x, y, z] = [0, 1, 2].map(|axis| workgroup_size(t, axis));
    let plane = t.b.imul(x, y);
    let total = t.b.imul(plane, z);
    let rounded = t.b.iadd_imm(total, u64::from(t.target.wave_size() - 1));
    t.b.ushr_imm(rounded, t.target.wave_size().ilog2())
}

pub(super) fn lds_to_flat(t: &mut Translator, call: Call) -> Lowered {
    let address = call.arg(t, 0);
    let is_null = t.b.icmp_imm(IntCond::Eq, address, u32::MAX.into());
    let (flat, null) = (t.generic_address(Space::Lds, address), t.b.const64(0));
    call.computes(t, |t| t.b.select(is_null, null, flat))
}

pub(super) fn flat_to_lds(t: &mut Translator, call: Call) -> Lowered {
    let flat = call.arg(t, 0);
    let is_null = t.b.icmp_imm(IntCond::Eq, flat, 0);
    let (address, null) = (t.b.lo(flat), t.b.const32(u32::MAX));
    call.computes(t, |t| t.b.select(is_null, null, address))
}

pub(super) fn is_in(t: &mut Translator, call: Call, space: Space) -> Lowered {
    let flat = call.arg(t, 0);
    let (high, aperture) = (t.b.hi(flat), t.aperture(space));
    call.computes(t, |t| t.b.icmp(IntCond::Eq, high, aperture))
}

/// The stack pointer is one for the whole wave, so every lane gets what the greediest asks for.
pub(super) fn alloca(t: &mut Translator, call: Call) -> Lowered {
    const MOST_ALIGN: u64 = 1 << 16;
    let align = u64::from(call.immediate(t, 1));
    if !align.is_power_of_two() || align > MOST_ALIGN {
        return Err(format!("`align` is {align}, but must be a power of two up to {MOST_ALIGN}"));
    }
    let slack = align.saturating_sub(STACK_ALIGN);
    let mut size = call.arg(t, 0);
    if t.b.constant(size).is_none() {
        size = scan::across_wave(t, Operation::Umax, scan::Extent::Reduce, size);
    }
    let padded = t.b.iadd_imm(size, slack + STACK_ALIGN - 1);
    let bytes = t.b.and_imm(padded, !(STACK_ALIGN - 1));
    let mut address = t.b.alloca(bytes);
    if slack != 0 {
        let beyond = t.b.iadd_imm(address, slack);
        address = t.b.and_imm(beyond, !(align - 1));
    }
    call.computes(t, |t| t.generic_address(Space::Private, address))
}
