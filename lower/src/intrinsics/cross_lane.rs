//! Moving values between the lanes of a wave.

use smallvec::smallvec;
use wavelift_isa::{self as isa, Dpp, Feature, Form, Mods, Reg};
use wavelift_ssa::{Effect, IntCond, MachineOp, Ty, Value, Variation};

use super::{Call, Lowered, dwords_of, resize};
use crate::translate::{Parts, Translator};

/// The active lanes in which `condition` holds.
pub(super) fn lanes_where(t: &mut Translator, condition: Value) -> Value {
    t.b.ballot(Ty::of_dwords(t.target.lane_mask_dwords()), condition)
}

pub(super) fn active_lanes(t: &mut Translator) -> Value {
    let always = t.b.const_bool(true);
    lanes_where(t, always)
}

/// The number of the first lane of a mask that is not empty.
fn first_lane(t: &mut Translator, mask: Value) -> Value {
    if t.target.is_wave64() {
        t.b.machine_alu(isa::Op::s_ctz_i32_b64, Ty::B32, &[mask])
    } else {
        t.b.ctz(mask)
    }
}

/// An instruction that reads other lanes.
pub(super) fn exchange(op: isa::Op, form: Form, mods: Mods) -> MachineOp {
    MachineOp { op, form, mods, effect: Effect::Convergent, variation: Variation::Divergent }
}

pub(super) fn with_dpp(op: isa::Op, dpp: Dpp) -> MachineOp {
    exchange(op, Form::Dpp, Mods { control: dpp.pack(), ..Mods::default() })
}

/// Builds a value as wide as `value`, from each of its dwords and that dword's index.
pub(super) fn by_dwords(
    t: &mut Translator,
    value: Value,
    mut make: impl FnMut(&mut Translator, Value, u8) -> Value,
) -> Value {
    let dwords: Parts = (0..t.b.ty(value).dwords())
        .map(|index| {
            let dword = t.b.extract(value, index, 1);
            make(t, dword, index)
        })
        .collect();
    t.b.pack(&dwords)
}

/// `value` in the active lane `lane`, which is in the reader's own half of a wave64.
pub(super) fn read_within_half(t: &mut Translator, value: Value, lane: Value) -> Value {
    if !t.target.has(Feature::Bpermute) {
        let everyone = active_lanes(t);
        return read_one_by_one(t, value, lane, everyone, value);
    }
    let address = t.b.shl_imm(lane, 2);
    let pull = exchange(isa::Op::ds_bpermute_b32, Form::default(), Mods::default());
    by_dwords(t, value, |t, dword, _| t.b.machine(pull, Ty::B32, &[address, dword]))
}

/// `value` in lane `lane` for the lanes of `pending`, which is not empty, and `result` for the
/// rest. It takes one turn for each lane that is read.
fn read_one_by_one(
    t: &mut Translator,
    value: Value,
    lane: Value,
    pending: Value,
    result: Value,
) -> Value {
    t.repeat(&[pending, result], |t, state| {
        let reader = first_lane(t, state[0]);
        let source = t.b.read_lane(lane, reader);
        let (served, fetched) = (t.b.icmp(IntCond::Eq, lane, source), t.b.read_lane(value, source));
        let done = lanes_where(t, served);
        let others = t.b.not(done);
        let pending = t.b.and(state[0], others);
        (
            t.b.icmp_imm(IntCond::Ne, pending, 0),
            smallvec![pending, t.b.select(served, fetched, state[1])],
        )
    })[1]
}

pub(super) fn shuffle(t: &mut Translator, call: Call) -> Lowered {
    let (value, lane) = (call.arg(t, 0), call.arg(t, 1));
    let lane = t.b.and_imm(lane, u64::from(t.target.wave_size() - 1));
    if t.b.constant(lane).is_some() {
        return call.computes(t, |t| t.b.read_lane(value, lane));
    }
    let near = read_within_half(t, value, lane);
    if !(t.target.is_wave64() && t.target.has(Feature::BpermuteHalfWave)) {
        return call.returns(t, near);
    }
    let own = t.b.input(wavelift_ssa::Input::LaneId);
    let distance = t.b.xor(own, lane);
    let crosses = t.b.icmp_imm(IntCond::Uge, distance, 32);
    let crossing = lanes_where(t, crosses);
    let one_by_one = |t: &mut Translator| {
        let any = t.b.icmp_imm(IntCond::Ne, crossing, 0);
        t.if_else(
            any,
            |t| smallvec![read_one_by_one(t, value, lane, crossing, near)],
            |_| smallvec![near],
        )
    };
    if !t.target.has(Feature::Permlane64) {
        return call.computes(t, |t| one_by_one(t)[0]);
    }
    // Exchanging the halves writes only active lanes, so it serves only a full wave.
    let active = active_lanes(t);
    let full = t.b.icmp_imm(IntCond::Eq, active, u64::MAX);
    let through_swap = |t: &mut Translator| {
        let swap = exchange(isa::Op::v_permlane64_b32, Form::default(), Mods::default());
        let swapped = by_dwords(t, value, |t, dword, _| t.b.machine(swap, Ty::B32, &[dword]));
        let far = read_within_half(t, swapped, lane);
        smallvec![t.b.select(crosses, far, near)]
    };
    call.computes(t, |t| t.if_else(full, through_swap, one_by_one)[0])
}

