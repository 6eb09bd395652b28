//! One function's code after inlining: its reachable instructions, and what they refer to.

use std::borrow::Cow;

use cranelift_codegen::ir::{self, InstructionData, Opcode};
use cranelift_codegen::isa::CallConv;
use cranelift_entity::EntityRef;
use wavelift_isa::Target;
use wavelift_mir::{SourceLoc, Symbol};
use wavelift_ssa::{InputSet, Space};

use super::inline::Inlined;
use super::origin::Origins;
use super::{Definition, Program, is_reserved};
use crate::Error;
use crate::intrinsics::{self, Intrinsic};

/// What the analysis needs to know of an intrinsic.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct IntrinsicFacts {
    /// All that it may read of the launch, apertures aside.
    pub inputs: InputSet,
    /// Its first argument is an address that it dereferences and does not keep.
    pub accesses_first_argument: bool,
    /// Where its result points, if that is a 64-bit address.
    pub result_space: Option<Space>,
    /// Nothing writes where its result points.
    pub invariant_result: bool,
    /// The workgroup memory that it needs for itself.
    pub scratch_lds_bytes: u32,
}

/// What a `FuncRef` stands for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Called {
    /// No reachable instruction mentions it.
    Unused,
    Function(Symbol),
    Intrinsic(Intrinsic, IntrinsicFacts),
    Libcall(ir::LibCall),
}

/// How a function mentions another function, or data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reference {
    Call(Symbol),
    TailCall(Symbol),
    /// Calls an address, whose convention is `tail` or not.
    IndirectCall {
        tail_convention: bool,
    },
    IndirectTailCall,
    FunctionAddress(Symbol),
    DataAddress(Symbol),
}

/// A function, ready to translate.
pub(crate) struct Body<'p> {
    pub symbol: Symbol,
    pub is_kernel: bool,
    pub clif: Cow<'p, ir::Function>,
    /// The reachable blocks in reverse postorder, each with its end in `insts`.
    blocks: Vec<(ir::Block, u32)>,
    insts: Vec<ir::Inst>,
    called: Vec<Called>,
    symbols: Cow<'p, [Option<Symbol>]>,
    first_loc: u32,
    /// The locations of all instructions, if any were inlined.
    locs: Vec<SourceLoc>,
    pub references: Vec<(Reference, ir::Inst)>,
    /// What its own intrinsics read of the launch.
    pub inputs: InputSet,
    pub scratch_lds_bytes: u32,
    pub has_alloca: bool,
    pub may_trap: bool,
    pub origins: Origins,
}

impl<'p> Body<'p> {
    pub(super) fn new(
        program: &'p Program,
        target: Target,
        code: Inlined<'p>,
    ) -> Result<Self, Error> {
        let Inlined { symbol, function, clif, callees, symbols, locs } = code;
        let mut body = Self {
            symbol,
            is_kernel: function.attributes.kernel.is_some(),
            blocks: Vec::new(),
            insts: Vec::with_capacity(clif.dfg.num_insts()),
            called: vec![Called::Unused; callees.len()],
            clif,
            symbols,
            first_loc: function.first_loc,
            locs,
            references: Vec::new(),
            inputs: InputSet::default(),
            scratch_lds_bytes: 0,
            has_alloca: false,
            may_trap: false,
            origins: Origins::default(),
        };
        let order = reverse_postorder(&body.clif);
        if order.is_empty() {
            return Err(program.error_in(symbol, "the function has no blocks"));
        }
        body.blocks.reserve(order.len());
        for block in order {
            body.insts.extend(body.clif.layout.block_insts(block));
            body.blocks.push((block, body.insts.len() as u32));
        }
        for index in 0..body.insts.len() {
            let inst = body.insts[index];
            body.survey(program, target, &callees, inst)
                .map_err(|cause| program.error_at(symbol, body.loc(inst), cause))?;
        }
        body.origins = Origins::new(program, &body, function.attributes.kernel.as_ref());
        Ok(body)
    }

    /// The reachable blocks with their instructions. Each comes after its dominators.
    pub fn blocks(&self) -> impl Iterator<Item = (ir::Block, &[ir::Inst])> {
        let mut start = 0;
        self.blocks.iter().map(move |&(block, end)| {
            (block, &self.insts[std::mem::replace(&mut start, end as usize)..end as usize])
        })
    }

    /// The function's parameters.
    pub fn params(&self) -> &[ir::Value] {
        self.clif.dfg.block_params(self.blocks[0].0)
    }

    #[inline]
    pub fn loc(&self, inst: ir::Inst) -> SourceLoc {
        self.locs
            .get(inst.index())
            .copied()
            .unwrap_or(SourceLoc(self.first_loc.wrapping_add(inst.as_u32())))
    }

    #[inline]
    pub fn called(&self, function: ir::FuncRef) -> &Called {
        &self.called[function.index()]
    }

    /// The symbol and offset that a global value names.
    pub fn symbol_value(&self, global: ir::GlobalValue) -> Option<(Symbol, i64)> {
        match self.clif.global_values[global] {
            ir::GlobalValueData::Symbol { offset, tls: false, .. } => {
                Some((self.symbols[global.index()]?, offset.bits()))
            }
            _ => None,
        }
    }

    /// Whether a tail call to `callee` can jump back to this function's start. Memory from
    /// `%gpu_alloca` would pile up.
    pub fn loops_to(&self, callee: Symbol) -> bool {
        callee == self.symbol && !self.has_alloca
    }

