//! Turns a function's instructions into bytes, and resolves its branches.

use wavelift_isa::descriptor::KernelDescriptor;
use wavelift_isa::{self as isa, Feature, Inst, Op, Operand, Target};
use wavelift_mir::{Code, Link, Placed, SourceLoc, Symbol, Usage};

use crate::EmitError;

/// The dword offset that [`Feature::BranchOffset3fBug`] is about.
const BAD_BRANCH_OFFSET: u32 = 0x3f;

/// One function's bytes, and the tables that refer into them. Offsets count from its first byte.
#[derive(Clone, Debug, Default)]
pub struct MachineCode {
    /// The instructions.
    pub bytes: Vec<u8>,
    /// The literals that wait for a symbol's address.
    pub references: Vec<Reference>,
    /// Each `s_trap`'s offset and trap code, in order.
    pub traps: Vec<(u32, u8)>,
    /// Each offset at which the source location changes, in order.
    pub locations: Vec<(u32, SourceLoc)>,
    /// What the function needs, not counting its callees.
    pub usage: Usage,
    /// The inputs that a kernel expects.
    pub descriptor: Option<KernelDescriptor>,
}

impl MachineCode {
    /// Where the instruction at `offset` came from.
    pub fn location_at(&self, offset: u32) -> SourceLoc {
        let after = self.locations.partition_point(|&(start, _)| start <= offset);
        self.locations[..after].last().map_or(SourceLoc::NONE, |&(_, loc)| loc)
    }

    /// The code of the trap at `offset`.
    pub fn trap_at(&self, offset: u32) -> Option<u8> {
        let index = self.traps.binary_search_by_key(&offset, |&(at, _)| at).ok()?;
        Some(self.traps[index].1)
    }
}

/// A literal that holds half of the distance from an `s_getpc_b64`'s result to a symbol.
#[derive(Clone, Copy, Debug)]
pub struct Reference {
    /// Where the literal is.
    pub offset: u32,
    /// How far the literal is past the address that the `s_getpc_b64` gave.
    pub addend: u32,
    /// The symbol.
    pub symbol: Symbol,
    /// Whether it is the high half.
    pub high: bool,
}

/// A 16-bit branch.
#[derive(Clone, Copy)]
pub(crate) struct Branch {
    /// Its index in [`Code::insts`].
    pub index: u32,
    /// The offset just past it, from which its distance counts.
    end: u32,
    target: u32,
}

/// Encodes functions, keeping its buffers from one to the next.
#[derive(Default)]
pub struct Encoder {
    out: MachineCode,
    block_offsets: Vec<u32>,
    pub(crate) branches: Vec<Branch>,
    /// For each far branch: where its literal is, what `s_getpc_b64` gave, and the block entered.
    far_branches: Vec<(u32, u32, u32)>,
}

impl Encoder {
    /// Encodes `code`, or returns `None` if a branch is longer than `range` dwords;
    /// [`FarBranches::widen`](crate::FarBranches::widen) then repairs it.
    ///
    /// `code` is left as exactly the instructions that the bytes hold.
    pub fn encode(
        &mut self,
        target: Target,
        code: &mut Code,
        range: u32,
    ) -> Result<Option<MachineCode>, EmitError> {
        self.write(target, code)?;
        if target.has(Feature::BranchOffset3fBug) && self.pad_bad_branches(code) {
            self.write(target, code)?;
        }
        for &branch in &self.branches {
            let distance = self.distance(branch);
            if distance.unsigned_abs() > range {
                return Ok(None);
            }
            // The offset is the instruction's low half on every generation.
            self.out.bytes[branch.end as usize - 4..][..2]
                .copy_from_slice(&(distance as i16).to_le_bytes());
        }
        for &(literal, pc, block) in &self.far_branches {
            let distance = self.block_offsets[block as usize].wrapping_sub(pc);
            self.out.bytes[literal as usize..][..4].copy_from_slice(&distance.to_le_bytes());
        }
        self.out.usage = code.usage;
        self.out.descriptor = code.descriptor;
        Ok(Some(self.out.clone()))
    }

