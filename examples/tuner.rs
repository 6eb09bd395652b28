//! What fast compiles are for: generates hundreds of matrix multiplies, prunes and ranks them by
//! their reports and shapes, and measures only the most promising few.

use std::cmp::Reverse;
use std::time::Instant;

use wavelift::builder::prelude::*;
use wavelift::runtime::{Array, Device, Kernel, Launch, RunError, emulator};
use wavelift::{Compiler, Options};

/// The matrices are N by N.
const N: u32 = 256;
const FINALISTS: usize = 5;

#[derive(Clone, Copy, Debug)]
struct Variant {
    /// Work-items of a workgroup, along x and y.
    block: [u32; 2],
    /// The columns and rows of the result that each work-item computes.
    columns: u32,
    rows: u32,
    /// The terms of each sum that LDS holds at once.
    depth: u32,
}

impl Variant {
    fn all() -> Vec<Self> {
        let mut all = Vec::new();
        for block in [[8, 8], [16, 4], [16, 8], [16, 16]] {
            for columns in [2, 4, 8, 16] {
                for rows in [1, 2, 4, 8] {
                    all.extend([1, 2, 4, 8].map(|depth| Self { block, columns, rows, depth }));
                }
            }
        }
        all
    }

    /// The columns and rows of the result that each workgroup computes.
    fn tile(self) -> [u32; 2] {
        [self.block[0] * self.columns, self.block[1] * self.rows]
    }

    fn launch(self) -> Launch {
        let ([x, y], [width, height]) = (self.block, self.tile());
        Launch::new([N / width, N / height, 1], [x, y, 1])
    }

    /// Ranks by multiply-adds for each value read from LDS, and then for each barrier.
    fn promise(self) -> (u32, u32) {
        (100 * self.rows * self.columns / (self.rows + self.columns), self.depth)
    }

    fn module(self) -> Result<Module, wavelift::Error> {
        let Self { block, columns, rows, depth } = self;
        let [width, height] = self.tile();
        let mut module = Module::new();
        let floats = |count: u32| Lds { size: Some(4 * count), align: 16 };
        let left_tile = module.add_lds("left_tile", floats(height * depth))?;
        let right_tile = module.add_lds("right_tile", floats(depth * width))?;
        let attributes = KernelAttributes {
            workgroup_size: Some(self.launch().block),
            noalias: vec![0, 1, 2],
            ..KernelAttributes::default()
        };
        module.build_kernel("multiply", [I64; 3], attributes, |b, [left, right, out]| {
            let [x, y] = [Axis::X, Axis::Y].map(|axis| b.gpu().workitem_id(axis));
            let [tile_x, tile_y] = [Axis::X, Axis::Y].map(|axis| b.gpu().workgroup_id(axis));
            let [left_tile, right_tile] = [left_tile, right_tile].map(|tile| b.address_of(tile));
            let [zero, end, step] = [0, N, depth].map(|n| b.ins().iconst(I32, i64::from(n)));
            let item = scale_add(b, y, block[0], x);
            let nothing = b.ins().f32const(0.0);
            let sums: Vec<_> = (0..rows * columns).map(|_| b.declare_var(F32)).collect();
            sums.iter().for_each(|&sum| b.def_var(sum, nothing));

            b.for_range(zero, end, step, |b, k| {
                let corner = scale_add(b, tile_y, height * N, k);
                self.stage(b, item, left, corner, left_tile, [depth, height]);
                let column = scale_add(b, tile_x, width, zero);
                let corner = scale_add(b, k, N, column);
                self.stage(b, item, right, corner, right_tile, [width, depth]);
                b.gpu().barrier();
                let own_rows = scale_add(b, y, 4 * rows * depth, left_tile);
                let own_columns = scale_add(b, x, 4 * columns, right_tile);
                for k in 0..depth {
                    let mut load = |base, index: u32| {
                        b.ins().load(F32, MemFlagsData::trusted(), base, 4 * index as i32)
                    };
                    let lefts: Vec<_> =
                        (0..rows).map(|row| load(own_rows, row * depth + k)).collect();
                    let rights: Vec<_> =
                        (0..columns).map(|column| load(own_columns, k * width + column)).collect();
                    for (&left, sums) in lefts.iter().zip(sums.chunks(rights.len())) {
                        for (&right, &sum) in rights.iter().zip(sums) {
                            let before = b.use_var(sum);
                            let after = b.ins().fma(left, right, before);
                            b.def_var(sum, after);
                        }
                    }
                }
                b.gpu().barrier();
            });

            let [global_x, global_y] = [Axis::X, Axis::Y].map(|axis| b.gpu().global_id(axis));
            let column = scale_add(b, global_x, columns, zero);
            let corner = scale_add(b, global_y, rows * N, column);
            let corner = b.gpu().element_address(F32, out, corner);
            for (index, &sum) in (0..).zip(&sums) {
                let (sum, offset) = (b.use_var(sum), 4 * (index / columns * N + index % columns));
                b.ins().store(MemFlagsData::trusted(), sum, corner, offset as i32);
            }
        })?;
        Ok(module)
    }

