//! Pools of tuples, and regalloc2's runs over them.
//!
//! A regalloc2 register is one tuple of a pool: one file, one width, and no physical place yet.
//! A run has three register classes, so it allocates three pools. Its input is the least that
//! gives the same interference: one block, in which a web is defined where it first becomes live
//! and used where it is last, and in which instructions that start or end nothing are left out.

use regalloc2::checker::Checker;
use regalloc2::{
    Block, Inst, InstRange, MachineEnv, Operand, PReg, PRegSet, RegClass, RegallocOptions, VReg,
};

use crate::Error;
use crate::place::File;
use crate::webs::Web;

/// regalloc2 has this many registers in a class.
const TUPLES: usize = PReg::MAX;
/// The most webs that are live at once in a pool. In fuller ones Ion searches longer, and spills.
const MOST_LIVE: u8 = 32;
/// Far more than a file can hold side by side. Webs that find no pool are placed one by one.
const MOST_POOLS: usize = 48;
const CLASSES: [RegClass; 3] = [RegClass::Int, RegClass::Float, RegClass::Vector];
const NONE: u32 = u32::MAX;

/// A tuple of a pool, numbered through all pools.
pub(crate) type Tuple = u32;

struct Pool {
    file: File,
    dwords: u8,
    live: u8,
    peak: u8,
    chains: u32,
    /// Which run allocates it, and as which class.
    run: Option<(usize, RegClass)>,
    /// The chain that ended last, if no web has continued it.
    ended: u32,
    /// Its last event was a start.
    is_starting: bool,
}

/// Webs of which each would start at the regalloc2 instruction where the one before ends. Joining
/// them never makes more of the pool live, so regalloc2 gets them as one virtual register.
#[derive(Clone, Copy)]
struct Chain {
    pool: u32,
    /// How many chains of the pool start before it.
    rank: u32,
    end: u32,

    /// The chain that ended before it, if none of the pool started in between.
    ended_before: u32,
    /// Its number within its run.
    vreg: u32,
    tuple: Option<Tuple>,
}

#[derive(Clone, Copy)]
enum Event {
    Start(u32),
    /// The end of a chain, unless it has grown past this position since.
    End(u32, u32),
}

/// The tuple that regalloc2 chose for each web.
#[derive(Default)]
pub(crate) struct Pools {
    pools: Vec<Pool>,
    chains: Vec<Chain>,
    chain_of: Vec<u32>,
    events: Vec<Event>,
    starts: Vec<u64>,
    ends: Vec<u64>,
    input: Input,
    ion: regalloc2::Ctx,
}

impl Pools {
    /// One past the highest tuple.
    pub fn tuples(&self) -> usize {
        self.pools.len() * TUPLES
    }

    #[inline]
    pub fn tuple(&self, web: u32) -> Option<Tuple> {
        self.chains.get(self.chain_of[web as usize] as usize)?.tuple
    }

    /// Allocates the webs whose indices are `wanted`.
    pub fn allocate(
        &mut self,
        webs: &[Web],
        wanted: impl Iterator<Item = u32>,
        check: bool,
    ) -> Result<(), Error> {
        self.form_chains(webs, wanted);
        // Where no two chains can share, or all can, there is nothing to decide.
        let mut runs = (0..).flat_map(|run| CLASSES.map(|class| (run, class)));
        let mut run_count = 0;
        for pool in &mut self.pools {
            if pool.peak > 1 && pool.chains > u32::from(pool.peak) {
                pool.run = runs.next();
                run_count = pool.run.map_or(0, |(run, _)| run + 1);
            }
        }
        for chain in &mut self.chains {
            let pool = &self.pools[chain.pool as usize];
            if pool.run.is_none() {
                chain.tuple = Some(chain.pool * TUPLES as u32 + chain.rank % u32::from(pool.peak));
            }
        }
        (0..run_count).try_for_each(|run| self.run(run, check))
    }

