//! What the passes that only insert instructions have in common: following every path through a
//! function, and splicing in what the last visit to each place asked for.

use wavelift_isa::flow::{Solver, State};
use wavelift_isa::{Form, Inst, Traits};
use wavelift_mir::{Code, Link, Placed, Span};

/// What a back edge brings is mostly forgotten within this many instructions. A region ends there,
/// so that the rest of a long loop need not be visited again.
const LOOP_TOP: u32 = 10;

/// The instructions to insert, each with the index of the one that it goes before.
#[derive(Debug, Default)]
pub(crate) struct Insertions {
    list: Vec<(u32, Inst)>,
    position: u32,
}

impl Insertions {
    /// Inserts `inst` before the instruction being visited.
    #[inline]
    pub fn push(&mut self, inst: Inst) {
        self.list.push((self.position, inst));
    }
}

/// A pass that carries a state forward.
pub(crate) trait Visitor {
    type State: State;

    /// Sets up the state on entry to the function.
    fn enter(&self, state: &mut Self::State);

    /// Takes `state` past the first of `rest`, and past what it inserts before that.
    fn visit(&self, state: &mut Self::State, rest: &[Placed], out: &mut Insertions);

    /// Called before falling into a loop that has none inside it.
    fn before_inner_loop(&self, _state: &mut Self::State, _body: &[Placed], _out: &mut Insertions) {
    }
}

/// Runs a [`Visitor`], and keeps its buffers between functions.
#[derive(Debug, Default)]
pub(crate) struct Patcher<S> {
    solver: Solver<S>,
    /// The first instruction of each region.
    starts: Vec<u32>,
    /// The region that each block starts in.
    regions: Vec<u32>,
    /// For each region that starts an innermost loop, the end of the loop; otherwise zero.
    loop_ends: Vec<u32>,
    /// The same for each block.
    block_loop_ends: Vec<u32>,
    /// Where each region's insertions are in the list.
    patches: Vec<Span>,
    insertions: Insertions,
    spare: Vec<Placed>,
}

impl<S: State> Patcher<S> {
    /// Inserts what `visitor` asks for, and drops the [`Link::Drain`] placeholders.
    pub fn run(&mut self, code: &mut Code, visitor: &impl Visitor<State = S>) {
        let has_placeholders = self.find_regions(code);
        let Self { solver, starts, regions, loop_ends, patches, insertions: out, .. } = self;
        let insts = &code.insts[..];
        out.list.clear();
        patches.clear();
        patches.resize(starts.len(), Span::default());
        solver.solve(
            starts,
            |state| visitor.enter(state),
            |region, state, edges| {
                let end = starts.get(region + 1).map_or(insts.len(), |&end| end as usize);
                let start = out.list.len() as u32;
                let mut falls_through = region + 1 < starts.len();
                for index in starts[region] as usize..end {
                    out.position = index as u32;
                    visitor.visit(state, &insts[index..], out);
                    if let Link::Branch(block) = insts[index].link {
                        edges.reach(regions[block as usize] as usize, state);
                    }
                    if insts[index].inst.info().is(Traits::NO_FALLTHROUGH) {
                        falls_through = false;
                        break;
                    }
                }

                if falls_through {
                    if loop_ends[region + 1] != 0 {
                        out.position = end as u32;
                        visitor.before_inner_loop(
                            state,
                            &insts[end..loop_ends[region + 1] as usize],
                            out,
                        );
                    }
                    edges.reach(region + 1, state);
                }
                patches[region] = Span { start, end: out.list.len() as u32 };
            },
        );
        if has_placeholders || !self.insertions.list.is_empty() {
            self.splice(code);
        }
    }

    /// Cuts the code at its branch targets, and gives whether it has placeholders.
    fn find_regions(&mut self, code: &Code) -> bool {
        const TARGET: u32 = u32::MAX;
        let Self { starts, regions, loop_ends, block_loop_ends, .. } = self;
        regions.clear();
        regions.resize(code.block_starts.len(), 0);
        block_loop_ends.clear();
        block_loop_ends.resize(code.block_starts.len(), 0);
        let (mut has_placeholders, mut last_loop) = (false, None);
        for (index, placed) in code.insts.iter().enumerate() {
            match placed.link {
                Link::Branch(block) => {
                    regions[block as usize] = TARGET;
                    // Innermost loops do not overlap, so looking through all of them is linear.
                    let start = code.block_starts[block as usize] as usize;
                    if start <= index
                        && last_loop.is_none_or(|(header, latch)| header == block || latch < start)
                    {
                        last_loop = Some((block, index));
                        block_loop_ends[block as usize] = index as u32 + 1;
                    }
                }
                Link::Drain(_) => has_placeholders = true,
                _ => {}
            }
        }
        starts.clear();
        starts.push(0);
        loop_ends.clear();
        loop_ends.push(0);
        for (block, &start) in code.block_starts.iter().enumerate() {
            if regions[block] == TARGET && block > 0 {
                starts.push(start);
                loop_ends.push(block_loop_ends[block]);
            }
            regions[block] = starts.len() as u32 - 1;
            let end = code.block_starts.get(block + 1).map_or(code.insts.len() as u32, |&end| end);
            if block_loop_ends[block] > start + 4 * LOOP_TOP && end > start + LOOP_TOP {
                let is_second_half =
                    code.insts[(start + LOOP_TOP) as usize].inst.form == Form::DualY;
                starts.push(start + LOOP_TOP - u32::from(is_second_half));
                loop_ends.push(0);
            }
        }
        has_placeholders
    }

    fn splice(&mut self, code: &mut Code) {
        let (old, new) = (&code.insts, &mut self.spare);
        new.clear();
        let mut blocks = code.block_starts.iter_mut().zip(&self.regions).peekable();
        let mut copied = 0;
        // Copies up to `end`, and moves the blocks that start by then, as far as `region`'s.
        let mut copy_to = |new: &mut Vec<Placed>, end: u32, region: u32| loop {
            let block =
                blocks.next_if(|(start, in_region)| **start <= end && **in_region <= region);
            let stop = block.as_ref().map_or(end, |(start, _)| **start) as usize;
            for run in old[copied..stop].split(|placed| matches!(placed.link, Link::Drain(_))) {
                new.extend_from_slice(run);
            }
            copied = stop;
            match block {
                Some((start, _)) => *start = new.len() as u32,
                None => break,
            }
        };
        for (region, patch) in (0..).zip(&self.patches) {
            for &(position, inst) in &self.insertions.list[patch.range()] {
                copy_to(new, position, region);
                new.push(Placed { inst, link: Link::None, loc: old[position as usize].loc });
            }
        }
        copy_to(new, old.len() as u32, u32::MAX);
        std::mem::swap(&mut code.insts, new);
    }
}
