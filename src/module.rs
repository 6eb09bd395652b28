//! A set of functions and data that are compiled together.

use std::collections::HashMap;
use std::sync::Arc;

use cranelift_codegen::ir::{
    self, ExtFuncData, ExternalName, GlobalValueData, Signature, UserFuncName,
};
use cranelift_codegen::isa::CallConv;
use wavelift_lower::{self as lower, Program};
use wavelift_mir::Symbol;

use crate::limits::{MAX_BLOCKS, MAX_DATA_ALIGN, MAX_DATA_BYTES, MAX_INSTRUCTIONS};
use crate::text::Source;
use crate::{Data, Error, ErrorKind, FunctionAttributes, KernelAttributes, Lds, Location};

/// A function of a [`Module`]. It means nothing to any other module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FuncId(pub(crate) Symbol);

/// A constant, global variable or LDS variable of a [`Module`]. It means nothing to any other module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DataId(pub(crate) Symbol);

/// Kernels, the device functions that they call, and their data.
///
/// A module belongs to no target. As with `cranelift-module`, each name is first declared, which
/// lets functions refer to it, and then defined. It prints as annotated CLIF.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub(crate) program: Program,
    /// What each name was declared as: a function with its signature, or data.
    declarations: HashMap<Symbol, Option<Signature>>,
    instructions: usize,
    pub(crate) source: Option<Arc<Source>>,
}

impl Module {
    /// An empty module.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty signature, with a calling convention that suits any function but one that makes
    /// tail calls.
    pub fn make_signature(&self) -> Signature {
        Signature::new(CallConv::Fast)
    }

    /// Declares a kernel, a device function or an intrinsic. A name is made of ASCII letters,
    /// digits and `_`. Declaring it again with the same signature gives the same function. Only an
    /// intrinsic can be declared with several signatures.
    pub fn declare_function(&mut self, name: &str, signature: &Signature) -> Result<FuncId, Error> {
        self.declare(name, Some(signature.clone())).map(FuncId)
    }

    /// Declares a constant, a global variable or an LDS variable.
    pub fn declare_data(&mut self, name: &str) -> Result<DataId, Error> {
        self.declare(name, None).map(DataId)
    }

    fn declare(&mut self, name: &str, signature: Option<Signature>) -> Result<Symbol, Error> {
        if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        {
            let message = format!("{name:?} is not a name: use ASCII letters, digits and `_`");
            return Err(Error::new(ErrorKind::Invalid, message));
        } else if name.parse::<ir::LibCall>().is_ok() {
            return Err(Error::new(
                ErrorKind::Invalid,
                format!("`{name}` is the name of a Cranelift libcall"),
            ));
        }
        // Each overload of an intrinsic is a symbol of its own: the name, then the signature.
        let symbol = match &signature {
            Some(signature) if lower::is_reserved(name) => {
                self.program.declare(&format!("{name}{signature}"))
            }
            _ => self.program.declare(name),
        };
        self.declare_symbol(symbol, signature).map(|()| symbol)
    }

    pub(crate) fn declare_symbol(
        &mut self,
        symbol: Symbol,
        signature: Option<Signature>,
    ) -> Result<(), Error> {
        let message = match self.declarations.entry(symbol).or_insert_with(|| signature.clone()) {
            earlier if *earlier == signature => return Ok(()),
            Some(earlier) => format!("the name is already declared as a function {earlier}"),
            None => "the name is already declared as data".to_owned(),
        };
        Err(self.error_in(ErrorKind::Invalid, symbol, message))
    }

    /// Lets `function` call `callee`, or take its address.
    ///
    /// # Panics
    ///
    /// If `callee` is of another module.
    pub fn declare_func_in_func(&self, callee: FuncId, function: &mut ir::Function) -> ir::FuncRef {
        let declared = self.declarations.get(&callee.0).cloned().flatten();
        let signature =
            function.import_signature(declared.expect("the function is of this module"));
        let name = ExternalName::testcase(self.name_of(callee.0));
        function.import_function(ExtFuncData {
            name,
            signature,
            colocated: false,
            patchable: false,
        })
    }

    /// Lets `function` take the address of `data` with `symbol_value`: as `i32` for LDS, and as
    /// `i64` otherwise.
    pub fn declare_data_in_func(
        &self,
        data: DataId,
        function: &mut ir::Function,
    ) -> ir::GlobalValue {
        let name = ExternalName::testcase(self.name_of(data.0));
        function.create_global_value(GlobalValueData::Symbol {
            name,
            offset: 0.into(),
            colocated: false,
            tls: false,
        })
    }

    /// Defines a kernel.
    pub fn define_kernel(
        &mut self,
        id: FuncId,
        function: ir::Function,
        attributes: KernelAttributes,
    ) -> Result<(), Error> {
        self.define_function_with(
            id,
            function,
            FunctionAttributes { kernel: Some(attributes), ..FunctionAttributes::default() },
        )
    }

    /// Defines a device function.
    pub fn define_function(&mut self, id: FuncId, function: ir::Function) -> Result<(), Error> {
        self.define_function_with(id, function, FunctionAttributes::default())
    }

