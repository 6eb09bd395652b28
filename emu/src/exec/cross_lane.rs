//! Instructions that move values between lanes or between whole registers.

use wavelift_isa::{Dpp, Feature, Form, Inst, Mods, Target};

use super::operand::Place;
use super::wave::{Lanes, Wave};
use super::{Outcome, misuse};
use crate::alu::Mnemonic;

/// How a DPP instruction takes its first source from other lanes.
#[derive(Clone, Copy)]
pub(super) enum Shuffle {
    Pattern(Dpp),
    /// DPP8's control word.
    Eight(u32),
}

/// A source as the lanes see it after a [`Shuffle`].
pub(super) struct Shuffled {
    pub values: [u64; 64],
    /// The lanes that write a result.
    pub enabled: u64,
}

impl Shuffle {
    pub fn of(inst: &Inst) -> Option<Self> {
        match inst.form {
            Form::Dpp | Form::Vop3Dpp => Some(Self::Pattern(inst.mods.dpp())),
            Form::Dpp8 | Form::Vop3Dpp8 => Some(Self::Eight(inst.mods.control)),
            _ => None,
        }
    }

    pub fn apply(self, wave: &Wave, place: Place) -> Shuffled {
        match self {
            Self::Pattern(dpp) => {
                let masked = |lane: usize| {
                    dpp.row_mask >> (lane / 16) & dpp.bank_mask >> (lane / 4 % 4) & 1 == 0
                };
                let mut shuffled =
                    gather(wave, place, dpp.fetch_inactive, dpp.bound_ctrl, |lane| {
                        dpp_source(dpp.ctrl, lane)
                    });
                for lane in Lanes(shuffled.enabled).filter(|&lane| masked(lane)) {
                    shuffled.enabled &= !(1 << lane);
                }
                shuffled
            }
            Self::Eight(control) => {
                let source =
                    |lane: usize| Some(lane & !7 | (control >> (3 * (lane % 8)) & 7) as usize);
                gather(wave, place, control & Mods::DPP8_FETCH_INACTIVE != 0, true, source)
            }
        }
    }
}

/// Gives each active lane the value of its source lane. Where that is missing or inactive, the lane
/// reads zero if `read_zero` says so, and is otherwise not written.
fn gather(
    wave: &Wave,
    place: Place,
    fetch_inactive: bool,
    read_zero: bool,
    source: impl Fn(usize) -> Option<usize>,
) -> Shuffled {
    let exec = wave.exec();
    let mut shuffled = Shuffled { values: [0; 64], enabled: exec };
    for lane in Lanes(exec) {
        match source(lane)
            .filter(|&from| from < wave.lanes() && (fetch_inactive || exec >> from & 1 != 0))
        {
            Some(from) => shuffled.values[lane] = place.read(wave, from),
            None if read_zero => {}
            None => shuffled.enabled &= !(1 << lane),
        }
    }
    shuffled
}

fn dpp_source(ctrl: u16, lane: usize) -> Option<usize> {
    let (row, column, amount) = (lane & !15, lane & 15, usize::from(ctrl & 15));
    Some(match (ctrl & !15, ctrl) {
        (..Dpp::ROW_SHL, _) => lane & !3 | usize::from(ctrl) >> (2 * (lane & 3)) & 3,
        (Dpp::ROW_SHL, _) => row + Some(column + amount).filter(|&from| from < 16)?,
        (Dpp::ROW_SHR, _) => row + column.checked_sub(amount)?,
        (Dpp::ROW_ROR, _) => row + (column + 16 - amount) % 16,
        (Dpp::ROW_SHARE, _) => row + amount,
        (Dpp::ROW_XMASK, _) => lane ^ amount,
        (_, Dpp::WAVE_SHL1) => lane + 1,
        (_, Dpp::WAVE_ROL1) => (lane + 1) % 64,
        (_, Dpp::WAVE_SHR1) => lane.checked_sub(1)?,
        (_, Dpp::WAVE_ROR1) => (lane + 63) % 64,
        (_, Dpp::ROW_MIRROR) => lane ^ 15,
        (_, Dpp::ROW_HALF_MIRROR) => lane ^ 7,
        (_, Dpp::ROW_BCAST15) => row.checked_sub(1)?,
        (_, Dpp::ROW_BCAST31) if lane >= 32 => 31,
        _ => return None,
    })
}

/// The lane that `ds_swizzle_b32` reads.
fn swizzle_source(pattern: usize, lane: usize) -> usize {
    let field = |shift: usize| pattern >> shift & 31;
    let low = lane & 31;
    lane & 32
        | match pattern {
            // The order of a fast Fourier transform.
            0xe000.. => {
                usize::from((low as u8).reverse_bits() >> 3) >> field(0).count_ones()
                    | low & field(0)
            }
            0xc000.. => {
                let rotation = if pattern & 1 << 10 != 0 { 32 - field(5) } else { field(5) };
                low & field(0) | (low + rotation) & 31 & !field(0)
            }
            0x8000.. => low & !3 | pattern >> (2 * (low & 3)) & 3,
            _ => (low & field(0) | field(5)) ^ field(10),
        }
}

#[derive(Clone, Copy)]
enum Kind {
    ReadFirstLane,
    ReadLane,
    WriteLane,
    /// Reads within a row of 16, or from the row whose number differs by `other_row`.
    PermuteRow {
        other_row: usize,
        per_lane: bool,
    },
    SwapHalves,
    /// Exchanges two registers, or 16-bit halves of them.
    Swap {
        bits: u32,
    },
    /// Exchanges the odd groups of this many lanes of one register with the even groups of another.
    SwapGroups(usize),
    Swizzle,
    /// `ds_bpermute_b32`.
    Pull {
        fetch_inactive: bool,
    },
    /// `ds_permute_b32`.
    Push,
}

