//! Declares, builds and defines a function in one call.

use std::ops::{Deref, DerefMut};

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{AbiParam, Function, InstBuilder, Type, UserFuncName, Value, types};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use wavelift_lower::Definition;

use crate::{Data, DataId, Error, FuncId, FunctionAttributes, KernelAttributes, Lds, Module};

/// A function's parameter types. An array gives an array of values, which a pattern can name, and a
/// slice gives a vector.
pub trait Parameters: AsRef<[Type]> {
    /// One value for each type.
    type Values: for<'a> TryFrom<&'a [Value]>;
}

impl<const N: usize> Parameters for [Type; N] {
    type Values = [Value; N];
}

impl Parameters for &[Type] {
    type Values = Vec<Value>;
}

/// A `FunctionBuilder` that knows its module.
pub struct Body<'a> {
    builder: FunctionBuilder<'a>,
    module: &'a Module,
}

impl Module {
    /// Declares and defines a kernel. `build` starts in the entry block, with the parameters. It
    /// need not seal any block, nor end the last one with `return`.
    pub fn build_kernel<P: Parameters>(
        &mut self,
        name: &str,
        params: P,
        attributes: KernelAttributes,
        build: impl FnOnce(&mut Body, P::Values),
    ) -> Result<FuncId, Error> {
        let attributes =
            FunctionAttributes { kernel: Some(attributes), ..FunctionAttributes::default() };
        self.build_function(name, params, &[], attributes, build)
    }

    /// Declares and defines a device function, as [`build_kernel`](Self::build_kernel) does. One
    /// that has results must return them itself.
    pub fn build_function<P: Parameters>(
        &mut self,
        name: &str,
        params: P,
        results: &[Type],
        attributes: FunctionAttributes,
        build: impl FnOnce(&mut Body, P::Values),
    ) -> Result<FuncId, Error> {
        let mut signature = self.make_signature();
        [signature.params, signature.returns] = [params.as_ref(), results]
            .map(|types| types.iter().copied().map(AbiParam::new).collect());
        let id = self.declare_function(name, &signature)?;

        let mut function = Function::with_name_signature(UserFuncName::default(), signature);
        let mut context = FunctionBuilderContext::new();
        let mut body =
            Body { builder: FunctionBuilder::new(&mut function, &mut context), module: self };
        let entry = body.create_block();
        body.append_block_params_for_function_params(entry);
        body.switch_to_block(entry);
        body.seal_block(entry);
        let Ok(values) = body.block_params(entry).try_into() else {
            unreachable!("the entry block has a parameter for each type")
        };
        build(&mut body, values);
        if results.is_empty() && body.is_open() {
            body.ins().return_(&[]);
        }
        // `finalize` would panic at an unfinished block, which the verifier reports as an error.
        body.seal_all_blocks();
        self.define_function_with(id, function, attributes)?;
        Ok(id)
    }

    /// Declares and defines a variable in workgroup memory.
    pub fn add_lds(&mut self, name: &str, lds: Lds) -> Result<DataId, Error> {
        let id = self.declare_data(name)?;
        self.define_lds(id, lds).map(|()| id)
    }

    /// Declares and defines a constant or a global variable.
    pub fn add_data(&mut self, name: &str, data: Data) -> Result<DataId, Error> {
        let id = self.declare_data(name)?;
        self.define_data(id, data).map(|()| id)
    }
}

impl<'a> Body<'a> {
    /// The module, in which this function is already declared.
    pub fn module(&self) -> &'a Module {
        self.module
    }

    /// The address of data: an `i32` if it has been defined as LDS, and otherwise an `i64`.
    pub fn address_of(&mut self, data: DataId) -> Value {
        let ty = match self.module.program.items()[data.0].definition {
            Definition::Lds(_) => types::I32,
            _ => types::I64,
        };
        let symbol = self.module.declare_data_in_func(data, self.builder.func);
        self.ins().symbol_value(ty, symbol)
    }

    /// Calls a function of the module, and gives its results.
    pub fn call(&mut self, callee: FuncId, arguments: &[Value]) -> &[Value] {
        let callee = self.module.declare_func_in_func(callee, self.builder.func);
        let call = self.ins().call(callee, arguments);
        self.inst_results(call)
    }

    /// Builds code that runs only where `condition` is not zero. Variables carry values out of it.
    pub fn if_then(&mut self, condition: Value, then: impl FnOnce(&mut Self)) {
        let (taken, after) = (self.create_block(), self.create_block());
        self.ins().brif(condition, taken, &[], after, &[]);
        self.switch_to_block(taken);
        self.seal_block(taken);
        then(self);
        if self.is_open() {
            self.ins().jump(after, &[]);
        }
        self.switch_to_block(after);
        self.seal_block(after);
    }

    /// Builds `for (i = start; i < end; i += step)`, over unsigned integers of one type. Variables
    /// carry values around and out of it.
    pub fn for_range(
        &mut self,
        start: Value,
        end: Value,
        step: Value,
        each: impl FnOnce(&mut Self, Value),
    ) {
        let (turn, after) = (self.create_block(), self.create_block());
        let ty = self.func.dfg.value_type(start);
        let index = self.append_block_param(turn, ty);
        let any = self.ins().icmp(IntCC::UnsignedLessThan, start, end);
        self.ins().brif(any, turn, &[start.into()], after, &[]);
        self.switch_to_block(turn);
        each(self, index);
        if self.is_open() {
            let next = self.ins().iadd(index, step);
            let more = self.ins().icmp(IntCC::UnsignedLessThan, next, end);
            self.ins().brif(more, turn, &[next.into()], after, &[]);
        }
        self.seal_block(turn);
        self.switch_to_block(after);
        self.seal_block(after);
    }

    /// Whether the current block still lacks its terminator.
    fn is_open(&self) -> bool {
        let last = self.current_block().and_then(|block| self.func.layout.last_inst(block));
        last.is_none_or(|inst| !self.func.dfg.insts[inst].opcode().is_terminator())
    }
}

impl<'a> Deref for Body<'a> {
    type Target = FunctionBuilder<'a>;

    fn deref(&self) -> &Self::Target {
        &self.builder
    }
}

impl DerefMut for Body<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}
