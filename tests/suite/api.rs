//! The library, as a JIT uses it.

use wavelift::codegen::ir::{self, AbiParam, InstBuilder, MemFlagsData, types};
use wavelift::frontend::{FunctionBuilder, FunctionBuilderContext};
use wavelift::runtime::emulator::{self, CodeObject};
use wavelift::runtime::{Buffer, Replay, Step, Value};
use wavelift::{
    Compiler, Data, ErrorKind, KernelAttributes, Limiter, Module, Options, Pass, Target,
};
use wavelift_testing::Random;
use xtask::{Result, corpus};

fn gfx1100() -> Target {
    "gfx1100".parse().unwrap()
}

fn bytes(module: &Module) -> Vec<u8> {
    Compiler::new().compile(module, gfx1100(), &Options::default()).unwrap().into_bytes()
}

/// A kernel that stores what a device function reads from a constant.
fn built_module() -> Result<Module> {
    let mut module = Module::new();
    let (mut getter, mut entry) = (module.make_signature(), module.make_signature());
    getter.returns.push(AbiParam::new(types::I32));
    entry.params.push(AbiParam::new(types::I64));
    let (kernel, get) =
        (module.declare_function("answer", &entry)?, module.declare_function("get", &getter)?);
    let table = module.declare_data("table")?;
    module.define_data(
        table,
        Data { writable: false, size: 8, align: 4, bytes: vec![0, 0, 0, 0, 42] },
    )?;

    let body = |signature, fill: &dyn Fn(&mut FunctionBuilder, &[ir::Value])| {
        let (mut function, mut context) = (
            ir::Function::with_name_signature(Default::default(), signature),
            FunctionBuilderContext::new(),
        );
        let mut builder = FunctionBuilder::new(&mut function, &mut context);
        let block = builder.create_block();
        builder.append_block_params_for_function_params(block);
        builder.switch_to_block(block);
        let params = builder.block_params(block).to_vec();
        fill(&mut builder, &params);
        function
    };
    let get_body = body(getter, &|builder, _| {
        let table = module.declare_data_in_func(table, builder.func);
        let address = builder.ins().symbol_value(types::I64, table);
        let value = builder.ins().load(types::I32, MemFlagsData::trusted(), address, 4);
        builder.ins().return_(&[value]);
    });
    let kernel_body = body(entry, &|builder, params| {
        let get = module.declare_func_in_func(get, builder.func);
        let call = builder.ins().call(get, &[]);
        let value = builder.inst_results(call)[0];
        builder.ins().store(MemFlagsData::trusted(), value, params[0], 0);
        builder.ins().return_(&[]);
    });
    module.define_function(get, get_body)?;
    module.define_kernel(kernel, kernel_body, KernelAttributes::default())?;
    Ok(module)
}

#[test]
fn a_built_module_runs() -> Result {
    let replay = Replay {
        buffers: vec![Buffer { bytes: vec![0xff; 4], ..Buffer::default() }],
        steps: vec![Step::new("answer", [1; 3], [1; 3], vec![Value::Buffer(Some(0))])],
    };
    let outcome =
        replay.run(CodeObject::parse(&bytes(&built_module()?))?, emulator::Options::default())?;
    assert_eq!(outcome.buffers[0], [42, 0, 0, 0]);
    Ok(())
}

#[test]
fn a_printed_module_compiles_to_the_same_bytes() -> Result {
    let kernels = corpus::kernels()?.into_iter().filter(|kernel| kernel.is_for(gfx1100()));
    let wide_constant = "function %k(i64) {
        ; amdgpu: kernel
        block0(v0: i64):
            v1 = vconst.f32x8 [0x1.0 -0x2.0 0x3.0 -Inf 0x5.0 0x6.0 0x7.0 -0.0]
            v2 -> v1
            store v2, v0
            return
        }";
    let others = [built_module()?, Module::parse(wide_constant, "wide.clif")?];
    for module in kernels.map(|kernel| kernel.module).step_by(3).chain(others) {
        let text = module.to_string();
        assert!(bytes(&Module::parse(&text, "printed.clif")?) == bytes(&module), "{text}");
    }
    Ok(())
}

#[test]
fn misuse_of_a_module_is_an_error() -> Result {
    let mut module = built_module()?;
    let empty = module.make_signature();
    for name in ["", "a.kd", "a b", "é", "Memcpy", "table", "get"] {
        assert_eq!(
            module.declare_function(name, &empty).unwrap_err().kind(),
            ErrorKind::Invalid,
            "{name}"
        );
    }
    let (kernel, function, _) = module.functions().last().unwrap();
    let function = function.clone();
    assert_eq!(
        module.define_function(kernel, function).unwrap_err().to_string(),
        "in %answer: the name is defined twice"
    );
    let huge = module.declare_data("huge")?;
    let error = module
        .define_data(huge, Data { writable: true, size: 1 << 40, align: 4, bytes: Vec::new() })
        .unwrap_err();
    assert_eq!((error.kind(), error.symbol()), (ErrorKind::Limit, Some("huge")));
    Ok(())
}

