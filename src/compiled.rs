//! What a compilation gives.

use cranelift_codegen::ir::{Inst, TrapCode};
use wavelift_emit::{Kernel, MachineCode};
use wavelift_mir::Symbol;

use crate::{Format, FuncId, KernelReport, Module, Target};

/// A compiled module.
#[derive(Clone, Debug)]
pub struct Compiled {
    pub(crate) target: Target,
    pub(crate) format: Format,
    pub(crate) bytes: Vec<u8>,
    pub(crate) kernels: Vec<CompiledKernel>,
    /// By ascending address. Text has no addresses, and so none of these.
    pub(crate) functions: Vec<CompiledFunction>,
}

#[derive(Clone, Debug)]
pub(crate) struct CompiledKernel {
    pub name: String,
    pub code_bytes: u32,
    pub dynamic_lds: bool,
    pub kernel: Kernel,
}

#[derive(Clone, Debug)]
pub(crate) struct CompiledFunction {
    pub symbol: Symbol,
    pub address: u64,
    pub code: MachineCode,
}

/// What a machine instruction came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    /// The function in which it was written, even if that was inlined.
    pub function: FuncId,
    /// The CLIF instruction, unless it is part of the function's entry.
    pub inst: Option<Inst>,
    /// Its trap code, if it is a trap.
    pub trap: Option<TrapCode>,
}

impl Compiled {
    /// What it was compiled for.
    pub fn target(&self) -> Target {
        self.target
    }

    /// The output file: ELF, or text in UTF-8.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The output file.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// What each kernel needs, in the order of their definitions.
    pub fn kernels(&self) -> impl ExactSizeIterator<Item = KernelReport> {
        self.kernels.iter().map(|kernel| KernelReport::new(self.target, kernel))
    }

    /// What the instruction at an address of the code object came from. `module` is the one that
    /// was compiled.
    pub fn site(&self, module: &Module, address: u64) -> Option<Site> {
        let after = self.functions.partition_point(|function| function.address <= address);
        let CompiledFunction { symbol, address: start, code } = self.functions[..after].last()?;
        let offset = u32::try_from(address - start)
            .ok()
            .filter(|&offset| (offset as usize) < code.bytes.len())?;
        let origin = module.program.locate(code.location_at(offset));
        Some(Site {
            function: FuncId(origin.map_or(*symbol, |(function, _)| function)),
            inst: origin.map(|(_, inst)| inst),
            trap: code.trap_at(offset).and_then(std::num::NonZeroU8::new).map(TrapCode::from_raw),
        })
    }
}
