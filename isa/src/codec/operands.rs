//! Operands to the 9-bit operand codes that all layouts share, and back.

use super::{Illegal, is_half, require};
use crate::operand::{FIRST_INLINE_FLOAT, INLINE_INV_2PI};
use crate::reg::SPECIAL_CODES;
use crate::{
    Bank, Banks, Feature, Generation, Inst, MAX_OPERANDS, Operand, OperandInfo, Reg, Role, Target,
    Traits, Type,
};

/// The code that says that a literal follows.
pub(super) const LITERAL: u32 = 255;
/// The code of `v0`, and of `a0` where another bit chooses AGPRs.
pub(super) const FIRST_VGPR: u32 = 256;
/// Codes from here on can only be sources.
const FIRST_READ_ONLY: u32 = 128;
/// The SGPRs that every generation has.
const COMMON_SGPRS: u32 = Generation::Gfx8.addressable_sgprs();
const MISSING: u8 = 255;

/// The scalar registers of one generation.
struct ScalarCodes {
    by_unit: [u8; 256],
    units: [u8; 256],
}

static SCALAR_CODES: [ScalarCodes; 7] = {
    let mut tables = [const { ScalarCodes { by_unit: [MISSING; 256], units: [MISSING; 256] } }; 7];
    let mut index = 0;
    while index < tables.len() {
        tables[index].fill(Generation::ALL[index]);
        index += 1;
    }
    tables
};

impl ScalarCodes {
    const fn add(&mut self, unit: u16, code: u8, count: u32) {
        let mut i = 0;
        while i < count as u8 {
            self.by_unit[unit as usize + i as usize] = code + i;
            self.units[(code + i) as usize] = unit as u8 + i;
            i += 1;
        }
    }

    const fn fill(&mut self, generation: Generation) {
        self.add(0, 0, generation.addressable_sgprs());
        // Trap temporaries end just below M0, and there were four fewer before GFX9.
        let ttmps = if generation as u8 >= Generation::Gfx9 as u8 { 16 } else { 12 };
        self.add(Bank::Ttmp.first_unit(), 124 - ttmps, ttmps as u32);
        let mut i = 0;
        while i < SPECIAL_CODES.len() {
            let (unit, code, generations) = &SPECIAL_CODES[i];
            if *generations.start() <= generation as u8 && generation as u8 <= *generations.end() {
                self.add(*unit, *code, 1);
            }
            i += 1;
        }
    }

    #[inline]
    fn of(target: Target) -> &'static ScalarCodes {
        &SCALAR_CODES[target.generation() as usize - Generation::Gfx6 as usize]
    }
}

/// The code of a scalar register that the target is known to have.
#[inline]
pub(super) fn scalar_code(target: Target, reg: Reg) -> u32 {
    ScalarCodes::of(target).by_unit[usize::from(reg.first as u8)].into()
}

/// The operands of an instruction, checked against its row of the table.
pub(super) struct Codes {
    /// The code of each operand; 0 for an absent one.
    pub code: [u32; MAX_OPERANDS],
    pub literal: Option<u32>,
    /// How many sources are scalar registers or literals, repeats included.
    pub scalar_sources: u8,
}

impl Codes {
    #[inline]
    pub fn of(target: Target, inst: &Inst) -> Result<Codes, Illegal> {
        let info = inst.info();
        let mut codes = Codes { code: [0; MAX_OPERANDS], literal: None, scalar_sources: 0 };
        let odd_vgpr_tuples = u16::from(target.has(Feature::AlignedVgprTuples));
        for (index, (&operand, expected)) in inst.operands.iter().zip(info.operands).enumerate() {
            // The common operands are settled here, and `check` sees the rest and all mistakes.
            let takes = |bank| expected.plain_banks.contains(bank);
            codes.code[index] = match operand {
                Operand::Reg(Reg { first, dwords }) if dwords == expected.dwords(target) => {
                    let (end, misalignment) = (
                        u32::from(first) + u32::from(dwords),
                        first & (u16::from(dwords > 1) | u16::from(dwords > 2) << 1),
                    );
                    if takes(Banks::VGPR)
                        && u32::from(first) >= FIRST_VGPR
                        && end <= 2 * FIRST_VGPR
                        && misalignment & odd_vgpr_tuples == 0
                    {
                        first.into()
                    } else if takes(Banks::SGPR) && end <= COMMON_SGPRS && misalignment == 0 {
                        codes.scalar_sources += u8::from(index >= info.num_results.into());
                        first.into()
                    } else {
                        codes.check(target, inst, index, expected)?
                    }
                }
                Operand::Inline(code @ 128..=208) if takes(Banks::INLINE) => code.into(),
                _ => codes.check(target, inst, index, expected)?,
            };
        }
        match inst.operands[info.operands.len()..].iter().position(|operand| !operand.is_none()) {
            Some(extra) => Err(Illegal::OperandKind((info.operands.len() + extra) as u8)),
            None => Ok(codes),
        }
    }

