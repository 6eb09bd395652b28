//! `launch:` and `expect:` directives, which run a kernel over buffers.

use cranelift_codegen::ir::TrapCode;

use super::executable::Executable;
use super::file::{Directive, Section};
use super::{Runner, Variant};
use crate::runtime::{Buffer, Replay, RunError, Scalar, Step, Value, describe_fault};
use crate::{Compiled, Module};

const MOST_ELEMENTS: usize = 1 << 24;

struct Launch<'a> {
    directive: Directive<'a>,
    replay: Replay,
    /// The type of each buffer's elements.
    types: Vec<Scalar>,
    expectations: Vec<Directive<'a>>,
}

impl Runner<'_> {
    /// Runs the section's launches, and says how many there are.
    pub(super) fn launches(
        &mut self,
        section: &Section,
        module: &Module,
        variants: &[Variant],
    ) -> Result<usize, String> {
        let mut launches: Vec<Launch> = Vec::new();
        for directive in section.directives() {
            if let Some(text) = directive.after("launch") {
                launches.push(
                    Launch::parse(directive, text).map_err(|failure| directive.blame(failure))?,
                );
            } else if directive.after("expect").is_some() {
                launches
                    .last_mut()
                    .ok_or_else(|| directive.blame("no `launch:` comes before this"))?
                    .expectations
                    .push(directive);
            }
        }
        for variant in variants {
            let mut launches = launches
                .iter()
                .filter(|launch| launch.directive.applies_to(variant.target))
                .peekable();
            if launches.peek().is_some() {
                let compiled = self
                    .compiler
                    .compile(module, variant.target, &variant.options)
                    .map_err(|error| variant.blame(error.to_string()))?;
                let executable = Executable::new(&compiled, self.config)
                    .map_err(|failure| variant.blame(failure))?;
                launches
                    .try_for_each(|launch| launch.run(module, &compiled, &executable))
                    .map_err(|failure| variant.blame(failure))?;
            }
        }
        Ok(launches.len())
    }
}

impl<'a> Launch<'a> {
    fn parse(directive: Directive<'a>, text: &str) -> Result<Self, String> {
        let (kernel, rest) = text.split_once(' ').unwrap_or((text, ""));
        let mut step = Step::new(kernel.trim_start_matches('%'), [1; 3], [1; 3], Vec::new());
        let (mut buffers, mut types) = (Vec::new(), Vec::new());
        for (name, value) in assignments(rest)? {
            let malformed = || format!("`{name}={value}` is malformed");
            match (name, value.split_once('[')) {
                ("grid", None) => step.grid = axes(value).ok_or_else(malformed)?,
                ("block", None) => step.block = axes(value).ok_or_else(malformed)?,
                ("lds", None) => step.dynamic_lds = value.parse().map_err(|_| malformed())?,
                ("stack", None) => step.stack = value.parse().map_err(|_| malformed())?,
                (ty, None) => step.arguments.push(Value::Bytes(bytes(ty.parse()?, value)?)),
                (ty, Some(("", lanes))) => {
                    step.arguments.push(Value::Bytes(bytes(ty.parse()?, lanes)?))
                }
                (_, Some((ty, list))) => {
                    let ty = ty.parse()?;
                    step.arguments.push(Value::Buffer(Some(buffers.len())));
                    buffers.push(Buffer {
                        name: name.to_owned(),
                        bytes: bytes(ty, list)?,
                        pointers: Vec::new(),
                    });
                    types.push(ty);
                }
            }
        }
        Ok(Self {
            directive,
            replay: Replay { buffers, steps: vec![step] },
            types,
            expectations: Vec::new(),
        })
    }

    fn run(
        &self,
        module: &Module,
        compiled: &Compiled,
        executable: &Executable,
    ) -> Result<(), String> {
        let (mut trap, mut contents) = (None, Vec::new());
        for directive in
            self.expectations.iter().filter(|directive| directive.applies_to(compiled.target()))
        {
            let text = directive.after("expect").unwrap_or_default();
            match text.strip_prefix("trap ") {
                Some(code) => {
                    trap = Some(
                        code.trim().parse().map_err(|()| directive.blame("unknown trap code"))?,
                    )
                }
                None => contents.extend(
                    assignments(text)
                        .map_err(|failure| directive.blame(failure))?
                        .into_iter()
                        .map(|pair| (directive, pair)),
                ),
            }
        }
        if trap.is_none() && contents.is_empty() {
            return Err(self.directive.blame("no `expect:` for this target follows the launch"));
        }
        let mut buffers = None;
        let outcome = executable.run(&self.replay);
        let outcome = outcome.map(|outcome| buffers = Some(outcome.buffers));
        expect_trap(outcome, trap, module, compiled)
            .map_err(|failure| self.directive.blame(failure))?;
        for (directive, (name, list)) in contents {
            let buffers = buffers
                .as_ref()
                .ok_or_else(|| directive.blame("a launch that traps leaves no buffers"))?;
            self.compare(name, list, buffers).map_err(|failure| directive.blame(failure))?;
        }
        Ok(())
    }

