//! Whole functions: how they start and end, and calls between them.

use cranelift_codegen::ir::Opcode::*;
use cranelift_codegen::ir::Type;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::*;

use super::memory::{Pointer, WINDOW, aligned, buffer};
use super::{Binding, Generator, Scope};
use crate::case::Buffer;
use crate::program::{Action, Call, Expr, Function, Kind, REGION, Symbol};

/// A device function's first parameters: a pointer, and how deep it may still recurse.
const FIXED_PARAMETERS: [Type; 2] = [I64, I32];
const DEPTH: u32 = 1;

/// The bytes of results that a work-item has room for.
const RESULT_BYTES: u32 = 256;

impl Generator<'_> {
    fn begin(&mut self, parameters: &[Type], fixed: usize, results: Vec<Type>) {
        self.function = Function { parameters: parameters.len(), results, ..Function::default() };
        self.scope = Scope { repeats: 1, ..Scope::default() };
        for (index, &ty) in parameters.iter().enumerate() {
            let binding = self.declare(ty);
            self.scope.bindings.extend((index >= fixed).then_some(binding));
        }
        self.scope.checksum = Some(self.define(Expr::constant(I32, 0)));
        if self.random.percent(self.style.memory * 2) {
            self.scope
                .pointers
                .push(Pointer::readonly(Kind::Symbol(Symbol::Table).of(I64, []), true));
        }
    }

    fn body(&mut self, statements: u32, pressure: u32) {
        if self.style.memory > 0 && (self.style.one_array || self.random.percent(35)) {
            self.private_memory();
        }
        for _ in 0..pressure {
            self.uniform = self.random.percent(self.style.uniform);
            let ty = self.any_type();
            let value = self.load(ty).unwrap_or_else(|| self.value(ty, 1));
            self.bind(value);
        }
        self.budget = statements;
        while self.budget > 0 {
            self.statement();
        }
        self.finish(true);
        self.program.functions.push(std::mem::take(&mut self.function));
    }

    pub fn device_functions(&mut self) {
        let (mut parameters, mut results) = (Vec::new(), Vec::new());
        for index in 0..self.random.weighted(&[(14, 0), (3, 1), (2, 2), (1, 3)]) {
            if index == 0 || self.random.percent(35) {
                let counts = [[1, 2, 3, 5, 36], [0, 1, 1, 2, 20]].map(|counts| {
                    let choices = if self.random.percent(15) { 5 } else { 4 };
                    self.random.pick(&counts[..choices])
                });
                let [more_parameters, more_results] =
                    counts.map(|count| (0..count).map(|_| self.any_type()).collect::<Vec<_>>());
                parameters = [&FIXED_PARAMETERS[..], &more_parameters].concat();
                results = [&[I32], &more_results[..]].concat();
            }
            self.uniform = self.random.percent(50);
            self.begin(&parameters, FIXED_PARAMETERS.len(), results.clone());
            self.function.noinline = self.random.percent(60);
            let address = Kind::Variable(0).of(I64, []);
            self.scope.pointers.push(Pointer { size: WINDOW, ..Pointer::owned(address, false) });
            if !self.style.cooperative && self.random.percent(25) {
                self.recursion();
            }
            let (statements, pressure) =
                (self.random.between(1, 7), self.random.pick(&[0, 0, self.style.pressure]));
            self.body(statements, pressure.min(40));
        }
    }

    /// Draws the kernel, and gives its scalar arguments. `classes` is where the inputs list those.
    pub fn kernel(&mut self, classes: u32) -> Vec<(Type, Vec<u8>)> {
        let count = self.random.between(1, 4);
        let types: Vec<_> =
            (0..count).map(|_| self.type_where(I32, |ty| ty.bytes() <= 16)).collect();
        self.uniform = true;
        self.begin(
            &[&[I64; Buffer::ALL.len()], &types[..]].concat(),
            Buffer::ALL.len(),
            Vec::new(),
        );
        self.program.result_bytes = RESULT_BYTES;

        let id = |name| Kind::Intrinsic(name).of(I32, []);
        let item = self.define(id("gpu_global_id_x")).read();
        let entry = self.indexed(buffer(Buffer::Inputs), item.clone(), 1);
        let class = Kind::Load(aligned(Uload8, classes)).of(I32, [entry]);
        let inputs = self.indexed(buffer(Buffer::Inputs), class.with(Iadd, 1), REGION);
        let inputs = self.share(inputs);
        let solitary = self.style.solitary;
        let (owner, local) = if solitary {
            (id("amdgcn_workgroup_id_x"), Expr::constant(I32, 0))
        } else {
            (item, id("amdgcn_workitem_id_x"))
        };
        let [memory, results] =
            [(Buffer::Memory, REGION), (Buffer::Results, RESULT_BYTES)].map(|(which, stride)| {
                let address = self.indexed(buffer(which), owner.clone(), stride);
                self.share(address)
            });
        self.scope.results = Some(results);

        self.uniform = false;
        for _ in 0..self.random.between(2, 4) {
            let ty = self.type_where(I32, |ty| ty.bytes() <= 16);
            let offset = self.random.below(REGION / ty.bytes()) * ty.bytes();
            self.bind(Kind::Load(aligned(Load, offset)).of(ty, [inputs.clone()]));
        }
        self.scope.pointers.extend([
            Pointer::readonly(inputs, false),
            Pointer::readonly(buffer(Buffer::Inputs), true),
            Pointer::owned(memory, solitary),
        ]);
        if self.style.memory > 0 && self.random.percent(45) {
            let tile = self.tile(local);
            self.fill(Pointer { size: WINDOW, ..Pointer::owned(tile, solitary) });
        }
        let statements = self.random.weighted(&[(2, 4), (6, 9), (8, 16), (5, 28), (1, 60)]);
        self.body(statements, self.style.pressure);
        types.into_iter().map(|ty| (ty, self.bytes(ty))).collect()
    }

    /// Makes the function's results depend on a value.
    pub fn absorb(&mut self, value: Expr) {
        let checksum = self.scope.checksum.expect("a function has begun");
        let words: Vec<_> = match value.ty.bytes() {
            size @ ..=4 => vec![
                value
                    .bitcast(Type::int_with_byte_size(size as u16).unwrap_or(I32))
                    .resize(I32, false),
            ],
            size => {
                let words =
                    self.share(value.bitcast(I32.by(size / 4).expect("it is a power of two")));
                (0..size / 4).map(|lane| Kind::Lane(lane as u8).of(I32, [words.clone()])).collect()
            }
        };
        let mix = |sum: Expr, word| sum.with(Imul, 3).binary(Iadd, word);
        self.assign(checksum, words.into_iter().fold(checksum.read(), mix));
    }

    /// Returns, having shown everything in scope or only the last few variables.
    pub fn finish(&mut self, everything: bool) {
        let skipped = if everything { 0 } else { self.scope.bindings.len().saturating_sub(2) };
        let mut shown: Vec<_> =
            self.scope.bindings[skipped..].iter().copied().map(Binding::read).collect();
        for pointer in
            self.scope.pointers.clone().into_iter().filter(|pointer| everything && pointer.writable)
        {
            let is_local = pointer.address.ty == I32 || pointer.size < REGION;
            for offset in
                (0..pointer.size).step_by(16).filter(|_| is_local && self.style.memory > 0)
            {
                shown.push(Kind::Load(aligned(Load, offset)).of(I32X4, [pointer.address.clone()]));
            }
        }
        let checksum = self.scope.checksum.expect("a function has begun").read();
        let mut offset = 4u32;
        for value in shown.into_iter().rev() {
            let start = offset.next_multiple_of(value.ty.bytes());
            match self.scope.results.clone() {
                _ if self.random.percent(12) => {}
                Some(results) if start + value.ty.bytes() <= RESULT_BYTES => {
                    offset = start + value.ty.bytes();
                    self.emit(Action::Store(aligned(Store, start)), [value, results]);
                }
                _ => self.absorb(value),
            }
        }
        if let Some(results) = self.scope.results.clone() {
            self.emit(Action::Store(aligned(Store, 0)), [checksum, results]);
            return self.emit(Action::Return, []);
        }
        let alike = self.functions_where(|other, this| other.results == this.results);
        if !alike.is_empty() && !self.style.cooperative && self.random.percent(35) {
            self.emit(Action::Store(aligned(Store, 0)), [checksum, Kind::Variable(0).of(I64, [])]);
            let callee = self.random.pick(&alike);
            return self.call_to(callee, true);
        }
        let others = self.function.results[1..].to_vec();
        let results: Vec<_> = [checksum]
            .into_iter()
            .chain(others.into_iter().map(|ty| self.operand(ty, 1)))
            .collect();
        self.emit(Action::Return, results);
    }

    /// The finished functions that `allowed` accepts, given each and the current one.
    fn functions_where(&self, allowed: impl Fn(&Function, &Function) -> bool) -> Vec<usize> {
        let functions = &self.program.functions;
        (0..functions.len()).filter(|&index| allowed(&functions[index], &self.function)).collect()
    }

    pub fn call(&mut self) {
        let callee = self.random.below(self.program.functions.len() as u32);
        self.call_to(callee as usize, false);
    }

    fn recursion(&mut self) {
        let deeper = Kind::Variable(DEPTH).of(I32, []).icmp_with(IntCC::NotEqual, 0);
        let (itself, is_tail) = (self.program.functions.len(), self.random.percent(25));
        self.only_if(deeper, |this| this.call_to(itself, is_tail));
    }

    fn call_to(&mut self, callee: usize, is_tail: bool) {
        let shape = |function: &Function| {
            (function.variables[..function.parameters].to_vec(), function.results.clone())
        };
        let (parameters, results) =
            shape(self.program.functions.get(callee).unwrap_or(&self.function));
        let is_recursive = callee == self.program.functions.len();
        let mut operands = Vec::new();
        let indirect = !self.style.cooperative && self.random.percent(30);
        if indirect {
            let alike = self
                .functions_where(|other, _| shape(other) == (parameters.clone(), results.clone()));
            let mut address = Kind::Function(callee).of(I64, []);
            for other in alike.into_iter().filter(|&other| other != callee) {
                address = self.condition(0).select(Kind::Function(other).of(I64, []), address);
            }
            operands.push(address);
        }
        // A tail call ends the life of the caller's slots.
        operands.push(if is_tail { Kind::Variable(0).of(I64, []) } else { self.window() });
        operands.push(if is_recursive {
            Kind::Variable(DEPTH).of(I32, []).with(Isub, 1)
        } else {
            self.operand(I32, 0).with(Band, 3)
        });
        operands.extend(parameters[FIXED_PARAMETERS.len()..].iter().map(|&ty| self.operand(ty, 0)));
        let results: Vec<_> =
            results.into_iter().filter(|_| !is_tail).map(|ty| self.declare(ty)).collect();
        let variables = (!is_tail).then(|| results.iter().map(|result| result.variable).collect());
        self.emit(Action::Call(Call { function: callee, indirect, results: variables }), operands);
        self.scope.bindings.extend(results);
    }
}
