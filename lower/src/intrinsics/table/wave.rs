//! Rows for the launch, for work across lanes, and for steering a wave.

use wavelift_isa::{Feature, Op::*};
use wavelift_ssa::{Input::*, Space};

use super::{ANY, FLOAT, INTEGER, SINGLE_OR_DOUBLE, Section, WORD};
use crate::intrinsics::combine::Operation::*;
use crate::intrinsics::row::*;
use crate::intrinsics::scan::{self, Extent::*};
use crate::intrinsics::{control, cross_lane, geometry};

pub const LAUNCH: Section = Section {
    title: "The launch and its memories",
    notes: "Work-items fill waves x first, and only a workgroup's last wave is partial.",
    rows: &[&[
        row("amdgcn_workitem_id_x", "-> i32", geometry::input, "The work-item's x in its workgroup.").is(PER_LANE).reading(&[WorkitemIdX]),
        row("amdgcn_workitem_id_y", "-> i32", geometry::input, "The work-item's y in its workgroup.").is(PER_LANE).reading(&[WorkitemIdY]),
        row("amdgcn_workitem_id_z", "-> i32", geometry::input, "The work-item's z in its workgroup.").is(PER_LANE).reading(&[WorkitemIdZ]),
        row("amdgcn_workgroup_id_x", "-> i32", geometry::input, "The workgroup's x in the grid.").is(PER_WAVE).reading(&[WorkgroupIdX]),
        row("amdgcn_workgroup_id_y", "-> i32", geometry::input, "The workgroup's y in the grid.").is(PER_WAVE).reading(&[WorkgroupIdY]),
        row("amdgcn_workgroup_id_z", "-> i32", geometry::input, "The workgroup's z in the grid.").is(PER_WAVE).reading(&[WorkgroupIdZ]),
        row("gpu_global_id_x", "-> i32", |t, c| c.computes(t, |t| geometry::global_id(t, 0)), "The work-item's x in the grid.").is(PER_LANE).reading(&[ImplicitArgPtr, WorkgroupIdX, WorkitemIdX]),
        row("gpu_global_id_y", "-> i32", |t, c| c.computes(t, |t| geometry::global_id(t, 1)), "The work-item's y in the grid.").is(PER_LANE).reading(&[ImplicitArgPtr, WorkgroupIdY, WorkitemIdY]),
        row("gpu_global_id_z", "-> i32", |t, c| c.computes(t, |t| geometry::global_id(t, 2)), "The work-item's z in the grid.").is(PER_LANE).reading(&[ImplicitArgPtr, WorkgroupIdZ, WorkitemIdZ]),
        row("gpu_workgroup_size_x", "-> i32", |t, c| c.computes(t, |t| geometry::workgroup_size(t, 0)), "A workgroup's work-items along x.").is(PER_WAVE).reading(&[ImplicitArgPtr]),
        row("gpu_workgroup_size_y", "-> i32", |t, c| c.computes(t, |t| geometry::workgroup_size(t, 1)), "A workgroup's work-items along y.").is(PER_WAVE).reading(&[ImplicitArgPtr]),
        row("gpu_workgroup_size_z", "-> i32", |t, c| c.computes(t, |t| geometry::workgroup_size(t, 2)), "A workgroup's work-items along z.").is(PER_WAVE).reading(&[ImplicitArgPtr]),
        row("gpu_num_workgroups_x", "-> i32", |t, c| c.computes(t, |t| geometry::workgroup_count(t, 0)), "The grid's workgroups along x.").is(PER_WAVE).reading(&[ImplicitArgPtr]),
        row("gpu_num_workgroups_y", "-> i32", |t, c| c.computes(t, |t| geometry::workgroup_count(t, 1)), "The grid's workgroups along y.").is(PER_WAVE).reading(&[ImplicitArgPtr]),
        row("gpu_num_workgroups_z", "-> i32", |t, c| c.computes(t, |t| geometry::workgroup_count(t, 2)), "The grid's workgroups along z.").is(PER_WAVE).reading(&[ImplicitArgPtr]),
        row("gpu_lane_id", "-> i32", geometry::input, "The lane's number in its wave.").is(PER_LANE).reading(&[LaneId]),
        row("gpu_wave_id", "-> i32", |t, c| c.computes(t, geometry::wave_id), "The wave's number in its workgroup.").is(PER_WAVE).reading(geometry::WAVE_ID_INPUTS),
        row("amdgcn_wave_id", "-> i32", |t, c| c.computes(t, geometry::wave_id), "The same.").is(PER_WAVE).reading(geometry::WAVE_ID_INPUTS).with(Feature::ArchitectedSgprs),
        row("gpu_num_waves", "-> i32", |t, c| c.computes(t, geometry::wave_count), "The waves of a workgroup.").is(PER_WAVE).reading(&[ImplicitArgPtr]),
        row("gpu_wave_size", "-> i32", |t, c| c.computes(t, geometry::wave_size), "32 or 64, as a constant.").is(PER_WAVE),
        row("amdgcn_wavefrontsize", "-> i32", |t, c| c.computes(t, geometry::wave_size), "The same.").is(PER_WAVE),
        row("amdgcn_implicitarg_ptr", "-> i64", geometry::input, "The hidden arguments, laid out as in code object v5.").is(PER_WAVE).reading(&[ImplicitArgPtr]).pointing_to_constants(),
        row("amdgcn_kernarg_segment_ptr", "-> i64", geometry::kernarg_pointer, "The kernel's arguments. Null in a device function that is not inlined.").is(PER_WAVE).pointing_to_constants(),
        row("amdgcn_dispatch_ptr", "-> i64", geometry::input, "The launch's AQL packet.").is(PER_WAVE).reading(&[DispatchPtr]).pointing_to_constants(),
        row("amdgcn_queue_ptr", "-> i64", geometry::input, "The launch's queue.").is(PER_WAVE).reading(&[QueuePtr]).pointing_to(Space::Global),
        row("amdgcn_dispatch_id", "-> i64", geometry::input, "The packet's index in its queue.").is(PER_WAVE).reading(&[DispatchId]),
        row("gpu_alloca", "size:i32 #align -> i64", geometry::alloca, "Private memory until the function returns. `align` is a power of two up to 65536.").is(ORDERED).reading(&[LaneId]).pointing_to(Space::Private),
        row("gpu_lds_to_flat", "i32 -> i64", geometry::lds_to_flat, "The generic address of an LDS one. Null stays null.").pointing_to(Space::Lds),
        row("gpu_flat_to_lds", "i64 -> i32", geometry::flat_to_lds, "The reverse."),
        row("amdgcn_is_shared", "i64 -> i8", |t, c| geometry::is_in(t, c, Space::Lds), "Whether a generic address is in LDS."),
        row("amdgcn_is_private", "i64 -> i8", |t, c| geometry::is_in(t, c, Space::Private), "Whether a generic address is private."),
    ]],
};

