//! Shorter forms that an instruction can take once its registers are known.

use wavelift_isa::{Class, Feature, Form, Inst, Mods, Op, Operand, Target};

/// The two-address form of a multiply-add, in which the result is the addend.
pub(crate) fn accumulating_form(op: Op, target: Target) -> Option<Op> {
    let short = match op {
        Op::v_fma_f32 => Op::v_fmac_f32,
        Op::v_fma_f64 => Op::v_fmac_f64,
        Op::v_mad_f32 => Op::v_mac_f32,
        _ => return None,
    };
    target.supports(short).then_some(short)
}

/// On gfx90a, a 64-bit shift can misread a count that is in the last VGPR of a group of eight.
pub(crate) fn has_shift_count_bug(op: Op, target: Target) -> bool {
    matches!(op, Op::v_lshlrev_b64 | Op::v_lshrrev_b64 | Op::v_ashrrev_i64)
        && target.has(Feature::Cdna2)
        && !target.has(Feature::Cdna3)
}

/// The shortest instruction that does what `inst` does.
#[inline]
pub(crate) fn finish(inst: Inst, target: Target) -> Inst {
    let shorter = match inst.op {
        Op::v_fma_f32 | Op::v_fma_f64 | Op::v_mad_f32 => multiply_add(&inst, target),
        Op::s_mov_b32 | Op::s_add_i32 | Op::s_mul_i32 => scalar_immediate(&inst),
        _ => None,
    };
    match shorter {
        Some(shorter) => shorter,
        None if inst.info().class == Class::Valu => inst.shortest(target),
        None => inst,
    }
}

fn multiply_add(inst: &Inst, target: Target) -> Option<Inst> {
    if !matches!(inst.form, Form::Short | Form::Vop3) || inst.mods != Mods::default() {
        return None;
    }
    let [result, mut a, mut b, addend, ..] = inst.operands;
    if !b.is_vgpr() {
        std::mem::swap(&mut a, &mut b);
    }
    let is_literal = |operand| matches!(operand, Operand::Literal(_));
    let (op, operands) = match inst.op {
        _ if !b.is_vgpr() => return None,
        _ if addend == result => (accumulating_form(inst.op, target)?, [result, a, b, addend]),
        Op::v_fma_f32 if is_literal(addend) => (Op::v_fmaak_f32, [result, a, b, addend]),
        Op::v_fma_f32 if is_literal(a) && addend.is_vgpr() => {
            (Op::v_fmamk_f32, [result, b, a, addend])
        }
        _ => return None,
    };
    target.supports(op).then(|| Inst::new(op, &operands).with_form(Form::Short))
}

/// The SOPK form, which holds a 16-bit constant in the instruction's own word.
fn scalar_immediate(inst: &Inst) -> Option<Inst> {
    let small = |operand| match operand {
        Operand::Literal(bits) => i16::try_from(bits as i32).ok(),
        _ => None,
    };
    let [result, a, b, ..] = inst.operands;
    let (op, operands, constant) = match inst.op {
        Op::s_mov_b32 => (Op::s_movk_i32, &[result][..], a),
        _ if a != result && b != result => return None,
        Op::s_add_i32 => (Op::s_addk_i32, &[result; 2][..], if a == result { b } else { a }),
        _ => (Op::s_mulk_i32, &[result; 2][..], if a == result { b } else { a }),
    };
    small(constant).map(|constant| Inst::new(op, operands).with_offset(constant.into()))
}
