//! Pointers, addresses and accesses.

use cranelift_codegen::ir::Opcode::{self, *};
use cranelift_codegen::ir::types::*;
use cranelift_codegen::ir::{AtomicRmwOp, Endianness, MemFlagsData, Type};

use super::{Binding, Generator};
use crate::case::Buffer;
use crate::program::{Access, Action, Expr, Kind, REGION, Symbol};

/// The bytes that may be accessed through a pointer that is passed around.
pub const WINDOW: u32 = 32;

/// Offsets at and around the limits of the instructions' fields.
const BIASES: [i32; 14] =
    [1, 4, 16, 64, 252, 1024, 2044, 2048, 4092, 4096, 65532, 65536, 1 << 20, 1 << 23];

#[derive(Clone)]
pub struct Pointer {
    pub address: Expr,
    pub size: u32,
    pub align: u32,
    pub writable: bool,
    pub uniform: bool,
}

impl Pointer {
    /// To a whole region that the work-item owns.
    pub fn owned(address: Expr, uniform: bool) -> Self {
        Self { address, size: REGION, align: 16, writable: true, uniform }
    }

    pub fn readonly(address: Expr, uniform: bool) -> Self {
        Self { writable: false, ..Self::owned(address, uniform) }
    }
}

pub fn aligned(opcode: Opcode, offset: u32) -> Access {
    Access { opcode, flags: MemFlagsData::trusted(), offset: offset as i32 }
}

/// The kernel's parameter that points to a buffer.
pub fn buffer(buffer: Buffer) -> Expr {
    Kind::Variable(buffer as u32).of(I64, [])
}

fn generic(address: Expr) -> Expr {
    if address.ty == I32 { Kind::Intrinsic("gpu_lds_to_flat").of(I64, [address]) } else { address }
}

