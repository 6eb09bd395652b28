//! The passes that take one function from CLIF to bytes.

use std::cell::Cell;
use std::fmt::Display;

use cranelift_entity::SecondaryMap;
use wavelift_emit::{self as emit, MAX_BRANCH_RANGE, MIN_BRANCH_RANGE, MachineCode};
use wavelift_lower::{self as lower, Analysis};
use wavelift_mir::{self as mir, Symbol, Usage};
use wavelift_opt as opt;
use wavelift_regalloc as regalloc;
use wavelift_ssa as ssa;

use crate::passes::Stopwatch;
use crate::{Dump, Error, ErrorKind, Module, Options, Pass};

/// A function to compile.
pub(crate) struct Job<'a> {
    pub module: &'a Module,
    pub analysis: &'a Analysis<'a>,
    pub options: &'a Options,
    pub symbol: Symbol,
    /// The [`Output::clobbers`] of the functions that are compiled already.
    pub clobbers: &'a SecondaryMap<Symbol, Option<Usage>>,
}

/// A compiled function.
pub(crate) struct Output {
    pub symbol: Symbol,
    pub code: MachineCode,
    /// The registers that it and its callees use, if those are all known.
    pub clobbers: Option<Usage>,
    /// Its instructions, if the module is to become text.
    pub listing: Option<mir::Code>,
}

/// One thread's passes and the function that they work on. All keep their memory for the next.
#[derive(Default)]
pub(crate) struct Pipeline {
    ssa: ssa::Function,
    mir: mir::Function,
    code: mir::Code,
    translator: lower::TranslateContext,
    optimizer: ssa::Optimizer,
    selector: lower::Selector,
    scheduler: opt::Scheduler,
    packer: opt::Packer,
    waits: emit::Waits,
    hazards: emit::Hazards,
    hints: emit::Hints,
    far_branches: emit::FarBranches,
    encoder: emit::Encoder,
    pub stopwatch: Stopwatch,
    pub dumps: Vec<(Symbol, Dump)>,
}

impl Pipeline {
    pub fn compile(&mut self, job: &Job) -> Result<Output, Error> {
        let Job { module, analysis, options, symbol, .. } = *job;
        let target = analysis.target();
        let range =
            options.branch_range.unwrap_or(u32::MAX).clamp(MIN_BRANCH_RANGE, MAX_BRANCH_RANGE);
        self.stopwatch.start(options.time_passes);

        lower::translate(analysis, symbol, &mut self.translator, &mut self.ssa)
            .map_err(|error| module.lowering_error(error))?;
        self.after(job, Pass::Translate)?;
        self.optimizer
            .run(&target, &mut self.ssa, options.opt_level)
            .map_err(|error| job.too_large(error))?;
        self.after(job, Pass::Optimize)?;
        self.selector
            .select(target, &mut self.ssa, &mut self.mir)
            .map_err(|error| job.refusal(error))?;
        self.after(job, Pass::Select)?;
        if options.optimizes() {
            self.scheduler.run(target, &mut self.mir);
            self.after(job, Pass::Schedule)?;
        }
        self.allocate(job)?;
        self.after(job, Pass::Allocate)?;
        if options.optimizes() {
            opt::simplify_exec_writes(target, &mut self.code);
            self.packer.run(target, &mut self.code);
            self.after(job, Pass::Pack)?;
        }
        self.far_branches.save(&self.code, range);
        let code = loop {
            self.waits.run(target, &mut self.code, self.mir.is_kernel, self.mir.uses_flat);
            self.after(job, Pass::Waits)?;
            self.hazards.run(target, &mut self.code, self.mir.is_kernel);
            self.after(job, Pass::Hazards)?;
            if options.optimizes() {
                self.hints.run(target, &mut self.code);
                self.after(job, Pass::Hints)?;
            }
            if self.mir.indexes_registers {
                self.code.narrow_indexed_operands();
            }
            match self
                .encoder
                .encode(target, &mut self.code, range)
                .map_err(|error| job.bug(error))?
            {
                Some(code) => break code,
                None => self
                    .far_branches
                    .widen(target, &mut self.code, &self.encoder, range)
                    .map_err(|error| job.bug(error))?,
            }
        };
        self.after(job, Pass::Encode)?;

        log::debug!("%{}: {} bytes, {:?}", job.name(), code.bytes.len(), code.usage);
        let clobbers = job.callees(&self.mir).map(|mut clobbers| {
            clobbers.widen(&code.usage);
            clobbers
        });
        Ok(Output {
            clobbers,
            symbol,
            code,
            listing: options.format.is_text().then(|| self.code.clone()),
        })
    }

