//! Runs Cranelift's verifier.

use std::borrow::Cow;

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::entities::AnyEntity;
use cranelift_codegen::ir::{self, InstBuilder};
use cranelift_codegen::settings::Flags;
use wavelift_lower::Function;
use wavelift_mir::Symbol;

use crate::error::catch_panic;
use crate::{Error, ErrorKind, FuncId, Module};

/// From this many parameters on, a block is cheaper to copy than to verify as it is.
const MANY_PARAMS: usize = 64;

pub(crate) fn verify(
    module: &Module,
    (symbol, function): (Symbol, &Function),
    flags: &Flags,
) -> Result<(), Error> {
    let (inst, message) = match catch_panic(|| {
        cranelift_codegen::verify_function(&with_params_apart(&function.clif), flags)
    }) {
        Ok(Ok(())) => return Ok(()),
        Ok(Err(errors)) => match errors.0[0].location {
            AnyEntity::Inst(inst) => (Some(inst), errors.0[0].message.clone()),
            _ => (None, errors.0[0].to_string()),
        },
        Err(panic) => (None, format!("the function is malformed: {panic}")),
    };
    // Without a CPU to ask, the verifier rejects frame-pointer queries in words of its own.
    if let Some(cause) =
        inst.and_then(|inst| wavelift_lower::refusal(function.clif.dfg.insts[inst].opcode()))
    {
        return Err(module.error_at(ErrorKind::Invalid, FuncId(symbol), inst, cause));
    }
    Err(module.error_at(ErrorKind::Verifier, FuncId(symbol), inst, message))
}

/// The verifier checks all of a block's parameters again at each of its instructions. So it gets an
/// equivalent function, in which a block with many has no instruction but a jump to the rest.
fn with_params_apart(clif: &ir::Function) -> Cow<'_, ir::Function> {
    let mut checked = Cow::Borrowed(clif);
    for block in clif.layout.blocks() {
        if clif.dfg.num_block_params(block) >= MANY_PARAMS
            && let Some(first) = clif.layout.first_inst(block)
        {
            let copy = checked.to_mut();
            let rest = copy.dfg.make_block();
            copy.layout.split_block(rest, first);
            FuncCursor::new(copy).at_bottom(block).ins().jump(rest, &[]);
        }
    }
    checked
}
