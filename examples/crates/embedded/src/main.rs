//! Runs a kernel that `build.rs` compiled.

use wavelift::runtime::{Device, Launch, RunError};

static KERNELS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/kernels.bundle"));

fn main() -> Result<(), RunError> {
    let device = Device::open()?;
    let squares = device.allocate::<u32>(8)?;
    let kernel = device.load(KERNELS)?.kernel("squares")?;
    kernel.launch(Launch::covering(8, 8), &[&squares])?;
    println!("{:?} on {device}", squares.to_vec()?);
    assert_eq!(squares.to_vec()?, [0, 1, 4, 9, 16, 25, 36, 49]);
    Ok(())
}
