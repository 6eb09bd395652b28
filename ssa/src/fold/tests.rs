//! Builds random expressions twice, through the builder and as plain arithmetic, and compares.

use wavelift_isa::Target;

use super::evaluate;
use crate::{Block, Builder, Function, Op, Ty, Value};

const SAMPLES: usize = 12;
type Samples = [u64; SAMPLES];

struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self
            .0
            .wrapping_mul(0x5851_f42d_4c95_7f2d)
            .wrapping_add(0x1405_7b7e_f767_814f);
        (self.0 ^ self.0 >> 31)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .rotate_left(32)
    }

    fn below(&mut self, bound: usize) -> usize {
        (self.next() % bound as u64) as usize
    }

    fn pick<T: Copy>(&mut self, from: &[T]) -> T {
        from[self.below(from.len())]
    }

    /// Mostly the numbers that rules look for.
    fn number(&mut self, ty: Ty) -> u64 {
        let bit = 1u64 << self.pick(&[0, 1, 2, 4, 7, 8, 15, 16, 24, 31, 32, 63]);
        let count = self.pick(&[0, 1, 2, 8, 16, 24, 31, 32, 33, 63]);
        let any = self.next();
        self.pick(&[
            0,
            1,
            count,
            count,
            bit,
            bit - 1,
            !(bit - 1),
            !0,
            any,
            any >> count,
        ]) & ty.mask()
    }
}

/// One sample of an operation, or `None` for a division by zero.
fn apply(op: Op, ty: Ty, first: Ty, args: [u64; 3], imm: u64) -> Option<u64> {
    let bits = match op {
        Op::Pack => args[0] | args[1] << 32,
        Op::Extract => args[0] >> (32 * imm),
        _ => evaluate(op, first, args, imm, false)?,
    };
    Some(bits & ty.mask())
}

fn random_shape(random: &mut Random) -> (Op, Ty, Vec<Ty>, u64) {
    use Op::*;
    const B32: Ty = Ty::B32;
    let wide = random.pick(&[B32, B32, Ty::B64]);
    let logic = random.pick(&[B32, B32, B32, Ty::BOOL]);
    let any = random.pick(&[wide, logic]);
    match random.below(20) {
        0..=2 => (random.pick(&[Iadd, Isub]), wide, vec![wide; 2], 0),
        3 => (
            random.pick(&[Udiv, Urem, Sdiv, Srem]),
            wide,
            vec![wide; 2],
            0,
        ),
        4 => (
            random.pick(&[Imul, Imul, Umulhi, Smulhi, PackHalves]),
            B32,
            vec![B32; 2],
            0,
        ),
        5 => (random.pick(&[Umin, Umax, Smin, Smax]), B32, vec![B32; 2], 0),
        6 => (
            random.pick(&[UmulWide, SmulWide, Pack, Pack]),
            Ty::B64,
            vec![B32; 2],
            0,
        ),
        7..=9 => (random.pick(&[And, And, Or, Xor]), logic, vec![logic; 2], 0),
        10 => (Not, logic, vec![logic], 0),
        11..=13 => (random.pick(&[Shl, Ushr, Sshr]), wide, vec![wide, B32], 0),
        14 => {
            let offset = random.pick(&[0, 0, 1, 8, 16]);
            (
                random.pick(&[Ubfe, Sbfe]),
                B32,
                vec![B32],
                offset | random.pick(&[1, 8, 15, 16]) << 8,
            )
        }
        15 => match random.pick(&[Clz, Ctz, Popcnt, Bswap, FunnelShr, FunnelShr]) {
            FunnelShr => (FunnelShr, B32, vec![B32; 3], 0),
            op => (op, B32, vec![B32], 0),
        },
        16 => (Extract, B32, vec![Ty::B64], random.below(2) as u64),
        17 => (Icmp, Ty::BOOL, vec![wide; 2], random.below(10) as u64),
        _ => (Select, any, vec![Ty::BOOL, any, any], 0),
    }
}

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
        let recent = self
            .built
            .iter()
            .rev()
            .filter(|(value, _)| self.b.ty(*value) == ty);
        let recent: Vec<_> = recent.take(3).copied().collect();
        match self.random.below(8) {
            0..=2 => {
                let bits = self.random.number(ty);
                (self.b.const_of(ty, bits), [bits; SAMPLES])
            }
            3.. if !recent.is_empty() && self.random.below(8) != 0 => self.random.pick(&recent),
            _ => {
                self.run_new_nodes();
                let samples = std::array::from_fn(|_| self.random.number(ty));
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
                    args.get(index)
                        .map_or(0, |arg| self.computed[arg.as_u32() as usize][sample])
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
        let mut trial = Trial {
            b,
            random: Random(seed),
            built: Vec::new(),
            computed: Vec::new(),
        };
        for _ in 0..60 {
            trial.step();
        }
    }
}
