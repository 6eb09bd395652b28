//! The static checker against LLVM's code for the kernels in `kernels/`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use wavelift_emu::CodeObject;
use wavelift_emu::check::{Checker, Flow, Line, functions, list};
use wavelift_isa::hazards::AluWait;
use wavelift_isa::waits::Wait;
use wavelift_isa::{Access, Bank, Class, Feature, Latency, Op, Target, Traits};

use crate::build;

const GCN: [&str; 8] =
    ["gfx600", "gfx700", "gfx803", "gfx900", "gfx908", "gfx90a", "gfx942", "gfx950"];
const RDNA: [&str; 4] = ["gfx1010", "gfx1030", "gfx1100", "gfx1200"];

/// Each kernel on each target that its `targets` file, if it has one, allows.
fn corpus() -> impl Iterator<Item = CodeObject> {
    let kernels = Path::new(env!("CARGO_MANIFEST_DIR")).join("../kernels").read_dir().unwrap();
    let folders: Vec<PathBuf> =
        kernels.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).collect();
    folders.into_iter().flat_map(|folder| {
        let source = folder.join(folder.file_name().unwrap()).with_extension("ll");
        let allowed = std::fs::read_to_string(folder.join("targets")).ok();
        let targets =
            GCN.into_iter().chain(RDNA).map(|cpu| (cpu, 64)).chain(RDNA.map(|cpu| (cpu, 32)));
        targets.filter_map(move |(cpu, wave)| {
            let names = |list: &String| {
                list.split_whitespace().any(|name| name == cpu || name == format!("{cpu}/{wave}"))
            };
            (source.exists() && allowed.as_ref().is_none_or(names))
                .then(|| build(&std::fs::read(&source).unwrap(), cpu, wave, "-O3"))
        })
    })
}

fn is_separator(line: &Line) -> bool {
    line.inst.info().is(Traits::WAIT) || matches!(line.inst.op, Op::s_nop | Op::v_nop)
}

fn without(lines: &[Line], removed: usize) -> Vec<Line> {
    let mut rest = lines.to_vec();
    rest.remove(removed);
    for line in &mut rest {
        if let Flow::Branch(target) = &mut line.flow {
            *target -= u32::from(*target as usize > removed);
        }
    }
    rest
}

/// Why LLVM has a wait or a no-op that no rule asks for. `docs/hazards.md` explains each answer.
fn excuse(lines: &[Line], index: usize, target: Target) -> Option<&'static str> {
    let is_real = |line: &&Line| {
        !is_separator(line) && !matches!(line.inst.op, Op::s_delay_alu | Op::s_clause)
    };
    let (before, after) = (lines[..index].iter().rev(), lines[index + 1..].iter());
    let previous = before.clone().find(is_real).map(|line| line.inst.info());
    let next = after.clone().find(is_real)?;
    let inst = &lines[index].inst;
    let orders_memory = |line: &Line| {
        let info = line.inst.info();
        info.latency == Latency::Barrier || matches!(info.access, Access::Cache | Access::Atomic)
    };
    let last_access =
        before.clone().map(|line| line.inst.info()).find(|info| info.class.is_memory());
    let follows_lds_store =
        last_access.is_some_and(|info| (info.class, info.access) == (Class::Ds, Access::Store));
    let waits = |line: &Line| Wait::of(&line.inst, target).unwrap_or(Wait::NONE);
    let covers = |line: &Line| waits(line).and(waits(&lines[index])) == waits(line);
    let is_ttmp = |reg: wavelift_isa::Reg| reg.bank() == Bank::Ttmp;
    match inst.op {
        Op::s_nop if target.has(Feature::Wave32) => {
            let end = index + after.take_while(|line| line.inst.op == Op::s_nop).count() + 1;
            let is_label = lines.iter().any(|line| line.flow == Flow::Branch(end as u32));
            (is_label || previous?.is(Traits::BRANCH)).then_some("padding")
        }
        Op::s_nop if previous?.is(Traits::PACKED) => Some("packed result"),
        Op::s_nop => (previous?.class.is_vector_memory()
            && next.inst.info().class.is_vector_memory())
        .then_some("whole tuples"),
        Op::s_waitcnt_depctr if target.has(Feature::SplitWaitCounters) => lines
            .iter()
            .any(|line| line.inst.reads(target).any(is_ttmp))
            .then_some("GFX12 SGPR wait"),
        Op::s_waitcnt_depctr if AluWait::of(inst).contains(AluWait::MEMORY_SOURCES) => {
            previous?.is(Traits::BRANCH).then_some("repeated")
        }
        Op::s_waitcnt_depctr => (target.is_wave64()
            && !AluWait::of(inst).contains(AluWait::VGPR_RESULTS))
        .then_some("early mask wait"),
        Op::s_wait_samplecnt | Op::s_wait_bvhcnt | Op::s_wait_expcnt => Some("graphics"),
        Op::v_nop => None,
        _ if before.clone().take(3).any(covers) => Some("repeated"),
        _ if next.flow == Flow::Return
            || next.inst.info().class == Class::Ds
            || follows_lds_store =>
        {
            Some("memory order")
        }
        _ => before
            .filter(is_real)
            .take(1)
            .chain(after.filter(is_real).take(4))
            .any(orders_memory)
            .then_some("memory order"),
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_passes_and_fails_without_any_needed_wait() {
    let mut checker = Checker::default();
    let mut outcomes = BTreeMap::<_, u32>::new();
    let mut failures = Vec::new();
    for object in corpus() {
        let errors = wavelift_emu::check(&object).into_iter().filter(|finding| finding.is_error());
        failures.extend(errors.map(|error| format!("{}: {error}", object.target)));
        for (name, code, setting) in functions(&object) {
            let lines = list(code, setting.target).unwrap();
            for index in (0..lines.len()).filter(|&index| is_separator(&lines[index])) {
                let problems = checker.check(&without(&lines, index), setting);
                let is_caught = problems.iter().any(|(_, problem)| problem.is_error());
                match if is_caught { Some("caught") } else { excuse(&lines, index, setting.target) }
                {
                    Some(outcome) => *outcomes.entry(outcome).or_default() += 1,
                    None => failures.push(format!(
                        "{}: {name}+{:#x} is not missed",
                        setting.target, lines[index].offset
                    )),
                }
            }
        }
    }
    println!("{outcomes:#?}");
    assert!(failures.is_empty(), "{failures:#?}");
    assert!(outcomes["caught"] > outcomes.values().sum::<u32>() / 100 * 85);
}
