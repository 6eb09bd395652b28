//! How many registers are live at each instruction.
//!
//! A value counts as live from its definition to its last use in the order of the code, and to the
//! end of any loop that it is carried into. That is a little more than the truth where the two
//! arms of a branch need different values, and takes one pass.

use std::ops::{Add, Range, Sub};

use cranelift_entity::EntityRef;
use wavelift_isa::{Feature, Target};
use wavelift_mir::{Bank, Class, Function, Operand, VReg};

/// A number of registers of each kind, or a change in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pressure {
    pub vector: i16,
    pub scalar: i16,
}

impl Pressure {
    #[inline]
    fn zip(self, other: Pressure, f: impl Fn(i16, i16) -> i16) -> Pressure {
        Pressure { vector: f(self.vector, other.vector), scalar: f(self.scalar, other.scalar) }
    }

    #[inline]
    pub fn max(self, other: Pressure) -> Pressure {
        self.zip(other, i16::max)
    }

    #[inline]
    pub fn min(self, other: Pressure) -> Pressure {
        self.zip(other, i16::min)
    }

    /// The greatest of each kind.
    #[inline]
    pub fn peak(profile: &[Pressure]) -> Pressure {
        profile.iter().fold(Pressure::default(), |peak, &point| peak.max(point))
    }
}

// A function that overflows these spills heavily in any order, so its figures do not matter.
impl Add for Pressure {
    type Output = Pressure;
    #[inline]
    fn add(self, other: Pressure) -> Pressure {
        self.zip(other, i16::wrapping_add)
    }
}

impl Sub for Pressure {
    type Output = Pressure;
    #[inline]
    fn sub(self, other: Pressure) -> Pressure {
        self.zip(other, i16::wrapping_sub)
    }
}

/// Where a virtual register is live.
#[derive(Clone, Copy, Debug)]
pub struct Interval {
    /// It is live just before each instruction from this one,
    start: u32,
    /// up to but not including this one.
    pub end: u32,
    /// The registers that it takes.
    pub size: Pressure,
}

#[derive(Debug, Default)]
pub struct Liveness {
    intervals: Vec<Interval>,
    /// The pressure just before each instruction.
    profile: Vec<Pressure>,
    /// For each block, the end of the last block that branches back to it, or zero.
    loop_ends: Vec<u32>,
    /// The instructions of the loops around the current block, outermost first.
    loops: Vec<Range<u32>>,
}

impl Liveness {
    pub fn compute(&mut self, target: Target, function: &Function) {
        self.intervals.clear();
        let interval =
            |&class| Interval { start: u32::MAX, end: 0, size: size_of_class(class, target) };
        self.intervals.extend(function.classes.values().map(interval));
        self.loop_ends.clear();
        self.loop_ends.resize(function.blocks.len(), 0);
        for (block, data) in &function.blocks {
            for edge in data.edges.iter().filter(|edge| edge.to <= block) {
                self.loop_ends[edge.to.index()] = data.insts.end;
            }
        }

        self.loops.clear();
        for (block, data) in &function.blocks {
            let (start, end) = (data.insts.start, data.insts.end);
            while self.loops.pop_if(|innermost| innermost.end <= start).is_some() {}
            if self.loop_ends[block.index()] > start {
                self.loops.push(start..self.loop_ends[block.index()]);
            }
            self.define(&function.operands[data.params.range()], start);
            for index in start..end {
                let inst = &function.insts[index as usize];
                let (results, sources) =
                    function.operands[inst.operands.range()].split_at(inst.results as usize);
                self.read(sources, index + 1);
                self.define(results, index + 1);
            }
            for edge in &data.edges {
                self.read(&function.operands[edge.args.range()], end + 1);
            }
        }

        self.profile.clear();
        self.profile.resize(function.insts.len() + 2, Pressure::default());
        for interval in self.intervals.iter().filter(|interval| interval.start < interval.end) {
            let (start, end) = (interval.start as usize, interval.end as usize);
            self.profile[start] = self.profile[start] + interval.size;
            self.profile[end] = self.profile[end] - interval.size;
        }
        let mut live = Pressure::default();
        for point in &mut self.profile {
            live = live + *point;
            *point = live;
        }
    }

    #[inline(always)]
    fn define(&mut self, results: &[Operand], start: u32) {
        for result in results {
            if let Operand::Virtual { reg, .. } = *result {
                let interval = &mut self.intervals[reg.index()];
                interval.start = interval.start.min(start);
            }
        }
    }

    #[inline(always)]
    fn read(&mut self, sources: &[Operand], end: u32) {
        let innermost = self.loops.last().map(|innermost| innermost.start);
        for source in sources {
            let Operand::Virtual { reg, .. } = *source else {
                continue;
            };
            let interval = &mut self.intervals[reg.index()];
            if interval.end > end {
                continue;
            }
            interval.end = end;
            if innermost.is_some_and(|start| interval.start <= start) {
                let outermost = self.loops.partition_point(|around| around.start < interval.start);
                interval.end = end.max(self.loops[outermost].end + 1);
            }
        }
    }

    #[inline]
    pub fn interval(&self, reg: VReg) -> Interval {
        self.intervals[reg.index()]
    }

    pub fn before(&self, index: usize) -> Pressure {
        self.profile[index]
    }

    /// The greatest pressure around the instructions `insts`.
    pub fn peak(&self, insts: Range<usize>) -> Pressure {
        Pressure::peak(&self.profile[insts.start..=insts.end])
    }

    /// The pressure before each of `insts`.
    pub fn profile_mut(&mut self, insts: Range<usize>) -> &mut [Pressure] {
        &mut self.profile[insts]
    }
}

fn size_of_class(class: Class, target: Target) -> Pressure {
    let dwords = i16::from(class.dwords);
    match class.bank {
        Bank::Scalar | Bank::Mask => Pressure { vector: 0, scalar: dwords },
        Bank::Accumulator if !target.has(Feature::UnifiedVgprFile) => Pressure::default(),
        _ => Pressure { vector: dwords, scalar: 0 },
    }
}
