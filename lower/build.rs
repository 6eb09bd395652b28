//! Compiles the selection rules.

use std::collections::BTreeSet;
use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

const RULES: [&str; 3] = ["terms", "scalar", "vector"];

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut files =
        RULES.map(|name| PathBuf::from(format!("src/select/rules/{name}.isle"))).to_vec();

    // `$v_add_f32` names a row of the instruction table, and needs no declaration of its own.
    let mut instructions = BTreeSet::new();
    for file in &files {
        println!("cargo::rerun-if-changed={}", file.display());
        let text = fs::read_to_string(file)?;
        let words = text.split(|c: char| c.is_whitespace() || "()".contains(c));
        let named = words.filter(|word| word.starts_with("$v_") || word.starts_with("$s_"));
        instructions.extend(named.map(|word| format!("(extern const {word} Instruction)\n")));
    }
    let declarations = out.join("instructions.isle");
    fs::write(&declarations, instructions.into_iter().collect::<String>())?;
    files.push(declarations);

    let options = cranelift_isle::codegen::CodegenOptions {
        exclude_global_allow_pragmas: true,
        ..Default::default()
    };
    let code =
        cranelift_isle::compile::from_files(files, &options).map_err(|e| format!("{e:?}"))?;
    Ok(fs::write(out.join("rules.rs"), code)?)
}
