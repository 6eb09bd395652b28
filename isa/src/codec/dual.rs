//! VOPD: two vector instructions in one.

use super::decode::Reader;
use super::operands::{Codes, FIRST_VGPR, scalar_code};
use super::vector::{ConstantBus, fits_short_form, second_short_source};
use super::{EncodeError, Illegal, Words, bits, require};
use crate::{Capabilities, Feature, Form, Inst, Mods, Op, Operand, Reg, Target};

pub(super) const PREFIX: u32 = 0x32 << 26;

/// The fields of one half.
struct Half {
    opcode: u32,
    result: u32,
    /// Both source fields, in place.
    sources: u32,
    literal: Option<u32>,
}

impl Half {
    fn of(target: Target, inst: &Inst, position: Capabilities) -> Result<Half, Illegal> {
        require(target.capabilities(inst.op).contains(position), Illegal::Form)?;
        let codes = Codes::of(target, inst)?;
        require(!inst.form.is_dpp() && inst.form != Form::Sdwa, Illegal::Form)?;
        require(
            inst.mods == Mods::default() && fits_short_form(target, inst),
            Illegal::NeedsLongerForm,
        )?;
        let second = second_short_source(inst.info()).map_or(0, |index| codes.code[index] & 0xff);
        Ok(Half {
            opcode: target.encoding(inst.op).dual_opcode.into(),
            result: codes.code[0] & 0xff,
            sources: codes.code[1] | second << 9,
            literal: codes.literal,
        })
    }
}

pub(super) fn pack(target: Target, x: &Inst, y: &Inst) -> Result<Words, EncodeError> {
    let blame = |op| move |cause| EncodeError { op, cause };
    let first = Half::of(target, x, Capabilities::DUAL_X).map_err(blame(x.op))?;
    let second = Half::of(target, y, Capabilities::DUAL_Y).map_err(blame(y.op))?;
    let literal = first.literal.or(second.literal);
    require(second.literal.is_none_or(|value| Some(value) == literal), Illegal::TwoLiterals)
        .and_then(|()| check_ports(target, x, y))
        .map_err(blame(y.op))?;
    let low = PREFIX | first.opcode << 22 | second.opcode << 17 | first.sources;
    Ok(Words::two(low, first.result << 24 | second.result >> 1 << 17 | second.sources).and(literal))
}

/// The halves share the constant bus, and each operand position has one port to each VGPR bank.
fn check_ports(target: Target, x: &Inst, y: &Inst) -> Result<(), Illegal> {
    let two_moves =
        x.op == Op::v_mov_b32 && y.op == Op::v_mov_b32 && target.has(Feature::VopdMovesShareBank);
    let banks = if two_moves { &[2][..] } else { &[2, 4, 4, 2] };
    for ((a, b), banks) in x.operands.iter().zip(&y.operands).zip(banks) {
        if let (Operand::Reg(a), Operand::Reg(b)) = (a, b) {
            require(
                !a.is_vgpr() || !b.is_vgpr() || a.first % banks != b.first % banks,
                Illegal::BankConflict,
            )?;
        }
    }
    let mut bus = ConstantBus::default();
    for inst in [x, y] {
        // A select's mask takes a place of its own, even beside `vcc_lo` as data.
        let selects = inst.op == Op::v_cndmask_b32;
        let data = &inst.sources()[..inst.sources().len() - usize::from(selects)];
        data.iter()
            .copied()
            .chain(selects.then_some(Reg::VCC.into()))
            .for_each(|source| bus.read(source));
    }
    bus.check(2)
}

/// Appends the VOPD instruction whose halves are `x` and `y`.
pub fn encode_dual(
    target: Target,
    x: &Inst,
    y: &Inst,
    out: &mut Vec<u8>,
) -> Result<(), EncodeError> {
    pack(target, x, y).map(|words| words.append_to(out))
}

/// Whether `x` and `y`, in that order, can be the halves of a VOPD instruction. `x` may read what
/// `y` writes, and gets the old value; `y` must not read what `x` writes.
pub fn can_pair(target: Target, x: &Inst, y: &Inst) -> bool {
    target.capabilities(x.op).contains(Capabilities::DUAL_X)
        && target.capabilities(y.op).contains(Capabilities::DUAL_Y)
        && !y.sources().contains(&x.operands[0])
        && pack(target, x, y).is_ok()
}

/// The part of [`can_pair`] that is left when both are known to be legal in their short forms and
/// to have VOPD opcodes: whether their registers and literals fit in one instruction.
#[inline]
pub fn operands_can_pair(target: Target, x: &Inst, y: &Inst) -> bool {
    let literal = |inst: &Inst| {
        inst.operands[1..4].iter().copied().find(|source| matches!(source, Operand::Literal(_)))
    };
    check_ports(target, x, y).is_ok() && literal(x).zip(literal(y)).is_none_or(|(a, b)| a == b)
}

/// The opcodes of the two halves.
pub(super) fn identify(word: u32) -> [u32; 2] {
    [bits(word, 22, 4), bits(word, 17, 5)]
}

/// Unpacks the half that `form` names.
pub(super) fn unpack(reader: &mut Reader, form: Form) {
    let [low, high, _] = reader.words;
    let (sources, result) = match form {
        Form::DualX => (low, high >> 24),
        _ => (high, bits(high, 17, 7) << 1 | !high >> 24 & 1),
    };
    reader.inst.form = form;
    reader.set(0, FIRST_VGPR | result);
    reader.set(1, bits(sources, 0, 9));
    if let Some(index) = second_short_source(reader.inst.info()) {
        reader.set(index, FIRST_VGPR | bits(sources, 9, 8));
    }
    if reader.inst.op == Op::v_cndmask_b32 {
        reader.set(3, scalar_code(reader.target, Reg::VCC));
    }
}
