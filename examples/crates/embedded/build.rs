//! Compiles `src/kernels.clif` into one offload bundle for several kinds of GPU.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use wavelift::{Compiler, Module, Options};

const SOURCE: &str = "src/kernels.clif";
const TARGETS: [&str; 6] =
    ["gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx11-generic", "gfx12-generic"];

fn build() -> Result<(), Box<dyn Error>> {
    let module = Module::parse(&fs::read_to_string(SOURCE)?, SOURCE)?;
    let (mut compiler, mut objects) = (Compiler::new(), Vec::new());
    for target in TARGETS {
        objects.push(compiler.compile(&module, target.parse()?, &Options::default())?);
    }
    let path = Path::new(&env::var_os("OUT_DIR").ok_or("Cargo runs this")?).join("kernels.bundle");
    Ok(fs::write(path, wavelift::bundle(&objects)?)?)
}

fn main() {
    println!("cargo::rerun-if-changed={SOURCE}");
    if let Err(error) = build() {
        error.to_string().lines().for_each(|line| println!("cargo::error={line}"));
    }
}
