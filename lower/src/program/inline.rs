//! Choosing which calls to inline, and having Cranelift do it.

use std::borrow::Cow;

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::inline::{Inline, InlineCommand};
use cranelift_codegen::ir::{self, InstBuilder, InstructionData, Opcode};
use cranelift_codegen::traversals::Dfs;
use cranelift_entity::EntityRef;
use wavelift_mir::{SourceLoc, Symbol};

use super::graph::Graph;
use super::{Function, Program, struct_bytes};
use crate::Error;

/// A function of at most this many instructions, with its own calls inlined, is inlined wherever
/// it is called. A call costs about as much in moves, waits and saved registers.
const SMALL: usize = 64;

/// Cranelift moves the rest of the block at each call that it inlines, so blocks are first cut
/// after this many calls. A function with more calls is not itself inlined.
const CALLS_PER_BLOCK: usize = 64;

/// A function with its calls inlined. The lists go with those of [`Function`].
pub(super) struct Inlined<'p> {
    pub symbol: Symbol,
    pub function: &'p Function,
    pub clif: Cow<'p, ir::Function>,
    pub callees: Cow<'p, [Option<Symbol>]>,
    pub symbols: Cow<'p, [Option<Symbol>]>,
    /// Where each instruction was written. Empty if nothing was inlined.
    pub locs: Vec<SourceLoc>,
}

/// The functions whose calls are all inlined.
#[derive(Default)]
pub(super) struct Choice(Vec<bool>);

impl Choice {
    /// Chooses the small functions, and those whose one caller is their only use.
    pub fn new(program: &Program, exported: bool) -> Self {
        if program.functions.len() < 2 {
            return Self::default();
        }
        let count = program.items.len();
        let mut graph = Graph::new(count);
        let mut mentions = vec![usize::from(exported); count];
        for (symbol, function) in program.functions() {
            function.symbols.iter().flatten().for_each(|named| mentions[named.index()] += 1);
            let defined = |callee: &Symbol| program.function(*callee).is_some();
            if !function.callees.iter().flatten().any(defined) {
                continue;
            }
            for inst in instructions(&function.clif) {
                let (InstructionData::Call { func_ref, .. }
                | InstructionData::FuncAddr { func_ref, .. }) = function.clif.dfg.insts[inst]
                else {
                    continue;
                };
                if let Some(callee) = function.callees[func_ref.index()].filter(defined) {
                    mentions[callee.index()] += 1;
                    if function.clif.dfg.insts[inst].opcode().is_call() {
                        graph.add_edge(symbol.as_u32(), callee.as_u32());
                    }
                }
            }
        }
        let mut chosen = vec![false; count];
        let mut sizes = vec![0usize; count];
        for component in graph.components().iter() {
            let index = component[0] as usize;
            let Some(function) = program.function(Symbol::new(index)) else {
                continue;
            };
            let calls = &graph.successors[index];
            if graph.is_cycle(component)
                || calls.len() > CALLS_PER_BLOCK
                || !can_inline(program, function)
            {
                continue;
            }
            let own = function.clif.dfg.num_insts();
            let size =
                calls.iter().fold(own, |size, &callee| size.saturating_add(sizes[callee as usize]));
            if size <= SMALL || mentions[index] == 1 {
                (chosen[index], sizes[index]) = (true, size);
            }
        }
        Self(chosen)
    }

    fn has(&self, callee: Option<Symbol>) -> bool {
        callee.is_some_and(|callee| self.0.get(callee.index()) == Some(&true))
    }

