//! Vector memory and LDS instructions. Each takes effect at once; the wave's record of what is in
//! flight catches code that would use a result before the hardware delivers it.

mod address;
mod atomic;
mod buffer;
mod bulk;
mod counter;
mod scalar;
mod space;
mod texel;

use smallvec::{SmallVec, smallvec};
use wavelift_isa::{Access, Class, Feature, Inst, Reg, Role, Target, Traits};

pub(crate) use buffer::Resource;
pub(crate) use counter::LdsCounter;
pub(crate) use scalar::{ScalarCache, ScalarLoad};

use super::wave::{Lanes, Wave};
use super::{Machine, Outcome, misuse};
use crate::alu::format::Format;
use crate::alu::{Mnemonic, Number};
use crate::{FaultKind, Space};
use address::Address;
use atomic::Atomic;
use space::Location;
use texel::Texel;

/// The most bytes that a lane moves at one address.
const MAX_BYTES: usize = 16;

/// Which bits of a register a narrow access uses.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Half {
    Whole,
    Low,
    High,
}

#[derive(Clone, Copy)]
enum Kind {
    Load,
    Store,
    Atomic(Atomic),
    LoadToLds,
    /// A formatted access to this many components. A typed one has its own format.
    Formatted {
        store: bool,
        components: usize,
        format: Option<u32>,
    },
}

/// One address of an instruction; a two-address LDS instruction has two.
#[derive(Clone, Copy)]
struct Part {
    offset: i32,
    result: Option<u16>,
    data: Option<u16>,
}

/// A vector memory or LDS instruction, ready to run.
pub(super) struct Transfer {
    kind: Kind,
    address: Address,
    parts: SmallVec<[Part; 2]>,
    /// An atomic's second argument.
    second_data: Option<u16>,
    size: usize,
    signed: bool,
    half: Half,
}

impl Transfer {
    pub fn plan(inst: &Inst, mnemonic: &Mnemonic, target: Target) -> Option<Self> {
        let info = inst.info();
        let kind = match info.access {
            _ if info.is(Traits::CROSS_LANE) => return None,
            _ if info.is(Traits::FORMAT) => Kind::Formatted {
                store: info.access == Access::Store,
                components: info.name.rsplit('_').next()?.len().min(4),
                format: (info.class == Class::TypedBuffer).then_some(inst.mods.control),
            },
            Access::Load => Kind::Load,
            Access::Store => Kind::Store,
            Access::LoadToLds => Kind::LoadToLds,
            Access::Atomic => {
                let stem = mnemonic.stem.trim_start_matches("atomic_").trim_end_matches("_rtn");
                Kind::Atomic(Atomic::of(&mnemonic.with_stem(stem.split("_2addr").next()?))?)
            }
            _ => return None,
        };
        let size = usize::from(info.access_bytes);
        let dwords = size.div_ceil(4) as u16;
        let operands = inst.operands.iter().zip(info.operands);
        let mut data = operands
            .filter(|(_, about)| about.role == Role::Data)
            .filter_map(|(operand, _)| operand.reg());
        let (first_data, second_data) = (data.next(), data.next().map(|reg| reg.first));
        let result = inst.operand(Role::Result).reg().map(|reg| reg.first);
        let first =
            Part { offset: inst.mods.offset, result, data: first_data.map(|reg| reg.first) };
        let parts = if info.is(Traits::TWO_ADDRESS) {
            let scale = size as i32 * if info.is(Traits::STRIDE_64) { 64 } else { 1 };
            let offset = |shift: u32| (first.offset >> shift & 255) * scale;
            let second = Part {
                offset: offset(8),
                result: result.map(|unit| unit + dwords),
                data: second_data,
            };
            smallvec![Part { offset: offset(0), ..first }, second]
        } else {
            smallvec![first]
        };
        // Outside LDS, a comparison's two values share one operand.
        let upper = |reg: Reg| (u16::from(reg.dwords) > dwords).then_some(reg.first + dwords);
        let half = match (info.is(Traits::D16_HIGH), info.is(Traits::D16)) {
            (true, _) => Half::High,
            (false, true) => Half::Low,
            (false, false) => Half::Whole,
        };
        (size <= MAX_BYTES).then_some(Self {
            kind,
            address: Address::new(inst, size as u32, matches!(kind, Kind::Atomic(_)), target),
            parts,
            second_data: second_data.or(first_data.and_then(upper)),
            size,
            signed: info.is(Traits::SIGN_EXTEND),
            half,
        })
    }

    pub fn run(&self, machine: &mut Machine, wave: &mut Wave) -> Outcome {
        if self.run_bulk(machine, wave).is_some() {
            return Ok(());
        }
        let resource = self.address.resource(wave);
        let texel = match (self.kind, &resource) {
            (Kind::Formatted { format, .. }, Some(resource)) => {
                let texel =
                    Texel::from_code(format.unwrap_or(resource.format()), resource.numbering());
                Some(texel.ok_or(FaultKind::Misuse("the buffer format is invalid"))?)
            }
            _ => None,
        };
        let size = texel.map_or(self.size, Texel::bytes);
        for lane in Lanes(wave.exec()) {
            machine.lane = Some(lane);
            // A load may overwrite its own address, so both parts are located first.
            let locate = |part: &Part| {
                self.address.locate(wave, resource.as_ref(), lane, part.offset, size as u32)
            };
            let locations =
                [Some(locate(&self.parts[0])?), self.parts.get(1).map(locate).transpose()?];
            for (part, location) in self.parts.iter().zip(locations.into_iter().flatten()) {
                machine.reached_lds |= location.space == Space::Lds;
                if let Some(footprint) = &mut machine.footprint {
                    footprint.add(location.space, lane, location.address, size, location.step);
                }
                match (texel, &resource) {
                    (Some(texel), Some(resource)) => {
                        self.convert(machine, wave, lane, location, texel, resource)?
                    }
                    _ => self.access(machine, wave, lane, location, part)?,
                }
            }
        }
        machine.lane = None;
        Ok(())
    }

