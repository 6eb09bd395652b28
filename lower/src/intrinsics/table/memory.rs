//! Rows for atomics, buffers and the other accesses that CLIF cannot express.

use cranelift_codegen::ir::types::*;
use wavelift_isa::{Feature::UnpackedD16, Op::*};

use super::{ANY, INTEGER, SINGLE_OR_DOUBLE, Section, WORD};
use crate::intrinsics::combine::Operation::*;
use crate::intrinsics::row::*;
use crate::intrinsics::{atomic, buffer};

const SCALAR: Types = Types::Sized(8, 64);
const FLOATING: Types = Types::Of(&[F16, F32, F64, F16X2, I16, I16X2]);

macro_rules! atomics {
    ($($name:literal $op:ident $types:ident $what:literal,)*) => {&[
        $(row(concat!("gpu_atomic_", $name), "address:A value:T #order #scope -> T", |t, c| atomic::modify(t, c, $op), $what).of($types).is(ORDERED),)*
    ]};
}

pub const ATOMICS: Section = Section {
    title: "Atomics and volatile accesses",
    notes: "An atomic needs natural alignment, works in every address space, and gives the old value. Float\n\
            operations on `i16` lanes mean `bf16`. CLIF's own atomics are sequentially consistent at system scope.\n\n\
            These become a compare-and-swap loop, on the containing dword if they are narrower:\n\n\
            - `nand`, and any operation or type that the hardware lacks. Narrow `and`, `or` and `xor` need no loop.\n\
            - In global memory at system scope, all but `add`, `sub` and `xchg`, since PCI Express carries no others.\n\
            - In global memory, float operations, except up to device scope on gfx942, gfx950 and GFX12.\n\n\
            The kernel attribute `coarse_grained_atomics` lifts the last two. It promises that atomics touch only\n\
            ordinary memory of this device, such as `hipMalloc` gives, and allows float atomics to flush denormals.",
    rows: &[
        atomics! {
            "add" Add INTEGER "Adds.",
            "sub" Sub INTEGER "Subtracts.",
            "and" And INTEGER "Bitwise AND.",
            "or" Or INTEGER "Bitwise OR.",
            "xor" Xor INTEGER "Bitwise XOR.",
            "nand" Nand INTEGER "Bitwise AND, inverted.",
            "xchg" Xchg SCALAR "Replaces.",
            "smin" Smin INTEGER "The signed minimum.",
            "smax" Smax INTEGER "The signed maximum.",
            "umin" Umin INTEGER "The unsigned minimum.",
            "umax" Umax INTEGER "The unsigned maximum.",
            "inc_wrap" IncWrap INTEGER "Adds one, or goes to zero from `value` or above.",
            "dec_wrap" DecWrap INTEGER "Subtracts one, or goes to `value` from zero or from above it.",
            "fadd" Fadd FLOATING "Adds.",
            "fsub" Fsub FLOATING "Subtracts.",
            "fmin" Fmin FLOATING "The minimum, ignoring NaN.",
            "fmax" Fmax FLOATING "The maximum, ignoring NaN.",
        },
        &[
            row("gpu_atomic_cas", "address:A expected:T new:T #order #scope -> T", atomic::compare_and_swap, "Stores `new` if the bits are those of `expected`.").of(SCALAR).is(ORDERED),
            row("gpu_atomic_load", "address:A #order #scope -> T", atomic::load, "`order` is 0, 1 or 4.").of(SCALAR).is(ORDERED),
            row("gpu_atomic_store", "address:A value:T #order #scope", atomic::store, "`order` is 0, 2 or 4.").of(SCALAR).is(ORDERED),
            row("gpu_volatile_load", "address:A -> T", atomic::volatile_load, "Never merged, dropped or reordered with another volatile access.").of(ANY).is(ORDERED),
            row("gpu_volatile_store", "address:A value:T", atomic::volatile_store, "Likewise.").of(ANY).is(ORDERED),
        ],
    ],
};

