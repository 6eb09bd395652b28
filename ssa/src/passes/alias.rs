//! Which memory accesses may touch the same bytes.

use crate::{Access, Function, Op, Space, Value};

/// The bytes that an access touches.
#[derive(Clone, Copy)]
pub(crate) struct Location {
    /// The address without any constant term.
    pub base: Value,
    /// The constant term and the access's offset, wrapped at the address's width.
    pub offset: i64,
    pub access: Access,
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
        Self {
            base,
            offset,
            access,
        }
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
        let distance = other.offset.wrapping_sub(self.offset) as i32;
        self.base != other.base
            || (1 - i32::from(other.access.bytes)..i32::from(self.access.bytes)).contains(&distance)
    }
}

/// Whether two accesses may overlap, whatever their addresses.
#[inline]
pub(crate) fn may_share_memory(a: Access, b: Access) -> bool {
    (a.space == b.space || a.space == Space::Flat || b.space == Space::Flat)
        && (a.region == b.region || a.region == 0 || b.region == 0)
        && !a.invariant
        && !b.invariant
}
