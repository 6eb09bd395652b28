//! Unrolls loops that count: short ones fully, and others by a factor.

use cranelift_entity::SecondaryMap;
use wavelift_isa::Target;

use super::clone::Cloner;
use super::induction::{Guard, Induction, is_invariant};
use super::rewrite::Rewriter;
use super::trip_count::{count_repeats, only_exit};
use crate::{
    Block, Builder, Cfg, Edge, Effect, Exit, Function, IntCond, Loop, Op, Space, Ty, Value,
};

/// The most instructions that a loop may unroll to.
const MAX_SIZE: usize = 320;
/// The same if its counter indexes LDS, where constant offsets let accesses pair up.
const MAX_SIZE_WITH_LDS: usize = 640;
/// The same if its counter indexes the stack, which constant indices move into registers.
const MAX_SIZE_WITH_STACK: usize = 4000;
/// The most instructions in an iteration of a loop that is unrolled in part.
const MAX_PARTIAL_SIZE: usize = 160;
/// How many iterations go at once where the trip count is a variable, and the most instructions and
/// blocks of each.
const RUN_TIME_FACTOR: usize = 4;
const MAX_RUN_TIME_SIZE: usize = 10;
const MAX_RUN_TIME_BLOCKS: usize = 4;
/// Unrolling copies at most this many nodes, or as many as the function has if that is more.
const BUDGET: usize = 16_000;
/// Loops of more blocks than this are not looked at.
const MAX_BLOCKS: usize = 256;

/// What a value becomes in an unrolled loop.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Fate {
    #[default]
    Stays,
    Constant,
    /// Something plus a constant, which an access's offset can take.
    Offset,
}

/// One iteration of a loop.
struct Size {
    nodes: usize,
    /// Those that unrolling does not fold away.
    instructions: usize,
    limit: usize,
    /// It has an inner loop, and whether each such loop starts from this one's counter.
    inner_loops_follow: Option<bool>,
}

#[derive(Default)]
pub(super) struct Unroll {
    budget: usize,
    fates: SecondaryMap<Value, Fate>,
    holds_unrolled: SecondaryMap<Loop, bool>,
}

impl Unroll {
    /// Starts on a function.
    pub fn reset(&mut self, func: &Function) {
        self.budget = func.nodes.len().max(BUDGET);
    }

    /// Removes one level of each nest. Returns whether it unrolled any loop.
    pub fn fully(
        &mut self,
        func: &mut Function,
        cfg: &Cfg,
        cloner: &mut Cloner,
        rewriter: &mut Rewriter,
    ) -> bool {
        self.each(func, cfg, |this, func, of, exiting, repeats, size| {
            let trips =
                repeats + usize::from(exiting != cfg[of].header || exiting == cfg[of].latch);
            let is_worth =
                size.inner_loops_follow != Some(false) && size.instructions * trips <= size.limit;
            if !is_worth || !this.spend(size.nodes * repeats) {
                return false;
            }
            let stays = copy_before(func, cfg, cloner, rewriter, of, exiting, repeats).1;
            func.blocks[exiting].exit =
                Exit::Jump(func.blocks[exiting].exit.edges()[1 - stays].clone());
            true
        })
    }

    /// Repeats the bodies of small loops that test at their bottom, by a factor of the trip count.
    pub fn partly(
        &mut self,
        func: &mut Function,
        cfg: &Cfg,
        cloner: &mut Cloner,
        rewriter: &mut Rewriter,
    ) -> bool {
        self.each(func, cfg, |this, func, of, exiting, repeats, size| {
            let fits = |&factor: &usize| {
                (repeats + 1) % factor == 0 && factor * size.instructions <= MAX_PARTIAL_SIZE
            };
            let is_simple = exiting == cfg[of].latch && size.inner_loops_follow.is_none();
            let Some(factor) = [8, 4, 3, 2].into_iter().find(fits).filter(|_| is_simple) else {
                return false;
            };
            if !this.spend(size.nodes * factor) {
                return false;
            }
            let (first, stays) = copy_before(func, cfg, cloner, rewriter, of, exiting, factor - 1);
            func.blocks[exiting].exit.edges_mut()[stays].to = first;
            true
        })
    }

