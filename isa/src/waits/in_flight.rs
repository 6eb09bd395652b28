//! What may be in flight at one point of a function.

use super::{Counter, Effects, Events, FlatReach, Wait};
use crate::flow::State;
use crate::hazards::DEALLOC_VGPRS;
use crate::{Access, Class, Feature, Inst, Op, Reg, RegSet, Role, Target, Traits};

/// How to treat a dependence that the instructions alone neither show nor rule out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caution {
    /// Wait for it, as a compiler must.
    Possible,
    /// Let it pass, as a checker must: the code's author may have known the addresses.
    CertainOnly,
}

/// A register that an unfinished instruction holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Held {
    reg: Reg,
    counter: Counter,
    /// The fewest events that any path has put on the counter since.
    later: u8,
}

/// The unfinished memory instructions on every path to one point.
#[derive(Clone, Debug, Default)]
pub struct InFlight {
    held: Vec<Held>,
    /// The registers in `held`, which most instructions miss.
    busy: RegSet,
    events: Events,
    /// For each of `events`, the fewest events on its counter since the last of its kind.
    later: [u8; Events::COUNT],
}

impl InFlight {
    /// Resets to the start of a function. A caller may leave anything in flight.
    pub fn enter(&mut self, target: Target, is_kernel: bool) {
        self.clear();
        if is_kernel {
            return;
        }
        self.events =
            Events::LOAD | Events::STORE | Events::SCRATCH_STORE | Events::LDS | Events::SCALAR;
        let scalar =
            if target.has(Feature::SplitWaitCounters) { Counter::Scalar } else { Counter::Lds };
        self.hold(Reg::sgpr(0, Reg::VCC.units().end as u8), scalar);
        let store_data = Effects::reads_store_data_late(target);
        if store_data {
            self.events |= Events::STORE_DATA;
        }
        for first in (Reg::vgpr(0, 1).first..Reg::UNITS as u16).step_by(128) {
            self.hold(Reg::new(first, 128), Counter::Load);
            self.hold(Reg::new(first, 128), Counter::Lds);
            if store_data {
                self.hold(Reg::new(first, 128), Counter::Export);
            }
        }
    }

    fn clear(&mut self) {
        self.held.clear();
        self.busy = RegSet::default();
        self.events = Events::NONE;
        self.later = [0; Events::COUNT];
    }

    /// The kinds of event that may be in flight.
    #[inline]
    pub fn events(&self) -> Events {
        self.events
    }

    /// The registers that may be waiting for a result.
    #[inline]
    pub fn busy(&self) -> &RegSet {
        &self.busy
    }

    /// The wait that must come before `inst`.
    #[inline]
    pub fn needed_by(
        &self,
        inst: &Inst,
        target: Target,
        flat: FlatReach,
        caution: Caution,
    ) -> Wait {
        if self.events.is_empty() {
            return Wait::NONE;
        }
        let info = inst.info();
        let mut wait = Wait::NONE;
        if !self.held.is_empty() {
            let is_busy = |operand: &crate::Operand| {
                operand.reg().is_some_and(|reg| self.busy.intersects(reg))
            };
            if inst.operands[..info.operands.len()].iter().any(is_busy)
                || self.busy.intersects(Reg::VCC)
                || self.busy.intersects(Reg::SCC)
            {
                wait = self.needed_by_registers(inst, target, flat);
            }
        }
        if info.class != Class::Valu || info.is(Traits::INDEXED) {
            wait = wait.and(self.needed_by_operation(inst, target, caution));
        }
        wait
    }

