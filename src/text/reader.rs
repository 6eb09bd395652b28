//! Parses annotated CLIF.

use std::sync::Arc;

use cranelift_codegen::ir::{self, entities::AnyEntity};
use cranelift_reader::{Details, ParseOptions};
use wavelift_mir::Symbol;

use super::Source;
use super::annotation::Annotation;
use crate::error::catch_panic;
use crate::limits::MAX_ENTITY_NUMBER;
use crate::{Data, DataId, Error, ErrorKind, FuncId, FunctionAttributes, Lds, Location, Module};

/// The leading `test`, `set`, `target` and `feature` lines of a filetest, without their comments,
/// each with its number.
pub(crate) fn header_lines(text: &str) -> impl Iterator<Item = (u32, &str)> {
    let lines = (1..).zip(text.lines().map(code_of)).filter(|(_, code)| !code.is_empty());
    lines.take_while(|(_, code)| {
        matches!(code.split_whitespace().next(), Some("test" | "set" | "target" | "feature"))
    })
}

fn code_of(line: &str) -> &str {
    line.split(';').next().unwrap_or_default().trim()
}

/// Something that the text defines.
enum Definition<'a> {
    Function(Box<ir::Function>, FunctionAttributes),
    Lds(&'a str, Lds),
    Data(&'a str, Data),
}

struct Reader<'a> {
    text: &'a str,
    file_name: &'a str,
}

impl Module {
    /// Parses CLIF text with `; amdgpu:` annotations. Errors and line tables call it `file_name`.
    /// A filetest's header is ignored.
    pub fn parse(text: &str, file_name: &str) -> Result<Self, Error> {
        Reader { text: text.trim_start_matches('\u{feff}'), file_name }.module()
    }
}

impl<'a> Reader<'a> {
    fn place(&self, error: Error, line: u32) -> Error {
        error.at(Some(Location::new(
            self.file_name,
            self.text,
            Some(line).filter(|&line| line != 0),
        )))
    }

    fn error(&self, line: u32, message: impl Into<String>) -> Error {
        self.place(Error::new(ErrorKind::Syntax, message), line)
    }

    fn module(&self) -> Result<Module, Error> {
        let clif = self.plain_clif()?;
        let parsed = catch_panic(|| cranelift_reader::parse_test(&clif, ParseOptions::default()));
        let file = parsed
            .map_err(|panic| self.error(0, format!("Cranelift cannot read this text: {panic}")))?;
        let functions = file
            .map_err(|error| self.error(error.location.line_number as u32, error.message))?
            .functions;
        let mut definitions = self.definitions(functions)?;
        definitions.sort_by_key(|&(line, ..)| line);

        // Every name is declared first, so that symbols are numbered in the order of the text.
        let mut module = Module::new();
        let mut source = Source {
            file_name: self.file_name.to_owned(),
            text: self.text.to_owned(),
            ..Source::default()
        };
        let mut symbols = Vec::with_capacity(definitions.len());
        for (line, inst_lines, definition) in &mut definitions {
            let symbol = match definition {
                Definition::Function(function, _) => {
                    Ok(module.program.declare_function_name(&function.name))
                }
                Definition::Lds(name, _) | Definition::Data(name, _) => {
                    module.declare_data(name).map(|id| id.0)
                }
            };
            let symbol = symbol.map_err(|error| self.place(error, *line))?;
            if let first @ 1.. = source.lines[symbol].0 {
                return Err(self.error(
                    *line,
                    format!("%{} is already defined, on line {first}", module.name_of(symbol)),
                ));
            }
            source.lines[symbol] = (*line, std::mem::take(inst_lines));
            symbols.push(symbol);
        }
        module.source = Some(Arc::new(source));
        for ((.., definition), symbol) in definitions.into_iter().zip(symbols) {
            define(&mut module, symbol, definition)?;
        }
        Ok(module)
    }

