//! Drops the instructions that nothing needs, and puts the hoisted ones in place.

use cranelift_entity::EntityRef;
use wavelift_isa::{Access, Class, Implicit, Traits};
use wavelift_mir::{Function, Inst, Memory, Opcode, Operand};

#[derive(Default)]
pub(super) struct Sweep {
    read: Vec<bool>,
    scc_is_read: bool,
    kept: Vec<Inst>,
}

impl Sweep {
    /// One backward pass suffices: only an edge's argument is read before its definition.
    pub(super) fn run(&mut self, func: &mut Function, mut hoisted: &[(u32, Inst)]) {
        self.read.clear();
        self.read.resize(func.classes.len(), false);
        self.kept.clear();
        self.scc_is_read = false;
        for block in func.blocks.keys().rev() {
            for edge in &func.blocks[block].edges {
                self.mark(&func.operands[edge.args.range()]);
            }
            let (span, kept_after) = (func.blocks[block].insts, self.kept.len() as u32);
            for index in span.range().rev() {
                self.visit(func, &func.insts[index]);
                while let [rest @ .., (before, inst)] = hoisted
                    && *before as usize == index
                {
                    self.visit(func, inst);
                    hoisted = rest;
                }
            }
            let span = &mut func.blocks[block].insts;
            (span.start, span.end) = (self.kept.len() as u32, kept_after);
        }
        let total = self.kept.len() as u32;
        for block in func.blocks.values_mut() {
            (block.insts.start, block.insts.end) =
                (total - block.insts.start, total - block.insts.end);
        }
        func.insts.clear();
        func.insts.extend(self.kept.iter().rev());
    }

    #[inline]
    fn mark(&mut self, operands: &[Operand]) {
        for reg in operands.iter().filter_map(|operand| operand.reg()) {
            self.read[reg.index()] = true;
        }
    }

    #[inline]
    fn visit(&mut self, func: &Function, inst: &Inst) {
        let result_matters = func.results(inst).iter().any(|result| match *result {
            Operand::Virtual { reg, .. } => self.read[reg.index()],
            Operand::Fixed(reg) => !reg.is_null(),
            _ => false,
        });
        match inst.opcode {
            Opcode::Pack | Opcode::SymbolAddress(_) if !result_matters => return,
            Opcode::Hardware(op) => {
                let info = op.info();
                let writes_scc = info.implicit_writes.contains(Implicit::SCC);
                let only_computes = (matches!(info.class, Class::Salu | Class::Valu)
                    || info.access == Access::Load)
                    && (info.num_results > 0 || writes_scc)
                    && info.implicit_writes.without(Implicit::SCC).is_empty()
                    && !info.is(Traits::SIDE_EFFECT)
                    && inst.memory != Memory::Ordered;
                if only_computes && !result_matters && !(writes_scc && self.scc_is_read) {
                    return;
                }
                self.scc_is_read = info.implicit_reads.contains(Implicit::SCC)
                    || (self.scc_is_read && !writes_scc);
            }
            _ => {}
        }
        self.mark(func.sources(inst));
        self.kept.push(*inst);
    }
}
