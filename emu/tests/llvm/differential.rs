//! Random programs that LLVM compiles for the GPU must give on the emulator what they give on the
//! host. This reaches the modifiers, packed forms and expansions that ordinary kernels do not.
//!
//! `SEED` chooses other programs. Read a disagreement's code before blaming the emulator: LLVM 22
//! miscompiles a few programs in a thousand.

use std::fmt::Write;

use wavelift_emu::{Device, Launch, Options};
use wavelift_testing::Random;

use crate::programs::body;
use crate::{build, pipe};

const PROGRAMS: usize = 120;
const CASES: usize = 64;
const TARGETS: [(&str, u32); 9] = [
    ("gfx600", 64),
    ("gfx700", 64),
    ("gfx803", 64),
    ("gfx900", 64),
    ("gfx950", 64),
    ("gfx1010", 64),
    ("gfx1100", 32),
    ("gfx1151", 64),
    ("gfx1200", 32),
];

/// Loads the three inputs of case `%case`.
const LOAD: &str = "%in = getelementptr [3 x i64], global %inputs, i32 %case
    %all = load <3 x i64>, global %in, align 8
    %a = extractelement <3 x i64> %all, i32 0
    %b = extractelement <3 x i64> %all, i32 1
    %c = extractelement <3 x i64> %all, i32 2\n";

fn input(random: &mut Random) -> u64 {
    let quarters = [
        0, 1, 3, 0x80, 0xffff, 0x8000, 0x7fff, 0x3c00, 0x3f80, 0x3ff0, 0x7c00, 0x7f80, 0x7ff0,
        0xc248, 0x4f00,
    ];
    let special = (0..4).fold(0, |all, _| all << 16 | random.pick(&quarters));
    let choices = [
        random.bits(),
        special,
        special,
        random.bits() & 0xbfff_bfff_bfff_bfff | 0x3800_3800_3800_3800,
    ];
    random.pick(&choices)
}

/// Every program's results for every case, from LLVM's code for the host.
fn on_the_host(bodies: &[String], inputs: &[u64]) -> Vec<u8> {
    let list: Vec<_> = inputs.iter().map(|&value| format!("i64 {}", value as i64)).collect();
    let mut module = format!(
        "@inputs = constant [{} x i64] [{}]\ndeclare i64 @write(i32, ptr, i64)\n",
        list.len(),
        list.join(", ")
    );
    let mut calls = String::new();
    for (index, body) in bodies.iter().enumerate() {
        let text = format!("{LOAD}{body}").replace("pointer", "ptr").replace("global", "ptr");
        writeln!(
            module,
            "define void @k{index}(ptr %inputs) {{
            entry: %memory = alloca [2 x i64]
            br label %next
            next: %case = phi i32 [0, %entry], [%following, %next]
            {text} store i64 %result, ptr %memory
            call i64 @write(i32 1, ptr %memory, i64 8)
            %following = add i32 %case, 1
            %more = icmp ult i32 %following, {CASES}
            br i1 %more, label %next, label %done
            done: ret void }}"
        )
        .unwrap();
        writeln!(calls, "call void @k{index}(ptr @inputs)").unwrap();
    }
    pipe("lli-22 -O0", format!("{module}define i32 @main() {{ {calls} ret i32 0 }}").as_bytes())
}

/// A third of the programs run one case in each workgroup, so that the scalar unit computes them.
fn is_uniform(program: usize) -> bool {
    program.is_multiple_of(3)
}

/// Before GFX8, LLVM computes `half` in `float` and leaves out roundings. On GFX6 its expansions of
/// `double` rounding lose the sign of zero.
fn is_inexact(cpu: &str, body: &str) -> bool {
    let rounds_double =
        ["ceil(double", "floor(double", "rint(double"].iter().any(|call| body.contains(call));
    ["gfx600", "gfx700"].contains(&cpu) && body.contains("half") || cpu == "gfx600" && rounds_double
}

fn kernels(bodies: &[String], has_flat: bool) -> String {
    let mut module = format!("@lds = addrspace(3) global [{CASES} x [2 x i64]] poison\n");
    for (index, body) in bodies.iter().enumerate() {
        let id = if is_uniform(index) { "workgroup" } else { "workitem" };
        let (pointer, memory) = match index % 4 {
            0 => ("ptr addrspace(3)", "getelementptr i8, ptr addrspace(3) %shared, i32 0"),
            1 if has_flat => ("ptr", "select i1 %odd, ptr %flat_shared, ptr %flat_private"),
            _ => ("ptr addrspace(5)", "getelementptr i8, ptr addrspace(5) %private, i32 0"),
        };
        let text = format!("{LOAD}{body}")
            .replace("pointer", pointer)
            .replace("global", "ptr addrspace(1)");
        writeln!(module, "define amdgpu_kernel void @k{index}(ptr addrspace(1) noalias %inputs, ptr addrspace(1) %outputs) {{
            %private = alloca [2 x i64], addrspace(5)
            %case = call i32 @llvm.amdgcn.{id}.id.x()
            %shared = getelementptr [2 x i64], ptr addrspace(3) @lds, i32 %case
            %flat_shared = addrspacecast ptr addrspace(3) %shared to ptr
            %flat_private = addrspacecast ptr addrspace(5) %private to ptr
            %odd = trunc i32 %case to i1
            %memory = {memory}
            {text} %out = getelementptr i64, ptr addrspace(1) %outputs, i32 %case
            store i64 %result, ptr addrspace(1) %out
            ret void }}").unwrap();
    }
    module
}

#[test]
#[ignore = "needs LLVM 22"]
fn random_programs_agree_with_the_host() {
    let mut random = Random(std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap()));
    let bodies: Vec<_> = (0..PROGRAMS).map(|_| body(&mut random)).collect();
    let inputs: Vec<_> = (0..3 * CASES).map(|_| input(&mut random)).collect();
    let expected = on_the_host(&bodies, &inputs);
    assert_eq!(expected.len(), 8 * CASES * PROGRAMS);
    let mut failures = Vec::new();
    for (cpu, lanes) in TARGETS {
        let mut device = Device::new();
        let source = kernels(&bodies, cpu != "gfx600");
        let mut module = device.load(build(source.as_bytes(), cpu, lanes, "-O2")).unwrap();
        let bytes: Vec<_> =
            inputs.iter().flat_map(|value| value.to_le_bytes()).chain([0; 8]).collect();
        let buffers = [device.upload(&bytes).unwrap(), device.allocate(8 * CASES).unwrap()];
        let arguments = buffers.map(u64::to_le_bytes).concat();
        for (index, expected) in expected.chunks(8 * CASES).enumerate() {
            if is_inexact(cpu, &bodies[index]) {
                continue;
            }
            let (name, all) = (format!("k{index}"), [CASES as u32, 1, 1]);
            let (grid, block) = if is_uniform(index) { (all, [1; 3]) } else { ([1; 3], all) };
            let options = Options { seed: index as u64, ..Options::default() };
            if let Err(error) =
                device.launch(&mut module, &Launch::new(&name, grid, block, &arguments), options)
            {
                failures.push(format!("{cpu}: {error}"));
                continue;
            }
            let found = device.read(buffers[1], 8 * CASES).unwrap().chunks(8);
            let wrong: Vec<_> =
                found.zip(expected.chunks(8)).enumerate().filter(|(_, (a, b))| a != b).collect();
            if let Some((case, _)) = wrong.first() {
                failures.push(format!(
                    "{cpu} {name}: {} cases, first {:x?}",
                    wrong.len(),
                    &inputs[3 * case..][..3]
                ));
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}
