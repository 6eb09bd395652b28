//! Has one lane do a whole wave's atomic addition, where every lane adds the same number at the same
//! address. Memory would otherwise serve the lanes one after another.

use wavelift_isa::{self as isa, Target};

use super::dead_code::DeadCode;
use super::induction::entry_test;
use super::rewrite::Rewriter;
use crate::{
    AtomicOp, Block, Builder, Cfg, Effect, Function, Home, IntCond, MachineOp, Op, Space, Ty,
    Uniformity, Value, Variation,
};

/// How many dominators are searched for a test that lets only one lane through.
const MAX_GUARDS: usize = 4;

/// Returns whether it rewrote any, which adds blocks.
pub(super) fn run(
    func: &mut Function,
    target: Target,
    cfg: &Cfg,
    uniformity: &Uniformity,
    uses: &DeadCode,
    rewriter: &mut Rewriter,
) -> bool {
    let mut any = false;
    // Backwards, so that the graph before each block is still as analysed.
    for &block in cfg.order().iter().rev() {
        let is_uniform = |func: &Function, value| {
            uniformity.home_at(func, value, cfg.position(block)) != Home::Divergent
        };
        let is_candidate = |func: &Function, value: Value| {
            let node = &func[value];
            matches!(node.op, Op::Atomic(AtomicOp::Add | AtomicOp::Sub))
                && node.ty == Ty::B32
                && !node.access().volatile
                && matches!(node.access().space, Space::Global | Space::Lds)
                && is_uniform(func, node.arg(0))
                && is_uniform(func, node.arg(1))
        };
        if !func.blocks[block].nodes.iter().any(|&value| is_candidate(func, value))
            || has_one_lane(func, cfg, block)
        {
            continue;
        }
        any = true;
        let nodes = std::mem::take(&mut func.blocks[block].nodes);
        let exit = func.blocks[block].exit.clone();
        func.numbered.clear(0);
        let b = &mut Builder::new(func, target);
        b.switch_to(block);
        for value in nodes {
            if is_candidate(b.func, value) {
                // Its effect is one use.
                combine(b, rewriter, value, uses.uses(value) > 1);
            } else {
                b.list(value);
            }
        }
        let last = b.block();
        func.blocks[last].exit = exit;
    }
    any
}

/// Whether the block seems to be behind a test such as `id == 0`.
fn has_one_lane(func: &Function, cfg: &Cfg, block: Block) -> bool {
    let dominators = std::iter::successors(Some(block), |&block| Some(cfg.idom(block)));
    let is_id = |value: Value| func[value].op == Op::Input && func[value].known.fits(10);
    dominators.take(MAX_GUARDS).filter_map(|block| entry_test(func, cfg, block)).any(
        |(condition, a, _)| {
            condition == IntCond::Eq && (is_id(a) || func[a].op == Op::And && is_id(func[a].arg(0)))
        },
    )
}

/// Lanes get the results that they would if they went in order. `atomic` becomes that result.
fn combine(b: &mut Builder, rewriter: &mut Rewriter, atomic: Value, is_used: bool) {
    let node = b.func[atomic];
    b.loc = node.loc;
    let everyone = b.const_bool(true);
    let active = b.ballot(Ty::of_dwords(b.target.lane_mask_dwords()), everyone);
    let (mut count, mut below) = (b.const32(0), b.const32(0));
    let count_below = [isa::Op::v_mbcnt_lo_u32_b32, isa::Op::v_mbcnt_hi_u32_b32];
    for (half, op) in (0..b.target.lane_mask_dwords()).zip(count_below) {
        let lanes = b.extract(active, half, 1);
        let set = b.popcnt(lanes);
        count = b.iadd(count, set);
        let (form, mods) = Default::default();
        let op =
            MachineOp { op, form, mods, effect: Effect::Pure, variation: Variation::Divergent };
        below = b.machine(op, Ty::B32, &[lanes, below]);
    }
    let (alone, after) = (b.new_block(), b.new_block());
    let (is_first, nothing) = (b.icmp_imm(IntCond::Eq, below, 0), b.undef(Ty::B32));
    b.branch(is_first, alone, &[], after, &[nothing]);

    b.switch_to(alone);
    let total = b.imul(node.arg(1), count);
    let old = b.emit(node.op, Ty::B32, &[node.arg(0), total], node.imm);
    b.jump(after, &[old]);

    b.switch_to(after);
    let old = b.param(after, Ty::B32);
    if is_used {
        let (old, share) = (b.read_first_lane(old), b.imul(node.arg(1), below));
        let op = if node.op == Op::Atomic(AtomicOp::Add) { Op::Iadd } else { Op::Isub };
        b.func.rewrite(atomic, op, &[old, share], 0);
        rewriter.touch(b.list(atomic));
    }
}
