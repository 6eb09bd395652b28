//! How often a loop with one exit goes round, where that is a constant.

use smallvec::SmallVec;

use super::induction::{Induction, is_invariant};
use crate::fold::evaluate;
use crate::{Block, Cfg, Exit, Function, Loop, Op, Value};

/// A loop that does not count by a fixed step is run for at most this many iterations.
const MAX_SIMULATED: usize = 64;
/// The most parameters that its test may depend on.
const MAX_STATE: usize = 4;
const MAX_DEPTH: u32 = 4;
/// Counters are taken not to wrap over distances shorter than this.
const MAX_DISTANCE: u64 = 1 << 24;

/// The one block that leaves a loop, if each iteration runs it once.
pub(super) fn only_exit(func: &Function, cfg: &Cfg, this: Loop) -> Option<Block> {
    let leaves = |&&block: &&Block| {
        func.blocks[block].exit.edges().iter().any(|edge| !cfg.loop_contains(this, edge.to))
    };
    let mut exits = cfg.loop_blocks(this).iter().filter(leaves);
    let (&exiting, None) = (exits.next()?, exits.next()) else {
        return None;
    };
    (cfg.loop_of(exiting) == Some(this) && cfg.dominates(exiting, cfg[this].latch))
        .then_some(exiting)
}

/// How often the back edge is taken.
pub(super) fn count_repeats(
    func: &Function,
    cfg: &Cfg,
    this: Loop,
    exiting: Block,
) -> Option<usize> {
    let mut indices = 0..func.blocks[cfg[this].header].params.len();
    indices
        .find_map(|index| by_fixed_step(func, cfg, this, exiting, index))
        .or_else(|| by_simulation(func, cfg, this, exiting))
}

fn by_fixed_step(
    func: &Function,
    cfg: &Cfg,
    this: Loop,
    exiting: Block,
    index: usize,
) -> Option<usize> {
    let counter = Induction::find(func, cfg, this, index)?;
    let (start, step) = (func.constant(counter.start)?, func.constant(counter.step)?);
    let guard = counter.guards(func, cfg, this).find(|guard| guard.block == exiting)?;
    let (bound, ty) = (func.constant(guard.bound)?, func[counter.param].ty);
    let first = if guard.tests_next { start.wrapping_add(step) } else { start };
    let goes_on = |trip: u64| {
        let tested = first.wrapping_add(step.wrapping_mul(trip)) & ty.mask();
        evaluate(Op::Icmp, ty, [tested, bound, 0], guard.condition as u64, false) == Some(1)
    };
    if !goes_on(0) {
        return Some(0);
    }
    let towards =
        |bits: u64| if step > ty.mask() / 2 { bits.wrapping_neg() } else { bits } & ty.mask();
    let distance =
        Some(towards(bound.wrapping_sub(first))).filter(|&distance| distance < MAX_DISTANCE)?;
    let last = distance.checked_div(towards(step))?;
    // The test changes its outcome only where the counter passes the bound, or wraps.
    let wraps = [0, ty.mask() / 2 + 1]
        .iter()
        .any(|edge| (1..=distance).contains(&towards(edge.wrapping_sub(first))));
    let is_steady =
        !wraps || (0..last).take(MAX_SIMULATED).all(goes_on) && last <= MAX_SIMULATED as u64;
    let repeats = (last..=last + 1).find(|&trip| !goes_on(trip))?;
    (is_steady && (last == 0 || goes_on(last - 1)) && guard.condition != crate::IntCond::Eq)
        .then_some(repeats as usize)
}

/// The parameters that a test depends on, with their values.
struct Simulation<'a> {
    func: &'a Function,
    cfg: &'a Cfg,
    this: Loop,
    state: SmallVec<[(Value, u64); MAX_STATE]>,
    is_first: bool,
}

fn by_simulation(func: &Function, cfg: &Cfg, this: Loop, exiting: Block) -> Option<usize> {
    let Exit::Branch(test, [then, _]) = &func.blocks[exiting].exit else {
        return None;
    };
    let stays = u64::from(cfg.loop_contains(this, then.to));
    let carried = &func.edge(cfg[this].latch, cfg[this].header).args;
    let mut simulation = Simulation { func, cfg, this, state: SmallVec::new(), is_first: true };
    for repeats in 0..=MAX_SIMULATED {
        if simulation.value(*test, MAX_DEPTH)? != stays {
            return Some(repeats);
        }
        let mut next = SmallVec::new();
        while let Some(&(param, _)) = simulation.state.get(next.len()) {
            next.push((param, simulation.value(carried[func[param].imm as usize], MAX_DEPTH)?));
        }
        (simulation.state, simulation.is_first) = (next, false);
    }
    None
}

impl Simulation<'_> {
    fn value(&mut self, value: Value, depth: u32) -> Option<u64> {
        let (func, data) = (self.func, &self.cfg[self.this]);
        let node = &func[value];
        if is_invariant(func, self.cfg, self.this, value) {
            return func.constant(value);
        }
        if let Some(&(_, bits)) = self.state.iter().find(|known| known.0 == value) {
            return Some(bits);
        }
        if node.op == Op::Param
            && node.block == data.header
            && self.is_first
            && self.state.len() < MAX_STATE
        {
            let start =
                func.constant(func.edge(data.preheader, data.header).args[node.imm as usize])?;
            self.state.push((value, start));
            return Some(start);
        }
        let args = func.args(value);
        let mut bits = [0; 3];
        for (index, &arg) in args.iter().enumerate() {
            *bits.get_mut(index)? = self.value(arg, depth.checked_sub(1)?)?;
        }
        Some(
            evaluate(node.op, func[*args.first()?].ty, bits, node.imm, func.flush_denormals)?
                & node.ty.mask(),
        )
    }
}