    /// Notes what an instruction refers to.
    #[inline]
    fn survey(
        &mut self,
        program: &Program,
        target: Target,
        callees: &[Option<Symbol>],
        inst: ir::Inst,
    ) -> Result<(), String> {
        let reference = match self.clif.dfg.insts[inst] {
            InstructionData::Call { opcode, func_ref, .. } => {
                match self.resolve(program, target, callees, func_ref)? {
                    // A kernel has no caller whose stack could grow.
                    Called::Function(callee) if opcode == Opcode::Call || self.is_kernel => {
                        Reference::Call(callee)
                    }
                    Called::Function(callee) => Reference::TailCall(callee),
                    _ => return Ok(()),
                }
            }
            InstructionData::CallIndirect { opcode, sig_ref, .. } => {
                if opcode == Opcode::CallIndirect || self.is_kernel {
                    let tail_convention =
                        self.clif.dfg.signatures[sig_ref].call_conv == CallConv::Tail;
                    Reference::IndirectCall { tail_convention }
                } else {
                    Reference::IndirectTailCall
                }
            }
            InstructionData::FuncAddr { func_ref, .. } => {
                match self.resolve(program, target, callees, func_ref)? {
                    Called::Function(callee) => Reference::FunctionAddress(callee),
                    _ => return Err("intrinsics and libcalls have no address".into()),
                }
            }
            InstructionData::UnaryGlobalValue { opcode: Opcode::SymbolValue, global_value } => {
                let (symbol, _) = self
                    .symbol_value(global_value)
                    .ok_or("this is not the name of a function or of data")?;
                match &program.items[symbol].definition {
                    Definition::Function(callee) if callee.attributes.kernel.is_some() => {
                        return Err("a kernel has no address".into());
                    }
                    Definition::Function(_) => Reference::FunctionAddress(symbol),
                    _ => Reference::DataAddress(symbol),
                }
            }
            ref data => {
                let opcode = data.opcode();
                self.may_trap |= opcode.can_trap() || opcode == Opcode::Debugtrap;
                return Ok(());
            }
        };
        self.references.push((reference, inst));
        Ok(())
    }

    fn resolve(
        &mut self,
        program: &Program,
        target: Target,
        callees: &[Option<Symbol>],
        function: ir::FuncRef,
    ) -> Result<Called, String> {
        if matches!(self.called(function), Called::Unused) {
            let declared = &self.clif.dfg.ext_funcs[function];
            let signature = &self.clif.dfg.signatures[declared.signature];
            let called = match (callees[function.index()], &declared.name) {
                (Some(symbol), _) => resolve_name(program, target, symbol, signature)?,
                (None, ir::ExternalName::LibCall(libcall)) => Called::Libcall(*libcall),
                (None, _) => return Err("this is not the name of a function".into()),
            };
            if let Called::Intrinsic(_, facts) = called {
                self.inputs.0 |= facts.inputs.0;
                self.scratch_lds_bytes = self.scratch_lds_bytes.max(facts.scratch_lds_bytes);
                self.has_alloca |= facts.result_space == Some(Space::Private);
            }
            self.called[function.index()] = called;
        }
        Ok(*self.called(function))
    }
}

fn resolve_name(
    program: &Program,
    target: Target,
    symbol: Symbol,
    signature: &ir::Signature,
) -> Result<Called, String> {
    let name = &program.items[symbol].name;
    match &program.items[symbol].definition {
        Definition::Undefined if is_reserved(name) => {
            let intrinsic = intrinsics::resolve(name, signature, target)?;
            Ok(Called::Intrinsic(intrinsic, intrinsic.facts(target)))
        }
        Definition::Undefined => Ok(Called::Function(symbol)),
        Definition::Function(callee) if callee.attributes.kernel.is_some() => {
            Err(format!("%{name} is a kernel, which only a launch can start"))
        }
        Definition::Function(callee) if !agree(signature, &callee.clif.signature) => Err(format!(
            "%{name} is declared here as {signature}, but defined as {}",
            callee.clif.signature
        )),
        Definition::Function(_) => Ok(Called::Function(symbol)),
        Definition::Lds(_) | Definition::Data(_) => Err(format!("%{name} is data, not a function")),
    }
}

/// Whether a call with one signature reaches a function with the other intact.
fn agree(declared: &ir::Signature, defined: &ir::Signature) -> bool {
    let same = |a: &[ir::AbiParam], b: &[ir::AbiParam]| {
        let shape = |param: &ir::AbiParam| (param.value_type, super::struct_bytes(param));
        a.iter().map(shape).eq(b.iter().map(shape))
    };
    same(&declared.params, &defined.params)
        && same(&declared.returns, &defined.returns)
        && (declared.call_conv == CallConv::Tail) == (defined.call_conv == CallConv::Tail)
}

/// The edges out of a block.
pub(super) fn edges_of(clif: &ir::Function, inst: ir::Inst) -> &[ir::BlockCall] {
    clif.dfg.insts[inst].branch_destination(&clif.dfg.jump_tables, &clif.dfg.exception_tables)
}

fn reverse_postorder(clif: &ir::Function) -> Vec<ir::Block> {
    let edges =
        |block| clif.layout.last_inst(block).map_or(&[][..], |inst| edges_of(clif, inst)).iter();
    let mut order = Vec::with_capacity(clif.dfg.num_blocks());
    let mut seen = vec![false; clif.dfg.num_blocks()];
    let mut path: Vec<_> =
        clif.layout.entry_block().map(|entry| (entry, edges(entry))).into_iter().collect();
    while let Some((block, remaining)) = path.last_mut() {
        match remaining.next_back().map(|edge| edge.block(&clif.dfg.value_lists)) {
            Some(next) if !std::mem::replace(&mut seen[next.index()], true) => {
                path.push((next, edges(next)))
            }
            Some(_) => {}
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}
