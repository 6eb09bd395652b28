//! Estimates how many registers each loop needs.
//!
//! A value counts from its definition to its last use in block order, and to the end of any loop
//! that uses it without defining it.

use cranelift_entity::SecondaryMap;

use super::rank::Ranks;
use crate::{Block, Cfg, Function, Loop, Op, Ty, Value};

/// Scalar registers, then vector registers.
pub(super) type Registers = [i32; 2];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Liveness {
    #[default]
    Unseen,
    /// In the running count of the walk backwards.
    Counted,
    /// Added to whole blocks afterwards.
    AroundLoop,
}

#[derive(Default)]
pub(super) struct Pressure {
    liveness: SecondaryMap<Value, Liveness>,
    peaks: SecondaryMap<Block, Registers>,
    /// By position: what to add to the peaks of this block and all after it.
    corrections: Vec<Registers>,
    loops: SecondaryMap<Loop, Registers>,
    pub whole: Registers,
}

/// The bank and number of registers that hold a value.
#[inline]
pub(super) fn footprint(
    func: &Function,
    cfg: &Cfg,
    ranks: &mut Ranks,
    value: Value,
) -> (usize, i32) {
    let node = &func[value];
    match node.op {
        Op::Const | Op::Undef => (0, 0),
        _ if node.ty == Ty::BOOL => (0, 2),
        op => (
            usize::from(op.has_format() || ranks.get(func, cfg, value).diverges),
            node.ty.dwords().into(),
        ),
    }
}

impl Pressure {
    /// The most registers in use anywhere in a loop.
    pub fn of_loop(&self, of: Loop) -> Registers {
        self.loops[of]
    }

    pub fn compute(&mut self, func: &Function, cfg: &Cfg, ranks: &mut Ranks) {
        self.liveness.clear();
        self.liveness.resize(func.nodes.len());
        self.corrections.clear();
        self.corrections.resize(cfg.order().len() + 1, [0; 2]);
        let mut live = [0; 2];
        for &block in cfg.order().iter().rev() {
            self.peaks[block] = self.walk_back(func, cfg, ranks, block, &mut live);
        }
        self.loops.clear();
        self.whole = [0; 2];
        let max = |a: Registers, b: Registers| [a[0].max(b[0]), a[1].max(b[1])];
        let mut correction = [0; 2];
        for (&block, change) in cfg.order().iter().zip(&self.corrections) {
            correction = [0, 1].map(|bank| correction[bank] + change[bank]);
            let peak = [0, 1].map(|bank| self.peaks[block][bank] + correction[bank]);
            self.whole = max(self.whole, peak);
            if let Some(this) = cfg.loop_of(block) {
                self.loops[this] = max(self.loops[this], peak);
            }
        }
        for this in cfg.loops() {
            if let Some(parent) = cfg[this].parent {
                self.loops[parent] = max(self.loops[parent], self.loops[this]);
            }
        }
    }

    /// Returns the block's peak, leaving out what is live only around a loop.
    fn walk_back(
        &mut self,
        func: &Function,
        cfg: &Cfg,
        ranks: &mut Ranks,
        block: Block,
        live: &mut Registers,
    ) -> Registers {
        let data = &func.blocks[block];
        data.exit.uses().for_each(|value| self.note_use(func, cfg, ranks, block, value, live));
        let mut peak = *live;
        for &value in data.nodes.iter().rev().chain(&data.params) {
            if self.liveness[value] == Liveness::Counted {
                let (bank, count) = footprint(func, cfg, ranks, value);
                live[bank] -= count;
            }
            for &arg in func.args(value) {
                self.note_use(func, cfg, ranks, block, arg, live);
            }
            peak = [peak[0].max(live[0]), peak[1].max(live[1])];
        }
        peak
    }

    #[inline]
    fn note_use(
        &mut self,
        func: &Function,
        cfg: &Cfg,
        ranks: &mut Ranks,
        block: Block,
        value: Value,
        live: &mut Registers,
    ) {
        if self.liveness[value] != Liveness::Unseen {
            return;
        }
        self.liveness[value] = Liveness::Counted;
        let (bank, count) = footprint(func, cfg, ranks, value);
        let home = func[value].block;
        let around = std::iter::successors(cfg.loop_of(block), |&this| cfg[this].parent);
        match around.take_while(|&this| count != 0 && !cfg.loop_contains(this, home)).last() {
            None => live[bank] += count,
            Some(outermost) => {
                self.liveness[value] = Liveness::AroundLoop;
                self.corrections[cfg.position(home) as usize + 1][bank] += count;
                self.corrections[cfg[outermost].end as usize][bank] -= count;
            }
        }
    }
}
