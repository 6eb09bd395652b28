//! Addressing modes: how each class of memory instruction reaches an address.

use wavelift_isa::{Addressing, Class, Feature, Op::*, Reg};
use wavelift_mir::{Bank, Operand};
use wavelift_ssa::{Input, Op, Value};

use super::Selection;
use super::copies::Key;
use super::emitter::width;

/// The last dword of a buffer resource through which 64-bit addresses reach all of memory.
const ADDR64_RESOURCE: u32 = 0x0100_f000;

/// An address in the form that an instruction takes.
#[derive(Clone, Copy)]
pub(super) struct Address {
    pub(super) class: Class,
    pub(super) vector: Operand,
    /// A scalar base or a buffer resource.
    pub(super) base: Operand,
    pub(super) scalar_offset: Operand,
    pub(super) immediate: i32,
    pub(super) addressing: Addressing,
}

impl Address {
    fn new(class: Class, vector: Operand, base: Operand, immediate: i32) -> Self {
        let (scalar_offset, addressing) = (Operand::None, Addressing::default());
        Self { class, vector, base, scalar_offset, immediate, addressing }
    }
}

/// Splits an offset into an immediate of at most `max`, and a rest that neighbours will share.
fn split(offset: i32, max: i32) -> (i32, i32) {
    let immediate = offset & ((1u32 << (max as u32 + 1).ilog2()) - 1) as i32;
    (immediate, offset - immediate)
}

