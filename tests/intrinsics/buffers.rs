//! Accesses through a resource, and loads into LDS.

use wavelift::Target;
use wavelift::isa::Feature;

use crate::atomics::{combine, memory_of, updating};
use crate::case::{Call, Case, MEMORY, Place, Source, Type, value_of};
use crate::number::{F16, F32, field, join};

const STRIDE: usize = 16;
/// The work-items whose accesses are in bounds.
const RECORDS: usize = 48;

/// The format of four 8-bit unsigned integers read as floats: its code, and a resource's flags.
fn bytes_as_floats(target: Target, structured: bool) -> (u32, u32) {
    const COMPONENTS_IN_ORDER: u32 = 0o7654;
    if !target.has(Feature::UnifiedBufferFormat) {
        let (data, number) = (10, 2);
        return (data | number << 4, COMPONENTS_IN_ORDER | number << 12 | data << 15);
    }
    let (format, level) = if target.has(Feature::CompactBufferFormats) { (44, 0) } else { (58, 1) };
    let bounds = if structured { 1 } else { 3 };
    (format, COMPONENTS_IN_ORDER | format << 12 | level << 24 | bounds << 28)
}

struct Buffer {
    target: Target,
    structured: bool,
}

impl Buffer {
    /// A call in which work-item `n` reaches record `n`. In `signature`, `R` is the resource and `@`
    /// the index and offsets.
    fn call(&self, name: &str, signature: &str, ty: &str, scalar_offset: &str) -> Call {
        let (kind, place) = if self.structured { ("struct", "i32 i32=0") } else { ("raw", "i32") };
        let position = |mark| signature.split(' ').position(|word| word == mark).unwrap();
        let spelled = signature
            .replace('R', "i32x4")
            .replace('@', &format!("{place} {scalar_offset}"))
            .replace('T', ty);
        let scale = if self.structured { 1 } else { STRIDE };
        let mut call = Call::new(&format!("%amdgcn_{kind}_{name}"), &spelled)
            .with(position("@"), |item| (item * scale) as u128);
        let in_bytes = !self.structured || self.target.has(Feature::BufferRecordsInBytes);
        let records = if in_bytes { RECORDS * STRIDE } else { RECORDS };
        let stride = if self.structured { STRIDE } else { 0 };
        call.args[position("R")].1 = Source::Resource([
            stride as u32,
            records as u32,
            bytes_as_floats(self.target, self.structured).1,
        ]);
        Call { memory: memory_of(ty), ..call }
    }

    fn case(
        &self,
        name: &str,
        signature: &str,
        ty: &str,
        change: impl Fn(&Call, usize, u128) -> u128,
    ) -> Case {
        updating(self.call(name, signature, ty, "i32=0"), &Type::parse(ty), record, change)
    }

    fn plain(&self, cases: &mut Vec<Case>) {
        for (ty, policy) in
            [("i8", 0), ("f16", 1), ("i32", 2), ("f32x2", 3), ("i32x3", 0), ("i32x4", i32::MIN)]
        {
            let x3 = if ty.ends_with("x3") { "_x3" } else { "" };
            cases.push(self.case(
                &format!("buffer_load{x3}"),
                &format!("R @ i32={policy} -> T"),
                ty,
                |_, _, old| old,
            ));
            cases.push(self.case(
                &format!("buffer_store{x3}"),
                &format!("T R @ i32={policy}"),
                ty,
                |call, item, _| call.arg(0, item),
            ));
        }
        // A scalar offset that differs between lanes.
        let (ty, last) = (Type::parse("i32"), 2 + usize::from(self.structured));
        let offset = |item| record(item).map(|at| at + item % 3 * 4);
        let load = self
            .call("buffer_load", "R @ i32=0 -> T", "i32", "i32")
            .with(last, |item| item as u128 % 3 * 4);
        cases.push(updating(
            Call { active: 0x7fff_ffff_fff5, ..load },
            &ty,
            offset,
            |_, _, old| old,
        ));
        let store = self
            .call("buffer_store", "T R @ i32=0", "i32", "i32")
            .with(last + 1, |item| item as u128 % 3 * 4);
        cases.push(updating(
            Call { active: 0xffff_ffff_7ffe, ..store },
            &ty,
            offset,
            |call, item, _| call.arg(0, item),
        ));
    }

