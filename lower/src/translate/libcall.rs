//! Cranelift's library calls, expanded in place.

use cranelift_codegen::ir::{self, LibCall, types};
use smallvec::smallvec;
use wavelift_ssa::{IntCond, Op, Value};

use super::memory::{Place, runs};
use super::{Address, Outcome, Parts, Translator, integer, wide};

/// A copy or fill of a constant size up to this is straight-line code.
const MAX_UNROLLED_BYTES: u64 = 128;

/// The bytes that one iteration of a longer one moves.
const CHUNK: u32 = 16;

impl Translator<'_> {
    pub(super) fn libcall(
        &mut self,
        libcall: LibCall,
        args: &[ir::Value],
        results: &[ir::Value],
    ) -> Outcome {
        let (op, ty) = match libcall {
            LibCall::Memcpy | LibCall::Memmove | LibCall::Memset | LibCall::Memcmp => {
                return self.memory_libcall(libcall, args, results);
            }
            LibCall::CeilF32 => (Op::Ceil, types::F32),
            LibCall::CeilF64 => (Op::Ceil, types::F64),
            LibCall::FloorF32 => (Op::Floor, types::F32),
            LibCall::FloorF64 => (Op::Floor, types::F64),
            LibCall::TruncF32 => (Op::Trunc, types::F32),
            LibCall::TruncF64 => (Op::Trunc, types::F64),
            LibCall::NearestF32 => (Op::Nearest, types::F32),
            LibCall::NearestF64 => (Op::Nearest, types::F64),
            LibCall::FmaF32 => (Op::Fma, types::F32),
            LibCall::FmaF64 => (Op::Fma, types::F64),
            _ => return Err(format!("the libcall %{libcall} has no meaning on a GPU")),
        };
        let typed = args.iter().chain(results).all(|&value| self.type_of(value) == ty);
        match (args, results) {
            (&[x, y, z], &[result]) if typed && op == Op::Fma => {
                self.float_arithmetic(op, result, [x, y, z])
            }
            (&[x], &[result]) if typed && op != Op::Fma => self.float_arithmetic(op, result, [x]),
            _ => Err(format!(
                "%{libcall} takes {} {ty} and returns one",
                if op == Op::Fma { "three" } else { "one" }
            )),
        }
    }

    fn memory_libcall(
        &mut self,
        libcall: LibCall,
        args: &[ir::Value],
        results: &[ir::Value],
    ) -> Outcome {
        let is_word = |value| matches!(self.type_of(value), types::I32 | types::I64);
        let (is_fill, is_compare) = (libcall == LibCall::Memset, libcall == LibCall::Memcmp);
        let misuse = || {
            let (second, result) = (
                if is_fill { "a byte" } else { "another" },
                if is_compare { "an i32" } else { "the first address" },
            );
            Err(format!(
                "%{libcall} takes an address, {second} and a size, and may return {result}"
            ))
        };
        let &[first, second, size] = args else {
            return misuse();
        };
        let result_type = if is_compare { types::I32 } else { self.type_of(first) };
        let second_fits = if is_fill { self.type_of(second).is_int() } else { is_word(second) };
        let result_fits =
            results.len() <= 1 && results.iter().all(|&result| self.type_of(result) == result_type);
        if !(is_word(first) && second_fits && is_word(size) && result_fits) {
            return misuse();
        }

        let (to, size) = (self.address(first), self.get(size));
        if is_compare {
            let other = self.address(second);
            let difference = self.compare_memory(to, other, size);
            results.iter().for_each(|&result| self.set(result, difference));
            return Ok(());
        }
        if is_fill {
            let byte = self.part(second, 32, 0);
            self.fill_memory(to, byte, size);
        } else {
            let from = self.address(second);
            self.copy_memory(to, from, size, libcall == LibCall::Memmove);
        }
        results.iter().for_each(|&result| self.set_same(result, first));
        Ok(())
    }

    fn unrolled_size(&self, size: Value) -> Option<u32> {
        self.b.constant(size).filter(|&size| size <= MAX_UNROLLED_BYTES).map(|size| size as u32)
    }

    fn fill_memory(&mut self, to: Address, byte: Value, size: Value) {
        let dword = integer::replicate(&mut self.b, byte, 8);
        let fill = |t: &mut Self, place, bytes: u32| {
            let pattern = t.b.pack(&[dword; 4][..bytes.div_ceil(4) as usize]);
            t.write(place, bytes, &[pattern]);
        };
        if let Some(size) = self.unrolled_size(size) {
            return runs(size)
                .for_each(|(offset, bytes)| fill(self, Place::new(to, offset as i32), bytes));
        }
        self.cover(size, |t, offset, bytes| {
            let to = t.advance(to, offset, bytes.ilog2());
            fill(t, Place::new(to, 0), bytes);
        });
    }

    fn copy_memory(&mut self, to: Address, from: Address, size: Value, may_overlap: bool) {
        if let Some(size) = self.unrolled_size(size) {
            // Reading everything first makes an overlap harmless.
            let read =
                |(offset, bytes)| self.read(Place::new(from, offset as i32), bytes, false)[0];
            let values: Parts = runs(size).map(read).collect();
            return runs(size).zip(values).for_each(|((offset, bytes), value)| {
                self.write(Place::new(to, offset as i32), bytes, &[value])
            });
        }
        // Addresses in one space are ordered as their common low dwords are. Others cannot overlap.
        let backwards = may_overlap.then(|| {
            let dwords = self.b.ty(to.value).dwords().min(self.b.ty(from.value).dwords());
            let [to, from] = [to, from].map(|address| self.b.extract(address.value, 0, dwords));
            self.b.icmp(IntCond::Ugt, to, from)
        });
        self.cover(size, |t, offset, bytes| {
            let mut zeros = bytes.ilog2();
            let offset = backwards.map_or(offset, |backwards| {
                zeros = zeros.min(t.b.known_bits(size).trailing_zeros());
                let end = t.b.isub(size, offset);
                let mirrored = t.b.iadd_imm(end, u64::from(bytes).wrapping_neg());
                t.b.select(backwards, mirrored, offset)
            });
            let (to, from) = (t.advance(to, offset, zeros), t.advance(from, offset, zeros));
            let chunk = t.read(Place::new(from, 0), bytes, false);
            t.write(Place::new(to, 0), bytes, &chunk);
        });
    }

    /// The difference between the first two bytes that differ, or zero.
    fn compare_memory(&mut self, first: Address, second: Address, size: Value) -> Value {
        let (start, zero) = (wide::constant(&mut self.b, size, 0), self.b.const32(0));
        let any = self.b.icmp(IntCond::Ne, size, start);
        let step = |t: &mut Self, state: &[Value]| {
            let [x, y] = [first, second].map(|address| {
                let address = t.advance(address, state[0], 0);
                let byte = t.read(Place::new(address, 0), 1, false)[0];
                t.b.ubfe(byte, 0, 8)
            });
            let (next, difference) = (t.b.iadd_imm(state[0], 1), t.b.isub(x, y));
            let (equal, more) = (t.b.icmp(IntCond::Eq, x, y), t.b.icmp(IntCond::Ne, next, size));
            (t.b.and(equal, more), smallvec![next, difference])
        };
        self.if_else(any, |t| smallvec![t.repeat(&[start, zero], step)[1]], |_| smallvec![zero])[0]
    }

    /// Loops over `size` bytes in whole chunks and then in single bytes, giving `each` the offset
    /// and the number of bytes.
    fn cover(&mut self, size: Value, mut each: impl FnMut(&mut Self, Value, u32)) {
        let (zero, whole) = (
            wide::constant(&mut self.b, size, 0),
            self.b.and_imm(size, u64::from(CHUNK).wrapping_neg()),
        );
        for (start, end, bytes) in [(zero, whole, CHUNK), (whole, size, 1)] {
            let any = self.b.icmp(IntCond::Ne, start, end);
            let run = |t: &mut Self| {
                t.repeat(&[start], |t, offset| {
                    each(t, offset[0], bytes);
                    let next = t.b.iadd_imm(offset[0], bytes.into());
                    (t.b.icmp(IntCond::Ne, next, end), smallvec![next])
                });
                Parts::new()
            };
            self.if_else(any, run, |_| Parts::new());
        }
    }
}