impl Generator<'_> {
    /// `base + index * stride`, in one of the ways that front ends write it.
    pub fn indexed(&mut self, base: Expr, index: Expr, stride: u32) -> Expr {
        let (ty, signed) = (base.ty, self.random.percent(35));
        let wide = if self.random.percent(50) { ty } else { I32 };
        let index = index.resize(wide, signed);
        let scaled = match stride.is_power_of_two() && self.random.percent(60) {
            true => index.with(Ishl, stride.ilog2()),
            false => index.with(Imul, stride),
        };
        let offset = scaled.resize(ty, signed);
        if self.random.percent(80) { base.binary(Iadd, offset) } else { offset.binary(Iadd, base) }
    }

    /// `(base - far * stride) + (far + index) * stride`. Neither part need be near the memory,
    /// positive, or within 32 bits.
    fn displaced(&mut self, base: Expr, index: Expr, stride: u32) -> Expr {
        let (ty, signed) = (base.ty, self.random.percent(50));
        let uniform = self.random.percent(60);
        let source = self.binding(|binding| binding.ty.is_int() && binding.uniform >= uniform);
        let far =
            source.map_or(Expr::constant(I32, -1), |binding| binding.read().resize(I32, true));
        let far = far
            .with(Bxor, self.integer(32))
            .with(Band, self.random.pick(&[-256, -256, 0x7fff_ff00, 0xff_ff00, 0xf00]));
        let far = self.share(far);
        let index =
            far.clone().binary(self.random.pick(&[Iadd, Iadd, Bor]), index.resize(I32, false));
        let [back, forth] = [far, index].map(|part| part.resize(ty, signed).with(Imul, stride));
        base.binary(Isub, back).binary(Iadd, forth)
    }

    /// An index, and a bound of at most `most` that it stays below.
    fn index(&mut self, most: u32) -> (Expr, u32) {
        let usable = |&(counter, bound): &(Binding, u32)| {
            bound <= most && (counter.uniform || !self.uniform)
        };
        if let Some((counter, bound)) = self.random.pick_where(&self.scope.counters, usable)
            && self.random.percent(75)
        {
            return (counter.read(), bound);
        }
        let uniform = self.style.one_array && self.style.uniform > 30;
        let source = self.binding(|binding| {
            binding.ty.is_int() && binding.ty != I128 && binding.uniform >= uniform
        });
        let value = source.map_or(Expr::constant(I32, 1), Binding::read);
        let bound = self.random.between(1, most);
        match self.random.below(8) {
            0 => (value.with(Urem, bound), bound),
            1 => (value.with(Umin, bound - 1), bound),
            _ => (value.with(Band, (1 << bound.ilog2()) - 1), 1 << bound.ilog2()),
        }
    }

    /// An address and an offset for `size` bytes within a pointer's reach, at a multiple of `unit`.
    fn place(&mut self, pointer: &Pointer, size: u32, unit: u32) -> (Expr, i32) {
        let (mut address, mut room) = (pointer.address.clone(), pointer.size - size);
        let mut offset = 0;
        let stride = unit * self.random.pick(&[1, 1, 1, 2, 3, 4]);
        if room >= stride
            && self.random.percent(if self.scope.counters.is_empty() { 30 } else { 65 })
        {
            let (index, bound) = self.index(room / stride + 1);
            room -= (bound - 1) * stride;
            let shift = self.random.pick(&[1, 3, -1, -100]);
            address = match self.random.below(if self.style.one_array { 30 } else { 8 }) {
                0 => {
                    offset = ((bound - 1) * stride) as i32;
                    let distance = index.resize(address.ty, false).with(Imul, stride);
                    address.binary(Isub, distance)
                }
                1 => {
                    offset = -shift * stride as i32;
                    let shifted =
                        index.resize(I32, false).with(Iadd, shift).resize(address.ty, true);
                    address.binary(Iadd, shifted.with(Imul, stride))
                }
                2 | 3 => self.displaced(address, index, stride),
                _ => self.indexed(address, index, stride),
            };
        }
        offset += (self.random.below(room / unit + 1) * unit) as i32;
        if !self.style.one_array && self.random.percent(5) {
            address = self.displaced(address, Expr::constant(I32, 0), 1);
        }
        let moved = match self.random.below(if self.style.one_array { 40 } else { 10 }) {
            0 | 1 => offset,
            2 => self.random.pick(&BIASES) * self.random.pick(&[1, -1, -1]),
            _ => return (address, offset),
        };
        (address.with(Iadd, moved), offset - moved)
    }

    fn pointer(&mut self, size: u32, writable: bool) -> Option<Pointer> {
        let uniform = self.uniform && !writable;
        let usable = |pointer: &Pointer| {
            pointer.size >= size && pointer.writable >= writable && pointer.uniform >= uniform
        };
        let all = &self.scope.pointers;
        let latest = all.last().filter(|pointer| self.style.one_array && usable(pointer));
        latest.cloned().or_else(|| self.random.pick_where(all, usable))
    }

    /// Where and how to access `count` neighbouring values of a type.
    fn access(
        &mut self,
        pointer: &Pointer,
        ty: Type,
        count: u32,
        opcode: Opcode,
    ) -> (Expr, Access) {
        let natural = ty.bytes().min(pointer.align);
        let unit =
            self.random.weighted(&[(12, natural), (2, 1), (1, natural.min(4)), (2, pointer.align)]);
        let (address, offset) = self.place(pointer, ty.bytes() * count, unit);
        let mut flags = MemFlagsData::new();
        if unit >= ty.bytes() && self.random.percent(85) {
            flags.set_aligned();
        }
        if self.random.percent(70) {
            flags.set_notrap();
        }
        if !pointer.writable && self.random.percent(60) {
            flags.set_readonly();
        }
        if ty.is_int() && self.random.percent(3) {
            flags.set_endianness(Endianness::Big);
        }
        (address, Access { opcode, flags, offset })
    }

    /// What an access of a value really moves, with the opcodes that load and store it.
    fn width(&mut self, ty: Type) -> (Type, Opcode, Opcode) {
        let narrow = [
            (I8, Uload8, Istore8),
            (I8, Sload8, Istore8),
            (I16, Uload16, Istore16),
            (I16, Sload16, Istore16),
            (I32, Uload32, Istore32),
            (I32, Sload32, Istore32),
        ];
        let narrows = ty.is_int() && ty != I128 && self.random.percent(25);
        self.random
            .pick_where(&narrow, |(stored, ..)| narrows && stored.bits() < ty.bits())
            .unwrap_or((ty, Load, Store))
    }

    pub fn load(&mut self, ty: Type) -> Option<Expr> {
        let (stored, opcode, _) = self.width(ty);
        let pointer = self.pointer(stored.bytes(), false)?;
        let (address, access) = self.access(&pointer, stored, 1, opcode);
        Some(Kind::Load(access).of(ty, [address]))
    }

    pub fn memory_statement(&mut self) {
        match self.random.below(if self.style.one_array { 14 } else { 20 }) {
            0..7 => self.neighbours(1, true),
            7..10 => self.neighbours(4, true),
            10..14 => self.neighbours(5, false),
            14 | 15 => self.atomic(),
            16 if self.random.percent(40) => {
                let operands = [(); 2].map(|()| Expr::constant(I32, self.random.below(5)));
                self.emit(Action::Evaluate, [Kind::Intrinsic("gpu_fence").of(INVALID, operands)]);
            }
            _ => {
                let address = self.window();
                let address = self.define(address).read();
                self.scope
                    .pointers
                    .push(Pointer { size: WINDOW, ..Pointer::owned(address, false) });
            }
        }
    }

    /// Up to `most` loads or stores side by side, in any order, and sometimes another between them.
    fn neighbours(&mut self, most: u32, stores: bool) {
        let ty = self.any_type();
        let (stored, load, store) = self.width(ty);
        let Some(pointer) = self.pointer(stored.bytes(), stores) else {
            return;
        };
        let count = self.random.between(most.min(2), most).min(pointer.size / stored.bytes());
        let (address, first) =
            self.access(&pointer, stored, count, if stores { store } else { load });
        let (address, start) = (self.share(address), self.random.below(count));
        for index in 0..count {
            let access = Access {
                offset: first.offset + ((start + index) % count * stored.bytes()) as i32,
                ..first
            };
            if stores {
                let value = self.operand(ty, 1);
                self.emit(Action::Store(access), [value, address.clone()]);
            } else {
                self.bind(Kind::Load(access).of(ty, [address.clone()]));
            }
            if index + 1 < count && self.random.percent(12) {
                self.neighbours(1, true);
            }
        }
    }

    fn atomic(&mut self) {
        let ty = self.word_type();
        let Some(pointer) = self.pointer(8, true).filter(|pointer| pointer.align >= 8) else {
            return;
        };
        let (address, offset) = self.place(&pointer, ty.bytes(), ty.bytes());
        let (address, value) = (self.share(address.with(Iadd, offset)), self.operand(ty, 1));
        let old = match self.random.below(8) {
            0 => return self.emit(Action::Store(aligned(AtomicStore, 0)), [value, address]),
            1 => Kind::Load(aligned(AtomicLoad, 0)).of(ty, [address]),
            2 => {
                let current = Kind::Load(aligned(Load, 0)).of(ty, [address.clone()]);
                let expected = self.boolean(0).select(current, self.operand(ty, 0));
                Kind::Atomic(None).of(ty, [address, expected, value])
            }
            _ => Kind::Atomic(Some(self.random.pick(AtomicRmwOp::all()))).of(ty, [address, value]),
        };
        if self.random.percent(70) {
            self.bind(old);
        } else {
            self.emit(Action::Evaluate, [old]);
        }
    }

    /// An atomic on a cell that all work-items share. Each cell has its own operation and type.
    pub fn shared_atomic(&mut self) {
        use AtomicRmwOp as Op;
        let cells = [
            (Op::Add, I64, Iadd),
            (Op::Or, I64, Bor),
            (Op::Add, I32, Iadd),
            (Op::Sub, I32, Isub),
            (Op::Xor, I32, Bxor),
            (Op::And, I32, Band),
            (Op::Umax, I32, Umax),
            (Op::Smin, I32, Smin),
        ];
        let cell = self.random.below(8);
        let (op, ty, opcode) = cells[cell as usize];
        let kind = if ty == I32 && self.style.tallies {
            Kind::Tally(op, opcode)
        } else {
            Kind::Atomic(Some(op))
        };
        let operands = [buffer(Buffer::Shared).with(Iadd, 8 * cell), self.operand(ty, 1)];
        self.emit(Action::Evaluate, [kind.of(ty, operands)]);
    }

    /// A generic pointer to [`WINDOW`] writable bytes, whose space may be hard to tell.
    pub fn window(&mut self) -> Expr {
        let usable =
            |pointer: &Pointer| pointer.writable && pointer.align == 16 && pointer.size >= WINDOW;
        let pointer = self
            .random
            .pick_where(&self.scope.pointers, usable)
            .expect("every function can write somewhere");
        let (address, offset) = self.place(&pointer, WINDOW, 16);
        let address = generic(if offset == 0 { address } else { address.with(Iadd, offset) });
        match self.random.below(8) {
            0..3 => self.condition(0).select(address, self.window()),
            3 => {
                let slot = self.slot();
                self.emit(Action::Store(aligned(Store, 8)), [address, slot.clone()]);
                Kind::Load(aligned(Load, 8)).of(I64, [slot])
            }
            _ => address,
        }
    }

    fn slot(&mut self) -> Expr {
        self.scope.slots += 1;
        // Only the kernel's frame is large, since the others may recur.
        let padding =
            if self.scope.results.is_some() && self.scope.slots == 1 && self.random.percent(15) {
                self.random.pick(&[1984, 4032, 4096])
            } else {
                0
            };
        Kind::Slot(self.scope.slots, padding + REGION).of(I64, [])
    }

    /// Adds a stack slot, or memory from `gpu_alloca`.
    pub fn private_memory(&mut self) {
        let size = self.random.pick(&[16, WINDOW, WINDOW, 48]);
        let address = if self.random.percent(12) {
            let extra = self.index(40).0.resize(I32, false);
            self.share(
                Kind::Intrinsic("gpu_alloca")
                    .of(I64, [extra.with(Iadd, size), Expr::constant(I32, 16)]),
            )
        } else {
            self.slot()
        };
        self.fill(Pointer { size, ..Pointer::owned(address, self.style.one_array) });
    }

    /// The start of a work-item's region of LDS.
    pub fn tile(&mut self, item: Expr) -> Expr {
        let start = Kind::Symbol(Symbol::Tile).of(I32, []).with(Iadd, self.program.tile_padding);
        let address = self.indexed(start, item, REGION);
        self.share(address)
    }

    /// Writes every byte that a pointer reaches, and puts it in scope.
    pub fn fill(&mut self, pointer: Pointer) {
        let ty = self.type_where(I32, |ty| (4..=16).contains(&ty.bytes()));
        for offset in (0..pointer.size).step_by(ty.bytes() as usize) {
            let value = self.operand(ty, 0);
            self.emit(Action::Store(aligned(Store, offset)), [value, pointer.address.clone()]);
        }
        self.scope.pointers.push(pointer);
    }

    /// Reads what another work-item of the workgroup has in global memory or LDS.
    pub fn exchange(&mut self) {
        let local = Kind::Intrinsic("amdgcn_workitem_id_x").of(I32, []);
        let other = local.with(Iadd, self.random.pick(&[1, 5, 33])).with(Urem, self.block);
        let in_lds = self.scope.pointers.iter().any(|pointer| pointer.address.ty == I32);
        let region = if in_lds && self.random.percent(70) {
            self.tile(other)
        } else {
            self.indexed(buffer(Buffer::Memory), other, REGION)
        };
        let ty = self.type_where(I32, |ty| ty.bytes() <= 16);
        let (address, access) =
            self.access(&Pointer { size: WINDOW, ..Pointer::owned(region, false) }, ty, 1, Load);
        self.bind(Kind::Exchange(access).of(ty, [address]));
    }
}
