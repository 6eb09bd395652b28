//! One machine instruction with physical registers.

use crate::{
    Access, Addressing, Class, Feature, Implicit, Matrix, Mods, Op, OpInfo, Operand, OperandInfo,
    Reg, Role, Sdwa, Target, Traits,
};

/// The most operands that an instruction has.
pub const MAX_OPERANDS: usize = 6;

/// Which encoding a vector ALU instruction takes. All other instructions are `Short`.
///
/// Where a target has only one of `Short` and `Vop3` for an operation, both mean that one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Form {
    /// VOP1, VOP2 or VOPC: no modifiers, a VGPR as second source, and VCC as any lane mask.
    #[default]
    Short,
    /// VOP3 or VOP3P.
    Vop3,
    /// The short form with a [`Dpp`](crate::Dpp).
    Dpp,
    /// The short form with eight lane numbers.
    Dpp8,
    /// VOP3 with a [`Dpp`](crate::Dpp).
    Vop3Dpp,
    /// VOP3 with eight lane numbers.
    Vop3Dpp8,
    /// The short form with an [`Sdwa`].
    Sdwa,
    /// The first half of a VOPD pair. The next instruction is the other half.
    DualX,
    /// The second half of a VOPD pair. Both halves read before either writes.
    DualY,
}

impl Form {
    /// Whether the first source comes from another lane.
    #[inline]
    pub const fn is_dpp(self) -> bool {
        matches!(self, Form::Dpp | Form::Dpp8 | Form::Vop3Dpp | Form::Vop3Dpp8)
    }

    /// Whether this is half of a VOPD pair.
    #[inline]
    pub const fn is_dual(self) -> bool {
        matches!(self, Form::DualX | Form::DualY)
    }
}

/// A machine instruction.
///
/// # Operand order
///
/// Results come first, then sources in the order of LLVM's syntax, then tied sources. The list is
/// the same in every form and generation. Below, `;` ends the results and `?` marks what may be
/// [`Operand::None`]. SCC, and EXEC as a mask, are never listed.
///
/// | Operations | Operands |
/// |---|---|
/// | SOP1, SOP2, `s_and_saveexec` | `d; a, b` |
/// | `s_cmp`, `s_bitcmp` | `; a, b` |
/// | `s_cmov`, `s_bitset` | `d; a, d` |
/// | `s_getpc`, `s_setpc`, `s_swappc` | `d;` and `; address` and `d; address` |
/// | `s_movk`, `s_getreg`, `s_call` | `d;` with the immediate in [`Mods::offset`] |
/// | `s_addk`, `s_mulk`, `s_cmovk` | `d; d` |
/// | `s_cmpk`, `s_setreg`, `s_waitcnt_vscnt` | `; a` (`null` for a wait, a literal for `s_setreg_imm32_b32`) |
/// | SOPP | none |
/// | `s_barrier_signal` | `; id` (an inline constant or M0) |
/// | `s_sendmsg_rtn` | `d;` with the message in [`Mods::offset`] |
/// | Scalar loads | `d; base, offset?` |
/// | Vector ALU | `d; a, b, c` |
/// | `v_cmp` | `mask; a, b` |
/// | `v_cmpx` | `mask?; a, b` (absent exactly with [`Feature::CmpxWritesOnlyExec`]) |
/// | `v_cndmask` | `d; if_false, if_true, mask` |
/// | `v_add_co_u32`, `v_add_co_ci_u32` | `d, carry_out; a, b` and `d, carry_out; a, b, carry_in` |
/// | `v_mad_u64_u32`, `v_div_scale` | `d, mask; a, b, c` |
/// | `v_div_fmas` | `d; a, b, c`, and it reads VCC |
/// | `v_fmac`, `v_mac`, `v_dot2acc`, `v_dot4c` | `d; a, b, d` |
/// | `v_fmamk`, `v_fmaak` | `d; a, literal, c` and `d; a, b, literal` |
/// | `v_readlane`, `v_writelane` | `d; vgpr, lane` and `d; value, lane, d` |
/// | `v_permlane16`, `v_fma_mixlo`, `v_fma_mixhi` | `d; a, b, c, d` |
/// | `v_swap_b32`, `v_permlane16_swap` | `x, y; y, x` |
/// | MFMA, WMMA | `d; a, b, c` |
/// | SMFMAC, SWMMAC | `d; a, b, index, d` |
/// | DS load, store | `d; address` and `; address, data` and `; address, data0, data1` |
/// | DS atomic | `; address, data`, and as a separate `_rtn` operation `d; address, data` |
/// | `ds_cmpstore` | `address, new, expected` on every generation, though `ds_cmpst` has them reversed |
/// | `ds_swizzle`, `ds_bpermute` | `d; data` and `d; address, data` |
/// | Buffer load | `d; address?, resource, offset` |
/// | Buffer store | `; data, address?, resource, offset` |
/// | Buffer atomic | `d?; data, address?, resource, offset`, where `d` starts at `data` |
/// | Flat, global, scratch load | `d; address?, base?` |
/// | Flat, global, scratch store | `; address?, data, base?` |
/// | Flat, global atomic | `d?; address, data, base?` |
/// | `buffer_load_lds_*`, `global_load_lds_*` | as the load, without `d` |
/// | Loads into half a register (`_d16`) | as the load, then `d` |
///
/// A flat instruction never has a base. A global address is 64 bits without a base and 32 with
/// one. A `cmpswap`'s data is the new value, then the expected one. A buffer's offset is an SGPR
/// or an inline constant; [`Target::zero_buffer_offset`] gives the one that adds nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Inst {
    /// The operation.
    pub op: Op,
    /// The encoding.
    pub form: Form,
    /// Results, then sources, then [`Operand::None`].
    pub operands: [Operand; MAX_OPERANDS],
    /// Immediates and modifiers.
    pub mods: Mods,
}

