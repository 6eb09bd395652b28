//! Runs a launch: its workgroups one after another, and each one's waves in a seeded random order.

mod entry;
mod packet;

use crate::exec::wave::{Lanes, Status, Wave};
use crate::exec::{Decoded, Machine, Observer, Program, RegisterBudget};
use crate::memory::Memory;
use crate::random::{Random, fill_with_junk, mix};
use crate::timing::{self, Footprint, Recording};
use crate::{CodeObject, Fault, FaultKind, Kernel, Launch, LaunchError, Options, Statistics, Step};
pub(crate) use packet::Dispatch;

pub(crate) fn run(
    memory: &mut Memory,
    object: &CodeObject,
    program: &mut Program,
    kernel: &Kernel,
    launch: &Launch,
    options: Options,
) -> Result<Statistics, LaunchError> {
    let dispatch = Dispatch::prepare(memory, program.base, kernel, launch)?;
    program.reset_counts();
    let registers = RegisterBudget::new(&kernel.descriptor, kernel.target);
    let mut run = Run {
        machine: Machine::new(memory, program, registers, mix(options.seed)),
        object,
        program,
        dispatch: &dispatch,
        random: Random(options.seed),
        budget: options.budget,
        watcher: Watcher {
            target: kernel.target,
            workgroup: [0; 3],
            trace: options.trace,
            recording: options.timing.then(Recording::default),
            records: false,
        },
    };
    let statistics = run.grid().map(|()| run.statistics(options.profile));
    memory.free(dispatch.packet)?;
    Ok(statistics?)
}

/// Passes each instruction to the user's callback and to the timing model's recording.
struct Watcher<'a> {
    target: wavelift_isa::Target,
    workgroup: [u32; 3],
    trace: Option<&'a mut dyn FnMut(&Step)>,
    recording: Option<Recording>,
    /// The recording includes this workgroup.
    records: bool,
}

impl Observer for Watcher<'_> {
    fn before(&mut self, decoded: &Decoded, wave: &Wave) {
        if let Some(trace) = &mut self.trace {
            let (target, workgroup, instructions) =
                (self.target, self.workgroup, decoded.instructions());
            trace(&Step {
                target,
                workgroup,
                wave: wave.index,
                pc: decoded.pc,
                exec: wave.exec(),
                instructions,
            });
        }
    }

    fn after(&mut self, index: usize, wave: &Wave, machine: &mut Machine) {
        if let (Some(recording), Some(footprint)) = (&mut self.recording, &mut machine.footprint) {
            recording.add(wave.index, index, wave.exec(), footprint);
        }
    }
}

struct Run<'a, 'o> {
    machine: Machine<'a>,
    object: &'a CodeObject,
    program: &'a mut Program,
    dispatch: &'a Dispatch<'a>,
    random: Random,
    budget: u64,
    watcher: Watcher<'o>,
}

impl Run<'_, '_> {
    fn workgroups(&self) -> u64 {
        self.dispatch.launch.grid.iter().fold(1, |count, &side| count.saturating_mul(side.into()))
    }

    fn grid(&mut self) -> Result<(), Box<Fault>> {
        let [width, height, _] = self.dispatch.launch.grid.map(u64::from);
        let kernel = self.dispatch.kernel;
        let layout = kernel.descriptor.entry_layout(kernel.target);
        let (count, waves) = (self.workgroups(), self.dispatch.waves_per_workgroup());
        self.machine.lds.resize(self.dispatch.lds_bytes as usize, 0);
        for flat in 0..count {
            let id =
                [flat % width, flat / width % height, flat / width / height].map(|id| id as u32);
            let recording = self.watcher.recording.as_mut();
            self.watcher.records =
                recording.is_some_and(|recording| recording.start_workgroup(flat, count, waves));
            self.watcher.workgroup = id;
            self.machine.footprint = self.watcher.records.then(|| Footprint::new(kernel.target));
            (self.machine.barrier_signals, self.machine.barrier_members) = (0, waves);
            fill_with_junk(&mut self.machine.lds, self.random.next());
            let start = |index| {
                self.dispatch.start_wave(&self.machine, &layout, id, index, &mut self.random)
            };
            let mut waves: Vec<_> = (0..waves).map(start).collect();
            self.workgroup(&mut waves).map_err(|(kind, wave)| self.fault(*kind, &waves[wave]))?;
        }
        Ok(())
    }