pub const SYNCHRONISATION: Section = Section {
    title: "Barriers and fences",
    notes: "`order` is 0 for relaxed, 1 acquire, 2 release, 3 acquire-release and 4 sequentially consistent.\n\
            `scope` is 0 for the work-item, 1 its wave, 2 its workgroup, 3 the device and 4 the system.\n\
            Work-items that have returned count as having arrived at a barrier, which does not order their stores.",
    rows: &[&[
        row("gpu_barrier", "", control::barrier, "Waits for the workgroup, and orders LDS and global memory within it.").is(STEERS),
        row("gpu_fence", "#order #scope", control::fence, "A memory fence.").is(STEERS),
        row("amdgcn_s_barrier", "", control::bare_barrier, "Waits for the workgroup. Orders no memory.").is(STEERS),
        row("amdgcn_s_barrier_signal", "#barrier", control::split_barrier, "Arrives at the workgroup's barrier, which is -1, and goes on.").is(STEERS).using(&[s_barrier_signal]),
        row("amdgcn_s_barrier_signal_isfirst", "#barrier -> i8", control::split_barrier, "The same, and says whether this wave was the first.").is(STEERS).using(&[s_barrier_signal_isfirst]).reading(&[ImplicitArgPtr]),
        row("amdgcn_s_barrier_wait", "#barrier16", control::split_barrier, "Waits until every wave has arrived.").is(STEERS).using(&[s_barrier_wait]),
        row("amdgcn_wave_barrier", "", control::compiler_barrier, "No memory access is moved across it. Emits nothing.").is(STEERS),
        row("amdgcn_sched_barrier", "#hint", control::compiler_barrier, "The scheduler moves no instruction across it, whatever the mask. The optimiser may still share or fuse arithmetic.").is(STEERS),
        row("amdgcn_sched_group_barrier", "#hint #hint #hint", control::ignored_hint, "A hint to LLVM's scheduler, which is ignored.").is(STEERS),
        row("amdgcn_iglp_opt", "#hint", control::ignored_hint, "Likewise.").is(STEERS),
    ]],
};

