//! A function after register allocation.

use wavelift_isa as isa;
use wavelift_isa::descriptor::KernelDescriptor;

use crate::{Drain, SourceLoc, Symbol};

/// What an instruction refers to, or stands for, beyond its bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Link {
    /// Nothing.
    #[default]
    None,
    /// A branch to this index of [`Code::block_starts`].
    Branch(u32),
    /// Its literal is the low half of the distance to the symbol from the end of the nearest
    /// `s_getpc_b64` before it.
    SymbolLow(Symbol),
    /// The high half of that distance.
    SymbolHigh(Symbol),
    /// An `s_swappc_b64` that calls a function.
    Call,
    /// An `s_setpc_b64` that returns.
    Return,
    /// An `s_trap` with this trap code.
    Trap(u8),
    /// A placeholder, which becomes the waits that are needed here, or nothing.
    Drain(Drain),
}

/// An instruction with physical registers.
#[derive(Clone, Copy, Debug)]
pub struct Placed {
    /// The instruction.
    pub inst: isa::Inst,
    /// What it refers to.
    pub link: Link,
    /// Where it came from.
    pub loc: SourceLoc,
}

/// What a function needs of the hardware, not counting its callees.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// One past the highest SGPR, without VCC and the other special registers.
    pub sgprs: u32,
    /// One past the highest VGPR.
    pub vgprs: u32,
    /// One past the highest AGPR.
    pub agprs: u32,
    /// It touches VCC.
    pub vcc: bool,
    /// It sets up FLAT_SCRATCH.
    pub flat_scratch: bool,
    /// What it adds to each work-item's stack, spills and padding included.
    pub frame_bytes: u32,
    /// It grows its frame at run time.
    pub dynamic_stack: bool,
    /// It calls a function.
    pub makes_calls: bool,
    /// Dwords spilled from SGPRs.
    pub sgpr_spills: u32,
    /// Dwords spilled from VGPRs.
    pub vgpr_spills: u32,
}

impl Usage {
    /// Makes room for `other`'s registers and dynamic stack too. Frames and spills stay as they are.
    pub fn widen(&mut self, other: &Self) {
        self.sgprs = self.sgprs.max(other.sgprs);
        self.vgprs = self.vgprs.max(other.vgprs);
        self.agprs = self.agprs.max(other.agprs);
        self.vcc |= other.vcc;
        self.flat_scratch |= other.flat_scratch;
        self.dynamic_stack |= other.dynamic_stack;
    }
}

/// A function's hardware instructions, in the order of the code.
///
/// Branches only end blocks: a block ends in at most one `s_cbranch_*` and then at most one
/// `s_branch`. Without an `s_branch`, return or `s_endpgm` it falls into the next.
#[derive(Clone, Debug, Default)]
pub struct Code {
    /// The instructions.
    pub insts: Vec<Placed>,
    /// Where each block starts in `insts`. A block may be empty.
    pub block_starts: Vec<u32>,
    /// What it needs.
    pub usage: Usage,
    /// An SGPR pair that is dead at every branch, for those that turn out too far for 16 bits.
    /// It is not counted in `usage`.
    pub far_branch_temporary: Option<isa::Reg>,
    /// For a kernel, a descriptor with the inputs that the code expects: user and system SGPRs,
    /// work-item ids, and whether it has scratch. Sizes, register counts and modes are left to
    /// the emitter.
    pub descriptor: Option<KernelDescriptor>,
}

impl Code {
    /// An indexed move names its whole tuple, so that waits and hazards cover every register that
    /// it may touch. The encoding wants only the first.
    pub fn narrow_indexed_operands(&mut self) {
        let mut is_indexing = false;
        for Placed { inst, .. } in &mut self.insts {
            is_indexing = (is_indexing || inst.op == isa::Op::s_set_gpr_idx_on)
                && inst.op != isa::Op::s_set_gpr_idx_off;
            if is_indexing || inst.info().is(isa::Traits::INDEXED) {
                for operand in &mut inst.operands {
                    *operand = operand.reg().map_or(*operand, |reg| reg.dword(0).into());
                }
            }
        }
    }
}
