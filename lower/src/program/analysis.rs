//! Everything about a module that compiling one of its functions depends on.

use cranelift_codegen::ir;
use cranelift_codegen::isa::CallConv;
use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_isa::{Feature, Target};
use wavelift_mir::{SourceLoc, Symbol, Usage, hidden};
use wavelift_ssa::{Input, InputSet};

use super::body::{Body, Reference};
use super::call_graph::{CallGraph, Node};
use super::inline::Choice;
use super::kernarg::{self, Argument};
use super::{Definition, Program, Settings, lds, struct_bytes};
use crate::Error;

/// Choices that affect the whole module.
#[derive(Clone, Copy, Debug, Default)]
pub struct AnalysisOptions {
    /// Inline small functions, and those with one caller.
    pub inline: bool,
    /// Compile every device function, so that other objects can call it.
    pub export_device_functions: bool,
}

/// What a launch of a kernel must provide.
#[derive(Clone, Debug)]
pub struct KernelLayout {
    /// The parameters.
    pub arguments: Vec<Argument>,
    /// Where the hidden arguments start, or would.
    pub hidden_arguments_offset: u32,
    /// It or a callee may read the hidden arguments.
    pub uses_hidden_arguments: bool,
    /// The kernarg segment's size.
    pub kernarg_size: u32,
    /// The kernarg segment's alignment.
    pub kernarg_align: u32,
    /// The bytes of LDS before those that the launch adds.
    pub lds_bytes: u32,
    /// It reaches an `lds` symbol whose size the launch gives.
    pub uses_dynamic_lds: bool,
}

/// A name that the code mentions and the module does not define.
#[derive(Clone, Copy, Debug)]
pub struct Import {
    /// The name.
    pub symbol: Symbol,
    /// Whether it is used as a function.
    pub is_function: bool,
    /// The first function that mentions it.
    pub user: Symbol,
    /// Where it does.
    pub loc: SourceLoc,
}

/// A module, ready for each of its functions to be compiled apart from the rest.
pub struct Analysis<'p> {
    program: &'p Program,
    target: Target,
    bodies: Vec<Body<'p>>,
    /// Each compiled function's place in `bodies`.
    places: SecondaryMap<Symbol, Option<u32>>,
    kernels: Vec<Option<KernelLayout>>,
    imports: Vec<Import>,
    graph: CallGraph,
    lds: lds::Layout,
    /// By the call graph's places.
    inputs: Vec<InputSet>,
    settings: Vec<Option<Settings>>,
    /// An address of private memory or LDS may come from memory or another function.
    local_addresses_travel: bool,
    trampoline_dwords: u32,
}

impl<'p> Analysis<'p> {
    /// Analyses a program whose functions Cranelift's verifier accepts.
    pub fn new(
        program: &'p Program,
        target: Target,
        options: AnalysisOptions,
    ) -> Result<Self, Error> {
        let (bodies, imports) = reachable_bodies(program, target, options)?;
        let mut places = SecondaryMap::with_capacity(program.items.len());
        bodies.iter().zip(0..).for_each(|(body, place)| places[body.symbol] = Some(place));
        let exported = options.export_device_functions && bodies.iter().any(|body| !body.is_kernel);
        let graph = CallGraph::new(program, &bodies, exported);
        let lds = lds::Layout::new(program, target, &bodies, &graph)?;
        let local_addresses_travel = exported
            || imports.iter().any(|import| import.is_function)
            || bodies.iter().any(|body| body.origins.local_address_escapes);
        let promised = |node| {
            let Node::Function(symbol) = node else {
                return None;
            };
            let kernel = program.function(symbol)?.attributes.kernel.as_ref();
            kernel.map(Settings::of).or(exported.then(Settings::default))
        };
        let settings = graph.inherit(promised, Settings::common);
        let tail_signatures = bodies
            .iter()
            .map(|body| &body.clif.signature)
            .filter(|own| own.call_conv == CallConv::Tail);
        let trampoline_dwords = tail_signatures
            .map(|own| dwords_in_memory(&own.params).max(dwords_in_memory(&own.returns)))
            .max()
            .unwrap_or(0);
        let (kernels, inputs) = (Vec::new(), Vec::new());
        let mut analysis = Self {
            program,
            target,
            bodies,
            places,
            kernels,
            imports,
            graph,
            lds,
            inputs,
            settings,
            local_addresses_travel,
            trampoline_dwords,
        };
        analysis.inputs = analysis.gather_inputs();
        analysis.kernels = analysis.lay_out_kernels()?;
        Ok(analysis)
    }

