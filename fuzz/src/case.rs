//! A program with all that is needed to compile and launch it.

use cranelift_codegen::ir::Type;
use wavelift::{Options, Target};

use crate::program::{Program, REGION};

/// The kernel's name.
pub const KERNEL: &str = "fuzz";

/// The stack that a work-item gets if the kernel's is dynamic.
pub const STACK: u32 = 8192;

/// The kernel's first parameters, which point to buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Buffer {
    /// Read-only: a region for everyone, a region for each class, and then each work-item's class.
    Inputs,
    /// A region for each work-item.
    Memory,
    /// What each work-item has computed.
    Results,
    /// Cells that all work-items update with commutative atomics.
    Shared,
}

impl Buffer {
    pub const ALL: [Self; 4] = [Self::Inputs, Self::Memory, Self::Results, Self::Shared];

    pub fn name(self) -> &'static str {
        ["inputs", "memory", "results", "shared"][self as usize]
    }
}

/// One test.
#[derive(Clone, Debug)]
pub struct Case {
    pub(crate) program: Program,
    pub(crate) target: Target,
    pub(crate) options: Options,
    pub(crate) grid: u32,
    pub(crate) block: u32,
    /// The kernel's arguments after the buffers.
    pub(crate) scalars: Vec<(Type, Vec<u8>)>,
    /// The regions of [`Buffer::Inputs`].
    pub(crate) inputs: Vec<u8>,
    /// What each region of [`Buffer::Memory`] and [`Buffer::Shared`] holds at first.
    pub(crate) initial: Vec<u8>,
    /// Each work-item's class, which picks its inputs.
    pub(crate) classes: Vec<u8>,
    /// Work-items of one class may differ, so each must be interpreted.
    pub(crate) individual: bool,
}

impl Case {
    pub(crate) fn items(&self) -> u32 {
        self.grid * self.block
    }

    /// The bytes of a buffer that each work-item owns, if it is divided among them.
    pub(crate) fn share(&self, buffer: Buffer) -> Option<usize> {
        match buffer {
            Buffer::Memory => Some(REGION as usize),
            Buffer::Results => Some(self.program.result_bytes as usize),
            Buffer::Inputs | Buffer::Shared => None,
        }
    }

    /// What the buffers hold before the launch.
    pub(crate) fn buffers(&self) -> [Vec<u8>; 4] {
        let items = self.items() as usize;
        let mut inputs = [&self.inputs, &self.classes[..items]].concat();
        inputs.resize(inputs.len().next_multiple_of(4), 0);
        let results = vec![0xff; items * self.program.result_bytes as usize];
        [inputs, self.initial.repeat(items), results, self.initial.clone()]
    }
}