impl Inst {
    /// An unmodified instruction in its most permissive form.
    ///
    /// # Panics
    /// If there are more than [`MAX_OPERANDS`] operands.
    #[inline]
    pub fn new(op: Op, operands: &[Operand]) -> Inst {
        let form = if op.info().class == Class::Valu { Form::Vop3 } else { Form::Short };
        let mut all = [Operand::None; MAX_OPERANDS];
        all[..operands.len()].copy_from_slice(operands);
        Inst { op, form, operands: all, mods: Mods::plain(op) }
    }

    /// An instruction that has only a 16-bit immediate, such as `s_nop` or `s_branch`.
    #[inline]
    pub fn immediate(op: Op, value: i32) -> Inst {
        Inst::new(op, &[]).with_offset(value)
    }

    /// The same instruction with another offset or 16-bit immediate.
    #[inline]
    pub fn with_offset(mut self, offset: i32) -> Inst {
        self.mods.offset = offset;
        self
    }

    /// The same instruction with other modifiers.
    #[inline]
    pub fn with_mods(self, mods: Mods) -> Inst {
        Inst { mods, ..self }
    }

    /// The same instruction in another form.
    #[inline]
    pub fn with_form(self, form: Form) -> Inst {
        Inst { form, ..self }
    }

    /// The operation's row of the instruction table.
    #[inline]
    pub fn info(&self) -> &'static OpInfo {
        self.op.info()
    }

    /// The results.
    #[inline]
    pub fn results(&self) -> &[Operand] {
        &self.operands[..usize::from(self.info().num_results)]
    }

    /// The sources.
    #[inline]
    pub fn sources(&self) -> &[Operand] {
        let info = self.info();
        &self.operands[usize::from(info.num_results)..info.operands.len()]
    }

    /// The first operand with this role, or [`Operand::None`].
    #[inline]
    pub fn operand(&self, role: Role) -> Operand {
        self.info().position(role).map_or(Operand::None, |index| self.operands[index])
    }

    /// The width that operand `index` must have, given the instruction's addressing and formats.
    #[inline]
    pub fn operand_dwords(&self, index: usize, target: Target) -> u8 {
        let info = self.info();
        self.width_of(info, &info.operands[index], index, target)
    }

    #[inline]
    pub(crate) fn width_of(
        &self,
        info: &OpInfo,
        operand: &OperandInfo,
        index: usize,
        target: Target,
    ) -> u8 {
        match (info.class, operand.role) {
            (Class::Valu, _) if info.is(Traits::MIXED_FORMATS) && matches!(index, 1 | 2) => {
                let Matrix { cbsz, blgp, .. } = self.mods.matrix();
                // Formats 0 and 1 have 8 bits, 2 and 3 have 6, and 4 has 4.
                8 - (if index == 1 { cbsz } else { blgp }.min(4) & !1)
            }
            (Class::Buffer | Class::TypedBuffer, Role::Result | Role::Data | Role::Tied)
                if info.traits.contains(Traits::D16 | Traits::FORMAT)
                    && target.has(Feature::UnpackedD16) =>
            {
                info.name.rsplit('_').next().map_or(1, |components| components.len() as u8)
            }
            (Class::Global, Role::Address) if !self.operand(Role::Base).is_none() => 1,
            (Class::Buffer | Class::TypedBuffer, Role::Address) => {
                self.mods.addressing.0.count_ones() as u8
                    + u8::from(self.mods.addressing.contains(Addressing::ADDR64))
            }
            _ => operand.dwords(target),
        }
    }

    /// Whether the instruction leaves some bits or active lanes of its first result as they were,
    /// without listing it as a tied source: DPP, SDWA that preserves, and 16-bit results.
    #[inline]
    pub fn merges_into_result(&self, target: Target) -> bool {
        let info = self.info();
        if info.class != Class::Valu || info.is(Traits::COMPARE) {
            return false;
        }
        let dpp = self.mods.dpp();
        match self.form {
            Form::Sdwa => self.mods.sdwa().dst_unused == Sdwa::PRESERVE,
            Form::Dpp | Form::Vop3Dpp if !dpp.bound_ctrl || dpp.row_mask & dpp.bank_mask != 15 => {
                true
            }
            _ => target.keeps_high_half(self.op),
        }
    }

    /// Every register that the instruction reads, implicit ones included and `null` left out.
    /// A result that it only [merges into](Self::merges_into_result) is not among them.
    #[inline]
    pub fn reads(&self, target: Target) -> impl Iterator<Item = Reg> + '_ {
        registers(self.sources(), target.implicit_reads(self.op), target)
    }

    /// Every register that the instruction writes, implicit ones included and `null` left out.
    #[inline]
    pub fn writes(&self, target: Target) -> impl Iterator<Item = Reg> + '_ {
        registers(self.results(), self.info().implicit_writes, target)
    }
}

