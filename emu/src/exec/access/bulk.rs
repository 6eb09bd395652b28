//! The fast way to run a plain load or store of whole dwords: check once that all its lanes stay
//! within LDS or one allocation, then copy row by row. Anything else takes the general way.

use super::{Half, Kind, Part, Transfer};
use crate::Space;
use crate::alu::rows::ROW;
use crate::exec::Machine;
use crate::exec::wave::{Lanes, Wave};

impl Transfer {
    /// Runs the instruction if it is of that kind. Otherwise does nothing and gives `None`.
    #[inline]
    pub(super) fn run_bulk(&self, machine: &mut Machine, wave: &mut Wave) -> Option<()> {
        let store = matches!(self.kind, Kind::Store);
        let plain = (store || matches!(self.kind, Kind::Load))
            && self.half == Half::Whole
            && self.size.is_multiple_of(4);
        if !plain || machine.footprint.is_some() {
            return None;
        }
        let (first, last) = (self.parts.first()?.offset, self.parts.last()?.offset);
        let (lowest, reach) = (first.min(last), first.abs_diff(last) as usize + self.size);
        let window = self.address.window(wave, lowest, reach)?;
        let bytes = match window.space {
            Space::Lds => machine.lds.get_mut(window.start as usize..)?.get_mut(..window.size)?,
            _ if store && machine.memory.is_protected(window.start, window.size) => return None,
            _ => machine.memory.bytes_mut(window.start, window.size)?,
        };
        for &Part { offset, result, data } in &self.parts {
            for dword in 0..self.size / 4 {
                let bytes = &mut bytes[(offset - lowest) as usize + 4 * dword..];
                let unit = data.or(result)? + dword as u16;
                for half in 0..wave.halves {
                    let active = Lanes(wave.exec() >> (ROW * half) & u64::from(u32::MAX));
                    let (index, offsets) = (wave.row_index(unit, half), &window.offsets[half]);
                    let row = &mut wave.vectors[index];
                    for lane in active.map(|lane| lane % ROW) {
                        let at = offsets[lane] as usize;
                        let place: &mut [u8; 4] = (&mut bytes[at..at + 4]).try_into().ok()?;
                        if store {
                            *place = row[lane].to_le_bytes();
                        } else {
                            row[lane] = u32::from_le_bytes(*place);
                        }
                    }
                }
            }
        }
        machine.reached_lds = window.space == Space::Lds;
        Some(())
    }
}
