//! Moves stack slots into registers, a value for each dword. A variable index becomes selects.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use wavelift_isa::Target;

use super::rewrite::Rewriter;
use crate::known_bits::low_bits;
use crate::{Access, Block, Builder, Cfg, Function, IntCond, Loop, Op, Space, Ty, Value};

/// The most dwords moved, over all slots. Those beyond the register file are spilled, which still
/// beats a load and a store for every use.
const MAX_DWORDS: usize = 512;
/// The most dwords moved times blocks, which bounds the time.
const MAX_CONTENTS: usize = 1 << 20;
/// The largest slot that may have a variable index: each access costs a select for every dword.
const MAX_INDEXED_DWORDS: usize = 32;
/// The longest chain of additions that is followed from a slot's address.
const MAX_TERMS: usize = 7;
/// The most that those selects may add up to, unless the function has more nodes than this.
const SELECT_BUDGET: usize = 2048;

#[derive(Clone, Copy, Default)]
struct Slot {
    escapes: bool,
    /// Dwords loaded or stored at a variable index.
    indexed: usize,
    /// Where its dwords start among those moved.
    first: Option<usize>,
    dwords: usize,
}

#[derive(Default)]
pub(super) struct Slots {
    slots: Vec<Slot>,
    /// The slot that an address points into.
    points_into: SecondaryMap<Value, Option<u32>>,
    /// Whether each loop may store to each dword.
    stored: Vec<bool>,
    /// Every dword's value at the end of each block, by position.
    contents: Vec<Value>,
    dwords: usize,
}

impl Slots {
    /// Returns whether it moved any slot. Without `select`, it leaves those with a variable index.
    pub fn run(
        &mut self,
        func: &mut Function,
        target: Target,
        cfg: &Cfg,
        rewriter: &mut Rewriter,
        select: bool,
    ) -> bool {
        if func.slots.iter().all(|slot| slot.bytes == 0) {
            return false;
        }
        self.find_escapes(func, cfg);
        let budget = if select {
            func.nodes.len().max(SELECT_BUDGET)
        } else {
            0
        };
        self.choose(budget, MAX_DWORDS.min(MAX_CONTENTS / cfg.order().len()));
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

    fn find_escapes(&mut self, func: &Function, cfg: &Cfg) {
        self.points_into.clear();
        self.slots.clear();
        let sized = |bytes: u32| Slot {
            dwords: bytes.div_ceil(4) as usize,
            ..Slot::default()
        };
        self.slots
            .extend(func.slots.iter().map(|slot| sized(slot.bytes)));
        for &block in cfg.order() {
            for &value in &func.blocks[block].nodes {
                self.follow(func, value);
            }
            for slot in func.blocks[block]
                .exit
                .uses()
                .filter_map(|value| self.points_into[value])
            {
                self.slots[slot as usize].escapes = true;
            }
        }
    }

    fn follow(&mut self, func: &Function, value: Value) {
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
                        slot.indexed += bytes / 4;
                        is_whole
                            && (access.align_log2 >= 2 || func[arg].known.trailing_zeros() >= 2)
                            && func.slots[number as usize].align >= 4
                    };
                    slot.escapes |= !(fits && access.is_plain() && access.space == Space::Private);
                }
                _ => slot.escapes = true,
            }
        }
    }

    fn choose(&mut self, mut budget: usize, max_dwords: usize) {
        self.dwords = 0;
        for slot in self
            .slots
            .iter_mut()
            .filter(|slot| !slot.escapes && slot.dwords != 0)
        {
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
            for &store in func.blocks[block]
                .nodes
                .iter()
                .filter(|&&value| func[value].op == Op::Store)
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
        let position = self.without_slot(b, node.arg(0));
        let row = self.contents.len() - self.dwords;
        let dwords = &mut self.contents[row..][slot];
        let mut loaded = SmallVec::<[Value; 4]>::new();
        for index in 0..access.ty().dwords() {
            let position = b.iadd_imm(
                position,
                (access.offset as u64).wrapping_add(4 * u64::from(index)) & !3,
            );
            if node.op == Op::Load {
                let dword = load_dword(b, dwords, position);
                loaded.push(take_part(b, access, dword));
            } else {
                let data = b.extract(node.arg(1), index, 1);
                store_dword(b, dwords, position, access, data);
            }
        }
        if node.op == Op::Load {
            b.pack(&loaded)
        } else {
            value
        }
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
        terms
            .into_iter()
            .fold(zero, |distance, term| b.iadd(distance, term))
    }
}

/// Halves the candidates with each bit of the byte position.
fn load_dword(b: &mut Builder, dwords: &[Value], position: Value) -> Value {
    if let Some(position) = b.constant(position) {
        return dwords[position as usize / 4 % dwords.len()];
    }
    let mut candidates = SmallVec::<[Value; MAX_INDEXED_DWORDS]>::from_slice(dwords);
    let mut bit = 4;
    while candidates.len() > 1 {
        let masked = b.and_imm(position, bit);
        let is_set = b.icmp_imm(IntCond::Ne, masked, 0);
        candidates = candidates
            .chunks(2)
            .map(|pair| b.select(is_set, pair[pair.len() - 1], pair[0]))
            .collect();
        bit *= 2;
    }
    candidates[0]
}

fn take_part(b: &mut Builder, access: Access, dword: Value) -> Value {
    let (offset, width) = (
        (access.offset as u32 & 3) * 8,
        u32::from(access.bytes.min(4)) * 8,
    );
    if access.signed {
        b.sbfe(dword, offset, width)
    } else {
        b.ubfe(dword, offset, width)
    }
}

fn store_dword(
    b: &mut Builder,
    dwords: &mut [Value],
    position: Value,
    access: Access,
    data: Value,
) {
    let Some(position) = b.constant(position) else {
        let index = b.ushr_imm(position, 2);
        for (number, dword) in dwords.iter_mut().enumerate() {
            let is_hit = b.icmp_imm(IntCond::Eq, index, number as u64);
            *dword = b.select(is_hit, data, *dword);
        }
        return;
    };
    let dword = &mut dwords[position as usize / 4 % dwords.len()];
    if access.bytes >= 4 {
        *dword = data;
        return;
    }
    let (offset, mask) = (
        (access.offset as u32 & 3) * 8,
        low_bits(u32::from(access.bytes) * 8),
    );
    let (kept, field) = (b.and_imm(*dword, !(mask << offset)), b.and_imm(data, mask));
    let field = b.shl_imm(field, offset);
    *dword = b.or(kept, field);
}
