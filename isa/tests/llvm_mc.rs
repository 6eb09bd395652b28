//! Every row of the table, on every family, against LLVM's assembler.

mod common;

use common::{samples, targets};
use std::collections::{BTreeMap, HashMap};
use std::io::Write;
use std::process::{Command, Stdio};
use wavelift_isa::*;

/// For each line, the text and bytes that `llvm-mc` makes of it, or its complaint.
fn assemble(target: Target, lines: &[String]) -> Vec<Result<(String, Vec<u8>), String>> {
    let mut child = Command::new("llvm-mc-22")
        .args(["-triple=amdgcn-amd-amdhsa", "-show-encoding"])
        .arg(format!("-mcpu={}", target.processor()))
        .arg(format!("-mattr=+wavefrontsize{}", target.wave_size()))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("llvm-mc-22 must be installed");
    // It reads all of its input before it writes anything.
    child
        .stdin
        .take()
        .unwrap()
        .write_all((lines.join("\n") + "\n").as_bytes())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    let (stdout, stderr) = (
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    );
    let errors: HashMap<usize, &str> = stderr
        .lines()
        .filter_map(|line| {
            let (place, message) = line.strip_prefix("<stdin>:")?.split_once(": error: ")?;
            Some((place.split(':').next()?.parse().ok()?, message))
        })
        .collect();
    let mut encoded = stdout
        .lines()
        .filter_map(|line| line.split_once("; encoding: ["));
    let result = |number| match errors.get(&number) {
        Some(message) => Err(message.to_string()),
        None => {
            let (text, bytes) = encoded
                .next()
                .unwrap_or_else(|| panic!("llvm-mc-22 stopped early on {target}: {stderr}"));
            let byte = |text: &str| u8::from_str_radix(&text[2..4], 16).unwrap();
            Ok((
                text.trim().to_string(),
                bytes.split(',').map(byte).collect(),
            ))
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
        let lines: Vec<_> = samples
            .iter()
            .map(|sample| sample.code.display(target).to_string())
            .collect();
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
    assert!(
        failures.is_empty(),
        "{}",
        failures.into_values().collect::<Vec<_>>().join("\n")
    );
}
