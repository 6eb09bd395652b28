//! What a function is given, its frame, and calls, in LLVM's convention for AMDGPU.

use smallvec::SmallVec;
use wavelift_isa::{self as isa, Feature, Op::*, Reg, Target};
use wavelift_mir::{Bank, CallSite, LaneBlock, LiveIn, Opcode, Operand, Symbol};
use wavelift_ssa::{Access, Block, Function, Home, Input, InputSet, Op, Space, Value};

use super::emitter::Operands;
use super::memory_model::Kind;
use super::{Selection, memory_ops};

const WORKITEM_ID_BITS: u32 = 10;

/// The SGPRs in which a caller passes inputs on.
const PASSED_INPUTS: [(Input, Reg); 7] = [
    (Input::DispatchPtr, Reg::sgpr(4, 2)),
    (Input::QueuePtr, Reg::sgpr(6, 2)),
    (Input::ImplicitArgPtr, Reg::sgpr(8, 2)),
    (Input::DispatchId, Reg::sgpr(10, 2)),
    (Input::WorkgroupIdX, Reg::sgpr(12, 1)),
    (Input::WorkgroupIdY, Reg::sgpr(13, 1)),
    (Input::WorkgroupIdZ, Reg::sgpr(14, 1)),
];

/// What must be set up on entry.
#[derive(Clone, Copy, Default)]
pub(super) struct Needs {
    pub(super) inputs: InputSet,
    reaches_lds: bool,
}

impl Needs {
    #[inline]
    pub(super) fn note_node(&mut self, target: Target, func: &Function, value: Value) {
        let node = &func[value];
        match node.op {
            Op::Call => {
                self.inputs.0 |= inputs_to_pass(target, func.callees[node.imm as usize].inputs).0
            }
            Op::TrapIf if target.has(Feature::TrapNeedsQueuePointer) => {
                self.inputs.insert(Input::QueuePtr)
            }
            Op::Load | Op::Store | Op::Atomic(_) | Op::AtomicCas
                if target.has(Feature::LdsNeedsM0) =>
            {
                self.reaches_lds |= node.access().space == Space::Lds
                    || (node.access().space != Space::Private && target.has(Feature::Flat));
            }
            Op::Machine if target.has(Feature::LdsNeedsM0) => {
                self.reaches_lds |=
                    func.machine_ops[node.imm as usize].op.info().class == isa::Class::Ds;
            }
            _ => {}
        }
    }
}

/// Any callee may trap, and on some targets the trap handler needs the queue.
fn inputs_to_pass(target: Target, mut inputs: InputSet) -> InputSet {
    if target.has(Feature::TrapNeedsQueuePointer) {
        inputs.insert(Input::QueuePtr);
    }
    inputs
}

fn is_in_ttmp(target: Target, input: Input) -> bool {
    Input::WORKGROUP_ID.contains(&input) && target.has(Feature::ArchitectedSgprs)
}

