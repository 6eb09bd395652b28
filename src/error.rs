//! Errors, and where they point in the source.

use std::cell::Cell;
use std::fmt;
use std::panic::{self, AssertUnwindSafe};

/// Why a module cannot be built or compiled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    symbol: Option<String>,
    instruction: Option<String>,
    location: Option<Location>,
}

/// The sort of thing that went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text is not CLIF, or an annotation is malformed.
    Syntax,
    /// Cranelift's verifier refuses a function.
    Verifier,
    /// The module is well formed, but cannot be compiled as it is, or not for this target.
    Invalid,
    /// Something is larger than the compiler or the hardware allows.
    Limit,
    /// A kernel trapped or broke a rule while it ran.
    Run,
    /// A fault of the compiler's own.
    Internal,
}

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The file's name.
    pub file: String,
    /// The line's number, from 1, and its text.
    pub line: Option<(u32, String)>,
}

impl Location {
    pub(crate) fn new(file: &str, text: &str, line: Option<u32>) -> Self {
        const MOST_SHOWN: usize = 160;
        let line = line.map(|number| {
            let whole =
                text.lines().nth(number.saturating_sub(1) as usize).unwrap_or_default().trim();
            let shown =
                whole.chars().take(MOST_SHOWN).map(|c| if c.is_control() { ' ' } else { c });
            (number, shown.collect())
        });
        Self { file: file.to_owned(), line }
    }
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            symbol: None,
            instruction: None,
            location: None,
        }))
    }

    pub(crate) fn within(mut self, symbol: &str, instruction: Option<String>) -> Self {
        (self.0.symbol, self.0.instruction) = (Some(symbol.to_owned()), instruction);
        self
    }

    pub(crate) fn at(mut self, location: Option<Location>) -> Self {
        self.0.location = location;
        self
    }

    /// The sort of thing that went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The cause, without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The name of the function or data at fault.
    pub fn symbol(&self) -> Option<&str> {
        self.0.symbol.as_deref()
    }

    /// The CLIF instruction at fault.
    pub fn instruction(&self) -> Option<&str> {
        self.0.instruction.as_deref()
    }

    /// The place in the source, if the module was parsed from text.
    pub fn location(&self) -> Option<&Location> {
        self.0.location.as_ref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let line = self.location().and_then(|location| location.line.as_ref());
        match (self.location(), line) {
            (Some(location), Some((number, _))) => write!(f, "{}:{number}: ", location.file)?,
            (Some(location), None) => write!(f, "{}: ", location.file)?,
            (None, _) => {}
        }
        match (self.symbol(), self.instruction().filter(|_| line.is_none())) {
            (Some(symbol), Some(instruction)) => write!(f, "in %{symbol}, at `{instruction}`: ")?,
            (Some(symbol), None) => write!(f, "in %{symbol}: ")?,
            (None, _) => {}
        }
        if self.kind() == ErrorKind::Internal {
            f.write_str("a bug in wavelift: ")?;
        }
        f.write_str(self.message())?;
        match line {
            Some((number, text)) if !text.is_empty() => write!(f, "\n{number:>6} | {text}"),
            _ => Ok(()),
        }
    }
}

impl std::error::Error for Error {}

thread_local! {
    static CATCHING: Cell<bool> = const { Cell::new(false) };
    static PANIC_SITE: Cell<String> = const { Cell::new(String::new()) };
}

/// Runs `work`, and gives the message of a panic instead of passing it on. Cranelift's reader and
/// verifier panic on some malformed input.
pub(crate) fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    let outer = CATCHING.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    CATCHING.set(outer);
    outcome.map_err(|payload| {
        let text = payload
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(payload.downcast_ref::<&str>().copied());
        format!("{}{}", text.unwrap_or("a panic"), PANIC_SITE.take())
    })
}

/// Keeps the process's panic hook from printing the panics that become [`Error`]s, unless
/// `RUST_BACKTRACE` is `full`. Other panics reach it as before.
pub fn silence_caught_panics() {
    let previous = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if CATCHING.get() && std::env::var_os("RUST_BACKTRACE").is_none_or(|style| style != "full")
        {
            let site =
                info.location().filter(|site| std::path::Path::new(site.file()).is_relative());
            PANIC_SITE.set(site.map(|site| format!(" (at {site})")).unwrap_or_default());
        } else {
            previous(info);
        }
    }));
}
