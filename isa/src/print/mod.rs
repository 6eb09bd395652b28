//! Instructions as text, in the syntax of LLVM's assembler.

mod immediates;
mod memory;
mod vector;

use crate::codec::is_half;
use crate::operand::{FIRST_INLINE_FLOAT, INLINE_INV_2PI};
use crate::{Class, Decoded, Inst, Operand, Role, Target, Traits, Type};
use std::fmt::{self, Display, Formatter};

impl Inst {
    /// The instruction in LLVM's syntax. A branch shows its offset field. The halves of a VOPD pair
    /// are to be joined with `" :: "`.
    pub fn display(&self, target: Target) -> impl Display + '_ {
        fmt::from_fn(move |out| Printer { out, target, inst: self, separator: " " }.instruction())
    }
}

impl Decoded {
    /// The instruction, or both halves of the pair, in LLVM's syntax.
    pub fn display(&self, target: Target) -> impl Display + '_ {
        fmt::from_fn(move |out| {
            self.inst.display(target).fmt(out)?;
            self.second.iter().try_for_each(|second| write!(out, " :: {}", second.display(target)))
        })
    }
}

struct Printer<'a, 'f> {
    out: &'a mut Formatter<'f>,
    target: Target,
    inst: &'a Inst,
    /// What goes before the next operand.
    separator: &'static str,
}

impl Printer<'_, '_> {
    fn instruction(&mut self) -> fmt::Result {
        match self.inst.info().class {
            Class::Valu => self.vector(),
            class => {
                self.out.write_str(self.target.mnemonic(self.inst.op))?;
                if class.is_memory() { self.memory() } else { self.scalar() }
            }
        }
    }

    fn scalar(&mut self) -> fmt::Result {
        let info = self.inst.info();
        let immediate =
            immediates::display(self.target, self.inst.op, self.inst.mods.offset as u16);
        let immediate_is_first = info.name.starts_with("s_setreg");
        if immediate_is_first {
            self.item(&immediate)?;
        }
        for index in
            (0..info.operands.len()).filter(|&index| info.operands[index].role != Role::Tied)
        {
            self.operand(index)?;
        }
        if info.is(Traits::IMMEDIATE) && !immediate_is_first {
            self.item(&immediate)?;
        }
        Ok(())
    }

    /// Writes one entry of the comma-separated list.
    fn item(&mut self, text: impl Display) -> fmt::Result {
        write!(self.out, "{}{text}", std::mem::replace(&mut self.separator, ", "))
    }

    fn operand(&mut self, index: usize) -> fmt::Result {
        self.item(operand_text(self.target, self.inst, index))
    }

    /// Writes a modifier if it is set.
    fn flag(&mut self, set: bool, text: impl Display) -> fmt::Result {
        if set { write!(self.out, " {text}") } else { Ok(()) }
    }

    /// Writes `name:value` unless the value is zero.
    fn number(&mut self, name: &str, value: impl Into<i64>) -> fmt::Result {
        let value = value.into();
        self.flag(value != 0, format_args!("{name}:{value}"))
    }

    /// Writes `name:[a,b,c]`.
    fn list(&mut self, name: &str, values: impl Iterator<Item = u32>) -> fmt::Result {
        write!(self.out, " {name}:[")?;
        for (position, value) in values.enumerate() {
            write!(self.out, "{}{value}", if position == 0 { "" } else { "," })?;
        }
        self.out.write_str("]")
    }
}

fn operand_text(target: Target, inst: &Inst, index: usize) -> impl Display + use<> {
    const FLOATS: [&str; 9] =
        ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"];
    let (operand, expected) = (inst.operands[index], &inst.info().operands[index]);
    let (ty, is_64_bit) = (expected.ty, matches!(expected.ty, Type::B64 | Type::I64 | Type::F64));
    let is_half = is_half(inst.op, index).is_some();
    fmt::from_fn(move |out| match operand {
        Operand::None => out.write_str("off"),
        Operand::Reg(reg) => reg.fmt(out),
        Operand::Inline(INLINE_INV_2PI) if is_64_bit => out.write_str("0.15915494309189532"),
        Operand::Inline(code @ FIRST_INLINE_FLOAT..=INLINE_INV_2PI) => {
            out.write_str(FLOATS[usize::from(code - FIRST_INLINE_FLOAT)])
        }
        Operand::Inline(code @ ..=192) => write!(out, "{}", i32::from(code) - 128),
        Operand::Inline(code) => write!(out, "{}", 192 - i32::from(code)),
        Operand::Literal(bits) => {
            // The assembler takes the number as the operand's value, and would make it inline if it could.
            let is_sign_extended = is_half && bits > 0xffff;
            let number = fmt::from_fn(|out| {
                if is_sign_extended {
                    write!(out, "{}", bits as i32)
                } else {
                    write!(out, "{bits:#x}")
                }
            });
            let may_be_inline = expected.banks.contains(crate::Banks::INLINE);
            let is_inline = |value| {
                value <= 64
                    || matches!(Operand::constant(value, ty, target), Some(Operand::Inline(_)))
            };
            if may_be_inline
                && (is_inline(bits.into()) || ty == Type::F64 && is_inline(u64::from(bits) << 32))
            {
                write!(out, "lit({number})")
            } else {
                write!(out, "{number}")
            }
        }
    })
}
