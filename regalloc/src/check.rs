//! The symbolic checker: replays the finished code backward, dword by dword.
//!
//! Each read demands a value of a place. Moves pass the demand on to their sources and edges turn
//! parameters into arguments, until the write of that very value meets it. The checker knows
//! nothing of live ranges, webs or pools.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use cranelift_entity::SecondaryMap;
use wavelift_isa::{Reg, Target};
use wavelift_mir::{Function, Opcode, Operand, Usage, VReg};

use crate::place::Place;
use crate::trace::{Side, Step, Trace, TracedBlock, TracedEdge};

/// A dword's value, with all copies seen through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Name {
    Defined(VReg, u8),
    /// A constant, or what a register that is never allocated held.
    Taken(Place),
    /// What a callee-saved register held on entry.
    Callers(Place),
}

type Demands = BTreeMap<Place, Name>;

struct Checker<'a> {
    target: Target,
    func: &'a Function,
    callees: Option<Usage>,
    trace: &'a Trace,
    /// The sources of the `Pack` that defines a register.
    packs: SecondaryMap<VReg, Option<&'a [Operand]>>,
    /// By step, the demands that moves into vectors make of scalars.
    crossings: BTreeMap<usize, Name>,
    side: Side,
}

/// Checks that every instruction finds its sources where it reads them.
pub(crate) fn check(
    target: Target,
    func: &Function,
    callees: Option<Usage>,
    trace: &Trace,
) -> Result<(), String> {
    let mut packs = SecondaryMap::new();
    let insts = func.blocks.values().flat_map(|block| &func.insts[block.insts.range()]);
    for inst in insts.filter(|inst| inst.opcode == Opcode::Pack) {
        if let Some(reg) = func.results(inst)[0].reg() {
            packs[reg] = Some(func.sources(inst));
        }
    }
    let mut checker = Checker {
        target,
        func,
        callees,
        trace,
        packs,
        crossings: BTreeMap::new(),
        side: Side::Lanes,
    };
    checker.check_graph()?;
    checker.side = Side::Wave;
    checker.check_graph()
}