    /// The text with neither header nor comments, line for line.
    fn plain_clif(&self) -> Result<String, Error> {
        let header_end = header_lines(self.text).last().map_or(0, |(number, _)| number);
        let mut clif = String::with_capacity(self.text.len() + 1);
        for (number, line) in (1..).zip(self.text.lines()) {
            if line.contains('\r') {
                return Err(self.error(number, "a carriage return is not at the end of a line; save the file with LF or CRLF line ends"));
            }
            let code = if number > header_end { code_of(line) } else { "" };
            if let Some(stray) = code.chars().find(|&c| !matches!(c, ' '..='~' | '\t')) {
                let message = format!(
                    "the character U+{:04X} is not allowed outside a comment",
                    u32::from(stray)
                );
                return Err(self.error(number, message));
            }
            if let Some(name) = oversized_entity(code) {
                let message =
                    format!("the number in `{name}` is over the limit of {MAX_ENTITY_NUMBER}");
                return Err(self.place(Error::new(ErrorKind::Limit, message), number));
            }
            clif.extend([code, "\n"]);
        }
        clif.pop();
        Ok(clif)
    }

    /// Each function and each data annotation, with its line and those of its instructions.
    fn definitions(
        &self,
        functions: Vec<(ir::Function, Details)>,
    ) -> Result<Vec<(u32, Vec<u32>, Definition<'a>)>, Error> {
        let starts: Vec<u32> =
            functions.iter().map(|(_, details)| details.location.line_number as u32).collect();
        let mut attributes = vec![FunctionAttributes::default(); functions.len()];
        let mut definitions = Vec::new();
        // The last line so far that ends in a closing brace.
        let mut closed = 0;
        for (number, line) in (1..).zip(self.text.lines()) {
            if let Some(annotation) = Annotation::in_line(line) {
                let last_started = starts.partition_point(|&start| start <= number).checked_sub(1);
                let inside = last_started
                    .filter(|&index| starts[index] > closed)
                    .map(|index| &mut attributes[index]);
                match (annotation.map_err(|message| self.error(number, message))?, inside) {
                    (Annotation::Lds(name, lds), _) => {
                        definitions.push((number, Vec::new(), Definition::Lds(name, lds)))
                    }
                    (Annotation::Data(name, data), _) => {
                        definitions.push((number, Vec::new(), Definition::Data(name, data)))
                    }
                    (_, None) => {
                        return Err(self.error(
                            number,
                            "this annotation belongs inside a function, after its `{`",
                        ));
                    }
                    (Annotation::NoInline, Some(function)) => function.noinline = true,
                    (Annotation::Kernel(kernel), Some(function)) => {
                        if function.kernel.replace(kernel).is_some() {
                            return Err(self.error(number, "the function is already a kernel; put all its attributes on one line"));
                        }
                    }
                }
            }
            if code_of(line).ends_with('}') {
                closed = number;
            }
        }
        for (((function, details), attributes), start) in
            functions.into_iter().zip(attributes).zip(starts)
        {
            let line = |inst| {
                details
                    .map
                    .location(AnyEntity::Inst(inst))
                    .map_or(0, |location| location.line_number as u32)
            };
            let inst_lines =
                (0..function.dfg.num_insts() as u32).map(ir::Inst::from_u32).map(line).collect();
            definitions.push((
                start,
                inst_lines,
                Definition::Function(Box::new(function), attributes),
            ));
        }
        Ok(definitions)
    }
}

fn define(module: &mut Module, symbol: Symbol, definition: Definition) -> Result<(), Error> {
    match definition {
        Definition::Function(function, attributes) => {
            module.define_function_with(FuncId(symbol), *function, attributes)
        }
        Definition::Lds(_, lds) => module.define_lds(DataId(symbol), lds),
        Definition::Data(_, data) => module.define_data(DataId(symbol), data),
    }
}

/// A name such as `v4000000000`, for which Cranelift would make every lower-numbered value too.
fn oversized_entity(code: &str) -> Option<&str> {
    const KINDS: [&str; 9] = ["v", "ss", "dss", "dt", "gv", "sig", "fn", "const", "region"];
    let words = code.split(|c: char| !(c.is_ascii_alphanumeric() || matches!(c, '_' | '%')));
    words.filter(|word| word.len() > MAX_ENTITY_NUMBER.ilog10() as usize + 1).find(|word| {
        let (kind, digits) =
            word.split_at(word.trim_end_matches(|c: char| c.is_ascii_digit()).len());
        KINDS.contains(&kind)
            && digits.parse().map_or(!digits.is_empty(), |number: u32| number > MAX_ENTITY_NUMBER)
    })
}
