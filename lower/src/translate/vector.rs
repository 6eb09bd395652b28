//! Instructions that move data between lanes.

use cranelift_codegen::ir;
use wavelift_ssa::{IntCond, Value};

use super::values::{piece_type, regroup};
use super::{Parts, Translator, integer, wide};

impl Translator<'_> {
    /// A constant from the pool, whose bytes are in little-endian order.
    pub(super) fn pooled_constant(&mut self, result: ir::Value, constant: ir::Constant) {
        let bytes = self.clif.dfg.constants.get(constant).as_slice();
        let bits = self.type_of(result).lane_bits().clamp(32, 64);
        let parts: Parts = (bytes.chunks(bits as usize / 8))
            .map(|piece| {
                self.b.const_of(
                    piece_type(bits),
                    piece.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte)),
                )
            })
            .collect();
        self.set_parts(result, bits, &parts);
    }

    /// A vector with `first` in its first lane and `rest` in the others.
    pub(super) fn fill(&mut self, result: ir::Value, first: Value, rest: Value) {
        let mut lanes = Parts::from_elem(rest, self.type_of(result).lane_count() as usize);
        lanes[0] = first;
        self.set_lanes(result, &lanes);
    }

    pub(super) fn insert_lane(
        &mut self,
        result: ir::Value,
        [vector, lane]: [ir::Value; 2],
        index: u32,
    ) {
        let (bits, lane) = (self.type_of(lane).bits(), self.get(lane));
        if bits >= 32 || self.held_bits(vector) == bits {
            let mut lanes = self.lanes(vector);
            lanes[index as usize] = lane;
            return self.set_lanes(result, &lanes);
        }
        // Only the dword that holds the lane is unpacked.
        let piece_bits = self.type_of(vector).bits().min(32);
        let per_piece = piece_bits / bits;
        let mut pieces = self.parts(vector, piece_bits);
        let piece = &mut pieces[(index / per_piece) as usize];
        let mut lanes = regroup(&mut self.b, &[*piece], piece_bits, bits);
        lanes[(index % per_piece) as usize] = lane;
        *piece = regroup(&mut self.b, &lanes, bits, piece_bits)[0];
        self.set_parts(result, piece_bits, &pieces);
    }

    /// Picks bytes from two vectors by a constant, in the largest pieces that stay together.
    pub(super) fn shuffle(&mut self, result: ir::Value, args: [ir::Value; 2], picks: &[u8]) {
        let stay_together = |size: &usize| {
            picks.chunks(*size).all(|run| {
                usize::from(run[0]) % size == 0
                    && (run[0]..).zip(run).all(|(next, &pick)| pick == next)
            })
        };
        let size = [4, 2].into_iter().find(stay_together).unwrap_or(1);
        let bits = 8 * size as u32;
        let parts: Parts = (picks.iter().step_by(size))
            .map(|&pick| {
                self.part(args[usize::from(pick / 16)], bits, u32::from(pick % 16) / size as u32)
            })
            .collect();
        self.set_parts(result, bits, &parts);
    }

    /// Picks bytes from a vector by another, with zero for an index out of range.
    pub(super) fn swizzle(&mut self, result: ir::Value, [table, indices]: [ir::Value; 2]) {
        let table = self.parts(table, 32);
        self.map_lanes(result, [indices], |b, [index], _| {
            let (odd, upper, outside) = (
                wide::has_bits(b, index, 4),
                wide::has_bits(b, index, 8),
                wide::has_bits(b, index, 0xf0),
            );
            let (low, high) =
                (b.select(odd, table[1], table[0]), b.select(odd, table[3], table[2]));
            let (dword, count) = (b.select(upper, high, low), b.shl_imm(index, 3));
            let (byte, zero) = (b.ushr(dword, count), b.const32(0));
            b.select(outside, zero, byte)
        });
    }

    /// Whether any lane is not zero, or else whether all are not.
    pub(super) fn test_lanes(&mut self, result: ir::Value, vector: ir::Value, any: bool) {
        let ty = self.type_of(vector);
        let bits = if any { self.held_bits(vector).min(32) } else { ty.lane_bits() };
        let mut holds = self.b.const_bool(!any);
        for piece in self.parts(vector, bits) {
            let own = integer::test_zero(&mut self.b, IntCond::Ne, piece, bits);
            holds = if any { self.b.or(holds, own) } else { self.b.and(holds, own) };
        }
        self.set(result, holds);
    }

    /// The sign bits of as many lanes as the result has bits.
    pub(super) fn high_bits(&mut self, result: ir::Value, vector: ir::Value) {
        let (lane_bits, bits) = (self.type_of(vector).lane_bits(), self.type_of(result).bits());
        let lanes = self.lanes(vector);
        let b = &mut self.b;
        let mut dwords = Parts::from_elem(b.const32(0), bits.div_ceil(32) as usize);
        for (index, lane) in (0..bits).zip(lanes) {
            let top = wide::top(b, lane);
            let sign = b.ubfe(top, (lane_bits - 1) % 32, 1);
            let placed = b.shl_imm(sign, index % 32);
            dwords[index as usize / 32] = b.or(dwords[index as usize / 32], placed);
        }
        self.set_parts(result, 32, &dwords);
    }

    /// The lanes of two vectors, each saturated to half its width.
    pub(super) fn narrow(
        &mut self,
        result: ir::Value,
        args: [ir::Value; 2],
        from_signed: bool,
        to_signed: bool,
    ) {
        let bits = self.type_of(result).lane_bits();
        let mut lanes = self.lanes_of_both(args);
        lanes.iter_mut().for_each(|lane| {
            *lane = integer::clamp(&mut self.b, *lane, 2 * bits, bits, from_signed, to_signed)
        });
        self.set_lanes(result, &lanes);
    }

    /// Half of a vector's lanes, each at twice its width.
    pub(super) fn widen(&mut self, result: ir::Value, vector: ir::Value, high: bool, signed: bool) {
        let (bits, count) = (self.type_of(vector).lane_bits(), self.type_of(result).lane_count());
        let mut lanes = Parts::new();
        for index in 0..count {
            let lane = self.part(vector, bits, index + if high { count } else { 0 });
            lanes.push(integer::convert(&mut self.b, lane, bits, 2 * bits, signed));
        }
        self.set_lanes(result, &lanes);
    }

    pub(super) fn add_pairwise(&mut self, result: ir::Value, args: [ir::Value; 2]) {
        let sums: Parts =
            self.lanes_of_both(args).chunks(2).map(|pair| self.b.iadd(pair[0], pair[1])).collect();
        self.set_lanes(result, &sums);
    }

    fn lanes_of_both(&mut self, [first, second]: [ir::Value; 2]) -> Parts {
        let mut lanes = self.lanes(first);
        lanes.extend(self.lanes(second));
        lanes
    }

    /// What storing a value and loading it as another type gives.
    pub(super) fn bitcast(&mut self, result: ir::Value, arg: ir::Value, big_endian: bool) {
        let (from, to) = (self.type_of(arg).lane_bits(), self.type_of(result).lane_bits());
        if !big_endian || from == to {
            return self.set_same(result, arg);
        }
        // Each wide lane has its narrow lanes in the opposite order.
        let narrow = from.min(to);
        let mut parts = self.parts(arg, narrow);
        parts.chunks_mut((from.max(to) / narrow) as usize).for_each(<[Value]>::reverse);
        self.set_parts(result, narrow, &parts);
    }
}
