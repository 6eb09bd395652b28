//! Which memory accesses may touch the same bytes.

use crate::{Access, Function, Op, Space, Ty, Value};

/// The bytes that an access touches.
#[derive(Clone, Copy)]
pub(crate) struct Location {
    /// The address without any constant term.
    pub base: Value,
    /// The constant term and the access's offset, wrapped at the address's width.
    pub offset: i64,
    pub access: Access,
    /// The address's low dword as a pointer, plus an index times a factor, plus a constant. That
    /// holds even where the index wraps before it is extended.
    terms: (Value, Value, u32),
    constant: i32,
}

impl Location {
    /// The location of a load, store or atomic.
    #[inline]
    pub fn of(func: &Function, value: Value) -> Self {
        let (access, address) = (func[value].access(), func[value].arg(0));
        let node = &func[address];
        let (base, constant) = match (node.op == Op::Iadd).then(|| func.constant(node.arg(1))) {
            Some(Some(constant)) => (node.arg(0), constant),
            _ => (address, 0),
        };
        let unused = 64 - node.ty.bits();
        let offset = (constant.wrapping_add(access.offset as u64) << unused) as i64 >> unused;
        let (terms, constant) = indexed(func, base).unwrap_or(((base, base, 0), 0));
        let constant = constant.wrapping_add(offset as i32);
        Self { base, offset, access, terms, constant }
    }

    /// Whether both are plainly the same bytes.
    pub fn is_same(&self, other: &Self) -> bool {
        let key = |this: &Self| (this.base, this.offset, this.access.space, this.access.bytes);
        key(self) == key(other)
    }

    /// Whether a lane's two accesses may overlap.
    #[inline]
    pub fn may_overlap(&self, other: &Self) -> bool {
        if !may_share_memory(self.access, other.access) {
            return false;
        }
        // Comparing low dwords is right for 32-bit addresses, and errs safely for 64-bit ones.
        let distance = other.constant.wrapping_sub(self.constant);
        self.terms != other.terms
            || (1 - i32::from(other.access.bytes)..i32::from(self.access.bytes)).contains(&distance)
    }
}

/// Takes apart `pointer + extend(index + constant) * factor`.
#[inline]
fn indexed(func: &Function, address: Value) -> Option<((Value, Value, u32), i32)> {
    let sum = Some(&func[address]).filter(|sum| (sum.op, sum.ty) == (Op::Iadd, Ty::B64))?;
    let scaled = &func[sum.arg(1)];
    let factor = match scaled.op {
        Op::UmulWide | Op::SmulWide => func.constant(scaled.arg(1))? as u32,
        Op::Pack => 1,
        _ => return None,
    };
    let index = &func[scaled.arg(0)];
    let (index, constant) = match (index.op == Op::Iadd).then(|| func.constant(index.arg(1))) {
        Some(Some(constant)) => (index.arg(0), constant as u32),
        _ => (scaled.arg(0), 0),
    };
    Some(((sum.arg(0), index, factor), constant.wrapping_mul(factor) as i32))
}

/// Whether two accesses may overlap, whatever their addresses.
#[inline]
pub(crate) fn may_share_memory(a: Access, b: Access) -> bool {
    (a.space == b.space || a.space == Space::Flat || b.space == Space::Flat)
        && (a.region == b.region || a.region == 0 || b.region == 0)
        && !a.invariant
        && !b.invariant
}
