//! Reductions and inclusive scans, over a wave or a workgroup.
//!
//! A wave combines its lanes as a balanced tree (Sklansky's scan): at level `k`, each lane of the
//! upper half of a block of `2 << k` takes in the total of the lower half. Inactive lanes are left
//! out of that same tree, so the order of a float sum depends only on the wave size. No register of
//! an inactive lane is touched: a full wave has its own, shorter code.

use smallvec::smallvec;
use wavelift_isa::{self as isa, Dpp, Feature, Form, Mods};
use wavelift_ssa::{
    Access, AtomicOp, Format, Input, IntCond, Order, Scope, Space, Ty, Value, expand,
};

use super::combine::Operation;
use super::cross_lane::{active_lanes, by_dwords, exchange, read_within_half, with_dpp};
use super::{Call, Lowered, control, geometry};
use crate::translate::Translator;

/// The levels of the tree within a row of 16 lanes, which is as far as DPP reaches everywhere.
const ROW_LEVELS: u32 = 4;
/// The bytes of a wave's total in LDS.
const SLOT_BYTES: u32 = 8;
/// A mask of the waves that take part, then a slot for each of at most 32 waves.
pub(super) const WORKGROUP_SCRATCH_BYTES: u32 = SLOT_BYTES * 33;

/// What each lane gets.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    /// The total.
    Reduce,
    /// The total up to and including itself.
    Scan,
}

pub(super) fn wave(t: &mut Translator, call: Call, op: Operation, extent: Extent) -> Lowered {
    widened(t, call, op, |t, value| across_wave(t, op, extent, value))
}

pub(super) fn workgroup(t: &mut Translator, call: Call, op: Operation, extent: Extent) -> Lowered {
    widened(t, call, op, |t, value| across_workgroup(t, op, extent, value))
}

/// Runs `combine` on the first argument as 32 or 64 bits. Halves are rounded once, at the end.
fn widened(
    t: &mut Translator,
    call: Call,
    op: Operation,
    combine: impl FnOnce(&mut Translator, Value) -> Value,
) -> Lowered {
    let format = if op.is_float() && call.ty.bits() == 16 { Format::F16 } else { Format::F32 };
    let value = call.arg(t, 0);
    let value = expand::convert(&mut t.b, Format::F32, format, value);
    let value = op.extend(&mut t.b, value, call.ty.bits());
    let value = op.quieten(&mut t.b, value);
    let result = combine(t, value);
    call.computes(t, |t| expand::convert(&mut t.b, format, Format::F32, result))
}

/// Combines values of 32 or 64 bits over the active lanes.
pub(super) fn across_wave(
    t: &mut Translator,
    op: Operation,
    extent: Extent,
    value: Value,
) -> Value {
    let active = active_lanes(t);
    let full = t.b.icmp_imm(IntCond::Eq, active, u64::MAX);
    let of_some = |t: &mut Translator| {
        let scanned = scan_some_lanes(t, op, value, active);
        smallvec![if extent == Extent::Scan { scanned } else { in_last_lane(t, scanned, active) }]
    };
    t.if_else(full, |t| smallvec![across_all_lanes(t, op, extent, value)], of_some)[0]
}

/// `value` in the last lane of `lanes`.
fn in_last_lane(t: &mut Translator, value: Value, lanes: Value) -> Value {
    let wide = t.b.ty(lanes) == Ty::B64;
    let above = if wide {
        t.b.machine_alu(isa::Op::s_clz_i32_u64, Ty::B32, &[lanes])
    } else {
        t.b.clz(lanes)
    };
    let last = t.b.xor_imm(above, if wide { 63 } else { 31 });
    t.b.read_lane(value, last)
}

fn in_lane(t: &mut Translator, value: Value, lane: u32) -> Value {
    let lane = t.b.const32(lane);
    t.b.read_lane(value, lane)
}

/// Holds in the lanes whose numbers pass the test.
fn lanes_with(t: &mut Translator, test: impl Fn(u32) -> bool) -> Value {
    let bits = (0..t.target.wave_size()).fold(0, |bits, lane| bits | u64::from(test(lane)) << lane);
    let mask = t.b.const_of(Ty::of_dwords(t.target.lane_mask_dwords()), bits);
    t.b.inverse_ballot(mask)
}

fn upper_halves(t: &mut Translator, level: u32) -> Value {
    lanes_with(t, |lane| lane >> level & 1 != 0)
}

/// `value`, with `earlier` taken in where `condition` holds.
fn take_in(
    t: &mut Translator,
    op: Operation,
    condition: Value,
    earlier: Value,
    value: Value,
) -> Value {
    let combined = op.apply(&mut t.b, earlier, value);
    t.b.select(condition, combined, value)
}

