//! The timing model: replays a launch's recorded waves on one fully occupied compute unit.
//!
//! `docs/emulator.md` says what it models and what it leaves out.

mod cost;
mod recording;
mod replay;

use wavelift_isa::{Feature, Op, Target};

pub(crate) use recording::{Footprint, Recording};

use crate::Kernel;
use crate::exec::Program;
use cost::{Cost, Effect, PORTS, Port};
use replay::Replay;

/// The model runs this many times as many waves as fit at the highest occupancy, so that starting
/// and draining weigh the same whatever a kernel's own occupancy is.
const ROUNDS: usize = 3;
/// How many cycles of work LDS and the vector cache each queue before they stall a wave.
const QUEUE_CYCLES: u64 = 64;
const NEVER: u64 = u64::MAX;

/// The cycles that a launch of `issued` instructions takes.
pub(crate) fn cycles(
    recording: &Recording,
    program: &Program,
    kernel: &Kernel,
    workgroup_size: u32,
    lds_bytes: u32,
    issued: u64,
) -> u64 {
    let target = kernel.target;
    let simds = target.simds_per_workgroup() as usize;
    let waves = workgroup_size.div_ceil(target.wave_size()) as usize;
    let vgprs = kernel.descriptor.declared_vgprs(target);
    let occupancy =
        target.occupancy(kernel.metadata.sgpr_count, vgprs, lds_bytes, workgroup_size) as usize;
    let most = (target.max_waves() as usize * simds / waves).max(1);
    let mut unit = ComputeUnit {
        target,
        costs: program.decoded.iter().map(|decoded| Cost::of(decoded, target)).collect(),
        recording,
        simds: (0..simds).map(|_| Simd::default()).collect(),
        workgroups: vec![Workgroup::default(); (occupancy * simds / waves).max(1)],
        pipes: Default::default(),
        started: 0,
        total: (ROUNDS * most).next_multiple_of(recording.workgroups.len()),
        issued: 0,
        end: 0,
    };
    unit.run();
    (u128::from(unit.end) * u128::from(issued)).div_ceil(unit.issued.max(1).into()) as u64
}

#[derive(Default)]
struct Simd<'a> {
    /// Oldest first, which is the order in which they are offered each port.
    waves: Vec<Replay<'a>>,
    /// When each port and each side unit is next free.
    ports: [u64; PORTS],
    sides: [u64; 2],
    /// Nothing can issue before this.
    next: u64,
}

#[derive(Clone, Copy, Default)]
struct Workgroup {
    live: u32,
    /// The live waves that have signalled the forming barrier.
    arrived: u32,
    barriers_completed: u32,
}

struct ComputeUnit<'a> {
    target: Target,
    costs: Vec<Cost>,
    recording: &'a Recording,
    simds: Vec<Simd<'a>>,
    /// The resident workgroups.
    workgroups: Vec<Workgroup>,
    /// When LDS and the vector cache are next free. Each half of a WGP has its own.
    pipes: [[u64; 2]; 2],
    /// How many workgroups have started, of the `total` to run.
    started: usize,
    total: usize,
    issued: u64,
    end: u64,
}

