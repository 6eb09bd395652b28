//! The `%amdgcn_*` cases again, compiled by LLVM.

use std::fmt::Write;

use wavelift::isa::Feature;
use wavelift::{OptLevel, Target};
use xtask::llvm;

use crate::case::{Call, MEMORY, Place, Source, Type};
use crate::{SUITES, kernel, targets};

fn spell(ty: &Type) -> String {
    let lane = match &*ty.lane {
        "bool" => "i1",
        "f16" => "half",
        "bf16" => "bfloat",
        "f32" => "float",
        "f64" => "double",
        "ptr1" | "ptr3" | "ptr4" => return format!("ptr addrspace({})", &ty.lane[3..]),
        lane => lane,
    };
    if ty.lanes == 1 { lane.into() } else { format!("<{} x {lane}>", ty.lanes) }
}

fn function(call: &Call, name: &str) -> Result<String, std::fmt::Error> {
    const GLOBAL: &str = "ptr addrspace(1)";
    const BARRIER: &str = "fence syncscope(\"workgroup\") release\ncall void @llvm.amdgcn.s.barrier()\nfence syncscope(\"workgroup\") acquire";
    let parameters: Vec<_> = (0..=call.args.len() + call.results.len())
        .map(|index| format!("{GLOBAL} %p{index}"))
        .collect();
    let mut f = format!(
        "define amdgpu_kernel void @{name}({}) \"amdgpu-flat-work-group-size\"=\"64,64\" {{\n",
        parameters.join(", ")
    );
    writeln!(f, "%item = call i32 @llvm.amdgcn.workitem.id.x()\n%wide = zext i32 %item to i64")?;
    let element = |index: usize, bytes: usize| {
        format!("%at{index} = getelementptr [{bytes} x i8], {GLOBAL} %p{index}, i32 %item")
    };
    if call.place == Place::Lds {
        writeln!(
            f,
            "{}\n%lds = getelementptr [16 x i8], ptr addrspace(3) @memory, i32 %item",
            element(0, 16)
        )?;
        writeln!(
            f,
            "%before = load <4 x i32>, {GLOBAL} %at0\nstore <4 x i32> %before, ptr addrspace(3) %lds\n{BARRIER}"
        )?;
    }
    writeln!(
        f,
        "%shifted = lshr i64 {}, %wide\n%active = trunc i64 %shifted to i1",
        call.active as i64
    )?;
    writeln!(
        f,
        "br i1 {}, label %call, label %done\ncall:",
        if call.active == u64::MAX { "true" } else { "%active" }
    )?;
    let mut args = Vec::new();
    for ((ty, source), index) in call.args.iter().zip(1..) {
        let (spelled, is_pointer) = (spell(ty), ty.lane.starts_with("ptr"));
        let stored = if is_pointer { ty.to_string() } else { spelled.clone() };
        let mut value = format!("%a{index}");
        match source {
            Source::Constant(constant) if ty.float().is_some() => value = format!("{constant}.0"),
            Source::Constant(constant) => value = constant.to_string(),
            Source::Lanes(_) => writeln!(
                f,
                "{}\n{value} = load {stored}, {GLOBAL} %at{index}",
                element(index, ty.bytes())
            )?,
            Source::Resource([stride, records, flags]) => {
                writeln!(
                    f,
                    "%r = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc({GLOBAL} %p0, i16 {stride}, i64 {records}, i32 {flags})"
                )?;
                writeln!(
                    f,
                    "%bits = ptrtoint ptr addrspace(8) %r to i128\n{value} = bitcast i128 %bits to <4 x i32>"
                )?;
            }
        }
        if is_pointer {
            let base = if ty.lane == "ptr3" { "@memory" } else { "%p0" };
            writeln!(f, "%q{index} = getelementptr i8, {spelled} {base}, {stored} {value}")?;
            value = format!("%q{index}");
        }
        args.push(format!("{spelled} {value}"));
    }
    let results: Vec<_> = call.results.iter().map(spell).collect();
    let (binding, returned) = match &results[..] {
        [] => ("", "void".into()),
        [only] => ("%out0 =", only.clone()),
        _ => ("%both =", format!("{{{}}}", results.join(", "))),
    };
    let intrinsic = match call.name[1..].trim_end_matches("_x3") {
        "amdgcn_alignbit" => "fshr".into(),
        name => name.replace('_', "."),
    };
    writeln!(f, "{binding} call {returned} @llvm.{intrinsic}({})", args.join(", "))?;
    for (at, ty) in call.results.iter().enumerate() {
        let (index, mut value) = (1 + call.args.len() + at, format!("{} %out{at}", results[at]));
        if results.len() > 1 {
            writeln!(f, "%out{at} = extractvalue {returned} %both, {at}")?;
        }
        if ty.lane == "bool" {
            writeln!(f, "%byte = zext {value} to i8")?;
            value = "i8 %byte".into();
        }
        writeln!(f, "{}\nstore {value}, {GLOBAL} %at{index}", element(index, ty.bytes()))?;
    }
    writeln!(f, "br label %done\ndone:")?;
    if call.place == Place::Lds {
        writeln!(
            f,
            "{BARRIER}\n%after = load <4 x i32>, ptr addrspace(3) %lds\nstore <4 x i32> %after, {GLOBAL} %at0"
        )?;
    }
    writeln!(f, "ret void\n}}")?;
    Ok(f)
}

fn compile(module: &str, target: Target) -> Result<Vec<u8>, String> {
    llvm::compile(module.as_bytes(), target)
        .and_then(|object| llvm::link(&[&object]))
        .map_err(|error| error.to_string())
}

/// On GFX6 and GFX7, LLVM 22 crashes on its reductions and on moving 16 bits between lanes.
fn crashes_llvm(call: &Call, target: Target) -> bool {
    let moves_half = call.name.ends_with("lane") && call.args[0].0.lane_bits() == 16;
    !target.has(Feature::Insts16Bit) && (moves_half || call.name.contains("wave_reduce"))
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_gives_the_same_results() {
    let (mut failures, mut compared) = (Vec::new(), 0);
    for target in targets() {
        let mut cases: Vec<_> = SUITES.iter().flat_map(|suite| suite(target)).collect();
        cases.retain(|case| {
            case.call.name.starts_with("%amdgcn_")
                && !matches!(kernel::compile(&case.call, target, OptLevel::None), Ok(None))
        });
        cases.retain(|case| !crashes_llvm(&case.call, target));
        let memory =
            format!("@memory = internal addrspace(3) global [{MEMORY} x i8] poison, align 16\n");
        let functions: Vec<_> = cases
            .iter()
            .enumerate()
            .map(|(index, case)| function(&case.call, &format!("k{index}")).unwrap())
            .collect();
        // One module is far faster, but only one for each case says which is at fault.
        let together = compile(&(memory.clone() + &functions.concat()), target);
        for (index, case) in cases.iter().enumerate() {
            let code = together
                .clone()
                .or_else(|_| compile(&(memory.clone() + &functions[index]), target));
            let verdict = code.and_then(|code| {
                case.judge(&kernel::run(&case.call, &code, &format!("k{index}"))?)
            });
            failures.extend(
                verdict
                    .err()
                    .map(|why| format!("{} on {target}/{}: {why}", case.call, target.wave_size())),
            );
            compared += 1;
        }
    }
    assert!(
        failures.is_empty(),
        "{} of {compared} failed:\n{}",
        failures.len(),
        failures.join("\n")
    );
    println!("{compared} calls agree");
}