fn across_all_lanes(t: &mut Translator, op: Operation, extent: Extent, mut value: Value) -> Value {
    // Scanning by shifts adds in another order than the tree.
    let use_dpp = t.target.has(Feature::Dpp) && (op, extent) != (Operation::Fadd, Extent::Scan);
    for level in 0..ROW_LEVELS {
        value = if use_dpp {
            dpp_level(t, op, extent, value, level)
        } else {
            swizzle_level(t, op, value, level)
        };
    }
    if let Some(instruction) =
        dpp_instruction(t, op, value).filter(|_| t.target.has(Feature::DppBroadcast))
    {
        for (pattern, row_mask) in [(Dpp::ROW_BCAST15, 0b1010), (Dpp::ROW_BCAST31, 0b1100)] {
            let dpp = Dpp { row_mask, ..Dpp::new(pattern) };
            value = t.b.machine(with_dpp(instruction, dpp), Ty::B32, &[value; 3]);
        }
        return if extent == Extent::Scan { value } else { in_lane(t, value, 63) };
    }
    let total_of_half = |t: &mut Translator, first: u32| {
        let rows = [15, 31].map(|lane| in_lane(t, value, first + lane));
        op.apply(&mut t.b, rows[0], rows[1])
    };
    let wave64 = t.target.is_wave64();
    if extent == Extent::Reduce {
        let low = total_of_half(t, 0);
        let high = wave64.then(|| total_of_half(t, 32));
        return high.map_or(low, |high| op.apply(&mut t.b, low, high));
    }
    let mut row_before = in_lane(t, value, 15);
    let upper = wave64.then(|| upper_halves(t, 5));
    if let Some(upper) = upper {
        let third_row = in_lane(t, value, 47);
        row_before = t.b.select(upper, third_row, row_before);
    }
    let odd_rows = upper_halves(t, 4);
    let value = take_in(t, op, odd_rows, row_before, value);
    upper.map_or(value, |upper| {
        let lower_half = in_lane(t, value, 31);
        take_in(t, op, upper, lower_half, value)
    })
}

fn dpp_level(t: &mut Translator, op: Operation, extent: Extent, value: Value, level: u32) -> Value {
    const SWAP_NEIGHBOURS: u16 = 0b10_11_00_01;
    const SWAP_PAIRS: u16 = 0b01_00_11_10;
    let scans = extent == Extent::Scan;
    let pattern = match extent {
        Extent::Scan => Dpp::ROW_SHR + (1 << level),
        Extent::Reduce => {
            [SWAP_NEIGHBOURS, SWAP_PAIRS, Dpp::ROW_HALF_MIRROR, Dpp::ROW_MIRROR][level as usize]
        }
    };
    let dpp = Dpp { bound_ctrl: true, ..Dpp::new(pattern) };
    let instruction = dpp_instruction(t, op, value);
    // A lane that has nothing to read gets zero, or else is not written.
    let zero_is_harmless = !scans || op.identity(Ty::B32) == 0;
    match instruction {
        Some(instruction) if zero_is_harmless => {
            t.b.machine(with_dpp(instruction, dpp), Ty::B32, &[value; 2])
        }
        Some(instruction) => {
            t.b.machine(with_dpp(instruction, Dpp::new(pattern)), Ty::B32, &[value; 3])
        }
        None => {
            let other = by_dwords(t, value, |t, dword, _| {
                t.b.machine(with_dpp(isa::Op::v_mov_b32, dpp), Ty::B32, &[dword])
            });
            if zero_is_harmless {
                return op.apply(&mut t.b, other, value);
            }
            let has_source = lanes_with(t, |lane| lane % 16 >= 1 << level);
            take_in(t, op, has_source, other, value)
        }
    }
}

/// The instruction that can read another lane and combine the value in one step.
fn dpp_instruction(t: &Translator, op: Operation, value: Value) -> Option<isa::Op> {
    let instruction = match op {
        Operation::Add => isa::Op::v_add_nc_u32,
        Operation::And => isa::Op::v_and_b32,
        Operation::Or => isa::Op::v_or_b32,
        Operation::Xor => isa::Op::v_xor_b32,
        Operation::Smin => isa::Op::v_min_i32,
        Operation::Smax => isa::Op::v_max_i32,
        Operation::Umin => isa::Op::v_min_u32,
        Operation::Umax => isa::Op::v_max_u32,
        Operation::Fadd => isa::Op::v_add_f32,
        Operation::Fmin => isa::Op::v_min_f32,
        Operation::Fmax => isa::Op::v_max_f32,
        _ => return None,
    };
    (t.b.ty(value) == Ty::B32 && t.target.supports(instruction)).then_some(instruction)
}

fn swizzle_level(t: &mut Translator, op: Operation, value: Value, level: u32) -> Value {
    // The lane read is the reader's number ANDed with the first field and ORed with the second.
    let (block, last_of_lower_half) = (31 & !((2 << level) - 1), (1 << level) - 1);
    let swizzle = exchange(
        isa::Op::ds_swizzle_b32,
        Form::default(),
        Mods::offset(block | last_of_lower_half << 5),
    );
    let lower = by_dwords(t, value, |t, dword, _| t.b.machine(swizzle, Ty::B32, &[dword]));
    let upper = upper_halves(t, level);
    take_in(t, op, upper, lower, value)
}

