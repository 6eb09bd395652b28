//! Fits sources to an instruction's row: banks, constants, modifiers and the constant bus.

use wavelift_isa::{
    self as isa, Banks, Capabilities, Class, Feature, Form, Implicit, MAX_OPERANDS, Mods, Reg, Type,
};
use wavelift_mir::{Bank, Operand};
use wavelift_ssa::{Op, Ty, Value};

use super::Selection;
use super::emitter::Contents;

/// A source before it has been fitted to an instruction.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Value(Value),
    /// A register, `None` for any value, or a literal that stands for a constant of one dword.
    Operand(Operand),
    Constant(u64),
}

impl From<Value> for Source {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<Operand> for Source {
    fn from(operand: Operand) -> Self {
        Self::Operand(operand)
    }
}

impl From<Reg> for Source {
    fn from(reg: Reg) -> Self {
        Self::Operand(Operand::Fixed(reg))
    }
}

impl From<u32> for Source {
    fn from(bits: u32) -> Self {
        Self::Constant(bits.into())
    }
}

/// An instruction whose sources are legal, and whose results are yet to be chosen.
pub(super) struct Fitted {
    pub(super) op: isa::Op,
    pub(super) form: Form,
    pub(super) mods: Mods,
    pub(super) operands: [Operand; MAX_OPERANDS],
}

/// The scalar values that one instruction reads.
struct Bus {
    free: u32,
    riders: [Operand; 4],
    count: usize,
    literal_allowed: bool,
}

impl Bus {
    fn admit(&mut self, operand: Operand) -> bool {
        if self.riders[..self.count].contains(&operand) {
            return true;
        }
        let is_literal = matches!(operand, Operand::Literal(_));
        if self.free == 0 || (is_literal && !self.literal_allowed) {
            return false;
        }
        self.literal_allowed &= !is_literal;
        self.free -= 1;
        self.riders[self.count] = operand;
        self.count += 1;
        true
    }
}

impl Selection<'_> {
    /// Appends an instruction, and gives its first result.
    #[inline]
    pub(super) fn alu(&mut self, op: isa::Op, sources: &[Source]) -> Operand {
        self.alu_as_is(op, sources).unwrap_or_else(|| self.alu_with(op, sources, Mods::plain(op)))
    }

    /// The common case, in which VGPRs and inline constants give a VGPR and nothing needs fitting.
    #[inline]
    fn alu_as_is(&mut self, op: isa::Op, sources: &[Source]) -> Option<Operand> {
        let info = op.info();
        let [result] = info.results() else {
            return None;
        };
        if result.banks != Banks::VGPR || info.class != Class::Valu {
            return None;
        }
        let mut operands = [Operand::None; MAX_OPERANDS];
        for ((operand, &source), row) in operands[1..].iter_mut().zip(sources).zip(info.sources()) {
            let Source::Value(value) = source else {
                return None;
            };
            if !matches!(row.ty, Type::B32 | Type::F32)
                || !row.banks.contains(Banks::VGPR.with(Banks::INLINE))
            {
                return None;
            }
            let node = &self.func[value];
            *operand = match node.op {
                Op::Fneg | Op::Fabs => return None,
                Op::Const => isa::Operand::constant(node.imm, row.ty, self.target)
                    .map(Operand::from)
                    .filter(|constant| matches!(constant, Operand::Inline(_)))?,
                _ => Some(self.place(value)).filter(|&place| self.bank(place) == Bank::Vector)?,
            };
        }
        operands[0] = self.new_reg(Bank::Vector, result.dwords(self.target));
        self.emit_plain(op, &operands[..info.operands.len()]);
        Some(operands[0])
    }

    pub(super) fn alu_with(&mut self, op: isa::Op, sources: &[Source], mods: Mods) -> Operand {
        let mut fitted = self.fit(op, Form::Short, mods, sources);
        self.finish(&mut fitted, 1);
        fitted.operands[0]
    }

    /// Appends an instruction, and gives its result and its carry.
    pub(super) fn alu_with_carry(&mut self, op: isa::Op, sources: &[Source]) -> [Operand; 2] {
        let mut fitted = self.fit(op, Form::Short, Mods::default(), sources);
        self.finish(&mut fitted, 2);
        [fitted.operands[0], fitted.operands[1]]
    }

