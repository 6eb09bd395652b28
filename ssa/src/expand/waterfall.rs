//! Accesses whose scalar operands differ between lanes, run once for each value.

use smallvec::SmallVec;
use wavelift_isa::{Role, Target};

use crate::{Block, Builder, Cfg, Function, Home, IntCond, Op, Ty, Uniformity, Value};

/// Puts a loop round each [`Op::Machine`] access whose resource or scalar offset diverges. Returns
/// whether there was one, in which case the graph and the analysis are out of date.
pub fn wrap_divergent_operands(
    func: &mut Function,
    target: Target,
    cfg: &Cfg,
    uniformity: &Uniformity,
) -> bool {
    if !func.machine_ops.iter().any(|machine| machine.op.info().position(Role::Base).is_some()) {
        return false;
    }
    // Numbered nodes are about to move, so none may be reused.
    func.numbered.clear(0);
    let mut changed = false;
    for (position, &block) in cfg.order().iter().enumerate() {
        let divergent =
            |func: &Function, value| divergent_operands(func, value, uniformity, position as u32);
        if func.blocks[block].nodes.iter().all(|&value| divergent(func, value).is_empty()) {
            continue;
        }
        changed = true;
        // Judge every node before any of them moves to a block that the analysis does not know.
        let nodes = std::mem::take(&mut func.blocks[block].nodes);
        let nodes: Vec<_> =
            nodes.into_iter().map(|value| (value, divergent(func, value))).collect();
        let exit = func.blocks[block].exit.clone();
        let mut b = Builder::new(func, target);
        b.switch_to(block);
        for (value, operands) in nodes {
            if operands.is_empty() {
                b.list(value);
            } else {
                wrap(&mut b, value, &operands);
            }
        }
        let last = b.block();
        func.blocks[last].exit = exit;
    }
    changed
}

fn divergent_operands(
    func: &Function,
    value: Value,
    uniformity: &Uniformity,
    position: u32,
) -> SmallVec<[usize; 2]> {
    let node = &func[value];
    if node.op != Op::Machine {
        return SmallVec::new();
    }
    let slots = func.machine_ops[node.imm as usize].op.info().sources();
    let diverges = |index: usize| {
        uniformity.home_at(func, func.args(value)[index], position) == Home::Divergent
    };
    (0..slots.len())
        .filter(|&index| matches!(slots[index].role, Role::Base | Role::Offset) && diverges(index))
        .collect()
}

/// The access sits inside the loop, since lanes that leave a loop wait for the others.
fn wrap(b: &mut Builder, value: Value, operands: &[usize]) {
    let node = b.func[value];
    let mut args: SmallVec<[Value; 6]> = b.func.args(value).into();
    let [header, body, latch, rest]: [Block; 4] = std::array::from_fn(|_| b.new_block());
    b.loc = node.loc;
    b.jump(header, &[]);
    b.switch_to(header);
    let mut served = b.const_bool(true);
    for &index in operands {
        let own = args[index];
        args[index] = b.read_first_lane(own);
        for dword in 0..b.ty(own).dwords() {
            let [own, first] = [own, args[index]].map(|whole| b.extract(whole, dword, 1));
            let equal = b.icmp(IntCond::Eq, own, first);
            served = b.and(served, equal);
        }
    }
    let results = usize::from(node.ty != Ty::VOID);
    let nothing = [b.undef(node.ty)];
    b.branch(served, body, &[], latch, &nothing[..results]);

    b.switch_to(body);
    let access = b.func.new_node(Op::Machine, node.ty, &args, node.imm, body, node.loc);
    b.list(access);
    b.jump(latch, &[access][..results]);

    b.switch_to(latch);
    if results != 0 {
        // The old node becomes the parameter, so its uses need no change.
        let param = b.func.new_node(Op::Param, node.ty, &[], 0, latch, node.loc);
        b.func.nodes[value] = b.func[param];
        b.func.blocks[latch].params.push(value);
    }
    b.branch(served, rest, &[], header, &[]);
    b.switch_to(rest);
}
