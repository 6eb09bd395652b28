//! Bytes to instructions.

use super::operands::{LITERAL, in_bank, is_negative_b16, operand};
use super::{DecodeError, Words, dual, memory, scalar, vector};
use crate::table::Format;
use crate::{Banks, Capabilities, Family, Feature, Form, Inst, Op, Operand, Role, Target};
use std::sync::OnceLock;

/// A decoded instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decoded {
    /// The instruction, or the X half of a VOPD pair.
    pub inst: Inst,
    /// The Y half of a VOPD pair.
    pub second: Option<Inst>,
    /// Its length in bytes.
    pub size: usize,
}

/// An instruction that is being unpacked.
pub(super) struct Reader {
    pub target: Target,
    pub inst: Inst,
    /// As many dwords as any instruction has, with zeros past the end of the input.
    pub words: [u32; 3],
    /// How many dwords belong to the instruction, leaving out a literal.
    pub used: usize,
    /// Bits that hardware ignores and assemblers fill differently.
    pub ignored: [u32; 3],
}

impl Reader {
    fn new(target: Target, op: Op, words: [u32; 3], used: usize) -> Reader {
        Reader { target, inst: Inst::new(op, &[]), words, used, ignored: [0; 3] }
    }

    fn peek(&self) -> u32 {
        self.words.get(self.used).copied().unwrap_or(0)
    }

    pub fn next_word(&mut self) -> u32 {
        let word = self.peek();
        self.used += 1;
        word
    }

    /// Sets operand `index` from its code, unless it is always absent on this target.
    pub fn set(&mut self, index: usize, code: u32) {
        let banks = self.target.operand_banks(self.inst.op, index);
        if banks != Banks::ABSENT {
            let operand = operand(
                self.target,
                code,
                self.inst.operand_dwords(index, self.target),
                self.peek(),
            );
            self.inst.operands[index] = in_bank(operand, banks == Banks::AGPR);
        }
    }

    /// Fills in the operands that have no field.
    fn finish(&mut self) -> Inst {
        for (index, expected) in self.inst.info().operands.iter().enumerate() {
            if expected.banks == Banks::LITERAL {
                self.set(index, LITERAL);
            } else if let (Role::Tied, Some(result)) = (expected.role, expected.tied_to) {
                // A swap encodes its second result as a source.
                let (from, to) = if result == 1 { (index, 1) } else { (0, index) };
                self.inst.operands[to] = self.inst.operands[from];
            }
        }
        self.narrow_literal();
        self.inst
    }

    /// Clears the high half of a literal that is read only as 16 bits: `llc` sign-extends some floats there.
    fn narrow_literal(&mut self) {
        let literal = self.peek();
        let uses =
            self.inst.operands.iter().rev().fold(0, |uses, &operand| {
                uses << 1 | u8::from(operand == Operand::Literal(literal))
            });
        if uses != 0
            && uses & !self.inst.info().halves == 0
            && !is_negative_b16(&self.inst, literal)
            && let Some(ignored) = self.ignored.get_mut(self.used)
        {
            *ignored = 0xffff_0000;
            for operand in self
                .inst
                .operands
                .iter_mut()
                .filter(|operand| **operand == Operand::Literal(literal))
            {
                *operand = Operand::Literal(literal & 0xffff);
            }
        }
    }
}

/// The operations of one family, sorted by format and opcode.
struct OpcodeIndex(Vec<(Format, u16, Op)>);

