//! Moves stack slots into registers, a value for each dword.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use wavelift_isa::Target;

use super::indexing::Element;
use super::rewrite::Rewriter;
use crate::{Block, Builder, Cfg, Function, Home, Loop, Op, Space, Ty, Uniformity, Value};

/// The most dwords moved, over all slots. Those beyond the register file are spilled, which still
/// beats a load and a store for every use.
const MAX_DWORDS: usize = 512;
/// The most dwords moved times blocks, which bounds the time.
const MAX_CONTENTS: usize = 1 << 20;
/// The largest slot that may have a variable index: each access costs a select for every dword.
const MAX_INDEXED_DWORDS: usize = 32;
/// Up to this size, selects are as cheap as an indexed register move.
const MAX_SELECTED_DWORDS: usize = 4;
/// The longest chain of additions that is followed from a slot's address.
const MAX_TERMS: usize = 7;
/// The most that those selects may add up to, unless the function has more nodes than this.
const SELECT_BUDGET: usize = 2048;

#[derive(Clone, Copy, Default)]
struct Slot {
    escapes: bool,
    /// Dwords loaded or stored at a variable index.
    indexed: usize,
    /// Some of those have a uniform index, and indexed register moves will serve them.
    uses_moves: bool,
    /// Where its dwords start among those moved.
    first: Option<usize>,
    dwords: usize,
}

#[derive(Default)]
pub(super) struct Slots {
    slots: Vec<Slot>,
    /// The slot that an address points into.
    points_into: SecondaryMap<Value, Option<u32>>,
    /// The accesses that become indexed register moves.
    is_move: SecondaryMap<Value, bool>,
    /// Whether each loop may store to each dword.
    stored: Vec<bool>,
    /// Every dword's value at the end of each block, by position.
    contents: Vec<Value>,
    dwords: usize,
}

/// The most dwords that one run moves.
pub(super) fn capacity(cfg: &Cfg) -> usize {
    MAX_DWORDS.min(MAX_CONTENTS / cfg.order().len())
}

impl Slots {
    /// Returns whether it moved any slot. Without `uniformity`, it leaves those with a variable index.
    pub fn run(
        &mut self,
        func: &mut Function,
        target: Target,
        cfg: &Cfg,
        rewriter: &mut Rewriter,
        uniformity: Option<&Uniformity>,
    ) -> bool {
        if func.slots.iter().all(|slot| slot.bytes == 0) {
            return false;
        }
        self.find_escapes(func, cfg, uniformity);
        let budget = if uniformity.is_some() { func.nodes.len().max(SELECT_BUDGET) } else { 0 };
        self.choose(budget, capacity(cfg));
        if self.dwords == 0 {
            return false;
        }
        self.find_stores_in_loops(func, cfg);
        self.contents.clear();
        let mut to_fold = Vec::new();
        let b = &mut Builder::for_sweep(func, target, cfg);
        for &block in cfg.order() {
            rewriter.take_nodes(b, block);
            self.enter(b, cfg, block);
            rewriter.relist(b, |b, value, changed| {
                match self.moved_slot(b.func, value) {
                    Some(slot) => self.access(b, value, slot),
                    // Folding now could make an address that `points_into` does not know.
                    None => {
                        to_fold.extend(changed.then_some(value));
                        b.list(value)
                    }
                }
            });
            if let Some(this) = cfg.loop_of(block).filter(|&this| cfg[this].latch == block) {
                let current = &self.contents[self.contents.len() - self.dwords..];
                let carried =
                    (0..self.dwords).filter(|dword| self.stored[self.row_of(this) + dword]);
                b.func
                    .edge_mut(block, cfg[this].header)
                    .args
                    .extend(carried.map(|dword| current[dword]));
            }
        }
        rewriter.clear();
        to_fold.into_iter().for_each(|value| rewriter.touch(value));
        true
    }

    fn find_escapes(&mut self, func: &Function, cfg: &Cfg, uniformity: Option<&Uniformity>) {
        self.points_into.clear();
        self.is_move.clear();
        self.slots.clear();
        let sized = |bytes: u32| Slot { dwords: bytes.div_ceil(4) as usize, ..Slot::default() };
        self.slots.extend(func.slots.iter().map(|slot| sized(slot.bytes)));
        for &block in cfg.order() {
            let diverges = |address| {
                uniformity.is_none_or(|homes| {
                    homes.home_at(func, address, cfg.position(block)) == Home::Divergent
                })
            };
            for &value in &func.blocks[block].nodes {
                self.follow(func, value, diverges);
            }
            for slot in func.blocks[block].exit.uses().filter_map(|value| self.points_into[value]) {
                self.slots[slot as usize].escapes = true;
            }
        }
    }

    fn follow(&mut self, func: &Function, value: Value, diverges: impl Fn(Value) -> bool) {
        let node = &func[value];
        if node.op == Op::StackAddress {
            self.points_into[value] = Some(node.imm as u32);
        }
        for (index, &arg) in func.args(value).iter().enumerate() {
            let Some(number) = self.points_into[arg] else {
                continue;
            };
            let is_near = self.terms(func, arg).nth(MAX_TERMS).is_none();
            let slot = &mut self.slots[number as usize];
            match node.op {
                Op::Iadd if self.points_into[node.arg(1 - index)].is_none() && is_near => {
                    self.points_into[value] = Some(number);
                }
                Op::Load | Op::Store if index == 0 => {
                    let access = node.access();
                    let (offset, bytes) =
                        (access.offset as u32 as usize, usize::from(access.bytes));
                    let is_whole = offset % 4 == 0 && bytes % 4 == 0;
                    let fits = if func[arg].op == Op::StackAddress {
                        (is_whole || offset % 4 + bytes <= 4) && offset + bytes <= slot.dwords * 4
                    } else {
                        slot.indexed += bytes.div_ceil(4) + usize::from(bytes < 4);
                        self.is_move[value] = slot.dwords > MAX_SELECTED_DWORDS && !diverges(arg);
                        slot.uses_moves |= self.is_move[value];
                        let known =
                            func[arg].known.trailing_zeros().min(access.offset.trailing_zeros());
                        let needed = bytes.min(4).ilog2();
                        known.max(access.align_log2.into()) >= needed
                            && func.slots[number as usize].align >> needed != 0
                    };
                    slot.escapes |= !(fits && access.is_plain() && access.space == Space::Private);
                }
                _ => slot.escapes = true,
            }
        }
    }