#[inline]
fn registers(
    listed: &[Operand],
    implicit: Implicit,
    target: Target,
) -> impl Iterator<Item = Reg> + '_ {
    let listed = listed.iter().filter_map(|operand| operand.reg());
    listed.filter(|reg| !reg.is_null()).chain(implicit.registers(target))
}

impl Implicit {
    /// The registers in the set.
    #[inline]
    pub fn registers(self, target: Target) -> impl Iterator<Item = Reg> {
        let by_bit = [Reg::SCC, target.exec(), target.vcc(), Reg::M0, Reg::FLAT_SCRATCH];
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let reg = by_bit.get(rest.trailing_zeros() as usize)?;
            rest &= rest - 1;
            Some(*reg)
        })
    }
}

impl Target {
    /// The unlisted registers that `op` reads on this target.
    #[inline]
    pub fn implicit_reads(self, op: Op) -> Implicit {
        let info = op.info();
        let mut reads = info.implicit_reads;
        if matches!(info.class, Class::Ds | Class::Flat)
            && info.access != Access::None
            && self.has(Feature::LdsNeedsM0)
        {
            reads |= Implicit::M0;
        }
        if matches!(info.class, Class::Flat | Class::Scratch)
            && !self.has(Feature::ArchitectedFlatScratch)
        {
            reads |= Implicit::FLAT_SCRATCH;
        }
        reads
    }

    /// The scalar offset of a buffer instruction that adds nothing.
    #[inline]
    pub fn zero_buffer_offset(self) -> Operand {
        if self.has(Feature::BufferSoffsetNoConstant) { Reg::NULL.into() } else { Operand::ZERO }
    }
}
