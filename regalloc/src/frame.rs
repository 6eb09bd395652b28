//! Stack frames, and the prologues and epilogues of LLVM's calling convention.
//!
//! From its start a frame holds stack arguments and slots, then spilled vectors, then the registers
//! that the prologue saves. The stack grows upward.

use wavelift_isa::{self as isa, Op, Reg, Target};
use wavelift_mir::{Function, Operand, STACK_ALIGN};

use crate::Error;
use crate::assign::Reserved;
use crate::place::{File, Place};
use crate::writer::Writer;

/// Whether a function needs scratch memory even if it spills nothing.
pub(crate) fn has_own_scratch(func: &Function) -> bool {
    func.uses_scratch
        || func.frame_bytes > 0
        || func.has_alloca
        || !func.calls.is_empty()
        || !func.is_kernel
}

/// Whether the stack pointer moves on. A leaf leaves it at its frame's start, and uses it instead.
pub(crate) fn has_frame_pointer(func: &Function) -> bool {
    !func.is_kernel && (func.has_alloca || !func.calls.is_empty())
}

/// The sources of a `Return`, each with the register that it goes back in.
pub(crate) fn returned(sources: &[Operand]) -> impl Iterator<Item = (Operand, Reg)> {
    sources.iter().scan(0, |next, &source| {
        let reg = Reg::vgpr(*next, crate::operand_dwords(source));
        *next += u16::from(reg.dwords);
        Some((source, reg))
    })
}

/// The layout of a function's frame.
#[derive(Clone, Copy)]
pub(crate) struct Frame {
    /// The register that points to its start. A kernel's starts at zero.
    pub base: Option<Reg>,
    /// The offset of the first spill slot.
    pub spills_at: u32,
    pub bytes: u32,
}

impl Frame {
    pub fn new(target: Target, func: &Function, reserved: &Reserved) -> Result<Frame, Error> {
        let spills_at = u64::from(func.frame_bytes).next_multiple_of(4);
        let saves = if func.is_kernel { 0 } else { vector_saves(reserved).count() };
        let mut bytes = spills_at + 4 * (u64::from(reserved.spill_slots) + saves as u64);
        if func.has_alloca || !func.calls.is_empty() {
            bytes = bytes.next_multiple_of(STACK_ALIGN);
        }
        let limit = target.max_scratch_bytes();
        if bytes > limit.into() {
            return Err(Error::FrameTooLarge { bytes, limit });
        }
        let pointer = if has_frame_pointer(func) { Reg::FRAME_POINTER } else { Reg::STACK_POINTER };
        Ok(Frame {
            base: (!func.is_kernel).then_some(pointer),
            spills_at: spills_at as u32,
            bytes: bytes as u32,
        })
    }

    /// The frame's size as the stack pointer counts.
    fn scaled_size(self, target: Target) -> u32 {
        self.bytes * target.stack_pointer_scale()
    }

    fn has_frame_pointer(self) -> bool {
        self.base == Some(Reg::FRAME_POINTER)
    }
}

/// Each vector register that a device function saves, with its slot and whether all lanes matter.
fn vector_saves(reserved: &Reserved) -> impl Iterator<Item = (Place, Place, bool)> {
    let holders = reserved.lane_holders.iter().map(|&reg| (reg.into(), true));
    let saved = |file: File| {
        reserved.saved[file as usize].iter().map(move |number| (file.place(number), false))
    };
    let registers = holders.chain(saved(File::Vgpr)).chain(saved(File::Agpr));
    registers
        .zip(reserved.spill_slots..)
        .map(|((reg, all_lanes), slot)| (reg, Place::Stack(slot), all_lanes))
}

impl Writer<'_> {
    /// Points a kernel's stack pointer past its frame.
    pub fn start_stack(&mut self) {
        self.copy_dword(
            Reg::STACK_POINTER.into(),
            Place::Constant(self.frame.scaled_size(self.target)),
        );
    }

    /// Starts a device function.
    pub fn prologue(&mut self) {
        self.scc_is_live = false;
        if self.frame.has_frame_pointer() {
            self.copy_dword(self.scalar_holder().into(), Reg::FRAME_POINTER.into());
            self.copy_dword(Reg::FRAME_POINTER.into(), Reg::STACK_POINTER.into());
            if self.frame.bytes > 0 {
                let (pointer, size) =
                    (Reg::STACK_POINTER.into(), self.constant(self.frame.scaled_size(self.target)));
                self.op(Op::s_add_i32, &[pointer, pointer, size]);
            }
        }
        self.transfer_vectors(true);
        self.transfer_scalars(true);
        self.scc_is_live = true;
    }

    /// Ends a device function, up to its jump.
    pub fn epilogue(&mut self) {
        self.scc_is_live = false;
        self.transfer_scalars(false);
        self.transfer_vectors(false);
        if self.frame.has_frame_pointer() {
            self.copy_dword(Reg::STACK_POINTER.into(), Reg::FRAME_POINTER.into());
            self.copy_dword(Reg::FRAME_POINTER.into(), self.scalar_holder().into());
        }
        self.scc_is_live = true;
    }

    fn transfer(&mut self, saving: bool, reg: Place, store: Place) {
        if saving { self.copy_dword(store, reg) } else { self.copy_dword(reg, store) }
    }

    fn transfer_scalars(&mut self, saving: bool) {
        let reserved = self.reserved;
        for (number, lane) in reserved.saved[File::Sgpr as usize].iter().zip(reserved.spill_lanes..)
        {
            // The caller's frame pointer waits in a temporary while this frame is in use.
            let is_frame_pointer = number == Reg::FRAME_POINTER.first.into();
            let reg = if is_frame_pointer {
                self.scalar_holder().into()
            } else {
                File::Sgpr.place(number)
            };
            self.transfer(saving, reg, Place::Lane(lane));
        }
    }

    /// The caller may have values in the inactive lanes of any VGPR, so those that are written in
    /// all lanes are saved in all lanes.
    fn transfer_vectors(&mut self, saving: bool) {
        let reserved = self.reserved;
        let mut saves = vector_saves(reserved).peekable();
        if saves.peek().is_some_and(|&(_, _, all_lanes)| all_lanes) {
            self.save_exec([Op::s_or_saveexec_b32, Op::s_or_saveexec_b64], isa::Operand::MINUS_ONE);
            while let Some((reg, slot, _)) = saves.next_if(|&(_, _, all_lanes)| all_lanes) {
                self.transfer(saving, reg, slot);
            }
            self.restore_exec();
        }
        saves.for_each(|(reg, slot, _)| self.transfer(saving, reg, slot));
    }
}
