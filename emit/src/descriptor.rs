//! Completes a kernel's descriptor, and spells it as assembler directives.

use std::fmt::{self, Write};

use wavelift_isa::descriptor::KernelDescriptor;
use wavelift_isa::{Feature, Target};

use crate::{Kernel, MachineCode};

/// The descriptor, but for the distance to the code.
pub(crate) fn describe(target: Target, code: &MachineCode, kernel: &Kernel) -> KernelDescriptor {
    let mut descriptor = code.descriptor.unwrap_or_else(|| KernelDescriptor::new(target));
    descriptor.group_segment_size = kernel.lds_bytes;
    descriptor.private_segment_size = kernel.usage.frame_bytes;
    descriptor.dynamic_stack = kernel.usage.dynamic_stack;
    descriptor.kernarg_size = kernel.kernarg_size;
    if kernel.flush_denormals {
        descriptor.denormal_mode_32 = KernelDescriptor::FLUSH_DENORMALS;
    }
    descriptor.set_registers(
        target,
        kernel.declared_sgprs(target),
        kernel.usage.vgprs,
        kernel.usage.agprs,
    );
    descriptor.set_code_size(target, code.bytes.len() as u32);
    descriptor
}

/// Writes the `.amdhsa_` lines from which an assembler makes the same descriptor.
pub(crate) fn write_directives(
    out: &mut String,
    target: Target,
    code: &MachineCode,
    kernel: &Kernel,
) -> fmt::Result {
    let has = |feature| target.has(feature);
    let architected = has(Feature::ArchitectedFlatScratch);
    let flat_scratch_sgprs = !architected && has(Feature::Flat);
    // The assembler adds four SGPRs for FLAT_SCRATCH even on GFX6, where no directive can stop it.
    let sgprs = if has(Feature::Flat) {
        kernel.usage.sgprs
    } else {
        kernel.declared_sgprs(target).saturating_sub(4)
    };
    let d = describe(target, code, kernel);
    let directives: [(&str, bool, u32); _] = [
        ("group_segment_fixed_size", true, d.group_segment_size),
        ("private_segment_fixed_size", true, d.private_segment_size),
        ("kernarg_size", true, d.kernarg_size),
        ("user_sgpr_count", true, d.user_sgpr_count.into()),
        ("user_sgpr_private_segment_buffer", !architected, d.private_segment_buffer.into()),
        ("user_sgpr_dispatch_ptr", true, d.dispatch_ptr.into()),
        ("user_sgpr_queue_ptr", true, d.queue_ptr.into()),
        ("user_sgpr_kernarg_segment_ptr", true, d.kernarg_ptr.into()),
        ("user_sgpr_dispatch_id", true, d.dispatch_id.into()),
        ("user_sgpr_flat_scratch_init", !architected, d.flat_scratch_init.into()),
        ("user_sgpr_private_segment_size", true, d.private_segment_size_sgpr.into()),
        (
            "user_sgpr_kernarg_preload_length",
            has(Feature::KernargPreload),
            d.kernarg_preload_dwords.into(),
        ),
        (
            "user_sgpr_kernarg_preload_offset",
            has(Feature::KernargPreload),
            d.kernarg_preload_first.into(),
        ),
        ("wavefront_size32", has(Feature::Wave32), d.wave32.into()),
        ("uses_dynamic_stack", true, d.dynamic_stack.into()),
        ("enable_private_segment", architected, d.private_segment.into()),
        ("system_sgpr_private_segment_wavefront_offset", !architected, d.private_segment.into()),
        ("system_sgpr_workgroup_id_x", true, d.workgroup_id_x.into()),
        ("system_sgpr_workgroup_id_y", true, d.workgroup_id_y.into()),
        ("system_sgpr_workgroup_id_z", true, d.workgroup_id_z.into()),
        ("system_sgpr_workgroup_info", true, d.workgroup_info.into()),
        ("system_vgpr_workitem_id", true, d.last_workitem_axis.into()),
        ("next_free_vgpr", true, kernel.declared_vgprs(target).max(1)),
        ("next_free_sgpr", true, sgprs),
        ("accum_offset", has(Feature::UnifiedVgprFile), 4 * (u32::from(d.accum_offset) + 1)),
        ("reserve_vcc", true, kernel.usage.vcc.into()),
        ("reserve_flat_scratch", flat_scratch_sgprs, kernel.usage.flat_scratch.into()),
        ("float_denorm_mode_32", true, d.denormal_mode_32.into()),
        ("float_denorm_mode_16_64", true, d.denormal_mode_16_64.into()),
        ("dx10_clamp", has(Feature::IeeeModeBits), d.dx10_clamp.into()),
        ("ieee_mode", has(Feature::IeeeModeBits), d.ieee_mode.into()),
        ("workgroup_processor_mode", has(Feature::WorkgroupProcessor), d.wgp_mode.into()),
        ("memory_ordered", has(Feature::MemoryOrderedBits), d.memory_ordered.into()),
        ("forward_progress", has(Feature::MemoryOrderedBits), d.forward_progress.into()),
        ("inst_pref_size", has(Feature::InstructionPrefetchSize), d.instruction_prefetch.into()),
    ];
    let mut present = directives.into_iter().filter(|&(_, exists, _)| exists);
    present.try_for_each(|(name, _, value)| writeln!(out, "\t\t.amdhsa_{name} {value}"))
}
