//! Choosing among the forms of one instruction.

use crate::codec::{fits_short_form, resolved_form};
use crate::table::Format;
use crate::{Capabilities, Class, Form, Generation, Inst, Mods, Operand, Sdwa, Target};

impl Inst {
    /// The instruction that gives the same results with its first two sources exchanged, if the
    /// target has one. The form is kept, so it may no longer fit.
    #[inline]
    pub fn commuted(&self, target: Target) -> Option<Inst> {
        let info = self.info();
        let op = info
            .commuted
            .filter(|&op| target.supports(op) && !self.form.is_dpp())?;
        let mut inst = Inst { op, ..*self };
        let first = usize::from(info.num_results);
        inst.operands.swap(first, first + 1);
        let Mods {
            neg,
            abs,
            op_sel,
            op_sel_hi,
            ..
        } = &mut inst.mods;
        for bits in [neg, abs, op_sel, op_sel_hi] {
            *bits = *bits & !3 | *bits >> 1 & 1 | (*bits & 1) << 1;
        }
        if self.form == Form::Sdwa {
            let sdwa @ Sdwa {
                src_sel: [a, b],
                sext: [sext_a, sext_b],
                ..
            } = self.mods.sdwa();
            inst.mods.control = Sdwa {
                src_sel: [b, a],
                sext: [sext_b, sext_a],
                ..sdwa
            }
            .pack();
        }
        Some(inst)
    }

    /// The same instruction in its smallest form, commuted if that helps. A short form that the
    /// operands or modifiers do not fit becomes VOP3.
    #[inline]
    pub fn shortest(&self, target: Target) -> Inst {
        if self.info().class != Class::Valu {
            return self.with_form(Form::Short);
        }
        let (short, long, needed) = match self.form {
            Form::Short | Form::Vop3 => (Form::Short, Form::Vop3, Capabilities::SHORT),
            Form::Dpp | Form::Vop3Dpp => (Form::Dpp, Form::Vop3Dpp, Capabilities::DPP),
            Form::Dpp8 | Form::Vop3Dpp8 => (Form::Dpp8, Form::Vop3Dpp8, Capabilities::DPP),
            Form::Sdwa | Form::DualX | Form::DualY => return *self,
        };
        let modifiers_fit = short == Form::Dpp || self.mods.neg | self.mods.abs == 0;
        if !modifiers_fit || !target.capabilities(self.op).contains(needed) {
            return self.with_form(long);
        }
        if fits_short_form(target, self) {
            return self.with_form(short);
        }
        self.commuted(target)
            .filter(|inst| fits_short_form(target, inst))
            .map_or(self.with_form(long), |inst| inst.with_form(short))
    }

    /// The bytes that a legal instruction takes. Each half of a VOPD pair counts 4, and 4 more if it
    /// has a literal, so a literal that both share is counted twice.
    #[inline]
    pub fn size(&self, target: Target) -> u32 {
        let encoding = target.encoding(self.op);
        let generation = target.generation();
        let dwords = match (self.info().class, encoding.format) {
            (Class::Valu, Format::Vopd) | (Class::Salu | Class::Control, _) => 1,
            (Class::Valu, _) => match resolved_form(self.form, encoding.capabilities) {
                Form::Short | Form::DualX | Form::DualY => 1,
                Form::Vop3 | Form::Dpp | Form::Dpp8 | Form::Sdwa => 2,
                Form::Vop3Dpp | Form::Vop3Dpp8 => 3,
            },
            (Class::Smem, _) if generation <= Generation::Gfx7 => {
                1 + u32::from(self.mods.offset > 255 * 4)
            }
            (class, _) => {
                2 + u32::from(class.is_vector_memory() && generation >= Generation::Gfx12)
            }
        };
        4 * (dwords
            + u32::from(
                self.operands
                    .iter()
                    .any(|operand| matches!(operand, Operand::Literal(_))),
            ))
    }
}
