//! Rules for values of several dwords.

use smallvec::SmallVec;

use crate::{Builder, Op, Ty, Value};

impl Builder<'_> {
    pub(crate) fn fold_pack(&mut self, ty: Ty, parts: &[Value]) -> Option<Value> {
        let first = &self.func[parts[0]];
        match first.op {
            _ if parts.len() == 1 => Some(parts[0]),
            Op::Const if ty == Ty::B64 => {
                let bits = first.imm | self.constant(parts[1])? << 32;
                Some(self.const64(bits))
            }
            Op::Undef if parts.iter().all(|&part| self.func[part].op == Op::Undef) => {
                Some(self.undef(ty))
            }
            Op::Extract => {
                let (whole, start) = (first.arg(0), first.imm as u8);
                let mut next = start;
                for &part in parts {
                    let node = &self.func[part];
                    if node.op != Op::Extract || node.arg(0) != whole || node.imm != next.into() {
                        return None;
                    }
                    next += node.ty.dwords();
                }
                Some(self.extract(whole, start, ty.dwords()))
            }
            _ => None,
        }
    }

    pub(super) fn fold_extract(&mut self, ty: Ty, whole: Value, first: u8) -> Option<Value> {
        let node = &self.func[whole];
        match node.op {
            _ if node.ty == ty => Some(whole),
            Op::Const => Some(self.const_of(ty, node.imm >> (32 * first))),
            Op::Undef => Some(self.undef(ty)),
            Op::Extract => Some(self.extract(node.arg(0), node.imm as u8 + first, ty.dwords())),
            Op::Pack => {
                let end = first + ty.dwords();
                let mut pieces = SmallVec::<[Value; 8]>::new();
                let (mut index, mut start) = (0, 0);
                while start < end {
                    let part = self.func.args(whole)[index];
                    let part_end = start + self.ty(part).dwords();
                    if part_end > first {
                        let from = first.max(start);
                        pieces.push(self.extract(part, from - start, part_end.min(end) - from));
                    }
                    (index, start) = (index + 1, part_end);
                }
                Some(self.pack(&pieces))
            }
            _ => None,
        }
    }

    /// The dword that a 64-bit value plainly extends with zeros.
    #[inline]
    pub(crate) fn zero_extended(&self, value: Value) -> Option<Value> {
        let (low, high) = (self.ty(value) == Ty::B64).then(|| self.binary(Op::Pack, value))??;
        (self.constant(high) == Some(0)).then_some(low)
    }

    /// Whether a 64-bit value is its low dword extended with the sign.
    pub(crate) fn fits_signed_dword(&self, value: Value) -> bool {
        if let Some(bits) = self.constant(value) {
            return i32::try_from(bits as i64).is_ok();
        }
        self.known_bits(value).fits(31)
            || self.binary(Op::Pack, value).is_some_and(|(low, high)| self.is_sign_of(high, low))
    }

    fn is_sign_of(&self, sign: Value, value: Value) -> bool {
        self.shifted(Op::Sshr, sign) == Some((value, 31))
    }

    /// Whether taking a 64-bit value apart leaves nothing of it to compute.
    pub(super) fn is_in_halves(&self, value: Value) -> bool {
        matches!(self.func[value].op, Op::Pack | Op::Const)
    }
}
