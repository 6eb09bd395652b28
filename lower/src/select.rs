//! Instruction selection: scalar SSA to the machine IR.
//!
//! One pass goes forward over the blocks. It emits every node, even one that a later rule folds
//! into its user; a backward sweep then drops whatever nothing reads.

mod abi;
mod addressing;
mod conditions;
mod control;
mod copies;
mod cross_lane;
mod emitter;
mod homes;
mod indexed;
mod joins;
mod machine;
mod memory;
mod memory_model;
mod memory_ops;
mod modifiers;
mod operands;
mod rules;
mod sweep;
mod traps;
mod wave_graph;

use cranelift_entity::SecondaryMap;
use wavelift_isa::Target;
use wavelift_mir::{self as mir, Operand, SourceLoc};
use wavelift_ssa::{self as ssa, Block, Cfg, Home, Input, Op, Ty, Uniformity, Value};

/// A function that cannot be selected.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct SelectError {
    /// The instruction at fault.
    pub loc: SourceLoc,
    /// What is wrong with it.
    pub cause: String,
}

/// Selects instructions. Reusing one saves its allocations.
#[derive(Default)]
pub struct Selector {
    cfg: Cfg,
    uniformity: Uniformity,
    tables: Tables,
}

#[derive(Default)]
struct Tables {
    /// How many times each value is read, up to 255.
    uses: SecondaryMap<Value, u8>,
    /// Where each value that has been selected is.
    places: Vec<Operand>,
    /// The operands of the instruction that gave each `Call` or `Machine` node its results.
    results: SecondaryMap<Value, mir::Span>,
    /// What each virtual register is known to hold.
    contents: Vec<emitter::Contents>,
    slot_offsets: Vec<u32>,
    copies: copies::Copies,
    joins: joins::Joins,
    control: control::Control,
    traps: Vec<traps::TrapSite>,
    sweep: sweep::Sweep,
}

/// The state of one function's selection.
struct Selection<'a> {
    target: Target,
    func: &'a ssa::Function,
    cfg: &'a Cfg,
    uniformity: &'a Uniformity,
    tables: &'a mut Tables,
    out: &'a mut mir::Function,
    inputs: [Operand; Input::ALL.len()],
    block: Block,
    position: u32,
    loc: SourceLoc,
    /// The boolean that SCC holds.
    scc: Option<Value>,
    /// M0 must be all ones whenever it is not in use.
    m0_bounds_lds: bool,
    error: Option<SelectError>,
}

impl Selector {
    /// Replaces `out` with the machine IR for `func`, whose graph is put in normal form.
    pub fn select(
        &mut self,
        target: Target,
        func: &mut ssa::Function,
        out: &mut mir::Function,
    ) -> Result<(), SelectError> {
        let Self { cfg, uniformity, tables } = self;
        loop {
            cfg.normalize(func)
                .and_then(|()| cfg.put_return_last(func))
                .map_err(|error| SelectError { loc: SourceLoc::NONE, cause: error.to_string() })?;
            uniformity.compute(func, cfg, target.wave_size(), |value, arguments| {
                homes::uniform_home(target, func, value, arguments)
            });
            if !ssa::expand::wrap_divergent_operands(func, target, cfg, uniformity) {
                break;
            }
        }
        uniformity.repair(func, cfg);

        out.clear();
        out.is_kernel = func.kernel.is_some();
        out.max_workgroup_size = func.max_workgroup_size;
        out.min_waves = func.min_waves;
        tables.places.clear();
        tables.places.resize(func.nodes.len(), Operand::None);
        tables.contents.clear();
        tables.copies.clear();
        tables.joins.plan(func, cfg, uniformity);
        let mut selection = Selection {
            target,
            func,
            cfg,
            uniformity,
            tables,
            out,
            inputs: [Operand::None; Input::ALL.len()],
            block: Block::ENTRY,
            position: 0,
            loc: SourceLoc::NONE,
            scc: None,
            m0_bounds_lds: false,
            error: None,
        };
        selection.select_function();
        if let Some(error) = selection.error {
            return Err(error);
        }
        tables.sweep.run(out, tables.copies.hoisted());
        Ok(())
    }
}

