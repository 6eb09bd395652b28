//! Register allocation: from a [`Function`] over virtual registers to [`Code`].
//!
//! regalloc2 has three classes of at most 63 registers, and no tuples. So the work is divided:
//!
//! 1. `liveness` finds live ranges, of scalars on the wave's graph and of vectors on the lanes'.
//! 2. `webs` coalesces copies, ties and edges into tuples.
//! 3. `pools` has regalloc2 allocate those from pools of one file and width.
//! 4. `placement` lays the pools' tuples over the physical registers.
//! 5. If they do not fit, `spill` rewrites the function and it all starts again.
//! 6. `rewrite` writes the instructions, with the moves, calls and frames that they need.
//! 7. `check` replays the result.

mod assign;
mod budget;
mod check;
mod copy;
mod edges;
mod entry;
mod file_set;
mod frame;
mod layout;
mod liveness;
mod pairing;
mod place;
mod placement;
mod pools;
mod rewrite;
mod rules;
mod shorten;
mod spill;
mod timeline;
mod trace;
mod vcc;
mod webs;
mod writer;
mod zeros;

use wavelift_isa::{self as isa, Reg, Target};
use wavelift_mir::{Bank, Code, Function, Operand, Placed, SourceLoc, Usage};

use assign::{Assignment, Request};
use budget::Budget;
use entry::KernelEntry;
use frame::Frame;
use place::File;

/// What the caller may choose.
///
/// A budget is kept by spilling. It gives way only where a single instruction, the kernel's inputs
/// or the calling convention need more.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The most SGPRs to use, not counting VCC and the other special registers.
    pub max_sgprs: Option<u32>,
    /// The most VGPRs to use.
    pub max_vgprs: Option<u32>,
    /// The most AGPRs to use.
    pub max_agprs: Option<u32>,
    /// The registers that the function's callees and all of theirs use, if they have been compiled.
    /// Values may then stay in the higher ones across calls. Otherwise only the convention counts.
    pub callees: Option<Usage>,
    /// Runs the checkers, which debug builds always do.
    pub check: bool,
}

/// Why a function's registers could not be allocated.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The registers that a workgroup's size leaves each wave are too few, even with spilling.
    #[error("it needs more {0} than its workgroup size allows; try a smaller max_workgroup_size")]
    OutOfRegisters(&'static str),
    /// The frame is larger than a work-item's scratch memory can be.
    #[error("its stack frame takes {bytes} bytes, and the limit is {limit}")]
    FrameTooLarge {
        /// The frame's size, spills included.
        bytes: u64,
        /// The target's limit.
        limit: u32,
    },
    /// A fault of the compiler's own.
    #[error("internal error in register allocation: {0}")]
    Internal(String),
}

/// The allocator's memory, which is reused from one function to the next. It stays on the thread
/// that made it, as regalloc2's does.
#[derive(Default)]
pub struct Context {
    rules: rules::Rules,
    spills: spill::Spills,
    spiller: spill::Spiller,
    assignment: Assignment,
    copy: copy::ParallelCopy,
    layout: layout::Layout,
    trace: trace::Trace,
    insts: Vec<Placed>,
}

impl Context {
    /// Allocates the registers of `func`, which spilling may change, and replaces the contents of
    /// `code` with the result.
    pub fn allocate(
        &mut self,
        target: &Target,
        func: &mut Function,
        options: &Options,
        code: &mut Code,
    ) -> Result<(), Error> {
        let check = options.check || cfg!(debug_assertions);
        self.rules.select(*target);
        zeros::share(func, &mut self.rules, *target);
        let budget = Budget::new(*target, func, options);
        self.assign(*target, func, budget, check)?;
        self.trace.reset(check);
        self.write(*target, func, code)?;
        if check {
            check::check(*target, func, options.callees, &self.trace).map_err(Error::Internal)?;
        }
        Ok(())
    }

