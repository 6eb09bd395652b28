//! The instruction for each kind and size of access, in each class of memory instruction.

use wavelift_isa::Class;
use wavelift_isa::Op::{self, *};
use wavelift_ssa::AtomicOp::{self, *};

fn column(class: Class) -> usize {
    match class {
        Class::Ds => 0,
        Class::Scratch => 1,
        Class::Global => 2,
        Class::Flat => 3,
        _ => 4,
    }
}

pub(super) fn scalar_load(bytes: u8, signed: bool) -> Op {
    match (bytes, signed) {
        (1, false) => s_load_u8,
        (1, true) => s_load_i8,
        (2, false) => s_load_u16,
        (2, true) => s_load_i16,
        (4, _) => s_load_b32,
        (8, _) => s_load_b64,
        (12, _) => s_load_b96,
        (16, _) => s_load_b128,
        (32, _) => s_load_b256,
        _ => s_load_b512,
    }
}

#[rustfmt::skip]
pub(super) fn load(class: Class, bytes: u8, signed: bool) -> Op {
    let row = match (bytes, signed) {
        (1, false) => [ds_load_u8, scratch_load_u8, global_load_u8, flat_load_u8, buffer_load_u8],
        (1, true) => [ds_load_i8, scratch_load_i8, global_load_i8, flat_load_i8, buffer_load_i8],
        (2, false) => [ds_load_u16, scratch_load_u16, global_load_u16, flat_load_u16, buffer_load_u16],
        (2, true) => [ds_load_i16, scratch_load_i16, global_load_i16, flat_load_i16, buffer_load_i16],
        (4, _) => [ds_load_b32, scratch_load_b32, global_load_b32, flat_load_b32, buffer_load_b32],
        (8, _) => [ds_load_b64, scratch_load_b64, global_load_b64, flat_load_b64, buffer_load_b64],
        (12, _) => [ds_load_b96, scratch_load_b96, global_load_b96, flat_load_b96, buffer_load_b96],
        _ => [ds_load_b128, scratch_load_b128, global_load_b128, flat_load_b128, buffer_load_b128],
    };
    row[column(class)]
}

#[rustfmt::skip]
pub(super) fn store(class: Class, bytes: u8) -> Op {
    let row = match bytes {
        1 => [ds_store_b8, scratch_store_b8, global_store_b8, flat_store_b8, buffer_store_b8],
        2 => [ds_store_b16, scratch_store_b16, global_store_b16, flat_store_b16, buffer_store_b16],
        4 => [ds_store_b32, scratch_store_b32, global_store_b32, flat_store_b32, buffer_store_b32],
        8 => [ds_store_b64, scratch_store_b64, global_store_b64, flat_store_b64, buffer_store_b64],
        12 => [ds_store_b96, scratch_store_b96, global_store_b96, flat_store_b96, buffer_store_b96],
        _ => [ds_store_b128, scratch_store_b128, global_store_b128, flat_store_b128, buffer_store_b128],
    };
    row[column(class)]
}

/// Stores from the high half of a register.
#[rustfmt::skip]
pub(super) fn store_high_half(class: Class, bytes: u8) -> Op {
    let row = match bytes {
        1 => [ds_store_b8_d16_hi, scratch_store_d16_hi_b8, global_store_d16_hi_b8, flat_store_d16_hi_b8, buffer_store_d16_hi_b8],
        _ => [ds_store_b16_d16_hi, scratch_store_d16_hi_b16, global_store_d16_hi_b16, flat_store_d16_hi_b16, buffer_store_d16_hi_b16],
    };
    row[column(class)]
}

