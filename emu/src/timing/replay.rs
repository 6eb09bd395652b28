//! One wave's progress through its recorded instructions.

use std::collections::VecDeque;

use wavelift_isa::Reg;
use wavelift_isa::waits::Counter;

use super::cost::{Cost, Effect, Port};
use super::recording::Event;

pub(super) struct Replay<'a> {
    /// The instructions still to issue.
    pub events: &'a [Event],
    /// When the next of them can issue, as far as this wave is concerned.
    pub ready: u64,
    /// The next instruction's port.
    pub port: Port,
    /// When its vector operands are ready, if it issues without waiting for them.
    pub operands_ready: u64,
    /// How many barriers the wave has signalled, and how many it has waited for.
    pub signals: u32,
    pub waits: u32,
    /// The index of its workgroup among the resident ones.
    pub workgroup: usize,
    registers: Vec<u64>,
    /// For each counter, when each unfinished instruction finishes, oldest first.
    counters: [VecDeque<u64>; Counter::COUNT],
    /// When the latest ordinary and transcendental vector results are ready, newest first.
    vector_results: [[u64; 4]; 2],
    last_scalar: u64,
    /// The second half of an `s_delay_alu`: the instructions to skip, and what to wait for.
    delay: Option<(u16, u16)>,
}

impl<'a> Replay<'a> {
    pub fn new(events: &'a [Event], workgroup: usize, now: u64) -> Self {
        Self {
            events,
            ready: now,
            port: Port::Internal,
            operands_ready: 0,
            signals: 0,
            waits: 0,
            workgroup,
            registers: vec![0; Reg::UNITS],
            counters: Default::default(),
            vector_results: Default::default(),
            last_scalar: 0,
            delay: None,
        }
    }

    /// Works out when the next instruction can issue. Where dependences are the job of
    /// `s_delay_alu`, a vector instruction does not wait here for its vector operands.
    pub fn prepare(&mut self, cost: &Cost, software_delays: bool) {
        self.port = cost.port;
        self.operands_ready = 0;
        for reg in &cost.reads {
            let ready = self.registers[reg.units()].iter().copied().max().unwrap_or(0);
            let issues_anyway = software_delays && reg.is_vector() && cost.port == Port::Vector;
            let time = if issues_anyway { &mut self.operands_ready } else { &mut self.ready };
            *time = ready.max(*time);
        }
        self.delay = match (cost.effect, self.delay) {
            (Effect::Delay(bits), _) => {
                self.await_dependence(bits & 15);
                Some((bits >> 4 & 7, bits >> 7 & 15))
            }
            (_, Some((0, dependence))) => {
                self.await_dependence(dependence);
                None
            }
            (_, delay) => delay.map(|(skip, dependence)| (skip - 1, dependence)),
        };
        match cost.effect {
            Effect::Wait(wait) => {
                for (counter, queue) in Counter::ALL.into_iter().zip(&mut self.counters) {
                    let finished =
                        wait.get(counter).map_or(0, |left| queue.len().saturating_sub(left.into()));
                    self.ready = queue.drain(..finished).fold(self.ready, u64::max);
                }
            }
            Effect::DrainVector => {
                self.ready = self.vector_results.into_iter().flatten().fold(self.ready, u64::max)
            }
            _ => {}
        }
    }

    /// Waits for what an `s_delay_alu` field names.
    fn await_dependence(&mut self, id: u16) {
        let id = usize::from(id);
        self.ready = self.ready.max(match id {
            1..=4 => self.vector_results[0][id - 1],
            5..=7 => self.vector_results[1][id - 5],
            9..=11 => self.last_scalar + (id - 7) as u64,
            _ => 0,
        });
    }

    /// Notes an instruction that started at `start` and has its results at `finish`.
    pub fn record(&mut self, cost: &Cost, event: Event, start: u64, finish: u64) {
        for reg in &cost.writes {
            self.registers[reg.units()].fill(finish);
        }
        for &counter in &cost.counters[usize::from(event.lds)] {
            // Store data leaves the registers as the instruction starts.
            self.counters[counter as usize].push_back(if counter == Counter::Export {
                start
            } else {
                finish
            });
        }
        match cost.port {
            Port::Vector => {
                let results = &mut self.vector_results[usize::from(cost.side.is_some())];
                *results = [finish, results[0], results[1], results[2]];
            }
            Port::Scalar => self.last_scalar = start,
            _ => {}
        }
    }
}
