//! Every intrinsic, in the manual's order. One row stays on one line.

#[rustfmt::skip]
mod arithmetic;
#[rustfmt::skip]
mod matrix;
#[rustfmt::skip]
mod memory;
#[rustfmt::skip]
mod wave;

use cranelift_codegen::ir::types::{F16, F32, F64, I8, I16, I32, I64};

use super::row::{Row, Types};

/// A heading of the manual.
pub(super) struct Section {
    pub title: &'static str,
    /// What holds for all of its rows.
    pub notes: &'static str,
    pub rows: &'static [&'static [Row]],
}

/// Look-up goes through these in order, so what every kernel calls comes first.
pub(super) static SECTIONS: &[Section] = &[
    wave::LAUNCH,
    wave::SYNCHRONISATION,
    arithmetic::PORTABLE,
    memory::ATOMICS,
    wave::COLLECTIVES,
    wave::LANES,
    arithmetic::HARDWARE,
    arithmetic::CONVERSIONS,
    matrix::MFMA,
    matrix::WMMA,
    memory::BUFFERS,
    memory::TRANSFERS,
    wave::CONTROL,
];

pub(super) fn rows() -> impl Iterator<Item = &'static Row> {
    SECTIONS.iter().flat_map(|section| section.rows).copied().flatten()
}

const ANY: Types = Types::Sized(8, 1024);
const INTEGER: Types = Types::Of(&[I8, I16, I32, I64]);
const WORD: Types = Types::Of(&[I32, I64]);
const FLOAT: Types = Types::Of(&[F16, F32, F64]);
const HALF_OR_SINGLE: Types = Types::Of(&[F16, F32]);
const SINGLE_OR_DOUBLE: Types = Types::Of(&[F32, F64]);
