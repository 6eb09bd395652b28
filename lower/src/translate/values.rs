//! How CLIF values are held.
//!
//! A value is a list of equal pieces, cut however its instruction found cheapest, and is cut
//! differently only when a use asks. A piece of 8 or 16 bits has a dword to itself, with junk
//! above. An `i8` that is 0 or 1 may be a boolean instead.

use cranelift_codegen::ir;
use cranelift_entity::EntityRef;
use smallvec::smallvec;
use wavelift_isa::Feature;
use wavelift_ssa::{Builder, IntCond, Ty, Value};

use super::{Outcome, Parts, Translator, integer};
use crate::program::Kind;

/// The widest value, which is the widest register tuple.
const MAX_BITS: u32 = 1024;

/// The size of a piece that is a boolean.
pub(super) const BOOLEAN: u32 = 1;

/// Where a value's pieces are.
#[derive(Clone, Copy)]
pub(super) struct Held {
    /// The only piece, or the place of the first in the context's list.
    first: u32,
    bits: u16,
    count: u16,
}

impl Held {
    pub const NOTHING: Self = Self { first: 0, bits: 0, count: 0 };
}

/// Refuses the types that no registers can hold.
#[inline]
pub(super) fn check_type(ty: ir::Type) -> Outcome {
    if ty.is_lane() {
        return Ok(());
    }
    match ty.bits() {
        1..=MAX_BITS => Ok(()),
        0 => Err("dynamic vectors are not supported".into()),
        bits => Err(format!("{ty} has {bits} bits, and a value has at most {MAX_BITS}")),
    }
}

/// The type of a piece.
pub(super) fn piece_type(bits: u32) -> Ty {
    if bits == BOOLEAN { Ty::BOOL } else { Ty::of_dwords(bits.div_ceil(32) as u8) }
}

/// One of the pieces of `bits` bits in `whole`.
#[inline]
fn piece(b: &mut Builder, whole: Value, bits: u32, index: u32) -> Value {
    let start = bits * index;
    let dwords = b.extract(whole, (start / 32) as u8, bits.div_ceil(32) as u8);
    if start.is_multiple_of(32) { dwords } else { b.ushr_imm(dwords, start % 32) }
}

/// Pieces of `from` bits, cut or joined into pieces of `to` bits.
pub(super) fn regroup(b: &mut Builder, parts: &[Value], from: u32, to: u32) -> Parts {
    let mut out = Parts::new();
    if from >= to {
        for &whole in parts {
            (0..from / to).for_each(|index| out.push(piece(b, whole, to, index)));
        }
        return out;
    }
    if from >= 32 {
        return parts.chunks((to / from) as usize).map(|group| b.pack(group)).collect();
    }
    for pair in parts.chunks(2) {
        out.push(if from == 16 {
            b.pack_halves(pair[0], pair[1])
        } else {
            let (low, high) = (b.ubfe(pair[0], 0, 8), b.shl_imm(pair[1], 8));
            b.or(low, high)
        });
    }
    regroup(b, &out, 2 * from, to)
}