    /// Appends an instruction that writes a register of the caller's choice.
    pub(super) fn alu_into(&mut self, op: isa::Op, result: Operand, sources: &[Source]) {
        let mut fitted = self.fit(op, Form::Short, Mods::default(), sources);
        fitted.operands[0] = result;
        self.finish(&mut fitted, 1);
    }

    /// Chooses the results that have not been chosen, of which only the first `wanted` are read,
    /// and appends the instruction.
    pub(super) fn finish(&mut self, fitted: &mut Fitted, wanted: usize) -> &mut wavelift_mir::Inst {
        let (op, info) = (fitted.op, fitted.op.info());
        for (index, result) in info.results().iter().enumerate() {
            if fitted.operands[index] != Operand::None {
                continue;
            }
            let banks = self.target.operand_banks(op, index);
            let dwords = result.dwords(self.target);
            fitted.operands[index] = if result.ty == Type::LaneMask {
                if index >= wanted && self.target.has(Feature::NullRegister) {
                    Operand::Fixed(Reg::NULL)
                } else {
                    self.new_mask()
                }
            } else if index >= wanted && banks.contains(Banks::ABSENT) {
                Operand::None
            } else {
                self.new_reg(bank_for(banks), dwords)
            };
        }
        let inst = self.emit(op, &fitted.operands[..info.operands.len()], fitted.mods);
        inst.form = fitted.form;
        inst
    }

    /// Makes `sources` legal for `op`, appending whatever copies that takes.
    pub(super) fn fit(
        &mut self,
        op: isa::Op,
        form: Form,
        mods: Mods,
        sources: &[Source],
    ) -> Fitted {
        let info = op.info();
        let first = usize::from(info.num_results);
        let mut fitted = Fitted { op, form, mods, operands: [Operand::None; MAX_OPERANDS] };
        let mut bus = Bus { free: 4, riders: [Operand::None; 4], count: 0, literal_allowed: true };
        let is_valu = info.class == Class::Valu;

        let mut found = [Source::Constant(0); MAX_OPERANDS];
        for (index, &source) in sources.iter().enumerate() {
            found[index] = match source {
                Source::Value(value) => {
                    let ty = info.operands[first + index].ty;
                    if is_valu && ty.is_float() && form == Form::Short {
                        self.fold_modifiers(&mut fitted, index, value)
                    } else {
                        self.locate(value)
                    }
                }
                Source::Operand(Operand::Literal(bits)) => Source::Constant(bits.into()),
                other => other,
            };
        }
        let found = &mut found[..sources.len()];

        if is_valu {
            let reads_vcc = info.implicit_reads.contains(Implicit::VCC);
            bus.free = self.target.constant_bus_limit(op) - u32::from(reads_vcc);
            bus.literal_allowed = form == Form::Short
                && (self.target.has(Feature::Vop3Literal)
                    || self.suits_short_form(&mut fitted, found));
        }
        // Backwards, since a mask or a lane number comes last and has no other place than the bus.
        for (index, &source) in found.iter().enumerate().rev() {
            let operand = &info.operands[first + index];
            let mut banks = self.target.operand_banks(fitted.op, first + index);
            if form != Form::Short && banks.contains(Banks::VGPR) {
                let takes_scalars = form == Form::Sdwa && self.target.has(Feature::SdwaScalar);
                banks = if takes_scalars { banks.without(Banks::LITERAL) } else { Banks::VGPR };
            }
            let dwords = self.source_dwords(&fitted, first + index, source);
            fitted.operands[first + index] =
                self.fit_source(source, operand.ty, dwords, banks, &mut bus);
        }
        fitted
    }

    /// An address's width depends on the rest of the instruction, so it is taken as it comes.
    fn source_dwords(&self, fitted: &Fitted, index: usize, source: Source) -> u8 {
        let operand = &fitted.op.info().operands[index];
        match source {
            Source::Operand(place) if operand.role == isa::Role::Address => {
                super::emitter::width(place)
            }
            Source::Constant(_) if operand.role == isa::Role::Address => {
                let mut inst = isa::Inst::new(fitted.op, &[]).with_mods(fitted.mods);
                let base = fitted.op.info().position(isa::Role::Base);
                if let Some(base) = base.filter(|&base| fitted.operands[base] != Operand::None) {
                    inst.operands[base] = Reg::sgpr(0, 2).into();
                }
                inst.operand_dwords(index, self.target)
            }
            _ => operand.dwords(self.target),
        }
    }

