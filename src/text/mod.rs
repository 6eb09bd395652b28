//! Annotated CLIF: the text form of a [`Module`](crate::Module).

mod annotation;
mod reader;
mod writer;

use cranelift_codegen::entity::{EntityRef, SecondaryMap};
use cranelift_codegen::ir::Inst;
use wavelift_mir::Symbol;

#[cfg(feature = "filetests")]
pub(crate) use reader::header_lines;

/// The text that a module was parsed from, and where everything is in it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Source {
    pub file_name: String,
    pub text: String,
    /// The line of each definition, and of each of a function's instructions; 0 for none.
    pub lines: SecondaryMap<Symbol, (u32, Vec<u32>)>,
}

impl Source {
    pub fn line(&self, symbol: Symbol, inst: Option<Inst>) -> Option<u32> {
        let (definition, insts) = &self.lines[symbol];
        let own = inst.and_then(|inst| insts.get(inst.index()));
        own.into_iter().chain([definition]).copied().find(|&line| line != 0)
    }
}
