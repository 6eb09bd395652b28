//! The kernel that makes one call, and its launch.
//!
//! Its parameters are the memory, a buffer for each argument, and a buffer for each result.

use std::fmt::Write;

use wavelift::{Compiler, Module, OptLevel, Options, Target};
use wavelift_emu::{CodeObject, Device, Launch};

use crate::case::{Call, MEMORY, Outcome, Place, Source};

struct Body {
    text: String,
    values: usize,
}

impl Body {
    fn value(&mut self, instruction: impl std::fmt::Display) -> String {
        self.values += 1;
        self.line(format_args!("v{} = {instruction}", self.values - 1));
        format!("v{}", self.values - 1)
    }

    fn line(&mut self, line: impl std::fmt::Display) {
        writeln!(self.text, "{line}").unwrap();
    }

    fn with_constant(&mut self, operation: &str, value: &str, ty: &str, constant: usize) -> String {
        let constant = self.value(format_args!("iconst.{ty} {constant}"));
        self.value(format_args!("{operation} {value}, {constant}"))
    }

    fn element(&mut self, parameter: usize, index: &str, bytes: usize) -> String {
        let offset = self.with_constant("imul", index, "i64", bytes);
        self.value(format_args!("iadd v{parameter}, {offset}"))
    }

    /// The generic address of `offset` in the call's memory, wherever that is.
    fn address(&mut self, place: Place, offset: &str) -> String {
        let (base, offset) = match place {
            Place::Global => ("v0".into(), offset.into()),
            Place::Lds => {
                let lds = self.value("symbol_value.i32 gv0");
                (self.value(format_args!("call fn3({lds})")), offset.into())
            }
            Place::Private => {
                (self.value("stack_addr.i64 ss0"), self.with_constant("band", offset, "i64", 15))
            }
            Place::Mixed => {
                let [global, lds, private] = [Place::Global, Place::Lds, Place::Private]
                    .map(|place| self.address(place, offset));
                let [odd, upper] =
                    [16, 32].map(|bit| self.with_constant("band", offset, "i64", bit));
                let shared = self.value(format_args!("select {odd}, {lds}, {global}"));
                return self.value(format_args!("select {upper}, {private}, {shared}"));
            }
        };
        self.value(format_args!("iadd {base}, {offset}"))
    }

    fn copy(&mut self, from: &str, to: &str) {
        let bytes = self.value(format_args!("load.i32x4 notrap aligned {from}"));
        self.line(format_args!("store notrap aligned {bytes}, {to}"));
    }
}

fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn source(call: &Call) -> String {
    let parameters = 1 + call.args.len() + call.results.len();
    let mut b = Body { text: String::new(), values: parameters };
    b.line(format_args!("; amdgpu: lds %memory size={MEMORY} align=16"));
    b.line(format_args!("function %probe({}) {{", list(vec!["i64"; parameters])));
    b.line(format_args!(
        "; amdgpu: kernel workgroup_size={},1,1 buffers={} {}",
        call.block,
        list(0..parameters).replace(' ', ""),
        call.attributes
    ));
    b.line("ss0 = explicit_slot 16, align = 16\ngv0 = symbol %memory");
    b.line(
        "fn1 = %gpu_global_id_x() -> i32\nfn2 = %gpu_barrier()\nfn3 = %gpu_lds_to_flat(i32) -> i64",
    );
    b.line("fn4 = %amdgcn_make_buffer_rsrc(i64, i16, i64, i32) -> i32x4");
    if call.name.starts_with('%') {
        let arrow = if call.results.is_empty() { "" } else { "->" };
        b.line(format_args!(
            "fn0 = {}({}) {arrow} {}",
            call.name,
            list(call.args.iter().map(|arg| &arg.0)),
            list(&call.results)
        ));
    }
    b.line(format_args!(
        "block0({}):",
        list((0..parameters).map(|index| format!("v{index}: i64")))
    ));
    let item = b.value("call fn1()");
    let item = b.value(format_args!("uextend.i64 {item}"));
    let staging = (call.place != Place::Global).then(|| {
        let offset = b.with_constant("imul", &item, "i64", 16);
        let (global, local) = (b.address(Place::Global, &offset), b.address(call.place, &offset));
        b.copy(&global, &local);
        b.line("call fn2()");
        (global, local)
    });
    let active = b.value(format_args!("iconst.i64 {:#x}", call.active));
    let active = if call.active == u64::MAX {
        active
    } else {
        b.value(format_args!("ushr {active}, {item}"))
    };
    let active = b.with_constant("band", &active, "i64", 1);
    b.line(format_args!("brif {active}, block1, block2\nblock1:"));

    let mut args = Vec::new();
    for (index, (ty, source)) in call.args.iter().enumerate() {
        let mut value = match source {
            Source::Constant(value) => match ty.float() {
                Some(format) => {
                    let bits = b.value(format_args!(
                        "iconst.i{} {:#x}",
                        format.bits(),
                        format.encode(*value as f64)
                    ));
                    b.value(format_args!("bitcast.{ty} {bits}"))
                }
                None => b.value(format_args!("iconst.{ty} {value}")),
            },
            Source::Lanes(_) => {
                let address = b.element(1 + index, &item, ty.bytes());
                b.value(format_args!("load.{ty} notrap aligned readonly {address}"))
            }
            Source::Resource(words) => {
                let words = ["i16", "i64", "i32"]
                    .iter()
                    .zip(words)
                    .map(|(ty, word)| b.value(format_args!("iconst.{ty} {word:#x}")));
                let words = list(words);
                b.value(format_args!("call fn4(v0, {words})"))
            }
        };
        if ty.lane == "ptr3" {
            let lds = b.value("symbol_value.i32 gv0");
            value = b.value(format_args!("iadd {lds}, {value}"));
        } else if ty.lane.starts_with("ptr") {
            let is_source = call.args.iter().any(|arg| arg.0.lane == "ptr3");
            value = b.address(if is_source { Place::Global } else { call.place }, &value);
        }
        args.push(value);
    }
    let mut instruction = format!("call fn0({})", list(&args));
    if !call.name.starts_with('%') {
        // Each step but the last gives one more argument.
        for step in call.name.split("; ") {
            instruction =
                args.iter().enumerate().fold(step.into(), |text: String, (index, arg)| {
                    text.replace(&format!("${index}"), arg)
                });
            if !call.name.ends_with(step) {
                args.push(b.value(&instruction));
            }
        }
    }
    let results: Vec<_> =
        (0..call.results.len()).map(|index| format!("v{}", b.values + index)).collect();
    b.values += results.len();
    b.line(format_args!(
        "{} {} {instruction}",
        list(&results),
        if results.is_empty() { "" } else { "=" }
    ));
    for (index, (ty, result)) in call.results.iter().zip(&results).enumerate() {
        let address = b.element(1 + call.args.len() + index, &item, ty.bytes());
        b.line(format_args!("store notrap aligned {result}, {address}"));
    }
    b.line("jump block2\nblock2:");
    if let Some((global, local)) = staging {
        b.line("call fn2()");
        b.copy(&local, &global);
    }
    b.line("return\n}");
    b.text
}

