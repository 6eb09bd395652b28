//! `wavelift check`, `disasm` and `targets`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use wavelift::isa::{self, Feature};
use wavelift::runtime::emulator::{self, CodeObject};
use wavelift::{Processor, Target};

use crate::{Failure, files};

#[derive(Args)]
pub struct File {
    /// A code object or offload bundle from any compiler, or - for standard input
    input: PathBuf,
}

impl File {
    fn objects(&self) -> Result<Vec<CodeObject>, Failure> {
        let bytes = files::read(&self.input)?;
        let objects =
            wavelift::unbundle(&bytes).map_err(|error| files::about(&self.input, error))?;
        objects.into_iter().map(|bytes| files::parse_code_object(&self.input, bytes)).collect()
    }
}

pub fn check(file: &File) -> Result<(), Failure> {
    let findings: Vec<_> = file.objects()?.iter().flat_map(emulator::check::check).collect();
    let mut out = io::stdout().lock();
    // The status matters even if nobody reads the findings.
    let _ = findings
        .iter()
        .try_for_each(|finding| writeln!(out, "{}: {finding}", files::name(&file.input)));
    if findings.iter().any(|finding| finding.is_error()) { Err(Failure::Reported) } else { Ok(()) }
}

pub fn disassemble(file: &File) -> Result<(), Failure> {
    let mut out = BufWriter::new(io::stdout().lock());
    let mut undecodable = 0;
    for object in file.objects()? {
        writeln!(out, "; {} wave{}", object.target, object.target.wave_size())?;
        for function in &object.functions {
            let kernel = object.kernels.iter().find(|kernel| kernel.entry == function.address);
            let target = kernel.map_or(object.target, |kernel| kernel.target);
            let code = object.code(function);
            writeln!(out, "\n{}:", function.name.escape_debug())?;
            for (offset, decoded) in isa::disassemble(target, code) {
                let (text, size) = match decoded {
                    Ok(decoded) => (decoded.display(target).to_string(), decoded.size),
                    Err(error) => {
                        undecodable += 1;
                        (format!("; {error}"), 4)
                    }
                };
                write!(out, "\t{text:<58} // {:012X}:", function.address + offset as u64)?;
                for word in code[offset..].as_chunks().0.iter().take(size / 4) {
                    write!(out, " {:08X}", u32::from_le_bytes(*word))?;
                }
                writeln!(out)?;
            }
        }
    }
    out.flush()?;
    match undecodable {
        0 => Ok(()),
        count => {
            Err(files::about(&file.input, format_args!("{count} dwords are not instructions")))
        }
    }
}

#[derive(Args)]
pub struct Targets {
    /// Print JSON, with every feature
    #[arg(long)]
    json: bool,
}

/// The features that someone who writes kernels would choose a processor by.
const NOTABLE: [(Feature, &str); 10] = [
    (Feature::Xnack, "xnack"),
    (Feature::SramEcc, "sramecc"),
    (Feature::Flat, "flat"),
    (Feature::Insts16Bit, "f16"),
    (Feature::PackedMath, "packed-16"),
    (Feature::PackedF32, "packed-f32"),
    (Feature::Mfma, "mfma"),
    (Feature::Wmma, "wmma"),
    (Feature::Vopd, "dual-issue"),
    (Feature::ScalarFloat, "scalar-float"),
];

pub fn targets(arguments: &Targets) -> Result<(), Failure> {
    let mut out = BufWriter::new(io::stdout().lock());
    let all = Processor::ALL.iter().map(|&processor| Target::new(processor));
    let waves = |target: Target| {
        if target.has(Feature::Wave32) { &[32, 64][..] } else { &[64] }
    };
    if arguments.json {
        let describe = |target: Target| {
            let features = Feature::ALL.iter().filter(|&&feature| target.has(feature));
            json!({
                "name": target.processor().name(),
                "wave_sizes": waves(target),
                "lds_bytes": target.max_lds_bytes(),
                "features": features.map(|feature| format!("{feature:?}")).collect::<Vec<_>>(),
            })
        };
        writeln!(out, "{:#}", all.map(describe).collect::<serde_json::Value>())?;
    } else {
        writeln!(out, "{:<17}{:<7}{:<9}features", "processor", "wave", "LDS")?;
        for target in all {
            let waves: Vec<String> = waves(target).iter().map(u32::to_string).collect();
            let features: Vec<&str> = NOTABLE
                .iter()
                .filter(|(feature, _)| target.has(*feature))
                .map(|(_, name)| *name)
                .collect();
            let lds = format!("{} KiB", target.max_lds_bytes() / 1024);
            let row = format!(
                "{:<17}{:<7}{lds:<9}{}",
                target.processor().name(),
                waves.join(","),
                features.join(" ")
            );
            writeln!(out, "{}", row.trim_end())?;
        }
    }
    Ok(out.flush()?)
}
