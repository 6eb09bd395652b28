//! The notation of a row's signature: parameters, then `->` and results if there are any.
//!
//! Each is `[NAME:]TYPE` or `#IMMEDIATE`. A type is one of CLIF's, or:
//!
//! | Type | Meaning |
//! |---|---|
//! | `T` | One of the row's types, the same everywhere. |
//! | `A` | An address: `i32` in LDS, or `i64`. |
//! | `f16[]` | As many of those lanes as fill the instruction's operand on the target. |
//!
//! For a row that is one instruction, `old` names the tied source and `m0` what goes in M0.

use cranelift_codegen::ir::{self, Type, types};
use wavelift_isa::Target;

use super::row::Row;
use super::{Call, Lowered};
use crate::translate::Translator;

/// The type of a constant operand, and its largest value taken as unsigned.
fn immediate(name: &str) -> (Type, u32) {
    match name {
        "no_scale" => (types::I32, 0),
        "a_is_bf8" | "b_is_bf8" => (types::I32, 1),
        "order" | "scope" => (types::I32, 4),
        "source_byte" | "result_byte" => (types::I32, 3),
        "cbsz" | "blgp" => (types::I32, 7),
        "abid" | "row_mask" | "bank_mask" => (types::I32, 15),
        "size" => (types::I32, 16),
        "format" => (types::I32, 127),
        "table" => (types::I32, 255),
        "dpp" => (types::I32, 0x1ff),
        "offset" => (types::I32, 4095),
        "imm" | "pattern" | "register" | "message" => (types::I32, 0xffff),
        "lanes" => (types::I32, 0xff_ffff),
        "align" | "policy" | "hint" | "barrier" => (types::I32, u32::MAX),
        "imm16" | "barrier16" => (types::I16, 0xffff),
        "clamp" | "signed" | "source_high" | "result_high" | "high_half" | "fetch_inactive"
        | "bound_ctrl" | "numerator" | "volatile" => (types::I8, 1),
        _ => unreachable!("a row names the unknown immediate `{name}`"),
    }
}

/// A parameter or result.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    /// Empty if it has none.
    pub name: &'static str,
    pub is_immediate: bool,
    spelling: &'static str,
}

/// What an operand's type must be.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Exactly(Type),
    Overloaded,
    Address,
}

fn operands(text: &'static str) -> impl Iterator<Item = Operand> {
    text.split_ascii_whitespace().map(|word| match word.strip_prefix('#') {
        Some(name) => Operand { name, is_immediate: true, spelling: "" },
        None => {
            let (name, spelling) = word.split_once(':').unwrap_or(("", word));
            Operand { name, is_immediate: false, spelling }
        }
    })
}

fn sides(row: &Row) -> (&'static str, &'static str) {
    let arrow = row.signature.bytes().position(|byte| byte == b'-');
    arrow.map_or((row.signature, ""), |at| (&row.signature[..at], &row.signature[at + 2..]))
}

pub(super) fn params(row: &Row) -> impl Iterator<Item = Operand> + use<> {
    operands(sides(row).0)
}

fn lane_type(spelling: &str) -> Type {
    match spelling {
        "i8" => types::I8,
        "i16" => types::I16,
        "i32" => types::I32,
        "i64" => types::I64,
        "f16" => types::F16,
        "f32" => types::F32,
        "f64" => types::F64,
        _ => unreachable!("a row names the unknown type `{spelling}`"),
    }
}

/// The parameters with their shapes on the target, or else the results.
pub(super) fn shapes(
    row: &'static Row,
    results: bool,
    target: Target,
) -> impl Iterator<Item = (Operand, Shape)> {
    let (params, returns) = sides(row);
    let mut next_source = 0;
    operands(if results { returns } else { params }).map(move |operand| {
        let spelling = operand.spelling;
        let (lane, lanes) = match spelling {
            "T" => return (operand, Shape::Overloaded),
            "A" => return (operand, Shape::Address),
            "" => return (operand, Shape::Exactly(immediate(operand.name).0)),
            _ if spelling.ends_with("[]") => {
                let (lane, info) = (lane_type(&spelling[..spelling.len() - 2]), row.ops[0].info());
                let is_result = results || operand.name == "old";
                let filled =
                    if is_result { &info.results()[0] } else { &info.sources()[next_source] };
                next_source += usize::from(!is_result);
                (lane, u32::from(filled.dwords(target)) * 32 / lane.bits())
            }
            _ => {
                let (lane, lanes) = spelling.split_once('x').unwrap_or((spelling, "1"));
                (lane_type(lane), lanes.parse().expect("a lane count"))
            }
        };
        (operand, Shape::Exactly(lane.by(lanes).expect("a vector type")))
    })
}

/// What `T` must be for the row to have this signature, if it can: `INVALID` if it has no `T`.
pub(super) fn unify(row: &'static Row, signature: &ir::Signature, target: Target) -> Option<Type> {
    let mut overloaded = None;
    for (results, given) in [(false, &signature.params), (true, &signature.returns)] {
        let mut given = given.iter();
        for (_, shape) in shapes(row, results, target) {
            let param =
                given.next().filter(|param| param.purpose == ir::ArgumentPurpose::Normal)?;
            let ty = param.value_type;
            let fits = match shape {
                Shape::Exactly(wanted) => ty == wanted,
                Shape::Address => ty == types::I32 || ty == types::I64,
                Shape::Overloaded => row.types.contains(ty) && *overloaded.get_or_insert(ty) == ty,
            };
            fits.then_some(())?;
        }
        given.next().is_none().then_some(())?;
    }
    Some(overloaded.unwrap_or(types::INVALID))
}

/// Checks that each immediate of the call is a constant in its range.
pub(super) fn check_immediates(t: &mut Translator, call: Call) -> Lowered {
    for (index, operand) in params(call.row).enumerate().filter(|(_, operand)| operand.is_immediate)
    {
        let (name, (ty, most)) = (operand.name, immediate(operand.name));
        if t.constant(call.args[index]).is_none() {
            return Err(format!(
                "argument {} (`{name}`) must be a constant, such as an `iconst.{ty}`",
                index + 1
            ));
        }
        let value = call.immediate(t, index);
        if value > most {
            return Err(format!(
                "argument {} (`{name}`) is {value}, but must be from 0 to {most}",
                index + 1
            ));
        }
    }
    Ok(())
}
