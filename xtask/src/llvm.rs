//! Runs LLVM 22's command-line tools. A tool that is missing is an error.

use std::fs;
use std::path::Path;
use std::process::Command;

use wavelift::Target;
use wavelift::isa::Feature;

use crate::Result;

/// The triple of every target.
pub const TRIPLE: &str = "amdgcn-amd-amdhsa";

/// [Runs](run) one of LLVM's tools, such as `llc`.
pub fn tool(name: &str, arguments: &[&str], inputs: &[(&str, &[u8])]) -> Result<Vec<u8>> {
    run(&format!("{name}-22"), arguments, inputs)
}

/// Runs a program in a new folder that holds `inputs`. Gives the file `out` if the program wrote
/// one, and otherwise what it printed.
pub fn run(program: &str, arguments: &[&str], inputs: &[(&str, &[u8])]) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    inputs.iter().try_for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes))?;
    let output = Command::new(program).args(arguments).current_dir(&folder).output();
    let output = output.map_err(|error| format!("cannot run {program}: {error}"))?;
    if !output.status.success() {
        let message = String::from_utf8_lossy(if output.stderr.is_empty() {
            &output.stdout
        } else {
            &output.stderr
        });
        return Err(format!(
            "{program} failed: {}",
            message.lines().take(12).collect::<Vec<_>>().join("\n")
        )
        .into());
    }
    Ok(fs::read(folder.path().join("out")).unwrap_or(output.stdout))
}

/// The target's modes, as LLVM's `-mattr` takes them.
pub fn features(target: Target) -> String {
    let id = target.to_string();
    let settings = id
        .split(':')
        .skip(1)
        .map(|setting| setting.split_at(setting.len() - 1))
        .map(|(name, sign)| format!(",{sign}{name}"));
    let is_cu_mode = target.has(Feature::WorkgroupProcessor) && !target.wgp_mode();
    let mode = if is_cu_mode { ",+cumode" } else { "" };
    format!("+wavefrontsize{}{mode}{}", target.wave_size(), settings.collect::<String>())
}

fn to_object(
    name: &str,
    triple_option: &str,
    target: Target,
    source: &[u8],
    more: &[&str],
) -> Result<Vec<u8>> {
    let options = [
        format!("{triple_option}={TRIPLE}"),
        format!("-mcpu={}", target.processor()),
        format!("-mattr={}", features(target)),
    ];
    let arguments =
        [&options.each_ref().map(String::as_str)[..], more, &["-filetype=obj", "in", "-o", "out"]]
            .concat();
    tool(name, &arguments, &[("in", source)])
}

/// The relocatable object that `llc -O3` makes of LLVM IR.
pub fn compile(ir: &[u8], target: Target) -> Result<Vec<u8>> {
    to_object("llc", "-mtriple", target, ir, &["-O3"])
}

/// The same, with memory accesses left in the order of the IR.
pub fn compile_in_order(ir: &[u8], target: Target) -> Result<Vec<u8>> {
    let options = [
        "-O1",
        "-enable-misched=0",
        "-enable-post-misched=0",
        "-amdgpu-atomic-optimizer-strategy=None",
    ];
    to_object("llc", "-mtriple", target, ir, &options)
}

/// The code object that `llc -O3` and `ld.lld` make of a file of LLVM IR.
pub fn build(ir: &Path, target: Target) -> Result<Vec<u8>> {
    link(&[&compile(&fs::read(ir)?, target)?])
}

/// The relocatable object that `llvm-mc` makes of assembly text.
pub fn assemble(text: &[u8], target: Target) -> Result<Vec<u8>> {
    to_object("llvm-mc", "-triple", target, text, &[])
}

/// The code object that `ld.lld` makes of relocatable objects.
pub fn link(objects: &[&[u8]]) -> Result<Vec<u8>> {
    let names: Vec<String> = (0..objects.len()).map(|index| format!("{index}.o")).collect();
    let inputs: Vec<_> = names.iter().map(String::as_str).zip(objects.iter().copied()).collect();
    let arguments: Vec<_> = ["-shared", "--no-undefined", "-o", "out"]
        .into_iter()
        .chain(names.iter().map(String::as_str))
        .collect();
    tool("ld.lld", &arguments, &inputs)
}
