//! Addresses: making them, and finding their spaces.
//!
//! A generic address of private memory or LDS is its 32-bit address below the space's aperture.

use cranelift_codegen::ir::{self, types};
use cranelift_entity::EntityRef;
use wavelift_isa::Feature;
use wavelift_mir::{STACK_ALIGN, Symbol, hidden};
use wavelift_ssa::{Access, Input, IntCond, Space, StackSlot, Value};

use super::{Outcome, Parts, Translator, wide};
use crate::program::{Definition, Kind};

/// How far past its end a slot grows to cover an access.
const MAX_OVERRUN: i64 = 256;

/// The apertures where there are no flat instructions. Global addresses have 40 bits there.
const SOFTWARE_PRIVATE_APERTURE: u32 = 0x2000_0000;
const SOFTWARE_LDS_APERTURE: u32 = 0x1000_0000;

/// An address, and what is known of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Address {
    /// 32 bits in LDS and private memory, and 64 otherwise.
    pub value: Value,
    pub space: Space,
    pub align_log2: u8,
    pub region: u8,
    pub invariant: bool,
    pub volatile: bool,
}

impl Address {
    /// An address in the function's own frame, aligned to a dword.
    pub fn private(value: Value) -> Self {
        Self {
            value,
            space: Space::Private,
            align_log2: 2,
            region: 0,
            invariant: false,
            volatile: false,
        }
    }

    /// A plain access at this address.
    pub fn access(self, bytes: u8) -> Access {
        Access {
            region: self.region,
            invariant: self.invariant && !self.volatile,
            volatile: self.volatile,
            ..Access::new(self.space, bytes, self.align_log2)
        }
    }
}

fn alignment(slot: &ir::StackSlotData) -> u64 {
    1 << slot.align_shift.min(32)
}

/// The bytes that a slot needs beyond its size, to be aligned at run time.
fn slack(slot: &ir::StackSlotData) -> u64 {
    alignment(slot).saturating_sub(STACK_ALIGN)
}