const SINGLES: Types = Types::Of(&[F32, I32, F32X2, I32X2, F32X4, I32X4]);
const TRIPLE: Types = Types::Of(&[F32X4, I32X4]);
const HALF: Types = Types::Of(&[F16]);
const HALVES: Types = Types::Of(&[F16X2, F16X4]);
const HALF_TRIPLE: Types = Types::Of(&[F16X4]);

/// The rows of one way to address a buffer. `$place` is the arguments that say where.
macro_rules! buffers {
    ($kind:literal, $place:literal) => {&[
        buffers!(load $kind "buffer_load" $place "", Types::Sized(8, 128), [buffer_load_u8, buffer_load_u16, buffer_load_b32, buffer_load_b64, buffer_load_b128] "Loads."),
        buffers!(load $kind "buffer_load_x3" $place "", TRIPLE, [buffer_load_b96] "Loads three dwords."),
        buffers!(store $kind "buffer_store" $place "", Types::Sized(8, 128), [buffer_store_b8, buffer_store_b16, buffer_store_b32, buffer_store_b64, buffer_store_b128] "Stores."),
        buffers!(store $kind "buffer_store_x3" $place "", TRIPLE, [buffer_store_b96] "Stores three dwords."),
        buffers!(load $kind "buffer_load_format" $place "", SINGLES, [buffer_load_format_x, buffer_load_format_xy, buffer_load_format_xyzw] "Converts from the resource's format."),
        buffers!(load $kind "buffer_load_format" $place "", HALF, [buffer_load_d16_format_x] "The same."),
        buffers!(load $kind "buffer_load_format" $place "", HALVES, [buffer_load_d16_format_xy, buffer_load_d16_format_xyzw] "The same.").without(UnpackedD16),
        buffers!(load $kind "buffer_load_format_x3" $place "", TRIPLE, [buffer_load_format_xyz] "The same for three components."),
        buffers!(load $kind "buffer_load_format_x3" $place "", HALF_TRIPLE, [buffer_load_d16_format_xyz] "The same.").without(UnpackedD16),
        buffers!(store $kind "buffer_store_format" $place "", SINGLES, [buffer_store_format_x, buffer_store_format_xy, buffer_store_format_xyzw] "Converts to the resource's format."),
        buffers!(store $kind "buffer_store_format" $place "", HALF, [buffer_store_d16_format_x] "The same."),
        buffers!(store $kind "buffer_store_format" $place "", HALVES, [buffer_store_d16_format_xy, buffer_store_d16_format_xyzw] "The same.").without(UnpackedD16),
        buffers!(store $kind "buffer_store_format_x3" $place "", TRIPLE, [buffer_store_format_xyz] "The same for three components."),
        buffers!(store $kind "buffer_store_format_x3" $place "", HALF_TRIPLE, [buffer_store_d16_format_xyz] "The same.").without(UnpackedD16),
        buffers!(load $kind "tbuffer_load" $place " #format", SINGLES, [tbuffer_load_format_x, tbuffer_load_format_xy, tbuffer_load_format_xyzw] "Converts from `format`."),
        buffers!(load $kind "tbuffer_load" $place " #format", HALF, [tbuffer_load_d16_format_x] "The same."),
        buffers!(load $kind "tbuffer_load" $place " #format", HALVES, [tbuffer_load_d16_format_xy, tbuffer_load_d16_format_xyzw] "The same.").without(UnpackedD16),
        buffers!(load $kind "tbuffer_load_x3" $place " #format", TRIPLE, [tbuffer_load_format_xyz] "The same for three components."),
        buffers!(load $kind "tbuffer_load_x3" $place " #format", HALF_TRIPLE, [tbuffer_load_d16_format_xyz] "The same.").without(UnpackedD16),
        buffers!(store $kind "tbuffer_store" $place " #format", SINGLES, [tbuffer_store_format_x, tbuffer_store_format_xy, tbuffer_store_format_xyzw] "Converts to `format`."),
        buffers!(store $kind "tbuffer_store" $place " #format", HALF, [tbuffer_store_d16_format_x] "The same."),
        buffers!(store $kind "tbuffer_store" $place " #format", HALVES, [tbuffer_store_d16_format_xy, tbuffer_store_d16_format_xyzw] "The same.").without(UnpackedD16),
        buffers!(store $kind "tbuffer_store_x3" $place " #format", TRIPLE, [tbuffer_store_format_xyz] "The same for three components."),
        buffers!(store $kind "tbuffer_store_x3" $place " #format", HALF_TRIPLE, [tbuffer_store_d16_format_xyz] "The same.").without(UnpackedD16),
        buffers!(atomic $kind "swap" $place, Types::Sized(32, 64), [buffer_atomic_swap_b32, buffer_atomic_swap_b64] "As `gpu_atomic_xchg`."),
        buffers!(atomic $kind "add" $place, WORD, [buffer_atomic_add_u32, buffer_atomic_add_u64] "As `gpu_atomic_add`."),
        buffers!(atomic $kind "sub" $place, WORD, [buffer_atomic_sub_u32, buffer_atomic_sub_u64] "As `gpu_atomic_sub`."),
        buffers!(atomic $kind "smin" $place, WORD, [buffer_atomic_min_i32, buffer_atomic_min_i64] "As `gpu_atomic_smin`."),
        buffers!(atomic $kind "smax" $place, WORD, [buffer_atomic_max_i32, buffer_atomic_max_i64] "As `gpu_atomic_smax`."),
        buffers!(atomic $kind "umin" $place, WORD, [buffer_atomic_min_u32, buffer_atomic_min_u64] "As `gpu_atomic_umin`."),
        buffers!(atomic $kind "umax" $place, WORD, [buffer_atomic_max_u32, buffer_atomic_max_u64] "As `gpu_atomic_umax`."),
        buffers!(atomic $kind "and" $place, WORD, [buffer_atomic_and_b32, buffer_atomic_and_b64] "As `gpu_atomic_and`."),
        buffers!(atomic $kind "or" $place, WORD, [buffer_atomic_or_b32, buffer_atomic_or_b64] "As `gpu_atomic_or`."),
        buffers!(atomic $kind "xor" $place, WORD, [buffer_atomic_xor_b32, buffer_atomic_xor_b64] "As `gpu_atomic_xor`."),
        buffers!(atomic $kind "inc" $place, WORD, [buffer_atomic_inc_u32, buffer_atomic_inc_u64] "As `gpu_atomic_inc_wrap`."),
        buffers!(atomic $kind "dec" $place, WORD, [buffer_atomic_dec_u32, buffer_atomic_dec_u64] "As `gpu_atomic_dec_wrap`."),
        buffers!(atomic $kind "cond_sub_u32" $place, Types::Of(&[I32]), [buffer_atomic_cond_sub_u32] "Subtracts, unless that would go below zero."),
        buffers!(atomic $kind "sub_clamp_u32" $place, Types::Of(&[I32]), [buffer_atomic_csub_u32] "Subtracts, stopping at zero."),
        buffers!(atomic $kind "fadd" $place, SINGLE_OR_DOUBLE, [buffer_atomic_add_f32, buffer_atomic_add_f64] "As `gpu_atomic_fadd`."),
        buffers!(atomic $kind "fadd" $place, Types::Of(&[F16X2]), [buffer_atomic_pk_add_f16] "The same."),
        buffers!(atomic $kind "fadd" $place, Types::Of(&[I16X2]), [buffer_atomic_pk_add_bf16] "The same."),
        buffers!(atomic $kind "fmin" $place, SINGLE_OR_DOUBLE, [buffer_atomic_min_f32, buffer_atomic_min_f64] "As `gpu_atomic_fmin`."),
        buffers!(atomic $kind "fmax" $place, SINGLE_OR_DOUBLE, [buffer_atomic_max_f32, buffer_atomic_max_f64] "As `gpu_atomic_fmax`."),
        row(concat!($kind, "buffer_atomic_cmpswap"), concat!("value:T expected:T ", $place, " #policy -> T"), buffer::access, "As `gpu_atomic_cas`.").of(WORD).using(&[buffer_atomic_cmpswap_b32, buffer_atomic_cmpswap_b64]).is(ORDERED),
    ]};
    (load $kind:literal $name:literal $place:literal $format:literal, $types:expr, $ops:tt $what:literal) => {
        row(concat!($kind, $name), concat!($place, $format, " #policy -> T"), buffer::access, $what).of($types).using(&$ops).is(READS)
    };
    (store $kind:literal $name:literal $place:literal $format:literal, $types:expr, $ops:tt $what:literal) => {
        row(concat!($kind, $name), concat!("value:T ", $place, $format, " #policy"), buffer::access, $what).of($types).using(&$ops).is(ORDERED)
    };
    (atomic $kind:literal $name:literal $place:literal, $types:expr, $ops:tt $what:literal) => {
        row(concat!($kind, "buffer_atomic_", $name), concat!("value:T ", $place, " #policy -> T"), buffer::access, $what).of($types).using(&$ops).is(ORDERED)
    };
}