    /// The code of operand `index`.
    #[inline(never)]
    fn check(
        &mut self,
        target: Target,
        inst: &Inst,
        index: usize,
        expected: &OperandInfo,
    ) -> Result<u32, Illegal> {
        let (info, number) = (inst.info(), index as u8);
        let (kind, code) = match inst.operands[index] {
            Operand::Reg(reg) => {
                let dwords = inst.width_of(info, expected, index, target);
                let (kind, code) = register_code(target, reg, dwords, number)?;
                if kind == Banks::SGPR {
                    require(
                        code < FIRST_READ_ONLY || expected.banks.contains(Banks::INLINE),
                        Illegal::OperandKind(number),
                    )?;
                    self.scalar_sources += u8::from(number >= info.num_results);
                }
                if let Some(result) = expected.tied_to {
                    let result = inst.operands[usize::from(result)].reg();
                    require(
                        result.is_none_or(|result| result.first == reg.first),
                        Illegal::NotTied(number),
                    )?;
                }
                (kind, code)
            }
            Operand::Inline(code) => {
                let exists = match code {
                    128..=208 | FIRST_INLINE_FLOAT..INLINE_INV_2PI => true,
                    INLINE_INV_2PI => target.has(Feature::InlineInv2Pi),
                    _ => false,
                };
                require(
                    exists && expected.ty.has_inline_constants(target),
                    Illegal::NoSuchOperand(number),
                )?;
                (Banks::INLINE, code.into())
            }
            Operand::Literal(value) => {
                require(*self.literal.get_or_insert(value) == value, Illegal::TwoLiterals)?;
                require(
                    value <= 0xffff
                        || is_half(inst.op, index).is_none()
                        || is_negative_b16(inst, value),
                    Illegal::OperandWidth(number),
                )?;
                self.scalar_sources += 1;
                (Banks::LITERAL, LITERAL)
            }
            Operand::None => (Banks::ABSENT, 0),
        };
        // Only operands that may be AGPRs or absent, and buffer offsets, differ by target in
        // ways that the layouts do not check themselves.
        let varies =
            expected.banks.intersects(Banks::AGPR | Banks::ABSENT) || expected.role == Role::Offset;
        let banks = if varies { target.operand_banks(inst.op, index) } else { expected.banks };
        require(banks.contains(kind), Illegal::OperandKind(number))?;
        Ok(code)
    }
}

#[inline]
fn register_code(
    target: Target,
    reg: Reg,
    dwords: u8,
    number: u8,
) -> Result<(Banks, u32), Illegal> {
    if reg.is_vector() {
        require(reg.dwords == dwords, Illegal::OperandWidth(number))?;
        let index = u32::from(reg.first) % 256;
        require(
            usize::from(reg.first) < Reg::UNITS && index + u32::from(dwords) <= 256,
            Illegal::NoSuchOperand(number),
        )?;
        require(
            reg.first & (target.tuple_alignment(Bank::Vgpr, dwords) - 1) == 0,
            Illegal::Misaligned(number),
        )?;
        return Ok((if reg.is_vgpr() { Banks::VGPR } else { Banks::AGPR }, FIRST_VGPR + index));
    }
    let width_fits =
        if reg.is_null() { reg.dwords == 1 && dwords <= 2 } else { reg.dwords == dwords };
    require(width_fits, Illegal::OperandWidth(number))?;
    let code = scalar_code(target, reg);
    let exists = code != MISSING.into()
        && if reg.is_sgpr() {
            reg.units().end <= target.addressable_sgprs() as usize
        } else if reg.bank() == Bank::Ttmp {
            code + u32::from(dwords) <= 124 && Bank::Ttmp.tuple_widths().contains(&dwords)
        } else {
            (reg.dwords == 1 || reg.name().is_some())
                && (!reg.overlaps(Reg::XNACK_MASK) || target.has(Feature::Xnack))
        };
    require(exists, Illegal::NoSuchOperand(number))?;
    require(
        reg.first & (target.tuple_alignment(Bank::Sgpr, reg.dwords) - 1) == 0,
        Illegal::Misaligned(number),
    )?;
    Ok((Banks::SGPR, code))
}

/// Whether `value` is a sign-extended 16-bit integer, and is read only as one.
pub(super) fn is_negative_b16(inst: &Inst, value: u32) -> bool {
    let mut operands = inst.operands.iter().zip(inst.info().operands);
    value >= 0xffff_8000
        && operands.all(|(&operand, expected)| {
            expected.ty == Type::B16
                || operand != Operand::Literal(value) && !expected.ty.is_float()
        })
}

#[cold]
pub(super) fn check_early_clobber(inst: &Inst) -> Result<(), Illegal> {
    let info = inst.info();
    let Operand::Reg(result) = inst.operands[0] else {
        return Ok(());
    };
    for index in usize::from(info.num_results)..info.operands.len() {
        let Operand::Reg(source) = inst.operands[index] else {
            continue;
        };
        let is_accumulator =
            info.is(Traits::MFMA | Traits::WMMA) && index == info.operands.len() - 1;
        // LLVM lets a WMMA's accumulator overlap its result in any way.
        let allowed = is_accumulator && (source == result || info.is(Traits::WMMA));
        require(allowed || !source.overlaps(result), Illegal::Overlap(index as u8))?;
    }
    Ok(())
}

/// The operand of `dwords` that `code` stands for. A code with no meaning on the target gives an
/// operand that the encoder refuses.
pub(super) fn operand(target: Target, code: u32, dwords: u8, literal: u32) -> Operand {
    match code {
        FIRST_VGPR.. => Reg::vgpr((code - FIRST_VGPR) as u16, dwords).into(),
        LITERAL => Operand::Literal(literal),
        _ => match Reg::new(ScalarCodes::of(target).units[code as usize].into(), dwords) {
            reg if reg.first == MISSING.into() => Operand::Inline(code as u8),
            reg if reg.is_null() => Reg::NULL.into(),
            reg => reg.into(),
        },
    }
}

/// The same register of the accumulation file, if `is_agpr`.
pub(super) fn in_bank(operand: Operand, is_agpr: bool) -> Operand {
    match operand {
        Operand::Reg(reg) if is_agpr && reg.is_vgpr() => Reg::agpr(reg.index(), reg.dwords).into(),
        _ => operand,
    }
}

#[inline]
pub(super) fn is_agpr(operand: Operand) -> bool {
    operand.reg().is_some_and(Reg::is_agpr)
}
