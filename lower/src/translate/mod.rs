//! CLIF to scalar SSA.
//!
//! One pass in reverse postorder. Vectors become lanes or packed dwords, wide and narrow integers
//! become dword arithmetic, and each access gets its address space. The builder folds as it goes,
//! so the code here is written for the general case.

mod address;
mod call;
mod control;
mod convention;
mod float;
mod instruction;
mod integer;
mod libcall;
mod memory;
mod packed;
mod values;
mod vector;
mod wide;

use cranelift_codegen::ir;
use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use wavelift_isa::Target;
use wavelift_mir::Symbol;
use wavelift_ssa::{self as ssa, Builder, Value};

pub(crate) use address::Address;
pub use instruction::refusal;

use crate::Error;
use crate::program::{Analysis, Body, Settings};

/// The pieces of a value, lowest first.
pub(crate) type Parts = SmallVec<[Value; 16]>;

/// Success, or the cause of a refusal. The function and instruction are added later.
type Outcome<T = ()> = Result<T, String>;

/// Memory that translation reuses from one function to the next.
#[derive(Default)]
pub struct TranslateContext {
    /// How each CLIF value is held.
    held: Vec<values::Held>,
    /// The pieces of the values that have several.
    parts: Vec<Value>,
    /// Where each CLIF block starts.
    blocks: Vec<ssa::Block>,
    /// Each CLIF stack slot's index, once it is used.
    slots: Vec<Option<usize>>,
}

/// The state of translating one function.
pub(crate) struct Translator<'a> {
    pub b: Builder<'a>,
    pub target: Target,
    pub clif: &'a ir::Function,
    pub settings: Settings,
    analysis: &'a Analysis<'a>,
    body: &'a Body<'a>,
    context: &'a mut TranslateContext,
    /// An address of unknown origin may be private or in LDS.
    opaque_is_flat: bool,
    frame: call::Frame,
}

/// Translates one of [`Analysis::functions`], replacing the contents of `func`.
pub fn translate(
    analysis: &Analysis,
    function: Symbol,
    context: &mut TranslateContext,
    func: &mut ssa::Function,
) -> Result<(), Error> {
    let (body, settings, target) =
        (analysis.body(function), analysis.settings(function), analysis.target());
    func.clear();
    func.kernel = analysis
        .kernel(function)
        .map(|kernel| ssa::Kernel { implicit_args_offset: kernel.hidden_arguments_offset });
    func.workgroup_size = settings.workgroup_size;
    func.max_workgroup_size = settings.max_workgroup_size;
    func.min_waves = settings.min_waves;
    func.contract = settings.contract;
    func.flush_denormals = settings.flush_denormals;

    let clif: &ir::Function = &body.clif;
    refill(&mut context.held, clif.dfg.num_values(), values::Held::NOTHING);
    refill(&mut context.blocks, clif.dfg.num_blocks(), ssa::Block::ENTRY);
    refill(&mut context.slots, clif.sized_stack_slots.len(), None);
    context.parts.clear();

    let mut translator = Translator {
        b: Builder::new(func, target),
        target,
        clif,
        settings,
        analysis,
        body,
        context,
        opaque_is_flat: analysis.opaque_addresses_are_flat(body),
        frame: call::Frame::default(),
    };
    translator.function().map_err(|cause| Error {
        past_limit: translator.frame.slot_bytes > target.max_scratch_bytes().into(),
        ..analysis.program().error_at(function, translator.b.loc, cause)
    })
}

fn refill<T: Clone>(list: &mut Vec<T>, len: usize, value: T) {
    list.clear();
    list.resize(len, value);
}

impl Translator<'_> {
    fn function(&mut self) -> Outcome {
        self.receive_arguments()?;
        for (block, _) in self.body.blocks().skip(1) {
            self.declare_block(block)?;
        }
        for (index, (block, insts)) in self.body.blocks().enumerate() {
            if index > 0 {
                self.b.switch_to(self.context.blocks[block.index()]);
            }
            for &inst in insts {
                self.b.loc = self.body.loc(inst);
                self.instruction(inst)?;
            }
        }
        Ok(())
    }
}
