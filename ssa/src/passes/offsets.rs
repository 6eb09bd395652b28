//! Moves the constant part of an address into its access's offset.
//!
//! The rest keeps its shape, so value numbering gives neighbouring accesses one base.

use cranelift_entity::SecondaryMap;

use crate::{Builder, Op, Space, Ty, Value};

/// How many operations deep an address is searched.
const MAX_DEPTH: u32 = 8;

/// How the sum being searched is read by what uses it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reading {
    /// At its own width.
    Wrapping,
    /// Extended with zeros, so no step may wrap.
    Unsigned,
    /// Extended with its sign, so no step may overflow.
    Signed,
}

#[derive(Default)]
pub(super) struct Offsets {
    /// Values that hold no constant term under any reading.
    has_none: SecondaryMap<Value, bool>,
}

impl Offsets {
    pub fn clear(&mut self) {
        self.has_none.clear();
    }

    /// Rewrites the address of a load, store or atomic that is about to be listed.
    #[inline]
    pub fn extract(&mut self, b: &mut Builder, value: Value) {
        let (mut access, address) = (b.func[value].access(), b.func[value].arg(0));
        // The hardware takes a flat address's space from its base, which must stay in the object.
        if access.space == Space::Flat || self.has_none[address] {
            return;
        }
        let Some((base, constant)) = self.split(b, address, Reading::Wrapping, MAX_DEPTH) else {
            return;
        };
        let offset = constant.wrapping_add(access.offset.into());
        if b.ty(address) == Ty::B32 || i32::try_from(offset).is_ok() {
            access.offset = offset as i32;
            b.func.nodes[value].imm = access.to_bits();
            b.func.args_mut(value)[0] = base;
        }
    }

    /// A value and a constant whose sum is `value`.
    fn split(
        &mut self,
        b: &mut Builder,
        value: Value,
        reading: Reading,
        depth: u32,
    ) -> Option<(Value, i64)> {
        if depth == 0 || self.has_none[value] {
            return None;
        }
        let parts = self.split_node(b, value, reading, depth - 1);
        self.has_none[value] = parts.is_none() && reading == Reading::Wrapping;
        parts
    }

    fn split_node(
        &mut self,
        b: &mut Builder,
        value: Value,
        reading: Reading,
        depth: u32,
    ) -> Option<(Value, i64)> {
        let node = b.func[value];
        match node.op {
            Op::Const if node.imm != 0 => {
                let is_signed_dword = node.ty == Ty::B32 && reading != Reading::Unsigned;
                let constant =
                    if is_signed_dword { (node.imm as i32).into() } else { node.imm as i64 };
                Some((b.const_of(node.ty, 0), constant))
            }
            Op::Iadd | Op::Or | Op::Isub if is_exact(b, value, reading) => {
                let parts = [0, 1].map(|index| self.split(b, node.arg(index), reading, depth));
                if parts == [None; 2] {
                    return None;
                }
                let [(x, c), (y, d)] =
                    [0, 1].map(|index| parts[index].unwrap_or((node.arg(index), 0)));
                if reading == Reading::Signed && !sum_fits(b, x, y) {
                    return None;
                }
                Some(match node.op {
                    Op::Isub => (b.isub(x, y), c.wrapping_sub(d)),
                    _ => (b.iadd(x, y), c.wrapping_add(d)),
                })
            }
            Op::Shl | Op::Imul if is_exact(b, value, reading) => {
                let factor = factor_of(b, value)?;
                let (x, constant) = self.split(b, node.arg(0), reading, depth)?;
                if reading == Reading::Signed && !product_fits(b, x, factor) {
                    return None;
                }
                Some((
                    b.emit(node.op, node.ty, &[x, node.arg(1)], 0),
                    constant.wrapping_mul(factor as i64),
                ))
            }
            Op::UmulWide | Op::SmulWide => {
                let factor = b.constant(node.arg(1)).filter(|&factor| factor >> 31 == 0)?;
                let reading =
                    if node.op == Op::UmulWide { Reading::Unsigned } else { Reading::Signed };
                let (x, constant) = self.split(b, node.arg(0), reading, depth)?;
                Some((
                    b.emit(node.op, node.ty, &[x, node.arg(1)], 0),
                    constant.wrapping_mul(factor as i64),
                ))
            }
            Op::Pack if b.zero_extended(value).is_some() || !b.fits_signed_dword(value) => {
                let (x, constant) = self.split(b, node.arg(0), Reading::Unsigned, depth)?;
                Some((b.pack(&[x, node.arg(1)]), constant))
            }
            Op::Pack => {
                let (x, constant) = self.split(b, node.arg(0), Reading::Signed, depth)?;
                Some((b.sext64(x), constant))
            }
            _ => None,
        }
    }
}

/// What a shift left or a multiplication by a constant multiplies by.
pub(super) fn factor_of(b: &Builder, value: Value) -> Option<u64> {
    let shift = b.shifted(Op::Shl, value).map(|(_, count)| 1 << count);
    shift.or_else(|| b.with_constant(Op::Imul, value).map(|(_, factor)| factor))
}

/// Whether a node is a sum, difference or product whose true value is what `reading` gives.
fn is_exact(b: &Builder, value: Value, reading: Reading) -> bool {
    let node = &b.func[value];
    let (x, y) = (node.arg(0), node.arg(1));
    let (known_x, known_y) = (b.known_bits(x), b.known_bits(y));
    match (node.op, reading) {
        (Op::Or, _) => known_x.possible() & known_y.possible() == 0,
        (_, Reading::Wrapping) => true,
        (Op::Iadd, Reading::Unsigned) => (known_x.max + known_y.max) >> 32 == 0,
        (Op::Isub, _) => false,
        (Op::Iadd, Reading::Signed) => sum_fits(b, x, y),
        (_, Reading::Unsigned) => {
            factor_of(b, value).is_some_and(|factor| (known_x.max * factor) >> 32 == 0)
        }
        (_, Reading::Signed) => {
            factor_of(b, value).is_some_and(|factor| product_fits(b, x, factor))
        }
    }
}

/// Whether the signed sum of two dwords cannot overflow.
fn sum_fits(b: &Builder, x: Value, y: Value) -> bool {
    let (known_x, known_y) = (b.known_bits(x), b.known_bits(y));
    known_x.possible() & known_y.possible() == 0
        || (known_x.max + known_y.max) >> 31 == 0
        || b.func.signed_bits(x).max(b.func.signed_bits(y)) < 32
}

fn product_fits(b: &Builder, x: Value, factor: u64) -> bool {
    factor >> 31 == 0 && b.func.signed_bits(x) + factor.next_power_of_two().ilog2() <= 32
}
