//! Choosing among the forms of one instruction.

use crate::codec::fits_short_form;
use crate::{Capabilities, Class, Form, Inst, Mods, Sdwa, Target};

impl Inst {
    /// The instruction that gives the same results with its first two sources exchanged, if the
    /// target has one. The form is kept, so it may no longer fit.
    #[inline]
    pub(crate) fn commuted(&self, target: Target) -> Option<Inst> {
        let info = self.info();
        let op = info.commuted.filter(|&op| target.supports(op) && !self.form.is_dpp())?;
        let mut inst = Inst { op, ..*self };
        let first = usize::from(info.num_results);
        inst.operands.swap(first, first + 1);
        let Mods { neg, abs, op_sel, op_sel_hi, .. } = &mut inst.mods;
        for bits in [neg, abs, op_sel, op_sel_hi] {
            *bits = *bits & !3 | *bits >> 1 & 1 | (*bits & 1) << 1;
        }
        if self.form == Form::Sdwa {
            let sdwa @ Sdwa { src_sel: [a, b], sext: [sext_a, sext_b], .. } = self.mods.sdwa();
            inst.mods.control = Sdwa { src_sel: [b, a], sext: [sext_b, sext_a], ..sdwa }.pack();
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
}
