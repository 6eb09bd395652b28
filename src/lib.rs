//! An AMDGPU backend for Cranelift IR.
//!
//! Put CLIF functions into a [`Module`], by [parsing](Module::parse) annotated text or with
//! `cranelift-module`'s verbs. A [`Compiler`] turns it into a code object that ROCm loads.
//!
//! ```
//! use wavelift::{Compiler, Module, Options};
//!
//! let module = Module::parse(
//!     "function %fill(i64, i32) {
//!         ; amdgpu: kernel workgroup_size=64,1,1
//!     block0(v0: i64, v1: i32):
//!         store notrap aligned v1, v0
//!         return
//!     }",
//!     "fill.clif",
//! )?;
//! let compiled = Compiler::new().compile(&module, "gfx1100".parse()?, &Options::default())?;
//! assert!(compiled.bytes().starts_with(b"\x7fELF"));
//! assert_eq!(compiled.kernels().next().unwrap().scratch_bytes, 0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod builder;
mod bundle;
mod compiled;
mod compiler;
mod error;
mod files;
#[cfg(feature = "filetests")]
pub mod filetest;
pub mod limits;
mod link;
mod module;
mod options;
mod parallel;
mod passes;
mod pipeline;
mod report;
#[cfg(feature = "runtime")]
pub mod runtime;
mod text;
mod verify;

pub use bundle::{bundle, is_bundle, unbundle};
pub use compiled::{Compiled, Site};
pub use compiler::Compiler;
pub use error::{Error, ErrorKind, Location, silence_caught_panics};
pub use files::write_file;
pub use module::{DataId, FuncId, Module};
pub use options::{Format, Options};
pub use passes::{Dump, Pass, PassTimes};
pub use report::{KernelReport, Limiter};
pub use wavelift_emit::Version as CodeObjectVersion;
pub use wavelift_isa::{Processor, Target, TargetError};
pub use wavelift_lower::{Data, FunctionAttributes, KernelAttributes, Lds};
pub use wavelift_ssa::OptLevel;

/// The version of `cranelift-codegen` whose functions a [`Module`] takes.
pub use cranelift_codegen as codegen;
/// The matching version of `cranelift-frontend`.
pub use cranelift_frontend as frontend;
/// Processors' features and limits, and their instructions.
pub use wavelift_isa as isa;

/// The manual's Rust examples are tests.
#[cfg(all(doctest, feature = "runtime"))]
#[doc = concat!(include_str!("../README.md"), include_str!("../docs/embedding.md"), include_str!("../docs/builder.md"), include_str!("../docs/running.md"))]
struct Manual;
