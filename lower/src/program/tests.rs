//! What the analysis concludes, where executing the code would not show it.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{self, AbiParam, InstBuilder, MemFlagsData, types};
use cranelift_codegen::isa::CallConv;
use wavelift_isa::Target;
use wavelift_mir::{Symbol, Usage};
use wavelift_ssa::{self as ssa, Op, Space};

use super::*;
use crate::{TranslateContext, translate};

fn signature() -> ir::Signature {
    let mut signature = ir::Signature::new(CallConv::Fast);
    signature.params.extend([AbiParam::new(types::I64); 3]);
    signature
}

/// Defines a function of three `i64`s. One whose name starts with `k` is a kernel.
fn define(
    program: &mut Program,
    name: &str,
    noinline: bool,
    body: impl FnOnce(&mut FuncCursor, [ir::Value; 3]),
) -> Symbol {
    let mut clif = ir::Function::with_name_signature(ir::UserFuncName::testcase(name), signature());
    let block = clif.dfg.make_block();
    let params = [(); 3].map(|()| clif.dfg.append_block_param(block, types::I64));
    let mut cursor = FuncCursor::new(&mut clif);
    cursor.insert_block(block);
    body(&mut cursor, params);
    cursor.ins().return_(&[]);
    let (symbol, kernel) =
        (program.declare(name), name.starts_with('k').then(KernelAttributes::default));
    program.define_function(symbol, clif, FunctionAttributes { kernel, noinline }).unwrap();
    symbol
}

fn call(cursor: &mut FuncCursor, name: &str, args: [ir::Value; 3]) {
    let (name, signature) =
        (ir::ExternalName::testcase(name), cursor.func.import_signature(signature()));
    let callee = cursor.func.import_function(ir::ExtFuncData {
        name,
        signature,
        colocated: true,
        patchable: false,
    });
    cursor.ins().call(callee, &args);
}

fn mention(cursor: &mut FuncCursor, name: &str) {
    let name = ir::ExternalName::testcase(name);
    let global = cursor.func.create_global_value(ir::GlobalValueData::Symbol {
        name,
        offset: 0.into(),
        colocated: true,
        tls: false,
    });
    cursor.ins().symbol_value(types::I32, global);
}

fn store_first(cursor: &mut FuncCursor, [address, value, _]: [ir::Value; 3]) {
    cursor.ins().store(MemFlagsData::trusted(), value, address, 0);
}

fn analyse(program: &Program) -> Analysis<'_> {
    let options = AnalysisOptions { inline: true, export_device_functions: false };
    Analysis::new(program, Target::parse("gfx1100").unwrap(), options).unwrap()
}

fn store_spaces(analysis: &Analysis, function: Symbol) -> Vec<Space> {
    let mut func = ssa::Function::default();
    translate(analysis, function, &mut TranslateContext::default(), &mut func).unwrap();
    func.nodes
        .values()
        .filter(|node| node.op == Op::Store)
        .map(|node| node.access().space)
        .collect()
}

#[test]
fn buffers_are_the_parameters_that_a_callee_dereferences_too() {
    let mut program = Program::default();
    define(&mut program, "store", true, store_first);
    let kernel = define(&mut program, "k", false, |cursor, [count, index, base]| {
        let offset = cursor.ins().imul(index, count);
        let address = cursor.ins().iadd(offset, base);
        call(cursor, "store", [address, count, index]);
    });
    let analysis = analyse(&program);
    let arguments = &analysis.kernel(kernel).unwrap().arguments;
    assert_eq!(
        arguments.iter().map(|argument| argument.is_buffer).collect::<Vec<_>>(),
        [false, false, true]
    );
}

