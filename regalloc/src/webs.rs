//! Coalescing: which virtual registers share one tuple, and where in it each lies.
//!
//! regalloc2 sees a tuple as one indivisible register. So the halves of a pointer that a loop
//! steps one after the other would interfere with the pointer, and be copied on every turn. Copies,
//! ties and edges are therefore coalesced here, where interference is judged dword by dword.

use cranelift_entity::EntityRef;
use wavelift_isa::Target;
use wavelift_mir::{Bank, Function, Operand, VReg};

use crate::liveness::{Affinity, Liveness, Reason};
use crate::place::File;

/// Virtual registers that share a tuple, which is as wide as the widest of them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Web {
    /// The index in [`Liveness::ranges`] of the ranges of its first dword.
    pub first: u32,
    /// The first position at which any of it is live.
    pub start: u32,
    /// The position after the last.
    pub end: u32,
    pub dwords: u8,
    pub file: File,
    /// It is as wide as a lane mask, and holds one.
    pub is_mask: bool,
    /// The number of the register at which it would save a move.
    pub hint: Option<u16>,
    /// Whether it is better off in an odd register or an even one, if that matters.
    pub is_odd: Option<bool>,
}

impl Web {
    #[inline]
    pub fn columns(&self) -> std::ops::Range<u32> {
        self.first..self.first + u32::from(self.dwords)
    }

    /// What the number of its first register must be a multiple of.
    #[inline]
    pub fn alignment(&self, target: Target) -> u32 {
        alignment(self.file, self.dwords, target)
    }
}

#[inline]
fn alignment(file: File, dwords: u8, target: Target) -> u32 {
    if file.is_register() { target.tuple_alignment(file.bank(), dwords).into() } else { 1 }
}

/// A node of the union-find forest.
#[derive(Clone, Copy)]
struct Node {
    parent: u32,
    /// How many registers its tree has.
    size: u32,
    /// Where it lies in its parent.
    offset: u8,
}

/// The webs of a function.
#[derive(Default)]
pub(crate) struct Webs {
    pub list: Vec<Web>,
    /// For each virtual register, its web and where it lies in it. Registers that are never
    /// defined, or not shared, have an index past the end of the list.
    pub membership: Vec<(u32, u8)>,
    forest: Vec<Node>,
    order: Vec<u64>,
}

impl Webs {
    /// Coalesces, gathering each web's ranges in the lists of its widest member.
    pub fn build(&mut self, func: &Function, live: &mut Liveness, target: Target) {
        self.forest.clear();
        self.forest.extend((0..live.values.len() as u32).map(|parent| Node {
            parent,
            size: 1,
            offset: 0,
        }));
        self.order.clear();
        self.order.extend((0..).zip(&live.affinities).map(|(index, wish): (u64, _)| {
            let minor = u64::from(wish.reason == Reason::Addend);
            minor << 48 | u64::from(!wish.loop_depth) << 40 | (wish.reason as u64) << 32 | index
        }));
        self.order.sort_unstable();
        for index in 0..self.order.len() {
            self.coalesce(live.affinities[self.order[index] as u32 as usize], live, target);
        }
        self.collect(func, live, target);
    }

    /// The root of a register's tree, and where the register lies in it.
    #[inline]
    fn find(&self, reg: VReg) -> (usize, u8) {
        let (mut at, mut offset) = (reg.index(), 0);
        while self.forest[at].parent as usize != at {
            offset += self.forest[at].offset;
            at = self.forest[at].parent as usize;
        }
        (at, offset)
    }

    fn coalesce(&mut self, wish: Affinity, live: &mut Liveness, target: Target) {
        let side = |reg, offset: u8| {
            let (root, base) = self.find(reg);
            (root, live.values[root], base + offset)
        };
        let (to, from) = (side(wish.to, wish.to_offset), side(wish.from, wish.from_offset));
        // A shorter instruction is not worth keeping a wide tuple's place taken.
        if to.0 == from.0 || (wish.reason == Reason::Addend && from.1.dwords > to.1.dwords) {
            return;
        }
        let rank = |root: usize| (live.values[root].dwords, self.forest[root].size);
        let ((outer, wide, at), (inner, narrow, within)) =
            if rank(to.0) >= rank(from.0) { (to, from) } else { (from, to) };
        let Some(offset) = at.checked_sub(within) else {
            return;
        };
        let pairs = || (wide.first + u32::from(offset)..).zip(narrow.columns());
        if offset + narrow.dwords > wide.dwords
            || u32::from(offset) % alignment(narrow.file, narrow.dwords, target) != 0
            || pairs().any(|(a, b)| live.ranges.conflict(a, b))
        {
            return;
        }
        pairs().for_each(|(into, from)| live.ranges.merge(into, from));
        self.forest[outer].size += self.forest[inner].size;
        (self.forest[inner].parent, self.forest[inner].offset) = (outer as u32, offset);
    }

    fn collect(&mut self, func: &Function, live: &mut Liveness, target: Target) {
        self.list.clear();
        self.membership.clear();
        self.membership.resize(live.values.len(), (u32::MAX, 0));
        for (index, value) in live.values.iter().enumerate() {
            if self.forest[index].parent as usize != index || !value.file.is_shared() {
                continue;
            }
            let (mut start, mut end) = (u32::MAX, 0);
            for dword in value.columns() {
                live.ranges.compact(dword);
                let ranges = live.ranges.of(dword);
                start = ranges.first().map_or(start, |first| first.start.min(start));
                end = ranges.last().map_or(end, |last| last.end.max(end));
            }
            if start < end {
                self.membership[index].0 = self.list.len() as u32;
                let (first, dwords, file) = (value.first, value.dwords, value.file);
                self.list.push(Web {
                    first,
                    start,
                    end,
                    dwords,
                    file,
                    is_mask: false,
                    hint: None,
                    is_odd: None,
                });
            }
        }
        for (reg, class) in func.classes.iter() {
            let (root, offset) = self.find(reg);
            let web = self.membership[root].0;
            self.membership[reg.index()] = (web, offset);
            if class.bank == Bank::Mask
                && let Some(web) = self.list.get_mut(web as usize)
            {
                web.is_mask = web.file == File::Sgpr && web.dwords == target.lane_mask_dwords();
            }
        }
    }

    /// Asks for `operand` to be in `reg`, unless its web has an earlier wish.
    pub fn hint(&mut self, operand: Operand, reg: wavelift_isa::Reg) {
        let Operand::Virtual { reg: virtual_reg, offset, .. } = operand else {
            return;
        };
        let (web, base) = self.membership[virtual_reg.index()];
        if let Some(web) = self.list.get_mut(web as usize)
            && web.file.is_register()
            && web.file.bank() == reg.bank()
        {
            web.hint = web.hint.or(reg.index().checked_sub(u16::from(base + offset)));
        }
    }
}
