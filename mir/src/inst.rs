//! Instructions over virtual registers.

use cranelift_entity::entity_impl;
use wavelift_isa as isa;

use crate::{LaneBlock, SourceLoc, Span, Symbol};

/// A virtual register: one tuple, defined once and whole.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VReg(u32);
entity_impl!(VReg, "%");

/// Where a virtual register lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bank {
    /// SGPRs, live along the wave's graph.
    Scalar,
    /// SGPRs that hold a lane mask. VCC suits it, since that allows the short encodings.
    Mask,
    /// VGPRs, live along the lanes' graph. Only the active lanes are kept.
    Vector,
    /// AGPRs, live along the lanes' graph.
    Accumulator,
}

impl Bank {
    /// Whether it is made of SGPRs.
    #[inline]
    pub fn is_scalar(self) -> bool {
        matches!(self, Self::Scalar | Self::Mask)
    }
}

/// A virtual register's bank and width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Class {
    /// The bank.
    pub bank: Bank,
    /// The width, from 1 to 32.
    pub dwords: u8,
}

/// A result or source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// Absent; for a pseudo-instruction's source or an edge's argument, any value.
    None,
    /// Part of a virtual register. A result is always the whole register. A source of several
    /// dwords starts at an offset that keeps the alignment which its bank and width need.
    Virtual {
        /// The register.
        reg: VReg,
        /// The part's first dword.
        offset: u8,
        /// The part's width.
        dwords: u8,
    },
    /// A register that is never allocated: EXEC, M0, null, TTMPs, the apertures, the stack and
    /// frame pointers, the scratch descriptor. Also VCC, within one block and never across a call.
    Fixed(isa::Reg),
    /// An inline constant, by its hardware code.
    Inline(u8),
    /// A literal. In a pseudo-instruction or an edge, every constant is a literal and one dword.
    Literal(u32),
}

impl From<isa::Operand> for Operand {
    #[inline]
    fn from(operand: isa::Operand) -> Self {
        match operand {
            isa::Operand::None => Self::None,
            isa::Operand::Reg(reg) => Self::Fixed(reg),
            isa::Operand::Inline(code) => Self::Inline(code),
            isa::Operand::Literal(bits) => Self::Literal(bits),
        }
    }
}

impl Operand {
    /// The virtual register that it is part of.
    #[inline]
    pub fn reg(self) -> Option<VReg> {
        match self {
            Self::Virtual { reg, .. } => Some(reg),
            _ => None,
        }
    }
}

/// The kinds of access that must have finished, for the memory model's sake.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Drain {
    /// Vector memory loads and returning atomics.
    pub loads: bool,
    /// Vector memory stores, other atomics, and cache write-backs.
    pub stores: bool,
    /// LDS accesses.
    pub lds: bool,
    /// Scalar loads.
    pub scalar: bool,
}

/// What an instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opcode {
    /// A hardware instruction, with the operands of its row. A tied source is an ordinary source.
    Hardware(isa::Op),
    /// The first instruction. Its results are [`Function::live_ins`](crate::Function::live_ins).
    Entry,
    /// Its result is its sources side by side, lowest first; with one source, a copy. Scalar
    /// sources and constants may fill a vector result, but not the reverse. Leaves SCC alone.
    Pack,
    /// Starts a block of the lanes' graph, with EXEC holding exactly the lanes that run it. Its
    /// results are the block's vector parameters.
    LaneStart(LaneBlock),
    /// The place for the moves of an edge of the lanes' graph. The first source says which lanes
    /// take the edge: all the active ones if it is `None`, and otherwise those of them in which
    /// that mask's bit equals `when`. The others are the target's parameters: vector registers,
    /// scalar registers or constants. SCC is dead here.
    ///
    /// Any vector instruction of the block comes before its first edge. Two edges of a block are
    /// both on the wave's way if the branch diverges, and in different wave blocks if not.
    LaneEdge {
        /// The block entered.
        to: LaneBlock,
        /// The value of the mask in the lanes that take the edge.
        when: bool,
    },
    /// The 64-bit scalar result is the symbol's address. Clobbers SCC.
    SymbolAddress(Symbol),
    /// Calls the address in the first source. The other sources and the results go in the
    /// registers that this index into [`Function::calls`](crate::Function::calls) gives.
    Call(u32),
    /// Ends the function. A device function returns its sources in `v0` and up, one dword each,
    /// with EXEC already as it was on entry.
    Return,
    /// Aborts the launch with a trap code. Ends a block that has no successor.
    Trap(u8),
    /// Waits for earlier accesses, if any are in flight. No memory access moves across it.
    Drain(Drain),
}

/// What the scheduler may assume of an instruction's memory access.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Memory {
    /// Only what its row says.
    #[default]
    Unknown,
    /// A load that no store affects.
    Invariant,
    /// It overlaps no access of another region.
    Region(u8),
    /// No other access moves across it.
    Ordered,
}

/// An instruction.
#[derive(Clone, Copy, Debug)]
pub struct Inst {
    /// What it does.
    pub opcode: Opcode,
    /// The encoding form, where it changes the meaning (DPP, SDWA). Otherwise the operands suit
    /// some form, and the shortest is picked after allocation.
    pub form: isa::Form,
    /// The modifiers.
    pub mods: isa::Mods,
    /// Its operands in [`Function::operands`](crate::Function::operands), results first.
    pub operands: Span,
    /// How many of them are results.
    pub results: u32,
    /// What is known of its memory access.
    pub memory: Memory,
    /// Where it came from.
    pub loc: SourceLoc,
}