impl<'a> Translator<'a> {
    /// An instruction's arguments, without those of its edges.
    #[inline]
    pub fn args(&self, inst: ir::Inst) -> &'a [ir::Value] {
        self.clif.dfg.inst_args(inst)
    }

    /// An instruction's results.
    #[inline]
    pub fn results(&self, inst: ir::Inst) -> &'a [ir::Value] {
        self.clif.dfg.inst_results(inst)
    }

    #[inline]
    pub fn type_of(&self, value: ir::Value) -> ir::Type {
        self.clif.dfg.value_type(value)
    }

    #[inline]
    fn held(&self, value: ir::Value) -> Held {
        match self.context.held[value.index()] {
            Held { count: 0, .. } => {
                self.context.held[self.clif.dfg.resolve_aliases(value).index()]
            }
            held => held,
        }
    }

    /// The size of the pieces that a value is in now.
    #[inline]
    pub(super) fn held_bits(&self, value: ir::Value) -> u32 {
        self.held(value).bits.into()
    }

    /// The whole value as one run of dwords, with narrow lanes packed.
    #[inline]
    pub fn get(&mut self, value: ir::Value) -> Value {
        let held = self.held(value);
        if held.count == 1 && u32::from(held.bits) != BOOLEAN {
            return Value::from_u32(held.first);
        }
        self.join(value)
    }

    fn join(&mut self, value: ir::Value) -> Value {
        self.parts(value, MAX_BITS)[0]
    }

    /// The value in pieces of `bits` bits, a power of two. One piece if it is no larger.
    pub fn parts(&mut self, value: ir::Value, bits: u32) -> Parts {
        if bits == BOOLEAN {
            return smallvec![self.condition(value)];
        }
        let held = self.held(value);
        let (only, from) = (Value::from_u32(held.first), u32::from(held.bits));
        if from == BOOLEAN {
            return smallvec![self.b.bool_to_int(only)];
        }
        let parts = match held.count {
            1 => &[only],
            count => &self.context.parts[held.first as usize..][..count.into()],
        };
        match bits.min(from * u32::from(held.count)) {
            to if to == from => Parts::from_slice(parts),
            to => regroup(&mut self.b, parts, from, to),
        }
    }

    /// One piece for each lane.
    pub fn lanes(&mut self, value: ir::Value) -> Parts {
        self.parts(value, self.type_of(value).lane_bits())
    }

    /// One of the value's pieces of `bits` bits.
    pub(super) fn part(&mut self, value: ir::Value, bits: u32, index: u32) -> Value {
        let held = self.held(value);
        let per_piece = u32::from(held.bits) / bits;
        if per_piece == 0 {
            return self.parts(value, bits)[index as usize];
        }
        let whole = match held.count {
            1 => Value::from_u32(held.first),
            _ => self.context.parts[(held.first + index / per_piece) as usize],
        };
        piece(&mut self.b, whole, bits, index % per_piece)
    }

    /// Defines a value as one run of dwords, or as a boolean.
    #[inline]
    pub fn set(&mut self, value: ir::Value, whole: Value) {
        let bits = if self.b.ty(whole) == Ty::BOOL { BOOLEAN } else { self.type_of(value).bits() };
        self.context.held[value.index()] =
            Held { first: whole.as_u32(), bits: bits as u16, count: 1 };
    }

    /// Defines a value by its pieces of `bits` bits.
    pub fn set_parts(&mut self, value: ir::Value, bits: u32, parts: &[Value]) {
        if let [whole] = *parts {
            return self.set(value, whole);
        }
        debug_assert_eq!(bits * parts.len() as u32, self.type_of(value).bits());
        let first = self.context.parts.len() as u32;
        self.context.parts.extend_from_slice(parts);
        self.context.held[value.index()] =
            Held { first, bits: bits as u16, count: parts.len() as u16 };
    }

    /// Defines a value by its lanes.
    pub fn set_lanes(&mut self, value: ir::Value, lanes: &[Value]) {
        self.set_parts(value, self.type_of(value).lane_bits(), lanes);
    }

    /// Defines a value as another's bits.
    pub(super) fn set_same(&mut self, value: ir::Value, other: ir::Value) {
        self.context.held[value.index()] = self.held(other);
    }

    /// Whether a scalar integer is not zero.
    #[inline]
    pub fn condition(&mut self, value: ir::Value) -> Value {
        let held = self.held(value);
        if u32::from(held.bits) == BOOLEAN {
            return Value::from_u32(held.first);
        }
        let (whole, bits) = (self.get(value), self.type_of(value).bits());
        integer::test_zero(&mut self.b, IntCond::Ne, whole, bits)
    }

    /// A scalar integer, extended to a dword with zeros if it is narrower.
    pub fn unsigned(&mut self, value: ir::Value) -> Value {
        let (whole, bits) = (self.get(value), self.type_of(value).bits());
        integer::extend(&mut self.b, whole, bits, false)
    }

    /// A scalar integer, extended to a dword with its sign if it is narrower.
    pub fn signed(&mut self, value: ir::Value) -> Value {
        let (whole, bits) = (self.get(value), self.type_of(value).bits());
        integer::extend(&mut self.b, whole, bits, true)
    }

    /// The bits of a constant that has at most 64.
    pub fn constant(&self, value: ir::Value) -> Option<u64> {
        let held = self.held(value);
        let bits = u32::from(held.bits);
        let piece = |piece: Value| Some(self.b.constant(piece)? & u64::MAX >> (64 - bits));
        match held.count {
            count if bits * u32::from(count) > 64 => None,
            1 => piece(Value::from_u32(held.first)),
            count => (self.context.parts[held.first as usize..][..count.into()].iter().rev())
                .try_fold(0, |high, &low| Some(high << bits | piece(low)?)),
        }
    }

    #[inline]
    pub(super) fn kind(&self, value: ir::Value) -> Kind {
        self.body.origins.get(&self.clif.dfg, value).kind
    }

    /// The size of the pieces in which a value is best carried through a block parameter or a
    /// `select`.
    pub(super) fn carried_bits(&self, value: ir::Value) -> u32 {
        let ty = self.type_of(value);
        match self.kind(value) {
            Kind::Boolean => BOOLEAN,
            Kind::Tuple => ty.bits(),
            // Accesses read only the low half.
            Kind::Private | Kind::Lds => 32,
            _ if ty.lane_type() == ir::types::F32
                && ty.is_vector()
                && self.target.has(Feature::PackedF32) =>
            {
                64
            }
            _ => ty.lane_bits().clamp(32, 64).min(ty.bits()),
        }
    }

    /// Defines `result` piece by piece from the same pieces of `args`.
    #[inline]
    pub(super) fn map_parts<const N: usize>(
        &mut self,
        result: ir::Value,
        args: [ir::Value; N],
        bits: u32,
        mut each: impl FnMut(&mut Builder<'a>, [Value; N]) -> Value,
    ) {
        let total = self.type_of(args[0]).bits();
        if total <= bits {
            let args = args.map(|arg| self.get(arg));
            let whole = each(&mut self.b, args);
            return self.set(result, whole);
        }
        self.map_several(result, &args, bits, &mut |b, pieces| {
            each(b, std::array::from_fn(|index| pieces[index]))
        });
    }

    fn map_several(
        &mut self,
        result: ir::Value,
        args: &[ir::Value],
        bits: u32,
        each: &mut dyn FnMut(&mut Builder<'a>, &[Value]) -> Value,
    ) {
        let mut pieces = [Parts::new(), Parts::new(), Parts::new()];
        for (pieces, &arg) in pieces.iter_mut().zip(args) {
            *pieces = self.parts(arg, bits);
        }
        let mut out = Parts::new();
        for (index, &first) in pieces[0].iter().enumerate() {
            let same = |arg: usize| pieces[arg].get(index).copied().unwrap_or(first);
            out.push(each(&mut self.b, &[first, same(1), same(2)]));
        }
        self.set_parts(result, self.type_of(result).bits() / out.len() as u32, &out);
    }

    /// Defines `result` lane by lane. `each` is also given the width of the first argument's lanes.
    #[inline]
    pub(super) fn map_lanes<const N: usize>(
        &mut self,
        result: ir::Value,
        args: [ir::Value; N],
        mut each: impl FnMut(&mut Builder<'a>, [Value; N], u32) -> Value,
    ) {
        let bits = self.type_of(args[0]).lane_bits();
        self.map_parts(result, args, bits, |b, lanes| each(b, lanes, bits));
    }
}
