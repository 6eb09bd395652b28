//! The typed helpers name the right intrinsics, and what they build computes the right values.

use std::collections::BTreeSet;

use wavelift::builder::prelude::*;
use wavelift::codegen::ir::{ExternalName, Function, TrapCode};
use wavelift::frontend::{FunctionBuilder, FunctionBuilderContext};
use wavelift::runtime::{Device, Launch};
use wavelift::{Compiler, ErrorKind, Options, Target};
use xtask::Result;

fn compile(module: &Module, target: &str) -> std::result::Result<Vec<u8>, wavelift::Error> {
    let compiled = Compiler::new().compile(module, target.parse().unwrap(), &Options::default())?;
    Ok(compiled.into_bytes())
}

fn kernel(build: impl FnOnce(&mut Body, Value)) -> Module {
    let mut module = Module::new();
    let attributes = KernelAttributes::default();
    module.build_kernel("k", [I64], attributes, |b, [out]| build(b, out)).unwrap();
    module
}

fn called(module: &Module) -> BTreeSet<String> {
    let imports = module.functions().flat_map(|(_, function, _)| function.dfg.ext_funcs.values());
    let name = |name: &ExternalName| name.display(None).to_string().replace('%', "");
    imports.map(|import| name(&import.name)).collect()
}

fn intrinsics(prefixes: &[&str]) -> BTreeSet<String> {
    let names = wavelift_lower::intrinsic_names().into_iter();
    names
        .filter(|name| prefixes.iter().any(|prefix| name.starts_with(prefix)))
        .map(str::to_owned)
        .collect()
}

fn run(module: &Module, launch: Launch, words: usize) -> Result<Vec<u32>> {
    let device = Device::emulator("gfx1100".parse()?);
    let out = device.upload(&vec![0u32; words])?;
    device.compile(module)?.kernel("k")?.launch(launch, &[&out])?;
    Ok(out.to_vec()?)
}

#[test]
fn every_portable_intrinsic_has_a_helper_that_compiles() -> Result {
    let module = kernel(|b, p| {
        let (order, scope) = (Order::SeqCst, Scope::Device);
        let mut g = b.gpu();
        let [c, h, i, x] = [I8, I16, I32, F32].map(|ty| g.volatile_load(ty, p));
        for axis in [Axis::X, Axis::Y, Axis::Z] {
            let _ = [
                g.global_id(axis),
                g.workitem_id(axis),
                g.workgroup_id(axis),
                g.workgroup_size(axis),
                g.num_workgroups(axis),
            ];
        }
        let _ = [
            g.lane_id(),
            g.wave_id(),
            g.num_waves(),
            g.wave_size(),
            g.alloca(i, 16),
            g.lds_to_flat(i),
            g.flat_to_lds(p),
        ];
        let _ = [
            g.exp(x),
            g.exp2(x),
            g.expm1(x),
            g.log(x),
            g.log2(x),
            g.log1p(x),
            g.rsqrt(x),
            g.cbrt(x),
            g.erf(x),
        ];
        let _ = [
            g.sin(x),
            g.cos(x),
            g.tan(x),
            g.asin(x),
            g.acos(x),
            g.tanh(x),
            g.canonicalize(x),
            g.frexp(x).0,
        ];
        let _ = [
            g.pow(x, x),
            g.atan2(x, x),
            g.fmod(x, x),
            g.minnum(x, x),
            g.maxnum(x, x),
            g.ldexp(x, i),
        ];
        let _ = [g.udiv(i, i), g.sdiv(i, i), g.urem(i, i), g.srem(i, i)];
        let _ = [g.is_fpclass(x, 3), g.f32_to_bf16(x), g.bf16_to_f32(h)];
        let _ = [
            g.wave_any(c),
            g.wave_all(c),
            g.wave_ballot(c),
            g.wave_shuffle(x, i),
            g.read_lane(x, i),
            g.read_first_lane(x),
        ];
        let _ = [g.atomic_cas(p, i, i, order, scope), g.atomic_load(I32, p, order, scope)];
        g.atomic_store(p, i, order, scope);
        g.volatile_store(p, x);
        g.fence(order, scope);
        g.barrier();
        g.amdgcn("rcp", &[x], &[F32]);
        for &op in Atomic::ALL {
            let is_float = matches!(op, Atomic::Fadd | Atomic::Fsub | Atomic::Fmin | Atomic::Fmax);
            g.atomic(op, p, if is_float { x } else { i }, order, scope);
        }
        for &op in Reduction::ALL {
            let v = if matches!(op, Reduction::Fadd | Reduction::Fmin | Reduction::Fmax) {
                x
            } else {
                i
            };
            let _ = [
                g.wave_reduce(op, v),
                g.wave_scan(op, v),
                g.workgroup_reduce(op, v),
                g.workgroup_scan(op, v),
            ];
        }
    });
    let missing = &intrinsics(&["gpu_"]) - &called(&module);
    assert!(missing.is_empty(), "{missing:?}");
    let printed = Module::parse(&module.to_string(), "printed.clif")?;
    assert!(compile(&module, "gfx1100")? == compile(&printed, "gfx1100")?);
    Ok(())
}

