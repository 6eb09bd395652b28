//! Finds missing waits and unresolved hazards on every path through a code object, without
//! running it. The rules are those that the compiler follows, in [`wavelift_isa::waits`] and
//! [`wavelift_isa::hazards`].

mod listing;

use std::collections::HashMap;
use std::fmt;

use wavelift_isa::flow::{Solver, State};
use wavelift_isa::hazards::{self, Hazards, Pipeline, Rule, Rules};
use wavelift_isa::waits::{Caution, FlatReach, InFlight, Wait};
use wavelift_isa::{Feature, Form, Op, Target, Traits};

use crate::CodeObject;
pub use listing::{Flow, Line, list};

/// What is wrong with an instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    /// This wait must come before it.
    MissingWait(Wait),
    /// It breaks a hazard rule.
    Hazard {
        /// The rule.
        rule: Rule,
        /// Whether LLVM 22 follows the rule in such a case. If not, this is only a warning.
        is_required: bool,
    },
    /// It is a 64-bit shift whose count gfx90a misreads.
    ShiftCount,
    /// It is a branch whose offset gfx101x gets wrong.
    BranchOffset,
    /// It is `s_inst_prefetch`, which can hang gfx101x.
    InstructionPrefetch,
    /// It is no instruction of the target, for this reason.
    Undecodable(String),
    /// It branches to something that is not an instruction of its function.
    WildBranch,
}

impl Problem {
    /// Whether this fails the check. Otherwise it is a warning.
    pub fn is_error(&self) -> bool {
        !matches!(self, Problem::Hazard { is_required: false, .. })
    }
}

/// A problem, and where it is.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The function's name.
    pub function: String,
    /// The instruction's distance in bytes from the start of the function.
    pub offset: u32,
    /// The instruction as text; empty if the function could not be decoded.
    pub instruction: String,
    /// What is wrong.
    pub problem: Problem,
    target: Target,
}

impl Finding {
    /// Whether this fails the check. Otherwise it is a warning.
    pub fn is_error(&self) -> bool {
        self.problem.is_error()
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let severity = if self.is_error() { "error" } else { "warning" };
        write!(f, "{severity}: {}+{:#x}: ", self.function.escape_debug(), self.offset)?;
        if !self.instruction.is_empty() {
            write!(f, "{}: ", self.instruction)?;
        }
        match &self.problem {
            Problem::MissingWait(wait) => {
                write!(f, "needs a wait for {}", wait.display(self.target))
            }
            Problem::Hazard { rule, .. } => f.write_str(rule.description()),
            Problem::ShiftCount => {
                f.write_str("a 64-bit shift misreads a count in the last allocated VGPR")
            }
            Problem::BranchOffset => f.write_str("a branch by 0x3f goes wrong on this processor"),
            Problem::InstructionPrefetch => {
                f.write_str("instruction prefetch can hang this processor")
            }
            Problem::Undecodable(reason) => f.write_str(reason),
            Problem::WildBranch => {
                f.write_str("the branch's target is not an instruction of this function")
            }
        }
    }
}

/// What the checker must know of a function besides its instructions.
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    /// The processor and its modes.
    pub target: Target,
    /// Whether it is an entry point.
    pub is_kernel: bool,
    /// How many vector registers its waves may have.
    pub vgprs: u32,
}

/// Checks every function of `object`.
pub fn check(object: &CodeObject) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut checker = Checker::default();
    for (name, code, setting) in functions(object) {
        let target = setting.target;
        let mut report = |offset, instruction, problem| {
            findings.push(Finding {
                function: name.to_owned(),
                offset,
                instruction,
                problem,
                target,
            });
        };
        match list(code, target) {
            Ok(lines) => {
                for (index, problem) in checker.check(&lines, setting) {
                    report(
                        lines[index].offset,
                        lines[index].inst.display(target).to_string(),
                        problem,
                    );
                }
            }
            Err((offset, problem)) => report(offset, String::new(), problem),
        }
    }
    findings
}

/// The name, bytes and setting of each function of `object`.
pub fn functions(object: &CodeObject) -> impl Iterator<Item = (&str, &[u8], Setting)> {
    let kernels: HashMap<_, _> =
        object.kernels.iter().map(|kernel| (kernel.entry, kernel)).collect();
    object.functions.iter().map(move |function| {
        let setting = match kernels.get(&function.address) {
            Some(kernel) => Setting {
                target: kernel.target,
                is_kernel: true,
                vgprs: kernel.descriptor.declared_vgprs(kernel.target).min(256),
            },
            None => Setting { target: object.target, is_kernel: false, vgprs: 256 },
        };
        (function.name.as_str(), object.code(function), setting)
    })
}

