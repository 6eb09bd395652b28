//! Sums an array in three steps: each work-item's share, each wave's by a reduction, and each
//! workgroup's through LDS. One atomic for each workgroup then adds to a global variable.
//!
//! `workgroup_reduce` does the middle steps in one call. They are spelled out here to show LDS.

use wavelift::builder::prelude::*;
use wavelift::runtime::{Device, Launch};

const BLOCK: u32 = 256;
/// The most waves in a workgroup, which is with 32 lanes in each.
const MOST_WAVES: u32 = BLOCK / 32;

fn build() -> Result<Module, wavelift::Error> {
    let mut module = Module::new();
    let total =
        module.add_data("total", Data { writable: true, size: 8, align: 8, bytes: Vec::new() })?;
    let partial_sums =
        module.add_lds("partial_sums", Lds { size: Some(8 * MOST_WAVES), align: 8 })?;
    let attributes =
        KernelAttributes { workgroup_size: Some([BLOCK, 1, 1]), ..KernelAttributes::default() };
    module.build_kernel("sum", [I64, I32], attributes, |b, [values, count]| {
        let (zero, sum) = (b.ins().iconst(I64, 0), b.declare_var(I64));
        b.def_var(sum, zero);
        let (first, workgroups) = (b.gpu().global_id(Axis::X), b.gpu().num_workgroups(Axis::X));
        let stride = b.ins().imul_imm_u(workgroups, i64::from(BLOCK));
        b.for_range(first, count, stride, |b, index| {
            let value = b.gpu().load_element(I32, values, index);
            let (value, before) = (b.ins().uextend(I64, value), b.use_var(sum));
            let after = b.ins().iadd(before, value);
            b.def_var(sum, after);
        });

        let own = b.use_var(sum);
        let of_wave = b.gpu().wave_reduce(Reduction::Add, own);
        let (partial_sums, wave) = (b.address_of(partial_sums), b.gpu().wave_id());
        let lane = b.gpu().lane_id();
        let leads_wave = b.ins().icmp_imm_u(IntCC::Equal, lane, 0);
        b.if_then(leads_wave, |b| b.gpu().store_element(of_wave, partial_sums, wave));
        b.gpu().barrier();

        let (item, waves) = (b.gpu().workitem_id(Axis::X), b.gpu().num_waves());
        let has_partial_sum = b.ins().icmp(IntCC::UnsignedLessThan, item, waves);
        b.if_then(has_partial_sum, |b| {
            let partial_sum = b.gpu().load_element(I64, partial_sums, item);
            let of_workgroup = b.gpu().wave_reduce(Reduction::Add, partial_sum);
            b.if_then(leads_wave, |b| {
                let total = b.address_of(total);
                b.gpu().atomic(Atomic::Add, total, of_workgroup, Order::Relaxed, Scope::Device);
            });
        });
    })?;
    Ok(module)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let values: Vec<u32> = (0..1_000_003u32).map(|i| i.wrapping_mul(2_654_435_761)).collect();

    let device = Device::open()?;
    let program = device.compile(&build()?)?;
    let launch = Launch::new([64, 1, 1], [BLOCK, 1, 1]);
    program.kernel("sum")?.launch(launch, &[&device.upload(&values)?, &(values.len() as u32)])?;
    let total = program.global::<u64>("total")?.to_vec()?[0];

    println!("{} values sum to {total} on {device}", values.len());
    assert_eq!(total, values.into_iter().map(u64::from).sum::<u64>());
    Ok(())
}