impl Checker<'_> {
    /// The value of a dword of an operand, unless any will do.
    fn name(&self, mut operand: Operand, mut dword: u8) -> Option<Name> {
        loop {
            let (reg, offset) = match operand {
                Operand::Virtual { reg, offset, .. } => (reg, offset + dword),
                Operand::Fixed(reg) if reg.is_null() => {
                    return Some(Name::Taken(Place::Constant(0)));
                }
                Operand::Fixed(reg) => return Some(Name::Taken(reg.dword(dword).into())),
                _ => {
                    return Some(Name::Taken(
                        Place::Constant(crate::constant_bits(operand, self.target)?)
                            .plus(dword.into()),
                    ));
                }
            };
            let Some(sources) = self.packs[reg] else {
                return Some(Name::Defined(reg, offset));
            };
            (operand, dword) = crate::dwords_of(sources).nth(offset.into())?;
        }
    }

    fn call_clobbers(&self, reg: Reg) -> bool {
        let is_unused = |usage: Usage| {
            let tops = [
                (reg.is_sgpr(), usage.sgprs),
                (reg.is_vgpr(), usage.vgprs),
                (reg.is_agpr(), usage.agprs),
            ];
            tops.iter().any(|&(in_file, top)| in_file && u32::from(reg.index()) >= top)
        };
        reg.overlaps(Reg::RETURN_ADDRESS)
            || !(self.target.is_callee_saved(reg) || self.callees.is_some_and(is_unused))
    }

    fn is_on_side(&self, place: Place) -> bool {
        place.is_vector() == (self.side == Side::Lanes)
    }

    fn check_graph(&mut self) -> Result<(), String> {
        let blocks = &self.trace.graphs[self.side as usize].blocks;
        let mut predecessors = vec![Vec::new(); blocks.len()];
        for (from, block) in blocks.iter().enumerate() {
            block.edges.iter().for_each(|edge| predecessors[edge.to as usize].push(from));
        }
        let mut on_entry = vec![Demands::new(); blocks.len()];
        let mut pending: BTreeSet<usize> = (0..blocks.len()).collect();
        while let Some(index) = pending.pop_last() {
            let side = self.side;
            let demands = self
                .check_block(&blocks[index], &on_entry)
                .map_err(|fault| format!("{side:?} block {index}: {fault}"))?;
            if demands != on_entry[index] {
                on_entry[index] = demands;
                pending.extend(&predecessors[index]);
            }
        }
        let unmet =
            on_entry.iter().take(1).flatten().find(|&(&place, &name)| name != Name::Callers(place));
        unmet.map_or(Ok(()), |(place, name)| Err(format!("nothing puts {name:?} in {place:?}")))
    }

    fn check_block(
        &mut self,
        block: &TracedBlock,
        on_entry: &[Demands],
    ) -> Result<Demands, String> {
        let mut merged = Demands::new();
        let unmasked: Vec<_> =
            (0..block.edges.len()).filter(|&index| block.edges[index].unmasked).collect();
        for (index, edge) in block.edges.iter().enumerate() {
            let mut demands = self.pass_arguments(edge, &on_entry[edge.to as usize]);
            let run: BTreeSet<usize> = unmasked.iter().copied().chain([index]).collect();
            for &other in run.iter().rev() {
                self.replay(block.edges[other].steps.clone(), &mut demands)?;
            }
            demands.into_iter().try_for_each(|(place, name)| demand(&mut merged, place, name))?;
        }
        self.replay(block.steps.clone(), &mut merged)?;
        Ok(merged)
    }

    fn pass_arguments(&self, edge: &TracedEdge, demands: &Demands) -> Demands {
        let params = self.trace.graphs[self.side as usize].blocks[edge.to as usize].params;
        let pairs =
            self.func.operands[params.range()].iter().zip(&self.func.operands[edge.args.range()]);
        let args: BTreeMap<VReg, Operand> =
            pairs.filter_map(|(param, &arg)| Some((param.reg()?, arg))).collect();
        let passed = |(&place, &name): (&Place, &Name)| match name {
            Name::Defined(reg, dword) if args.contains_key(&reg) => {
                Some((place, self.name(args[&reg], dword)?))
            }
            _ => Some((place, name)),
        };
        demands.iter().filter_map(passed).collect()
    }

    fn replay(&mut self, steps: Range<usize>, demands: &mut Demands) -> Result<(), String> {
        steps.rev().try_for_each(|index| {
            let step = self.trace.steps[index];
            self.undo(index, step, demands).map_err(|fault| format!("{fault}, at {step:?}"))
        })
    }

    /// Turns the demands after a step into those before it.
    fn undo(&mut self, index: usize, step: Step, demands: &mut Demands) -> Result<(), String> {
        let overwritten =
            |place: Place, name: Name| Err(format!("{name:?} is overwritten in {place:?}"));
        match step {
            Step::Move { to, from } => match demands
                .remove(&to)
                .or_else(|| self.crossings.get(&index).copied().filter(|_| self.side == Side::Wave))
            {
                Some(name) if name == Name::Taken(from) => {}
                Some(name) if matches!(from, Place::Constant(_)) => return overwritten(to, name),
                Some(name) if self.is_on_side(from) => demand(demands, from, name)?,
                Some(name) if self.side == Side::Lanes => _ = self.crossings.insert(index, name),
                Some(name) => return overwritten(to, name),
                None => {}
            },
            Step::Swap(a, b) => {
                let swapped = [(b, demands.remove(&a)), (a, demands.remove(&b))];
                demands
                    .extend(swapped.into_iter().filter_map(|(place, name)| Some((place, name?))));
            }
            Step::Clobber(place) => {
                return demands.get(&place).map_or(Ok(()), |&name| overwritten(place, name));
            }
            Step::Read(operand, reg) if self.is_on_side(reg.into()) => {
                for dword in 0..reg.dwords {
                    if let Some(name) = self.name(operand, dword) {
                        demand(demands, reg.dword(dword).into(), name)?;
                    }
                }
            }
            Step::Read(..) => {}
            Step::Write(operand, reg) => {
                for dword in 0..reg.dwords {
                    let place = reg.dword(dword).into();
                    if let Some(name) = demands
                        .remove(&place)
                        .filter(|&name| Some(name) != self.name(operand, dword))
                    {
                        return overwritten(place, name);
                    }
                }
            }
            Step::Call => {
                let clobbered = |reg: Reg| self.call_clobbers(reg);
                if let Some((&place, &name)) =
                    demands.iter().find(|(place, _)| place.reg(1).is_some_and(clobbered))
                {
                    return overwritten(place, name);
                }
            }
            Step::Return => {
                let all = (0..Reg::UNITS as u16).map(|unit| Reg::new(unit, 1));
                let kept = all
                    .filter(|&reg| self.target.is_callee_saved(reg) && reg != Reg::STACK_POINTER);
                for place in kept.map(Place::from).filter(|&place| self.is_on_side(place)) {
                    demand(demands, place, Name::Callers(place))?;
                }
            }
        }
        Ok(())
    }
}

fn demand(demands: &mut Demands, place: Place, name: Name) -> Result<(), String> {
    match demands.insert(place, name) {
        Some(other) if other != name => {
            Err(format!("{place:?} must hold both {name:?} and {other:?}"))
        }
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use wavelift_mir::{Bank, Class, Span};

    use super::*;

    /// Defines a vector in `v0`, then runs `steps`, then reads it in `v1`.
    fn verdict(steps: &[Step]) -> Result<(), String> {
        let mut func = Function::default();
        let value = func.new_reg(Class { bank: Bank::Vector, dwords: 1 });
        let mut trace = Trace::default();
        trace.reset(true);
        trace.start_block(Side::Lanes, 0, Span::default());
        trace.record(Step::Write(value, Reg::vgpr(0, 1)));
        trace.steps.extend(steps);
        trace.record(Step::Read(value, Reg::vgpr(1, 1)));
        trace.end_block(Side::Lanes);
        check(Target::parse("gfx900").unwrap(), &func, None, &trace)
    }

    #[test]
    fn a_value_must_arrive_unharmed() {
        let [v0, v1, v40] = [0, 1, 40].map(|index| Place::from(Reg::vgpr(index, 1)));
        let copy = |to, from| Step::Move { to, from };
        assert_eq!(verdict(&[Step::Swap(v0, v1)]), Ok(()));
        assert_eq!(verdict(&[copy(v40, v0), Step::Call, copy(v1, v40)]), Ok(()));
        assert!(verdict(&[]).is_err());
        assert!(verdict(&[copy(v1, v0), Step::Call]).is_err());
        assert!(verdict(&[Step::Clobber(v0), copy(v1, v0)]).is_err());
        assert!(verdict(&[copy(Place::Stack(0), v0), copy(v1, Place::Stack(1))]).is_err());
        assert!(verdict(&[copy(v40, v0), copy(v1, v0), Step::Return]).is_err());
    }
}
