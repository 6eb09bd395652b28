//! Moves what a loop does not change to its preheader, while there are registers to hold it.

use cranelift_entity::SecondaryMap;
use wavelift_isa::Target;

use super::alias::may_share_memory;
use super::dead_code::DeadCode;
use super::induction::{is_invariant, own_blocks};
use super::pressure::{Pressure, Registers, footprint};
use super::rank::Ranks;
use crate::{Access, Block, Cfg, Effect, Function, Loop, Op, Value};

/// Registers left for masks, temporaries and loads in flight.
const RESERVE: Registers = [16, 8];
/// A node leaves at most this many loops, which bounds the time.
const MAX_LEVELS: u32 = 8;

#[derive(Default)]
pub(super) struct Hoist {
    pressure: Pressure,
    /// The registers that each loop still has free.
    room: SecondaryMap<Loop, Registers>,
    /// How many levels of loops each has inside it.
    heights: SecondaryMap<Loop, u32>,
    writers: Vec<Access>,
    nodes: Vec<Value>,
}

impl Hoist {
    /// Inner loops go first, so they have the first claim on registers. Returns whether nodes from
    /// several blocks came together, so that some may be duplicates.
    pub fn run(
        &mut self,
        func: &mut Function,
        target: Target,
        cfg: &Cfg,
        ranks: &mut Ranks,
        uses: &DeadCode,
    ) -> bool {
        let (mut is_measured, mut blocks_met) = (false, false);
        self.heights.clear();
        for this in cfg.loops() {
            let is_low = self.heights[this] < MAX_LEVELS;
            let mut sources = 0;
            // The blocks of inner loops have been emptied into their preheaders already.
            for block in own_blocks(cfg, this).filter(|_| is_low) {
                let mut nodes = func.blocks[block].nodes.iter();
                if nodes.any(|&value| is_candidate(func, cfg, this, value)) {
                    if !std::mem::replace(&mut is_measured, true) {
                        self.measure(func, target, cfg, ranks);
                    }
                    self.hoist_block(func, cfg, ranks, uses, this, block);
                    sources += 1;
                }
            }
            blocks_met |= sources > 1;
            let Some(parent) = cfg[this].parent else {
                continue;
            };
            self.heights[parent] = self.heights[parent].max(self.heights[this] + 1);
            if is_measured {
                self.room[parent] =
                    [0, 1].map(|bank| self.room[parent][bank].min(self.room[this][bank]));
            }
        }
        blocks_met
    }

    /// Allows the registers of the occupancy that the function has without hoisting.
    fn measure(&mut self, func: &Function, target: Target, cfg: &Cfg, ranks: &mut Ranks) {
        self.pressure.compute(func, cfg, ranks);
        let needed = (self.pressure.whole[1] as u32).clamp(1, target.max_vgprs());
        let vgprs = target.vgprs_for_waves(target.waves_with_vgprs(needed).max(1));
        let limits = [target.max_sgprs().min(96), vgprs].map(|limit| limit as i32);
        for this in cfg.loops() {
            self.room[this] =
                [0, 1].map(|bank| limits[bank] - RESERVE[bank] - self.pressure.of_loop(this)[bank]);
        }
    }

    fn hoist_block(
        &mut self,
        func: &mut Function,
        cfg: &Cfg,
        ranks: &mut Ranks,
        uses: &DeadCode,
        this: Loop,
        block: Block,
    ) {
        let mut nodes = std::mem::take(&mut self.nodes);
        nodes.clear();
        nodes.append(&mut func.blocks[block].nodes);
        // Only the header is sure to run, and only up to something that may end the launch.
        let mut may_load = block == cfg[this].header;
        let is_quiet = may_load && self.find_writers(func, cfg, this, &nodes);
        for &value in &nodes {
            may_load &= !matches!(func[value].op, Op::TrapIf | Op::Call);
            let is_safe = func[value].op != Op::Load || {
                let access = func[value].access();
                let is_unwritten =
                    || !self.writers.iter().any(|&writer| may_share_memory(writer, access));
                may_load && (access.invariant || is_quiet && is_unwritten())
            };
            let moves = is_safe
                && is_candidate(func, cfg, this, value)
                && self.reserve(func, cfg, ranks, uses, this, value);
            let home = if moves { cfg[this].preheader } else { block };
            func.nodes[value].block = home;
            func.blocks[home].nodes.push(value);
        }
        self.nodes = nodes;
    }

    /// Lists the stores of a small loop. Returns whether they are all that writes memory in it.
    fn find_writers(
        &mut self,
        func: &Function,
        cfg: &Cfg,
        this: Loop,
        header_nodes: &[Value],
    ) -> bool {
        const MAX_BLOCKS: usize = 32;
        const MAX_WRITERS: usize = 32;
        self.writers.clear();
        let blocks = cfg.loop_blocks(this);
        let nodes =
            header_nodes.iter().chain(blocks.iter().flat_map(|&block| &func.blocks[block].nodes));
        blocks.len() <= MAX_BLOCKS
            && header_nodes
                .iter()
                .any(|&value| func[value].op == Op::Load && !func[value].access().invariant)
            && nodes.filter(|&&value| func.effect(value) == Effect::Writes).all(|&value| {
                let is_store = func[value].op == Op::Store && func[value].access().is_plain();
                self.writers.extend(is_store.then(|| func[value].access()));
                (is_store || func[value].op == Op::TrapIf) && self.writers.len() <= MAX_WRITERS
            })
    }

    /// Takes registers for a node's result, and gets back those of arguments that only it used.
    fn reserve(
        &mut self,
        func: &Function,
        cfg: &Cfg,
        ranks: &mut Ranks,
        uses: &DeadCode,
        this: Loop,
        value: Value,
    ) -> bool {
        let mut cost = [0; 2];
        let (bank, count) = footprint(func, cfg, ranks, value);
        cost[bank] = if func[value].op == Op::Extract { 0 } else { count };
        for &arg in func.args(value).iter().filter(|&&arg| uses.uses(arg) == 1) {
            let (bank, count) = footprint(func, cfg, ranks, arg);
            cost[bank] -= count;
        }
        let room = &mut self.room[this];
        let fits = cost[bank] <= room[bank].max(0);
        if fits {
            *room = [0, 1].map(|bank| room[bank] - cost[bank]);
        }
        fits
    }
}

#[inline]
fn is_candidate(func: &Function, cfg: &Cfg, this: Loop, value: Value) -> bool {
    func.args(value).iter().all(|&arg| is_invariant(func, cfg, this, arg))
        && match func.effect(value) {
            Effect::Pure => true,
            Effect::Reads => func[value].op == Op::Load,
            Effect::Convergent | Effect::Writes => false,
        }
}
