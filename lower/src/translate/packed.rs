//! Vectors of 16-bit integers, two lanes to an instruction.

use cranelift_codegen::ir::{self, Opcode, types};
use wavelift_isa::{self as isa, Feature};
use wavelift_ssa::{Builder, Effect, MachineOp, Ty, Value, Variation};

use super::Translator;

fn emit(b: &mut Builder, op: isa::Op, saturate: bool, args: [Value; 2]) -> Value {
    let mods = isa::Mods { clamp: saturate, ..isa::Mods::plain(op) };
    let form = isa::Form::default();
    b.machine(
        MachineOp { op, form, mods, effect: Effect::Pure, variation: Variation::AsArguments },
        Ty::B32,
        &args,
    )
}

impl Translator<'_> {
    /// Translates a binary operation with packed instructions, and says whether it could.
    pub(super) fn packed_binary(
        &mut self,
        opcode: Opcode,
        result: ir::Value,
        args: [ir::Value; 2],
    ) -> bool {
        use isa::Op::*;
        if self.type_of(args[0]).lane_type() != types::I16 || !self.target.has(Feature::PackedMath)
        {
            return false;
        }
        let (op, saturate) = match opcode {
            Opcode::Iadd => (v_pk_add_u16, false),
            Opcode::Isub => (v_pk_sub_u16, false),
            Opcode::Imul => (v_pk_mul_lo_u16, false),
            Opcode::UaddSat => (v_pk_add_u16, true),
            Opcode::SaddSat => (v_pk_add_i16, true),
            Opcode::UsubSat => (v_pk_sub_u16, true),
            Opcode::SsubSat => (v_pk_sub_i16, true),
            Opcode::Umin => (v_pk_min_u16, false),
            Opcode::Umax => (v_pk_max_u16, false),
            Opcode::Smin => (v_pk_min_i16, false),
            Opcode::Smax => (v_pk_max_i16, false),
            Opcode::Ishl => (v_pk_lshlrev_b16, false),
            Opcode::Ushr => (v_pk_lshrrev_b16, false),
            Opcode::Sshr => (v_pk_ashrrev_i16, false),
            _ => return false,
        };
        if matches!(opcode, Opcode::Ishl | Opcode::Ushr | Opcode::Sshr) {
            let count = self.part(args[1], 32, 0);
            let counts = self.b.pack_halves(count, count);
            self.map_parts(result, [args[0]], 32, |b, [pair]| emit(b, op, false, [counts, pair]));
        } else {
            self.map_parts(result, args, 32, |b, pairs| emit(b, op, saturate, pairs));
        }
        true
    }
}
