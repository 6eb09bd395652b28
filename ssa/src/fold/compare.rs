//! Rules for comparisons, booleans and choices.

use std::cmp::Ordering;

use super::evaluate::holds;
use crate::{Builder, IntCond, Op, Ty, Value};

impl Builder<'_> {
    pub(super) fn fold_logic(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        match (op, self.constant(b)) {
            (Op::And, Some(0)) | (Op::Or, Some(1)) => Some(b),
            (Op::Xor, Some(1)) => Some(self.not(a)),
            (_, Some(_)) => Some(a),
            (Op::Xor, None) if a == b => Some(self.const_bool(false)),
            _ if a == b => Some(a),
            _ if self.unary(Op::Not, a) == Some(b) || self.unary(Op::Not, b) == Some(a) => {
                Some(self.const_bool(op != Op::And))
            }
            _ => None,
        }
    }

    pub(super) fn fold_not(&mut self, a: Value) -> Option<Value> {
        let node = self.func[a];
        let inverse = match node.op {
            Op::Not => return Some(node.arg(0)),
            Op::Icmp => IntCond::from_bits(node.imm).inverse() as u64,
            Op::Fcmp => node.imm ^ 15 << 8,
            Op::Select if node.ty == Ty::B32 => {
                let zero = self.const32(0);
                return self.fold_choice(Op::Not, Ty::B32, a, zero, 0);
            }
            _ => return None,
        };
        Some(self.emit(node.op, Ty::BOOL, &[node.arg(0), node.arg(1)], inverse))
    }

    pub(super) fn fold_icmp(&mut self, condition: IntCond, a: Value, b: Value) -> Option<Value> {
        if let Some(outcome) = self.decide_by_ranges(condition, a, b) {
            return Some(self.const_bool(outcome));
        }
        if let Some(choice) = self.fold_choice(Op::Icmp, Ty::BOOL, a, b, condition as u64) {
            return Some(choice);
        }
        if let IntCond::Eq | IntCond::Ne = condition
            && let Some(differ) = self.fold_flags(Op::Xor, a, b)
        {
            return Some(self.icmp_imm(condition, differ, 0));
        }
        let ty = self.ty(a);
        let both_fit = |bits| self.known_bits(a).fits(bits) && self.known_bits(b).fits(bits);
        if ty == Ty::B64 {
            let narrow = match both_fit(32) {
                true => Some(condition.unsigned()),
                false => {
                    (self.fits_signed_dword(a) && self.fits_signed_dword(b)).then_some(condition)
                }
            };
            if let Some(condition) = narrow {
                let (a, b) = (self.lo(a), self.lo(b));
                return Some(self.icmp(condition, a, b));
            }
        }
        match (condition, self.constant(b)?) {
            (IntCond::Ult, 1) | (IntCond::Ule, 0) => Some(self.icmp_imm(IntCond::Eq, a, 0)),
            (IntCond::Uge, 1) | (IntCond::Ugt, 0) => Some(self.icmp_imm(IntCond::Ne, a, 0)),
            (IntCond::Slt | IntCond::Sge, 0) if ty == Ty::B64 => {
                let high = self.hi(a);
                Some(self.icmp_imm(condition, high, 0))
            }
            _ => None,
        }
    }

    fn decide_by_ranges(&self, condition: IntCond, a: Value, b: Value) -> Option<bool> {
        if a == b {
            return Some(holds(condition, Ordering::Equal));
        }
        let (known_a, known_b) = (self.known_bits(a), self.known_bits(b));
        let sign = self.ty(a).bits() - 1;
        if condition.is_signed() && !(known_a.fits(sign) && known_b.fits(sign)) {
            let is_greater = known_a.fits(sign) && known_b.ones >> sign != 0;
            return is_greater.then(|| holds(condition, Ordering::Greater));
        }
        let may_be_equal = known_a.ones & known_b.zeros == 0
            && known_a.zeros & known_b.ones == 0
            && known_a.ones <= known_b.max
            && known_b.ones <= known_a.max;
        let orders = [
            (known_a.ones < known_b.max, Ordering::Less),
            (may_be_equal, Ordering::Equal),
            (known_a.max > known_b.ones, Ordering::Greater),
        ];
        let may_give =
            |outcome| orders.iter().any(|&(may, order)| may && holds(condition, order) == outcome);
        let may_hold = may_give(true);
        (may_hold != may_give(false)).then_some(may_hold)
    }

    pub(super) fn fold_select(
        &mut self,
        ty: Ty,
        condition: Value,
        a: Value,
        b: Value,
    ) -> Option<Value> {
        if let Some(holds) = self.constant(condition) {
            return Some(if holds != 0 { a } else { b });
        }
        if a == b || self.func[b].op == Op::Undef {
            return Some(a);
        }
        if self.func[a].op == Op::Undef {
            return Some(b);
        }
        if let Some(inverse) = self.unary(Op::Not, condition) {
            return Some(self.select(inverse, b, a));
        }
        let outcome = |value: Value, index| {
            let node = &self.func[value];
            if node.op == Op::Select && node.arg(0) == condition { node.arg(index) } else { value }
        };
        let (then, otherwise) = (outcome(a, 1), outcome(b, 2));
        if (then, otherwise) != (a, b) {
            return Some(self.select(condition, then, otherwise));
        }
        match ty {
            Ty::BOOL => self.fold_boolean_select(condition, a, b),
            Ty::B32 => self.fold_extremum(condition, a, b),
            _ => {
                let shares_half = self.is_in_halves(a)
                    && self.is_in_halves(b)
                    && (self.hi(a) == self.hi(b) || self.lo(a) == self.lo(b));
                shares_half.then(|| {
                    let halves = [0, 1].map(|index| {
                        let (a, b) = (self.extract(a, index, 1), self.extract(b, index, 1));
                        self.select(condition, a, b)
                    });
                    self.pack(&halves)
                })
            }
        }
    }

    fn fold_boolean_select(&mut self, condition: Value, a: Value, b: Value) -> Option<Value> {
        Some(match (self.constant(a), self.constant(b)) {
            (_, Some(0)) => self.and(condition, a),
            (Some(1), _) => self.or(condition, b),
            (Some(_), _) => {
                let inverse = self.not(condition);
                self.and(inverse, b)
            }
            (_, Some(_)) => {
                let inverse = self.not(condition);
                self.or(inverse, a)
            }
            _ if a == condition => self.or(a, b),
            _ if b == condition => self.and(a, b),
            _ => return None,
        })
    }

    /// A choice between the two things that its condition compares.
    fn fold_extremum(&mut self, condition: Value, a: Value, b: Value) -> Option<Value> {
        let compared = self.binary(Op::Icmp, condition)?;
        let test = IntCond::from_bits(self.func[condition].imm);
        let test = match compared {
            _ if compared == (a, b) => test,
            _ if compared == (b, a) => test.swapped(),
            _ => return None,
        };
        Some(match test {
            IntCond::Eq => b,
            IntCond::Ne => a,
            IntCond::Slt | IntCond::Sle => self.smin(a, b),
            IntCond::Sgt | IntCond::Sge => self.smax(a, b),
            IntCond::Ult | IntCond::Ule => self.umin(a, b),
            IntCond::Ugt | IntCond::Uge => self.umax(a, b),
        })
    }
}
