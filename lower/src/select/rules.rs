//! Applies the rules in `rules/`, and implements their external terms.

use smallvec::SmallVec;
use wavelift_isa::{Feature, Mods, Op as Instruction, Type};
use wavelift_mir::{Bank, Operand};
use wavelift_ssa::{Format, Home, Node, Op, Ty, Value};

use super::Selection;
use super::operands::Source;

#[allow(warnings, clippy::all)]
mod generated {
    extern crate alloc;
    use wavelift_isa::Op::*;

    const B32: Ty = Ty::B32;
    const B64: Ty = Ty::B64;

    include!(concat!(env!("OUT_DIR"), "/rules.rs"));
}

impl Selection<'_> {
    /// Packing is free, unless one scalar instruction can compute both halves.
    pub(super) fn pack_or_widen(&mut self, value: Value) -> Operand {
        let is_scalar = self.uniformity.home(value) == Home::Scalar;
        let mut rules = Rules { selection: self, is_scalar };
        let wide = is_scalar.then(|| generated::constructor_scalar(&mut rules, value));
        wide.flatten().unwrap_or_else(|| self.select_pack(value))
    }

    pub(super) fn apply_rules(&mut self, value: Value) -> Operand {
        let is_scalar = self.uniformity.home(value) == Home::Scalar;
        let mut rules = Rules { selection: self, is_scalar };
        if is_scalar && let Some(result) = generated::constructor_scalar(&mut rules, value) {
            return result;
        }
        rules.is_scalar = false;
        match generated::constructor_vector(&mut rules, value) {
            Some(result) if is_scalar => self.read_first_lane(result),
            Some(result) => result,
            None => {
                self.fail(format!("no rule selects {:?}", self.func[value].op));
                Operand::None
            }
        }
    }
}

struct Rules<'a, 'b> {
    selection: &'a mut Selection<'b>,
    is_scalar: bool,
}

impl<'b> Rules<'_, 'b> {
    fn def(&self, value: Value) -> &'b Node {
        &self.selection.func[value]
    }

    /// The two dwords of which a 64-bit value was packed.
    fn halves(&self, value: Value) -> Option<(Value, Value)> {
        self.selection.peek(value).filter(|node| node.op == Op::Pack && node.ty == Ty::B64)?;
        let &[low, high] = self.selection.func.args(value) else {
            return None;
        };
        Some((low, high))
    }

    fn dword(&mut self, source: Source, index: u8) -> Operand {
        match source {
            Source::Value(value) => self.selection.dwords_of(value, index, 1),
            Source::Operand(operand) => self.selection.part(operand, index, 1),
            Source::Constant(bits) => Operand::Literal((bits >> (32 * index)) as u32),
        }
    }

    /// The `f16` of which an `f32` is the widening.
    fn narrow(&self, value: Value) -> Option<Value> {
        let node = self.selection.peek(value).filter(|node| node.op == Op::FloatConvert)?;
        (Format::from_bits(node.imm >> 8) == Format::F16).then(|| node.arg(0))
    }
}

impl generated::Context for Rules<'_, '_> {
    #[inline]
    fn node(&mut self, value: Value) -> (Op, Ty, Value, Value, Value) {
        let node = self.def(value);
        let args = self.selection.func.args(value);
        let arg = |index| args.get(index).copied().unwrap_or(value);
        (node.op, node.ty, arg(0), arg(1), arg(2))
    }

    #[inline]
    fn fold(&mut self, value: Value) -> Option<Value> {
        let same_unit = (self.selection.uniformity.home(value) == Home::Scalar) == self.is_scalar;
        (same_unit && self.selection.can_fold(value)).then_some(value)
    }

    #[inline]
    fn peek(&mut self, value: Value) -> Option<Value> {
        let is_free_here = self.is_scalar || self.selection.uniformity.home(value) != Home::Scalar;
        let is_mask = self.def(value).ty == Ty::BOOL;
        self.selection.peek(value).filter(|_| is_free_here || is_mask).map(|_| value)
    }

    #[inline]
    fn constant(&mut self, value: Value) -> Option<u64> {
        self.selection.func.constant(value)
    }

    fn format(&mut self, value: Value) -> Format {
        let node = self.def(value);
        // The rules may ask before they have looked at the operation.
        if node.imm as u8 <= Format::F32x2 as u8 { node.format() } else { Format::F32 }
    }

    fn converts_from(&mut self, value: Value) -> Format {
        let node = self.def(value);
        if node.op == Op::FloatConvert { Format::from_bits(node.imm >> 8) } else { Format::F32 }
    }

    fn field(&mut self, value: Value) -> (u64, u64) {
        let imm = self.def(value).imm;
        (imm & 0xff, imm >> 8)
    }