impl ComputeUnit<'_> {
    fn run(&mut self) {
        for slot in 0..self.workgroups.len() {
            self.start_workgroup(slot, 0);
        }
        while let Some((now, simd)) = self.simds.iter().map(|simd| simd.next).zip(0..).min()
            && now != NEVER
        {
            self.arbitrate(simd, now);
        }
    }

    fn start_workgroup(&mut self, slot: usize, now: u64) {
        if self.started == self.total {
            return;
        }
        let waves = &self.recording.workgroups[self.started % self.recording.workgroups.len()];
        self.started += 1;
        self.workgroups[slot] = Workgroup { live: waves.len() as u32, ..Workgroup::default() };
        for (index, events) in waves.iter().enumerate() {
            let mut wave = Replay::new(events, slot, now);
            wave.prepare(&self.costs[events[0].instruction as usize], false);
            let home = (slot * waves.len() + index) % self.simds.len();
            self.simds[home].waves.push(wave);
            self.simds[home].next = self.simds[home].next.min(now);
        }
    }

    /// Issues what one SIMD can at `now`, and works out when to look at it again.
    fn arbitrate(&mut self, simd: usize, now: u64) {
        self.simds[simd].next = NEVER;
        let mut index = 0;
        while index < self.simds[simd].waves.len() {
            let earliest = self.earliest(simd, index, now);
            if earliest <= now {
                self.issue(simd, index, now);
            } else {
                self.simds[simd].next = self.simds[simd].next.min(earliest);
                index += 1;
            }
        }
    }

    /// A time before which a wave cannot issue. It is exact if it is not after `now`.
    #[inline]
    fn earliest(&self, simd: usize, index: usize, now: u64) -> u64 {
        let Simd { waves, ports, sides, .. } = &self.simds[simd];
        let wave = &waves[index];
        let time = wave.ready.max(ports[wave.port as usize]);
        if time > now {
            return time;
        } else if wave.waits > self.workgroups[wave.workgroup].barriers_completed {
            return NEVER;
        }
        let event = wave.events[0];
        match self.costs[event.instruction as usize].side {
            Some((unit, _)) => sides[unit as usize],
            None => self
                .pipe(simd, wave.port, event.lds)
                .map_or(time, |(half, kind)| self.pipes[half][kind].saturating_sub(QUEUE_CYCLES)),
        }
    }

    /// The indices in `pipes` of the one that an instruction uses.
    fn pipe(&self, simd: usize, port: Port, lds: bool) -> Option<(usize, usize)> {
        let half = if self.target.wgp_mode() { simd / 2 } else { 0 };
        matches!(port, Port::Lds | Port::Memory)
            .then_some((half, usize::from(port == Port::Memory && !lds)))
    }

    fn issue(&mut self, simd: usize, index: usize, now: u64) {
        let event = self.simds[simd].waves[index].events[0];
        let cost = &self.costs[event.instruction as usize];
        let pipe = self.pipe(simd, cost.port, event.lds);
        let Simd { waves, ports, sides, .. } = &mut self.simds[simd];
        let wave = &mut waves[index];
        let passes = 1 + u64::from(cost.repeats && event.both_halves);
        // An instruction that issues before its operands are ready stalls the port for every wave.
        let start = now.max(wave.operands_ready);
        let mut finish = start + cost.latency + (passes - 1) * cost.issue;
        wave.ready = start + passes * cost.issue;
        if cost.port != Port::Internal {
            ports[cost.port as usize] = wave.ready;
        }
        if let Some((unit, busy)) = cost.side {
            sides[unit as usize] = start + passes * busy;
        }
        if let Some((half, kind)) = pipe {
            let free = &mut self.pipes[half][kind];
            // A permute has no addresses, but still passes through LDS.
            *free = now.max(*free)
                + u64::from(event.memory_cycles).max(self.target.lane_mask_dwords().into());
            let lds_latency = u64::from(self.target.timing(Op::ds_load_b32).latency)
                * u64::from(self.target.cycles_per_slot());
            finish = *free + if event.lds { lds_latency } else { cost.latency };
        }
        wave.record(cost, event, start, finish);
        wave.events = &wave.events[1..];
        self.issued += 1;
        self.end = self.end.max(wave.ready);

        let slot = wave.workgroup;
        let workgroup = &mut self.workgroups[slot];
        if let Effect::Barrier { signal, wait } = cost.effect {
            wave.signals += u32::from(signal);
            wave.waits += u32::from(wait);
            workgroup.arrived += u32::from(signal);
        }
        if let Some(next) = wave.events.first().map(|next| &self.costs[next.instruction as usize]) {
            if next.pc != cost.next_pc {
                // A taken branch refills the instruction buffer.
                wave.ready = finish;
            }
            wave.prepare(next, self.target.has(Feature::DelayAlu));
        } else {
            workgroup.live -= 1;
            workgroup.arrived -= u32::from(wave.signals > workgroup.barriers_completed);
            waves.remove(index);
        }
        if workgroup.live == 0 {
            self.start_workgroup(slot, now + 1);
        } else if workgroup.arrived >= workgroup.live {
            workgroup.arrived = 0;
            workgroup.barriers_completed += 1;
            self.simds.iter_mut().for_each(|simd| simd.next = simd.next.min(now + 1));
        }
    }
}
