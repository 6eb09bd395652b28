//! Loads, stores and atomics, cut into the pieces that the hardware has instructions for.

use wavelift_isa::{self as isa, Class, Feature, MAX_OPERANDS, Mods, Op::*, Role};
use wavelift_mir::{Bank, Memory, Operand};
use wavelift_ssa::{Access, Home, Op, Space, Value};

use super::addressing::Address;
use super::emitter::{Operands, width};
use super::memory_model::Kind;
use super::{Selection, memory_ops};

/// One instruction's share of an access.
#[derive(Clone, Copy)]
struct Piece {
    bytes: u8,
    /// It is two halves, each with an LDS address of its own.
    two_addresses: bool,
}

impl Selection<'_> {
    pub(super) fn select_access(&mut self, value: Value) -> Operand {
        let node = &self.func[value];
        let access = node.access();
        let kind = match node.op {
            Op::Load => Kind::Load,
            Op::Store => Kind::Store,
            _ => Kind::Atomic,
        };
        self.out.uses_flat |= access.space == Space::Flat;
        self.before_access(access, kind);
        let result =
            if kind == Kind::Atomic { self.atomic(value) } else { self.transfer(value, kind) };
        self.after_access(access, kind);
        result
    }

    fn transfer(&mut self, value: Value, kind: Kind) -> Operand {
        let node = &self.func[value];
        let (access, pointer) = (node.access(), node.arg(0));
        let is_scalar = kind == Kind::Load && self.home(value) == Home::Scalar;
        let high_half =
            (kind == Kind::Store && access.bytes <= 2 && self.target.has(Feature::D16Memory))
                .then(|| self.half_of(node.arg(1)))
                .and_then(|(whole, is_high)| is_high.then_some(whole));
        let (mut done, mut results) = (0, Operands::new());
        while done < access.bytes {
            let align = 1 << u32::from(access.align_log2).min(done.trailing_zeros());
            let piece = self.next_piece(access.space, is_scalar, access.bytes - done, align);
            let (offset, dwords) =
                (access.offset.wrapping_add(done.into()), piece.bytes.div_ceil(4));
            let mut data = Operands::new();
            if kind == Kind::Store {
                let parts = 1 + u8::from(piece.two_addresses);
                for part in 0..parts {
                    let place = self.dwords_of(
                        high_half.unwrap_or(node.arg(1)),
                        done / 4 + part * dwords / 2,
                        dwords / parts,
                    );
                    data.push(self.copy_to(Bank::Vector, place, dwords / parts));
                }
            }
            let (op, address) = if is_scalar {
                let address = self.scalar_address(pointer, offset, piece.bytes);
                (memory_ops::scalar_load(piece.bytes, access.signed), address)
            } else if piece.two_addresses {
                let element = i32::from(piece.bytes / 2);
                let mut address = self.lds_address(pointer, offset, element, 254 * element);
                let first = address.immediate / element;
                address.immediate = first | (first + 1) << 8;
                let ops = [
                    [ds_load_2addr_b32, ds_load_2addr_b64],
                    [ds_store_2addr_b32, ds_store_2addr_b64],
                ];
                (ops[kind as usize][usize::from(element == 8)], address)
            } else {
                let address = self.address(access.space, pointer, offset);
                match kind {
                    Kind::Load => {
                        (memory_ops::load(address.class, piece.bytes, access.signed), address)
                    }
                    _ if high_half.is_some() => {
                        (memory_ops::store_high_half(address.class, piece.bytes), address)
                    }
                    _ => (memory_ops::store(address.class, piece.bytes), address),
                }
            };
            let bank = if is_scalar { Bank::Scalar } else { Bank::Vector };
            let result =
                if kind == Kind::Load { self.new_reg(bank, dwords) } else { Operand::None };
            self.access_memory(op, result, &data, address, access, kind);
            results.push(result);
            done += piece.bytes;
        }
        if kind == Kind::Load { self.join(&results) } else { Operand::None }
    }

    /// The widest access that can start a run of `left` bytes at an alignment.
    fn next_piece(&self, space: Space, is_scalar: bool, left: u8, align: u8) -> Piece {
        let has = |feature| self.target.has(feature);
        let whole = |bytes| Piece { bytes, two_addresses: false };
        let power_of_two = 1 << left.ilog2();
        if is_scalar {
            return whole(if left == 12 && has(Feature::ScalarLoad96Bit) {
                12
            } else {
                power_of_two
            });
        }
        let widest = match space {
            Space::Global => 16,
            Space::Private if has(Feature::ArchitectedFlatScratch) => 16,
            // Swizzling keeps only one dword of a lane together.
            Space::Private => 4,
            Space::Flat if !has(Feature::UnalignedScratch) => 4,
            Space::Flat if has(Feature::LdsMisalignedBug) && self.target.wgp_mode() => {
                align.clamp(4, 16)
            }
            Space::Flat => 16,
            Space::Lds => {
                // A misaligned wide access is slow where it works at all.
                let widest = align.clamp(4, if has(Feature::WideLds) { 16 } else { 8 });
                if align >= 4 && widest < 16 && left >= 2 * widest {
                    return Piece { bytes: 2 * widest, two_addresses: true };
                }
                widest
            }
        };
        whole(if left == 12 && widest == 16 && has(Feature::Access96Bit) {
            12
        } else {
            power_of_two.min(widest)
        })
    }

    fn address(&mut self, space: Space, pointer: Value, offset: i32) -> Address {
        match space {
            Space::Global => self.global_address(pointer, offset),
            Space::Flat => self.flat_address(pointer, offset),
            Space::Private => self.private_address(pointer, offset),
            Space::Lds => {
                self.lds_address(pointer, offset, 1, *self.target.offset_range(Class::Ds).end())
            }
        }
    }

    fn atomic(&mut self, value: Value) -> Operand {
        let node = &self.func[value];
        let (access, dwords) = (node.access(), node.access().bytes / 4);
        let operation = if let Op::Atomic(operation) = node.op { Some(operation) } else { None };
        let address = self.address(access.space, node.arg(0), access.offset);
        // The new value comes before the expected one.
        let mut data = Operands::new();
        for &arg in self.func.args(value)[1..].iter().rev() {
            data.push(self.place(arg));
            if self.func[arg].op == Op::Undef && dwords == 2 {
                data.pop();
                data.push(self.constant_in(Bank::Scalar, 0, 2));
            }
        }
        if address.class != Class::Ds {
            data = Operands::from_slice(&[self.join(&data)]);
        }
        for place in &mut data {
            *place = self.copy_to(Bank::Vector, *place, width(*place));
        }
        let is_read = self.tables.uses[value] > 0;
        let op = memory_ops::atomic(address.class, operation, access.bytes, is_read);
        let result = match op.info().results() {
            [result] if is_read || address.class == Class::Ds => {
                self.new_reg(Bank::Vector, result.dwords(self.target))
            }
            _ => Operand::None,
        };
        self.access_memory(op, result, &data, address, access, Kind::Atomic);
        self.part(result, 0, dwords)
    }

    /// Appends a memory instruction, putting each operand where its row has that role.
    pub(super) fn access_memory(
        &mut self,
        op: isa::Op,
        result: Operand,
        data: &[Operand],
        address: Address,
        access: Access,
        kind: Kind,
    ) {
        let (roles, mut data) = (op.info().operands, data.iter());
        let mut operands = [Operand::None; MAX_OPERANDS];
        for (operand, info) in operands.iter_mut().zip(roles) {
            *operand = match info.role {
                Role::Result => result,
                Role::Address => address.vector,
                Role::Base => address.base,
                Role::Offset => address.scalar_offset,
                _ => data.next().copied().unwrap_or(Operand::None),
            };
        }
        let cache = self.cache_policy(access, kind);
        let mods =
            Mods { cache, addressing: address.addressing, ..Mods::offset(address.immediate) };
        self.emit(op, &operands[..roles.len()], mods).memory = match access.region {
            _ if !access.is_plain() => Memory::Ordered,
            _ if access.invariant => Memory::Invariant,
            0 => Memory::Unknown,
            region => Memory::Region(region),
        };
    }
}