    fn u24(&mut self, value: Value) -> Option<Value> {
        self.selection.func.known_bits(value).fits(24).then_some(value)
    }

    fn i24(&mut self, value: Value) -> Option<Value> {
        (self.selection.func.signed_bits(value) <= 24).then_some(value)
    }

    fn zext(&mut self, value: Value) -> Option<Value> {
        let (low, high) = self.halves(value)?;
        (self.constant(high) == Some(0)).then_some(low)
    }

    fn power_of_two(&mut self, value: Value) -> Option<(u64, u64)> {
        let exponent = self.constant(value).filter(|bits| bits.is_power_of_two())?.ilog2().into();
        (1..=30).contains(&exponent).then(|| (exponent, 32 - exponent))
    }

    fn byte_of(&mut self, value: Value) -> Option<(Value, u64)> {
        let node = self.peek(value).map(|value| self.def(value))?;
        let byte = match node.op {
            Op::And if self.constant(node.arg(1)) == Some(0xff) => 0,
            Op::Ushr if self.constant(node.arg(1)) == Some(24) => 3,
            Op::Ubfe if node.imm >> 8 == 8 && node.imm.is_multiple_of(8) => (node.imm & 0xff) / 8,
            _ => return None,
        };
        Some((node.arg(0), byte))
    }

    fn scalar_with_constant(&mut self, value: Value) -> Option<Value> {
        let selection = &*self.selection;
        let &[_, constant] = selection.func.args(value) else {
            return None;
        };
        let is_inline = selection.func.constant(constant).is_some()
            && !selection.needs_literal(constant, Type::B32);
        (is_inline && selection.can_fold(value)).then_some(value)
    }

    fn literal(&mut self, value: Value) -> Option<Value> {
        self.selection.needs_literal(value, Type::F32).then_some(value)
    }

    fn in_vgpr(&mut self, value: Value) -> Option<Value> {
        let is_plain = !matches!(self.def(value).op, Op::Fneg | Op::Fabs | Op::Const);
        let place = is_plain.then(|| self.selection.place(value))?;
        (self.selection.bank(place) == Bank::Vector).then_some(value)
    }

    fn is_free_to_pair(&mut self, value: Value) -> bool {
        !matches!(self.def(value).op, Op::Extract | Op::Param)
    }

    fn one_more_than_power_of_two(&mut self, value: Value) -> Option<u64> {
        let power = self.constant(value)?.checked_sub(1)?;
        power.is_power_of_two().then(|| power.ilog2().into())
    }

    fn float_bounds(&mut self, low: Value, high: Value) -> bool {
        let [low, high] =
            [low, high].map(|bound| self.constant(bound).map(|bits| f32::from_bits(bits as u32)));
        low.zip(high).is_some_and(|(low, high)| low <= high && low.is_normal() && high.is_normal())
    }

    fn has(&mut self, feature: &Feature) -> bool {
        self.selection.target.has(*feature)
    }

    fn supports(&mut self, op: Instruction) -> bool {
        self.selection.target.supports(op)
    }

    fn at_most(&mut self, a: u64, b: u64) -> bool {
        a <= b
    }

    fn complementary(&mut self, a: u64, b: u64) -> bool {
        a as u32 == !(b as u32)
    }

    fn same_op(&mut self, a: &Op, b: &Op) -> bool {
        a == b
    }

    fn ordered(&mut self, signed: bool, low: Value, high: Value) -> bool {
        let bounds = self.constant(low).zip(self.constant(high));
        bounds.is_some_and(
            |(low, high)| {
                if signed { low as i32 <= high as i32 } else { low <= high }
            },
        )
    }

    #[inline]
    fn from_value(&mut self, value: Value) -> Source {
        value.into()
    }

    #[inline]
    fn from_operand(&mut self, operand: Operand) -> Source {
        operand.into()
    }

    fn imm(&mut self, bits: u64) -> Source {
        Source::Constant(bits)
    }

    fn lo(&mut self, source: Source) -> Operand {
        self.dword(source, 0)
    }

    fn hi(&mut self, source: Source) -> Operand {
        self.dword(source, 1)
    }

    fn pair(&mut self, low: Operand, high: Operand) -> Operand {
        self.selection.join(&[low, high])
    }

    fn low_half(&mut self, source: Source) -> Operand {
        match self.dword(source, 0) {
            constant @ Operand::Literal(_) => constant,
            low => self.selection.in_low_half(low),
        }
    }

    #[inline]
    fn op1(&mut self, op: Instruction, a: Source) -> Operand {
        let on_fields = self.selection.alu_on_fields(op, &[a]);
        on_fields.unwrap_or_else(|| self.selection.alu(op, &[a]))
    }

