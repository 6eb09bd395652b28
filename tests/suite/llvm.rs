//! LLVM's tools judge our output, and our emulator runs LLVM's.

use object::{Object, ObjectSection};
use wavelift::runtime::emulator::{self, CodeObject};
use wavelift::runtime::{Buffer, Replay, Step, Value};
use wavelift::{CodeObjectVersion, Compiled, Compiler, Format, Module, Options, Target};
use xtask::{Result, corpus, llvm};

use crate::kernels::{every_processor, for_each, load_checked, targets};

fn compile(
    module: &Module,
    target: Target,
    configure: impl FnOnce(&mut Options),
) -> Result<Compiled> {
    let mut options = Options::default();
    configure(&mut options);
    Ok(Compiler::new().compile(module, target, &options)?)
}

/// Our relocatable object and the one that `llvm-mc` makes of our text, once linked, must hold the
/// same code, descriptors, data and metadata.
fn assembles_to_the_same(module: &Module, target: Target, branch_range: Option<u32>) -> Result {
    let [ours, text] = [Format::Relocatable, Format::Listing].map(|format| {
        compile(module, target, |options| {
            (options.format, options.branch_range, options.export_device_functions) =
                (format, branch_range, true);
            (options.version, options.self_check) = (Some(CodeObjectVersion::V6), false);
        })
    });
    let ours = llvm::link(&[ours?.bytes()])?;
    load_checked(&ours)?;
    let theirs = llvm::link(&[&llvm::assemble(text?.bytes(), target)?])?;
    let (ours, theirs) = (object::File::parse(&ours[..])?, object::File::parse(&theirs[..])?);
    if ours.flags() != theirs.flags() {
        return Err(
            format!("the headers differ: {:?} and {:?}", ours.flags(), theirs.flags()).into()
        );
    }
    for name in [".note", ".rodata", ".data", ".text"] {
        let [ours, theirs] = [&ours, &theirs]
            .map(|file| file.section_by_name(name).map_or(Ok(&[][..]), |section| section.data()));
        let (ours, theirs) = (ours?, theirs?);
        if let Some(at) =
            (0..ours.len().max(theirs.len())).find(|&at| ours.get(at) != theirs.get(at))
        {
            return Err(format!(
                "{name} differs at {at:#x}: {:02x?} and {:02x?}",
                ours.get(at),
                theirs.get(at)
            )
            .into());
        }
    }
    Ok(())
}

/// Every kernel for the target in one module.
pub fn whole_corpus(target: Target) -> Module {
    joined(corpus::kernels().unwrap().iter(), target)
}

