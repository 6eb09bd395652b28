//! Runs a function for one work-item, and checks every known bit on the way.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;
use wavelift_isa::Traits;
use wavelift_testing::Random;

use super::apply;
use crate::{Block, Effect, Exit, Function, Input, Op, Space, Ty, Value};

/// The bytes written, by space and address.
pub type Memory = BTreeMap<(u8, u64), u8>;

struct Interpreter<'a> {
    func: &'a Function,
    seed: u64,
    values: SecondaryMap<Value, Vec<u32>>,
    memory: Memory,
}

/// What the function leaves in LDS and global memory. The seed picks ids and what memory holds.
pub fn run(func: &Function, seed: u64) -> Memory {
    let mut state = Interpreter { func, seed, values: SecondaryMap::new(), memory: Memory::new() };
    for (value, node) in func.nodes.iter().filter(|(_, node)| node.is_floating()) {
        let mut random = Random(seed ^ node.imm);
        let bits = match node.op {
            Op::Input if node.imm == Input::KernargPtr as u64 => 0x7000_0000_0000,
            Op::Input => {
                [random.bits() % (node.known.max + 1), node.known.max][(seed % 2) as usize]
            }
            _ => node.imm,
        };
        state.values[value] = dwords(node.ty, bits);
    }
    let mut block = Block::ENTRY;
    for _ in 0..100_000 {
        for &value in &func.blocks[block].nodes {
            let result = state.execute(value);
            state.define(value, result);
        }
        let edge = match &func.blocks[block].exit {
            Exit::Jump(edge) => edge,
            Exit::Branch(condition, edges) => &edges[1 - state.bits(*condition) as usize],
            Exit::Return(_) => {
                state.memory.retain(|key, _| key.0 != Space::Private as u8);
                return state.memory;
            }
        };
        let args: Vec<_> = edge.args.iter().map(|&arg| state.values[arg].clone()).collect();
        block = edge.to;
        func.blocks[block]
            .params
            .iter()
            .zip(args)
            .for_each(|(&param, arg)| state.define(param, arg));
    }
    panic!("the function does not end\n{func}");
}

fn dwords(ty: Ty, bits: u64) -> Vec<u32> {
    (0..ty.dwords().max(1))
        .map(|index| bits.checked_shr(32 * u32::from(index)).unwrap_or(0) as u32)
        .collect()
}

impl Interpreter<'_> {
    fn bits(&self, value: Value) -> u64 {
        self.values[value]
            .iter()
            .take(2)
            .rev()
            .fold(0, |bits, &dword| bits << 32 | u64::from(dword))
    }

    fn define(&mut self, value: Value, dwords: Vec<u32>) {
        self.values[value] = dwords;
        let (bits, known) = (self.bits(value), self.func[value].known);
        let agrees = bits & known.zeros == 0 && !bits & known.ones == 0 && bits <= known.max;
        assert!(agrees, "{value} is {bits:#x}, not {known:x?}\n{}", self.func);
    }

    fn execute(&mut self, value: Value) -> Vec<u32> {
        let (node, args) = (&self.func[value], self.func.args(value));
        let arg = |index: usize| args.get(index).map_or(0, |&arg| self.bits(arg));
        match node.op {
            Op::Pack => args.iter().flat_map(|&arg| self.values[arg].clone()).collect(),
            Op::Extract => {
                self.values[args[0]][node.imm as usize..][..node.ty.dwords().max(1).into()].to_vec()
            }
            Op::ReadIndexed => vec![self.values[args[0]][arg(1) as usize]],
            Op::WriteIndexed => {
                let mut tuple = self.values[args[0]].clone();
                tuple[arg(1) as usize] = arg(2) as u32;
                tuple
            }
            Op::StackAddress => vec![node.imm as u32 * 1024],
            Op::Load | Op::Store => {
                let access = node.access();
                let address =
                    arg(0).wrapping_add(access.offset as u64) & self.func[args[0]].ty.mask();
                assert!(
                    address.trailing_zeros() >= access.align_log2.into(),
                    "{value}\n{}",
                    self.func
                );
                self.access(access.space, address, access.bytes, args.get(1))
            }
            Op::Machine if self.func.effect(value) == Effect::Pure => {
                // `v_perm_b32` picks each byte by a selector.
                let bytes = (arg(0) << 32 | arg(1)).to_le_bytes();
                let pick = |code: u8| bytes.get(usize::from(code)).copied().unwrap_or(0);
                vec![u32::from_le_bytes((arg(2) as u32).to_le_bytes().map(pick))]
            }
            Op::Machine => self.access_pair(value),
            op => {
                let bits = apply(op, node.ty, self.func[args[0]].ty, [0, 1, 2].map(arg), node.imm);
                dwords(node.ty, bits.unwrap())
            }
        }
    }

    fn access_pair(&mut self, value: Value) -> Vec<u32> {
        let (node, args) = (&self.func[value], self.func.args(value));
        let op = self.func.machine_ops[node.imm as usize];
        let bytes =
            args.get(1).map_or(node.ty.dwords() * 2, |&data| self.func[data].ty.dwords() * 4);
        let unit = u64::from(bytes) << if op.op.info().is(Traits::STRIDE_64) { 6 } else { 0 };
        let halves = [0, 1].map(|half| {
            let address = self.bits(args[0]) + (op.mods.offset as u64 >> (8 * half) & 0xff) * unit;
            self.access(Space::Lds, address & Ty::B32.mask(), bytes, args.get(1 + half))
        });
        halves.concat()
    }

    fn access(&mut self, space: Space, address: u64, bytes: u8, data: Option<&Value>) -> Vec<u32> {
        let mask = if space == Space::Global { u64::MAX } else { Ty::B32.mask() };
        let keys = (0..bytes.into()).map(|index| (space as u8, address.wrapping_add(index) & mask));
        if let Some(&data) = data {
            self.memory
                .extend(keys.zip(self.values[data].iter().flat_map(|dword| dword.to_le_bytes())));
            return Vec::new();
        }
        let initial = |address| Random(self.seed ^ address).bits() as u8;
        let loaded: Vec<_> =
            keys.map(|key| self.memory.get(&key).copied().unwrap_or(initial(key.1))).collect();
        loaded
            .chunks(4)
            .map(|chunk| chunk.iter().rev().fold(0, |dword, &byte| dword << 8 | u32::from(byte)))
            .collect()
    }
}
