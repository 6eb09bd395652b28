//! Buffer resources: their addressing, swizzling and bounds checks.

use wavelift_isa::{Addressing, Feature, Reg, Target};

use super::space::Location;
use super::texel::Numbering;
use crate::Space;
use crate::exec::wave::Wave;
use crate::exec::{Outcome, misuse};

const SWIZZLE: u32 = 1 << 31;
const INDEX_STRIDE_SHIFT: u32 = 21;
const ADD_LANE: u32 = 1 << 23;
const BOUNDS_SELECT_SHIFT: u32 = 28;

/// The four dwords that describe a buffer.
pub(crate) struct Resource {
    target: Target,
    words: [u32; 4],
}

/// What a bounds check compares.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Bounds {
    /// The index with the record count, and the offset with the stride.
    IndexAndOffset,
    Index,
    /// Only whether there are any records.
    Empty,
    /// The byte offset with the record count.
    Bytes,
    Unchecked,
}

impl Resource {
    pub(super) fn read(wave: &Wave, reg: Reg, target: Target) -> Self {
        Self { target, words: std::array::from_fn(|at| wave.scalars[usize::from(reg.first) + at]) }
    }

    /// The resource that the runtime makes for scratch: dwords interleaved by lane.
    pub fn scratch_words(base: u64, target: Target) -> [u32; 4] {
        let index_stride = if target.is_wave64() { 3 } else { 2 };
        let fields = if target.has(Feature::BufferBoundsSelect) {
            const FORMAT_32_UINT: u32 = 20 << 12;
            FORMAT_32_UINT | 1 << 24 | 2 << BOUNDS_SELECT_SHIFT
        } else {
            const FOUR_BYTE_ELEMENTS: u32 = 1 << 19;
            FOUR_BYTE_ELEMENTS
        };
        [
            base as u32,
            (base >> 32) as u32 | SWIZZLE,
            u32::MAX,
            fields | index_stride << INDEX_STRIDE_SHIFT | ADD_LANE,
        ]
    }

    pub(super) fn base(&self) -> u64 {
        u64::from(self.words[0]) | u64::from(self.words[1] & 0xffff) << 32
    }

    fn stride(&self) -> u64 {
        (self.words[1] >> 16 & 0x3fff).into()
    }

    /// The bytes that a scalar load may read.
    pub(super) fn scalar_size(&self) -> u64 {
        u64::from(self.words[2]) * self.stride().max(1)
    }

    pub(super) fn numbering(&self) -> Numbering {
        match (
            self.target.has(Feature::UnifiedBufferFormat),
            self.target.has(Feature::CompactBufferFormats),
        ) {
            (false, _) => Numbering::Split,
            (true, false) => Numbering::Unified,
            (true, true) => Numbering::UnifiedCompact,
        }
    }

    /// The format's code, numbered as in a typed buffer instruction.
    pub(super) fn format(&self) -> u32 {
        let field = self.words[3] >> 12;
        match self.numbering() {
            Numbering::Split => field >> 3 & 15 | (field & 7) << 4,
            Numbering::Unified => field & 127,
            Numbering::UnifiedCompact => field & 63,
        }
    }

    /// What a formatted load puts in a result register: 0, 1, or from 4 up a component.
    pub(super) fn selector(&self, component: usize) -> usize {
        (self.words[3] >> (3 * component) & 7) as usize
    }

    /// The bytes of each swizzled element, if the buffer is swizzled.
    fn element_size(&self) -> Option<u64> {
        if self.target.has(Feature::CompactBufferFormats) {
            return [None, Some(4), Some(8), Some(16)][(self.words[1] >> 30) as usize];
        }
        let selectable = !self.target.has(Feature::GlobalInsts);
        (self.words[1] & SWIZZLE != 0).then_some(if selectable {
            2 << (self.words[3] >> 19 & 3)
        } else {
            4
        })
    }

    fn bounds(&self, addressing: Addressing) -> Bounds {
        let structured = self.stride() != 0;
        let swizzled = self.element_size().is_some();
        if self.target.has(Feature::BufferBoundsSelect) {
            match self.words[3] >> BOUNDS_SELECT_SHIFT & 3 {
                0 => Bounds::IndexAndOffset,
                1 => Bounds::Index,
                2 => Bounds::Empty,
                _ if swizzled && structured => Bounds::IndexAndOffset,
                _ => Bounds::Bytes,
            }
        } else if addressing.contains(Addressing::ADDR64) || self.words[3] & ADD_LANE != 0 {
            Bounds::Unchecked
        } else if !structured || self.target.has(Feature::BufferRecordsInBytes) && !swizzled {
            Bounds::Bytes
        } else if addressing.contains(Addressing::IDXEN) || !self.target.has(Feature::GlobalInsts) {
            Bounds::Index
        } else {
            Bounds::Bytes
        }
    }

    /// Where a lane's access goes. `vector` is the lane's address operand.
    pub(super) fn locate(
        &self,
        addressing: Addressing,
        lane: usize,
        vector: u64,
        immediate: u32,
        scalar: u32,
        size: u32,
    ) -> Outcome<Location> {
        let (indexed, adds_lane) =
            (addressing.contains(Addressing::IDXEN), self.words[3] & ADD_LANE != 0);
        let index = if indexed { vector & 0xffff_ffff } else { 0 }
            + if adds_lane { lane as u64 } else { 0 };
        let lane_offset = if addressing.contains(Addressing::OFFEN) {
            (vector >> (32 * u32::from(indexed))) as u32
        } else {
            0
        };
        let offset = u64::from(lane_offset.wrapping_add(immediate));
        let (stride, mut step) = (self.stride(), 4);
        let within = match self.element_size() {
            None => index * stride + offset,
            Some(element) => {
                let group = 8 << (self.words[3] >> INDEX_STRIDE_SHIFT & 3);
                if u64::from(size) > element {
                    return misuse("an access to a swizzled buffer is wider than its elements");
                } else if element == 4 {
                    step = 4 * group as u32;
                }
                (index / group * stride + offset / element * element) * group
                    + index % group * element
                    + offset % element
            }
        };
        let far = if addressing.contains(Addressing::ADDR64) { vector } else { 0 };
        let location =
            Location::device((self.base() + within + u64::from(scalar)).wrapping_add(far));
        if location.space == Space::Scratch
            && (lane_offset as i32) < 0
            && self.target.has(Feature::ScratchRangeChecked)
        {
            return misuse("a negative scratch address fails this processor's range check");
        }

        let records = u64::from(self.words[2]);
        let counted =
            if self.target.has(Feature::BufferSoffsetClampBug) { 0 } else { u64::from(scalar) };
        // A resource with no data format is unbound.
        let unbound = !adds_lane
            && self.format() & if self.numbering() == Numbering::Split { 15 } else { 127 } == 0;
        let room = match self.bounds(addressing) {
            _ if unbound => 0,
            Bounds::IndexAndOffset | Bounds::Index if index >= records => 0,
            Bounds::IndexAndOffset => stride.saturating_sub(offset),
            Bounds::Empty if records == 0 => 0,
            Bounds::Bytes => records.saturating_sub(index * stride + offset + counted),
            _ => u64::MAX,
        };
        // Each dword is checked on its own, and must be wholly in range.
        let in_range = if room >= size.into() { size } else { room as u32 & !3 } as usize;
        Ok(Location { step, in_range, ..location })
    }
}
