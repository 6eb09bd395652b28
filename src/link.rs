//! Puts a module's compiled functions and its data into one output file.

use cranelift_entity::EntityRef;
use wavelift_emit::{self as emit, Content, Item, Unit};
use wavelift_isa::MAX_WORKGROUP_SIZE;
use wavelift_lower::{Analysis, Definition, KernelLayout, Settings};
use wavelift_mir::{SourceLoc, Usage};

use crate::compiled::{CompiledFunction, CompiledKernel};
use crate::pipeline::Output;
use crate::{
    CodeObjectVersion, Compiled, Error, ErrorKind, Format, FuncId, Module, Options, Target,
};

/// `outputs` holds the analysis's functions, in its order.
pub(crate) fn link(
    module: &Module,
    analysis: &Analysis,
    options: &Options,
    outputs: Vec<Output>,
) -> Result<Compiled, Error> {
    let target = analysis.target();
    let kernels = kernels(module, analysis, &outputs)?;
    let source = Source { module, shows_text: options.format == Format::Listing };
    let unit = Unit {
        target,
        version: version(module, target, options)?,
        items: items(module, analysis, options, &outputs, &kernels),
        source: Some(&source),
        line_tables: options.line_tables,
    };
    let object = match options.format {
        Format::Loadable => emit::loadable(&unit),
        Format::Relocatable => emit::relocatable(&unit),
        Format::Assembly | Format::Listing => {
            Ok(emit::Object { bytes: emit::assembly(&unit).into_bytes(), addresses: Vec::new() })
        }
    };
    let emit::Object { bytes, addresses } =
        object.map_err(|error| module.error(ErrorKind::Limit, error.to_string()))?;
    let placed = |Output { symbol, code, .. }| {
        Some(CompiledFunction { symbol, address: *addresses.get(symbol.index())?, code })
    };
    let mut functions: Vec<_> = outputs.into_iter().filter_map(placed).collect();
    functions.sort_by_key(|function| function.address);
    Ok(Compiled { target, format: options.format, bytes, kernels, functions })
}

fn version(module: &Module, target: Target, options: &Options) -> Result<CodeObjectVersion, Error> {
    let least =
        if target.processor().is_generic() { CodeObjectVersion::V6 } else { CodeObjectVersion::V5 };
    // A linker refuses to mix versions, and Clang's objects are version 6 by default.
    let usual = if options.format == Format::Relocatable { CodeObjectVersion::V6 } else { least };
    match options.version.unwrap_or(usual) {
        version if version < least => {
            Err(module.error(ErrorKind::Invalid, format!("{target} needs code object version 6")))
        }
        version => Ok(version),
    }
}

fn kernels(
    module: &Module,
    analysis: &Analysis,
    outputs: &[Output],
) -> Result<Vec<CompiledKernel>, Error> {
    let target = analysis.target();
    let mut own = vec![Usage::default(); module.program.items().len()];
    outputs.iter().for_each(|output| own[output.symbol.index()] = output.code.usage);
    let totals = analysis.total_usage(|symbol| own[symbol.index()], foreign_usage(target));
    let mut kernels = Vec::new();
    for (&Output { symbol, ref code, .. }, usage) in outputs.iter().zip(totals) {
        let Some(layout) = analysis.kernel(symbol) else {
            continue;
        };
        let kernel = describe(layout, analysis.settings(symbol), usage);
        kernel
            .check(target)
            .map_err(|error| module.error_in(ErrorKind::Limit, symbol, error.to_string()))?;
        let name = module.name_of(symbol).to_owned();
        kernels.push(CompiledKernel {
            name,
            code_bytes: code.bytes.len() as u32,
            dynamic_lds: layout.uses_dynamic_lds,
            kernel,
        });
    }
    Ok(kernels)
}

/// What a function in another object may need: every register that the largest workgroup leaves
/// it, and a stack of unknown depth.
fn foreign_usage(target: Target) -> Usage {
    let vgprs = target.vgprs_for_waves(target.min_waves_for_workgroup(MAX_WORKGROUP_SIZE));
    Usage {
        sgprs: target.max_sgprs(),
        vgprs: vgprs.min(target.max_vgprs()),
        vcc: true,
        dynamic_stack: true,
        ..Usage::default()
    }
}

fn describe(layout: &KernelLayout, settings: Settings, usage: Usage) -> emit::Kernel {
    let arguments = layout.arguments.iter().map(|argument| emit::Argument {
        offset: argument.offset,
        size: argument.size,
        is_buffer: argument.is_buffer,
    });
    emit::Kernel {
        arguments: arguments.collect(),
        hidden_arguments: layout.uses_hidden_arguments.then_some(layout.hidden_arguments_offset),
        kernarg_size: layout.kernarg_size,
        kernarg_align: layout.kernarg_align,
        usage,
        lds_bytes: layout.lds_bytes,
        workgroup_size: settings.workgroup_size,
        max_workgroup_size: settings.max_workgroup_size,
        flush_denormals: settings.flush_denormals,
    }
}

fn items<'a>(
    module: &'a Module,
    analysis: &Analysis,
    options: &Options,
    outputs: &'a [Output],
    kernels: &'a [CompiledKernel],
) -> Vec<Item<'a>> {
    let items = module.program.items().values().map(|item| {
        let Definition::Data(data) = &item.definition else {
            return Item {
                name: &item.name,
                exported: options.exports(),
                content: Content::Absent,
            };
        };
        let content = emit::Data {
            bytes: &data.bytes,
            size: data.size,
            align: data.align.into(),
            writable: data.writable,
        };
        Item { name: &item.name, exported: data.writable, content: Content::Data(content) }
    });
    let mut items: Vec<Item> = items.collect();
    let mut kernels = kernels.iter().map(|compiled| &compiled.kernel);
    for Output { symbol, code, listing, .. } in outputs {
        let kernel = analysis.kernel(*symbol).and_then(|_| kernels.next());
        items[symbol.index()].content =
            Content::Function(emit::Function { code, listing: listing.as_ref(), kernel });
    }
    for import in analysis.imports() {
        items[import.symbol.index()].content = Content::Import;
    }
    items
}

struct Source<'a> {
    module: &'a Module,
    shows_text: bool,
}

impl emit::Source for Source<'_> {
    fn file_name(&self) -> &str {
        self.module.file_name().unwrap_or("module.clif")
    }

    fn line(&self, loc: SourceLoc) -> Option<u32> {
        let (function, inst) = self.module.program.locate(loc)?;
        self.module.line(FuncId(function), Some(inst))
    }

    fn text(&self, loc: SourceLoc) -> Option<String> {
        let (function, inst) = self.module.program.locate(loc).filter(|_| self.shows_text)?;
        let text = self.module.instruction_text(function, inst)?;
        Some(match self.line(loc) {
            Some(line) => format!("{line}: {text}"),
            None => text,
        })
    }
}
