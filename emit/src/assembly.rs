//! Writes a unit as text from which `llvm-mc` makes the same code, descriptors and metadata.

use std::fmt::{self, Write};

use cranelift_entity::EntityRef;
use wavelift_isa::{self as isa, Inst, Op, Operand};
use wavelift_mir::{Code, Link, SourceLoc, Symbol};

use crate::image::{self, Part};
use crate::{Content, Data, Function, Item, Unit, descriptor, metadata};

/// A literal that stands in for an expression while an instruction is printed.
const PLACEHOLDER: u32 = 0x7e57_ab1e;
const BYTES_PER_LINE: usize = 16;

/// The whole unit as assembly text.
///
/// # Panics
///
/// If a function lacks its [`listing`](Function::listing).
pub fn assembly(unit: &Unit) -> String {
    let mut writer = Writer { unit, out: String::new() };
    writer.unit().expect("a string takes any text");
    writer.out
}

/// A symbol's name, in quotes unless an assembler is sure to read it as a name.
struct Name<'a>(&'a str);

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let plain = self.0.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if plain && !self.0.starts_with(|first: char| first.is_ascii_digit()) {
            f.write_str(self.0)
        } else {
            write!(f, "\"{}\"", self.0)
        }
    }
}

struct Writer<'a> {
    unit: &'a Unit<'a>,
    out: String,
}

