//! Why an instruction cannot be encoded or decoded.

use crate::Op;

/// What is wrong with an instruction. Operands are numbered as in [`Inst::operands`](crate::Inst::operands).
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message says it")]
pub enum Illegal {
    #[error("the target has no such instruction")]
    Unsupported,
    #[error("the instruction has no such form on this target")]
    Form,
    #[error("the operands or modifiers need a longer form")]
    NeedsLongerForm,
    #[error("operand {0} is of a kind that is not allowed there")]
    OperandKind(u8),
    #[error("operand {0} has the wrong width")]
    OperandWidth(u8),
    #[error("operand {0} does not exist on this target")]
    NoSuchOperand(u8),
    #[error("operand {0} is a misaligned tuple")]
    Misaligned(u8),
    #[error("operand {0} must be in the same register as its result")]
    NotTied(u8),
    #[error("the result overlaps operand {0}")]
    Overlap(u8),
    #[error("operands that must all be VGPRs or all be AGPRs are mixed")]
    MixedBanks,
    #[error("there are two different literals")]
    TwoLiterals,
    #[error("this form cannot hold a literal")]
    Literal,
    #[error("it reads more SGPRs and literals than the constant bus carries")]
    ConstantBus,
    #[error("the offset or immediate is out of range")]
    Offset,
    #[error("the target has no such addressing mode")]
    Addressing,
    #[error("a modifier is out of range or does not apply")]
    Modifier,
    #[error("the halves of the pair use the same register bank")]
    BankConflict,
}

/// An instruction that a target cannot run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot encode {op}: {cause}")]
pub struct EncodeError {
    /// The operation.
    pub op: Op,
    /// What is wrong with it.
    pub cause: Illegal,
}

/// Bytes that are not an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    /// The bytes end inside the instruction.
    #[error("the code ends inside an instruction")]
    Truncated,
    /// No compute instruction of the target starts with this dword.
    #[error("unknown instruction {0:#010x}")]
    Unknown(u32),
    /// The operation is known, but the target cannot run it like this.
    #[error("illegal {0}: {1}")]
    Illegal(Op, Illegal),
    /// The instruction has reserved bits set, or ones that only graphics uses.
    #[error("{0} has reserved or unsupported bits set")]
    ReservedBits(Op),
}
