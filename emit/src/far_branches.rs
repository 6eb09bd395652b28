//! Rewrites the branches that do not reach, as additions to the program counter.
//!
//! A far branch needs waits and hazard fixes like any other code, and those change the distances.
//! So the function is saved before those passes, and they run again after each rewrite.

use wavelift_isa::{Feature, Inst, Op, Operand, Reg, Target};
use wavelift_mir::{Code, Link, Placed};

use crate::{EmitError, Encoder};

/// The farthest that a branch instruction reaches, in dwords.
pub const MAX_BRANCH_RANGE: u32 = i16::MAX as u32;
/// The least range that works: enough to jump over a far branch and its hazard fixes.
pub const MIN_BRANCH_RANGE: u32 = 32;

/// A bound on one instruction's dwords together with the waits and fixes that it can draw.
const MOST_DWORDS_PER_INST: usize = 32;

/// Keeps a function as it was before waits and hazard fixes, in case a branch is too far.
#[derive(Default)]
pub struct FarBranches {
    saved: Code,
    rounds: u32,
}

impl FarBranches {
    /// Saves `code`, unless it is so short that every branch will be within `range` dwords.
    pub fn save(&mut self, code: &Code, range: u32) {
        self.rounds = 0;
        self.saved.insts.clear();
        if code.insts.len() * MOST_DWORDS_PER_INST > range as usize {
            self.saved.insts.extend_from_slice(&code.insts);
            self.saved.block_starts.clone_from(&code.block_starts);
        }
    }

    /// After `encoder` refused `code`, replaces it with the saved function, its long branches
    /// made far.
    pub fn widen(
        &mut self,
        target: Target,
        code: &mut Code,
        encoder: &Encoder,
        range: u32,
    ) -> Result<(), EmitError> {
        let temporary = code.far_branch_temporary;
        let temporary = temporary.ok_or(EmitError::Malformed("a far branch has no register"))?;
        // Each rewrite lengthens other branches. Taking more of them each round bounds the rounds.
        let longest = (range >> self.rounds.min(31)).max(MIN_BRANCH_RANGE);
        self.rounds += 1;
        let is_short = |placed: &&Placed| {
            matches!(placed.link, Link::Branch(_)) && placed.inst.op != Op::s_setpc_b64
        };
        if self.saved.insts.iter().filter(is_short).count() != encoder.branches.len() {
            return Err(EmitError::Malformed("the branches changed after they were saved"));
        }
        let mut too_far = encoder
            .branches
            .iter()
            .map(|&branch| encoder.distance(branch).unsigned_abs() > longest);

        code.insts.clear();
        code.block_starts.clear();
        let mut renumbered = Vec::with_capacity(self.saved.block_starts.len());
        // The branches over far branches, whose targets need no renumbering.
        let mut skips = Vec::new();
        let ends =
            self.saved.block_starts.iter().skip(1).copied().chain([self.saved.insts.len() as u32]);
        for (block, (&start, end)) in (0..).zip(self.saved.block_starts.iter().zip(ends)) {
            renumbered.push(code.block_starts.len() as u32);
            code.block_starts.push(code.insts.len() as u32);
            for placed in &self.saved.insts[start as usize..end as usize] {
                let far = is_short(&placed) && too_far.next() == Some(true);
                let (true, Link::Branch(to)) = (far, placed.link) else {
                    code.insts.push(*placed);
                    continue;
                };
                let conditional = placed.inst.op != Op::s_branch;
                if conditional {
                    let inst = Inst::immediate(opposite(placed.inst.op)?, 0);
                    skips.push((code.insts.len(), code.block_starts.len() as u32 + 1));
                    code.insts.push(Placed { inst, link: Link::None, loc: placed.loc });
                }
                // The sequence clobbers SCC and so must follow the block's conditional branch.
                code.block_starts.push(code.insts.len() as u32);
                push_far_jump(target, code, temporary, placed, to <= block);
                if conditional {
                    code.block_starts.push(code.insts.len() as u32);
                }
            }
        }
        for placed in &mut code.insts {
            if let Link::Branch(block) = &mut placed.link {
                *block = renumbered[*block as usize];
            }
        }
        for (index, block) in skips {
            code.insts[index].link = Link::Branch(block);
        }
        if temporary.is_sgpr() {
            code.usage.sgprs = code.usage.sgprs.max(u32::from(temporary.index()) + 2);
        } else {
            code.usage.vcc = true;
        }
        self.saved.insts.clone_from(&code.insts);
        self.saved.block_starts.clone_from(&code.block_starts);
        Ok(())
    }
}

fn push_far_jump(target: Target, code: &mut Code, temporary: Reg, branch: &Placed, backward: bool) {
    let pair = Operand::Reg(temporary);
    let [low, high] = [0, 1].map(|dword| Operand::Reg(temporary.dword(dword)));
    let mut push = |op, operands: &[Operand], link| {
        code.insts.push(Placed { inst: Inst::new(op, operands), link, loc: branch.loc });
    };
    push(Op::s_getpc_b64, &[pair], Link::None);
    if target.has(Feature::GetpcZeroExtends) {
        push(Op::s_sext_i32_i16, &[high, high], Link::None);
    }
    push(Op::s_add_u32, &[low, low, Operand::Literal(0)], Link::None);
    push(Op::s_addc_u32, &[high, high, Operand::int(-i32::from(backward))], Link::None);
    push(Op::s_setpc_b64, &[pair], branch.link);
}

fn opposite(branch: Op) -> Result<Op, EmitError> {
    Ok(match branch {
        Op::s_cbranch_scc0 => Op::s_cbranch_scc1,
        Op::s_cbranch_scc1 => Op::s_cbranch_scc0,
        Op::s_cbranch_vccz => Op::s_cbranch_vccnz,
        Op::s_cbranch_vccnz => Op::s_cbranch_vccz,
        Op::s_cbranch_execz => Op::s_cbranch_execnz,
        Op::s_cbranch_execnz => Op::s_cbranch_execz,
        _ => return Err(EmitError::Malformed("a far branch has no opposite")),
    })
}
