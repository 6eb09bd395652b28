//! Wait counters.
//!
//! Memory instructions finish in the background. Each raises a [`Counter`] when it issues and
//! lowers it when it is done, and nothing but a [`Wait`] keeps later code from its registers.
//! [`Effects`] says what one instruction leaves in flight, and [`InFlight`] follows that through a
//! function without running it.

mod counters;
mod in_flight;

pub use counters::{Counter, Wait};
pub use in_flight::{Caution, InFlight};

use crate::{Access, Class, Feature, Generation, Inst, Op, Reg, Role, Target, flags::flag_set};

flag_set! {
    /// Kinds of work that a counter counts.
    Events(u16) {
        /// A vector memory load or returning atomic.
        LOAD = 1,
        /// A vector memory store, an atomic without a result, or a cache write-back.
        STORE = 1 << 1,
        /// A store that may go to scratch. It comes with `STORE`, and is not counted twice.
        SCRATCH_STORE = 1 << 2,
        /// A load from memory into LDS.
        LOAD_TO_LDS = 1 << 3,
        /// GFX12's `global_inv`.
        INVALIDATE = 1 << 4,
        /// An LDS instruction, or the LDS side of a flat one.
        LDS = 1 << 5,
        /// A scalar memory instruction.
        SCALAR = 1 << 6,
        /// A message, or a question to the barrier unit.
        MESSAGE = 1 << 7,
        /// GFX6 reading a store's data from its registers.
        STORE_DATA = 1 << 8,
        /// The vector memory side of a flat access before GFX10, which can finish early.
        EARLY_FLAT_MEMORY = 1 << 9,
        /// The LDS side of the same.
        EARLY_FLAT_LDS = 1 << 10,
    }
}

impl Events {
    const COUNT: usize = 11;

    /// Whether a counter with these events in flight drops in the order of issue. If it does not,
    /// only a wait for zero says anything about any one of them.
    #[inline]
    pub fn finish_in_order(self) -> bool {
        let unordered = Events::SCALAR | Events::EARLY_FLAT_MEMORY | Events::EARLY_FLAT_LDS;
        !self.intersects(unordered) && !self.contains(Events::LDS | Events::MESSAGE)
    }
}

impl Target {
    /// The kinds of event that raise `counter`.
    #[inline]
    pub fn counted_events(self, counter: Counter) -> Events {
        let only_if = |condition, events| if condition { events } else { Events::NONE };
        let stores = Events::STORE | Events::SCRATCH_STORE;
        let scalar = Events::SCALAR | Events::MESSAGE;
        let (own_stores, own_scalar) =
            (self.has(Feature::StoreCounter), self.has(Feature::SplitWaitCounters));
        match counter {
            Counter::Load => {
                let loads = Events::LOAD | Events::LOAD_TO_LDS | Events::INVALIDATE;
                loads | Events::EARLY_FLAT_MEMORY | only_if(!own_stores, stores)
            }
            Counter::Store => only_if(own_stores, stores),
            Counter::Lds => Events::LDS | Events::EARLY_FLAT_LDS | only_if(!own_scalar, scalar),
            Counter::Scalar => only_if(own_scalar, scalar),
            Counter::Export => Events::STORE_DATA,
        }
    }
}

/// Where the addresses of `flat_*` instructions can point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlatReach {
    /// Not into LDS, so they count as `global_*` instructions do. GFX7 and GFX8 have no others.
    Memory,
    /// Anywhere.
    Any,
}

/// What an instruction leaves in flight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    /// Each counter that [counts](Target::counted_events) any of these rises by one.
    pub events: Events,
    /// Nothing may read or write this register until every such counter but
    /// [`Counter::Export`] has passed the instruction.
    pub result: Option<Reg>,
    /// Nothing may write this register until [`Counter::Export`] has passed the instruction.
    pub store_data: Option<Reg>,
    /// The result lands after those of all earlier instructions on [`Counter::Load`], so it may
    /// overwrite them, also through a [`Role::Tied`] source, without a wait.
    pub overwrites_in_order: bool,
}

impl Effects {
    /// The effects of `inst`. They are empty for most instructions.
    #[inline]
    pub fn of(inst: &Inst, target: Target, flat: FlatReach) -> Effects {
        let events = match inst.info().class {
            Class::Valu => return Effects::default(),
            Class::Salu | Class::Control if !is_message(inst.op) => return Effects::default(),
            Class::Salu | Class::Control => Events::MESSAGE,
            Class::Smem => Events::SCALAR,
            Class::Ds => Events::LDS,
            _ => return Effects::of_vector_memory(inst, target, flat),
        };
        Effects { events, result: inst.writes(target).next(), ..Effects::default() }
    }

    fn reads_store_data_late(target: Target) -> bool {
        target.generation() == Generation::Gfx6
    }

    fn of_vector_memory(inst: &Inst, target: Target, flat: FlatReach) -> Effects {
        let info = inst.info();
        let result = inst.results().first().and_then(|result| result.reg());
        let mut events = match (info.access, inst.op) {
            (Access::Cache, Op::global_inv) => Events::INVALIDATE,
            (Access::Cache, Op::buffer_wbl2 | Op::global_wb | Op::global_wbinv) => Events::STORE,
            // Counting an invalidation that the hardware does not count would make waits too weak.
            (Access::Cache | Access::None, _) => return Effects::default(),
            (Access::LoadToLds, _) => Events::LOAD_TO_LDS,
            _ if result.is_some() => Events::LOAD,
            _ => Events::STORE,
        };
        if events == Events::STORE && matches!(info.class, Class::Scratch | Class::Flat) {
            events |= Events::SCRATCH_STORE;
        }
        let may_be_lds = info.class == Class::Flat && flat == FlatReach::Any;
        if may_be_lds {
            events |= Events::LDS;
            if target.generation() < Generation::Gfx10 {
                events |= Events::EARLY_FLAT_MEMORY | Events::EARLY_FLAT_LDS;
            }
        }
        let mut store_data = None;
        if Effects::reads_store_data_late(target) {
            store_data = inst.operand(Role::Data).reg();
            if store_data.is_some() {
                events |= Events::STORE_DATA;
            }
        }
        let overwrites_in_order =
            info.class != Class::Flat && target.generation() < Generation::Gfx12;
        Effects { events, result, store_data, overwrites_in_order }
    }
}

#[inline]
fn is_message(op: Op) -> bool {
    matches!(
        op,
        Op::s_sendmsg
            | Op::s_sendmsghalt
            | Op::s_sendmsg_rtn_b32
            | Op::s_sendmsg_rtn_b64
            | Op::s_barrier_signal_isfirst
            | Op::s_get_barrier_state
    )
}
