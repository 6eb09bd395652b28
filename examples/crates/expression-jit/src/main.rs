//! Fuses elementwise arithmetic into one kernel, compiles the same CLIF for the CPU with
//! `cranelift-jit`, and compares the two. CLIF means the same on both, so the bits agree.

mod expression;

use std::error::Error;

use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::Module as _;
use wavelift::builder::prelude::*;
use wavelift::codegen::ir::AbiParam;
use wavelift::frontend::{FunctionBuilder, FunctionBuilderContext};
use wavelift::runtime::{Device, Launch};

use expression::Expression::{self, Constant, Input};

type Inputs = [Vec<f32>; 3];
type Outcome = Result<Vec<f32>, Box<dyn Error>>;

fn on_gpu(device: &Device, expression: &Expression, inputs: &Inputs) -> Outcome {
    let mut module = Module::new();
    let params = [I32, I64, I64, I64, I64];
    module.build_kernel(
        "fused",
        params,
        KernelAttributes::default(),
        |b, [count, out, arrays @ ..]| {
            let index = b.gpu().global_id(Axis::X);
            let inside = b.ins().icmp(IntCC::UnsignedLessThan, index, count);
            b.if_then(inside, |b| {
                let elements = arrays.map(|array| b.gpu().load_element(F32, array, index));
                let result = expression.emit(b, &elements);
                b.gpu().store_element(result, out, index);
            });
        },
    )?;
    let kernel = device.compile(&module)?.kernel("fused")?;

    let (count, out) = (inputs[0].len() as u32, device.allocate(inputs[0].len())?);
    let [x, y, z] = inputs.each_ref().map(|input| device.upload(input));
    kernel.launch(Launch::covering(count, 256), &[&count, &out, &x?, &y?, &z?])?;
    Ok(out.to_vec()?)
}

fn on_cpu(expression: &Expression, [x, y, z]: &Inputs) -> Outcome {
    let mut module = JITModule::new(JITBuilder::new(cranelift_module::default_libcall_names())?);
    let (mut context, mut scratch) = (module.make_context(), FunctionBuilderContext::new());
    context.func.signature.params = vec![AbiParam::new(F32); 3];
    context.func.signature.returns = vec![AbiParam::new(F32)];
    let id = module.declare_anonymous_function(&context.func.signature)?;

    let mut b = FunctionBuilder::new(&mut context.func, &mut scratch);
    let entry = b.create_block();
    b.append_block_params_for_function_params(entry);
    b.switch_to_block(entry);
    b.seal_block(entry);
    let elements = b.block_params(entry).to_vec();
    let result = expression.emit(&mut b, &elements);
    b.ins().return_(&[result]);
    b.finalize(module.target_config());
    module.define_function(id, &mut context)?;
    module.finalize_definitions()?;

    // SAFETY: this is the signature that it was built with, in the host's calling convention.
    let function: extern "C" fn(f32, f32, f32) -> f32 =
        unsafe { std::mem::transmute(module.get_finalized_function(id)) };
    Ok((0..x.len()).map(|i| function(x[i], y[i], z[i])).collect())
}

fn main() -> Result<(), Box<dyn Error>> {
    let [x, y, z] = [0, 1, 2].map(|index| move || Input(index));
    let expressions = [
        ("relu(x * y + z)", (x() * y() + z()).max(Constant(0.0))),
        ("sqrt(x * x + y * y) / z", (x() * x() + y() * y()).sqrt() / z()),
        ("(x - y) / sqrt(|z| + 1e-5)", (x() - y()) / (z().abs() + Constant(1e-5)).sqrt()),
    ];
    // Ordinary numbers, and then bit patterns of every kind, with denormals and NaNs among them.
    let inputs: Inputs = [2_654_435_761u32, 2_246_822_519, 3_266_489_917].map(|factor| {
        let bits = (0..5_000u32).map(|i| i.wrapping_mul(factor));
        let ordinary = bits.clone().map(|bits| bits as i32 as f32 / 1e8);
        ordinary.chain(bits.map(f32::from_bits)).collect()
    });

    let device = Device::open()?;
    for (text, expression) in &expressions {
        let (gpu, cpu) = (on_gpu(&device, expression, &inputs)?, on_cpu(expression, &inputs)?);
        for (index, (gpu, cpu)) in gpu.iter().zip(&cpu).enumerate() {
            let agree = gpu.to_bits() == cpu.to_bits() || gpu.is_nan() && cpu.is_nan();
            assert!(agree, "{text} at {index}: {gpu:e} on {device}, but {cpu:e} on the CPU");
        }
        println!("{text}: the CPU and {device} agree on all {} elements", gpu.len());
    }
    Ok(())
}