    fn choose(&mut self, mut budget: usize, max_dwords: usize) {
        self.dwords = 0;
        for slot in self.slots.iter_mut().filter(|slot| !slot.escapes && slot.dwords != 0) {
            // Only tuples of some sizes exist.
            if slot.uses_moves {
                slot.dwords = slot.dwords.next_power_of_two();
            }
            let selects = slot.indexed * slot.dwords;
            let is_small = slot.indexed == 0 || slot.dwords <= MAX_INDEXED_DWORDS;
            if is_small && selects <= budget && self.dwords + slot.dwords <= max_dwords {
                slot.first = Some(self.dwords);
                self.dwords += slot.dwords;
                budget -= selects;
            }
        }
    }

    /// The dwords of the moved slot that a node loads from or stores to.
    fn moved_slot(&self, func: &Function, value: Value) -> Option<std::ops::Range<usize>> {
        let node = &func[value];
        let address = matches!(node.op, Op::Load | Op::Store).then(|| node.arg(0))?;
        let slot = self.slots[self.points_into[address]? as usize];
        slot.first.map(|first| first..first + slot.dwords)
    }

    fn row_of(&self, of: Loop) -> usize {
        of.as_u32() as usize * self.dwords
    }

    fn find_stores_in_loops(&mut self, func: &Function, cfg: &Cfg) {
        self.stored.clear();
        self.stored.resize(cfg.loops().len() * self.dwords, false);
        for &block in cfg.order() {
            let Some(this) = cfg.loop_of(block) else {
                continue;
            };
            for &store in
                func.blocks[block].nodes.iter().filter(|&&value| func[value].op == Op::Store)
            {
                let Some(mut dwords) = self.moved_slot(func, store) else {
                    continue;
                };
                if func[func[store].arg(0)].op == Op::StackAddress {
                    let access = func[store].access();
                    dwords.start += access.offset as usize / 4;
                    dwords.end = dwords.start + usize::from(access.ty().dwords());
                }
                let row = self.row_of(this);
                self.stored[row..][dwords].fill(true);
            }
        }
        for this in cfg.loops() {
            if let Some(parent) = cfg[this].parent {
                let (inner, outer) = (self.row_of(this), self.row_of(parent));
                (0..self.dwords)
                    .for_each(|dword| self.stored[outer + dword] |= self.stored[inner + dword]);
            }
        }
    }

    /// Appends the block's row to `contents`, with a parameter where its predecessors disagree.
    fn enter(&mut self, b: &mut Builder, cfg: &Cfg, block: Block) {
        let heads = cfg.loop_headed_by(block);
        let preds = cfg.preds(block);
        let preds = if heads.is_some() { &preds[..1] } else { preds };
        for dword in 0..self.dwords {
            let left_by =
                |&pred: &Block| self.contents[cfg.position(pred) as usize * self.dwords + dword];
            let mut content = preds.first().map_or_else(|| b.undef(Ty::B32), left_by);
            let is_carried = heads.is_some_and(|this| self.stored[self.row_of(this) + dword]);
            if is_carried || preds.iter().any(|pred| left_by(pred) != content) {
                preds
                    .iter()
                    .for_each(|pred| b.func.edge_mut(*pred, block).args.push(left_by(pred)));
                content = b.param(block, Ty::B32);
            }
            self.contents.push(content);
        }
    }

    fn access(&mut self, b: &mut Builder, value: Value, slot: std::ops::Range<usize>) -> Value {
        let node = b.func[value];
        let access = node.access();
        let start = self.without_slot(b, node.arg(0));
        let is_uniform = self.is_move[value];
        let row = self.contents.len() - self.dwords;
        let mut loaded = SmallVec::<[Value; 4]>::new();
        for index in 0..access.ty().dwords() {
            let position =
                b.iadd_imm(start, (access.offset as u64).wrapping_add(4 * u64::from(index)));
            let mut element =
                Element { dwords: &mut self.contents[row..][slot.clone()], position, is_uniform };
            if node.op == Op::Load {
                loaded.push(element.load(b, access));
            } else {
                let data = b.extract(node.arg(1), index, 1);
                element.store(b, access, data);
            }
        }
        if node.op == Op::Load { b.pack(&loaded) } else { value }
    }

    /// What has been added to a slot's address to make this one.
    fn terms(&self, func: &Function, mut address: Value) -> impl Iterator<Item = Value> {
        std::iter::from_fn(move || {
            let sum = Some(&func[address]).filter(|node| node.op == Op::Iadd)?;
            let pointer = usize::from(self.points_into[sum.arg(0)].is_none());
            address = sum.arg(pointer);
            Some(sum.arg(1 - pointer))
        })
    }

    /// An address's distance from the start of its slot.
    fn without_slot(&self, b: &mut Builder, address: Value) -> Value {
        let terms: SmallVec<[Value; MAX_TERMS + 1]> = self.terms(b.func, address).collect();
        let zero = b.const32(0);
        terms.into_iter().fold(zero, |distance, term| b.iadd(distance, term))
    }
}
