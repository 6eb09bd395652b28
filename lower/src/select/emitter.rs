//! Appends instructions, and finds values and their parts in registers.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use wavelift_isa::{self as isa, Form, Implicit, Mods};
use wavelift_mir::{Bank, Class, Inst, Memory, Opcode, Operand, Span};
use wavelift_ssa::{self as ssa, Home, Op, Ty, Value};

use super::Selection;

/// What a virtual register is known to hold.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Contents {
    Unknown,
    /// These operands side by side.
    Packed(Span),
    /// A lane mask of all ones or all zeros.
    WholeMask,
    /// A lane mask that is zero in the lanes which are inactive in this block.
    ActiveMask(ssa::Block),
}

/// An operand's width. A constant counts as one dword.
#[inline]
pub(super) fn width(operand: Operand) -> u8 {
    match operand {
        Operand::Virtual { dwords, .. } => dwords,
        Operand::Fixed(reg) => reg.dwords,
        _ => 1,
    }
}

pub(super) type Operands = SmallVec<[Operand; 8]>;

impl Selection<'_> {
    #[inline]
    pub(super) fn new_reg(&mut self, bank: Bank, dwords: u8) -> Operand {
        self.tables.contents.push(Contents::Unknown);
        self.out.new_reg(Class { bank, dwords })
    }

    pub(super) fn new_mask(&mut self) -> Operand {
        self.new_reg(Bank::Mask, self.target.lane_mask_dwords())
    }

    /// A register of the size and home that a value needs.
    pub(super) fn new_reg_for(&mut self, value: Value) -> Operand {
        match (self.func[value].ty, self.uniformity.home(value)) {
            (Ty::BOOL, _) => self.new_mask(),
            (ty, Home::Scalar) => self.new_reg(Bank::Scalar, ty.dwords()),
            (ty, _) => self.new_reg(Bank::Vector, ty.dwords()),
        }
    }

    /// The bank of a register. Constants count as scalar.
    #[inline]
    pub(super) fn bank(&self, operand: Operand) -> Bank {
        operand.reg().map_or(Bank::Scalar, |reg| self.out.classes[reg].bank)
    }

    #[inline]
    pub(super) fn contents(&self, operand: Operand) -> Contents {
        operand.reg().map_or(Contents::Unknown, |reg| self.tables.contents[reg.index()])
    }

    pub(super) fn set_contents(&mut self, operand: Operand, contents: Contents) {
        if let Some(reg) = operand.reg() {
            self.tables.contents[reg.index()] = contents;
        }
    }

    /// Makes an instruction without appending it.
    #[inline]
    pub(super) fn make(
        &mut self,
        opcode: Opcode,
        results: &[Operand],
        sources: &[Operand],
    ) -> Inst {
        let start = self.out.push_operands(results).start;
        let end = self.out.push_operands(sources).end;
        Inst {
            opcode,
            form: Form::Short,
            mods: Mods::default(),
            operands: Span { start, end },
            results: results.len() as u32,
            memory: Memory::Unknown,
            loc: self.loc,
        }
    }

    /// Appends a pseudo-instruction, and gives the place of its operands.
    pub(super) fn pseudo(
        &mut self,
        opcode: Opcode,
        results: &[Operand],
        sources: &[Operand],
    ) -> Span {
        let inst = self.make(opcode, results, sources);
        self.out.insts.push(inst);
        inst.operands
    }

    /// Appends a hardware instruction whose operands are legal already.
    #[inline]
    pub(super) fn emit(&mut self, op: isa::Op, operands: &[Operand], mods: Mods) -> &mut Inst {
        if !self.target.supports(op) {
            self.fail(format!("{} has no {}", self.target.processor(), op.info().name));
        }
        let info = op.info();
        if info.implicit_writes.contains(Implicit::SCC) {
            self.scc = None;
        }
        let operands = self.out.push_operands(operands);
        self.out.insts.push_mut(Inst {
            opcode: Opcode::Hardware(op),
            form: Form::Short,
            mods,
            operands,
            results: info.num_results.into(),
            memory: Memory::Unknown,
            loc: self.loc,
        })
    }

    /// As [`Self::emit`], with no modifiers.
    #[inline]
    pub(super) fn emit_plain(&mut self, op: isa::Op, operands: &[Operand]) {
        self.emit(op, operands, Mods::default());
    }

    #[inline]
    pub(super) fn set_place(&mut self, value: Value, place: Operand) {
        self.tables.places[value.index()] = place;
    }

    /// Where a value is: a register, a literal of one dword or `None` for any value. True is a
    /// literal of all ones.
    #[inline]
    pub(super) fn place(&mut self, value: Value) -> Operand {
        match self.tables.places[value.index()] {
            Operand::None => self.floating_place(value),
            place => place,
        }
    }

    fn floating_place(&mut self, value: Value) -> Operand {
        let node = &self.func[value];
        match (node.op, node.ty) {
            (Op::Const, Ty::BOOL) => Operand::Literal((node.imm as u32).wrapping_neg()),
            (Op::Const, Ty::B32) => Operand::Literal(node.imm as u32),
            (Op::Const, _) => self.constant_in(Bank::Scalar, node.imm, 2),
            (Op::Input, _) => self.inputs[node.imm as usize],
            _ => Operand::None,
        }
    }

    /// Some of a value's dwords.
    pub(super) fn dwords_of(&mut self, value: Value, offset: u8, dwords: u8) -> Operand {
        if let (Some(bits), 1) = (self.func.constant(value), dwords) {
            return Operand::Literal((bits >> (32 * offset)) as u32);
        }
        let whole = self.place(value);
        self.part(whole, offset, dwords)
    }

    /// Some of an operand's dwords, from where they were before any packing.
    pub(super) fn part(&mut self, whole: Operand, offset: u8, dwords: u8) -> Operand {
        let (reg, offset) = match whole {
            Operand::Virtual { reg, offset: start, .. } => (reg, start + offset),
            Operand::Fixed(reg) => return Operand::Fixed(reg.part(offset, dwords)),
            _ => return whole,
        };
        if let Contents::Packed(sources) = self.contents(whole) {
            let mut start = 0;
            for index in sources.range() {
                let source = self.out.operands[index];
                if start <= offset && offset + dwords <= start + width(source) {
                    return self.part(source, offset - start, dwords);
                }
                start += width(source);
            }
        }
        let bank = self.bank(whole);
        let file = if bank.is_scalar() { isa::Bank::Sgpr } else { isa::Bank::Vgpr };
        if u16::from(offset) % self.target.tuple_alignment(file, dwords) == 0 {
            return Operand::Virtual { reg, offset, dwords };
        }
        let dword = |offset| Operand::Virtual { reg, offset, dwords: 1 };
        self.pack(bank, &(offset..offset + dwords).map(dword).collect::<Operands>())
    }

    /// Appends an operand of `dwords` to the sources of a pack, undoing any earlier packing.
    pub(super) fn unpack_into(&mut self, sources: &mut Operands, operand: Operand, dwords: u8) {
        match (operand, self.contents(operand)) {
            (Operand::None, _) => sources.extend((0..dwords).map(|_| Operand::None)),
            (Operand::Fixed(_), _) => sources.push(self.virtual_or_constant(operand)),
            (Operand::Virtual { reg, .. }, Contents::Packed(parts)) => {
                if self.out.classes[reg].dwords == dwords {
                    sources.extend_from_slice(&self.out.operands[parts.range()]);
                } else {
                    (0..dwords).for_each(|dword| sources.push(self.part(operand, dword, 1)));
                }
            }
            _ => sources.push(operand),
        }
    }

    /// Makes the instruction that puts `sources` side by side in a new register.
    pub(super) fn make_pack(&mut self, bank: Bank, sources: &[Operand]) -> (Inst, Operand) {
        let result = self.new_reg(bank, sources.iter().map(|&source| width(source)).sum());
        let inst = self.make(Opcode::Pack, &[result], sources);
        let sources = Span { start: inst.operands.start + 1, ..inst.operands };
        self.set_contents(result, Contents::Packed(sources));
        (inst, result)
    }

    pub(super) fn pack(&mut self, bank: Bank, sources: &[Operand]) -> Operand {
        let (inst, result) = self.make_pack(bank, sources);
        self.out.insts.push(inst);
        result
    }

    /// Operands side by side, in scalar registers if they all are scalar. One is left as it is.
    pub(super) fn join(&mut self, parts: &[Operand]) -> Operand {
        if let [only] = *parts {
            return only;
        }
        let mut sources = Operands::new();
        parts.iter().for_each(|&part| self.unpack_into(&mut sources, part, width(part)));
        let scalar = sources.iter().all(|&source| self.bank(source).is_scalar());
        self.pack(if scalar { Bank::Scalar } else { Bank::Vector }, &sources)
    }

    pub(super) fn select_pack(&mut self, value: Value) -> Operand {
        let mut parts = Operands::new();
        for &arg in self.func.args(value) {
            let dwords = self.func[arg].ty.dwords();
            if self.func[arg].is_floating() {
                (0..dwords).for_each(|dword| parts.push(self.dwords_of(arg, dword, 1)));
            } else {
                let place = self.place(arg);
                self.unpack_into(&mut parts, place, dwords);
            }
        }
        self.join(&parts)
    }

    /// An operand that a pseudo-instruction or an edge can take.
    pub(super) fn virtual_or_constant(&mut self, operand: Operand) -> Operand {
        let Operand::Fixed(reg) = operand else {
            return operand;
        };
        let copy = self.new_reg(Bank::Scalar, reg.dwords);
        let op = if reg.dwords == 1 { isa::Op::s_mov_b32 } else { isa::Op::s_mov_b64 };
        self.emit_plain(op, &[copy, operand]);
        copy
    }
}