    /// A fault comes with the index of its wave.
    fn workgroup(&mut self, waves: &mut [Wave]) -> Result<(), (Box<FaultKind>, usize)> {
        loop {
            self.update_barrier(waves);
            let first = self.random.below(waves.len());
            let mut order = (first..waves.len()).chain(0..first);
            let Some(index) = order.find(|&index| waves[index].status == Status::Running) else {
                let Some(stuck) = waves.iter().position(|wave| wave.status == Status::AtBarrier)
                else {
                    return Ok(());
                };
                // Report the barrier itself, which the wave has stepped over.
                waves[stuck].pc -= 4;
                return Err((FaultKind::Deadlock.into(), stuck));
            };
            if self.machine.issued >= self.budget {
                return Err((FaultKind::BudgetExceeded(self.budget).into(), index));
            }
            // Short turns interleave the waves finely, and long ones let one run far ahead.
            let turn = 1 << self.random.below(13);
            let until = self.budget.min(self.machine.issued + turn);
            let watches = self.watcher.records || self.watcher.trace.is_some();
            let observer = watches.then_some(&mut self.watcher as &mut dyn Observer);
            self.machine
                .run(self.program, &mut waves[index], until, observer)
                .map_err(|kind| (kind, index))?;
        }
    }

    /// Completes the barrier once every wave has signalled it or ended, and wakes those that wait.
    fn update_barrier(&mut self, waves: &mut [Wave]) {
        let arrived = |wave: &Wave| wave.signalled || wave.status == Status::Ended;
        let completes = self.machine.barrier_signals > 0 && waves.iter().all(arrived);
        if completes {
            self.machine.barrier_signals = 0;
        }
        for wave in waves {
            if completes {
                (wave.signalled, wave.barrier_complete) = (false, true);
            }
            if wave.status == Status::AtBarrier && wave.barrier_complete {
                (wave.status, wave.barrier_complete) = (Status::Running, false);
            }
        }
    }

    fn fault(&self, kind: FaultKind, wave: &Wave) -> Box<Fault> {
        let decoded = self.program.find(wave.pc).map(|index| &self.program.decoded[index]);
        let function = self.object.function_at(wave.pc).map(|symbol| &symbol.name);
        let lane = self.machine.lane.or(Lanes(wave.exec()).next()).unwrap_or(0);
        Box::new(Fault {
            kind,
            pc: wave.pc,
            instruction: decoded
                .map_or_else(|| "?".to_owned(), |decoded| decoded.text(self.machine.target)),
            function: function.unwrap_or(&self.dispatch.kernel.name).clone(),
            workgroup: self.watcher.workgroup,
            work_item: self.dispatch.work_item(wave.index, lane),
        })
    }

    fn statistics(&self, with_profile: bool) -> Statistics {
        let visited =
            || self.program.visited.iter().map(|&index| &self.program.decoded[index as usize]);
        let mut profile: Vec<_> =
            visited().filter(|_| with_profile).map(|decoded| (decoded.pc, decoded.count)).collect();
        profile.sort_unstable();
        let Dispatch { kernel, workgroup_size, lds_bytes, .. } = *self.dispatch;
        let estimate = |recording| {
            timing::cycles(
                recording,
                self.program,
                kernel,
                workgroup_size,
                lds_bytes,
                self.machine.issued,
            )
        };
        Statistics {
            executed: visited()
                .filter(|decoded| decoded.is_work())
                .map(|decoded| decoded.count)
                .sum(),
            issued: self.machine.issued,
            waves: self.workgroups() * u64::from(self.dispatch.waves_per_workgroup()),
            cycles: self.watcher.recording.as_ref().map(estimate),
            profile,
        }
    }
}
