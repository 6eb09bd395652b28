//! Compiles and runs a case, and compares what happens with what must.

use std::panic::{AssertUnwindSafe, catch_unwind};

use wavelift::{Compiled, Compiler, Module};
use wavelift_emu::{self as emu, CodeObject, Device, FaultKind, Launch, LaunchError};

use crate::build::build;
use crate::case::{Buffer, Case, KERNEL, STACK};
use crate::generate::generate;
use crate::interpret::{Expected, Invalid, interpret};
use crate::random::Random;

/// The wave instructions after which a launch counts as endless.
const BUDGET: u64 = 5_000_000;

/// What is wrong with a case.
#[derive(Clone, Debug)]
pub struct Failure {
    /// The stage that failed and the gist of how, without what differs from case to case.
    pub kind: String,
    /// The whole message.
    pub message: String,
}

impl Failure {
    fn new(stage: &str, gist: &str, message: impl ToString) -> Self {
        let line = gist.lines().next().unwrap_or_default();
        let words = line.split_whitespace().filter(|word| !word.contains(char::is_numeric));
        let words: Vec<_> = [stage].into_iter().chain(words).take(10).collect();
        Self { kind: words.join(" "), message: message.to_string() }
    }

    fn saying(stage: &str, message: impl ToString) -> Self {
        Self::new(stage, &message.to_string(), message)
    }
}

/// What the programs so far have amounted to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    /// The programs that were compiled and judged.
    pub programs: u64,
    /// Those among them that must trap.
    pub trapping: u64,
    /// The programs that were drawn again, since they have no one right result or run for too long.
    pub discarded: u64,
    /// The CLIF instructions compiled.
    pub compiled: u64,
    /// The wave instructions emulated.
    pub emulated: u64,
}

/// Judges cases, with one compiler for them all, as a JIT has.
#[derive(Default)]
pub struct Judge {
    compiler: Compiler,
    /// What has been judged.
    pub totals: Totals,
}

impl Judge {
    /// Judges the case that a seed stands for, and gives it back if it fails.
    pub fn try_seed(&mut self, seed: u64) -> Option<(Case, Failure)> {
        let mut random = Random(Random(seed).bits());
        loop {
            let case = generate(&mut random);
            match self.judge(&case) {
                Ok(failure) => return failure.map(|failure| (case, failure)),
                Err(Invalid(why)) => log::debug!("seed {seed} is drawn again: {why}"),
            }
            self.totals.discarded += 1;
        }
    }

    pub(crate) fn judge(&mut self, case: &Case) -> Result<Option<Failure>, Invalid> {
        let (module, expected) = case.prepare()?;
        self.totals.programs += 1;
        self.totals.trapping += u64::from(matches!(expected, Expected::Trap(_)));
        self.totals.compiled += module.instruction_count() as u64;
        let outcome = catch_unwind(AssertUnwindSafe(|| self.compare(case, &module, &expected)));
        let outcome =
            outcome.unwrap_or_else(|_| Err(Failure::saying("panic", "outside the compiler")));
        Ok(outcome.err())
    }

    fn compare(
        &mut self,
        case: &Case,
        module: &Module,
        expected: &Expected,
    ) -> Result<(), Failure> {
        let compiled = self.compiler.compile(module, case.target, &case.options);
        let compiled =
            compiled.map_err(|error| Failure::new("compile:", error.message(), &error))?;
        let object =
            CodeObject::parse(compiled.bytes()).map_err(|error| Failure::saying("load:", error))?;
        if let Some(finding) = emu::check(&object).first() {
            return Err(Failure::new("check:", &format!("{:?}", finding.problem), finding));
        }
        match (self.launch(case, object), expected) {
            (Ok(found), Expected::Buffers(wanted)) => compare_buffers(case, &found, wanted),
            (Ok(_), Expected::Trap(codes)) => Err(Failure::new(
                "missed trap",
                "",
                format!("it finishes without trap {}", codes[0]),
            )),
            (Err(error), _) => compare_fault(&error, expected, module, &compiled),
        }
    }

    fn launch(&mut self, case: &Case, object: CodeObject) -> Result<Vec<Vec<u8>>, LaunchError> {
        let mut device = Device::new();
        let mut module = device.load(object)?;
        let (mut arguments, mut buffers) = (Vec::new(), Vec::new());
        for bytes in case.buffers() {
            let address = device.upload(&bytes)?;
            arguments.extend(address.to_le_bytes());
            buffers.push((address, bytes.len()));
        }
        for (_, bytes) in &case.scalars {
            arguments.resize(arguments.len().next_multiple_of(bytes.len()), 0);
            arguments.extend(bytes);
        }
        let launch = Launch {
            stack: STACK,
            ..Launch::new(KERNEL, [case.grid, 1, 1], [case.block, 1, 1], &arguments)
        };
        let options = emu::Options { budget: BUDGET, ..emu::Options::default() };
        self.totals.emulated += device.launch(&mut module, &launch, options)?.executed;
        buffers.iter().map(|&(address, size)| Ok(device.read(address, size)?.to_vec())).collect()
    }
}

impl Case {
    /// The module, and how its launch must end.
    pub(crate) fn prepare(&self) -> Result<(Module, Expected), Invalid> {
        let module = build(self).expect("every program can be built");
        let expected = interpret(self, &module)?;
        Ok((module, expected))
    }
}

fn compare_buffers(case: &Case, found: &[Vec<u8>], wanted: &[Vec<u8>]) -> Result<(), Failure> {
    for (buffer, (found, wanted)) in Buffer::ALL.into_iter().zip(found.iter().zip(wanted)) {
        let words = found.as_chunks().0.iter().zip(wanted.as_chunks().0);
        if let Some((index, (&found, &wanted))) =
            words.enumerate().find(|(_, (found, wanted))| found != wanted)
        {
            let share = case.share(buffer).unwrap_or(usize::MAX);
            let message = format!(
                "the word of `{}` at byte {} of work-item {} is {:#x}, not {:#x}",
                buffer.name(),
                index * 4 % share,
                index * 4 / share,
                u32::from_le_bytes(found),
                u32::from_le_bytes(wanted),
            );
            return Err(Failure::new("wrong result", "", message));
        }
    }
    Ok(())
}

fn compare_fault(
    error: &LaunchError,
    expected: &Expected,
    module: &Module,
    compiled: &Compiled,
) -> Result<(), Failure> {
    let LaunchError::Fault(fault) = error else {
        return Err(Failure::saying("launch:", error));
    };
    let code = compiled.site(module, fault.pc).and_then(|site| site.trap);
    match (&fault.kind, code, expected) {
        (FaultKind::Trap { .. }, Some(code), Expected::Trap(codes)) if codes.contains(&code) => {
            Ok(())
        }
        _ => Err(Failure::new("run:", &fault.kind.to_string(), fault)),
    }
}
