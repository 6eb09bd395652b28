//! Reading and writing files, where `-` is standard input or output.

use std::fmt::Display;
use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;

use wavelift::Module;
use wavelift::runtime::emulator::CodeObject;

use crate::Failure;

pub fn is_standard_stream(path: &Path) -> bool {
    path == "-"
}

/// What messages call an input.
pub fn name(path: &Path) -> String {
    if is_standard_stream(path) { "<stdin>".to_owned() } else { path.display().to_string() }
}

/// A failure that is about one file.
pub fn about(path: &Path, error: impl Display) -> Failure {
    Failure::Input(format!("{}: {error}", name(path)))
}

pub fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    let read = if is_standard_stream(path) {
        io::stdin().read_to_end(&mut bytes).map(|_| bytes)
    } else {
        fs::read(path)
    };
    read.map_err(|error| about(path, error))
}

pub fn parse_module(path: &Path, bytes: &[u8]) -> Result<Module, Failure> {
    let text = str::from_utf8(bytes)
        .map_err(|error| about(path, format_args!("not CLIF text in UTF-8: {error}")))?;
    Ok(Module::parse(text, &name(path))?)
}

pub fn parse_code_object(path: &Path, bytes: &[u8]) -> Result<CodeObject, Failure> {
    CodeObject::parse(bytes).map_err(|error| about(path, error))
}

/// Replaces a file whole, or leaves it as it was.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    if is_standard_stream(path) {
        let mut out = io::stdout().lock();
        return Ok(out.write_all(bytes).and_then(|()| out.flush())?);
    }
    wavelift::write_file(path, bytes).map_err(|error| about(path, error))
}
