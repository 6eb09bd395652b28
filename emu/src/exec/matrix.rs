//! Matrix products: MFMA, SMFMAC, WMMA and SWMMAC. They ignore EXEC.

use wavelift_isa::{Feature, Inst, Mods, Reg, Target, Traits};

use super::operand::Place;
use super::wave::Wave;
use super::{Outcome, misuse};
use crate::alu::Number;
use crate::alu::format::{Format, Rounding, sticky_sum};

/// How a processor spreads matrices over lanes and registers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    Mfma,
    /// GFX11: every 16 lanes hold all of A and B.
    ReplicatedWmma,
    Wmma,
}

/// One of the two factors.
#[derive(Clone, Copy)]
struct Factor {
    reg: Reg,
    number: Number,
    /// Whether its even and its odd elements are negated.
    negated: [bool; 2],
}

/// A matrix instruction, ready to run. It computes `blocks` square products of this `size`.
pub(super) struct Product {
    layout: Layout,
    size: usize,
    depth: usize,
    blocks: usize,
    lanes: usize,
    result: Reg,
    accumulator: Place,
    number: Number,
    factors: [Factor; 2],
    /// The positions of a sparse A's elements, and which set of them is used.
    indices: Option<(Reg, usize)>,
    /// The factors lose all but 10 bits of their fraction.
    truncated: bool,
    /// The `neg` and `abs` of the accumulator.
    accumulator_sign: (bool, bool),
    /// A's blocks are broadcast, and B's lanes swizzled, as the controls say.
    broadcasts: bool,
    mods: Mods,
}

impl Product {
    pub fn plan(inst: &Inst, target: Target) -> Option<Self> {
        let (info, mods) = (inst.info(), inst.mods);
        let mut words = info.name.split('_').skip(2);
        let number = Number::parse(words.next()?, target)?;
        let mut shape = words.next()?.splitn(3, 'x');
        let (size, rest) = (shape.next()?.parse().ok()?, shape.nth(1)?);
        let (depth, glued) =
            rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
        let mut types =
            [glued].into_iter().chain(words).filter_map(|word| Number::parse(word, target));
        let by_control = info.name.ends_with("f8f6f4");
        let numbers = if by_control {
            const FORMATS: [Format; 5] =
                [Format::FP8, Format::BF8, Format::FP6, Format::BF6, Format::FP4];
            let format = |code: u8| FORMATS.get(usize::from(code)).copied().map(Number::Float);
            [format(mods.matrix().cbsz)?, format(mods.matrix().blgp)?]
        } else {
            let first = types.next()?;
            [first, types.next().unwrap_or(first)]
        };
        let layout = match (info.is(Traits::MFMA), target.has(Feature::WmmaReplicatedInputs)) {
            (true, _) => Layout::Mfma,
            (false, true) => Layout::ReplicatedWmma,
            (false, false) => Layout::Wmma,
        };
        let negates_by_blgp = number == Number::F64 && target.has(Feature::Cdna3);
        let [low, high] =
            if negates_by_blgp { [mods.matrix().blgp; 2] } else { [mods.neg, mods.abs] };
        let factor = |index: usize| {
            let negated = [low, high].map(|field| field >> index & 1 != 0);
            let reg = inst.sources()[index].reg()?;
            Some(match numbers[index] {
                Number::Unsigned(bits) if negated[0] => {
                    Factor { reg, number: Number::Signed(bits), negated: [false; 2] }
                }
                number => Factor { reg, number, negated },
            })
        };
        let result = inst.results().first()?.reg()?;
        let sparse = info.is(Traits::SPARSE);
        let set = match layout {
            Layout::Mfma if mods.matrix().cbsz == 0 => mods.matrix().abid,
            Layout::Mfma => 0,
            _ => mods.op_sel,
        };
        let elements = usize::from(result.dwords) * 64 * 32 / number.bits() as usize;
        Some(Self {
            layout,
            size,
            depth: depth.parse().ok()?,
            blocks: if layout == Layout::Mfma { elements / (size * size) } else { 1 },
            lanes: target.wave_size() as usize,
            result,
            accumulator: if sparse {
                Place::Vector(result)
            } else {
                Place::source(inst, 2, target)
            },
            number,
            factors: [factor(0)?, factor(1)?],
            indices: if sparse { Some((inst.sources()[2].reg()?, set.into())) } else { None },
            truncated: info.name.ends_with("xf32"),
            accumulator_sign: (low & 4 != 0, high & 4 != 0 && !negates_by_blgp),
            broadcasts: layout == Layout::Mfma && !sparse && !by_control && number != Number::F64,
            mods,
        })
    }

    /// The lane and the position in it of element `k` of a row of A or a column of B, each of which
    /// has `depth` elements of `bits` bits, with the number of elements in a lane.
    fn factor_position(
        &self,
        block: usize,
        line: usize,
        k: usize,
        depth: usize,
        bits: usize,
    ) -> (usize, usize, usize) {
        match self.layout {
            Layout::Mfma => {
                let groups = 64 / (self.size * self.blocks);
                let per_lane = depth / groups;
                // An operand of eight registers is two of four, one after the other.
                let run = if per_lane * bits == 256 { per_lane / 2 } else { per_lane };
                let lane = line + self.size * (block + self.blocks * (k / run % groups));
                (lane, k % run + k / (run * groups) * run, per_lane)
            }
            Layout::ReplicatedWmma => (line, k, depth),
            Layout::Wmma => {
                self.fold(line + 16 * (k / (depth / 2)), k % (depth / 2), depth / 2, bits)
            }
        }
    }

