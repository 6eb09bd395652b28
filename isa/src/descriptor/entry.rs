//! The registers that a descriptor has the hardware set up.

use super::KernelDescriptor;
use crate::{Feature, Reg, Target};

/// Where a wave finds each input when it starts. An input that is not enabled is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EntryLayout {
    /// The buffer resource of scratch.
    pub private_segment_buffer: Option<Reg>,
    /// The address of the dispatch packet.
    pub dispatch_ptr: Option<Reg>,
    /// The address of the queue.
    pub queue_ptr: Option<Reg>,
    /// The address of the arguments.
    pub kernarg_ptr: Option<Reg>,
    /// The dispatch's index in its queue.
    pub dispatch_id: Option<Reg>,
    /// Scratch's address, or on GFX7 and GFX8 its offset and a work-item's size.
    pub flat_scratch_init: Option<Reg>,
    /// The scratch size of a work-item.
    pub private_segment_size: Option<Reg>,
    /// The preloaded arguments.
    pub kernarg_preload: Option<Reg>,
    /// The workgroup's id along each axis.
    pub workgroup_id: [Option<BitField>; 3],
    /// The workgroup's wave count in bits 0 to 5, and in bit 31 whether this wave is its first.
    pub workgroup_info: Option<Reg>,
    /// The wave's byte offset into scratch.
    pub scratch_wave_offset: Option<Reg>,
    /// The wave's index in its workgroup, with [`Feature::ArchitectedSgprs`].
    pub wave_index: Option<BitField>,
    /// The work-item's id along each axis. Packed ids that are not enabled are zero.
    pub workitem_id: [Option<BitField>; 3],
    /// The SGPRs from `s0` that the enabled user inputs take, without padding.
    pub user_sgprs: u32,
    /// The SGPRs from `s0` that are set, user and system together.
    pub sgprs: u32,
    /// The VGPRs from `v0` that are set.
    pub vgprs: u32,
}

/// Some bits of a 32-bit register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitField {
    /// The register.
    pub reg: Reg,
    /// The lowest bit.
    pub shift: u8,
    /// The number of bits; 32 for the whole register.
    pub width: u8,
}

impl BitField {
    const fn new(reg: Reg, shift: u8, width: u8) -> Self {
        Self { reg, shift, width }
    }
}

/// Hands out consecutive SGPRs.
struct Sgprs(u32);

impl Sgprs {
    fn take(&mut self, enabled: bool, dwords: u8) -> Option<Reg> {
        let reg = enabled.then_some(Reg::sgpr(self.0 as u16, dwords))?;
        self.0 += u32::from(dwords);
        Some(reg)
    }
}

impl KernelDescriptor {
    /// Where the enabled inputs arrive.
    pub fn entry_layout(&self, target: Target) -> EntryLayout {
        let mut next = Sgprs(0);
        let mut layout = EntryLayout {
            private_segment_buffer: next.take(self.private_segment_buffer, 4),
            dispatch_ptr: next.take(self.dispatch_ptr, 2),
            queue_ptr: next.take(self.queue_ptr, 2),
            kernarg_ptr: next.take(self.kernarg_ptr, 2),
            dispatch_id: next.take(self.dispatch_id, 2),
            flat_scratch_init: next.take(self.flat_scratch_init, 2),
            private_segment_size: next.take(self.private_segment_size_sgpr, 1),
            kernarg_preload: next
                .take(self.kernarg_preload_dwords > 0, self.kernarg_preload_dwords),
            user_sgprs: next.0,
            ..EntryLayout::default()
        };
        let mut next = Sgprs(self.user_sgpr_count.into());
        let enabled = [self.workgroup_id_x, self.workgroup_id_y, self.workgroup_id_z];
        if target.has(Feature::ArchitectedSgprs) {
            let ttmp = |index, shift, width| BitField::new(Reg::ttmp(index, 1), shift, width);
            let fields = [ttmp(9, 0, 32), ttmp(7, 0, 16), ttmp(7, 16, 16)];
            layout.workgroup_id = [0, 1, 2].map(|axis| enabled[axis].then_some(fields[axis]));
            layout.wave_index = Some(ttmp(8, 25, 5));
        } else {
            layout.workgroup_id = enabled.map(|on| Some(BitField::new(next.take(on, 1)?, 0, 32)));
        }
        layout.workgroup_info = next.take(self.workgroup_info, 1);
        let by_hand = self.private_segment && !target.has(Feature::ArchitectedFlatScratch);
        layout.scratch_wave_offset = next.take(by_hand, 1);
        layout.sgprs = next.0;
        let packed = target.has(Feature::PackedWorkitemIds);
        for axis in 0..=self.last_workitem_axis.min(2) {
            let (index, shift, width) = if packed { (0, 10 * axis, 10) } else { (axis, 0, 32) };
            layout.workitem_id[usize::from(axis)] =
                Some(BitField::new(Reg::vgpr(index.into(), 1), shift, width));
            layout.vgprs = u32::from(index) + 1;
        }
        layout
    }
}
