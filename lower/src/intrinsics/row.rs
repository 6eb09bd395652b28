//! The declaration of an intrinsic.

use cranelift_codegen::ir::Type;
use wavelift_isa::{self as isa, Banks, Feature, Target};
use wavelift_ssa::{Effect, Input, Space, Variation};

use super::{Call, Lowered, machine};
use crate::translate::Translator;

/// How a call becomes SSA.
pub(super) type Lowering = fn(&mut Translator, Call) -> Lowered;

/// What keeps a call in its place, and how its result differs between lanes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Behaviour(pub Effect, pub Variation);

pub(super) const PURE: Behaviour = Behaviour(Effect::Pure, Variation::AsArguments);
pub(super) const PER_WAVE: Behaviour = Behaviour(Effect::Pure, Variation::Uniform);
pub(super) const PER_LANE: Behaviour = Behaviour(Effect::Pure, Variation::Divergent);
pub(super) const GATHERS: Behaviour = Behaviour(Effect::Convergent, Variation::Uniform);
pub(super) const EXCHANGES: Behaviour = Behaviour(Effect::Convergent, Variation::Divergent);
pub(super) const READS: Behaviour = Behaviour(Effect::Reads, Variation::Divergent);
pub(super) const READS_ONCE: Behaviour = Behaviour(Effect::Reads, Variation::AsArguments);
pub(super) const ORDERED: Behaviour = Behaviour(Effect::Writes, Variation::Divergent);
pub(super) const STEERS: Behaviour = Behaviour(Effect::Writes, Variation::Uniform);

/// What `T` may stand for.
#[derive(Clone, Copy, Debug)]
pub(super) enum Types {
    /// One of these.
    Of(&'static [Type]),
    /// `f16`, `f32`, `f64` and their vectors.
    Floats,
    /// Integers of up to 64 bits, and their vectors.
    Integers,
    /// Any type whose bits are in this range.
    Sized(u32, u32),
}

impl Types {
    pub fn contains(self, ty: Type) -> bool {
        match self {
            Self::Of(types) => types.contains(&ty),
            Self::Floats => ty.lane_type().is_float() && ty.lane_bits() <= 64,
            Self::Integers => ty.lane_type().is_int() && ty.lane_bits() <= 64,
            Self::Sized(least, most) => (least..=most).contains(&ty.bits()),
        }
    }
}

/// One intrinsic. Rows of one name are overloads, and the first that fits is used.
#[derive(Debug)]
pub(super) struct Row {
    pub name: &'static str,
    /// In the notation of [`super::signature`].
    pub signature: &'static str,
    pub summary: &'static str,
    pub types: Types,
    pub behaviour: Behaviour,
    /// The instruction that the target must have, if any. With several, the first is for the
    /// narrowest `T`, and each of the others for twice the width of the one before.
    pub ops: &'static [isa::Op],
    /// A feature that the target must have, or must lack.
    pub feature: Option<(Feature, bool)>,
    /// All that it may read of the launch.
    pub inputs: &'static [Input],
    /// Where its result points, and whether that memory is never written.
    pub points_to: Option<(Space, bool)>,
    pub scratch_lds_bytes: u32,
    pub lower: Lowering,
}

/// A pure intrinsic that every target has.
pub(super) const fn row(
    name: &'static str,
    signature: &'static str,
    lower: Lowering,
    summary: &'static str,
) -> Row {
    Row {
        name,
        signature,
        summary,
        types: Types::Of(&[]),
        behaviour: PURE,
        ops: &[],
        feature: None,
        inputs: &[],
        points_to: None,
        scratch_lds_bytes: 0,
        lower,
    }
}

/// A pure intrinsic that is one instruction, whose operands the signature describes.
pub(super) const fn instruction(
    name: &'static str,
    signature: &'static str,
    ops: &'static [isa::Op],
    summary: &'static str,
) -> Row {
    row(name, signature, machine::lower, summary).using(ops)
}

impl Row {
    pub const fn of(self, types: Types) -> Self {
        Self { types, ..self }
    }

    pub const fn is(self, behaviour: Behaviour) -> Self {
        Self { behaviour, ..self }
    }

    pub const fn using(self, ops: &'static [isa::Op]) -> Self {
        Self { ops, ..self }
    }

    pub const fn with(self, feature: Feature) -> Self {
        Self { feature: Some((feature, true)), ..self }
    }

    pub const fn without(self, feature: Feature) -> Self {
        Self { feature: Some((feature, false)), ..self }
    }

    pub const fn reading(self, inputs: &'static [Input]) -> Self {
        Self { inputs, ..self }
    }

    pub const fn pointing_to(self, space: Space) -> Self {
        Self { points_to: Some((space, false)), ..self }
    }

    pub const fn pointing_to_constants(self) -> Self {
        Self { points_to: Some((Space::Global, true)), ..self }
    }

    pub const fn with_scratch_lds(self, scratch_lds_bytes: u32) -> Self {
        Self { scratch_lds_bytes, ..self }
    }

    /// The instruction when `T` is `ty`.
    pub fn op(&self, ty: Type) -> Option<isa::Op> {
        let narrowest = match self.types {
            Types::Of([first, ..]) if self.ops.len() > 1 => first.bits(),
            Types::Sized(least, _) if self.ops.len() > 1 => least,
            _ => return self.ops.first().copied(),
        };
        self.ops.get((ty.bits() / narrowest).ilog2() as usize).copied()
    }

    /// Whether the target has it when `T` is `ty`.
    pub fn is_on(&self, target: Target, ty: Type) -> bool {
        self.feature.is_none_or(|(feature, wanted)| target.has(feature) == wanted)
            && self.op(ty).is_none_or(|op| has_with_result(target, op))
    }
}

/// Whether the target has `op`, and can get its result. Some atomics exist only without one.
pub(super) fn has_with_result(target: Target, op: isa::Op) -> bool {
    target.supports(op)
        && (op.info().num_results == 0 || target.operand_banks(op, 0) != Banks::ABSENT)
}
