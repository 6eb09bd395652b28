//! The counters, and the instructions that wait for them.

use std::fmt;

use crate::{Feature, Generation, Inst, Op, Reg, Target, Traits};

/// A count of unfinished instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counter {
    /// `vmcnt` or `loadcnt`: vector memory loads, and before GFX10 stores too.
    Load,
    /// `vscnt` or `storecnt`: vector memory stores, from GFX10 on.
    Store,
    /// `lgkmcnt` or `dscnt`: LDS, and before GFX12 scalar memory and messages too.
    Lds,
    /// `kmcnt`: scalar memory and messages on GFX12.
    Scalar,
    /// `expcnt`: store data that GFX6 has yet to read.
    Export,
}

impl Counter {
    /// How many counters there are.
    pub const COUNT: usize = 5;
    /// Every counter.
    pub const ALL: [Counter; Counter::COUNT] =
        [Counter::Load, Counter::Store, Counter::Lds, Counter::Scalar, Counter::Export];

    /// The largest count, a wait for which is no wait. Zero if the target lacks the counter.
    #[inline]
    pub(crate) fn limit(self, target: Target) -> u8 {
        let from = |generation, new, old| {
            if target.generation() >= generation { new } else { old }
        };
        match self {
            Counter::Load => from(Generation::Gfx9, 63, 15),
            Counter::Store => from(Generation::Gfx10, 63, 0),
            Counter::Lds => from(Generation::Gfx10, 63, 15),
            Counter::Scalar => from(Generation::Gfx12, 31, 0),
            Counter::Export => 7,
        }
    }

    /// What the target's assembly calls it.
    pub(crate) fn name(self, target: Target) -> &'static str {
        let names = if target.has(Feature::SplitWaitCounters) {
            ["loadcnt", "storecnt", "dscnt", "kmcnt", "expcnt"]
        } else {
            ["vmcnt", "vscnt", "lgkmcnt", "kmcnt", "expcnt"]
        };
        names[self as usize]
    }
}

/// For some of the counters, the most that may be left in flight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wait([u8; Counter::COUNT]);

impl Wait {
    /// Waits for nothing.
    pub const NONE: Wait = Wait([u8::MAX; Counter::COUNT]);

    /// The count that `counter` must fall to, if it is waited for.
    #[inline]
    pub fn get(self, counter: Counter) -> Option<u8> {
        Some(self.0[counter as usize]).filter(|&count| count != u8::MAX)
    }

    /// This wait, and one for `counter` to fall to `count`.
    #[inline]
    pub fn with(mut self, counter: Counter, count: u8) -> Wait {
        self.0[counter as usize] = self.0[counter as usize].min(count);
        self
    }

    /// Both waits.
    #[inline]
    pub fn and(self, other: Wait) -> Wait {
        Wait(std::array::from_fn(|index| self.0[index].min(other.0[index])))
    }

    /// Whether it waits for nothing.
    #[inline]
    pub fn is_none(self) -> bool {
        self == Wait::NONE
    }

    /// What `inst` waits for, if it waits for counters.
    #[inline]
    pub fn of(inst: &Inst, target: Target) -> Option<Wait> {
        if inst.info().is(Traits::WAIT) { Wait::decode(inst, target) } else { None }
    }

    fn decode(inst: &Inst, target: Target) -> Option<Wait> {
        let bits = inst.mods.offset as u16;
        let field = |counter: Counter, count: u16| {
            let limit = counter.limit(target);
            let count = count as u8 & limit;
            if count < limit { Wait::NONE.with(counter, count) } else { Wait::NONE }
        };
        // GFX10's single waits add a register to their count, so only `null` tells us anything.
        let single = |counter| match inst.operands[0].reg() {
            Some(reg) if !reg.is_null() => Wait::NONE,
            _ => field(counter, bits),
        };
        let all = |[load, lds, export]: [u16; 3]| {
            field(Counter::Load, load)
                .and(field(Counter::Lds, lds))
                .and(field(Counter::Export, export))
        };
        Some(match inst.op {
            Op::s_waitcnt if target.generation() == Generation::Gfx11 => {
                all([bits >> 10, bits >> 4, bits])
            }
            Op::s_waitcnt if !target.has(Feature::SplitWaitCounters) => {
                all([bits & 15 | bits >> 14 << 4, bits >> 8, bits >> 4])
            }
            Op::s_waitcnt | Op::s_wait_idle => {
                Counter::ALL.into_iter().fold(Wait::NONE, |wait, c| wait.and(field(c, 0)))
            }
            Op::s_waitcnt_vmcnt | Op::s_wait_loadcnt => single(Counter::Load),
            Op::s_waitcnt_vscnt | Op::s_wait_storecnt => single(Counter::Store),
            Op::s_waitcnt_lgkmcnt | Op::s_wait_dscnt => single(Counter::Lds),
            Op::s_waitcnt_expcnt | Op::s_wait_expcnt => single(Counter::Export),
            Op::s_wait_kmcnt => single(Counter::Scalar),
            Op::s_wait_loadcnt_dscnt => {
                field(Counter::Load, bits >> 8).and(field(Counter::Lds, bits))
            }
            Op::s_wait_storecnt_dscnt => {
                field(Counter::Store, bits >> 8).and(field(Counter::Lds, bits))
            }
            _ => return None,
        })
    }

    /// Gives `emit` the fewest instructions that wait for this.
    pub fn instructions(self, target: Target, mut emit: impl FnMut(Inst)) {
        if target.has(Feature::SplitWaitCounters) {
            return self.split_instructions(emit);
        }
        let shared = [Counter::Load, Counter::Lds, Counter::Export];
        if shared.iter().any(|&counter| self.get(counter).is_some()) {
            let [load, lds, export] =
                shared.map(|c| i32::from(self.0[c as usize].min(c.limit(target))));
            let bits = if target.generation() == Generation::Gfx11 {
                load << 10 | lds << 4 | export
            } else {
                load & 15 | load >> 4 << 14 | lds << 8 | export << 4
            };
            emit(Inst::immediate(Op::s_waitcnt, bits));
        }
        if let Some(count) = self.get(Counter::Store) {
            emit(Inst::new(Op::s_waitcnt_vscnt, &[Reg::NULL.into()]).with_offset(count.into()));
        }
    }

    fn split_instructions(self, mut emit: impl FnMut(Inst)) {
        let mut lds = self.get(Counter::Lds);
        for (counter, alone, with_lds) in [
            (Counter::Load, Op::s_wait_loadcnt, Op::s_wait_loadcnt_dscnt),
            (Counter::Store, Op::s_wait_storecnt, Op::s_wait_storecnt_dscnt),
        ] {
            if let Some(count) = self.get(counter).map(i32::from) {
                emit(match lds.take() {
                    Some(lds) => Inst::immediate(with_lds, count << 8 | i32::from(lds)),
                    None => Inst::immediate(alone, count),
                });
            }
        }
        for (op, count) in [
            (Op::s_wait_dscnt, lds),
            (Op::s_wait_kmcnt, self.get(Counter::Scalar)),
            (Op::s_wait_expcnt, self.get(Counter::Export)),
        ] {
            if let Some(count) = count {
                emit(Inst::immediate(op, count.into()));
            }
        }
    }

    /// The wait as text, such as `vmcnt(1) lgkmcnt(0)`.
    pub fn display(self, target: Target) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            let mut separator = "";
            for counter in Counter::ALL {
                if let Some(count) = self.get(counter) {
                    write!(f, "{separator}{}({count})", counter.name(target))?;
                    separator = " ";
                }
            }
            Ok(())
        })
    }
}
