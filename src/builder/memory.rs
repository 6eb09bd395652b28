//! Arrays, barriers, atomics and address spaces.

use std::cmp::Ordering;

use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Type, Value};

use super::Gpu;

/// How an atomic or a fence orders other accesses, as in C++.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// It orders none.
    Relaxed = 0,
    /// Later accesses stay after it.
    Acquire = 1,
    /// Earlier accesses stay before it.
    Release = 2,
    /// Both.
    AcqRel = 3,
    /// Both, in one order that everyone in its scope agrees on.
    SeqCst = 4,
}

/// Who an atomic or a fence synchronises with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The work-item alone.
    WorkItem = 0,
    /// Its wave.
    Wave = 1,
    /// Its workgroup.
    Workgroup = 2,
    /// Everything on this GPU.
    Device = 3,
    /// The host and other GPUs too.
    System = 4,
}

named! {
    /// What an atomic does to the value in memory. Float operations on `i16` lanes mean `bf16`.
    pub enum Atomic {
        /// Adds.
        Add = "add",
        /// Subtracts.
        Sub = "sub",
        /// Bitwise AND.
        And = "and",
        /// Bitwise OR.
        Or = "or",
        /// Bitwise XOR.
        Xor = "xor",
        /// Bitwise AND, inverted.
        Nand = "nand",
        /// Replaces it.
        Xchg = "xchg",
        /// The signed minimum.
        Smin = "smin",
        /// The signed maximum.
        Smax = "smax",
        /// The unsigned minimum.
        Umin = "umin",
        /// The unsigned maximum.
        Umax = "umax",
        /// Adds one, or goes to zero from the operand or above.
        IncWrap = "inc_wrap",
        /// Subtracts one, or goes to the operand from zero or from above it.
        DecWrap = "dec_wrap",
        /// Adds a float.
        Fadd = "fadd",
        /// Subtracts a float.
        Fsub = "fsub",
        /// The minimum, ignoring NaN.
        Fmin = "fmin",
        /// The maximum, ignoring NaN.
        Fmax = "fmax",
    }
}

/// Memory. An `i32` address is in LDS, and an `i64` one is generic.
impl Gpu<'_, '_> {
    /// The address of an element of an array of `ty`. The index is an unsigned integer of any width.
    pub fn element_address(&mut self, ty: Type, array: Value, index: Value) -> Value {
        let address = self.type_of(array);
        let index = match self.type_of(index).bits().cmp(&address.bits()) {
            Ordering::Less => self.builder.ins().uextend(address, index),
            Ordering::Equal => index,
            Ordering::Greater => self.builder.ins().ireduce(address, index),
        };
        let offset = self.builder.ins().imul_imm_u(index, i64::from(ty.bytes()));
        self.builder.ins().iadd(array, offset)
    }

    /// Loads `array[index]`. The array must be aligned to the size of `ty`.
    pub fn load_element(&mut self, ty: Type, array: Value, index: Value) -> Value {
        let address = self.element_address(ty, array, index);
        self.builder.ins().load(ty, MemFlagsData::trusted(), address, 0)
    }

    /// Stores to `array[index]`. The array must be aligned to the size of the value.
    pub fn store_element(&mut self, value: Value, array: Value, index: Value) {
        let address = self.element_address(self.type_of(value), array, index);
        self.builder.ins().store(MemFlagsData::trusted(), value, address, 0);
    }

    /// Waits for the workgroup, and orders LDS and global memory within it.
    pub fn barrier(&mut self) {
        self.call("gpu_barrier", &[], &[]);
    }

    /// A memory fence.
    pub fn fence(&mut self, order: Order, scope: Scope) {
        let operands = self.ordered(&[], order, scope);
        self.call("gpu_fence", &operands, &[]);
    }

    /// Updates memory atomically, and gives the old value.
    pub fn atomic(
        &mut self,
        op: Atomic,
        address: Value,
        value: Value,
        order: Order,
        scope: Scope,
    ) -> Value {
        let operands = self.ordered(&[address, value], order, scope);
        self.value(&format!("gpu_atomic_{}", op.name()), &operands, self.type_of(value))
    }

    /// Stores `new` if memory holds the bits of `expected`, and gives the old value.
    pub fn atomic_cas(
        &mut self,
        address: Value,
        expected: Value,
        new: Value,
        order: Order,
        scope: Scope,
    ) -> Value {
        let operands = self.ordered(&[address, expected, new], order, scope);
        self.value("gpu_atomic_cas", &operands, self.type_of(new))
    }

    /// An atomic load.
    pub fn atomic_load(&mut self, ty: Type, address: Value, order: Order, scope: Scope) -> Value {
        let operands = self.ordered(&[address], order, scope);
        self.value("gpu_atomic_load", &operands, ty)
    }

    /// An atomic store.
    pub fn atomic_store(&mut self, address: Value, value: Value, order: Order, scope: Scope) {
        let operands = self.ordered(&[address, value], order, scope);
        self.call("gpu_atomic_store", &operands, &[]);
    }

    /// A load that is never merged, dropped or reordered with another volatile access.
    pub fn volatile_load(&mut self, ty: Type, address: Value) -> Value {
        self.value("gpu_volatile_load", &[address], ty)
    }

    /// A store that is never merged, dropped or reordered with another volatile access.
    pub fn volatile_store(&mut self, address: Value, value: Value) {
        self.call("gpu_volatile_store", &[address, value], &[]);
    }

    /// Private memory until the function returns. `bytes` is an `i32`.
    pub fn alloca(&mut self, bytes: Value, align: u32) -> Value {
        let align = self.immediate(align);
        self.value("gpu_alloca", &[bytes, align], I64)
    }

    /// The generic address of an LDS one.
    pub fn lds_to_flat(&mut self, address: Value) -> Value {
        self.value("gpu_lds_to_flat", &[address], I64)
    }

    /// The LDS address of a generic one.
    pub fn flat_to_lds(&mut self, address: Value) -> Value {
        self.value("gpu_flat_to_lds", &[address], I32)
    }

    fn ordered(&mut self, operands: &[Value], order: Order, scope: Scope) -> Vec<Value> {
        let ordering = [order as u32, scope as u32].map(|code| self.immediate(code));
        [operands, &ordering].concat()
    }
}