/// The total of a block's lower half is in its last active lane.
fn scan_some_lanes(t: &mut Translator, op: Operation, value: Value, active: Value) -> Value {
    let lane = t.b.input(Input::LaneId);
    let lower_half = t.b.lo(active);
    let upper = t.target.is_wave64().then(|| upper_halves(t, 5));
    let own_half = upper.map_or(lower_half, |upper| {
        let upper_half = t.b.hi(active);
        t.b.select(upper, upper_half, lower_half)
    });
    let one = t.b.const32(1);
    let value = t.repeat(&[one, value], |t, state| {
        let (width, value) = (state[0], state[1]);
        let twice = t.b.iadd(width, width);
        let block_bits = t.b.ineg(twice);
        let start = t.b.and(lane, block_bits);
        // No bits in a lower half, and one for each lane of the lower half in an upper one.
        let count = t.b.and(lane, width);
        let limit = t.b.shl(one, count);
        let (ones, shifted) = (t.b.iadd_imm(limit, u64::MAX), t.b.ushr(own_half, start));
        let sources = t.b.and(shifted, ones);
        let nonzero = t.b.or(sources, one);
        let above = t.b.clz(nonzero);
        let last = t.b.xor_imm(above, 31);
        let source = t.b.or(start, last);
        let (earlier, any) =
            (read_within_half(t, value, source), t.b.icmp_imm(IntCond::Ne, sources, 0));
        (
            t.b.icmp_imm(IntCond::Ult, twice, 32),
            smallvec![twice, take_in(t, op, any, earlier, value)],
        )
    })[1];
    upper.map_or(value, |upper| {
        let nonzero = t.b.or(lower_half, one);
        let (earlier, any) =
            (in_last_lane(t, value, nonzero), t.b.icmp_imm(IntCond::Ne, lower_half, 0));
        let condition = t.b.and(upper, any);
        take_in(t, op, condition, earlier, value)
    })
}

/// Each wave leaves its total in LDS, and reads those that it needs in order. Waves that have
/// returned leave nothing, so a mask says which totals are there.
fn across_workgroup(t: &mut Translator, op: Operation, extent: Extent, value: Value) -> Value {
    let own = across_wave(t, op, extent, value);
    if t.settings.max_workgroup_size <= t.target.wave_size() {
        control::workgroup_barrier(t);
        return own;
    }
    let (ty, active) = (t.b.ty(value), active_lanes(t));
    let total = if extent == Extent::Scan { in_last_lane(t, own, active) } else { own };
    let scratch = t.scratch_lds();
    let (base, zero, one) = (t.b.const32(scratch), t.b.const32(0), t.b.const32(1));
    let mask =
        Access { order: Order::Relaxed, scope: Scope::Workgroup, ..Access::new(Space::Lds, 4, 2) };
    let slot = Access {
        offset: (scratch + SLOT_BYTES) as i32,
        ..Access::new(Space::Lds, 4 * ty.dwords(), 2)
    };
    let wave = geometry::wave_id(t);
    let own_bit = t.b.shl(one, wave);

    t.b.store(mask, base, zero);
    control::workgroup_barrier(t);
    let lane = t.b.input(Input::LaneId);
    let first = t.b.read_first_lane(lane);
    let leads = t.b.icmp(IntCond::Eq, lane, first);
    let publish = |t: &mut Translator| {
        let address = t.b.imul_imm(wave, SLOT_BYTES.into());
        t.b.store(slot, address, total);
        t.b.atomic(AtomicOp::Or, mask, base, own_bit);
        smallvec![]
    };
    t.if_else(leads, publish, |_| smallvec![]);
    control::workgroup_barrier(t);

    let present = t.b.load(mask, base);
    let mut wanted = t.b.read_first_lane(present);
    if extent == Extent::Scan {
        let earlier = t.b.iadd_imm(own_bit, u64::MAX);
        wanted = t.b.and(wanted, earlier);
    }
    let identity = t.b.const_of(ty, op.identity(ty));
    let sum_up = |t: &mut Translator| {
        let state = t.repeat(&[wanted, identity], |t, state| {
            let index = t.b.ctz(state[0]);
            let address = t.b.imul_imm(index, SLOT_BYTES.into());
            let (total, less) = (t.b.load(slot, address), t.b.iadd_imm(state[0], u64::MAX));
            let rest = t.b.and(state[0], less);
            (
                t.b.icmp_imm(IntCond::Ne, rest, 0),
                smallvec![rest, op.apply(&mut t.b, state[1], total)],
            )
        });
        smallvec![if extent == Extent::Scan { op.apply(&mut t.b, state[1], own) } else { state[1] }]
    };
    let any = t.b.icmp_imm(IntCond::Ne, wanted, 0);
    let result = t.if_else(any, sum_up, |_| smallvec![own])[0];
    // The next use of the scratch starts by clearing the mask.
    control::workgroup_barrier(t);
    result
}
