//! Inserts the waits that memory results and the memory model need, each as late and as weak as
//! every path to it allows.

use wavelift_isa::hazards::DEALLOC_VGPRS;
use wavelift_isa::waits::{Caution, Events, FlatReach, InFlight, Wait};
use wavelift_isa::{Feature, Form, Inst, Op, RegSet, Target};
use wavelift_mir::{Code, Drain, Link, Placed};

use crate::hazards::move_shift_counts;
use crate::patch::{Insertions, Patcher, Visitor};

/// The wait insertion pass. Reusing one saves its allocations.
#[derive(Debug, Default)]
pub struct Waits {
    patcher: Patcher<InFlight>,
}

impl Waits {
    /// Inserts waits into `code`, and replaces its [`Link::Drain`]s.
    ///
    /// `has_generic_accesses` says that a `flat_*` instruction may reach LDS. It matters only where
    /// global memory is reached by those instructions too.
    pub fn run(
        &mut self,
        target: Target,
        code: &mut Code,
        is_kernel: bool,
        has_generic_accesses: bool,
    ) {
        // The registers that this swaps may be waiting for loads, so it cannot come later.
        move_shift_counts(target, code);
        let may_reach_lds = has_generic_accesses || target.has(Feature::GlobalInsts);
        let flat = if may_reach_lds { FlatReach::Any } else { FlatReach::Memory };
        let frees_vgprs = target.has(Feature::DeallocVgprsMessage)
            && target.waves_with_vgprs(code.usage.vgprs.max(1)) < target.max_waves();
        self.patcher.run(code, &Inserter { target, flat, is_kernel, frees_vgprs });
    }
}

struct Inserter {
    target: Target,
    flat: FlatReach,
    is_kernel: bool,
    /// VGPRs are what keeps more waves from starting, so it pays to give them up early.
    frees_vgprs: bool,
}

impl Inserter {
    #[inline]
    fn insert(&self, state: &mut InFlight, wait: Wait, out: &mut Insertions) {
        if !wait.is_none() {
            wait.instructions(self.target, |inst| out.push(inst));
            state.wait(wait, self.target);
        }
    }

    /// The wait that must come before the first of `rest`.
    #[inline]
    fn needed(&self, state: &InFlight, rest: &[Placed]) -> Wait {
        let before = |placed: &Placed| {
            state.needed_by(&placed.inst, self.target, self.flat, Caution::Possible)
        };
        match (rest[0].link, rest[0].inst.form) {
            (Link::Drain(drain), _) => state.until_finished(drained_events(drain), self.target),
            (Link::Return, _) => state.needed_by_return(self.target, Caution::Possible),
            (_, Form::DualX) => before(&rest[0]).and(before(&rest[1])),
            (_, Form::DualY) => Wait::NONE,
            _ => before(&rest[0]),
        }
    }
}

impl Visitor for Inserter {
    type State = InFlight;

    fn enter(&self, state: &mut InFlight) {
        state.enter(self.target, self.is_kernel);
    }

    #[inline]
    fn visit(&self, state: &mut InFlight, rest: &[Placed], out: &mut Insertions) {
        let is_placeholder = matches!(rest[0].link, Link::Drain(_));
        let mut wait = self.needed(state, rest);
        if is_placeholder && !wait.is_none() && rest.len() > 1 {
            // One instruction can do for both.
            wait = wait.and(self.needed(state, &rest[1..]));
        }
        self.insert(state, wait, out);
        if self.frees_vgprs && rest[0].inst.op == Op::s_endpgm {
            // A wave lingers until its stores finish. The message would free its scratch too.
            let events = state.events();
            if events.contains(Events::STORE) && !events.contains(Events::SCRATCH_STORE) {
                out.push(Inst::immediate(Op::s_sendmsg, DEALLOC_VGPRS));
            }
        }
        if !is_placeholder {
            state.advance(&rest[0].inst, self.target, self.flat);
        }
    }

    /// A wait inside the loop for something from before it would, on later iterations, wait for
    /// the loop's own accesses instead.
    fn before_inner_loop(&self, state: &mut InFlight, body: &[Placed], out: &mut Insertions) {
        if *state.busy() == RegSet::default() {
            return;
        }
        let (mut invariants, mut written) = (RegSet::default(), RegSet::default());
        for placed in body {
            for source in placed.inst.sources().iter().filter_map(|source| source.reg()) {
                if state.busy().intersects(source) && !written.intersects(source) {
                    invariants.insert(source);
                }
            }
            if placed.inst.info().class.is_memory() {
                placed.inst.writes(self.target).for_each(|result| written.insert(result));
            }
        }
        self.insert(state, state.needed_by_any_of(&invariants, self.target), out);
    }
}

fn drained_events(drain: Drain) -> Events {
    // A wave may acquire for others, which must not get past its next release any sooner.
    let loads = Events::LOAD | Events::LOAD_TO_LDS | Events::INVALIDATE;
    let kinds = [
        (drain.loads, loads),
        (drain.stores, Events::STORE),
        (drain.lds, Events::LDS | Events::LOAD_TO_LDS),
        (drain.scalar, Events::SCALAR),
    ];
    kinds
        .into_iter()
        .filter(|&(is_drained, _)| is_drained)
        .fold(Events::NONE, |all, (_, events)| all | events)
}
