//! The shapes that folding and selection rules look for, and their near misses.

use cranelift_codegen::ir::Opcode::*;
use cranelift_codegen::ir::Type;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::*;

use super::Generator;
use crate::program::{Expr, Kind};

impl Generator<'_> {
    /// The value with its upper bits known, as zeros or as copies of its sign.
    pub fn narrowed(&mut self, value: Expr) -> Expr {
        let bits = value.ty.lane_bits();
        let kept = self
            .random
            .pick(&[1, 4, 8, 8, 12, 16, 16, 23, 24, 24, 25, 31, 32, 32, 33])
            .min(bits - 1);
        match self.random.below(5) {
            0 | 1 => value.with(Band, (1i128 << kept) - 1),
            2 => value.with(self.random.pick(&[Ushr, Sshr]), bits - kept),
            3 if value.ty.is_int() => {
                let ty = value.ty;
                value
                    .resize(self.random.pick(&[I8, I16, I32]), false)
                    .resize(ty, self.random.percent(50))
            }
            _ => value.with(Ishl, bits - kept).with(Sshr, bits - kept),
        }
    }

    fn shared(&mut self, ty: Type, depth: u32) -> Expr {
        let value = self.value(ty, depth);
        self.share(value)
    }

    /// For integers and their vectors.
    pub fn integer_idiom(&mut self, ty: Type, depth: u32) -> Expr {
        let (x, bits) = (self.shared(ty, depth), ty.lane_bits());
        let [y, z] = [(); 2].map(|()| self.operand(ty, 0));
        let [first, second] = [(); 2].map(|()| self.shift_amount(ty));
        let [low, high] = [(); 2].map(|()| self.integer(bits));
        let any = [Iadd, Iadd, Isub, Imul, Band, Bor, Bxor, Smin, Smax, Umin, Umax];
        let [inner, outer] = [(); 2].map(|()| self.random.pick(&any));
        let [join, shift] = [self.random.pick(&[Bor, Bor, Iadd, Bxor]), self.shift_opcode()];
        match self.random.below(18) {
            0 => x.with(shift, first).with(Band, (1i128 << (second % bits)).wrapping_sub(1)),
            1 => x.with(shift, first).with(self.shift_opcode(), self.random.pick(&[first, second])),
            2 => x.with(inner, low).with(shift, first),
            3 => x.with(shift, first).binary(outer, y),
            4 => x.with(Ishl, first).binary(join, y.with(Ushr, bits.wrapping_sub(first))),
            5 => {
                x.with(Band, low).binary(join, y.with(Band, self.random.pick(&[!low, !low, high])))
            }
            6 => x.clone().binary(Band, y).binary(join, x.unary(Bnot).binary(Band, z)),
            7 => x.binary(inner, y).binary(self.random.pick(&[inner, outer]), z),
            8 => x.with(inner, low).with(self.random.pick(&[inner, outer]), high),
            9 => {
                let (inner, outer) = self.random.pick(&[
                    (Smax, Smin),
                    (Smin, Smax),
                    (Umax, Umin),
                    (Umin, Umax),
                    (Smax, Umin),
                ]);
                if self.random.percent(70) {
                    x.with(inner, low).with(outer, high)
                } else {
                    x.binary(inner, y).binary(outer, z)
                }
            }
            10 | 11 => self
                .narrowed(x)
                .binary(Imul, self.narrowed(y))
                .binary(self.random.pick(&[Iadd, Iadd, Isub]), z),
            12 => x.clone().binary(inner, y.clone()).binary(outer, self.random.pick(&[x, y])),
            13 => x
                .binary(inner, y.unary(self.random.pick(&[Bnot, Ineg])))
                .unary(self.random.pick(&[Bnot, Ineg, Iabs, Popcnt])),
            14 => x.with(inner, low).binary(outer, y.with(inner, self.random.pick(&[low, high]))),
            15 => self.narrowed(x).binary(outer, self.narrowed(y)).with(shift, first),
            16 => {
                let [low, high] = [x, y].map(|value| {
                    let [from, to] = [(); 2].map(|()| 8 * self.random.below(bits / 8));
                    value
                        .with(Ushr, from)
                        .with(Band, self.random.pick(&[0xff, 0xffff]))
                        .with(Ishl, to)
                });
                low.binary(join, high)
            }
            _ => self.narrowed(x),
        }
    }

    pub fn scalar_idiom(&mut self, ty: Type, depth: u32) -> Expr {
        let (x, bits) = (self.shared(ty, depth), ty.bits());
        let y = self.operand(ty, 0);
        let (y, signed) = (self.share(y), self.random.percent(50));
        let constant = |value: i128| Expr::constant(ty, value);
        match self.random.below(9) {
            0 => self.chosen_by_comparison(x, y),
            1 => x
                .clone()
                .icmp_with(self.random.pick(IntCC::all()), 0)
                .select(x.clone().unary(Ineg), x),
            2 => {
                let opcode = self.random.pick(&[Iadd, Isub]);
                let sum = self.share(x.clone().binary(opcode, y.clone()));
                let wrapped = self.compare(sum.clone(), x);
                if signed {
                    wrapped.select(constant(-1), sum)
                } else {
                    wrapped.resize(ty, false).binary(Iadd, y)
                }
            }
            3 => {
                let [chosen, other] =
                    [(); 2].map(|()| constant(self.random.pick(&[0, 0, 1, -1, 2])));
                y.binary(
                    self.random.pick(&[Iadd, Isub, Band, Bor, Imul]),
                    self.boolean(depth).select(chosen, other),
                )
            }
            4 if bits <= 64 => {
                let wide = ty.double_width().unwrap_or(ty);
                let product = x
                    .resize(wide, signed)
                    .binary(self.random.pick(&[Imul, Imul, Iadd, Isub]), y.resize(wide, signed));
                product
                    .with(
                        self.random.pick(&[Ushr, Sshr]),
                        self.random.pick(&[bits, bits, bits - 1, 1]),
                    )
                    .resize(ty, false)
            }
            5 if bits >= 16 => {
                let narrow = ty.half_width().unwrap_or(ty);
                let [a, b] = [(); 2].map(|()| self.operand(narrow, depth).resize(ty, signed));
                a.binary(self.random.pick(&[Imul, Imul, Iadd, Smin, Umax]), b).binary(Iadd, x)
            }
            6 if bits <= 64 => {
                let amount = y.with(Band, self.random.pick(&[bits - 1, bits - 1, 15, 31, 63]));
                let ones = constant(1).binary(Ishl, amount.clone()).with(Isub, 1);
                if signed { x.binary(Band, ones) } else { x.binary(self.shift_opcode(), amount) }
            }
            7 => {
                let count = x.clone().unary(self.random.pick(&[Clz, Ctz]));
                x.icmp_with(IntCC::Equal, 0)
                    .select(constant(self.random.pick(&[-1, bits.into()])), count)
            }
            _ => {
                let other = self.constant(ty);
                let narrowed = self.narrowed(x);
                self.compare(narrowed, other)
                    .resize(ty, false)
                    .binary(self.random.pick(&[Iadd, Isub]), y)
            }
        }
    }

    fn chosen_by_comparison(&mut self, x: Expr, y: Expr) -> Expr {
        let condition = self.compare(x.clone(), y.clone());
        if self.random.percent(50) { condition.select(x, y) } else { condition.select(y, x) }
    }

    pub fn float_idiom(&mut self, ty: Type, depth: u32) -> Expr {
        let x = self.shared(ty, depth);
        let [y, z] = [(); 2].map(|()| self.operand(ty, 0));
        let y = self.share(y);
        let [zero, one, scale] =
            [0.0, 1.0, self.random.pick(&[0.5, 2.0, 4.0, -1.0, 1.0, 0.0, -0.0])]
                .map(|value| float_constant(ty, value));
        let [inner, outer] = [(); 2].map(|()| self.random.pick(&[Fadd, Fsub, Fmul, Fmin, Fmax]));
        let [first, second] = [(); 2].map(|()| self.random.pick(&[Fneg, Fabs]));
        match self.random.below(10) {
            0 => x.binary(inner, y).binary(Fmax, zero).binary(Fmin, one),
            1 => x.binary(Fmin, one).binary(Fmax, zero),
            2 => {
                x.binary(inner, y).binary(self.random.pick(&[Fmul, Fmul, Fdiv, Fadd, Fsub]), scale)
            }
            3 => x.binary(inner, y).binary(outer, z),
            4 => x.unary(first).binary(inner, y.unary(second)).unary(first),
            5 if ty.is_float() => self.chosen_by_comparison(x, y),
            6 => x.clone().binary(Fsub, x.unary(Floor)),
            7 if ty.is_float() => x
                .clone()
                .fcmp(self.random.pick(FloatCC::all()), zero)
                .select(x.clone().unary(first), x),
            8 if ty == F32 && self.style.types.contains(&F16) => {
                let [a, b] = [(); 2].map(|()| self.value(F16, depth).convert(Fpromote, ty));
                Expr::plain(Fma, ty, [a, b, x])
            }
            _ => Expr::plain(Fma, ty, [x.unary(first), y, z.unary(second)]),
        }
    }
}

fn float_constant(ty: Type, value: f32) -> Expr {
    let lane = match ty.lane_type() {
        F16 => half::f16::from_f32(value).to_le_bytes().to_vec(),
        F32 => value.to_le_bytes().to_vec(),
        _ => f64::from(value).to_le_bytes().to_vec(),
    };
    Kind::Constant(lane.repeat(ty.lane_count() as usize)).of(ty, [])
}
