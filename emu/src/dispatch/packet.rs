//! What the runtime prepares for a launch: the checks that HIP makes, the kernarg segment, the
//! dispatch packet and the queue.

use wavelift_isa::{Feature, MAX_WORKGROUP_SIZE};

use crate::memory::{Memory, PRIVATE_APERTURE, SHARED_APERTURE};
use crate::{ArgumentKind, Hidden, Kernel, Launch, LaunchError};

const PACKET_SIZE: usize = 64;
/// The part of `amd_queue_t` that kernels read ends with its two aperture bases.
const QUEUE_SIZE: usize = 0x48;
const QUEUE_SHARED_BASE: usize = 0x40;
const QUEUE_PRIVATE_BASE: usize = 0x44;

/// A launch that fits its kernel, with the device memory that describes it.
pub(crate) struct Dispatch<'a> {
    pub kernel: &'a Kernel,
    pub launch: &'a Launch<'a>,
    /// Work-items in a workgroup.
    pub workgroup_size: u32,
    pub lds_bytes: u32,
    /// Scratch for each work-item.
    pub private_bytes: u32,
    pub packet: u64,
    pub queue: u64,
    pub kernarg: u64,
}

impl<'a> Dispatch<'a> {
    /// Checks the launch.
    pub fn new(kernel: &'a Kernel, launch: &'a Launch) -> Result<Self, LaunchError> {
        let descriptor = &kernel.descriptor;
        let stack = if descriptor.dynamic_stack { launch.stack } else { 0 };
        let dispatch = Self {
            kernel,
            launch,
            workgroup_size: launch.block.iter().fold(1, |size, &side| size.saturating_mul(side)),
            lds_bytes: descriptor.group_segment_size.saturating_add(launch.dynamic_lds),
            private_bytes: descriptor.private_segment_size.max(stack),
            packet: 0,
            queue: 0,
            kernarg: 0,
        };
        dispatch
            .check()
            .map_err(|reason| LaunchError::Invalid { kernel: kernel.name.clone(), reason })?;
        Ok(dispatch)
    }

    /// Checks the launch and writes its structures to device memory.
    pub fn prepare(
        memory: &mut Memory,
        base: u64,
        kernel: &'a Kernel,
        launch: &'a Launch,
    ) -> Result<Self, LaunchError> {
        let (mut dispatch, descriptor) = (Self::new(kernel, launch)?, &kernel.descriptor);
        // The arguments come last, so that reading past them faults. LLVM reads to a multiple of 16.
        let kernarg_start = (PACKET_SIZE + QUEUE_SIZE).next_multiple_of(256);
        let size = kernarg_start + (descriptor.kernarg_size as usize).next_multiple_of(16);
        dispatch.packet = memory.allocate(size)?;
        dispatch.queue = dispatch.packet + PACKET_SIZE as u64;
        dispatch.kernarg = dispatch.packet + kernarg_start as u64;
        memory.protect(dispatch.packet, size);
        let bytes = memory.bytes_mut(dispatch.packet, size).expect("it was just allocated");
        dispatch.write_packet(&mut bytes[..PACKET_SIZE], base);
        put(&mut bytes[PACKET_SIZE..], QUEUE_SHARED_BASE, 4, SHARED_APERTURE >> 32);
        put(&mut bytes[PACKET_SIZE..], QUEUE_PRIVATE_BASE, 4, PRIVATE_APERTURE >> 32);
        dispatch.write_arguments(&mut bytes[kernarg_start..]);
        Ok(dispatch)
    }