    fn form_chains(&mut self, webs: &[Web], wanted: impl Iterator<Item = u32>) {
        self.pools.clear();
        self.chains.clear();
        self.events.clear();
        self.starts.clear();
        self.ends.clear();
        self.chain_of.clear();
        self.chain_of.resize(webs.len(), NONE);
        for index in wanted {
            let web = &webs[index as usize];
            self.starts.push(u64::from(web.start) << 32 | u64::from(index));
            self.ends.push(u64::from(web.end) << 32 | u64::from(index));
        }
        self.starts.sort_unstable();
        self.ends.sort_unstable();
        let mut ended = 0;
        for next in 0..self.starts.len() {
            let index = self.starts[next] as u32 as usize;
            let web = &webs[index];
            while (self.ends[ended] >> 32) as u32 <= web.start {
                self.end_chain(self.chain_of[self.ends[ended] as u32 as usize]);
                ended += 1;
            }
            self.chain_of[index] = self.start_chain(web);
        }
        for next in ended..self.ends.len() {
            self.end_chain(self.chain_of[self.ends[next] as u32 as usize]);
        }
    }

    fn end_chain(&mut self, index: u32) {
        if let Some(chain) = self.chains.get_mut(index as usize) {
            let pool = &mut self.pools[chain.pool as usize];
            pool.live -= 1;
            let before = std::mem::replace(&mut pool.ended, index);
            chain.ended_before = if std::mem::take(&mut pool.is_starting) { NONE } else { before };
            self.events.push(Event::End(index, chain.end));
        }
    }

    /// Puts `web` in the first pool that has room, and gives its chain.
    fn start_chain(&mut self, web: &Web) -> u32 {
        let suits = |pool: &Pool| {
            pool.file == web.file && pool.dwords == web.dwords && pool.live < MOST_LIVE
        };
        let number = self.pools.iter().position(suits).unwrap_or(self.pools.len());
        if number == MOST_POOLS {
            return NONE;
        }
        if number == self.pools.len() {
            let (file, dwords) = (web.file, web.dwords);
            self.pools.push(Pool {
                file,
                dwords,
                live: 0,
                peak: 0,
                chains: 0,
                run: None,
                ended: NONE,
                is_starting: false,
            });
        }
        let pool = &mut self.pools[number];
        pool.live += 1;
        pool.peak = pool.peak.max(pool.live);
        pool.is_starting = true;
        if let Some(chain) = self.chains.get_mut(pool.ended as usize) {
            chain.end = web.end;
            return std::mem::replace(&mut pool.ended, chain.ended_before);
        }
        let index = self.chains.len() as u32;
        self.chains.push(Chain {
            pool: number as u32,
            rank: pool.chains,
            end: web.end,

            ended_before: NONE,
            vreg: 0,
            tuple: None,
        });
        self.events.push(Event::Start(index));
        pool.chains += 1;
        index
    }

    fn run(&mut self, run: usize, check: bool) -> Result<(), Error> {
        let mut machine = MachineEnv {
            preferred_regs_by_class: [PRegSet::empty(); 3],
            non_preferred_regs_by_class: [PRegSet::empty(); 3],
            scratch_by_class: [None; 3],
            fixed_stack_slots: Vec::new(),
        };
        for pool in &self.pools {
            if let Some((_, class)) = pool.run.filter(|(number, _)| *number == run) {
                // Ion spreads values over all that it prefers, so it is told to prefer few.
                // Its search starts anywhere among the 63, and is shortest if they are evenly spaced.
                let preferred = usize::from(pool.peak + pool.peak / 8);
                let (mut all, mut few) = (PRegSet::empty(), PRegSet::empty());
                (0..TUPLES).for_each(|tuple| all.add(PReg::new(tuple, class)));
                (0..preferred)
                    .for_each(|index| few.add(PReg::new(index * TUPLES / preferred, class)));
                machine.preferred_regs_by_class[class as usize] = few;
                machine.non_preferred_regs_by_class[class as usize] = all & few.invert();
            }
        }
        self.describe(run);
        let options = RegallocOptions { validate_ssa: check, ..RegallocOptions::default() };
        let output = regalloc2::run_with_ctx(&self.input, &machine, &options, &mut self.ion)
            .map_err(|error| Error::Internal(format!("regalloc2 failed: {error}")))?;
        if check {
            let mut checker = Checker::new(&self.input, &machine);
            checker.prepare(output);
            checker.run().map_err(|errors| {
                Error::Internal(format!("regalloc2's checker found {errors:?}"))
            })?;
        }
        // A web has one place for life. If Ion moved any, placement finds room for each by itself.
        if output.edits.is_empty() {
            for (operand, allocation) in self.input.operands.iter().zip(&output.allocs) {
                let chain = &mut self.chains[self.input.chains[operand.vreg().vreg()] as usize];
                chain.tuple =
                    allocation.as_reg().map(|reg| chain.pool * TUPLES as u32 + reg.hw_enc() as u32);
            }
        }
        Ok(())
    }

