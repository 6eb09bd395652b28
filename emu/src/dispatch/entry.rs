//! Starts a wave from the kernel descriptor alone. Every other register is junk.

use wavelift_isa::descriptor::{BitField, EntryLayout};
use wavelift_isa::{Feature, Reg};

use super::packet::Dispatch;
use crate::alu::Mode;
use crate::alu::rows::ROW;
use crate::exec::wave::{Scratch, Status, Wave, unit};
use crate::exec::{Machine, Resource};
use crate::memory::{PRIVATE_APERTURE, SCRATCH_BASE, SHARED_APERTURE};
use crate::random::Random;

/// Firmware that preloads arguments skips the code that would load them.
const PRELOAD_PROLOGUE: u64 = 256;

impl Dispatch<'_> {
    pub fn waves_per_workgroup(&self) -> u32 {
        self.workgroup_size.div_ceil(self.kernel.target.wave_size())
    }

    /// The id of a lane's work-item.
    pub fn work_item(&self, wave: u32, lane: usize) -> [u32; 3] {
        let [width, height, _] = self.launch.block;
        let flat = wave * self.kernel.target.wave_size() + lane as u32;
        [flat % width, flat / width % height, flat / width / height]
    }

    pub fn start_wave(
        &self,
        machine: &Machine,
        layout: &EntryLayout,
        workgroup: [u32; 3],
        index: u32,
        random: &mut Random,
    ) -> Wave {
        let target = self.kernel.target;
        let halves = usize::from(target.lane_mask_dwords());
        let budget = &machine.registers;
        let registers =
            if budget.agprs > 0 { target.max_vgprs() + budget.agprs } else { budget.vgprs };
        let lane_junk: [u32; ROW] = std::array::from_fn(|_| random.next() as u32);
        let junk_row = |_| {
            let salt = random.next() as u32;
            lane_junk.map(|junk| junk ^ salt)
        };
        let vectors = (0..registers as usize * halves).map(junk_row).collect();
        let salt = random.next() as u32 | 1;
        let preloads = self.kernel.descriptor.kernarg_preload_dwords > 0;
        let mut wave = Wave {
            index,
            status: Status::Running,
            pc: self.kernel.entry + if preloads { PRELOAD_PROLOGUE } else { 0 },
            scalars: std::array::from_fn(|unit| {
                (unit as u32 + 1).wrapping_mul(salt).rotate_left(13)
            }),
            mode: self.mode(),
            halves,
            vectors,
            in_flight: Default::default(),
            scratch: self.scratch(index),
            signalled: false,
            barrier_complete: false,
        };
        let active = (self.workgroup_size - index * target.wave_size()).min(target.wave_size());
        wave.set_scalar(unit::EXEC, 2, u64::MAX >> (64 - active));
        wave.set_scc(salt & 2 != 0);
        wave.scalars[usize::from(unit::NULL)] = 0;
        for (base, limit, aperture) in [
            (Reg::SHARED_BASE, Reg::SHARED_LIMIT, SHARED_APERTURE),
            (Reg::PRIVATE_BASE, Reg::PRIVATE_LIMIT, PRIVATE_APERTURE),
        ] {
            wave.set_scalar(base.first, 2, aperture);
            wave.set_scalar(limit.first, 2, aperture | u64::from(u32::MAX));
        }
        self.set_scalar_inputs(machine, &mut wave, layout, workgroup);
        self.set_work_item_ids(&mut wave, layout, active as usize);
        wave
    }

    fn mode(&self) -> Mode {
        let descriptor = &self.kernel.descriptor;
        let rounding = u32::from(descriptor.round_mode_32 | descriptor.round_mode_16_64 << 2);
        let denormals =
            u32::from(descriptor.denormal_mode_32 | descriptor.denormal_mode_16_64 << 2);
        let flag = |on: bool, bit: u32| if on { bit } else { 0 };
        Mode {
            bits: rounding << Mode::ROUNDING_SHIFT
                | denormals << Mode::DENORMALS_SHIFT
                | flag(descriptor.dx10_clamp, Mode::DX10_CLAMP)
                | flag(descriptor.ieee_mode, Mode::IEEE)
                | flag(descriptor.fp16_overflow, Mode::FP16_OVERFLOW),
            has_ieee_bits: self.kernel.target.has(Feature::IeeeModeBits),
        }
    }

    /// No wave's offset is zero, so code that forgets to add it faults.
    fn scratch(&self, wave: u32) -> Scratch {
        let bytes = if self.kernel.descriptor.private_segment { self.private_bytes } else { 0 };
        let size = u64::from(bytes.next_multiple_of(4) * self.kernel.target.wave_size());
        let offset = u64::from(wave + 1) * (size + 1).next_multiple_of(1024);
        Scratch { base: SCRATCH_BASE + offset, size, bytes: Vec::new() }
    }

    fn set_scalar_inputs(
        &self,
        machine: &Machine,
        wave: &mut Wave,
        layout: &EntryLayout,
        workgroup: [u32; 3],
    ) {
        let target = self.kernel.target;
        let private_bytes = u64::from(self.private_bytes.next_multiple_of(4));
        let is_pointer = target.has(Feature::FlatScratchIsPointer);
        let architected = target.has(Feature::ArchitectedFlatScratch);
        let values = [
            (layout.dispatch_ptr, self.packet),
            (layout.queue_ptr, self.queue),
            (layout.kernarg_ptr, self.kernarg),
            (layout.dispatch_id, 0),
            (layout.flat_scratch_init, if is_pointer { SCRATCH_BASE } else { private_bytes << 32 }),
            (layout.private_segment_size, private_bytes),
            (
                layout.workgroup_info,
                u64::from(wave.index == 0) << 31 | u64::from(self.waves_per_workgroup()),
            ),
            (layout.scratch_wave_offset, wave.scratch.base - SCRATCH_BASE),
            (architected.then_some(Reg::FLAT_SCRATCH), wave.scratch.base),
        ];
        for (reg, value) in values {
            if let Some(reg) = reg {
                wave.set_scalar(reg.first, reg.dwords, value);
            }
        }
        if let Some(reg) = layout.private_segment_buffer {
            wave.scalars[reg.units()]
                .copy_from_slice(&Resource::scratch_words(SCRATCH_BASE, target));
        }
        let first_preloaded = u64::from(self.kernel.descriptor.kernarg_preload_first);
        for (unit, dword) in
            layout.kernarg_preload.iter().flat_map(|reg| reg.units()).zip(first_preloaded..)
        {
            if let Some(&[a, b, c, d]) = machine.memory.bytes(self.kernarg + 4 * dword, 4) {
                wave.scalars[unit] = u32::from_le_bytes([a, b, c, d]);
            }
        }
        if layout.workgroup_id[1].is_some_and(|field| field.width < 32) {
            // The upper half of the register is zero unless it holds z.
            wave.scalars[usize::from(Reg::ttmp(7, 1).first)] = 0;
        }
        for (field, value) in
            layout.workgroup_id.into_iter().zip(workgroup).chain([(layout.wave_index, wave.index)])
        {
            if let Some(field) = field {
                insert(&mut wave.scalars[usize::from(field.reg.first)], field, value);
            }
        }
    }

    fn set_work_item_ids(&self, wave: &mut Wave, layout: &EntryLayout, active: usize) {
        for lane in 0..active {
            *wave.lane_mut(unit::FIRST_VGPR, lane) = 0;
            for (field, id) in layout.workitem_id.iter().zip(self.work_item(wave.index, lane)) {
                if let Some(field) = *field {
                    insert(wave.lane_mut(field.reg.first, lane), field, id);
                }
            }
        }
    }
}

fn insert(register: &mut u32, field: BitField, value: u32) {
    let mask = u32::MAX >> (32 - field.width) << field.shift;
    *register = *register & !mask | value << field.shift;
}
