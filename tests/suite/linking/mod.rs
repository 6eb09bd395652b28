//! Our objects and clang's, linked by `ld.lld`, call each other.

use wavelift::isa::Feature;
use wavelift::runtime::{Buffer, Replay, Step, Value};
use wavelift::{CodeObjectVersion, Compiler, Format, Module, OptLevel, Options, Target};
use wavelift_emu::CodeObject;
use xtask::{Result, llvm};

const TARGETS: &str = "gfx600 gfx700 gfx803 gfx90a gfx942 gfx1030 gfx1100 gfx1100/64 gfx1200";

fn ours(text: &str, target: Target, opt_level: OptLevel) -> Result<Vec<u8>> {
    let mut options = Options::default();
    options.version = Some(CodeObjectVersion::V6);
    (options.opt_level, options.format, options.self_check) =
        (opt_level, Format::Relocatable, true);
    Ok(Compiler::new()
        .compile(&Module::parse(text, "linking.clif")?, target, &options)?
        .bytes()
        .to_vec())
}

fn theirs(role: &str, target: Target) -> Result<Vec<u8>> {
    // LLVM has no generic pointers where there are no flat instructions.
    let (space, cell) = match target.has(Feature::Flat) {
        true => ("generic", "&(int){0}"),
        false => ("global", "(global int *)(out + id)"),
    };
    let wave = if target.is_wave64() { "-mwavefrontsize64" } else { "-mno-wavefrontsize64" };
    let command = format!(
        "-target {} -mcpu={} {wave} -nogpulib -cl-std=CL2.0 -O2 -D{role} -DSPACE={space} -c in.cl -o out",
        llvm::TRIPLE,
        target.processor()
    );
    let cell = format!("-DCELL={cell}");
    let arguments: Vec<_> = command.split(' ').chain([cell.as_str()]).collect();
    llvm::tool("clang", &arguments, &[("in.cl", include_bytes!("functions.cl"))])
}

fn run_linked(caller: &[u8], callees: &[u8]) -> Result<Vec<i32>> {
    let object = CodeObject::parse(&llvm::link(&[caller, callees])?)?;
    let replay = Replay {
        buffers: vec![Buffer { bytes: vec![0; 8 * 64], ..Buffer::default() }],
        steps: vec![Step::new("run", [1; 3], [4, 2, 1], vec![Value::Buffer(Some(0))])],
    };
    let outcome = replay.run(object, Default::default())?;
    Ok(outcome.buffers[0].as_chunks().0.iter().copied().map(i32::from_le_bytes).collect())
}

fn expected(id: i32) -> [i32; 16] {
    let (bytes, halves) = (id << 24 | 0x03_0201, id << 16 | 0xfffe);
    [
        -id,
        0xfff0 + id,
        id,
        5,
        id,
        9,
        id,
        bytes,
        halves,
        id + 100,
        id + 200,
        id + 200,
        id,
        7 * id,
        id / 4,
        14 * id + 1,
    ]
}

#[test]
#[ignore = "needs LLVM 22"]
fn calls_cross_between_our_code_and_clangs() -> Result {
    let wanted: Vec<_> = (0..8).flat_map(expected).collect();
    for target in crate::kernels::targets(TARGETS) {
        let mut caller = include_str!("caller.clif").to_owned();
        if !target.has(Feature::Flat) {
            caller = caller.replace("v12 = stack_addr.i64 ss0", "v12 -> v9");
        }
        let (their_caller, their_callees) = (theirs("CALLER", target)?, theirs("CALLEES", target)?);
        for level in [OptLevel::None, OptLevel::Speed] {
            let (our_caller, our_callees) =
                (ours(&caller, target, level)?, ours(include_str!("callees.clif"), target, level)?);
            for (direction, caller, callees) in
                [("out", &our_caller, &their_callees), ("in", &their_caller, &our_callees)]
            {
                let case =
                    format!("calling {direction} on {} at {level:?}", xtask::corpus::label(target));
                assert_eq!(
                    run_linked(caller, callees).map_err(|error| format!("{case}: {error}"))?,
                    wanted,
                    "{case}"
                );
            }
        }
    }
    Ok(())
}