pub(super) fn ballot(t: &mut Translator, call: Call) -> Lowered {
    let condition = t.condition(call.args[0]);
    let mask = lanes_where(t, condition);
    call.computes(t, |t| resize(t, mask, dwords_of(t.type_of(call.results[0]))))
}

pub(super) fn inverse_ballot(t: &mut Translator, call: Call) -> Lowered {
    let given = call.arg(t, 0);
    let mask = resize(t, given, Ty::of_dwords(t.target.lane_mask_dwords()));
    let mask = t.b.read_first_lane(mask);
    call.computes(t, |t| t.b.inverse_ballot(mask))
}

/// Whether the argument holds in every active lane, or else in any.
pub(super) fn vote(t: &mut Translator, call: Call, unanimous: bool) -> Lowered {
    let condition = t.condition(call.args[0]);
    let counted = if unanimous { t.b.not(condition) } else { condition };
    let mask = lanes_where(t, counted);
    call.computes(t, |t| t.b.icmp_imm(if unanimous { IntCond::Eq } else { IntCond::Ne }, mask, 0))
}

pub(super) fn read_first_lane(t: &mut Translator, call: Call) -> Lowered {
    let value = call.arg(t, 0);
    call.computes(t, |t| t.b.read_first_lane(value))
}

pub(super) fn read_lane(t: &mut Translator, call: Call) -> Lowered {
    let (value, lane) = (call.arg(t, 0), call.arg(t, 1));
    let lane = uniform_lane(t, lane);
    call.computes(t, |t| t.b.read_lane(value, lane))
}

/// A lane's number as an instruction can take it: a small constant, or a scalar.
fn uniform_lane(t: &mut Translator, lane: Value) -> Value {
    match t.b.constant(lane) {
        Some(number) => t.b.const32(number as u32 % t.target.wave_size()),
        None => t.b.read_first_lane(lane),
    }
}

/// Emits `op` for each dword of the argument `data`, with `between` as the next sources and that
/// dword of the argument `old` as the last.
fn each_dword(
    t: &mut Translator,
    call: Call,
    op: MachineOp,
    data: usize,
    between: &[Value],
    old: Option<usize>,
) -> Lowered {
    let (data, old) = (call.arg(t, data), old.map(|index| call.arg(t, index)));
    call.computes(t, |t| {
        by_dwords(t, data, |t, dword, index| {
            let mut sources: Parts = smallvec![dword];
            sources.extend_from_slice(between);
            sources.extend(old.map(|old| t.b.extract(old, index, 1)));
            t.b.machine(op, Ty::B32, &sources)
        })
    })
}

pub(super) fn write_lane(t: &mut Translator, call: Call) -> Lowered {
    let lane = call.arg(t, 1);
    let lane = uniform_lane(t, lane);
    each_dword(t, call, call.machine_op(call.op()), 0, &[lane], Some(2))
}

/// `update_dpp`, or `mov_dpp`, whose one value is also the old one.
pub(super) fn dpp(t: &mut Translator, call: Call) -> Lowered {
    let data = call.args.len() - 5;
    let [ctrl, rows, banks, bound] = [1, 2, 3, 4].map(|index| call.immediate(t, data + index));
    let dpp = Dpp {
        row_mask: rows as u8,
        bank_mask: banks as u8,
        bound_ctrl: bound != 0,
        ..Dpp::new(ctrl as u16)
    };
    let op = with_dpp(isa::Op::v_mov_b32, dpp);
    let register = Reg::vgpr(0, 1).into();
    let sample = isa::Inst::new(op.op, &[register, register]).with_form(op.form).with_mods(op.mods);
    if sample.check(t.target).is_err() {
        let others = if t.target.has(Feature::DppBroadcast) {
            "the wave shifts and `row_bcast`"
        } else {
            "`row_share` and `row_xmask`"
        };
        return Err(format!(
            "{} has no DPP pattern {ctrl:#x}; it has `quad_perm`, the row shifts, rotations and mirrors, {others}",
            t.target.processor()
        ));
    }
    each_dword(t, call, op, data, &[], sample.merges_into_result(t.target).then_some(0))
}

pub(super) fn dpp8(t: &mut Translator, call: Call) -> Lowered {
    let mods = Mods { control: call.immediate(t, 1), ..Mods::default() };
    each_dword(t, call, exchange(isa::Op::v_mov_b32, Form::Dpp8, mods), 0, &[], None)
}

pub(super) fn permlane16(t: &mut Translator, call: Call) -> Lowered {
    let mut op = call.machine_op(call.op());
    op.mods.op_sel = (call.immediate(t, 4) | call.immediate(t, 5) << 1) as u8;
    let table = [call.arg(t, 2), call.arg(t, 3)];
    each_dword(t, call, op, 1, &table, Some(0))
}

pub(super) fn permlane64(t: &mut Translator, call: Call) -> Lowered {
    if !t.target.is_wave64() {
        // The instruction does not even write its result in wave32.
        return call.computes(t, |t| call.arg(t, 0));
    }
    each_dword(t, call, call.machine_op(call.op()), 0, &[], None)
}

/// The first source of a swap is tied to its second result.
pub(super) fn permlane_swap(t: &mut Translator, call: Call) -> Lowered {
    let mut op = call.machine_op(call.op());
    op.mods.op_sel = (call.immediate(t, 2) | call.immediate(t, 3) << 1) as u8;
    let sources = [call.arg(t, 1), call.arg(t, 0)];
    call.emit(t, op, &sources)
}
