//! Floating-point instructions.

use cranelift_codegen::ir::{self, Opcode, TrapCode, condcodes::FloatCC, types};
use wavelift_isa::Feature;
use wavelift_ssa::expand::{self, Integer};
use wavelift_ssa::{Builder, FloatCond, Format, Op, Value};

use super::{Outcome, Parts, Translator, integer, wide};

/// The format of a type's lanes.
#[inline]
fn format_of(ty: ir::Type) -> Outcome<Format> {
    match ty.lane_type() {
        types::F32 => Ok(Format::F32),
        types::F64 => Ok(Format::F64),
        types::F16 => Ok(Format::F16),
        _ => {
            Err("f128 arithmetic is not supported: an f128 can only be moved, and its sign changed"
                .into())
        }
    }
}

fn condition(code: FloatCC) -> FloatCond {
    let (less, equal, greater, unordered) =
        (FloatCond::LESS, FloatCond::EQUAL, FloatCond::GREATER, FloatCond::UNORDERED);
    match code {
        FloatCC::Ordered => less | equal | greater,
        FloatCC::Unordered => unordered,
        FloatCC::Equal => equal,
        FloatCC::NotEqual => equal.inverse(),
        FloatCC::OrderedNotEqual => less | greater,
        FloatCC::UnorderedOrEqual => unordered | equal,
        FloatCC::LessThan => less,
        FloatCC::LessThanOrEqual => less | equal,
        FloatCC::GreaterThan => greater,
        FloatCC::GreaterThanOrEqual => greater | equal,
        FloatCC::UnorderedOrLessThan => unordered | less,
        FloatCC::UnorderedOrLessThanOrEqual => unordered | less | equal,
        FloatCC::UnorderedOrGreaterThan => unordered | greater,
        FloatCC::UnorderedOrGreaterThanOrEqual => unordered | greater | equal,
    }
}

/// `x` with the sign of `sign`.
fn copy_sign(b: &mut Builder, [x, sign]: [Value; 2], bits: u32) -> Value {
    let mask = 1 << ((bits - 1) % 32);
    let mut dwords = wide::dwords(b, x);
    let last = dwords.len() - 1;
    let sign = wide::top(b, sign);
    let (magnitude, sign) = (b.and_imm(dwords[last], !mask), b.and_imm(sign, mask));
    dwords[last] = b.or(sign, magnitude);
    b.pack(&dwords)
}