    fn compare(&self, name: &str, list: &str, buffers: &[Vec<u8>]) -> Result<(), String> {
        let index = self.replay.buffers.iter().position(|buffer| buffer.name == name);
        let index = index.ok_or_else(|| format!("the launch has no buffer `{name}`"))?;
        let ty = self.types[index];
        let (wanted, found) =
            (elements(list.trim_start_matches('['))?, buffers[index].chunks(ty.size()));
        if wanted.len() != found.len() {
            return Err(format!(
                "`{name}` has {} elements, but {} are listed",
                found.len(),
                wanted.len()
            ));
        }
        for (place, (wanted, found)) in
            wanted.iter().zip(found).enumerate().filter(|(_, (wanted, _))| *wanted != "_")
        {
            let any_nan = wanted == "nan" && ty.format(found) == "NaN";
            if !any_nan && bytes(ty, wanted)? != found {
                return Err(format!("{name}[{place}] is {}, expected {wanted}", ty.format(found)));
            }
        }
        Ok(())
    }
}

/// Checks that a launch stopped with this trap, or finished if there is none.
pub(super) fn expect_trap(
    outcome: Result<(), RunError>,
    trap: Option<TrapCode>,
    module: &Module,
    compiled: &Compiled,
) -> Result<(), String> {
    let Err(error) = outcome else {
        return trap.map_or(Ok(()), |code| Err(format!("it finishes without trap {code}")));
    };
    let fault = error.fault().ok_or_else(|| error.to_string())?;
    if trap.is_some() && compiled.site(module, fault.pc).and_then(|site| site.trap) == trap {
        return Ok(());
    }
    Err(describe_fault(fault, module, compiled))
}

/// Splits `a=1 b=i32[2 3]` into names and values. A list keeps its `[` and loses its `]`.
fn assignments(text: &str) -> Result<Vec<(&str, &str)>, String> {
    let mut pairs = Vec::new();
    let mut rest = text.trim();
    while !rest.is_empty() {
        let (name, after) =
            rest.split_once('=').ok_or_else(|| format!("expected NAME=VALUE, found `{rest}`"))?;
        let (value, after) = match after.split_once(' ').unwrap_or((after, "")) {
            (word, _) if word.contains('[') => {
                after.split_once(']').ok_or("a `[` is not closed")?
            }
            plain => plain,
        };
        pairs.push((name, value));
        rest = after.trim_start();
    }
    Ok(pairs)
}

fn axes(text: &str) -> Option<[u32; 3]> {
    let mut sizes = text.split(',').map(|size| size.parse().ok()).collect::<Option<Vec<u32>>>()?;
    sizes.resize(sizes.len().max(3), 1);
    sizes.try_into().ok()
}

fn bytes(ty: Scalar, list: &str) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    elements(list)?.iter().try_for_each(|element| ty.parse_into(element, &mut bytes))?;
    Ok(bytes)
}

/// Expands a list in which `V*N` is N copies of V, and `A..B` or `A..B:STEP` counts from A to just
/// short of B.
fn elements(list: &str) -> Result<Vec<String>, String> {
    let mut elements = Vec::new();
    for word in list.split_whitespace() {
        let malformed = || format!("`{word}` is malformed");
        let (item, copies) = word.split_once('*').unwrap_or((word, "1"));
        let once: Vec<String> = match item.split_once("..") {
            None => vec![item.to_owned()],
            Some((first, rest)) => {
                let (end, step) = rest.split_once(':').unwrap_or((rest, "1"));
                let [Ok(first), Ok(end), Ok(step)] = [first, end, step].map(str::parse::<i64>)
                else {
                    return Err(malformed());
                };
                let all = std::iter::successors(Some(first), |value| value.checked_add(step));
                all.take_while(|value| end.cmp(value) == step.cmp(&0))
                    .take(MOST_ELEMENTS + 1)
                    .map(|value| value.to_string())
                    .collect()
            }
        };
        let count = once.len().saturating_mul(copies.parse().map_err(|_| malformed())?);
        if count > MOST_ELEMENTS - elements.len() {
            return Err(format!("a list has at most {MOST_ELEMENTS} elements"));
        }
        elements.extend(once.iter().cycle().take(count).cloned());
    }
    Ok(elements)
}
