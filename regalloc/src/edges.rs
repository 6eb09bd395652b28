//! The moves on the edges of both graphs.

use cranelift_entity::EntityRef;
use wavelift_isa::{Op, Reg};
use wavelift_mir::{Block, Edge, Inst, LaneBlock, Opcode, Operand, Span};

use crate::place::{File, Place};
use crate::rewrite::Rewriter;
use crate::trace::Side;
use crate::{Error, dwords_of};

/// Moves that go before a forward branch also run when it is not taken. Up to this many, that
/// costs no more than the jump back from a block of their own.
const MOST_HOISTED_MOVES: usize = 2;
/// Beyond this many edges, finding out whether moves need a mask would take quadratic time.
const MOST_EXAMINED_EDGES: usize = 4;

impl Rewriter<'_> {
    fn gather(&mut self, params: Span, args: Span) {
        let operands = &self.func.operands;
        for (&param, &arg) in operands[params.range()].iter().zip(&operands[args.range()]) {
            self.assign(param, arg);
        }
    }

    /// Whether the gathered moves leave alone all that another edge needs: its arguments, and
    /// whatever is in `file` at the position to which it leads.
    fn spares(&mut self, file: File, args: Span, position: u32) -> bool {
        let number = |place: Place| {
            place.reg(1).filter(|reg| reg.bank() == file.bank()).map(Reg::index).map(u32::from)
        };
        let mut needed = self.places.taken_at(file, position);
        let places = dwords_of(&self.func.operands[args.range()])
            .filter_map(|(arg, dword)| self.locate(arg, dword));
        places.filter_map(number).for_each(|number| needed.insert(number));
        self.copy.destinations().all(|to| number(to).is_some_and(|number| !needed.contains(number)))
    }

    pub fn lane_edge(&mut self, inst: &Inst, to: LaneBlock, when: bool) {
        let mask = self.func.sources(inst)[0];
        let args = Span { start: inst.operands.start + 1, end: inst.operands.end };
        self.gather(self.places.live.lane_params[to.index()], args);
        let first_step = self.out.trace.steps.len();
        let selective = mask != Operand::None && !self.copy.is_empty();
        let masked = selective && !self.spares_other_lanes(args);
        if masked {
            let mask = self.physical(mask);
            self.out.save_exec([Op::s_and_saveexec_b32, Op::s_and_saveexec_b64], mask);
            if !when {
                self.out.invert_exec();
            }
        }
        self.out.scc_is_live = false;
        self.copy.flush(&mut self.out);
        self.out.scc_is_live = true;
        if masked {
            self.out.restore_exec();
        }
        self.out.trace.add_edge(Side::Lanes, to.as_u32(), args, first_step, selective && !masked);
    }

    /// Whether the lanes that take the block's other edges can run the gathered moves too.
    fn spares_other_lanes(&mut self, own_args: Span) -> bool {
        let edges = self.places.live.edges_from(self.lane_block);
        edges.len() <= MOST_EXAMINED_EDGES
            && edges.into_iter().all(|index| {
                let edge = self.places.live.lane_edges[index];
                edge.args == own_args
                    || self.spares(File::Vgpr, edge.args, self.places.live.lanes.start(edge.to))
            })
    }

    /// Whether a block only has the moves of a forward branch around code that probably runs.
    fn is_detour(&self, block: Block) -> bool {
        let data = &self.func.blocks[block];
        let only_moves = matches!(
            self.func.insts[data.insts.range()],
            [Inst { opcode: Opcode::LaneEdge { .. }, .. }]
        );
        only_moves && matches!(data.edges[..], [Edge { to, .. }] if to.index() > block.index() + 1)
    }

    /// Writes the moves of a block's edges. The block's own instructions began at `start`.
    pub fn end_block(
        &mut self,
        block: Block,
        start: usize,
        branch: Option<&Inst>,
    ) -> Result<(), Error> {
        let list = if self.is_detour(block) {
            &mut self.layout.out_of_line
        } else {
            &mut self.layout.order
        };
        list.push(block.as_u32());
        let (mut taken, mut next) = (None, self.layout.nodes[block.index()].next);
        let end = match (&self.func.blocks[block].edges[..], branch.map(|inst| inst.opcode)) {
            ([], _) => self.out.insts.len(),
            ([only], _) => {
                self.gather(self.func.blocks[only.to].params, only.args);
                self.write_edge(only, false);
                next = Some(only.to.as_u32());
                self.out.insts.len()
            }
            ([first, second], Some(Opcode::Hardware(op))) => {
                self.gather(self.func.blocks[first.to].params, first.args);
                let is_near = first.to.index() <= block.index() + 1;
                let is_cheap = first.to <= block
                    || (self.copy.len() <= MOST_HOISTED_MOVES && op != Op::s_cbranch_execz);
                let hoist = is_cheap
                    && !self.copy.is_empty()
                    && self.spares(
                        File::Sgpr,
                        second.args,
                        self.places.live.wave.start(second.to.as_u32()),
                    );
                let mut end = self.out.insts.len();
                let to = if hoist {
                    self.write_edge(first, true);
                    end = self.out.insts.len();
                    first.to.as_u32()
                } else {
                    self.split_edge(first, is_near)
                };
                taken = Some((op, to));
                self.gather(self.func.blocks[second.to].params, second.args);
                next = Some(self.split_edge(second, true));
                end
            }
            _ => return Err(Error::Internal(format!("{block} does not end in a branch"))),
        };
        let node = &mut self.layout.nodes[block.index()];
        (node.body, node.branch, node.next) = (start..end, taken, next);
        node.loc = Some(branch.map_or(self.out.loc, |inst| inst.loc));
        Ok(())
    }

    fn write_edge(&mut self, edge: &Edge, before_branch: bool) {
        let first_step = self.out.trace.steps.len();
        self.copy.flush(&mut self.out);
        self.out.trace.add_edge(Side::Wave, edge.to.as_u32(), edge.args, first_step, before_branch);
    }

    /// Gives the gathered moves a node of their own, if there are any, and says where to branch.
    fn split_edge(&mut self, edge: &Edge, in_line: bool) -> u32 {
        let start = self.out.insts.len();
        self.write_edge(edge, false);
        if start == self.out.insts.len() {
            return edge.to.as_u32();
        }
        let node = self.layout.add(start..self.out.insts.len(), Some(edge.to.as_u32()));
        if in_line { &mut self.layout.order } else { &mut self.layout.out_of_line }.push(node);
        node
    }
}