impl Translator<'_> {
    /// An operation that the hardware has in most formats.
    #[inline]
    pub(super) fn float_arithmetic<const N: usize>(
        &mut self,
        op: Op,
        result: ir::Value,
        args: [ir::Value; N],
    ) -> Outcome {
        let ty = self.type_of(result);
        let pairs = ty.is_vector() && matches!(op, Op::Fadd | Op::Fsub | Op::Fmul | Op::Fma);
        let (format, bits) = match format_of(ty)? {
            Format::F16 if pairs && self.target.has(Feature::PackedMath) => (Format::F16x2, 32),
            Format::F32 if pairs && self.target.has(Feature::PackedF32) => (Format::F32x2, 64),
            format => (format, ty.lane_bits()),
        };
        self.map_parts(result, args, bits, |b, args| expand::arithmetic(b, op, format, &args));
        Ok(())
    }

    /// `fneg` or `fabs`.
    pub(super) fn float_sign(&mut self, op: Op, result: ir::Value, arg: ir::Value) -> Outcome {
        let ty = self.type_of(result);
        if ty.lane_type() == types::F128 {
            self.map_lanes(result, [arg], |b, [x], bits| {
                let sign = if op == Op::Fneg { b.not(x) } else { b.const32(0) };
                copy_sign(b, [x, sign], bits)
            });
        } else if ty.lane_type() == types::F16
            && ty.is_vector()
            && self.target.has(Feature::PackedMath)
        {
            self.map_parts(result, [arg], 32, |b, pair| {
                expand::arithmetic(b, op, Format::F16x2, &pair)
            });
        } else {
            self.float_arithmetic(op, result, [arg])?;
        }
        Ok(())
    }

    pub(super) fn float_copy_sign(&mut self, result: ir::Value, args: [ir::Value; 2]) {
        self.map_lanes(result, args, copy_sign);
    }

    /// `fdiv`, `fmin` or `fmax`.
    pub(super) fn float_sequence(
        &mut self,
        opcode: Opcode,
        result: ir::Value,
        args: [ir::Value; 2],
    ) -> Outcome {
        let (format, approximate) = (format_of(self.type_of(result))?, self.settings.approx_math);
        self.map_lanes(result, args, |b, [x, y], _| match opcode {
            Opcode::Fmin => expand::fmin(b, format, x, y),
            Opcode::Fmax => expand::fmax(b, format, x, y),
            _ => expand::fdiv(b, format, x, y, approximate),
        });
        Ok(())
    }

    pub(super) fn square_root(&mut self, result: ir::Value, arg: ir::Value) -> Outcome {
        let (format, approximate) = (format_of(self.type_of(result))?, self.settings.approx_math);
        self.map_lanes(result, [arg], |b, [x], _| expand::sqrt(b, format, x, approximate));
        Ok(())
    }

    pub(super) fn float_compare(
        &mut self,
        code: FloatCC,
        result: ir::Value,
        args: [ir::Value; 2],
    ) -> Outcome {
        let ty = self.type_of(args[0]);
        let format = format_of(ty)?;
        self.map_lanes(result, args, |b, [x, y], bits| {
            let holds = expand::compare(b, format, condition(code), x, y);
            if ty.is_vector() { integer::mask(b, holds, bits) } else { holds }
        });
        Ok(())
    }

    /// Converts as many lanes as both types have to the other format, and makes any others zero.
    pub(super) fn float_convert(&mut self, result: ir::Value, arg: ir::Value) -> Outcome {
        let ty = self.type_of(result);
        let (to, from) = (format_of(ty)?, format_of(self.type_of(arg))?);
        let mut lanes = self.lanes(arg);
        lanes.truncate(ty.lane_count() as usize);
        let mut lanes: Parts =
            lanes.into_iter().map(|x| expand::convert(&mut self.b, to, from, x)).collect();
        lanes.resize_with(ty.lane_count() as usize, || self.b.const_of(to.ty(), 0));
        self.set_lanes(result, &lanes);
        Ok(())
    }

    pub(super) fn int_to_float(
        &mut self,
        result: ir::Value,
        arg: ir::Value,
        signed: bool,
    ) -> Outcome {
        self.same_lane_count(result, arg)?;
        let format = format_of(self.type_of(result))?;
        self.map_lanes(result, [arg], |b, [x], bits| {
            let x = integer::extend(b, x, bits, signed);
            expand::int_to_float(b, format, Integer { bits: bits as _, signed }, x)
        });
        Ok(())
    }

    /// Converts to an integer. What does not fit either saturates or traps.
    pub(super) fn float_to_int(
        &mut self,
        result: ir::Value,
        arg: ir::Value,
        signed: bool,
        saturate: bool,
    ) -> Outcome {
        self.same_lane_count(result, arg)?;
        let format = format_of(self.type_of(arg))?;
        let integer = Integer { bits: self.type_of(result).lane_bits() as _, signed };
        if !saturate {
            let x = self.get(arg);
            let is_nan = expand::compare(&mut self.b, format, FloatCond::UNORDERED, x, x);
            self.trap_if(is_nan, TrapCode::BAD_CONVERSION_TO_INTEGER);
            let fits = expand::fits_integer(&mut self.b, format, integer, x);
            let overflow = self.b.not(fits);
            self.trap_if(overflow, TrapCode::INTEGER_OVERFLOW);
        }
        self.map_lanes(result, [arg], |b, [x], _| {
            expand::float_to_int(b, format, integer, x, saturate)
        });
        Ok(())
    }

    /// Cranelift's verifier does not check this of a conversion.
    fn same_lane_count(&self, result: ir::Value, arg: ir::Value) -> Outcome {
        let (to, from) = (self.type_of(result), self.type_of(arg));
        if to.lane_count() == from.lane_count() {
            Ok(())
        } else {
            Err(format!("{from} and {to} have different numbers of lanes"))
        }
    }
}
