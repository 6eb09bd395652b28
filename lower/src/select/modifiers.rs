//! What a source's modifiers do for free: sign changes, and picking halves and bytes.

use wavelift_isa::{self as isa, Capabilities, Feature, Form, Mods, Sdwa, Traits, Type};
use wavelift_mir::{Bank, Operand};
use wavelift_ssa::{Format, Home, Op, Value};

use super::Selection;
use super::copies::Key;
use super::operands::{Fitted, Source};

impl Selection<'_> {
    /// Appends an integer instruction in the SDWA form, if that saves extracting a field.
    pub(super) fn alu_on_fields(&mut self, op: isa::Op, sources: &[Source]) -> Option<Operand> {
        if !self.target.has(Feature::SdwaScalar)
            || !self.target.capabilities(op).contains(Capabilities::SDWA)
            || op.info().num_results != 1
        {
            return None;
        }
        let (mut sdwa, mut whole) = (Sdwa::WHOLE, [Source::Constant(0); 2]);
        for (index, (&source, info)) in sources.iter().zip(op.info().sources()).enumerate() {
            let Source::Value(value) = source else {
                return None;
            };
            if info.ty != Type::B32 || self.needs_literal(value, Type::B32) {
                return None;
            }
            let (inside, select, signed) =
                self.field_of(value).unwrap_or((value, Sdwa::DWORD, false));
            (whole[index], sdwa.src_sel[index], sdwa.sext[index]) = (inside.into(), select, signed);
        }
        (sdwa != Sdwa::WHOLE).then(|| {
            let mods = Mods { control: sdwa.pack(), ..Mods::default() };
            let mut fitted = self.fit(op, Form::Sdwa, mods, &whole[..sources.len()]);
            self.finish(&mut fitted, 1);
            fitted.operands[0]
        })
    }

    pub(super) fn needs_literal(&self, value: Value, ty: Type) -> bool {
        let is_inline = |bits| {
            matches!(isa::Operand::constant(bits, ty, self.target), Some(isa::Operand::Inline(_)))
        };
        self.func.constant(value).is_some_and(|bits| !is_inline(bits))
    }

    /// The dword of which a value is a byte or a half, the selector for it, and whether it is signed.
    fn field_of(&self, value: Value) -> Option<(Value, u8, bool)> {
        let node = &self.func[value];
        let (offset, width) = match node.op {
            Op::Ubfe | Op::Sbfe => (node.imm & 0xff, node.imm >> 8),
            Op::Ushr | Op::Sshr if node.ty.dwords() == 1 => {
                let count = self.func.constant(node.arg(1))? % 32;
                (count, 32 - count)
            }
            Op::And => (
                0,
                (self.func.constant(node.arg(1)).filter(|&m| m == 0xff || m == 0xffff)? + 1)
                    .ilog2()
                    .into(),
            ),
            _ => return None,
        };
        let select = match width {
            8 if offset % 8 == 0 => Sdwa::BYTE_0 + offset as u8 / 8,
            16 if offset % 16 == 0 => Sdwa::WORD_0 + offset as u8 / 16,
            _ => return None,
        };
        (self.can_fold(value) && self.home(value) != Home::Scalar)
            .then(|| (node.arg(0), select, matches!(node.op, Op::Sbfe | Op::Sshr)))
    }

    /// A register pair whose high half does not matter.
    pub(super) fn in_low_half(&mut self, low: Operand) -> Operand {
        let key = Key { operand: low, addend: 0, bank: self.bank(low), dwords: 2 };
        self.shared(key, |this| this.join(&[low, Operand::None]))
    }

    /// Looks through what a float source's modifiers can do for free.
    pub(super) fn fold_modifiers(
        &mut self,
        fitted: &mut Fitted,
        index: usize,
        mut value: Value,
    ) -> Source {
        let info = fitted.op.info();
        let (ty, bit) = (info.sources()[index].ty, 1 << index);
        let format = match ty {
            Type::F16 if info.is(Traits::MIX) && fitted.mods.op_sel_hi & bit == 0 => Format::F32,
            Type::F16 => Format::F16,
            Type::F32 => Format::F32,
            Type::F64 => Format::F64,
            Type::PkF16 if info.is(Traits::PACKED) => Format::F16x2,
            Type::PkF32 if info.is(Traits::PACKED) => Format::F32x2,
            _ => return self.locate(value),
        };
        let packed = matches!(format, Format::F16x2 | Format::F32x2);
        let mods = &mut fitted.mods;
        while let Some(node) = self.peek(value)
            && matches!(node.op, Op::Fneg | Op::Fabs)
            && node.format() == format
            && self.target.capabilities(fitted.op).intersects(Capabilities(bit.into()))
            && info.sources()[index].tied_to.is_none()
            && !info.is(Traits::MFMA.with(Traits::WMMA).with(Traits::DOT))
        {
            match (node.op, packed) {
                (Op::Fneg, true) => (mods.neg, mods.abs) = (mods.neg ^ bit, mods.abs ^ bit),
                (Op::Fneg, false) => mods.neg ^= bit & !mods.abs,
                // The second result of `v_div_scale` takes the place of the `abs` field.
                (_, false) if info.num_results == 1 => mods.abs |= bit,
                _ => break,
            }
            value = node.arg(0);
        }
        let plain_halves = mods.op_sel & bit == 0 && (!packed || mods.op_sel_hi & bit != 0);
        match format {
            Format::F16
                if plain_halves
                    && self.target.capabilities(fitted.op).contains(Capabilities::OP_SEL) =>
            {
                let (source, high) = self.half_of(value);
                fitted.mods.op_sel |= bit * u8::from(high);
                self.locate(source)
            }
            Format::F16x2 if plain_halves => self.fold_halves(mods, bit, value),
            Format::F32x2 if plain_halves => self.fold_dwords(mods, bit, value),
            _ => self.locate(value),
        }
    }

    /// The vector register that has a 16-bit value, and whether in its high half.
    pub(super) fn half_of(&mut self, value: Value) -> (Value, bool) {
        if let Some(&node) = self.peek(value)
            && node.op == Op::Ushr
            && self.func.constant(node.arg(1)) == Some(16)
            && let place = self.place(node.arg(0))
            && self.bank(place) == Bank::Vector
        {
            return (node.arg(0), true);
        }
        (value, false)
    }

    fn fold_halves(&mut self, mods: &mut Mods, bit: u8, value: Value) -> Source {
        if let Some(&node) = self.peek(value).filter(|node| node.op == Op::PackHalves) {
            let [low, high] = [0, 1].map(|index| self.half_of(node.arg(index)));
            if low.0 == high.0 {
                select_halves(mods, bit, low.1, high.1);
                return self.locate(low.0);
            }
        }
        self.locate(value)
    }

    /// A packed `f32` source may take either dword of its register pair for either result.
    fn fold_dwords(&mut self, mods: &mut Mods, bit: u8, value: Value) -> Source {
        let [low, high] = [0, 1].map(|dword| self.dwords_of(value, dword, 1));
        if let (Operand::Virtual { reg, offset: a, .. }, Operand::Virtual { offset: b, .. }) =
            (low, high)
            && high.reg() == Some(reg)
            && a / 2 == b / 2
            && a | 1 < self.out.classes[reg].dwords
        {
            select_halves(mods, bit, a % 2 == 1, b % 2 == 1);
            return Source::Operand(Operand::Virtual { reg, offset: a & !1, dwords: 2 });
        }
        if low != high {
            return self.locate(value);
        }
        select_halves(mods, bit, false, false);
        match low {
            Operand::Literal(bits) => Source::Constant(bits.into()),
            _ => Source::Operand(self.in_low_half(low)),
        }
    }
}

fn select_halves(mods: &mut Mods, bit: u8, low_from_high: bool, high_from_high: bool) {
    mods.op_sel |= bit * u8::from(low_from_high);
    mods.op_sel_hi &= !(bit * u8::from(!high_from_high));
}
