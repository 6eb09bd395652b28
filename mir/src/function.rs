//! A function over virtual registers, with its two control-flow graphs.

use cranelift_entity::{PrimaryMap, entity_impl};
use smallvec::SmallVec;
use wavelift_isa::Reg;

use crate::{Class, Inst, Operand, Symbol, VReg};

/// A block of the wave's graph. Blocks are numbered in the order of their code.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "block");

/// A block of the lanes' graph: the instructions from a [`LaneStart`] to the next one. They are
/// numbered in the order of their code, and only a loop's back edge leads to an earlier one.
///
/// [`LaneStart`]: crate::Opcode::LaneStart
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LaneBlock(u32);
entity_impl!(LaneBlock, "lanes");

/// A range of one of the function's arrays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    /// The first index.
    pub start: u32,
    /// One past the last.
    pub end: u32,
}

impl Span {
    /// The indices.
    #[inline]
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// An edge of the wave's graph. It may be critical.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    /// The block entered.
    pub to: Block,
    /// Its parameters' values, in [`Function::operands`]: scalar registers, EXEC, `None`, or
    /// literals, which extend their sign to fill a wider parameter.
    pub args: Span,
}

/// A block of the wave's graph. SCC, and VCC as a fixed register, are dead on entry.
#[derive(Clone, Debug, Default)]
pub struct BlockData {
    /// Its instructions, in [`Function::insts`].
    pub insts: Span,
    /// Its scalar parameters, in [`Function::operands`].
    pub params: Span,
    /// With two edges, the last instruction is an `s_cbranch_*` that takes the first. With one,
    /// there is no branch instruction. With none, the last instruction returns or traps.
    pub edges: SmallVec<[Edge; 2]>,
    /// How many loops it is in.
    pub loop_depth: u32,
}

/// Where a result of [`Opcode::Entry`](crate::Opcode::Entry) arrives.
///
/// A kernel's registers depend on whether it needs scratch, which spilling can still change, so
/// they are named by their contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LiveIn {
    /// A register that is known already.
    Fixed(Reg),
    /// The address of the dispatch packet.
    DispatchPtr,
    /// The address of the queue.
    QueuePtr,
    /// The address of the kernel's arguments.
    KernargPtr,
    /// The dispatch's 64-bit number.
    DispatchId,
    /// The workgroup's index on an axis, on targets that pass it in an SGPR.
    WorkgroupId(u8),
}

/// The registers in which a call passes its values.
#[derive(Clone, Debug, Default)]
pub struct CallSite {
    /// The function called, unless the call is indirect.
    pub callee: Option<Symbol>,
    /// One for each source after the address.
    pub args: SmallVec<[Reg; 8]>,
    /// One for each result.
    pub results: SmallVec<[Reg; 4]>,
}

/// A function in SSA form.
///
/// A scalar register's definition dominates its uses on the wave's graph, and a vector
/// register's on the lanes' graph. Vector instructions may run with EXEC at zero.
///
/// Private memory follows LLVM's convention. A kernel's frame starts at private address zero and
/// a device function's at its frame pointer `s33`; the stack pointer `s32` is just past the frame.
/// Both count bytes times lanes where scratch goes through the descriptor in `s[0:3]`. Register
/// allocation sets all of these up, and puts spills after [`Function::frame_bytes`].
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// The instructions, block after block.
    pub insts: Vec<Inst>,
    /// The operands of instructions, blocks and edges.
    pub operands: Vec<Operand>,
    /// The wave's graph. The first block is the entry, and no edge leads to it.
    pub blocks: PrimaryMap<Block, BlockData>,
    /// The number of blocks in the lanes' graph. The first starts right after the `Entry`.
    pub lane_blocks: u32,
    /// The virtual registers.
    pub classes: PrimaryMap<VReg, Class>,
    /// Where each result of the `Entry` arrives.
    pub live_ins: Vec<LiveIn>,
    /// The calls.
    pub calls: Vec<CallSite>,
    /// Whether it is an entry point.
    pub is_kernel: bool,
    /// The last axis of the work-item's id that a kernel needs.
    pub last_workitem_axis: u8,
    /// The axes of the workgroup's id that a kernel needs, in SGPRs or TTMPs.
    pub workgroup_axes: [bool; 3],
    /// Bytes of each work-item's frame taken by stack arguments and slots.
    pub frame_bytes: u32,
    /// It accesses private memory with scratch or buffer instructions.
    pub uses_scratch: bool,
    /// It has flat accesses, which may reach private memory.
    pub uses_flat: bool,
    /// It has a `movrel`, whose operands are whole tuples.
    pub indexes_registers: bool,
    /// It moves the stack pointer.
    pub has_alloca: bool,
    /// The most work-items that a workgroup has. They must all fit on one compute unit.
    pub max_workgroup_size: u32,
    /// The occupancy to keep even by spilling, or zero.
    pub min_waves: u32,
}

impl Function {
    /// Empties the function, keeping its memory.
    pub fn clear(&mut self) {
        fn emptied<T>(list: &mut Vec<T>) -> Vec<T> {
            list.clear();
            std::mem::take(list)
        }
        self.blocks.clear();
        self.classes.clear();
        *self = Self {
            insts: emptied(&mut self.insts),
            operands: emptied(&mut self.operands),
            blocks: std::mem::take(&mut self.blocks),
            classes: std::mem::take(&mut self.classes),
            live_ins: emptied(&mut self.live_ins),
            calls: emptied(&mut self.calls),
            ..Self::default()
        };
    }

    /// Makes a virtual register, and gives the whole of it.
    #[inline]
    pub fn new_reg(&mut self, class: Class) -> Operand {
        Operand::Virtual { reg: self.classes.push(class), offset: 0, dwords: class.dwords }
    }

    /// Stores a list of operands.
    #[inline]
    pub fn push_operands(&mut self, operands: &[Operand]) -> Span {
        let start = self.operands.len() as u32;
        self.operands.extend_from_slice(operands);
        Span { start, end: self.operands.len() as u32 }
    }

    /// An instruction's results.
    #[inline]
    pub fn results(&self, inst: &Inst) -> &[Operand] {
        &self.operands[inst.operands.range()][..inst.results as usize]
    }

    /// An instruction's sources.
    #[inline]
    pub fn sources(&self, inst: &Inst) -> &[Operand] {
        &self.operands[inst.operands.range()][inst.results as usize..]
    }
}