    #[inline]
    fn access(
        &self,
        machine: &mut Machine,
        wave: &mut Wave,
        lane: usize,
        location: Location,
        part: &Part,
    ) -> Outcome {
        let dwords = self.size.div_ceil(4);
        let mut bytes = [[0; 4]; MAX_BYTES / 4];
        if let (Kind::Store, Some(data)) = (self.kind, part.data) {
            for (unit, dword) in (data..).zip(&mut bytes[..dwords]) {
                *dword = (wave.lane(unit, lane) >> self.shift()).to_le_bytes();
            }
            return location.write(machine, wave, &bytes.as_flattened()[..self.size]);
        }
        location.read(machine, wave, &mut bytes.as_flattened_mut()[..self.size])?;
        if self.signed {
            let narrow = Number::Signed(8 * self.size as u16);
            bytes[0] = (narrow.integer(u32::from_le_bytes(bytes[0]).into()) as u32).to_le_bytes();
        }
        match self.kind {
            Kind::Atomic(atomic) => {
                let old = u64::from(u32::from_le_bytes(bytes[0]))
                    | u64::from(u32::from_le_bytes(bytes[1])) << 32;
                let read = |unit: Option<u16>| {
                    unit.map_or(0, |unit| wave.wide_lane(unit, dwords as u8, lane))
                };
                let flush = flushes(atomic, location.space, machine.target, wave);
                let new = atomic.apply(flush, old, read(part.data), read(self.second_data));
                if location.space == Space::Scratch && self.size == 8 {
                    return misuse("a 64-bit atomic does not work on scratch");
                }
                location.write(machine, wave, &new.to_le_bytes()[..self.size])?;
            }
            Kind::LoadToLds => {
                let stride = if self.size > 4 { 16 } else { 4 };
                let address =
                    wave.m0().wrapping_add_signed(part.offset).wrapping_add(stride * lane as u32);
                Location::new(Space::Lds, address.into()).write(
                    machine,
                    wave,
                    bytes[..dwords].as_flattened(),
                )?;
            }
            _ => {}
        }
        if let Some(result) = part.result {
            for (unit, dword) in (result..).zip(&bytes[..dwords]) {
                let register = wave.lane_mut(unit, lane);
                *register = self.merge(machine.target, *register, u32::from_le_bytes(*dword));
            }
        }
        Ok(())
    }

    fn shift(&self) -> u32 {
        if self.half == Half::High { 16 } else { 0 }
    }

    /// What a register holds after a value is loaded into it.
    #[inline]
    fn merge(&self, target: Target, old: u32, value: u32) -> u32 {
        if self.half == Half::Whole {
            return value;
        }
        let other =
            if target.d16_loads_keep_other_half() { old & !(0xffff << self.shift()) } else { 0 };
        other | (value & 0xffff) << self.shift()
    }

    /// One lane of a formatted load or store.
    fn convert(
        &self,
        machine: &mut Machine,
        wave: &mut Wave,
        lane: usize,
        mut location: Location,
        texel: Texel,
        resource: &Resource,
    ) -> Outcome {
        let Kind::Formatted { store, components, format } = self.kind else {
            return Ok(());
        };
        let register = if self.half == Half::Whole { Format::F32 } else { Format::F16 };
        let two_to_a_register =
            self.half != Half::Whole && !machine.target.has(Feature::UnpackedD16);
        let first = self.parts[0].data.or(self.parts[0].result).unwrap_or_default();
        let position = |component: usize| match two_to_a_register {
            true => (first + component as u16 / 2, 16 * (component as u32 % 2) + self.shift()),
            false => (first + component as u16, 0),
        };
        let mask = u32::MAX >> (32 - register.bits());
        if location.in_range < texel.bytes() {
            location.in_range = 0;
        }
        if store {
            let mut values = [0; 4];
            for (component, value) in values.iter_mut().enumerate().take(components) {
                let (unit, shift) = position(component);
                *value = wave.lane(unit, lane) >> shift & mask;
            }
            return location.write(
                machine,
                wave,
                &texel.pack(values, register).to_le_bytes()[..texel.bytes()],
            );
        }
        let mut bytes = [0; MAX_BYTES];
        location.read(machine, wave, &mut bytes[..texel.bytes()])?;
        let values = texel.unpack(u128::from_le_bytes(bytes), register);
        let keeps = two_to_a_register && machine.target.d16_loads_keep_other_half();
        for component in 0..components {
            let value =
                match if format.is_some() { 4 + component } else { resource.selector(component) } {
                    1 => texel.one(register),
                    chosen @ 4.. if location.in_range > 0 => values[chosen - 4],
                    _ => 0,
                };
            let (unit, shift) = position(component);
            let old = wave.lane_mut(unit, lane);
            let kept = if keeps || two_to_a_register && component % 2 == 1 {
                *old & !(mask << shift)
            } else {
                0
            };
            *old = kept | (value & mask) << shift;
        }
        Ok(())
    }
}

/// LDS atomics follow the wave's denormal mode; the memory system has its own rule.
fn flushes(atomic: Atomic, space: Space, target: Target, wave: &Wave) -> bool {
    match (space, atomic.number()) {
        (Space::Lds, Number::F32) => wave.mode.flushes_results(Format::F32),
        (_, Number::F32) => target.has(Feature::AtomicAddF32Flushes),
        _ => false,
    }
}