impl Selection<'_> {
    pub(super) fn enter_function(&mut self, needs: Needs) {
        let params = &self.func.blocks[Block::ENTRY].params;
        let (in_registers, on_stack) =
            params.split_at(params.len().min(Reg::VECTOR_ARGUMENTS.dwords.into()));
        self.lay_out_frame(4 * on_stack.len() as u32);

        let mut live_ins = Operands::new();
        let packed_ids = if self.func.kernel.is_some() {
            self.receive_kernel_inputs(needs.inputs, &mut live_ins)
        } else {
            self.receive_passed_inputs(needs.inputs, &mut live_ins)
        };
        for (index, &param) in (0..).zip(in_registers) {
            if self.tables.uses[param] > 0 {
                let reg = self.live_in(
                    LiveIn::Fixed(Reg::vgpr(index, 1)),
                    Bank::Vector,
                    1,
                    &mut live_ins,
                );
                self.set_place(param, reg);
            }
        }
        self.pseudo(Opcode::Entry, &live_ins, &[]);
        self.pseudo(Opcode::LaneStart(LaneBlock::from_u32(0)), &[], &[]);

        self.m0_bounds_lds = needs.reaches_lds;
        self.restore_m0();
        for input in Input::ALL.into_iter().filter(|&input| needs.inputs.contains(input)) {
            self.inputs[input as usize] = self.derive_input(input, packed_ids);
        }
        for (index, &param) in (0..).zip(on_stack) {
            let reg = self.new_reg(Bank::Vector, 1);
            self.stack_argument(Reg::FRAME_POINTER, index, reg, Kind::Load);
            self.set_place(param, reg);
        }
    }

    pub(super) fn restore_m0(&mut self) {
        if self.m0_bounds_lds {
            self.emit_plain(s_mov_b32, &[Operand::Fixed(Reg::M0), isa::Operand::MINUS_ONE.into()]);
        }
    }

    fn lay_out_frame(&mut self, argument_bytes: u32) {
        let mut end = u64::from(argument_bytes);
        self.tables.slot_offsets.clear();
        for slot in &self.func.slots {
            let start =
                if slot.bytes == 0 { end } else { end.next_multiple_of(slot.align.max(4).into()) };
            self.tables.slot_offsets.push(start as u32);
            end = start + u64::from(slot.bytes);
        }
        let limit = self.target.max_scratch_bytes();
        if end > limit.into() {
            self.fail(format!(
                "the stack frame of {end} bytes is past the limit of {limit} for a work-item"
            ));
        }
        self.out.frame_bytes = end.next_multiple_of(4) as u32;
    }

    fn live_in(&mut self, from: LiveIn, bank: Bank, dwords: u8, results: &mut Operands) -> Operand {
        self.out.live_ins.push(from);
        results.push(self.new_reg(bank, dwords));
        results[results.len() - 1]
    }

    /// Gives the register with the packed work-item ids, if they come that way.
    fn receive_kernel_inputs(
        &mut self,
        mut inputs: InputSet,
        results: &mut Operands,
    ) -> Option<Operand> {
        if inputs.contains(Input::ImplicitArgPtr) {
            inputs.insert(Input::KernargPtr);
        }
        for (input, from) in [
            (Input::DispatchPtr, LiveIn::DispatchPtr),
            (Input::QueuePtr, LiveIn::QueuePtr),
            (Input::KernargPtr, LiveIn::KernargPtr),
            (Input::DispatchId, LiveIn::DispatchId),
            (Input::WorkgroupIdX, LiveIn::WorkgroupId(0)),
            (Input::WorkgroupIdY, LiveIn::WorkgroupId(1)),
            (Input::WorkgroupIdZ, LiveIn::WorkgroupId(2)),
        ] {
            if inputs.contains(input) && !is_in_ttmp(self.target, input) {
                self.inputs[input as usize] =
                    self.live_in(from, Bank::Scalar, input.dwords(), results);
            }
        }
        self.out.workgroup_axes = Input::WORKGROUP_ID.map(|input| inputs.contains(input));
        let last_axis = Input::WORKITEM_ID.iter().rposition(|&input| inputs.contains(input))?;
        self.out.last_workitem_axis = last_axis as u8;
        if self.target.has(Feature::PackedWorkitemIds) {
            return Some(self.live_in(LiveIn::Fixed(Reg::vgpr(0, 1)), Bank::Vector, 1, results));
        }
        for (axis, input) in
            (0..).zip(Input::WORKITEM_ID).filter(|&(_, input)| inputs.contains(input))
        {
            self.inputs[input as usize] =
                self.live_in(LiveIn::Fixed(Reg::vgpr(axis, 1)), Bank::Vector, 1, results);
        }
        None
    }

    fn receive_passed_inputs(
        &mut self,
        inputs: InputSet,
        results: &mut Operands,
    ) -> Option<Operand> {
        for (input, reg) in PASSED_INPUTS {
            if inputs.contains(input) && !is_in_ttmp(self.target, input) {
                self.inputs[input as usize] =
                    self.live_in(LiveIn::Fixed(reg), Bank::Scalar, reg.dwords, results);
            }
        }
        let needs_ids = Input::WORKITEM_ID.iter().any(|&input| inputs.contains(input));
        needs_ids.then(|| self.live_in(LiveIn::Fixed(Reg::WORKITEM_IDS), Bank::Vector, 1, results))
    }

    /// Computes an input from the registers that arrived.
    fn derive_input(&mut self, input: Input, packed_ids: Option<Operand>) -> Operand {
        let arrived = self.inputs[input as usize];
        let (x_id, y_and_z_ids) = (Reg::ttmp(9, 1), Reg::ttmp(7, 1));
        match input {
            Input::ImplicitArgPtr if let Some(kernel) = self.func.kernel => self
                .plus(self.inputs[Input::KernargPtr as usize], kernel.implicit_args_offset as i32),
            Input::WorkgroupIdX if is_in_ttmp(self.target, input) => Operand::Fixed(x_id),
            Input::WorkgroupIdY if is_in_ttmp(self.target, input) => {
                self.alu(s_and_b32, &[y_and_z_ids.into(), 0xffff.into()])
            }
            Input::WorkgroupIdZ if is_in_ttmp(self.target, input) => {
                self.alu(s_lshr_b32, &[y_and_z_ids.into(), 16.into()])
            }
            Input::WorkitemIdX | Input::WorkitemIdY | Input::WorkitemIdZ => {
                let axis = input as usize - Input::WorkitemIdX as usize;
                let id = packed_ids.map_or(arrived, |packed| self.unpack_workitem_id(packed, axis));
                let home = wavelift_ssa::input_home(self.func, input, self.target.wave_size());
                if home == Home::Scalar { self.read_first_lane(id) } else { id }
            }
            Input::LaneId => {
                let low = self.alu(v_mbcnt_lo_u32_b32, &[u32::MAX.into(), 0.into()]);
                match self.target.is_wave64() {
                    true => self.alu(v_mbcnt_hi_u32_b32, &[u32::MAX.into(), low.into()]),
                    false => low,
                }
            }
            Input::LdsAperture | Input::PrivateAperture => {
                let base =
                    if input == Input::LdsAperture { Reg::SHARED_BASE } else { Reg::PRIVATE_BASE };
                let base = self.virtual_or_constant(Operand::Fixed(base));
                self.part(base, 1, 1)
            }
            _ => arrived,
        }
    }

    fn unpack_workitem_id(&mut self, packed: Operand, axis: usize) -> Operand {
        let is_one_row =
            self.func.kernel.is_some() && matches!(self.func.workgroup_size, Some([_, 1, 1]));
        match axis as u32 {
            0 if is_one_row => packed,
            0 => self.alu(v_and_b32, &[((1 << WORKITEM_ID_BITS) - 1).into(), packed.into()]),
            axis => self.alu(
                v_bfe_u32,
                &[packed.into(), (axis * WORKITEM_ID_BITS).into(), WORKITEM_ID_BITS.into()],
            ),
        }
    }

    fn pack_workitem_ids(&mut self, inputs: InputSet) -> Option<Operand> {
        let mut packed = None;
        for (axis, input) in
            (0..).zip(Input::WORKITEM_ID).filter(|&(_, input)| inputs.contains(input))
        {
            let mut id = self.inputs[input as usize];
            if axis > 0 {
                id = self.alu(v_lshlrev_b32, &[(axis * WORKITEM_ID_BITS).into(), id.into()]);
            }
            packed = Some(
                packed
                    .map_or(id, |others: Operand| self.alu(v_or_b32, &[others.into(), id.into()])),
            );
        }
        packed
    }

    /// Arguments past the registers start the callee's frame.
    fn stack_argument(&mut self, pointer: Reg, index: i32, reg: Operand, kind: Kind) {
        let address = self.frame_address(pointer, 4 * index);
        let access = Access::new(Space::Private, 4, 2);
        match kind {
            Kind::Load => self.access_memory(
                memory_ops::load(address.class, 4, false),
                reg,
                &[],
                address,
                access,
                kind,
            ),
            _ => self.access_memory(
                memory_ops::store(address.class, 4),
                Operand::None,
                &[reg],
                address,
                access,
                kind,
            ),
        }
    }

    pub(super) fn call(&mut self, value: Value) {
        let callee = self.func.callees[self.func[value].imm as usize];
        let mut args = self.func.args(value);
        let address = match callee.symbol {
            Some(symbol) => self.symbol_address(symbol),
            None => {
                let address = args.split_off_last().map_or(Operand::None, |&last| self.place(last));
                self.copy_to(Bank::Scalar, address, 2)
            }
        };
        let (mut sources, mut site) =
            (Operands::new(), CallSite { callee: callee.symbol, ..CallSite::default() });
        sources.push(address);
        let registers = i32::from(Reg::VECTOR_ARGUMENTS.dwords);
        for (index, &arg) in (0..).zip(args) {
            let place = self.place(arg);
            if index < registers {
                sources.push(self.virtual_or_constant(place));
                site.args.push(Reg::vgpr(index as u16, 1));
            } else {
                let data = self.copy_to(Bank::Vector, place, 1);
                self.stack_argument(Reg::STACK_POINTER, index - registers, data, Kind::Store);
            }
        }
        let inputs = inputs_to_pass(self.target, callee.inputs);
        for (input, reg) in PASSED_INPUTS {
            if inputs.contains(input) && !is_in_ttmp(self.target, input) {
                sources.push(self.inputs[input as usize]);
                site.args.push(reg);
            }
        }
        if let Some(ids) = self.pack_workitem_ids(inputs) {
            sources.push(ids);
            site.args.push(Reg::WORKITEM_IDS);
        }
        site.results = (0..callee.results).map(|index| Reg::vgpr(index.into(), 1)).collect();
        let results: SmallVec<[Operand; 4]> =
            (0..callee.results).map(|_| self.new_reg(Bank::Vector, 1)).collect();
        self.tables.results[value] =
            self.pseudo(Opcode::Call(self.out.calls.len() as u32), &results, &sources);
        self.out.calls.push(site);
        self.scc = None;
        self.tables.copies.forget();
        self.restore_m0();
    }

    pub(super) fn return_from_function(&mut self, values: &[Value]) {
        let mut sources = Operands::new();
        for &value in values {
            let place = self.place(value);
            sources.push(self.virtual_or_constant(place));
        }
        self.pseudo(Opcode::Return, &[], &sources);
    }

    pub(super) fn symbol_address(&mut self, symbol: Symbol) -> Operand {
        let address = self.new_reg(Bank::Scalar, 2);
        self.pseudo(Opcode::SymbolAddress(symbol), &[address], &[]);
        self.scc = None;
        address
    }

    /// The private address that the stack or frame pointer stands for.
    fn unscaled(&mut self, pointer: Reg) -> Operand {
        match self.target.stack_pointer_scale().ilog2() {
            0 => self.virtual_or_constant(Operand::Fixed(pointer)),
            shift => self.alu(s_lshr_b32, &[pointer.into(), shift.into()]),
        }
    }

    pub(super) fn stack_address(&mut self, slot: usize) -> Operand {
        self.out.uses_scratch = true;
        let offset = self.tables.slot_offsets[slot];
        if self.func.kernel.is_some() {
            return Operand::Literal(offset);
        }
        let frame = self.unscaled(Reg::FRAME_POINTER);
        self.plus(frame, offset as i32)
    }

    pub(super) fn alloca(&mut self, bytes: Value) -> Operand {
        (self.out.has_alloca, self.out.uses_scratch) = (true, true);
        let address = self.unscaled(Reg::STACK_POINTER);
        let scaled = match self.target.stack_pointer_scale().ilog2() {
            0 => self.place(bytes),
            shift => self.alu(s_lshl_b32, &[bytes.into(), shift.into()]),
        };
        self.alu_into(
            s_add_i32,
            Operand::Fixed(Reg::STACK_POINTER),
            &[Reg::STACK_POINTER.into(), scaled.into()],
        );
        address
    }
}
