//! Rules that only silicon enforces, checked on finished code.

use wavelift::isa::{self, Access, Class, Inst, Op, Reg, Type};
use wavelift::runtime::emulator::{CodeObject, Symbol};
use wavelift::{Compiler, Module, Options, Target};

use crate::kernels::targets;
use crate::llvm::whole_corpus;

fn compile(module: &Module, target: Target) -> CodeObject {
    let compiled = Compiler::new().compile(module, target, &Options::default());
    CodeObject::parse(compiled.unwrap().bytes()).unwrap()
}

fn instructions(object: &CodeObject, function: &Symbol, target: Target) -> Vec<Inst> {
    isa::disassemble(target, object.code(function))
        .map(|(_, decoded)| decoded.unwrap().inst)
        .collect()
}

/// Fails if the registers that `operands` picks as results overlap those that it picks as sources.
fn never_overlap(names: &str, operands: impl Fn(&Inst) -> (Vec<Reg>, Vec<Reg>)) {
    for target in targets(names) {
        let object = compile(&whole_corpus(target), target);
        let mut at_risk = 0;
        for function in &object.functions {
            for inst in instructions(&object, function, target) {
                let (results, sources) = operands(&inst);
                for result in results {
                    at_risk += sources.len();
                    let overlaps = sources.iter().any(|&source| source.overlaps(result));
                    assert!(!overlaps, "{} on {target}: {inst:?}", function.name);
                }
            }
        }
        assert!(at_risk > 0, "{target}");
    }
}

/// After a page fault a scalar load runs again, when part of its result may have arrived.
#[test]
fn a_load_that_can_be_replayed_keeps_its_address() {
    never_overlap("gfx942", |inst| {
        let is_scalar_load = inst.info().class == Class::Smem;
        [inst.results(), inst.sources()]
            .map(|list| list.iter().filter_map(|operand| operand.reg()))
            .map(|registers| registers.filter(|_| is_scalar_load).collect())
            .into()
    });
}

/// RDNA runs a wave64 as two halves, and the first writes its mask bits before the second reads.
#[test]
fn a_wave64_mask_result_misses_the_scalar_sources() {
    never_overlap("gfx1030/64", |inst| {
        let info = inst.info();
        let (mut masks, mut sources) = (Vec::new(), Vec::new());
        for (index, (operand, row)) in inst.operands.iter().zip(info.operands).enumerate() {
            match (index < info.num_results.into(), row.ty == Type::LaneMask) {
                (true, true) if info.class == Class::Valu => masks.extend(operand.reg()),
                (false, false) => sources.extend(operand.reg()),
                _ => {}
            }
        }
        (masks, sources)
    });
}

/// Nothing else may come between the loads that an `s_clause` covers, not even a hint.
#[test]
fn a_clause_covers_only_loads_of_one_class() {
    for target in targets("gfx1010 gfx1200") {
        let object = compile(&whole_corpus(target), target);
        let mut clauses = 0;
        for function in &object.functions {
            let insts = instructions(&object, function, target);
            for (at, inst) in insts.iter().enumerate() {
                if inst.op == Op::s_clause {
                    let members = &insts[at + 1..][..inst.mods.offset as usize + 1];
                    let kind = (members[0].info().class, Access::Load);
                    let fits = |member: &Inst| (member.info().class, member.info().access) == kind;
                    assert!(members.iter().all(fits), "{} on {target}", function.name);
                    clauses += 1;
                }
            }
        }
        assert!(clauses > 0, "{target}");
    }
}

/// Instruction prefetch runs past the last function, and must find mapped memory there.
#[test]
fn code_is_aligned_and_padded() {
    let text = "function %a() {\n; amdgpu: kernel\nblock0:\nreturn\n}\n";
    let module = Module::parse(&(text.to_owned() + &text.replace("%a", "%b")), "a.clif").unwrap();
    for (name, bytes, filler) in [
        ("gfx90a", 1024, Op::s_nop),
        ("gfx950", 1024, Op::s_nop),
        ("gfx1010", 192, Op::s_code_end),
        ("gfx1100", 384, Op::s_code_end),
        ("gfx1200", 384, Op::s_code_end),
    ] {
        let target = name.parse().unwrap();
        let object = compile(&module, target);
        for kernel in &object.kernels {
            assert_eq!((kernel.entry % 256, kernel.descriptor_address % 64), (0, 0));
        }
        let last = object.functions.last().unwrap();
        let padding = object.bytes(last.address + last.size, bytes).expect(name);
        let mut insts = isa::disassemble(target, padding);
        assert!(insts.all(|(_, decoded)| decoded.unwrap().inst.op == filler), "{name}");
    }
}
