//! Rules for floating-point operations. None changes a result's bits.

use crate::{Builder, Format, Function, Op, Value};

/// How far back a value is followed to show that it is canonical.
const MAX_DEPTH: u32 = 3;

impl Builder<'_> {
    pub(super) fn fold_canonicalize(&self, a: Value, format: Format) -> Option<Value> {
        self.is_canonical(a, format, MAX_DEPTH).then_some(a)
    }

    /// Whether a value is neither a signalling NaN nor a denormal that should have been flushed.
    fn is_canonical(&self, value: Value, format: Format, depth: u32) -> bool {
        use Op::*;
        let node = &self.func[value];
        let follows = |value| depth > 0 && self.is_canonical(value, format, depth - 1);
        match node.op {
            Const => {
                let canonical = super::evaluate(
                    Fcanonicalize,
                    node.ty,
                    [node.imm, 0, 0],
                    format as u64,
                    self.func.flush_denormals,
                );
                canonical.is_some()
            }
            Select => follows(node.arg(1)) && follows(node.arg(2)),
            Extract => {
                let whole = &self.func[node.arg(0)];
                format == Format::F32
                    && matches!(whole.op, Fadd | Fsub | Fmul | Fma)
                    && whole.format() == Format::F32x2
            }
            Machine => self.is_float_result(value, format),
            _ if !node.op.has_format() || node.format() != format => false,
            Fneg | Fabs => follows(node.arg(0)),
            // Older chips pass a denormal through these.
            Fminnum | Fmaxnum => {
                !self.func.flush_denormals || follows(node.arg(0)) && follows(node.arg(1))
            }
            Fcmp | FloatToSint | FloatToUint => false,
            _ => true,
        }
    }

    fn is_float_result(&self, value: Value, format: Format) -> bool {
        use wavelift_isa::Op::*;
        let op = self.func.machine_ops[self.func[value].imm as usize].op;
        match format {
            Format::F32 => matches!(
                op,
                v_div_fixup_f32
                    | v_ldexp_f32
                    | v_rcp_f32
                    | v_rsq_f32
                    | v_sqrt_f32
                    | v_exp_f32
                    | v_log_f32
            ),
            Format::F64 => matches!(op, v_div_fixup_f64 | v_ldexp_f64),
            _ => false,
        }
    }
}

impl Function {
    /// The signed bits that a conversion's result needs, if its operand is clamped to constants.
    pub(crate) fn clamped_bits(&self, conversion: Value) -> Option<u32> {
        let format = self[conversion].imm;
        let bound = |value: Value| {
            let node = &self[value];
            if !matches!(node.op, Op::Fminnum | Op::Fmaxnum) || node.imm != format {
                return None;
            }
            let bits = [self.constant(node.arg(1))?, 0, 0];
            super::evaluate(Op::Fcanonicalize, node.ty, bits, format, false)?;
            let limit = super::evaluate(Op::FloatToSint, node.ty, bits, format, false)? as i32;
            Some((node.op, node.arg(0), 33 - (limit ^ limit >> 31).leading_zeros()))
        };
        let outer = bound(self[conversion].arg(0))?;
        let inner = bound(outer.1)?;
        // Should a NaN get through, it converts to zero.
        (outer.0 != inner.0).then_some(outer.2.max(inner.2))
    }
}
