//! `wavelift run`.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;
use wavelift::runtime::emulator::{self, CodeObject, Statistics};
use wavelift::runtime::{self, Choice, Device, LaunchFile, Outcome, Replay, RunError, Scalar};
use wavelift::{Compiled, Compiler, Module, Target};

use crate::options::{Codegen, Mode};
use crate::{Failure, files};

/// The processor that the emulator stands in for unless `--mcpu` names another.
const DEFAULT_PROCESSOR: &str = "gfx1100";

#[derive(Args)]
pub struct Arguments {
    /// A CLIF file, or a code object or offload bundle from any compiler; - is standard input
    input: PathBuf,
    /// The launch file
    #[arg(long, value_name = "L.json")]
    launch: PathBuf,
    /// The processor or target ID [default: a code object's own, the GPU's, or gfx1100]
    #[arg(long, value_name = "CPU", value_parser = crate::options::processor)]
    mcpu: Option<Target>,
    #[command(flatten)]
    mode: Mode,
    #[command(flatten)]
    codegen: Codegen,
    /// Where to run: auto, emulator, hip, or hip:N for another GPU [default: $WAVELIFT_DEVICE, or auto]
    #[arg(long, value_name = "DEVICE")]
    device: Option<Choice>,
    /// Write each buffer into this folder afterwards, under its file name
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print a buffer afterwards, or its first COUNT elements, as in y.bin:f32:8
    #[arg(long, value_name = "BUFFER:TYPE[:COUNT]", value_parser = Print::parse)]
    print: Vec<Print>,
    /// Write the instructions executed and the modelled cycles to this JSON file
    #[arg(long, value_name = "S.json")]
    stats: Option<PathBuf>,
    /// Print each wave instruction on standard error as it runs
    #[arg(long)]
    trace: bool,
    /// Print the wave instructions executed for each CLIF line, or each address of a code object
    #[arg(long)]
    profile: bool,
    /// Chooses the emulator's junk, order of waves and approximate results [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Stop a launch after this many wave instructions
    #[arg(long, value_name = "N")]
    budget: Option<u64>,
}

impl Arguments {
    /// The GPU to run on, and whether the emulator may take code that does not suit it.
    fn gpu(&self) -> Result<(Option<Device>, bool), Failure> {
        let given = [
            ("--stats", self.stats.is_some()),
            ("--trace", self.trace),
            ("--profile", self.profile),
            ("--seed", self.seed.is_some()),
            ("--budget", self.budget.is_some()),
        ];
        let choice = self.device.map_or_else(Choice::from_environment, Ok)?;
        let device = match (given.into_iter().find(|&(_, given)| given), choice) {
            (Some((option, _)), Choice::Hip(_)) => {
                return Err(Failure::Usage(format!("{option} needs the emulator, and not a GPU")));
            }
            (Some(_), _) => None,
            (None, _) => Some(choice.open()?).filter(|device| !device.is_emulator()),
        };
        Ok((device, choice == Choice::Auto))
    }
}

/// A code object, and what it was compiled from if the input is CLIF.
struct Code {
    bytes: Vec<u8>,
    object: CodeObject,
    source: Option<(Module, Compiled)>,
}

#[derive(Clone)]
struct Print {
    buffer: String,
    ty: Scalar,
    count: usize,
}

impl Print {
    fn parse(text: &str) -> Result<Self, String> {
        let counted =
            text.rsplit_once(':').and_then(|(rest, count)| Some((rest, count.parse().ok()?)));
        let (rest, count) = counted.unwrap_or((text, usize::MAX));
        let (buffer, ty) =
            rest.rsplit_once(':').ok_or("expected a buffer and a type, as in y.bin:f32")?;
        Ok(Self { buffer: buffer.to_owned(), ty: ty.parse()?, count })
    }

    fn index(&self, replay: &Replay) -> Result<usize, Failure> {
        let found = replay.buffers.iter().position(|buffer| buffer.name == self.buffer);
        found.ok_or_else(|| {
            Failure::Usage(format!("the launch file has no buffer `{}` to print", self.buffer))
        })
    }
}

