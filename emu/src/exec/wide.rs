//! Lane-wise instructions on more elements than two registers hold: gfx950's scaled conversions,
//! and `v_mqsad_u32_u8`.

use smallvec::SmallVec;
use wavelift_isa::{Inst, Reg, Role, Target};

use super::operand::{Place, Source};
use super::wave::{Lanes, Wave};
use crate::alu::format::{Format, Rounding, ldexp};
use crate::alu::{self, Mnemonic, Number};

/// A `v_cvt_scalef32_*` instruction, ready to run. It multiplies by a power of two as it widens,
/// and divides by it as it narrows.
pub(super) struct ScaledConversion {
    result: Reg,
    to: Format,
    from: Format,
    count: usize,
    /// The elements come from each of these in turn.
    inputs: SmallVec<[Source; 2]>,
    /// The random bits of stochastic rounding.
    random: Option<Place>,
    scale: Source,
    /// The bit at which the first element is read, and the bit at which it is written.
    input_start: usize,
    result_start: usize,
    preserves: bool,
}

impl ScaledConversion {
    pub fn plan(inst: &Inst, mnemonic: &Mnemonic, target: Target) -> Option<Self> {
        let variant = mnemonic.stem.strip_prefix("cvt_scalef32")?;
        let (to, from) = (mnemonic.first()?, mnemonic.last()?);
        let count = if variant.ends_with(['2', '6']) {
            32
        } else {
            1 + usize::from(variant.ends_with("pk"))
        };
        let listed = inst.info().sources().iter().filter(|about| about.role != Role::Tied).count();
        let stochastic = variant.starts_with("_sr");
        // `op_sel` is applied here, to the whole run of elements.
        let mut plain = *inst;
        plain.mods.op_sel = 0;
        let op_sel = usize::from(inst.mods.op_sel);
        let start = |number: Number, byte: usize, half: usize| match count * number.bits() as usize
        {
            8 => 8 * (byte & 3),
            16 => 16 * (half & 1),
            _ => 0,
        };
        Some(Self {
            result: inst.results().first()?.reg()?,
            to: to.format(),
            from: from.format(),
            count,
            inputs: (0..listed - 1 - usize::from(stochastic))
                .map(|at| Source::new(&plain, at, from, target))
                .collect(),
            random: stochastic.then(|| Place::source(inst, 1, target)),
            scale: Source::new(&plain, listed - 1, Number::F32, target),
            input_start: start(from, op_sel, op_sel),
            result_start: start(to, op_sel >> 2, op_sel >> 3),
            preserves: listed < inst.sources().len(),
        })
    }

    fn input(&self, wave: &Wave, lane: usize, index: usize) -> f64 {
        let source = &self.inputs[index % self.inputs.len()];
        let start = self.input_start + index / self.inputs.len() * self.from.bits() as usize;
        self.from.decode(match source.place {
            Place::Vector(reg) if reg.dwords > 2 => {
                wave.bit_field(reg, lane, start, self.from.bits())
            }
            place => source.modify(place.read(wave, lane)) >> start,
        })
    }

    pub fn run(&self, wave: &mut Wave) {
        let (bits, narrows) = (self.to.bits(), self.to.bits() < self.from.bits());
        for lane in Lanes(wave.exec()) {
            let exponent = (self.scale.place.read(wave, lane) >> 23 & 255) as i32 - 127;
            let mut random = self.random.map(|place| place.read(wave, lane) as u32);
            let convert = |index| {
                let scaled = ldexp(
                    self.input(wave, lane, index),
                    if narrows { -exponent } else { exponent },
                );
                let value = if exponent == 128 { f64::NAN } else { scaled };
                let rounding = random.map_or(Rounding::NearestEven, |bits| {
                    alu::stochastic_rounding(self.to, value, bits)
                });
                random = random.map(alu::next_random);
                alu::narrow(self.to, wave.mode, value, rounding)
            };
            let values: SmallVec<[u64; 32]> = (0..self.count).map(convert).collect();
            if !self.preserves {
                *wave.lane_mut(self.result.first, lane) = 0;
            }
            for (index, value) in values.into_iter().enumerate() {
                wave.set_bit_field(
                    self.result,
                    lane,
                    self.result_start + index * bits as usize,
                    bits,
                    value,
                );
            }
        }
    }
}

/// `v_mqsad_u32_u8`: four masked sums of differences, each added to a register of its own.
pub(super) struct QuadDifferences {
    result: Reg,
    sources: [Place; 2],
    addends: Reg,
}

impl QuadDifferences {
    pub fn plan(inst: &Inst, mnemonic: &Mnemonic, target: Target) -> Option<Self> {
        (mnemonic.stem == "mqsad").then_some(())?;
        let sources = [0, 1].map(|index| Place::source(inst, index, target));
        Some(Self { result: inst.results()[0].reg()?, sources, addends: inst.sources()[2].reg()? })
    }

    pub fn run(&self, wave: &mut Wave) {
        for lane in Lanes(wave.exec()) {
            let [window, reference] = self.sources.map(|place| i128::from(place.read(wave, lane)));
            for at in 0..4 {
                let sum = alu::differences(window >> (8 * at), reference, 8, true) as u32;
                *wave.lane_mut(self.result.first + at, lane) =
                    sum.wrapping_add(wave.lane(self.addends.first + at, lane));
            }
        }
    }
}
