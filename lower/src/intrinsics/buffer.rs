//! Accesses through a buffer resource, and loads straight into LDS.

use wavelift_isa::{self as isa, Access, Addressing, Cache, Feature, Target};
use wavelift_ssa::{Effect, MachineOp, Op, Ty, Value};

use super::machine::Sources;
use super::{Call, Lowered, resize, signature};
use crate::translate::Translator;

/// The bit of a `policy` that makes an access volatile. The low bits are the hardware's own.
const VOLATILE: u32 = 1 << 31;

pub(super) fn make_resource(t: &mut Translator, call: Call) -> Lowered {
    let [base, stride, records, flags] = [0, 1, 2, 3].map(|index| call.arg(t, index));
    let (low, high) = (t.b.lo(base), t.b.hi(base));
    let (high, records) = (t.b.pack_halves(high, stride), t.b.lo(records));
    call.computes(t, |t| t.b.pack(&[low, high, records, flags]))
}

/// Sets the cache bits of `policy` that the target has for this instruction.
fn apply_policy(op: &mut MachineOp, policy: u32, target: Target) {
    let info = op.op.info();
    let loads = matches!(info.access, Access::Load | Access::LoadToLds);
    let scalar = info.class == isa::Class::Smem;
    let (known, coherent) = if target.has(Feature::CacheScopeField) {
        (Cache::TH | Cache::SCOPE_SYS, Cache::SCOPE_SYS)
    } else if target.has(Feature::CacheScopeBits) && !scalar {
        (Cache::SC0 | Cache::NT | Cache::SC1, Cache::SC0 | Cache::SC1)
    } else if target.has(Feature::CacheDlc) && loads {
        (Cache::GLC | Cache::SLC | Cache::DLC, Cache::GLC | Cache::DLC)
    } else if scalar && target.has(Feature::Addr64) {
        (Cache::NONE, Cache::NONE)
    } else {
        (Cache::GLC | Cache::SLC, Cache::GLC)
    };
    let mut cache = Cache(policy as u8 & known.0);
    if policy & VOLATILE != 0 {
        cache |= coherent;
        op.effect = Effect::Writes;
    }
    op.mods.cache = match info.access {
        // That bit says whether an atomic returns.
        Access::Atomic => cache.without(Cache::GLC),
        _ if scalar && !target.has(Feature::CacheScopeField) => cache.without(Cache::SLC),
        _ => cache,
    };
}

/// The instruction that loads `size` bytes for each lane into LDS.
fn to_lds(t: &Translator, class: isa::Class, size: u32) -> Result<isa::Op, String> {
    use isa::Op::*;
    let ops = [
        (1, global_load_lds_u8, buffer_load_lds_u8),
        (2, global_load_lds_u16, buffer_load_lds_u16),
        (4, global_load_lds_b32, buffer_load_lds_b32),
        (12, global_load_lds_b96, buffer_load_lds_b96),
        (16, global_load_lds_b128, buffer_load_lds_b128),
    ];
    ops.into_iter()
        .map(|(bytes, global, buffer)| {
            (bytes, if class == isa::Class::Global { global } else { buffer })
        })
        .find(|&(bytes, op)| bytes == size && t.target.supports(op))
        .map(|(_, op)| op)
        .ok_or_else(|| {
            format!("`size` is {size}, but must be 1, 2 or 4, or on gfx950 also 12 or 16")
        })
}

pub(super) fn global_to_lds(t: &mut Translator, call: Call) -> Lowered {
    let size = call.immediate(t, 2);
    let mut op = call.machine_op(to_lds(t, isa::Class::Global, size)?);
    op.mods.offset = call.immediate(t, 3) as i32;
    let most = *t.target.offset_range(isa::Class::Global).end();
    if op.mods.offset > most {
        return Err(format!("`offset` must be at most {most} on {}", t.target.processor()));
    }
    apply_policy(&mut op, call.immediate(t, 4), t.target);
    let sources = [call.arg(t, 0), t.b.undef(Ty::B64), call.arg(t, 1)];
    call.emit(t, op, &sources)
}

pub(super) fn scalar_load(t: &mut Translator, call: Call) -> Lowered {
    let mut op = call.machine_op(call.op());
    apply_policy(&mut op, call.immediate(t, 2), t.target);
    let sources = [call.arg(t, 0), call.arg(t, 1)];
    call.emit(t, op, &sources)
}

/// Splits off a constant that the instruction can add. The bounds check sees the sum without
/// wrapping, so the rest must be known not to be negative.
fn split_offset(t: &Translator, offset: Value) -> (Option<Value>, i32) {
    let most = *t.target.offset_range(isa::Class::Buffer).end() as u64;
    let small =
        |value| t.b.constant(value).filter(|&bytes| bytes <= most).map(|bytes| bytes as i32);
    let node = t.b.func[offset];
    match node.op {
        Op::Const => small(offset).map(|bytes| (None, bytes)),
        Op::Iadd if t.b.known_bits(node.arg(0)).fits(31) => {
            small(node.arg(1)).map(|bytes| (Some(node.arg(0)), bytes))
        }
        _ => None,
    }
    .unwrap_or((Some(offset), 0))
}

/// Any vector access to a buffer. The names in the row's signature say what each argument is.
pub(super) fn access(t: &mut Translator, call: Call) -> Lowered {
    let position = |name| signature::params(call.row).position(|operand| operand.name == name);
    let value = |t: &mut Translator, name| position(name).map(|index| call.arg(t, index));
    let immediate = |t: &mut Translator, name| position(name).map(|index| call.immediate(t, index));

    let mut op = match immediate(t, "size") {
        Some(size) => call.machine_op(to_lds(t, isa::Class::Buffer, size)?),
        None => call.machine_op(call.op()),
    };
    apply_policy(&mut op, immediate(t, "policy").unwrap_or(0), t.target);
    op.mods.control = immediate(t, "format").unwrap_or(0);
    let (index, mut offset) = (value(t, "index"), value(t, "voffset"));
    match (immediate(t, "offset"), offset) {
        // In a load into LDS, the immediate moves both addresses.
        (Some(both), _) => op.mods.offset = both as i32,
        (None, Some(whole)) => (offset, op.mods.offset) = split_offset(t, whole),
        (None, None) => {}
    }
    let mut address = Sources::new();
    for (part, flag) in [(index, Addressing::IDXEN), (offset, Addressing::OFFEN)] {
        if let Some(part) = part {
            address.push(part);
            op.mods.addressing |= flag;
        }
    }

    let slots = op.op.info().sources();
    let data: Sources =
        ["value", "expected"].into_iter().filter_map(|name| value(t, name)).collect();
    let mut sources = Sources::new();
    if !data.is_empty() {
        let data = t.b.pack(&data);
        sources.push(resize(t, data, Ty::of_dwords(slots[0].dwords(t.target))));
    }
    sources.push(if address.is_empty() { t.b.undef(Ty::B32) } else { t.b.pack(&address) });
    sources.extend(["resource", "soffset", "lds"].into_iter().filter_map(|name| value(t, name)));
    if let Some(tied) = slots.get(sources.len()) {
        let zero = t.b.const32(0);
        sources.push(resize(t, zero, Ty::of_dwords(tied.dwords(t.target))));
    }
    call.emit(t, op, &sources)
}
