//! What one instruction asks of the compute unit.

use smallvec::SmallVec;
use wavelift_isa::waits::{Counter, Effects, FlatReach, Wait};
use wavelift_isa::{Capabilities, Class, Feature, Latency, Op, Reg, Target, Traits};

use crate::exec::Decoded;

/// The parts of a SIMD that can each start an instruction, of different waves, at the same time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Port {
    Vector,
    /// Scalar arithmetic and scalar memory.
    Scalar,
    Branch,
    Lds,
    Memory,
    /// Waits and hints, which take only their own wave's time.
    Internal,
}

pub(super) const PORTS: usize = Port::Internal as usize + 1;

/// Units that work on after the vector port has started them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SideUnit {
    Transcendental,
    Matrix,
}

/// What an instruction does besides taking time.
#[derive(Clone, Copy)]
pub(super) enum Effect {
    None,
    Wait(Wait),
    /// Waits for every vector result.
    DrainVector,
    /// `s_delay_alu` with this immediate.
    Delay(u16),
    Barrier {
        signal: bool,
        wait: bool,
    },
}

/// All times are in cycles.
pub(super) struct Cost {
    pub port: Port,
    /// How long it keeps its port, and its wave from issuing again.
    pub issue: u64,
    /// The unit that it starts, and how long it keeps it.
    pub side: Option<(SideUnit, u64)>,
    pub latency: u64,
    /// A wave64 runs it as two wave32 instructions.
    pub repeats: bool,
    pub effect: Effect,
    /// The counters that it raises: if it stays out of LDS, and if not.
    pub counters: [SmallVec<[Counter; 3]>; 2],
    pub reads: SmallVec<[Reg; 8]>,
    /// The registers that are ready after its latency. Waits cover a memory instruction's.
    pub writes: SmallVec<[Reg; 4]>,
    pub pc: u64,
    pub next_pc: u64,
}

impl Cost {
    pub fn of(decoded: &Decoded, target: Target) -> Self {
        let halves = decoded.instructions();
        let (inst, info) = (&halves[0], halves[0].info());
        let slot = u64::from(target.cycles_per_slot());
        let timing = target.timing(inst.op);
        let busy = u64::from(timing.issue) * slot;
        let rdna = target.has(Feature::Wave32);
        let immediate = inst.mods.offset as u16;
        let side = match info.latency {
            Latency::Trans if rdna => Some((SideUnit::Transcendental, busy)),
            Latency::Matrix if !rdna => Some((SideUnit::Matrix, busy)),
            _ => None,
        };
        let port = match info.class {
            _ if info.latency == Latency::Branch || info.is(Traits::BRANCH | Traits::CALL) => {
                Port::Branch
            }
            Class::Valu => Port::Vector,
            Class::Salu | Class::Smem => Port::Scalar,
            Class::Control => Port::Internal,
            Class::Ds => Port::Lds,
            _ => Port::Memory,
        };
        let issue = match inst.op {
            Op::s_delay_alu => 0,
            Op::s_nop => slot * (u64::from(immediate & 15) + 1),
            Op::s_sleep => slot + 64 * u64::from(immediate & 127),
            _ if side.is_some() => slot,
            _ => busy,
        };
        let barrier = |signal, wait| Effect::Barrier { signal, wait };
        let effect = match inst.op {
            Op::s_delay_alu => Effect::Delay(immediate),
            Op::s_waitcnt_depctr if immediate >> 12 == 0 && target.has(Feature::DelayAlu) => {
                Effect::DrainVector
            }
            Op::s_barrier => barrier(true, true),
            Op::s_barrier_signal | Op::s_barrier_signal_isfirst => barrier(true, false),
            Op::s_barrier_wait => barrier(false, true),
            _ => Wait::of(inst, target).map_or(Effect::None, Effect::Wait),
        };
        // What VOPD can pair also runs both halves of a wave64 at once.
        let single_pass = info.is(Traits::WMMA)
            || target.has(Feature::Vopd)
                && target.capabilities(inst.op).intersects(Capabilities::DUAL_Y);
        let counters = [FlatReach::Memory, FlatReach::Any].map(|reach| {
            let events = Effects::of(inst, target, reach).events;
            Counter::ALL
                .into_iter()
                .filter(|&counter| target.counted_events(counter).intersects(events))
                .collect()
        });
        let computes = halves.iter().filter(|_| !info.class.is_memory());
        Self {
            port,
            issue,
            side,
            latency: u64::from(timing.latency) * slot,
            repeats: rdna && port == Port::Vector && !single_pass,
            effect,
            counters,
            reads: halves.iter().flat_map(|inst| inst.reads(target)).collect(),
            writes: computes.flat_map(|inst| inst.writes(target)).collect(),
            pc: decoded.pc,
            next_pc: decoded.pc + u64::from(decoded.size),
        }
    }
}
