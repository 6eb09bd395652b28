//! Arguments and results as dwords.
//!
//! In registers they follow LLVM's AMDGPU convention: each 8-bit lane has a dword, and so has each
//! 16-bit lane on targets without 16-bit instructions, where an `f16` travels as an `f32`. In
//! memory, lanes are packed. A structure that is passed by value travels as its dwords either way.

use cranelift_codegen::ir::{self, ArgumentExtension, types};
use wavelift_isa::Feature;
use wavelift_ssa::{Builder, FloatCond, Format, IntCond, Space, Value};

use super::memory::Place;
use super::values::{check_type, regroup};
use super::{Address, Outcome, Parts, Translator};
use crate::program::struct_bytes;

/// The largest structure that can be passed by value, which is the most stack that HIP grants.
const MAX_STRUCT_BYTES: u32 = 16 << 10;

/// Where values travel.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Medium {
    Registers,
    Memory,
}

/// Refuses the signatures that cannot be passed.
pub(super) fn check_signature(signature: &ir::Signature) -> Outcome {
    if signature.returns.iter().any(|result| struct_bytes(result).is_some()) {
        return Err("a result cannot be `sarg`".into());
    }
    signature.params.iter().chain(&signature.returns).try_for_each(|param| match struct_bytes(param) {
        Some(_) if param.value_type != types::I64 => Err("a structure's address is an i64".into()),
        Some(bytes) if bytes > MAX_STRUCT_BYTES => Err(format!("a structure that is passed by value has at most {MAX_STRUCT_BYTES} bytes, not {bytes}")),
        _ => check_type(param.value_type),
    })
}

impl Translator<'_> {
    /// How many of a type's bits go in each dword.
    fn bits_per_dword(&self, ty: ir::Type, medium: Medium) -> u32 {
        match ty.lane_bits() {
            8 if medium == Medium::Registers => 8,
            16 if medium == Medium::Registers && !self.target.has(Feature::Insts16Bit) => 16,
            _ => 32,
        }
    }

    fn dwords_of(&self, param: &ir::AbiParam, medium: Medium) -> u32 {
        match struct_bytes(param) {
            Some(bytes) => bytes.div_ceil(4),
            None => param.value_type.bits().div_ceil(self.bits_per_dword(param.value_type, medium)),
        }
    }

    /// How many dwords a list of parameters or results takes.
    pub(super) fn count_dwords(&self, params: &[ir::AbiParam], medium: Medium) -> u32 {
        params.iter().map(|param| self.dwords_of(param, medium)).sum()
    }

    /// The dwords that pass `values`.
    pub(super) fn encode(
        &mut self,
        params: &[ir::AbiParam],
        values: &[ir::Value],
        medium: Medium,
    ) -> Parts {
        let mut dwords = Parts::new();
        for (param, &value) in params.iter().zip(values) {
            let (ty, bits) = (param.value_type, self.bits_per_dword(param.value_type, medium));
            match (struct_bytes(param), param.extension) {
                (Some(bytes), _) => dwords.extend(self.read_struct(value, bytes)),
                (_, ArgumentExtension::Uext) if ty.is_int() && ty.bits() < 32 => {
                    dwords.push(self.unsigned(value))
                }
                (_, ArgumentExtension::Sext) if ty.is_int() && ty.bits() < 32 => {
                    dwords.push(self.signed(value))
                }
                _ if ty.lane_type() == types::F16 && bits == 16 => {
                    dwords.extend(
                        self.lanes(value).into_iter().map(|lane| widen_half(&mut self.b, lane)),
                    );
                }
                _ => dwords.extend(self.parts(value, bits)),
            }
        }
        dwords
    }

    /// Defines `values` from the dwords that pass them.
    pub(super) fn decode(
        &mut self,
        params: &[ir::AbiParam],
        values: &[ir::Value],
        mut dwords: &[Value],
        medium: Medium,
    ) -> Outcome {
        for (param, &value) in params.iter().zip(values) {
            let own;
            (own, dwords) = dwords.split_at(self.dwords_of(param, medium) as usize);
            let bits = self.bits_per_dword(param.value_type, medium);
            if struct_bytes(param).is_some() {
                self.copy_struct(value, own)?;
            } else if param.value_type.lane_type() == types::F16 && bits == 16 {
                let lanes: Parts = own.iter().map(|&lane| narrow_half(&mut self.b, lane)).collect();
                self.set_lanes(value, &lanes);
            } else {
                let piece_bits =
                    if bits == 32 { param.value_type.lane_bits().clamp(32, 64) } else { bits };
                let pieces = regroup(&mut self.b, own, bits, piece_bits);
                self.set_parts(value, piece_bits, &pieces);
            }
        }
        Ok(())
    }

    /// Reads a structure, and nothing beyond its last byte.
    fn read_struct(&mut self, pointer: ir::Value, bytes: u32) -> Parts {
        let address = self.address(pointer);
        let mut dwords = self.read_dwords(address, bytes / 4);
        if !bytes.is_multiple_of(4) {
            let mut rest: Parts = (bytes & !3..bytes)
                .map(|offset| self.read(Place::new(address, offset as i32), 1, false)[0])
                .collect();
            rest.resize(4, self.b.const32(0));
            dwords.extend(regroup(&mut self.b, &rest, 8, 32));
        }
        dwords
    }

    /// Defines `pointer` as the address of this function's own copy of a structure.
    pub(super) fn copy_struct(&mut self, pointer: ir::Value, dwords: &[Value]) -> Outcome {
        let slot = self.new_slot(4 * dwords.len() as u64, 16)?;
        let copy = self.b.stack_address(slot);
        self.write_dwords(Address::private(copy), dwords);
        self.set_local_address(pointer, Space::Private, copy, 0);
        Ok(())
    }
}

/// An `f16` as an `f32`. The hardware's conversion would make a signalling NaN quiet.
fn widen_half(b: &mut Builder, half: Value) -> Value {
    let magnitude = b.and_imm(half, 0x7fff);
    let is_nan = b.icmp_imm(IntCond::Ugt, magnitude, 0x7c00);
    let signed = b.sbfe(half, 0, 16);
    let shifted = b.shl_imm(signed, 13);
    let (nan, number) =
        (b.or_imm(shifted, 0x7f80_0000), b.float_convert(Format::F32, Format::F16, half));
    b.select(is_nan, nan, number)
}

/// The inverse of [`widen_half`].
fn narrow_half(b: &mut Builder, single: Value) -> Value {
    let is_nan = b.fcmp(Format::F32, FloatCond::UNORDERED, single, single);
    let (top, payload) = (b.ushr_imm(single, 16), b.ubfe(single, 13, 10));
    let sign_and_exponent = b.and_imm(top, 0xfc00);
    let (nan, number) =
        (b.or(sign_and_exponent, payload), b.float_convert(Format::F16, Format::F32, single));
    b.select(is_nan, nan, number)
}
