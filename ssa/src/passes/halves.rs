//! Does two `f16` operations as one packed operation, where their results end up in one dword.

use smallvec::SmallVec;
use wavelift_isa::Feature;

use super::combine::Context;
use crate::{Builder, Format, Op, Ty, Value};

const MAX_DEPTH: u32 = 4;

impl Context<'_> {
    pub fn pair_halves(&mut self, b: &mut Builder, pack: Value) -> Option<Value> {
        let (low, high) = b.binary(Op::PackHalves, pack)?;
        let pays = b.target.has(Feature::PackedMath)
            && self.are_twins(b, low, high, MAX_DEPTH)
            && self.rank(b, pack).diverges;
        pays.then(|| self.paired(b, low, high, MAX_DEPTH))
    }

    /// Whether both are the same operation, on operands that come in pairs for nothing.
    fn are_twins(&self, b: &Builder, low: Value, high: Value, depth: u32) -> bool {
        use Op::*;
        let (x, y) = (&b.func[low], &b.func[high]);
        let is_pair = |(&low, &high): (&Value, &Value)| {
            low == high
                || b.constant(low).is_some() && b.constant(high).is_some()
                || b.shifted(Ushr, high) == Some((low, 16))
                || depth > 0 && self.are_twins(b, low, high, depth - 1)
        };
        matches!(x.op, Fadd | Fsub | Fmul | Fma | Fneg | Fminnum | Fmaxnum | Fcanonicalize)
            && (x.op, x.imm, y.imm) == (y.op, Format::F16 as u64, Format::F16 as u64)
            && self.may_absorb(b, low)
            && self.may_absorb(b, high)
            && b.func.args(low).iter().zip(b.func.args(high)).all(is_pair)
    }

    fn paired(&self, b: &mut Builder, low: Value, high: Value, depth: u32) -> Value {
        if !self.are_twins(b, low, high, depth) {
            return b.pack_halves(low, high);
        }
        let (x, y) = (b.func[low], b.func[high]);
        let indices = 0..b.func.args(low).len();
        let args: SmallVec<[Value; 3]> = indices
            .map(|index| self.paired(b, x.arg(index), y.arg(index), depth.saturating_sub(1)))
            .collect();
        b.emit(x.op, Ty::B32, &args, Format::F16x2 as u64)
    }
}
