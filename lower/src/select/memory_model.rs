//! The cache policy, waits and cache maintenance that each memory order and scope needs.

use wavelift_isa::{self as isa, Cache, Feature, Mods, Op::*};
use wavelift_mir::{Drain, Memory, Opcode};
use wavelift_ssa::{Access, Order, Scope, Space};

use super::Selection;

/// What an access does.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Load,
    Store,
    Atomic,
}

const EVERYTHING: Drain = Drain { loads: true, stores: true, lds: true, scalar: true };

/// Only a workgroup can see its LDS, so an atomic there synchronises with nobody else.
fn reach(access: Access) -> Scope {
    match access.space {
        Space::Lds => access.scope.min(Scope::Workgroup),
        _ => access.scope,
    }
}

impl Selection<'_> {
    /// The scope whose caches matter. A workgroup on one compute unit shares all of them.
    fn cache_scope(&self, scope: Scope) -> Scope {
        let spans_two_units =
            self.target.has(Feature::WorkgroupProcessor) && self.target.wgp_mode();
        if scope == Scope::Workgroup && !spans_two_units { Scope::Wave } else { scope }
    }

    fn scope_bits(&self, scope: Scope) -> Cache {
        if self.target.has(Feature::CacheScopeBits) {
            match scope {
                Scope::Workitem | Scope::Wave => Cache::default(),
                Scope::Workgroup => Cache::SC0,
                Scope::Device => Cache::SC1,
                Scope::System => Cache::SC0.with(Cache::SC1),
            }
        } else {
            match self.cache_scope(scope) {
                Scope::Workitem | Scope::Wave => Cache::default(),
                Scope::Workgroup => Cache::SCOPE_SE,
                Scope::Device => Cache::SCOPE_DEV,
                Scope::System => Cache::SCOPE_SYS,
            }
        }
    }

    pub(super) fn cache_policy(&self, access: Access, kind: Kind) -> Cache {
        if access.is_plain() || matches!(access.space, Space::Lds | Space::Private) {
            return Cache::default();
        }
        let scope = if access.volatile { Scope::System } else { access.scope };
        let target = self.target;
        if target.has(Feature::CacheScopeBits) && kind == Kind::Atomic {
            // On an atomic, `sc0` means that it returns a value.
            if scope == Scope::System { Cache::SC1 } else { Cache::default() }
        } else if target.has(Feature::CacheScopeBits) || target.has(Feature::CacheScopeField) {
            self.scope_bits(scope)
        } else {
            let misses = kind == Kind::Load && self.cache_scope(scope) > Scope::Wave;
            let dlc = if target.has(Feature::DlcBypassesGl1) {
                misses && scope >= Scope::Device
            } else {
                // Here the bit keeps the data out of the last-level cache.
                target.has(Feature::CacheDlc) && access.volatile
            };
            let only_if = |condition, bit| if condition { bit } else { Cache::default() };
            only_if(misses, Cache::GLC).with(only_if(dlc, Cache::DLC))
        }
    }

    pub(super) fn before_access(&mut self, access: Access, kind: Kind) {
        match kind {
            Kind::Load if access.order == Order::Sequential => self.drain_for(reach(access)),
            Kind::Store | Kind::Atomic if access.order.releases() => self.release(reach(access)),
            Kind::Store if access.volatile && self.target.has(Feature::CacheScopeField) => {
                self.drain(EVERYTHING)
            }
            _ => {}
        }
    }

    pub(super) fn after_access(&mut self, access: Access, kind: Kind) {
        if kind != Kind::Store && access.order.acquires() {
            self.drain_for(reach(access));
            self.invalidate(reach(access));
        } else if access.volatile && access.space != Space::Lds {
            self.drain(Drain { scalar: false, ..EVERYTHING });
        }
    }

    pub(super) fn fence(&mut self, access: Access) {
        if access.order.releases() {
            self.release(access.scope);
        } else if access.order.acquires() {
            self.drain_for(access.scope);
        }
        if access.order.acquires() {
            self.invalidate(access.scope);
        }
    }

    /// A workgroup of one wave has nobody to wait for.
    pub(super) fn barrier(&mut self) {
        if self.func.kernel.is_some() && self.func.max_workgroup_size <= self.target.wave_size() {
            self.drain(Drain::default());
        } else if self.target.has(Feature::SplitBarriers) {
            let workgroup = isa::Operand::MINUS_ONE.into();
            self.emit(s_barrier_signal, &[workgroup], Mods::default()).memory = Memory::Ordered;
            self.emit(s_barrier_wait, &[], Mods::offset(-1)).memory = Memory::Ordered;
        } else {
            self.ordered(s_barrier, Cache::default());
        }
    }

    fn ordered(&mut self, op: isa::Op, cache: Cache) {
        self.emit(op, &[], Mods { cache, ..Mods::default() }).memory = Memory::Ordered;
    }

    fn drain(&mut self, drain: Drain) {
        self.pseudo(Opcode::Drain(drain), &[], &[]);
    }

    /// Before GFX10 a compute unit performs its waves' vector accesses in order, so within a
    /// workgroup only LDS needs a wait.
    fn drain_for(&mut self, scope: Scope) {
        let lds = scope >= Scope::Workgroup;
        let vector = scope > Scope::Workgroup || (lds && self.target.has(Feature::StoreCounter));
        self.drain(Drain { loads: vector, stores: vector, lds, scalar: false });
    }

    fn release(&mut self, scope: Scope) {
        if self.target.has(Feature::CacheScopeBits) {
            if scope >= Scope::Device {
                self.ordered(buffer_wbl2, self.scope_bits(scope));
            }
        } else if scope == Scope::System && self.target.has(Feature::L2Writeback) {
            self.ordered(buffer_wbl2, Cache::default());
        } else if scope == Scope::System && self.target.has(Feature::CacheScopeField) {
            self.drain_for(scope);
            self.ordered(global_wb, Cache::SCOPE_SYS);
        }
        self.drain_for(scope);
    }

    fn invalidate(&mut self, scope: Scope) {
        let target = self.target;
        if self.cache_scope(scope) <= Scope::Wave {
            return;
        }
        if target.has(Feature::CacheScopeField) {
            self.ordered(global_inv, self.scope_bits(scope));
        } else if target.has(Feature::CacheScopeBits) {
            self.ordered(buffer_inv, self.scope_bits(scope));
        } else if target.has(Feature::Gl0Gl1Caches) {
            if scope >= Scope::Device {
                self.ordered(buffer_gl1_inv, Cache::default());
            }
            self.ordered(buffer_gl0_inv, Cache::default());
        } else {
            if scope == Scope::System && target.has(Feature::L2Writeback) {
                self.ordered(buffer_invl2, Cache::default());
            }
            let only_volatile = target.supports(buffer_wbinvl1_vol);
            self.ordered(
                if only_volatile { buffer_wbinvl1_vol } else { buffer_wbinvl1 },
                Cache::default(),
            );
        }
    }
}