    /// Puts a loop that does several iterations at once before each small one that indexes LDS by a
    /// counter with a variable bound. Its accesses can pair up, and the original does the rest.
    pub fn at_run_time(
        &mut self,
        func: &mut Function,
        target: Target,
        cfg: &Cfg,
        cloner: &mut Cloner,
        rewriter: &mut Rewriter,
    ) -> bool {
        let mut any = false;
        for of in cfg.loops().filter(|&of| cfg.loop_blocks(of).len() <= MAX_RUN_TIME_BLOCKS) {
            let is_plain = |&value: &Value| match func[value].op {
                Op::Load | Op::Store => func[value].access().is_plain(),
                _ => func.effect(value) == Effect::Pure,
            };
            let mut nodes = cfg.loop_blocks(of).iter().flat_map(|&block| &func.blocks[block].nodes);
            if nodes.clone().nth(2 * MAX_RUN_TIME_SIZE).is_some() || !nodes.all(is_plain) {
                continue;
            }
            let Some((counter, guard)) = counts_up_by_one(func, cfg, of) else {
                continue;
            };
            let size = self.measure(func, cfg, of, Some(counter.param));
            if size.limit == MAX_SIZE_WITH_LDS
                && size.inner_loops_follow.is_none()
                && size.instructions <= MAX_RUN_TIME_SIZE
                && self.spend(size.nodes * RUN_TIME_FACTOR)
            {
                add_fast_loop(
                    &mut Builder::for_sweep(func, target, cfg),
                    cfg,
                    cloner,
                    rewriter,
                    of,
                    counter,
                    guard,
                );
                any = true;
            }
        }
        any
    }

    fn spend(&mut self, nodes: usize) -> bool {
        self.budget.checked_sub(nodes).map(|left| self.budget = left).is_some()
    }

    /// Offers each counted loop to `unroll`, unless it has taken one inside it.
    fn each(
        &mut self,
        func: &mut Function,
        cfg: &Cfg,
        mut unroll: impl FnMut(&mut Self, &mut Function, Loop, Block, usize, Size) -> bool,
    ) -> bool {
        self.holds_unrolled.clear();
        let mut any = false;
        for of in cfg.loops() {
            if !self.holds_unrolled[of]
                && cfg.loop_blocks(of).len() <= MAX_BLOCKS
                && let Some(exiting) = only_exit(func, cfg, of)
                && let Some(repeats) = count_repeats(func, cfg, of, exiting)
            {
                let size = self.measure(func, cfg, of, None);
                self.holds_unrolled[of] = unroll(self, func, of, exiting, repeats, size);
            }
            any |= self.holds_unrolled[of];
            if let Some(parent) = cfg[of].parent {
                self.holds_unrolled[parent] |= self.holds_unrolled[of];
            }
        }
        any
    }

    /// Follows the parameters that count from a constant, and `counter`.
    fn measure(&mut self, func: &Function, cfg: &Cfg, of: Loop, counter: Option<Value>) -> Size {
        let header = cfg[of].header;
        let mut size =
            Size { nodes: 0, instructions: 1, limit: MAX_SIZE, inner_loops_follow: None };
        let [starts, nexts] =
            [cfg[of].preheader, cfg[of].latch].map(|pred| &func.edge(pred, header).args);
        for (index, &param) in func.blocks[header].params.iter().enumerate() {
            let is_simple = |&arg: &Value| arg == param || func[arg].op == Op::Const;
            let counts = func[starts[index]].op == Op::Const
                && func[nexts[index]].op != Op::Param
                && func.args(nexts[index]).iter().all(is_simple);
            self.fates[param] =
                if counts || counter == Some(param) { Fate::Constant } else { Fate::Stays };
        }
        for &block in cfg.loop_blocks(of) {
            let data = &func.blocks[block];
            size.nodes += 1 + data.params.len() + data.nodes.len();
            data.nodes.iter().for_each(|&value| self.count(func, value, &mut size));
            if let Some(inner) = cfg.loop_headed_by(block).filter(|&inner| inner != of) {
                let test = only_exit(func, cfg, inner)
                    .and_then(|exiting| func.blocks[exiting].exit.uses().next());
                let mut inputs = func
                    .edge(cfg[inner].preheader, block)
                    .args
                    .iter()
                    .chain(test.map_or(&[][..], |test| func.args(test)));
                let follows = inputs.any(|&input| self.fates[input] == Fate::Constant);
                *size.inner_loops_follow.get_or_insert(true) &= follows;
                size.instructions = (size.instructions * 2).min(2 * MAX_SIZE_WITH_STACK);
            }
        }
        for data in cfg.loop_blocks(of).iter().map(|&block| &func.blocks[block]) {
            data.params
                .iter()
                .chain(&data.nodes)
                .for_each(|&value| self.fates[value] = Fate::Stays);
        }
        size
    }

