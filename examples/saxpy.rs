//! Builds `y = a * x + y`, and runs it on a GPU, or on the emulator if there is none.

use wavelift::builder::prelude::*;
use wavelift::runtime::{Device, Launch};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut module = Module::new();
    let (params, attributes) = ([F32, I32, I64, I64], KernelAttributes::default());
    module.build_kernel("saxpy", params, attributes, |b, [a, n, xs, ys]| {
        let i = b.gpu().global_id(Axis::X);
        let inside = b.ins().icmp(IntCC::UnsignedLessThan, i, n);
        b.if_then(inside, |b| {
            let x = b.gpu().load_element(F32, xs, i);
            let y = b.gpu().load_element(F32, ys, i);
            let sum = b.ins().fma(a, x, y);
            b.gpu().store_element(sum, ys, i);
        });
    })?;

    let device = Device::open()?;
    let saxpy = device.compile(&module)?.kernel("saxpy")?;
    let x = device.upload(&[1.0f32, 2.0, 3.0])?;
    let y = device.upload(&[10.0f32, 20.0, 30.0])?;
    saxpy.launch(Launch::covering(3, 64), &[&2.0f32, &3u32, &x, &y])?;
    println!("{:?} on {device}", y.to_vec()?);
    assert_eq!(y.to_vec()?, [12.0, 24.0, 36.0]);
    Ok(())
}
