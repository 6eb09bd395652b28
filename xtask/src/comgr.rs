//! `cargo xtask comgr`: AMD's code object manager, with which HIP reads code objects, must find
//! in ours the target, metadata and symbols that the compiler reports.

use std::path::Path;

use wavelift::{CodeObjectVersion, Compiled, Compiler, KernelReport, Options, Target};
use xtask::{Result, corpus};

use crate::c_program::CProgram;

type Field = fn(&KernelReport) -> String;

const FIELDS: [(&str, Field); 7] = [
    (".name", |kernel| kernel.name.clone()),
    (".sgpr_count", |kernel| kernel.sgprs.to_string()),
    (".wavefront_size", |kernel| kernel.wave_size.to_string()),
    (".kernarg_segment_size", |kernel| kernel.kernarg_bytes.to_string()),
    (".group_segment_fixed_size", |kernel| kernel.lds_bytes.to_string()),
    (".private_segment_fixed_size", |kernel| kernel.scratch_bytes.to_string()),
    (".max_flat_workgroup_size", |kernel| kernel.max_workgroup_size.to_string()),
];

pub fn main(prefix: &Path) -> Result {
    let prefix = std::path::absolute(prefix)?.display().to_string();
    let flags = [
        format!("-I{prefix}/include"),
        format!("-L{prefix}/lib"),
        format!("-Wl,-rpath,{prefix}/lib"),
        "-lamd_comgr".to_owned(),
    ];
    let reader = CProgram::build(
        include_str!("../c/comgr_reader.c"),
        &flags.each_ref().map(String::as_str),
    )?;
    let (kernels, mut compiler, mut options) =
        (corpus::kernels()?, Compiler::new(), Options::default());
    let (mut processors, mut objects) = (0, 0);
    for target in reader.lines(&[], &[])?.iter().filter_map(|name| Target::parse(name).ok()) {
        processors += 1;
        // The processors take turns at an eighth of the kernels.
        let share = kernels.iter().skip(processors % 8).step_by(8);
        for (index, kernel) in share.filter(|kernel| kernel.is_for(target)).enumerate() {
            options.version = (index % 2 == 1).then_some(CodeObjectVersion::V6);
            let compiled = compiler.compile(&kernel.module, target, &options)?;
            check(&reader, &compiled)
                .map_err(|error| format!("{} on {target}: {error}", kernel.name))?;
            objects += 1;
        }
    }
    if objects == 0 {
        return Err("this comgr knows none of our processors".into());
    }
    println!("comgr read {objects} code objects for {processors} processors");
    Ok(())
}

fn check(reader: &CProgram, compiled: &Compiled) -> Result {
    let found =
        reader.lines(&[&["in"], &FIELDS.map(|(key, _)| key)[..]].concat(), compiled.bytes())?;
    let values = compiled.kernels().flat_map(|kernel| FIELDS.map(|(_, field)| field(&kernel)));
    let wanted: Vec<_> = [compiled.target().full_id()].into_iter().chain(values).collect();
    if found == wanted {
        Ok(())
    } else {
        Err(format!("comgr finds {found:?}, expected {wanted:?}").into())
    }
}
