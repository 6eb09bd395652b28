//! `wavelift compile`.

use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use wavelift::{
    CodeObjectVersion, Compiled, Compiler, Format, KernelReport, Options, Pass, Target,
};

use crate::options::{self, Codegen, Mode};
use crate::{Failure, files};

#[derive(Args)]
pub struct Arguments {
    /// The CLIF file, or - for standard input
    input: PathBuf,
    /// The processor or target ID, such as gfx1100 or gfx90a:xnack-, or native. Several give an offload bundle
    #[arg(long, value_name = "CPU", required = true, value_delimiter = ',', value_parser = crate::options::processor)]
    mcpu: Vec<Target>,
    #[command(flatten)]
    mode: Mode,
    #[command(flatten)]
    codegen: Codegen,
    /// What to write
    #[arg(long, value_name = "KIND", default_value = "hsaco")]
    emit: Emit,
    /// The output file, or - for standard output
    #[arg(short, long, value_name = "OUT", required_unless_present_any = ["report", "dump", "time_passes"])]
    output: Option<PathBuf>,
    /// Keep every device function, for other objects to call; --emit obj always does
    #[arg(long)]
    export: bool,
    /// Add DWARF line tables that refer to the CLIF file
    #[arg(short = 'g')]
    line_tables: bool,
    /// The code object version [default: 5, or 6 for a generic target or --emit obj]
    #[arg(long, value_name = "N", value_parser = PossibleValuesParser::new(["5", "6"]).map(|text| match text.as_str() {
        "5" => CodeObjectVersion::V5,
        _ => CodeObjectVersion::V6,
    }))]
    code_object_version: Option<CodeObjectVersion>,
    /// Print each kernel's registers, spills, memory and occupancy
    #[arg(long, value_name = "FORM", num_args = 0..=1, require_equals = true, default_missing_value = "table")]
    report: Option<Report>,
    /// Print each function on standard error after these passes
    #[arg(long, value_name = "PASS", value_delimiter = ',',
          value_parser = PossibleValuesParser::new(Pass::dumpable().map(Pass::name)).try_map(|name| name.parse::<Pass>()))]
    dump: Vec<Pass>,
    /// Print the time that each pass took on standard error
    #[arg(long)]
    time_passes: bool,
    /// Compile functions on this many threads [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Emit {
    /// A code object that ROCm loads
    Hsaco,
    /// A relocatable object for ld.lld
    Obj,
    /// Text that llvm-mc assembles
    Asm,
    /// The same text, with each CLIF instruction above its machine code
    Listing,
    /// A clang offload bundle of code objects
    Bundle,
}

#[derive(Clone, Copy, ValueEnum)]
enum Report {
    Table,
    Json,
}

impl Arguments {
    fn options(&self) -> Options {
        let mut options = self.codegen.options();
        options.format = match self.emit {
            Emit::Hsaco | Emit::Bundle => Format::Loadable,
            Emit::Obj => Format::Relocatable,
            Emit::Asm => Format::Assembly,
            Emit::Listing => Format::Listing,
        };
        options.line_tables = self.line_tables;
        options.export_device_functions = self.export;
        options.version = self.code_object_version;
        options.dump_after.clone_from(&self.dump);
        options.time_passes = self.time_passes;
        options.threads = options::jobs(self.jobs);
        options
    }
}

pub fn main(arguments: &Arguments) -> Result<(), Failure> {
    let targets = arguments
        .mcpu
        .iter()
        .map(|&target| arguments.mode.apply(target))
        .collect::<Result<Vec<_>, _>>()?;
    let is_text = matches!(arguments.emit, Emit::Asm | Emit::Listing);
    let to_stdout = arguments.output.as_deref().is_some_and(files::is_standard_stream);
    if targets.len() > 1 && (is_text || arguments.emit == Emit::Obj) {
        return Err(Failure::Usage(
            "only code objects are bundled; give one --mcpu for this --emit".to_owned(),
        ));
    } else if to_stdout && !is_text && io::stdout().is_terminal() {
        return Err(Failure::Usage(
            "a code object is not for a terminal; redirect it, or use --emit asm".to_owned(),
        ));
    }
    let module = files::parse_module(&arguments.input, &files::read(&arguments.input)?)?;
    let (mut compiler, options) = (Compiler::new(), arguments.options());
    let mut objects = Vec::new();
    for &target in &targets {
        let compiled = compiler.compile(&module, target, &options);
        compiler.dumps().for_each(|dump| eprintln!("{dump}"));
        objects.push(compiled?);
        if arguments.time_passes {
            eprintln!("{}", compiler.pass_times());
        }
    }
    if let Some(output) = &arguments.output {
        match &objects[..] {
            [only] if arguments.emit != Emit::Bundle => files::write(output, only.bytes())?,
            _ => files::write(
                output,
                &wavelift::bundle(&objects).map_err(|error| Failure::Usage(error.to_string()))?,
            )?,
        }
    }
    if let Some(form) = arguments.report {
        let text = report(form, &objects)?;
        if to_stdout {
            io::stderr().write_all(text.as_bytes())?
        } else {
            io::stdout().write_all(text.as_bytes())?
        }
    }
    Ok(())
}

fn report(form: Report, objects: &[Compiled]) -> Result<String, Failure> {
    let kernels: Vec<KernelReport> = objects.iter().flat_map(Compiled::kernels).collect();
    Ok(match form {
        Report::Table => KernelReport::table(&kernels),
        Report::Json => serde_json::to_string_pretty(&kernels)? + "\n",
    })
}
