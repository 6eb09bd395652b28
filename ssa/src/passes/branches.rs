//! Replaces cheap branches with selects, joins chains of conditions, and merges blocks.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::rewrite::Rewriter;
use crate::{Block, Cfg, Edge, Effect, Exit, Function, Home, Op, Ty, Uniformity, Value};

/// What a divergent branch spends on masks for each arm, in instructions.
const MASKING_COST: u32 = 3;
/// The most instructions of an arm that are run when no lane may need them.
const MAX_DIVERGENT_ARM: u32 = 8;
/// A uniform branch costs one instruction, so little is worth running in its place.
const MAX_UNIFORM_COST: u32 = 3;
/// The most instructions run early to join a second condition to a first.
const MAX_CONDITION_COST: u32 = 5;
/// Longer blocks are never run early.
const MAX_ARM_NODES: usize = 24;

/// What changed.
#[derive(Clone, Copy, Default)]
pub(super) struct Outcome {
    pub removed_block: bool,
    pub removed_branch: bool,
}

#[derive(Default)]
pub(super) struct Branches {
    pred_counts: SecondaryMap<Block, usize>,
}

struct Editor<'a> {
    func: &'a mut Function,
    cfg: &'a Cfg,
    uniformity: &'a Uniformity,
    rewriter: &'a mut Rewriter,
    pred_counts: &'a mut SecondaryMap<Block, usize>,
    /// Conditions from here on were made by this pass, and diverge.
    first_new: Value,
    outcome: Outcome,
}

impl Branches {
    pub fn run(
        &mut self,
        func: &mut Function,
        cfg: &Cfg,
        uniformity: &Uniformity,
        rewriter: &mut Rewriter,
    ) -> Outcome {
        let pred_counts = &mut self.pred_counts;
        cfg.order().iter().for_each(|&block| pred_counts[block] = cfg.preds(block).len());
        let first_new = func.nodes.next_key();
        let mut editor = Editor {
            func,
            cfg,
            uniformity,
            rewriter,
            pred_counts,
            first_new,
            outcome: Outcome::default(),
        };
        // Inner branches come first. Only short blocks merge now, so that no node moves often.
        for &block in cfg.order().iter().rev() {
            (0..editor.func.blocks[block].exit.edges().len())
                .for_each(|side| editor.bypass_empty(block, side));
            while editor.merge_successor(block, MAX_ARM_NODES)
                || editor.convert(block)
                || editor.join_conditions(block)
            {}
        }
        for &block in cfg.order() {
            while editor.merge_successor(block, usize::MAX) {}
        }
        editor.outcome
    }
}

