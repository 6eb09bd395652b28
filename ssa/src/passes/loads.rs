//! Replaces a load with what an earlier load or store had at the same place.

use super::alias::Location;
use crate::{Block, Builder, Cfg, Input, Op, Value};

const REMEMBERED: usize = 256;
/// A location is forgotten once this many stores have followed it.
const MAX_STORES_CROSSED: usize = 32;

#[derive(Clone, Copy)]
struct Content {
    /// The load or store.
    access: Value,
    block: Block,
    /// How many stores came before.
    time: u32,
}

/// What a sweep in block order has seen of memory. Every path between two accesses lies between
/// them in that order, unless it takes a back edge.
#[derive(Default)]
pub(super) struct KnownMemory {
    contents: Vec<Option<Content>>,
    stores: Vec<Value>,
    /// Contents from before this time are stale.
    valid_from: u32,
}

impl KnownMemory {
    pub fn clear(&mut self) {
        self.contents.clear();
        self.contents.resize(REMEMBERED, None);
        self.stores.clear();
        self.valid_from = 0;
    }

    /// Anything may have been written.
    pub fn forget(&mut self) {
        self.stores.push(crate::Node::NO_ARG);
        self.valid_from = self.stores.len() as u32;
    }

    /// Notes a plain store.
    pub fn store(&mut self, b: &Builder, store: Value) {
        self.stores.push(store);
        self.remember(b, &Location::of(b.func, store), store);
    }

    /// What a plain load is known to give. Otherwise notes the load.
    #[inline]
    pub fn load(&mut self, b: &mut Builder, cfg: &Cfg, load: Value) -> Option<Value> {
        let location = Location::of(b.func, load);
        let known = fixed_workgroup_size(b, &location).or_else(|| self.recall(b, cfg, &location));
        if known.is_none() {
            self.remember(b, &location, load);
        }
        known
    }

    fn slot(location: &Location) -> usize {
        let mixed =
            (location.base.as_u32() << 16 ^ location.offset as u32).wrapping_mul(0x9e37_79b9);
        (mixed >> (32 - REMEMBERED.ilog2())) as usize
    }

    fn remember(&mut self, b: &Builder, location: &Location, access: Value) {
        let time = self.stores.len() as u32;
        self.contents[Self::slot(location)] = Some(Content { access, block: b.block(), time });
    }

    #[inline]
    fn recall(&self, b: &mut Builder, cfg: &Cfg, wanted: &Location) -> Option<Value> {
        let content = self.contents[Self::slot(wanted)]?;
        let earlier = Location::of(b.func, content.access);
        let is_same = (earlier.base, earlier.offset) == (wanted.base, wanted.offset)
            && earlier.access.space == wanted.access.space
            && earlier.access.bytes >= wanted.access.bytes;
        if !is_same || !cfg.dominates(content.block, b.block()) {
            return None;
        }
        let since = &self.stores[content.time as usize..];
        let is_intact = wanted.access.invariant
            || content.time >= self.valid_from
                && since.len() <= MAX_STORES_CROSSED
                && !since.iter().any(|&store| Location::of(b.func, store).may_overlap(wanted));
        if !is_intact {
            return None;
        }
        let node = &b.func[content.access];
        let data = if node.op == Op::Store { node.arg(1) } else { content.access };
        let data = b.extract(data, 0, wanted.access.ty().dwords());
        let bits = u32::from(wanted.access.bytes) * 8;
        Some(match wanted.access.signed {
            _ if bits >= 32 => data,
            true => b.sbfe(data, 0, bits),
            false => b.ubfe(data, 0, bits),
        })
    }
}

/// The hidden arguments hold the workgroup's size, 16 bits for each axis.
#[inline]
fn fixed_workgroup_size(b: &mut Builder, location: &Location) -> Option<Value> {
    const OFFSETS: [i64; 3] = [12, 14, 16];
    let base = &b.func[location.base];
    if (base.op, base.imm, location.access.bytes) != (Op::Input, Input::ImplicitArgPtr as u64, 2) {
        return None;
    }
    let axis = OFFSETS.iter().position(|&offset| offset == location.offset)?;
    Some(b.const32(b.func.workgroup_size?[axis]))
}
