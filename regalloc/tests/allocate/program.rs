//! Random functions with tuples, ties, calls, and both uniform and divergent control flow.
//!
//! Each ends by folding all its values into one, so a single wrong dword changes its result.

use wavelift_isa::{Feature, Op, Reg, Target};
use wavelift_mir::{Bank, CallSite, Function, LiveIn, Opcode, Operand, Symbol};
use wavelift_testing::Random;

use crate::builder::{Builder, part, width};

const AND_SAVEEXEC: [Op; 2] = [Op::s_and_saveexec_b32, Op::s_and_saveexec_b64];
const AND_NOT: [Op; 2] = [Op::s_and_not1_b32, Op::s_and_not1_b64];
const MOVE: [Op; 2] = [Op::s_mov_b32, Op::s_mov_b64];
/// The widths of the vector arguments of every device function. Scalar ones are in `s[4:7]`.
const ARGUMENTS: [u8; 4] = [1, 1, 2, 4];
const RESULTS: u16 = 3;

/// What sort of function to make.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub is_kernel: bool,
    pub statements: usize,
    pub scalars: usize,
    pub vectors: usize,
    pub frame_bytes: u32,
    pub callee: Option<Symbol>,
}

struct Generator<'a> {
    out: Builder,
    random: &'a mut Random,
    shape: Shape,
    scalars: Vec<Operand>,
    vectors: Vec<Operand>,
    depth: u32,
}

fn int(value: usize) -> Operand {
    wavelift_isa::Operand::int(value as i32).into()
}

fn argument_registers() -> impl Iterator<Item = Reg> {
    let vectors = ARGUMENTS.iter().scan(0, |next, &dwords| {
        Some(Reg::vgpr(std::mem::replace(next, *next + u16::from(dwords)), dwords))
    });
    vectors.chain([Reg::sgpr(4, 4)])
}

pub fn generate(target: Target, shape: Shape, random: &mut Random) -> Function {
    let Shape { is_kernel, frame_bytes, .. } = shape;
    let live_ins = if is_kernel { vec![Reg::vgpr(0, 1)] } else { argument_registers().collect() };
    let func = Function { is_kernel, frame_bytes, max_workgroup_size: 64, ..Function::default() };
    let mut out = Builder::new(target, func);
    let bank = |reg: &Reg| {
        if reg.is_vgpr() { Bank::Vector } else { Bank::Scalar }
    };
    let mut inputs: Vec<_> = live_ins.iter().map(|reg| out.reg(bank(reg), reg.dwords)).collect();
    out.func.live_ins = live_ins.into_iter().map(LiveIn::Fixed).collect();
    if is_kernel {
        inputs.push(out.reg(Bank::Scalar, 2));
        out.func.live_ins.push(LiveIn::KernargPtr);
    }
    out.inst(Opcode::Entry, &inputs, &[]);
    out.lane_block(&[], []);
    let (mut scalars, vectors): (Vec<_>, Vec<_>) =
        inputs.iter().partition(|&&input| out.bank(input).is_scalar());
    if is_kernel {
        scalars = vec![out.pack(Bank::Scalar, &[Operand::Literal(0x9e37_79b9)])];
    }
    let mut generator = Generator { out, random, shape, scalars, vectors, depth: 0 };
    generator.fill();
    generator.statements(shape.statements);
    generator.finish(&inputs);
    generator.out.func
}

