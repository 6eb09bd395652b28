//! Branches, barriers, hardware registers and the other instructions that steer a wave.

use wavelift_isa::{Feature, Inst, Operand, Reg, Target, Traits};

use super::operand::Place;
use super::wave::{Status, Wave, unit};
use super::{Machine, Outcome, misuse};
use crate::FaultKind;
use crate::alu::{Mnemonic, Mode};
use crate::memory::{PRIVATE_APERTURE, SHARED_APERTURE};

/// The numbers of the hardware registers that are modelled.
mod hardware {
    pub const MODE: u32 = 1;
    pub const MEMORY_BASES: u32 = 15;
    pub const FLAT_SCRATCH_LO: u32 = 20;
    pub const FLAT_SCRATCH_HI: u32 = 21;
    pub const SHADER_CYCLES: u32 = 29;
    pub const SHADER_CYCLES_HI: u32 = 30;
}

/// The message of `s_sendmsg_rtn` that asks for the real-time clock.
const GET_REALTIME: i32 = 131;

/// A control instruction, ready to run.
#[derive(Clone, Copy)]
pub(super) enum Control {
    /// Has no effect that a program can see.
    Nothing,
    End,
    Trap(u8),
    Illegal(&'static str),
    /// Jumps by `distance` bytes if the mask at `unit` being non-zero equals `when`.
    BranchIf {
        unit: u16,
        dwords: u8,
        when: bool,
        distance: i64,
    },
    /// Saves the next address, then jumps by a distance or to an address.
    Jump {
        link: Option<Reg>,
        distance: i64,
        address: Option<Place>,
    },
    Barrier {
        signal: bool,
        wait: bool,
        report_first: bool,
    },
    BarrierState(Reg),
    Clock(Reg),
    Constant(Reg, u64),
    GetField {
        result: Reg,
        field: Field,
    },
    SetField {
        value: Place,
        field: Field,
    },
    /// Replaces bits of M0 and turns VGPR indexing on or off.
    Indexing {
        index: Option<Place>,
        operands: Option<u32>,
        enable: Option<bool>,
    },
    InvalidateScalarCache,
}

/// Some bits of a hardware register.
#[derive(Clone, Copy)]
pub(super) struct Field {
    register: u32,
    shift: u32,
    mask: u32,
}

impl Field {
    fn decode(immediate: i32) -> Self {
        let bits = immediate as u32;
        Self {
            register: bits & 63,
            shift: bits >> 6 & 31,
            mask: u32::MAX >> (31 - (bits >> 11 & 31)),
        }
    }

    fn insert(self, register: &mut u32, value: u32) {
        *register = *register & !(self.mask << self.shift) | (value & self.mask) << self.shift;
    }
}

impl Control {
    pub fn plan(inst: &Inst, mnemonic: &Mnemonic, target: Target) -> Option<Self> {
        let immediate = inst.mods.offset;
        let distance = 4 * i64::from(immediate as i16);
        let result = inst.results().first().and_then(|operand| operand.reg());
        let source = Place::source(inst, 0, target);
        let branch = |unit, dwords, when| Self::BranchIf { unit, dwords, when, distance };
        let mask = target.lane_mask_dwords();
        let set_mode = |shift| Self::SetField {
            value: Place::Constant(immediate as u64),
            field: Field { register: hardware::MODE, shift, mask: 15 },
        };
        let indexing = |index, operands, enable| Self::Indexing { index, operands, enable };
        let barrier = |signal, wait, report_first| Self::Barrier { signal, wait, report_first };
        let workgroup_barrier =
            inst.sources().first().map_or(immediate as i16 == -1, |id| *id == Operand::MINUS_ONE);
        if mnemonic.unit != "s" {
            return matches!(mnemonic.stem, "nop" | "pipeflush" | "clrexcp")
                .then_some(Self::Nothing);
        }
        Some(match mnemonic.stem {
            _ if inst.info().is(Traits::WAIT) => Self::Nothing,
            "nop"
            | "delay_alu"
            | "clause"
            | "sleep"
            | "sleep_var"
            | "setprio"
            | "wakeup"
            | "sendmsg"
            | "set_inst_prefetch_distance"
            | "icache_inv"
            | "incperflevel"
            | "decperflevel"
            | "ttracedata"
            | "ttracedata_imm"
            | "waitcnt_depctr"
            | "wait_idle" => Self::Nothing,
            stem if stem.starts_with("dcache_inv") || stem == "gl1_inv" => {
                Self::InvalidateScalarCache
            }
            "endpgm" => Self::End,
            "trap" => Self::Trap(immediate as u8),
            "code_end" => Self::Illegal("the wave ran into the padding after the code"),
            "sethalt" | "sendmsghalt" => Self::Illegal("the wave halted"),
            "branch" | "call" | "getpc" => Self::Jump { link: result, distance, address: None },
            "setpc" | "swappc" => Self::Jump { link: result, distance: 0, address: Some(source) },
            "cbranch_scc0" => branch(unit::SCC, 1, false),
            "cbranch_scc1" => branch(unit::SCC, 1, true),
            "cbranch_vccz" => branch(unit::VCC, mask, false),
            "cbranch_vccnz" => branch(unit::VCC, mask, true),
            "cbranch_execz" => branch(unit::EXEC, mask, false),
            "cbranch_execnz" => branch(unit::EXEC, mask, true),
            "barrier" => barrier(true, true, false),
            "barrier_signal" if workgroup_barrier => barrier(true, false, false),
            "barrier_signal_isfirst" if workgroup_barrier => barrier(true, false, true),
            "barrier_wait" if workgroup_barrier => barrier(false, true, false),
            "get_barrier_state" if workgroup_barrier => Self::BarrierState(result?),
            "memtime" | "memrealtime" => Self::Clock(result?),
            "sendmsg_rtn" if immediate == GET_REALTIME => Self::Clock(result?),
            "sendmsg_rtn" => Self::Constant(result?, 0),
            "getreg" => Self::GetField { result: result?, field: Field::decode(immediate) },
            "setreg" | "setreg_imm32" => {
                Self::SetField { value: source, field: Field::decode(immediate) }
            }
            "round_mode" => set_mode(Mode::ROUNDING_SHIFT),
            "denorm_mode" => set_mode(Mode::DENORMALS_SHIFT),
            "set_gpr_idx_on" => indexing(Some(source), Some(immediate as u32), Some(true)),
            "set_gpr_idx_off" => indexing(None, None, Some(false)),
            "set_gpr_idx_idx" => indexing(Some(source), None, None),
            "set_gpr_idx_mode" => indexing(None, Some(immediate as u32), None),
            _ => return None,
        })
    }