    #[inline]
    fn op2(&mut self, op: Instruction, a: Source, b: Source) -> Operand {
        let on_fields = self.selection.alu_on_fields(op, &[a, b]);
        on_fields.unwrap_or_else(|| self.selection.alu(op, &[a, b]))
    }

    #[inline]
    fn op3(&mut self, op: Instruction, a: Source, b: Source, c: Source) -> Operand {
        self.selection.alu(op, &[a, b, c])
    }

    fn op2_negating(&mut self, op: Instruction, a: Source, b: Source) -> Operand {
        // A literal takes no modifier.
        if let Source::Value(value) = b
            && let Some(bits) = self.constant(value).filter(|_| op == Instruction::v_add_f64)
        {
            return self.op2(op, a, Source::Constant(bits ^ 1 << 63));
        }
        let plain = Mods::plain(op);
        // In a packed operation, `abs` negates the high half.
        self.selection.alu_with(op, &[a, b], Mods { neg: 2, abs: plain.op_sel_hi & 2, ..plain })
    }

    fn clamped(&mut self, op: Instruction, value: Value) -> Operand {
        let sources: SmallVec<[Source; 3]> =
            self.selection.func.args(value).iter().map(|&arg| arg.into()).collect();
        self.selection.alu_with(op, &sources, Mods { clamp: true, ..Mods::default() })
    }

    fn halves_of(&mut self, low: Value, high: Value) -> Option<Operand> {
        let Operand::Virtual { reg, offset, .. } = self.selection.place(low) else {
            return None;
        };
        let next = Operand::Virtual { reg, offset: offset + 1, dwords: 1 };
        (offset % 2 == 0 && self.selection.place(high) == next).then_some(Operand::Virtual {
            reg,
            offset,
            dwords: 2,
        })
    }

    fn sext(&mut self, value: Value) -> Option<Value> {
        let (low, high) = self.halves(value)?;
        let sign = self.def(high);
        let is_sign =
            sign.op == Op::Sshr && sign.arg(0) == low && self.constant(sign.arg(1)) == Some(31);
        (is_sign && self.peek(value).is_some()).then_some(low)
    }

    fn with_carry(
        &mut self,
        first: Instruction,
        second: Instruction,
        a: Value,
        b: Value,
    ) -> Operand {
        let [a, b] =
            [a, b].map(|value| [0, 1].map(|index| self.selection.dwords_of(value, index, 1)));
        self.selection.carry_chain([first, second], a, b)
    }

    fn scalar_select(&mut self, op: Instruction, condition: Value, a: Value, b: Value) -> Operand {
        let (a, b) = if self.selection.test(condition) { (a, b) } else { (b, a) };
        self.selection.alu(op, &[a.into(), b.into()])
    }

    fn field_descriptor(&mut self, offset: u64, width: u64) -> Source {
        Source::Constant(offset | width << 16)
    }

    fn five_bits(&mut self, count: Value) -> Source {
        match self.constant(count) {
            Some(count) => Source::Constant(count % 32),
            None => self.op2(Instruction::s_and_b32, count.into(), 31.into()).into(),
        }
    }

    fn widens_half(&mut self, a: Value, b: Value, c: Value) -> bool {
        [a, b, c]
            .into_iter()
            .any(|value| self.narrow(value).is_some() && self.fold(value).is_some())
    }

    fn fma_mix(&mut self, a: Value, b: Value, c: Value) -> Operand {
        let mut mods = Mods::default();
        let sources = [(a, 1), (b, 2), (c, 4)].map(|(value, bit)| {
            let half = self.narrow(value);
            mods.op_sel_hi |= bit * u8::from(half.is_some());
            // A constant would be read at the row's type, which is `f16`.
            match self.constant(half.unwrap_or(value)) {
                Some(bits) => self.selection.constant_in(Bank::Scalar, bits, 1).into(),
                None => half.unwrap_or(value).into(),
            }
        });
        self.selection.alu_with(Instruction::v_fma_mix_f32, &sources, mods)
    }

    fn sign_op(
        &mut self,
        op: Instruction,
        on_signs: bool,
        format: &Format,
        value: Value,
    ) -> Operand {
        let signs = format.encode(-0.0);
        let dwords = [0, 1].map(|index| {
            let signs = (signs >> (32 * index)) as u32;
            if index >= format.ty().dwords() {
                return Operand::None;
            }
            let dword = self.selection.dwords_of(value, index, 1);
            let mask = if on_signs { signs } else { !signs };
            if signs == 0 && self.is_scalar == self.selection.bank(dword).is_scalar() {
                return dword;
            }
            self.op2(op, mask.into(), dword.into())
        });
        self.selection.join(&dwords[..format.ty().dwords().into()])
    }
}