/// A cross-lane instruction, ready to run.
pub(super) struct CrossLane {
    kind: Kind,
    result: u16,
    sources: [Place; 3],
    mods: Mods,
    /// The lanes that a DS permute can reach.
    span: usize,
}

impl CrossLane {
    pub fn plan(inst: &Inst, mnemonic: &Mnemonic, target: Target) -> Option<Self> {
        let row = |other_row, per_lane| Kind::PermuteRow { other_row, per_lane };
        let kind = match (mnemonic.unit, mnemonic.stem) {
            ("v", "readfirstlane") => Kind::ReadFirstLane,
            ("v", "readlane") => Kind::ReadLane,
            ("v", "writelane") => Kind::WriteLane,
            ("v", "permlane16") => row(0, false),
            ("v", "permlanex16") => row(16, false),
            ("v", "permlane16_var") => row(0, true),
            ("v", "permlanex16_var") => row(16, true),
            ("v", "permlane64") => Kind::SwapHalves,
            ("v", "swap") => Kind::Swap { bits: mnemonic.first()?.bits() },
            ("v", "permlane16_swap") => Kind::SwapGroups(16),
            ("v", "permlane32_swap") => Kind::SwapGroups(32),
            ("ds", "swizzle") => Kind::Swizzle,
            ("ds", "bpermute") => Kind::Pull { fetch_inactive: false },
            ("ds", "bpermute_fi") => Kind::Pull { fetch_inactive: true },
            ("ds", "permute") => Kind::Push,
            _ => return None,
        };
        Some(Self {
            kind,
            result: inst.results().first()?.reg()?.first,
            sources: [0, 1, 2].map(|index| Place::source(inst, index, target)),
            mods: inst.mods,
            span: if target.has(Feature::BpermuteHalfWave) {
                32
            } else {
                target.wave_size() as usize
            },
        })
    }

    pub fn run(&self, wave: &mut Wave) -> Outcome {
        let [a, b, c] = self.sources;
        let exec = wave.exec();
        let selected = b.read(wave, 0) as usize % wave.lanes();
        let (fetch_inactive, bound_ctrl) = (self.mods.op_sel & 1 != 0, self.mods.op_sel & 2 != 0);
        let addressed = |wave: &Wave, lane: usize| {
            let address = a.read(wave, lane) as usize + self.mods.offset as usize;
            lane / self.span * self.span + address / 4 % self.span
        };
        let shuffled = match self.kind {
            Kind::ReadFirstLane | Kind::ReadLane => {
                let first = Lanes(exec).next().unwrap_or(0);
                let lane = if matches!(self.kind, Kind::ReadLane) { selected } else { first };
                wave.set_scalar(self.result, 1, a.read(wave, lane));
                return Ok(());
            }
            Kind::WriteLane => {
                *wave.lane_mut(self.result, selected) = a.read(wave, 0) as u32;
                return Ok(());
            }
            Kind::Swap { .. } | Kind::SwapGroups(_) => return self.exchange(wave),
            Kind::PermuteRow { other_row, per_lane } => {
                let table = b.read(wave, 0) & 0xffff_ffff | c.read(wave, 0) << 32;
                let column = |lane| {
                    if per_lane { b.read(wave, lane) } else { table >> (4 * (lane & 15)) }
                };
                gather(wave, a, fetch_inactive, bound_ctrl, |lane| {
                    Some((lane & !15 ^ other_row) | column(lane) as usize & 15)
                })
            }
            Kind::SwapHalves if wave.halves == 1 => return Ok(()),
            Kind::SwapHalves => gather(wave, a, true, true, |lane| Some(lane ^ 32)),
            Kind::Swizzle => gather(wave, a, false, true, |lane| {
                Some(swizzle_source(self.mods.offset as u16 as usize, lane))
            }),
            Kind::Pull { fetch_inactive } => {
                gather(wave, b, fetch_inactive, true, |lane| Some(addressed(wave, lane)))
            }
            Kind::Push => {
                let mut values = [0; 64];
                for lane in Lanes(exec) {
                    values[addressed(wave, lane)] = b.read(wave, lane);
                }
                Shuffled { values, enabled: exec }
            }
        };
        for lane in Lanes(shuffled.enabled) {
            *wave.lane_mut(self.result, lane) = shuffled.values[lane] as u32;
        }
        Ok(())
    }

    fn exchange(&self, wave: &mut Wave) -> Outcome {
        let Place::Vector(other) = self.sources[0] else {
            return misuse("a swap needs two VGPRs");
        };
        let (x, y) = (self.result, other.first);
        let (old_x, old_y) = (wave.register(x), wave.register(y));
        for lane in Lanes(wave.exec()) {
            match self.kind {
                Kind::SwapGroups(size) if lane & size != 0 => {
                    *wave.lane_mut(x, lane) = old_y[lane ^ size]
                }
                Kind::SwapGroups(size) => *wave.lane_mut(y, lane) = old_x[lane ^ size],
                Kind::Swap { bits } => {
                    let shift = |bit: u8| if self.mods.op_sel & bit != 0 { 16 } else { 0 };
                    let (x_shift, y_shift) = (shift(Mods::RESULT_HIGH), shift(1));
                    let mask = u32::MAX >> (32 - bits);
                    let difference = (old_x[lane] >> x_shift ^ old_y[lane] >> y_shift) & mask;
                    *wave.lane_mut(x, lane) ^= difference << x_shift;
                    *wave.lane_mut(y, lane) ^= difference << y_shift;
                }
                _ => {}
            }
        }
        Ok(())
    }
}
