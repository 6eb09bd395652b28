//! Gives each function, descriptor and variable its place, and copies them there.

use cranelift_entity::EntityRef;
use wavelift_isa::descriptor::KernelDescriptor;
use wavelift_isa::{self as isa, Inst, Op, Target};

use crate::{Content, Data, EmitError, Function, Unit, descriptor};

pub(crate) const DESCRIPTOR_SIZE: u64 = KernelDescriptor::SIZE as u64;
const KERNEL_ALIGN: u64 = 256;
const MAX_IMAGE: u64 = 1 << 31;

/// A section of device memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    Text,
    Constants,
    Data,
    Zeros,
}

impl Part {
    pub const ALL: [Self; 4] = [Self::Text, Self::Constants, Self::Data, Self::Zeros];

    pub fn name(self) -> &'static str {
        [".text", ".rodata", ".data", ".bss"][self as usize]
    }

    pub fn of(data: &Data) -> Self {
        match data.writable {
            false => Self::Constants,
            true if data.bytes.is_empty() => Self::Zeros,
            true => Self::Data,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub size: u64,
    pub align: u64,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Place {
    pub part: Option<Part>,
    pub offset: u64,
    /// A kernel's descriptor's offset among the constants.
    pub descriptor: u64,
}

pub(crate) struct Image {
    /// The size of each [`Part`] that has something in it.
    pub extents: [Option<Extent>; 4],
    /// The place of each item.
    pub places: Vec<Place>,
    /// The size of the text, without the padding that ends it.
    pub code_size: u64,
}

pub(crate) fn function_align(function: &Function) -> u64 {
    if function.kernel.is_some() { KERNEL_ALIGN } else { 4 }
}

impl Image {
    pub fn new(unit: &Unit) -> Result<Self, EmitError> {
        let mut extents = [None; 4];
        let mut take = |part: Part, size: u64, align: u64| {
            let extent = extents[part as usize].get_or_insert(Extent { size: 0, align });
            let offset = extent.size.next_multiple_of(align);
            *extent = Extent { size: offset + size, align: extent.align.max(align) };
            offset
        };
        let mut places = vec![Place::default(); unit.items.len()];
        for (item, place) in unit.items.iter().zip(&mut places) {
            let (part, size, align) = match &item.content {
                Content::Function(function) => {
                    (Part::Text, function.code.bytes.len() as u64, function_align(function))
                }
                Content::Data(data) => (Part::of(data), data.size, data.align),
                Content::Import | Content::Absent => continue,
            };
            (place.part, place.offset) = (Some(part), take(part, size, align));
            if item.kernel().is_some() {
                place.descriptor = take(Part::Constants, DESCRIPTOR_SIZE, DESCRIPTOR_SIZE);
            }
        }
        let code_size = take(Part::Text, 0, 4);
        if let Some((align, size, _)) = unit.target.code_end_padding() {
            take(Part::Text, size.into(), align.into());
        }
        match extents.iter().flatten().map(|extent| extent.size).sum() {
            total @ MAX_IMAGE.. => Err(EmitError::ImageTooLarge(total)),
            _ => Ok(Self { extents, places, code_size }),
        }
    }

    pub fn file_size(&self) -> u64 {
        self.extents[..Part::Zeros as usize].iter().flatten().map(|extent| extent.size).sum()
    }

    /// An item's address, given those of the parts.
    pub fn address(&self, item: usize, bases: [u64; 4]) -> u64 {
        let place = self.places[item];
        place.part.map_or(0, |part| bases[part as usize] + place.offset)
    }

    /// Copies each part to its offset in `file`. With the parts' addresses, also resolves every
    /// reference; without, they stay zero for the linker.
    pub fn write(&self, unit: &Unit, file: &mut [u8], offsets: [u64; 4], bases: Option<[u64; 4]>) {
        let at = |part: Part, offset: u64| (offsets[part as usize] + offset) as usize;
        let mut text_end = 0;
        for (index, (item, place)) in unit.items.iter().zip(&self.places).enumerate() {
            let function = match &item.content {
                Content::Function(function) => function,
                Content::Data(data) if !data.bytes.is_empty() => {
                    file[at(Part::of(data), place.offset)..][..data.bytes.len()]
                        .copy_from_slice(data.bytes);
                    continue;
                }
                _ => continue,
            };
            let code = function.code;
            fill(
                unit.target,
                &mut file[at(Part::Text, text_end)..at(Part::Text, place.offset)],
                Op::s_nop,
            );
            text_end = place.offset + code.bytes.len() as u64;
            let bytes = &mut file[at(Part::Text, place.offset)..at(Part::Text, text_end)];
            bytes.copy_from_slice(&code.bytes);
            for reference in &code.references {
                let distance = bases.map_or(0, |bases| {
                    let pc =
                        self.address(index, bases) + u64::from(reference.offset - reference.addend);
                    self.address(reference.symbol.index(), bases).wrapping_sub(pc)
                });
                let half = if reference.high { distance >> 32 } else { distance };
                bytes[reference.offset as usize..][..4]
                    .copy_from_slice(&(half as u32).to_le_bytes());
            }
            if let Some(kernel) = function.kernel {
                let mut descriptor = descriptor::describe(unit.target, code, kernel);
                if let Some(bases) = bases {
                    let own_address = bases[Part::Constants as usize] + place.descriptor;
                    descriptor.entry_offset =
                        self.address(index, bases).wrapping_sub(own_address) as i64;
                }
                let bytes = descriptor.to_bytes(unit.target);
                file[at(Part::Constants, place.descriptor)..][..bytes.len()]
                    .copy_from_slice(&bytes);
            }
        }
        if let (Some((_, _, op)), Some(text)) =
            (unit.target.code_end_padding(), self.extents[Part::Text as usize])
        {
            fill(unit.target, &mut file[at(Part::Text, text_end)..at(Part::Text, text.size)], op);
        }
    }
}

/// The encoding of an instruction that pads.
pub(crate) fn filler(target: Target, op: Op) -> [u8; 4] {
    let mut bytes = Vec::with_capacity(4);
    isa::encode(target, &Inst::immediate(op, 0), &mut bytes).expect("a target has its own padding");
    bytes.try_into().expect("padding is one dword")
}

fn fill(target: Target, gap: &mut [u8], op: Op) {
    if !gap.is_empty() {
        gap.as_chunks_mut().0.fill(filler(target, op));
    }
}