    /// The program.
    pub(crate) fn program(&self) -> &'p Program {
        self.program
    }

    /// What it is compiled for.
    pub fn target(&self) -> Target {
        self.target
    }

    /// The functions that need code, in the order of their definitions.
    pub fn functions(&self) -> impl ExactSizeIterator<Item = Symbol> {
        self.bodies.iter().map(|body| body.symbol)
    }

    /// The names that another object must define.
    pub fn imports(&self) -> &[Import] {
        &self.imports
    }

    /// A kernel's layout, or nothing for any other symbol.
    pub fn kernel(&self, symbol: Symbol) -> Option<&KernelLayout> {
        self.kernels[self.places[symbol]? as usize].as_ref()
    }

    /// What a function may assume.
    pub fn settings(&self, function: Symbol) -> Settings {
        self.settings[self.graph.place(function.as_u32())].unwrap_or_default()
    }

    /// What a function and its callees may read of the launch.
    pub(crate) fn inputs(&self, function: Symbol) -> InputSet {
        self.inputs[self.graph.place(function.as_u32())]
    }

    /// What each of [`Self::functions`] needs together with its callees, given what each needs
    /// alone and what to assume of code in other objects. Frames add up along the deepest path,
    /// and recursion makes the stack dynamic. The spill counts stay each function's own.
    pub fn total_usage(&self, own: impl Fn(Symbol) -> Usage, foreign: Usage) -> Vec<Usage> {
        let totals = self.graph.summarise(
            |total: &mut Usage, callee| {
                total.widen(callee);
                total.frame_bytes = total.frame_bytes.max(callee.frame_bytes);
            },
            |total, node, recursive| {
                let usage = match node {
                    Node::Function(symbol) if self.places[symbol].is_some() => own(symbol),
                    Node::Foreign => foreign,
                    _ => return,
                };
                total.widen(&usage);
                total.frame_bytes = total.frame_bytes.saturating_add(usage.frame_bytes);
                total.dynamic_stack |= recursive;
            },
        );
        let total = |symbol: Symbol| {
            let alone @ Usage { sgpr_spills, vgpr_spills, makes_calls, .. } = own(symbol);
            // The optimiser may have removed every call that the CLIF has.
            let total = if makes_calls { totals[self.graph.place(symbol.as_u32())] } else { alone };
            Usage { sgpr_spills, vgpr_spills, makes_calls, ..total }
        };
        self.functions().map(total).collect()
    }

    /// For each of [`Self::functions`], how long the longest chain of calls from it is. Recursion
    /// and code in other objects make that `u32::MAX`.
    pub fn call_heights(&self) -> Vec<u32> {
        let depths = self.graph.summarise(
            |depth: &mut u32, &callee| *depth = callee.max(*depth),
            |depth, node, recursive| match node {
                Node::Function(_) if !recursive => *depth = depth.saturating_add(1),
                Node::Function(_) | Node::Foreign => *depth = u32::MAX,
                Node::Group => {}
            },
        );
        let height = |symbol: Symbol| match depths[self.graph.place(symbol.as_u32())] {
            u32::MAX => u32::MAX,
            depth => depth - 1,
        };
        self.functions().map(height).collect()
    }

    fn place(&self, function: Symbol) -> usize {
        self.places[function].expect("the function is one that needs code") as usize
    }

    pub(crate) fn body(&self, function: Symbol) -> &Body<'p> {
        &self.bodies[self.place(function)]
    }

    /// What a call must pass on of the launch.
    pub(crate) fn call_inputs(&self, callee: Option<Symbol>, convention: CallConv) -> InputSet {
        let node = match callee {
            Some(callee) => self.graph.entry(self.program, callee),
            None => self.graph.indirect(convention == CallConv::Tail),
        };
        self.inputs[self.graph.place(node)]
    }

    /// Whether functions of this convention return their tail calls for the caller to make.
    pub(crate) fn uses_trampoline(&self, convention: CallConv) -> bool {
        self.graph.trampolines && convention == CallConv::Tail
    }

    /// The most dwords that the arguments or results of a `tail` function take in memory.
    pub(crate) fn trampoline_dwords(&self) -> u32 {
        self.trampoline_dwords
    }

    /// The address of an `lds` symbol, or else of the LDS that intrinsics use.
    pub(crate) fn lds_address(&self, function: Symbol, symbol: Option<Symbol>) -> u32 {
        let definition = symbol.map(|symbol| &self.program.items[symbol].definition);
        let is_dynamic = matches!(definition, Some(Definition::Lds(lds)) if lds.size.is_none());
        self.lds.address(self.place(function), symbol, is_dynamic)
    }

    /// Whether an address that comes from memory or another function may be private or in LDS.
    pub(crate) fn opaque_addresses_are_flat(&self, body: &Body) -> bool {
        let calls = || {
            body.references
                .iter()
                .any(|(to, _)| matches!(to, Reference::Call(_) | Reference::IndirectCall { .. }))
        };
        if body.is_kernel && !calls() {
            body.origins.local_address_escapes
        } else {
            self.local_addresses_travel
        }
    }

    fn gather_inputs(&self) -> Vec<InputSet> {
        let apertures_are_arguments =
            self.target.has(Feature::Flat) && !self.target.has(Feature::ApertureRegisters);
        self.graph.summarise(
            |inputs: &mut InputSet, callee| inputs.0 |= callee.0,
            |inputs, node, _| match node {
                Node::Function(symbol) if self.places[symbol].is_some() => {
                    let body = self.body(symbol);
                    inputs.0 |= body.inputs.0;
                    if apertures_are_arguments
                        && (body.origins.has_local_address || self.opaque_addresses_are_flat(body))
                    {
                        inputs.insert(Input::ImplicitArgPtr);
                    }
                    if body.may_trap && self.target.has(Feature::TrapNeedsQueuePointer) {
                        inputs.insert(Input::QueuePtr);
                    }
                }
                Node::Foreign => {
                    let passed =
                        &Input::ALL[Input::ImplicitArgPtr as usize..=Input::WorkitemIdZ as usize];
                    passed.iter().for_each(|&input| inputs.insert(input));
                }
                _ => {}
            },
        )
    }

    /// For each body, the parameters that addresses derive from. Empty if no kernel asks.
    fn dereferenced_params(&self) -> Vec<Vec<bool>> {
        let mut found = vec![Vec::new(); self.bodies.len()];
        let mut kernels = self
            .program
            .functions()
            .filter_map(|(_, function)| function.attributes.kernel.as_ref());
        if kernels.any(|kernel| kernel.buffers.is_none()) {
            self.graph.summarise(
                |(), ()| {},
                |(), node, _| {
                    let Node::Function(symbol) = node else { return };
                    let Some(place) = self.places[symbol] else {
                        return;
                    };
                    let of_callee = |callee| {
                        self.places[callee].map_or(&[][..], |place| &found[place as usize])
                    };
                    found[place as usize] =
                        kernarg::dereferenced_params(self.body(symbol), of_callee);
                },
            );
        }
        found
    }

    fn lay_out_kernels(&self) -> Result<Vec<Option<KernelLayout>>, Error> {
        let dereferenced = self.dereferenced_params();
        let lay_out = |(place, body): (usize, &Body)| {
            let Some(kernel) = self
                .program
                .function(body.symbol)
                .and_then(|function| function.attributes.kernel.as_ref())
            else {
                return Ok(None);
            };
            let arguments = kernarg::lay_out(&body.clif.signature, kernel, &dereferenced[place])
                .map_err(|cause| self.program.error_in(body.symbol, cause))?;
            let end = arguments.last().map_or(0, |last| last.offset + last.size);
            let hidden_arguments_offset = end.next_multiple_of(8);
            let uses_hidden_arguments = self.inputs(body.symbol).contains(Input::ImplicitArgPtr);
            let (size, least_align) = match uses_hidden_arguments {
                true => (hidden_arguments_offset + hidden::BYTES, 8),
                false => (end.next_multiple_of(4), 4),
            };
            let frame = &self.lds.frames[place];
            Ok(Some(KernelLayout {
                kernarg_size: size,
                kernarg_align: arguments
                    .iter()
                    .map(|argument| argument.align)
                    .fold(least_align, u32::max),
                arguments,
                hidden_arguments_offset,
                uses_hidden_arguments,
                lds_bytes: frame.size as u32,
                uses_dynamic_lds: frame.dynamic_align.is_some(),
            }))
        };
        self.bodies.iter().enumerate().map(lay_out).collect()
    }
}