#[test]
fn a_parameter_is_flat_only_if_a_private_address_escapes() {
    for (escapes, space) in [(false, Space::Global), (true, Space::Flat)] {
        let mut program = Program::default();
        let callee = define(&mut program, "store", true, store_first);
        let kernel = define(&mut program, "k", false, |cursor, [global, value, _]| {
            let slot = cursor.func.create_sized_stack_slot(ir::StackSlotData::new(
                ir::StackSlotKind::ExplicitSlot,
                8,
                3,
            ));
            let private = cursor.ins().stack_addr(types::I64, slot, 0);
            store_first(cursor, [private, value, value]);
            store_first(cursor, [global, value, value]);
            call(cursor, "store", [if escapes { private } else { global }, value, value]);
        });
        let analysis = analyse(&program);
        assert_eq!(store_spaces(&analysis, callee), [space]);
        assert_eq!(store_spaces(&analysis, kernel), [Space::Private, Space::Global]);
    }
}

#[test]
fn a_kernel_has_only_the_lds_that_it_reaches() {
    let mut program = Program::default();
    for (name, size, align) in [("bytes", 3, 1), ("tile", 1024, 16), ("shared", 40, 4)] {
        let symbol = program.declare(name);
        program.define_lds(symbol, Lds { size: Some(size), align }).unwrap();
    }
    define(&mut program, "helper", true, |cursor, _| mention(cursor, "shared"));
    let kernels = [
        define(&mut program, "k0", false, |_, _| {}),
        define(&mut program, "k1", false, |cursor, _| {
            ["bytes", "tile"].into_iter().for_each(|name| mention(cursor, name))
        }),
        define(&mut program, "k2", false, |cursor, args| call(cursor, "helper", args)),
    ];
    let analysis = analyse(&program);
    assert_eq!(kernels.map(|kernel| analysis.kernel(kernel).unwrap().lds_bytes), [0, 1027, 40]);
}

#[test]
fn stacks_add_up_along_the_deepest_chain() {
    let mut program = Program::default();
    let calls = |names: &'static [&str]| {
        move |cursor: &mut FuncCursor, args| names.iter().for_each(|name| call(cursor, name, args))
    };
    define(&mut program, "leaf", true, calls(&[]));
    define(&mut program, "middle", true, calls(&["leaf"]));
    define(&mut program, "again", false, calls(&["again"]));
    define(&mut program, "k0", false, calls(&["leaf", "middle"]));
    define(&mut program, "k1", false, calls(&["again"]));
    let totals = analyse(&program).total_usage(
        |_| Usage { frame_bytes: 16, makes_calls: true, ..Usage::default() },
        Usage::default(),
    );
    let stacks: Vec<_> =
        totals.iter().map(|usage| (usage.frame_bytes, usage.dynamic_stack)).collect();
    assert_eq!(stacks, [(16, false), (32, false), (16, true), (48, false), (32, true)]);
}

#[test]
fn a_deep_chain_is_inlined_and_still_located() {
    const DEPTH: usize = 5000;
    let mut program = Program::default();
    let kernel = define(&mut program, "k", false, |cursor, args| {
        (0..200).for_each(|_| call(cursor, "small", args))
    });
    define(&mut program, "small", false, store_first);
    let deep = define(&mut program, "k_deep", false, |cursor, args| call(cursor, "f0", args));
    for level in 0..DEPTH {
        define(&mut program, &format!("f{level}"), false, |cursor, args| {
            call(cursor, &format!("f{}", level + 1), args)
        });
    }
    let last = define(&mut program, &format!("f{DEPTH}"), false, |cursor, _| {
        cursor.ins().nop();
        cursor.ins().get_stack_pointer(types::I64);
    });
    let analysis = analyse(&program);
    assert_eq!(analysis.functions().collect::<Vec<_>>(), [kernel, deep]);
    assert_eq!(store_spaces(&analysis, kernel).len(), 200);
    let error =
        translate(&analysis, deep, &mut TranslateContext::default(), &mut ssa::Function::default())
            .unwrap_err();
    assert_eq!(error.symbol, last);
    let dfg = &program.function(last).unwrap().clif.dfg;
    let opcode = dfg.insts[error.instruction.unwrap()].opcode();
    assert_eq!(opcode, ir::Opcode::GetStackPointer);
    assert_eq!(error.cause, "frame-pointer queries are not supported");
}