    fn formatted(&self, cases: &mut Vec<Case>) {
        let typed = format!("i32={} ", bytes_as_floats(self.target, self.structured).0);
        for (pattern, operand) in [("buffer_*_format", ""), ("tbuffer_*", &typed)] {
            for (lane, format, lanes) in [("f32", F32), ("f16", F16)]
                .into_iter()
                .flat_map(|(lane, format)| (1..=4).map(move |lanes| (lane, format, lanes)))
            {
                let (ty, x3) = (format!("{lane}x{lanes}"), if lanes == 3 { "_x3" } else { "" });
                let (name, bits) = (|verb| pattern.replace('*', verb) + x3, format.bits());
                let load =
                    self.call(&name("load"), &format!("R @ {operand}i32=0 -> T"), &ty, "i32=0");
                cases.push(load.gives(|call, item| {
                    record(item).map_or(0, |at| {
                        join(
                            bits,
                            call.memory[at..at + lanes]
                                .iter()
                                .map(|&byte| format.encode(byte.into())),
                        )
                    })
                }));
                let bytes = |item: usize| join(8, (0..lanes).map(|at| (3 * item + at) as u128));
                let store =
                    self.call(&name("store"), &format!("T R @ {operand}i32=0"), &ty, "i32=0");
                let store = store.with(0, |item| {
                    join(
                        bits,
                        (0..lanes as u128)
                            .map(|at| format.encode(field(bytes(item), 8, at) as f64)),
                    )
                });
                let mut case =
                    updating(store, &Type::parse(&format!("i8x{lanes}")), record, |_, item, _| {
                        bytes(item)
                    });
                // What a store puts in the components that it lacks differs between generations.
                case.unspecified = (0..RECORDS)
                    .flat_map(|item| item * STRIDE + lanes..item * STRIDE + 4)
                    .collect();
                cases.push(case);
            }
        }
    }

    fn atomics(&self, cases: &mut Vec<Case>) {
        let integer = [
            "swap", "add", "sub", "smin", "smax", "umin", "umax", "and", "or", "xor", "inc", "dec",
        ];
        let others = [
            ("cond_sub_u32", "i32"),
            ("sub_clamp_u32", "i32"),
            ("fadd", "f16x2"),
            ("fadd", "bf16x2"),
        ];
        let floats = ["fadd", "fmin", "fmax"].into_iter().flat_map(|op| [(op, "f32"), (op, "f64")]);
        for (op, ty) in integer
            .into_iter()
            .flat_map(|op| [(op, "i32"), (op, "i64")])
            .chain(others)
            .chain(floats)
        {
            let signature =
                if op.starts_with('f') { "T~ R @ i32=0 -> T" } else { "T R @ i32=0 -> T" };
            cases.push(self.case(
                &format!("buffer_atomic_{op}"),
                signature,
                ty,
                |call, item, old| combine(op, &Type::parse(ty), old, call.arg(0, item)),
            ));
        }
        for name in ["i32", "i64"] {
            let (ty, memory) = (Type::parse(name), memory_of(name));
            let call = self.call("buffer_atomic_cmpswap", "T T R @ i32=0 -> T", name, "i32=0");
            let call = call.with(1, |item| {
                value_of(&memory[item * STRIDE..][..ty.bytes()]) ^ (item as u128 & 1)
            });
            cases.push(updating(call, &ty, record, |call, item, old| {
                if old == call.arg(1, item) { call.arg(0, item) } else { old }
            }));
        }
    }
}

fn record(item: usize) -> Option<usize> {
    (item < RECORDS).then_some(item * STRIDE)
}

/// The first 32 work-items each move the dword at 8 bytes into their record, to LDS from byte 520.
fn into_lds(call: Call) -> Case {
    let mut case =
        Call { place: Place::Lds, active: u32::MAX.into(), memory: memory_of("i32"), ..call }
            .gives(|_, _| 0);
    for item in 0..32 {
        case.expected.memory[520 + 4 * item..][..4]
            .copy_from_slice(&case.call.memory[item * STRIDE + 8..][..4]);
    }
    case
}

pub fn cases(target: Target) -> Vec<Case> {
    let mut cases = Vec::new();
    for structured in [false, true] {
        let buffer = Buffer { target, structured };
        buffer.plain(&mut cases);
        buffer.formatted(&mut cases);
        buffer.atomics(&mut cases);
        cases.push(into_lds(buffer.call(
            "buffer_load_lds",
            "R ptr3=512 i32=4 @ i32=8 i32=0",
            "i32",
            "i32=0",
        )));
    }
    for name in ["%amdgcn_global_load_lds", "%amdgcn_load_to_lds"] {
        cases.push(into_lds(
            Call::new(name, "ptr1 ptr3=512 i32=4 i32=8 i32=0")
                .with(0, |item| (item * STRIDE) as u128),
        ));
    }
    for (ty, offset) in [("i8", "i32=5"), ("i32", "i32=8"), ("i32x2", "i32"), ("i32x4", "i32=32")] {
        let mut call = Call {
            memory: memory_of("i32"),
            ..Call::new("%amdgcn_s_buffer_load", &format!("i32x4 {offset} i32=0 -> {ty}"))
        };
        call.args[0].1 = Source::Resource([0, MEMORY as u32, bytes_as_floats(target, false).1]);
        call = if offset == "i32" { call.with(1, |item| item as u128 / 8 * 8) } else { call };
        cases.push(
            call.gives(|call, item| value_of(&call.memory[call.arg(1, item) as usize..][..16])),
        );
    }
    for (name, step) in [("%amdgcn_ds_append", 7), ("%amdgcn_ds_consume", -7)] {
        let call = Call {
            place: Place::Lds,
            active: 0xfe,
            memory: memory_of("i32"),
            ..Call::new(name, "ptr3=16 bool=0 -> i32")
        };
        let mut case = call.gives(|call, _| value_of(&call.memory[16..20]));
        case.expected.memory[16..20].copy_from_slice(
            &(value_of(&case.call.memory[16..20]) as i32).wrapping_add(step).to_le_bytes(),
        );
        cases.push(case);
    }
    cases
}
