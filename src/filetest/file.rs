//! A filetest's header, sections and directives.

use crate::text::header_lines;
use crate::{Error, FuncId, Module, OptLevel, Options, Pass, Processor, Target};

/// What `target amdgcn all` stands for: twelve processors from GFX6 to GFX12, each in every wave
/// size that it has.
pub fn one_of_each_family() -> Vec<Target> {
    let names =
        "gfx600 gfx700 gfx803 gfx900 gfx908 gfx90a gfx942 gfx950 gfx1010 gfx1030 gfx1100 gfx1200";
    let targets = names.split(' ').flat_map(Target::parse);
    targets
        .flat_map(|target| [32, 64].map(|lanes| target.with_wave_size(lanes)))
        .flatten()
        .collect()
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Command {
    /// Filecheck the assembly, or the dump after a pass.
    Compile(Option<Pass>),
    PreciseOutput,
    Run,
    Error,
}

pub(super) struct File<'a> {
    pub commands: Vec<Command>,
    pub targets: Vec<Target>,
    pub opt_level: Option<OptLevel>,
    pub options: Options,
    pub sections: Vec<Section<'a>>,
}

/// The lines between `; ---` separators, which form a module of their own.
pub(super) struct Section<'a> {
    file_name: &'a str,
    pub first_line: u32,
    pub lines: Vec<&'a str>,
}

/// A comment, less its semicolons and its list of targets.
#[derive(Clone, Copy)]
pub(super) struct Directive<'a> {
    pub line: u32,
    pub text: &'a str,
    /// Whether code comes before it on its line.
    pub follows_code: bool,
    only_on: Option<&'a str>,
}

/// How a filetest names a target.
pub(super) fn label(target: Target) -> String {
    format!("{target}/{}", target.wave_size())
}

impl<'a> File<'a> {
    pub fn parse(text: &'a str, file_name: &'a str) -> Result<Self, String> {
        let text = text.trim_start_matches('\u{feff}');
        let options = Options { self_check: true, ..Options::default() };
        let mut file = Self {
            commands: Vec::new(),
            targets: Vec::new(),
            opt_level: None,
            options,
            sections: Vec::new(),
        };
        let is_ours = header_lines(text)
            .any(|(_, line)| line.split_whitespace().nth(1).is_some_and(is_amdgcn));
        for (number, line) in header_lines(text) {
            let read = match &line.split_whitespace().collect::<Vec<_>>()[..] {
                ["test", words @ ..] => file.command(words),
                ["target", triple, words @ ..] if is_amdgcn(triple) => file.target(triple, words),
                ["set", settings @ ..] if is_ours => {
                    settings.iter().try_for_each(|setting| file.set(setting))
                }
                _ => Ok(()),
            };
            read.map_err(|message| format!("line {number}: {message}"))?;
        }
        if file.commands.is_empty() {
            return Err("it has no `test run`, `test compile` or `test error` line".to_owned());
        }
        for (number, line) in (1..).zip(text.lines()) {
            match file.sections.last_mut() {
                Some(section) if !line.starts_with("; ---") => section.lines.push(line),
                _ => {
                    file.sections.push(Section { file_name, first_line: number, lines: vec![line] })
                }
            }
        }
        for directive in file.sections.iter().flat_map(Section::directives) {
            let mut names = directive.only_on.into_iter().flat_map(target_names);
            if let Some(name) =
                names.find(|name| !file.targets.iter().any(|&target| is_called(target, name)))
            {
                return Err(format!(
                    "line {}: `{name}` is not one of the file's targets",
                    directive.line
                ));
            }
        }
        Ok(file)
    }

    fn command(&mut self, words: &[&str]) -> Result<(), String> {
        let command = match words {
            ["compile"] => Command::Compile(None),
            ["compile", "precise-output"] => Command::PreciseOutput,
            ["compile", option] if option.starts_with("after=") => {
                let pass = Pass::dumpable().find(|pass| pass.name() == &option["after=".len()..]);
                Command::Compile(Some(
                    pass.ok_or_else(|| format!("`{option}` names no pass that leaves text"))?,
                ))
            }
            ["run"] => Command::Run,
            ["error"] => Command::Error,
            ["interpret"] => return Ok(()),
            _ => {
                return Err(format!(
                    "unknown test `{}`; the tests are compile, compile precise-output, compile after=PASS, run and error",
                    words.join(" ")
                ));
            }
        };
        self.commands.push(command);
        Ok(())
    }

