//! What a load, store or atomic says about its memory access.

use crate::Ty;

/// An address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// Device memory, through a 64-bit address.
    Global,
    /// Workgroup memory, through a 32-bit address.
    Lds,
    /// The work-item's stack, through a 32-bit byte offset.
    Private,
    /// Any of the three, through a 64-bit address that the hardware sorts by aperture.
    Flat,
}

/// A memory order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Not atomic.
    Plain,
    /// Atomic, and orders nothing else.
    Relaxed,
    /// Later accesses stay after it.
    Acquire,
    /// Earlier accesses stay before it.
    Release,
    /// Both acquire and release.
    AcquireRelease,
    /// Sequentially consistent.
    Sequential,
}

/// The work-items that an atomic or fence synchronises with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// Only itself.
    Workitem,
    /// Its wave.
    Wave,
    /// Its workgroup.
    Workgroup,
    /// The whole GPU.
    Device,
    /// The GPU, its peers and the host.
    System,
}

/// The immediate of a memory operation.
///
/// Selection splits an access of several dwords as the hardware needs. It does not split dwords:
/// where the target lacks unaligned access, `align_log2` must reach `min(bytes, 4)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    /// Added to the address, wrapping at the address's width. Any value is allowed.
    pub offset: i32,
    /// 1, 2, or a multiple of 4 up to 64.
    pub bytes: u8,
    /// A load of 1 or 2 bytes extends its sign, rather than with zeros.
    pub signed: bool,
    /// The address, offset included, is a multiple of two to this power. At most 7.
    pub align_log2: u8,
    /// Where the address points.
    pub space: Space,
    /// Nothing writes the location before this load, so the scalar cache may serve it and it may
    /// move past any store.
    pub invariant: bool,
    /// Never merged, dropped or reordered with another volatile access.
    pub volatile: bool,
    /// The memory order.
    pub order: Order,
    /// The scope of an atomic access or fence.
    pub scope: Scope,
    /// Accesses with different non-zero regions never overlap.
    pub region: u8,
}

impl Access {
    /// A plain access with no offset, of which only the alignment is known.
    pub fn new(space: Space, bytes: u8, align_log2: u8) -> Self {
        Self {
            offset: 0,
            bytes,
            signed: false,
            align_log2,
            space,
            invariant: false,
            volatile: false,
            order: Order::Plain,
            scope: Scope::System,
            region: 0,
        }
    }

    /// The type of the value loaded or stored.
    pub fn ty(self) -> Ty {
        Ty::of_dwords(self.bytes.div_ceil(4))
    }

    /// Neither atomic nor volatile.
    pub fn is_plain(self) -> bool {
        self.order == Order::Plain && !self.volatile
    }

    /// Packs the access into a node's immediate.
    pub fn to_bits(self) -> u64 {
        u64::from(self.offset as u32)
            | u64::from(self.bytes) << 32
            | u64::from(self.region) << 40
            | u64::from(self.align_log2.min(7)) << 48
            | (self.space as u64) << 51
            | (self.order as u64) << 53
            | (self.scope as u64) << 56
            | u64::from(self.signed) << 59
            | u64::from(self.invariant) << 60
            | u64::from(self.volatile) << 61
    }

    /// The inverse of [`Access::to_bits`].
    #[inline]
    pub fn from_bits(bits: u64) -> Self {
        Self {
            offset: bits as i32,
            bytes: (bits >> 32) as u8,
            region: (bits >> 40) as u8,
            align_log2: (bits >> 48) as u8 & 7,
            space: match bits >> 51 & 3 {
                0 => Space::Global,
                1 => Space::Lds,
                2 => Space::Private,
                _ => Space::Flat,
            },
            order: match bits >> 53 & 7 {
                0 => Order::Plain,
                1 => Order::Relaxed,
                2 => Order::Acquire,
                3 => Order::Release,
                4 => Order::AcquireRelease,
                _ => Order::Sequential,
            },
            scope: match bits >> 56 & 7 {
                0 => Scope::Workitem,
                1 => Scope::Wave,
                2 => Scope::Workgroup,
                3 => Scope::Device,
                _ => Scope::System,
            },
            signed: bits >> 59 & 1 != 0,
            invariant: bits >> 60 & 1 != 0,
            volatile: bits >> 61 & 1 != 0,
        }
    }
}

impl Order {
    /// Whether later accesses must stay after it.
    pub fn acquires(self) -> bool {
        matches!(self, Self::Acquire | Self::AcquireRelease | Self::Sequential)
    }

    /// Whether earlier accesses must stay before it.
    pub fn releases(self) -> bool {
        matches!(self, Self::Release | Self::AcquireRelease | Self::Sequential)
    }
}
