//! The instructions that waves ran, kept so that the timing model can replay them.

use wavelift_isa::{Feature, Target};

use crate::Space;

/// A large launch is sampled: this many evenly spaced workgroups stand for the rest.
const MAX_WORKGROUPS: u64 = 16;
/// A long wave's first instructions stand for the rest.
const MAX_EVENTS: usize = 100_000;
const LDS_BANKS: u64 = 32;

/// One instruction that one wave ran.
#[derive(Clone, Copy)]
pub(super) struct Event {
    /// Its index in the program.
    pub instruction: u32,
    /// The cycles for which its addresses keep LDS or the vector cache busy.
    pub memory_cycles: u16,
    /// Both halves of a wave64 have active lanes.
    pub both_halves: bool,
    /// It accessed LDS.
    pub lds: bool,
}

/// The events of each wave of some workgroups.
#[derive(Default)]
pub(crate) struct Recording {
    pub(super) workgroups: Vec<Vec<Vec<Event>>>,
}

impl Recording {
    /// Says whether workgroup `index` of `count` is one of those recorded.
    pub fn start_workgroup(&mut self, index: u64, count: u64, waves: u32) -> bool {
        let sampled = index.is_multiple_of(count.div_ceil(MAX_WORKGROUPS));
        if sampled {
            self.workgroups.push(vec![Vec::new(); waves as usize]);
        }
        sampled
    }

    pub fn add(&mut self, wave: u32, instruction: usize, exec: u64, footprint: &mut Footprint) {
        let lds = footprint.lds.iter().any(|half| !half.is_empty());
        let memory_cycles = footprint.take_cycles() as u16;
        let Some(events) = self.workgroups.last_mut().map(|waves| &mut waves[wave as usize]) else {
            return;
        };
        if events.len() < MAX_EVENTS {
            let both_halves = exec as u32 != 0 && exec >> 32 != 0;
            events.push(Event { instruction: instruction as u32, memory_cycles, both_halves, lds });
        }
    }
}

/// The addresses of one memory instruction.
pub(crate) struct Footprint {
    /// The bytes that the vector cache delivers in a cycle, which are also its line.
    line_bytes: u64,
    lines: Vec<u64>,
    /// The dwords that the lanes move to or from device memory.
    dwords: u64,
    /// The LDS dwords that each 32 lanes access.
    lds: [Vec<u64>; 2],
}

impl Footprint {
    pub fn new(target: Target) -> Self {
        let line_bytes = if target.has(Feature::Wave32) { 128 } else { 64 };
        Self { line_bytes, lines: Vec::new(), dwords: 0, lds: Default::default() }
    }

    /// Adds a lane's access, whose dwords are `step` bytes apart.
    pub fn add(&mut self, space: Space, lane: usize, address: u64, size: usize, step: u32) {
        let dwords =
            (0..size.div_ceil(4) as u64).map(|at| address.wrapping_add(at * u64::from(step)));
        if space == Space::Lds {
            self.lds[lane / 32].extend(dwords.map(|address| address / 4));
        } else {
            self.dwords += size.div_ceil(4) as u64;
            self.lines.extend(dwords.map(|address| address / self.line_bytes));
        }
    }

    /// A cycle serves one cache line, or one dword from each LDS bank, and fills 32 registers at most.
    fn take_cycles(&mut self) -> u64 {
        let mut cycles = 0;
        for dwords in self.lds.iter_mut().filter(|dwords| !dwords.is_empty()) {
            let transfer = (dwords.len() as u64).div_ceil(LDS_BANKS);
            let mut banks = [0; LDS_BANKS as usize];
            distinct(dwords).for_each(|dword| banks[(dword % LDS_BANKS) as usize] += 1);
            cycles += banks.into_iter().fold(transfer, u64::max);
        }
        let transfer = (4 * std::mem::take(&mut self.dwords)).div_ceil(self.line_bytes);
        cycles + transfer.max(distinct(&mut self.lines).count() as u64)
    }
}

/// Empties a list, giving each of its values once.
fn distinct(values: &mut Vec<u64>) -> impl Iterator<Item = u64> {
    values.sort_unstable();
    values.dedup();
    values.drain(..)
}
