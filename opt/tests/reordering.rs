//! Both passes must leave every value as it was. Values here are hashes of how they were computed.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use wavelift_isa::{self as isa, Access, Form, Implicit, Mods, Op, Reg, Target, can_pair};
use wavelift_mir::{
    Bank, BlockData, Class, Code, Function, Inst, Link, Memory, Opcode, Operand, Placed, SourceLoc,
    Span,
};
use wavelift_opt::{Packer, Scheduler};
use wavelift_testing::Random;

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Builds a kernel of one block.
#[derive(Default)]
struct Builder(Function);

impl Builder {
    fn add(&mut self, opcode: Opcode, bank: Option<Bank>, sources: &[Operand]) -> Operand {
        let result = bank.map(|bank| self.0.new_reg(Class { bank, dwords: 1 }));
        let operands = self.0.push_operands(&[result.as_slice(), sources].concat());
        let (form, mods, memory, loc) =
            (Form::Short, Mods::default(), Memory::Unknown, SourceLoc::NONE);
        self.0.insts.push(Inst {
            opcode,
            form,
            mods,
            operands,
            results: result.is_some().into(),
            memory,
            loc,
        });
        result.unwrap_or(Operand::None)
    }

    fn vector(&mut self, op: Op, sources: &[Operand]) -> Operand {
        self.add(Opcode::Hardware(op), Some(Bank::Vector), sources)
    }

    fn scalar(&mut self, op: Op, sources: &[Operand]) -> Operand {
        self.add(Opcode::Hardware(op), Some(Bank::Scalar), sources)
    }

    fn effect(&mut self, op: Op, sources: &[Operand]) {
        self.add(Opcode::Hardware(op), None, sources);
    }

    fn last(&mut self) -> &mut Inst {
        self.0.insts.last_mut().unwrap()
    }

    fn finish(mut self) -> Function {
        self.add(Opcode::Return, None, &[]);
        let insts = Span { start: 0, end: self.0.insts.len() as u32 };
        self.0.blocks.push(BlockData { insts, ..BlockData::default() });
        Function { is_kernel: true, max_workgroup_size: 64, ..self.0 }
    }
}

fn scheduled(cpu: &str, function: &Function) -> Function {
    let mut function = function.clone();
    Scheduler::default().run(Target::parse(cpu).unwrap(), &mut function);
    function
}

/// Every register's value and the final memory. All accesses have one address, so their offsets
/// decide what overlaps.
fn evaluate(function: &Function) -> impl PartialEq + std::fmt::Debug + use<> {
    let (mut values, mut memory) = (BTreeMap::new(), BTreeMap::new());
    let (mut scc, mut m0, mut exec) = (0, 0, 0);
    for inst in &function.insts {
        let mut inputs = vec![u64::from(inst.operands.start)];
        inputs.extend(
            function.sources(inst).iter().filter_map(|source| Some(values[&source.reg()?])),
        );
        let info =
            if let Opcode::Hardware(op) = inst.opcode { op.info() } else { Op::s_nop.info() };
        let implicit = [(Implicit::SCC, scc), (Implicit::M0, m0), (Implicit::EXEC, exec)];
        inputs.extend(
            implicit
                .iter()
                .filter(|(bit, _)| info.implicit_reads.contains(*bit))
                .map(|(_, value)| value),
        );
        let cell = (info.class == isa::Class::Ds, inst.mods.offset);
        if info.access == Access::Load {
            inputs.extend(memory.get(&cell));
        }
        let result = hash(inputs);
        if info.access == Access::Store {
            memory.insert(cell, result);
        }
        if info.implicit_writes.contains(Implicit::SCC) {
            scc = result;
        }
        match function.results(inst).first() {
            Some(&Operand::Virtual { reg, .. }) => drop(values.insert(reg, result)),
            Some(&Operand::Fixed(Reg::M0)) => m0 = result,
            Some(_) => exec = result,
            None => {}
        }
    }
    (values, memory, scc, m0)
}

fn peak_vgprs(function: &Function) -> usize {
    let mut live = std::collections::BTreeSet::new();
    let mut peak = 0;
    for inst in function.insts.iter().rev() {
        for reg in function.results(inst).iter().filter_map(|result| result.reg()) {
            live.remove(&reg);
        }
        live.extend(
            function
                .sources(inst)
                .iter()
                .filter_map(|source| source.reg())
                .filter(|&reg| function.classes[reg].bank == Bank::Vector),
        );
        peak = peak.max(live.len());
    }
    peak
}