/// Those of the kernels that are for the target in one module, so that LLVM's tools start only once.
fn joined<'a>(kernels: impl Iterator<Item = &'a corpus::Kernel>, target: Target) -> Module {
    let mut text = String::new();
    for kernel in kernels.filter(|kernel| kernel.is_for(target)) {
        for (index, piece) in kernel.module.source_text().unwrap().split('%').enumerate() {
            let name =
                piece.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap();
            let is_defined = kernel.module.get_function(name).is_some()
                || kernel.module.get_data(name).is_some();
            text += &match (index, is_defined) {
                (0, _) => piece.to_owned(),
                (_, true) => format!("%{}_{piece}", kernel.name),
                (_, false) => format!("%{piece}"),
            };
        }
    }
    Module::parse(&text, "corpus.clif").unwrap()
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_mc_agrees_on_every_processor() {
    let families = wavelift::filetest::one_of_each_family();
    let mut others = every_processor();
    others.extend(targets("gfx90a:sramecc+:xnack- gfx900:xnack+"));
    others.retain(|target| !families.contains(target));
    // The other processors take turns at a quarter of the kernels.
    let whole = families.into_iter().map(|target| (target, 0, 1));
    let shares =
        whole.chain(others.into_iter().zip(0..).map(|(target, turn)| (target, turn % 4, 4)));
    let kernels = corpus::kernels().unwrap();
    let failures = shares.filter_map(|(target, first, step)| {
        let module = joined(kernels[first..].iter().step_by(step), target);
        let error = assembles_to_the_same(&module, target, None).err()?;
        Some(format!("{}: {error}", corpus::label(target)))
    });
    let failures: Vec<_> = failures.collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_mc_agrees_on_far_branches() {
    for target in targets("gfx700 gfx1010 gfx1200") {
        assembles_to_the_same(&whole_corpus(target), target, Some(32)).unwrap();
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvms_code_is_right_on_our_emulator() {
    // Not the held-out kernels: their results are exact only where LLVM fuses multiply-adds.
    for_each(
        &corpus::kernels().unwrap(),
        &wavelift::filetest::one_of_each_family(),
        |_, kernel, target| {
            let object = CodeObject::parse(&llvm::build(&kernel.llvm_ir(), target)?)?;
            match emulator::check(&object).iter().find(|finding| finding.is_error()) {
                Some(finding) => Err(finding.to_string().into()),
                None => kernel.run(object, false).map(drop),
            }
        },
    );
}

#[test]
#[ignore = "needs LLVM 22"]
fn relocatable_objects_run_once_linked() {
    for_each(&corpus::kernels().unwrap(), &targets("gfx900 gfx1200"), |_, kernel, target| {
        let compiled =
            compile(&kernel.module, target, |options| options.format = Format::Relocatable)?;
        kernel.run(load_checked(&llvm::link(&[compiled.bytes()])?)?, false).map(drop)
    });
}

#[test]
#[ignore = "needs LLVM 22"]
fn names_that_an_assembler_could_misread_stay_names() {
    let mut text = String::new();
    for (kernel, callee, data) in
        [("true", "v0", "exec"), ("12", "s1", "off"), ("n", "null", "0x1"), ("y", "s_nop", "abs")]
    {
        text += &format!(
            "; amdgpu: global %{data} size=64 align=16 bytes=0102
            ; amdgpu: global %zero_{data} size=5 align=4
            function %{callee}() -> i64 {{
                ; amdgpu: noinline
                gv0 = symbol %{data}
            block0:
                v0 = symbol_value.i64 gv0
                return v0
            }}
            function %{kernel}(i64) {{
                ; amdgpu: kernel
                fn0 = %{callee}() -> i64
            block0(v0: i64):
                v1 = call fn0()
                store v1, v0
                return
            }}\n"
        );
    }
    let module = Module::parse(&text, "names.clif").unwrap();
    for target in targets("gfx900 gfx1200") {
        assembles_to_the_same(&module, target, None).unwrap();
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn line_tables_verify_and_name_the_right_lines() -> Result {
    let name = "a \"b\" \\é.clif";
    let source =
        std::fs::read_to_string(crate::in_repository("kernels/call_noinline/call_noinline.clif"))?;
    let (module, target) = (Module::parse(&source, name)?, "gfx1100".parse()?);
    let with_lines = |format| {
        compile(&module, target, |options| (options.format, options.line_tables) = (format, true))
    };
    let loadable = with_lines(Format::Loadable)?;
    let linked = llvm::link(&[with_lines(Format::Relocatable)?.bytes()])?;
    let assembled = llvm::link(&[&llvm::assemble(with_lines(Format::Assembly)?.bytes(), target)?])?;
    for file in [loadable.bytes(), &linked, &assembled] {
        llvm::tool("llvm-dwarfdump", &["--verify", "in"], &[("in", file)])?;
    }
    let kernel = CodeObject::parse(loadable.bytes())?.kernels[0].entry;
    for address in (kernel + 64..kernel + 128).step_by(4) {
        let site = loadable.site(&module, address).unwrap();
        let found = llvm::tool(
            "llvm-addr2line",
            &["-e", "in", &format!("{address:#x}")],
            &[("in", loadable.bytes())],
        )?;
        if site.inst.is_some() {
            assert_eq!(
                String::from_utf8(found)?.trim(),
                format!("{name}:{}", module.line(site.function, site.inst).unwrap())
            );
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs LLVM 22"]
fn clang_unbundles_our_bundles() -> Result {
    let module = &corpus::kernels()?[0].module;
    let objects = targets("gfx90a:xnack- gfx1100")
        .into_iter()
        .map(|target| compile(module, target, |_| {}))
        .collect::<Result<Vec<_>>>()?;
    let bundle = wavelift::bundle(&objects)?;
    let bundler = |arguments: &[&str]| {
        llvm::tool(
            "clang-offload-bundler",
            &[&["--type=o", "--input=in"], arguments].concat(),
            &[("in", &bundle)],
        )
    };
    let listed = String::from_utf8(bundler(&["--list"])?)?;
    for object in &objects {
        let id = format!("hipv4-{}", object.target().full_id());
        assert!(listed.lines().any(|line| line == id), "{listed}");
        assert_eq!(
            bundler(&["--unbundle", &format!("--targets={id}"), "--output=out"])?,
            object.bytes()
        );
    }
    Ok(())
}

/// Each side's kernel calls the other side's function, which calls back. Every step keeps a value
/// of its own across its call, and LLVM's uses the stack.
const OUR_HALF: &str = "
function %our_kernel(i64) {
    ; amdgpu: kernel workgroup_size=64,1,1
    fn0 = %amdgcn_workitem_id_x() -> i32
    fn1 = %their_function(i32, i64) -> i64
block0(v0: i64):
    v1 = call fn0()
    v2 = uextend.i64 v1
    v3 = iconst.i64 8
    v4 = imul v2, v3
    v5 = iadd v0, v4
    v6 = call fn1(v1, v4)
    store notrap aligned v6, v5
    return
}

function %our_function(f32, i32x4, i64) -> i64 {
block0(v0: f32, v1: i32x4, v2: i64):
    v3 = fcvt_to_uint_sat.i64 v0
    v4 = extractlane v1, 3
    v5 = uextend.i64 v4
    v6 = imul v3, v5
    v7 = iadd v6, v2
    return v7
}";

const THEIR_HALF: &str = r#"
target datalayout = "A5"
declare protected i64 @our_function(float, <4 x i32>, i64)

define protected i64 @their_function(i32 %id, i64 %more) noinline {
  %slot = alloca i64, addrspace(5)
  store volatile i64 %more, ptr addrspace(5) %slot
  %float = uitofp i32 %id to float
  %result = call i64 @our_function(float %float, <4 x i32> <i32 1, i32 2, i32 3, i32 100>, i64 %more)
  %kept = load volatile i64, ptr addrspace(5) %slot
  %sum = add i64 %result, %kept
  ret i64 %sum
}

define protected amdgpu_kernel void @their_kernel(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %wide = zext i32 %id to i64
  %more = mul i64 %wide, 8
  %value = call i64 @their_function(i32 %id, i64 %more)
  %place = getelementptr i64, ptr addrspace(1) %out, i64 %wide
  store i64 %value, ptr addrspace(1) %place
  ret void
}"#;

#[test]
#[ignore = "needs LLVM 22"]
fn calls_cross_between_our_objects_and_llvms() -> Result {
    let module = Module::parse(OUR_HALF, "ours.clif")?;
    let expected: Vec<u8> = (0..64u64).flat_map(|id| (id * 116).to_le_bytes()).collect();
    for target in wavelift::filetest::one_of_each_family() {
        let ours = compile(&module, target, |options| options.format = Format::Relocatable)?;
        let object = CodeObject::parse(&llvm::link(&[
            ours.bytes(),
            &llvm::compile(THEIR_HALF.as_bytes(), target)?,
        ])?)?;
        for kernel in ["our_kernel", "their_kernel"] {
            let replay = Replay {
                buffers: vec![Buffer { bytes: vec![0; expected.len()], ..Buffer::default() }],
                steps: vec![Step::new(kernel, [1; 3], [64, 1, 1], vec![Value::Buffer(Some(0))])],
            };
            let outcome = replay
                .run(object.clone(), emulator::Options::default())
                .map_err(|error| format!("{kernel} on {target}: {error}"))?;
            assert_eq!(outcome.buffers[0], expected, "{kernel} on {target}");
        }
    }
    Ok(())
}
