//! Expressions of every type.

use cranelift_codegen::ir::Opcode::{self, *};
use cranelift_codegen::ir::Type;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::*;

use super::{Binding, Generator};
use crate::program::{Expr, Kind};

const REDUCTIONS: [&str; 14] = [
    "gpu_wave_reduce_add",
    "gpu_wave_reduce_smin",
    "gpu_wave_reduce_smax",
    "gpu_wave_reduce_umin",
    "gpu_wave_reduce_umax",
    "gpu_wave_reduce_and",
    "gpu_wave_reduce_or",
    "gpu_wave_reduce_xor",
    "gpu_wave_scan_add",
    "gpu_wave_scan_smin",
    "gpu_wave_scan_umax",
    "gpu_wave_scan_and",
    "gpu_wave_scan_or",
    "gpu_wave_scan_xor",
];

impl Generator<'_> {
    /// An expression as deep as the program's style has them.
    pub fn expression(&mut self, ty: Type) -> Expr {
        let depth = self.random.between(1, self.style.depth);
        self.value(ty, depth)
    }

    pub fn value(&mut self, ty: Type, depth: u32) -> Expr {
        let Some(depth) = depth.checked_sub(1) else {
            return self.leaf(ty);
        };
        match self.random.below(100) {
            0..7 => self.condition(depth).select(self.operand(ty, depth), self.operand(ty, depth)),
            7..10 => self.reinterpreted(ty, depth),
            10..13 => {
                match self.type_where(ty, |other| other.is_vector() && other.lane_type() == ty) {
                    vector if vector != ty => self.lane(vector).of(ty, [self.value(vector, depth)]),
                    _ => self.value(ty, depth + 1),
                }
            }
            13..40 if ty.is_vector() => self.rearrangement(ty, depth),
            _ if ty.lane_type().is_float() => self.float_operation(ty, depth),
            13..28 if self.style.cooperative && ty != I128 => self.cross_lane(ty, depth),
            28..64 if ty.is_int() => self.scalar_operation(ty, depth),
            64..78 => self.integer_idiom(ty, depth),
            _ => self.integer_operation(ty, depth),
        }
    }

    /// A value that may be a constant.
    pub fn operand(&mut self, ty: Type, depth: u32) -> Expr {
        if self.random.percent(self.style.constants) {
            return self.constant(ty);
        }
        let depth = self.random.below(depth + 1);
        self.value(ty, depth)
    }

    /// A variable that `allowed` accepts, more often a recent one.
    pub fn binding(&mut self, allowed: impl Fn(&Binding) -> bool) -> Option<Binding> {
        let allowed = |binding: &Binding| allowed(binding) && (binding.uniform || !self.uniform);
        let all = &self.scope.bindings;
        let recent = &all[all.len().saturating_sub(self.random.pick(&[3, 8, 1000]))..];
        self.random.pick_where(recent, allowed).or_else(|| self.random.pick_where(all, allowed))
    }

    fn leaf(&mut self, ty: Type) -> Expr {
        if ty == I32 && self.style.individual && self.random.percent(15) {
            let uniform = [
                "amdgcn_workgroup_id_x",
                "amdgcn_workgroup_id_z",
                "gpu_workgroup_size_x",
                "gpu_num_workgroups_x",
                "gpu_wave_id",
            ];
            let divergent = [
                "amdgcn_workitem_id_x",
                "amdgcn_workitem_id_x",
                "amdgcn_workitem_id_y",
                "gpu_lane_id",
                "gpu_global_id_x",
            ];
            return Kind::Intrinsic(self.random.pick(if self.uniform {
                &uniform
            } else {
                &divergent
            }))
            .of(ty, []);
        }
        let wants_load = self.random.percent(4 + self.style.memory / 2);
        let load = if wants_load { self.load(ty) } else { None };
        load.or_else(|| self.binding(|binding| binding.ty == ty).map(Binding::read))
            .or_else(|| self.converted(ty))
            .unwrap_or_else(|| self.constant(ty))
    }

    /// Any integer variable, made into the type.
    fn converted(&mut self, ty: Type) -> Option<Expr> {
        let (integer, lane) = (self.binding(|binding| binding.ty.is_int())?.read(), ty.lane_type());
        let scalar = if lane.is_int() {
            integer.resize(lane, self.random.percent(50))
        } else {
            integer.resize(I16, true).convert(FcvtFromSint, lane)
        };
        Some(if ty.is_vector() { scalar.convert(Splat, ty) } else { scalar })
    }

    /// An `i8` that is 0 or 1.
    pub fn boolean(&mut self, depth: u32) -> Expr {
        let choice = self.random.below(100);
        if choice < 22
            && let Some(binding) = self.binding(|binding| binding.boolean)
        {
            return binding.read();
        }
        let (ty, integer) = (self.any_type(), self.integer_type());
        match (choice, depth.checked_sub(1)) {
            (22..36, Some(depth)) => self
                .boolean(depth)
                .binary(self.random.pick(&[Band, Bor, Bxor]), self.boolean(depth)),
            (36..39, Some(depth)) => {
                self.boolean(depth).select(self.boolean(depth), self.boolean(0))
            }
            (39..42, _) => self.boolean(depth).with(Bxor, 1),
            (42..45, _) => {
                self.boolean(depth).icmp_with(self.random.pick(IntCC::all()), self.random.below(2))
            }
            (45..46, _) => Expr::constant(I8, self.random.below(2)),
            (46..64, _) => {
                let bit = 1u32 << self.random.pick(&[0, 0, 1, 2, 3, 7]);
                let test = self.random.pick(&[IntCC::Equal, IntCC::NotEqual]);
                self.value(integer, depth).with(Band, bit).icmp_with(test, 0)
            }
            (64..68, _) => {
                let ty = self.word_type();
                let opcode = self.overflow_opcode(ty);
                Kind::Plain(opcode, 1).of(I8, [self.value(ty, depth), self.operand(ty, depth)])
            }
            (68..76, _) if self.style.cooperative => {
                let name = self.random.pick(&["gpu_wave_any", "gpu_wave_all"]);
                Kind::Intrinsic(name).of(I8, [self.divergently(|this| this.boolean(depth))])
            }
            _ if ty.is_vector() => {
                self.comparison(ty, depth).convert(self.random.pick(&[VanyTrue, VallTrue]), I8)
            }
            _ => self.comparison(ty, depth),
        }
    }

    /// An integer to test against zero.
    pub fn condition(&mut self, depth: u32) -> Expr {
        if self.random.percent(88) {
            return self.boolean(depth);
        }
        let ty = self.integer_type();
        let value = self.value(ty, depth);
        if self.random.percent(60) { value.with(Band, self.integer(ty.bits())) } else { value }
    }

    pub fn comparison(&mut self, ty: Type, depth: u32) -> Expr {
        let (left, right) = self.pair(ty, depth);
        self.compare(left, right)
    }

    pub fn compare(&mut self, left: Expr, right: Expr) -> Expr {
        if left.ty.lane_type().is_float() {
            left.fcmp(self.random.pick(FloatCC::all()), right)
        } else {
            left.icmp(self.random.pick(IntCC::all()), right)
        }
    }

    /// Two operands, of which at most one is a constant.
    fn pair(&mut self, ty: Type, depth: u32) -> (Expr, Expr) {
        let (first, second) = (self.value(ty, depth), self.operand(ty, depth));
        if self.random.percent(25) { (second, first) } else { (first, second) }
    }

    fn binary(&mut self, opcodes: &[Opcode], ty: Type, depth: u32) -> Expr {
        let (left, right) = self.pair(ty, depth);
        left.binary(self.random.pick(opcodes), right)
    }

    fn overflow_opcode(&mut self, ty: Type) -> Opcode {
        let all =
            [UaddOverflow, SaddOverflow, UsubOverflow, SsubOverflow, UmulOverflow, SmulOverflow];
        self.random.pick(&all[..if ty == I128 { 4 } else { 6 }])
    }

    /// Draws something that may read divergent values even within a uniform expression.
    fn divergently(&mut self, draw: impl FnOnce(&mut Self) -> Expr) -> Expr {
        let uniform = std::mem::replace(&mut self.uniform, false);
        let value = draw(self);
        self.uniform = uniform;
        value
    }

    fn cross_lane(&mut self, ty: Type, depth: u32) -> Expr {
        if self.random.percent(50) {
            let condition = self.divergently(|this| this.boolean(depth));
            return Kind::Intrinsic("gpu_wave_ballot").of(I64, [condition]).resize(ty, false);
        }
        let name = if ty == I32 && self.random.percent(50) {
            "amdgcn_readfirstlane"
        } else {
            self.random.pick(&REDUCTIONS)
        };
        Kind::Intrinsic(name).of(ty, [self.divergently(|this| this.operand(ty, depth))])
    }

    fn reinterpreted(&mut self, ty: Type, depth: u32) -> Expr {
        let fallback =
            if ty.is_vector() { ty.as_int() } else { Type::int(ty.bits() as u16).unwrap_or(ty) };
        let source = self.type_where(fallback, |other| other != ty && other.bits() == ty.bits());
        self.value(source, depth).bitcast(ty)
    }

    /// What integers and their vectors have in common.
    fn integer_operation(&mut self, ty: Type, depth: u32) -> Expr {
        match self.random.below(20) {
            0..7 => self.binary(&[Iadd, Iadd, Isub, Imul], ty, depth),
            7..10 => self.binary(&[Band, Bor, Bxor], ty, depth),
            10..12 => self.binary(&[Smin, Smax, Umin, Umax], ty, depth),
            12 if ty != I128 => self.binary(&[Umulhi, Smulhi], ty, depth),
            13 => self.value(ty, depth).unary(self.random.pick(&[Ineg, Iabs, Bnot, Bnot, Popcnt])),
            14 => Expr::plain(Bitselect, ty, [(); 3].map(|()| self.operand(ty, depth))),
            15..18 => {
                let amount = self.shift_amount(ty);
                self.value(ty, depth).with(self.shift_opcode(), amount)
            }
            _ => {
                let amount = self.word_type();
                self.operand(ty, depth).binary(self.shift_opcode(), self.value(amount, depth))
            }
        }
    }

    pub fn shift_opcode(&mut self) -> Opcode {
        self.random.weighted(&[(5, Ishl), (5, Ushr), (4, Sshr), (1, Rotl), (1, Rotr)])
    }

    pub fn shift_amount(&mut self, ty: Type) -> u32 {
        let (bits, any) = (ty.lane_bits(), self.random.below(ty.lane_bits() + 2));
        self.random.pick(&[1, 2, 8, 16, 24, bits / 2, bits - 1, any, any, any, any])
    }

    fn scalar_operation(&mut self, ty: Type, depth: u32) -> Expr {
        let (integer, float) = (self.integer_type(), self.type_where(INVALID, |ty| ty.is_float()));
        match self.random.below(24) {
            0..6 if integer != ty => self.value(integer, depth).resize(ty, self.random.percent(50)),
            6..8 => self.boolean(depth).resize(ty, self.random.percent(20)),
            8 => self.condition(depth).convert(Bmask, ty),
            9..11 => {
                let all = [Clz, Ctz, Cls, Bitrev, Bswap];
                self.value(ty, depth).unary(self.random.pick(&all[..if ty == I8 { 4 } else { 5 }]))
            }
            11..13 if ty != I128 || self.random.percent(15) => self.division(ty, depth),
            13 => {
                Expr::plain(self.overflow_opcode(ty), ty, <[Expr; 2]>::from(self.pair(ty, depth)))
            }
            14..18 if float != INVALID => {
                let opcodes = if self.random.percent(self.style.traps * 3) {
                    [FcvtToSint, FcvtToUint]
                } else {
                    [FcvtToSintSat, FcvtToUintSat]
                };
                self.value(float, depth).convert(self.random.pick(&opcodes), ty)
            }
            18 if ty == I128 => {
                Expr::plain(Iconcat, ty, [self.operand(I64, depth), self.operand(I64, depth)])
            }
            18 if ty == I64 && integer == I128 => {
                Kind::Plain(Isplit, self.random.below(2) as usize).of(ty, [self.value(I128, depth)])
            }
            19 if ty != I128 => match self
                .type_where(ty, |other| other.is_vector() && other.lane_count() <= ty.bits())
            {
                vector if vector != ty => {
                    self.value(vector, depth).bitcast(vector.as_int()).convert(VhighBits, ty)
                }
                _ => self.integer_operation(ty, depth),
            },
            20..22 => self.scalar_idiom(ty, depth),
            _ => self.integer_operation(ty, depth),
        }
    }

    fn division(&mut self, ty: Type, depth: u32) -> Expr {
        let [dividend, divisor] = [(); 2].map(|()| {
            let value = self.value(ty, depth);
            if self.random.percent(40) { self.narrowed(value) } else { value }
        });
        let divisor = match self.random.below(100) {
            choice if choice < self.style.traps * 4 => divisor,
            0..60 => {
                let constant = self.integer(ty.bits());
                Expr::constant(ty, if constant << (128 - ty.bits()) == 0 { 7 } else { constant })
            }
            60..80 => divisor.with(Bor, 1),
            _ => divisor.with(Umax, 1),
        };
        dividend.binary(self.random.pick(&[Udiv, Urem, Sdiv, Srem]), divisor)
    }

    fn float_operation(&mut self, ty: Type, depth: u32) -> Expr {
        match self.random.below(32) {
            0..9 => self.binary(&[Fadd, Fsub, Fmul], ty, depth),
            9..12 => Expr::plain(
                Fma,
                ty,
                [self.value(ty, depth), self.operand(ty, depth), self.operand(ty, depth)],
            ),
            12..15 => self.binary(&[Fmin, Fmax, Fmin, Fmax, Fcopysign], ty, depth),
            15..18 => {
                let depth = depth + self.random.below(2);
                self.value(ty, depth).unary(self.random.pick(&[Fneg, Fneg, Fabs]))
            }
            18 => self.binary(&[Fdiv], ty, depth),
            19..21 => {
                self.value(ty, depth).unary(self.random.pick(&[Sqrt, Ceil, Floor, Trunc, Nearest]))
            }
            21 => self.binary(&[Band, Bor, Bxor], ty, depth),
            22..25 => {
                let source = if ty.is_vector() { ty.as_int() } else { self.integer_type() };
                let value = self.value(source, depth);
                let value = if self.random.percent(40) { self.narrowed(value) } else { value };
                value.convert(self.random.pick(&[FcvtFromSint, FcvtFromUint]), ty)
            }
            25..28 if ty.is_float() => {
                match self.type_where(ty, |other| other.is_float() && other != ty) {
                    source if source == ty => self.float_idiom(ty, depth),
                    source => self
                        .value(source, depth)
                        .convert(if source.bits() < ty.bits() { Fpromote } else { Fdemote }, ty),
                }
            }
            _ => self.float_idiom(ty, depth),
        }
    }

    fn lane(&mut self, vector: Type) -> Kind {
        Kind::Lane(self.random.below(vector.lane_count()) as u8)
    }

    /// What only vectors have.
    fn rearrangement(&mut self, ty: Type, depth: u32) -> Expr {
        let (lane, is_integer) = (ty.lane_type(), ty.lane_type().is_int());
        let float =
            self.type_where(ty, |other| other.lane_type().is_float() && other.as_int() == ty);
        match (self.random.below(16), ty.split_lanes(), ty.merge_lanes()) {
            (0..2, ..) => self.operand(lane, depth).convert(Splat, ty),
            (2, ..) => self.value(lane, depth).convert(ScalarToVector, ty),
            (3..5, ..) => {
                let mask = self.comparison(ty, depth).bitcast(ty);
                Expr::plain(Bitselect, ty, [mask, self.operand(ty, depth), self.operand(ty, depth)])
            }
            (5, ..) => self.comparison(float, depth).bitcast(ty),
            (6, ..) if ty.bits() == 128 => {
                let unit = self.random.pick(&[1, 2, 4]);
                let starts = [(); 16].map(|()| self.random.below(32) / unit * unit);
                let mask = std::array::from_fn(|index| {
                    (starts[index / unit as usize] + index as u32 % unit) as u8
                });
                let operands = [(); 2].map(|()| self.value(ty, depth).bitcast(I8X16));
                Kind::Shuffle(mask).of(I8X16, operands).bitcast(ty)
            }
            (7, ..) if ty == I8X16 => {
                self.value(ty, depth).binary(Swizzle, self.operand(ty, depth).with(Band, 0x1f))
            }
            (7..10, ..) if is_integer => {
                self.binary(&[UaddSat, SaddSat, UsubSat, SsubSat, AvgRound], ty, depth)
            }
            (10, ..) if is_integer && lane != I64 => self.binary(&[IaddPairwise], ty, depth),
            (11, Some(narrow), _) if is_integer && ty.bits() <= 128 => self
                .value(narrow, depth)
                .convert(self.random.pick(&[SwidenLow, SwidenHigh, UwidenLow, UwidenHigh]), ty),
            (12, _, Some(wide))
                if is_integer && wide.is_vector() && lane != I64 && ty.bits() <= 128 =>
            {
                Expr::plain(
                    self.random.pick(&[Snarrow, Unarrow, Uunarrow]),
                    ty,
                    <[Expr; 2]>::from(self.pair(wide, depth)),
                )
            }
            (13, ..) if float != ty => self
                .value(float, depth)
                .convert(self.random.pick(&[FcvtToSintSat, FcvtToUintSat]), ty),
            _ => self.lane(ty).of(ty, [self.value(ty, depth), self.operand(lane, depth)]),
        }
    }
}