/// With no `op`, compare and swap. Only LDS has separate instructions that return the old value.
#[rustfmt::skip]
pub(super) fn atomic(class: Class, op: Option<AtomicOp>, bytes: u8, returns: bool) -> Op {
    let row = match (op, bytes) {
        (Some(Add), 4) => [ds_add_u32, ds_add_rtn_u32, global_atomic_add_u32, flat_atomic_add_u32, buffer_atomic_add_u32],
        (Some(Add), _) => [ds_add_u64, ds_add_rtn_u64, global_atomic_add_u64, flat_atomic_add_u64, buffer_atomic_add_u64],
        (Some(Sub), 4) => [ds_sub_u32, ds_sub_rtn_u32, global_atomic_sub_u32, flat_atomic_sub_u32, buffer_atomic_sub_u32],
        (Some(Sub), _) => [ds_sub_u64, ds_sub_rtn_u64, global_atomic_sub_u64, flat_atomic_sub_u64, buffer_atomic_sub_u64],
        (Some(And), 4) => [ds_and_b32, ds_and_rtn_b32, global_atomic_and_b32, flat_atomic_and_b32, buffer_atomic_and_b32],
        (Some(And), _) => [ds_and_b64, ds_and_rtn_b64, global_atomic_and_b64, flat_atomic_and_b64, buffer_atomic_and_b64],
        (Some(Or), 4) => [ds_or_b32, ds_or_rtn_b32, global_atomic_or_b32, flat_atomic_or_b32, buffer_atomic_or_b32],
        (Some(Or), _) => [ds_or_b64, ds_or_rtn_b64, global_atomic_or_b64, flat_atomic_or_b64, buffer_atomic_or_b64],
        (Some(Xor), 4) => [ds_xor_b32, ds_xor_rtn_b32, global_atomic_xor_b32, flat_atomic_xor_b32, buffer_atomic_xor_b32],
        (Some(Xor), _) => [ds_xor_b64, ds_xor_rtn_b64, global_atomic_xor_b64, flat_atomic_xor_b64, buffer_atomic_xor_b64],
        (Some(Swap), 4) => [ds_storexchg_rtn_b32, ds_storexchg_rtn_b32, global_atomic_swap_b32, flat_atomic_swap_b32, buffer_atomic_swap_b32],
        (Some(Swap), _) => [ds_storexchg_rtn_b64, ds_storexchg_rtn_b64, global_atomic_swap_b64, flat_atomic_swap_b64, buffer_atomic_swap_b64],
        (Some(Smin), 4) => [ds_min_i32, ds_min_rtn_i32, global_atomic_min_i32, flat_atomic_min_i32, buffer_atomic_min_i32],
        (Some(Smin), _) => [ds_min_i64, ds_min_rtn_i64, global_atomic_min_i64, flat_atomic_min_i64, buffer_atomic_min_i64],
        (Some(Smax), 4) => [ds_max_i32, ds_max_rtn_i32, global_atomic_max_i32, flat_atomic_max_i32, buffer_atomic_max_i32],
        (Some(Smax), _) => [ds_max_i64, ds_max_rtn_i64, global_atomic_max_i64, flat_atomic_max_i64, buffer_atomic_max_i64],
        (Some(Umin), 4) => [ds_min_u32, ds_min_rtn_u32, global_atomic_min_u32, flat_atomic_min_u32, buffer_atomic_min_u32],
        (Some(Umin), _) => [ds_min_u64, ds_min_rtn_u64, global_atomic_min_u64, flat_atomic_min_u64, buffer_atomic_min_u64],
        (Some(Umax), 4) => [ds_max_u32, ds_max_rtn_u32, global_atomic_max_u32, flat_atomic_max_u32, buffer_atomic_max_u32],
        (Some(Umax), _) => [ds_max_u64, ds_max_rtn_u64, global_atomic_max_u64, flat_atomic_max_u64, buffer_atomic_max_u64],
        (Some(IncWrap), 4) => [ds_inc_u32, ds_inc_rtn_u32, global_atomic_inc_u32, flat_atomic_inc_u32, buffer_atomic_inc_u32],
        (Some(IncWrap), _) => [ds_inc_u64, ds_inc_rtn_u64, global_atomic_inc_u64, flat_atomic_inc_u64, buffer_atomic_inc_u64],
        (Some(DecWrap), 4) => [ds_dec_u32, ds_dec_rtn_u32, global_atomic_dec_u32, flat_atomic_dec_u32, buffer_atomic_dec_u32],
        (Some(DecWrap), _) => [ds_dec_u64, ds_dec_rtn_u64, global_atomic_dec_u64, flat_atomic_dec_u64, buffer_atomic_dec_u64],
        (Some(Fadd), 4) => [ds_add_f32, ds_add_rtn_f32, global_atomic_add_f32, flat_atomic_add_f32, buffer_atomic_add_f32],
        (Some(Fadd), _) => [ds_add_f64, ds_add_rtn_f64, global_atomic_add_f64, flat_atomic_add_f64, buffer_atomic_add_f64],
        (Some(Fmin), 4) => [ds_min_f32, ds_min_rtn_f32, global_atomic_min_f32, flat_atomic_min_f32, buffer_atomic_min_f32],
        (Some(Fmin), _) => [ds_min_f64, ds_min_rtn_f64, global_atomic_min_f64, flat_atomic_min_f64, buffer_atomic_min_f64],
        (Some(Fmax), 4) => [ds_max_f32, ds_max_rtn_f32, global_atomic_max_f32, flat_atomic_max_f32, buffer_atomic_max_f32],
        (Some(Fmax), _) => [ds_max_f64, ds_max_rtn_f64, global_atomic_max_f64, flat_atomic_max_f64, buffer_atomic_max_f64],
        (None, 4) => [ds_cmpstore_b32, ds_cmpstore_rtn_b32, global_atomic_cmpswap_b32, flat_atomic_cmpswap_b32, buffer_atomic_cmpswap_b32],
        (None, _) => [ds_cmpstore_b64, ds_cmpstore_rtn_b64, global_atomic_cmpswap_b64, flat_atomic_cmpswap_b64, buffer_atomic_cmpswap_b64],
        (Some(FaddF16x2), _) => [ds_pk_add_f16, ds_pk_add_rtn_f16, global_atomic_pk_add_f16, flat_atomic_pk_add_f16, buffer_atomic_pk_add_f16],
        (Some(FaddBf16x2), _) => [ds_pk_add_bf16, ds_pk_add_rtn_bf16, global_atomic_pk_add_bf16, flat_atomic_pk_add_bf16, buffer_atomic_pk_add_bf16],
    };
    row[if class == Class::Ds { usize::from(returns) } else { column(class) }]
}
