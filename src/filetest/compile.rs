//! The tests that look at the compiler's output, or at its refusal.

use std::path::Path;

use filecheck::{CheckerBuilder, NO_VARIABLES};

use super::file::{Directive, File, Section, label};
use super::{Runner, Variant, load_checked};
use crate::{ErrorKind, Format, Module, Options, Pass, Target};

impl Runner<'_> {
    /// `test compile`: each function's text must satisfy the filecheck directives that follow it.
    pub(super) fn filecheck(
        &mut self,
        section: &Section,
        variants: &[Variant],
        pass: Option<Pass>,
    ) -> Result<(), String> {
        let module = section.module()?;
        let functions = section.functions(&module);
        for variant in variants {
            let assembly = self.assembly(&module, variant, pass)?;
            for (id, directives) in &functions {
                let name = module.function_name(*id);
                let text = match pass {
                    Some(_) => self
                        .compiler
                        .dumps()
                        .filter(|dump| dump.function == name)
                        .last()
                        .map(|dump| dump.text.as_str()),
                    None => function_text(&assembly, name),
                };
                check(directives, variant.target, text)
                    .map_err(|failure| variant.blame(format!("%{name}: {failure}")))?;
            }
        }
        Ok(())
    }

    /// `test compile precise-output`: each function is followed by its code for each target.
    pub(super) fn precise_output(
        &mut self,
        file: &File,
        variants: &[Variant],
        path: &Path,
    ) -> Result<(), String> {
        let mut wanted = Vec::new();
        for section in &file.sections {
            self.regenerate(section, variants, &mut wanted)?;
        }
        let found: Vec<&str> =
            file.sections.iter().flat_map(|section| &section.lines).copied().collect();
        let differs =
            |&index: &usize| found.get(index).copied() != wanted.get(index).map(String::as_str);
        let Some(index) = (0..found.len().max(wanted.len())).find(differs) else {
            return Ok(());
        };
        if self.config.bless {
            return crate::write_file(path, (wanted.join("\n") + "\n").as_bytes())
                .map_err(|error| error.to_string());
        } else if variants.len() < file.targets.len() {
            self.skip("precise output needs all of the file's targets");
            return Ok(());
        }
        Err(format!(
            "line {}: the file has `{}` where the output is `{}`; `wavelift test --bless` rewrites it",
            index + 1,
            found.get(index).unwrap_or(&""),
            wanted.get(index).map_or("", String::as_str)
        ))
    }

    /// Appends the section's lines, with today's output in the place of the recorded one.
    fn regenerate(
        &mut self,
        section: &Section,
        variants: &[Variant],
        out: &mut Vec<String>,
    ) -> Result<(), String> {
        let module = section.module()?;
        let assemblies = variants
            .iter()
            .map(|variant| self.assembly(&module, variant, None))
            .collect::<Result<Vec<_>, _>>()?;
        let mut names = module.functions().map(|(id, ..)| module.function_name(id));
        let mut lines = section.lines.iter().peekable();
        while let Some(&line) = lines.next() {
            if starts_output(line) {
                while lines.next_if(|line| line.starts_with(';')).is_some() {}
                out.pop_if(|previous| previous.is_empty());
                continue;
            }
            out.push(line.to_owned());
            let Some(name) = line.starts_with('}').then(|| names.next()).flatten() else {
                continue;
            };
            // Comments that hug the brace, such as `run:` lines, stay with it.
            while let Some(&comment) =
                lines.next_if(|line| line.starts_with(';') && !starts_output(line))
            {
                out.push(comment.to_owned());
            }
            for (variant, assembly) in variants.iter().zip(&assemblies) {
                let Some(text) = function_text(assembly, name) else {
                    continue;
                };
                out.extend([String::new(), format!("; {}:", label(variant.target))]);
                out.extend(
                    text.lines()
                        .take_while(|line| !line.is_empty())
                        .map(|line| format!("; {}", line.replace('\t', "  "))),
                );
            }
        }
        match names.next() {
            Some(name) => Err(format!("%{name} must end with a `}}` at the start of a line")),
            None => Ok(()),
        }
    }

    /// `test error`: the section must be refused, with the message of its `error:` directive.
    pub(super) fn expect_error(
        &mut self,
        section: &Section,
        variants: &[Variant],
    ) -> Result<(), String> {
        let expected: Vec<_> = section
            .directives()
            .filter_map(|directive| Some((directive, directive.after("error")?)))
            .collect();
        let module = section.parse();
        if expected.is_empty() {
            let is_only_header = module.is_ok_and(|module| module.functions().next().is_none());
            return if is_only_header {
                Ok(())
            } else {
                Err(format!("line {}: the section has no `error:`", section.first_line))
            };
        }
        for variant in variants {
            let outcome = module.clone().and_then(|module| {
                self.compiler.compile(&module, variant.target, &variant.options)
            });
            let failure = match (
                expected.iter().find(|(directive, _)| directive.applies_to(variant.target)),
                outcome,
            ) {
                (None, Ok(_)) => continue,
                (None, Err(error)) => error.to_string(),
                (Some((directive, _)), Ok(_)) => directive.blame("it compiles without an error"),
                (Some((directive, text)), Err(error)) => {
                    let line = error
                        .location()
                        .and_then(|location| location.line.as_ref())
                        .map(|&(number, _)| number);
                    let is_in_place = !directive.follows_code || line == Some(directive.line);
                    if error.message().contains(text)
                        && is_in_place
                        && error.kind() != ErrorKind::Internal
                    {
                        continue;
                    }
                    directive.blame(format_args!("the error is another: {error}"))
                }
            };
            return Err(variant.blame(failure));
        }
        Ok(())
    }

    /// The module as text. Its code object must pass the checker too.
    fn assembly(
        &mut self,
        module: &Module,
        variant: &Variant,
        dump: Option<Pass>,
    ) -> Result<String, String> {
        let export_device_functions =
            module.functions().all(|(.., attributes)| attributes.kernel.is_none());
        let options = Options { export_device_functions, ..variant.options.clone() };
        // If this fails only because the module has imports, the text is still worth checking.
        if let Ok(compiled) = self.compiler.compile(module, variant.target, &options) {
            load_checked(&compiled).map_err(|failure| variant.blame(failure))?;
        }
        let options =
            Options { format: Format::Assembly, dump_after: dump.into_iter().collect(), ..options };
        let compiled = self
            .compiler
            .compile(module, variant.target, &options)
            .map_err(|error| variant.blame(error.to_string()))?;
        Ok(String::from_utf8_lossy(compiled.bytes()).into_owned())
    }
}