    /// The function's code with the chosen functions inlined, outermost first, so that each
    /// instruction is copied once.
    pub fn apply<'p>(
        &self,
        program: &'p Program,
        symbol: Symbol,
        function: &'p Function,
    ) -> Result<Inlined<'p>, Error> {
        let mut code = Inlined {
            symbol,
            function,
            clif: Cow::Borrowed(&function.clif),
            callees: Cow::Borrowed(&function.callees),
            symbols: Cow::Borrowed(&function.symbols),
            locs: Vec::new(),
        };
        if !function.callees.iter().any(|&callee| self.has(callee)) {
            return Ok(code);
        }
        let mut context = cranelift_codegen::Context::for_function(function.clif.clone());
        code.locs.extend(
            (0..function.clif.dfg.num_insts() as u32)
                .map(|index| SourceLoc(function.first_loc + index)),
        );
        cut_long_blocks(&mut context.func);
        context
            .inline(Inliner { program, choice: self, code: &mut code, walk: Dfs::new() })
            .map_err(|error| program.error_in(symbol, format!("inlining failed: {error}")))?;
        context.func.dfg.resolve_all_aliases();
        code.locs.resize(context.func.dfg.num_insts(), SourceLoc::NONE);
        code.clif = Cow::Owned(context.func);
        Ok(code)
    }
}

fn instructions(clif: &ir::Function) -> impl Iterator<Item = ir::Inst> {
    clif.layout.blocks().flat_map(|block| clif.layout.block_insts(block))
}

fn can_inline(program: &Program, function: &Function) -> bool {
    // Inlining would neither copy a structure nor free the callee's dynamic stack.
    let allocates =
        function.callees.iter().flatten().any(|&callee| program.items[callee].name == "gpu_alloca");
    let copies = function.clif.signature.params.iter().any(|param| struct_bytes(param).is_some());
    let has_code = function.clif.layout.entry_block().is_some();
    function.attributes.kernel.is_none()
        && !function.attributes.noinline
        && has_code
        && !allocates
        && !copies
}

fn cut_long_blocks(clif: &mut ir::Function) {
    let calls = instructions(clif).filter(|&inst| clif.dfg.insts[inst].opcode() == Opcode::Call);
    let cuts: Vec<_> = calls.step_by(CALLS_PER_BLOCK).skip(1).collect();
    for call in cuts.into_iter().rev() {
        let Some(block) = clif.layout.inst_block(call) else {
            continue;
        };
        let rest = clif.dfg.make_block();
        clif.layout.split_block(rest, call);
        FuncCursor::new(clif).at_bottom(block).ins().jump(rest, &[]);
    }
}

struct Inliner<'a, 'p> {
    program: &'p Program,
    choice: &'a Choice,
    code: &'a mut Inlined<'p>,
    walk: Dfs,
}

impl Inline for Inliner<'_, '_> {
    fn inline(
        &mut self,
        caller: &ir::Function,
        _: ir::Inst,
        opcode: Opcode,
        reference: ir::FuncRef,
        _: &[ir::Value],
    ) -> InlineCommand<'_> {
        let symbol =
            self.code.callees[reference.index()].filter(|&callee| self.choice.has(Some(callee)));
        let declared = &caller.dfg.signatures[caller.dfg.ext_funcs[reference].signature];
        let Some(callee) = symbol
            .and_then(|symbol| self.program.function(symbol))
            .filter(|callee| opcode != Opcode::TryCall && callee.clif.signature == *declared)
        else {
            return InlineCommand::KeepCall;
        };

        // Cranelift appends the callee's references, and copies its instructions in preorder. It
        // keeps neither source locations nor the numbered names of data, so both are tracked here.
        self.code.callees.to_mut().extend(&callee.callees);
        self.code.symbols.to_mut().extend(&callee.symbols);
        self.code.locs.resize(caller.dfg.num_insts(), SourceLoc::NONE);
        for block in self.walk.pre_order_iter(&callee.clif) {
            for inst in callee.clif.layout.block_insts(block) {
                let copied = callee.clif.dfg.insts[inst].opcode();
                let becomes_call_and_jump =
                    opcode == Opcode::Call && copied.is_return() && copied.is_call();
                let loc = SourceLoc(callee.first_loc + inst.as_u32());
                self.code
                    .locs
                    .extend(std::iter::repeat_n(loc, 1 + usize::from(becomes_call_and_jump)));
            }
        }
        InlineCommand::Inline { callee: Cow::Borrowed(&callee.clif), visit_callee: true }
    }
}
