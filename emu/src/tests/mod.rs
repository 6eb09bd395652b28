//! Tests that run a few instructions on one wave, whose registers they set and read directly.
//! Expected values come from the operations' definitions.

mod arithmetic;
mod cross_lane;
mod matrix;
mod memory;
mod rules;
mod sweeps;

use wavelift_isa::descriptor::KernelDescriptor;
use wavelift_isa::{Banks, Inst, Op, Operand, Reg, Role, Target};

use crate::dispatch::Dispatch;
use crate::exec::wave::{Status, Wave, unit};
use crate::exec::{Machine, Program, RegisterBudget};
use crate::memory::Memory;
use crate::random::Random;
use crate::{FaultKind, Kernel, Launch, Metadata};

const LDS_BYTES: u32 = 1024;
const SCRATCH_BYTES: u32 = 64;

/// A target from a name such as `gfx900` or `gfx1100/64`.
fn target(name: &str) -> Target {
    let (processor, lanes) = name.split_once('/').unwrap_or((name, ""));
    let target: Target = processor.parse().unwrap();
    lanes.parse().map_or(target, |lanes| target.with_wave_size(lanes).unwrap())
}

fn v(index: u16) -> Operand {
    Reg::vgpr(index, 1).into()
}

fn vs(index: u16, dwords: u8) -> Operand {
    Reg::vgpr(index, dwords).into()
}

fn ss(index: u16, dwords: u8) -> Operand {
    Reg::sgpr(index, dwords).into()
}

const OFF: Operand = Operand::None;

/// Where [`with_registers`] puts operand `index`, in either bank.
fn slot(index: usize) -> u16 {
    16 * (index as u16 % 6)
}

/// An instruction whose operands are all registers of their own, vector ones where allowed.
fn with_registers(op: Op, target: Target) -> Inst {
    let mut inst = Inst::new(op, &[]);
    for (index, about) in op.info().operands.iter().enumerate() {
        let dwords = about.dwords(target);
        let vector = about.banks.intersects(Banks::VGPR | Banks::AGPR);
        inst.operands[index] = match about.tied_to {
            Some(result) if about.role == Role::Tied => inst.operands[usize::from(result)],
            _ if vector => vs(2 * slot(index), dwords),
            _ if about.banks == Banks::ABSENT => OFF,
            _ => ss(slot(index), dwords),
        };
    }
    inst
}

/// One wave of a kernel with some LDS and scratch, and 192 VGPRs.
struct Bench {
    kernel: Kernel,
    memory: Memory,
    lds: Vec<u8>,
    wave: Wave,
    seed: u64,
}

impl Bench {
    fn new(name: &str) -> Self {
        Self::on(target(name))
    }

    fn on(target: Target) -> Self {
        let by_hand = !target.has(wavelift_isa::Feature::ArchitectedFlatScratch);
        let mut descriptor = KernelDescriptor {
            private_segment: true,
            private_segment_size: SCRATCH_BYTES,
            private_segment_buffer: by_hand,
            ..KernelDescriptor::new(target)
        };
        descriptor.count_user_sgprs(target);
        descriptor.set_registers(target, target.declared_sgprs(88, true, true), 192, 0);
        let metadata = Metadata {
            name: String::new(),
            symbol: String::new(),
            arguments: Vec::new(),
            kernarg_size: 0,
            group_segment_size: 0,
            private_segment_size: SCRATCH_BYTES,
            wave_size: target.wave_size(),
            sgpr_count: 0,
            vgpr_count: 0,
            max_workgroup_size: 64,
            required_workgroup_size: None,
        };
        let kernel = Kernel {
            name: String::new(),
            target,
            descriptor,
            descriptor_address: 0,
            entry: 0,
            metadata,
        };
        let mut memory = Memory::default();
        let launch = Launch::new("", [1; 3], [target.wave_size(), 1, 1], &[]);
        let dispatch = Dispatch::prepare(&mut memory, 0, &kernel, &launch).unwrap();
        let machine = Machine::new(
            &mut memory,
            &Program::of(&[], target),
            RegisterBudget::new(&descriptor, target),
            0,
        );
        let wave = dispatch.start_wave(
            &machine,
            &descriptor.entry_layout(target),
            [0; 3],
            0,
            &mut Random(1),
        );
        let mut bench = Self { kernel, memory, lds: vec![0; LDS_BYTES as usize], wave, seed: 0 };
        bench.wave.set_scalar(unit::M0, 1, u32::MAX.into());
        bench
    }

    fn target(&self) -> Target {
        self.kernel.target
    }

    fn try_run(&mut self, code: &[Inst]) -> Result<(), FaultKind> {
        let mut program = Program::of(code, self.target());
        let registers = RegisterBudget::new(&self.kernel.descriptor, self.target());
        let mut machine = Machine::new(&mut self.memory, &program, registers, self.seed);
        machine.lds = std::mem::take(&mut self.lds);
        (self.wave.pc, self.wave.status, self.wave.in_flight) =
            (0, Status::Running, Default::default());
        let steps = program.decoded.len() as u64;
        let outcome = machine.run(&mut program, &mut self.wave, steps, None);
        self.lds = machine.lds;
        outcome.map_err(|kind| *kind)
    }

    #[track_caller]
    fn run(&mut self, code: &[Inst]) {
        self.try_run(code).unwrap();
    }

    /// Sets a register, or the first two of a tuple, from each lane's number.
    fn set(&mut self, operand: Operand, value: impl Fn(u64) -> u64) {
        let reg = operand.reg().unwrap();
        if reg.is_scalar() {
            return self.wave.set_scalar(reg.first, reg.dwords, value(0));
        }
        for lane in 0..self.wave.lanes() {
            self.wave.set_wide_lane(reg.first, reg.dwords, lane, value(lane as u64));
        }
    }

    fn get(&self, operand: Operand, lane: usize) -> u64 {
        match operand.reg().unwrap() {
            reg if reg.is_scalar() => self.wave.scalar(reg.first, reg.dwords),
            reg => self.wave.wide_lane(reg.first, reg.dwords, lane),
        }
    }

    fn set_exec(&mut self, mask: u64) {
        self.wave.set_mask(unit::EXEC, mask);
    }

    fn upload(&mut self, bytes: &[u8]) -> u64 {
        let address = self.memory.allocate(bytes.len()).unwrap();
        self.memory.bytes_mut(address, bytes.len()).unwrap().copy_from_slice(bytes);
        address
    }
}