    fn allocate(&mut self, job: &Job) -> Result<(), Error> {
        thread_local! {
            /// regalloc2's memory cannot move between threads, and a pipeline can.
            static ALLOCATOR: Cell<Option<Box<regalloc::Context>>> = const { Cell::new(None) };
        }
        let Options { max_sgprs, max_vgprs, max_agprs, self_check, .. } = *job.options;
        let options = regalloc::Options {
            max_sgprs,
            max_vgprs,
            max_agprs,
            check: self_check,
            callees: job.callees(&self.mir),
        };
        let mut allocator = ALLOCATOR.take().unwrap_or_default();
        allocator
            .allocate(&job.analysis.target(), &mut self.mir, &options, &mut self.code)
            .map_err(|error| match error {
                regalloc::Error::Internal(cause) => {
                    job.bug(format_args!("in register allocation: {cause}"))
                }
                _ => job.too_large(error),
            })?;
        ALLOCATOR.set(Some(allocator));
        Ok(())
    }

    /// Drops every pass's memory.
    pub fn reset(&mut self) {
        *self = Self { dumps: std::mem::take(&mut self.dumps), ..Self::default() };
    }

    /// Times, dumps and checks the pass that has just run.
    fn after(&mut self, job: &Job, pass: Pass) -> Result<(), Error> {
        self.stopwatch.lap(pass);
        let (target, options) = (job.analysis.target(), job.options);
        let dumped = options.dump_after.contains(&pass);
        if !(dumped || options.self_check || log::log_enabled!(log::Level::Trace)) {
            return Ok(());
        }
        let text = || match pass {
            Pass::Translate | Pass::Optimize => self.ssa.to_string(),
            Pass::Select | Pass::Schedule => self.mir.display(target).to_string(),
            _ => self.code.display(target).to_string(),
        };
        log::trace!("%{} after {}\n{}", job.name(), pass.name(), text());
        if dumped {
            let dump = Dump { function: job.name().to_owned(), pass, text: text() };
            self.dumps.push((job.symbol, dump));
        }
        let broken = |error: &dyn Display| job.bug(format_args!("after {}: {error}", pass.name()));
        match pass {
            _ if !options.self_check => {}
            Pass::Translate | Pass::Optimize => {
                ssa::validate(&self.ssa).map_err(|error| broken(&error))?
            }
            Pass::Select | Pass::Schedule => {
                mir::validate(target, &self.mir).map_err(|error| broken(&error))?
            }
            _ => {}
        }
        self.stopwatch.start(options.time_passes);
        Ok(())
    }
}

impl Job<'_> {
    fn name(&self) -> &str {
        self.module.name_of(self.symbol)
    }

    /// The registers that all of a function's callees use, if they are compiled already.
    fn callees(&self, function: &mir::Function) -> Option<Usage> {
        let mut all = Usage::default();
        for call in &function.calls {
            all.widen(&self.clobbers[call.callee?]?);
        }
        Some(all)
    }

    fn refusal(&self, error: lower::SelectError) -> Error {
        self.module.lowering_error(self.module.program.error_at(
            self.symbol,
            error.loc,
            error.cause,
        ))
    }

    fn too_large(&self, error: impl Display) -> Error {
        self.module.error_in(ErrorKind::Limit, self.symbol, error.to_string())
    }

    pub fn bug(&self, error: impl Display) -> Error {
        self.module.error_in(ErrorKind::Internal, self.symbol, error.to_string())
    }
}
