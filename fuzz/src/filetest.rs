//! Writes a case as a filetest.

use std::fmt::{self, Display, Formatter};

use wavelift::OptLevel;

use crate::case::{Buffer, Case, KERNEL, STACK};
use crate::interpret::Expected;

/// The text of a filetest that passes if the case does.
impl Display for Case {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (module, expected) = self.prepare().map_err(|_| fmt::Error)?;
        let (target, options) = (self.target, &self.options);
        let level = if options.opt_level == OptLevel::None { "none" } else { "speed" };
        write!(f, "test run\nset opt_level={level}")?;
        for (name, limit) in [
            ("max_sgprs", options.max_sgprs),
            ("max_vgprs", options.max_vgprs),
            ("max_agprs", options.max_agprs),
            ("branch_range", options.branch_range),
        ] {
            limit.map_or(Ok(()), |limit| write!(f, " {name}={limit}"))?;
        }
        let mode = if target == target.with_wgp_mode(true) { "" } else { " cumode" };
        writeln!(f, "\ntarget amdgcn {target} wave{}{mode}\n", target.wave_size())?;
        writeln!(f, "{}", module.to_string().trim_end())?;

        write!(f, "; launch: %{KERNEL} grid={} block={} stack={STACK}", self.grid, self.block)?;
        let before = self.buffers();
        for (buffer, bytes) in Buffer::ALL.iter().zip(&before) {
            write!(f, " {}=u32{}", buffer.name(), Words(bytes))?;
        }
        for (_, bytes) in &self.scalars {
            match bytes[..] {
                [byte] => write!(f, " u8={byte:#x}")?,
                [low, high] => write!(f, " u16={:#x}", u16::from_le_bytes([low, high]))?,
                _ => write!(f, " u32={}", Words(bytes))?,
            }
        }
        match expected {
            Expected::Trap(codes) => writeln!(f, "\n; expect: trap {}", codes[0]),
            Expected::Buffers(after) => {
                writeln!(f)?;
                let mut writable = Buffer::ALL.iter().zip(&after).skip(1);
                writable.try_for_each(|(buffer, bytes)| {
                    writeln!(f, "; expect: {}={}", buffer.name(), Words(bytes))
                })
            }
        }
    }
}

/// Bytes as a filetest's list of `u32`.
struct Words<'a>(&'a [u8]);

impl Display for Words<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let runs = self.0.as_chunks().0.chunk_by(|a, b| a == b).map(|run| {
            let word = u32::from_le_bytes(run[0]);
            let word = if word < 1000 { word.to_string() } else { format!("{word:#x}") };
            if run.len() == 1 { word } else { format!("{word}*{}", run.len()) }
        });
        write!(f, "[{}]", runs.collect::<Vec<_>>().join(" "))
    }
}

#[cfg(test)]
mod tests {
    use wavelift::filetest::{self, Config, Verdict};

    use crate::generate::generate;
    use crate::interpret::Expected;
    use crate::random::Random;

    #[test]
    fn the_runner_passes_a_case_until_its_expectation_is_changed() {
        let folder = tempfile::tempdir().unwrap();
        let verdict = |text: String| {
            let (path, mut last) = (folder.path().join("case.clif"), None);
            std::fs::write(&path, text).unwrap();
            filetest::run(&[path], &Config::default(), |_, verdict| last = Some(verdict.clone()));
            last.unwrap()
        };
        let cases = (0..).map(|seed| generate(&mut Random(seed)));
        let finishing =
            cases.filter(|case| matches!(case.prepare(), Ok((_, Expected::Buffers(_)))));
        for case in finishing.take(10) {
            let text = case.to_string();
            assert_eq!(verdict(text.clone()), Verdict::Passed);
            let untouched =
                format!("{text}; expect: results=[0xffffffff*{}]", case.buffers()[2].len() / 4);
            assert!(matches!(verdict(untouched), Verdict::Failed(_)));
        }
    }
}
