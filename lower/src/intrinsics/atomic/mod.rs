//! Atomics: CLIF's own and the `gpu_atomic_*` intrinsics.
//!
//! One instruction does the work where it exists and is safe wherever the memory may be. Otherwise
//! a compare-and-swap loop does, on the whole dword if the value is narrower.

mod cell;
mod native;

use cranelift_codegen::ir::{self, AtomicRmwOp, Opcode, Type, types};
use smallvec::smallvec;
use wavelift_ssa::{Access, Builder, Format, IntCond, Order, Scope, Space, Value, expand};

use super::combine::Operation;
use super::{Call, Lowered, control};
use crate::translate::{Address, Parts, Translator};
use cell::Cell;

/// What all atomic accesses have in common.
#[derive(Clone, Copy)]
struct Atomic {
    ty: Type,
    order: Order,
    scope: Scope,
    /// Memory holds the most significant byte first.
    big_endian: bool,
}

/// Translates `atomic_rmw`, `atomic_cas`, `atomic_load`, `atomic_store` or `fence`.
pub(crate) fn clif_atomic(t: &mut Translator, inst: ir::Inst) -> Lowered {
    let data = t.clif.dfg.insts[inst];
    if data.opcode() == Opcode::Fence {
        t.b.fence(Order::Sequential, Scope::System);
        return Ok(());
    }
    let (args, results) = (t.args(inst), t.results(inst));
    let ty = t.type_of(*results.first().unwrap_or(&args[0]));
    if ty.bits() > 64 {
        return Err("the hardware has no atomics of more than 64 bits".into());
    }
    let big_endian = t.clif.dfg.insts[inst].memflags().is_some_and(|flags| t.is_big_endian(flags))
        && ty.bits() > 8;
    let atomic = Atomic { ty, order: Order::Sequential, scope: Scope::System, big_endian };
    let old = match data {
        ir::InstructionData::AtomicRmw { op, .. } => {
            atomic.modify(t, operation_of(op), args[0], args[1])
        }
        ir::InstructionData::AtomicCas { .. } => {
            atomic.compare_and_swap(t, args[0], args[1], args[2])
        }
        _ if results.is_empty() => {
            atomic.store(t, args[1], args[0]);
            return Ok(());
        }
        _ => atomic.load(t, args[0]),
    };
    t.set(results[0], old);
    Ok(())
}

fn operation_of(op: AtomicRmwOp) -> Operation {
    match op {
        AtomicRmwOp::Add => Operation::Add,
        AtomicRmwOp::Sub => Operation::Sub,
        AtomicRmwOp::And => Operation::And,
        AtomicRmwOp::Nand => Operation::Nand,
        AtomicRmwOp::Or => Operation::Or,
        AtomicRmwOp::Xor => Operation::Xor,
        AtomicRmwOp::Xchg => Operation::Xchg,
        AtomicRmwOp::Umin => Operation::Umin,
        AtomicRmwOp::Umax => Operation::Umax,
        AtomicRmwOp::Smin => Operation::Smin,
        AtomicRmwOp::Smax => Operation::Smax,
    }
}

pub(super) fn modify(t: &mut Translator, call: Call, op: Operation) -> Lowered {
    call.computes(t, |t| Atomic::of(t, call).modify(t, op, call.args[0], call.args[1]))
}

pub(super) fn compare_and_swap(t: &mut Translator, call: Call) -> Lowered {
    call.computes(t, |t| {
        Atomic::of(t, call).compare_and_swap(t, call.args[0], call.args[1], call.args[2])
    })
}

pub(super) fn load(t: &mut Translator, call: Call) -> Lowered {
    let atomic = Atomic::of(t, call);
    if matches!(atomic.order, Order::Release | Order::AcquireRelease) {
        return Err("a load cannot release, so `order` must be 0, 1 or 4".into());
    }
    call.computes(t, |t| atomic.load(t, call.args[0]))
}

pub(super) fn store(t: &mut Translator, call: Call) -> Lowered {
    let atomic = Atomic::of(t, call);
    if matches!(atomic.order, Order::Acquire | Order::AcquireRelease) {
        return Err("a store cannot acquire, so `order` must be 0, 2 or 4".into());
    }
    atomic.store(t, call.args[0], call.args[1]);
    Ok(())
}

pub(super) fn volatile_load(t: &mut Translator, call: Call) -> Lowered {
    call.computes(t, |t| t.volatile_load(call.args[0], call.ty))
}

pub(super) fn volatile_store(t: &mut Translator, call: Call) -> Lowered {
    t.volatile_store(call.args[0], call.args[1]);
    Ok(())
}

impl Atomic {
    fn of(t: &mut Translator, call: Call) -> Self {
        let (order, scope) = control::ordering(t, call);
        Self { ty: call.ty, order, scope, big_endian: false }
    }

    /// Nobody else sees private memory, so a plain access serves there.
    fn access(self, address: Address, bytes: u32) -> Access {
        let order = if address.space == Space::Private { Order::Plain } else { self.order };
        let align_log2 = bytes.ilog2() as u8;
        Access {
            order,
            scope: self.scope,
            align_log2,
            invariant: false,
            ..address.access(bytes as u8)
        }
    }

    /// Converts between a value and its bytes in memory, either way.
    fn reorder(self, b: &mut Builder, value: Value) -> Value {
        match self.ty.bits() {
            _ if !self.big_endian => value,
            64 => {
                let halves = [b.hi(value), b.lo(value)].map(|half| b.bswap(half));
                b.pack(&halves)
            }
            bits => {
                let swapped = b.bswap(value);
                b.ushr_imm(swapped, 32 - bits)
            }
        }
    }

