//! Builds random expressions twice, through the builder and as plain arithmetic, and compares.

use wavelift_isa::Target;
use wavelift_testing::Random;

use super::{apply, random_number, random_shape};
use crate::{Block, Builder, Function, Op, Ty, Value};

const SAMPLES: usize = 12;
type Samples = [u64; SAMPLES];

struct Trial<'a> {
    b: Builder<'a>,
    random: Random,
    /// Each value built, with what it must be in each sample.
    built: Vec<(Value, Samples)>,
    /// What each node of the function computes, by index.
    computed: Vec<Samples>,
}

impl Trial<'_> {
    fn operand(&mut self, ty: Ty) -> (Value, Samples) {
        let recent = self.built.iter().rev().filter(|(value, _)| self.b.ty(*value) == ty);
        let recent: Vec<_> = recent.take(3).copied().collect();
        match self.random.below(8) {
            0..=2 => {
                let bits = random_number(&mut self.random, ty);
                (self.b.const_of(ty, bits), [bits; SAMPLES])
            }
            3.. if !recent.is_empty() && self.random.below(8) != 0 => self.random.pick(&recent),
            _ => {
                self.run_new_nodes();
                let samples = std::array::from_fn(|_| random_number(&mut self.random, ty));
                let param = self.b.param(Block::ENTRY, ty);
                self.computed.push(samples);
                self.built.push((param, samples));
                (param, samples)
            }
        }
    }

    fn run_new_nodes(&mut self) {
        let func = &*self.b.func;
        for (value, node) in func.nodes.iter().skip(self.computed.len()) {
            let args = func.args(value);
            let samples: Samples = std::array::from_fn(|sample| {
                let arg = |index: usize| {
                    args.get(index).map_or(0, |arg| self.computed[arg.as_u32() as usize][sample])
                };
                match node.op {
                    Op::Const => node.imm,
                    op => {
                        apply(op, node.ty, func[args[0]].ty, [0, 1, 2].map(arg), node.imm).unwrap()
                    }
                }
            });
            for bits in samples {
                let known = node.known;
                let agrees =
                    bits & known.zeros == 0 && !bits & known.ones == 0 && bits <= known.max;
                assert!(agrees, "{value} is {bits:#x}, not {known:x?}\n{func}");
                let signed_bits = 33 - (bits as i32 ^ bits as i32 >> 31).leading_zeros();
                assert!(
                    node.ty != Ty::B32 || signed_bits <= func.signed_bits(value),
                    "{value}\n{func}"
                );
            }
            self.computed.push(samples);
        }
    }

    fn step(&mut self) -> Option<()> {
        let (op, ty, types, imm) = random_shape(&mut self.random);
        let operands: Vec<_> = types.iter().map(|&ty| self.operand(ty)).collect();
        let mut expected = [0; SAMPLES];
        for (sample, expected) in expected.iter_mut().enumerate() {
            let args =
                [0, 1, 2].map(|index| operands.get(index).map_or(0, |operand| operand.1[sample]));
            *expected = apply(op, ty, types[0], args, imm)?;
        }
        let args: Vec<_> = operands.iter().map(|operand| operand.0).collect();
        let value = self.b.emit(op, ty, &args, imm);
        self.run_new_nodes();
        let func = &self.b.func;
        assert_eq!(
            self.computed[value.as_u32() as usize],
            expected,
            "{op:?} {args:?} {imm} gave {value}\n{func}"
        );
        self.built.push((value, expected));
        Some(())
    }
}

#[test]
fn folding_keeps_values_and_known_bits_hold() {
    let target = Target::parse("gfx1100").unwrap();
    let mut func = Function::default();
    for seed in 0..4000 {
        func.clear();
        let b = Builder::new(&mut func, target);
        let mut trial = Trial { b, random: Random(seed), built: Vec::new(), computed: Vec::new() };
        for _ in 0..60 {
            trial.step();
        }
    }
}
