//! Which values are the same in every lane, and where lanes wait for each other.
//!
//! A wave runs the blocks in [`Cfg::order`]. At a divergent branch it follows the earlier edge,
//! and the other lanes wait at their block until the wave gets there. Nor may the wave pass a
//! block where lanes wait: its lanes then wait at their own target too. Only a block where lanes
//! wait can be entered along several edges at once, so only its parameters diverge because of
//! control flow. One sweep in block order therefore finds both facts.

mod repair;

use cranelift_entity::SecondaryMap;

use crate::{Block, Cfg, Exit, Function, Input, Loop, Op, Space, Value, Variation};

/// Where a value lives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Home {
    /// The same in every lane, in scalar registers.
    #[default]
    Scalar,
    /// The same in every active lane, but computed by the vector unit.
    UniformVector,
    /// Different in each lane: vector registers, or a lane mask for a boolean.
    Divergent,
}

/// How often a loop is swept again before all that it carries is taken to diverge. Each sweep
/// moves divergence through one more iteration, so this bounds the time.
const MAX_SWEEPS: u8 = 24;

#[derive(Clone, Copy, Default)]
struct LoopState {
    divergent: bool,
    sweeps: u8,
}

/// The analysis.
#[derive(Default)]
pub struct Uniformity {
    homes: SecondaryMap<Value, Home>,
    lanes_wait: SecondaryMap<Block, bool>,
    /// Where the innermost divergent loop around each block ends, or zero if there is none.
    divergent_until: SecondaryMap<Block, u32>,
    loops: SecondaryMap<Loop, LoopState>,
    any_divergent_loop: bool,
    /// The positions of the blocks ahead where lanes wait, the nearest last.
    waiting: Vec<u32>,
    repair: repair::Scratch,
}

impl Uniformity {
    /// Analyses a function in normal form. `uniform_home` gives a uniform node's home from the
    /// worst home of its arguments, and so says what the scalar unit can do.
    pub fn compute(
        &mut self,
        func: &Function,
        cfg: &Cfg,
        wave_size: u32,
        uniform_home: impl Fn(Value, Home) -> Home,
    ) {
        self.homes.clear();
        self.homes.resize(func.nodes.len());
        self.lanes_wait.clear();
        self.divergent_until.clear();
        self.loops.clear();
        self.any_divergent_loop = false;
        self.waiting.clear();
        for (value, node) in func.nodes.iter().filter(|(_, node)| node.op == Op::Input) {
            self.homes[value] = input_home(func, Input::ALL[node.imm as usize], wave_size);
        }
        for &param in &func.blocks[Block::ENTRY].params {
            self.homes[param] = Home::Divergent;
        }

        let mut position = 0;
        while let Some(&block) = cfg.order().get(position as usize) {
            if self.waiting.last() == Some(&position) {
                self.waiting.pop();
            }
            for &value in &func.blocks[block].nodes {
                let home = self.node_home(func, value, position, &uniform_home);
                self.homes[value] = home;
            }
            let header_changed = self.follow_edges(func, cfg, block, position);
            position += 1;
            if let Some(this) = cfg.loop_of(block).filter(|&this| cfg[this].latch == block)
                && self.must_sweep_again(func, cfg, this, header_changed)
            {
                position = cfg[this].start;
            }
        }
    }

    /// A value's home.
    #[inline]
    pub fn home(&self, value: Value) -> Home {
        self.homes[value]
    }

    /// Whether lanes may wait at a block while the wave runs others.
    #[inline]
    pub fn lanes_wait_at(&self, block: Block) -> bool {
        self.lanes_wait[block]
    }

    /// Whether lanes may leave a loop in different iterations.
    #[inline]
    pub fn is_divergent(&self, of: Loop) -> bool {
        self.loops[of].divergent
    }

    /// Whether a value from `block` has left a divergent loop by the time the wave is at
    /// `position`. Each lane then needs it from a different iteration.
    #[inline]
    pub fn escapes(&self, block: Block, position: u32) -> bool {
        self.any_divergent_loop && self.divergent_until[block].wrapping_sub(1) < position
    }

    /// A value's home as a use at `position` sees it.
    #[inline]
    pub fn home_at(&self, func: &Function, value: Value, position: u32) -> Home {
        if self.escapes(func[value].block, position) { Home::Divergent } else { self.homes[value] }
    }

