//! One dword of a tuple of VGPRs, chosen by a uniform index in M0.

use wavelift_isa::Op::{s_mov_b32, v_mov_b32, v_movreld_b32, v_movrels_b32};
use wavelift_isa::{Mods, Reg};
use wavelift_mir::{Bank, Opcode, Operand};
use wavelift_ssa::{Op, Value};

use super::Selection;

impl Selection<'_> {
    /// The operands are whole tuples, and the operation is `movrel` on every target. The allocator
    /// then writes what the target has.
    pub(super) fn select_indexed(&mut self, value: Value) -> Operand {
        let node = self.func[value];
        let [tuple, index] = [0, 1].map(|arg| self.place(node.arg(arg)));
        let tuple = self.copy_to(Bank::Vector, tuple, self.func[node.arg(0)].ty.dwords());
        let index = self.copy_to(Bank::Scalar, index, 1);
        let written = (node.op == Op::WriteIndexed).then(|| self.written_dword(node.arg(2), tuple));
        let result = self.new_reg(Bank::Vector, node.ty.dwords());
        self.emit(s_mov_b32, &[Operand::Fixed(Reg::M0), index], Mods::default());
        match written {
            Some(dword) => self.pseudo(Opcode::Hardware(v_movreld_b32), &[result], &[dword, tuple]),
            None => self.pseudo(Opcode::Hardware(v_movrels_b32), &[result], &[tuple]),
        };
        self.restore_m0();
        self.out.indexes_registers = true;
        result
    }

    /// In a register outside the tuple, so that the result can take the tuple's place.
    fn written_dword(&mut self, value: Value, tuple: Operand) -> Operand {
        let place = self.place(value);
        let dword = self.copy_to(Bank::Vector, place, 1);
        if dword.reg() != tuple.reg() {
            return dword;
        }
        let copy = self.new_reg(Bank::Vector, 1);
        self.emit_plain(v_mov_b32, &[copy, dword]);
        copy
    }
}
