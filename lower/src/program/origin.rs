//! Where each value comes from: which space an address is in, what it cannot alias, how it is
//! aligned, and which block parameters are booleans or matrix accumulators.

use cranelift_codegen::ir::{self, InstructionData, Opcode, types};
use cranelift_entity::EntityRef;
use wavelift_ssa::Space;

use super::body::{Body, Called, edges_of};
use super::{Definition, KernelAttributes, Program, struct_bytes};

/// Passes over the function before giving up on its block parameters. A loop takes two or three.
const MAX_ROUNDS: usize = 8;

/// The most alignment that is worth knowing.
const MAX_ALIGN_LOG2: u8 = 7;

/// The region of memory that nothing writes.
const CONSTANT_REGION: u8 = 255;

/// The region of data symbols and of the buffers that are not `noalias`.
const SHARED_REGION: u8 = 254;

/// What a value is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Not reached yet.
    #[default]
    Unseen,
    /// An `i8` that is 0 or 1.
    Boolean,
    /// A vector that an intrinsic wrote as one register tuple.
    Tuple,
    /// A number such as an index, which adding to an address does not move to another object.
    Number,
    /// Loaded, passed in or returned: a number, or any address that has escaped.
    Opaque,
    /// A kernel's parameter that is either a number or a global address.
    Parameter,
    /// Within a buffer or symbol: global memory at 64 bits, and LDS at 32.
    Object,
    /// A generic address of private memory.
    Private,
    /// A generic address of LDS.
    Lds,
    /// Any address at all, or the distance between two.
    Mixed,
}

impl Kind {
    fn may_be_local(self) -> bool {
        matches!(self, Self::Private | Self::Lds | Self::Mixed)
    }

    /// Whether `other`, of unknown origin, could point into the same object as this address.
    fn may_share_object(self, other: Self) -> bool {
        self.is_based() && other == Self::Opaque || self == Self::Object && other == Self::Parameter
    }

    fn is_based(self) -> bool {
        self == Self::Object || self.may_be_local()
    }
}

/// What is known of a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Origin {
    pub kind: Kind,
    /// Addresses with different non-zero regions never overlap.
    pub region: u8,
    /// The value's trailing zeros.
    pub align_log2: u8,
}

impl Origin {
    const fn of(kind: Kind) -> Self {
        Self { kind, region: 0, align_log2: 0 }
    }

    fn object(region: u8) -> Self {
        Self { region, ..Self::of(Kind::Object) }
    }

    fn aligned(self, zeros: u32) -> Self {
        Self { align_log2: zeros.min(MAX_ALIGN_LOG2.into()) as u8, ..self }
    }

    /// Whether it points to memory that nothing writes.
    pub fn is_constant(self) -> bool {
        self.region == CONSTANT_REGION
    }

    /// Either of two values.
    fn either(self, other: Self) -> Self {
        let kind = match (self.kind, other.kind) {
            (Kind::Unseen, _) => return other,
            (a, b) if a == b => a,
            (Kind::Tuple, _) | (_, Kind::Tuple) => Kind::Tuple,
            (a, b) if a.may_be_local() || b.may_be_local() => Kind::Mixed,
            (Kind::Parameter, Kind::Object) | (Kind::Object, Kind::Parameter) => Kind::Parameter,
            _ => Kind::Opaque,
        };
        let region = if self.region == other.region { self.region } else { 0 };
        Self { kind, region, align_log2: self.align_log2.min(other.align_log2) }
    }

    /// The sum of two values.
    fn plus(self, other: Self) -> Self {
        let base = match (self.kind, other.kind) {
            (a, b) if a.is_based() && b.is_based() => Self::of(Kind::Mixed),
            (a, _) if a.is_based() => self,
            (_, b) if b.is_based() => other,
            (Kind::Opaque, _) | (_, Kind::Opaque) => Self::of(Kind::Opaque),
            (Kind::Parameter, _) | (_, Kind::Parameter) => Self::of(Kind::Parameter),
            _ => Self::of(Kind::Number),
        };
        Self { align_log2: self.align_log2.min(other.align_log2), ..base }
    }
}

/// The origins of a function's values.
#[derive(Default)]
pub(crate) struct Origins {
    values: Vec<Origin>,
    /// It makes a generic address of private memory or LDS.
    pub has_local_address: bool,
    /// It lets such an address out of sight.
    pub local_address_escapes: bool,
}

