//! The metadata from which the runtime learns each kernel's arguments and needs.
//!
//! It is described once, to a [`Sink`] that writes either MessagePack or YAML. Keys are in
//! alphabetical order, which is the order that an assembler gives them.

use std::fmt::Write;

use rmp::encode::{self, ByteBuf};
use wavelift_isa::{Feature, Target};
use wavelift_mir::hidden;

use crate::{Kernel, Unit};

const NT_AMDGPU_METADATA: u32 = 32;
const NOTE_OWNER: &[u8; 8] = b"AMDGPU\0\0";
const NOTE_OWNER_SIZE: u32 = 7;

/// The hidden arguments that compute code can use: kind, offset and size.
const HIDDEN: [(&str, u32, u32); 17] = [
    ("hidden_block_count_x", hidden::BLOCK_COUNT, 4),
    ("hidden_block_count_y", hidden::BLOCK_COUNT + 4, 4),
    ("hidden_block_count_z", hidden::BLOCK_COUNT + 8, 4),
    ("hidden_group_size_x", hidden::GROUP_SIZE, 2),
    ("hidden_group_size_y", hidden::GROUP_SIZE + 2, 2),
    ("hidden_group_size_z", hidden::GROUP_SIZE + 4, 2),
    ("hidden_remainder_x", 18, 2),
    ("hidden_remainder_y", 20, 2),
    ("hidden_remainder_z", 22, 2),
    ("hidden_global_offset_x", 40, 8),
    ("hidden_global_offset_y", 48, 8),
    ("hidden_global_offset_z", 56, 8),
    ("hidden_grid_dims", 64, 2),
    ("hidden_dynamic_lds_size", 120, 4),
    ("hidden_private_base", hidden::PRIVATE_BASE, 4),
    ("hidden_shared_base", hidden::SHARED_BASE, 4),
    ("hidden_queue_ptr", 200, 8),
];

/// Receives a document in order. A map's entries are a `key` and then a value.
trait Sink {
    fn map(&mut self, entries: u32);
    fn list(&mut self, items: u32);
    fn key(&mut self, key: &'static str) -> &mut Self;
    fn text(&mut self, pieces: &[&str]);
    fn number(&mut self, value: u32);
    fn flag(&mut self, value: bool);

    fn numbers(&mut self, values: &[u32]) {
        self.list(values.len() as u32);
        values.iter().for_each(|&value| self.number(value));
    }
}

fn describe(out: &mut impl Sink, unit: &Unit) {
    out.map(3);
    let kernels = unit.items.iter().filter_map(|item| Some((item.name, item.kernel()?)));
    out.key("amdhsa.kernels").list(kernels.clone().count() as u32);
    for (name, kernel) in kernels {
        describe_kernel(out, unit.target, name, kernel);
    }
    out.key("amdhsa.target").text(&[&unit.target.full_id()]);
    // Code object versions 5 and 6 share a metadata version.
    out.key("amdhsa.version").numbers(&[1, 2]);
}

fn describe_kernel(out: &mut impl Sink, target: Target, name: &str, kernel: &Kernel) {
    let (agprs, wgps) = (target.has(Feature::Agprs), target.has(Feature::WorkgroupProcessor));
    out.map(15 + u32::from(agprs) + u32::from(wgps) + u32::from(kernel.workgroup_size.is_some()));
    if agprs {
        out.key(".agpr_count").number(kernel.usage.agprs);
    }
    describe_arguments(out.key(".args"), kernel);
    out.key(".group_segment_fixed_size").number(kernel.lds_bytes);
    out.key(".kernarg_segment_align").number(kernel.kernarg_align);
    out.key(".kernarg_segment_size").number(kernel.kernarg_size);
    out.key(".max_flat_workgroup_size").number(kernel.max_workgroup_size);
    out.key(".name").text(&[name]);
    out.key(".private_segment_fixed_size").number(kernel.usage.frame_bytes);
    if let Some(size) = &kernel.workgroup_size {
        out.key(".reqd_workgroup_size").numbers(size);
    }
    out.key(".sgpr_count").number(kernel.declared_sgprs(target));
    out.key(".sgpr_spill_count").number(kernel.usage.sgpr_spills);
    out.key(".symbol").text(&[name, ".kd"]);
    out.key(".uniform_work_group_size").number(1);
    out.key(".uses_dynamic_stack").flag(kernel.usage.dynamic_stack);
    out.key(".vgpr_count").number(kernel.declared_vgprs(target));
    out.key(".vgpr_spill_count").number(kernel.usage.vgpr_spills);
    out.key(".wavefront_size").number(target.wave_size());
    if wgps {
        out.key(".workgroup_processor_mode").number(target.wgp_mode().into());
    }
}

fn describe_arguments(out: &mut impl Sink, kernel: &Kernel) {
    let hidden = if kernel.hidden_arguments.is_some() { &HIDDEN[..] } else { &[] };
    out.list((kernel.arguments.len() + hidden.len()) as u32);
    let mut describe = |kind, offset, size, is_buffer| {
        out.map(3 + u32::from(is_buffer));
        if is_buffer {
            out.key(".address_space").text(&["global"]);
        }
        out.key(".offset").number(offset);
        out.key(".size").number(size);
        out.key(".value_kind").text(&[kind]);
    };
    for argument in &kernel.arguments {
        let kind = if argument.is_buffer { "global_buffer" } else { "by_value" };
        describe(kind, argument.offset, argument.size, argument.is_buffer);
    }
    for &(kind, offset, size) in hidden {
        describe(kind, kernel.hidden_arguments.unwrap_or(0) + offset, size, false);
    }
}

/// Appends the ELF note to `out`, whose length is a multiple of 4.
pub(crate) fn write_note(unit: &Unit, out: &mut Vec<u8>) {
    let header = out.len();
    out.extend_from_slice(
        [NOTE_OWNER_SIZE, 0, NT_AMDGPU_METADATA].map(u32::to_le_bytes).as_flattened(),
    );
    out.extend_from_slice(NOTE_OWNER);
    let start = out.len();
    let mut buffer = ByteBuf::from_vec(std::mem::take(out));
    describe(&mut buffer, unit);
    *out = buffer.into_vec();
    let size = (out.len() - start) as u32;
    out[header + 4..][..4].copy_from_slice(&size.to_le_bytes());
    out.resize(out.len().next_multiple_of(4), 0);
}

impl Sink for ByteBuf {
    fn map(&mut self, entries: u32) {
        let Ok(_) = encode::write_map_len(self, entries);
    }