impl Selection<'_> {
    fn split_for(&self, class: Class, offset: i32) -> (i32, i32) {
        let range = self.target.offset_range(class);
        if range.contains(&offset) { (offset, 0) } else { split(offset, *range.end()) }
    }

    /// A 32- or 64-bit register plus a constant, in the same bank.
    pub(super) fn plus(&mut self, operand: Operand, addend: i32) -> Operand {
        let (bank, dwords) = (self.bank(operand), width(operand));
        match operand {
            _ if addend == 0 => operand,
            Operand::None => operand,
            Operand::Literal(bits) => Operand::Literal(bits.wrapping_add_signed(addend)),
            _ => self.shared(Key { operand, addend: addend as u64, bank, dwords }, |this| {
                let addend = [addend as u32, (addend >> 31) as u32].map(Operand::Literal);
                if dwords == 1 {
                    return this.add32(bank, operand, addend[0]);
                }
                let halves = [this.part(operand, 0, 1), this.part(operand, 1, 1)];
                this.add64(bank, halves, addend)
            }),
        }
    }

    pub(super) fn add32(&mut self, bank: Bank, a: Operand, b: Operand) -> Operand {
        let vector = if self.target.has(Feature::AddNoCarry) { v_add_nc_u32 } else { v_add_co_u32 };
        self.alu(if bank.is_scalar() { s_add_i32 } else { vector }, &[a.into(), b.into()])
    }

    fn add64(&mut self, bank: Bank, a: [Operand; 2], b: [Operand; 2]) -> Operand {
        let ops = if bank.is_scalar() {
            [s_add_u32, s_addc_u32]
        } else {
            [v_add_co_u32, v_add_co_ci_u32]
        };
        self.carry_chain(ops, a, b)
    }

    /// A 64-bit sum or difference, whose carry goes through SCC or a lane mask.
    pub(super) fn carry_chain(
        &mut self,
        ops: [wavelift_isa::Op; 2],
        a: [Operand; 2],
        b: [Operand; 2],
    ) -> Operand {
        let [low, carry] = self.alu_with_carry(ops[0], &[a[0].into(), b[0].into()]);
        let sources = [a[1].into(), b[1].into(), carry.into()];
        let high = self.alu(ops[1], &sources[..ops[1].info().sources().len()]);
        self.join(&[low, high])
    }

    fn is_non_negative(&self, value: Value) -> bool {
        self.func.known_bits(value).fits(31)
    }

    fn place_of_width(&mut self, value: Value) -> Operand {
        match self.place(value) {
            Operand::None => self.constant_in(Bank::Scalar, 0, self.func[value].ty.dwords()),
            place => place,
        }
    }

    /// Recognises a scalar 64-bit base plus an unsigned 32-bit offset.
    fn base_and_offset(&mut self, address: Value) -> Option<(Operand, Value)> {
        let sum = *self.peek(address).filter(|node| node.op == Op::Iadd)?;
        [(0, 1), (1, 0)].into_iter().find_map(|(base, offset)| {
            let (base, offset) = (sum.arg(base), sum.arg(offset));
            let is_narrow = self.func.known_bits(offset).fits(32);
            let base = is_narrow.then(|| self.place_of_width(base))?;
            self.bank(base).is_scalar().then_some((base, offset))
        })
    }

    /// The hardware may drop the low bits of each term, and the offsets must not be negative.
    pub(super) fn scalar_address(&mut self, address: Value, offset: i32, bytes: u8) -> Address {
        let max = *self.target.offset_range(Class::Smem).end();
        let (whole, offset) = match (&self.func[address], self.func.kernel) {
            (node, Some(kernel))
                if node.op == Op::Input && node.imm == Input::ImplicitArgPtr as u64 =>
            {
                (
                    self.inputs[Input::KernargPtr as usize],
                    offset.wrapping_add_unsigned(kernel.implicit_args_offset),
                )
            }
            _ => (self.place_of_width(address), offset),
        };
        let aligned = offset % i32::from(bytes.min(4)) == 0;
        let (immediate, rest) = match offset {
            _ if !aligned => (0, offset),
            _ if (0..=max).contains(&offset) => (offset, 0),
            _ => split(offset, max),
        };
        if rest == 0
            && (immediate == 0 || self.target.has(Feature::ScalarLoadOffsetPlusSgpr))
            && let Some((base, index)) = self.base_and_offset(address)
            && self.func.known_bits(index).trailing_zeros() >= 2
            && self.func.constant(index).is_none()
        {
            let index = self.dwords_of(index, 0, 1);
            let scalar_offset = self.copy_to(Bank::Scalar, index, 1);
            return Address {
                scalar_offset,
                ..Address::new(Class::Smem, Operand::None, base, immediate)
            };
        }
        Address::new(Class::Smem, Operand::None, self.plus(whole, rest), immediate)
    }

    pub(super) fn global_address(&mut self, address: Value, offset: i32) -> Address {
        if !self.target.has(Feature::Flat) {
            let (immediate, rest) = self.split_for(Class::Buffer, offset);
            let words = [0, 0, 0, ADDR64_RESOURCE].map(Operand::Literal);
            let key = Key { operand: words[3], addend: 0, bank: Bank::Scalar, dwords: 4 };
            let resource = self.shared(key, |this| this.pack(Bank::Scalar, &words));
            let vector = self.vector_address(address, rest);
            return self.buffer_address(vector, resource, immediate, Addressing::ADDR64);
        }
        if !self.target.has(Feature::GlobalInsts) {
            return self.flat_address(address, offset);
        }
        let (immediate, rest) = self.split_for(Class::Global, offset);
        let whole = self.place_of_width(address);
        let (base, index) = if self.bank(whole).is_scalar() {
            (whole, Operand::Literal(0))
        } else if let Some((base, index)) = self.base_and_offset(address) {
            (base, self.dwords_of(index, 0, 1))
        } else {
            return Address::new(
                Class::Global,
                self.vector_address(address, rest),
                Operand::None,
                immediate,
            );
        };
        Address::new(
            Class::Global,
            self.copy_to(Bank::Vector, index, 1),
            self.plus(base, rest),
            immediate,
        )
    }

    /// The hardware picks the aperture before it adds an immediate, so there is none.
    pub(super) fn flat_address(&mut self, address: Value, offset: i32) -> Address {
        Address::new(Class::Flat, self.vector_address(address, offset), Operand::None, 0)
    }

    fn vector_address(&mut self, address: Value, addend: i32) -> Operand {
        let place = self.place_of_width(address);
        let sum = self.plus(place, addend);
        self.copy_to(Bank::Vector, sum, self.func[address].ty.dwords())
    }

    fn buffer_address(
        &self,
        vector: Operand,
        resource: Operand,
        immediate: i32,
        addressing: Addressing,
    ) -> Address {
        let scalar_offset = self.target.zero_buffer_offset().into();
        Address {
            scalar_offset,
            addressing,
            ..Address::new(Class::Buffer, vector, resource, immediate)
        }
    }

    /// The immediate is a multiple of `step`, and at most `max`.
    pub(super) fn lds_address(
        &mut self,
        address: Value,
        offset: i32,
        step: i32,
        max: i32,
    ) -> Address {
        let (place, offset) = match self.place_of_width(address) {
            Operand::Literal(bits) => (Operand::Literal(0), offset.wrapping_add_unsigned(bits)),
            place => (place, offset),
        };
        let may_fold = !self.target.has(Feature::LdsOffsetBug)
            || (offset >= 0 && (place == Operand::Literal(0) || self.is_non_negative(address)));
        let (immediate, rest) = match offset {
            _ if !may_fold || offset % step != 0 => (0, offset),
            _ if (0..=max).contains(&offset) => (offset, 0),
            _ => split(offset, max),
        };
        let sum = self.plus(place, rest);
        Address::new(Class::Ds, self.copy_to(Bank::Vector, sum, 1), Operand::None, immediate)
    }

    pub(super) fn private_address(&mut self, address: Value, offset: i32) -> Address {
        if self.func[address].op == Op::StackAddress && self.func.kernel.is_none() && offset >= 0 {
            let slot = self.tables.slot_offsets[self.func[address].imm as usize];
            return self.frame_address(Reg::FRAME_POINTER, offset.wrapping_add_unsigned(slot));
        }
        let (place, offset) = match self.place_of_width(address) {
            Operand::Literal(bits) => (Operand::Literal(0), offset.wrapping_add_unsigned(bits)),
            place => (place, offset),
        };
        // A register of the address is checked, or swizzled, by itself. It must not be negative.
        let may_fold = offset >= 0
            && (place == Operand::Literal(0)
                || self.target.has(Feature::SignedScratchAddress)
                || self.is_non_negative(address));
        let class = self.private_class();
        let (immediate, rest) = if may_fold { self.split_for(class, offset) } else { (0, offset) };
        let sum = match self.plus(place, rest) {
            Operand::Literal(0) => Operand::None,
            sum if class == Class::Scratch && self.bank(sum).is_scalar() => {
                return Address::new(
                    class,
                    Operand::None,
                    self.copy_to(Bank::Scalar, sum, 1),
                    immediate,
                );
            }
            sum => self.copy_to(Bank::Vector, sum, 1),
        };
        if class == Class::Scratch {
            return Address::new(class, sum, Operand::None, immediate);
        }
        let addressing =
            if sum == Operand::None { Addressing::default() } else { Addressing::OFFEN };
        self.buffer_address(sum, Operand::Fixed(Reg::SCRATCH_DESCRIPTOR), immediate, addressing)
    }

    /// An offset from the stack or frame pointer.
    pub(super) fn frame_address(&mut self, pointer: Reg, offset: i32) -> Address {
        let class = self.private_class();
        let (immediate, rest) = self.split_for(class, offset);
        let mut pointer = Operand::Fixed(pointer);
        if rest != 0 {
            let scaled = (rest as u32).wrapping_mul(self.target.stack_pointer_scale());
            pointer = self.add32(Bank::Scalar, pointer, Operand::Literal(scaled));
        }
        if class == Class::Scratch {
            return Address::new(class, Operand::None, pointer, immediate);
        }
        let resource = Operand::Fixed(Reg::SCRATCH_DESCRIPTOR);
        Address {
            scalar_offset: pointer,
            ..Address::new(class, Operand::None, resource, immediate)
        }
    }

    fn private_class(&mut self) -> Class {
        self.out.uses_scratch = true;
        if self.target.has(Feature::ArchitectedFlatScratch) {
            Class::Scratch
        } else {
            Class::Buffer
        }
    }
}
