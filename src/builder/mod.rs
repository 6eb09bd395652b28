//! Building kernels with `cranelift-frontend`, without spelling a reserved name.
//!
//! [`Module::build_kernel`](crate::Module::build_kernel) sets a `FunctionBuilder` up and defines
//! what it builds. On that or any other `FunctionBuilder`, [`gpu()`](GpuBuilder::gpu) is to the
//! GPU's operations what `ins()` is to CLIF's instructions.
//!
//! ```
//! use wavelift::builder::prelude::*;
//!
//! let mut module = Module::new();
//! module.build_kernel("exponentials", [I64], KernelAttributes::default(), |b, [values]| {
//!     let index = b.gpu().global_id(Axis::X);
//!     let x = b.gpu().load_element(F32, values, index);
//!     let y = b.gpu().exp(x);
//!     b.gpu().store_element(y, values, index);
//! })?;
//! # Ok::<(), wavelift::Error>(())
//! ```

/// An enum whose variants each stand for a part of an intrinsic's name.
macro_rules! named {
    ($(#[$doc:meta])+ pub enum $enum:ident { $($(#[$each:meta])+ $variant:ident = $name:literal,)+ }) => {
        $(#[$doc])+
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $enum {
            $($(#[$each])+ $variant,)+
        }

        impl $enum {
            /// Every variant.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }
    };
}

mod body;
mod collective;
mod geometry;
mod math;
mod matrix;
mod memory;

use cranelift_codegen::ir::{
    AbiParam, ExtFuncData, ExternalName, FuncRef, Inst, InstBuilder, Signature, Type, Value, types,
};
use cranelift_codegen::isa::{CallConv, TargetFrontendConfig};
use cranelift_frontend::FunctionBuilder;
use target_lexicon::PointerWidth;

pub use body::{Body, Parameters};
pub use collective::Reduction;
pub use geometry::Axis;
pub use matrix::{Element, Product};
pub use memory::{Atomic, Order, Scope};

use crate::Target;

/// What most code that builds kernels needs, Cranelift's names included.
pub mod prelude {
    pub use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
    pub use cranelift_codegen::ir::types::{self, F16, F32, F64, I8, I16, I32, I64};
    pub use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Type, Value};

    pub use super::{
        Atomic, Axis, Body, Element, FrontendConfig, GpuBuilder, Order, Product, Reduction, Scope,
    };
    pub use crate::{Data, FunctionAttributes, KernelAttributes, Lds, Module};
}

const FRONTEND_CONFIG: TargetFrontendConfig = TargetFrontendConfig {
    default_call_conv: CallConv::Fast,
    pointer_width: PointerWidth::U64,
    page_size_align_log2: 12,
};

/// Supplies what `FunctionBuilder::finalize` and `call_memcpy` ask for.
pub trait FrontendConfig {
    /// The same for every processor: 64-bit pointers.
    fn frontend_config(&self) -> TargetFrontendConfig {
        FRONTEND_CONFIG
    }
}

impl FrontendConfig for Target {}
impl FrontendConfig for crate::Module {}

/// Adds the GPU's operations to a `FunctionBuilder`.
pub trait GpuBuilder<'f> {
    /// Appends an operation to the current block.
    fn gpu(&mut self) -> Gpu<'_, 'f>;
}

impl<'f> GpuBuilder<'f> for FunctionBuilder<'f> {
    fn gpu(&mut self) -> Gpu<'_, 'f> {
        Gpu { builder: self }
    }
}

/// The GPU's operations. Each method calls one intrinsic, at the types of its operands.
///
/// Building never fails. A type that an operation does not take, or an operation that the target
/// lacks, is an error when the module is compiled.
pub struct Gpu<'b, 'f> {
    builder: &'b mut FunctionBuilder<'f>,
}

impl Gpu<'_, '_> {
    /// Calls LLVM's `llvm.amdgcn.NAME`, for the instructions that have no method of their own.
    pub fn amdgcn(&mut self, name: &str, operands: &[Value], results: &[Type]) -> Vec<Value> {
        let name = format!("amdgcn_{}", name.replace('.', "_"));
        let call = self.call(&name, operands, results);
        self.builder.inst_results(call).to_vec()
    }

    fn call(&mut self, name: &str, operands: &[Value], results: &[Type]) -> Inst {
        let mut signature = Signature::new(FRONTEND_CONFIG.default_call_conv);
        let params = operands.iter().map(|&operand| self.type_of(operand));
        signature.params = params.map(AbiParam::new).collect();
        signature.returns = results.iter().copied().map(AbiParam::new).collect();
        let callee = self.import(ExternalName::testcase(name), signature);
        self.builder.ins().call(callee, operands)
    }

    /// Calls an intrinsic that has one result.
    fn value(&mut self, name: &str, operands: &[Value], result: Type) -> Value {
        let call = self.call(name, operands, &[result]);
        self.builder.inst_results(call)[0]
    }

    /// Calls an intrinsic whose result has the type of its first operand.
    fn overloaded(&mut self, name: &str, operands: &[Value]) -> Value {
        self.value(name, operands, self.type_of(operands[0]))
    }

    fn import(&mut self, name: ExternalName, signature: Signature) -> FuncRef {
        /// A second import does no harm, so a short search keeps each call's cost constant.
        const LOOK_BACK: usize = 32;
        let dfg = &self.builder.func.dfg;
        let mut recent = dfg.ext_funcs.iter().rev().take(LOOK_BACK);
        let same =
            |data: &ExtFuncData| data.name == name && dfg.signatures[data.signature] == signature;
        if let Some((callee, _)) = recent.find(|(_, data)| same(data)) {
            return callee;
        }
        let signature = self.builder.import_signature(signature);
        self.builder.import_function(ExtFuncData {
            name,
            signature,
            colocated: false,
            patchable: false,
        })
    }

    fn type_of(&self, value: Value) -> Type {
        self.builder.func.dfg.value_type(value)
    }

    fn immediate(&mut self, value: u32) -> Value {
        self.builder.ins().iconst(types::I32, i64::from(value))
    }

    fn flag(&mut self, value: bool) -> Value {
        self.builder.ins().iconst(types::I8, i64::from(value))
    }
}
