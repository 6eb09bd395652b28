//! One short method for each operation. [`Op`] says what each means.

use wavelift_isa as isa;
use wavelift_mir::Symbol;

use crate::{
    Access, AtomicOp, Builder, Effect, FloatCond, Format, IntCond, MachineOp, Op, Order, Scope,
    Space, Ty, Value, Variation,
};

/// Defines methods whose arguments are all values and whose result has the first one's type.
macro_rules! integer_ops {
    ($($name:ident($first:ident $(, $rest:ident)*) = $op:ident;)*) => {$(
        #[doc = concat!("[`Op::", stringify!($op), "`].")]
        pub fn $name(&mut self, $first: Value $(, $rest: Value)*) -> Value {
            self.emit(Op::$op, self.ty($first), &[$first $(, $rest)*], 0)
        }
    )*};
}

/// Defines methods that take a format, and give a result in that format.
macro_rules! float_ops {
    ($($name:ident($($arg:ident),*) = $op:ident;)*) => {$(
        #[doc = concat!("[`Op::", stringify!($op), "`].")]
        pub fn $name(&mut self, format: Format $(, $arg: Value)*) -> Value {
            self.emit(Op::$op, format.ty(), &[$($arg),*], format as u64)
        }
    )*};
}

/// Defines methods whose second argument is a constant of the first one's type.
macro_rules! immediate_ops {
    ($($name:ident = $general:ident;)*) => {$(
        #[doc = concat!("[`Self::", stringify!($general), "`] with a constant.")]
        pub fn $name(&mut self, a: Value, bits: u64) -> Value {
            let b = self.const_of(self.ty(a), bits);
            self.$general(a, b)
        }
    )*};
}

/// Defines shifts by a constant.
macro_rules! immediate_shifts {
    ($($name:ident = $general:ident;)*) => {$(
        #[doc = concat!("[`Self::", stringify!($general), "`] by a constant.")]
        pub fn $name(&mut self, a: Value, count: u32) -> Value {
            let count = self.const32(count);
            self.$general(a, count)
        }
    )*};
}

