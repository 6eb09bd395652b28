//! Gives an expression that is linear in a loop's counter a counter of its own, so that one
//! addition in each iteration replaces it. Runs after hoisting.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use wavelift_isa::Target;

use super::dead_code::DeadCode;
use super::induction::{Induction, is_invariant, own_blocks};
use super::rank::Ranks;
use crate::{Builder, Cfg, Function, Loop, Op, Ty, Value};

/// Each new counter holds a register around the loop.
const MAX_NEW_COUNTERS: usize = 10;
const MAX_DEPTH: u8 = 8;

/// A value that is a counter times one invariant plus another.
#[derive(Clone, Copy)]
struct Linear {
    counter: Induction,
    /// The instructions in each iteration that are there only for it.
    cost: u8,
    depth: u8,
}

#[derive(Default)]
pub(super) struct Strength {
    linear: SecondaryMap<Value, PackedOption<LinearIndex>>,
    /// Each with the parameter that has replaced it, if one has.
    found: PrimaryMap<LinearIndex, (Linear, Option<Value>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct LinearIndex(u32);
entity_impl!(LinearIndex);

struct Reducer<'a, 'b> {
    b: &'a mut Builder<'b>,
    cfg: &'a Cfg,
    ranks: &'a mut Ranks,
    uses: &'a DeadCode,
    state: &'a mut Strength,
    this: Loop,
    new_counters: usize,
}

impl Strength {
    pub fn run(
        &mut self,
        func: &mut Function,
        target: Target,
        cfg: &Cfg,
        ranks: &mut Ranks,
        uses: &DeadCode,
    ) {
        self.linear.clear();
        self.found.clear();
        let b = &mut Builder::for_sweep(func, target, cfg);
        for this in cfg.loops() {
            Reducer { b, cfg, ranks, uses, state: self, this, new_counters: 0 }.run();
        }
    }
}

impl Reducer<'_, '_> {
    fn run(&mut self) {
        let before = self.state.found.len();
        for index in 0..self.b.func.blocks[self.cfg[self.this].header].params.len() {
            if let Some(counter) = Induction::find(self.b.func, self.cfg, self.this, index) {
                self.note(counter.param, Linear { counter, cost: 0, depth: 0 });
            }
        }
        if self.state.found.len() == before {
            return;
        }
        for block in own_blocks(self.cfg, self.this) {
            for index in 0..self.b.func.blocks[block].nodes.len() {
                let value = self.b.func.blocks[block].nodes[index];
                if self.b.func.args(value).iter().any(|&arg| self.state.linear[arg].is_some()) {
                    self.visit(value);
                }
            }
        }
    }

    fn note(&mut self, value: Value, linear: Linear) {
        self.state.linear[value] = self.state.found.push((linear, None)).into();
    }

    fn linear(&self, value: Value) -> Option<Linear> {
        let index = self.state.linear[value].expand()?;
        (self.cfg.loop_of(self.b.func[value].block) == Some(self.this))
            .then(|| self.state.found[index].0)
    }

    fn visit(&mut self, value: Value) {
        if let Some(linear) = self.extend(value) {
            return self.note(value, linear);
        }
        for index in 0..self.b.func.args(value).len() {
            let arg = self.b.func.args(value)[index];
            if let Some(counter) = self.own_counter(arg) {
                self.b.func.args_mut(value)[index] = counter;
            }
        }
    }

    /// The argument that is linear, if the operation keeps it so.
    fn linear_side(&self, value: Value) -> Option<usize> {
        let func = &*self.b.func;
        let node = &func[value];
        let sides = match node.op {
            Op::Iadd | Op::Isub | Op::Imul => 0..2,
            Op::Shl | Op::UmulWide | Op::SmulWide | Op::Pack => 0..1,
            _ => return None,
        };
        let &[a, b] = func.args(value) else {
            return None;
        };
        sides.into_iter().find(|&side| {
            let (varying, fixed) = if side == 0 { (a, b) } else { (b, a) };
            self.linear(varying).is_some() && is_invariant(func, self.cfg, self.this, fixed)
        })
    }

    fn extend(&mut self, value: Value) -> Option<Linear> {
        let side = self.linear_side(value)?;
        let node = self.b.func[value];
        let arg = node.arg(side);
        let inner = self.linear(arg).filter(|inner| inner.depth < MAX_DEPTH)?;
        let diverges = self.ranks.get(self.b.func, self.cfg, value).diverges;
        let cost = match node.op {
            // The vector unit scales and adds a 64-bit address in one instruction.
            _ if node.ty != Ty::B32 && (diverges || node.ty != Ty::B64) => return None,
            Op::UmulWide | Op::SmulWide | Op::Pack if !self.extends_exactly(value, inner) => {
                return None;
            }
            Op::Pack => 0,
            Op::UmulWide | Op::SmulWide => 2,
            Op::Imul if diverges => 2,
            Op::Iadd if diverges && self.b.func[arg].op == Op::Shl => 0,
            _ => node.ty.dwords(),
        };
        let is_private = self.uses.uses(arg) == 1 && arg != inner.counter.next;
        Some(Linear {
            cost: cost + if is_private { inner.cost } else { 0 },
            depth: inner.depth + 1,
            ..inner
        })
    }

    /// Whether a node widens a counter that counts up and never wraps.
    fn extends_exactly(&self, value: Value, inner: Linear) -> bool {
        let node = &self.b.func[value];
        let Induction { param, step, .. } = inner.counter;
        let bits = if node.op == Op::SmulWide { 31 } else { 32 };
        let (known, step) = (self.b.known_bits(param), self.b.known_bits(step));
        node.arg(0) == param
            && (node.op != Op::Pack || self.b.zero_extended(value).is_some())
            && known.max.saturating_add(step.max) >> bits == 0
    }

    fn own_counter(&mut self, value: Value) -> Option<Value> {
        let linear = self.linear(value)?;
        let index = self.state.linear[value].expand()?;
        let ty = self.b.ty(value);
        if self.state.found[index].1.is_none()
            && linear.cost > ty.dwords()
            && self.new_counters < MAX_NEW_COUNTERS
        {
            self.new_counters += 1;
            self.state.found[index].1 = Some(self.add_counter(value, linear.counter));
        }
        self.state.found[index].1
    }

    fn add_counter(&mut self, value: Value, counter: Induction) -> Value {
        let data = self.cfg[self.this];
        self.b.loc = self.b.func[value].loc;
        self.b.switch_to(data.preheader);
        let (start, step) = self.start_and_step(value, counter);
        let param = self.b.param(data.header, self.b.ty(value));
        self.b.func.nodes[param].known = self.b.known_bits(value);
        let diverges = self.ranks.get(self.b.func, self.cfg, value).diverges;
        self.ranks.set_divergence(self.b.func, self.cfg, param, diverges);
        self.b.switch_to(data.latch);
        let next = self.b.iadd(param, step);
        self.b.func.edge_mut(data.preheader, data.header).args.push(start);
        self.b.func.edge_mut(data.latch, data.header).args.push(next);
        param
    }

    fn start_and_step(&mut self, value: Value, counter: Induction) -> (Value, Value) {
        let Some(side) = self.linear_side(value) else {
            return (counter.start, counter.step);
        };
        let node = self.b.func[value];
        let (start, step) = self.start_and_step(node.arg(side), counter);
        let mut apply = |varying| {
            let mut args = [node.arg(0), node.arg(1)];
            args[side] = varying;
            self.b.emit(node.op, node.ty, &args, 0)
        };
        match (node.op, side) {
            (Op::Iadd, _) | (Op::Isub, 0) => (apply(start), step),
            (Op::Isub, _) => (apply(start), self.b.ineg(step)),
            _ => (apply(start), apply(step)),
        }
    }
}
