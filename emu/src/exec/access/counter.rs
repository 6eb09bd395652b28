//! `ds_append` and `ds_consume`.

use wavelift_isa::{Inst, Op};

use super::space::Location;
use crate::Space;
use crate::exec::wave::{Lanes, Wave};
use crate::exec::{Machine, Outcome};

/// Moves one LDS counter by the number of active lanes, and gives them all its old value.
pub(crate) struct LdsCounter {
    result: u16,
    offset: u32,
    direction: i32,
}

impl LdsCounter {
    pub fn plan(inst: &Inst) -> Option<Self> {
        let direction = match inst.op {
            Op::ds_append => 1,
            Op::ds_consume => -1,
            _ => return None,
        };
        Some(Self {
            result: inst.operands[0].reg()?.first,
            offset: inst.mods.offset as u32,
            direction,
        })
    }

    pub fn run(&self, machine: &mut Machine, wave: &mut Wave) -> Outcome {
        let exec = wave.exec();
        if exec == 0 {
            return Ok(());
        }
        let location = Location::new(Space::Lds, ((wave.m0() & 0xffff) + self.offset).into());
        let mut bytes = [0; 4];
        location.read(machine, wave, &mut bytes)?;
        let old = u32::from_le_bytes(bytes);
        let new = old.wrapping_add_signed(self.direction * exec.count_ones() as i32);
        Lanes(exec).for_each(|lane| *wave.lane_mut(self.result, lane) = old);
        location.write(machine, wave, &new.to_le_bytes())
    }
}
