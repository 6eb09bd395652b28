//! A call with an input for each lane, and what it must give.
//!
//! A signature is its arguments, then `->` and its results. Besides CLIF's types there are those
//! that LLVM spells differently: `bool`, `bf16`, `ptr1`, `ptr3` and vectors of three lanes. A suffix
//! says what an argument holds:
//!
//! | Suffix | Values |
//! |---|---|
//! | none | Anything, special values included. |
//! | `~` | Small multiples of a quarter, never zero, so that sums of products are exact. |
//! | `+` | Moderate positive floats. |
//! | `%N` | Integers below N. |
//! | `=N` | That constant. |

use std::fmt;

use wavelift::Target;
use wavelift_testing::Random;

use crate::number::{Float, field, join, mask, random_float, random_integer};

/// The work-items of a workgroup: one wave64, or two wave32.
pub const LANES: usize = 64;
/// The bytes of a call's memory.
pub const MEMORY: usize = 16 * LANES;

#[derive(Clone)]
pub struct Type {
    pub lane: String,
    pub lanes: u32,
}

impl Type {
    pub fn parse(text: &str) -> Self {
        let (lane, lanes) = text.split_once('x').unwrap_or((text, "1"));
        Self { lane: lane.into(), lanes: lanes.parse().unwrap() }
    }

    pub fn float(&self) -> Option<Float> {
        Float::named(&self.lane, false)
    }

    fn clif_lane(&self) -> &str {
        match &*self.lane {
            "bool" => "i8",
            "bf16" => "i16",
            "ptr3" => "i32",
            "ptr1" | "ptr4" => "i64",
            lane => lane,
        }
    }

    pub fn lane_bits(&self) -> u32 {
        self.clif_lane()[1..].parse().unwrap()
    }

    pub fn bytes(&self) -> usize {
        (self.lane_bits() * self.lanes.next_power_of_two() / 8) as usize
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.lanes.next_power_of_two() {
            1 => write!(f, "{}", self.clif_lane()),
            lanes => write!(f, "{}x{lanes}", self.clif_lane()),
        }
    }
}

/// Where an argument comes from.
#[derive(Clone)]
pub enum Source {
    Constant(i128),
    /// Each work-item's bytes in turn. A pointer holds an offset into the call's memory.
    Lanes(Vec<u8>),
    /// A resource for the call's memory: its stride, records and flags.
    Resource([u32; 3]),
}

/// Where the memory behind a `ptr1` is while the call runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Global,
    Lds,
    /// Each work-item has its own 16 bytes.
    Private,
    /// Each of the three in turn, behind one generic address.
    Mixed,
}

#[derive(Clone)]
pub struct Call {
    /// `%intrinsic`, or a CLIF instruction with `$N` for each argument.
    pub name: String,
    pub args: Vec<(Type, Source)>,
    pub results: Vec<Type>,
    /// How many work-items there are.
    pub count: usize,
    /// The work-items of each 64 that make the call.
    pub active: u64,
    /// The size of a workgroup.
    pub block: usize,
    pub attributes: &'static str,
    pub memory: Vec<u8>,
    pub place: Place,
}

/// What a launch leaves: each result's bytes for each work-item in turn, and the memory.
#[derive(Clone)]
pub struct Outcome {
    pub results: Vec<Vec<u8>>,
    pub memory: Vec<u8>,
}

pub fn bytes_of(ty: &Type, values: impl IntoIterator<Item = u128>) -> Vec<u8> {
    let size = ty.bytes();
    values.into_iter().flat_map(|value| value.to_le_bytes().into_iter().take(size)).collect()
}

pub fn value_of(bytes: &[u8]) -> u128 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u128::from(byte))
}

fn generate(random: &mut Random, ty: &Type, suffix: &str) -> u128 {
    join(
        ty.lane_bits(),
        (0..ty.lanes).map(|_| match (ty.float(), suffix) {
            (Some(format), "~") => {
                format.encode((1 + random.below(12)) as f64 * random.pick(&[0.25, -0.25]))
            }
            (Some(format), "+") => format.encode(2f64.powf(random.unit() * 3.0)),
            (Some(format), _) => random_float(random, format),
            _ if ty.lane == "bool" => random.below(2),
            (None, "") => random_integer(random, ty.lane_bits()),
            (None, limit) => random.below(limit[1..].parse().unwrap()),
        }),
    )
}

impl Call {
    pub fn new(name: &str, signature: &str) -> Self {
        Self::of_size(name, signature, LANES)
    }

    pub fn of_size(name: &str, signature: &str, count: usize) -> Self {
        let mut random = Random(
            name.bytes()
                .chain(signature.bytes())
                .fold(0, |seed, byte| seed.rotate_left(5) ^ u64::from(byte)),
        );
        let (args, results) = signature.split_once("->").unwrap_or((signature, ""));
        let args = args.split_whitespace().map(|word| {
            let (ty, suffix) = word.split_at(word.find(['~', '+', '%', '=']).unwrap_or(word.len()));
            let ty = Type::parse(ty);
            let source = match suffix.strip_prefix('=') {
                Some(constant) => Source::Constant(constant.parse().unwrap()),
                None if ty.bytes() > 16 => Source::Lanes(Vec::new()),
                None => Source::Lanes(bytes_of(
                    &ty,
                    (0..count).map(|_| generate(&mut random, &ty, suffix)),
                )),
            };
            (ty, source)
        });
        let (args, results) =
            (args.collect(), results.split_whitespace().map(Type::parse).collect());
        let (name, memory) = (name.into(), Vec::new());
        Self {
            name,
            args,
            results,
            count,
            active: u64::MAX,
            block: LANES,
            attributes: "",
            memory,
            place: Place::Global,
        }
    }