#[test]
fn an_intrinsic_can_be_declared_at_several_types() -> Result {
    let (mut module, mut function) = (Module::new(), ir::Function::new());
    for ty in [types::I32, types::I64, types::I32] {
        let mut signature = module.make_signature();
        (signature.params, signature.returns) = (vec![AbiParam::new(ty)], vec![AbiParam::new(ty)]);
        let id = module.declare_function("gpu_wave_scan_add", &signature)?;
        let callee = module.declare_func_in_func(id, &mut function);
        let callee = &function.dfg.ext_funcs[callee];
        assert_eq!(callee.name, ir::ExternalName::testcase("gpu_wave_scan_add"));
        assert_eq!(function.dfg.signatures[callee.signature], signature);
    }
    Ok(())
}

#[test]
fn output_does_not_depend_on_threads_or_reuse() -> Result {
    let module = crate::llvm::whole_corpus(gfx1100());
    let (mut compiler, mut options) = (Compiler::new(), Options::default());
    options.self_check = false;
    let first = compiler.compile(&module, gfx1100(), &options)?.into_bytes();
    compiler.compile(&built_module()?, "gfx700".parse()?, &options)?;
    let broken = Module::parse(
        "function %k() {\n; amdgpu: kernel\nfn0 = %gpu_no()\nblock0:\ncall fn0()\nreturn\n}",
        "k.clif",
    )?;
    compiler.compile(&broken, gfx1100(), &options).unwrap_err();
    options.threads = 3;
    let moved = std::thread::spawn(move || compiler.compile(&module, gfx1100(), &options));
    assert!(moved.join().unwrap()?.bytes() == first);
    Ok(())
}

#[test]
fn passes_can_be_dumped_and_timed() -> Result {
    let (mut compiler, mut options) = (Compiler::new(), Options::default());
    (options.dump_after, options.time_passes) = (Pass::dumpable().collect(), true);
    compiler.compile(&built_module()?, gfx1100(), &options)?;
    assert_eq!(compiler.dumps().map(|dump| dump.pass).collect::<Vec<_>>(), options.dump_after);
    assert!(compiler.dumps().last().unwrap().text.contains("s_endpgm"));
    assert!(!compiler.pass_times().get(Pass::Allocate).is_zero());
    Ok(())
}

#[test]
fn the_report_says_what_limits_occupancy() -> Result {
    let kernels = corpus::kernels()?;
    let report = |name: &str, max_vgprs| -> Result<_> {
        let (kernel, mut options) =
            (kernels.iter().find(|kernel| kernel.name == name).unwrap(), Options::default());
        options.max_vgprs = max_vgprs;
        Ok(Compiler::new()
            .compile(&kernel.module, "gfx900".parse()?, &options)?
            .kernels()
            .next()
            .unwrap())
    };
    let (small, large, squeezed) =
        (report("saxpy", None)?, report("sgemm_reg8x8", None)?, report("sgemm_reg8x8", Some(48))?);
    assert_eq!(
        (small.occupancy, small.limited_by, small.kernarg_bytes),
        (10, Limiter::Hardware, 24)
    );
    assert_eq!((large.limited_by, large.vgpr_spills), (Limiter::Vgprs, 0));
    assert!(
        squeezed.vgprs <= 48 && squeezed.vgpr_spills > 0 && squeezed.scratch_bytes > 0,
        "{squeezed:?}"
    );
    Ok(())
}

/// Whatever happens to a file, the outcome is a code object or an error that is not ours.
#[test]
fn damaged_text_is_refused_cleanly() -> Result {
    let text = std::fs::read_to_string(crate::in_repository("kernels/reduce_sum/reduce_sum.clif"))?;
    let words: Vec<&str> = text.split_inclusive([' ', '\n', '(', ',', '.']).collect();
    let mut random = Random(1);
    let (mut compiler, mut refused) = (Compiler::new(), 0);
    for _ in 0..400 {
        let mut damaged = words.clone();
        damaged[random.below(words.len())] = words[random.below(words.len())];
        let damaged = damaged.concat();
        let outcome = Module::parse(&damaged, "damaged.clif")
            .and_then(|module| compiler.compile(&module, gfx1100(), &Options::default()));
        if let Err(error) = outcome {
            assert!(
                error.kind() != ErrorKind::Internal && error.location().is_some(),
                "{error}\n{damaged}"
            );
            refused += 1;
        }
    }
    assert!(refused > 200);
    Ok(())
}
