//! The state in which a kernel starts, and the code that sets up its scratch memory.

use smallvec::SmallVec;
use wavelift_isa::descriptor::{EntryLayout, KernelDescriptor};
use wavelift_isa::{self as isa, Feature, Inst, Op, Reg, Target};
use wavelift_mir::{Function, LiveIn, Opcode, Operand};

use crate::Error;
use crate::writer::Writer;

/// The `s_setreg_b32` selectors of the two whole halves of FLAT_SCRATCH.
const HWREG_FLAT_SCRATCH: [i32; 2] = [31 << 11 | 20, 31 << 11 | 21];

/// The inputs that the hardware gives a kernel. A device function has none.
#[derive(Default)]
pub(crate) struct KernelEntry {
    pub descriptor: Option<KernelDescriptor>,
    pub layout: EntryLayout,
}

impl KernelEntry {
    /// Enables what `func` reads, and what scratch needs if it has any.
    pub fn new(target: Target, func: &Function, scratch: bool) -> KernelEntry {
        if !func.is_kernel {
            return KernelEntry::default();
        }
        let wants = |input| func.live_ins.contains(&input);
        let wants_axis =
            |axis: u8| func.workgroup_axes[usize::from(axis)] || wants(LiveIn::WorkgroupId(axis));
        let by_hand = scratch && !target.has(Feature::ArchitectedFlatScratch);
        let flat = target.has(Feature::Flat) && (func.uses_flat || !func.calls.is_empty());
        let mut descriptor = KernelDescriptor {
            private_segment: scratch,
            private_segment_buffer: by_hand,
            flat_scratch_init: by_hand && flat,
            dispatch_ptr: wants(LiveIn::DispatchPtr),
            queue_ptr: wants(LiveIn::QueuePtr),
            kernarg_ptr: wants(LiveIn::KernargPtr),
            dispatch_id: wants(LiveIn::DispatchId),
            workgroup_id_x: wants_axis(0),
            workgroup_id_y: wants_axis(1),
            workgroup_id_z: wants_axis(2),
            last_workitem_axis: func.last_workitem_axis,
            ..KernelDescriptor::new(target)
        };
        descriptor.count_user_sgprs(target);
        KernelEntry { descriptor: Some(descriptor), layout: descriptor.entry_layout(target) }
    }

    /// The results of the function's `Entry`, each with the register in which it arrives.
    pub fn arrivals(&self, func: &Function) -> Result<SmallVec<[(Operand, Reg); 12]>, Error> {
        let first =
            func.blocks.values().next().and_then(|block| func.insts[block.insts.range()].first());
        let entry = first.filter(|inst| inst.opcode == Opcode::Entry);
        let entry = entry.ok_or_else(|| Error::Internal("the function has no entry".into()))?;
        let arrival = |(&result, &input): (&Operand, &LiveIn)| {
            let reg = match input {
                LiveIn::Fixed(reg) => Some(reg),
                LiveIn::DispatchPtr => self.layout.dispatch_ptr,
                LiveIn::QueuePtr => self.layout.queue_ptr,
                LiveIn::KernargPtr => self.layout.kernarg_ptr,
                LiveIn::DispatchId => self.layout.dispatch_id,
                LiveIn::WorkgroupId(axis) => {
                    self.layout.workgroup_id[usize::from(axis)].map(|field| field.reg)
                }
            };
            Ok((
                result,
                reg.ok_or_else(|| Error::Internal(format!("only a kernel receives {input:?}")))?,
            ))
        };
        func.results(entry).iter().zip(&func.live_ins).map(arrival).collect()
    }

    /// Moves the scratch descriptor and FLAT_SCRATCH on to this wave's part of scratch memory.
    pub fn set_up_scratch(&self, out: &mut Writer) {
        let Some(wave_offset) = self.layout.scratch_wave_offset else {
            return;
        };
        let add_offset = |out: &mut Writer, to: Reg, from: Reg| {
            out.op(Op::s_add_u32, &[to.dword(0).into(), from.dword(0).into(), wave_offset.into()]);
            out.op(Op::s_addc_u32, &[to.dword(1).into(), from.dword(1).into(), isa::Operand::ZERO]);
        };
        match self.layout.flat_scratch_init {
            Some(init) if out.target.has(Feature::FlatScratchBySetreg) => {
                add_offset(out, init, init);
                for (half, selector) in (0..).zip(HWREG_FLAT_SCRATCH) {
                    out.push(
                        Inst::new(Op::s_setreg_b32, &[init.dword(half).into()])
                            .with_offset(selector),
                    );
                }
            }
            Some(init) if out.target.has(Feature::FlatScratchIsPointer) => {
                add_offset(out, Reg::FLAT_SCRATCH, init)
            }
            Some(init) => {
                // The low half is a work-item's size, and the high half an offset in 256 bytes.
                let (offset, size) = (init.dword(0).into(), init.dword(1).into());
                out.op(Op::s_mov_b32, &[Reg::FLAT_SCRATCH.dword(0).into(), size]);
                out.op(Op::s_add_u32, &[offset, offset, wave_offset.into()]);
                out.op(
                    Op::s_lshr_b32,
                    &[Reg::FLAT_SCRATCH.dword(1).into(), offset, isa::Operand::int(8)],
                );
            }
            None => {}
        }
        add_offset(out, Reg::SCRATCH_DESCRIPTOR, Reg::SCRATCH_DESCRIPTOR);
    }
}
