//! Which read-modify-write operations are one instruction.

use cranelift_codegen::ir::types;
use wavelift_isa::{self as isa, Feature};
use wavelift_ssa::{AtomicOp, Scope, Space, Value};

use super::Atomic;
use super::cell::Cell;
use crate::intrinsics::combine::Operation;
use crate::intrinsics::row::has_with_result;
use crate::translate::{Address, Translator};

impl Atomic {
    /// The old bytes, if one instruction can do the operation safely.
    pub(super) fn natively(
        self,
        t: &mut Translator,
        op: Operation,
        at: Address,
        operand: Value,
    ) -> Option<Value> {
        let is_bitwise = matches!(op, Operation::And | Operation::Or | Operation::Xor);
        if !is_bitwise && (self.ty.bits() < 32 || self.big_endian && op != Operation::Xchg) {
            return None;
        }
        let (native, operand) = match op {
            Operation::Fsub => {
                let signs =
                    if self.ty.lane_bits() == 16 { 0x8000_8000 } else { 1 << (self.ty.bits() - 1) };
                (self.float_instruction(t, Operation::Fadd, at.space)?, t.b.xor_imm(operand, signs))
            }
            _ if op.is_float() => {
                (self.float_instruction(t, op, at.space)?, op.quieten(&mut t.b, operand))
            }
            Operation::Sub if self.may_cross_bus(t, at.space) => (AtomicOp::Add, t.b.ineg(operand)),
            Operation::Add | Operation::Xchg => (integer_instruction(op)?, operand),
            _ if self.may_cross_bus(t, at.space) => return None,
            _ => (integer_instruction(op)?, operand),
        };
        let (cell, bytes) = (Cell::new(&mut t.b, at, self.ty), self.reorder(&mut t.b, operand));
        let neutral = t.b.const32(if op == Operation::And { u32::MAX } else { 0 });
        let operand = cell.put(&mut t.b, bytes, neutral);
        let old =
            t.b.atomic(native, self.access(at, self.ty.bytes().max(4)), cell.address, operand);
        Some(cell.take(&mut t.b, old))
    }

    /// PCI Express carries only add, swap and compare-and-swap.
    fn may_cross_bus(self, t: &Translator, space: Space) -> bool {
        space != Space::Lds && self.scope == Scope::System && !t.settings.coarse_grained_atomics
    }

    /// Most processors' float atomics silently do nothing in fine-grained memory.
    fn float_instruction(self, t: &Translator, op: Operation, space: Space) -> Option<AtomicOp> {
        use isa::Op::*;
        let (native, [lds, global, buffer]) = match (op, self.ty) {
            (Operation::Fadd, types::F32) => {
                (AtomicOp::Fadd, [ds_add_rtn_f32, global_atomic_add_f32, buffer_atomic_add_f32])
            }
            (Operation::Fadd, types::F64) => {
                (AtomicOp::Fadd, [ds_add_rtn_f64, global_atomic_add_f64, buffer_atomic_add_f64])
            }
            (Operation::Fadd, types::F16X2) => (
                AtomicOp::FaddF16x2,
                [ds_pk_add_rtn_f16, global_atomic_pk_add_f16, buffer_atomic_pk_add_f16],
            ),
            (Operation::Fadd, types::I16X2) => (
                AtomicOp::FaddBf16x2,
                [ds_pk_add_rtn_bf16, global_atomic_pk_add_bf16, buffer_atomic_pk_add_bf16],
            ),
            (Operation::Fmin, types::F32) => {
                (AtomicOp::Fmin, [ds_min_rtn_f32, global_atomic_min_f32, buffer_atomic_min_f32])
            }
            (Operation::Fmin, types::F64) => {
                (AtomicOp::Fmin, [ds_min_rtn_f64, global_atomic_min_f64, buffer_atomic_min_f64])
            }
            (Operation::Fmax, types::F32) => {
                (AtomicOp::Fmax, [ds_max_rtn_f32, global_atomic_max_f32, buffer_atomic_max_f32])
            }
            (Operation::Fmax, types::F64) => {
                (AtomicOp::Fmax, [ds_max_rtn_f64, global_atomic_max_f64, buffer_atomic_max_f64])
            }
            _ => return None,
        };
        let target = t.target;
        let safe = t.settings.coarse_grained_atomics
            || target.has(Feature::FineGrainedFloatAtomics) && self.scope != Scope::System;
        let instruction = match space {
            Space::Lds => lds,
            _ if !safe => return None,
            _ if target.has(Feature::GlobalInsts) => global,
            _ => buffer,
        };
        has_with_result(target, instruction).then_some(native)
    }
}

fn integer_instruction(op: Operation) -> Option<AtomicOp> {
    Some(match op {
        Operation::Add => AtomicOp::Add,
        Operation::Sub => AtomicOp::Sub,
        Operation::And => AtomicOp::And,
        Operation::Or => AtomicOp::Or,
        Operation::Xor => AtomicOp::Xor,
        Operation::Xchg => AtomicOp::Swap,
        Operation::Smin => AtomicOp::Smin,
        Operation::Smax => AtomicOp::Smax,
        Operation::Umin => AtomicOp::Umin,
        Operation::Umax => AtomicOp::Umax,
        Operation::IncWrap => AtomicOp::IncWrap,
        Operation::DecWrap => AtomicOp::DecWrap,
        _ => return None,
    })
}