fn dwords_in_memory(params: &[ir::AbiParam]) -> u32 {
    let bytes = |param: &ir::AbiParam| struct_bytes(param).unwrap_or(param.value_type.bytes());
    params.iter().map(|param| bytes(param).div_ceil(4)).fold(0, u32::saturating_add)
}

/// The functions that the kernels and exports reach after inlining, and the names that they lack.
fn reachable_bodies<'p>(
    program: &'p Program,
    target: Target,
    options: AnalysisOptions,
) -> Result<(Vec<Body<'p>>, Vec<Import>), Error> {
    let choice = if options.inline {
        Choice::new(program, options.export_device_functions)
    } else {
        Choice::default()
    };
    let mut queue: Vec<_> = (program.functions())
        .filter(|(_, function)| {
            options.export_device_functions || function.attributes.kernel.is_some()
        })
        .collect();
    let mut seen = vec![false; program.items.len()];
    queue.iter().for_each(|(symbol, _)| seen[symbol.index()] = true);
    let (mut bodies, mut imports) = (Vec::new(), Vec::new());
    while let Some(&(user, function)) = queue.get(bodies.len()) {
        let body = Body::new(program, target, choice.apply(program, user, function)?)?;
        for &(reference, inst) in &body.references {
            let (symbol, is_function) = match reference {
                Reference::Call(symbol)
                | Reference::TailCall(symbol)
                | Reference::FunctionAddress(symbol) => (symbol, true),
                Reference::DataAddress(symbol) => (symbol, false),
                Reference::IndirectCall { .. } | Reference::IndirectTailCall => continue,
            };
            match &program.items[symbol].definition {
                _ if std::mem::replace(&mut seen[symbol.index()], true) => {}
                Definition::Function(callee) => queue.push((symbol, callee)),
                Definition::Undefined => {
                    imports.push(Import { symbol, is_function, user, loc: body.loc(inst) })
                }
                Definition::Lds(_) | Definition::Data(_) => {}
            }
        }
        bodies.push(body);
    }
    bodies.sort_by_key(|body| program.function(body.symbol).map(|function| function.first_loc));
    Ok((bodies, imports))
}
