//! The instructions that selection adds by itself, to put constants and scalars in registers.
//!
//! The optimiser never sees them, so they are shared and hoisted out of loops here.

use cranelift_entity::EntityRef;
use wavelift_isa as isa;
use wavelift_mir::{Bank, Inst, Operand};
use wavelift_ssa::Block;

use super::Selection;
use super::emitter::{Operands, width};

/// A copy is made afresh after this many instructions, rather than hold a register for longer.
const REUSE_DISTANCE: u32 = 192;
/// The dwords that may be hoisted out of one nest of loops, for each of SGPRs and VGPRs.
const HOISTING_BUDGET: [u8; 2] = [32, 12];
const SLOTS: usize = 128;

/// What a remembered register holds: `operand + addend`, with a constant in `addend` alone.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Key {
    pub(super) operand: Operand,
    pub(super) addend: u64,
    pub(super) bank: Bank,
    pub(super) dwords: u8,
}

#[derive(Clone, Copy)]
struct Remembered {
    key: Key,
    result: Operand,
    block: Block,
    /// It is good until there are this many instructions, and until the wave is at this position.
    until: (u32, u32),
    epoch: u32,
}

struct OpenLoop {
    preheader: Block,
    /// Where the preheader's own instructions end.
    insertion: u32,
    /// The registers numbered below this are defined outside.
    first_reg: usize,
    end: u32,
}

#[derive(Default)]
pub(super) struct Copies {
    /// A cache in which a new entry evicts the one with the same hash.
    slots: Vec<Option<Remembered>>,
    epoch: u32,
    loops: Vec<OpenLoop>,
    budget: [u8; 2],
    hoisted: Vec<(u32, Inst)>,
}

impl Copies {
    pub(super) fn clear(&mut self) {
        self.slots.resize(SLOTS, None);
        self.forget();
        self.loops.clear();
        self.hoisted.clear();
    }

    /// Stops reusing the copies made so far.
    pub(super) fn forget(&mut self) {
        self.epoch = self.epoch.wrapping_add(1);
        if self.epoch == 0 {
            self.slots.fill(None);
        }
    }

    /// The hoisted instructions, each with the index of the instruction that it goes before.
    pub(super) fn hoisted(&mut self) -> &[(u32, Inst)] {
        self.hoisted.sort_by_key(|&(before, _)| before);
        &self.hoisted
    }
}

impl Key {
    fn slot(self) -> usize {
        let operand = match self.operand {
            Operand::Virtual { reg, offset, .. } => (reg.index() as u64) << 8 | u64::from(offset),
            _ => 0,
        };
        let mixed = self.addend ^ operand << 20 ^ (self.bank as u64) << 58;
        (mixed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOTS.ilog2())) as usize
    }
}

impl Selection<'_> {
    /// Marks the end of the current block as the place for what is hoisted out of the loop that
    /// follows it and ends at position `end`.
    pub(super) fn open_loop(&mut self, end: u32) {
        let copies = &mut self.tables.copies;
        if copies.loops.is_empty() {
            copies.budget = HOISTING_BUDGET;
        }
        let (insertion, first_reg) = (self.out.insts.len() as u32, self.out.classes.len());
        copies.loops.push(OpenLoop { preheader: self.block, insertion, first_reg, end });
    }

    pub(super) fn close_loop(&mut self) {
        self.tables.copies.loops.pop();
    }

    /// The register that holds `key` already, or else the one that `make` computes.
    pub(super) fn shared(&mut self, key: Key, make: impl FnOnce(&mut Self) -> Operand) -> Operand {
        let now = self.out.insts.len() as u32;
        if let Some(known) = self.tables.copies.slots[key.slot()]
            && known.epoch == self.tables.copies.epoch
            && known.key == key
            && (now < known.until.0 && self.position < known.until.1)
            && self.cfg.dominates(known.block, self.block)
            && !self.uniformity.escapes(known.block, self.position)
        {
            return known.result;
        }
        let scc = self.scc;
        let result = make(self);
        let (mut block, mut until) = (self.block, (now + REUSE_DISTANCE, u32::MAX));

        let copies = &mut self.tables.copies;
        let defined = key.operand.reg().map_or(0, |reg| reg.index() + 1);
        let outermost = copies.loops.partition_point(|open| open.first_reg < defined);
        let budget = &mut copies.budget[usize::from(!key.bank.is_scalar())];
        let made = &self.out.insts[now as usize..];
        if let Some(open) = copies.loops.get(outermost)
            && key.dwords <= *budget
            && reads_only_from_outside(self.out, made, open.first_reg)
        {
            *budget -= key.dwords;
            (block, until) = (open.preheader, (u32::MAX, open.end));
            let made = self.out.insts.drain(now as usize..);
            copies.hoisted.extend(made.map(|inst| (open.insertion, inst)));
            self.scc = scc;
        }
        copies.slots[key.slot()] =
            Some(Remembered { key, result, block, until, epoch: copies.epoch });
        result
    }

    /// A constant in a register. Its dwords repeat if the register has more than two.
    pub(super) fn constant_in(&mut self, bank: Bank, bits: u64, dwords: u8) -> Operand {
        self.shared(Key { operand: Operand::None, addend: bits, bank, dwords }, |this| {
            let dword = |index| Operand::Literal((bits >> (32 * (index % 2))) as u32);
            this.pack(bank, &(0..dwords).map(dword).collect::<Operands>())
        })
    }

    /// An operand of `dwords` in a register of `bank`. One that goes to SGPRs must be uniform.
    pub(super) fn copy_to(&mut self, bank: Bank, operand: Operand, dwords: u8) -> Operand {
        let from = self.bank(operand);
        match operand {
            Operand::Literal(bits) => {
                self.constant_in(bank, bits as i32 as u64 & mask(dwords), dwords)
            }
            Operand::None => self.pack(bank, &(0..dwords).map(|_| operand).collect::<Operands>()),
            _ if from == bank || from.is_scalar() && bank.is_scalar() => operand,
            _ if bank.is_scalar() => self.read_first_lane(operand),
            Operand::Fixed(_) if dwords == 1 && bank == Bank::Vector => {
                let copy = self.new_reg(bank, 1);
                self.emit_plain(isa::Op::v_mov_b32, &[copy, operand]);
                copy
            }
            _ => self.shared(Key { operand, addend: 0, bank, dwords }, |this| {
                let mut sources = Operands::new();
                this.unpack_into(&mut sources, operand, width(operand));
                this.pack(bank, &sources)
            }),
        }
    }
}

fn mask(dwords: u8) -> u64 {
    if dwords == 1 { u32::MAX.into() } else { u64::MAX }
}

/// Whether `made` reads only its own results and the registers numbered below `first_reg`.
fn reads_only_from_outside(out: &wavelift_mir::Function, made: &[Inst], first_reg: usize) -> bool {
    let own = |reg| made.iter().any(|inst| out.results(inst).iter().any(|r| r.reg() == Some(reg)));
    made.iter().flat_map(|inst| out.sources(inst)).all(|source| match *source {
        Operand::Virtual { reg, .. } => reg.index() < first_reg || own(reg),
        Operand::Fixed(_) => false,
        _ => true,
    })
}
