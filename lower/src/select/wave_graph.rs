//! Builds the wave's graph.
//!
//! The masks of waiting lanes are ordinary scalar values. They become parameters of the wave's
//! blocks where its paths meet.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use wavelift_mir::{self as mir, Operand, Span};
use wavelift_ssa::Value;

use super::Selection;
use super::emitter::Operands;

pub(super) const NO_LANES: Operand = Operand::Literal(0);

/// What is known of the wave on one path through its graph.
#[derive(Clone, Default)]
pub(super) struct Path {
    /// The lanes collected so far for the blocks that collect them, by position.
    pub(super) masks: SmallVec<[(u32, Operand); 4]>,
    /// EXEC may be zero.
    pub(super) may_be_empty: bool,
}

impl Path {
    pub(super) fn mask(&self, position: u32) -> Operand {
        let found = self.masks.binary_search_by_key(&position, |&(at, _)| at);
        found.map_or(NO_LANES, |index| self.masks[index].1)
    }

    pub(super) fn set_mask(&mut self, position: u32, mask: Operand) {
        match self.masks.binary_search_by_key(&position, |&(at, _)| at) {
            Ok(index) => self.masks[index].1 = mask,
            Err(index) => self.masks.insert(index, (position, mask)),
        }
    }
}

/// An edge of the wave's graph whose target has not been reached yet.
pub(super) struct Arrival {
    from: mir::Block,
    edge: usize,
    path: Path,
    scalar_args: Operands,
}

impl Selection<'_> {
    pub(super) fn wave_block(&self) -> mir::Block {
        mir::Block::new(self.out.blocks.len() - 1)
    }

    pub(super) fn close_wave_block(&mut self) {
        if let Some((_, last)) = self.out.blocks.last_mut() {
            last.insts.end = self.out.insts.len() as u32;
        }
    }

    pub(super) fn start_wave_block(&mut self) -> mir::Block {
        self.close_wave_block();
        self.scc = None;
        let start = self.out.insts.len() as u32;
        self.out.blocks.push(mir::BlockData {
            insts: Span { start, end: start },
            loop_depth: self.cfg.loop_depth(self.block),
            ..mir::BlockData::default()
        })
    }

    pub(super) fn add_edge(&mut self, from: mir::Block, to: mir::Block, args: &[Operand]) {
        let args = self.out.push_operands(args);
        self.out.blocks[from].edges.push(mir::Edge { to, args });
    }

    /// Goes on in a new block, along the edge that the current block's branch does not take.
    pub(super) fn fall_through(&mut self) {
        let (from, to) = (self.wave_block(), self.start_wave_block());
        self.add_edge(from, to, &[]);
    }

    /// Adds an edge from the current wave block to the block at a later position.
    pub(super) fn go_to(&mut self, position: u32, scalar_args: Operands) {
        let from = self.wave_block();
        let (edge, path) = (self.out.blocks[from].edges.len(), self.tables.control.path.clone());
        self.add_edge(from, from, &[]);
        self.tables.control.arrivals[position as usize].push(Arrival {
            from,
            edge,
            path,
            scalar_args,
        });
    }

    /// Starts the wave block where the edges to the current position meet.
    pub(super) fn merge_arrivals(&mut self) {
        let mut arrivals =
            std::mem::take(&mut self.tables.control.arrivals[self.position as usize]);
        let entered = self.cfg.loop_headed_by(self.block);
        let func = self.func;
        let scalar_params: SmallVec<[Value; 8]> = func.blocks[self.block]
            .params
            .iter()
            .copied()
            .filter(|&p| self.is_scalar_param(p))
            .collect();

        if let ([only], None) = (&mut arrivals[..], entered)
            && only.from == self.wave_block()
            && self.out.blocks[only.from].edges.len() == 1
            && self.out.blocks[only.from].loop_depth == self.cfg.loop_depth(self.block)
            && scalar_params.is_empty()
        {
            self.out.blocks[only.from].edges.clear();
            self.tables.control.path = std::mem::take(&mut only.path);
        } else {
            let mut params = Operands::new();
            for param in scalar_params {
                params.push(self.new_reg_for(param));
                self.set_place(param, params[params.len() - 1]);
            }
            let mut merged = entered.map(|this| self.await_exits(this)).unwrap_or_default();
            let mut path = Path::default();
            for arrival in &arrivals {
                path.may_be_empty |= arrival.path.may_be_empty && entered.is_none();
                arrival.path.masks.iter().for_each(|&(at, mask)| path.set_mask(at, mask));
            }
            let differs =
                |&&(at, mask): &&(u32, Operand)| arrivals.iter().any(|a| a.path.mask(at) != mask);
            merged.extend(path.masks.iter().filter(differs).map(|&(at, _)| at));
            for &at in &merged {
                params.push(self.new_mask());
                path.set_mask(at, params[params.len() - 1]);
            }
            let to = self.start_wave_block();
            self.out.blocks[to].params = self.out.push_operands(&params);
            for arrival in &mut arrivals {
                arrival.scalar_args.extend(merged.iter().map(|&at| arrival.path.mask(at)));
                let args = self.out.push_operands(&arrival.scalar_args);
                self.out.blocks[arrival.from].edges[arrival.edge] = mir::Edge { to, args };
            }
            self.tables.control.path = path;
            if entered.is_some() {
                self.tables.control.headers.push((to, merged));
            }
        }
        arrivals.clear();
        self.tables.control.arrivals[self.position as usize] = arrivals;
    }
}