    fn count(&mut self, func: &Function, value: Value, size: &mut Size) {
        let (node, args) = (&func[value], func.args(value));
        let follows_counter = args.iter().any(|&arg| self.fates[arg] != Fate::Stays);
        let is_constant =
            |&arg: &Value| self.fates[arg] == Fate::Constant || func[arg].op == Op::Const;
        if follows_counter && func.effect(value) == Effect::Pure && args.iter().all(is_constant) {
            self.fates[value] = Fate::Constant;
            return;
        }
        let indexed_space = (node.op.is_access() && self.fates[args[0]] != Fate::Stays)
            .then(|| node.access().space);
        match (node.op, indexed_space) {
            (_, Some(Space::Private)) => size.limit = MAX_SIZE_WITH_STACK,
            (_, Some(Space::Lds)) => {
                size.limit = size.limit.max(MAX_SIZE_WITH_LDS);
                size.instructions += 1;
            }
            (Op::Iadd | Op::Isub | Op::Shl | Op::Imul, _) if follows_counter => {
                size.instructions += usize::from(!args.iter().any(is_constant));
                self.fates[value] = Fate::Offset;
            }
            (Op::Pack | Op::Extract | Op::StackAddress, _) => {}
            (Op::Call, _) => size.instructions += 16,
            _ => size.instructions += 1,
        }
    }
}

/// Puts copies without the exit before the loop's own blocks, so whatever follows the loop goes on
/// using the same values. Returns the first copy, and which edge of `exiting` stays in the loop.
fn copy_before(
    func: &mut Function,
    cfg: &Cfg,
    cloner: &mut Cloner,
    rewriter: &mut Rewriter,
    of: Loop,
    exiting: Block,
    copies: usize,
) -> (Block, usize) {
    let (header, blocks) = (cfg[of].header, cfg.loop_blocks(of));
    let branch = func.blocks[exiting].exit.clone();
    let stays = usize::from(!cfg.loop_contains(of, branch.edges()[0].to));
    func.blocks[exiting].exit = Exit::Jump(branch.edges()[stays].clone());
    let (first, mut previous) = (func.blocks.next_key(), cfg[of].preheader);
    for _ in 0..copies {
        let copy = cloner.copy(func, rewriter, blocks);
        func.edge_mut(previous, header).to = copy;
        previous = Block::from_u32(copy.as_u32() + blocks.len() as u32 - 1);
    }
    func.blocks[exiting].exit = branch;
    (first, stays)
}

/// The counter of a loop that leaves only from its latch, on reaching a variable bound.
fn counts_up_by_one(func: &Function, cfg: &Cfg, of: Loop) -> Option<(Induction, Guard)> {
    let latch = only_exit(func, cfg, of).filter(|&exiting| exiting == cfg[of].latch)?;
    (0..func.blocks[cfg[of].header].params.len()).find_map(|index| {
        let counter = Induction::find(func, cfg, of, index)
            .filter(|counter| func.constant(counter.step) == Some(1))?;
        let guard = counter.guards(func, cfg, of).find(|guard| guard.block == latch)?;
        let goes_up = matches!(guard.condition.unsigned(), IntCond::Ult | IntCond::Ule);
        let is_variable =
            func.constant(guard.bound).is_none() && is_invariant(func, cfg, of, guard.bound);
        (goes_up && guard.tests_next && is_variable).then_some((counter, guard))
    })
}

/// The new loop always leaves the old one an iteration, so what follows uses the same values.
fn add_fast_loop(
    b: &mut Builder,
    cfg: &Cfg,
    cloner: &mut Cloner,
    rewriter: &mut Rewriter,
    of: Loop,
    counter: Induction,
    guard: Guard,
) {
    let (preheader, header) = (cfg[of].preheader, cfg[of].header);
    let to_old = b.func.edge(preheader, header).clone();
    let (first, _) = copy_before(b.func, cfg, cloner, rewriter, of, cfg[of].latch, RUN_TIME_FACTOR);
    let last = Block::from_u32(b.func.blocks.len() as u32 - 1);
    let both_ways = |old: Edge| [Edge { to: first, ..old.clone() }, old];

    b.switch_to(preheader);
    let limit = b.iadd_imm(guard.bound, (RUN_TIME_FACTOR as u64).wrapping_neg());
    let has_room = b.icmp(guard.condition, limit, guard.bound);
    let has_more = b.icmp(guard.condition, counter.start, limit);
    let enters = b.and(has_room, has_more);
    b.func.blocks[preheader].exit = Exit::Branch(enters, both_ways(to_old));

    b.switch_to(last);
    let to_old = b.func.edge(last, header).clone();
    let args = [to_old.args[b.func[counter.param].imm as usize], limit];
    let repeats = b.func.new_node(Op::Icmp, Ty::BOOL, &args, guard.condition as u64, last, b.loc);
    rewriter.touch(b.list(repeats));
    b.func.blocks[last].exit = Exit::Branch(repeats, both_ways(to_old));
}
