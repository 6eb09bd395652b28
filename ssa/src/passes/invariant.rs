//! Finds the loads from memory that nothing writes while the kernel runs.

use super::alias::may_share_memory;
use crate::{Access, Cfg, Effect, Function, Op, Scope, Space};

/// More kinds of store than this end the search.
const MAX_WRITERS: usize = 16;

/// Every work-item runs this same code, so a region that it never stores to can change only from
/// outside the launch. Seeing such a change takes an acquire beyond the workgroup.
pub(super) fn run(func: &mut Function, cfg: &Cfg) {
    if func.kernel.is_none() {
        return;
    }
    let mut writers = smallvec::SmallVec::<[Access; MAX_WRITERS]>::new();
    let mut has_candidate = false;
    for &value in cfg.order().iter().flat_map(|&block| &func.blocks[block].nodes) {
        let node = &func[value];
        match node.op {
            Op::Load if node.access().is_plain() => {
                has_candidate |= node.access().space == Space::Global && !node.access().invariant;
            }
            Op::Load | Op::Store | Op::Atomic(_) | Op::AtomicCas | Op::Fence => {
                let access = node.access();
                let is_known =
                    |known: &Access| (known.space, known.region) == (access.space, access.region);
                if access.order.acquires() && access.scope > Scope::Workgroup
                    || writers.len() == MAX_WRITERS
                {
                    return;
                }
                if !matches!(node.op, Op::Load | Op::Fence) && !writers.iter().any(is_known) {
                    writers.push(access);
                }
            }
            Op::Call | Op::Machine if func.effect(value) == Effect::Writes => return,
            _ => {}
        }
    }
    for &value in
        cfg.order().iter().filter(|_| has_candidate).flat_map(|&block| &func.blocks[block].nodes)
    {
        let node = &mut func.nodes[value];
        if node.op == Op::Load {
            let access = node.access();
            let is_written = writers.iter().any(|&writer| may_share_memory(writer, access));
            if access.is_plain() && access.space == Space::Global && !is_written {
                node.imm = Access { invariant: true, ..access }.to_bits();
            }
        }
    }
}
