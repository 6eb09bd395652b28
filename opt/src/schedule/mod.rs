//! Orders instructions before register allocation.
//!
//! Instructions move only within a *region*: a stretch of a block in which EXEC and the float mode
//! stay the same, and which has no call, barrier or fence. First, where register pressure costs
//! waves, regions are reordered to lower it. That fixes the occupancy. Then the registers that are
//! free at that occupancy are spent on hiding latency.

mod facts;
mod graph;
mod latency;
mod memory;
mod pressure;
mod relief;

use std::ops::Range;

use wavelift_isa::Target;
use wavelift_mir::{Function, Inst};

use facts::{FactTable, Facts};
use graph::Graph;
use pressure::{Liveness, Pressure};

/// Registers to leave for what alignment, tuples and copies cost the allocator, as a fraction.
const HEADROOM_DIVISOR: u32 = 8;

/// The scheduling pass. Reusing one saves its allocations.
#[derive(Debug, Default)]
pub struct Scheduler {
    table: FactTable,
    /// The facts of each instruction.
    facts: Vec<Facts>,
    liveness: Liveness,
    graph: Graph,
    latency: latency::ListScheduler,
    relief: relief::Relief,
    regions: Vec<Range<usize>>,
    moved: Vec<Inst>,
}

impl Scheduler {
    /// Reorders the instructions of `function`.
    pub fn run(&mut self, target: Target, function: &mut Function) {
        self.table.set_target(target);
        self.gather_facts(target, function);
        self.find_regions(function);
        if self.regions.is_empty() {
            return;
        }
        self.liveness.compute(target, function);
        self.graph.prepare(function);

        let roomy = limit_for(target, target.max_waves());
        if self.liveness.peak(0..function.insts.len()).vector > roomy.vector {
            self.relieve(target, function, roomy, relief::Relief::sink);
            self.relieve(target, function, roomy, relief::Relief::hoist);
        }

        let peak = self.liveness.peak(0..function.insts.len());
        let mut waves = target.waves_with_vgprs(peak.vector.max(1) as u32);
        if function.is_kernel {
            let workgroup = function.max_workgroup_size.max(1);
            waves = waves.max(target.min_waves_for_workgroup(workgroup)).max(function.min_waves);
        }
        let mut limit = limit_for(target, waves.clamp(1, target.max_waves()));
        if !function.is_kernel || !function.calls.is_empty() {
            // Further registers would be callee-saved ones, which cost a spill each.
            limit = limit.min(peak.max(Pressure { vector: 32, scalar: 24 }));
        }
        for region in &self.regions {
            self.graph.build(target, function, &self.facts, region.clone(), &self.liveness);
            let order = self.latency.order(
                &mut self.graph,
                self.liveness.profile_mut(region.clone()),
                limit,
            );
            permute(&mut function.insts[region.clone()], order, &mut self.moved);
        }
    }

    fn gather_facts(&mut self, target: Target, function: &Function) {
        self.facts.clear();
        self.facts.extend(function.insts.iter().map(|inst| self.table.get(function, inst, target)));
    }

    fn find_regions(&mut self, function: &Function) {
        self.regions.clear();
        for block in function.blocks.values() {
            let Range { mut start, end } = block.insts.range();
            for index in block.insts.range().chain([end]) {
                if index == end || self.facts[index].is_boundary {
                    if index - start > 2 {
                        self.regions.push(start..index);
                    }
                    start = index + 1;
                }
            }
        }
    }

    /// Reorders each region whose pressure is above `limit`, if `reorder` lowers it.
    fn relieve(
        &mut self,
        target: Target,
        function: &mut Function,
        limit: Pressure,
        reorder: fn(&mut relief::Relief, &mut Graph),
    ) {
        let mut changed = false;
        for region in &self.regions {
            let peak = self.liveness.peak(region.clone());
            if peak.vector <= limit.vector {
                continue;
            }
            self.graph.build(target, function, &self.facts, region.clone(), &self.liveness);
            reorder(&mut self.relief, &mut self.graph);
            let new_peak =
                self.graph.peak_in_order(self.relief.order(), self.liveness.before(region.start));
            if new_peak.vector < peak.vector && new_peak.scalar <= peak.scalar.max(limit.scalar) {
                permute(&mut function.insts[region.clone()], self.relief.order(), &mut self.moved);
                changed = true;
            }
        }
        if changed {
            self.gather_facts(target, function);
            self.liveness.compute(target, function);
        }
    }
}

/// The pressure that is likely to be allocated without losing any of `waves`.
fn limit_for(target: Target, waves: u32) -> Pressure {
    let usable = |registers: u32| (registers - registers / HEADROOM_DIVISOR) as i16;
    Pressure {
        vector: usable(target.vgprs_for_waves(waves).min(target.max_vgprs())),
        scalar: usable(target.sgprs_for_waves(waves).saturating_sub(16)),
    }
}

fn permute(insts: &mut [Inst], order: &[u32], spare: &mut Vec<Inst>) {
    if order.is_sorted() {
        return;
    }
    spare.clear();
    spare.extend(order.iter().map(|&index| insts[index as usize]));
    insts.copy_from_slice(spare);
}