    fn bytes_of(self, t: &mut Translator, value: ir::Value) -> Value {
        let value = t.get(value);
        self.reorder(&mut t.b, value)
    }

    fn load(self, t: &mut Translator, address: ir::Value) -> Value {
        let address = t.address(address);
        let bytes = t.with_address(address, |t, at| {
            smallvec![t.b.load(self.access(at, self.ty.bytes()), at.value)]
        })[0];
        self.reorder(&mut t.b, bytes)
    }

    fn store(self, t: &mut Translator, address: ir::Value, value: ir::Value) {
        let (address, bytes) = (t.address(address), self.bytes_of(t, value));
        t.with_address(address, |t, at| {
            t.b.store(self.access(at, self.ty.bytes()), at.value, bytes);
            smallvec![]
        });
    }

    /// Runs `update`, which gives the old bytes, and returns the old value. Only 32-bit integer
    /// atomics work on private memory through a flat address, and each space has its own float ones.
    fn updating(
        self,
        t: &mut Translator,
        address: ir::Value,
        is_float: bool,
        update: impl Fn(&mut Translator, Address) -> Value,
    ) -> Value {
        let address = t.address(address);
        let update = |t: &mut Translator, at| -> Parts { smallvec![update(t, at)] };
        let old = if is_float || self.ty.bits() == 64 {
            t.in_each_space(address, update)
        } else {
            t.with_address(address, update)
        };
        self.reorder(&mut t.b, old[0])
    }

    /// Replaces private bytes with what `change` makes of them, and gives the old ones.
    fn update_private(
        self,
        t: &mut Translator,
        at: Address,
        change: impl FnOnce(&mut Builder, Value) -> Value,
    ) -> Value {
        let access = self.access(at, self.ty.bytes());
        let old = t.b.load(access, at.value);
        let new = change(&mut t.b, old);
        t.b.store(access, at.value, new);
        old
    }

    fn compare_and_swap(
        self,
        t: &mut Translator,
        address: ir::Value,
        expected: ir::Value,
        new: ir::Value,
    ) -> Value {
        let (mut expected, new, bits) =
            (self.bytes_of(t, expected), self.bytes_of(t, new), self.ty.bits());
        if bits < 32 {
            expected = t.b.ubfe(expected, 0, bits);
        }
        // Writing back what was there makes a failed narrow comparison as atomic as a wide one.
        let change = |b: &mut Builder, old| {
            let own = if bits < 32 { b.ubfe(old, 0, bits) } else { old };
            let matches = b.icmp(IntCond::Eq, own, expected);
            b.select(matches, new, old)
        };
        self.updating(t, address, false, |t, at| match at.space {
            Space::Private => self.update_private(t, at, change),
            _ if bits < 32 => self.retry(t, at, change),
            _ => t.b.atomic_cas(self.access(at, self.ty.bytes()), at.value, expected, new),
        })
    }

    fn modify(
        self,
        t: &mut Translator,
        op: Operation,
        address: ir::Value,
        operand: ir::Value,
    ) -> Value {
        let operand = t.get(operand);
        let change = |b: &mut Builder, bytes| {
            let old = self.reorder(b, bytes);
            let new = self.combine(b, op, old, operand);
            self.reorder(b, new)
        };
        self.updating(t, address, op.is_float(), |t, at| {
            if at.space == Space::Private {
                return self.update_private(t, at, change);
            }
            self.natively(t, op, at, operand).unwrap_or_else(|| self.retry(t, at, change))
        })
    }

    /// The new value. Narrow values may have junk above them, in and out.
    fn combine(self, b: &mut Builder, op: Operation, old: Value, operand: Value) -> Value {
        let bits = self.ty.bits();
        if !op.is_float() {
            let [old, operand] = [old, operand].map(|value| op.extend(b, value, bits));
            return op.apply(b, old, operand);
        }
        let in_full = |b: &mut Builder, values: [Value; 2]| {
            let [old, operand] = values.map(|value| op.quieten(b, value));
            op.apply(b, old, operand)
        };
        if self.ty.lane_bits() > 16 {
            return in_full(b, [old, operand]);
        }
        let is_bf16 = self.ty.lane_type() == types::I16;
        let in_half = |b: &mut Builder, halves: [Value; 2]| {
            let singles = halves.map(|half| {
                if is_bf16 {
                    b.shl_imm(half, 16)
                } else {
                    b.float_convert(Format::F32, Format::F16, half)
                }
            });
            let new = in_full(b, singles);
            if is_bf16 {
                expand::f32_to_bf16(b, new)
            } else {
                b.float_convert(Format::F16, Format::F32, new)
            }
        };
        let low = in_half(b, [old, operand]);
        if bits == 16 {
            return low;
        }
        let high_halves = [old, operand].map(|value| b.ushr_imm(value, 16));
        let high = in_half(b, high_halves);
        b.pack_halves(low, high)
    }

    /// Swaps in what `change` makes of the bytes until nobody gets in between, and gives the old ones.
    fn retry(
        self,
        t: &mut Translator,
        at: Address,
        change: impl Fn(&mut Builder, Value) -> Value,
    ) -> Value {
        let cell = Cell::new(&mut t.b, at, self.ty);
        let access = self.access(at, self.ty.bytes().max(4));
        let guess = t.b.load(Access { order: Order::Relaxed, ..access }, cell.address);
        let old = t.repeat(&[guess], |t, state| {
            let own = cell.take(&mut t.b, state[0]);
            let own = change(&mut t.b, own);
            let new = cell.put(&mut t.b, own, state[0]);
            let found = t.b.atomic_cas(access, cell.address, state[0], new);
            (t.b.icmp(IntCond::Ne, found, state[0]), smallvec![found])
        });
        cell.take(&mut t.b, old[0])
    }
}