    #[inline]
    fn node_home(
        &self,
        func: &Function,
        value: Value,
        position: u32,
        uniform_home: impl Fn(Value, Home) -> Home,
    ) -> Home {
        let node = &func[value];
        let variation = match node.op {
            Op::Ballot | Op::ReadFirstLane | Op::ReadLane | Op::Alloca => return Home::Scalar,
            Op::InverseBallot | Op::PerLane | Op::Atomic(_) | Op::AtomicCas | Op::Call => {
                Variation::Divergent
            }
            Op::ReadIndexed | Op::WriteIndexed => Variation::Divergent,
            Op::Load if matches!(node.access().space, Space::Private | Space::Flat) => {
                Variation::Divergent
            }
            Op::Machine => func.machine_ops[node.imm as usize].variation,
            _ => Variation::AsArguments,
        };
        let mut home = Home::Scalar;
        for &arg in func.args(value) {
            home = home.max(self.home_at(func, arg, position));
        }
        match (variation, home) {
            (Variation::Divergent, _) | (Variation::AsArguments, Home::Divergent) => {
                Home::Divergent
            }
            _ => uniform_home(value, home.min(Home::UniformVector)),
        }
    }

    /// Passes the block's arguments on. Returns whether that changed a loop header's parameter.
    fn follow_edges(&mut self, func: &Function, cfg: &Cfg, block: Block, position: u32) -> bool {
        let exit = &func.blocks[block].exit;
        if let Exit::Branch(condition, [a, b]) = exit
            && self.home_at(func, *condition, position) == Home::Divergent
        {
            let later = if cfg.position(a.to) < cfg.position(b.to) { b.to } else { a.to };
            self.wait_at(func, cfg, later);
        }
        let mut header_changed = false;
        let nearest_wait = self.waiting.last().copied().unwrap_or(u32::MAX);
        for edge in exit.edges() {
            let target = cfg.position(edge.to);
            if nearest_wait <= target {
                self.wait_at(func, cfg, edge.to);
                let mut within = cfg.loop_of(block);
                while let Some(left) = within.filter(|&this| cfg[this].end <= target) {
                    self.mark_divergent(func, cfg, left);
                    within = cfg[left].parent;
                }
            }
            for (&param, &arg) in func.blocks[edge.to].params.iter().zip(&edge.args) {
                let home = self.home_at(func, arg, position);
                if home > self.homes[param] {
                    self.homes[param] = home;
                    header_changed |= target <= position;
                }
            }
        }
        header_changed
    }

    fn wait_at(&mut self, func: &Function, cfg: &Cfg, block: Block) {
        let position = cfg.position(block);
        if let Err(index) = self.waiting.binary_search_by(|other| position.cmp(other)) {
            self.waiting.insert(index, position);
        }
        if !std::mem::replace(&mut self.lanes_wait[block], true) {
            for &param in &func.blocks[block].params {
                self.homes[param] = Home::Divergent;
            }
        }
    }

    /// Lanes may wait at every exit of a divergent loop, from its second iteration on.
    fn mark_divergent(&mut self, func: &Function, cfg: &Cfg, this: Loop) {
        let mut next = Some(this);
        while let Some(this) = next.filter(|&this| !self.loops[this].divergent) {
            self.loops[this].divergent = true;
            self.any_divergent_loop = true;
            let end = cfg[this].end;
            let mut farthest = 0;
            for &block in cfg.loop_blocks(this) {
                if self.divergent_until[block].wrapping_sub(1) >= end {
                    self.divergent_until[block] = end;
                }
                for edge in func.blocks[block].exit.edges() {
                    if cfg.position(edge.to) >= end {
                        self.wait_at(func, cfg, edge.to);
                        farthest = farthest.max(cfg.position(edge.to));
                    }
                }
            }
            next = cfg[this].parent.filter(|&parent| cfg[parent].end <= farthest);
        }
    }

    fn must_sweep_again(&mut self, func: &Function, cfg: &Cfg, this: Loop, changed: bool) -> bool {
        if changed {
            self.loops[this].sweeps += 1;
            if self.loops[this].sweeps == MAX_SWEEPS {
                for &param in &func.blocks[cfg[this].header].params {
                    self.homes[param] = Home::Divergent;
                }
            }
        }
        changed
    }
}

/// A work-item id is uniform if no wave spans two values of it.
pub fn input_home(func: &Function, input: Input, wave_size: u32) -> Home {
    let axis = match input {
        Input::WorkitemIdX => 0,
        Input::WorkitemIdY => 1,
        Input::WorkitemIdZ => 2,
        Input::LaneId => return Home::Divergent,
        _ => return Home::Scalar,
    };
    match func.workgroup_size {
        Some(size) if size[..axis].iter().product::<u32>() % wave_size == 0 => Home::Scalar,
        _ => Home::Divergent,
    }
}