    fn check(&self) -> Result<(), String> {
        let Kernel { target, descriptor, metadata, .. } = self.kernel;
        let Launch { grid, block, arguments, .. } = *self.launch;
        descriptor.validate(*target).map_err(|error| error.to_string())?;
        let ends = self
            .kernel
            .explicit_arguments()
            .map(|argument| (argument.offset + argument.size) as usize);
        let needed = ends.max().unwrap_or(0);
        let most = metadata.max_workgroup_size.min(MAX_WORKGROUP_SIZE);
        let vgprs = descriptor.declared_vgprs(*target);
        let axis_limit = if target.has(Feature::ArchitectedSgprs) { 1 << 16 } else { u32::MAX };
        Err(if grid.contains(&0) || block.contains(&0) {
            "the grid and the block must not be empty".to_owned()
        } else if (0..3).any(|axis| grid[axis].checked_mul(block[axis]).is_none()) {
            "the grid has 2^32 or more work-items along an axis".to_owned()
        } else if grid[1].max(grid[2]) > axis_limit {
            format!("the grid has more than {axis_limit} workgroups along y or z")
        } else if let Some(required) =
            metadata.required_workgroup_size.filter(|&size| size != block)
        {
            format!("it needs a block of {required:?}, not {block:?}")
        } else if self.workgroup_size > most {
            format!("a block of {block:?} exceeds its limit of {most} work-items")
        } else if target.waves_with_vgprs(vgprs)
            < target.min_waves_for_workgroup(self.workgroup_size)
        {
            format!("a block of {block:?} does not fit with {vgprs} vector registers")
        } else if self.lds_bytes > target.max_lds_bytes() {
            format!(
                "{} bytes of LDS exceed the limit of {}",
                self.lds_bytes,
                target.max_lds_bytes()
            )
        } else if self.private_bytes > target.max_scratch_bytes() {
            format!(
                "{} bytes of scratch exceed the limit of {}",
                self.private_bytes,
                target.max_scratch_bytes()
            )
        } else if arguments.len() < needed
            || arguments.len() > (metadata.kernarg_size as usize).next_multiple_of(16)
        {
            format!("it takes {needed} bytes of arguments, not {}", arguments.len())
        } else {
            return Ok(());
        })
    }

    fn dimensions(&self) -> u64 {
        let Launch { grid, block, .. } = self.launch;
        (0..3).rfind(|&axis| grid[axis] > 1 || block[axis] > 1).unwrap_or(0) as u64 + 1
    }

    /// `hsa_kernel_dispatch_packet_t`.
    fn write_packet(&self, packet: &mut [u8], base: u64) {
        /// A kernel dispatch with the barrier bit, and system scope for both fences.
        const HEADER: u64 = 2 | 1 << 8 | 2 << 9 | 2 << 11;
        let Launch { grid, block, .. } = self.launch;
        packet.fill(0);
        put(packet, 0, 2, HEADER);
        put(packet, 2, 2, self.dimensions());
        for axis in 0..3 {
            put(packet, 4 + 2 * axis, 2, block[axis].into());
            put(packet, 12 + 4 * axis, 4, (grid[axis] * block[axis]).into());
        }
        put(packet, 24, 4, self.private_bytes.into());
        put(packet, 28, 4, self.lds_bytes.into());
        put(packet, 32, 8, base + self.kernel.descriptor_address);
        put(packet, 40, 8, self.kernarg);
    }

    /// Only what the metadata lists is filled in; the rest of the segment stays junk.
    fn write_arguments(&self, segment: &mut [u8]) {
        let launch = self.launch;
        segment[..launch.arguments.len()].copy_from_slice(launch.arguments);
        for argument in &self.kernel.metadata.arguments {
            let ArgumentKind::Hidden(hidden) = argument.kind else {
                continue;
            };
            let value = match hidden {
                Hidden::BlockCount(axis) => launch.grid[axis].into(),
                Hidden::GroupSize(axis) => launch.block[axis].into(),
                Hidden::GridDims => self.dimensions(),
                Hidden::DynamicLdsSize => launch.dynamic_lds.into(),
                Hidden::PrivateBase => PRIVATE_APERTURE >> 32,
                Hidden::SharedBase => SHARED_APERTURE >> 32,
                Hidden::QueuePtr => self.queue,
                Hidden::Zero => 0,
            };
            put(segment, argument.offset as usize, argument.size.min(8) as usize, value);
        }
    }
}

fn put(bytes: &mut [u8], at: usize, size: usize, value: u64) {
    bytes[at..at + size].copy_from_slice(&value.to_le_bytes()[..size]);
}
