//! Every row of the table, on every family, and the figures about targets, against LLVM's tools.

mod common;

use common::{samples, targets, wave_sizes};
use std::collections::{BTreeMap, HashMap};
use wavelift_isa::*;
use wavelift_testing::{Random, pipe_unchecked};

/// What an LLVM tool writes to standard output and standard error when given `lines`.
fn run(tool: &str, arguments: &[&str], target: Target, lines: &[String]) -> (String, String) {
    let command = format!(
        "{tool} {} -mcpu={} -mattr=+wavefrontsize{}",
        arguments.join(" "),
        target.processor(),
        target.wave_size()
    );
    let output = pipe_unchecked(&command, (lines.join("\n") + "\n").as_bytes());
    (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

/// For each line, the text and bytes that `llvm-mc` makes of it, or its complaint.
fn assemble(target: Target, lines: &[String]) -> Vec<Result<(String, Vec<u8>), String>> {
    let (stdout, stderr) =
        run("llvm-mc-22", &["-triple=amdgcn-amd-amdhsa", "-show-encoding"], target, lines);
    let errors: HashMap<usize, &str> = stderr
        .lines()
        .filter_map(|line| {
            let (place, message) = line.strip_prefix("<stdin>:")?.split_once(": error: ")?;
            Some((place.split(':').next()?.parse().ok()?, message))
        })
        .collect();
    let mut encoded = stdout.lines().filter_map(|line| line.split_once("; encoding: ["));
    let result = |number| match errors.get(&number) {
        Some(message) => Err(message.to_string()),
        None => {
            let (text, bytes) = encoded
                .next()
                .unwrap_or_else(|| panic!("llvm-mc-22 stopped early on {target}: {stderr}"));
            let byte = |text: &str| u8::from_str_radix(&text[2..4], 16).unwrap();
            Ok((text.trim().to_string(), bytes.split(',').map(byte).collect()))
        }
    };
    (1..=lines.len()).map(result).collect()
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_assembles_our_text_to_our_bytes() {
    let mut failures = BTreeMap::new();
    let mut compared = 0;
    for target in targets() {
        let samples = samples(target, 16);
        let lines: Vec<_> =
            samples.iter().map(|sample| sample.code.display(target).to_string()).collect();
        for ((sample, line), theirs) in samples.iter().zip(&lines).zip(assemble(target, &lines)) {
            compared += 1;
            let problem = match theirs {
                Ok((_, bytes)) if bytes == sample.bytes => continue,
                Ok((text, bytes)) => {
                    format!("{:02x?}, but LLVM has {bytes:02x?} {text}", sample.bytes)
                }
                Err(message) => message,
            };
            let wave = target.wave_size();
            failures
                .entry((sample.code.inst.op, target.generation()))
                .or_insert(format!("{target}/{wave}: {line} => {problem}"));
        }
    }
    println!("{compared} instructions compared");
    assert!(failures.is_empty(), "{}", failures.into_values().collect::<Vec<_>>().join("\n"));
}

/// LLVM's model times these unlike the other operations of their unit, or ignores the slower
/// multipliers that AMD documents.
fn departs_from_llvm_mca(target: Target, op: Op) -> bool {
    let name = op.name();
    match op {
        Op::v_fma_f32 => !target.has(Feature::FastFmaF32),
        Op::v_fma_f64 | Op::v_mul_f64 => {
            !target.has(Feature::Cdna2) && !target.has(Feature::Wave32)
        }
        Op::v_div_fmas_f32 | Op::v_div_scale_f32 => !target.has(Feature::Cdna2),
        _ => {
            name.starts_with("v_swap")
                || name.contains("qsad")
                || name.starts_with("v_cmpx") && name.ends_with("f64")
        }
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn alu_latencies_are_those_of_llvm_mca() {
    let mut failures = BTreeMap::new();
    for target in targets() {
        let is_compared = |inst: &Inst| {
            let info = inst.info();
            matches!(info.class, Class::Salu | Class::Valu)
                && !info.is(Traits::MFMA | Traits::WMMA | Traits::SIDE_EFFECT | Traits::BRANCH)
                && !inst.form.is_dual()
                && !departs_from_llvm_mca(target, inst.op)
        };
        let insts: Vec<_> =
            samples(target, 1).iter().map(|sample| sample.code.inst).filter(is_compared).collect();
        let lines: Vec<_> = insts.iter().map(|inst| inst.display(target).to_string()).collect();
        let arguments =
            ["-mtriple=amdgcn-amd-amdhsa", "-instruction-tables", "-resource-pressure=false"];
        let (stdout, stderr) = run("llvm-mca-22", &arguments, target, &lines);
        let rows = stdout.lines().skip_while(|line| !line.ends_with("Instructions:"));
        let latencies: Vec<u16> =
            rows.filter_map(|row| row.split_whitespace().nth(1)?.parse().ok()).collect();
        assert_eq!(latencies.len(), insts.len(), "{target}: {stderr}");
        for (inst, theirs) in insts.iter().zip(latencies) {
            let ours = target.timing(inst.op).latency;
            if ours != theirs {
                failures
                    .entry(inst.op)
                    .or_insert_with(Vec::new)
                    .push(format!("{target}: {ours}, not {theirs}"));
            }
        }
    }
    assert!(failures.is_empty(), "{failures:?}");
}

/// A kernel that uses `sgprs` SGPRs and VCC, `vgprs` VGPRs, and `lds` bytes of LDS.
fn kernel(index: usize, [sgprs, vgprs, lds, workgroup]: [u32; 4]) -> String {
    format!(
        r#"@lds{index} = addrspace(3) global [{lds} x i8] poison
        define amdgpu_kernel void @k{index}() "amdgpu-flat-work-group-size"="{workgroup},{workgroup}" {{
          call void asm sideeffect "", "s,~{{vcc}},~{{s{}}},~{{v{}}}"(ptr addrspace(3) @lds{index})
          ret void
        }}"#,
        sgprs - 1,
        vgprs - 1
    )
}

#[test]
#[ignore = "needs LLVM 22"]
fn occupancy_is_that_of_llc() {
    let mut random = Random(3);
    let mut failures = Vec::new();
    for target in Processor::ALL.iter().flat_map(|&processor| wave_sizes(processor)) {
        let mut shape = || {
            let workgroup = random.pick(&[32, 64, 96, 256, 320, 1024]);
            let most_vgprs =
                target.vgprs_for_waves(target.min_waves_for_workgroup(workgroup)).min(256);
            let vgprs = 4 + (random.below(most_vgprs - 3) >> random.below(3));
            let lds = (1 + (random.below(target.max_lds_bytes()) >> random.below(6)))
                .next_multiple_of(target.lds_granule());
            // LLVM takes GFX6's limit for one workgroup as the whole compute unit's LDS.
            let lds = if target.generation() == Generation::Gfx6 { 4 } else { lds };
            [20 + random.below(70), vgprs, lds, workgroup]
        };
        let shapes: Vec<_> = (0..12).map(|_| shape()).collect();
        let kernels: Vec<_> =
            shapes.iter().enumerate().map(|(index, &shape)| kernel(index, shape)).collect();
        let (stdout, stderr) = run("llc-22", &["-mtriple=amdgcn-amd-amdhsa"], target, &kernels);
        let figures = |label: &str| -> Vec<u32> {
            stdout.lines().filter_map(|line| line.strip_prefix(label)?.parse().ok()).collect()
        };
        let (sgprs, occupancies) = (figures("; NumSGPRsForWavesPerEU: "), figures("; Occupancy: "));
        assert_eq!(occupancies.len(), shapes.len(), "{target}: {stderr}");
        assert!(stdout.contains(&format!(".amdgcn_target \"{}\"", target.full_id())));
        for (index, &[_, vgprs, lds, workgroup]) in shapes.iter().enumerate() {
            let ours = target.occupancy(sgprs[index], vgprs, lds, workgroup);
            if ours != occupancies[index] {
                failures.push(format!(
                    "{target}/{} {:?}: {ours}, not {}",
                    target.wave_size(),
                    shapes[index],
                    occupancies[index]
                ));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