/// The reductions and scans of each operation.
macro_rules! collectives {
    ($($name:literal $op:ident $types:ident $what:literal,)*) => {&[
        $(row(concat!("gpu_wave_reduce_", $name), "T -> T", |t, c| scan::wave(t, c, $op, Reduce), concat!("The wave's ", $what, ".")).of($types).is(GATHERS).reading(&[LaneId]),)*
        $(row(concat!("gpu_wave_scan_", $name), "T -> T", |t, c| scan::wave(t, c, $op, Scan), concat!("The wave's running ", $what, ".")).of($types).is(EXCHANGES).reading(&[LaneId]),)*
        $(across_workgroup(row(concat!("gpu_workgroup_reduce_", $name), "T -> T", |t, c| scan::workgroup(t, c, $op, Reduce), concat!("The workgroup's ", $what, ".")).of($types)),)*
        $(across_workgroup(row(concat!("gpu_workgroup_scan_", $name), "T -> T", |t, c| scan::workgroup(t, c, $op, Scan), concat!("The workgroup's running ", $what, ".")).of($types)),)*
    ]};
}

const fn across_workgroup(row: Row) -> Row {
    row.is(ORDERED).reading(&[LaneId, ImplicitArgPtr, WorkitemIdX, WorkitemIdY, WorkitemIdZ]).with_scratch_lds(scan::WORKGROUP_SCRATCH_BYTES)
}

macro_rules! reductions {
    ($($name:literal $op:ident $types:ident $portable:literal,)*) => {&[
        $(row(concat!("amdgcn_wave_reduce_", $name), "T #hint -> T", |t, c| scan::wave(t, c, $op, Reduce), concat!("`gpu_wave_reduce_", $portable, "`.")).of($types).is(GATHERS).reading(&[LaneId]),)*
    ]};
}

pub const COLLECTIVES: Section = Section {
    title: "Votes, shuffles, reductions and scans",
    notes: "These work over the active lanes, whichever they are. A scan includes the lane's own value. `fmin` and\n\
            `fmax` ignore NaN. `fadd` sums a wave as a balanced tree over its lane numbers, and then the waves in\n\
            order; `f16` is summed as `f32` and rounded once. A wave whose lanes are all active takes a shorter\n\
            path, by DPP from GFX8 on. The workgroup forms are barriers, and take 264 bytes of LDS.\n\n\
            A shuffle takes one turn of a loop for each lane that is read on GFX6 and GFX7. So does one between\n\
            the halves of a wave64 on GFX10, and on GFX11 if any lane is inactive.",
    rows: &[
        &[
            row("gpu_wave_any", "i8 -> i8", |t, c| cross_lane::vote(t, c, false), "Whether it holds in any lane.").is(GATHERS),
            row("gpu_wave_all", "i8 -> i8", |t, c| cross_lane::vote(t, c, true), "Whether it holds in every lane.").is(GATHERS),
            row("gpu_wave_ballot", "i8 -> i64", cross_lane::ballot, "A bit for each lane in which it holds.").is(GATHERS),
            row("gpu_wave_shuffle", "T lane:i32 -> T", cross_lane::shuffle, "The value in an active lane, whose number wraps at the wave size.").of(ANY).is(EXCHANGES).reading(&[LaneId]),
        ],
        collectives! {
            "add" Add INTEGER "sum",
            "smin" Smin INTEGER "signed minimum",
            "smax" Smax INTEGER "signed maximum",
            "umin" Umin INTEGER "unsigned minimum",
            "umax" Umax INTEGER "unsigned maximum",
            "and" And INTEGER "bitwise AND",
            "or" Or INTEGER "bitwise OR",
            "xor" Xor INTEGER "bitwise XOR",
            "fadd" Fadd FLOAT "sum",
            "fmin" Fmin FLOAT "minimum",
            "fmax" Fmax FLOAT "maximum",
        },
        reductions! {
            "add" Add WORD "add", "min" Smin WORD "smin", "max" Smax WORD "smax", "umin" Umin WORD "umin", "umax" Umax WORD "umax",
            "and" And WORD "and", "or" Or WORD "or", "xor" Xor WORD "xor",
            "fadd" Fadd SINGLE_OR_DOUBLE "fadd", "fmin" Fmin SINGLE_OR_DOUBLE "fmin", "fmax" Fmax SINGLE_OR_DOUBLE "fmax",
        },
    ],
};

