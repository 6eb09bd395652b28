//! Loop parameters that change by a fixed step, and the range that they keep to.

use crate::{Block, Cfg, Exit, Function, IntCond, KnownBits, Loop, Op, Ty, Value};

/// How many dominators of a latch are searched for tests of a counter.
const MAX_GUARDS: usize = 16;

/// How many dominators of a preheader are searched for tests of its bound.
const MAX_ENTRY_GUARDS: usize = 6;

/// A header parameter to which each iteration adds a value from outside the loop.
#[derive(Clone, Copy)]
pub(crate) struct Induction {
    pub param: Value,
    pub start: Value,
    pub step: Value,
    /// The sum that the latch passes back.
    pub next: Value,
}

/// A comparison of a counter that holds whenever the loop goes round again.
#[derive(Clone, Copy)]
pub(crate) struct Guard {
    /// The block that branches on it.
    pub block: Block,
    pub condition: IntCond,
    /// It compares [`Induction::next`] rather than the parameter.
    pub tests_next: bool,
    pub bound: Value,
}

/// Whether a value is defined outside a loop.
#[inline]
pub(crate) fn is_invariant(func: &Function, cfg: &Cfg, of: Loop, value: Value) -> bool {
    !cfg.loop_contains(of, func[value].block)
}

/// A loop's blocks that are not in a loop inside it, in order.
pub(crate) fn own_blocks(cfg: &Cfg, of: Loop) -> impl Iterator<Item = Block> {
    let after = move |&block: &Block| {
        let mut position = cfg.position(block) + 1;
        while position < cfg[of].end {
            let next = cfg.order()[position as usize];
            match cfg.loop_headed_by(next) {
                Some(inner) => position = cfg[inner].end,
                None => return Some(next),
            }
        }
        None
    };
    std::iter::successors(Some(cfg[of].header), after)
}

impl Induction {
    /// Recognises the header's parameter with this index.
    pub fn find(func: &Function, cfg: &Cfg, of: Loop, index: usize) -> Option<Self> {
        let header = cfg[of].header;
        let param = func.blocks[header].params[index];
        let next = func.edge(cfg[of].latch, header).args[index];
        let step = match (func[next].op, func.args(next)) {
            (Op::Iadd, &[a, step] | &[step, a]) if a == param => step,
            _ => return None,
        };
        let start = func.edge(cfg[of].preheader, header).args[index];
        is_invariant(func, cfg, of, step).then_some(Self { param, start, step, next })
    }

    /// The tests of this counter on the way to the latch.
    pub fn guards(self, func: &Function, cfg: &Cfg, of: Loop) -> impl Iterator<Item = Guard> {
        let dominators = std::iter::successors(Some(cfg[of].latch), move |&block| {
            (block != cfg[of].header).then(|| cfg.idom(block))
        });
        dominators.take(MAX_GUARDS).filter_map(move |block| self.guard_in(func, cfg, of, block))
    }

    fn guard_in(self, func: &Function, cfg: &Cfg, of: Loop, block: Block) -> Option<Guard> {
        let Exit::Branch(test, edges) = &func.blocks[block].exit else {
            return None;
        };
        let [then_stays, else_stays] = edges.each_ref().map(|edge| cfg.loop_contains(of, edge.to));
        let node = &func[*test];
        if then_stays == else_stays || node.op != Op::Icmp {
            return None;
        }
        let condition = IntCond::from_bits(node.imm);
        let condition = if then_stays { condition } else { condition.inverse() };
        let is_counter = |value| value == self.param || value == self.next;
        let (counter, condition, bound) = match (node.arg(0), node.arg(1)) {
            (a, b) if is_counter(a) => (a, condition, b),
            (a, b) if is_counter(b) => (b, condition.swapped(), a),
            _ => return None,
        };
        Some(Guard { block, condition, tests_next: counter == self.next, bound })
    }

    /// For a counter that goes up by one until it equals its bound: the greatest that the bound can
    /// be, if a test before the loop has shown it to lie beyond the start.
    fn starts_below(self, func: &Function, cfg: &Cfg, of: Loop, guard: Guard) -> Option<u64> {
        let counts_to_bound = guard.condition == IntCond::Ne
            && guard.tests_next
            && func.constant(self.step) == Some(1);
        if !counts_to_bound || !is_invariant(func, cfg, of, guard.bound) {
            return None;
        }
        // The test may have been made before both were extended with zeros.
        let is = |tested: Value, value: Value| {
            let extends = func[value].op == Op::Pack
                && func[value].arg(0) == tested
                && func[value].known.fits(32);
            tested == value
                || extends
                || func.constant(tested).is_some_and(|bits| func.constant(value) == Some(bits))
        };
        let start = func[self.start].known;
        let dominators =
            std::iter::successors(Some(cfg[of].preheader), |&block| Some(cfg.idom(block)));
        dominators.take(MAX_ENTRY_GUARDS).find_map(|block| {
            let (condition, a, b) = entry_test(func, cfg, block)?;
            let (condition, other) = [(condition, a, b), (condition.swapped(), b, a)]
                .into_iter()
                .find_map(|(condition, bound, other)| {
                is(bound, guard.bound).then_some((condition, other))
            })?;
            let (mask, least) = (func[other].ty.mask(), func[other].known);
            let is_beyond = |strict: bool| {
                strict && is(other, self.start)
                    || least.ones.saturating_add(strict.into()) > start.max
            };
            match condition {
                IntCond::Ne => (least.max == 0 && start.max == 0).then_some(mask),
                IntCond::Ugt | IntCond::Uge => is_beyond(condition == IntCond::Ugt).then_some(mask),
                IntCond::Sgt | IntCond::Sge => (least.max <= mask / 2
                    && is_beyond(condition == IntCond::Sgt))
                .then_some(mask / 2),
                _ => None,
            }
        })
    }

