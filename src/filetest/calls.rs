//! `run:` and `trap:` directives, which call a device function with given arguments.
//!
//! Each function gets two kernels. In one, a workgroup takes each case, so the arguments are
//! uniform and the scalar unit does the work. In the other the cases are spread over the lanes.

use cranelift_codegen::data_value::{DataValue, DisplayDataValues};
use cranelift_codegen::ir::{
    self, AbiParam, InstBuilder, MemFlagsData, Opcode, Signature, TrapCode, Type, types,
};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_reader::{Invocation, RunCommand, parse_run_command};

use super::executable::Executable;
use super::file::{Directive, File, Section};
use super::launch::expect_trap;
use super::{Config, Runner, Variant};
use crate::runtime::{Buffer, Replay, RunError, Step, Value, describe_fault};
use crate::{
    Compiled, Error, ErrorKind, FuncId, FunctionAttributes, KernelAttributes, Module, Target,
};

/// The least bytes set aside for each argument and result, and their alignment.
const SLOT: usize = 16;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Uniform,
    Spread,
}

impl Mode {
    const BOTH: [Self; 2] = [Self::Uniform, Self::Spread];

    /// Work-items in a workgroup.
    fn lanes(self) -> usize {
        match self {
            Self::Uniform => 3,
            Self::Spread => 64,
        }
    }

    fn describe(self) -> &'static str {
        match self {
            Self::Uniform => "with uniform arguments",
            Self::Spread => "with a case in each lane",
        }
    }
}

struct Case<'a> {
    directive: Directive<'a>,
    command: RunCommand,
    trap: Option<TrapCode>,
}

impl<'a> Case<'a> {
    fn parse(directive: Directive<'a>, signature: &Signature) -> Result<Option<Self>, String> {
        let (text, trap) = match directive.after("trap") {
            Some(rest) => {
                let (call, code) =
                    rest.rsplit_once("==").ok_or("expected `trap: %f(ARGUMENTS) == CODE`")?;
                (
                    format!("print: {call}"),
                    Some(
                        code.trim()
                            .parse()
                            .map_err(|()| format!("unknown trap code `{}`", code.trim()))?,
                    ),
                )
            }
            None if directive.text == "run" || directive.after("run").is_some() => {
                (directive.text.to_owned(), None)
            }
            None => return Ok(None),
        };
        let command = parse_run_command(&text, signature).map_err(|error| error.message)?;
        Ok(command.map(|command| Self { directive, command, trap }))
    }

    fn invocation(&self) -> &Invocation {
        let (RunCommand::Print(invocation) | RunCommand::Run(invocation, ..)) = &self.command;
        invocation
    }
}

/// A function and its cases.
struct Subject<'a> {
    id: FuncId,
    function: &'a ir::Function,
    attributes: &'a FunctionAttributes,
    cases: Vec<Case<'a>>,
}

/// Where each of a list of values lies in a record.
struct Record {
    fields: Vec<(Type, usize)>,
    size: usize,
}

impl Record {
    fn new(params: &[AbiParam]) -> Self {
        let mut size = 0usize;
        let slot =
            params.iter().map(|param| param.value_type.bytes() as usize).fold(SLOT, usize::max);
        let mut place = |param: &AbiParam| {
            size += slot;
            (param.value_type, size - slot)
        };
        Self { fields: params.iter().map(&mut place).collect(), size: size.max(slot) }
    }

    fn write(&self, values: &[DataValue], out: &mut Vec<u8>) {
        let start = out.len();
        out.resize(start + self.size, 0);
        values
            .iter()
            .zip(&self.fields)
            .for_each(|(value, &(_, offset))| value.write_to_slice_le(&mut out[start + offset..]));
    }

    fn read(&self, bytes: &[u8]) -> Vec<DataValue> {
        self.fields
            .iter()
            .map(|&(ty, offset)| DataValue::read_from_slice_le(&bytes[offset..], ty))
            .collect()
    }
}

