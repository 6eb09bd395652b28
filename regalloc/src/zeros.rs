//! Lets zero-extensions that follow one another share their upper half.
//!
//! Each `Pack` of a dword and zero would set a register to zero. Taking the zero from the one
//! before instead costs the same move at worst, and none where coalescing puts both in one pair.

use wavelift_isa::Target;
use wavelift_mir::{Bank, Function, Opcode, Operand};

use crate::rules::Rules;

/// The most instructions over which a zero is kept.
const REACH: usize = 24;

pub(crate) fn share(func: &mut Function, rules: &mut Rules, target: Target) {
    for block in func.blocks.values() {
        let mut last = None;
        for index in block.insts.range().filter(|&index| func.insts[index].opcode == Opcode::Pack) {
            let operands = func.insts[index].operands.range();
            if let [
                Operand::Virtual { reg, .. },
                Operand::Virtual { dwords: 1, .. },
                Operand::Literal(0),
            ] = func.operands[operands.clone()]
                && func.classes[reg].bank == Bank::Vector
                && let Some((earlier, at)) = last.replace((reg, index))
                && index - at <= REACH
                && !func.insts[at..index].iter().any(|inst| rules.changes_lanes(func, inst, target))
            {
                func.operands[operands.end - 1] =
                    Operand::Virtual { reg: earlier, offset: 1, dwords: 1 };
            }
        }
    }
}
