//! Branches: the lanes' graph, and EXEC.
//!
//! The wave follows the plan of [`wavelift_ssa::Uniformity`]: it runs the blocks in order, and
//! never passes one where lanes may wait.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use wavelift_isa::Op::*;
use wavelift_mir::{self as mir, Bank, LaneBlock, Opcode, Operand};
use wavelift_ssa::{Block, Edge, Effect, Exit, Home, Loop, Op, Space, Ty, Value};

use super::Selection;
use super::conditions::{AND, AND_NOT, MOVE, MaskOp, OR};
use super::emitter::Operands;
use super::joins::Join;
use super::wave_graph::{Arrival, NO_LANES, Path};

/// A block of at most this many cheap nodes runs with EXEC at zero, rather than pay for a branch.
const UNSKIPPED_NODES: usize = 5;

const AND_SAVING: MaskOp = [s_and_saveexec_b32, s_and_saveexec_b64];
const AND_NOT_SAVING: MaskOp = [s_and_not0_saveexec_b32, s_and_not0_saveexec_b64];

/// The arguments of an edge, ready to be passed.
#[derive(Default)]
struct Arguments {
    scalar: Operands,
    /// After a place for the mask.
    vector: Operands,
}

#[derive(Default)]
pub(super) struct Control {
    pub(super) path: Path,
    /// By position.
    pub(super) arrivals: Vec<Vec<Arrival>>,
    /// The positions of the blocks ahead where lanes may wait, the nearest last.
    waiting: Vec<u32>,
    /// EXEC at the end of each block that saves it, and whether that may be zero.
    saved_exec: SecondaryMap<Block, Option<(Operand, bool)>>,
    /// For each open loop, its first block and the masks among that block's parameters.
    pub(super) headers: Vec<(mir::Block, SmallVec<[u32; 4]>)>,
}

