//! Runs command-line tools as filters. A tool that is missing fails the test.

use std::io::Write;
use std::process::{Command, Output, Stdio};

/// What `command`, split at white space, prints when given `input`. It must succeed.
pub fn pipe(command: &str, input: &[u8]) -> Vec<u8> {
    let output = pipe_unchecked(command, input);
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command}: {complaint}");
    output.stdout
}

/// Like [`pipe`], for a tool whose complaints are wanted too.
pub fn pipe_unchecked(command: &str, input: &[u8]) -> Output {
    let mut words = command.split_whitespace();
    let mut child = Command::new(words.next().expect("a program"))
        .args(words)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap_or_else(|error| panic!("cannot run {command}: {error}"));
    // LLVM's tools read all of their input before they write anything, so this cannot block.
    let written = child.stdin.take().expect("a pipe").write_all(input);
    let output = child.wait_with_output().expect("the tool ends");
    let complaint = String::from_utf8_lossy(&output.stderr);
    written.unwrap_or_else(|error| panic!("{command}: {error}: {complaint}"));
    output
}
