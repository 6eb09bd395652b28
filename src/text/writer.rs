//! Prints a module as annotated CLIF.

use std::fmt;

use cranelift_codegen::ir::entities::AnyEntity;
use cranelift_codegen::ir::{Block, Function, Inst, InstructionData, Value};
use cranelift_codegen::write::{FuncWriter, PlainWriter, decorate_function};
use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_lower::Definition;

use super::annotation::Annotation;
use crate::Module;

/// Writes text that [`Module::parse`] reads back, and that compiles to the same bytes.
impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for item in self.program.items().values() {
            match &item.definition {
                Definition::Undefined => continue,
                Definition::Lds(lds) => writeln!(f, "{}", Annotation::Lds(&item.name, *lds))?,
                Definition::Data(data) => {
                    writeln!(f, "{}", Annotation::Data(&item.name, data.clone()))?
                }
                Definition::Function(function) => {
                    let mut text = String::new();
                    decorate_function(&mut WideConstants, &mut text, &function.clif)?;
                    let (signature, body) = text.split_once('\n').ok_or(fmt::Error)?;
                    writeln!(f, "{signature}")?;
                    let kernel = function.attributes.kernel.clone().map(Annotation::Kernel);
                    for annotation in kernel
                        .into_iter()
                        .chain(function.attributes.noinline.then_some(Annotation::NoInline))
                    {
                        writeln!(f, "    {annotation}")?;
                    }
                    f.write_str(body)?;
                }
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

/// The widest constant that Cranelift's reader takes in the hexadecimal form that its printer uses.
const HEXADECIMAL_BYTES: usize = 16;

/// Cranelift's printer, except that a wider constant is a list of `i64` lanes, cast to its type.
struct WideConstants;

impl FuncWriter for WideConstants {
    fn write_block_header(
        &mut self,
        w: &mut dyn fmt::Write,
        func: &Function,
        block: Block,
        indent: usize,
    ) -> fmt::Result {
        PlainWriter.write_block_header(w, func, block, indent)
    }

    fn write_entity_definition(
        &mut self,
        w: &mut dyn fmt::Write,
        func: &Function,
        entity: AnyEntity,
        value: &dyn fmt::Display,
    ) -> fmt::Result {
        match entity {
            AnyEntity::Constant(handle)
                if func.dfg.constants.get(handle).len() > HEXADECIMAL_BYTES =>
            {
                Ok(())
            }
            _ => self.super_entity_definition(w, func, entity, value),
        }
    }

    fn write_instruction(
        &mut self,
        w: &mut dyn fmt::Write,
        func: &Function,
        aliases: &SecondaryMap<Value, Vec<Value>>,
        inst: Inst,
        indent: usize,
    ) -> fmt::Result {
        let bytes = match func.dfg.insts[inst] {
            InstructionData::UnaryConst { constant_handle, .. } => {
                func.dfg.constants.get(constant_handle).as_slice()
            }
            _ => &[],
        };
        if bytes.len() <= HEXADECIMAL_BYTES {
            return PlainWriter.write_instruction(w, func, aliases, inst, indent);
        }
        let lanes: Vec<_> =
            bytes.as_chunks().0.iter().map(|&lane| i64::from_le_bytes(lane).to_string()).collect();
        let (result, list) =
            (func.dfg.first_result(inst), Value::new(func.dfg.num_values() + inst.index()));
        writeln!(w, "{:indent$}{list} = vconst.i64x{} [{}]", "", lanes.len(), lanes.join(" "))?;
        writeln!(
            w,
            "{:indent$}{result} = bitcast.{} little {list}",
            "",
            func.dfg.value_type(result)
        )?;
        // The lines after the plain form's first are the result's aliases.
        let mut plain = String::new();
        PlainWriter.write_instruction(&mut plain, func, aliases, inst, indent)?;
        w.write_str(plain.split_once('\n').ok_or(fmt::Error)?.1)
    }
}