impl Origins {
    pub(super) fn new(program: &Program, body: &Body, kernel: Option<&KernelAttributes>) -> Self {
        let dfg = &body.clif.dfg;
        let origins = Self { values: vec![Origin::default(); dfg.num_values()], ..Self::default() };
        let mut places = vec![0; dfg.num_blocks()];
        body.blocks().enumerate().for_each(|(place, (block, _))| places[block.index()] = place);
        let mut flow = Flow { program, body, dfg, origins, places, unsettled: None };
        flow.enter(kernel);
        let mut start = 0;
        for round in 1.. {
            if round == MAX_ROUNDS {
                start = 0;
                for param in body.blocks().skip(1).flat_map(|(block, _)| dfg.block_params(block)) {
                    let origin = &mut flow.origins.values[param.index()];
                    *origin = origin.either(Origin::of(Kind::Mixed));
                }
            }
            for (place, (_, insts)) in body.blocks().enumerate().skip(start) {
                insts.iter().for_each(|&inst| flow.visit(inst, place));
            }
            match flow.unsettled.take() {
                Some(place) => start = place,
                None => break,
            }
        }
        flow.origins
    }

    #[inline]
    pub fn get(&self, dfg: &ir::DataFlowGraph, value: ir::Value) -> Origin {
        match self.values[value.index()] {
            Origin { kind: Kind::Unseen, .. } => self.values[dfg.resolve_aliases(value).index()],
            origin => origin,
        }
    }
}

struct Flow<'a> {
    program: &'a Program,
    body: &'a Body<'a>,
    dfg: &'a ir::DataFlowGraph,
    origins: Origins,
    /// Each block's place in the order of visits.
    places: Vec<usize>,
    /// The first place whose block had a parameter change after its visit.
    unsettled: Option<usize>,
}

