//! The text form of the machine IR, for dumps and tests.

use std::fmt::{self, Display, Formatter};

use wavelift_isa::{self as isa, Mods, Target};

use crate::{Bank, Code, Function, Inst, Link, Opcode, Operand};

impl Function {
    /// Prints the function. A register is `%`, its bank's letter and its number, and then the
    /// dwords of a part.
    pub fn display(&self, target: Target) -> impl Display {
        fmt::from_fn(move |f| {
            for (block, data) in self.blocks.iter() {
                writeln!(
                    f,
                    "{block}({}):",
                    self.list(target, &self.operands[data.params.range()])
                )?;
                for inst in &self.insts[data.insts.range()] {
                    writeln!(f, "    {}", self.display_inst(target, inst))?;
                }
                for edge in &data.edges {
                    writeln!(
                        f,
                        "    -> {}({})",
                        edge.to,
                        self.list(target, &self.operands[edge.args.range()])
                    )?;
                }
            }
            Ok(())
        })
    }

    /// Prints one instruction.
    pub(crate) fn display_inst(&self, target: Target, inst: &Inst) -> impl Display {
        fmt::from_fn(move |f| {
            if inst.results > 0 {
                write!(f, "{} = ", self.list(target, self.results(inst)))?;
            }
            match inst.opcode {
                Opcode::Hardware(op) => f.write_str(op.info().name)?,
                pseudo => write!(f, "{pseudo:?}")?,
            }
            write!(f, " {}", self.list(target, self.sources(inst)))?;
            write_mods(f, inst.mods)
        })
    }

    fn list(&self, target: Target, operands: &[Operand]) -> impl Display {
        fmt::from_fn(move |f| {
            for (index, &operand) in operands.iter().enumerate() {
                f.write_str(if index == 0 { "" } else { ", " })?;
                self.write_operand(f, target, operand)?;
            }
            Ok(())
        })
    }

    fn write_operand(
        &self,
        f: &mut Formatter<'_>,
        target: Target,
        operand: Operand,
    ) -> fmt::Result {
        match operand {
            Operand::None => f.write_str("_"),
            Operand::Fixed(reg) => write!(f, "{reg}"),
            Operand::Literal(bits) => write!(f, "{bits:#x}"),
            Operand::Inline(code) => match isa::Operand::Inline(code).value(isa::Type::B32, target)
            {
                Some(bits) if (-16..=64).contains(&(bits as i32)) => write!(f, "{}", bits as i32),
                bits => write!(f, "{:?}", f32::from_bits(bits.unwrap_or_default() as u32)),
            },
            Operand::Virtual { reg, offset, dwords } => {
                let class = self.classes[reg];
                let bank = match class.bank {
                    Bank::Scalar => 's',
                    Bank::Mask => 'm',
                    Bank::Vector => 'v',
                    Bank::Accumulator => 'a',
                };
                write!(f, "%{bank}{}", reg.as_u32())?;
                if class.dwords > 1 {
                    write!(f, "[{offset}:{}]", offset + dwords - 1)
                } else {
                    Ok(())
                }
            }
        }
    }
}

fn write_mods(f: &mut Formatter<'_>, mods: Mods) -> fmt::Result {
    let fields: [(&str, i64); 10] = [
        ("offset", mods.offset.into()),
        ("control", mods.control.into()),
        ("neg", mods.neg.into()),
        ("abs", mods.abs.into()),
        ("op_sel", mods.op_sel.into()),
        ("op_sel_hi", mods.op_sel_hi.into()),
        ("clamp", mods.clamp.into()),
        ("omod", mods.omod.into()),
        ("cache", mods.cache.0.into()),
        ("addressing", mods.addressing.0.into()),
    ];
    fields
        .iter()
        .filter(|(_, value)| *value != 0)
        .try_for_each(|(name, value)| write!(f, " {name}:{value}"))
}

impl Code {
    /// Prints the code, with block labels and what each instruction is linked to.
    pub fn display(&self, target: Target) -> impl Display {
        fmt::from_fn(move |f| {
            let mut starts = self.block_starts.iter().enumerate().peekable();
            for (index, placed) in self.insts.iter().enumerate() {
                while let Some((block, _)) = starts.next_if(|&(_, &start)| start as usize == index)
                {
                    writeln!(f, "block{block}:")?;
                }
                match placed.link {
                    Link::None => writeln!(f, "    {}", placed.inst.display(target))?,
                    Link::Branch(block) => {
                        writeln!(f, "    {} block{block}", placed.inst.info().name)?
                    }
                    Link::Drain(drain) => writeln!(f, "    {drain:?}")?,
                    link => writeln!(f, "    {} ; {link:?}", placed.inst.display(target))?,
                }
            }
            Ok(())
        })
    }
}
