//! Holds a kernel to the registers that its descriptor declares.

use wavelift_isa::descriptor::KernelDescriptor;
use wavelift_isa::{Feature, Inst, Reg, Target};

use super::Outcome;
use crate::FaultKind;

/// The registers that a launch's waves have, and the scalar ones that they have used so far.
pub(crate) struct RegisterBudget {
    target: Target,
    pub vgprs: u32,
    pub agprs: u32,
    sgprs: u32,
    used_sgprs: u32,
    uses_vcc: bool,
    uses_flat_scratch: bool,
}

impl RegisterBudget {
    pub fn new(descriptor: &KernelDescriptor, target: Target) -> Self {
        let (vgprs, agprs) = descriptor.vector_registers(target);
        let sgprs = descriptor.declared_sgprs(target);
        Self {
            target,
            vgprs,
            agprs,
            sgprs,
            used_sgprs: 0,
            uses_vcc: false,
            uses_flat_scratch: false,
        }
    }

    /// Checks the registers that an instruction names.
    #[cold]
    pub(super) fn admit(&mut self, inst: &Inst) -> Outcome {
        let implicit = inst.info().implicit_reads.without(wavelift_isa::Implicit::FLAT_SCRATCH);
        for reg in inst
            .operands
            .iter()
            .filter_map(|operand| operand.reg())
            .chain(implicit.registers(self.target))
        {
            let end = u32::from(reg.index()) + u32::from(reg.dwords);
            let (needed, declared) = match reg {
                _ if reg.is_vgpr() => (end, self.vgprs),
                _ if reg.is_agpr() => (end, self.agprs),
                _ => (self.scalar_total(reg, end), self.sgprs),
            };
            if needed > declared {
                return Err(
                    FaultKind::UndeclaredRegister { register: reg.to_string(), declared }.into()
                );
            }
        }
        Ok(())
    }

    /// Before GFX10, VCC and the other special registers are the top of the wave's allocation.
    fn scalar_total(&mut self, reg: Reg, end: u32) -> u32 {
        if reg.is_sgpr() {
            self.used_sgprs = self.used_sgprs.max(end);
        }
        self.uses_vcc |= reg.overlaps(Reg::VCC);
        self.uses_flat_scratch |= reg.overlaps(Reg::FLAT_SCRATCH);
        if !self.target.has(Feature::SgprsLimitOccupancy) {
            return 0;
        }
        self.used_sgprs + self.target.extra_sgprs(self.uses_vcc, self.uses_flat_scratch)
    }
}
