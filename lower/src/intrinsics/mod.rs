//! Intrinsics: calls to the reserved names `gpu_*` and `amdgcn_*`.
//!
//! Each is one [`Row`] of the [`table`]. The row alone decides which calls are accepted, what an
//! error suggests, and what the manual says.

mod atomic;
mod buffer;
mod combine;
mod control;
mod cross_lane;
mod geometry;
mod machine;
mod manual;
mod numeric;
mod row;
mod scan;
mod signature;
mod table;

use cranelift_codegen::ir::{self, Type};
use wavelift_isa::{self as isa, Target};
use wavelift_ssa::{Format, InputSet, Ty, Value};

use crate::program::IntrinsicFacts;
use crate::translate::Translator;
use row::Row;

pub(crate) use atomic::clif_atomic;
pub use manual::{intrinsic_names, intrinsic_reference};

/// A lowering's outcome. The error is the cause alone.
type Lowered = Result<(), String>;

/// A row, at one type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Intrinsic {
    row: &'static Row,
    /// What `T` stands for in the row's signature.
    ty: Type,
}

/// Finds the intrinsic of this name that has this signature on the target.
pub(crate) fn resolve(
    name: &str,
    signature: &ir::Signature,
    target: Target,
) -> Result<Intrinsic, String> {
    table::rows()
        .filter(|row| row.name == name)
        .filter_map(|row| Some(Intrinsic { row, ty: signature::unify(row, signature, target)? }))
        .find(|intrinsic| intrinsic.row.is_on(target, intrinsic.ty))
        .ok_or_else(|| manual::explain_refusal(name, signature, target))
}

impl Intrinsic {
    pub(crate) fn facts(self, _: Target) -> IntrinsicFacts {
        let row = self.row;
        let mut inputs = InputSet::default();
        row.inputs.iter().for_each(|&input| inputs.insert(input));
        IntrinsicFacts {
            inputs,
            accesses_first_argument: row.signature.starts_with("address:"),
            result_space: row.points_to.map(|(space, _)| space),
            invariant_result: row.points_to.is_some_and(|(_, invariant)| invariant),
            scratch_lds_bytes: row.scratch_lds_bytes,
        }
    }
}

/// One call of an intrinsic.
#[derive(Clone, Copy)]
struct Call<'a> {
    row: &'static Row,
    /// What `T` stands for in the row's signature.
    ty: Type,
    args: &'a [ir::Value],
    results: &'a [ir::Value],
}

/// Translates the call `inst`.
pub(crate) fn translate(t: &mut Translator, intrinsic: Intrinsic, inst: ir::Inst) -> Lowered {
    let Intrinsic { row, ty } = intrinsic;
    let call = Call { row, ty, args: t.args(inst), results: t.results(inst) };
    signature::check_immediates(t, call)
        .and_then(|()| (row.lower)(t, call))
        .map_err(|cause| format!("`%{}`: {cause}", row.name))
}

impl Call<'_> {
    /// An argument's bits, as one run of dwords.
    fn arg(self, t: &mut Translator, index: usize) -> Value {
        t.get(self.args[index])
    }

    /// An argument that the signature marks as constant, which has been checked.
    fn immediate(self, t: &mut Translator, index: usize) -> u32 {
        let bits = t.type_of(self.args[index]).bits();
        t.constant(self.args[index]).map_or(0, |value| value as u32 & u32::MAX >> (32 - bits))
    }

    /// The row's instruction.
    fn op(self) -> isa::Op {
        self.row.op(self.ty).expect("the row names an instruction")
    }

    /// Gives the call its only result.
    fn returns(self, t: &mut Translator, value: Value) -> Lowered {
        t.set(self.results[0], value);
        Ok(())
    }

    /// Gives the call the result that `compute` builds.
    fn computes(
        self,
        t: &mut Translator,
        compute: impl FnOnce(&mut Translator) -> Value,
    ) -> Lowered {
        let value = compute(t);
        self.returns(t, value)
    }
}

/// The format of a float type's lanes.
fn format_of(ty: Type) -> Format {
    match ty.lane_bits() {
        16 => Format::F16,
        32 => Format::F32,
        _ => Format::F64,
    }
}

/// The dwords that hold a CLIF type.
fn dwords_of(ty: Type) -> Ty {
    Ty::of_dwords(ty.bits().div_ceil(32) as u8)
}

/// `value` cut to the width of `ty`, or extended to it with zeros.
fn resize(t: &mut Translator, value: Value, ty: Ty) -> Value {
    let mut value = value;
    while t.b.ty(value).dwords() < ty.dwords() {
        let zero = t.b.const32(0);
        value = t.b.pack(&[value, zero]);
    }
    t.b.extract(value, 0, ty.dwords())
}
