//! Draws a random case.
//!
//! Each program turns on only some types and kinds of statement, so that those few meet often.

mod constants;
mod control;
mod expressions;
mod functions;
mod idioms;
mod memory;

use cranelift_codegen::ir::Type;
use cranelift_codegen::ir::types::*;
use wavelift::{KernelAttributes, OptLevel, Options, Processor, Target};

use self::control::Exit;
use self::memory::Pointer;
use crate::case::Case;
use crate::program::{Action, Expr, Function, Kind, Label, Program, REGION, Variable};
use crate::random::Random;

const VECTORS: [Type; 22] = [
    I8X2, I8X4, I8X8, I8X16, I16X2, I16X2, I16X4, I16X8, I32X2, I32X4, I32X8, I32X16, I64X2, I64X4,
    F16X2, F16X2, F16X4, F32X2, F32X2, F32X4, F32X8, F64X2,
];

/// What one program is made of. The numbers are weights or percentages.
struct Style {
    types: Vec<Type>,
    /// How often a statement's operands are the same in every work-item.
    uniform: u32,
    constants: u32,
    depth: u32,
    branches: u32,
    loops: u32,
    tables: u32,
    tangles: u32,
    exits: u32,
    returns: u32,
    memory: u32,
    traps: u32,
    /// How many values stay live through a function, besides those that happen to.
    pressure: u32,
    /// Ids are data, and atomics update shared cells.
    individual: bool,
    /// Barriers and cross-lane intrinsics, and nothing that leaves their grouping unspecified.
    cooperative: bool,
    /// What atomics on shared cells return is checked.
    tallies: bool,
    /// Accesses go to one stack slot in plain ways, so that it may be kept in registers.
    one_array: bool,
    /// A workgroup is one work-item, whose addresses are uniform.
    solitary: bool,
}

/// A variable in scope.
#[derive(Clone, Copy)]
struct Binding {
    variable: Variable,
    ty: Type,
    /// It is computed only from uniform values, though control flow may still make it diverge.
    uniform: bool,
    /// It holds the result of a comparison.
    boolean: bool,
    assignable: bool,
}

impl Binding {
    fn read(self) -> Expr {
        Kind::Variable(self.variable).of(self.ty, [])
    }
}

/// What can be used at one point of a function.
#[derive(Default)]
struct Scope {
    bindings: Vec<Binding>,
    pointers: Vec<Pointer>,
    /// Loop counters, each with a bound that it stays below.
    counters: Vec<(Binding, u32)>,
    exits: Vec<Exit>,
    /// Absorbs values that go out of scope.
    checksum: Option<Binding>,
    /// In the kernel, the address of the work-item's results.
    results: Option<Expr>,
    /// How many constructs the point is in.
    nesting: u32,
    /// How often the point may be reached in one call.
    repeats: u32,
    may_have_returned: bool,
    labels: Label,
    slots: u32,
}

struct Generator<'a> {
    random: &'a mut Random,
    style: Style,
    program: Program,
    function: Function,
    scope: Scope,
    block: u32,
    /// The statements that the current function may still get.
    budget: u32,
    /// The expression being drawn reads only uniform values.
    uniform: bool,
}

pub fn generate(random: &mut Random) -> Case {
    let style = Style::draw(random);
    let target = target(random);
    let (grid, block): (u32, u32) = match (style.solitary, style.individual) {
        (true, _) => (random.between(1, 3), 1),
        (_, true) => (1, random.weighted(&[(12, 7), (6, 18), (2, 34), (1, 67)])),
        _ => random.weighted(&[
            (8, (1, 8)),
            (4, (1, 21)),
            (3, (1, 32)),
            (3, (1, 41)),
            (2, (1, 64)),
            (1, (1, 70)),
            (2, (2, 5)),
        ]),
    };
    let class_count = random.between(2, 5);
    let run = random.pick(&[1, 1, 1, 2, 16, 32]).min(block.div_ceil(4).next_power_of_two());
    let classes: Vec<_> = (0..grid * block)
        .flat_map(|_| vec![random.below(class_count) as u8; run as usize])
        .take((grid * block) as usize)
        .collect();
    let mut generator = Generator {
        random,
        style,
        program: Program::default(),
        function: Function::default(),
        scope: Scope::default(),
        block,
        budget: 0,
        uniform: false,
    };
    let inputs = generator.data((1 + class_count) * REGION);
    generator.program.table = generator.data(REGION);
    generator.program.tile_padding = generator.random.pick(&[0, 0, 0, 240, 1008, 2032, 16384]);
    generator.device_functions();
    let scalars = generator.kernel(inputs.len() as u32);
    let initial = generator.data(REGION);
    let Generator { mut program, style, .. } = generator;
    program.attributes = attributes(random, block);
    let options = options(random);
    Case {
        program,
        target,
        options,
        grid,
        block,
        scalars,
        inputs,
        initial,
        classes,
        individual: style.individual,
    }
}