impl Builder<'_> {
    integer_ops! {
        iadd(a, b) = Iadd;
        isub(a, b) = Isub;
        umulhi(a, b) = Umulhi;
        smulhi(a, b) = Smulhi;
        udiv(a, b) = Udiv;
        sdiv(a, b) = Sdiv;
        urem(a, b) = Urem;
        srem(a, b) = Srem;
        shl(a, count) = Shl;
        ushr(a, count) = Ushr;
        sshr(a, count) = Sshr;
        funnel_shr(high, low, count) = FunnelShr;
        umin(a, b) = Umin;
        umax(a, b) = Umax;
        smin(a, b) = Smin;
        smax(a, b) = Smax;
        clz(a) = Clz;
        ctz(a) = Ctz;
        popcnt(a) = Popcnt;
        bitrev(a) = Bitrev;
        bswap(a) = Bswap;
        pack_halves(low, high) = PackHalves;
        read_first_lane(a) = ReadFirstLane;
        read_lane(a, lane) = ReadLane;
        per_lane(a) = PerLane;
    }

    float_ops! {
        fadd(a, b) = Fadd;
        fsub(a, b) = Fsub;
        fmul(a, b) = Fmul;
        fma(a, b, c) = Fma;
        fneg(a) = Fneg;
        fabs(a) = Fabs;
        fminnum(a, b) = Fminnum;
        fmaxnum(a, b) = Fmaxnum;
        fcanonicalize(a) = Fcanonicalize;
        floor(a) = Floor;
        ceil(a) = Ceil;
        trunc(a) = Trunc;
        nearest(a) = Nearest;
        sint_to_float(a) = SintToFloat;
        uint_to_float(a) = UintToFloat;
    }

    immediate_ops! {
        iadd_imm = iadd;
        imul_imm = imul;
        and_imm = and;
        or_imm = or;
        xor_imm = xor;
    }

    immediate_shifts! {
        shl_imm = shl;
        ushr_imm = ushr;
        sshr_imm = sshr;
    }

    /// A constant dword.
    pub fn const32(&mut self, bits: u32) -> Value {
        self.const_of(Ty::B32, bits.into())
    }

    /// A constant pair of dwords.
    pub fn const64(&mut self, bits: u64) -> Value {
        self.const_of(Ty::B64, bits)
    }

    /// A constant boolean.
    pub fn const_bool(&mut self, holds: bool) -> Value {
        self.const_of(Ty::BOOL, holds.into())
    }

    /// The number of `format` nearest to `number`, in each of the format's lanes.
    pub fn const_float(&mut self, format: Format, number: f64) -> Value {
        self.const_of(format.ty(), format.encode(number))
    }

    /// The parts side by side, lowest first.
    pub fn pack(&mut self, parts: &[Value]) -> Value {
        if let [whole] = parts {
            return *whole;
        }
        let dwords = parts.iter().map(|&part| self.ty(part).dwords()).sum();
        self.emit(Op::Pack, Ty::of_dwords(dwords), parts, 0)
    }

    /// `dwords` dwords of `a`, from its `first`.
    pub fn extract(&mut self, a: Value, first: u8, dwords: u8) -> Value {
        if dwords == self.ty(a).dwords() {
            return a;
        }
        self.emit(Op::Extract, Ty::of_dwords(dwords), &[a], first.into())
    }

    /// The first dword of `a`.
    pub fn lo(&mut self, a: Value) -> Value {
        self.extract(a, 0, 1)
    }

    /// The second dword of `a`.
    pub fn hi(&mut self, a: Value) -> Value {
        self.extract(a, 1, 1)
    }

    /// A dword extended to two with zeros.
    pub fn zext64(&mut self, a: Value) -> Value {
        let zero = self.const32(0);
        self.pack(&[a, zero])
    }

    /// A dword extended to two with its sign.
    pub fn sext64(&mut self, a: Value) -> Value {
        let sign = self.sshr_imm(a, 31);
        self.pack(&[a, sign])
    }

    /// `-a`, of 32 or 64 bits.
    pub fn ineg(&mut self, a: Value) -> Value {
        let zero = self.const_of(self.ty(a), 0);
        self.isub(zero, a)
    }

    /// The low half of `a * b`, of 32 or 64 bits.
    pub fn imul(&mut self, a: Value, b: Value) -> Value {
        if self.ty(a) == Ty::B32 {
            return self.emit(Op::Imul, Ty::B32, &[a, b], 0);
        }
        if let Some(product) = self.multiply_narrow_factors(a, b) {
            return product;
        }
        let (a_lo, a_hi, b_lo, b_hi) = (self.lo(a), self.hi(a), self.lo(b), self.hi(b));
        let low = self.umul_wide(a_lo, b_lo);
        let (left, right) = (self.imul(a_lo, b_hi), self.imul(a_hi, b_lo));
        let cross = self.iadd(left, right);
        let (lo, carried) = (self.lo(low), self.hi(low));
        let hi = self.iadd(carried, cross);
        self.pack(&[lo, hi])
    }

    /// [`Op::UmulWide`].
    pub fn umul_wide(&mut self, a: Value, b: Value) -> Value {
        self.emit(Op::UmulWide, Ty::B64, &[a, b], 0)
    }

    /// [`Op::SmulWide`].
    pub fn smul_wide(&mut self, a: Value, b: Value) -> Value {
        self.emit(Op::SmulWide, Ty::B64, &[a, b], 0)
    }

    /// `a & b`, of booleans or any number of dwords.
    pub fn and(&mut self, a: Value, b: Value) -> Value {
        self.bitwise(Op::And, a, b)
    }

    /// `a | b`, of booleans or any number of dwords.
    pub fn or(&mut self, a: Value, b: Value) -> Value {
        self.bitwise(Op::Or, a, b)
    }

    /// `a ^ b`, of booleans or any number of dwords.
    pub fn xor(&mut self, a: Value, b: Value) -> Value {
        self.bitwise(Op::Xor, a, b)
    }

    /// `!a`, of a boolean or any number of dwords.
    pub fn not(&mut self, a: Value) -> Value {
        let ty = self.ty(a);
        if ty.dwords() <= 1 {
            return self.emit(Op::Not, ty, &[a], 0);
        }
        self.by_dwords(a, a, |builder, a, _| builder.not(a))
    }

    fn bitwise(&mut self, op: Op, a: Value, b: Value) -> Value {
        let ty = self.ty(a);
        if ty.dwords() <= 1 {
            return self.emit(op, ty, &[a, b], 0);
        }
        self.by_dwords(a, b, |builder, a, b| builder.emit(op, Ty::B32, &[a, b], 0))
    }

    fn by_dwords(
        &mut self,
        a: Value,
        b: Value,
        combine: impl Fn(&mut Self, Value, Value) -> Value,
    ) -> Value {
        let dwords = self.ty(a).dwords();
        let mut parts = [a; Ty::MAX_DWORDS];
        for index in 0..dwords {
            let (a, b) = (self.extract(a, index, 1), self.extract(b, index, 1));
            parts[usize::from(index)] = combine(self, a, b);
        }
        self.pack(&parts[..dwords.into()])
    }

    /// `a` where `condition` holds and `b` elsewhere, of booleans or any number of dwords.
    pub fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        let ty = self.ty(a);
        if ty.dwords() <= 2 {
            return self.emit(Op::Select, ty, &[condition, a, b], 0);
        }
        self.by_dwords(a, b, |builder, a, b| {
            builder.emit(Op::Select, Ty::B32, &[condition, a, b], 0)
        })
    }

    /// A dword that is 1 where `condition` holds and 0 elsewhere.
    pub fn bool_to_int(&mut self, condition: Value) -> Value {
        let (one, zero) = (self.const32(1), self.const32(0));
        self.select(condition, one, zero)
    }

    /// `width` bits of a dword from `offset`, extended with zeros. The width is 1 to 32.
    pub fn ubfe(&mut self, a: Value, offset: u32, width: u32) -> Value {
        if width == 32 {
            return a;
        }
        self.emit(Op::Ubfe, Ty::B32, &[a], (offset | width << 8).into())
    }

    /// `width` bits of a dword from `offset`, extended with their sign. The width is 1 to 32.
    pub fn sbfe(&mut self, a: Value, offset: u32, width: u32) -> Value {
        if width == 32 {
            return a;
        }
        self.emit(Op::Sbfe, Ty::B32, &[a], (offset | width << 8).into())
    }

    /// [`Op::Icmp`].
    pub fn icmp(&mut self, condition: IntCond, a: Value, b: Value) -> Value {
        self.emit(Op::Icmp, Ty::BOOL, &[a, b], condition as u64)
    }

    /// [`Self::icmp`] with a constant.
    pub fn icmp_imm(&mut self, condition: IntCond, a: Value, bits: u64) -> Value {
        let b = self.const_of(self.ty(a), bits);
        self.icmp(condition, a, b)
    }

    /// [`Op::Fcmp`].
    pub fn fcmp(&mut self, format: Format, condition: FloatCond, a: Value, b: Value) -> Value {
        self.emit(Op::Fcmp, Ty::BOOL, &[a, b], format as u64 | u64::from(condition.0) << 8)
    }

    /// [`Op::FloatToSint`].
    pub fn float_to_sint(&mut self, from: Format, a: Value) -> Value {
        self.emit(Op::FloatToSint, Ty::B32, &[a], from as u64)
    }

    /// [`Op::FloatToUint`].
    pub fn float_to_uint(&mut self, from: Format, a: Value) -> Value {
        self.emit(Op::FloatToUint, Ty::B32, &[a], from as u64)
    }

    /// [`Op::FloatConvert`].
    pub fn float_convert(&mut self, to: Format, from: Format, a: Value) -> Value {
        self.emit(Op::FloatConvert, to.ty(), &[a], to as u64 | (from as u64) << 8)
    }

    /// [`Op::Ballot`], giving `mask`: the type of the target's lane masks.
    pub fn ballot(&mut self, mask: Ty, condition: Value) -> Value {
        self.emit(Op::Ballot, mask, &[condition], 0)
    }

    /// [`Op::InverseBallot`].
    pub fn inverse_ballot(&mut self, mask: Value) -> Value {
        self.emit(Op::InverseBallot, Ty::BOOL, &[mask], 0)
    }

    /// One hardware instruction, whose first result has type `ty`.
    pub fn machine(&mut self, op: MachineOp, ty: Ty, args: &[Value]) -> Value {
        let index = self.func.intern_machine_op(op);
        self.emit(Op::Machine, ty, args, index)
    }

    /// A pure hardware instruction without modifiers, such as `v_rcp_f32`.
    pub fn machine_alu(&mut self, op: isa::Op, ty: Ty, args: &[Value]) -> Value {
        let op = MachineOp {
            op,
            form: isa::Form::default(),
            mods: isa::Mods::plain(op),
            effect: Effect::Pure,
            variation: Variation::AsArguments,
        };
        self.machine(op, ty, args)
    }

    /// [`Op::Result`]. Call it in the block of `of`.
    pub fn result(&mut self, of: Value, index: u8, ty: Ty) -> Value {
        self.emit(Op::Result, ty, &[of], index.into())
    }

    /// Loads `access.bytes`, into at least one dword.
    pub fn load(&mut self, access: Access, address: Value) -> Value {
        self.emit(Op::Load, access.ty(), &[address], access.to_bits())
    }

    /// Stores the low `access.bytes` of `value`.
    pub fn store(&mut self, access: Access, address: Value, value: Value) {
        self.emit(Op::Store, Ty::VOID, &[address, value], access.to_bits());
    }

    /// [`Op::Atomic`].
    pub fn atomic(&mut self, op: AtomicOp, access: Access, address: Value, value: Value) -> Value {
        self.emit(Op::Atomic(op), access.ty(), &[address, value], access.to_bits())
    }

    /// [`Op::AtomicCas`].
    pub fn atomic_cas(
        &mut self,
        access: Access,
        address: Value,
        expected: Value,
        new: Value,
    ) -> Value {
        self.emit(Op::AtomicCas, access.ty(), &[address, expected, new], access.to_bits())
    }

    /// [`Op::Fence`].
    pub fn fence(&mut self, order: Order, scope: Scope) {
        let access = Access { order, scope, ..Access::new(Space::Flat, 0, 0) };
        self.emit(Op::Fence, Ty::VOID, &[], access.to_bits());
    }

    /// [`Op::Barrier`].
    pub fn barrier(&mut self) {
        self.emit(Op::Barrier, Ty::VOID, &[], 0);
    }

    /// [`Op::TrapIf`].
    pub fn trap_if(&mut self, condition: Value, code: u64) {
        if self.constant(condition) != Some(0) {
            self.emit(Op::TrapIf, Ty::VOID, &[condition], code);
        }
    }

    /// The private address of `func.slots[slot]`.
    pub fn stack_address(&mut self, slot: usize) -> Value {
        self.emit(Op::StackAddress, Ty::B32, &[], slot as u64)
    }

    /// [`Op::Alloca`].
    pub fn alloca(&mut self, bytes: Value) -> Value {
        self.emit(Op::Alloca, Ty::B32, &[bytes], 0)
    }

    /// [`Op::SymbolAddress`].
    pub fn symbol_address(&mut self, symbol: Symbol) -> Value {
        self.emit(Op::SymbolAddress, Ty::B64, &[], symbol.as_u32().into())
    }

    /// Calls `func.callees[callee]`. [`Self::result`] gives each dword that comes back.
    pub fn call(&mut self, callee: usize, dwords: &[Value]) -> Value {
        self.emit(Op::Call, Ty::VOID, dwords, callee as u64)
    }
}
