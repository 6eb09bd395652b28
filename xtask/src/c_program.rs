//! Builds and runs the small programs in `xtask/c`, which call other people's C APIs.

use std::fs;

use tempfile::TempDir;
use xtask::{Result, llvm};

pub struct CProgram(TempDir);

impl CProgram {
    pub fn build(source: &str, flags: &[&str]) -> Result<Self> {
        let folder = TempDir::new()?;
        let (text, program) = (folder.path().join("main.c"), folder.path().join("program"));
        fs::write(&text, source)?;
        let paths =
            [&*text.to_string_lossy(), "-o", &*program.to_string_lossy()].map(str::to_owned);
        llvm::run("cc", &[&paths.each_ref().map(String::as_str)[..], flags].concat(), &[])?;
        Ok(Self(folder))
    }

    /// The lines that it prints, when run in a folder that holds `input` as the file `in`.
    pub fn lines(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<String>> {
        let printed = llvm::run(
            &self.0.path().join("program").to_string_lossy(),
            arguments,
            &[("in", input)],
        )?;
        Ok(String::from_utf8(printed)?.lines().map(str::to_owned).collect())
    }
}
