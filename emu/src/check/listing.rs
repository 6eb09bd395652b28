//! A function's instructions and branches, recovered from its bytes.

use wavelift_isa::{Inst, Op, Operand, Reg, Target, Traits, disassemble};

use super::Problem;

/// Where an instruction sends control, besides the next one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// Nowhere.
    Next,
    /// To the instruction with this index.
    Branch(u32),
    /// To another function, which will wait for anything in flight.
    Call,
    /// Back to the caller.
    Return,
}

/// One instruction. The halves of a VOPD pair are two, at one offset.
#[derive(Clone, Copy, Debug)]
pub struct Line {
    /// Its distance in bytes from the start of the function.
    pub offset: u32,
    /// The instruction.
    pub inst: Inst,
    /// Where it goes.
    pub flow: Flow,
}

/// Decodes a function. An error comes with its offset.
pub fn list(code: &[u8], target: Target) -> Result<Vec<Line>, (u32, Problem)> {
    let mut lines = Vec::new();
    for (offset, decoded) in disassemble(target, code) {
        let offset = offset as u32;
        let decoded = decoded.map_err(|error| (offset, Problem::Undecodable(error.to_string())))?;
        let halves = [Some(decoded.inst), decoded.second].into_iter().flatten();
        lines.extend(halves.map(|inst| Line { offset, inst, flow: Flow::Next }));
    }
    for index in 0..lines.len() {
        let Line { offset, inst, .. } = lines[index];
        let destination = if inst.info().is(Traits::CALL) {
            lines[index].flow = Flow::Call;
            continue;
        } else if inst.info().is(Traits::BRANCH) {
            i64::from(offset) + 4 + 4 * i64::from(inst.mods.offset as i16)
        } else if inst.op != Op::s_setpc_b64 {
            continue;
        } else if let Some(destination) =
            far_destination(&lines[..=index]).filter(|&to| 0 < to && to < code.len() as i64)
        {
            destination
        } else {
            let is_return = inst.operands[0] == Reg::RETURN_ADDRESS.into();
            lines[index].flow = if is_return { Flow::Return } else { Flow::Call };
            continue;
        };
        let found = lines.partition_point(|line| i64::from(line.offset) < destination);
        if lines.get(found).is_none_or(|line| i64::from(line.offset) != destination) {
            return Err((offset, Problem::WildBranch));
        }
        lines[index].flow = Flow::Branch(found as u32);
    }
    Ok(lines)
}

/// Where the `s_setpc_b64` that ends `lines` goes, if `s_getpc_b64` and an addition just before it
/// give its address.
fn far_destination(lines: &[Line]) -> Option<i64> {
    /// Room for the sequence, with waits and a spill of its registers in it.
    const REACH: usize = 16;
    let address = lines.last()?.inst.operands[0].reg()?;
    let mut distance = None;
    for line in lines.iter().rev().take(REACH) {
        match (line.inst.op, line.inst.operands) {
            (Op::s_getpc_b64, [result, ..]) if result == address.into() => {
                return Some(i64::from(line.offset) + 4 + distance?);
            }
            (Op::s_add_u32, [result, _, addend, ..]) if result == address.dword(0).into() => {
                distance = Some(i64::from(constant(addend)?));
            }
            _ => {}
        }
    }
    None
}

fn constant(operand: Operand) -> Option<i32> {
    match operand {
        Operand::Literal(bits) => Some(bits as i32),
        _ => (-16..=64).find(|&value| Operand::int(value) == operand),
    }
}
