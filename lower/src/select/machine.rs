//! Hardware instructions that a node names directly.

use smallvec::SmallVec;
use wavelift_isa::{self as isa, Banks, Feature, Form, Implicit, Reg, Traits, Type};
use wavelift_mir::{Bank, Memory, Operand};
use wavelift_ssa::{Block, Effect, Home, Op, Ty, Value};

use super::Selection;
use super::conditions::MOVE;
use super::emitter::{Contents, Operands, width};
use super::operands::Source;

impl Selection<'_> {
    pub(super) fn select_machine(&mut self, value: Value) -> Operand {
        let machine = self.func.machine_ops[self.func[value].imm as usize];
        let info = machine.op.info();
        let args = self.func.args(value);
        let (listed, implicit) = args.split_at(info.sources().len().min(args.len()));
        let mut sources: SmallVec<[Source; 6]> = listed.iter().map(|&arg| arg.into()).collect();

        if let Some(offset) =
            info.position(isa::Role::Offset).map(|at| at - usize::from(info.num_results))
            && self.func.constant(listed[offset]) == Some(0)
        {
            let is_scalar_load = info.class == isa::Class::Smem;
            sources[offset] = if is_scalar_load {
                Operand::None
            } else {
                self.target.zero_buffer_offset().into()
            }
            .into();
        }
        let mut borrows_m0 = false;
        // With a one-value constant bus, `v_writelane` takes its second scalar only from M0.
        if machine.op == isa::Op::v_writelane_b32
            && !self.target.has(Feature::TwoScalarOperands)
            && self.func.constant(listed[1]).is_none_or(|lane| lane > 64)
        {
            self.alu_into(isa::Op::s_mov_b32, Operand::Fixed(Reg::M0), &[listed[1].into()]);
            (sources[1], borrows_m0) = (Reg::M0.into(), true);
        }
        let mut fitted = self.fit(machine.op, machine.form, machine.mods, &sources);
        let mut old = None;
        if let [implicit] = *implicit {
            if machine.form != Form::Short && info.class == isa::Class::Valu {
                let place = self.place(implicit);
                old = Some(self.copy_to(Bank::Vector, place, self.func[value].ty.dwords()));
            } else if info.implicit_reads.contains(Implicit::VCC) {
                let mask = self.place(implicit);
                self.mask_op_into(MOVE, Operand::Fixed(self.target.vcc()), &[mask]);
            } else {
                self.alu_into(isa::Op::s_mov_b32, Operand::Fixed(Reg::M0), &[implicit.into()]);
                borrows_m0 = true;
            }
        }
        let inst = self.finish(&mut fitted, if self.func[value].ty == Ty::VOID { 0 } else { 2 });
        inst.memory = match machine.effect {
            Effect::Pure => Memory::Invariant,
            Effect::Writes if info.access != isa::Access::Store => Memory::Ordered,
            _ => Memory::Unknown,
        };
        inst.operands.end += u32::from(old.is_some());
        self.tables.results[value] = inst.operands;
        self.out.operands.extend(old);
        if borrows_m0 {
            self.restore_m0();
        }
        if info.is(Traits::COMPARE) {
            self.set_contents(fitted.operands[0], Contents::ActiveMask(self.block));
        }
        match info.results().first() {
            Some(result) if result.ty != Type::LaneMask => self.at_home(value, fitted.operands[0]),
            Some(_) => fitted.operands[0],
            None if self.func[value].ty == Ty::BOOL => self.mask_from_scc(value),
            None => Operand::None,
        }
    }

    pub(super) fn further_result(&mut self, value: Value) -> Operand {
        let node = &self.func[value];
        let result =
            self.out.operands[self.tables.results[node.arg(0)].start as usize + node.imm as usize];
        self.at_home(value, result)
    }

    fn at_home(&mut self, value: Value, place: Operand) -> Operand {
        match self.bank(place) {
            _ if self.home(value) == Home::Scalar => self.read_first_lane(place),
            Bank::Scalar => self.per_lane(place, width(place)),
            _ => place,
        }
    }

    /// The bank of a vector parameter. Where matrix results can only be AGPRs, an accumulator
    /// stays in them around its loop.
    pub(super) fn param_bank(&self, block: Block, index: usize) -> Bank {
        if self.target.has(Feature::Agprs)
            && let Some(this) = self.cfg.loop_headed_by(block)
            && let mut edges = self.func.blocks[self.cfg[this].latch].exit.edges().iter()
            && let Some(carried) =
                edges.find(|edge| edge.to == block).map(|edge| &self.func[edge.args[index]])
            && carried.op == Op::Machine
            && let op = self.func.machine_ops[carried.imm as usize].op
            && self.target.operand_banks(op, 0) == Banks::AGPR
        {
            return Bank::Accumulator;
        }
        Bank::Vector
    }

    /// An edge's argument for a parameter in `bank`. A scalar tuple that was packed only for this
    /// is packed in the right bank instead.
    pub(super) fn edge_source(&mut self, bank: Bank, place: Operand) -> Operand {
        let from = self.bank(place);
        let is_packed = matches!(self.contents(place), Contents::Packed(_));
        if from == bank || (from.is_scalar() && !is_packed) {
            return place;
        }
        let mut sources = Operands::new();
        self.unpack_into(&mut sources, place, width(place));
        self.pack(bank, &sources)
    }
}
