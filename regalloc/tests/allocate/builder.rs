//! Writes machine IR one instruction after another.

use wavelift_isa::{Form, Mods, Op, Target};
use wavelift_mir::{
    Bank, Block, BlockData, Class, Edge, Function, Inst, LaneBlock, Memory, Opcode, Operand,
    SourceLoc,
};

pub struct Builder {
    pub target: Target,
    pub func: Function,
    pub loop_depth: u32,
}

/// An edge whose target is not known yet.
pub enum Pending {
    Wave(Block, usize),
    Lanes(usize),
}

pub fn width(operand: Operand) -> u8 {
    match operand {
        Operand::Virtual { dwords, .. } => dwords,
        Operand::Fixed(reg) => reg.dwords,
        _ => 1,
    }
}

pub fn part(operand: Operand, at: u8, dwords: u8) -> Operand {
    match operand {
        Operand::Virtual { reg, offset, .. } => {
            Operand::Virtual { reg, offset: offset + at, dwords }
        }
        _ => operand,
    }
}

impl Builder {
    pub fn new(target: Target, func: Function) -> Builder {
        let mut builder = Builder { target, func, loop_depth: 0 };
        builder.wave_block(&[], []);
        builder
    }

    pub fn reg(&mut self, bank: Bank, dwords: u8) -> Operand {
        self.func.new_reg(Class { bank, dwords })
    }

    pub fn mask(&mut self) -> Operand {
        self.reg(Bank::Mask, self.target.lane_mask_dwords())
    }

    pub fn bank(&self, operand: Operand) -> Bank {
        self.func.classes[operand.reg().unwrap()].bank
    }

    pub fn like(&mut self, operand: Operand) -> Operand {
        self.reg(self.bank(operand), width(operand))
    }

    pub fn exec(&self) -> Operand {
        Operand::Fixed(self.target.exec())
    }

    fn current(&self) -> Block {
        self.func.blocks.keys().next_back().unwrap()
    }

    pub fn inst(&mut self, opcode: Opcode, results: &[Operand], sources: &[Operand]) -> &mut Inst {
        let operands = self.func.push_operands(&[results, sources].concat());
        let (form, mods) = match opcode {
            Opcode::Hardware(op) => (wavelift_isa::Inst::new(op, &[]).form, Mods::plain(op)),
            _ => (Form::Short, Mods::default()),
        };
        let block = self.current();
        self.func.blocks[block].insts.end += 1;
        let results = results.len() as u32;
        self.func.insts.push(Inst {
            opcode,
            form,
            mods,
            operands,
            results,
            memory: Memory::Unknown,
            loc: SourceLoc::NONE,
        });
        self.func.insts.last_mut().unwrap()
    }

    pub fn op(&mut self, op: Op, results: &[Operand], sources: &[Operand]) -> &mut Inst {
        self.inst(Opcode::Hardware(op), results, sources)
    }

    /// An operation on lane masks, given in its 32- and 64-bit forms.
    pub fn mask_op(&mut self, ops: [Op; 2], result: Operand, sources: &[Operand]) {
        self.op(ops[usize::from(self.target.is_wave64())], &[result], sources);
    }

    pub fn value(&mut self, op: Op, bank: Bank, dwords: u8, sources: &[Operand]) -> Operand {
        let result = self.reg(bank, dwords);
        self.op(op, &[result], sources);
        result
    }

    pub fn pack(&mut self, bank: Bank, sources: &[Operand]) -> Operand {
        let result = self.reg(bank, sources.iter().map(|&source| width(source)).sum());
        self.inst(Opcode::Pack, &[result], sources);
        result
    }

    pub fn wave_edge(&mut self, args: &[Operand]) -> Pending {
        let (block, args) = (self.current(), self.func.push_operands(args));
        let edges = &mut self.func.blocks[block].edges;
        edges.push(Edge { to: block, args });
        Pending::Wave(block, edges.len() - 1)
    }

    pub fn lane_edge(&mut self, mask: Operand, when: bool, args: &[Operand]) -> Pending {
        self.inst(
            Opcode::LaneEdge { to: LaneBlock::from_u32(0), when },
            &[],
            &[&[mask], args].concat(),
        );
        Pending::Lanes(self.func.insts.len() - 1)
    }

    /// Makes an edge lead to the block with this number.
    pub fn bind(&mut self, edge: Pending, number: u32) {
        match edge {
            Pending::Wave(block, index) => {
                self.func.blocks[block].edges[index].to = Block::from_u32(number)
            }
            Pending::Lanes(index) => {
                if let Opcode::LaneEdge { to, .. } = &mut self.func.insts[index].opcode {
                    *to = LaneBlock::from_u32(number);
                }
            }
        }
    }

    pub fn wave_block(
        &mut self,
        params: &[Operand],
        edges: impl IntoIterator<Item = Pending>,
    ) -> u32 {
        let (params, next) = (self.func.push_operands(params), self.func.insts.len() as u32);
        let mut data = BlockData { params, loop_depth: self.loop_depth, ..BlockData::default() };
        (data.insts.start, data.insts.end) = (next, next);
        let number = self.func.blocks.push(data).as_u32();
        edges.into_iter().for_each(|edge| self.bind(edge, number));
        number
    }

    pub fn lane_block(
        &mut self,
        params: &[Operand],
        edges: impl IntoIterator<Item = Pending>,
    ) -> u32 {
        let number = self.func.lane_blocks;
        self.func.lane_blocks += 1;
        self.inst(Opcode::LaneStart(LaneBlock::from_u32(number)), params, &[]);
        edges.into_iter().for_each(|edge| self.bind(edge, number));
        number
    }
}
