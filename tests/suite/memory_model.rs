//! Every fence, atomic and volatile access is at least as strong as LLVM's.
//!
//! Both compilers get the same function: a few plain accesses, the operation, and a plain store.
//! Waits are compared by what they achieve, so it does not matter how they are split or merged.

use std::collections::BTreeSet;
use std::fmt::Write;

use wavelift::isa::waits::{Counter, Effects, FlatReach, Wait};
use wavelift::isa::{self, Cache, Class, Feature, Inst};
use wavelift::runtime::emulator::CodeObject;
use wavelift::{Compiler, Module, Options, Target};
use xtask::{Result, corpus, llvm};

use crate::kernels::targets;

/// LLVM's names, in the order of our numbers.
const ORDERS: [&str; 5] = ["monotonic", "acquire", "release", "acq_rel", "seq_cst"];
const SCOPES: [&str; 5] = ["singlethread", "wavefront", "workgroup", "agent", ""];

/// An address space: its name, and the address in it as CLIF and as LLVM IR.
type Space = (&'static str, &'static str, &'static str);
const GLOBAL: Space = ("global", "v2", "ptr addrspace(1) %global");
const LDS: Space = ("lds", "v3", "ptr addrspace(3) %lds");
const FLAT: Space = ("flat", "v4", "ptr %flat");

/// One operation in both languages. A result is called `v20` and `%result`.
struct Case {
    name: String,
    clif: String,
    llvm: String,
}

fn fence(order: usize, scope: usize) -> Case {
    Case {
        name: format!("fence_{}_{scope}", ORDERS[order]),
        clif: format!("call fn0(v1{order}, v1{scope})"),
        llvm: format!("fence syncscope(\"{}\") {}", SCOPES[scope], ORDERS[order]),
    }
}

fn accesses((space, address, pointer): Space) -> Vec<Case> {
    // Each has an `i32` form and, after it, an `i64` one.
    let callee = |first: u8| format!("call fn{}", first + u8::from(space != LDS.0));
    let case = |name: &str, clif, llvm| Case { name: format!("{name}_{space}"), clif, llvm };
    let mut cases = vec![
        case(
            "volatile_load",
            format!("v20 = {}({address})", callee(7)),
            format!("%result = load volatile i32, {pointer}"),
        ),
        case(
            "volatile_store",
            format!("{}({address}, v5)", callee(9)),
            format!("store volatile i32 %value, {pointer}"),
        ),
    ];
    for (order, scope) in (0..5).flat_map(|order| (0..5).map(move |scope| (order, scope))) {
        let ours = format!("v1{order}, v1{scope}");
        let theirs = format!("syncscope(\"{}\") {}", SCOPES[scope], ORDERS[order]);
        let mut add = |kind: &str, clif, llvm| {
            cases.push(case(&format!("{kind}_{}_{scope}", ORDERS[order]), clif, llvm));
        };
        if [0, 1, 4].contains(&order) {
            add(
                "load",
                format!("v20 = {}({address}, {ours})", callee(1)),
                format!("%result = load atomic i32, {pointer} {theirs}, align 4"),
            );
        }
        if [0, 2, 4].contains(&order) {
            add(
                "store",
                format!("{}({address}, v5, {ours})", callee(3)),
                format!("store atomic i32 %value, {pointer} {theirs}, align 4"),
            );
        }
        for (kind, result, name) in [("modify", "v20", "%result"), ("blind", "v21", "%unused")] {
            add(
                kind,
                format!("{result} = {}({address}, v5, {ours})", callee(5)),
                format!("{name} = atomicrmw add {pointer}, i32 %value {theirs}"),
            );
        }
    }
    cases
}

fn cases(target: Target) -> Vec<Case> {
    let mut cases: Vec<_> =
        (1..5).flat_map(|order| (0..5).map(move |scope| fence(order, scope))).collect();
    // One wave acquires for its whole workgroup, as in a barrier across the grid.
    let (acquire, release) = (fence(1, 3), fence(2, 2));
    cases.push(Case {
        name: "acquire_then_release".into(),
        clif: format!("{}\n{}", acquire.clif, release.clif),
        llvm: format!("{}\n{}", acquire.llvm, release.llvm),
    });
    cases.extend([GLOBAL, LDS].into_iter().flat_map(accesses));
    if target.has(Feature::Flat) {
        cases.extend(accesses(FLAT));
    }
    cases
}

impl Case {
    /// The plain accesses are narrower than a dword, which tells them from the operation. The
    /// shifts show that its address is aligned.
    fn as_clif(&self) -> String {
        let Self { name, clif, .. } = self;
        let result = if clif.contains("v20") { "v20" } else { "v5" };
        let mut callees = "fn0 = %gpu_fence(i32, i32)\n".to_owned();
        let signatures = [
            "atomic_load(T, i32, i32) -> i32",
            "atomic_store(T, i32, i32, i32)",
            "atomic_add(T, i32, i32, i32) -> i32",
            "volatile_load(T) -> i32",
            "volatile_store(T, i32)",
        ];
        let typed = signatures.map(|signature| ["i32", "i64"].map(|ty| signature.replace('T', ty)));
        for (number, signature) in (1..).zip(typed.as_flattened()) {
            writeln!(callees, "fn{number} = %gpu_{signature}").unwrap();
        }
        format!(
            "function %{name}(i32, i32, i32, i64, i32) -> i32 {{
                gv0 = symbol %memory
                {callees}
            block0(v0: i32, v30: i32, v31: i32, v32: i64, v5: i32):
                v33 = iconst.i32 2
                v1 = ishl v30, v33
                v3 = ishl v31, v33
                v4 = ishl v32, v33
                v6 = symbol_value.i64 gv0
                v7 = uextend.i64 v0
                v8 = iadd v6, v7
                v9 = uextend.i64 v1
                v2 = iadd v6, v9
                v10 = iconst.i32 0
                v11 = iconst.i32 1
                v12 = iconst.i32 2
                v13 = iconst.i32 3
                v14 = iconst.i32 4
                v15 = uload8.i32 notrap aligned v8
                istore8 notrap aligned v5, v2+64
                istore8 notrap aligned v5, v3+64
                {clif}
                istore16 notrap aligned v5, v8+32
                v16 = iadd v15, {result}
                return v16
            }}\n"
        )
    }

    fn as_llvm(&self) -> String {
        let Self { name, llvm, .. } = self;
        let result = if llvm.contains("%result") { "%result" } else { "%value" };
        format!(
            "define protected i32 @{name}(ptr addrspace(1) %source, ptr addrspace(1) %target, {},
                    ptr addrspace(3) %shared, {}, {}, ptr addrspace(1) %last, i32 %value) {{
                %byte = trunc i32 %value to i8
                %half = trunc i32 %value to i16
                %loaded = load i8, ptr addrspace(1) %source
                store i8 %byte, ptr addrspace(1) %target
                store i8 %byte, ptr addrspace(3) %shared
                {llvm}
                store i16 %half, ptr addrspace(1) %last
                %wide = zext i8 %loaded to i32
                %sum = add i32 %wide, {result}
                ret i32 %sum
            }}\n",
            GLOBAL.2, LDS.2, FLAT.2
        )
    }
}