pub const BUFFERS: Section = Section {
    title: "Buffers",
    notes: "The hardware checks each access against the resource: outside it, a load gives zero and a store is\n\
            dropped. The byte address is `base + index * stride + voffset + soffset`. Where `resource` or `soffset`\n\
            differs between lanes, the access runs once for each value. The low bits of `policy` are the target's\n\
            cache bits, and bit 31 makes the access volatile. Buffer atomics are relaxed, and always one\n\
            instruction. An `_x3` form ignores the fourth lane, or gives it as zero.",
    rows: &[
        &[
            row("amdgcn_make_buffer_rsrc", "base:i64 stride:i16 records:i64 flags:i32 -> i32x4", buffer::make_resource, "A resource. `flags` is its last dword, whose layout depends on the target."),
            row("amdgcn_s_buffer_load", "resource:i32x4 offset:i32 #policy -> T", buffer::scalar_load, "Loads through the scalar cache, from memory that the kernel does not write.").of(Types::Sized(8, 512)).is(READS_ONCE)
                .using(&[s_buffer_load_u8, s_buffer_load_u16, s_buffer_load_b32, s_buffer_load_b64, s_buffer_load_b128, s_buffer_load_b256, s_buffer_load_b512]),
        ],
        buffers!("amdgcn_raw_", "resource:i32x4 voffset:i32 soffset:i32"),
        buffers!("amdgcn_struct_", "resource:i32x4 index:i32 voffset:i32 soffset:i32"),
    ],
};

