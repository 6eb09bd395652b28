//! Instructions that only compute. Vectors are taken apart, so that the interpreter sees scalars.

use cranelift_codegen::ir::{DataFlowGraph, Inst, InstructionData, Opcode, TrapCode, types};

use super::bits::{Bits, mask, signed};
use super::scalar::Calculator;

/// The results of `inst`, given every value of its function.
pub fn evaluate(
    calculator: &mut Calculator,
    dfg: &DataFlowGraph,
    inst: Inst,
    values: &[Bits],
) -> Result<(Bits, u128), TrapCode> {
    use Opcode::*;
    let (data, names) = (dfg.insts[inst], dfg.inst_args(inst));
    let ty = dfg.value_type(dfg.first_result(inst));
    let operand = |index: usize| &values[names[index].as_u32() as usize];
    let source = names.first().map_or(ty, |&name| dfg.value_type(name));
    let (opcode, count) = (data.opcode(), source.lane_count());
    // A lane of the first two operands, side by side.
    let lane = |index: u32| operand((index / count) as usize).lane(source, index % count);
    let signed_lane = |index| signed(source, lane(index));
    let most = (mask(ty) >> 1) as i128;
    let saturate = |value: i128| value.clamp(-most - 1, most) as u128;
    let bytewise = |byte: &dyn Fn(usize) -> u8| {
        let mut bits = Bits::ZERO;
        (0..ty.bytes() as usize).for_each(|index| bits.0[index] = byte(index));
        bits
    };
    let result = match (opcode, data) {
        (_, InstructionData::UnaryImm { imm, .. }) => Bits::scalar(ty, imm.bits() as u128),
        (_, InstructionData::UnaryIeee16 { imm, .. }) => Bits::scalar(ty, imm.bits().into()),
        (_, InstructionData::UnaryIeee32 { imm, .. }) => Bits::scalar(ty, imm.bits().into()),
        (_, InstructionData::UnaryIeee64 { imm, .. }) => Bits::scalar(ty, imm.bits().into()),
        (_, InstructionData::UnaryConst { constant_handle, .. }) => {
            Bits::from_bytes(dfg.constants.get(constant_handle).as_slice())
        }
        (_, InstructionData::BinaryImm8 { imm, .. }) => Bits::scalar(ty, lane(imm.into())),
        (_, InstructionData::TernaryImm8 { imm, .. }) => {
            let mut vector = *operand(0);
            vector.set_lane(ty, imm.into(), operand(1).get());
            vector
        }
        (_, InstructionData::Shuffle { imm, .. }) => Bits::from_lanes(ty, |index| {
            lane(dfg.immediates[imm].as_slice()[index as usize].into())
        }),
        (Swizzle, _) => bytewise(&|index| operand(0).0[usize::from(operand(1).0[index]).min(16)]),
        (Bitcast | ScalarToVector, _) => *operand(0),
        (Select, _) => *operand(if operand(0).get() != 0 { 1 } else { 2 }),
        (Band, _) if !ty.is_int() => bytewise(&|index| operand(0).0[index] & operand(1).0[index]),
        (Bor, _) if !ty.is_int() => bytewise(&|index| operand(0).0[index] | operand(1).0[index]),
        (Bxor, _) if !ty.is_int() => bytewise(&|index| operand(0).0[index] ^ operand(1).0[index]),
        (Bnot, _) if !ty.is_int() => bytewise(&|index| !operand(0).0[index]),
        (Bitselect, _) if !ty.is_int() => bytewise(&|index| {
            operand(0).0[index] & operand(1).0[index] | !operand(0).0[index] & operand(2).0[index]
        }),
        (Splat, _) => Bits::from_lanes(ty, |_| lane(0)),
        (VanyTrue, _) => Bits::scalar(ty, (0..count).any(|index| lane(index) != 0).into()),
        (VallTrue, _) => Bits::scalar(ty, (0..count).all(|index| lane(index) != 0).into()),
        (VhighBits, _) => Bits::scalar(
            ty,
            (0..count).map(|index| u128::from(signed_lane(index) < 0) << index).sum(),
        ),
        (UwidenLow, _) => Bits::from_lanes(ty, lane),
        (UwidenHigh, _) => Bits::from_lanes(ty, |index| lane(index + count / 2)),
        (SwidenLow, _) => Bits::from_lanes(ty, |index| signed_lane(index) as u128),
        (SwidenHigh, _) => Bits::from_lanes(ty, |index| signed_lane(index + count / 2) as u128),
        (Snarrow, _) => Bits::from_lanes(ty, |index| saturate(signed_lane(index))),
        (Unarrow, _) => {
            Bits::from_lanes(ty, |index| (signed_lane(index).max(0) as u128).min(mask(ty)))
        }
        (Uunarrow, _) => Bits::from_lanes(ty, |index| lane(index).min(mask(ty))),
        (IaddPairwise, _) => Bits::from_lanes(ty, |index| lane(2 * index) + lane(2 * index + 1)),
        (AvgRound, _) => {
            Bits::from_lanes(ty, |index| (lane(index) + lane(index + count)).div_ceil(2))
        }
        _ => return lane_by_lane(calculator, dfg, inst, values),
    };
    Ok((result, 0))
}

fn lane_by_lane(
    calculator: &mut Calculator,
    dfg: &DataFlowGraph,
    inst: Inst,
    values: &[Bits],
) -> Result<(Bits, u128), TrapCode> {
    let (data, names) = (dfg.insts[inst], dfg.inst_args(inst));
    let (ty, controlling) =
        (dfg.value_type(dfg.first_result(inst)), dfg.ctrl_typevar(inst).lane_type());
    let makes_masks = ty.is_vector() && matches!(data.opcode(), Opcode::Icmp | Opcode::Fcmp);
    let mut results = (Bits::ZERO, 0);
    for index in 0..ty.lane_count() {
        let mut operands = [(types::I8, 0); 3];
        for (operand, &name) in operands.iter_mut().zip(names) {
            let (ty, value) = (dfg.value_type(name), &values[name.as_u32() as usize]);
            *operand =
                (ty.lane_type(), if ty.is_vector() { value.lane(ty, index) } else { value.get() });
        }
        let [first, second] = calculator.evaluate(data, controlling, &operands[..names.len()])?;
        results.0.set_lane(ty, index, if makes_masks { first.wrapping_neg() } else { first });
        results.1 = second;
    }
    Ok(results)
}
