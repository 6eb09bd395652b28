//! Constants and input data, which favour the values at which code goes wrong.

use cranelift_codegen::ir::{Type, types};
use half::f16;

use super::Generator;
use crate::program::{Expr, Kind};

/// Inline constants and their neighbours, the bounds of conversions, and ties.
const FLOATS: [f64; 24] = [
    0.0,
    0.0,
    0.5,
    1.0,
    1.0,
    2.0,
    4.0,
    1.5,
    2.5,
    3.0,
    0.25,
    0.1,
    0.159_154_943_091_895_32,
    127.5,
    255.0,
    256.0,
    32768.0,
    65504.0,
    16_777_216.0,
    2_147_483_648.0,
    4_294_967_296.0,
    9.223_372_036_854_776e18,
    f64::INFINITY,
    f64::NAN,
];

impl Generator<'_> {
    pub fn constant(&mut self, ty: Type) -> Expr {
        Kind::Constant(self.bytes(ty)).of(ty, [])
    }

    pub fn bytes(&mut self, ty: Type) -> Vec<u8> {
        let (lane, splat) = (ty.lane_type(), self.random.percent(50));
        let (mut bytes, mut bits) = (Vec::new(), 0);
        for index in 0..ty.lane_count() {
            if index == 0 || !splat {
                bits = if lane.is_float() {
                    self.float(lane).into()
                } else {
                    self.integer(lane.bits())
                };
            }
            bytes.extend(&bits.to_le_bytes()[..lane.bytes() as usize]);
        }
        bytes
    }

    /// Memory that holds values of the program's types.
    pub fn data(&mut self, size: u32) -> Vec<u8> {
        let mut data = Vec::new();
        while data.len() < size as usize {
            let ty = self.any_type().lane_type();
            if data.len().is_multiple_of(ty.bytes() as usize) {
                data.extend(self.bytes(ty));
            } else {
                data.push(self.random.bits() as u8);
            }
        }
        data
    }

    pub fn integer(&mut self, width: u32) -> i128 {
        let random = &mut *self.random;
        let power = |exponent: u32| 1i128 << exponent.min(width - 1);
        let near = i128::from(random.below(3)) - 1;
        match random.below(16) {
            0..=2 => random.below(9).into(),
            3 => near,
            4 => random.pick(&[-17, -16, -2, 10, 31, 32, 33, 63, 64, 65, 100, 255]),
            5 => power(random.below(width)).wrapping_add(near),
            6 => {
                power(random.pick(&[7, 8, 15, 16, 23, 24, 31, 32, 63, 64, 127])).wrapping_add(near)
            }
            7 => power(random.below(width)).wrapping_neg(),
            8 => power(random.below(width)).wrapping_sub(1) << random.below(width),
            9 => random.pick(&[
                0xff00_ff00,
                0x00ff_00ff,
                0xffff_0000,
                0x2a_0000_002a,
                0x3f80_0000,
                0x3c00,
                0x3ff0 << 48,
                -0x8000_0000,
            ]),
            10 | 11 => (random.bits() as i64 >> random.below(64)).into(),
            _ => i128::from(random.bits()) << 64 | i128::from(random.bits()),
        }
    }

    fn float(&mut self, ty: Type) -> u64 {
        let random = &mut *self.random;
        let magnitude = match random.below(12) {
            0 => return random.bits(),
            1 => return random.bits() >> (64 - ty.bits() + random.below(ty.bits())),
            2..=5 => random.bits() as f64 / 2f64.powi(random.between(56, 66) as i32),
            _ => random.pick(&FLOATS),
        };
        let value = if random.percent(35) { -magnitude } else { magnitude };
        let bits = match ty {
            types::F16 => f16::from_f32(value as f32).to_bits().into(),
            types::F32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        };
        bits.wrapping_add_signed(random.weighted(&[(14, 0), (1, 1), (1, -1)]))
    }
}