const PERMLANE: &str = "old:T T low_lanes:i32 high_lanes:i32 #fetch_inactive #bound_ctrl -> T";
const PERMLANE_VAR: &str = "old:i32 i32 lane:i32 #fetch_inactive #bound_ctrl -> i32";
const PERMLANE_SWAP: &str = "i32 i32 #fetch_inactive #bound_ctrl -> i32 i32";

pub const LANES: Section = Section {
    title: "The hardware's cross-lane operations",
    notes: "A mask, a lane's number or a lane table that an instruction takes as a scalar is read from the first\n\
            active lane. Values wider than a dword move one dword at a time.",
    rows: &[&[
        row("amdgcn_ballot", "i8 -> T", cross_lane::ballot, "A bit for each active lane in which it holds.").of(WORD).is(GATHERS),
        row("amdgcn_inverse_ballot", "T -> i8", cross_lane::inverse_ballot, "This lane's bit of a mask.").of(WORD).is(EXCHANGES),
        row("amdgcn_readfirstlane", "T -> T", cross_lane::read_first_lane, "The value in the first active lane.").of(ANY).is(GATHERS),
        row("amdgcn_readlane", "T lane:i32 -> T", cross_lane::read_lane, "The value in one lane.").of(ANY).is(GATHERS),
        row("amdgcn_writelane", "T lane:i32 old:T -> T", cross_lane::write_lane, "`old`, with the first value in one lane.").of(ANY).is(EXCHANGES).using(&[v_writelane_b32]),
        instruction("amdgcn_mbcnt_lo", "mask:i32 i32 -> i32", &[v_mbcnt_lo_u32_b32], "Adds the mask's bits for those of lanes 0 to 31 that are below this one.").is(PER_LANE),
        instruction("amdgcn_mbcnt_hi", "mask:i32 i32 -> i32", &[v_mbcnt_hi_u32_b32], "The same for lanes 32 to 63.").is(PER_LANE),
        instruction("amdgcn_ds_bpermute", "byte:i32 i32 -> i32", &[ds_bpermute_b32], "The value in lane `byte / 4`. GFX10 and GFX11 stay within each 32 lanes.").is(EXCHANGES),
        instruction("amdgcn_ds_bpermute_fi_b32", "byte:i32 i32 -> i32", &[ds_bpermute_fi_b32], "The same, and reads inactive lanes too.").is(EXCHANGES),
        instruction("amdgcn_ds_permute", "byte:i32 i32 -> i32", &[ds_permute_b32], "Sends the value to lane `byte / 4`.").is(EXCHANGES),
        instruction("amdgcn_ds_swizzle", "i32 #pattern -> i32", &[ds_swizzle_b32], "A fixed pattern within each 32 lanes.").is(EXCHANGES),
        row("amdgcn_update_dpp", "old:T T #dpp #row_mask #bank_mask #bound_ctrl -> T", cross_lane::dpp, "A DPP move. Lanes that it does not write keep `old`.").of(ANY).is(EXCHANGES).with(Feature::Dpp),
        row("amdgcn_mov_dpp", "T #dpp #row_mask #bank_mask #bound_ctrl -> T", cross_lane::dpp, "The same, where such lanes keep their own value.").of(ANY).is(EXCHANGES).with(Feature::Dpp),
        row("amdgcn_mov_dpp8", "T #lanes -> T", cross_lane::dpp8, "Any pattern within each 8 lanes, at 3 bits a lane.").of(ANY).is(EXCHANGES).with(Feature::Dpp8),
        row("amdgcn_permlane16", PERMLANE, cross_lane::permlane16, "Any pattern within each row of 16, at 4 bits a lane.").of(ANY).is(EXCHANGES).using(&[v_permlane16_b32]),
        row("amdgcn_permlanex16", PERMLANE, cross_lane::permlane16, "The same, from the neighbouring row.").of(ANY).is(EXCHANGES).using(&[v_permlanex16_b32]),
        instruction("amdgcn_permlane16_var", PERMLANE_VAR, &[v_permlane16_var_b32], "The value in any lane of this row.").is(EXCHANGES),
        instruction("amdgcn_permlanex16_var", PERMLANE_VAR, &[v_permlanex16_var_b32], "The same, from the neighbouring row.").is(EXCHANGES),
        row("amdgcn_permlane64", "T -> T", cross_lane::permlane64, "Exchanges the halves of a wave64. Does nothing in wave32.").of(ANY).is(EXCHANGES).using(&[v_permlane64_b32]),
        row("amdgcn_permlane16_swap", PERMLANE_SWAP, cross_lane::permlane_swap, "Exchanges the first value's odd rows with the second's even rows.").is(EXCHANGES).using(&[v_permlane16_swap_b32]),
        row("amdgcn_permlane32_swap", PERMLANE_SWAP, cross_lane::permlane_swap, "Exchanges the first value's upper half with the second's lower half.").is(EXCHANGES).using(&[v_permlane32_swap_b32]),
    ]],
};