    fn list(&mut self, items: u32) {
        let Ok(_) = encode::write_array_len(self, items);
    }

    #[inline]
    fn key(&mut self, key: &'static str) -> &mut Self {
        let Ok(()) = encode::write_str(self, key);
        self
    }

    fn text(&mut self, pieces: &[&str]) {
        let Ok(_) =
            encode::write_str_len(self, pieces.iter().map(|piece| piece.len() as u32).sum());
        pieces.iter().for_each(|piece| self.as_mut_vec().extend_from_slice(piece.as_bytes()));
    }

    fn number(&mut self, value: u32) {
        let Ok(_) = encode::write_uint(self, value.into());
    }

    fn flag(&mut self, value: bool) {
        let Ok(()) = encode::write_bool(self, value);
    }
}

/// Appends the metadata as the YAML that `.amdgpu_metadata` holds.
pub(crate) fn write_yaml(unit: &Unit, out: &mut String) {
    out.push_str("---");
    describe(&mut Yaml { out, open: Vec::new() }, unit);
    out.push_str("\n...\n");
}

/// Writes block-style YAML.
struct Yaml<'a> {
    out: &'a mut String,
    /// For each unfinished collection: whether it is a list, and how many values it still takes.
    open: Vec<(bool, u32)>,
}

impl Yaml<'_> {
    fn new_line(&mut self) {
        self.out.push('\n');
        self.out.extend(std::iter::repeat_n("  ", self.open.len() - 1));
    }

    /// Starts a value: `text`, which is empty for a collection of `children`.
    fn value(&mut self, text: std::fmt::Arguments, children: Option<(bool, u32)>) {
        if let Some((is_list, left)) = self.open.last_mut() {
            *left -= 1;
            if *is_list {
                self.new_line();
                self.out.push('-');
            }
        }
        self.out.write_fmt(text).expect("a string takes any text");
        self.open.extend(children);
        while self.open.pop_if(|(_, left)| *left == 0).is_some() {}
    }
}

impl Sink for Yaml<'_> {
    fn map(&mut self, entries: u32) {
        self.value(format_args!(""), Some((false, entries)));
    }

    fn list(&mut self, items: u32) {
        self.value(format_args!("{}", if items == 0 { " []" } else { "" }), Some((true, items)));
    }

    fn key(&mut self, key: &'static str) -> &mut Self {
        if self.out.ends_with("  -") {
            self.out.push(' ');
        } else {
            self.new_line();
        }
        self.out.extend([key, ":"]);
        self
    }

    fn text(&mut self, pieces: &[&str]) {
        // Without the tag, an assembler reads even a quoted `n`, `true` or `12` as another type.
        self.value(format_args!(" !str '{}'", pieces.concat().replace('\'', "''")), None);
    }

    fn number(&mut self, value: u32) {
        self.value(format_args!(" {value}"), None);
    }

    fn flag(&mut self, value: bool) {
        self.value(format_args!(" {value}"), None);
    }
}
