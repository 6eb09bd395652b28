//! The runtime behaves the same on the emulator and through HIP.

#![allow(unsafe_code)]

mod command;
mod hip;

use std::fmt::{Debug, Display};

use wavelift::runtime::{Address, Device, Launch, f16};
use wavelift::{Compiled, Compiler, Module, Options};
use xtask::Result;

use hip::StandIn;

fn module() -> Module {
    Module::parse(include_str!("kernels.clif"), "kernels.clif").unwrap()
}

fn compiled_for(target: &str) -> Compiled {
    Compiler::new().compile(&module(), target.parse().unwrap(), &Options::default()).unwrap()
}

fn one() -> Launch {
    Launch::covering(1, 1)
}

#[track_caller]
fn refused(outcome: std::result::Result<impl Debug, impl Display>, message: &str) {
    let error = outcome.expect_err(message).to_string();
    assert!(error.contains(message), "{error}");
}

/// Tries the emulator and both stand-in GPUs, on which nothing may be left allocated.
fn on_each_device(test: impl Fn(&Device) -> Result) -> Result {
    let hip = StandIn::new()?;
    for device in [Device::emulator("gfx1100".parse()?), hip.gpu(0)?, hip.gpu(1)?] {
        test(&device).map_err(|error| format!("on {device}: {error}"))?;
    }
    assert_eq!(hip.count("standInLiveObjects"), 0);
    Ok(())
}

#[test]
fn arguments_of_every_kind_arrive_and_globals_persist() -> Result {
    on_each_device(|device| {
        let program = device.compile(&module())?;
        let (kernel, count) = (program.kernel("mixed")?, program.global::<u32>("count")?);
        refused(program.global::<u32>("fixed"), "the writable globals are: count");
        refused(program.global::<[u8; 3]>("count"), "not a whole number");
        refused(program.kernel("absent"), "the kernels are: mixed, divide, dynamic");
        drop(program);
        assert_eq!(count.to_vec()?, [5, 0]);
        count.write(&[100, 1])?;
        let out = device.upload(&[0u32; 5])?;
        for _ in 0..2 {
            kernel.launch(
                one(),
                &[&200u8, &out.slice(1..)?, &f16::from_f32(1.5), &2.5f32, &[1, 2, 3, 44], &77u64],
            )?;
        }
        assert_eq!((out.to_vec()?, count.to_vec()?), (vec![0, 200, 4, 44, 77], vec![114, 1]));
        Ok(())
    })
}

#[test]
fn a_launch_that_does_not_fit_is_refused_and_does_no_harm() -> Result {
    on_each_device(|device| {
        let program = device.compile(&module())?;
        let (divide, dynamic) = (program.kernel("divide")?, program.kernel("dynamic")?);
        let out = device.upload(&[0u32])?;
        let foreign = Device::emulator(device.target()).upload(&[0u32])?;
        refused(divide.launch(one(), &[&out]), "takes 2 arguments, but the launch gives 1");
        refused(
            divide.launch(one(), &[&out, &1u64]),
            "an integer of 4 bytes, but the launch gives an integer of 8",
        );
        refused(divide.launch(one(), &[&out, &1f32]), "gives a float of 4");
        refused(divide.launch(one(), &[&1f64, &1]), "argument 0 of kernel `divide` is a pointer");
        refused(divide.launch(one(), &[&foreign, &1]), "an array of another device");
        refused(divide.launch(Launch::covering(1, 0), &[&out, &1]), "must not be empty");
        refused(divide.launch(Launch::covering(1, 2048), &[&out, &1]), "limit of 1024");
        refused(dynamic.launch(Launch::covering(2, 2), &[&out, &0]), "needs a block of [1, 1, 1]");
        refused(
            dynamic.launch(Launch { dynamic_lds: 1 << 20, ..one() }, &[&out, &0]),
            "bytes of LDS exceed",
        );
        divide.launch(one(), &[&out.address(), &4])?;
        assert_eq!(out.to_vec()?, [25]);
        Ok(())
    })
}

#[test]
fn a_launch_sizes_dynamic_lds_and_the_stack() -> Result {
    on_each_device(|device| {
        let out = device.upload(&[0u32])?;
        let launch = Launch { dynamic_lds: 4096, stack: 8192, ..one() };
        // The program is dropped while the launch may still be queued.
        device.compile(&module())?.kernel("dynamic")?.launch(launch, &[&out, &4092])?;
        assert_eq!(out.to_vec()?, [9]);
        Ok(())
    })
}

#[test]
fn arrays_are_copied_sliced_and_kept_in_bounds() -> Result {
    on_each_device(|device| {
        let array = device.upload(&[1u16, 2, 3, 4, 5])?;
        array.slice(1..=3)?.copy_from(&array.slice(..3)?)?;
        array.slice(..1)?.copy_from(&array.slice(4..)?)?;
        let elsewhere = Device::emulator(device.target()).allocate(5)?;
        elsewhere.copy_from(&array)?;
        assert_eq!(elsewhere.to_vec()?, [5, 1, 2, 3, 5]);
        assert_eq!(array.slice(5..)?.to_vec()?, [0u16; 0]);
        assert_eq!(device.upload::<f64>(&[])?.to_vec()?, [0f64; 0]);
        refused(array.slice(3..6), "5 elements has no slice 3..6");
        refused(array.write(&[0; 6]), "has 5 elements, but the copy has 6");
        refused(array.read(&mut [0; 4]), "the copy has 4");
        assert!(device.allocate::<u64>(usize::MAX / 2).is_err());
        Ok(())
    })
}

#[test]
fn a_bundle_gives_each_device_its_code_and_other_code_is_refused() -> Result {
    let targets = ["gfx11-generic", "gfx90a:xnack+", "gfx90a:xnack-", "gfx1100"];
    let bundle = wavelift::bundle(&targets.map(compiled_for))?;
    let other = compiled_for("gfx942");
    on_each_device(|device| {
        let (kernel, out) = (device.load(&bundle)?.kernel("divide")?, device.upload(&[0u32])?);
        assert_eq!(kernel.metadata().target.processor(), device.target().processor());
        kernel.launch(one(), &[&out, &5])?;
        assert_eq!(out.to_vec()?, [20]);
        refused(device.load(other.bytes()), "code for gfx942 does not run on");
        refused(device.load(&other.bytes()[..200]), "not a valid code object");
        Ok(())
    })
}

#[test]
fn threads_share_a_device_and_a_kernel() -> Result {
    on_each_device(|device| {
        let kernel = device.compile(&module())?.kernel("divide")?;
        let out = device.allocate::<u32>(4)?;
        std::thread::scope(|scope| {
            for index in 0..4 {
                let (kernel, own) = (&kernel, out.slice(index..=index).unwrap());
                scope.spawn(move || kernel.launch(one(), &[&own, &(index as u32 + 1)]).unwrap());
            }
        });
        assert_eq!(out.to_vec()?, [100, 50, 33, 25]);
        Ok(())
    })
}

#[test]
fn the_emulator_names_the_instruction_that_stopped_a_launch() -> Result {
    let device = Device::emulator("gfx942".parse()?);
    let (kernel, out) = (device.compile(&module())?.kernel("divide")?, device.upload(&[0u32])?);
    for message in ["trap int_divz", "kernels.clif:33", "udiv v2, v1"] {
        refused(kernel.launch(one(), &[&out, &0]), message);
    }
    refused(kernel.launch(one(), &[&Address(0), &1]), "outside global memory");
    Ok(())
}