#[derive(Debug, Default)]
struct Machine {
    in_flight: InFlight,
    pipeline: Pipeline,
}

impl State for Machine {
    fn assign(&mut self, other: &Self) {
        self.in_flight.assign(&other.in_flight);
        self.pipeline.assign(&other.pipeline);
    }

    fn join(&mut self, other: &Self) -> bool {
        self.in_flight.join(&other.in_flight) | self.pipeline.join(&other.pipeline)
    }
}

/// Checks one function at a time.
#[derive(Debug, Default)]
pub struct Checker {
    solver: Solver<Machine>,
}

impl Checker {
    /// The problems of a function, each with the index of its line, in order.
    pub fn check(&mut self, lines: &[Line], setting: Setting) -> Vec<(usize, Problem)> {
        let branch_target = |line: &Line| {
            if let Flow::Branch(index) = line.flow { Some(index) } else { None }
        };
        let mut starts: Vec<u32> = lines.iter().filter_map(branch_target).chain([0]).collect();
        starts.sort_unstable();
        starts.dedup();
        let rules = Rules::new(setting.target);
        let mut problems = vec![Vec::new(); starts.len()];
        self.solver.solve(
            &starts,
            |machine| {
                machine.in_flight.enter(setting.target, setting.is_kernel);
                machine.pipeline.enter(setting.is_kernel);
            },
            |region, machine, edges| {
                let problems = &mut problems[region];
                problems.clear();
                let end = starts.get(region + 1).map_or(lines.len(), |&end| end as usize);
                for index in starts[region] as usize..end {
                    machine.step(&lines[index..], setting, &rules, |half, problem| {
                        problems.push((index + half, problem))
                    });
                    if let Some(to) = branch_target(&lines[index]) {
                        edges.reach(starts.partition_point(|&start| start < to), machine);
                    }
                    if lines[index].inst.info().is(Traits::NO_FALLTHROUGH) {
                        return;
                    }
                }
                if region + 1 < starts.len() {
                    edges.reach(region + 1, machine);
                }
            },
        );
        problems.concat()
    }
}

impl Machine {
    /// Checks the first of `rest`, with its other half if it has one, and moves past it.
    fn step(
        &mut self,
        rest: &[Line],
        setting: Setting,
        rules: &Rules,
        mut report: impl FnMut(usize, Problem),
    ) {
        let target = setting.target;
        // Without `global_*` instructions, nothing in the code says which flat addresses are global.
        let flat =
            if target.has(Feature::GlobalInsts) { FlatReach::Any } else { FlatReach::Memory };
        let halves = match rest[0].inst.form {
            Form::DualX => 2,
            Form::DualY => 0,
            _ => 1,
        };
        for (half, line) in rest.iter().take(halves).enumerate() {
            let wait = match line.flow {
                Flow::Return => self.in_flight.needed_by_return(target, Caution::CertainOnly),
                _ => self.in_flight.needed_by(&line.inst, target, flat, Caution::CertainOnly),
            };
            if !wait.is_none() {
                report(half, Problem::MissingWait(wait));
                // One report will do for all the uses.
                self.in_flight.wait(wait, target);
            }
            let mut found = Hazards::default();
            self.pipeline.check(
                &line.inst,
                matches!(line.flow, Flow::Call | Flow::Return),
                rules,
                &mut found,
            );
            found.rules().for_each(|(rule, is_required)| {
                report(half, Problem::Hazard { rule, is_required })
            });
            if let Some(problem) = problem_by_itself(line, setting) {
                report(half, problem);
            }
        }
        self.in_flight.advance(&rest[0].inst, target, flat);
        self.pipeline.advance(&rest[0].inst, rules);
    }
}

/// What is wrong with an instruction wherever it stands.
fn problem_by_itself(line: &Line, setting: Setting) -> Option<Problem> {
    let (inst, target) = (&line.inst, setting.target);
    if hazards::misread_shift_count(inst, target, setting.vgprs).is_some() {
        Some(Problem::ShiftCount)
    } else if !target.has(Feature::BranchOffset3fBug) {
        None
    } else if inst.info().is(Traits::BRANCH) && inst.mods.offset == 0x3f {
        Some(Problem::BranchOffset)
    } else {
        (inst.op == Op::s_set_inst_prefetch_distance).then_some(Problem::InstructionPrefetch)
    }
}