    fn needed_by_registers(&self, inst: &Inst, target: Target, flat: FlatReach) -> Wait {
        let info = inst.info();
        let in_order =
            info.class.is_vector_memory() && Effects::of(inst, target, flat).overwrites_in_order;
        let mut wait = Wait::NONE;
        let mut touch = |reg: Reg, exempt: Option<Counter>| {
            if self.busy.intersects(reg) {
                wait = wait.and(self.until_free(target, |held| {
                    held.reg.overlaps(reg) && Some(held.counter) != exempt
                }));
            }
        };
        for (operand, about) in inst.operands.iter().zip(info.operands) {
            let Some(reg) = operand.reg() else { continue };
            match about.role {
                Role::Result | Role::Tied => touch(reg, in_order.then_some(Counter::Load)),
                _ => touch(reg, Some(Counter::Export)),
            }
        }
        for reg in (info.implicit_reads | info.implicit_writes).registers(target) {
            touch(reg, None);
        }
        wait
    }

    fn needed_by_operation(&self, inst: &Inst, target: Target, caution: Caution) -> Wait {
        let info = inst.info();
        let events = match inst.op {
            Op::s_barrier if target.has(Feature::BarrierNeedsDrain) => self.events,
            Op::s_sendmsg
                if inst.mods.offset == DEALLOC_VGPRS
                    && target.has(Feature::DeallocVgprsMessage) =>
            {
                Events::SCRATCH_STORE
            }
            _ if caution == Caution::CertainOnly => return Wait::NONE,
            _ if info.is(Traits::INDEXED) || inst.op == Op::s_set_gpr_idx_on => {
                return self.until_free(target, |_| true);
            }
            _ => {
                let mut events = Events::NONE;
                // A store could overtake a scalar load of the same address.
                let writes = matches!(info.access, Access::Store | Access::Atomic);
                if writes && info.class.is_vector_memory() && info.class != Class::Scratch {
                    events |= Events::SCALAR;
                }
                if matches!(info.class, Class::Ds | Class::Flat) && info.access != Access::None {
                    events |= Events::LOAD_TO_LDS;
                }
                events
            }
        };
        self.until_finished(events, target)
    }

    /// The wait that must come before a return, whose caller counts only stores as unfinished.
    pub fn needed_by_return(&self, target: Target, caution: Caution) -> Wait {
        let registers = self.until_free(target, |_| true);
        if caution == Caution::CertainOnly {
            return registers;
        }
        let allowed = target.counted_events(Counter::Store) | Events::INVALIDATE;
        registers.and(self.until_finished(self.events.without(allowed), target))
    }

    /// The wait after which none of `registers` is waiting for a result.
    pub fn needed_by_any_of(&self, registers: &RegSet, target: Target) -> Wait {
        self.until_free(target, |held| {
            held.counter != Counter::Export && registers.intersects(held.reg)
        })
    }

    /// The wait after which no event of these kinds is in flight.
    #[inline]
    pub fn until_finished(&self, events: Events, target: Target) -> Wait {
        let mut wait = Wait::NONE;
        for kind in members(Events(events.0 & self.events.0)) {
            for counter in Counter::ALL {
                if target.counted_events(counter).contains(Events(1 << kind)) {
                    wait = wait.with(counter, self.count(counter, self.later[kind], target));
                }
            }
        }
        wait
    }

    fn until_free(&self, target: Target, matters: impl Fn(&Held) -> bool) -> Wait {
        let matching = self.held.iter().filter(|held| matters(held));
        matching.fold(Wait::NONE, |wait, held| {
            wait.with(held.counter, self.count(held.counter, held.later, target))
        })
    }

    /// The count at which an event with `later` others behind it has finished.
    #[inline]
    fn count(&self, counter: Counter, later: u8, target: Target) -> u8 {
        if self.is_in_order(counter, target) { later.min(counter.limit(target) - 1) } else { 0 }
    }

    #[inline]
    fn is_in_order(&self, counter: Counter, target: Target) -> bool {
        Events(self.events.0 & target.counted_events(counter).0).finish_in_order()
    }