impl Runner<'_> {
    /// Runs the section's calls, and says how many functions have any.
    pub(super) fn calls(
        &mut self,
        file: &File,
        section: &Section,
        module: &Module,
        variants: &[Variant],
    ) -> Result<usize, String> {
        let mut subjects = Vec::new();
        for ((id, directives), (_, function, attributes)) in
            section.functions(module).into_iter().zip(module.functions())
        {
            let mut cases = Vec::new();
            for directive in directives {
                cases.extend(
                    Case::parse(directive, &function.signature)
                        .map_err(|failure| directive.blame(failure))?,
                );
            }
            if !cases.is_empty() {
                subjects.push(Subject { id, function, attributes, cases });
            }
        }
        if subjects.is_empty() {
            return Ok(0);
        }
        let together = with_kernels(module, &subjects)?;
        for variant in variants {
            let outcome = match self.compiler.compile(&together, variant.target, &variant.options) {
                Ok(compiled) => run_all(self.config, &together, &compiled, &subjects),
                Err(error) if is_excused(file, module, variant.target, &error) => {
                    self.run_apart(file, module, variant, &subjects)
                }
                Err(error) => Err(error.to_string()),
            };
            outcome.map_err(|failure| variant.blame(failure))?;
        }
        Ok(subjects.len())
    }

    /// Compiles each function by itself, so that one refusal does not hide the others' results.
    fn run_apart(
        &mut self,
        file: &File,
        module: &Module,
        variant: &Variant,
        subjects: &[Subject],
    ) -> Result<(), String> {
        for subject in subjects.chunks(1) {
            let alone = with_kernels(module, subject)?;
            match self.compiler.compile(&alone, variant.target, &variant.options) {
                Ok(compiled) => run_all(self.config, &alone, &compiled, subject)?,
                Err(error) if is_excused(file, module, variant.target, &error) => {
                    self.skip(error.message())
                }
                Err(error) => return Err(error.to_string()),
            }
        }
        Ok(())
    }
}

fn run_all(
    config: &Config,
    module: &Module,
    compiled: &Compiled,
    subjects: &[Subject],
) -> Result<(), String> {
    let executable = Executable::new(compiled, config)?;
    for subject in subjects {
        let cases =
            subject.cases.iter().filter(|case| case.directive.applies_to(compiled.target()));
        let (trapping, returning): (Vec<_>, Vec<_>) = cases.partition(|case| case.trap.is_some());
        for mode in Mode::BOTH {
            let blame = |failure| {
                format!("%{} {}: {failure}", module.function_name(subject.id), mode.describe())
            };
            match call(&executable, subject, mode, &returning) {
                Ok(results) => compare(&results).map_err(blame)?,
                Err(error) => {
                    return Err(blame(error.fault().map_or_else(
                        || error.to_string(),
                        |fault| describe_fault(fault, module, compiled),
                    )));
                }
            }
            for &case in &trapping {
                // Where lanes differ, the others return.
                let others =
                    returning.iter().copied().take(if mode == Mode::Spread { 7 } else { 0 });
                let outcome =
                    call(&executable, subject, mode, &others.chain([case]).collect::<Vec<_>>())
                        .map(drop);
                expect_trap(outcome, case.trap, module, compiled)
                    .map_err(|failure| blame(case.directive.blame(failure)))?;
            }
        }
    }
    Ok(())
}

fn compare(results: &[(&Case, Vec<DataValue>)]) -> Result<(), String> {
    for (work_item, (case, values)) in results.iter().enumerate() {
        if case.command.run(|_, _| Ok(values.clone())).is_err() {
            return Err(case.directive.blame(format_args!(
                "`{}` gave {} in work-item {work_item}",
                case.directive.text,
                DisplayDataValues(values)
            )));
        }
    }
    Ok(())
}

/// Whether a file written for other targets was refused for a reason that the manual states.
fn is_excused(file: &File, module: &Module, target: Target, error: &Error) -> bool {
    let needs_a_cpu = |function: &ir::Function| {
        let mut opcodes = function
            .layout
            .blocks()
            .flat_map(|block| function.layout.block_insts(block))
            .map(|inst| function.dfg.insts[inst].opcode());
        let slots: u64 = function.sized_stack_slots.values().map(|slot| u64::from(slot.size)).sum();
        slots >= target.max_scratch_bytes().into()
            || !function.dfg.dynamic_types.is_empty()
            || !function.dfg.exception_tables.is_empty()
            || opcodes.any(|opcode| {
                matches!(
                    opcode,
                    Opcode::GetFramePointer | Opcode::GetStackPointer | Opcode::GetReturnAddress
                )
            })
    };
    let is_refusal =
        matches!(error.kind(), ErrorKind::Verifier | ErrorKind::Invalid | ErrorKind::Limit);
    file.targets.is_empty()
        && is_refusal
        && module.functions().any(|(_, function, _)| needs_a_cpu(function))
}

