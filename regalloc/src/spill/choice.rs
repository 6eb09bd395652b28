//! Chooses what to spill: wherever too much is live, what has the fewest uses for its length.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::EntityRef;
use wavelift_mir::{Function, VReg};

use super::stand_ins::StandIns;
use super::{NONE, Spills};
use crate::liveness::{Liveness, Reason};
use crate::place::File;

/// How much more a use counts for each loop that it is in.
const LOOP_WEIGHT: f32 = 8.0;
/// The cost of making a constant again, against that of a reload.
const CONSTANT_WEIGHT: f32 = 0.25;
/// The most registers that are spilled as one.
const LARGEST_GROUP: usize = 4;

/// How many dwords may be live at once.
#[derive(Clone, Copy, Default)]
pub(super) struct Capacity {
    pub anywhere: i32,
    pub across_calls: i32,
}

/// What one sweep over a file's pressure works from.
#[derive(Clone, Copy)]
pub(super) struct Sweep<'a> {
    pub file: File,
    pub capacity: Capacity,
    pub live: &'a Liveness,
    pub stand_ins: &'a StandIns,
    /// Registers to spill in any case.
    pub misfits: &'a [VReg],
}

/// A range over which spilling a register would free one. Cheaper ones are less.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    cost: u32,
    reg: u32,
    end: u32,
}

/// The memory of the choice.
#[derive(Default)]
pub(super) struct Chooser {
    /// For each register, the cost of spilling it. Positive floats are in the order of their bits.
    costs: Vec<u32>,
    /// Rings of registers that edges in loops join. With only some of a ring spilled, each turn
    /// would load or store on the edge as well as at the uses.
    next_in_group: Vec<u32>,
    /// By position, the change in pressure.
    changes: Vec<i32>,
    /// Candidates by the position from which they would help.
    waiting: BinaryHeap<Reverse<(u32, Candidate)>>,
    cheapest: BinaryHeap<Reverse<Candidate>>,
}

impl Chooser {
    fn group(&self, reg: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(reg), move |&member| {
            Some(self.next_in_group[member] as usize).filter(|&next| next != reg)
        })
    }

    /// Works out the costs, which hold for all rounds.
    pub fn weigh(&mut self, func: &Function, live: &Liveness, spills: &Spills) {
        let count = func.classes.len();
        self.next_in_group.clear();
        self.next_in_group.extend(0..count as u32);
        for wish in
            live.affinities.iter().filter(|wish| wish.reason == Reason::Edge && wish.loop_depth > 0)
        {
            let (to, from) = (wish.to.index(), wish.from.index());
            if live.values[to].dwords == live.values[from].dwords
                && self.group(to).all(|member| member != from)
                && self.group(to).count() + self.group(from).count() <= LARGEST_GROUP
            {
                self.next_in_group.swap(to, from);
            }
        }
        let mut uses = vec![0.0; count];
        for block in func.blocks.values() {
            let weight = LOOP_WEIGHT.powi(block.loop_depth.min(8) as i32);
            let edges = block.edges.iter().map(|edge| edge.args);
            let insts = func.insts[block.insts.range()].iter().map(|inst| inst.operands);
            let operands = edges
                .chain(insts)
                .chain([block.params])
                .flat_map(|span| &func.operands[span.range()]);
            for &operand in operands {
                if let Some(reg) = operand.reg() {
                    let discount =
                        if spills.constant_at[reg.index()] == NONE { 1.0 } else { CONSTANT_WEIGHT };
                    uses[reg.index()] +=
                        weight * discount * f32::from(crate::operand_dwords(operand));
                }
            }
        }
        let length = |reg: usize| {
            let ranges = live.values[reg].columns().flat_map(|dword| live.ranges.of(dword));
            ranges.map(|range| (range.end - range.start) as f32).sum::<f32>()
        };
        let lengths: Vec<f32> = (0..count).map(length).collect();
        let total =
            |figures: &[f32], reg| self.group(reg).map(|member| figures[member]).sum::<f32>();
        self.costs = (0..count)
            .map(|reg| (total(&uses, reg) / total(&lengths, reg).max(1.0)).to_bits())
            .collect();
    }

    /// Spills until the pressure of a file is within its capacity everywhere, or nothing helps.
    pub fn choose(&mut self, sweep: Sweep, spills: &mut Spills) {
        let Sweep { file, capacity, live, stand_ins, misfits } = sweep;
        self.changes.clear();
        self.changes.resize(live.positions as usize + 2, 0);
        self.cheapest.clear();
        let mut waiting = std::mem::take(&mut self.waiting).into_vec();
        waiting.clear();
        for (reg, value) in (0..).zip(&live.values).filter(|(_, value)| value.file == file) {
            for range in value.columns().flat_map(|dword| live.ranges.of(dword)) {
                self.changes[range.start as usize] += 1;
                self.changes[range.end as usize] -= 1;
                let candidate = Reverse((
                    range.start,
                    Candidate { cost: self.costs[reg as usize], reg, end: range.end },
                ));
                if waiting.last() != Some(&candidate) {
                    waiting.push(candidate);
                }
            }
        }
        self.waiting = waiting.into();
        for misfit in misfits {
            self.spill(misfit.index(), 0, sweep, spills);
        }
        let mut calls = live.calls.iter().peekable();
        let mut pressure = 0;
        for now in 0..=live.positions {
            pressure += self.changes[now as usize];
            let limit = if calls.next_if_eq(&&now).is_some() {
                capacity.across_calls
            } else {
                capacity.anywhere
            };
            while pressure > limit
                && let Some(candidate) = self.next_candidate(now)
            {
                let reg = candidate.reg as usize;
                if candidate.end <= now || spills.files[reg] != file {
                    continue;
                }
                // While a stand-in has its value, spilling it frees nothing.
                match stand_ins.covered_until(live.values[reg], reg, now).filter(|_| limit > 0) {
                    Some(until) => self.waiting.push(Reverse((until, candidate))),
                    None => pressure += self.spill_group(reg, now, sweep, spills),
                }
            }
        }
    }

    fn next_candidate(&mut self, now: u32) -> Option<Candidate> {
        while let Some(&Reverse((_, candidate))) =
            self.waiting.peek().filter(|next| next.0.0 <= now)
        {
            self.waiting.pop();
            if candidate.end > now {
                self.cheapest.push(Reverse(candidate));
            }
        }
        self.cheapest.pop().map(|cheapest| cheapest.0)
    }

    fn spill_group(&mut self, reg: usize, now: u32, sweep: Sweep, spills: &mut Spills) -> i32 {
        let group: smallvec::SmallVec<[usize; LARGEST_GROUP]> = self.group(reg).collect();
        group.into_iter().map(|member| self.spill(member, now, sweep, spills)).sum()
    }

    /// Spills a register, and gives the change in pressure at `now`.
    fn spill(&mut self, reg: usize, now: u32, sweep: Sweep, spills: &mut Spills) -> i32 {
        if spills.files[reg] != sweep.file {
            return 0;
        }
        spills.spill(VReg::new(reg));
        let ranges = sweep.live.values[reg].columns().flat_map(|dword| sweep.live.ranges.of(dword));
        let freed = ranges.map(|range| (range.start, range.end, -1));
        let taken =
            sweep.stand_ins.of(reg).iter().map(|kept| (kept.start, kept.end, kept.dwords.into()));
        let mut change_now = 0;
        for (start, end, dwords) in freed.chain(taken) {
            self.changes[start as usize] += dwords;
            self.changes[end as usize] -= dwords;
            change_now += if (start..end).contains(&now) { dwords } else { 0 };
        }
        change_now
    }
}