    /// What holds of the parameter in every iteration. `known` gives the facts of other values.
    pub fn known_bits(
        self,
        func: &Function,
        cfg: &Cfg,
        of: Loop,
        known: impl Fn(Value) -> KnownBits,
    ) -> KnownBits {
        let ty = func[self.param].ty;
        let (start, step) = (known(self.start), known(self.step));
        let max = self
            .guards(func, cfg, of)
            .filter_map(|guard| {
                let bound = known(guard.bound);
                match self.starts_below(func, cfg, of, guard) {
                    Some(limit) => Some(bound.max.min(limit).saturating_sub(1)),
                    None => greatest_passed_back(ty, start, step, guard, bound),
                }
            })
            .min()
            .map_or(u64::MAX, |max| max.max(start.max));
        // The bits below the step's lowest never change.
        let fixed = crate::known_bits::low_bits(step.trailing_zeros());
        KnownBits::new(ty, start.zeros & fixed, start.ones & fixed, max)
    }
}

/// The comparison that holds on the only edge into a block.
pub(crate) fn entry_test(
    func: &Function,
    cfg: &Cfg,
    block: Block,
) -> Option<(IntCond, Value, Value)> {
    let &[pred] = cfg.preds(block) else {
        return None;
    };
    let Exit::Branch(test, [then, _]) = &func.blocks[pred].exit else {
        return None;
    };
    let test = Some(&func[*test]).filter(|test| test.op == Op::Icmp)?;
    let condition = IntCond::from_bits(test.imm);
    Some((if then.to == block { condition } else { condition.inverse() }, test.arg(0), test.arg(1)))
}

/// A bound on the unsigned value that the latch passes back, given that the guard held.
fn greatest_passed_back(
    ty: Ty,
    start: KnownBits,
    step: KnownBits,
    guard: Guard,
    bound: KnownBits,
) -> Option<u64> {
    let signed_max = ty.mask() >> 1;
    let exact = |known: KnownBits| (known.ones == known.max).then_some(known.max);
    let past_test = if guard.tests_next { 0 } else { step.max };
    let decrement = exact(step).filter(|&step| step > signed_max).map(|step| ty.mask() - step + 1);
    match guard.condition {
        IntCond::Ult => bound.max.saturating_sub(1).checked_add(past_test),
        IntCond::Ule => bound.max.checked_add(past_test),
        IntCond::Slt | IntCond::Sle => {
            // The counter starts non-negative, and must never step past the greatest number.
            let tested =
                bound.max.min(signed_max).checked_sub((guard.condition == IntCond::Slt).into())?;
            let highest = if guard.tests_next { tested.max(start.max) } else { tested };
            let is_safe = start.max <= signed_max && highest.checked_add(step.max)? <= signed_max;
            is_safe.then(|| tested + past_test)
        }
        IntCond::Ne => {
            let (first, step, last) = (exact(start)?, exact(step)?, exact(bound)?);
            let (distance, stride) = match decrement {
                Some(decrement) => (first.checked_sub(last)?, decrement),
                None => (last.checked_sub(first)?, step),
            };
            let arrives = distance != 0 && distance.checked_rem(stride)? == 0;
            arrives.then(|| if guard.tests_next { last.saturating_sub(stride) } else { last })
        }
        // Counting down from a non-negative start, with a test that keeps it non-negative.
        IntCond::Sgt | IntCond::Sge | IntCond::Ugt | IntCond::Uge => {
            let is_strict = matches!(guard.condition, IntCond::Sgt | IntCond::Ugt);
            let (decrement, least) = (decrement?, bound.ones.checked_add(is_strict.into())?);
            let stays_positive = match guard.tests_next {
                true => guard.condition.is_signed(),
                false => least >= decrement,
            };
            (stays_positive && start.max <= signed_max && bound.max <= signed_max).then_some(0)
        }
        IntCond::Eq => None,
    }
}
