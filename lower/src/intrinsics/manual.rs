//! Text made from the rows: the manual's reference, and errors that say what would work.

use std::fmt::Write;

use cranelift_codegen::ir::{self, Type, types};
use wavelift_isa::{Processor, Target};
use wavelift_ssa::{Effect, Variation};

use super::row::{Row, Types};
use super::signature::{self, Shape};
use super::table::{self, SECTIONS};

/// The name of every intrinsic, without the `%`, in the manual's order.
pub fn intrinsic_names() -> Vec<&'static str> {
    let mut names: Vec<_> = table::rows().map(|row| row.name).collect();
    names.dedup();
    names
}

/// The reference of all intrinsics, in Markdown.
pub fn intrinsic_reference() -> String {
    let mut text = String::from(include_str!("preface.md"));
    for section in SECTIONS {
        let _ = write!(text, "\n## {}\n\n{}\n\n", section.title, section.notes);
        text += "| Name | Signature | Kind | Targets | Meaning |\n|---|---|---|---|---|\n";
        for row in section.rows.iter().copied().flatten() {
            for (signature, targets) in overloads(row) {
                let (name, kind, summary) = (row.name, kind(row), row.summary);
                let _ = writeln!(
                    text,
                    "| `{name}` | {signature} | {kind} | {} | {summary} |",
                    describe_targets(&targets)
                );
            }
        }
    }
    text
}

/// Why no row of this name has this signature on the target.
pub(super) fn explain_refusal(name: &str, given: &ir::Signature, target: Target) -> String {
    let rows: Vec<_> = table::rows().filter(|row| row.name == name).collect();
    if rows.is_empty() {
        let closest = intrinsic_names().into_iter().min_by_key(|known| edit_distance(name, known));
        return format!(
            "there is no intrinsic `%{name}`; the closest is `%{}`",
            closest.unwrap_or_default()
        );
    }
    let list = |params: &[ir::AbiParam]| params.iter().map(ToString::to_string).collect::<Vec<_>>();
    let spelled = spell(&list(&given.params), &list(&given.returns));
    let accepting: Vec<_> = all_targets()
        .filter(|&other| {
            rows.iter().any(|row| {
                signature::unify(row, given, other).is_some_and(|ty| row.is_on(other, ty))
            })
        })
        .collect();
    let offered: Vec<_> = rows.iter().filter_map(|row| describe(row, target)).collect();
    let here = describe_targets(&[target]);
    if offered.is_empty() {
        let having: Vec<_> = all_targets()
            .filter(|&other| rows.iter().any(|row| describe(row, other).is_some()))
            .collect();
        return format!(
            "{} lacks `%{name}`, which needs {}",
            target.processor(),
            describe_targets(&having)
        );
    }
    let mut text =
        format!("`%{name}` cannot be {spelled} on {here}, where it is {}", offered.join(" or "));
    if !accepting.is_empty() {
        let _ = write!(text, "; that signature needs {}", describe_targets(&accepting));
    }
    text
}

fn edit_distance(from: &str, to: &str) -> usize {
    let mut costs: Vec<_> = (0..=to.len()).collect();
    // No known name is this long, so the rest cannot change which is closest by much.
    for (row, letter) in from.bytes().take(64).enumerate() {
        let mut diagonal = std::mem::replace(&mut costs[0], row + 1);
        for (column, other) in to.bytes().enumerate() {
            let best = (diagonal + usize::from(letter != other))
                .min(costs[column].min(costs[column + 1]) + 1);
            diagonal = std::mem::replace(&mut costs[column + 1], best);
        }
    }
    costs[to.len()]
}

/// Every processor that is a real chip, in each of its wave sizes.
fn all_targets() -> impl Iterator<Item = Target> {
    let chips = Processor::ALL.iter().filter(|processor| !processor.is_generic());
    chips.flat_map(|&chip| {
        [32, 64].into_iter().filter_map(move |lanes| Target::new(chip).with_wave_size(lanes).ok())
    })
}

