//! Barriers, fences and hints.

use wavelift_ssa::{IntCond, Order, Scope, Ty};

use super::{Call, Lowered, geometry};
use crate::translate::Translator;

/// The number of the barrier that a whole workgroup shares.
const WORKGROUP_BARRIER: u32 = u32::MAX;

/// A barrier that also orders memory within the workgroup.
pub(super) fn workgroup_barrier(t: &mut Translator) {
    t.b.fence(Order::Release, Scope::Workgroup);
    t.b.barrier();
    t.b.fence(Order::Acquire, Scope::Workgroup);
}

pub(super) fn barrier(t: &mut Translator, _: Call) -> Lowered {
    workgroup_barrier(t);
    Ok(())
}

pub(super) fn bare_barrier(t: &mut Translator, _: Call) -> Lowered {
    t.b.barrier();
    Ok(())
}

/// The last two arguments, as an order and a scope.
pub(super) fn ordering(t: &mut Translator, call: Call) -> (Order, Scope) {
    let [order, scope] = [2, 1].map(|back| call.immediate(t, call.args.len() - back) as usize);
    (
        [Order::Relaxed, Order::Acquire, Order::Release, Order::AcquireRelease, Order::Sequential]
            [order],
        [Scope::Workitem, Scope::Wave, Scope::Workgroup, Scope::Device, Scope::System][scope],
    )
}

pub(super) fn fence(t: &mut Translator, call: Call) -> Lowered {
    let (order, scope) = ordering(t, call);
    if order != Order::Relaxed {
        t.b.fence(order, scope);
    }
    Ok(())
}

/// Costs no instruction, since a wave's own accesses are already in order.
pub(super) fn compiler_barrier(t: &mut Translator, _: Call) -> Lowered {
    t.b.fence(Order::AcquireRelease, Scope::Wave);
    Ok(())
}

pub(super) fn ignored_hint(_: &mut Translator, _: Call) -> Lowered {
    Ok(())
}

/// One half of a split barrier.
pub(super) fn split_barrier(t: &mut Translator, call: Call) -> Lowered {
    let mut op = call.machine_op(call.op());
    let is_wait = op.op.info().sources().is_empty();
    if call.immediate(t, 0) != if is_wait { WORKGROUP_BARRIER >> 16 } else { WORKGROUP_BARRIER } {
        return Err("the barrier must be -1, which is the workgroup's".into());
    }
    if is_wait {
        op.mods.offset = WORKGROUP_BARRIER as i32;
        return call.emit(t, op, &[]);
    }
    let id = t.b.const32(WORKGROUP_BARRIER);
    if call.results.is_empty() {
        return call.emit(t, op, &[id]);
    }
    // A workgroup of one wave has no barrier, so the instruction leaves its result as it was.
    let (first, waves) = (t.b.machine(op, Ty::BOOL, &[id]), geometry::wave_count(t));
    let alone = t.b.icmp_imm(IntCond::Eq, waves, 1);
    call.computes(t, |t| t.b.or(first, alone))
}