impl Selection<'_> {
    fn select_function(&mut self) {
        let needs = self.count_uses();
        self.begin_control_flow();
        for (position, &block) in self.cfg.order().iter().enumerate() {
            (self.block, self.position) = (block, position as u32);
            if block == Block::ENTRY {
                self.enter_function(needs);
            } else {
                self.enter_block();
            }
            for &value in &self.func.blocks[block].nodes {
                self.loc = self.func[value].loc;
                let place = self.select_node(value);
                self.set_place(value, place);
            }
            self.leave_block();
        }
        self.place_traps();
        self.close_wave_block();
    }

    fn count_uses(&mut self) -> abi::Needs {
        let (func, uses) = (self.func, &mut self.tables.uses);
        uses.clear();
        uses.resize(func.nodes.len());
        let mut needs = abi::Needs::default();
        for &block in self.cfg.order() {
            for &value in &func.blocks[block].nodes {
                needs.note_node(self.target, func, value);
                for &arg in func.args(value) {
                    uses[arg] = uses[arg].saturating_add(1);
                }
            }
            func.blocks[block].exit.uses().for_each(|arg| uses[arg] = uses[arg].saturating_add(1));
        }
        for (value, node) in func.nodes.iter() {
            if node.op == Op::Input && uses[value] > 0 {
                needs.inputs.insert(Input::ALL[node.imm as usize]);
            }
        }
        needs
    }

    fn select_node(&mut self, value: Value) -> Operand {
        let node = &self.func[value];
        match node.op {
            Op::Pack => self.pack_or_widen(value),
            Op::Extract => self.dwords_of(node.arg(0), node.imm as u8, node.ty.dwords()),
            Op::ReadIndexed | Op::WriteIndexed => self.select_indexed(value),
            Op::Result => self.further_result(value),
            Op::Machine => self.select_machine(value),
            Op::Icmp | Op::Fcmp => self.select_comparison(value),
            Op::And | Op::Or | Op::Xor | Op::Not | Op::Select if node.ty == Ty::BOOL => {
                self.select_logic(value)
            }
            Op::Ballot | Op::InverseBallot | Op::ReadFirstLane | Op::ReadLane | Op::PerLane => {
                self.select_cross_lane(value)
            }
            Op::Load | Op::Store | Op::Atomic(_) | Op::AtomicCas => self.select_access(value),
            Op::StackAddress => self.stack_address(node.imm as usize),
            Op::Alloca => self.alloca(node.arg(0)),
            Op::SymbolAddress => self.symbol_address(mir::Symbol::from_u32(node.imm as u32)),
            Op::Fence | Op::Barrier | Op::TrapIf | Op::Call => {
                match node.op {
                    Op::Fence => self.fence(node.access()),
                    Op::Barrier => self.barrier(),
                    Op::TrapIf => self.trap_if(node.arg(0), node.imm as u8),
                    _ => self.call(value),
                }
                Operand::None
            }
            _ => self.apply_rules(value),
        }
    }

    #[inline]
    fn home(&self, value: Value) -> Home {
        self.uniformity.home_at(self.func, value, self.position)
    }

    /// A value's node, if its arguments may be read here in its place. They may not once it has
    /// left a divergent loop: a scalar argument would be that of the wave's last iteration.
    #[inline]
    fn peek(&self, value: Value) -> Option<&'_ ssa::Node> {
        let node = &self.func[value];
        (!self.uniformity.escapes(node.block, self.position)).then_some(node)
    }

    /// Whether computing a value as part of the current node saves its own instruction.
    #[inline]
    fn can_fold(&self, value: Value) -> bool {
        let block = self.func[value].block;
        self.tables.uses[value] == 1
            && (block == self.block || self.cfg.loop_of(block) == self.cfg.loop_of(self.block))
    }

    /// Records the first error. Selection goes on with junk, which is never used.
    #[cold]
    fn fail(&mut self, cause: String) {
        self.error.get_or_insert(SelectError { loc: self.loc, cause });
    }
}