    /// Runs the instruction. The wave's `pc` is already that of the next one.
    #[inline]
    pub fn run(&self, machine: &mut Machine, wave: &mut Wave) -> Outcome {
        match *self {
            Self::Nothing => {}
            Self::End => {
                wave.status = Status::Ended;
                machine.barrier_members -= 1;
            }
            Self::Trap(id) => return Err(FaultKind::Trap { id }.into()),
            Self::Illegal(reason) => return misuse(reason),
            Self::BranchIf { unit, dwords, when, distance } => {
                if (wave.scalar(unit, dwords) != 0) == when {
                    wave.pc = wave.pc.wrapping_add_signed(distance);
                }
            }
            Self::Jump { link, distance, address } => {
                let next = machine.code_base + wave.pc;
                let to =
                    address.map_or(next.wrapping_add_signed(distance), |place| place.read(wave, 0));
                if let Some(link) = link {
                    wave.set_scalar(link.first, 2, next);
                }
                wave.pc = to.wrapping_sub(machine.code_base);
            }
            Self::Barrier { signal, wait, report_first } => {
                if signal && wave.signalled {
                    return misuse("the wave signalled one barrier twice");
                } else if report_first {
                    wave.set_scc(machine.barrier_signals == 0);
                }
                wave.signalled |= signal;
                machine.barrier_signals += u32::from(signal);
                if wait {
                    wave.status = Status::AtBarrier;
                }
            }
            Self::BarrierState(result) => {
                let state = machine.barrier_signals << 16 | machine.barrier_members << 4 | 1;
                wave.set_scalar(result.first, 1, state.into());
            }
            Self::Clock(result) => wave.set_scalar(result.first, result.dwords, machine.issued),
            Self::Constant(result, value) => wave.set_scalar(result.first, result.dwords, value),
            Self::GetField { result, field } => {
                let value =
                    hardware_register(machine, wave, field.register) >> field.shift & field.mask;
                wave.set_scalar(result.first, 1, value.into());
            }
            Self::SetField { value, field } => {
                let value = value.read(wave, 0) as u32;
                let flat_scratch = machine.target.has(Feature::FlatScratchBySetreg);
                let register = match field.register {
                    hardware::MODE => &mut wave.mode.bits,
                    hardware::FLAT_SCRATCH_LO if flat_scratch => {
                        &mut wave.scalars[usize::from(unit::FLAT_SCRATCH)]
                    }
                    hardware::FLAT_SCRATCH_HI if flat_scratch => {
                        &mut wave.scalars[usize::from(unit::FLAT_SCRATCH) + 1]
                    }
                    _ => return Err(FaultKind::Unmodelled.into()),
                };
                field.insert(register, value);
            }
            Self::Indexing { index, operands, enable } => {
                let m0 = index.map_or(wave.m0(), |index| {
                    wave.m0() & !0xff | index.read(wave, 0) as u32 & 0xff
                });
                let m0 = operands.map_or(m0, |operands| m0 & !0xf000 | (operands & 15) << 12);
                wave.set_scalar(unit::M0, 1, m0.into());
                if let Some(enable) = enable {
                    wave.mode.bits = wave.mode.bits & !Mode::GPR_INDEXING
                        | if enable { Mode::GPR_INDEXING } else { 0 };
                }
            }
            Self::InvalidateScalarCache => machine.scalar_cache.clear(),
        }
        Ok(())
    }
}

/// The registers that identify the hardware or hold its status read as zero.
fn hardware_register(machine: &Machine, wave: &Wave, register: u32) -> u32 {
    let flat_scratch = wave.scalar(unit::FLAT_SCRATCH, 2);
    let rdna = machine.target.has(Feature::Wave32);
    match register {
        hardware::MODE => wave.mode.bits,
        hardware::MEMORY_BASES => (PRIVATE_APERTURE >> 48 | SHARED_APERTURE >> 48 << 16) as u32,
        hardware::FLAT_SCRATCH_LO if rdna => flat_scratch as u32,
        hardware::FLAT_SCRATCH_HI if rdna => (flat_scratch >> 32) as u32,
        hardware::SHADER_CYCLES => machine.issued as u32,
        hardware::SHADER_CYCLES_HI => (machine.issued >> 32) as u32,
        _ => 0,
    }
}