    /// Forgets what has finished after `wait`.
    pub fn wait(&mut self, wait: Wait, target: Target) {
        // Whatever has at least this many events behind it has finished.
        let mut finished = [u8::MAX; Counter::COUNT];
        for counter in Counter::ALL {
            let Some(count) = wait.get(counter) else {
                continue;
            };
            if count == 0 || self.is_in_order(counter, target) {
                finished[counter as usize] = count;
                for kind in members(Events(self.events.0 & target.counted_events(counter).0)) {
                    if self.later[kind] >= count {
                        self.events = self.events.without(Events(1 << kind));
                    }
                }
            }
        }
        self.release(|held| held.later >= finished[held.counter as usize]);
    }

    fn release(&mut self, is_finished: impl Fn(&Held) -> bool) {
        self.held.retain(|held| !is_finished(held));
        self.busy = RegSet::default();
        for held in &self.held {
            self.busy.insert(held.reg);
        }
    }

    /// Moves past `inst`.
    #[inline]
    pub fn advance(&mut self, inst: &Inst, target: Target, flat: FlatReach) {
        let info = inst.info();
        if info.class == Class::Valu {
            return;
        }
        if let Some(wait) = Wait::of(inst, target) {
            self.wait(wait, target);
        } else if info.is(Traits::CALL) {
            self.clear();
            self.events = target.counted_events(Counter::Store);
        } else {
            let effects = Effects::of(inst, target, flat);
            if !effects.events.is_empty() {
                self.issue(effects, target);
            }
        }
    }

    fn issue(&mut self, effects: Effects, target: Target) {
        for counter in Counter::ALL {
            let counted = target.counted_events(counter);
            if !counted.intersects(effects.events) {
                continue;
            }
            let limit = counter.limit(target);
            for held in &mut self.held {
                held.later += u8::from(held.counter == counter && held.later < limit);
            }
            for kind in members(Events(self.events.0 & counted.0)) {
                self.later[kind] = limit.min(self.later[kind] + 1);
            }
            if counter == Counter::Export {
                // Issue stalls while this counter is full.
                self.release(|held| held.counter == counter && held.later == limit);
            }
            if let Some(reg) =
                if counter == Counter::Export { effects.store_data } else { effects.result }
            {
                self.hold(reg, counter);
            }
        }
        self.events |= effects.events;
        for kind in members(effects.events) {
            self.later[kind] = 0;
        }
    }

    fn hold(&mut self, reg: Reg, counter: Counter) {
        self.add(Held { reg, counter, later: 0 });
    }

    /// Gives whether that is news.
    fn add(&mut self, new: Held) -> bool {
        if self.busy.intersects(new.reg)
            && let Some(old) =
                self.held.iter_mut().find(|old| (old.reg, old.counter) == (new.reg, new.counter))
        {
            let is_younger = new.later < old.later;
            old.later = old.later.min(new.later);
            return is_younger;
        }
        self.busy.insert(new.reg);
        self.held.push(new);
        true
    }
}

impl State for InFlight {
    fn assign(&mut self, other: &Self) {
        self.held.clone_from(&other.held);
        (self.busy, self.events, self.later) = (other.busy, other.events, other.later);
    }

    fn join(&mut self, other: &Self) -> bool {
        let mut changed = false;
        for kind in members(other.events) {
            if !self.events.contains(Events(1 << kind)) || other.later[kind] < self.later[kind] {
                self.later[kind] = other.later[kind];
                changed = true;
            }
        }
        self.events |= other.events;
        for (index, &held) in other.held.iter().enumerate() {
            if self.held.get(index) != Some(&held) {
                changed |= self.add(held);
            }
        }
        changed
    }
}

/// The bit numbers of the events in a set.
#[inline]
fn members(events: Events) -> impl Iterator<Item = usize> {
    let mut rest = events.0;
    std::iter::from_fn(move || {
        let kind = (rest != 0).then(|| rest.trailing_zeros() as usize)?;
        rest &= rest - 1;
        Some(kind)
    })
}