/// The product that an intrinsic's name and first operand describe.
fn product_of(name: &str, signed: bool) -> Product {
    let is_shape =
        |part: &&str| part.starts_with(|c: char| c.is_ascii_digit()) && part.contains('x');
    let from_shape = &name[name.find(name.split('_').find(is_shape).unwrap()).unwrap()..];
    let (shape, sources) = from_shape.split_at(from_shape.find(['_', 'f', 'b', 'i']).unwrap());
    let shape: Vec<u32> = shape.split('x').map(|side| side.parse().unwrap()).collect();
    let sources =
        sources.replace("iu", if signed { "i" } else { "u" }).replace("f8f6f4", "fp8_bf8");
    let element = |part: &str| {
        Element::ALL
            .iter()
            .copied()
            .find(|element| format!("{element:?}").eq_ignore_ascii_case(part))
    };
    let elements: Vec<_> = sources.split('_').filter_map(element).collect();
    Product {
        b: elements[elements.len() - 1],
        tied: name.ends_with("_tied"),
        ..Product::new(shape.try_into().unwrap(), elements[0])
    }
}

/// Each signature in the manual's reference is one that the helper for its product makes.
#[test]
fn every_matrix_intrinsic_has_a_helper_with_its_signature() -> Result {
    let mut unseen = intrinsics(&["amdgcn_mfma", "amdgcn_smfmac", "amdgcn_wmma", "amdgcn_swmmac"]);
    let (all, mut name) = (unseen.clone(), "");
    let reference = wavelift_lower::intrinsic_reference();
    for row in reference.lines().filter(|line| line.starts_with('|')) {
        let cells: Vec<&str> = row.split('|').map(|cell| cell.trim().trim_matches('`')).collect();
        name = if cells[1].is_empty() { name } else { cells[1] };
        if !all.contains(name) {
            continue;
        }
        let params = cells[2].split(['(', ')']).nth(1).unwrap().split(", ");
        let params: Vec<&str> = params.map(|param| param.split_once(": ").unwrap().1).collect();
        let ty = |spelling: &str| {
            let (lane, lanes) = spelling.split_once('x').unwrap_or((spelling, "1"));
            let lane = [I8, I16, I64, F16, F32, F64].into_iter().find(|ty| ty.to_string() == lane);
            lane.unwrap_or(I32).by(lanes.parse().unwrap()).unwrap()
        };
        let module = kernel(|b, p| {
            let mut g = b.gpu();
            let operands = params.iter().filter(|param| !param.starts_with("const"));
            let operands: Vec<_> = operands.map(|param| g.volatile_load(ty(param), p)).collect();
            let product = product_of(name, name.len() % 2 == 0);
            match operands[..] {
                [x, y, z] if name.contains("mfma") => g.mfma(product, x, y, z),
                [x, y, z] => g.wmma(product, x, y, z),
                [x, y, z, index] if name.contains("mfma") => g.smfmac(product, x, y, z, index),
                [x, y, z, index] => g.swmmac(product, x, y, z, index),
                _ => panic!("{row}"),
            };
        });
        assert!(called(&module).contains(name), "{name}: {module}");
        let dfg = &module.functions().next().unwrap().1.dfg;
        let made =
            dfg.signatures.values().last().unwrap().params.iter().map(|param| param.value_type);
        assert!(
            made.eq(params.iter().map(|param| ty(param.trim_start_matches("const ")))),
            "{row}: {module}"
        );
        unseen.remove(name);
    }
    assert!(unseen.is_empty() && all.len() > 50, "{unseen:?}");
    Ok(())
}

#[test]
fn a_matrix_product_runs_and_its_flags_reach_their_operands() -> Result {
    // Every byte of `a` is 0xff and of `b` 0xfe, so each sum is 16 equal terms.
    for (a, b, term) in [(Element::I8, Element::U8, -254), (Element::U8, Element::I8, -510)] {
        let module = kernel(|builder, out| {
            let [x, y, zeros] =
                [(0xffff_ffff, 4), (0xfefe_fefe, 4), (0, 8)].map(|(bits, lanes)| {
                    let word = builder.ins().iconst(I32, bits);
                    builder.ins().splat(I32.by(lanes).unwrap(), word)
                });
            let sums = builder.gpu().wmma(Product { b, ..Product::new([16; 3], a) }, x, y, zeros);
            let lane = builder.gpu().lane_id();
            builder.gpu().store_element(sums, out, lane);
        });
        assert_eq!(run(&module, Launch::covering(32, 32), 256)?, [(16 * term) as u32; 256]);
        let error = compile(&module, "gfx942").unwrap_err();
        assert!(error.to_string().contains("gfx1100"), "{error}");
    }
    Ok(())
}

