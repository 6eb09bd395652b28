//! What the scheduler needs to know of each instruction.

use wavelift_isa::hazards::{self, Reader};
use wavelift_isa::{Access, Class, Form, Implicit, Op, Reg, Target, Traits};
use wavelift_mir::{Function, Inst, Memory, Opcode, Operand};

/// The special registers that a region may write, and so must keep in order.
pub const SPECIALS: [Implicit; 3] = [Implicit::SCC, Implicit::VCC, Implicit::M0];

#[derive(Clone, Copy, Debug, Default)]
pub struct Facts {
    /// Issue slots until the next instruction can start.
    pub issue: u16,
    /// Issue slots until its results are worth asking for.
    pub latency: u16,
    /// The [`SPECIALS`] that it reads and writes.
    pub reads: Implicit,
    pub writes: Implicit,
    pub reader: Reader,
    pub is_valu: bool,
    pub is_memory: bool,
    /// Nothing may move across it.
    pub is_boundary: bool,
}

impl Facts {
    fn of(op: Op, target: Target) -> Facts {
        let (info, timing) = (op.info(), target.timing(op));
        let (issue, latency) = match (info.class, hazards::result_distance(op, target)) {
            // The timing table has the best case, and a queue is likely.
            (Class::Smem | Class::Ds, _) => (1, 2 * timing.latency),
            (Class::Valu, Some(distance)) => (1, distance.into()),
            _ => (timing.issue, timing.latency),
        };
        let specials =
            |set: Implicit| Implicit(SPECIALS.iter().fold(0, |all, bit| all | set.0 & bit.0));
        Facts {
            issue,
            latency,
            reads: specials(target.implicit_reads(op)),
            writes: specials(info.implicit_writes),
            reader: Reader::of(op, Form::Short, target),
            is_valu: info.class == Class::Valu,
            is_memory: info.class.is_memory(),
            is_boundary: info.class == Class::Control
                || info.access == Access::Cache
                || info.access == Access::None && info.is(Traits::SIDE_EFFECT | Traits::INDEXED)
                || info
                    .implicit_writes
                    .intersects(Implicit::EXEC | Implicit::MODE | Implicit::FLAT_SCRATCH),
        }
    }
}

/// The [`Facts`] of the operations met so far.
#[derive(Debug, Default)]
pub struct FactTable {
    target: Option<Target>,
    by_op: Vec<Option<Facts>>,
}

impl FactTable {
    pub fn set_target(&mut self, target: Target) {
        if self.target.replace(target) != Some(target) {
            self.by_op.clear();
            self.by_op.resize(Op::COUNT, None);
        }
    }

    /// The facts of an instruction's operation, with what its operands add.
    #[inline]
    pub fn get(&mut self, function: &Function, inst: &Inst, target: Target) -> Facts {
        let mut facts = self.of_opcode(inst.opcode, target);
        facts.is_boundary |= inst.memory == Memory::Ordered;
        if facts.is_boundary {
            return facts;
        }
        let operands = &function.operands[inst.operands.range()];
        for (index, operand) in (0..).zip(operands) {
            if let Operand::Fixed(reg) = *operand {
                // A write may be of a part, so it counts as a read too.
                facts.reads |= special(reg);
                if index < inst.results {
                    facts.writes |= special(reg);
                    facts.is_boundary |= !reg.is_null() && special(reg).is_empty();
                }
            }
        }
        facts
    }

    #[inline]
    fn of_opcode(&mut self, opcode: Opcode, target: Target) -> Facts {
        match opcode {
            Opcode::Hardware(op) => {
                *self.by_op[op as usize].get_or_insert_with(|| Facts::of(op, target))
            }
            Opcode::Pack => Facts::default(),
            Opcode::SymbolAddress(_) => Facts { writes: Implicit::SCC, ..Facts::default() },
            _ => Facts { is_boundary: true, ..Facts::default() },
        }
    }
}

/// Which of the [`SPECIALS`] a register is part of.
#[inline]
fn special(reg: Reg) -> Implicit {
    match reg {
        Reg::SCC => Implicit::SCC,
        Reg::M0 => Implicit::M0,
        _ if reg.overlaps(Reg::VCC) || reg == Reg::VCCZ => Implicit::VCC,
        _ => Implicit::NONE,
    }
}