/// Names runs of processors, and the wave size if only one of theirs is among the targets.
fn describe_targets(targets: &[Target]) -> String {
    let mut chips: Vec<_> = all_targets().map(Target::processor).collect();
    chips.dedup();
    let included = |chip: &Processor| targets.iter().any(|target| target.processor() == *chip);
    let runs: Vec<_> = chips
        .split(|chip| !included(chip))
        .filter_map(|run| match run {
            [] => None,
            [only] => Some(only.to_string()),
            _ if run.len() == chips.len() => Some("all".into()),
            [first, second] => Some(format!("{first}, {second}")),
            [first, .., last] => Some(format!("{first} to {last}")),
        })
        .collect();
    let names = if runs.is_empty() { targets[0].processor().to_string() } else { runs.join(", ") };
    let lanes = targets[0].wave_size();
    let has_choice = targets.iter().any(|target| target.with_wave_size(96 - lanes).is_ok());
    if has_choice && targets.iter().all(|target| target.wave_size() == lanes) {
        format!("{names} in wave{lanes}")
    } else {
        names
    }
}

/// The row's signatures, each with the targets that have it.
fn overloads(row: &'static Row) -> Vec<(String, Vec<Target>)> {
    let mut overloads: Vec<(String, Vec<Target>)> = Vec::new();
    for (target, signature) in
        all_targets().filter_map(|target| Some((target, describe(row, target)?)))
    {
        match overloads.iter_mut().find(|(known, _)| *known == signature) {
            Some((_, targets)) => targets.push(target),
            None => overloads.push((signature, vec![target])),
        }
    }
    overloads
}

fn spell(params: &[String], results: &[String]) -> String {
    let arrow = if results.is_empty() { "" } else { " -> " };
    format!("`({}){arrow}{}`", params.join(", "), results.join(", "))
}

/// The row's signature on the target, unless the target lacks it.
fn describe(row: &'static Row, target: Target) -> Option<String> {
    let [params, results] = [false, true].map(|results| {
        let spell = |(operand, shape): (signature::Operand, Shape)| {
            let ty = match shape {
                Shape::Exactly(ty) => ty.to_string(),
                Shape::Overloaded => "T".into(),
                Shape::Address => "A".into(),
            };
            let constant = if operand.is_immediate { "const " } else { "" };
            if operand.name.is_empty() { ty } else { format!("{}: {constant}{ty}", operand.name) }
        };
        signature::shapes(row, results, target).map(spell).collect::<Vec<_>>()
    });
    let signature = spell(&params, &results);
    let has = |ty: Type| row.is_on(target, ty);
    let choices = match row.types {
        Types::Of([]) => return has(types::INVALID).then_some(signature),
        Types::Of(types) => types
            .iter()
            .filter(|&&ty| has(ty))
            .map(|ty| format!("`{ty}`"))
            .collect::<Vec<_>>()
            .join(", "),
        Types::Floats => "`f16`, `f32`, `f64` or a vector of them".into(),
        Types::Integers => "an integer of up to 64 bits, or a vector of them".into(),
        Types::Sized(least, most) => {
            let widths = (3..=10).map(|log| 1 << log).filter(|bits| (least..=most).contains(bits));
            let widths: Vec<u32> =
                widths.filter(|bits| types::I8.by(bits / 8).is_some_and(has)).collect();
            format!("any type of {} to {} bits", widths.first()?, widths.last()?)
        }
    };
    (!choices.is_empty()).then(|| format!("{signature} with `T`: {choices}"))
}

fn kind(row: &Row) -> String {
    let effect = match row.behaviour.0 {
        Effect::Pure => "pure",
        Effect::Convergent => "convergent",
        Effect::Reads => "reads",
        Effect::Writes => "ordered",
    };
    match row.behaviour.1 {
        Variation::Uniform if row.signature.contains("->") => format!("{effect}, uniform"),
        Variation::Divergent if row.signature.contains("->") => format!("{effect}, divergent"),
        _ => effect.into(),
    }
}
