//! What each CLIF opcode becomes.

use cranelift_codegen::ir::{self, InstructionData as Data, Opcode};
use wavelift_ssa::{IntCond, Op, Value};

use super::integer::{self, Arithmetic};
use super::values::{BOOLEAN, check_type, piece_type};
use super::wide::{self, Shift};
use super::{Outcome, Parts, Translator};
use crate::intrinsics;
use crate::program::Kind;

impl Translator<'_> {
    #[inline]
    pub(super) fn instruction(&mut self, inst: ir::Inst) -> Outcome {
        let data = &self.clif.dfg.insts[inst];
        let results = self.results(inst);
        results.iter().try_for_each(|&result| check_type(self.type_of(result)))?;
        match (*data, results) {
            (Data::Binary { opcode, args }, &[result]) => return self.binary(opcode, result, args),
            (Data::Unary { opcode, arg }, &[result]) => return self.unary(opcode, result, arg),
            (Data::Ternary { opcode, args }, &[result]) => {
                return self.ternary(opcode, result, args);
            }
            (Data::Binary { opcode, args }, &[result, flag]) => {
                self.overflowing(opcode, [result, flag], args, None)
            }
            (Data::Ternary { opcode, args: [x, y, carry] }, &[result, flag]) => {
                let carry = self.condition(carry);
                self.overflowing(opcode, [result, flag], [x, y], Some(carry));
            }
            (Data::Unary { opcode: Opcode::Isplit, arg }, &[low, high]) => {
                let halves = self.parts(arg, self.type_of(arg).lane_bits() / 2);
                for (first, result) in [low, high].into_iter().enumerate() {
                    self.set_lanes(
                        result,
                        &halves[first..].iter().copied().step_by(2).collect::<Parts>(),
                    );
                }
            }

            (Data::UnaryImm { imm, .. }, &[result]) => {
                self.scalar_constant(result, imm.bits() as u64)
            }
            (Data::UnaryIeee16 { imm, .. }, &[result]) => {
                self.scalar_constant(result, imm.bits().into())
            }
            (Data::UnaryIeee32 { imm, .. }, &[result]) => {
                self.scalar_constant(result, imm.bits().into())
            }
            (Data::UnaryIeee64 { imm, .. }, &[result]) => self.scalar_constant(result, imm.bits()),
            (Data::UnaryConst { constant_handle, .. }, &[result]) => {
                self.pooled_constant(result, constant_handle)
            }

            (Data::IntCompare { cond, args, .. }, &[result]) => {
                let is_vector = self.type_of(result).is_vector();
                self.map_lanes(result, args, |b, lanes, bits| {
                    let holds = integer::compare(b, integer::condition(cond), lanes, bits);
                    if is_vector { integer::mask(b, holds, bits) } else { holds }
                });
            }
            (Data::FloatCompare { cond, args, .. }, &[result]) => {
                self.float_compare(cond, result, args)?
            }
            (Data::IntAddTrap { args, code, .. }, &[result]) => {
                let (args, bits) = (args.map(|arg| self.get(arg)), self.type_of(result).bits());
                let (sum, overflow) =
                    integer::overflowing(&mut self.b, Arithmetic::Add, args, None, bits, false);
                self.trap_if(overflow, code);
                self.set(result, sum);
            }

            (Data::BinaryImm8 { opcode: Opcode::Extractlane, arg, imm }, &[result]) => {
                let lane = self.part(arg, self.type_of(result).bits(), imm.into());
                self.set(result, lane);
            }
            (Data::TernaryImm8 { args, imm, .. }, &[result]) => {
                self.insert_lane(result, args, imm.into())
            }
            (Data::Shuffle { args, imm, .. }, &[result]) => {
                self.shuffle(result, args, self.clif.dfg.immediates[imm].as_slice())
            }
            (Data::LoadNoOffset { opcode: Opcode::Bitcast, arg, flags }, &[result]) => {
                self.bitcast(result, arg, self.is_big_endian(flags));
            }

            (Data::Load { opcode, arg, flags, offset }, &[result]) => {
                self.load(opcode, result, arg, flags, offset.into())
            }
            (Data::Store { opcode, args, flags, offset }, _) => {
                self.store(opcode, args, flags, offset.into())
            }
            (Data::StackAddr { stack_slot, offset, .. }, &[result]) => {
                self.stack_address(result, stack_slot, offset.into())?
            }
            (Data::UnaryGlobalValue { opcode: Opcode::SymbolValue, global_value }, &[result]) => {
                self.symbol_value(result, global_value)?
            }
            (
                Data::AtomicRmw { .. }
                | Data::AtomicCas { .. }
                | Data::LoadNoOffset { .. }
                | Data::StoreNoOffset { .. },
                _,
            )
            | (Data::NullAry { opcode: Opcode::Fence }, _) => intrinsics::clif_atomic(self, inst)?,

            (Data::Jump { destination, .. }, _) => self.jump(destination),
            (Data::Brif { arg, blocks, .. }, _) => {
                let condition = self.condition(arg);
                self.branch(condition, blocks);
            }
            (Data::BranchTable { arg, table, .. }, _) => self.branch_table(arg, table),
            (Data::Trap { code, .. }, _) => self.trap(code),
            (Data::CondTrap { opcode, arg, code }, _) => {
                let nonzero = self.condition(arg);
                let condition = if opcode == Opcode::Trapz { self.b.not(nonzero) } else { nonzero };
                self.trap_if(condition, code);
            }
            (Data::NullAry { opcode: Opcode::Debugtrap }, _) => {
                let always = self.b.const_bool(true);
                self.b.trap_if(always, 0);
            }
            (Data::NullAry { opcode: Opcode::Nop | Opcode::SequencePoint }, _) => {}

            (Data::Call { func_ref, .. }, _) => self.call(inst, func_ref)?,
            (Data::CallIndirect { sig_ref, .. }, _) => self.call_indirect(inst, sig_ref)?,
            (Data::FuncAddr { func_ref, .. }, &[result]) => {
                self.function_address(result, func_ref)?
            }
            (Data::MultiAry { opcode: Opcode::Return, .. }, _) => {
                self.return_values(self.args(inst))
            }
            _ => return refuse(data.opcode()),
        }
        Ok(())
    }

    fn unary(&mut self, opcode: Opcode, result: ir::Value, arg: ir::Value) -> Outcome {
        let args = [arg];
        match opcode {
            Opcode::Uextend | Opcode::Sextend | Opcode::Ireduce => {
                let to = self.type_of(result).lane_bits();
                self.map_lanes(result, args, |b, [x], from| {
                    integer::convert(b, x, from, to, opcode == Opcode::Sextend)
                });
            }
            Opcode::Bmask => {
                let nonzero = self.condition(arg);
                let bits = self.type_of(result).bits();
                let mask = integer::mask(&mut self.b, nonzero, bits);
                self.set(result, mask);
            }
            Opcode::Ineg => self.map_lanes(result, args, |b, [x], _| wide::neg(b, x)),
            Opcode::Iabs => self.map_lanes(result, args, |b, [x], bits| integer::abs(b, x, bits)),
            Opcode::Bnot => self.map_parts(result, args, self.bitwise_bits(arg), |b, [x]| b.not(x)),
            Opcode::Clz | Opcode::Ctz => {
                self.map_lanes(result, args, |b, [x], bits| {
                    integer::count_zeros(b, x, bits, opcode == Opcode::Clz)
                });
            }
            Opcode::Cls => {
                self.map_lanes(result, args, |b, [x], bits| integer::count_sign_bits(b, x, bits))
            }
            Opcode::Popcnt => {
                self.map_lanes(result, args, |b, [x], bits| integer::count_ones(b, x, bits))
            }
            Opcode::Bswap | Opcode::Bitrev => {
                self.map_lanes(result, args, |b, [x], bits| {
                    integer::reverse(b, x, bits, opcode == Opcode::Bswap)
                });
            }

            Opcode::Fneg => self.float_sign(Op::Fneg, result, arg)?,
            Opcode::Fabs => self.float_sign(Op::Fabs, result, arg)?,
            Opcode::Sqrt => self.square_root(result, arg)?,
            Opcode::Ceil => self.float_arithmetic(Op::Ceil, result, args)?,
            Opcode::Floor => self.float_arithmetic(Op::Floor, result, args)?,
            Opcode::Trunc => self.float_arithmetic(Op::Trunc, result, args)?,
            Opcode::Nearest => self.float_arithmetic(Op::Nearest, result, args)?,
            Opcode::Fpromote | Opcode::Fdemote | Opcode::Fvdemote | Opcode::FvpromoteLow => {
                self.float_convert(result, arg)?
            }
            Opcode::FcvtFromUint => self.int_to_float(result, arg, false)?,
            Opcode::FcvtFromSint => self.int_to_float(result, arg, true)?,
            Opcode::FcvtToUint => self.float_to_int(result, arg, false, false)?,
            Opcode::FcvtToSint => self.float_to_int(result, arg, true, false)?,
            Opcode::FcvtToUintSat => self.float_to_int(result, arg, false, true)?,
            Opcode::FcvtToSintSat => self.float_to_int(result, arg, true, true)?,

            Opcode::Splat | Opcode::ScalarToVector => {
                let lane = self.get(arg);
                let rest = if opcode == Opcode::Splat {
                    lane
                } else {
                    wide::constant(&mut self.b, lane, 0)
                };
                self.fill(result, lane, rest);
            }
            Opcode::VanyTrue | Opcode::VallTrue => {
                self.test_lanes(result, arg, opcode == Opcode::VanyTrue)
            }
            Opcode::VhighBits => self.high_bits(result, arg),
            Opcode::UwidenLow => self.widen(result, arg, false, false),
            Opcode::SwidenLow => self.widen(result, arg, false, true),
            Opcode::UwidenHigh => self.widen(result, arg, true, false),
            Opcode::SwidenHigh => self.widen(result, arg, true, true),
            _ => return refuse(opcode),
        }
        Ok(())
    }

    fn binary(&mut self, opcode: Opcode, result: ir::Value, args: [ir::Value; 2]) -> Outcome {
        if self.type_of(result).is_vector() && self.packed_binary(opcode, result, args) {
            return Ok(());
        }
        match opcode {
            Opcode::Iadd | Opcode::Isub => {
                self.add_or_subtract(opcode == Opcode::Isub, result, args)
            }
            Opcode::Imul => self.map_lanes(result, args, |b, [x, y], _| wide::mul(b, x, y)),
            Opcode::Umulhi | Opcode::Smulhi => {
                self.map_lanes(result, args, |b, lanes, bits| {
                    integer::mul_high(b, lanes, bits, opcode == Opcode::Smulhi)
                });
            }
            Opcode::Udiv | Opcode::Sdiv | Opcode::Urem | Opcode::Srem => {
                let (signed, remainder) = (
                    matches!(opcode, Opcode::Sdiv | Opcode::Srem),
                    matches!(opcode, Opcode::Urem | Opcode::Srem),
                );
                let (bits, pairs) = (
                    self.type_of(result).lane_bits(),
                    self.lanes(args[0]).into_iter().zip(self.lanes(args[1])),
                );
                let lanes: Parts =
                    pairs.map(|(x, y)| self.divide([x, y], bits, signed, remainder)).collect();
                self.set_lanes(result, &lanes);
            }
            Opcode::Band => self.bitwise(Op::And, result, args),
            Opcode::Bor => self.bitwise(Op::Or, result, args),
            Opcode::Bxor => self.bitwise(Op::Xor, result, args),
            Opcode::Ishl => self.shift(Shift::Left, result, args),
            Opcode::Ushr => self.shift(Shift::Unsigned, result, args),
            Opcode::Sshr => self.shift(Shift::Signed, result, args),
            Opcode::Rotl | Opcode::Rotr => {
                let count = self.part(args[1], 32, 0);
                let count = if opcode == Opcode::Rotl { self.b.ineg(count) } else { count };
                self.map_lanes(result, [args[0]], |b, [x], bits| {
                    integer::rotate_right(b, x, count, bits)
                });
            }
            Opcode::Smin => self.extreme(IntCond::Slt, result, args),
            Opcode::Smax => self.extreme(IntCond::Sgt, result, args),
            Opcode::Umin => self.extreme(IntCond::Ult, result, args),
            Opcode::Umax => self.extreme(IntCond::Ugt, result, args),
            Opcode::UaddSat => self.saturating(Arithmetic::Add, false, result, args),
            Opcode::SaddSat => self.saturating(Arithmetic::Add, true, result, args),
            Opcode::UsubSat => self.saturating(Arithmetic::Sub, false, result, args),
            Opcode::SsubSat => self.saturating(Arithmetic::Sub, true, result, args),
            Opcode::AvgRound => self.map_lanes(result, args, integer::average),
            Opcode::SqmulRoundSat => self.map_lanes(result, args, integer::mul_fractions),
            Opcode::Iconcat => {
                let pairs = self.lanes(args[0]).into_iter().zip(self.lanes(args[1]));
                let halves: Parts = pairs.flat_map(<[Value; 2]>::from).collect();
                self.set_parts(result, self.type_of(args[0]).lane_bits(), &halves);
            }

            Opcode::Fadd => self.float_arithmetic(Op::Fadd, result, args)?,
            Opcode::Fsub => self.float_arithmetic(Op::Fsub, result, args)?,
            Opcode::Fmul => self.float_arithmetic(Op::Fmul, result, args)?,
            Opcode::Fdiv | Opcode::Fmin | Opcode::Fmax => {
                self.float_sequence(opcode, result, args)?
            }
            Opcode::Fcopysign => self.float_copy_sign(result, args),

            Opcode::Swizzle => self.swizzle(result, args),
            Opcode::Snarrow => self.narrow(result, args, true, true),
            Opcode::Unarrow => self.narrow(result, args, true, false),
            Opcode::Uunarrow => self.narrow(result, args, false, false),
            Opcode::IaddPairwise => self.add_pairwise(result, args),
            _ => return refuse(opcode),
        }
        Ok(())
    }

    fn ternary(&mut self, opcode: Opcode, result: ir::Value, args: [ir::Value; 3]) -> Outcome {
        match opcode {
            Opcode::Fma => self.float_arithmetic(Op::Fma, result, args)?,
            // The hardware does not speculate past a branch, so a guard is an ordinary choice.
            Opcode::Select | Opcode::SelectSpectreGuard => {
                let condition = self.condition(args[0]);
                match self.carried_bits(result) {
                    BOOLEAN => {
                        let (x, y) = (self.condition(args[1]), self.condition(args[2]));
                        let chosen = self.b.select(condition, x, y);
                        self.set(result, chosen);
                    }
                    bits => self.map_parts(result, [args[1], args[2]], bits, |b, [x, y]| {
                        b.select(condition, x, y)
                    }),
                }
            }
            Opcode::Bitselect => {
                self.map_parts(result, args, self.bitwise_bits(args[0]), |b, [mask, x, y]| {
                    let inverse = b.not(mask);
                    let (x, y) = (b.and(mask, x), b.and(inverse, y));
                    b.or(x, y)
                })
            }
            Opcode::Blendv => self.map_lanes(result, args, |b, [sign, x, y], bits| {
                let negative = integer::test_zero(b, IntCond::Slt, sign, bits);
                b.select(negative, x, y)
            }),
            _ => return refuse(opcode),
        }
        Ok(())
    }

    #[inline]
    fn scalar_constant(&mut self, result: ir::Value, bits: u64) {
        let constant = self.b.const_of(piece_type(self.type_of(result).bits()), bits);
        self.set(result, constant);
    }

    #[inline]
    fn add_or_subtract(&mut self, subtract: bool, result: ir::Value, args: [ir::Value; 2]) {
        let step = if subtract { wide::sub } else { wide::add };
        if matches!(self.kind(result), Kind::Private | Kind::Lds) {
            // Accesses read only the low half, so it does not wait on the aperture above it.
            let ([x, y], [x_low, y_low]) =
                (args.map(|arg| self.get(arg)), args.map(|arg| self.part(arg, 32, 0)));
            let whole = step(&mut self.b, x, y);
            let halves = [step(&mut self.b, x_low, y_low), self.b.hi(whole)];
            return self.set_parts(result, 32, &halves);
        }
        self.map_lanes(result, args, |b, [x, y], _| step(b, x, y));
    }

    /// The size of the pieces to do bitwise operations on: dwords, unless they would need packing.
    fn bitwise_bits(&self, arg: ir::Value) -> u32 {
        self.held_bits(arg).clamp(8, 32)
    }

    #[inline]
    fn bitwise(&mut self, op: Op, result: ir::Value, args: [ir::Value; 2]) {
        if self.kind(result) == Kind::Boolean {
            let args = args.map(|arg| self.condition(arg));
            let combined = self.b.emit(op, piece_type(BOOLEAN), &args, 0);
            return self.set(result, combined);
        }
        self.map_parts(result, args, self.bitwise_bits(args[0]), |b, args| {
            b.emit(op, piece_type(32), &args, 0)
        });
    }

    #[inline]
    fn shift(&mut self, way: Shift, result: ir::Value, [x, count]: [ir::Value; 2]) {
        let count = self.part(count, 32, 0);
        self.map_lanes(result, [x], |b, [x], bits| integer::shift(b, way, x, count, bits));
    }

    fn extreme(&mut self, condition: IntCond, result: ir::Value, args: [ir::Value; 2]) {
        self.map_lanes(result, args, |b, lanes, bits| integer::extreme(b, condition, lanes, bits));
    }

    fn saturating(
        &mut self,
        op: Arithmetic,
        signed: bool,
        result: ir::Value,
        args: [ir::Value; 2],
    ) {
        self.map_lanes(result, args, |b, lanes, bits| {
            integer::saturating(b, op, lanes, bits, signed)
        });
    }

    fn overflowing(
        &mut self,
        opcode: Opcode,
        [result, flag]: [ir::Value; 2],
        args: [ir::Value; 2],
        carry: Option<Value>,
    ) {
        let (op, signed) = match opcode {
            Opcode::UaddOverflow | Opcode::UaddOverflowCin => (Arithmetic::Add, false),
            Opcode::SaddOverflow | Opcode::SaddOverflowCin => (Arithmetic::Add, true),
            Opcode::UsubOverflow | Opcode::UsubOverflowBin => (Arithmetic::Sub, false),
            Opcode::SsubOverflow | Opcode::SsubOverflowBin => (Arithmetic::Sub, true),
            _ => (Arithmetic::Mul, opcode == Opcode::SmulOverflow),
        };
        let (args, bits) = (args.map(|arg| self.get(arg)), self.type_of(result).bits());
        let (wrapped, overflow) = integer::overflowing(&mut self.b, op, args, carry, bits, signed);
        self.set(result, wrapped);
        self.set(flag, overflow);
    }
}

/// Why an opcode has no translation, if it has none.
pub fn refusal(opcode: Opcode) -> Option<String> {
    let feature = match opcode {
        Opcode::TryCall | Opcode::TryCallIndirect | Opcode::GetExceptionHandlerAddress => {
            "exceptions are"
        }
        Opcode::DynamicStackAddr | Opcode::ExtractVector => "dynamic vectors are",
        Opcode::StackSwitch => "stack switching is",
        Opcode::TlsValue => "thread-local storage is",
        Opcode::GetPinnedReg | Opcode::SetPinnedReg => "the pinned register is",
        Opcode::GetFramePointer | Opcode::GetStackPointer | Opcode::GetReturnAddress => {
            "frame-pointer queries are"
        }
        Opcode::X86Pshufb | Opcode::X86Pmulhrsw | Opcode::X86Pmaddubsw | Opcode::X86Cvtt2dq => {
            "instructions that are particular to x86 are"
        }
        _ => return None,
    };
    Some(format!("{feature} not supported"))
}

fn refuse(opcode: Opcode) -> Outcome {
    Err(refusal(opcode).unwrap_or_else(|| format!("`{opcode}` is not supported")))
}
