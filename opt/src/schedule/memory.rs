//! Which memory accesses must keep their order.

use wavelift_isa::{Access, Class, Op, Role, Traits};
use wavelift_mir::{Function, Inst, Memory, Opcode};

/// The most stores that a load is tested against, and so can pass.
const STORES_PASSED: usize = 24;

/// The accesses so far to LDS, or to all other memory. Stores keep their order, so one edge to a
/// store stands for an edge to all those before it.
#[derive(Debug, Default)]
struct Space {
    stores: Vec<u32>,
    loads_since_store: Vec<u32>,
}

#[derive(Debug, Default)]
pub struct Accesses {
    spaces: [Space; 2],
}

impl Accesses {
    pub fn clear(&mut self) {
        for space in &mut self.spaces {
            space.stores.clear();
            space.loads_since_store.clear();
        }
    }

    /// Adds `insts[node]`, and gives `follow` the earlier ones that it must stay behind.
    pub fn add(
        &mut self,
        function: &Function,
        insts: &[Inst],
        node: u32,
        op: Op,
        mut follow: impl FnMut(u32),
    ) {
        let (inst, info) = (&insts[node as usize], op.info());
        if info.access == Access::None
            || info.access == Access::Load && inst.memory == Memory::Invariant
        {
            return;
        }
        let spaces = match info.class {
            Class::Ds => 0..1,
            _ if info.class == Class::Flat || info.access == Access::LoadToLds => 0..2,
            _ => 1..2,
        };
        for space in &mut self.spaces[spaces] {
            if info.access == Access::Load {
                let mut stores = space.stores.iter().rev().enumerate();
                let blocks = |passed, store| {
                    passed == STORES_PASSED || !are_disjoint(function, inst, &insts[store as usize])
                };
                if let Some((_, &store)) = stores.find(|&(passed, &store)| blocks(passed, store)) {
                    follow(store);
                }
                space.loads_since_store.push(node);
            } else {
                space
                    .stores
                    .last()
                    .copied()
                    .into_iter()
                    .chain(space.loads_since_store.drain(..))
                    .for_each(&mut follow);
                space.stores.push(node);
            }
        }
    }
}

/// Whether no work-item touches the same byte with both.
fn are_disjoint(function: &Function, load: &Inst, store: &Inst) -> bool {
    let (Opcode::Hardware(load_op), Opcode::Hardware(store_op)) = (load.opcode, store.opcode)
    else {
        return false;
    };
    let (load_info, store_info) = (load_op.info(), store_op.info());
    if store_info.access == Access::LoadToLds {
        return false;
    }
    if matches!((load.memory, store.memory), (Memory::Region(a), Memory::Region(b)) if a != b) {
        return true;
    }
    match (load_info.class, store_info.class) {
        (Class::Global | Class::Smem, Class::Scratch) | (Class::Scratch, Class::Global) => true,
        (Class::Ds, Class::Ds)
        | (Class::Global, Class::Global)
        | (Class::Scratch, Class::Scratch)
        | (Class::Flat, Class::Flat) => {
            let operand = |inst: &Inst, op: Op, role| {
                op.info()
                    .position(role)
                    .map(|index| function.operands[inst.operands.start as usize + index])
            };
            let is_same = |role| operand(load, load_op, role) == operand(store, store_op, role);
            let has_virtual_address = operand(load, load_op, Role::Address)
                .is_some_and(|address| address.reg().is_some());
            let (a, b) = (extent(load, load_op), extent(store, store_op));
            has_virtual_address
                && is_same(Role::Address)
                && is_same(Role::Base)
                && (a.end <= b.start || b.end <= a.start)
        }
        _ => false,
    }
}

/// The offsets from its address that an access stays within.
fn extent(inst: &Inst, op: Op) -> std::ops::Range<i32> {
    let (info, offset) = (op.info(), inst.mods.offset);
    let bytes = i32::from(info.access_bytes);
    if !info.is(Traits::TWO_ADDRESS) {
        return offset..offset + bytes;
    }
    let stride = if info.is(Traits::STRIDE_64) { 64 * bytes } else { bytes };
    let (first, second) = (offset & 255, offset >> 8 & 255);
    first.min(second) * stride..first.max(second) * stride + bytes
}
