//! Generates the register file and the instruction tables from `tables/`.

mod instructions;
mod registers;

use std::{env, error::Error, fs, path::PathBuf};

/// The lines of a table that are neither blank nor comments.
fn rows(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=tables");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(
        out.join("registers.rs"),
        registers::generate(&fs::read_to_string("tables/registers.txt")?)?,
    )?;

    let mut tables = String::new();
    for name in ["scalar", "vector", "compare", "matrix", "lds", "buffer", "flat"] {
        tables += &fs::read_to_string(format!("tables/{name}.txt"))?;
    }
    let (source, encodings) = instructions::generate(&tables)?;
    fs::write(out.join("instructions.rs"), source)?;
    fs::write(out.join("encodings.bin"), encodings)?;
    Ok(())
}
