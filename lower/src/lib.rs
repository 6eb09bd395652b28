//! Lowering from Cranelift IR to wavelift's machine IR.

mod error;
mod intrinsics;
mod program;
mod select;
mod translate;

pub use error::Error;
pub use intrinsics::{intrinsic_names, intrinsic_reference};
pub use program::{
    Analysis, AnalysisOptions, Argument, Data, Definition, Function, FunctionAttributes,
    HIDDEN_ARGUMENT_BYTES, Import, Item, KernelAttributes, KernelLayout, Lds, MAX_WORKGROUP_SIZE,
    Program, Settings, is_reserved,
};
pub use select::{SelectError, Selector};
pub use translate::{TranslateContext, refusal, translate};