    /// The workgroup copies a rectangle of a matrix into LDS.
    fn stage(
        self,
        b: &mut Body,
        item: Value,
        matrix: Value,
        corner: Value,
        tile: Value,
        [width, height]: [u32; 2],
    ) {
        let [end, step] = [width * height, self.block[0] * self.block[1]]
            .map(|n| b.ins().iconst(I32, i64::from(n)));
        b.for_range(item, end, step, |b, index| {
            let row = b.ins().udiv_imm_u(index, i64::from(width));
            let column = b.ins().urem_imm_u(index, i64::from(width));
            let within = scale_add(b, row, N, column);
            let source = b.ins().iadd(corner, within);
            let value = b.gpu().load_element(F32, matrix, source);
            b.gpu().store_element(value, tile, index);
        });
    }
}

fn scale_add(b: &mut Body, value: Value, scale: u32, base: Value) -> Value {
    let scaled = b.ins().imul_imm_u(value, i64::from(scale));
    b.ins().iadd(base, scaled)
}

/// One launch's cost: the timing model's cycles on the emulator, and nanoseconds on a GPU.
fn measure(
    kernel: &Kernel,
    launch: Launch,
    [left, right, out]: [&Array<f32>; 3],
) -> Result<u64, RunError> {
    let device = out.device();
    if device.is_emulator() {
        let options = emulator::Options { timing: true, ..emulator::Options::default() };
        let statistics = kernel.emulate(launch, &[left, right, out], options)?;
        return Ok(statistics.cycles.expect("timing was asked for"));
    }
    (0..20).try_fold(u64::MAX, |best, _| {
        let start = Instant::now();
        kernel.launch(launch, &[left, right, out])?;
        device.synchronize()?;
        Ok(best.min(start.elapsed().as_nanos() as u64))
    })
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let device = Device::open()?;
    let (variants, start) = (Variant::all(), Instant::now());
    let (mut compiler, mut kept) = (Compiler::new(), Vec::new());
    for &variant in &variants {
        let compiled =
            compiler.compile(&variant.module()?, device.target(), &Options::default())?;
        let report = compiled.kernels().next().expect("the module has a kernel");
        kept.push((variant, report, compiled));
    }
    println!(
        "Built and compiled {} variants for {device} in {:.2?}.",
        variants.len(),
        start.elapsed()
    );
    let most_waves = kept.iter().map(|(_, report, _)| report.occupancy).max();
    let enough_waves = most_waves.unwrap_or(0) * 3 / 4;
    kept.retain(|(_, report, _)| report.scratch_bytes == 0 && report.occupancy >= enough_waves);
    println!("{} need no scratch and keep {enough_waves} waves in flight.", kept.len());
    kept.sort_by_key(|(variant, report, _)| Reverse((variant.promise(), report.occupancy)));

    // Small integers keep every sum exact, in any order.
    let n = N as usize;
    let [left, right] =
        [7, 11].map(|period| Vec::from_iter((0..n * n).map(|i| (i % period) as f32)));
    let element = |i: usize| (0..n).map(|k| left[i / n * n + k] * right[k * n + i % n]).sum();
    let expected: Vec<f32> = (0..n * n).map(element).collect();
    let (left, right) = (device.upload(&left)?, device.upload(&right)?);

    let unit = if device.is_emulator() { "modelled cycles" } else { "ns" };
    let mut costs = Vec::new();
    for (variant, report, compiled) in kept.iter().take(FINALISTS) {
        let kernel = device.load(compiled.bytes())?.kernel("multiply")?;
        let out = device.upload(&vec![f32::NAN; n * n])?;
        let cost = measure(&kernel, variant.launch(), [&left, &right, &out])?;
        assert!(out.to_vec()? == expected, "{variant:?} gives a wrong product");
        println!("{variant:?}: {} VGPRs, {} waves, {cost} {unit}", report.vgprs, report.occupancy);
        costs.push((cost, variant));
    }
    let (_, best) = costs.iter().min_by_key(|(cost, _)| cost).ok_or("no variant is left")?;
    println!("The best is {best:?}.");
    Ok(())
}
