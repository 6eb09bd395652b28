//! Instructions to bytes and back.
//!
//! Encoding checks the operands against the table and turns them into operand codes (`operands`),
//! then packs those by the instruction's layout (`scalar`, `vector`, `dual`, `memory`). Decoding
//! unpacks, and then encodes the result again: whatever the encoder would refuse, and any bit that
//! an [`Inst`] cannot express, is an error instead of being lost.

mod decode;
mod dual;
mod error;
mod layout;
mod memory;
mod operands;
mod scalar;
mod vector;

pub use decode::{Decoded, decode, disassemble};
pub use dual::{can_pair, encode_dual, operands_can_pair};
pub use error::{DecodeError, EncodeError, Illegal};
pub(crate) use memory::{LDS_OPCODE_BIT, reverses_data};
pub(crate) use vector::{
    encoded_sources, fits_short_form, has_result_select, is_half, resolved_form,
};

use crate::table::Format;
use crate::{Form, Inst, Target};
use operands::Codes;

/// The dwords of one instruction.
#[derive(Clone, Copy, Default)]
struct Words {
    words: [u32; 3],
    len: u8,
}

impl Words {
    #[inline]
    fn one(first: u32) -> Words {
        Words { words: [first, 0, 0], len: 1 }
    }

    #[inline]
    fn two(first: u32, second: u32) -> Words {
        Words { words: [first, second, 0], len: 2 }
    }

    /// Adds a literal or a DPP or SDWA dword, if there is one.
    #[inline]
    fn and(mut self, word: Option<u32>) -> Words {
        if let Some(word) = word {
            self.words[usize::from(self.len)] = word;
            self.len += 1;
        }
        self
    }

    #[inline]
    fn append_to(self, out: &mut Vec<u8>) {
        // A copy of fixed size is cheaper than one of the exact size.
        let end = out.len() + 4 * usize::from(self.len);
        out.extend_from_slice(self.words.map(u32::to_le_bytes).as_flattened());
        out.truncate(end);
    }
}

/// `width` bits of `word`, from bit `low`.
#[inline]
const fn bits(word: u32, low: u32, width: u32) -> u32 {
    word >> low & ((1 << width) - 1)
}

#[inline]
fn require(condition: bool, otherwise: Illegal) -> Result<(), Illegal> {
    if condition { Ok(()) } else { Err(otherwise) }
}

fn pack(target: Target, inst: &Inst) -> Result<Words, Illegal> {
    use Format::*;
    let encoding = target.encoding(inst.op);
    require(encoding.format != Absent, Illegal::Unsupported)?;
    let codes = Codes::of(target, inst)?;
    match encoding.format {
        Vop1 | Vop2 | Vopc | Vop3 | Vop3p => vector::pack(target, inst, encoding, &codes),
        Absent | Vopd => Err(Illegal::Form),
        _ if !matches!(inst.form, Form::Short | Form::Vop3) => Err(Illegal::Form),
        Sop1 | Sop2 | Sopc | Sopk | Sopp => scalar::pack(inst, encoding, &codes),
        Smem | Ds | Mubuf | Mtbuf | Flat | Scratch | Global => {
            memory::pack(target, inst, encoding, &codes)
        }
    }
}

/// Also refuses an early-clobber result that overlaps a source. The decoder lets that pass, because
/// LLVM emits it where the overlapped part of the source is undefined.
#[inline]
fn pack_checked(target: Target, inst: &Inst) -> Result<Words, EncodeError> {
    let blame = |cause| EncodeError { op: inst.op, cause };
    if target.is_early_clobber(inst.op) {
        operands::check_early_clobber(inst).map_err(blame)?;
    }
    pack(target, inst).map_err(blame)
}

/// Appends the bytes of `inst` to `out`, or leaves `out` alone and says why the target cannot run it.
/// The halves of a VOPD pair go to [`encode_dual`] instead.
///
/// ```
/// use wavelift_isa::{Inst, Op, Operand, Reg, Target, decode, encode};
/// let target: Target = "gfx900".parse().unwrap();
/// let (v0, v1) = (Reg::vgpr(0, 1).into(), Reg::vgpr(1, 1).into());
/// let inst = Inst::new(Op::v_add_nc_u32, &[v0, v1, Operand::int(4)]).shortest(target);
/// assert_eq!(inst.display(target).to_string(), "v_add_u32_e32 v0, 4, v1");
///
/// let mut bytes = Vec::new();
/// encode(target, &inst, &mut bytes).unwrap();
/// assert_eq!(bytes, [0x84, 0x02, 0x00, 0x68]);
/// assert_eq!(decode(target, &bytes).unwrap().inst, inst);
/// ```
pub fn encode(target: Target, inst: &Inst, out: &mut Vec<u8>) -> Result<(), EncodeError> {
    pack_checked(target, inst).map(|words| words.append_to(out))
}

impl Inst {
    /// Whether [`encode`] accepts the instruction.
    pub fn check(&self, target: Target) -> Result<(), EncodeError> {
        pack_checked(target, self).map(drop)
    }
}
