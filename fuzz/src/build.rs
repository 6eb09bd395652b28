//! Turns a program into a module of CLIF.

use std::collections::{BTreeMap, BTreeSet};

use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::immediates::{Ieee16, Ieee32, Ieee64};
use cranelift_codegen::ir::instructions::InstructionFormat;
use cranelift_codegen::ir::{
    self, AbiParam, Block, Endianness, FuncRef, InstBuilder, JumpTableData, MemFlagsData, Opcode,
    Signature, StackSlot, StackSlotData, StackSlotKind, Type, Value, types,
};
use cranelift_codegen::isa::{CallConv, TargetFrontendConfig};
use wavelift::frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use wavelift::{Data, Error, FunctionAttributes, Lds, Module};

use crate::case::{Case, KERNEL};
use crate::program::{
    Access, Action, Call, Expr, Function, Kind, Label, Program, REGION, Statement, Symbol,
};

pub fn build(case: &Case) -> Result<Module, Error> {
    let program = &case.program;
    let mut module = Module::new();
    let mut context = FunctionBuilderContext::new();
    let mut wanted = vec![program.functions.len() - 1];
    let mut done = 0;
    while let Some(&index) = wanted.get(done) {
        done += 1;
        let function = &program.functions[index];
        let mut clif = ir::Function::new();
        clif.signature = signature_of(program, index);
        let id = module.declare_function(&name_of(program, index), &clif.signature)?;
        let builder = Builder {
            case,
            module: &mut module,
            clif: FunctionBuilder::new(&mut clif, &mut context),
            wanted: &mut wanted,
            blocks: BTreeMap::new(),
            slots: BTreeMap::new(),
            callees: BTreeMap::new(),
            exact: BTreeSet::new(),
            open: true,
        };
        builder.function(function)?;
        clif.dfg.resolve_all_aliases();
        let attributes = FunctionAttributes {
            kernel: (done == 1).then(|| program.attributes.clone()),
            noinline: function.noinline,
        };
        module.define_function_with(id, clif, attributes)?;
    }
    Ok(module)
}

fn name_of(program: &Program, index: usize) -> String {
    if index + 1 == program.functions.len() { KERNEL.to_owned() } else { format!("callee{index}") }
}

fn signature_of(program: &Program, index: usize) -> Signature {
    let function = &program.functions[index];
    signature(&function.variables[..function.parameters], &function.results, CallConv::Tail)
}

fn signature(parameters: &[Type], results: &[Type], call_conv: CallConv) -> Signature {
    let list = |types: &[Type]| types.iter().copied().map(AbiParam::new).collect();
    Signature { params: list(parameters), returns: list(results), call_conv }
}

struct Builder<'a> {
    case: &'a Case,
    module: &'a mut Module,
    clif: FunctionBuilder<'a>,
    /// The functions that have been referred to.
    wanted: &'a mut Vec<usize>,
    blocks: BTreeMap<Label, Block>,
    slots: BTreeMap<u32, StackSlot>,
    callees: BTreeMap<String, FuncRef>,
    /// Floats that cannot be a computed NaN, whose bits are unspecified.
    exact: BTreeSet<Value>,
    /// The current block has no terminator yet.
    open: bool,
}