impl Translator<'_> {
    /// A CLIF value as an address.
    pub fn address(&mut self, pointer: ir::Value) -> Address {
        let origin = self.body.origins.get(&self.clif.dfg, pointer);
        let space = match origin.kind {
            _ if self.type_of(pointer) != types::I64 => Space::Lds,
            Kind::Private => Space::Private,
            Kind::Lds => Space::Lds,
            Kind::Object | Kind::Parameter => Space::Global,
            Kind::Mixed if self.body.origins.has_local_address => Space::Flat,
            _ if self.opaque_is_flat => Space::Flat,
            _ => Space::Global,
        };
        let value = if matches!(space, Space::Global | Space::Flat) {
            self.get(pointer)
        } else {
            self.part(pointer, 32, 0)
        };
        let align_log2 =
            origin.align_log2.max(self.b.known_bits(value).trailing_zeros().min(7) as u8);
        Address {
            value,
            space,
            align_log2,
            region: origin.region,
            invariant: origin.is_constant(),
            volatile: false,
        }
    }

    /// The address `bytes` further on, an unsigned number with `zeros` trailing zeros.
    pub(super) fn advance(&mut self, address: Address, bytes: Value, zeros: u32) -> Address {
        let dwords = self.b.ty(address.value).dwords();
        let bytes = wide::resize(&mut self.b, bytes, dwords, false);
        Address {
            value: self.b.iadd(address.value, bytes),
            align_log2: address.align_log2.min(zeros as u8),
            ..address
        }
    }

    /// Whether the address is flat on a target without flat instructions.
    #[inline]
    pub(super) fn needs_dispatch(&self, address: Address) -> bool {
        address.space == Space::Flat && !self.target.has(Feature::Flat)
    }

    /// Runs `access` with an address that the hardware has instructions for.
    #[inline]
    pub fn with_address(
        &mut self,
        address: Address,
        mut access: impl FnMut(&mut Self, Address) -> Parts,
    ) -> Parts {
        if self.needs_dispatch(address) {
            return self.dispatch(address, &mut access);
        }
        access(self, address)
    }

    /// Runs `access` with an address that is not flat.
    pub fn in_each_space(
        &mut self,
        address: Address,
        mut access: impl FnMut(&mut Self, Address) -> Parts,
    ) -> Parts {
        if address.space == Space::Flat {
            self.dispatch(address, &mut access)
        } else {
            access(self, address)
        }
    }

    fn dispatch(
        &mut self,
        address: Address,
        access: &mut dyn FnMut(&mut Self, Address) -> Parts,
    ) -> Parts {
        let (low, high) = (self.b.lo(address.value), self.b.hi(address.value));
        let [is_private, is_lds] = [Space::Private, Space::Lds].map(|space| {
            let aperture = self.aperture(space);
            self.b.icmp(IntCond::Eq, high, aperture)
        });
        let access = std::cell::RefCell::new(access);
        let within = |t: &mut Self, space, value| {
            access.borrow_mut()(t, Address { space, value, ..address })
        };
        self.if_else(
            is_private,
            |t| within(t, Space::Private, low),
            |t| {
                t.if_else(
                    is_lds,
                    |t| within(t, Space::Lds, low),
                    |t| within(t, Space::Global, address.value),
                )
            },
        )
    }

    /// The dword at `offset` in the launch's hidden arguments.
    pub fn hidden_dword(&mut self, offset: u32) -> Value {
        let base = self.b.input(Input::ImplicitArgPtr);
        let access =
            Access { offset: offset as i32, invariant: true, ..Access::new(Space::Global, 4, 2) };
        self.b.load(access, base)
    }

    /// The high dword of generic addresses in private memory, or else in LDS.
    pub fn aperture(&mut self, space: Space) -> Value {
        let (register, offset, software) = match space {
            Space::Private => {
                (Input::PrivateAperture, hidden::PRIVATE_BASE, SOFTWARE_PRIVATE_APERTURE)
            }
            _ => (Input::LdsAperture, hidden::SHARED_BASE, SOFTWARE_LDS_APERTURE),
        };
        if self.target.has(Feature::ApertureRegisters) {
            self.b.input(register)
        } else if self.target.has(Feature::Flat) {
            self.hidden_dword(offset)
        } else {
            self.b.const32(software)
        }
    }

    /// The generic form of an address in private memory or LDS that is not null.
    pub fn generic_address(&mut self, space: Space, address: Value) -> Value {
        let aperture = self.aperture(space);
        self.b.pack(&[address, aperture])
    }

    /// The address of the LDS that intrinsics use among themselves.
    pub fn scratch_lds(&self) -> u32 {
        self.analysis.lds_address(self.body.symbol, None)
    }

    /// Adds a slot to the frame.
    pub(super) fn new_slot(&mut self, bytes: u64, align: u64) -> Outcome<usize> {
        let (bytes, align) = (bytes.max(1).next_multiple_of(4), align.clamp(4, STACK_ALIGN));
        self.frame.slot_bytes = self.frame.slot_bytes.next_multiple_of(align).saturating_add(bytes);
        let limit = self.target.max_scratch_bytes();
        if self.frame.slot_bytes > limit.into() {
            return Err(format!(
                "the stack slots take {} bytes, past the scratch limit of {limit} for each work-item",
                self.frame.slot_bytes
            ));
        }
        self.b.func.slots.push(StackSlot { bytes: bytes as u32, align: align as u32 });
        Ok(self.b.func.slots.len() - 1)
    }

    pub(super) fn stack_address(
        &mut self,
        result: ir::Value,
        slot: ir::StackSlot,
        offset: i32,
    ) -> Outcome {
        if self.type_of(result) != types::I64 {
            return Err("an i32 address is in LDS: use stack_addr.i64".into());
        }
        let data = &self.clif.sized_stack_slots[slot];
        let (align, slack) = (alignment(data), slack(data));
        let index = match self.context.slots[slot.index()] {
            Some(index) => index,
            None => self.new_slot(u64::from(data.size) + slack, align)?,
        };
        self.context.slots[slot.index()] = Some(index);
        let mut address = self.b.stack_address(index);
        if slack > 0 {
            let raised = self.b.iadd_imm(address, slack);
            address = self.b.and_imm(raised, align.wrapping_neg());
        }
        self.set_local_address(result, Space::Private, address, offset.into());
        Ok(())
    }

    /// Cranelift puts slots side by side, so an access just past one works there. If `pointer` is
    /// a slot's address, this grows the slot over such an access, which ends `end` bytes on.
    pub(super) fn cover_overrun(&mut self, pointer: ir::Value, end: i64) {
        let definition =
            self.clif.dfg.value_def(pointer).inst().map(|inst| self.clif.dfg.insts[inst]);
        let Some(ir::InstructionData::StackAddr { stack_slot, offset, .. }) = definition else {
            return;
        };
        let declared = &self.clif.sized_stack_slots[stack_slot];
        let overrun = end + i64::from(offset) - i64::from(declared.size);
        if let (1..=MAX_OVERRUN, Some(index)) = (overrun, self.context.slots[stack_slot.index()]) {
            let needed = u64::from(declared.size) + slack(declared) + overrun as u64;
            let slot = &mut self.b.func.slots[index];
            slot.bytes = slot.bytes.max(needed.next_multiple_of(4) as u32);
        }
    }

    /// Defines `result` as the generic address `offset` bytes past a 32-bit one.
    pub(super) fn set_local_address(
        &mut self,
        result: ir::Value,
        space: Space,
        address: Value,
        offset: i64,
    ) {
        let (low, mut high) = (self.b.iadd_imm(address, offset as u64), self.aperture(space));
        if !(0..=i32::MAX.into()).contains(&offset) {
            let base = self.b.pack(&[address, high]);
            let whole = self.b.iadd_imm(base, offset as u64);
            high = self.b.hi(whole);
        }
        self.set_parts(result, 32, &[low, high]);
    }

    pub(super) fn symbol_value(&mut self, result: ir::Value, global: ir::GlobalValue) -> Outcome {
        let (symbol, offset) = self.body.symbol_value(global).ok_or("this is not a symbol")?;
        if !matches!(self.analysis.program().items()[symbol].definition, Definition::Lds(_)) {
            return self.set_global_address(result, symbol, offset);
        }
        let address = self.b.const32(self.analysis.lds_address(self.body.symbol, Some(symbol)));
        match self.type_of(result) {
            types::I64 => self.set_local_address(result, Space::Lds, address, offset),
            types::I32 => {
                let address = self.b.iadd_imm(address, offset as u64);
                self.set(result, address);
            }
            other => return Err(format!("an address is an i32 or an i64, not {other}")),
        }
        Ok(())
    }

    pub(super) fn set_global_address(
        &mut self,
        result: ir::Value,
        symbol: Symbol,
        offset: i64,
    ) -> Outcome {
        if self.type_of(result) != types::I64 {
            let name = &self.analysis.program().items()[symbol].name;
            return Err(format!("%{name} is not declared as `lds`, so its address is an i64"));
        }
        let base = self.b.symbol_address(symbol);
        let address = self.b.iadd_imm(base, offset as u64);
        self.set(result, address);
        Ok(())
    }
}