/// An instruction's part in the test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    EarlierLoad,
    EarlierStore,
    EarlierLdsStore,
    Operation,
    Maintenance(&'static str),
    LaterStore,
}

impl Step {
    fn of(inst: &Inst) -> Option<Step> {
        let info = inst.info();
        Some(match (info.access, info.access_bytes) {
            (isa::Access::Cache, _) => Step::Maintenance(info.name),
            _ if !info.class.is_memory() || info.class == Class::Smem => return None,
            (isa::Access::Load, 1) => Step::EarlierLoad,
            (_, 1) if info.class == Class::Ds => Step::EarlierLdsStore,
            (_, 1) => Step::EarlierStore,
            (_, 2) => Step::LaterStore,
            _ => Step::Operation,
        })
    }
}

/// What a function's code guarantees.
#[derive(Default)]
struct Guarantees {
    /// The operation and the cache maintenance, in order, with their cache policies.
    policies: Vec<(Step, Cache)>,
    /// Pairs of which the first is over, as far as a counter can tell, before the second starts.
    orderings: BTreeSet<(Step, u8, Step)>,
}

impl Guarantees {
    fn of(object: &CodeObject, name: &str, target: Target) -> Result<Self> {
        let function = object.functions.iter().find(|symbol| symbol.name == name);
        let code = object.code(function.ok_or("no such function")?);
        let mut this = Self::default();
        let (mut pending, mut finished) = (Vec::<(Step, Counter)>::new(), Vec::new());
        for (_, decoded) in isa::disassemble(target, code) {
            let inst = decoded?.inst;
            if let Some(wait) = Wait::of(&inst, target) {
                for counter in Counter::ALL {
                    let counts = |&(_, own): &(Step, Counter)| own == counter;
                    let left = wait.get(counter).map_or(usize::MAX, usize::from);
                    let over = pending.iter().filter(|step| counts(step)).count();
                    let oldest = pending.extract_if(.., |step| counts(step));
                    finished.extend(oldest.take(over.saturating_sub(left)));
                }
            }
            let Some(step) = Step::of(&inst) else {
                continue;
            };
            if step >= Step::Operation {
                let pairs = finished.iter().map(|&(first, by)| (first, by as u8, step));
                this.orderings.extend(pairs);
            }
            if matches!(step, Step::Operation | Step::Maintenance(_)) {
                this.policies.push((step, inst.mods.cache));
            }
            let is_flat = step == Step::Operation && name.ends_with(FLAT.0);
            let reach = if is_flat { FlatReach::Any } else { FlatReach::Memory };
            let events = Effects::of(&inst, target, reach).events;
            let counters = Counter::ALL.into_iter().filter(|&counter| {
                counter != Counter::Export && target.counted_events(counter).intersects(events)
            });
            pending.extend(counters.map(|counter| (step, counter)));
        }
        Ok(this)
    }
}