    /// Finds a place for every virtual register, spilling until there is one.
    fn assign(
        &mut self,
        target: Target,
        func: &mut Function,
        mut budget: Budget,
        check: bool,
    ) -> Result<(), Error> {
        let Self { rules, spills, spiller, assignment, .. } = self;

        if budget.keeps_accumulators_in_vgprs() {
            for class in func.classes.values_mut().filter(|class| class.bank == Bank::Accumulator) {
                class.bank = Bank::Vector;
            }
        }
        spills.reset(func);
        let mut has_spilled = false;
        loop {
            let request = Request { target, budget: &budget, spills, check };
            let Some(shortage) = assignment.attempt(func, rules, request)? else {
                break;
            };
            log::trace!("short of {:?}s, with {}", shortage.file, shortage.room.available.len());
            if shortage.file == File::Lanes {
                budget.pages_scalars = true;
                continue;
            }
            if !std::mem::replace(&mut has_spilled, true) {
                spiller.begin(func, spills, rules, target);
            }
            if !spiller.is_exhausted(shortage.file) {
                spiller.spill_more(func, spills, &assignment.places, &shortage, rules, target);
            } else if !budget.relax(shortage.file) {
                return Err(Error::OutOfRegisters(
                    ["SGPRs", "VGPRs", "AGPRs"][shortage.file as usize],
                ));
            }
        }
        Ok(())
    }

    fn write(&mut self, target: Target, func: &Function, code: &mut Code) -> Result<(), Error> {
        let Assignment { places, reserved, .. } = &mut self.assignment;
        let frame = Frame::new(target, func, reserved)?;
        let entry = KernelEntry::new(target, func, frame::has_own_scratch(func) || frame.bytes > 0);
        let mut tops = reserved.used.map(file_set::FileSet::top);
        for (file, set) in [(File::Sgpr, entry.layout.sgprs), (File::Vgpr, entry.layout.vgprs)] {
            tops[file as usize] = tops[file as usize].max(set);
        }
        self.insts.clear();
        let (insts, trace) = (&mut self.insts, &mut self.trace);
        let out = writer::Writer {
            target,
            insts,
            trace,
            reserved,
            frame,
            loc: SourceLoc::NONE,
            scc_is_live: true,
            temporaries: reserved.scalar_temporaries,
            tops,
            stored: [0; 2],
        };
        let (rules, copy, layout) = (&mut self.rules, &mut self.copy, &mut self.layout);
        let mut rewriter = rewrite::Rewriter {
            func,
            places,
            entry: &entry,
            rules,
            copy,
            layout,
            out,
            halt: None,
            lane_block: 0,
        };
        rewriter.run()?;
        let writer::Writer {
            tops: [sgprs, vgprs, agprs], stored: [sgpr_spills, vgpr_spills], ..
        } = rewriter.out;
        self.layout.finish(&mut self.insts, code);
        code.usage = Usage {
            sgprs,
            vgprs,
            agprs,
            vcc: reserved.uses_vcc,
            flat_scratch: entry.layout.flat_scratch_init.is_some(),
            frame_bytes: frame.bytes,
            dynamic_stack: func.has_alloca,
            makes_calls: !func.calls.is_empty(),
            sgpr_spills,
            vgpr_spills,
        };
        code.far_branch_temporary = Some(Reg::sgpr(reserved.scalar_temporaries, 2));
        code.descriptor = entry.descriptor;
        Ok(())
    }
}

/// The width of a source of a pseudo-instruction.
#[inline]
fn operand_dwords(operand: Operand) -> u8 {
    match operand {
        Operand::Virtual { dwords, .. } => dwords,
        Operand::Fixed(reg) => reg.dwords,
        _ => 1,
    }
}

/// Each dword of `operands`, as an operand and an offset into it.
#[inline]
fn dwords_of(operands: &[Operand]) -> impl Iterator<Item = (Operand, u8)> {
    operands
        .iter()
        .flat_map(|&operand| (0..operand_dwords(operand)).map(move |dword| (operand, dword)))
}

/// The bits of a one-dword constant.
fn constant_bits(operand: Operand, target: Target) -> Option<u32> {
    match operand {
        Operand::Literal(bits) => Some(bits),
        Operand::Inline(code) => {
            isa::Operand::Inline(code).value(isa::Type::B32, target).map(|bits| bits as u32)
        }
        _ => None,
    }
}
