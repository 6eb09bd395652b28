//! An intrinsic or a libcall is expanded in place, so a tail call to one is a call and a return.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{self, InstBuilder, InstructionData, Opcode, types};

/// Rewrites those tail calls. The function is not verified yet, and an invalid call stays so.
pub(super) fn split(clif: &mut ir::Function, is_builtin: impl Fn(ir::FuncRef) -> bool) {
    let mut cursor = FuncCursor::new(clif);
    while let Some(block) = cursor.next_block() {
        let Some(inst) = cursor.func.layout.last_inst(block) else { continue };
        let (own, dfg) = (cursor.func.signature.call_conv, &mut cursor.func.dfg);
        if let InstructionData::Call { opcode: opcode @ Opcode::ReturnCall, func_ref, .. } =
            &mut dfg.insts[inst]
            && let Some(callee) = dfg.ext_funcs.get(*func_ref)
            && let Some(signature) = dfg.signatures.get(callee.signature)
            && signature.call_conv == own
            && own.supports_tail_calls()
            && is_builtin(*func_ref)
        {
            *opcode = Opcode::Call;
            dfg.make_inst_results(inst, types::INVALID);
            let results = dfg.inst_results(inst).to_vec();
            cursor.goto_bottom(block);
            cursor.ins().return_(&results);
        }
    }
}
