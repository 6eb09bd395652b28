//! Random graphs, against the definitions.

use smallvec::smallvec;

use wavelift_testing::Random;

use super::irreducible::floating;
use super::*;
use crate::{Edge, Exit, IntCond, Op, Ty, Value};

/// Each block but the entry takes the number of the block before it. Conditions are `Undef`.
fn random_graph(random: &mut Random) -> Function {
    let mut func = Function::default();
    let blocks: Vec<Block> = (0..2 + random.below(60)).map(|_| func.new_block()).collect();
    for (number, &block) in blocks.iter().enumerate() {
        if number > 0 {
            func.new_param(block, Ty::B32);
        }
        let from = floating(&mut func, Op::Const, Ty::B32, number);
        let edges = [(); 2].map(|()| Edge {
            to: blocks[1 + random.below(blocks.len() - 1)],
            args: smallvec![from],
        });
        func.blocks[block].exit = match random.below(10) {
            0 => Exit::Return(smallvec![]),
            1..4 => Exit::Jump(edges[0].clone()),
            _ => Exit::Branch(floating(&mut func, Op::Undef, Ty::BOOL, 0), edges),
        };
    }
    // Each block also reads its immediate dominator's parameter.
    let mut cfg = Cfg::default();
    cfg.find_reverse_postorder(&func);
    for &block in &cfg.rpo[1..] {
        let dominates = |&&other: &&Block| other != block && !reaches_avoiding(&func, block, other);
        if let Some(&param) =
            cfg.rpo.iter().rfind(dominates).and_then(|&idom| func.blocks[idom].params.first())
        {
            let copy = func.new_node(
                Op::PerLane,
                Ty::B32,
                &[param],
                0,
                block,
                wavelift_mir::SourceLoc::NONE,
            );
            func.blocks[block].nodes.push(copy);
        }
    }
    func
}

/// The blocks below `original` that one random run visits, with the values that they read.
fn trace(func: &Function, original: usize, mut choices: Random) -> Vec<(Block, u64)> {
    let mut values = SecondaryMap::<Value, u64>::new();
    let (mut block, mut visited) = (Block::ENTRY, Vec::new());
    while visited.len() < 60 {
        let read = |value| func.constant(value).unwrap_or(values[value]);
        let data = &func.blocks[block];
        if block.index() < original {
            let copied = data.nodes.iter().map(|&copy| func[copy].arg(0));
            for value in data.params.first().copied().into_iter().chain(copied) {
                visited.push((block, read(value)));
            }
        }
        let edge = match &data.exit {
            Exit::Return(_) => break,
            Exit::Jump(edge) => edge,
            Exit::Branch(condition, edges) => {
                let node = &func[*condition];
                &edges[match node.op {
                    Op::Undef => choices.below(2),
                    Op::Const => 1 - node.imm as usize,
                    _ => {
                        assert_eq!((node.op, node.imm), (Op::Icmp, IntCond::Ult as u64));
                        usize::from(read(node.arg(0)) >= read(node.arg(1)))
                    }
                }]
            }
        };
        let args: Vec<u64> = edge.args.iter().map(|&arg| read(arg)).collect();
        assert_eq!(args.len(), func.blocks[edge.to].params.len());
        func.blocks[edge.to].params.iter().zip(args).for_each(|(&param, arg)| values[param] = arg);
        block = edge.to;
    }
    visited
}

fn reaches_avoiding(func: &Function, goal: Block, avoided: Block) -> bool {
    let (mut seen, mut work) = (vec![avoided], vec![Block::ENTRY]);
    while let Some(block) = work.pop() {
        if !seen.contains(&block) {
            seen.push(block);
            work.extend(func.blocks[block].exit.edges().iter().map(|edge| edge.to));
        }
    }
    seen[1..].contains(&goal)
}

#[test]
fn normal_form_keeps_paths_and_meets_its_definition() {
    let mut cfg = Cfg::default();
    for seed in 0..200 {
        let before = random_graph(&mut Random(seed));
        let mut func = before.clone();
        cfg.normalize(&mut func).and_then(|()| cfg.put_return_last(&mut func)).unwrap();
        for run in 0..4 {
            let original = before.blocks.len();
            assert_eq!(
                trace(&func, original, Random(run)),
                trace(&before, original, Random(run)),
                "seed {seed}"
            );
        }
        for &block in cfg.order() {
            let edges = func.blocks[block].exit.edges();
            assert!(!edges.is_empty() || cfg.order().last() == Some(&block), "seed {seed}");
            for edge in edges.iter().filter(|edge| cfg.position(edge.to) <= cfg.position(block)) {
                let this = cfg.loop_headed_by(edge.to).unwrap();
                assert_eq!(cfg.preds(edge.to), [cfg[this].preheader, block], "seed {seed}");
                assert_eq!(cfg.position(cfg[this].preheader) + 1, cfg[this].start, "seed {seed}");
                assert_eq!(cfg.position(block) + 1, cfg[this].end, "seed {seed}");
                assert!(cfg.loop_blocks(this).iter().all(|&inside| cfg.dominates(edge.to, inside)));
            }
            for &node in &func.blocks[block].nodes {
                assert!(
                    func.args(node).iter().all(|&arg| cfg.dominates(func[arg].block, block)),
                    "seed {seed}"
                );
            }
            for &other in cfg.order().iter().step_by(7) {
                assert_eq!(
                    cfg.dominates(block, other),
                    !reaches_avoiding(&func, other, block),
                    "seed {seed}"
                );
            }
        }
    }
}
