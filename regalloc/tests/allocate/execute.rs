//! Runs allocated code on the emulator.

use std::error::Error;

use wavelift_emit::{
    self as emit, Argument, Content, Item, Kernel, MAX_BRANCH_RANGE, MachineCode, Unit, Version,
};
use wavelift_emu::{CodeObject, Device, Launch};
use wavelift_isa::Target;
use wavelift_mir::{Code, Usage};

const NAMES: [&str; 3] = ["kernel", "middle", "leaf"];
/// Fewer than a wave of either size, or one and a part.
const WORK_ITEMS: u32 = 45;

fn encode(target: Target, code: &mut Code) -> Result<MachineCode, Box<dyn Error>> {
    let is_kernel = code.descriptor.is_some();
    emit::Waits::default().run(target, code, is_kernel, false);
    emit::Hazards::default().run(target, code, is_kernel);
    Ok(emit::Encoder::default()
        .encode(target, code, MAX_BRANCH_RANGE)?
        .ok_or("a branch is too far")?)
}

/// What a function needs together with one that it calls.
pub fn with_callee(own: Usage, callee: Usage) -> Usage {
    Usage {
        sgprs: own.sgprs.max(callee.sgprs),
        vgprs: own.vgprs.max(callee.vgprs),
        agprs: own.agprs.max(callee.agprs),
        vcc: own.vcc || callee.vcc,
        frame_bytes: own.frame_bytes + callee.frame_bytes,
        ..own
    }
}

/// Launches the first function, of which each may call the next, and gives what it stores.
pub fn execute(target: Target, functions: &mut [Code]) -> Result<Vec<u8>, Box<dyn Error>> {
    let encoded: Vec<_> =
        functions.iter_mut().map(|code| encode(target, code)).collect::<Result<_, _>>()?;
    let usage = encoded.iter().map(|code| code.usage).reduce(with_callee).unwrap();
    let arguments = [Argument { offset: 0, size: 8, is_buffer: true }].into_iter().collect();
    let kernel = Kernel {
        arguments,
        kernarg_size: 8,
        kernarg_align: 8,
        usage,
        max_workgroup_size: 64,
        ..Kernel::default()
    };
    let items = encoded.iter().zip(NAMES).map(|(code, name)| {
        let function =
            emit::Function { code, listing: None, kernel: code.descriptor.map(|_| &kernel) };
        Item { name, exported: false, content: Content::Function(function) }
    });
    let unit = Unit {
        target,
        version: Version::V6,
        items: items.collect(),
        source: None,
        line_tables: false,
    };
    let mut device = Device::new();
    let mut module = device.load(CodeObject::parse(&emit::loadable(&unit)?.bytes)?)?;
    let bytes = 4 * WORK_ITEMS as usize;
    let buffer = device.allocate(bytes)?;
    let address = buffer.to_le_bytes();
    device.launch(
        &mut module,
        &Launch::new(NAMES[0], [1; 3], [WORK_ITEMS, 1, 1], &address),
        Default::default(),
    )?;
    Ok(device.read(buffer, bytes)?.to_vec())
}