fn target(random: &mut Random) -> Target {
    // Some families have far more processors than others.
    let generation = random.pick(&wavelift::isa::Generation::ALL);
    let by_generation = random.percent(60);
    let processor = random.pick_where(Processor::ALL, |processor| {
        !by_generation || processor.generation() == generation
    });
    let processor = processor.expect("every generation has a processor");
    let setting = random.pick(&["", "", ":xnack-", ":xnack+", ":sramecc-:xnack-"]);
    let target =
        Target::parse(&format!("{}{setting}", processor.name())).unwrap_or(Target::new(processor));
    let target = target.with_wave_size(random.pick(&[32, 64])).unwrap_or(target);
    if random.percent(15) { target.with_wgp_mode(false) } else { target }
}

fn attributes(random: &mut Random, block: u32) -> KernelAttributes {
    KernelAttributes {
        workgroup_size: random.percent(50).then_some([block, 1, 1]),
        max_workgroup_size: random.percent(40).then_some(128),
        min_waves: random.percent(10).then(|| random.between(1, 8)),
        noalias: (0..4).filter(|_| random.percent(50)).collect(),
        ..KernelAttributes::default()
    }
}

fn options(random: &mut Random) -> Options {
    let mut options = Options::default();
    options.opt_level = if random.percent(75) { OptLevel::Speed } else { OptLevel::None };
    options.max_sgprs = random
        .percent(20)
        .then(|| random.weighted(&[(2, 16), (2, 24), (1, 40)]) + random.below(16));
    options.max_vgprs =
        random.percent(20).then(|| random.weighted(&[(3, 8), (2, 20), (1, 40)]) + random.below(16));
    options.max_agprs = random.percent(30).then(|| random.pick(&[0, 4, 16]));
    options.branch_range = random.percent(12).then(|| random.between(32, 100));
    options.self_check = random.percent(30);
    options
}

impl Style {
    fn draw(random: &mut Random) -> Self {
        let mut types = vec![I32; random.between(1, 3) as usize];
        for (ty, chance) in
            [(I8, 35), (I16, 35), (I64, 50), (I128, 7), (F16, 15), (F32, 40), (F64, 17)]
        {
            types.extend(random.percent(chance).then_some(ty));
        }
        for _ in 0..random.weighted(&[(13, 0), (5, 1), (2, 2)]) {
            let lane = random.pick(&[I8, I16, I32, I64, F16, F32, F64]);
            let any = lane.by(random.pick(&[2, 4, 8])).expect("it is a power of two");
            types.push(if random.percent(30) { any } else { random.pick(&VECTORS) });
        }
        let individual = random.percent(20);
        let cooperative = individual && random.percent(60);
        let mut maybe = |chance, most| {
            if random.percent(chance) { random.between(1, most) } else { 0 }
        };
        Self {
            branches: maybe(80, 14),
            loops: maybe(70, 12) + maybe(15, 30),
            tables: maybe(30, 4),
            tangles: if cooperative { 0 } else { maybe(25, 6) },
            exits: maybe(70, 16) + maybe(15, 30),
            returns: maybe(35, 4),
            memory: maybe(55, 30) + maybe(10, 50),
            traps: maybe(25, 5),
            pressure: maybe(18, 36) + maybe(2, 250),
            uniform: random.pick(&[5, 25, 40, 60, 95]),
            constants: random.pick(&[10, 25, 25, 50]),
            depth: random.pick(&[1, 1, 2, 2, 3, 3, 4]),
            tallies: random.percent(50),
            one_array: random.percent(25),
            solitary: !individual && random.percent(12),
            types,
            individual,
            cooperative,
        }
    }
}

impl Generator<'_> {
    fn emit(&mut self, action: Action, operands: impl Into<Vec<Expr>>) {
        self.function.body.push(action.of(operands));
    }

    /// A new variable, which is not in scope.
    fn declare(&mut self, ty: Type) -> Binding {
        self.function.variables.push(ty);
        let variable = self.function.variables.len() as Variable - 1;
        Binding { variable, ty, uniform: self.uniform, boolean: false, assignable: true }
    }

    /// A new variable with this value, which is not in scope.
    fn define(&mut self, value: Expr) -> Binding {
        let binding = self.declare(value.ty);
        self.assign(binding, value);
        binding
    }

    fn assign(&mut self, binding: Binding, value: Expr) {
        self.emit(Action::Assign(binding.variable), [value]);
    }

    /// A new variable with this value, in scope.
    fn bind(&mut self, value: Expr) -> Binding {
        let binding = self.define(value);
        self.scope.bindings.push(binding);
        binding
    }

    /// Computes a value once, for several uses.
    fn share(&mut self, value: Expr) -> Expr {
        if value.operands.is_empty() { value } else { self.define(value).read() }
    }

    fn any_type(&mut self) -> Type {
        self.random.pick(&self.style.types)
    }

    /// One of the program's types that `allowed` accepts, or else `fallback`.
    fn type_where(&mut self, fallback: Type, allowed: impl Fn(Type) -> bool) -> Type {
        self.random.pick_where(&self.style.types, |&ty| allowed(ty)).unwrap_or(fallback)
    }

    fn integer_type(&mut self) -> Type {
        self.type_where(I32, |ty| ty.is_int())
    }

    /// An integer type of at most 64 bits.
    fn word_type(&mut self) -> Type {
        self.type_where(I32, |ty| ty.is_int() && ty != I128)
    }
}
