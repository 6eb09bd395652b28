//! The names of the passes, their times, and the text that they leave.

use std::fmt;
use std::ops::AddAssign;
use std::str::FromStr;
use std::time::{Duration, Instant};

use crate::{Error, ErrorKind};

macro_rules! passes {
    ($($(#[$doc:meta])* $pass:ident $name:literal,)*) => {
        /// A step of compilation. They are listed in the order that they run.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Pass {
            $($(#[$doc])* $pass,)*
        }

        impl Pass {
            /// Every pass.
            pub const ALL: &[Self] = &[$(Self::$pass),*];

            /// The name that the command line uses.
            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }
        }
    };
}

passes! {
    /// Cranelift's verifier.
    Verify "verify",
    /// Inlining, the call graph, address spaces, and the layout of arguments and LDS.
    Analyze "analyze",
    /// CLIF to the SSA form.
    Translate "translate",
    /// The passes on the SSA form.
    Optimize "optimize",
    /// Control flow under EXEC, and instruction selection.
    Select "select",
    /// Instruction scheduling.
    Schedule "schedule",
    /// Register allocation.
    Allocate "allocate",
    /// Dual issue, and the other improvements on physical registers.
    Pack "pack",
    /// Waits for memory.
    Waits "waits",
    /// Hazard fixes.
    Hazards "hazards",
    /// Clauses and delay hints.
    Hints "hints",
    /// Branch layout and encoding.
    Encode "encode",
    /// Descriptors, metadata and the output file.
    Link "link",
}

impl Pass {
    /// The passes that work on one function, which can be dumped after them.
    pub fn dumpable() -> impl Iterator<Item = Self> {
        Self::ALL[Self::Translate as usize..=Self::Encode as usize].iter().copied()
    }
}

impl FromStr for Pass {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = Self::ALL.iter().find(|pass| pass.name() == name);
        found.copied().ok_or_else(|| {
            Error::new(ErrorKind::Invalid, format!("there is no pass named `{name}`"))
        })
    }
}

/// A function's text after a pass.
#[derive(Clone, Debug)]
pub struct Dump {
    /// The function's name.
    pub function: String,
    /// The pass.
    pub pass: Pass,
    /// The text.
    pub text: String,
}

impl fmt::Display for Dump {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "; %{} after {}\n{}", self.function, self.pass.name(), self.text)
    }
}

/// The time spent in each pass, summed over functions and threads.
#[derive(Clone, Copy, Debug, Default)]
pub struct PassTimes([Duration; Pass::ALL.len()]);

impl PassTimes {
    /// The time spent in one pass.
    pub fn get(&self, pass: Pass) -> Duration {
        self.0[pass as usize]
    }

    /// The time spent in all of them.
    pub fn total(&self) -> Duration {
        self.0.iter().sum()
    }
}

impl AddAssign for PassTimes {
    fn add_assign(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(sum, time)| *sum += time);
    }
}

impl fmt::Display for PassTimes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let total = self.total().as_secs_f64();
        for &pass in Pass::ALL {
            let time = self.get(pass).as_secs_f64();
            writeln!(
                f,
                "{:<10}{:>12.1} us{:>6.1}%",
                pass.name(),
                time * 1e6,
                100.0 * time / total.max(f64::MIN_POSITIVE)
            )?;
        }
        write!(f, "{:<10}{:>12.1} us", "total", total * 1e6)
    }
}

/// Charges the time between laps to passes.
#[derive(Default)]
pub(crate) struct Stopwatch {
    pub times: PassTimes,
    since: Option<Instant>,
}

impl Stopwatch {
    pub fn start(&mut self, enabled: bool) {
        self.since = enabled.then(Instant::now);
    }

    #[inline]
    pub fn lap(&mut self, pass: Pass) {
        if let Some(since) = &mut self.since {
            let now = Instant::now();
            self.times.0[pass as usize] += now - std::mem::replace(since, now);
        }
    }
}
