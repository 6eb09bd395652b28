//! A module's functions and data, and what must be known of all of them to compile any one.

mod analysis;
mod attributes;
mod body;
mod builtin_tail_calls;
mod call_graph;
mod graph;
mod inline;
mod kernarg;
mod lds;
mod origin;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use cranelift_codegen::ir;
use cranelift_entity::PrimaryMap;
use wavelift_mir::{SourceLoc, Symbol};

pub use analysis::{Analysis, AnalysisOptions, Import, KernelLayout};
pub use attributes::{FunctionAttributes, KernelAttributes, Settings};
pub(crate) use body::{Body, Called, IntrinsicFacts, Reference};
pub use kernarg::Argument;
pub(crate) use origin::Kind;

use crate::Error;

/// Functions and data, by name.
#[derive(Clone, Debug, Default)]
pub struct Program {
    items: PrimaryMap<Symbol, Item>,
    by_name: HashMap<String, Symbol>,
    /// The functions in order of definition, each with its first instruction's source location.
    functions: Vec<(u32, Symbol)>,
    next_loc: u32,
}

/// A name and what it stands for.
#[derive(Clone, Debug)]
pub struct Item {
    /// The name, without `%`.
    pub name: String,
    /// What it stands for.
    pub definition: Definition,
}

/// What a name stands for.
#[derive(Clone, Debug)]
pub enum Definition {
    /// An intrinsic, or something that another object must define.
    Undefined,
    /// A kernel or a device function.
    Function(Box<Function>),
    /// Workgroup memory.
    Lds(Lds),
    /// Device memory.
    Data(Data),
}

/// A function's definition.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its code.
    pub clif: ir::Function,
    /// What CLIF cannot say about it.
    pub attributes: FunctionAttributes,
    /// What each `FuncRef` names, unless it is a libcall.
    callees: Vec<Option<Symbol>>,
    /// What each `GlobalValue` names, if it is a symbol.
    symbols: Vec<Option<Symbol>>,
    first_loc: u32,
}

/// A variable in workgroup memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lds {
    /// Its size in bytes, unless the launch gives it.
    pub size: Option<u32>,
    /// Its alignment, a power of two.
    pub align: u32,
}

/// A constant or variable in device memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Data {
    /// Whether it is a variable.
    pub writable: bool,
    /// Its size in bytes.
    pub size: u64,
    /// Its alignment, a power of two.
    pub align: u32,
    /// Its first bytes. The rest are zero.
    pub bytes: Vec<u8>,
}

/// Whether a name is kept for intrinsics.
pub fn is_reserved(name: &str) -> bool {
    name.starts_with("gpu_") || name.starts_with("amdgcn_")
}

impl Program {
    /// The symbol of a name (without `%`), which is made if it is new.
    pub fn declare(&mut self, name: &str) -> Symbol {
        self.symbol(name).unwrap_or_else(|| {
            let symbol =
                self.items.push(Item { name: name.into(), definition: Definition::Undefined });
            self.by_name.insert(name.into(), symbol);
            symbol
        })
    }

    /// The symbol of a function's own name. A numbered one, such as `u0:1`, is known by that spelling.
    pub fn declare_function_name(&mut self, name: &ir::UserFuncName) -> Symbol {
        match name {
            ir::UserFuncName::User(name) => self.declare(&name.to_string()),
            ir::UserFuncName::Testcase(name) => self.declare(&String::from_utf8_lossy(name.raw())),
        }
    }

    fn declare_external(&mut self, clif: &ir::Function, name: &ir::ExternalName) -> Option<Symbol> {
        match name {
            ir::ExternalName::User(reference) => {
                let name = clif.params.user_named_funcs().get(*reference)?;
                Some(self.declare(&name.to_string()))
            }
            ir::ExternalName::TestCase(name) => {
                Some(self.declare(&String::from_utf8_lossy(name.raw())))
            }
            ir::ExternalName::LibCall(_) | ir::ExternalName::KnownSymbol(_) => None,
        }
    }