impl Writer<'_> {
    fn unit(&mut self) -> fmt::Result {
        let unit = self.unit;
        writeln!(self.out, "\t.amdgcn_target \"{}\"", unit.target.full_id())?;
        writeln!(self.out, "\t.amdhsa_code_object_version {}", unit.version as u8)?;
        if let Some(source) = unit.source.filter(|_| unit.line_tables) {
            self.out.push_str("\t.file 1 \"");
            for byte in source.file_name().bytes() {
                match byte {
                    b' '..=b'~' if !matches!(byte, b'"' | b'\\') => self.out.push(byte.into()),
                    _ => write!(self.out, "\\{byte:03o}")?,
                }
            }
            self.out.push_str("\"\n");
        }
        for (index, item) in unit.items.iter().enumerate() {
            match &item.content {
                Content::Function(function) => {
                    self.function(Symbol::new(index), item, function)?;
                    if let Some(kernel) = function.kernel {
                        writeln!(
                            self.out,
                            "\n\t.section .rodata\n\t.p2align 6\n\t.amdhsa_kernel {}",
                            Name(item.name)
                        )?;
                        descriptor::write_directives(
                            &mut self.out,
                            unit.target,
                            function.code,
                            kernel,
                        )?;
                        self.out.push_str("\t.end_amdhsa_kernel\n");
                    }
                }
                Content::Data(data) => self.data(item, data)?,
                Content::Import => self.visibility(item)?,
                Content::Absent => {}
            }
        }
        if let Some((align, size, op)) = unit.target.code_end_padding() {
            let word = u32::from_le_bytes(image::filler(unit.target, op));
            writeln!(self.out, "\n\t.text\n\t.p2alignl {}, {word:#x}", align.ilog2())?;
            writeln!(self.out, "\t.fill {}, 4, {word:#x}", size / 4)?;
        }
        self.out.push_str("\n\t.amdgpu_metadata\n");
        metadata::write_yaml(unit, &mut self.out);
        writeln!(self.out, "\t.end_amdgpu_metadata")
    }

    fn visibility(&mut self, item: &Item) -> fmt::Result {
        if item.is_global() {
            writeln!(self.out, "\t.globl {0}\n\t.protected {0}", Name(item.name))?;
        }
        Ok(())
    }

    fn define(
        &mut self,
        item: &Item,
        part: Part,
        align: u64,
        kind: &str,
        size: u64,
    ) -> fmt::Result {
        writeln!(self.out, "\n\t.section {}\n\t.p2align {}", part.name(), align.ilog2())?;
        self.visibility(item)?;
        writeln!(self.out, "\t.type {0},@{kind}\n\t.size {0}, {size}\n{0}:", Name(item.name))
    }

    fn data(&mut self, item: &Item, data: &Data) -> fmt::Result {
        self.define(item, Part::of(data), data.align, "object", data.size)?;
        for line in data.bytes.chunks(BYTES_PER_LINE) {
            let bytes: Vec<String> = line.iter().map(|byte| format!("{byte:#04x}")).collect();
            writeln!(self.out, "\t.byte {}", bytes.join(", "))?;
        }
        match data.size - data.bytes.len() as u64 {
            0 => Ok(()),
            zeros => writeln!(self.out, "\t.zero {zeros}"),
        }
    }

    fn function(&mut self, symbol: Symbol, item: &Item, function: &Function) -> fmt::Result {
        let size = function.code.bytes.len() as u64;
        self.define(item, Part::Text, image::function_align(function), "function", size)?;
        self.instructions(symbol, function)
    }

    fn instructions(&mut self, symbol: Symbol, function: &Function) -> fmt::Result {
        let code = function.listing.expect("assembly text needs each function's instructions");
        let (target, number) = (self.unit.target, symbol.index());
        let mut entered = vec![false; code.block_starts.len()];
        for placed in &code.insts {
            if let Link::Branch(block) = placed.link {
                entered[block as usize] = true;
            }
        }
        let mut labels =
            code.block_starts.iter().enumerate().filter(|&(block, _)| entered[block]).peekable();
        let mut references = function.code.references.iter();
        let mut loc = SourceLoc::NONE;
        // The block that a far branch enters and its `s_getpc_b64`, until its distance is written.
        let mut far = None;
        let mut insts = code.insts.iter().enumerate();
        while let Some((index, placed)) = insts.next() {
            while let Some((block, _)) = labels.next_if(|&(_, &start)| start as usize <= index) {
                writeln!(self.out, ".LBB{number}_{block}:")?;
            }
            if placed.loc != loc && placed.loc != SourceLoc::NONE {
                loc = placed.loc;
                self.location(loc)?;
            }
            let inst = &placed.inst;
            match placed.link {
                Link::Branch(block) if inst.op != Op::s_setpc_b64 => {
                    writeln!(self.out, "\t{} .LBB{number}_{block}", target.mnemonic(inst.op))?;
                }
                Link::SymbolLow(_) | Link::SymbolHigh(_) => {
                    let reference = references.next().expect("the listing matches the bytes");
                    let name = self.unit.items[reference.symbol.index()].name;
                    let half = if reference.high { "hi" } else { "lo" };
                    // Always in quotes: bare, a name such as `v0` or `exec` would be a register.
                    self.with_expression(
                        inst,
                        &format!("\"{name}\"@rel32@{half}+{}", reference.addend),
                    )?;
                }
                _ if inst.form.is_dual() => {
                    let (_, second) = insts.next().expect("the listing matches the bytes");
                    writeln!(
                        self.out,
                        "\t{} :: {}",
                        inst.display(target),
                        second.inst.display(target)
                    )?;
                }
                _ => match far.take_if(|_| inst.op == Op::s_add_u32) {
                    Some((block, pc)) => self.with_expression(
                        inst,
                        &format!("(.LBB{number}_{block}-.Lpc{number}_{pc})&0xffffffff"),
                    )?,
                    None => writeln!(self.out, "\t{}", inst.display(target))?,
                },
            }
            if inst.op == Op::s_getpc_b64
                && let Some(block) = far_branch_target(code, index)
            {
                writeln!(self.out, ".Lpc{number}_{index}:")?;
                far = Some((block, index));
            }
        }
        labels.try_for_each(|(block, _)| writeln!(self.out, ".LBB{number}_{block}:"))
    }

    fn location(&mut self, loc: SourceLoc) -> fmt::Result {
        let Some(source) = self.unit.source else {
            return Ok(());
        };
        if let Some(text) = source.text(loc) {
            text.lines().try_for_each(|line| writeln!(self.out, "; {line}"))?;
        }
        match source.line(loc).filter(|_| self.unit.line_tables) {
            Some(line) => writeln!(self.out, "\t.loc 1 {line}"),
            None => Ok(()),
        }
    }

    /// Writes an instruction with `expression` in the place of its literal.
    fn with_expression(&mut self, inst: &Inst, expression: &str) -> fmt::Result {
        let operands = inst.operands.map(|operand| match operand {
            Operand::Literal(_) => Operand::Literal(PLACEHOLDER),
            other => other,
        });
        let text = isa::Inst { operands, ..*inst }.display(self.unit.target).to_string();
        writeln!(self.out, "\t{}", text.replace(&format!("{PLACEHOLDER:#x}"), expression))
    }
}

/// The block that the `s_getpc_b64` at `index` starts a far branch to, if it does.
fn far_branch_target(code: &Code, index: usize) -> Option<u32> {
    let next = code.insts[index + 1..]
        .iter()
        .find(|placed| placed.link != Link::None || placed.inst.op == Op::s_getpc_b64)?;
    match next.link {
        Link::Branch(block) if next.inst.op == Op::s_setpc_b64 => Some(block),
        _ => None,
    }
}
