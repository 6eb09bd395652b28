//! Entering and leaving a function, and calling another.
//!
//! Lanes may tail-call different functions, or return while others go on, so a tail call cannot be
//! a jump. A function's tail call to itself is a loop. If a module has any other, each function
//! with the `tail` convention takes only the address of a buffer, which holds its arguments and
//! then its results. It returns the address of the function to call next with that buffer, or
//! zero, and the first caller loops until every lane has a zero.

use cranelift_codegen::ir::{self, types};
use smallvec::smallvec;
use wavelift_mir::Symbol;
use wavelift_ssa::{Access, Block, Callee, Input, IntCond, Space, Ty, Value};

use super::convention::{Medium, check_signature};
use super::memory::Place;
use super::{Address, Outcome, Parts, Translator};
use crate::intrinsics;
use crate::program::{Called, KernelLayout, Reference, struct_bytes};

/// More results than this come back in memory, whose address is a hidden first argument.
const MAX_RESULT_DWORDS: u32 = 32;

/// What a function keeps for its calls and returns.
#[derive(Default)]
pub(super) struct Frame {
    /// The size of its stack slots so far.
    pub slot_bytes: u64,
    /// The caller's memory for the results, unless they go in registers.
    results: Option<Value>,
    /// Where a tail call to itself jumps, with the arguments' dwords.
    restart: Option<Block>,
    /// The slot that its calls pass values in, and that slot's size.
    buffer: Option<(usize, u32)>,
}

/// How a signature passes its values.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Protocol {
    Registers,
    ResultsInMemory,
    Trampoline,
}

/// The function that a call names.
#[derive(Clone, Copy)]
enum Destination {
    Direct(Symbol),
    Indirect(Value),
}