    /// Writes the function that regalloc2 sees for one run.
    fn describe(&mut self, run: usize) {
        let input = &mut self.input;
        input.operands.clear();
        input.chains.clear();
        input.inst_starts.clear();
        input.inst_starts.push(0);
        let mut defining = false;
        for &event in &self.events {
            let (Event::Start(index) | Event::End(index, _)) = event;
            let chain = &mut self.chains[index as usize];
            let Some((_, class)) =
                self.pools[chain.pool as usize].run.filter(|(number, _)| *number == run)
            else {
                continue;
            };
            match event {
                Event::Start(_) => {
                    chain.vreg = input.chains.len() as u32;
                    input.chains.push(index);
                    input.operands.push(Operand::reg_def(VReg::new(chain.vreg as usize, class)));
                    defining = true;
                }
                Event::End(_, end) if end == chain.end => {
                    if std::mem::take(&mut defining) {
                        input.inst_starts.push(input.operands.len() as u32);
                    }
                    input.operands.push(Operand::reg_use(VReg::new(chain.vreg as usize, class)));
                }
                Event::End(..) => {}
            }
        }
        input.inst_starts.push(input.operands.len() as u32);
    }
}

/// One run's input: a single block, whose last instruction returns.
#[derive(Default)]
struct Input {
    operands: Vec<Operand>,
    /// Where each instruction's operands start, and then where the last one's end.
    inst_starts: Vec<u32>,
    /// The chain of each virtual register.
    chains: Vec<u32>,
}

impl regalloc2::Function for Input {
    fn num_insts(&self) -> usize {
        self.inst_starts.len() - 1
    }

    fn num_blocks(&self) -> usize {
        1
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    fn block_insns(&self, _: Block) -> InstRange {
        InstRange::new(Inst::new(0), Inst::new(self.num_insts()))
    }

    fn block_succs(&self, _: Block) -> &[Block] {
        &[]
    }

    fn block_preds(&self, _: Block) -> &[Block] {
        &[]
    }

    fn block_params(&self, _: Block) -> &[VReg] {
        &[]
    }

    fn is_ret(&self, inst: Inst) -> bool {
        inst.index() + 1 == self.num_insts()
    }

    fn is_branch(&self, _: Inst) -> bool {
        false
    }

    fn branch_blockparams(&self, _: Block, _: Inst, _: usize) -> &[VReg] {
        &[]
    }

    #[inline]
    fn inst_operands(&self, inst: Inst) -> &[Operand] {
        &self.operands
            [self.inst_starts[inst.index()] as usize..self.inst_starts[inst.index() + 1] as usize]
    }

    fn inst_clobbers(&self, _: Inst) -> PRegSet {
        PRegSet::empty()
    }

    fn num_vregs(&self) -> usize {
        self.chains.len()
    }

    fn spillslot_size(&self, _: RegClass) -> usize {
        1
    }
}
