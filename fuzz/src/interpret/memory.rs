//! The interpreter's memory, which refuses whatever would make a program's results unspecified.

use std::collections::BTreeMap;

use cranelift_codegen::ir::AtomicRmwOp;

use super::Invalid;
use crate::case::{Buffer, Case};
use crate::program::REGION;

/// An address has its space above this many bits. Space 0 is not mapped.
const SPACE_SHIFT: u32 = 40;
const TABLE: usize = Buffer::ALL.len();
const LDS: usize = TABLE + 1;
/// Each work-item's stack is a space of its own.
const FIRST_STACK: usize = LDS + 1;
/// The `i32` address of the first region of LDS.
pub const LDS_START: u64 = 1 << 28;

/// Why memory is being accessed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Read,
    /// A read while the workgroup is between two barriers.
    Exchange,
    Write,
    Update(Option<AtomicRmwOp>),
}

#[derive(Default)]
struct Space {
    bytes: Vec<u8>,
    written: Vec<bool>,
}

pub struct Memory<'a> {
    case: &'a Case,
    spaces: Vec<Space>,
    /// The one kind of atomic that each shared cell has seen.
    updates: BTreeMap<usize, (Purpose, usize, usize)>,
}

fn start_of(space: usize) -> u64 {
    (space as u64 + 1) << SPACE_SHIFT
}

pub fn buffer_address(buffer: Buffer) -> u64 {
    start_of(buffer as usize)
}

pub fn table_address() -> u64 {
    start_of(TABLE)
}

/// The generic address of an `i32` one.
pub fn lds_to_flat(address: u64) -> u64 {
    start_of(LDS) + u64::from((address as u32).wrapping_sub(LDS_START as u32))
}

impl<'a> Memory<'a> {
    pub fn new(case: &'a Case) -> Self {
        let filled = case.buffers().into_iter().chain([case.program.table.clone()]);
        let mut spaces: Vec<_> =
            filled.map(|bytes| Space { written: vec![true; bytes.len()], bytes }).collect();
        spaces.resize_with(FIRST_STACK + case.items() as usize, Space::default);
        let mut memory = Self { case, spaces, updates: BTreeMap::new() };
        memory.resize(LDS, (case.items() * REGION) as usize);
        memory
    }

    fn resize(&mut self, space: usize, size: usize) {
        self.spaces[space].bytes.resize(size, 0);
        self.spaces[space].written.resize(size, false);
    }

    /// The end of a work-item's stack.
    pub fn stack_pointer(&self, item: u32) -> u64 {
        let space = FIRST_STACK + item as usize;
        start_of(space) + self.spaces[space].bytes.len() as u64
    }

    pub fn set_stack_pointer(&mut self, item: u32, address: u64) {
        let space = FIRST_STACK + item as usize;
        self.resize(space, (address - start_of(space)) as usize);
    }

    /// The bytes that a work-item accesses.
    pub fn access(
        &mut self,
        item: u32,
        address: u64,
        size: usize,
        purpose: Purpose,
    ) -> Result<&mut [u8], Invalid> {
        let space = ((address >> SPACE_SHIFT) as usize).wrapping_sub(1);
        let mut start = (address & ((1 << SPACE_SHIFT) - 1)) as usize;
        let (item, block) = (item as usize, self.case.block as usize);
        let group = item - item % block;
        let buffer = Buffer::ALL.get(space).copied();
        let mut share = buffer.and_then(|buffer| self.case.share(buffer));
        if space == LDS {
            (start, share) = (start + group * REGION as usize, Some(REGION as usize));
        }
        let allowed = match share {
            Some(share) => {
                let owners = if purpose == Purpose::Exchange {
                    group..group + block
                } else {
                    item..item + 1
                };
                owners.start * share <= start && start + size <= owners.end * share
            }
            None if buffer == Some(Buffer::Shared) => {
                let update = (purpose, start, size);
                matches!(purpose, Purpose::Update(Some(_)))
                    && *self.updates.entry(start / 4).or_insert(update) == update
            }
            None if space < LDS => purpose == Purpose::Read,
            None => space == FIRST_STACK + item,
        };
        if !allowed {
            return Err(Invalid("an access that races or is out of bounds"));
        }
        let Space { bytes, written } = &mut self.spaces[space];
        let written =
            written.get_mut(start..start + size).ok_or(Invalid("an access out of bounds"))?;
        if purpose == Purpose::Write {
            written.fill(true);
        } else if written.contains(&false) {
            return Err(Invalid("a read of memory that was never written"));
        }
        Ok(&mut bytes[start..start + size])
    }

    /// Gives one work-item the results of another.
    pub fn copy_results(&mut self, from: usize, to: usize) {
        for buffer in Buffer::ALL {
            if let Some(share) = self.case.share(buffer) {
                self.spaces[buffer as usize]
                    .bytes
                    .copy_within(from * share..(from + 1) * share, to * share);
            }
        }
    }

    pub fn into_buffers(mut self) -> [Vec<u8>; 4] {
        Buffer::ALL.map(|buffer| std::mem::take(&mut self.spaces[buffer as usize].bytes))
    }
}