pub fn main(arguments: &Arguments) -> Result<(), Failure> {
    let (gpu, may_emulate) = arguments.gpu()?;
    let Code { bytes, object, source } = load(arguments, gpu.as_ref())?;
    let program = gpu
        .filter(|gpu| !may_emulate || gpu.runs(object.target))
        .map(|gpu| gpu.load(&bytes).map_err(|error| files::about(&arguments.input, error)))
        .transpose()?;
    let replay = LaunchFile::read(&arguments.launch)?.replay;
    let printed =
        arguments.print.iter().map(|print| print.index(&replay)).collect::<Result<Vec<_>, _>>()?;
    let outputs = arguments
        .out
        .as_deref()
        .map(|folder| output_paths(arguments, &replay, folder))
        .transpose()?;
    let outcome = if let Some(program) = &program {
        eprintln!("note: running on {}", program.device());
        replay.run_on(program)
    } else {
        eprintln!("note: running on the {} emulator, not on a GPU", object.target);
        emulate(arguments, &replay, object.clone())
    };
    let outcome = outcome.map_err(|error| match (error.fault(), &source) {
        (Some(fault), Some((module, compiled))) => {
            Failure::Input(runtime::describe_fault(fault, module, compiled))
        }
        (Some(_), None) => files::about(&arguments.input, error),
        (None, _) => files::about(&arguments.launch, error),
    })?;

    if let (Some(folder), Some(paths)) = (&arguments.out, outputs) {
        fs::create_dir_all(folder).map_err(|error| files::about(folder, error))?;
        paths
            .iter()
            .zip(&outcome.buffers)
            .try_for_each(|(path, bytes)| files::write(path, bytes))?;
    }
    if let Some(path) = &arguments.stats {
        let total =
            |figure: fn(&Statistics) -> u64| outcome.statistics.iter().map(figure).sum::<u64>();
        let mut stats = json!({"executed": total(|s| s.executed), "issued": total(|s| s.issued), "waves": total(|s| s.waves)});
        if let Some(cycles) =
            outcome.statistics.iter().map(|launch| launch.cycles).sum::<Option<u64>>()
        {
            stats["cycles"] = cycles.into();
        }
        files::write(path, format!("{stats}\n").as_bytes())?;
    }
    let mut out = BufWriter::new(io::stdout().lock());
    for (print, index) in arguments.print.iter().zip(printed) {
        let elements = outcome.buffers[index].chunks_exact(print.ty.size()).take(print.count);
        writeln!(
            out,
            "{}: {}",
            print.buffer,
            elements.map(|bytes| print.ty.format(bytes)).collect::<Vec<_>>().join(" ")
        )?;
    }
    if arguments.profile {
        write_profile(&mut out, &outcome, &object, source.as_ref())?;
    }
    Ok(out.flush()?)
}

/// The code to run: the GPU's, if the input and the options leave a choice.
fn load(arguments: &Arguments, gpu: Option<&Device>) -> Result<Code, Failure> {
    let path = &arguments.input;
    let bytes = files::read(path)?;
    let is_binary = bytes.starts_with(b"\x7fELF")
        || wavelift::is_bundle(&bytes)
        || path.extension().is_some_and(|ending| ending == "hsaco");
    if !is_binary {
        let target = arguments.mode.apply(
            arguments
                .mcpu
                .or(gpu.map(Device::target))
                .map_or_else(|| DEFAULT_PROCESSOR.parse(), Ok)?,
        )?;
        let module = files::parse_module(path, &bytes)?;
        let compiled = Compiler::new().compile(&module, target, &arguments.codegen.options())?;
        return Ok(Code {
            bytes: compiled.bytes().to_vec(),
            object: files::parse_code_object(path, compiled.bytes())?,
            source: Some((module, compiled)),
        });
    }
    let (mut allowed, mut held) = (Vec::new(), Vec::new());
    for bytes in wavelift::unbundle(&bytes).map_err(|error| files::about(path, error))? {
        let object = files::parse_code_object(path, bytes)?;
        let target = object.target;
        let runs_there =
            arguments.mcpu.is_none_or(|device| target.processor().runs_on(device.processor()));
        if runs_there && arguments.mode.wave.is_none_or(|lanes| lanes == target.wave_size()) {
            allowed.push(Code { bytes: bytes.to_vec(), object, source: None });
        }
        held.push(format!("{target} wave{}", target.wave_size()));
    }
    let best =
        allowed.into_iter().min_by_key(|code| gpu.is_some_and(|gpu| !gpu.runs(code.object.target)));
    best.ok_or_else(|| {
        files::about(
            path,
            format_args!(
                "it holds code for {}, which --mcpu or --wave rules out",
                held.join(" and ")
            ),
        )
    })
}