    #[inline]
    pub(super) fn locate(&mut self, value: Value) -> Source {
        let node = &self.func[value];
        if node.op == Op::Const && node.ty != Ty::BOOL {
            return Source::Constant(node.imm);
        }
        match self.place(value) {
            Operand::Literal(bits) if node.ty == Ty::BOOL => Source::Constant(bits as i32 as u64),
            Operand::Literal(bits) => Source::Constant(bits.into()),
            place => Source::Operand(place),
        }
    }

    #[inline]
    fn fit_source(
        &mut self,
        source: Source,
        ty: Type,
        dwords: u8,
        banks: Banks,
        bus: &mut Bus,
    ) -> Operand {
        let scalar_only = !banks.intersects(Banks::VGPR.with(Banks::AGPR));
        let operand = match source {
            Source::Operand(Operand::None) if banks.contains(Banks::ABSENT) => {
                return Operand::None;
            }
            Source::Operand(Operand::None) if banks.contains(Banks::INLINE) => {
                return isa::Operand::ZERO.into();
            }
            Source::Operand(inline @ Operand::Inline(_)) => return inline,
            Source::Operand(operand) => operand,
            Source::Constant(bits) => {
                match isa::Operand::constant(bits, ty, self.target).map(Operand::from) {
                    Some(inline @ Operand::Inline(_)) if banks.contains(Banks::INLINE) => {
                        return inline;
                    }
                    Some(literal @ Operand::Literal(_))
                        if banks.contains(Banks::LITERAL) && bus.admit(literal) =>
                    {
                        return literal;
                    }
                    _ => {}
                }
                let on_bus = scalar_only || (banks.contains(Banks::SGPR) && bus.free > 0);
                let bits = if dwords == 1 { bits as u32 as u64 } else { bits };
                self.constant_in(
                    if on_bus { Bank::Scalar } else { bank_for_data(banks) },
                    bits,
                    dwords,
                )
            }
            Source::Value(value) => self.place(value),
        };
        let fits = match self.bank(operand) {
            _ if operand == Operand::None => false,
            Bank::Vector => banks.contains(Banks::VGPR),
            Bank::Accumulator => banks.contains(Banks::AGPR),
            Bank::Scalar | Bank::Mask => {
                banks.contains(Banks::SGPR) && (bus.admit(operand) || scalar_only)
            }
        };
        if fits {
            operand
        } else if scalar_only {
            let copy = self.copy_to(Bank::Scalar, operand, dwords);
            bus.admit(copy);
            copy
        } else if dwords > 2 && banks.contains(Banks::INLINE) && self.is_all_zeros(operand) {
            isa::Operand::ZERO.into()
        } else {
            self.copy_to(bank_for_data(banks), operand, dwords)
        }
    }

    fn is_all_zeros(&self, operand: Operand) -> bool {
        matches!(self.contents(operand), Contents::Packed(parts)
            if self.out.operands[parts.range()].iter().all(|&part| part == Operand::Literal(0)))
    }

    /// Before GFX10 only the short form has a literal, in its first source. Moves a constant there
    /// if that lets the instruction be short.
    fn suits_short_form(&mut self, fitted: &mut Fitted, sources: &mut [Source]) -> bool {
        let info = fitted.op.info();
        let is_vector =
            |source| matches!(source, Source::Operand(o) if self.bank(o) == Bank::Vector);
        let op = match *sources {
            [_, _, _] => return matches!(fitted.op, isa::Op::v_fmaak_f32 | isa::Op::v_fmamk_f32),
            [Source::Constant(_)] => Some(fitted.op),
            [Source::Constant(_), other] if is_vector(other) => Some(fitted.op),
            [other, Source::Constant(_)] if is_vector(other) => info.commuted,
            _ => None,
        };
        let Some(op) = op.filter(|&op| {
            self.target.supports(op)
                && self.target.capabilities(op).contains(Capabilities::SHORT)
                && fitted.mods == Mods::default()
                && info.results().iter().all(|result| result.ty != Type::LaneMask)
        }) else {
            return false;
        };
        if !matches!(sources[0], Source::Constant(_)) {
            sources.swap(0, 1);
        }
        fitted.op = op;
        true
    }
}

fn bank_for(banks: Banks) -> Bank {
    if banks.contains(Banks::SGPR) { Bank::Scalar } else { bank_for_data(banks) }
}

fn bank_for_data(banks: Banks) -> Bank {
    if banks.contains(Banks::VGPR) { Bank::Vector } else { Bank::Accumulator }
}