const GLOBAL_TO_LDS: &str = "address:i64 lds:i32 #size #offset #policy";

pub const TRANSFERS: Section = Section {
    title: "Loads into LDS, counters and prefetch",
    notes: "A load into LDS puts each lane's `size` bytes at `lds + offset + lane * 4`, or `lane * 16` for more than a\n\
            dword. `lds` is the same in every lane, and `offset` is added to the source's address too.",
    rows: &[&[
        row("amdgcn_global_load_lds", GLOBAL_TO_LDS, buffer::global_to_lds, "From global memory.").using(&[global_load_lds_b32]).is(ORDERED),
        row("amdgcn_load_to_lds", GLOBAL_TO_LDS, buffer::global_to_lds, "The same.").using(&[global_load_lds_b32]).is(ORDERED),
        row("amdgcn_raw_buffer_load_lds", "resource:i32x4 lds:i32 #size voffset:i32 soffset:i32 #offset #policy", buffer::access, "From a buffer.").using(&[global_load_lds_b32]).is(ORDERED),
        row("amdgcn_struct_buffer_load_lds", "resource:i32x4 lds:i32 #size index:i32 voffset:i32 soffset:i32 #offset #policy", buffer::access, "The same, with an index.").using(&[global_load_lds_b32]).is(ORDERED),
        instruction("amdgcn_ds_append", "m0:i32 #volatile -> i32", &[ds_append], "Adds the number of active lanes to a counter in LDS, and gives its old value.").is(ORDERED),
        instruction("amdgcn_ds_consume", "m0:i32 #volatile -> i32", &[ds_consume], "Subtracts it.").is(ORDERED),
        instruction("amdgcn_s_prefetch_data", "address:i64 lines:i32", &[s_prefetch_data], "Fetches 1 to 32 lines of 128 bytes into the scalar cache.").is(STEERS),
    ]],
};