fn check(directives: &[Directive], target: Target, text: Option<&str>) -> Result<(), String> {
    let mut builder = CheckerBuilder::new();
    for directive in directives.iter().filter(|directive| directive.applies_to(target)) {
        if ["check", "sameln", "nextln", "unordered", "not", "regex"]
            .iter()
            .any(|keyword| directive.after(keyword).is_some())
        {
            builder.directive(directive.text).map_err(|error| directive.blame(error))?;
        }
    }
    let checker = builder.finish();
    if checker.is_empty() {
        return Ok(());
    }
    let text = text.ok_or("it has directives but no code: it was inlined, or nothing calls it")?;
    if checker.check(text, NO_VARIABLES).map_err(|error| error.to_string())? {
        return Ok(());
    }
    let (_, explanation) =
        checker.explain(text, NO_VARIABLES).map_err(|error| error.to_string())?;
    Err(format!("filecheck failed:\n{checker}{explanation}"))
}

/// A function's instructions and, after a blank line, a kernel's descriptor.
fn function_text<'a>(assembly: &'a str, name: &str) -> Option<&'a str> {
    let (_, rest) = assembly
        .split_once(&format!("\n{name}:\n"))
        .or_else(|| assembly.split_once(&format!("\n\"{name}\":\n")))?;
    let code = rest.find("\n\n")? + 1;
    let has_descriptor =
        rest[code..].lines().nth(3).is_some_and(|line| line.starts_with("\t.amdhsa_kernel"));
    Some(&rest[..if has_descriptor { rest.find("\t.end_amdhsa_kernel")? } else { code }])
}

/// Whether a line is a heading such as `; gfx1100/32:`.
fn starts_output(line: &str) -> bool {
    let heading = line
        .strip_prefix("; ")
        .and_then(|rest| rest.strip_suffix("/32:").or(rest.strip_suffix("/64:")));
    heading.is_some_and(|id| Target::parse(id).is_ok())
}
