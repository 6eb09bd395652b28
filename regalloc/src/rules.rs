//! What each hardware operation demands of its registers.

use wavelift_isa::{
    Access, Banks, Capabilities, Class, Feature, Implicit, Op, Reg, Target, Traits, Type,
};
use wavelift_mir::{Function, Inst, Opcode, Operand};

use crate::shorten;

/// The constraints of one instruction. Operands are counted with the results first.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rule {
    /// How many operands the operation's row has.
    pub operands: u8,
    /// A bit for each source that no result may overlap.
    pub late: u8,
    /// For each of the first two results, the source that must be in its register, or 0.
    pub tied: [u8; 2],
    /// The source that a matrix result must equal or miss altogether, or 0.
    pub accumulator: u8,
    /// The source that allows a shorter form when it is in the result's register, or 0.
    pub addend: u8,
    /// The result arrives later, so whatever overwrites a part of it has to wait.
    pub loads: bool,
    /// It can be half of a VOPD pair, perhaps in its accumulating form.
    pub pairs: bool,
    pub reads_vcc: bool,
    pub writes_vcc: bool,
    pub writes_exec: bool,
}

impl Rule {
    fn new(op: Op, target: Target) -> Rule {
        let info = op.info();
        let mut rule = Rule {
            operands: info.operands.len() as u8,
            loads: info.class.is_memory() && info.access != Access::None,
            pairs: target
                .capabilities(shorten::accumulating_form(op, target).unwrap_or(op))
                .contains(Capabilities::DUAL_Y),
            reads_vcc: info.implicit_reads.contains(Implicit::VCC),
            writes_vcc: info.implicit_writes.contains(Implicit::VCC),
            writes_exec: info.implicit_writes.contains(Implicit::EXEC),
            ..Rule::default()
        };
        if info.num_results == 0 {
            return rule;
        }
        let sources = (1 << info.operands.len()) - (1 << info.num_results);
        // A scalar load may be replayed after a page fault, when part of it has already arrived.
        let replayed = info.class == Class::Smem && target.xnack().may_be_on();
        // Wave64 may run as two halves, the second after the first has written its mask bits.
        let two_passes = info.class == Class::Valu
            && target.has(Feature::Wave32)
            && target.is_wave64()
            && info.results().iter().any(|out| out.ty == Type::LaneMask);
        for (index, operand) in (0..).zip(info.operands).skip(info.num_results.into()) {
            if let Some(result) = operand.tied_to {
                rule.tied[usize::from(result)] = index;
            }
            if two_passes && operand.ty != Type::LaneMask && operand.banks.contains(Banks::SGPR) {
                rule.late |= SCALARS_ONLY | 1 << index;
            }
        }
        // A tied source may have to be copied into the result before the others are read.
        if target.is_early_clobber(op) || replayed || rule.tied[0] != 0 {
            rule.late = sources;
        }
        if info.is(Traits::MFMA | Traits::WMMA) && !info.is(Traits::SPARSE) {
            rule.accumulator = 3;
            rule.late = sources & !(1 << 3);
        }
        if shorten::has_shift_count_bug(op, target) {
            // The count may have to be moved into the result's register.
            rule.late = 1 << 2;
        }
        if shorten::accumulating_form(op, target).is_some() {
            rule.addend = 3;
        }
        rule
    }

    /// Whether the results must miss `operands[index]`, which is a scalar or not.
    #[inline]
    pub fn is_late(self, operands: &[Operand], index: usize, scalar: bool) -> bool {
        // A tied source is in the result's register, wherever else it is read too.
        let is_tied = |&tied: &u8| tied != 0 && operands[usize::from(tied)] == operands[index];
        self.late >> index & 1 != 0
            && (scalar || self.late & SCALARS_ONLY == 0)
            && !self.tied.iter().any(is_tied)
    }
}

/// A bit of [`Rule::late`] that limits it to scalar sources.
const SCALARS_ONLY: u8 = 1 << 7;

/// The rules of one target, each worked out when it is first needed.
#[derive(Default)]
pub(crate) struct Rules {
    target: Option<Target>,
    by_op: Vec<Option<Rule>>,
}

impl Rules {
    pub fn select(&mut self, target: Target) {
        if self.target.replace(target) != Some(target) {
            self.by_op.clear();
            self.by_op.resize(Op::COUNT, None);
        }
    }

    /// Whether other lanes may be active after `inst` than before, or registers are clobbered.
    pub fn changes_lanes(&mut self, func: &Function, inst: &Inst, target: Target) -> bool {
        let is_exec =
            |result: &Operand| matches!(result, Operand::Fixed(reg) if reg.overlaps(Reg::EXEC));
        func.results(inst).iter().any(is_exec)
            || match inst.opcode {
                Opcode::Hardware(op) => self.get(op, inst, target).writes_exec,
                opcode => matches!(opcode, Opcode::Entry | Opcode::LaneStart(_) | Opcode::Call(_)),
            }
    }

    /// The rule of `inst`, whose operation is `op`.
    #[inline]
    pub fn get(&mut self, op: Op, inst: &Inst, target: Target) -> Rule {
        let mut rule = *self.by_op[op as usize].get_or_insert_with(|| Rule::new(op, target));
        // One source more than the row has is the old value that the result merges into.
        if inst.operands.range().len() > usize::from(rule.operands) {
            rule.tied[0] = rule.operands;
            rule.late = !SCALARS_ONLY;
        }
        rule
    }
}
