//! Vector ALU instructions and their modifiers.

use super::{Printer, operand_text};
use crate::codec::{encoded_sources, has_result_select, is_half, resolved_form};
use crate::table::Format;
use crate::{Capabilities, Dpp, Feature, Form, Mods, Op, Operand, Sdwa, Traits, Type};
use std::fmt;

impl Printer<'_, '_> {
    pub(super) fn vector(&mut self) -> fmt::Result {
        let (inst, info) = (self.inst, self.inst.info());
        let capabilities = self.target.capabilities(inst.op);
        let form = resolved_form(inst.form, capabilities);
        let mnemonic = self.target.mnemonic(inst.op);
        let has_both_forms = capabilities.contains(Capabilities::SHORT | Capabilities::VOP3);
        let (prefix, suffix) = match form {
            Form::Short if has_both_forms && !info.operands.is_empty() => ("v_", "_e32"),
            Form::Vop3 if has_both_forms => ("v_", "_e64"),
            Form::Short | Form::Vop3 => ("v_", ""),
            Form::Dpp | Form::Dpp8 if info.is(Traits::COMPARE) => ("v_", ""),
            Form::Dpp | Form::Dpp8 => ("v_", "_dpp"),
            Form::Vop3Dpp | Form::Vop3Dpp8 => ("v_", "_e64_dpp"),
            Form::Sdwa if info.is(Traits::COMPARE) && !self.target.has(Feature::SdwaScalar) => {
                ("v_", "")
            }
            Form::Sdwa => ("v_", "_sdwa"),
            Form::DualX | Form::DualY => ("v_dual_", ""),
        };
        write!(self.out, "{prefix}{}{suffix}", &mnemonic[2..])?;

        let sources = encoded_sources(info);
        for index in 0..sources.end {
            let is_mask = info.operands[index].ty == Type::LaneMask;
            // A swap's second result is shown as its source.
            let is_repeat = index == 1 && sources.start == 2 && !is_mask;
            if !(inst.operands[index].is_none() || is_repeat || is_mask && form.is_dual()) {
                self.vector_operand(index, form)?;
            }
        }

        let is_long = matches!(form, Form::Vop3 | Form::Vop3Dpp | Form::Vop3Dpp8);
        self.flag(
            info.is(Traits::TRUTH_TABLE) && inst.mods.control != 0,
            format_args!("bitop3:{:#x}", inst.mods.control),
        )?;
        if info.is(Traits::MFMA) {
            self.mfma_controls()?;
        } else if self.target.encoding(inst.op).format == Format::Vop3p {
            self.packed_modifiers()?;
        } else if is_long && inst.mods.op_sel != 0 {
            self.op_sel()?;
        }
        self.flag(inst.mods.clamp, "clamp")?;
        self.flag(
            inst.mods.omod != 0,
            ["", "mul:2", "mul:4", "div:2"][usize::from(inst.mods.omod & 3)],
        )?;
        match form {
            Form::Dpp | Form::Vop3Dpp => self.dpp(inst.mods.dpp()),
            Form::Dpp8 | Form::Vop3Dpp8 => {
                self.list("dpp8", (0..8).map(|lane| inst.mods.control >> (3 * lane) & 7))?;
                self.flag(inst.mods.control & Mods::DPP8_FETCH_INACTIVE != 0, "fi:1")
            }
            Form::Sdwa => self.sdwa(inst.mods.sdwa()),
            _ => Ok(()),
        }
    }

    fn vector_operand(&mut self, index: usize, form: Form) -> fmt::Result {
        let (inst, info, mods) = (self.inst, self.inst.info(), &self.inst.mods);
        let source = index.checked_sub(info.num_results.into());
        let is_inline_modifier = !info.is(Traits::PACKED | Traits::WMMA);
        let is_set =
            |bits: u8| is_inline_modifier && source.is_some_and(|source| bits >> source & 1 != 0);
        let sext = form == Form::Sdwa
            && source.is_some_and(|source| mods.sdwa().sext.get(source) == Some(&true));
        let is_literal = matches!(inst.operands[index], Operand::Literal(_));
        let (open, close) = match (is_set(mods.neg), is_set(mods.abs)) {
            // Between bars, `lit` would lose its meaning.
            (true, true) if is_literal => ("-abs(", ")"),
            (false, true) if is_literal => ("abs(", ")"),
            (true, true) => ("-|", "|"),
            (false, true) => ("|", "|"),
            // A minus sign would become part of the number.
            (true, false) if inst.operands[index].is_constant() => ("neg(", ")"),
            (true, false) => ("-", ""),
            (false, false) if sext => ("sext(", ")"),
            (false, false) => ("", ""),
        };
        let names_halves = inst.operands[index].is_vgpr()
            && self.target.capabilities(inst.op).contains(Capabilities::HALVES);
        let half = match is_half(inst.op, index).filter(|_| names_halves) {
            Some(bit) if mods.op_sel & bit != 0 => ".h",
            Some(_) => ".l",
            None => "",
        };
        self.item(format_args!("{open}{}{half}{close}", operand_text(self.target, inst, index)))
    }

    /// Writes the first `count` bits of `bits` as a list.
    fn bit_list(&mut self, name: &str, bits: u8, count: usize) -> fmt::Result {
        self.list(name, (0..count).map(|bit| u32::from(bits >> bit & 1)))
    }

