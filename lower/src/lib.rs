//! Lowering from Cranelift IR to wavelift's machine IR.

mod error;
mod intrinsics;
mod program;
mod select;
mod translate;

pub use error::Error;
pub use intrinsics::{intrinsic_names, intrinsic_reference};
pub use program::{
    Analysis, AnalysisOptions, Argument, Data, Definition, Function, FunctionAttributes, Import,
    Item, KernelAttributes, KernelLayout, Lds, Program, Settings, is_reserved,
};
pub use select::{SelectError, Selector};
pub use translate::{TranslateContext, refusal, translate};