impl OpcodeIndex {
    fn of(target: Target) -> &'static OpcodeIndex {
        static INDEXES: [OnceLock<OpcodeIndex>; Family::COUNT] =
            [const { OnceLock::new() }; Family::COUNT];
        INDEXES[target.family() as usize].get_or_init(|| {
            let mut entries = Vec::with_capacity(2 * Op::COUNT);
            for &op in Op::ALL {
                let encoding = target.encoding(op);
                if target.supports(op) {
                    entries.push((encoding.format, encoding.opcode, op));
                }
                if encoding.capabilities.contains(Capabilities::SHORT | Capabilities::VOP3) {
                    entries.push((Format::Vop3, vector::long_opcode(target, encoding) as u16, op));
                }
                if encoding.capabilities.contains(Capabilities::DUAL_Y) {
                    entries.push((Format::Vopd, encoding.dual_opcode.into(), op));
                }
            }
            entries.sort_unstable();
            OpcodeIndex(entries)
        })
    }

    fn find(&self, format: Format, opcode: u32) -> Option<Op> {
        let found =
            self.0.binary_search_by_key(&(format, opcode as u16), |entry| (entry.0, entry.1));
        found.ok().map(|index| self.0[index].2)
    }
}

/// Decodes the instruction that `bytes` start with.
///
/// The target's wave size decides the width of lane masks, so it must be the code's own.
pub fn decode(target: Target, bytes: &[u8]) -> Result<Decoded, DecodeError> {
    let available = bytes.as_chunks::<4>().0;
    let words =
        [0, 1, 2].map(|index| available.get(index).map_or(0, |&word| u32::from_le_bytes(word)));
    let find = |(format, opcode)| Some((format, OpcodeIndex::of(target).find(format, opcode)?));
    let unknown =
        if available.is_empty() { DecodeError::Truncated } else { DecodeError::Unknown(words[0]) };

    let (mut reader, second);
    if words[0] >> 26 << 26 == dual::PREFIX && target.has(Feature::Vopd) {
        let half = |opcode, form| {
            let mut reader =
                Reader::new(target, find((Format::Vopd, opcode)).ok_or(unknown)?.1, words, 2);
            dual::unpack(&mut reader, form);
            Ok(reader)
        };
        let [x, y] = dual::identify(words[0]);
        (reader, second) = (half(x, Form::DualX)?, Some(half(y, Form::DualY)?.finish()));
    } else {
        let identity = if words[0] >> 30 == 0b10 {
            Some(scalar::identify(words[0]))
        } else {
            vector::identify(target, words[0]).or_else(|| memory::identify(target, &words))
        };
        let (format, op) = identity.and_then(find).ok_or(unknown)?;
        (reader, second) = (Reader::new(target, op, words, 1), None);
        match format {
            Format::Sop1 | Format::Sop2 | Format::Sopc | Format::Sopk | Format::Sopp => {
                scalar::unpack(&mut reader, format)
            }
            Format::Vop1 | Format::Vop2 | Format::Vopc => vector::unpack_short(&mut reader),
            Format::Vop3 | Format::Vop3p => vector::unpack_long(&mut reader, format),
            _ => memory::unpack(&mut reader, format),
        }
    }
    let inst = reader.finish();
    if reader.used > available.len() {
        return Err(DecodeError::Truncated);
    }

    let Words { words: again, len } = match &second {
        Some(second) => dual::pack(target, &inst, second)
            .map_err(|error| DecodeError::Illegal(error.op, error.cause))?,
        None => super::pack(target, &inst).map_err(|cause| DecodeError::Illegal(inst.op, cause))?,
    };
    let len = usize::from(len);
    if len > available.len() {
        return Err(DecodeError::Truncated);
    }
    if (0..len).any(|index| (again[index] ^ words[index]) & !reader.ignored[index] != 0) {
        return Err(DecodeError::ReservedBits(inst.op));
    }
    Ok(Decoded { inst, second, size: 4 * len })
}

/// Decodes all of `bytes`, giving each instruction with its offset. After an error it goes on at
/// the next dword.
pub fn disassemble(
    target: Target,
    bytes: &[u8],
) -> impl Iterator<Item = (usize, Result<Decoded, DecodeError>)> + '_ {
    let mut next = 0;
    std::iter::from_fn(move || {
        let offset = next;
        let decoded = decode(target, bytes.get(offset..).filter(|rest| !rest.is_empty())?);
        next += decoded.as_ref().map_or(4, |decoded| decoded.size);
        Some((offset, decoded))
    })
}