fn output_paths(
    arguments: &Arguments,
    replay: &Replay,
    folder: &Path,
) -> Result<Vec<PathBuf>, Failure> {
    let mut taken = HashSet::new();
    let paths = replay.buffers.iter().map(|buffer| {
        let name = Path::new(&buffer.name).file_name().unwrap_or_default();
        if taken.insert(name) {
            Ok(folder.join(name))
        } else {
            Err(files::about(
                &arguments.launch,
                format_args!("two buffers would both be written as `{}`", name.display()),
            ))
        }
    });
    paths.collect()
}

fn emulate(
    arguments: &Arguments,
    replay: &Replay,
    object: CodeObject,
) -> Result<Outcome, RunError> {
    let mut log = BufWriter::new(io::stderr());
    let mut trace = |step: &emulator::Step| {
        let halves: Vec<String> =
            step.instructions.iter().map(|inst| inst.display(step.target).to_string()).collect();
        let ([x, y, z], digits) = (step.workgroup, step.target.wave_size() as usize / 4);
        // The launch goes on even if nobody reads the trace.
        let _ = writeln!(
            log,
            "{x},{y},{z}/{} {:#06x} exec={:0digits$x} {}",
            step.wave,
            step.pc,
            step.exec,
            halves.join(" :: ")
        );
    };
    let defaults = emulator::Options::default();
    let options = emulator::Options {
        seed: arguments.seed.unwrap_or(defaults.seed),
        budget: arguments.budget.unwrap_or(defaults.budget),
        timing: arguments.stats.is_some(),
        profile: arguments.profile,
        trace: if arguments.trace { Some(&mut trace) } else { None },
    };
    replay.run(object, options)
}

fn write_profile(
    out: &mut impl Write,
    outcome: &Outcome,
    object: &CodeObject,
    source: Option<&(Module, Compiled)>,
) -> io::Result<()> {
    let mut counts = BTreeMap::<Option<u64>, u64>::new();
    for &(pc, count) in outcome.statistics.iter().flat_map(|launch| &launch.profile) {
        let line = |(module, compiled): &(Module, Compiled)| {
            let site = compiled.site(module, pc)?;
            module.line(site.function, site.inst).map(u64::from)
        };
        *counts.entry(source.map_or(Some(pc), line)).or_default() += count;
    }
    let total: u64 = counts.values().sum();
    writeln!(
        out,
        "{:>12} {:>6}  {}",
        "issued",
        "share",
        if source.is_some() { "line" } else { "address" }
    )?;
    let lines: Vec<&str> =
        source.and_then(|(module, _)| module.source_text()).unwrap_or_default().lines().collect();
    for (place, count) in counts {
        let place = match (place, source) {
            (Some(line), Some(_)) => format!("{line:>4}  {}", lines[line as usize - 1].trim()),
            (Some(pc), None) => format!(
                "{pc:#x}  {}",
                object.function_at(pc).map_or("", |function| &function.name).escape_debug()
            ),
            (None, _) => "none".to_owned(),
        };
        writeln!(out, "{count:>12} {:>5.1}%  {place}", 100.0 * count as f64 / total as f64)?;
    }
    Ok(())
}