fn differences(target: Target) -> Result<Vec<String>> {
    let cases = cases(target);
    let mut clif = "; amdgpu: global %memory size=4096 align=4\n".to_owned();
    clif.extend(cases.iter().map(Case::as_clif));
    let mut options = Options::default();
    options.export_device_functions = true;
    let ours = Compiler::new().compile(&Module::parse(&clif, "cases.clif")?, target, &options)?;
    let ir: String = cases.iter().map(Case::as_llvm).collect();
    let theirs = llvm::link(&[&llvm::compile_in_order(ir.as_bytes(), target)?])?;
    let (ours, theirs) = (CodeObject::parse(ours.bytes())?, CodeObject::parse(&theirs)?);
    let mut found = Vec::new();
    for Case { name, .. } in &cases {
        let ours = Guarantees::of(&ours, name, target)?;
        let theirs = Guarantees::of(&theirs, name, target)?;
        let label = format!("{name} on {}, WGP {}", corpus::label(target), target.wgp_mode());
        if ours.policies != theirs.policies {
            found.push(format!("{label}: {:?}, not {:?}", ours.policies, theirs.policies));
        }
        let missing: Vec<_> = theirs.orderings.difference(&ours.orderings).collect();
        if !missing.is_empty() {
            found.push(format!("{label}: no wait for {missing:?}"));
        }
    }
    Ok(found)
}

#[test]
#[ignore = "needs LLVM 22"]
fn no_weaker_than_llvms() -> Result {
    let mut all = targets("gfx600 gfx700 gfx803 gfx900 gfx908 gfx90a gfx942 gfx950");
    for target in targets("gfx1010 gfx1030 gfx1100 gfx1150 gfx1200") {
        all.extend([true, false].map(|wgp_mode| target.with_wgp_mode(wgp_mode)));
    }
    let found = all.into_iter().map(differences).collect::<Result<Vec<_>>>()?.concat();
    assert!(found.is_empty(), "{} differ:\n{}", found.len(), found.join("\n"));
    Ok(())
}