    /// Replaces an argument's value in each work-item.
    pub fn with(mut self, index: usize, value: impl FnMut(usize) -> u128) -> Self {
        self.args[index].1 =
            Source::Lanes(bytes_of(&self.args[index].0, (0..self.count).map(value)));
        self
    }

    pub fn arg(&self, index: usize, item: usize) -> u128 {
        let (ty, source) = &self.args[index];
        match source {
            Source::Constant(value) => *value as u128 & mask(ty.lane_bits()),
            Source::Lanes(bytes) => value_of(&bytes[item * ty.bytes()..][..ty.bytes()]),
            Source::Resource(_) => 0,
        }
    }

    pub fn is_active(&self, item: usize) -> bool {
        self.active >> (item % 64) & 1 != 0
    }

    /// Expects what `define` gives for each active work-item. A second result is the upper 64 bits.
    pub fn gives(self, mut define: impl FnMut(&Self, usize) -> u128) -> Case {
        let values: Vec<_> = (0..self.count)
            .map(|item| if self.is_active(item) { define(&self, item) } else { 0 })
            .collect();
        let bits = if self.results.len() > 1 { 64 } else { 128 };
        let column =
            |(ty, index)| bytes_of(ty, values.iter().map(|&value| field(value, bits, index)));
        let expected = Outcome {
            results: self.results.iter().zip(0..).map(column).collect(),
            memory: self.memory.clone(),
        };
        Case { call: self, expected, ulps: 0.0, is_defined: |_| true, unspecified: Vec::new() }
    }

    /// Expects a function of each work-item's own arguments.
    pub fn maps(self, define: impl Fn(&[u128]) -> u128) -> Case {
        self.gives(|call, item| {
            define(&(0..call.args.len()).map(|index| call.arg(index, item)).collect::<Vec<_>>())
        })
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}(", self.name)?;
        for (ty, source) in &self.args {
            match source {
                Source::Constant(value) => write!(f, "{value} ")?,
                _ => write!(f, "{ty} ")?,
            }
        }
        write!(f, ") by {} {:?} {:#x} {}", self.block, self.place, self.active, self.attributes)
    }
}

/// Gives each work-item of some cases its own workgroup, so that the scalar unit does what it can.
pub fn make_some_uniform(cases: &mut [Case], target: Target) {
    let first = (target.elf_flags() + target.wave_size()) as usize % 3;
    let own = cases
        .iter_mut()
        .skip(first)
        .step_by(3)
        .filter(|case| !case.call.name.starts_with("%amdgcn_"));
    own.for_each(|case| case.call.block = 1);
}

pub struct Case {
    pub call: Call,
    pub expected: Outcome,
    /// How far a float result may be from the expected one. Any NaN matches any other.
    pub ulps: f64,
    /// Whether a lane of a vector result counts.
    pub is_defined: fn(usize) -> bool,
    /// The bytes of memory that may end as anything.
    pub unspecified: Vec<usize>,
}

impl Case {
    pub fn within(self, ulps: f64) -> Self {
        Self { ulps, ..self }
    }

    pub fn judge(&self, outcome: &Outcome) -> Result<(), String> {
        let call = &self.call;
        for ((ty, wanted), got) in
            call.results.iter().zip(&self.expected.results).zip(&outcome.results)
        {
            let size = ty.lane_bits() as usize / 8;
            for (at, (wanted, got)) in
                wanted.chunks(size).map(value_of).zip(got.chunks(size).map(value_of)).enumerate()
            {
                let (item, lane) = (at * size / ty.bytes(), at % (ty.bytes() / size));
                let close = |format: Float| {
                    let (wanted, got) = (format.decode(wanted), format.decode(got));
                    wanted.is_nan() && got.is_nan()
                        || self.ulps > 0.0 && (wanted - got).abs() <= self.ulps * format.ulp(wanted)
                };
                if wanted != got
                    && lane < ty.lanes as usize
                    && (self.is_defined)(lane)
                    && !ty.float().is_some_and(close)
                {
                    let narrow =
                        (0..call.args.len()).filter(|&index| call.args[index].0.bytes() <= 16);
                    let args: Vec<_> = narrow.map(|index| call.arg(index, item)).collect();
                    return Err(format!(
                        "work-item {item}, lane {lane}: {args:x?} gave {got:#x}, not {wanted:#x}"
                    ));
                }
            }
        }
        match (0..outcome.memory.len()).find(|at| {
            outcome.memory[*at] != self.expected.memory[*at] && !self.unspecified.contains(at)
        }) {
            Some(at) => Err(format!(
                "byte {at} of memory is {:#x}, not {:#x}",
                outcome.memory[at], self.expected.memory[at]
            )),
            None => Ok(()),
        }
    }
}
