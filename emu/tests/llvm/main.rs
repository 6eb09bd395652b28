//! Tests in which LLVM 22's tools judge the emulator.

mod differential;
mod programs;
mod timing;

use std::io::Write;
use std::process::{Command, Stdio};

use wavelift_emu::CodeObject;

const TRIPLE: &str = "amdgcn-amd-amdhsa";

/// Runs a tool on some input, and gives its output.
fn pipe(command: &str, input: &[u8]) -> Vec<u8> {
    let mut words = command.split(' ');
    let mut child = Command::new(words.next().unwrap())
        .args(words)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap_or_else(|error| panic!("{command}: {error}"));
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{command}");
    output.stdout
}

fn link(relocatable: &[u8]) -> CodeObject {
    CodeObject::parse(&pipe("ld.lld-22 -shared /dev/stdin -o -", relocatable)).unwrap()
}