impl Selection<'_> {
    pub(super) fn begin_control_flow(&mut self) {
        let (control, blocks) = (&mut self.tables.control, self.cfg.order().len());
        control.path = Path::default();
        control.arrivals.resize_with(blocks.max(control.arrivals.len()), Vec::new);
        control.waiting.clear();
        control.saved_exec.clear();
        control.headers.clear();
        self.out.lane_blocks = blocks as u32;
        self.start_wave_block();
    }

    fn wait_at(&mut self, position: u32) {
        let waiting = &mut self.tables.control.waiting;
        if let Err(index) = waiting.binary_search_by(|other| position.cmp(other)) {
            waiting.insert(index, position);
        }
    }

    /// Where the wave goes if EXEC is zero. It cannot be if no lanes wait, nor if none wait within
    /// a loop that they all leave together.
    fn next_if_empty(&self) -> Option<u32> {
        let control = &self.tables.control;
        let uniform_loop =
            self.cfg.loop_of(self.block).filter(|&this| !self.uniformity.is_divergent(this));
        let end = uniform_loop.map_or(u32::MAX, |this| self.cfg[this].end);
        control.waiting.last().copied().filter(|&next| control.path.may_be_empty && next < end)
    }

    pub(super) fn is_scalar_param(&self, param: Value) -> bool {
        self.func[param].ty == Ty::BOOL || self.uniformity.home(param) == Home::Scalar
    }

    pub(super) fn enter_block(&mut self) {
        let (block, position) = (self.block, self.position);
        self.tables.control.waiting.pop_if(|&mut nearest| nearest == position);
        self.merge_arrivals();
        let path = &mut self.tables.control.path;
        let lanes = match self.tables.joins.at[block] {
            Join::Direct | Join::End => None,
            Join::Restore(start) => self.tables.control.saved_exec[start],
            Join::Collect => {
                let lanes = path.mask(position);
                path.masks.retain(|&mut (at, _)| at != position);
                Some((lanes, true))
            }
        };
        if let Some((lanes, may_be_empty)) = lanes {
            path.may_be_empty = may_be_empty;
            self.mask_op_into(MOVE, self.exec(), &[lanes]);
        }
        if let Some(next) = self.next_if_empty().filter(|_| self.needs_lanes()) {
            self.emit_plain(s_cbranch_execz, &[]);
            self.go_to(next, Operands::new());
            self.fall_through();
            self.tables.control.path.may_be_empty = false;
        }
        let mut params = Operands::new();
        for (index, &param) in self.func.blocks[block].params.iter().enumerate() {
            if !self.is_scalar_param(param) {
                let reg = self.new_reg(self.param_bank(block, index), self.func[param].ty.dwords());
                self.set_place(param, reg);
                params.push(reg);
            }
        }
        self.scc = None;
        self.pseudo(Opcode::LaneStart(LaneBlock::from_u32(position)), &params, &[]);
    }

    /// Whether to branch around the block when no lane runs it. Scalar instructions ignore EXEC,
    /// so that is a must for their side effects, their loads and their branches.
    fn needs_lanes(&self) -> bool {
        let data = &self.func.blocks[self.block];
        let leaves_cheaply = match &data.exit {
            Exit::Jump(edge) => self.loop_entered_by(edge).is_none(),
            Exit::Branch(condition, edges) => {
                self.home(*condition) == Home::Divergent
                    && edges.iter().any(|edge| self.goes_back(edge))
            }
            Exit::Return(_) => true,
        };
        !leaves_cheaply
            || data.nodes.len() > UNSKIPPED_NODES
            || data.nodes.iter().any(|&node| !self.is_cheap_when_empty(node))
    }

    fn is_cheap_when_empty(&self, value: Value) -> bool {
        let node = &self.func[value];
        match node.op {
            Op::Store => node.access().space == Space::Lds && node.access().is_plain(),
            _ => self.func.effect(value) == Effect::Pure,
        }
    }

    fn goes_back(&self, edge: &Edge) -> bool {
        self.cfg.position(edge.to) <= self.position
    }

    fn loop_entered_by(&self, edge: &Edge) -> Option<Loop> {
        self.cfg.loop_headed_by(edge.to).filter(|_| !self.goes_back(edge))
    }

    /// Lanes may wait at a divergent loop's exits from its start on. Gives those that collect them.
    pub(super) fn await_exits(&mut self, this: Loop) -> SmallVec<[u32; 4]> {
        let (func, cfg) = (self.func, self.cfg);
        let mut collecting = SmallVec::new();
        let blocks = if self.uniformity.is_divergent(this) { cfg.loop_blocks(this) } else { &[] };
        for edge in blocks.iter().flat_map(|&block| func.blocks[block].exit.edges()) {
            if !cfg.loop_contains(this, edge.to) {
                self.wait_at(cfg.position(edge.to));
                if self.tables.joins.at[edge.to] == Join::Collect {
                    collecting.push(cfg.position(edge.to));
                }
            }
        }
        collecting.sort_unstable();
        collecting.dedup();
        collecting
    }

    pub(super) fn leave_block(&mut self) {
        match &self.func.blocks[self.block].exit {
            Exit::Return(values) => self.return_from_function(values),
            Exit::Jump(edge) => {
                let arguments = self.arguments(edge);
                if let Some(entered) = self.loop_entered_by(edge) {
                    self.open_loop(self.cfg[entered].end);
                }
                self.save_exec();
                self.follow(edge, arguments);
            }
            Exit::Branch(condition, edges) => {
                let arguments = [self.arguments(&edges[0]), self.arguments(&edges[1])];
                if !self.func[*condition].is_floating() {
                    self.loc = self.func[*condition].loc;
                }
                if self.home(*condition) == Home::Divergent {
                    self.split_lanes(*condition, edges, arguments);
                } else {
                    self.branch(*condition, edges, arguments);
                }
            }
        }
        if self.cfg.loop_of(self.block).is_some_and(|this| self.cfg[this].latch == self.block) {
            self.tables.control.headers.pop();
            self.close_loop();
        }
    }

    fn arguments(&mut self, edge: &Edge) -> Arguments {
        let mut arguments = Arguments::default();
        arguments.vector.push(Operand::None);
        for (index, (&param, &arg)) in
            self.func.blocks[edge.to].params.iter().zip(&edge.args).enumerate()
        {
            let is_scalar = self.is_scalar_param(param);
            let place = match self.func.constant(arg) {
                Some(bits) if self.func[arg].ty == Ty::B64 => {
                    let halves = [bits as u32, (bits >> 32) as u32].map(Operand::Literal);
                    self.pack(if is_scalar { Bank::Scalar } else { Bank::Vector }, &halves)
                }
                _ => self.place(arg),
            };
            let place = self.virtual_or_constant(place);
            if is_scalar {
                arguments.scalar.push(place);
            } else {
                let bank = self.param_bank(edge.to, index);
                arguments.vector.push(self.edge_source(bank, place));
            }
        }
        arguments
    }

    /// Makes the register for EXEC, if a later block restores it to what it is now.
    fn register_for_saved_exec(&mut self) -> Option<Operand> {
        let saved = self.tables.joins.saves_exec[self.block].then(|| self.new_mask())?;
        let control = &mut self.tables.control;
        control.saved_exec[self.block] = Some((saved, control.path.may_be_empty));
        Some(saved)
    }

    fn save_exec(&mut self) {
        if let Some(saved) = self.register_for_saved_exec() {
            self.mask_op_into(MOVE, saved, &[self.exec()]);
        }
    }

    /// The edge that leads to the next block comes last, so that it needs no branch.
    fn branch(&mut self, condition: Value, edges: &[Edge; 2], mut arguments: [Arguments; 2]) {
        self.save_exec();
        let near = usize::from(self.cfg.position(edges[1].to) == self.position + 1);
        let scc_on_first = self.test(condition);
        self.emit_plain(
            if scc_on_first == (near == 1) { s_cbranch_scc1 } else { s_cbranch_scc0 },
            &[],
        );
        let (from, path) = (self.wave_block(), self.tables.control.path.clone());
        for side in [1 - near, near] {
            let to = self.start_wave_block();
            self.out.blocks[to].loop_depth =
                self.cfg.loop_depth(self.block).min(self.cfg.loop_depth(edges[side].to));
            self.add_edge(from, to, &[]);
            self.tables.control.path.clone_from(&path);
            self.follow(&edges[side], std::mem::take(&mut arguments[side]));
        }
    }

    /// The lanes bound for the later block wait, and the wave goes on with the others.
    fn split_lanes(&mut self, condition: Value, edges: &[Edge; 2], mut arguments: [Arguments; 2]) {
        let far = usize::from(self.cfg.position(edges[1].to) > self.cfg.position(edges[0].to));
        let (waits_at, far_on_true) = (edges[far].to, far == 0);
        let collects = self.tables.joins.at[waits_at] == Join::Collect;
        let (mask, when_true) = self.branch_mask(condition, far_on_true == collects);
        let mask = self.copy_to(Bank::Mask, mask, self.target.lane_mask_dwords());
        let when = when_true == far_on_true;

        arguments[far].vector[0] = mask;
        let to = LaneBlock::from_u32(self.cfg.position(waits_at));
        self.pseudo(Opcode::LaneEdge { to, when }, &[], &arguments[far].vector);
        self.wait_at(to.as_u32());
        if collects {
            let lanes = self.active_lanes(mask, when);
            self.collect(to.as_u32(), lanes);
        }

        let (narrow, saving) = if when { (AND_NOT, AND_NOT_SAVING) } else { (AND, AND_SAVING) };
        if self.target.supports(self.at_wave_size(saving))
            && let Some(saved) = self.register_for_saved_exec()
        {
            self.mask_op_into(saving, saved, &[mask]);
        } else {
            self.save_exec();
            self.mask_op_into(narrow, self.exec(), &[self.exec(), mask]);
        }
        self.tables.control.path.may_be_empty = true;
        self.follow(&edges[1 - far], std::mem::take(&mut arguments[1 - far]));
    }

    fn collect(&mut self, position: u32, lanes: Operand) {
        let mask = match self.tables.control.path.mask(position) {
            NO_LANES if lanes.reg().is_some() => lanes,
            NO_LANES => self.mask_op(MOVE, &[lanes]),
            earlier => self.mask_op(OR, &[earlier, lanes]),
        };
        self.tables.control.path.set_mask(position, mask);
    }

    /// Sends all the active lanes along an edge.
    fn follow(&mut self, edge: &Edge, mut arguments: Arguments) {
        let position = self.cfg.position(edge.to);
        self.pseudo(
            Opcode::LaneEdge { to: LaneBlock::from_u32(position), when: true },
            &[],
            &arguments.vector,
        );
        if self.goes_back(edge) {
            let control = &self.tables.control;
            let Some((header, masks)) = control.headers.last() else {
                return;
            };
            arguments.scalar.extend(masks.iter().map(|&at| control.path.mask(at)));
            self.add_edge(self.wave_block(), *header, &arguments.scalar);
            if let Some(next) = self.next_if_empty() {
                self.emit_plain(s_cbranch_execnz, &[]);
                self.go_to(next, Operands::new());
            }
            return;
        }
        if self.tables.joins.at[edge.to] == Join::Collect {
            self.collect(position, self.exec());
        }
        match self.tables.control.waiting.last() {
            Some(&nearest) if nearest < position => {
                self.wait_at(position);
                self.go_to(nearest, Operands::new());
            }
            _ => self.go_to(position, arguments.scalar),
        }
    }
}