    fn op_sel(&mut self) -> fmt::Result {
        let (op, op_sel) = (self.inst.op, self.inst.mods.op_sel);
        let sources = encoded_sources(op.info()).len();
        match op {
            Op::v_cvt_f32_fp8 | Op::v_cvt_f32_bf8 => {
                self.number("byte_sel", op_sel >> 1 & 1 | (op_sel & 1) << 1)
            }
            Op::v_cvt_sr_fp8_f32 | Op::v_cvt_sr_bf8_f32 if self.target.has(Feature::True16) => {
                self.number("byte_sel", op_sel >> 2)
            }
            Op::v_permlane16_b32
            | Op::v_permlanex16_b32
            | Op::v_permlane16_var_b32
            | Op::v_permlanex16_var_b32 => self.bit_list("op_sel", op_sel, 2),
            Op::v_permlane16_swap_b32 | Op::v_permlane32_swap_b32 => {
                self.flag(op_sel & 2 != 0, "bound_ctrl:1")?;
                self.flag(op_sel & 1 != 0, "fi:1")
            }
            Op::v_cndmask_b16 => Ok(()),
            // LLVM shows the result's bit for the tied source too.
            Op::v_fmac_f16 => self.bit_list("op_sel", op_sel | op_sel >> 1 & 4, 4),

            _ if self.inst.operands[0].is_none() => self.bit_list("op_sel", op_sel, sources),
            _ => {
                // Conversions that write one byte choose it with the bit of a third source too.
                let count =
                    sources.max(8 - (self.target.op_sel_mask(op) & 7).leading_zeros() as usize);
                self.bit_list("op_sel", op_sel & 7 | op_sel >> 3 << count, count + 1)
            }
        }
    }

    fn packed_modifiers(&mut self) -> fmt::Result {
        let (info, mods) = (self.inst.info(), self.inst.mods);
        let count = encoded_sources(info).len();
        if info.is(Traits::SPARSE) {
            self.number("index_key", mods.op_sel)?;
        } else if mods.op_sel != 0 {
            self.bit_list("op_sel", mods.op_sel, count)?;
        }
        if mods.op_sel_hi != Mods::plain(self.inst.op).op_sel_hi {
            self.bit_list("op_sel_hi", mods.op_sel_hi, count)?;
        }
        for (name, bits) in [("neg_lo", mods.neg), ("neg_hi", mods.abs)] {
            if bits != 0 && !info.is(Traits::MIX) {
                self.bit_list(name, bits, count)?;
            }
        }
        Ok(())
    }

    fn mfma_controls(&mut self) -> fmt::Result {
        let matrix = self.inst.mods.matrix();
        self.number("cbsz", matrix.cbsz)?;
        self.number("abid", matrix.abid)?;
        if matrix.blgp != 0
            && self.inst.info().operands[0].ty == Type::F64
            && self.target.has(Feature::Cdna3)
        {
            return self.bit_list("neg", matrix.blgp, 3);
        }
        self.number("blgp", matrix.blgp)
    }

    fn dpp(&mut self, dpp: Dpp) -> fmt::Result {
        let amount = dpp.ctrl & 15;
        match (dpp.ctrl, dpp.ctrl & !15) {
            (..0x100, _) => {
                self.list("quad_perm", (0..4).map(|lane| u32::from(dpp.ctrl >> (2 * lane) & 3)))
            }
            (Dpp::WAVE_SHL1, _) => self.out.write_str(" wave_shl:1"),
            (Dpp::WAVE_ROL1, _) => self.out.write_str(" wave_rol:1"),
            (Dpp::WAVE_SHR1, _) => self.out.write_str(" wave_shr:1"),
            (Dpp::WAVE_ROR1, _) => self.out.write_str(" wave_ror:1"),
            (Dpp::ROW_MIRROR, _) => self.out.write_str(" row_mirror"),
            (Dpp::ROW_HALF_MIRROR, _) => self.out.write_str(" row_half_mirror"),
            (Dpp::ROW_BCAST15, _) => self.out.write_str(" row_bcast:15"),
            (Dpp::ROW_BCAST31, _) => self.out.write_str(" row_bcast:31"),
            (_, Dpp::ROW_SHL) => write!(self.out, " row_shl:{amount}"),
            (_, Dpp::ROW_SHR) => write!(self.out, " row_shr:{amount}"),
            (_, Dpp::ROW_ROR) => write!(self.out, " row_ror:{amount}"),
            (_, Dpp::ROW_SHARE) if self.target.has(Feature::DppRowNewBroadcast) => {
                write!(self.out, " row_newbcast:{amount}")
            }
            (_, Dpp::ROW_SHARE) => write!(self.out, " row_share:{amount}"),
            (_, Dpp::ROW_XMASK) => write!(self.out, " row_xmask:{amount}"),
            (ctrl, _) => write!(self.out, " dpp_ctrl:{ctrl:#x}"),
        }?;
        write!(self.out, " row_mask:{:#x} bank_mask:{:#x}", dpp.row_mask, dpp.bank_mask)?;
        self.flag(dpp.bound_ctrl, "bound_ctrl:1")?;
        self.flag(dpp.fetch_inactive, "fi:1")
    }

    fn sdwa(&mut self, sdwa: Sdwa) -> fmt::Result {
        const SELECTS: [&str; 8] =
            ["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD", "7"];
        const UNUSED: [&str; 4] = ["UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE", "3"];
        let info = self.inst.info();
        if has_result_select(self.inst.op) {
            write!(
                self.out,
                " dst_sel:{} dst_unused:{}",
                SELECTS[usize::from(sdwa.dst_sel)],
                UNUSED[usize::from(sdwa.dst_unused)]
            )?;
        }
        for (source, select) in
            sdwa.src_sel.into_iter().enumerate().take(encoded_sources(info).len())
        {
            write!(self.out, " src{source}_sel:{}", SELECTS[usize::from(select)])?;
        }
        Ok(())
    }
}