fn random_function(random: &mut Random) -> Function {
    let mut b = Builder::default();
    let address = b.add(Opcode::Entry, Some(Bank::Vector), &[]);
    let (mut vectors, mut scalars) =
        (vec![address], vec![b.scalar(Op::s_mov_b32, &[Operand::Literal(1)])]);
    for _ in 0..random.below(600) {
        let (v, s) = (
            [random.pick(&vectors), random.pick(&vectors)],
            [random.pick(&scalars), random.pick(&scalars)],
        );
        match random.below(14) {
            0 => vectors.push(b.vector(Op::global_load_b32, &[address, Operand::None])),
            1 => vectors.push(b.vector(Op::ds_load_b32, &[address])),
            2 => b.effect(Op::global_store_b32, &[address, v[0], Operand::None]),
            3 => b.effect(Op::ds_store_b32, &[address, v[0]]),
            4 | 5 => scalars.push(b.scalar(
                random.pick(&[Op::s_add_u32, Op::s_addc_u32, Op::s_cselect_b32, Op::s_mul_i32]),
                &s,
            )),
            6 => scalars.push(b.scalar(Op::v_readfirstlane_b32, &v[..1])),
            7 => {
                let register = if random.below(20) == 0 { Reg::EXEC.dword(0) } else { Reg::M0 };
                b.effect(Op::s_mov_b32, &[Operand::Fixed(register), s[0]]);
                b.last().results = 1;
            }
            8 => vectors.push(b.vector(Op::ds_load_addtid_b32, &[])),
            9 => vectors.push(b.vector(Op::v_add_f32, &[s[0], v[0]])),
            _ => vectors.push(b.vector(Op::v_mul_f32, &v)),
        }
        b.last().mods.offset = 4 * random.below(3);
    }
    b.finish()
}

#[test]
fn scheduling_keeps_every_value() {
    let mut random = Random(1);
    let mut changed = 0;
    for _ in 0..60 {
        let function = random_function(&mut random);
        let after = scheduled(random.pick(&["gfx900", "gfx942", "gfx1100"]), &function);
        assert!(evaluate(&after) == evaluate(&function));
        changed += u32::from(!after.insts.is_sorted_by_key(|inst| inst.operands.start));
    }
    assert!(changed > 50);
}

/// Sums `count` loads, each of them just before its use or all of them first.
fn sum_of_loads(count: usize, loads_first: bool) -> Function {
    let mut b = Builder::default();
    let address = b.add(Opcode::Entry, Some(Bank::Vector), &[]);
    let load = |b: &mut Builder| b.vector(Op::global_load_b32, &[address, Operand::None]);
    let early = Vec::from_iter((0..count).map(|_| loads_first.then(|| load(&mut b))));
    let sum = early.into_iter().fold(address, |sum, loaded| {
        let loaded = loaded.unwrap_or_else(|| load(&mut b));
        b.vector(Op::v_add_f32, &[sum, loaded])
    });
    b.effect(Op::global_store_b32, &[address, sum, Operand::None]);
    b.finish()
}

fn leading_loads(function: &Function) -> usize {
    function.insts[1..]
        .iter()
        .take_while(|inst| inst.opcode == Opcode::Hardware(Op::global_load_b32))
        .count()
}

#[test]
fn loads_go_first_as_far_as_occupancy_allows() {
    assert_eq!(leading_loads(&scheduled("gfx1100", &sum_of_loads(8, false))), 8);
    for loads_first in [false, true] {
        for (cpu, most) in [("gfx1100", 96), ("gfx942", 64)] {
            let after = scheduled(cpu, &sum_of_loads(300, loads_first));
            assert!(peak_vgprs(&after) <= most && leading_loads(&after) >= 16);
        }
    }
}

/// The final VGPRs. The halves of a pair both read before either writes.
fn run(code: &Code) -> Vec<u64> {
    let mut vgprs = Vec::from_iter(0..12);
    let mut held = None;
    for Placed { inst, .. } in &code.insts {
        let index = |operand: &isa::Operand| usize::from(operand.reg().unwrap().index());
        let mut inputs = Vec::from_iter(inst.sources().iter().map(|source| vgprs[index(source)]));
        if let Some(commuted) = inst.info().commuted.filter(|_| inputs[0] > inputs[1]) {
            inputs.swap(0, 1);
            inputs.push(commuted as u64);
        } else if inputs.len() < 2 || inputs[0] != inputs[1] {
            inputs.push(inst.op as u64);
        }
        let write = (index(&inst.operands[0]), hash(inputs));
        if inst.form == Form::DualX {
            held = Some(write);
        } else {
            held.take().into_iter().chain([write]).for_each(|(index, value)| vgprs[index] = value);
        }
    }
    vgprs
}

#[test]
fn pairing_keeps_every_value() {
    let mut random = Random(2);
    let target = Target::parse("gfx1100").unwrap();
    let mut pairs = 0;
    for _ in 0..300 {
        let mut code = Code { block_starts: vec![0, 7], ..Code::default() };
        for _ in 0..20 {
            let op = random.pick(&[
                Op::v_add_f32,
                Op::v_sub_f32,
                Op::v_fmac_f32,
                Op::v_and_b32,
                Op::v_xor_b32,
                Op::v_mov_b32,
            ]);
            let [d, a, b] = [(); 3].map(|()| Reg::vgpr(random.below(12) as u16, 1).into());
            let inst =
                isa::Inst::new(op, &[d, a, b, d][..op.info().operands.len()]).shortest(target);
            code.insts.push(Placed { inst, link: Link::None, loc: SourceLoc::NONE });
        }
        let before = run(&code);
        Packer::default().run(target, &mut code);
        assert_eq!(run(&code), before);
        assert_ne!(code.insts[7].inst.form, Form::DualY);
        for pair in code.insts.windows(2) {
            let (x, y) = (&pair[0].inst, &pair[1].inst);
            assert_eq!(x.form == Form::DualX, y.form == Form::DualY);
            assert!(x.form != Form::DualX || can_pair(target, x, y));
            pairs += u32::from(x.form == Form::DualX);
        }
    }
    assert!(pairs > 900, "{pairs}");
}