impl Editor<'_> {
    fn merge_successor(&mut self, block: Block, max_nodes: usize) -> bool {
        let Exit::Jump(edge) = &self.func.blocks[block].exit else {
            return false;
        };
        let next = edge.to;
        if self.pred_counts[next] != 1 || self.func.blocks[next].nodes.len() > max_nodes {
            return false;
        }
        let args = edge.args.clone();
        for (param, arg) in std::mem::take(&mut self.func.blocks[next].params).into_iter().zip(args)
        {
            // Taking the whole of a value is a copy, which the next simplification removes.
            self.func.rewrite(param, Op::Extract, &[arg], 0);
            self.func.nodes[param].block = block;
            self.func.blocks[block].nodes.push(param);
            self.rewriter.touch(param);
            self.outcome.removed_branch = true;
        }
        self.func.blocks[block].exit = self.absorb(block, next);
        true
    }

    /// Sends an edge past a block that only jumps on. That spares an arm or a join its masks.
    fn bypass_empty(&mut self, block: Block, side: usize) {
        let edges = self.func.blocks[block].exit.edges();
        let (edge, empty) = (&edges[side], &self.func.blocks[edges[side].to]);
        let Exit::Jump(onward) = &empty.exit else {
            return;
        };
        let is_only_way = self.pred_counts[edge.to] == 1;
        let stays_normal = match self.cfg.loop_headed_by(onward.to) {
            Some(this) => {
                is_only_way
                    && self.cfg.loop_of(block) == Some(this)
                    && self.cfg.loop_of(edge.to) == Some(this)
            }
            None => self.cfg.loop_headed_by(edge.to).is_none(),
        };
        // With several ways in, the next block cannot be using the empty one's parameters.
        let is_possible = empty.nodes.is_empty()
            && stays_normal
            && self.pred_counts[onward.to] > 1
            && edges.iter().all(|edge| edge.to != onward.to);
        if !is_possible || !is_only_way && onward.args.len() > edge.args.len() + MAX_ARM_NODES {
            return;
        }
        let passed = |&arg: &Value| match &self.func[arg] {
            node if node.op == Op::Param && node.block == edge.to => edge.args[node.imm as usize],
            _ => arg,
        };
        let direct = Edge { to: onward.to, args: onward.args.iter().map(passed).collect() };
        let bypassed = edge.to;
        self.pred_counts[direct.to] += usize::from(!is_only_way);
        self.pred_counts[bypassed] -= 1;
        self.func.blocks[block].exit.edges_mut()[side] = direct;
        if is_only_way {
            self.absorb(block, bypassed);
        }
        self.outcome.removed_block = true;
    }

    /// Moves the nodes of `from`, which nothing will lead to, and returns its exit.
    fn absorb(&mut self, block: Block, from: Block) -> Exit {
        for index in 0..self.func.blocks[from].nodes.len() {
            let value = self.func.blocks[from].nodes[index];
            self.func.nodes[value].block = block;
            self.func.blocks[block].nodes.push(value);
        }
        self.func.blocks[from].nodes.clear();
        self.outcome.removed_block = true;
        std::mem::replace(&mut self.func.blocks[from].exit, Exit::Return(SmallVec::new()))
    }

    fn diverges(&self, condition: Value) -> bool {
        condition >= self.first_new || self.uniformity.home(condition) == Home::Divergent
    }

    /// What running `arm` as part of `block` would cost, if it can be.
    fn speculation_cost(&self, block: Block, arm: Block) -> Option<u32> {
        let data = &self.func.blocks[arm];
        let is_candidate = self.pred_counts[arm] == 1
            && data.params.is_empty()
            && data.nodes.len() <= MAX_ARM_NODES
            && self.cfg.loop_of(arm) == self.cfg.loop_of(block);
        is_candidate.then(|| data.nodes.iter().map(|&value| cost(self.func, value)).sum())?
    }

    /// The selects that choosing between two edges' arguments takes.
    fn select_cost(&self, a: &Edge, b: &Edge) -> Option<u32> {
        let differing = a.args.iter().zip(&b.args).filter(|(a, b)| a != b);
        let dwords = differing.map(|(&arg, _)| self.func[arg].ty.dwords());
        (a.to == b.to)
            .then(|| dwords.map(|dwords| (dwords <= 2).then_some(u32::from(dwords.max(1)))).sum())?
    }

    fn convert(&mut self, block: Block) -> bool {
        let Exit::Branch(condition, edges) = &self.func.blocks[block].exit else {
            return false;
        };
        let condition = *condition;
        let through = |edge: &Edge| match &self.func.blocks[edge.to].exit {
            Exit::Jump(onward) => Some((self.speculation_cost(block, edge.to)?, onward)),
            _ => None,
        };
        let arms = [through(&edges[0]), through(&edges[1])];
        let [then, otherwise] = [0, 1].map(|side| arms[side].map_or(&edges[side], |arm| arm.1));
        let Some(selects) = self.select_cost(then, otherwise) else {
            return false;
        };
        let costs = arms.map(|arm| arm.map_or(0, |arm| arm.0));
        let is_cheap = if self.diverges(condition) {
            let masked_arms = costs.iter().filter(|&&cost| cost != 0).count().max(1) as u32;
            costs[0].max(costs[1]) <= MAX_DIVERGENT_ARM && selects <= masked_arms * MASKING_COST + 1
        } else {
            costs[0] + costs[1] + selects <= MAX_UNIFORM_COST
        };
        if !is_cheap {
            return false;
        }
        let (then, otherwise) = (then.clone(), otherwise.clone());
        let absorbed = [0, 1].map(|side| arms[side].map(|_| edges[side].to));
        for arm in absorbed.into_iter().flatten() {
            self.absorb(block, arm);
        }
        self.func.blocks[block].exit =
            Exit::Jump(self.select_edge(block, condition, then, &otherwise));
        true
    }

    /// Turns `if a { if b { x } else { y } } else { y }` into `if a && b { x } else { y }`.
    fn join_conditions(&mut self, block: Block) -> bool {
        let Exit::Branch(first, outer) = &self.func.blocks[block].exit else {
            return false;
        };
        let candidate =
            [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter().find_map(|(side, inner_side)| {
                let Exit::Branch(second, inner) = &self.func.blocks[outer[side].to].exit else {
                    return None;
                };
                let selects = self.select_cost(&outer[1 - side], &inner[1 - inner_side])?;
                let is_cheap = selects < MASKING_COST
                    && self.speculation_cost(block, outer[side].to)? <= MAX_CONDITION_COST;
                (is_cheap && self.diverges(*first) && self.diverges(*second))
                    .then(|| (side, inner_side, *second, inner.clone()))
            });
        let Some((side, inner_side, second, inner)) = candidate else {
            return false;
        };
        let (first, outer) = (*first, outer.clone());
        self.absorb(block, outer[side].to);
        let [first, second] =
            [(first, side), (second, inner_side)].map(|(condition, side)| match side {
                0 => condition,
                _ => self.append(block, Op::Not, Ty::BOOL, &[condition]),
            });
        let both = self.append(block, Op::And, Ty::BOOL, &[first, second]);
        let shared =
            self.select_edge(block, first, inner[1 - inner_side].clone(), &outer[1 - side]);
        self.func.blocks[block].exit = Exit::Branch(both, [inner[inner_side].clone(), shared]);
        true
    }

    /// One edge in the place of two that lead to the same block.
    fn select_edge(
        &mut self,
        block: Block,
        condition: Value,
        mut then: Edge,
        otherwise: &Edge,
    ) -> Edge {
        for (arg, &other) in then.args.iter_mut().zip(&otherwise.args).filter(|(a, b)| *a != *b) {
            *arg = self.append(block, Op::Select, self.func[other].ty, &[condition, *arg, other]);
        }
        self.pred_counts[then.to] -= 1;
        self.outcome = Outcome { removed_block: true, removed_branch: true };
        then
    }

    fn append(&mut self, block: Block, op: Op, ty: Ty, args: &[Value]) -> Value {
        let loc = self.func[args[0]].loc;
        let value = self.func.new_node(op, ty, args, 0, block, loc);
        self.func.blocks[block].nodes.push(value);
        self.rewriter.touch(value);
        value
    }
}

/// About how many instructions a node takes, if it may be run speculatively.
fn cost(func: &Function, value: Value) -> Option<u32> {
    let node = &func[value];
    (func.effect(value) == Effect::Pure).then_some(match node.op {
        Op::Pack | Op::Extract | Op::Fneg | Op::Fabs => 0,
        Op::WriteIndexed | Op::ReadIndexed => 4,
        Op::Machine | Op::Imul | Op::Umulhi | Op::Smulhi => 2,
        _ => node.ty.dwords().max(1).into(),
    })
}
