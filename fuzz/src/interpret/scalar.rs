//! Scalar arithmetic, which `cranelift-interpreter` does one instruction at a time.

use cranelift_codegen::data_value::DataValue;
use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::{Function, InstructionData, Opcode, TrapCode, Type, Value, types};
use cranelift_interpreter::instruction::InstructionContext;
use cranelift_interpreter::interpreter::InterpreterState;
use cranelift_interpreter::state::State;
use cranelift_interpreter::step::{ControlFlow, CraneliftTrap, step};
use cranelift_interpreter::value::DataValueExt;
use half::f16;

use super::bits::{mask, signed};

/// A scalar's type and bits.
pub type Scalar = (Type, u128);

pub struct Calculator<'a> {
    state: InterpreterState<'a>,
    names: [Value; 3],
}

/// One instruction, at scalar types, whose operands are the three values of the calculator's frame.
struct Instruction<'a> {
    data: InstructionData,
    names: &'a [Value],
    operand: Type,
    controlling: Type,
}

impl InstructionContext for Instruction<'_> {
    fn data(&self) -> InstructionData {
        self.data
    }

    fn args(&self) -> &[Value] {
        self.names
    }

    fn type_of(&self, _: Value) -> Option<Type> {
        Some(self.operand)
    }

    fn controlling_type(&self) -> Option<Type> {
        Some(self.controlling)
    }
}

impl<'a> Calculator<'a> {
    /// `frame` is an empty function, which is given the values that hold operands.
    pub fn new(frame: &'a mut Function) -> Self {
        let block = frame.dfg.make_block();
        let names = [(); 3].map(|()| frame.dfg.append_block_param(block, types::I8));
        let mut state = InterpreterState::default();
        state.push_frame(frame);
        Self { state, names }
    }

    /// The results of an instruction. Its own operands are ignored.
    pub fn evaluate(
        &mut self,
        data: InstructionData,
        controlling: Type,
        operands: &[Scalar],
    ) -> Result<[u128; 2], TrapCode> {
        let (ty, first) = operands[0];
        let last = operands[operands.len() - 1].1;
        match data.opcode() {
            // The interpreter traps on the least integer.
            Opcode::Srem if signed(ty, last) == -1 => return Ok([0, 0]),
            // It fails on some widths.
            Opcode::Iabs => return Ok([signed(ty, first).unsigned_abs(), 0]),
            // It goes through `i128`, which is too narrow.
            Opcode::FcvtToUint | Opcode::FcvtToUintSat if controlling == types::I128 => {
                let value = to_data(ty, first).into_float().expect("it is a float");
                if value >= 2f64.powi(127) {
                    let traps = value >= 2f64.powi(128) && data.opcode() == Opcode::FcvtToUint;
                    return if traps {
                        Err(TrapCode::INTEGER_OVERFLOW)
                    } else {
                        Ok([value as u128, 0])
                    };
                }
            }
            Opcode::FcvtToSint if controlling == types::I128 => {
                let value = to_data(ty, first).into_float().expect("it is a float");
                if value >= 2f64.powi(127) || value < -(2f64.powi(127)) {
                    return Err(TrapCode::INTEGER_OVERFLOW);
                }
            }
            // It has no `f16`, and these keep a NaN's payload.
            Opcode::Fneg if ty == types::F16 => return Ok([first ^ 0x8000, 0]),
            Opcode::Fabs if ty == types::F16 => return Ok([first & 0x7fff, 0]),
            Opcode::Fcopysign if ty == types::F16 => {
                return Ok([first & 0x7fff | last & 0x8000, 0]);
            }
            _ => {}
        }
        // An `f64` is so much wider that rounding twice changes no `f16` result.
        let widen = |ty| if ty == types::F16 { types::F64 } else { ty };
        for (&name, &(ty, bits)) in self.names.iter().zip(operands) {
            self.state.current_frame_mut().set(name, to_data(ty, bits));
        }
        let (opcode, names) = (data.opcode(), &self.names[..operands.len()]);
        let (operand, wide) = (widen(ty), widen(controlling));
        let data = match opcode {
            Opcode::Fdemote if wide == types::F64 => {
                InstructionData::Unary { opcode: Opcode::Fpromote, arg: names[0] }
            }
            Opcode::Fpromote if wide == types::F32 => {
                InstructionData::Unary { opcode: Opcode::Fdemote, arg: names[0] }
            }
            _ => data,
        };
        match step(&mut self.state, Instruction { data, names, operand, controlling: wide }) {
            Ok(ControlFlow::Assign(values)) => {
                let result =
                    |index| values.get(index).map_or(0, |value| from_data(value, controlling));
                Ok([result(0), result(1)])
            }
            Ok(ControlFlow::Trap(CraneliftTrap::User(code))) => Err(code),
            other => panic!("the interpreter cannot do {opcode} of {operands:?}: {other:?}"),
        }
    }
}

fn to_data(ty: Type, bits: u128) -> DataValue {
    match ty {
        types::I8 => DataValue::I8(bits as i8),
        types::I16 => DataValue::I16(bits as i16),
        types::I32 => DataValue::I32(bits as i32),
        types::I64 => DataValue::I64(bits as i64),
        types::F16 => DataValue::F64(f16::from_bits(bits as u16).to_f64().into()),
        types::F32 => DataValue::F32(Ieee32::with_bits(bits as u32)),
        types::F64 => DataValue::F64(Ieee64::with_bits(bits as u64)),
        _ => DataValue::I128(bits as i128),
    }
}

fn from_data(value: &DataValue, controlling: Type) -> u128 {
    let bits = match *value {
        DataValue::I8(value) => value as u128,
        DataValue::I16(value) => value as u128,
        DataValue::I32(value) => value as u128,
        DataValue::I64(value) => value as u128,
        DataValue::I128(value) => value as u128,
        DataValue::F32(value) => value.bits().into(),
        DataValue::F64(value) if controlling == types::F16 => round_to_f16(value.as_f64()).into(),
        DataValue::F64(value) => value.bits().into(),
        _ => unreachable!("no operand is a vector or an f128"),
    };
    bits & mask(value.ty())
}

/// `f16::from_f64` rounds twice, so it is given a value that is already rounded.
fn round_to_f16(value: f64) -> u16 {
    let exponent = (value.to_bits() >> 52 & 0x7ff) as i32 - 1023;
    let last_place = 2f64.powi(exponent.clamp(-14, 16) - 10);
    f16::from_f64((value / last_place).round_ties_even() * last_place).to_bits()
}