/// Runs the cases, and gives each work-item's case and results.
fn call<'c>(
    executable: &Executable,
    subject: &Subject,
    mode: Mode,
    cases: &[&'c Case<'c>],
) -> Result<Vec<(&'c Case<'c>, Vec<DataValue>)>, RunError> {
    if cases.is_empty() {
        return Ok(Vec::new());
    }
    let signature = &subject.function.signature;
    let (arguments, results) = (Record::new(&signature.params), Record::new(&signature.returns));
    let (records, lanes_per_record) = match mode {
        Mode::Uniform => (cases.len(), mode.lanes()),
        Mode::Spread => (cases.len().next_multiple_of(mode.lanes()), 1),
    };
    let work_items = records * lanes_per_record;
    let mut input = Vec::new();
    cases
        .iter()
        .cycle()
        .take(records)
        .for_each(|case| arguments.write(&case.invocation().args, &mut input));
    let buffers = [input, vec![0xa5; work_items * results.size]]
        .map(|bytes| Buffer { bytes, ..Buffer::default() });
    let (grid, block) = ([(work_items / mode.lanes()) as u32, 1, 1], [mode.lanes() as u32, 1, 1]);
    let pointers = vec![Value::Buffer(Some(0)), Value::Buffer(Some(1))];
    let step =
        Step { stack: 16 << 10, ..Step::new(&kernel_name(subject, mode), grid, block, pointers) };
    let replay = Replay { buffers: buffers.into(), steps: vec![step] };
    let outcome = executable.run(&replay)?;
    let outputs = outcome.buffers[1].chunks(results.size).enumerate();
    Ok(outputs
        .map(|(work_item, bytes)| {
            (cases[work_item / lanes_per_record % cases.len()], results.read(bytes))
        })
        .collect())
}

fn kernel_name(subject: &Subject, mode: Mode) -> String {
    format!(
        "__run_{}_{}",
        subject.id.0.as_u32(),
        if mode == Mode::Uniform { "uniform" } else { "spread" }
    )
}

/// The module with two kernels for each subject.
fn with_kernels(module: &Module, subjects: &[Subject]) -> Result<Module, String> {
    let mut module = module.clone();
    for subject in subjects {
        for mode in Mode::BOTH {
            add_kernel(&mut module, subject, mode).map_err(|error| error.to_string())?;
        }
    }
    Ok(module)
}

fn add_kernel(module: &mut Module, subject: &Subject, mode: Mode) -> Result<(), Error> {
    let name = kernel_name(subject, mode);
    let callee = &subject.function.signature;
    // A copy has one caller, so it is inlined however large it is.
    let copy = module.declare_function(&format!("{name}_body"), callee)?;
    module.define_function_with(copy, subject.function.clone(), subject.attributes.clone())?;
    module.share_lines(subject.id, copy);

    let mut signature = module.make_signature();
    signature.params = vec![AbiParam::new(types::I64); 2];
    let kernel = module.declare_function(&name, &signature)?;
    let mut function = ir::Function::with_name_signature(ir::UserFuncName::default(), signature);
    let mut query = module.make_signature();
    query.returns.push(AbiParam::new(types::I32));
    let [workgroup, work_item] = ["amdgcn_workgroup_id_x", "amdgcn_workitem_id_x"]
        .map(|name| module.declare_function(name, &query));
    let [workgroup, work_item, copy] =
        [workgroup?, work_item?, copy].map(|id| module.declare_func_in_func(id, &mut function));

    let mut context = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(&mut function, &mut context);
    let block = builder.create_block();
    builder.append_block_params_for_function_params(block);
    builder.switch_to_block(block);
    let &[input, output] = builder.block_params(block) else {
        unreachable!("the kernel has two parameters")
    };
    let [workgroup, work_item] = [workgroup, work_item].map(|query| {
        let call = builder.ins().call(query, &[]);
        let id = builder.inst_results(call)[0];
        builder.ins().uextend(types::I64, id)
    });
    let mut add_scaled = |base, index, scale: usize| {
        let scale = builder.ins().iconst(types::I64, scale as i64);
        let product = builder.ins().imul(index, scale);
        builder.ins().iadd(base, product)
    };
    let (arguments, results) = (Record::new(&callee.params), Record::new(&callee.returns));
    let global = add_scaled(work_item, workgroup, mode.lanes());
    let input =
        add_scaled(input, if mode == Mode::Uniform { workgroup } else { global }, arguments.size);
    let output = add_scaled(output, global, results.size);
    let flags = MemFlagsData::trusted();
    let load = |&(ty, offset): &(Type, usize)| {
        builder.ins().load(ty, flags.with_readonly(), input, offset as i32)
    };
    let values: Vec<_> = arguments.fields.iter().map(load).collect();
    let call = builder.ins().call(copy, &values);
    for (value, &(_, offset)) in
        builder.inst_results(call).to_vec().into_iter().zip(&results.fields)
    {
        builder.ins().store(flags, value, output, offset as i32);
    }
    builder.ins().return_(&[]);
    let attributes = KernelAttributes {
        workgroup_size: Some([mode.lanes() as u32, 1, 1]),
        ..KernelAttributes::default()
    };
    module.define_kernel(kernel, function, attributes)
}