impl Builder<'_> {
    fn function(mut self, function: &Function) -> Result<(), Error> {
        let entry = self.clif.create_block();
        self.clif.append_block_params_for_function_params(entry);
        self.clif.switch_to_block(entry);
        for (index, &ty) in function.variables.iter().enumerate() {
            let variable = self.clif.declare_var(ty);
            if let Some(&parameter) = self.clif.block_params(entry).get(index) {
                self.clif.def_var(variable, parameter);
            }
        }
        for label in function.body.iter().flat_map(|statement| statement.action.targets()) {
            self.blocks.entry(label).or_insert_with(|| self.clif.create_block());
        }
        let zeros = function.results.iter().map(|&ty| Expr::constant(ty, 0));
        let last = Action::Return.of(zeros.collect::<Vec<_>>());
        for statement in function.body.iter().chain([&last]) {
            self.statement(statement)?;
        }
        self.clif.seal_all_blocks();
        self.clif.finalize(TargetFrontendConfig {
            default_call_conv: CallConv::Fast,
            pointer_width: target_lexicon::PointerWidth::U64,
            page_size_align_log2: 12,
        });
        Ok(())
    }

    fn statement(&mut self, statement: &Statement) -> Result<(), Error> {
        if let Action::Label(label) = statement.action
            && let Some(&block) = self.blocks.get(&label)
        {
            if std::mem::replace(&mut self.open, true) {
                self.clif.ins().jump(block, &[]);
            }
            self.clif.switch_to_block(block);
        }
        if !self.open {
            return Ok(());
        }
        let values = self.values(&statement.operands)?;
        let terminator = match &statement.action {
            Action::Label(_) | Action::Evaluate => None,
            &Action::Assign(variable) => {
                self.clif.def_var(Variable::new(variable as usize), values[0]);
                None
            }
            &Action::Store(access) => {
                self.store(access, values[0], values[1]);
                None
            }
            Action::Goto(label) => Some(self.clif.ins().jump(self.blocks[label], &[])),
            Action::Branch(taken, other) => Some(self.clif.ins().brif(
                values[0],
                self.blocks[taken],
                &[],
                self.blocks[other],
                &[],
            )),
            Action::Table(labels) => {
                let call = |label| self.clif.func.dfg.block_call(self.blocks[label], &[]);
                let calls: Vec<_> = labels.iter().map(call).collect();
                let table = self.clif.create_jump_table(JumpTableData::new(calls[0], &calls[1..]));
                Some(self.clif.ins().br_table(values[0], table))
            }
            &Action::Trap(Opcode::Trap, code) => Some(self.clif.ins().trap(code)),
            &Action::Trap(opcode, code) => {
                let ty = self.type_of(values[0]);
                self.clif.ins().CondTrap(opcode, ty, code, values[0]);
                None
            }
            Action::Call(call) => self.call(call, &values)?,
            Action::Return => Some(self.clif.ins().return_(&values)),
        };
        self.open = terminator.is_none();
        Ok(())
    }

    /// Gives the instruction if it is a tail call.
    fn call(&mut self, call: &Call, values: &[Value]) -> Result<Option<ir::Inst>, Error> {
        let callee = self.device_function(call.function)?;
        let signature = self.clif.func.dfg.ext_funcs[callee].signature;
        let builder = self.clif.ins();
        let inst = match (call.indirect, &call.results) {
            (false, Some(_)) => builder.call(callee, values),
            (false, None) => builder.return_call(callee, values),
            (true, Some(_)) => builder.call_indirect(signature, values[0], &values[1..]),
            (true, None) => builder.return_call_indirect(signature, values[0], &values[1..]),
        };
        for (index, &variable) in call.results.iter().flatten().enumerate() {
            let result = self.clif.inst_results(inst)[index];
            self.clif.def_var(Variable::new(variable as usize), result);
        }
        Ok(call.results.is_none().then_some(inst))
    }

    fn device_function(&mut self, index: usize) -> Result<FuncRef, Error> {
        if !self.wanted.contains(&index) {
            self.wanted.push(index);
        }
        let program = &self.case.program;
        self.callee(&name_of(program, index), signature_of(program, index))
    }

    fn callee(&mut self, name: &str, signature: Signature) -> Result<FuncRef, Error> {
        let key = format!("{name}{signature}");
        if let Some(&callee) = self.callees.get(&key) {
            return Ok(callee);
        }
        let signature = self.clif.import_signature(signature);
        let name = ir::ExternalName::testcase(name);
        let callee = self.clif.import_function(ir::ExtFuncData {
            name,
            signature,
            colocated: false,
            patchable: false,
        });
        self.callees.insert(key, callee);
        Ok(callee)
    }

    fn intrinsic(
        &mut self,
        name: &str,
        ty: Type,
        values: &[Value],
    ) -> Result<Option<Value>, Error> {
        let parameters: Vec<_> = values.iter().map(|&value| self.type_of(value)).collect();
        let results = &[ty][..usize::from(!ty.is_invalid())];
        let callee = self.callee(name, signature(&parameters, results, CallConv::Fast))?;
        let inst = self.clif.ins().call(callee, values);
        Ok(self.clif.inst_results(inst).first().copied())
    }

    fn values(&mut self, operands: &[Expr]) -> Result<Vec<Value>, Error> {
        operands.iter().filter_map(|operand| self.value(operand).transpose()).collect()
    }

    fn value(&mut self, expr: &Expr) -> Result<Option<Value>, Error> {
        let (ty, mut values) = (expr.ty, self.values(&expr.operands)?);
        let trusted = MemFlagsData::trusted();
        Ok(Some(match expr.kind {
            Kind::Constant(ref bytes) => self.constant(ty, bytes),
            Kind::Variable(variable) => self.clif.use_var(Variable::new(variable as usize)),
            Kind::Plain(opcode, result) => self.plain(opcode, result, ty, &mut values),
            Kind::Icmp(condition) => self.clif.ins().icmp(condition, values[0], values[1]),
            Kind::Fcmp(condition) => self.clif.ins().fcmp(condition, values[0], values[1]),
            Kind::Lane(lane) => match values[..] {
                [vector, value] => self.clif.ins().insertlane(vector, value, lane),
                _ => self.clif.ins().extractlane(values[0], lane),
            },
            Kind::Shuffle(mask) => {
                let mask = self.clif.func.dfg.immediates.push(mask[..].into());
                self.clif.ins().shuffle(values[0], values[1], mask)
            }
            Kind::Load(access) => self.load(access, ty, values[0]),
            Kind::Exchange(access) => {
                self.intrinsic("gpu_barrier", types::INVALID, &[])?;
                let value = self.load(access, ty, values[0]);
                self.intrinsic("gpu_barrier", types::INVALID, &[])?;
                value
            }
            Kind::Atomic(Some(op)) => {
                self.clif.ins().atomic_rmw(ty, trusted, op, values[0], values[1])
            }
            Kind::Atomic(None) => {
                self.clif.ins().atomic_cas(trusted, values[0], values[1], values[2])
            }
            Kind::Tally(op, opcode) => {
                let old = self.clif.ins().atomic_rmw(types::I32, trusted, op, values[0], values[1]);
                let new = self.plain(opcode, 0, types::I32, &mut [old, values[1]]);
                let [before, after] = [old, new].map(|value| self.clif.ins().imul(value, value));
                let change = self.clif.ins().isub(after, before);
                let four = self.clif.ins().iconst(types::I64, 4);
                let next = self.clif.ins().iadd(values[0], four);
                self.clif.ins().atomic_rmw(types::I32, trusted, ir::AtomicRmwOp::Add, next, change)
            }
            Kind::Intrinsic(name) => return self.intrinsic(name, ty, &values),
            Kind::Symbol(symbol) => self.symbol(symbol, ty)?,
            Kind::Slot(number, size) => {
                let data = StackSlotData::new(StackSlotKind::ExplicitSlot, size, 4);
                let slot = *self
                    .slots
                    .entry(number)
                    .or_insert_with(|| self.clif.create_sized_stack_slot(data));
                self.clif.ins().stack_addr(ty, slot, (size - REGION) as i32)
            }
            Kind::Function(index) => {
                let callee = self.device_function(index)?;
                self.clif.ins().func_addr(ty, callee)
            }
        }))
    }

    fn symbol(&mut self, symbol: Symbol, ty: Type) -> Result<Value, Error> {
        let is_new = self.module.get_data(symbol.name()).is_none();
        let id = self.module.declare_data(symbol.name())?;
        match symbol {
            Symbol::Table if is_new => {
                let bytes = self.case.program.table.clone();
                self.module.define_data(
                    id,
                    Data { writable: false, size: REGION.into(), align: 16, bytes },
                )?;
            }
            Symbol::Tile if is_new => {
                self.module.define_lds(
                    id,
                    Lds {
                        size: Some(self.case.program.tile_padding + REGION * self.case.block),
                        align: 16,
                    },
                )?;
            }
            _ => {}
        }
        let global = self.module.declare_data_in_func(id, self.clif.func);
        Ok(self.clif.ins().symbol_value(ty, global))
    }

    fn constant(&mut self, ty: Type, bytes: &[u8]) -> Value {
        let bits = bytes.iter().take(8).rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let value = match ty {
            types::F16 => self.clif.ins().f16const(Ieee16::with_bits(bits as u16)),
            types::F32 => self.clif.ins().f32const(Ieee32::with_bits(bits as u32)),
            types::F64 => self.clif.ins().f64const(Ieee64::with_bits(bits)),
            types::I128 => {
                let [low, high] =
                    [&bytes[..8], &bytes[8..]].map(|half| self.constant(types::I64, half));
                self.clif.ins().iconcat(low, high)
            }
            // Cranelift's reader refuses the constants that it prints for these.
            _ if ty.bits() > 128 => {
                let mut lanes = bytes.chunks(ty.lane_type().bytes() as usize).enumerate();
                let (_, first) = lanes.next().expect("a vector has lanes");
                let scalar = self.constant(ty.lane_type(), first);
                let splat = self.clif.ins().splat(ty, scalar);
                lanes.filter(|&(_, lane)| lane != first).fold(splat, |vector, (index, lane)| {
                    let scalar = self.constant(ty.lane_type(), lane);
                    self.clif.ins().insertlane(vector, scalar, index as u8)
                })
            }
            _ if ty.is_vector() => {
                let constant = self.clif.func.dfg.constants.insert(bytes.into());
                self.clif.ins().vconst(ty, constant)
            }
            _ => self.clif.ins().iconst(ty, bits as i64),
        };
        self.exact.insert(value);
        value
    }

    fn plain(&mut self, opcode: Opcode, result: usize, ty: Type, values: &mut [Value]) -> Value {
        use Opcode::*;
        let shows_bits = match opcode {
            Bitcast | Band | Bor | Bxor | Bnot | Bitselect => 0,
            Fcopysign => 1,
            _ => values.len(),
        };
        for value in &mut values[shows_bits..] {
            *value = self.canonical(*value);
        }
        let from_operand = result > 0 || opcode.constraints().requires_typevar_operand();
        let controlling = if from_operand { self.type_of(values[0]) } else { ty };
        let builder = self.clif.ins();
        let (inst, _) = match *values {
            [operand] if opcode.format() == InstructionFormat::LoadNoOffset => {
                let flags = MemFlagsData::new().with_endianness(Endianness::Little);
                let value = builder.bitcast(ty, flags, operand);
                self.exact.insert(value);
                return value;
            }
            [a] => builder.Unary(opcode, controlling, a),
            [a, b] => builder.Binary(opcode, controlling, a, b),
            _ => builder.Ternary(opcode, controlling, values[0], values[1], values[2]),
        };
        let value = self.clif.inst_results(inst)[result];
        let moves_bits = matches!(opcode, Fneg | Fabs | Fcopysign | Select | Splat | Bitselect);
        if moves_bits && values.iter().all(|&value| self.is_exact(value))
            || matches!(opcode, FcvtFromSint | FcvtFromUint)
        {
            self.exact.insert(value);
        }
        value
    }

    fn is_exact(&self, value: Value) -> bool {
        !self.type_of(value).lane_type().is_float() || self.exact.contains(&value)
    }

    /// The value with one fixed pattern in place of any NaN that may have been computed.
    fn canonical(&mut self, value: Value) -> Value {
        if self.is_exact(value) {
            return value;
        }
        let ty = self.type_of(value);
        let is_nan = self.clif.ins().fcmp(FloatCC::Unordered, value, value);
        let pattern = self.constant(ty, &vec![0x5a; ty.bytes() as usize]);
        let value = if ty.is_vector() {
            let mask = self.plain(Opcode::Bitcast, 0, ty, &mut [is_nan]);
            self.clif.ins().bitselect(mask, pattern, value)
        } else {
            self.clif.ins().select(is_nan, pattern, value)
        };
        self.exact.insert(value);
        value
    }

    fn load(&mut self, access: Access, ty: Type, address: Value) -> Value {
        let flags = self.clif.func.dfg.mem_flags.insert_unchecked(access.flags);
        let value = match access.opcode {
            Opcode::AtomicLoad => self.clif.ins().atomic_load(ty, access.flags, address),
            Opcode::Uload32 => self.clif.ins().uload32(access.flags, address, access.offset),
            Opcode::Sload32 => self.clif.ins().sload32(access.flags, address, access.offset),
            opcode => {
                let (inst, dfg) =
                    self.clif.ins().Load(opcode, ty, flags, access.offset.into(), address);
                dfg.first_result(inst)
            }
        };
        self.exact.insert(value);
        value
    }

    fn store(&mut self, access: Access, value: Value, address: Value) {
        let (ty, value) = (self.type_of(value), self.canonical(value));
        if access.opcode == Opcode::AtomicStore {
            self.clif.ins().atomic_store(access.flags, value, address);
        } else {
            let flags = self.clif.func.dfg.mem_flags.insert_unchecked(access.flags);
            self.clif.ins().Store(access.opcode, ty, flags, access.offset.into(), value, address);
        }
    }

    fn type_of(&self, value: Value) -> Type {
        self.clif.func.dfg.value_type(value)
    }
}