#[test]
fn each_axis_and_query_gives_its_own_value() -> Result {
    let module = kernel(|b, out| {
        let mut g = b.gpu();
        let values = [Axis::X, Axis::Y, Axis::Z].map(|axis| {
            [
                g.global_id(axis),
                g.workitem_id(axis),
                g.workgroup_id(axis),
                g.workgroup_size(axis),
                g.num_workgroups(axis),
            ]
        });
        for (index, value) in (0..).zip(values.concat()) {
            let place = b.ins().iadd_imm_u(out, 4 * index);
            b.gpu().atomic(Atomic::Umax, place, value, Order::Relaxed, Scope::Device);
        }
    });
    let largest = run(&module, Launch::new([2, 3, 5], [8, 6, 4]), 15)?;
    assert_eq!(largest, [15, 7, 1, 8, 2, 17, 5, 2, 6, 3, 19, 3, 4, 4, 5]);
    Ok(())
}

#[test]
fn loops_branches_calls_and_data_compute_what_they_say() -> Result {
    let mut module = Module::new();
    let bytes = [3u32, 100].map(u32::to_le_bytes).concat();
    let table = module.add_data("table", Data { writable: false, size: 8, align: 4, bytes })?;
    let tile = module.add_lds("tile", Lds { size: Some(32), align: 4 })?;
    let weigh = module.build_function(
        "weigh",
        &[I32][..],
        &[I32],
        FunctionAttributes::default(),
        |b, params| {
            let (table, odd) = (b.address_of(table), b.ins().band_imm_u(params[0], 1));
            b.if_then(odd, |b| {
                let weight = b.gpu().load_element(I32, table, odd);
                b.ins().return_(&[weight]);
            });
            b.ins().return_(&[params[0]]);
        },
    )?;
    module.build_kernel("k", [I64], KernelAttributes::default(), |b, [out]| {
        let (item, sum) = (b.gpu().workitem_id(Axis::X), b.declare_var(I32));
        let [zero, step, end] = [0, 3, 6].map(|n| b.ins().iconst(I32, n));
        b.def_var(sum, zero);
        b.for_range(item, end, step, |b, i| {
            let (weight, before) = (b.call(weigh, &[i])[0], b.use_var(sum));
            let after = b.ins().iadd(before, weight);
            b.def_var(sum, after);
        });
        let (tile, sum, wide) = (b.address_of(tile), b.use_var(sum), b.ins().uextend(I64, item));
        b.gpu().store_element(sum, tile, wide);
        b.gpu().barrier();
        let mirror = b.ins().bxor_imm_u(item, 7);
        let theirs = b.gpu().load_element(I32, tile, mirror);
        b.gpu().store_element(theirs, out, item);
    })?;
    assert_eq!(run(&module, Launch::covering(8, 8), 8)?, [0, 0, 100, 4, 100, 102, 104, 100]);
    let printed = Module::parse(&module.to_string(), "printed.clif")?;
    assert!(compile(&module, "gfx942")? == compile(&printed, "gfx942")?);
    Ok(())
}

#[test]
fn a_plain_function_builder_has_the_helpers_too() -> Result {
    let (mut module, target) = (Module::new(), "gfx900".parse::<Target>()?);
    let id = module.declare_function("k", &module.make_signature())?;
    let mut function = Function::with_name_signature(Default::default(), module.make_signature());
    let mut context = FunctionBuilderContext::new();
    let mut b = FunctionBuilder::new(&mut function, &mut context);
    let entry = b.create_block();
    b.switch_to_block(entry);
    b.seal_block(entry);
    (0..100).for_each(|_| b.gpu().barrier());
    b.ins().trap(TrapCode::unwrap_user(1));
    b.finalize(target.frontend_config());
    assert_eq!((function.dfg.ext_funcs.len(), target.frontend_config().pointer_type()), (1, I64));
    module.define_kernel(id, function, KernelAttributes::default())?;
    assert!(compile(&module, "gfx900")?.starts_with(b"\x7fELF"));
    Ok(())
}

#[test]
fn mistakes_are_errors_when_the_module_is_compiled() {
    let mistyped = kernel(|b, pointer| _ = b.gpu().exp(pointer));
    let error = compile(&mistyped, "gfx1100").unwrap_err();
    assert!(error.kind() == ErrorKind::Invalid && error.message().contains("gpu_exp"), "{error}");

    let mut unfinished = kernel(|_, _| {});
    unfinished
        .build_function("f", [], &[I32], FunctionAttributes::default(), |b, []| {
            _ = b.gpu().lane_id()
        })
        .unwrap();
    assert_eq!(compile(&unfinished, "gfx1100").unwrap_err().kind(), ErrorKind::Verifier);
}