pub const CONTROL: Section = Section {
    title: "Clocks, hardware registers and hints",
    notes: "Each is the scalar instruction of its name, and runs once for the wave. Floating-point arithmetic is not\n\
            kept in order with a change to the mode register.",
    rows: &[&[
        instruction("amdgcn_s_memtime", "-> i64", &[s_memtime], "The shader clock.").is(STEERS),
        instruction("amdgcn_s_memrealtime", "-> i64", &[s_memrealtime], "The constant-rate clock.").is(STEERS),
        instruction("amdgcn_s_sendmsg_rtn", "#message -> T", &[s_sendmsg_rtn_b32, s_sendmsg_rtn_b64], "Sends a message and waits for the answer. 131 asks for the constant-rate clock.").is(STEERS).of(WORD),
        instruction("amdgcn_s_sendmsg", "#message m0:i32", &[s_sendmsg], "Sends a message.").is(STEERS),
        instruction("amdgcn_s_getreg", "#register -> i32", &[s_getreg_b32], "Reads a field: `id + (first_bit << 6) + (bits - 1 << 11)`.").is(STEERS),
        instruction("amdgcn_s_setreg", "#register i32", &[s_setreg_b32], "Writes a field.").is(STEERS),
        instruction("amdgcn_s_sleep", "#imm", &[s_sleep], "Sleeps for about 64 cycles times the operand.").is(STEERS),
        instruction("amdgcn_s_sleep_var", "i32", &[s_sleep_var], "The same, for a time known only at run time.").is(STEERS),
        instruction("amdgcn_s_setprio", "#imm16", &[s_setprio], "Sets the wave's priority, from 0 to 3.").is(STEERS),
        instruction("amdgcn_s_nop", "#imm16", &[s_nop], "Idles for one cycle more than the operand.").is(STEERS),
        instruction("amdgcn_s_waitcnt", "#imm", &[s_waitcnt], "Waits for the counters, in the target's encoding.").is(STEERS).without(Feature::SplitWaitCounters),
        instruction("amdgcn_s_wait_loadcnt", "#imm16", &[s_wait_loadcnt], "Waits until at most this many vector loads are pending.").is(STEERS),
        instruction("amdgcn_s_wait_storecnt", "#imm16", &[s_wait_storecnt], "The same for vector stores.").is(STEERS),
        instruction("amdgcn_s_wait_dscnt", "#imm16", &[s_wait_dscnt], "The same for LDS accesses.").is(STEERS),
        instruction("amdgcn_s_wait_kmcnt", "#imm16", &[s_wait_kmcnt], "The same for scalar loads and messages.").is(STEERS),
        instruction("amdgcn_s_dcache_inv", "", &[s_dcache_inv], "Invalidates the scalar cache.").is(STEERS),
        instruction("amdgcn_s_ttracedata", "m0:i32", &[s_ttracedata], "Writes to the thread trace.").is(STEERS),
        instruction("amdgcn_s_incperflevel", "#imm", &[s_incperflevel], "Raises a performance counter.").is(STEERS),
        instruction("amdgcn_s_decperflevel", "#imm", &[s_decperflevel], "Lowers one.").is(STEERS),
    ]],
};