    fn target(&mut self, triple: &str, words: &[&str]) -> Result<(), String> {
        Target::check_triple(triple).map_err(|error| error.to_string())?;
        let (name, modes) = words.split_first().ok_or("the target needs a processor, or `all`")?;
        let targets = match *name {
            "all" => one_of_each_family(),
            id => vec![Target::parse(id).map_err(|error| error.to_string())?],
        };
        for mut target in targets {
            for &mode in modes {
                target = match mode {
                    "wave32" => target.with_wave_size(32).map_err(|error| error.to_string())?,
                    "wave64" => target.with_wave_size(64).map_err(|error| error.to_string())?,
                    "cumode" => target.with_wgp_mode(false),
                    _ => {
                        return Err(format!(
                            "unknown mode `{mode}`; the modes are wave32, wave64 and cumode"
                        ));
                    }
                };
            }
            if !self.targets.contains(&target) {
                self.targets.push(target);
            }
        }
        Ok(())
    }

    fn set(&mut self, setting: &str) -> Result<(), String> {
        let (name, value) = setting.split_once('=').unwrap_or((setting, ""));
        let number = || value.parse().map(Some).map_err(|_| format!("`{name}` needs a number"));
        match (name, value) {
            ("opt_level", "none") => self.opt_level = Some(OptLevel::None),
            ("opt_level", "speed") => self.opt_level = Some(OptLevel::Speed),
            ("max_sgprs", _) => self.options.max_sgprs = number()?,
            ("max_vgprs", _) => self.options.max_vgprs = number()?,
            ("max_agprs", _) => self.options.max_agprs = number()?,
            ("branch_range", _) => self.options.branch_range = number()?,
            _ => {
                return Err(format!(
                    "unknown setting `{setting}`; the settings are opt_level=none|speed, max_sgprs, max_vgprs, max_agprs and branch_range"
                ));
            }
        }
        Ok(())
    }
}

fn is_amdgcn(triple: &str) -> bool {
    triple.starts_with("amdgcn")
}

fn target_names(list: &str) -> impl Iterator<Item = &str> {
    list.split([' ', ',']).filter(|name| !name.is_empty())
}

fn is_called(target: Target, name: &str) -> bool {
    name == Processor::name(target.processor())
        || name == label(target)
        || name == format!("wave{}", target.wave_size())
}

impl<'a> Section<'a> {
    /// The section as a module whose line numbers are the file's.
    pub fn parse(&self) -> Result<Module, Error> {
        Module::parse(
            &("\n".repeat(self.first_line as usize - 1) + &self.lines.join("\n")),
            self.file_name,
        )
    }

    pub fn directives(&self) -> impl Iterator<Item = Directive<'a>> {
        (self.first_line..).zip(&self.lines).filter_map(|(line, whole)| {
            let (code, comment) = whole.split_once(';')?;
            // An annotation counts as code, so a directive can follow it.
            let (code, comment) = match comment.split_once(';') {
                Some(split) if comment.trim_start().starts_with("amdgpu:") => split,
                _ => (code, comment),
            };
            let text = comment.trim_start_matches(';').trim();
            let listed = text.strip_prefix('[').and_then(|rest| rest.split_once(']'));
            let listed =
                listed.filter(|(list, _)| list.starts_with("gfx") || list.starts_with("wave"));
            let (only_on, text) =
                listed.map_or((None, text), |(list, rest)| (Some(list), rest.trim()));
            Some(Directive { line, text, follows_code: !code.trim().is_empty(), only_on })
        })
    }

    /// Each function, with the directives from its first line to the next function's.
    pub fn functions(&self, module: &Module) -> Vec<(FuncId, Vec<Directive<'a>>)> {
        let mut functions: Vec<_> = module.functions().map(|(id, ..)| (id, Vec::new())).collect();
        for directive in self.directives() {
            let started =
                functions.partition_point(|&(id, _)| module.line(id, None) <= Some(directive.line));
            if let Some((_, directives)) = functions.get_mut(started.saturating_sub(1)) {
                directives.push(directive);
            }
        }
        functions
    }
}

impl<'a> Directive<'a> {
    pub fn applies_to(&self, target: Target) -> bool {
        self.only_on.is_none_or(|list| target_names(list).any(|name| is_called(target, name)))
    }

    /// What follows `keyword:`, if the directive starts with that.
    pub fn after(&self, keyword: &str) -> Option<&'a str> {
        Some(self.text.strip_prefix(keyword)?.strip_prefix(':')?.trim())
    }

    pub fn blame(&self, failure: impl std::fmt::Display) -> String {
        format!("line {}: {failure}", self.line)
    }
}