    /// How many dwords a branch of the last function encoded jumps.
    pub(crate) fn distance(&self, branch: Branch) -> i32 {
        self.block_offsets[branch.target as usize].wrapping_sub(branch.end) as i32 / 4
    }

    fn write(&mut self, target: Target, code: &Code) -> Result<(), EmitError> {
        let Self { out, block_offsets, branches, far_branches } = self;
        out.bytes.clear();
        out.references.clear();
        out.traps.clear();
        out.locations.clear();
        block_offsets.clear();
        branches.clear();
        far_branches.clear();
        let (mut pc, mut far_literal, mut loc) = (0, 0, SourceLoc::NONE);
        let mut insts = code.insts.iter().zip(0..);
        while let Some((placed, index)) = insts.next() {
            let start = out.bytes.len() as u32;
            while code.block_starts.get(block_offsets.len()).is_some_and(|&first| first <= index) {
                block_offsets.push(start);
            }
            if placed.loc != loc && placed.loc != SourceLoc::NONE {
                loc = placed.loc;
                out.locations.push((start, loc));
            }
            let inst = &placed.inst;
            let encoded = if inst.form.is_dual() {
                let (second, _) =
                    insts.next().ok_or(EmitError::Malformed("half of a VOPD pair"))?;
                isa::encode_dual(target, inst, &second.inst, &mut out.bytes)
            } else {
                isa::encode(target, inst, &mut out.bytes)
            };
            encoded.map_err(|error| EmitError::Unencodable {
                instruction: inst.display(target).to_string(),
                reason: error.to_string(),
            })?;
            let end = out.bytes.len() as u32;
            match placed.link {
                Link::None if inst.op == Op::s_getpc_b64 => pc = end,
                Link::None if inst.op == Op::s_add_u32 => far_literal = end - 4,
                Link::None | Link::Call | Link::Return => {}
                Link::Branch(block) if inst.op == Op::s_setpc_b64 => {
                    far_branches.push((far_literal, pc, block))
                }
                Link::Branch(target) => branches.push(Branch { index, end, target }),
                Link::SymbolLow(symbol) | Link::SymbolHigh(symbol) => {
                    if !inst.operands.iter().any(|operand| matches!(operand, Operand::Literal(_))) {
                        return Err(EmitError::Malformed("a symbol's address has no literal"));
                    }
                    let high = matches!(placed.link, Link::SymbolHigh(_));
                    out.references.push(Reference {
                        offset: end - 4,
                        addend: end - 4 - pc,
                        symbol,
                        high,
                    });
                }
                Link::Trap(trap) => out.traps.push((start, trap)),
                Link::Drain(_) => return Err(EmitError::Malformed("a drain was not resolved")),
            }
        }
        block_offsets.resize(code.block_starts.len(), out.bytes.len() as u32);
        Ok(())
    }

    /// Puts an `s_nop` after each branch whose offset would be 0x3f, and says if there was one.
    ///
    /// Only forward branches matter, and a pad lengthens only those that start before it, so one
    /// pass from the end settles them all.
    fn pad_bad_branches(&self, code: &mut Code) -> bool {
        let mut padded: Vec<u32> = Vec::new();
        for &branch in self.branches.iter().rev() {
            let distance = self.distance(branch);
            if (0..=BAD_BRANCH_OFFSET as i32).contains(&distance) {
                let landing = code.block_starts[branch.target as usize];
                let crossed = padded.iter().rev().take_while(|&&index| index < landing).count();
                if distance as u32 + crossed as u32 == BAD_BRANCH_OFFSET {
                    padded.push(branch.index);
                }
            }
        }
        if padded.is_empty() {
            return false;
        }
        padded.reverse();
        for start in &mut code.block_starts {
            *start += padded.partition_point(|index| index < start) as u32;
        }
        let mut pads = padded.into_iter().peekable();
        for (placed, index) in std::mem::take(&mut code.insts).into_iter().zip(0..) {
            code.insts.push(placed);
            if pads.next_if_eq(&index).is_some() {
                code.insts.push(Placed {
                    inst: Inst::immediate(Op::s_nop, 0),
                    link: Link::None,
                    loc: placed.loc,
                });
            }
        }
        true
    }
}
