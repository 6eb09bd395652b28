//! The hardware's atomics are at least a dword wide, so a narrow value is a field of one.

use cranelift_codegen::ir::Type;
use wavelift_ssa::{Builder, Value};

use crate::translate::Address;

/// The aligned dword or pair of dwords that holds a value.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub address: Value,
    /// For a value narrower than a dword: its first bit, and a mask of its bits.
    field: Option<(Value, Value)>,
}

impl Cell {
    pub fn new(b: &mut Builder, at: Address, ty: Type) -> Self {
        if ty.bits() >= 32 {
            return Self { address: at.value, field: None };
        }
        let low = b.lo(at.value);
        let (byte, ones) = (b.and_imm(low, 3), b.const32((1 << ty.bits()) - 1));
        let shift = b.shl_imm(byte, 3);
        Self { address: b.and_imm(at.value, !3), field: Some((shift, b.shl(ones, shift))) }
    }

    /// The value in `contents`, with junk above it.
    pub fn take(self, b: &mut Builder, contents: Value) -> Value {
        self.field.map_or(contents, |(shift, _)| b.ushr(contents, shift))
    }

    /// `contents` with the value replaced.
    pub fn put(self, b: &mut Builder, value: Value, contents: Value) -> Value {
        self.field.map_or(value, |(shift, mask)| {
            let (placed, others) = (b.shl(value, shift), b.not(mask));
            let (placed, others) = (b.and(placed, mask), b.and(contents, others));
            b.or(placed, others)
        })
    }
}