impl Flow<'_> {
    #[inline]
    fn get(&self, value: ir::Value) -> Origin {
        self.origins.get(self.dfg, value)
    }

    fn enter(&mut self, kernel: Option<&KernelAttributes>) {
        let params = self.body.params();
        for (&value, param) in params.iter().zip(&self.body.clif.signature.params) {
            self.origins.values[value.index()] = match kernel {
                _ if struct_bytes(param).is_some() => self.local(Kind::Private).aligned(2),
                Some(_) if param.value_type == types::I64 => Origin::of(Kind::Parameter),
                _ => Origin::of(Kind::Opaque),
            };
        }
        let Some(kernel) = kernel else { return };
        let shared = kernel.buffers.iter().flatten().map(|&index| (index, SHARED_REGION));
        let own_regions = (1..SHARED_REGION).chain(std::iter::repeat(SHARED_REGION));
        for (index, region) in shared.chain(kernel.noalias.iter().copied().zip(own_regions)) {
            self.origins.values[params[index as usize].index()] = Origin::object(region);
        }
    }

    fn local(&mut self, kind: Kind) -> Origin {
        self.origins.has_local_address = true;
        Origin::of(kind)
    }

    /// Notes that these values go where they cannot be followed. True if one may be local.
    #[inline]
    fn escape(&mut self, values: &[ir::Value]) -> bool {
        let local = |&value: &ir::Value| {
            self.get(value).kind.may_be_local() && self.dfg.value_type(value) == types::I64
        };
        let escapes = self.origins.has_local_address && values.iter().any(local);
        self.origins.local_address_escapes |= escapes;
        escapes
    }

    fn constant(&self, value: ir::Value) -> Option<i64> {
        match self.dfg.insts[self.dfg.value_def(value).inst()?] {
            InstructionData::UnaryImm { imm, .. } => Some(imm.bits()),
            _ => None,
        }
    }

    #[inline]
    fn visit(&mut self, inst: ir::Inst, place: usize) {
        let data = &self.dfg.insts[inst];
        let origin = match *data {
            InstructionData::UnaryImm { imm, .. } => {
                let boolean =
                    matches!(imm.bits(), 0 | 1) && self.dfg.ctrl_typevar(inst) == types::I8;
                Origin::of(if boolean { Kind::Boolean } else { Kind::Number })
                    .aligned(imm.bits().trailing_zeros())
            }
            InstructionData::Binary { opcode, args } => self.binary(opcode, args),
            InstructionData::Unary { opcode: Opcode::Uextend | Opcode::Sextend, arg }
                if self.dfg.value_type(arg) != types::I64 =>
            {
                Origin::of(Kind::Number).aligned(self.get(arg).align_log2.into())
            }
            InstructionData::Ternary {
                opcode: Opcode::Select | Opcode::SelectSpectreGuard,
                args: [_, a, b],
            } => self.get(a).either(self.get(b)),
            InstructionData::IntCompare { args: [a, _], .. }
            | InstructionData::FloatCompare { args: [a, _], .. } => {
                Origin::of(if self.dfg.value_type(a).is_vector() {
                    Kind::Opaque
                } else {
                    Kind::Boolean
                })
            }
            InstructionData::StackAddr { stack_slot, offset, .. } => {
                let slot =
                    u32::from(self.body.clif.sized_stack_slots[stack_slot].align_shift).max(2);
                self.local(Kind::Private).aligned(slot.min(i32::from(offset).trailing_zeros()))
            }
            InstructionData::UnaryGlobalValue { global_value, .. } => {
                self.symbol(inst, global_value)
            }
            InstructionData::Call { func_ref, .. } => self.call(inst, func_ref),
            InstructionData::Jump { .. }
            | InstructionData::Brif { .. }
            | InstructionData::BranchTable { .. } => {
                return self.follow_edges(inst, place);
            }
            InstructionData::Load { .. }
            | InstructionData::LoadNoOffset { opcode: Opcode::AtomicLoad, .. }
            | InstructionData::CondTrap { .. } => Origin::of(Kind::Opaque),
            InstructionData::Store { args: [value, _], .. }
            | InstructionData::StoreNoOffset { args: [value, _], .. } => {
                self.escape(&[value]);
                return;
            }
            InstructionData::AtomicRmw { .. } | InstructionData::AtomicCas { .. } => {
                self.escape(&self.dfg.inst_args(inst)[1..]);
                Origin::of(Kind::Opaque)
            }
            _ => self.unknown(self.dfg.inst_args(inst), Kind::Opaque),
        };
        for result in self.dfg.inst_results(inst) {
            self.origins.values[result.index()] = origin;
        }
    }

    /// The result of an operation that addresses are not followed through.
    #[inline]
    fn unknown(&mut self, args: &[ir::Value], kind: Kind) -> Origin {
        // Such a result may cancel an address in a sum, as `b + -a + a` does.
        if args.iter().any(|&arg| self.get(arg).kind.is_based()) {
            self.escape(args);
            return Origin::of(Kind::Mixed);
        }
        Origin::of(kind)
    }

    /// A product or a shift left. It is an index, unless it `may_be_address`.
    #[inline]
    fn scaled(&mut self, args: [ir::Value; 2], may_be_address: bool) -> Origin {
        let is_opaque = may_be_address && self.dfg.value_type(args[0]) == types::I64;
        self.unknown(&args, if is_opaque { Kind::Opaque } else { Kind::Number })
    }

    #[inline]
    fn binary(&mut self, opcode: Opcode, args: [ir::Value; 2]) -> Origin {
        let (a, b) = (self.get(args[0]), self.get(args[1]));
        let (a_zeros, b_zeros) = (u32::from(a.align_log2), u32::from(b.align_log2));
        match opcode {
            Opcode::Iadd => a.plus(b),
            Opcode::Isub if b.kind.is_based() || a.kind.may_share_object(b.kind) => {
                Origin::of(Kind::Mixed).aligned(a_zeros.min(b_zeros))
            }
            Opcode::Isub => a.plus(b),
            Opcode::Band | Opcode::Bor | Opcode::Bxor
                if a.kind == Kind::Boolean && b.kind == Kind::Boolean =>
            {
                Origin::of(Kind::Boolean)
            }
            Opcode::Band | Opcode::Bor | Opcode::Bxor => {
                let zeros = if opcode == Opcode::Band {
                    a_zeros.max(b_zeros)
                } else {
                    a_zeros.min(b_zeros)
                };
                let mask = if a.kind.is_based() { self.constant(args[1]) } else { None };
                // Changing an address's low bits aligns or tags it.
                match (opcode, mask) {
                    (Opcode::Band, Some(-0x10000..0))
                    | (Opcode::Bor | Opcode::Bxor, Some(0..0x10000)) => a,
                    (Opcode::Band, Some(0..0x10000)) => Origin::of(Kind::Number),
                    _ if a.kind.is_based() || b.kind.is_based() => Origin::of(Kind::Mixed),
                    _ if a.kind == Kind::Number && b.kind == Kind::Number => {
                        Origin::of(Kind::Number)
                    }
                    _ => Origin::of(Kind::Opaque),
                }
                .aligned(zeros)
            }
            Opcode::Ishl => {
                let width = i64::from(self.dfg.value_type(args[0]).lane_bits());
                let count = self.constant(args[1]).map_or(0, |count| count & (width - 1));
                // Shifts round an address down, or put its halves together.
                self.scaled(args, a.kind == Kind::Opaque || count >= 32)
                    .aligned(a_zeros + count as u32)
            }
            Opcode::Imul => self
                .scaled(args, a.kind == Kind::Opaque || b.kind == Kind::Opaque)
                .aligned(a_zeros + b_zeros),
            _ => self.unknown(&args, Kind::Opaque),
        }
    }

    fn symbol(&mut self, inst: ir::Inst, global: ir::GlobalValue) -> Origin {
        let Some((symbol, offset)) = self.body.symbol_value(global) else {
            return Origin::of(Kind::Opaque);
        };
        let (origin, align) = match &self.program.items[symbol].definition {
            Definition::Lds(lds) if self.dfg.ctrl_typevar(inst) == types::I64 => {
                (self.local(Kind::Lds), lds.align)
            }
            // Every dynamic symbol has the same address.
            Definition::Lds(lds) if lds.size.is_none() => {
                (Origin::object(SHARED_REGION), lds.align)
            }
            Definition::Lds(lds) => (Origin::object((symbol.index() % 253) as u8 + 1), lds.align),
            Definition::Data(data) if data.writable => (Origin::object(SHARED_REGION), data.align),
            Definition::Data(data) => (Origin::object(CONSTANT_REGION), data.align),
            Definition::Function(_) | Definition::Undefined => (Origin::object(0), 1),
        };
        origin.aligned(align.trailing_zeros().min(offset.trailing_zeros()))
    }

    fn call(&mut self, inst: ir::Inst, function: ir::FuncRef) -> Origin {
        let args = self.dfg.inst_args(inst);
        match self.body.called(function) {
            Called::Intrinsic(_, facts) => {
                self.escape(&args[usize::from(facts.accesses_first_argument)..]);
                match (facts.result_space, self.dfg.inst_results(inst)) {
                    (Some(Space::Private), _) => self.local(Kind::Private),
                    (Some(Space::Lds), _) => self.local(Kind::Lds),
                    (Some(Space::Global), _) if facts.invariant_result => {
                        Origin::object(CONSTANT_REGION).aligned(3)
                    }
                    (Some(Space::Global), _) => Origin::object(0),
                    (_, &[result])
                        if self.dfg.value_type(result).bits() >= 128 && args.len() >= 3 =>
                    {
                        Origin::of(Kind::Tuple)
                    }
                    _ => Origin::of(Kind::Opaque),
                }
            }
            Called::Libcall(ir::LibCall::Memcpy | ir::LibCall::Memmove | ir::LibCall::Memset) => {
                args.first().map_or(Origin::of(Kind::Opaque), |&destination| self.get(destination))
            }
            Called::Libcall(_) => Origin::of(Kind::Opaque),
            Called::Function(_) | Called::Unused => {
                let params = &self.dfg.signatures[self.dfg.ext_funcs[function].signature].params;
                for (arg, _) in
                    args.iter().zip(params).filter(|(_, param)| struct_bytes(param).is_none())
                {
                    self.escape(&[*arg]);
                }
                Origin::of(Kind::Opaque)
            }
        }
    }

    fn follow_edges(&mut self, inst: ir::Inst, place: usize) {
        for edge in edges_of(&self.body.clif, inst) {
            let block = edge.block(&self.dfg.value_lists);
            for (arg, param) in edge.args(&self.dfg.value_lists).zip(self.dfg.block_params(block)) {
                let Some(arg) = arg.as_value() else { continue };
                let old = self.origins.values[param.index()];
                let new = old.either(self.get(arg));
                let target = self.places[block.index()];
                if new != old && target <= place {
                    self.unsettled = Some(self.unsettled.map_or(target, |first| first.min(target)));
                }
                self.origins.values[param.index()] = new;
            }
        }
    }
}
