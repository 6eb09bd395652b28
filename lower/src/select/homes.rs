//! Which unit computes a uniform value.

use wavelift_isa::{Banks, Class, Feature, Target};
use wavelift_ssa::{Access, Format, Function, Home, Op, Space, Value, Variation};

/// The home of a uniform node whose arguments' worst home is `arguments`.
///
/// Work stays on the vector unit once it is there, since coming back costs a `v_readfirstlane`.
/// Integers that come out of floats do come back: they tend to become addresses and loop bounds.
#[inline]
pub(super) fn uniform_home(target: Target, func: &Function, value: Value, arguments: Home) -> Home {
    let node = &func[value];
    let scalar_float =
        |format| target.has(Feature::ScalarFloat) && matches!(format, Format::F16 | Format::F32);
    let on_scalar_unit = match node.op {
        Op::FloatToSint | Op::FloatToUint => return Home::Scalar,
        Op::Fadd
        | Op::Fsub
        | Op::Fmul
        | Op::Fma
        | Op::Fminnum
        | Op::Fmaxnum
        | Op::Fcanonicalize
        | Op::Floor
        | Op::Ceil
        | Op::Trunc
        | Op::Nearest
        | Op::Fcmp
        | Op::SintToFloat
        | Op::UintToFloat => scalar_float(node.format()),
        Op::FloatConvert => {
            scalar_float(node.format()) && scalar_float(Format::from_bits(node.imm >> 8))
        }
        Op::Load => has_scalar_load(target, node.access()),
        Op::Machine => {
            let machine = &func.machine_ops[node.imm as usize];
            let info = machine.op.info();
            let scalar_result =
                info.results().first().is_some_and(|r| r.banks.contains(Banks::SGPR));
            if scalar_result
                && (info.class != Class::Valu || machine.variation == Variation::Uniform)
            {
                return Home::Scalar;
            }
            false
        }
        _ => true,
    };
    if on_scalar_unit { arguments } else { Home::UniformVector }
}

/// The scalar cache does not see vector stores, and drops an address's low bits.
fn has_scalar_load(target: Target, access: Access) -> bool {
    let aligned = 1 << access.align_log2 >= u32::from(access.bytes.min(4));
    access.space == Space::Global
        && access.invariant
        && access.is_plain()
        && aligned
        && (access.bytes >= 4 || target.has(Feature::ScalarSubDwordLoads))
}