    /// Defines a function, and declares every name that it mentions. Cranelift's verifier must
    /// accept it before the program is analysed.
    pub fn define_function(
        &mut self,
        symbol: Symbol,
        mut clif: ir::Function,
        attributes: FunctionAttributes,
    ) -> Result<(), Error> {
        if let Some(kernel) = &attributes.kernel {
            kernel.check(&clif.signature).map_err(|cause| self.error_in(symbol, cause))?;
        }
        let callees: Vec<_> =
            clif.dfg.ext_funcs.values().map(|f| self.declare_external(&clif, &f.name)).collect();
        builtin_tail_calls::split(&mut clif, |callee| {
            callees[callee.as_u32() as usize]
                .is_none_or(|symbol| is_reserved(&self.items[symbol].name))
        });
        let first_loc = self.next_loc;
        let next_loc = first_loc
            .checked_add(clif.dfg.num_insts() as u32)
            .ok_or_else(|| self.error_in(symbol, "a module holds at most 2^32 instructions"))?;
        let symbols = (clif.global_values.values())
            .map(|global| match global {
                ir::GlobalValueData::Symbol { name, .. } => self.declare_external(&clif, name),
                _ => None,
            })
            .collect();
        let function = Function { clif, attributes, callees, symbols, first_loc };
        self.define(symbol, 1, Definition::Function(Box::new(function)))?;
        self.functions.push((first_loc, symbol));
        self.next_loc = next_loc;
        Ok(())
    }

    /// Defines a variable in workgroup memory.
    pub fn define_lds(&mut self, symbol: Symbol, lds: Lds) -> Result<(), Error> {
        self.define(symbol, lds.align, Definition::Lds(lds))
    }

    /// Defines a constant or variable in device memory.
    pub fn define_data(&mut self, symbol: Symbol, data: Data) -> Result<(), Error> {
        if data.bytes.len() as u64 > data.size {
            let cause = format!("{} bytes do not fit in a size of {}", data.bytes.len(), data.size);
            return Err(self.error_in(symbol, cause));
        }
        self.define(symbol, data.align, Definition::Data(data))
    }

    fn define(&mut self, symbol: Symbol, align: u32, definition: Definition) -> Result<(), Error> {
        let item = &mut self.items[symbol];
        let cause = if is_reserved(&item.name) {
            "names that start with `gpu_` or `amdgcn_` are kept for intrinsics".into()
        } else if !matches!(item.definition, Definition::Undefined) {
            "the name is defined twice".into()
        } else if !align.is_power_of_two() {
            format!("the alignment {align} is not a power of two")
        } else {
            item.definition = definition;
            return Ok(());
        };
        Err(self.error_in(symbol, cause))
    }

    /// The symbol of a name that has been declared.
    pub fn symbol(&self, name: &str) -> Option<Symbol> {
        self.by_name.get(name).copied()
    }

    /// Every name, in the order of first mention.
    pub fn items(&self) -> &PrimaryMap<Symbol, Item> {
        &self.items
    }

    /// The functions, in the order of their definitions.
    pub fn functions(&self) -> impl Iterator<Item = (Symbol, &Function)> {
        self.functions.iter().filter_map(|&(_, symbol)| Some((symbol, self.function(symbol)?)))
    }

    /// The function that a symbol stands for, if it is one that is defined.
    pub fn function(&self, symbol: Symbol) -> Option<&Function> {
        match &self.items[symbol].definition {
            Definition::Function(function) => Some(function),
            _ => None,
        }
    }

    /// The instruction, as it was written, that a source location stands for.
    pub fn locate(&self, loc: SourceLoc) -> Option<(Symbol, ir::Inst)> {
        let after = self.functions.partition_point(|&(first, _)| first <= loc.0);
        let &(first, symbol) = self.functions[..after].last()?;
        (loc.0 < self.next_loc).then(|| (symbol, ir::Inst::from_u32(loc.0 - first)))
    }

    /// An error about a whole function or variable.
    pub(crate) fn error_in(&self, symbol: Symbol, cause: impl Into<String>) -> Error {
        Error { symbol, instruction: None, cause: cause.into(), past_limit: false }
    }

    /// An error about the instruction at `loc`, or about the function `within` if there is none.
    pub fn error_at(&self, within: Symbol, loc: SourceLoc, cause: impl Into<String>) -> Error {
        let Some((symbol, inst)) = self.locate(loc) else {
            return self.error_in(within, cause);
        };
        Error { instruction: Some(inst), ..self.error_in(symbol, cause) }
    }
}

/// Whether a kernel's parameter could be a pointer that the host passes.
fn is_pointer(param: &ir::AbiParam) -> bool {
    param.value_type == ir::types::I64 && struct_bytes(param).is_none()
}

/// The size of the structure that a parameter passes by value, if it does.
pub(crate) fn struct_bytes(param: &ir::AbiParam) -> Option<u32> {
    match param.purpose {
        ir::ArgumentPurpose::StructArgument(bytes) => Some(bytes),
        _ => None,
    }
}
