//! The 64-byte kernel descriptor, and the registers that it has the hardware set up.

mod entry;

use thiserror::Error;

pub use entry::{BitField, EntryLayout};

use crate::limits::MAX_USER_SGPRS;
use crate::{Feature, Target};

/// Why 64 bytes are not a kernel descriptor for a processor.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum DescriptorError {
    /// A bit is set that must be zero on this processor.
    #[error("bit {0} of the kernel descriptor must be 0")]
    ReservedBit(usize),
    /// The fields contradict each other, or the processor.
    #[error("the kernel descriptor {0}")]
    Inconsistent(&'static str),
}

/// A field's type, as the bits that the descriptor holds.
trait Field {
    fn from_bits(bits: u64) -> Self;
}

macro_rules! integer_fields {
    ($($ty:ty)*) => {$(
        impl Field for $ty {
            fn from_bits(bits: u64) -> Self {
                bits as Self
            }
        }
    )*};
}
integer_fields!(u8 u16 u32 i64);

impl Field for bool {
    fn from_bits(bits: u64) -> Self {
        bits != 0
    }
}

/// The first bits of the descriptor's register-like words.
const RSRC3: usize = 352;
const RSRC1: usize = 384;
const RSRC2: usize = 416;
const PROPERTIES: usize = 448;

