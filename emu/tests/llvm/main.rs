//! Tests in which LLVM 22's tools judge the emulator and the checker.

mod checker;
mod differential;
mod programs;
mod timing;

use wavelift_emu::CodeObject;
use wavelift_testing::pipe;

const TRIPLE: &str = "amdgcn-amd-amdhsa";

fn link(relocatable: &[u8]) -> CodeObject {
    CodeObject::parse(&pipe("ld.lld-22 -shared /dev/stdin -o -", relocatable)).unwrap()
}

/// The code object that LLVM makes of a module of its IR, with some further `options` for `llc`.
fn build(ir: &[u8], cpu: &str, lanes: u32, options: &str) -> CodeObject {
    let llc = format!(
        "llc-22 {options} -mtriple={TRIPLE} -mcpu={cpu} -mattr=+wavefrontsize{lanes} -filetype=obj"
    );
    link(&pipe(&llc, ir))
}