    /// A wave64 holds in its upper lanes what a wave32 holds in the upper half of its registers.
    fn fold(
        &self,
        lane: usize,
        item: usize,
        per_lane: usize,
        bits: usize,
    ) -> (usize, usize, usize) {
        let kept = if self.lanes == 64 && per_lane * bits > 32 { per_lane / 2 } else { per_lane };
        (lane + 32 * (item / kept), item % kept, kept)
    }

    /// The lane and the position in it of an element of C or D.
    fn result_position(&self, block: usize, row: usize, column: usize) -> (usize, usize) {
        let size = self.size;
        match self.layout {
            Layout::Mfma => {
                let height = if self.number == Number::F64 { 1 } else { 4 };
                let side_by_side = 64usize.div_ceil(size * size / height);
                let stacked = 64 / side_by_side / size;
                let lane = column
                    + size * (block % side_by_side + side_by_side * (row / height % stacked));
                let earlier_blocks = block / side_by_side * (size / stacked);
                (lane, earlier_blocks + row / (height * stacked) * height + row % height)
            }
            Layout::ReplicatedWmma => {
                let (rows, item) = (self.lanes / 16, row / (self.lanes / 16));
                let half = usize::from(self.mods.op_sel >> 2 & 1);
                (
                    column + 16 * (row % rows),
                    if self.number.bits() == 16 { 2 * item + half } else { item },
                )
            }
            Layout::Wmma => {
                let (lane, item, _) = self.fold(column + 16 * (row / 8), row % 8, 8, 32);
                (lane, item)
            }
        }
    }

    /// The lane that MFMA's `blgp` makes a lane of B read.
    fn swizzled(&self, lane: usize) -> usize {
        match self.mods.matrix().blgp {
            0 => lane,
            1 => lane % 32,
            2 => lane % 32 + 32,
            3 => (lane + 16) % 64,
            group => lane % 16 + 16 * usize::from(group & 3),
        }
    }

    /// A factor as dense rows of A or columns of B, block after block.
    fn read_factor(&self, wave: &Wave, which: usize) -> Vec<f64> {
        let Factor { reg, number, negated } = self.factors[which];
        let indices = self.indices.filter(|_| which == 0);
        let stored = if indices.is_some() { self.depth / 2 } else { self.depth };
        let controls = self.mods.matrix();
        let mut dense = vec![0.0; self.blocks * self.size * self.depth];
        for (at, line) in dense.chunks_mut(self.depth).enumerate() {
            let mut block = at / self.size;
            if self.broadcasts && which == 0 {
                let group = (1usize << controls.cbsz).min(self.blocks);
                block = block / group * group + usize::from(controls.abid) % group;
            }
            for k in 0..stored {
                let (mut lane, item, per_lane) =
                    self.factor_position(block, at % self.size, k, stored, number.bits() as usize);
                if self.broadcasts && which == 1 {
                    lane = self.swizzled(lane);
                }
                let bits = element(wave, reg, lane, item, number.bits());
                let value = number.float(if self.truncated { bits & !0x1fff } else { bits });
                let position = indices.map_or(k, |(reg, set)| {
                    k / 2 * 4 + element(wave, reg, lane, (set * per_lane + item) % 16, 2) as usize
                });
                line[position] += if negated[item % 2] { -value } else { value };
            }
        }
        dense
    }

    pub fn run(&self, wave: &mut Wave) -> Outcome {
        if self.layout == Layout::ReplicatedWmma {
            let units = self.factors.iter().flat_map(|factor| factor.reg.units());
            let differs =
                |lanes: [u32; 64]| lanes[..self.lanes].chunks(16).any(|copy| copy != &lanes[..16]);
            if units.map(|unit| wave.register(unit as u16)).any(differs) {
                return misuse("every 16 lanes must hold the same copy of a WMMA's factors");
            }
        }
        let (a, b) = (self.read_factor(wave, 0), self.read_factor(wave, 1));
        let bits = self.number.bits();
        let mut results = Vec::with_capacity(self.blocks * self.size * self.size);
        for (at, left) in a.chunks(self.depth).enumerate() {
            let (block, row) = (at / self.size, at % self.size);
            for (column, right) in
                b.chunks(self.depth).skip(block * self.size).take(self.size).enumerate()
            {
                let (lane, item) = self.result_position(block, row, column);
                let addend = match self.accumulator {
                    Place::Vector(reg) => element(wave, reg, lane, item, bits),
                    uniform => uniform.read(wave, 0),
                };
                results.push((lane, item, self.accumulate(left, right, addend)));
            }
        }
        for (lane, item, value) in results {
            wave.set_bit_field(self.result, lane, item * bits as usize, bits, value);
        }
        Ok(())
    }

    /// Products of full-width floats are a chain of fused multiply-adds; narrower ones round once.
    fn accumulate(&self, left: &[f64], right: &[f64], addend: u64) -> u64 {
        let (negate, absolute) = self.accumulator_sign;
        let addend = self.number.float(addend);
        let addend = if absolute { addend.abs() } else { addend } * if negate { -1.0 } else { 1.0 };
        let step: fn(f64, f64, f64) -> f64 = match self.factors[0].number {
            Number::F64 => f64::mul_add,
            Number::F32 => |a, b, sum| Format::F32.round(sticky_sum(a * b, sum)),
            _ => |a, b, sum| a * b + sum,
        };
        let sum = left.iter().zip(right).fold(addend, |sum, (&a, &b)| step(a, b, sum));
        match self.number {
            Number::Float(format) => format.encode(sum, Rounding::NearestEven),
            integer if self.mods.clamp => integer.saturate(sum as i128) as u64 & integer.mask(),
            integer => sum as i64 as u64 & integer.mask(),
        }
    }
}

/// Element `item` of one lane of a tuple of registers.
fn element(wave: &Wave, reg: Reg, lane: usize, item: usize, bits: u32) -> u64 {
    wave.bit_field(reg, lane, item * bits as usize, bits)
}