impl Translator<'_> {
    fn protocol(&self, signature: &ir::Signature) -> Protocol {
        if self.analysis.uses_trampoline(signature.call_conv) {
            Protocol::Trampoline
        } else if self.count_dwords(&signature.returns, Medium::Registers) > MAX_RESULT_DWORDS {
            Protocol::ResultsInMemory
        } else {
            Protocol::Registers
        }
    }

    fn argument_medium(&self, signature: &ir::Signature) -> Medium {
        if self.protocol(signature) == Protocol::Trampoline {
            Medium::Memory
        } else {
            Medium::Registers
        }
    }

    /// Defines the function's parameters.
    pub(super) fn receive_arguments(&mut self) -> Outcome {
        let signature = &self.clif.signature;
        check_signature(signature)?;
        if let Some(kernel) = self.analysis.kernel(self.body.symbol) {
            return self.load_kernel_arguments(kernel);
        }
        let medium = self.argument_medium(signature);
        let count = self.count_dwords(&signature.params, medium);
        self.frame.results = (self.protocol(signature) != Protocol::Registers)
            .then(|| self.b.param(Block::ENTRY, Ty::B32));
        let mut dwords = match self.frame.results {
            Some(buffer) if medium == Medium::Memory => {
                self.read_dwords(Address::private(buffer), count)
            }
            _ => (0..count).map(|_| self.b.param(Block::ENTRY, Ty::B32)).collect(),
        };
        if self
            .body
            .references
            .iter()
            .any(|&(to, _)| matches!(to, Reference::TailCall(callee) if self.body.loops_to(callee)))
        {
            let restart = self.b.new_block();
            self.b.jump(restart, &dwords);
            self.b.switch_to(restart);
            dwords = self.params_like(restart, &dwords);
            self.frame.restart = Some(restart);
        }
        self.decode(&signature.params, self.body.params(), &dwords, medium)
    }

    fn load_kernel_arguments(&mut self, kernel: &KernelLayout) -> Outcome {
        let value = self.b.input(Input::KernargPtr);
        let segment = Address {
            value,
            space: Space::Global,
            align_log2: 4,
            region: 0,
            invariant: true,
            volatile: false,
        };
        for ((argument, param), &value) in
            kernel.arguments.iter().zip(&self.clif.signature.params).zip(self.body.params())
        {
            let (offset, size) = (argument.offset, argument.size);
            if struct_bytes(param).is_some() {
                let start = self.b.const32(offset);
                let start = self.advance(segment, start, 3);
                let dwords = self.read_dwords(start, size.div_ceil(4));
                self.copy_struct(value, &dwords)?;
            } else if size < 4 {
                // Most targets have no scalar load of less than a dword.
                let access =
                    Access { offset: offset as i32 & !3, align_log2: 2, ..segment.access(4) };
                let dword = self.b.load(access, segment.value);
                let own = self.b.ushr_imm(dword, offset % 4 * 8);
                self.set(value, own);
            } else {
                let parts = self.read(Place::new(segment, offset as i32), size, false);
                self.set_parts(value, 8 * size / parts.len() as u32, &parts);
            }
        }
        Ok(())
    }

    fn returns_next_function(&self) -> bool {
        !self.body.is_kernel && self.analysis.uses_trampoline(self.clif.signature.call_conv)
    }

    pub(super) fn return_values(&mut self, values: &[ir::Value]) {
        let medium = if self.frame.results.is_some() { Medium::Memory } else { Medium::Registers };
        let mut dwords = self.encode(&self.clif.signature.returns, values, medium);
        if let Some(buffer) = self.frame.results {
            self.write_dwords(Address::private(buffer), &dwords);
            dwords = if self.returns_next_function() {
                smallvec![self.b.const32(0); 2]
            } else {
                Parts::new()
            };
        }
        self.b.ret(&dwords);
    }

    /// Ends a block whose end no lane reaches.
    pub(super) fn return_undefined(&mut self) {
        let count = match self.frame.results {
            Some(_) => 2 * u32::from(self.returns_next_function()),
            None => self.count_dwords(&self.clif.signature.returns, Medium::Registers),
        };
        let dwords = Parts::from_elem(self.b.undef(Ty::B32), count as usize);
        self.b.ret(&dwords);
    }

    pub(super) fn function_address(&mut self, result: ir::Value, function: ir::FuncRef) -> Outcome {
        match *self.body.called(function) {
            Called::Function(symbol) => self.set_global_address(result, symbol, 0),
            _ => Err("intrinsics and libcalls have no address".into()),
        }
    }

    #[inline]
    pub(super) fn call(&mut self, inst: ir::Inst, function: ir::FuncRef) -> Outcome {
        let dfg = &self.clif.dfg;
        match *self.body.called(function) {
            Called::Function(symbol) => {
                let signature = &dfg.signatures[dfg.ext_funcs[function].signature];
                if self.analysis.uses_trampoline(signature.call_conv)
                    && self.analysis.program().function(symbol).is_none()
                {
                    return Err("a module that makes tail calls cannot call a `tail` function of another object".into());
                }
                self.call_function(inst, Destination::Direct(symbol), signature, self.args(inst))
            }
            Called::Intrinsic(intrinsic, _) => intrinsics::translate(self, intrinsic, inst),
            Called::Libcall(libcall) => self.libcall(libcall, self.args(inst), self.results(inst)),
            Called::Unused => Err("the analysis did not see this call".into()),
        }
    }

    pub(super) fn call_indirect(&mut self, inst: ir::Inst, signature: ir::SigRef) -> Outcome {
        let args = self.args(inst);
        if self.type_of(args[0]) != types::I64 {
            return Err("a function's address is an i64".into());
        }
        let address = self.get(args[0]);
        self.call_function(
            inst,
            Destination::Indirect(address),
            &self.clif.dfg.signatures[signature],
            &args[1..],
        )
    }

    #[inline]
    fn is_tail_call(&self, inst: ir::Inst) -> bool {
        self.clif.dfg.insts[inst].opcode().is_return()
    }

    fn call_function(
        &mut self,
        inst: ir::Inst,
        to: Destination,
        signature: &ir::Signature,
        args: &[ir::Value],
    ) -> Outcome {
        check_signature(signature)?;
        let mut dwords = self.encode(&signature.params, args, self.argument_medium(signature));
        if self.is_tail_call(inst) && !self.body.is_kernel {
            return self.tail_call(to, &dwords);
        }
        let (params, results) = (&signature.returns, self.results(inst));
        let protocol = self.protocol(signature);
        if protocol == Protocol::Registers {
            let returned =
                self.invoke(to, signature, &dwords, self.count_dwords(params, Medium::Registers));
            self.decode(params, results, &returned, Medium::Registers)?;
        } else {
            let count = self.count_dwords(params, Medium::Memory);
            let buffer;
            if protocol == Protocol::Trampoline {
                buffer = self.buffer(
                    count.max(dwords.len() as u32).max(self.analysis.trampoline_dwords()),
                )?;
                self.write_dwords(Address::private(buffer), &dwords);
                self.trampoline(to, signature, buffer);
            } else {
                buffer = self.buffer(count)?;
                dwords.insert(0, buffer);
                self.invoke(to, signature, &dwords, 0);
            }
            let returned = self.read_dwords(Address::private(buffer), count);
            self.decode(params, results, &returned, Medium::Memory)?;
        }
        if self.is_tail_call(inst) {
            self.return_values(&[]);
        }
        Ok(())
    }

    fn tail_call(&mut self, to: Destination, dwords: &[Value]) -> Outcome {
        match (to, self.frame.restart, self.frame.results) {
            (Destination::Direct(callee), Some(restart), _) if callee == self.body.symbol => {
                self.b.jump(restart, dwords)
            }
            (_, _, Some(buffer)) if self.returns_next_function() => {
                self.write_dwords(Address::private(buffer), dwords);
                let next = self.address_of(to);
                let halves = [self.b.lo(next), self.b.hi(next)];
                self.b.ret(&halves);
            }
            _ => return Err("a tail call needs the `tail` calling convention".into()),
        }
        Ok(())
    }

    fn address_of(&mut self, function: Destination) -> Value {
        match function {
            Destination::Direct(symbol) => self.b.symbol_address(symbol),
            Destination::Indirect(address) => address,
        }
    }

    /// The address of at least this many dwords, which last until the next call.
    fn buffer(&mut self, dwords: u32) -> Outcome<Value> {
        let (slot, size) = match self.frame.buffer {
            Some((slot, size)) if size >= dwords => (slot, size),
            _ => (self.new_slot(4 * u64::from(dwords), 16)?, dwords),
        };
        self.frame.buffer = Some((slot, size));
        Ok(self.b.stack_address(slot))
    }

    fn callee(
        &mut self,
        to: Destination,
        signature: &ir::Signature,
        results: u32,
        by_address: bool,
    ) -> usize {
        let symbol = match to {
            Destination::Direct(symbol) => Some(symbol),
            Destination::Indirect(_) => None,
        };
        let inputs = self.analysis.call_inputs(symbol, signature.call_conv);
        self.b.func.callees.push(Callee {
            symbol: symbol.filter(|_| !by_address),
            inputs,
            results: results as u8,
        });
        self.b.func.callees.len() - 1
    }

    fn emit_call(&mut self, callee: usize, dwords: &[Value]) -> Parts {
        let call = self.b.call(callee, dwords);
        (0..self.b.func.callees[callee].results)
            .map(|index| self.b.result(call, index, Ty::B32))
            .collect()
    }

    /// Calls once in each lane, and gives the result's dwords.
    fn invoke(
        &mut self,
        to: Destination,
        signature: &ir::Signature,
        dwords: &[Value],
        results: u32,
    ) -> Parts {
        let callee = self.callee(to, signature, results, false);
        let Destination::Indirect(address) = to else {
            return self.emit_call(callee, dwords);
        };
        let undefined = Parts::from_elem(self.b.undef(Ty::B32), results as usize);
        // The loop carries the results, so that the call stays inside it.
        self.repeat(&undefined, |t, earlier| {
            let (called, returned) = t.call_in_turn(callee, address, dwords, earlier);
            (t.b.not(called), returned)
        })
    }

    /// Calls `to`, and then each function that the last returns.
    fn trampoline(&mut self, to: Destination, signature: &ir::Signature, buffer: Value) {
        let (callee, first) = (self.callee(to, signature, 2, true), self.address_of(to));
        let first = [self.b.lo(first), self.b.hi(first)];
        self.repeat(&first, |t, halves| {
            let address = t.b.pack(halves);
            let (_, next) = t.call_in_turn(callee, address, &[buffer], halves);
            let any_bit = t.b.or(next[0], next[1]);
            (t.b.icmp_imm(IntCond::Ne, any_bit, 0), next)
        });
    }

    /// Makes the call in the lanes that agree with the first on its address, since a wave has one
    /// program counter. Gives which those are, and their results or else `otherwise`.
    fn call_in_turn(
        &mut self,
        callee: usize,
        address: Value,
        dwords: &[Value],
        otherwise: &[Value],
    ) -> (Value, Parts) {
        let chosen = self.b.read_first_lane(address);
        let agrees = self.b.icmp(IntCond::Eq, address, chosen);
        let args: Parts = dwords.iter().copied().chain([chosen]).collect();
        (
            agrees,
            self.if_else(agrees, |t| t.emit_call(callee, &args), |_| Parts::from_slice(otherwise)),
        )
    }
}
