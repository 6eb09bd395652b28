//! The layout of a kernel's arguments, and which of them are buffers.

use cranelift_codegen::ir::{self, InstructionData, Opcode, types};
use cranelift_entity::EntityRef;
use wavelift_mir::Symbol;

use super::body::{Body, Called, edges_of};
use super::{KernelAttributes, is_pointer, struct_bytes};

/// The most bytes of parameters that a kernel can have.
const MAX_BYTES: u64 = 1 << 16;

/// A parameter's place in the kernarg segment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Argument {
    /// Where it starts.
    pub offset: u32,
    /// Its size in bytes.
    pub size: u32,
    /// Its alignment.
    pub align: u32,
    /// It is a pointer to global memory.
    pub is_buffer: bool,
    /// It is C's `restrict`.
    pub noalias: bool,
}

/// Places each parameter at its natural alignment. `dereferenced` stands in for `buffers`.
pub(super) fn lay_out(
    signature: &ir::Signature,
    kernel: &KernelAttributes,
    dereferenced: &[bool],
) -> Result<Vec<Argument>, String> {
    let mut end = 0u64;
    let mut arguments = Vec::with_capacity(signature.params.len());
    for (index, param) in signature.params.iter().enumerate() {
        let (size, align) = match struct_bytes(param) {
            Some(size) => (size, 8),
            None => (param.value_type.bytes(), param.value_type.bytes().max(1)),
        };
        let offset = end.next_multiple_of(align.into());
        end = offset + u64::from(size);
        if end > MAX_BYTES {
            return Err(format!("a kernel's parameters take at most {MAX_BYTES} bytes"));
        }
        let is_buffer = kernel.buffers.is_none() && is_pointer(param) && dereferenced[index];
        arguments.push(Argument { offset: offset as u32, size, align, is_buffer, noalias: false });
    }
    for &index in kernel.buffers.iter().flatten().chain(&kernel.noalias) {
        arguments[index as usize].is_buffer = true;
    }
    for &index in &kernel.noalias {
        arguments[index as usize].noalias = true;
    }
    Ok(arguments)
}

/// Which parameters an address derives from, given the same of each function that it calls.
pub(super) fn dereferenced_params<'a>(
    body: &Body,
    of_callee: impl Fn(Symbol) -> &'a [bool],
) -> Vec<bool> {
    let dfg = &body.clif.dfg;
    let mut addresses = Vec::new();
    // Pairs of a value and one that it derives from.
    let mut sources = Vec::new();
    for &inst in body.blocks().flat_map(|(_, insts)| insts) {
        let args = dfg.inst_args(inst);
        let mut derives = |from: &[ir::Value]| {
            sources.extend(from.iter().map(|&from| (dfg.first_result(inst), from)))
        };
        match dfg.insts[inst] {
            InstructionData::Call { func_ref, .. } => match *body.called(func_ref) {
                Called::Function(callee) => {
                    addresses.extend(
                        args.iter()
                            .zip(of_callee(callee))
                            .filter(|(_, used)| **used)
                            .map(|(arg, _)| arg),
                    );
                }
                Called::Intrinsic(_, facts) if facts.accesses_first_argument => {
                    addresses.push(args[0])
                }
                Called::Libcall(ir::LibCall::Memset) => addresses.extend(args.first()),
                Called::Libcall(_) => addresses.extend(args.iter().take(2)),
                _ => {}
            },
            ref data => match data.opcode() {
                Opcode::Iadd | Opcode::Band | Opcode::Bor => derives(args),
                Opcode::Isub => derives(&args[..1]),
                Opcode::Select | Opcode::SelectSpectreGuard => derives(&args[1..]),
                opcode if opcode.can_load() => addresses.extend(args.first()),
                opcode if opcode.can_store() => addresses.extend(args.last()),
                _ => {}
            },
        }
        for edge in edges_of(&body.clif, inst) {
            let params = dfg.block_params(edge.block(&dfg.value_lists));
            sources.extend(
                params
                    .iter()
                    .zip(edge.args(&dfg.value_lists))
                    .filter_map(|(&param, arg)| Some((param, arg.as_value()?))),
            );
        }
    }
    sources.retain(|&(value, _)| dfg.value_type(value) == types::I64);
    sources.sort_unstable();

    let mut reached = vec![false; dfg.num_values()];
    while let Some(value) = addresses.pop() {
        let value = dfg.resolve_aliases(value);
        if !std::mem::replace(&mut reached[value.index()], true) {
            let own = sources[sources.partition_point(|&(to, _)| to < value)..].iter();
            addresses.extend(own.take_while(|&&(to, _)| to == value).map(|&(_, from)| from));
        }
    }
    body.params().iter().map(|param| reached[param.index()]).collect()
}
