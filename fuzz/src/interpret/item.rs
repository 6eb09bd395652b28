//! Runs one work-item until it ends or must wait for others.

use cranelift_codegen::ir::{
    AtomicRmwOp, BlockArg, BlockCall, Endianness, Function, GlobalValueData, Inst, InstructionData,
    MemFlagsData, Opcode, TrapCode, Type, Value, types,
};

use super::bits::{Bits, signed};
use super::convergence::Progress;
use super::memory::{self, Purpose};
use super::{Callee, Invalid, Machine, pure};
use crate::program::Symbol;

/// The instructions that a work-item may run.
const FUEL: u32 = 6000;
const MOST_FRAMES: usize = 12;

pub struct Item {
    pub id: u32,
    frames: Vec<Frame>,
    fuel: u32,
    /// How many barriers it has passed. They come in pairs.
    pub barriers: u32,
}

struct Frame {
    function: usize,
    values: Vec<Bits>,
    /// The instruction being run.
    inst: Inst,
    /// The address of the first stack slot.
    slots: u64,
    progress: Progress,
}

/// Why a work-item has stopped.
pub enum Stop<'a> {
    Finished,
    Trapped(TrapCode),
    /// It is at an intrinsic that involves others, with this operand.
    Waiting(&'a str, Type, u128),
    Invalid(Invalid),
}

impl From<Invalid> for Stop<'_> {
    fn from(invalid: Invalid) -> Self {
        Self::Invalid(invalid)
    }
}

impl Frame {
    fn get(&self, value: Value) -> Bits {
        self.values[value.as_u32() as usize]
    }

    fn set(&mut self, names: &[Value], values: &[Bits]) {
        for (name, value) in names.iter().zip(values) {
            self.values[name.as_u32() as usize] = *value;
        }
    }
}

impl Item {
    pub fn new(machine: &mut Machine, id: u32, arguments: &[Bits]) -> Self {
        let mut item = Self { id, frames: Vec::new(), fuel: FUEL, barriers: 0 };
        item.push_frame(machine, machine.kernel, arguments);
        item
    }

    pub fn progress(&self) -> Progress {
        self.frames.iter().flat_map(|frame| frame.progress.iter().copied()).collect()
    }

    fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a running work-item has a frame")
    }

    fn push_frame(&mut self, machine: &mut Machine, index: usize, arguments: &[Bits]) {
        let function = machine.functions[index].clif;
        let entry = function.layout.entry_block().expect("it is defined");
        let slots = machine.memory.stack_pointer(self.id);
        machine.memory.set_stack_pointer(self.id, slots + u64::from(function.fixed_stack_size()));
        let mut frame = Frame {
            function: index,
            values: vec![Bits::ZERO; function.dfg.num_values()],
            inst: function.layout.first_inst(entry).expect("no block is empty"),
            slots,
            progress: vec![(0, 0)],
        };
        frame.set(function.dfg.block_params(entry), arguments);
        self.frames.push(frame);
    }

    fn pop_frame(&mut self, machine: &mut Machine) {
        machine.memory.set_stack_pointer(self.id, self.frame().slots);
        self.frames.pop();
    }

    /// Gives the current instruction its results, and moves on to the next.
    pub fn complete(&mut self, machine: &Machine, results: &[Bits]) {
        let frame = self.frame();
        let function = machine.functions[frame.function].clif;
        frame.set(function.dfg.inst_results(frame.inst), results);
        frame.inst = function.layout.next_inst(frame.inst).expect("it is no terminator");
        frame.progress.last_mut().expect("it is in a block").1 += 1;
    }

    pub fn run<'a>(&mut self, machine: &mut Machine<'a>) -> Stop<'a> {
        while self.fuel > 0 && self.frames.len() <= MOST_FRAMES {
            self.fuel -= 1;
            if let Err(stop) = self.step(machine) {
                return stop;
            }
        }
        Invalid("it runs for too long").into()
    }

    fn step<'a>(&mut self, machine: &mut Machine<'a>) -> Result<(), Stop<'a>> {
        let frame = self.frame();
        let (inst, function) = (frame.inst, machine.functions[frame.function].clif);
        let (dfg, data) = (&function.dfg, function.dfg.insts[inst]);
        let (opcode, names) = (data.opcode(), dfg.inst_args(inst));
        let address = |address: u64| Bits::scalar(types::I64, address.into());
        let result = match data {
            _ if opcode.is_branch() => {
                let targets = data.branch_destination(&dfg.jump_tables, &dfg.exception_tables);
                let selector = names.first().map_or(1, |&name| frame.get(name).get());
                let choice = if opcode == Opcode::BrTable {
                    selector as usize + 1
                } else {
                    (selector == 0).into()
                };
                self.branch(machine, *targets.get(choice).unwrap_or(&targets[0]));
                return Ok(());
            }
            _ if opcode.is_call() || opcode.is_return() => {
                return self.call_or_return(machine, function, inst);
            }
            _ if opcode.can_load() || opcode.can_store() => self.access(machine, function, inst)?,
            InstructionData::Trap { code, .. } => return Err(Stop::Trapped(code)),
            InstructionData::CondTrap { code, arg, .. } => {
                if (frame.get(arg).get() == 0) == (opcode == Opcode::Trapz) {
                    return Err(Stop::Trapped(code));
                }
                Bits::ZERO
            }
            InstructionData::StackAddr { stack_slot, offset, .. } => {
                let earlier =
                    function.sized_stack_slots.values().take(stack_slot.as_u32() as usize);
                let start: u64 = earlier.map(|slot| u64::from(slot.size)).sum();
                address((frame.slots + start).wrapping_add_signed(offset.into()))
            }
            InstructionData::FuncAddr { func_ref, .. } => {
                match machine.functions[frame.function].callees[func_ref] {
                    Callee::Function(index) => address(index as u64 + 1),
                    Callee::Intrinsic(_) => unreachable!("an intrinsic has no address"),
                }
            }
            InstructionData::UnaryGlobalValue { global_value, .. } => {
                let GlobalValueData::Symbol { name, .. } = &function.global_values[global_value]
                else {
                    unreachable!("every global value is a symbol")
                };
                let in_lds = super::spelling(name) == Symbol::Tile.name();
                address(if in_lds {
                    memory::LDS_START - u64::from(machine.case.program.tile_padding)
                } else {
                    memory::table_address()
                })
            }
            _ => {
                let (first, second) =
                    pure::evaluate(&mut machine.calculator, dfg, inst, &frame.values)
                        .map_err(Stop::Trapped)?;
                self.complete(machine, &[first, Bits::scalar(types::I128, second)]);
                return Ok(());
            }
        };
        self.complete(machine, &[result]);
        Ok(())
    }

    fn branch(&mut self, machine: &Machine, target: BlockCall) {
        let frame = self.frame();
        let function = &machine.functions[frame.function];
        let (dfg, layout) = (&function.clif.dfg, &function.clif.layout);
        let names =
            target.args(&dfg.value_lists).filter_map(|argument: BlockArg| argument.as_value());
        let arguments: Vec<_> = names.map(|name| frame.get(name)).collect();
        let block = target.block(&dfg.value_lists);
        frame.set(dfg.block_params(block), &arguments);
        frame.inst = layout.first_inst(block).expect("no block is empty");
        function.nesting.enter(block, &mut frame.progress);
    }

    fn call_or_return<'a>(
        &mut self,
        machine: &mut Machine<'a>,
        function: &Function,
        inst: Inst,
    ) -> Result<(), Stop<'a>> {
        let (frame, data) = (self.frame(), function.dfg.insts[inst]);
        let mut values: Vec<_> =
            function.dfg.inst_args(inst).iter().map(|&name| frame.get(name)).collect();
        let callee = match data {
            InstructionData::Call { func_ref, .. } => {
                machine.functions[frame.function].callees[func_ref]
            }
            InstructionData::CallIndirect { .. } => {
                let index = (values.remove(0).get() as usize).wrapping_sub(1);
                if index >= machine.functions.len() || index == machine.kernel {
                    return Err(Invalid("a call to no function").into());
                }
                Callee::Function(index)
            }
            _ => {
                self.pop_frame(machine);
                if self.frames.is_empty() {
                    return Err(Stop::Finished);
                }
                self.complete(machine, &values);
                return Ok(());
            }
        };
        match callee {
            Callee::Function(index) => {
                if data.opcode().is_return() {
                    self.pop_frame(machine);
                }
                self.push_frame(machine, index, &values);
            }
            Callee::Intrinsic(name) => {
                let result = function.dfg.inst_results(inst).first();
                let ty = result.map_or(types::I8, |&name| function.dfg.value_type(name));
                let result =
                    self.intrinsic(machine, name, ty, values.first().map_or(0, Bits::get))?;
                self.complete(machine, &[Bits::scalar(ty, result.into())]);
            }
        }
        Ok(())
    }

    fn intrinsic<'a>(
        &mut self,
        machine: &mut Machine<'a>,
        name: &'a str,
        ty: Type,
        operand: u128,
    ) -> Result<u64, Stop<'a>> {
        let (block, wave_size) = (machine.case.block, machine.case.target.wave_size());
        let local = self.id % block;
        let number = match name {
            "gpu_global_id_x" => self.id,
            "amdgcn_workitem_id_x" => local,
            "amdgcn_workgroup_id_x" => self.id / block,
            "amdgcn_workitem_id_y" | "amdgcn_workgroup_id_z" | "gpu_fence" => 0,
            "gpu_lane_id" => local % wave_size,
            "gpu_wave_id" => local / wave_size,
            "gpu_workgroup_size_x" => block,
            "gpu_num_workgroups_x" => machine.case.grid,
            "gpu_lds_to_flat" => return Ok(memory::lds_to_flat(operand as u64)),
            "gpu_alloca" if operand > 256 => return Err(Invalid("too much stack").into()),
            "gpu_alloca" => {
                let start = machine.memory.stack_pointer(self.id);
                machine
                    .memory
                    .set_stack_pointer(self.id, start + (operand as u64).next_multiple_of(16));
                return Ok(start);
            }
            _ => return Err(Stop::Waiting(name, ty, operand)),
        };
        Ok(number.into())
    }

    fn access(
        &mut self,
        machine: &mut Machine,
        function: &Function,
        inst: Inst,
    ) -> Result<Bits, Invalid> {
        use Opcode::*;
        let (id, reading) =
            (self.id, [Purpose::Read, Purpose::Exchange][self.barriers as usize % 2]);
        let (frame, dfg) = (self.frame(), &function.dfg);
        let (data, names) = (dfg.insts[inst], dfg.inst_args(inst));
        let (opcode, result) = (data.opcode(), dfg.inst_results(inst).first());
        let ty = dfg.value_type(*result.unwrap_or(&names[0]));
        let stored = match opcode {
            Uload8 | Sload8 | Istore8 => types::I8,
            Uload16 | Sload16 | Istore16 => types::I16,
            Uload32 | Sload32 | Istore32 => types::I32,
            _ => ty,
        };
        let pointer = names[usize::from(result.is_none())];
        let offset = data.load_store_offset().unwrap_or(0);
        let mut address = (frame.get(pointer).get() as u64).wrapping_add_signed(offset.into());
        if dfg.value_type(pointer) == types::I32 {
            address = memory::lds_to_flat(address);
        }
        let flags: MemFlagsData = dfg.mem_flags[data.memflags().expect("it accesses memory")];
        let size = stored.bytes() as usize;
        if flags.aligned() && !address.is_multiple_of(size as u64) {
            return Err(Invalid("a misaligned access"));
        }
        let purpose = match (result, opcode.can_store()) {
            (None, _) => Purpose::Write,
            (_, false) => reading,
            _ => Purpose::Update(data.atomic_rmw_op()),
        };
        let bytes = machine.memory.access(id, address, size, purpose)?;
        let in_memory_order = |mut value: Bits| {
            if flags.explicit_endianness() == Some(Endianness::Big) {
                value.0[..size].reverse();
            }
            value
        };
        let old = in_memory_order(Bits::from_bytes(bytes));
        let operand = |index: usize| frame.get(names[index]);
        let new = match purpose {
            Purpose::Write => operand(0),
            Purpose::Update(Some(op)) => {
                Bits::scalar(ty, update(op, ty, old.get(), operand(1).get()))
            }
            Purpose::Update(None) if old.get() == operand(1).get() => operand(2),
            _ => old,
        };
        bytes.copy_from_slice(&in_memory_order(new).0[..size]);
        let extends_sign = matches!(opcode, Sload8 | Sload16 | Sload32);
        Ok(if extends_sign { Bits::scalar(ty, signed(stored, old.get()) as u128) } else { old })
    }
}

fn update(op: AtomicRmwOp, ty: Type, old: u128, operand: u128) -> u128 {
    match op {
        AtomicRmwOp::Add => old.wrapping_add(operand),
        AtomicRmwOp::Sub => old.wrapping_sub(operand),
        AtomicRmwOp::And => old & operand,
        AtomicRmwOp::Nand => !(old & operand),
        AtomicRmwOp::Or => old | operand,
        AtomicRmwOp::Xor => old ^ operand,
        AtomicRmwOp::Xchg => operand,
        AtomicRmwOp::Umin => old.min(operand),
        AtomicRmwOp::Umax => old.max(operand),
        AtomicRmwOp::Smin => signed(ty, old).min(signed(ty, operand)) as u128,
        AtomicRmwOp::Smax => signed(ty, old).max(signed(ty, operand)) as u128,
    }
}
