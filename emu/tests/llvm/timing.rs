//! The timing model on LLVM's code, and against `llvm-mca`.

use wavelift_emu::{Device, Launch, Options};
use wavelift_isa::Target;

use crate::{TRIPLE, link, pipe};

const CHAIN: &str = include_str!("../data/chain.ll");
/// With all of this, a SIMD holds one wave.
const ALL_LDS: u32 = 65536;

const WAVES: u32 = 16;

fn compile(cpu: &str) -> String {
    String::from_utf8(pipe(&format!("llc-22 -O3 -mtriple={TRIPLE} -mcpu={cpu}"), CHAIN.as_bytes()))
        .unwrap()
}

/// Replaces each line of some assembly.
fn edit(text: &str, replace: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| replace(line) + "\n").collect()
}

/// The cycles of [`WAVES`] workgroups of one wave.
fn cycles(cpu: &str, text: &str, dynamic_lds: u32) -> u64 {
    let object =
        pipe(&format!("llvm-mc-22 -triple={TRIPLE} -mcpu={cpu} -filetype=obj"), text.as_bytes());
    let object = link(&object);
    let lanes = object.target.wave_size();
    let mut device = Device::new();
    let mut module = device.load(object).unwrap();
    let arguments = device.upload(&[0; 4096]).unwrap().to_le_bytes();
    let launch =
        Launch { dynamic_lds, ..Launch::new("k", [WAVES, 1, 1], [lanes, 1, 1], &arguments) };
    let options = Options { timing: true, ..Options::default() };
    device.launch(&mut module, &launch, options).unwrap().cycles.unwrap()
}

#[test]
#[ignore = "needs LLVM 22"]
fn cycles_rise_without_s_delay_alu() {
    for cpu in ["gfx1100", "gfx1200"] {
        let text = compile(cpu);
        let stripped =
            edit(&text, |line| if line.contains("s_delay_alu") { "" } else { line }.to_owned());
        assert!(cycles(cpu, &stripped, 0) > cycles(cpu, &text, 0) * 11 / 10, "{cpu}");
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn cycles_rise_when_each_load_is_waited_for_at_once() {
    for (cpu, wait) in [
        ("gfx942", "s_waitcnt vmcnt(0)"),
        ("gfx1100", "s_waitcnt vmcnt(0)"),
        ("gfx1200", "s_wait_loadcnt 0"),
    ] {
        let text = compile(cpu);
        let serial = edit(&text, |line| {
            format!("{line}\n{}", if line.contains("global_load") { wait } else { "" })
        });
        assert!(cycles(cpu, &serial, 0) > cycles(cpu, &text, 0) * 3 / 2, "{cpu}");
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn cycles_rise_as_occupancy_falls() {
    for cpu in ["gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1200"] {
        let text = compile(cpu);
        let by_lds = [0, ALL_LDS / 8, ALL_LDS].map(|lds| cycles(cpu, &text, lds));
        assert!(by_lds.is_sorted_by(|a, b| a < b), "{cpu}: {by_lds:?}");
        let declare = |line: &str| {
            if line.contains(".amdhsa_next_free_vgpr") {
                ".amdhsa_next_free_vgpr 256"
            } else {
                line
            }
            .to_owned()
        };
        assert!(cycles(cpu, &edit(&text, declare), 0) > by_lds[0], "{cpu}");
    }
}

/// A lone wave takes as long for each further copy of a sequence as `llvm-mca` says.
#[test]
#[ignore = "needs LLVM 22"]
fn straight_line_arithmetic_agrees_with_llvm_mca() {
    const COPIES: u64 = 100;
    let sequences = [
        "v_add_f32 v1, v1, v1",
        "v_fma_f32 v1, v1, v1, v1",
        "v_xor_b32 v1, v0, v0\nv_xor_b32 v2, v0, v0\nv_xor_b32 v3, v0, v0\nv_xor_b32 v4, v0, v0\nv_xor_b32 v5, v0, v0",
        "v_mul_lo_u32 v1, v1, v1",
        "v_rcp_f32 v1, v1",
        "v_lshlrev_b64 v[2:3], 1, v[2:3]",
        "v_fma_f64 v[2:3], v[2:3], v[2:3], v[2:3]",
        "v_add_f64 v[2:3], v[2:3], v[2:3]",
        "v_rcp_f64 v[2:3], v[2:3]",
        "s_add_u32 s0, s0, 1",
        "v_sqrt_f32 v1, v2\nv_mul_f32 v2, v1, v1\nv_add_f32 v2, v2, v1",
    ];
    let mut disagreements = Vec::new();
    for cpu in ["gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1200"] {
        let (text, target) = (compile(cpu), cpu.parse::<Target>().unwrap());
        let ours = |body: &str| {
            let extended = text.replace("\ts_endpgm", &format!("{body}\ns_endpgm"));
            let waves_per_simd = u64::from(WAVES / target.simds_per_workgroup());
            cycles(cpu, &extended, ALL_LDS) as f64
                / (waves_per_simd * u64::from(target.cycles_per_slot())) as f64
        };
        let theirs = |body: &str| {
            let report = pipe(
                &format!("llvm-mca-22 -mtriple={TRIPLE} -mcpu={cpu} -iterations=1"),
                body.as_bytes(),
            );
            let report = String::from_utf8(report).unwrap();
            report
                .lines()
                .find_map(|line| line.strip_prefix("Total Cycles:")?.trim().parse::<f64>().ok())
                .unwrap()
        };
        for sequence in sequences {
            let [once, twice] =
                [COPIES, 2 * COPIES].map(|copies| format!("{sequence}\n").repeat(copies as usize));
            let (ours, theirs) = (ours(&twice) - ours(&once), theirs(&twice) - theirs(&once));
            // This chip runs `f64` at a sixteenth of the `f32` rate, and LLVM says an eighth.
            let slow_doubles = cpu == "gfx900" && sequence.starts_with("v_fma_f64");
            if (ours / theirs / if slow_doubles { 2.0 } else { 1.0 } - 1.0).abs() > 0.02 {
                disagreements.push(format!("{cpu} {sequence:?}: {ours} against {theirs}"));
            }
        }
    }
    assert!(disagreements.is_empty(), "{disagreements:#?}");
}
