//! Compiles a whole module.

use cranelift_codegen::settings::{self, Flags};
use cranelift_entity::SecondaryMap;
use wavelift_lower::{Analysis, AnalysisOptions};

use crate::error::catch_panic;
use crate::passes::Stopwatch;
use crate::pipeline::{Job, Output, Pipeline};
use crate::verify::verify;
use crate::{
    Compiled, Dump, Error, ErrorKind, Format, Module, Options, Pass, PassTimes, Target, link,
    parallel,
};

/// The least work, in CLIF instructions, that pays for starting a thread.
const INSTRUCTIONS_PER_THREAD: usize = 500;

/// How many levels of the call graph are compiled one after another. Each waits for the last.
const ROUNDS: u32 = 4;

/// Compiles modules, for any target.
///
/// It keeps its working memory, so a compiler that is used again is faster than a new one. It
/// keeps nothing else: the output depends only on the arguments of [`compile`](Self::compile).
pub struct Compiler {
    pipelines: Vec<Pipeline>,
    verifier_flags: Flags,
    stopwatch: Stopwatch,
}

impl Default for Compiler {
    fn default() -> Self {
        Self::new()
    }
}

impl Compiler {
    /// A compiler that has no memory yet.
    pub fn new() -> Self {
        Self {
            pipelines: Vec::new(),
            verifier_flags: Flags::new(settings::builder()),
            stopwatch: Stopwatch::default(),
        }
    }

    /// Compiles the module's kernels and all that they reach.
    pub fn compile(
        &mut self,
        module: &Module,
        target: Target,
        options: &Options,
    ) -> Result<Compiled, Error> {
        self.stopwatch = Stopwatch::default();
        for pipeline in &mut self.pipelines {
            pipeline.stopwatch = Stopwatch::default();
            pipeline.dumps.clear();
        }
        let outcome = catch_panic(|| self.compile_module(module, target, options));
        outcome.unwrap_or_else(|panic| Err(module.error(ErrorKind::Internal, panic)))
    }

    /// The text that [`Options::dump_after`] asked the last compilation for, even if it failed.
    pub fn dumps(&self) -> impl Iterator<Item = &Dump> {
        let mut dumps: Vec<_> =
            self.pipelines.iter().flat_map(|pipeline| &pipeline.dumps).collect();
        dumps.sort_by_key(|(symbol, _)| *symbol);
        dumps.into_iter().map(|(_, dump)| dump)
    }

    /// Where the last compilation's time went, if [`Options::time_passes`] was set.
    pub fn pass_times(&self) -> PassTimes {
        let mut times = self.stopwatch.times;
        self.pipelines.iter().for_each(|pipeline| times += pipeline.stopwatch.times);
        times
    }

    fn compile_module(
        &mut self,
        module: &Module,
        target: Target,
        options: &Options,
    ) -> Result<Compiled, Error> {
        let functions: Vec<_> = module.program.functions().collect();
        if !functions
            .iter()
            .any(|(_, function)| options.exports() || function.attributes.kernel.is_some())
        {
            return Err(module.error(
                ErrorKind::Invalid,
                "there is no kernel; put `; amdgpu: kernel` inside a function",
            ));
        }
        let threads = options
            .threads
            .min(functions.len())
            .min(module.instruction_count() / INSTRUCTIONS_PER_THREAD)
            .max(1);
        if self.pipelines.len() < threads {
            self.pipelines.resize_with(threads, Pipeline::default);
        }
        let pipelines = &mut self.pipelines[..threads];

        parallel::try_map(pipelines, functions.len(), |pipeline, index| {
            pipeline.stopwatch.start(options.time_passes);
            verify(module, functions[index], &self.verifier_flags)
                .inspect(|()| pipeline.stopwatch.lap(Pass::Verify))
        })?;

        self.stopwatch.start(options.time_passes);
        let analysis = &analyze(module, target, options)?;
        self.stopwatch.lap(Pass::Analyze);

        let outputs = compile_functions(pipelines, module, analysis, options)?;

        self.stopwatch.start(options.time_passes);
        let compiled = link::link(module, analysis, options, outputs)?;
        self.stopwatch.lap(Pass::Link);
        Ok(compiled)
    }
}

/// Compiles the analysis's functions, and gives them in its order.
///
/// Callees go before their callers, which can then keep values in the registers that they leave.
fn compile_functions(
    pipelines: &mut [Pipeline],
    module: &Module,
    analysis: &Analysis,
    options: &Options,
) -> Result<Vec<Output>, Error> {
    let heights = if analysis.functions().len() > 1 { analysis.call_heights() } else { vec![0] };
    let mut order: Vec<_> = heights
        .into_iter()
        .map(|height| height.min(ROUNDS - 1))
        .zip(analysis.functions().enumerate())
        .collect();
    order.sort_unstable();
    let mut clobbers = SecondaryMap::new();
    let mut outputs = Vec::with_capacity(order.len());
    for round in order.chunk_by(|(a, _), (b, _)| a == b) {
        let workers = pipelines.len().min(round.len());
        let compiled =
            parallel::try_map(&mut pipelines[..workers], round.len(), |pipeline, index| {
                let (_, (place, symbol)) = round[index];
                let job = Job { module, analysis, options, symbol, clobbers: &clobbers };
                let outcome = catch_panic(|| pipeline.compile(&job))
                    .unwrap_or_else(|panic| Err(job.bug(panic)));
                // A pass that stopped half way may not have left its memory fit for the next function.
                outcome.map(|output| (place, output)).inspect_err(|_| pipeline.reset())
            })?;
        compiled.iter().for_each(|(_, output)| clobbers[output.symbol] = output.clobbers);
        outputs.extend(compiled);
    }
    outputs.sort_unstable_by_key(|&(place, _)| place);
    Ok(outputs.into_iter().map(|(_, output)| output).collect())
}

fn analyze<'m>(
    module: &'m Module,
    target: Target,
    options: &Options,
) -> Result<Analysis<'m>, Error> {
    let choices =
        AnalysisOptions { inline: options.optimizes(), export_device_functions: options.exports() };
    let analysis = Analysis::new(&module.program, target, choices)
        .map_err(|error| module.lowering_error(error))?;
    match analysis.imports().first() {
        Some(import) if options.format == Format::Loadable => {
            let cause = format!(
                "%{} is not defined; only a relocatable object can import it",
                module.name_of(import.symbol)
            );
            Err(module.lowering_error(module.program.error_at(import.user, import.loc, cause)))
        }
        _ => Ok(analysis),
    }
}