/// The code object, or nothing if the target lacks the `%amdgcn_*` intrinsic and others have it.
pub fn compile(
    call: &Call,
    target: Target,
    opt_level: OptLevel,
) -> Result<Option<Vec<u8>>, String> {
    let text = source(call);
    let module = Module::parse(&text, "probe.clif").map_err(|error| format!("{error}\n{text}"))?;
    let mut options = Options::default();
    (options.opt_level, options.self_check) = (opt_level, true);
    let code = match Compiler::new().compile(&module, target, &options) {
        Ok(compiled) => compiled.into_bytes(),
        Err(error) => {
            let error = error.to_string();
            let is_elsewhere = ["which needs", "signature needs", "has no DPP pattern"]
                .iter()
                .any(|hint| error.contains(hint));
            return if call.name.starts_with("%amdgcn_") && is_elsewhere {
                Ok(None)
            } else {
                Err(error)
            };
        }
    };
    match wavelift_emu::check(&CodeObject::parse(&code).unwrap()).first() {
        Some(finding) => Err(finding.to_string()),
        None => Ok(Some(code)),
    }
}

pub fn run(call: &Call, code: &[u8], kernel: &str) -> Result<Outcome, String> {
    let mut device = Device::new();
    let mut module = device.load(CodeObject::parse(code).unwrap()).unwrap();
    let mut upload = |bytes: &[u8]| {
        (device.upload(if bytes.is_empty() { &[0] } else { bytes }).unwrap(), bytes.len())
    };
    let mut buffers = vec![upload(&call.memory)];
    buffers.extend(
        call.args
            .iter()
            .map(|(_, source)| upload(if let Source::Lanes(bytes) = source { bytes } else { &[] })),
    );
    buffers.extend(call.results.iter().map(|ty| upload(&vec![0; ty.bytes() * call.count])));
    let arguments: Vec<_> = buffers.iter().flat_map(|(address, _)| address.to_le_bytes()).collect();
    let launch = Launch::new(
        kernel,
        [(call.count / call.block) as u32, 1, 1],
        [call.block as u32, 1, 1],
        &arguments,
    );
    let options = wavelift_emu::Options { seed: code.len() as u64, ..Default::default() };
    device.launch(&mut module, &launch, options).map_err(|error| error.to_string())?;
    let read = |&(address, size): &(u64, usize)| device.read(address, size).unwrap().to_vec();
    Ok(Outcome {
        results: buffers[1 + call.args.len()..].iter().map(read).collect(),
        memory: read(&buffers[0]),
    })
}
