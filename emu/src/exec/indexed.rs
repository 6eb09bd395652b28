//! Instructions whose registers are offset by M0: `movrel`, and GFX8 and GFX9's indexing mode.

use wavelift_isa::{Class, Inst, Op, Operand, Reg};

use super::{Outcome, misuse};

/// The plain instruction that `inst` amounts to while M0 has this value.
pub(super) fn resolve(inst: &Inst, m0: u32) -> Outcome<Inst> {
    let info = inst.info();
    let mut plain = *inst;
    let (low, high) = (m0 & 0x3ff, m0 >> 16 & 0x3ff);
    let enabled = |bit: u32| {
        if m0 >> (12 + bit) & 1 != 0 { m0 & 0xff } else { 0 }
    };
    let (result, source) = match info.name.split('_').nth(1) {
        Some("movrels") => (0, m0),
        Some("movreld") => (m0, 0),
        Some("movrelsd") if !info.name.contains("_2_") => (m0, m0),
        Some("movrelsd" | "swaprel") => (high, low),
        _ => {
            let results = usize::from(info.num_results);
            let indices = [enabled(3), 0].into_iter().take(results).chain([0, 1, 2].map(enabled));
            for (operand, index) in
                plain.operands.iter_mut().zip(indices).filter(|(operand, _)| operand.is_vgpr())
            {
                *operand = offset(*operand, index)?;
            }
            return Ok(plain);
        }
    };
    let destination = offset(inst.operands[0], result)?;
    let source = offset(inst.sources()[0], source)?;
    plain.operands = Default::default();
    plain.op = match info.class {
        Class::Valu if info.name.contains("swaprel") => {
            plain.operands[..4].copy_from_slice(&[destination, source, source, destination]);
            return Ok(Inst { op: Op::v_swap_b32, ..plain });
        }
        Class::Valu => Op::v_mov_b32,
        _ if info.name.ends_with("b64") => Op::s_mov_b64,
        _ => Op::s_mov_b32,
    };
    plain.operands[..2].copy_from_slice(&[destination, source]);
    Ok(plain)
}

fn offset(operand: Operand, index: u32) -> Outcome<Operand> {
    let Some(reg) = operand.reg().filter(|_| index != 0) else {
        return Ok(operand);
    };
    let last = Reg::new(reg.first + index.min(256) as u16 + u16::from(reg.dwords) - 1, 1);
    if !(reg.is_vgpr() && last.is_vgpr() || reg.is_sgpr() && last.is_sgpr()) {
        return misuse("the index in M0 leads outside the register file");
    }
    Ok(Reg::new(reg.first + index as u16, reg.dwords).into())
}