    /// Defines a kernel or a device function. Cranelift's verifier sees it when it is compiled.
    pub fn define_function_with(
        &mut self,
        id: FuncId,
        mut function: ir::Function,
        attributes: FunctionAttributes,
    ) -> Result<(), Error> {
        self.declare_symbol(id.0, Some(function.signature.clone()))?;
        let (instructions, blocks) = (function.dfg.num_insts(), function.dfg.num_blocks());
        for (count, limit, what) in
            [(instructions, MAX_INSTRUCTIONS, "instructions"), (blocks, MAX_BLOCKS, "blocks")]
        {
            if count > limit {
                return Err(self.error_in(
                    ErrorKind::Limit,
                    id.0,
                    format!("the function has {count} {what}; the limit is {limit}"),
                ));
            }
        }
        // A numbered name in CLIF text, such as `u0:1`, is the only kind that has a colon.
        if !self.name_of(id.0).contains(':') {
            function.name = UserFuncName::testcase(self.name_of(id.0));
        }
        self.program
            .define_function(id.0, function, attributes)
            .map_err(|error| self.lowering_error(error))?;
        self.instructions += instructions;
        Ok(())
    }

    /// Defines a constant or a global variable.
    pub fn define_data(&mut self, id: DataId, data: Data) -> Result<(), Error> {
        for (amount, limit, what) in
            [(data.size, MAX_DATA_BYTES, "size"), (data.align.into(), MAX_DATA_ALIGN, "alignment")]
        {
            if amount > limit {
                return Err(self.error_in(
                    ErrorKind::Limit,
                    id.0,
                    format!("the {what} is {amount} bytes; the limit is {limit}"),
                ));
            }
        }
        self.program.define_data(id.0, data).map_err(|error| self.lowering_error(error))
    }

    /// Defines a variable in workgroup memory.
    pub fn define_lds(&mut self, id: DataId, lds: Lds) -> Result<(), Error> {
        self.program.define_lds(id.0, lds).map_err(|error| self.lowering_error(error))
    }

    /// The function that has been declared with this name.
    pub fn get_function(&self, name: &str) -> Option<FuncId> {
        self.program
            .symbol(name)
            .filter(|symbol| matches!(self.declarations.get(symbol), Some(Some(_))))
            .map(FuncId)
    }

    /// The data that has been declared with this name.
    pub fn get_data(&self, name: &str) -> Option<DataId> {
        self.program
            .symbol(name)
            .filter(|symbol| matches!(self.declarations.get(symbol), Some(None)))
            .map(DataId)
    }

    /// A function's name.
    pub fn function_name(&self, id: FuncId) -> &str {
        self.name_of(id.0)
    }

    /// The functions that are defined, in the order of their definitions.
    pub fn functions(&self) -> impl Iterator<Item = (FuncId, &ir::Function, &FunctionAttributes)> {
        self.program
            .functions()
            .map(|(symbol, function)| (FuncId(symbol), &function.clif, &function.attributes))
    }

    /// The number of CLIF instructions in all the functions.
    pub fn instruction_count(&self) -> usize {
        self.instructions
    }

    /// The text that the module was parsed from.
    pub fn source_text(&self) -> Option<&str> {
        Some(&self.source.as_ref()?.text)
    }

    /// The line of the parsed text that holds an instruction, or else starts the function. In a
    /// module that was built, an instruction's `SourceLoc` is its line.
    pub fn line(&self, function: FuncId, inst: Option<ir::Inst>) -> Option<u32> {
        match &self.source {
            Some(source) => source.line(function.0, inst),
            None => Some(self.program.function(function.0)?.clif.srcloc(inst?))
                .filter(|loc| !loc.is_default())
                .map(|loc| loc.bits()),
        }
    }

    /// Says that `copy` came from the same text as `original`.
    #[cfg(feature = "filetests")]
    pub(crate) fn share_lines(&mut self, original: FuncId, copy: FuncId) {
        if let Some(source) = &mut self.source {
            let lines = &mut Arc::make_mut(source).lines;
            lines[copy.0] = lines[original.0].clone();
        }
    }

    pub(crate) fn file_name(&self) -> Option<&str> {
        Some(&self.source.as_ref()?.file_name)
    }

    pub(crate) fn name_of(&self, symbol: Symbol) -> &str {
        let declared = &self.program.items()[symbol].name;
        declared.split_once('(').map_or(declared, |(name, _)| name)
    }

    pub(crate) fn instruction_text(&self, function: Symbol, inst: ir::Inst) -> Option<String> {
        let dfg = &self.program.function(function)?.clif.dfg;
        let text = crate::error::catch_panic(|| dfg.display_inst(inst).to_string()).ok()?;
        // Cranelift appends a comment that lists the constant operands.
        Some(text.split(';').next()?.trim_end().to_owned())
    }

    fn location(&self, line: impl FnOnce(&Source) -> Option<u32>) -> Option<Location> {
        self.source
            .as_deref()
            .map(|source| Location::new(&source.file_name, &source.text, line(source)))
    }

    /// An error about the whole module.
    pub(crate) fn error(&self, kind: ErrorKind, message: impl Into<String>) -> Error {
        Error::new(kind, message).at(self.location(|_| None))
    }

    /// An error about a function or data.
    pub(crate) fn error_in(&self, kind: ErrorKind, symbol: Symbol, message: String) -> Error {
        self.error_at(kind, FuncId(symbol), None, message)
    }

    /// An error about an instruction.
    pub(crate) fn error_at(
        &self,
        kind: ErrorKind,
        FuncId(symbol): FuncId,
        inst: Option<ir::Inst>,
        message: String,
    ) -> Error {
        let instruction = inst.and_then(|inst| self.instruction_text(symbol, inst));
        Error::new(kind, message)
            .within(self.name_of(symbol), instruction)
            .at(self.location(|source| source.line(symbol, inst)))
    }

    pub(crate) fn lowering_error(&self, error: lower::Error) -> Error {
        self.error_at(
            if error.past_limit { ErrorKind::Limit } else { ErrorKind::Invalid },
            FuncId(error.symbol),
            error.instruction,
            error.cause,
        )
    }
}
