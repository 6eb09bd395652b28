//! Pairs vector instructions into VOPD, which issues two at once in wave32.

use wavelift_isa::{
    Capabilities, Class, Feature, Form, Implicit, Inst, Reg, Target, Traits, can_pair,
    operands_can_pair,
};
use wavelift_mir::{Code, Link, Placed};

/// How far ahead an instruction looks for its other half.
const REACH: usize = 16;

/// What the search needs of an instruction, in a form that is quick to compare.
#[derive(Clone, Copy, Debug, Default)]
struct Summary {
    reads: Footprint,
    writes: Footprint,
    /// Which halves it can be: [`Capabilities::DUAL_X`] and [`Capabilities::DUAL_Y`].
    halves: Capabilities,
    /// Its result is in an odd VGPR. The halves' results must differ in that.
    is_odd: bool,
    /// No vector instruction may move across it.
    is_boundary: bool,
    /// It has gone into a pair already.
    is_taken: bool,
}

/// Registers folded into two words, so two footprints may overlap where the registers do not.
#[derive(Clone, Copy, Debug, Default)]
struct Footprint {
    vgprs: u128,
    scalars: u64,
}

impl Footprint {
    #[inline]
    fn add(&mut self, reg: Reg) {
        let bits = (1u64 << reg.dwords) - 1;
        if reg.is_vector() {
            self.vgprs |= u128::from(bits).rotate_left(reg.first.into());
        } else {
            self.scalars |= bits.rotate_left(reg.first.into());
        }
    }

    #[inline]
    fn extend(&mut self, other: Footprint) {
        self.vgprs |= other.vgprs;
        self.scalars |= other.scalars;
    }

    #[inline]
    fn overlaps(self, other: Footprint) -> bool {
        self.vgprs & other.vgprs != 0 || self.scalars & other.scalars != 0
    }
}

impl Summary {
    #[inline]
    fn of(placed: &Placed, target: Target) -> Summary {
        let (inst, info) = (&placed.inst, placed.inst.info());
        let mut summary = Summary::default();
        if matches!(placed.link, Link::Drain(_) | Link::Call)
            || info.class == Class::Control
            || !info.class.is_memory() && info.is(Traits::SIDE_EFFECT | Traits::INDEXED)
            || info.implicit_writes.intersects(Implicit::EXEC | Implicit::MODE)
        {
            summary.is_boundary = true;
            return summary;
        }
        for (index, operand) in inst.operands[..info.operands.len()].iter().enumerate() {
            let Some(reg) = operand.reg() else { continue };
            if index < usize::from(info.num_results) {
                summary.writes.add(reg);
                summary.is_odd = reg.first % 2 == 1;
                summary.is_boundary |= reg.overlaps(Reg::EXEC);
            } else {
                summary.reads.add(reg);
            }
        }
        if info.class == Class::Valu && inst.form == Form::Short {
            let halves = Capabilities::DUAL_X | Capabilities::DUAL_Y;
            summary.halves = Capabilities(target.capabilities(inst.op).0 & halves.0);
        }
        summary
    }

    /// Whether it can change places with instructions that read and write these registers.
    #[inline]
    fn commutes_with(&self, reads: Footprint, writes: Footprint) -> bool {
        !self.reads.overlaps(writes)
            && !self.writes.overlaps(reads)
            && !self.writes.overlaps(writes)
    }
}

/// The pass that runs after register allocation. Reusing one saves its allocations.
#[derive(Debug, Default)]
pub struct Packer {
    summaries: Vec<Summary>,
}

impl Packer {
    /// Pairs the instructions of `code`, which has no waits yet.
    pub fn run(&mut self, target: Target, code: &mut Code) {
        if !target.has(Feature::Vopd) || target.is_wave64() {
            return;
        }
        for (block, &start) in code.block_starts.iter().enumerate() {
            let end =
                code.block_starts.get(block + 1).map_or(code.insts.len(), |&end| end as usize);
            self.pair_block(target, &mut code.insts[start as usize..end]);
        }
    }

    fn pair_block(&mut self, target: Target, insts: &mut [Placed]) {
        self.summaries.clear();
        self.summaries.extend(insts.iter().map(|placed| Summary::of(placed, target)));
        let mut first = 0;
        while first < insts.len() {
            let Some(pair) = self.find_pair(target, insts, first) else {
                first += 1;
                continue;
            };
            let at = if pair.rises {
                insts[first + 1..=pair.second].rotate_right(1);
                self.summaries[first + 1..=pair.second].rotate_right(1);
                first
            } else {
                insts[first..pair.second].rotate_left(1);
                self.summaries[first..pair.second].rotate_left(1);
                pair.second - 1
            };
            for half in 0..2 {
                insts[at + half].inst = pair.halves[half];
                self.summaries[at + half].is_taken = true;
            }
        }
    }

    /// The nearest instruction that `insts[first]` can be brought together with.
    #[inline]
    fn find_pair(&self, target: Target, insts: &[Placed], first: usize) -> Option<Pair> {
        let this = &self.summaries[first];
        if this.halves.is_empty() || this.is_taken {
            return None;
        }
        let (mut reads, mut writes) = (Footprint::default(), Footprint::default());
        for (other, second) in self.summaries[first + 1..].iter().take(REACH).zip(first + 1..) {
            if other.is_boundary {
                break;
            }
            if !other.halves.is_empty()
                && !other.is_taken
                && other.is_odd != this.is_odd
                && !other.reads.overlaps(this.writes)
            {
                let rises = other.commutes_with(reads, writes);
                if (rises || this.commutes_with(reads, writes))
                    && let Some(halves) =
                        arrange(target, [&insts[first].inst, &insts[second].inst], [this, other])
                {
                    return Some(Pair { second, rises, halves });
                }
            }
            reads.extend(other.reads);
            writes.extend(other.writes);
        }
        None
    }
}

struct Pair {
    /// Where the later instruction is.
    second: usize,
    /// Whether it moves up to the earlier one. Otherwise that moves down.
    rises: bool,
    halves: [Inst; 2],
}

/// Two instructions as the X and Y halves of a pair, with sources exchanged to suit the banks.
fn arrange(target: Target, insts: [&Inst; 2], summaries: [&Summary; 2]) -> Option<[Inst; 2]> {
    let can_be = |x: usize, y: usize| {
        summaries[x].halves.contains(Capabilities::DUAL_X)
            && summaries[y].halves.contains(Capabilities::DUAL_Y)
            // GFX12 can write X's result before Y has read its sources.
            && !summaries[x].writes.overlaps(summaries[y].reads)
    };
    let (x, y) = [(0, 1), (1, 0)].into_iter().find(|&(x, y)| can_be(x, y))?;
    let (x, y) = (*insts[x], *insts[y]);
    // The second source must stay a VGPR.
    let commuted = |mut inst: Inst| {
        inst.op = inst
            .info()
            .commuted
            .filter(|_| inst.operands[1].is_vgpr() && inst.operands[2].is_vgpr())?;
        inst.operands.swap(1, 2);
        target.capabilities(inst.op).contains(Capabilities::DUAL_Y).then_some(inst)
    };
    let attempt = |x: Inst, y: Inst| {
        let halves = [x.with_form(Form::DualX), y.with_form(Form::DualY)];
        let fits = operands_can_pair(target, &x, &y);
        debug_assert!(!fits || can_pair(target, &halves[0], &halves[1]));
        fits.then_some(halves)
    };
    attempt(x, y).or_else(|| attempt(x, commuted(y)?)).or_else(|| attempt(commuted(x)?, y))
}
