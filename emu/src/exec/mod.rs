//! Runs the instructions of one wave.

mod access;
mod arithmetic;
mod budget;
mod control;
mod cross_lane;
mod indexed;
mod matrix;
mod operand;
mod program;
pub(crate) mod wave;
mod wide;

use wavelift_isa::waits::{Caution, FlatReach};
use wavelift_isa::{Class, Feature, Reg, Target, Traits};

pub(crate) use access::Resource;
pub(crate) use budget::RegisterBudget;
pub(crate) use program::{Decoded, Program};

use crate::FaultKind;
use crate::alu::Mode;
use crate::memory::Memory;
use crate::timing::Footprint;
use access::ScalarCache;
use program::Action;
use wave::{Status, Wave, unit};

/// The result of running an instruction. The fault is boxed to keep the usual case small.
pub(crate) type Outcome<T = ()> = Result<T, Box<FaultKind>>;

#[cold]
fn misuse<T>(reason: &'static str) -> Outcome<T> {
    Err(FaultKind::Misuse(reason).into())
}

/// What the waves of a launch share.
pub(crate) struct Machine<'a> {
    pub target: Target,
    pub seed: u64,
    pub memory: &'a mut Memory,
    /// The device address of the code object's address 0.
    pub code_base: u64,
    /// The running workgroup's LDS.
    pub lds: Vec<u8>,
    /// How many waves have signalled the workgroup's barrier, and how many have not ended.
    pub barrier_signals: u32,
    pub barrier_members: u32,
    pub registers: RegisterBudget,
    /// Instructions run so far, which also serves as the clock.
    pub issued: u64,
    /// The lane whose memory access is under way.
    pub lane: Option<usize>,
    /// Collects a memory instruction's addresses for the timing model.
    pub footprint: Option<Footprint>,
    scalar_cache: ScalarCache,
    /// A lane of the current instruction has accessed LDS.
    reached_lds: bool,
}

/// Sees each instruction that a wave runs.
pub(crate) trait Observer {
    fn before(&mut self, decoded: &Decoded, wave: &Wave);
    fn after(&mut self, index: usize, wave: &Wave, machine: &mut Machine);
}

impl<'a> Machine<'a> {
    pub fn new(
        memory: &'a mut Memory,
        program: &Program,
        registers: RegisterBudget,
        seed: u64,
    ) -> Self {
        Self {
            target: program.target,
            seed,
            memory,
            code_base: program.base,
            lds: Vec::new(),
            barrier_signals: 0,
            barrier_members: 1,
            registers,
            issued: 0,
            lane: None,
            footprint: None,
            scalar_cache: ScalarCache::new(),
            reached_lds: false,
        }
    }

    /// Runs a wave until it stops or `issued` reaches `until`. After a fault, the wave's `pc` is
    /// the faulting instruction's.
    pub fn run(
        &mut self,
        program: &mut Program,
        wave: &mut Wave,
        until: u64,
        mut observer: Option<&mut dyn Observer>,
    ) -> Outcome {
        while wave.status == Status::Running && self.issued < until {
            let pc = wave.pc;
            let index = match program.find(pc) {
                Some(index) => index,
                None => program.decode(self.memory, pc)?,
            };
            let decoded = &mut program.decoded[index];
            if decoded.count == 0 {
                decoded.instructions().iter().try_for_each(|inst| self.registers.admit(inst))?;
                program.visited.push(index as u32);
            }
            decoded.count += 1;
            self.issued += 1;
            if let Some(observer) = &mut observer {
                observer.before(decoded, wave);
            }
            wave.pc += u64::from(decoded.size);
            self.step(decoded, wave).inspect_err(|_| wave.pc = pc)?;
            if let Some(observer) = &mut observer {
                observer.after(index, wave, self);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn step(&mut self, decoded: &Decoded, wave: &mut Wave) -> Outcome {
        let indexing = wave.mode.bits & Mode::GPR_INDEXING != 0
            && decoded.instructions()[0].info().class == Class::Valu;
        if indexing || matches!(decoded.action, Action::Indexed) {
            return self.step_indexed(decoded, wave);
        }
        self.perform(decoded, wave)
    }

    #[cold]
    fn step_indexed(&mut self, decoded: &Decoded, wave: &mut Wave) -> Outcome {
        let inst = indexed::resolve(&decoded.instructions()[0], wave.m0())?;
        self.registers.admit(&inst)?;
        self.perform(&Decoded::new(inst, None, decoded.pc, decoded.size, self.target), wave)
    }

    fn perform(&mut self, decoded: &Decoded, wave: &mut Wave) -> Outcome {
        if wave.in_flight.busy().overlaps(&decoded.touched) {
            self.check_waits(decoded, wave)?;
        }
        if decoded.reads_zero_flags {
            wave.set_scalar(Reg::VCCZ.first, 1, (wave.mask(unit::VCC) == 0).into());
            wave.set_scalar(Reg::EXECZ.first, 1, (wave.exec() == 0).into());
        }
        match &decoded.action {
            Action::Vector(plan) => plan.run_vector(self, wave)?,
            Action::Dual(plan) => plan.run(self, wave)?,
            Action::Scalar(plan) => plan.run_scalar(self, wave),
            Action::Control(plan) => plan.run(self, wave)?,
            Action::Transfer(plan) => plan.run(self, wave)?,
            Action::ScalarLoad(plan) => plan.run(self, wave)?,
            Action::CrossLane(plan) => plan.run(wave)?,
            Action::Matrix(plan) => plan.run(wave)?,
            Action::ScaledConversion(plan) => plan.run(wave),
            Action::QuadDifferences(plan) => plan.run(wave),
            Action::Counter(plan) => plan.run(self, wave)?,
            Action::Indexed | Action::Unmodelled => return Err(FaultKind::Unmodelled.into()),
        }
        if decoded.uses_counters {
            let inst = &decoded.instructions()[0];
            // A flat access raises both counters wherever it goes. Only code that has no other
            // way to reach global memory leaves the LDS counter out.
            let reached_lds = std::mem::take(&mut self.reached_lds);
            let reach = if reached_lds || self.target.has(Feature::GlobalInsts) {
                FlatReach::Any
            } else {
                FlatReach::Memory
            };
            // The static analysis assumes that a callee has waited; here it really runs.
            if !inst.info().is(Traits::CALL) {
                wave.in_flight.advance(inst, self.target, reach);
            }
        }
        Ok(())
    }

    #[cold]
    fn check_waits(&self, decoded: &Decoded, wave: &Wave) -> Outcome {
        for inst in decoded.instructions() {
            let wait = wave.in_flight.needed_by(
                inst,
                self.target,
                FlatReach::Memory,
                Caution::CertainOnly,
            );
            if !wait.is_none() {
                return Err(FaultKind::MissingWait {
                    needed: wait.display(self.target).to_string(),
                }
                .into());
            }
        }
        Ok(())
    }
}
