//! Every branch lands where it was aimed, whatever is padded or made far.

use wavelift_emit::{Encoder, FarBranches, MAX_BRANCH_RANGE, MIN_BRANCH_RANGE};
use wavelift_isa::{self as isa, Inst, Op, Operand, Reg, Target};
use wavelift_mir::{Code, Link, Placed, SourceLoc};
use wavelift_testing::Random;

/// Blocks that start with `s_sleep INDEX`, go on with nops, and end in a conditional branch.
fn function(blocks: &[(usize, usize)]) -> Code {
    let mut code = Code { far_branch_temporary: Some(Reg::sgpr(8, 2)), ..Code::default() };
    let placed =
        |op, value, link| Placed { inst: Inst::immediate(op, value), link, loc: SourceLoc::NONE };
    for (index, &(nops, to)) in (0..).zip(blocks) {
        code.block_starts.push(code.insts.len() as u32);
        code.insts.push(placed(Op::s_sleep, index, Link::None));
        code.insts.extend(vec![placed(Op::s_nop, 0, Link::None); nops]);
        code.insts.push(placed(Op::s_cbranch_scc1, 0, Link::Branch(to as u32)));
    }
    code.block_starts.push(code.insts.len() as u32);
    code.insts.push(placed(Op::s_sleep, blocks.len() as i32, Link::None));
    code
}

/// Encodes the function, and follows each block's way out with SCC clear and then set.
/// Returns how many branches were padded and how many were far.
fn check(target: Target, blocks: &[(usize, usize)], range: u32) -> (usize, usize) {
    let (mut code, mut encoder, mut far) =
        (function(blocks), Encoder::default(), FarBranches::default());
    far.save(&code, range);
    let bytes = loop {
        match encoder.encode(target, &mut code, range).unwrap() {
            Some(encoded) => break encoded.bytes,
            None => far.widen(target, &mut code, &encoder, range).unwrap(),
        }
    };
    let (mut start, mut padded, mut far_jumps) = (0, 0, 0);
    for (index, &(_, to)) in blocks.iter().enumerate() {
        for (scc, expected) in [(true, to), (false, index + 1)] {
            let (mut pc, mut temporary) = (start + 4, 0i64);
            let landed = loop {
                let isa::Decoded { inst, size, .. } = isa::decode(target, &bytes[pc..]).unwrap();
                pc += size;
                match (inst.op, inst.operands[2]) {
                    (Op::s_sleep, _) => break inst.mods.offset as usize,
                    (Op::s_cbranch_scc0 | Op::s_cbranch_scc1, _) => {
                        assert!(inst.mods.offset.unsigned_abs() <= range);
                        assert!(
                            inst.mods.offset != 0x3f
                                || !target.has(isa::Feature::BranchOffset3fBug)
                        );
                        padded += usize::from(
                            isa::decode(target, &bytes[pc..]).unwrap().inst.op == Op::s_nop,
                        );
                        if scc == (inst.op == Op::s_cbranch_scc1) {
                            pc = pc.wrapping_add_signed(4 * inst.mods.offset as isize);
                        }
                    }
                    (Op::s_getpc_b64, _) => temporary = pc as i64,
                    (Op::s_add_u32, Operand::Literal(low)) => temporary += i64::from(low),
                    (Op::s_addc_u32, high) if high == Operand::int(-1) => temporary -= 1 << 32,
                    (Op::s_setpc_b64, _) => (pc, far_jumps) = (temporary as usize, far_jumps + 1),
                    _ => {}
                }
            };
            assert_eq!(landed, expected, "{blocks:?}");
            start = if scc { start } else { pc - 4 };
        }
    }
    assert_eq!(code.usage.sgprs, if far_jumps > 0 { 10 } else { 0 });
    (padded, far_jumps)
}

#[test]
fn the_longest_branches_stay_short() {
    let target = "gfx900".parse().unwrap();
    assert_eq!(check(target, &[(0, 2), (32765, 2)], MAX_BRANCH_RANGE), (0, 0));
    assert_eq!(check(target, &[(0, 2), (32766, 2)], MAX_BRANCH_RANGE), (0, 1));
    assert_eq!(check(target, &[(32765, 0)], MAX_BRANCH_RANGE), (0, 0));
    assert_eq!(check(target, &[(40000, 0)], MAX_BRANCH_RANGE), (0, 1));
}

#[test]
fn random_branches_land() {
    let mut random = Random(7);
    let (mut padded, mut far) = (0, 0);
    for round in 0..600 {
        let blocks: Vec<_> = (0..30)
            .map(|index: usize| {
                (random.below(12), (index + random.below(14)).saturating_sub(3).min(30))
            })
            .collect();
        let target = ["gfx1010", "gfx1200"][round % 2].parse().unwrap();
        let counts = check(target, &blocks, [MIN_BRANCH_RANGE, 70, MAX_BRANCH_RANGE][round % 3]);
        (padded, far) = (padded + counts.0, far + counts.1);
    }
    assert!(padded > 20 && far > 1000, "{padded} {far}");
}