/// Declares each field once, with its first bit and its width, which is 0 where a target lacks it.
macro_rules! descriptor {
    (|$target:ident| $($(#[$doc:meta])* $name:ident: $ty:ty = $first:expr, $width:expr;)*) => {
        /// A kernel descriptor: what the command processor needs to start a kernel's waves.
        ///
        /// Start from [`KernelDescriptor::new`], set the inputs that the kernel uses, then call
        /// [`count_user_sgprs`](Self::count_user_sgprs) and [`set_registers`](Self::set_registers).
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct KernelDescriptor {
            $($(#[$doc])* pub $name: $ty,)*
        }

        impl KernelDescriptor {
            /// The descriptor's bytes. Fields that the processor lacks are left out.
            pub fn to_bytes(&self, $target: Target) -> [u8; Self::SIZE] {
                let mut words = [0u64; Self::SIZE / 8];
                $(words[$first / 64] |= (self.$name as u64 & low_bits($width)) << ($first % 64);)*
                let mut bytes = [0; Self::SIZE];
                bytes.copy_from_slice(words.map(u64::to_le_bytes).as_flattened());
                bytes
            }

            fn from_words(words: [u64; Self::SIZE / 8], $target: Target) -> Self {
                Self {
                    $($name: Field::from_bits(words[$first / 64] >> ($first % 64) & low_bits($width)),)*
                }
            }
        }
    };
}

fn low_bits(width: u32) -> u64 {
    u64::MAX.checked_shr(64 - width).unwrap_or(0)
}

fn with(target: Target, feature: Feature, width: u32) -> u32 {
    if target.has(feature) { width } else { 0 }
}

descriptor! { |target|
    /// Bytes of static LDS.
    group_segment_size: u32 = 0, 32;
    /// Bytes of scratch for each work-item, before any dynamic stack.
    private_segment_size: u32 = 32, 32;
    /// Bytes of kernel arguments, hidden ones included.
    kernarg_size: u32 = 64, 32;
    /// The distance in bytes from the descriptor to the kernel's first instruction.
    entry_offset: i64 = 128, 64;
    /// Where AGPRs start in a unified file, in fours, less one.
    accum_offset: u8 = RSRC3, with(target, Feature::UnifiedVgprFile, 6);
    /// How much code to prefetch, in units of 128 bytes. See [`Self::set_code_size`].
    instruction_prefetch: u8 = RSRC3 + 4, prefetch_width(target);
    /// The waves of a workgroup may run on different compute units.
    threadgroup_split: bool = RSRC3 + 16, with(target, Feature::ThreadgroupSplit, 1);
    /// The vector register count in encoding granules, less one.
    vgpr_blocks: u8 = RSRC1, 6;
    /// The scalar register count in encoding granules, less one.
    sgpr_blocks: u8 = RSRC1 + 6, with(target, Feature::SgprsLimitOccupancy, 4);
    /// The rounding mode for `f32`: 0 is to nearest even.
    round_mode_32: u8 = RSRC1 + 12, 2;
    /// The rounding mode for `f16` and `f64`.
    round_mode_16_64: u8 = RSRC1 + 14, 2;
    /// The denormal mode for `f32`: [`Self::FLUSH_DENORMALS`] or [`Self::KEEP_DENORMALS`].
    denormal_mode_32: u8 = RSRC1 + 16, 2;
    /// The denormal mode for `f16` and `f64`.
    denormal_mode_16_64: u8 = RSRC1 + 18, 2;
    /// The clamp modifier turns NaN into zero.
    dx10_clamp: bool = RSRC1 + 21, with(target, Feature::IeeeModeBits, 1);
    /// Minimum and maximum quieten and propagate signalling NaNs.
    ieee_mode: bool = RSRC1 + 23, with(target, Feature::IeeeModeBits, 1);
    /// `f16` results saturate instead of overflowing.
    fp16_overflow: bool = RSRC1 + 26, with(target, Feature::PackedMath, 1);
    /// A workgroup may span both compute units of a WGP.
    wgp_mode: bool = RSRC1 + 29, with(target, Feature::WorkgroupProcessor, 1);
    /// Loads of every kind return in order.
    memory_ordered: bool = RSRC1 + 30, with(target, Feature::MemoryOrderedBits, 1);
    /// Waves are scheduled so that each makes progress.
    forward_progress: bool = RSRC1 + 31, with(target, Feature::MemoryOrderedBits, 1);
    /// The waves have scratch and, unless it is architected, an SGPR with their offset into it.
    private_segment: bool = RSRC2, 1;
    /// The number of user SGPRs, which the system SGPRs follow.
    user_sgpr_count: u8 = RSRC2 + 1, 5;
    /// The kernel receives its workgroup's x id.
    workgroup_id_x: bool = RSRC2 + 7, 1;
    /// The kernel receives its workgroup's y id.
    workgroup_id_y: bool = RSRC2 + 8, 1;
    /// The kernel receives its workgroup's z id.
    workgroup_id_z: bool = RSRC2 + 9, 1;
    /// The kernel receives the number of waves in its workgroup, and whether it is the first.
    workgroup_info: bool = RSRC2 + 10, 1;
    /// The last axis whose work-item id the kernel receives: 0 for x, up to 2 for z.
    last_workitem_axis: u8 = RSRC2 + 11, 2;
    /// The arithmetic exceptions that trap.
    exceptions: u8 = RSRC2 + 24, 7;
    /// The kernel receives the buffer resource of scratch.
    private_segment_buffer: bool = PROPERTIES, 1;
    /// The kernel receives the address of its dispatch packet.
    dispatch_ptr: bool = PROPERTIES + 1, 1;
    /// The kernel receives the address of its queue.
    queue_ptr: bool = PROPERTIES + 2, 1;
    /// The kernel receives the address of its arguments.
    kernarg_ptr: bool = PROPERTIES + 3, 1;
    /// The kernel receives the dispatch's index in its queue.
    dispatch_id: bool = PROPERTIES + 4, 1;
    /// The kernel receives what it needs to set up FLAT_SCRATCH.
    flat_scratch_init: bool = PROPERTIES + 5, 1;
    /// The kernel receives the scratch size of a work-item.
    private_segment_size_sgpr: bool = PROPERTIES + 6, 1;
    /// Waves have 32 lanes.
    wave32: bool = PROPERTIES + 10, with(target, Feature::Wave32, 1);
    /// The stack's depth is not known, so the runtime adds to `private_segment_size`.
    dynamic_stack: bool = PROPERTIES + 11, 1;
    /// How many dwords of arguments arrive in user SGPRs.
    kernarg_preload_dwords: u8 = PROPERTIES + 16, with(target, Feature::KernargPreload, 7);
    /// The first of those dwords.
    kernarg_preload_first: u16 = PROPERTIES + 23, with(target, Feature::KernargPreload, 9);
}

fn prefetch_width(target: Target) -> u32 {
    let width = if target.has(Feature::ArchitectedSgprs) { 8 } else { 6 };
    with(target, Feature::InstructionPrefetchSize, width)
}

impl KernelDescriptor {
    /// The size and alignment of a descriptor, in bytes.
    pub const SIZE: usize = 64;
    /// The byte at which [`entry_offset`](Self::entry_offset) lies, for relocating it.
    pub const ENTRY_OFFSET_AT: usize = 16;
    /// The denormal mode that flushes sources and results.
    pub const FLUSH_DENORMALS: u8 = 0;
    /// The denormal mode that keeps both.
    pub const KEEP_DENORMALS: u8 = 3;

    /// A descriptor with no inputs, the target's wave size and workgroup mode, and IEEE arithmetic.
    pub fn new(target: Target) -> Self {
        let ieee_bits = target.has(Feature::IeeeModeBits);
        let ordering_bits = target.has(Feature::MemoryOrderedBits);
        Self {
            denormal_mode_32: Self::KEEP_DENORMALS,
            denormal_mode_16_64: Self::KEEP_DENORMALS,
            dx10_clamp: ieee_bits,
            ieee_mode: ieee_bits,
            wgp_mode: target.wgp_mode(),
            memory_ordered: ordering_bits,
            forward_progress: ordering_bits,
            wave32: !target.is_wave64(),
            ..Self::default()
        }
    }

    /// Reads a descriptor for a processor, refusing bits that must be zero there.
    pub fn from_bytes(bytes: &[u8; Self::SIZE], target: Target) -> Result<Self, DescriptorError> {
        let (chunks, _) = bytes.as_chunks();
        let descriptor =
            Self::from_words(std::array::from_fn(|i| u64::from_le_bytes(chunks[i])), target);
        let mut known = descriptor.to_bytes(target);
        // LLVM fills in the SGPR count even where the hardware ignores it.
        let sgpr_bits = (0xf_u16 << 6).to_le_bytes();
        for (at, bits) in (RSRC1 / 8..).zip(sgpr_bits) {
            known[at] |= bytes[at] & bits;
        }
        match (0..Self::SIZE).find(|&at| known[at] != bytes[at]) {
            Some(at) => Err(DescriptorError::ReservedBit(
                8 * at + (known[at] ^ bytes[at]).trailing_zeros() as usize,
            )),
            None => Ok(descriptor),
        }
    }

    /// A processor in the wave size and workgroup mode that this descriptor selects.
    pub fn target(&self, processor: Target) -> Target {
        let sized = processor.with_wave_size(if self.wave32 { 32 } else { 64 });
        sized.unwrap_or(processor).with_wgp_mode(self.wgp_mode)
    }

    /// Sets [`user_sgpr_count`](Self::user_sgpr_count) for the enabled inputs, with the padding that
    /// [`Feature::UserSgprInit16Bug`] needs. Call it before [`entry_layout`](Self::entry_layout).
    pub fn count_user_sgprs(&mut self, target: Target) {
        let layout = self.entry_layout(target);
        let system = layout.sgprs - u32::from(self.user_sgpr_count);
        self.user_sgpr_count =
            layout.user_sgprs.max(self.least_sgprs(target).saturating_sub(system)) as u8;
    }

    fn least_sgprs(&self, target: Target) -> u32 {
        if self.wave32 && target.has(Feature::UserSgprInit16Bug) { 16 } else { 0 }
    }

    /// Sets the register fields. `declared_sgprs` comes from [`Target::declared_sgprs`]; `vgprs`
    /// and `agprs` are one more than the highest register of each bank that the code uses.
    pub fn set_registers(&mut self, target: Target, declared_sgprs: u32, vgprs: u32, agprs: u32) {
        let blocks = |count: u32, granule: u32| (count.max(1).div_ceil(granule) - 1) as u8;
        self.vgpr_blocks =
            blocks(target.declared_vgprs(vgprs, agprs), target.vgpr_encoding_granule());
        if target.has(Feature::SgprsLimitOccupancy) {
            self.sgpr_blocks = blocks(declared_sgprs, target.sgpr_encoding_granule());
        }
        if target.has(Feature::UnifiedVgprFile) {
            self.accum_offset = blocks(vgprs, 4);
        }
    }

    /// Has as much of a kernel of this size prefetched as the processor allows.
    pub fn set_code_size(&mut self, target: Target, bytes: u32) {
        self.instruction_prefetch =
            u64::from(bytes.div_ceil(128)).min(low_bits(prefetch_width(target))) as u8;
    }

    /// The vector registers that a wave is declared to have, AGPRs included where they share the file.
    pub fn declared_vgprs(&self, target: Target) -> u32 {
        (u32::from(self.vgpr_blocks) + 1) * target.vgpr_encoding_granule()
    }

    /// How many VGPRs and how many AGPRs the code may use.
    pub fn vector_registers(&self, target: Target) -> (u32, u32) {
        let declared = self.declared_vgprs(target);
        let vgprs = if target.has(Feature::UnifiedVgprFile) {
            4 * (u32::from(self.accum_offset) + 1)
        } else {
            declared
        };
        let agprs = if target.has(Feature::UnifiedVgprFile) {
            declared.saturating_sub(vgprs)
        } else {
            declared
        };
        (vgprs.min(target.max_vgprs()), agprs.min(target.max_agprs()))
    }

    /// The SGPRs that a wave is declared to have, with VCC and the other specials where they take
    /// from that number.
    pub fn declared_sgprs(&self, target: Target) -> u32 {
        if target.has(Feature::SgprsLimitOccupancy) {
            (u32::from(self.sgpr_blocks) + 1) * target.sgpr_encoding_granule()
        } else {
            target.declared_sgprs(target.max_sgprs(), true, false)
        }
    }

    /// Checks the rules that relate the fields to each other and to the processor. The runtime does
    /// not: a wave would start with the wrong registers.
    pub fn validate(&self, target: Target) -> Result<(), DescriptorError> {
        let layout = self.entry_layout(target);
        let user_sgprs = u32::from(self.user_sgpr_count);
        let (vgprs, agprs) = self.vector_registers(target);
        let manual_scratch = self.private_segment_buffer || self.flat_scratch_init;
        let rules = [
            (layout.user_sgprs > user_sgprs, "enables more inputs than it has user SGPRs"),
            (user_sgprs > MAX_USER_SGPRS, "has more than 16 user SGPRs"),
            (layout.sgprs < self.least_sgprs(target), "must set 16 SGPRs on this processor"),
            (self.last_workitem_axis > 2, "asks for a fourth work-item id"),
            (
                target
                    .declared_vgprs(vgprs, agprs)
                    .next_multiple_of(target.vgpr_encoding_granule())
                    != self.declared_vgprs(target),
                "declares an impossible VGPR count",
            ),
            (
                target.has(Feature::SgprInitBug) && self.declared_sgprs(target) != 96,
                "must declare 96 SGPRs on this processor",
            ),
            (
                manual_scratch && target.has(Feature::ArchitectedFlatScratch),
                "asks for scratch inputs where scratch is architected",
            ),
            (
                self.private_segment_size > 0 && !self.private_segment,
                "has a scratch size but does not enable scratch",
            ),
        ];
        match rules.into_iter().find(|(broken, _)| *broken) {
            Some((_, rule)) => Err(DescriptorError::Inconsistent(rule)),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Reg;

    fn saxpy(target: Target) -> KernelDescriptor {
        let mut descriptor = KernelDescriptor {
            kernarg_ptr: true,
            workgroup_id_x: true,
            ..KernelDescriptor::new(target)
        };
        descriptor.count_user_sgprs(target);
        descriptor.set_registers(target, 20, 9, 0);
        descriptor
    }

    /// `COMPUTE_PGM_RSRC3`, `RSRC1`, `RSRC2` and the properties.
    fn words(bytes: [u8; 64]) -> Vec<u32> {
        bytes[44..60].as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect()
    }

    #[test]
    fn bytes_match_the_assemblers() {
        for (name, expected) in [
            ("gfx900", [0, 0x00af_0082, 0x84, 0x008]),
            ("gfx942", [2, 0x00af_0081, 0x84, 0x008]),
            ("gfx1100", [0, 0xe0af_0001, 0x9e, 0x408]),
            ("gfx1200", [0, 0xe00f_0001, 0x84, 0x408]),
        ] {
            let target = name.parse().unwrap();
            let bytes = saxpy(target).to_bytes(target);
            assert_eq!(words(bytes), expected, "{name}");
            assert_eq!(KernelDescriptor::from_bytes(&bytes, target), Ok(saxpy(target)));
            assert_eq!(saxpy(target).validate(target), Ok(()));
        }
    }

    #[test]
    fn workgroup_id_follows_the_padding() {
        for (name, reg) in [
            ("gfx1100", Reg::sgpr(15, 1)),
            ("gfx1101", Reg::sgpr(2, 1)),
            ("gfx1200", Reg::ttmp(9, 1)),
        ] {
            let target = name.parse().unwrap();
            assert_eq!(saxpy(target).entry_layout(target).workgroup_id[0].unwrap().reg, reg);
        }
    }

    #[test]
    fn another_processors_descriptor_is_refused() {
        let [gfx900, gfx1100, gfx1101] =
            ["gfx900", "gfx1100", "gfx1101"].map(|name| name.parse().unwrap());
        let bytes = saxpy(gfx1101).to_bytes(gfx1101);
        assert_eq!(
            KernelDescriptor::from_bytes(&bytes, gfx900),
            Err(DescriptorError::ReservedBit(RSRC1 + 29))
        );
        assert!(KernelDescriptor::from_bytes(&bytes, gfx1100).unwrap().validate(gfx1100).is_err());
    }

    #[test]
    fn padding_to_a_granule_may_exceed_the_agprs() {
        let target = Target::parse("gfx942").unwrap();
        let mut descriptor = saxpy(target);
        descriptor.set_registers(target, 20, 236, 253);
        assert_eq!(descriptor.vector_registers(target), (236, 256));
        descriptor.validate(target).unwrap();
    }
}