impl Generator<'_> {
    fn fill(&mut self) {
        while self.scalars.len() < self.shape.scalars {
            let dwords = self.random.pick(&[1, 1, 1, 1, 2, 2, 4, 8]);
            let value = self.fresh(Bank::Scalar, dwords);
            self.scalars.push(value);
        }
        while self.vectors.len() < self.shape.vectors {
            let dwords = self.random.pick(&[1, 1, 1, 1, 1, 1, 2, 2, 3, 4, 4, 8]);
            let mut value = self.fresh(Bank::Vector, dwords);
            if self.out.target.has(Feature::Agprs) && self.random.below(6) == 0 {
                value = self.out.pack(Bank::Accumulator, &[value]);
            }
            self.vectors.push(value);
        }
    }

    fn finish(&mut self, inputs: &[Operand]) {
        let mut hash = self.vector(1);
        for value in [self.scalars.clone(), self.vectors.clone()].concat() {
            for dword in 0..width(value) {
                let dword = self.readable(part(value, dword, 1));
                hash = self.out.value(Op::v_alignbit_b32, Bank::Vector, 1, &[hash, hash, int(27)]);
                hash = self.out.value(Op::v_xor_b32, Bank::Vector, 1, &[dword, hash]);
            }
        }
        if !self.shape.is_kernel {
            let results = [self.vector(1), hash, self.scalar(1)];
            self.out.inst(Opcode::Return, &[], &results);
            return;
        }
        self.store(inputs[1], inputs[0], hash);
        self.out.inst(Opcode::Return, &[], &[]);
    }

    /// Stores a dword for each work-item through the pointer that is the kernel's argument.
    fn store(&mut self, kernarg: Operand, id: Operand, data: Operand) {
        let out = &mut self.out;
        let pointer = out.value(Op::s_load_b64, Bank::Scalar, 2, &[kernarg, Operand::None]);
        // A raw buffer of 32-bit data; from GFX10 on the format and bounds fields are different.
        let format = if out.target.has(Feature::CompactBufferFormats) {
            0x3001_6000
        } else if out.target.has(Feature::UnifiedBufferFormat) {
            0x3101_6000
        } else {
            0x0002_7000
        };
        let resource =
            out.pack(Bank::Scalar, &[pointer, Operand::Literal(256), Operand::Literal(format)]);
        let offset = out.value(Op::v_lshlrev_b32, Bank::Vector, 1, &[int(2), id]);
        let store = out.op(
            Op::buffer_store_b32,
            &[],
            &[data, offset, resource, out.target.zero_buffer_offset().into()],
        );
        store.mods.addressing = wavelift_isa::Addressing::OFFEN;
    }

    /// Most instructions cannot read AGPRs.
    fn readable(&mut self, value: Operand) -> Operand {
        if self.out.bank(value) == Bank::Accumulator {
            self.out.pack(Bank::Vector, &[value])
        } else {
            value
        }
    }

    /// An aligned part of some variable, or else a tuple packed from parts.
    fn existing(&mut self, bank: Bank, dwords: u8) -> Operand {
        let value = self.random.pick(if bank.is_scalar() { &self.scalars } else { &self.vectors });
        let Some(spare) = width(value).checked_sub(dwords) else {
            let parts: Vec<_> = (0..dwords).map(|_| self.existing(bank, 1)).collect();
            return self.out.pack(bank, &parts);
        };
        let alignment = dwords.next_power_of_two().min(4);
        let offset = self.random.below(usize::from(spare / alignment) + 1) as u8 * alignment;
        self.readable(part(value, offset, dwords))
    }

    fn scalar(&mut self, dwords: u8) -> Operand {
        self.existing(Bank::Scalar, dwords)
    }

    fn vector(&mut self, dwords: u8) -> Operand {
        self.existing(Bank::Vector, dwords)
    }

    fn literal(&mut self) -> Operand {
        let limit = self.random.pick(&[1, 60, 30_000, 1 << 30]);
        Operand::Literal(self.random.below(limit) as u32)
    }

    /// A mask that is set in about half of the lanes, or sometimes in none.
    fn condition(&mut self) -> Operand {
        let (mask, a) = (self.out.mask(), self.vector(1));
        let b = self.vector(1);
        self.out.op(Op::v_cmp_lt_u32, &[mask], &[a, b]);
        mask
    }

    fn fresh(&mut self, bank: Bank, dwords: u8) -> Operand {
        match (bank, dwords, self.random.below(4)) {
            (Bank::Scalar, 1, 1..) => self.scalar_arithmetic(),
            (Bank::Vector, 1, 1..) => self.vector_arithmetic(),
            (Bank::Scalar, 2, 1) => {
                let sources = [self.scalar(2), self.scalar(2)];
                self.out.value(Op::s_xor_b64, bank, 2, &sources)
            }
            (Bank::Vector, 2, 1) if self.out.target.supports(Op::v_lshlrev_b64) => {
                let sources = [self.vector(1), self.vector(2)];
                self.out.value(Op::v_lshlrev_b64, bank, 2, &sources)
            }
            (Bank::Vector, 2, 2) if self.out.target.has(Feature::MadU64) => {
                let sources = [self.vector(1), self.scalar(1), self.vector(2)];
                let results = [self.out.reg(bank, 2), self.out.mask()];
                self.out.op(Op::v_mad_u64_u32, &results, &sources);
                results[0]
            }
            _ => {
                let (mut parts, mut left) = (Vec::new(), dwords);
                while left > 0 {
                    let from = if bank.is_scalar() {
                        bank
                    } else {
                        self.random.pick(&[Bank::Scalar, Bank::Vector, Bank::Vector])
                    };
                    let dwords = 1 + self.random.below(left.min(4));
                    parts.push(match self.random.below(6) {
                        0 => self.literal(),
                        1 | 2 => self.existing(from, dwords),
                        _ if from.is_scalar() => self.scalar_arithmetic(),
                        _ => self.vector_arithmetic(),
                    });
                    left -= width(parts[parts.len() - 1]);
                }
                self.out.pack(bank, &parts)
            }
        }
    }

    fn scalar_arithmetic(&mut self) -> Operand {
        let (a, b) = (self.scalar(1), self.scalar(1));
        match self.random.below(4) {
            0 => {
                // SCC is live over whatever the allocator adds for the vector instruction.
                self.out.op(Op::s_cmp_lt_u32, &[], &[a, b]);
                let index = self.random.below(self.vectors.len());
                let source = self.readable(part(self.vectors[index], 0, 1));
                if width(self.vectors[index]) == 1 {
                    let negated = self.out.value(Op::v_not_b32, Bank::Vector, 1, &[source]);
                    self.vectors[index] =
                        self.out.pack(self.out.bank(self.vectors[index]), &[negated]);
                }
                self.out.value(Op::s_cselect_b32, Bank::Scalar, 1, &[a, b])
            }
            1 => self.out.value(Op::s_bitset1_b32, Bank::Scalar, 1, &[a, b]),
            2 => {
                let constant = Operand::Literal(65 + self.random.below(60_000) as u32);
                self.out.value(
                    self.random.pick(&[Op::s_add_i32, Op::s_mul_i32]),
                    Bank::Scalar,
                    1,
                    &[a, constant],
                )
            }
            _ => self.out.value(Op::s_sub_i32, Bank::Scalar, 1, &[a, b]),
        }
    }

    fn vector_arithmetic(&mut self) -> Operand {
        let (a, b, result) = (self.vector(1), self.vector(1), self.out.reg(Bank::Vector, 1));
        match self.random.below(12) {
            0 | 1 => {
                let mask = self.condition();
                self.out.op(Op::v_cndmask_b32, &[result], &[a, b, mask]);
            }
            2 => {
                let sources = [a, b, self.vector(1)]
                    .map(|bits| self.out.value(Op::v_cvt_f32_u32, Bank::Vector, 1, &[bits]));
                let tied = self.out.target.supports(Op::v_fmac_f32) && self.random.below(2) == 0;
                self.out.op(if tied { Op::v_fmac_f32 } else { Op::v_fma_f32 }, &[result], &sources);
            }
            3 => {
                // Only some lanes are active for a while, within one block of the lanes' graph.
                let (mask, saved, exec) = (self.condition(), self.out.mask(), self.out.exec());
                self.out.mask_op(AND_SAVEEXEC, saved, &[mask]);
                let less = self.out.mask();
                self.out.op(Op::v_cmp_lt_u32, &[less], &[a, b]);
                self.out.mask_op(MOVE, exec, &[saved]);
                self.out.op(Op::v_cndmask_b32, &[result], &[a, b, less]);
            }
            4..=6 => {
                let (scalar, carry) = (self.scalar(1), self.out.mask());
                self.out.op(Op::v_add_co_u32, &[result, carry], &[scalar, b]);
            }
            7 | 8 => _ = self.out.op(Op::v_alignbit_b32, &[result], &[a, b, int(13)]),
            _ => {
                let odd = self.out.value(
                    Op::v_or_b32,
                    Bank::Vector,
                    1,
                    &[Operand::Literal(0x0101_0193), a],
                );
                self.out.op(Op::v_mul_lo_u32, &[result], &[odd, b]);
            }
        }
        result
    }

    fn statements(&mut self, mut count: usize) {
        while count > 0 {
            let inner = self.random.below(count.min(24));
            let choice = self.random.below(if self.depth < 4 { 30 } else { 26 });
            count -= if choice < 26 { 1 } else { inner + 1 };
            self.depth += 1;
            match choice {
                0..=13 => self.assign(false),
                14..=19 => self.assign(true),
                20..=24 => self.exchange(choice == 20),
                25 => self.call(),
                26 => self.uniform_branch(inner),
                27 => self.divergent_branch(inner),
                _ => self.repeat(inner, choice == 28),
            }
            self.depth -= 1;
        }
    }

    fn variables(&mut self, scalar: bool) -> &mut Vec<Operand> {
        if scalar { &mut self.scalars } else { &mut self.vectors }
    }

    fn assign(&mut self, scalar: bool) {
        let count = self.variables(scalar).len();
        let index = self.random.below(count);
        let old = self.variables(scalar)[index];
        self.variables(scalar)[index] = self.fresh(self.out.bank(old), width(old));
    }

    /// Exchanges two variables of one class, which makes cycles of moves on edges.
    fn exchange(&mut self, scalar: bool) {
        let count = self.variables(scalar).len();
        let (i, j) = (self.random.below(count), self.random.below(count));
        let (a, b) = (self.variables(scalar)[i], self.variables(scalar)[j]);
        if (self.out.bank(a), width(a)) == (self.out.bank(b), width(b)) {
            self.variables(scalar).swap(i, j);
        }
    }

    fn call(&mut self) {
        let Some(callee) = self.shape.callee else {
            return;
        };
        let mut sources = vec![self.out.reg(Bank::Scalar, 2)];
        self.out.inst(Opcode::SymbolAddress(callee), &sources, &[]);
        sources.extend(ARGUMENTS.map(|dwords| self.vector(dwords)));
        sources.push(self.scalar(4));
        let site = CallSite {
            callee: Some(callee),
            args: argument_registers().collect(),
            results: (0..RESULTS).map(|index| Reg::vgpr(index, 1)).collect(),
        };
        let results: Vec<_> = (0..RESULTS).map(|_| self.out.reg(Bank::Vector, 1)).collect();
        self.out.inst(Opcode::Call(self.out.func.calls.len() as u32), &results, &sources);
        self.out.func.calls.push(site);
        let index = self.random.below(self.vectors.len());
        let old = self.vectors[index];
        let parts: Vec<_> =
            (1..=usize::from(width(old))).map(|dword| results[dword % results.len()]).collect();
        self.vectors[index] = self.out.pack(self.out.bank(old), &parts);
    }

    /// New registers for the variables, to be a block's parameters.
    fn parameters(&mut self, scalar: bool) -> Vec<Operand> {
        let params: Vec<_> =
            self.variables(scalar).clone().into_iter().map(|old| self.out.like(old)).collect();
        self.variables(scalar).clone_from(&params);
        params
    }

    fn uniform_branch(&mut self, size: usize) {
        let (before, sources) =
            ((self.scalars.clone(), self.vectors.clone()), [self.scalar(1), self.scalar(1)]);
        // The branch taken goes straight to the join, with the variables in another order.
        self.exchange(true);
        self.exchange(true);
        self.exchange(false);
        let mask = self.out.mask();
        self.out.op(Op::s_cmp_lt_u32, &[], &sources);
        self.out.mask_op([Op::s_cselect_b32, Op::s_cselect_b64], mask, &[self.out.exec(), int(0)]);
        let skipping_lanes = self.out.lane_edge(mask, true, &self.vectors.clone());
        self.out.op(Op::s_cmp_lt_u32, &[], &sources);
        self.out.op(Op::s_cbranch_scc1, &[], &[]);
        let (skip, enter) = (self.out.wave_edge(&self.scalars.clone()), self.out.wave_edge(&[]));
        (self.scalars, self.vectors) = before;
        self.out.wave_block(&[], [enter]);
        let entering_lanes = self.out.lane_edge(Operand::None, true, &[]);
        self.out.lane_block(&[], [entering_lanes]);
        self.statements(size);
        let (lanes, wave) = (
            self.out.lane_edge(Operand::None, true, &self.vectors.clone()),
            self.out.wave_edge(&self.scalars.clone()),
        );
        let (scalars, vectors) = (self.parameters(true), self.parameters(false));
        self.out.wave_block(&scalars, [skip, wave]);
        self.out.lane_block(&vectors, [skipping_lanes, lanes]);
    }

    fn divergent_branch(&mut self, size: usize) {
        let (mask, saved, exec) = (self.condition(), self.out.mask(), self.out.exec());
        let entries = [true, false].map(|when| self.out.lane_edge(mask, when, &[]));
        self.out.mask_op(AND_SAVEEXEC, saved, &[mask]);
        let (before, mut exits) = (self.vectors.clone(), Vec::new());
        for entry in entries {
            // Scalars go through both arms, as the wave does.
            self.out.op(Op::s_cbranch_execz, &[], &[]);
            let (skip, enter) =
                (self.out.wave_edge(&self.scalars.clone()), self.out.wave_edge(&[]));
            self.out.wave_block(&[], [enter]);
            self.out.lane_block(&[], [entry]);
            self.vectors.clone_from(&before);
            self.statements(size / 2);
            exits.push(self.out.lane_edge(Operand::None, true, &self.vectors.clone()));
            let (leave, scalars) =
                (self.out.wave_edge(&self.scalars.clone()), self.parameters(true));
            self.out.wave_block(&scalars, [skip, leave]);
            match exits.len() {
                1 => self.out.mask_op(AND_NOT, exec, &[saved, mask]),
                _ => self.out.mask_op(MOVE, exec, &[saved]),
            }
        }
        let vectors = self.parameters(false);
        self.out.lane_block(&vectors, exits);
    }

    /// A loop of at most three turns, which lanes may leave early if it is divergent.
    fn repeat(&mut self, size: usize, divergent: bool) {
        let (saved, exec) = (self.out.pack(Bank::Mask, &[self.out.exec()]), self.out.exec());
        let lanes = self.out.lane_edge(Operand::None, true, &self.vectors.clone());
        let wave = self.out.wave_edge(&[&self.scalars[..], &[Operand::Literal(0)]].concat());
        let (turn, scalars, vectors) =
            (self.out.reg(Bank::Scalar, 1), self.parameters(true), self.parameters(false));
        self.out.loop_depth += 1;
        let header = self.out.wave_block(&[&scalars[..], &[turn]].concat(), [wave]);
        let lane_header = self.out.lane_block(&vectors, [lanes]);
        self.statements(size);
        let staying = if divergent { self.condition() } else { exec };
        let (next, again) =
            (self.out.value(Op::s_add_i32, Bank::Scalar, 1, &[turn, int(1)]), self.out.mask());
        self.out.op(Op::s_cmp_lt_u32, &[], &[next, int(3)]);
        self.out.mask_op([Op::s_cselect_b32, Op::s_cselect_b64], again, &[staying, int(0)]);
        let back = self.out.lane_edge(again, true, &self.vectors.clone());
        self.out.bind(back, lane_header);
        // Some values are still wanted as they were at the start of the last turn.
        let index = self.random.below(vectors.len());
        self.vectors[index] = vectors[index];
        let leaving = self.out.lane_edge(again, false, &self.vectors.clone());
        self.out.mask_op(MOVE, exec, &[again]);
        self.out.op(Op::s_cbranch_execnz, &[], &[]);
        let (back, leave) =
            (self.out.wave_edge(&[&self.scalars[..], &[next]].concat()), self.out.wave_edge(&[]));
        self.out.bind(back, header);
        self.out.loop_depth -= 1;
        self.out.wave_block(&[], [leave]);
        self.out.mask_op(MOVE, exec, &[saved]);
        let vectors = self.parameters(false);
        self.out.lane_block(&vectors, [leaving]);
    }
}
