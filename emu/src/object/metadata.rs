//! The kernel metadata note, read as the ROCm runtime reads it.

use super::LoadError;
use super::msgpack::Node;

/// What the metadata note says about one kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Metadata {
    /// The kernel's source name.
    pub name: String,
    /// The name of its descriptor's symbol.
    pub symbol: String,
    /// Explicit and hidden arguments, in the note's order.
    pub arguments: Vec<Argument>,
    /// Bytes of the kernarg segment, hidden arguments included.
    pub kernarg_size: u32,
    /// Bytes of static LDS.
    pub group_segment_size: u32,
    /// Bytes of scratch per work-item, before any dynamic stack.
    pub private_segment_size: u32,
    /// Lanes in a wave.
    pub wave_size: u32,
    /// Scalar registers used.
    pub sgpr_count: u32,
    /// Vector registers used.
    pub vgpr_count: u32,
    /// The largest workgroup that may be launched.
    pub max_workgroup_size: u32,
    /// The only workgroup shape that may be launched, if the kernel fixes one.
    pub required_workgroup_size: Option<[u32; 3]>,
}

/// One slot of the kernarg segment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument {
    /// Its source name, if the note gives one.
    pub name: Option<String>,
    /// Its byte offset in the segment.
    pub offset: u32,
    /// Its size in bytes.
    pub size: u32,
    /// Who fills it, and with what.
    pub kind: ArgumentKind,
}

/// An argument's `.value_kind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentKind {
    /// Bytes that the caller passes.
    ByValue,
    /// A device address that the caller passes.
    GlobalBuffer,
    /// An LDS address that the caller passes.
    DynamicSharedPointer,
    /// An OpenCL image, sampler, pipe or queue that the caller passes.
    Handle,
    /// A value that the runtime fills in.
    Hidden(Hidden),
}

/// A value that the runtime places in the kernarg segment. Axes count from 0 for x.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hidden {
    /// Workgroups along an axis.
    BlockCount(usize),
    /// Work-items of a workgroup along an axis.
    GroupSize(usize),
    /// The number of grid dimensions.
    GridDims,
    /// Bytes of dynamic LDS.
    DynamicLdsSize,
    /// The high word of the private aperture.
    PrivateBase,
    /// The high word of the LDS aperture.
    SharedBase,
    /// The address of the queue.
    QueuePtr,
    /// Zero in a launch of whole workgroups with no host services.
    Zero,
}

impl Argument {
    /// Whether the runtime, and not the caller, fills this argument.
    pub fn is_hidden(&self) -> bool {
        matches!(self.kind, ArgumentKind::Hidden(_))
    }
}

/// The kernels that a note describes.
pub(super) fn parse(note: &[u8]) -> Result<Vec<Metadata>, LoadError> {
    let root = Node::parse(note).ok_or_else(|| invalid("it is not MessagePack"))?;
    field(&root, "amdhsa.version", Node::list)?;
    field(&root, "amdhsa.target", Node::text)?;
    let kernels = field(&root, "amdhsa.kernels", Node::list)?;
    kernels.iter().map(kernel).collect()
}

fn kernel(node: &Node) -> Result<Metadata, LoadError> {
    let number = |key| field(node, key, Node::number);
    let arguments = optional(node, ".args", Node::list)?.unwrap_or_default();
    number(".kernarg_segment_align")?;
    let metadata = Metadata {
        name: field(node, ".name", Node::text)?.to_owned(),
        symbol: field(node, ".symbol", Node::text)?.to_owned(),
        arguments: arguments.iter().map(argument).collect::<Result<_, _>>()?,
        kernarg_size: number(".kernarg_segment_size")?,
        group_segment_size: number(".group_segment_fixed_size")?,
        private_segment_size: number(".private_segment_fixed_size")?,
        wave_size: number(".wavefront_size")?,
        sgpr_count: number(".sgpr_count")?,
        vgpr_count: number(".vgpr_count")?,
        max_workgroup_size: number(".max_flat_workgroup_size")?,
        required_workgroup_size: optional(node, ".reqd_workgroup_size", |sizes| {
            let [x, y, z] = sizes.list()? else {
                return None;
            };
            Some([x.number()?, y.number()?, z.number()?])
        })?,
    };
    if metadata.max_workgroup_size == 0 {
        return Err(invalid(".max_flat_workgroup_size is zero"));
    }
    let end = |argument: &Argument| u64::from(argument.offset) + u64::from(argument.size);
    if metadata.arguments.iter().map(end).max() > Some(metadata.kernarg_size.into()) {
        return Err(invalid("an argument lies outside the kernarg segment"));
    }
    Ok(metadata)
}

fn argument(node: &Node) -> Result<Argument, LoadError> {
    let kind = field(node, ".value_kind", Node::text)?;
    Ok(Argument {
        name: optional(node, ".name", Node::text)?.map(str::to_owned),
        offset: field(node, ".offset", Node::number)?,
        size: field(node, ".size", Node::number)?,
        kind: argument_kind(kind)
            .ok_or_else(|| invalid(format!("unknown .value_kind {kind:?}")))?,
    })
}

fn argument_kind(name: &str) -> Option<ArgumentKind> {
    Some(match name {
        "by_value" => ArgumentKind::ByValue,
        "global_buffer" => ArgumentKind::GlobalBuffer,
        "dynamic_shared_pointer" => ArgumentKind::DynamicSharedPointer,
        "image" | "sampler" | "pipe" | "queue" => ArgumentKind::Handle,
        _ => ArgumentKind::Hidden(hidden(name.strip_prefix("hidden_")?)?),
    })
}

fn hidden(name: &str) -> Option<Hidden> {
    for (axis, suffix) in ["_x", "_y", "_z"].into_iter().enumerate() {
        match name.strip_suffix(suffix) {
            Some("block_count") => return Some(Hidden::BlockCount(axis)),
            Some("group_size") => return Some(Hidden::GroupSize(axis)),
            Some("remainder" | "global_offset") => return Some(Hidden::Zero),
            _ => {}
        }
    }
    Some(match name {
        "grid_dims" => Hidden::GridDims,
        "dynamic_lds_size" => Hidden::DynamicLdsSize,
        "private_base" => Hidden::PrivateBase,
        "shared_base" => Hidden::SharedBase,
        "queue_ptr" => Hidden::QueuePtr,
        "none" | "printf_buffer" | "hostcall_buffer" | "heap_v1" | "default_queue"
        | "completion_action" | "multigrid_sync_arg" => Hidden::Zero,
        _ => return None,
    })
}

fn optional<'n, 'a, T>(
    node: &'n Node<'a>,
    key: &str,
    read: impl Fn(&'n Node<'a>) -> Option<T>,
) -> Result<Option<T>, LoadError> {
    let typed = |value| read(value).ok_or_else(|| invalid(format!("{key} has the wrong type")));
    node.get(key).map(typed).transpose()
}

fn field<'n, 'a, T>(
    node: &'n Node<'a>,
    key: &str,
    read: impl Fn(&'n Node<'a>) -> Option<T>,
) -> Result<T, LoadError> {
    optional(node, key, read)?.ok_or_else(|| invalid(format!("{key} is missing")))
}

fn invalid(reason: impl Into<String>) -> LoadError {
    LoadError::Metadata(reason.into())
}
