//! Shortens the code that narrows and restores EXEC.
//!
//! Selection must leave room for moves on every edge of the lanes' graph. Once registers are
//! allocated most edges have none, and what was around them can be joined.

use wavelift_isa::{Feature, Form, Implicit, Inst, Op, Operand, Reg, Target, Traits};
use wavelift_mir::{Code, Link, Placed};

/// How far a comparison may move down to the write of EXEC that reads it.
const REACH: usize = 8;

/// Drops writes of EXEC that nothing sees, and turns a comparison that only narrows EXEC into
/// `v_cmpx`.
pub fn simplify_exec_writes(target: Target, code: &mut Code) {
    let (mut kept, exec) = (0, Operand::Reg(target.exec()));
    for block in 0..code.block_starts.len() {
        let start = std::mem::replace(&mut code.block_starts[block], kept as u32) as usize;
        let end = code.block_starts.get(block + 1).map_or(code.insts.len(), |&end| end as usize);
        let first_kept = kept;
        for index in start..end {
            let (before, after) = code.insts.split_at_mut(index + 1);
            let inst = before[index].inst;
            before[kept] = before[index];
            kept += 1;
            let is_dropped = match inst.op {
                Op::s_mov_b32 | Op::s_mov_b64 if inst.operands[0] == exec => {
                    after.first().is_some_and(|next| ignores_exec(&next.inst, exec))
                }
                Op::s_mov_b32 | Op::s_mov_b64 => inst.operands[0] == inst.operands[1],
                Op::s_and_b32 | Op::s_and_b64 if inst.operands[..2] == [exec, exec] => {
                    fuse(target, &mut before[first_kept..kept], &after[..end - index - 1])
                }
                _ => false,
            };
            kept -= usize::from(is_dropped);
        }
    }
    code.insts.truncate(kept);
}

/// Whether an instruction makes EXEC's value irrelevant.
fn ignores_exec(inst: &Inst, exec: Operand) -> bool {
    let is_move = matches!(inst.op, Op::s_mov_b32 | Op::s_mov_b64);
    inst.op == Op::s_endpgm || (is_move && inst.operands[0] == exec && inst.operands[1] != exec)
}

/// `block` ends in `s_and exec, exec`. If that reads a comparison's VCC, replaces the two
/// by one instruction, and then returns true and leaves the last of `block` to be dropped.
fn fuse(target: Target, block: &mut [Placed], rest: &[Placed]) -> bool {
    let (last, mask) = (block.len() - 1, target.vcc());
    // Before GFX10, memory accesses would have to wait several cycles after a `v_cmpx`.
    if !target.has(Feature::CmpxWritesOnlyExec) || block[last].inst.operands[2] != mask.into() {
        return false;
    }
    let touches = |placed: &Placed| {
        placed.inst.reads(target).chain(placed.inst.writes(target)).any(|reg| reg.overlaps(mask))
    };
    let Some(at) = (last.saturating_sub(REACH)..last).rfind(|&at| touches(&block[at])) else {
        return false;
    };
    let mut compare = block[at];
    let Some(op) = with_exec_result(compare.inst.op) else {
        return false;
    };
    let is_in_the_way = |placed: &Placed| {
        placed.link != Link::None
            || placed.inst.info().implicit_writes.contains(Implicit::MODE)
            || placed
                .inst
                .writes(target)
                .any(|reg| compare.inst.reads(target).any(|r| r.overlaps(reg)))
    };
    if compare.inst.operands[0] != mask.into()
        || !matches!(compare.inst.form, Form::Short | Form::Vop3)
        || block[at + 1..last].iter().any(is_in_the_way)
        || !is_dead(target, Reg::SCC, rest)
        || !is_dead(target, mask, rest)
    {
        return false;
    }
    compare.inst.op = op;
    compare.inst.operands[0] = Operand::None;
    compare.inst = compare.inst.shortest(target);
    block[at] = compare;
    block[at..last].rotate_left(1);
    true
}

/// For SCC or VCC, which are dead at the end of a block.
fn is_dead(target: Target, reg: Reg, rest: &[Placed]) -> bool {
    const LOOK_AHEAD: usize = 256;
    for Placed { inst, .. } in rest.iter().take(LOOK_AHEAD) {
        if inst.reads(target).any(|read| read.overlaps(reg)) {
            return false;
        }
        if inst.writes(target).any(|written| written == reg) {
            return true;
        }
    }
    rest.len() <= LOOK_AHEAD
}

/// The table lists each `v_cmpx` in the same order as its `v_cmp`.
fn with_exec_result(op: Op) -> Option<Op> {
    const DISTANCE: usize = Op::v_cmpx_eq_u32 as usize - Op::v_cmp_eq_u32 as usize;
    let info = op.info();
    let is_plain = info.is(Traits::COMPARE) && !info.implicit_writes.contains(Implicit::EXEC);
    is_plain.then(|| Op::ALL[op as usize + DISTANCE])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_comparison_has_its_own_cmpx() {
        for &op in Op::ALL.iter() {
            let expected =
                op.info().name.strip_prefix("v_cmp_").map(|rest| format!("v_cmpx_{rest}"));
            assert_eq!(with_exec_result(op).map(|op| op.info().name), expected.as_deref());
        }
    }
}
