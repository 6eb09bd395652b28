//! Turns shifts and masks that only move whole bytes into one `v_perm_b32`.

use wavelift_isa as isa;

use super::combine::Context;
use crate::{Builder, Op, Ty, Value};

const MAX_DEPTH: u32 = 4;
/// The selector of `v_perm_b32` for a zero byte.
const ZERO: u32 = 0x0c;

/// Where each byte comes from, lowest first: a value and its byte, or none for zero.
type Bytes = [Option<(Value, u32)>; 4];

impl Context<'_> {
    pub fn permute_bytes(&mut self, b: &mut Builder, value: Value) -> Option<Value> {
        let node = &b.func[value];
        let is_simple = |arg| {
            matches!(
                b.func[arg].op,
                Op::Shl | Op::Ushr | Op::Ubfe | Op::And | Op::Or | Op::FunnelShr | Op::Machine
            )
        };
        if node.ty != Ty::B32 || !(is_simple(node.arg(0)) && is_simple(node.arg(1))) {
            return None;
        }
        // Looking deep may find more than two sources, where looking at the operands finds two.
        [MAX_DEPTH, 1].into_iter().find_map(|depth| self.permute_within(b, value, depth))
    }

    fn permute_within(&mut self, b: &mut Builder, value: Value, depth: u32) -> Option<Value> {
        let mut absorbed = 0;
        let bytes = self.moved_bytes(b, value, depth, &mut absorbed)?;
        let mut sources = bytes.iter().flatten().map(|byte| byte.0);
        let low = sources.next()?;
        let high = sources.clone().find(|&source| source != low).unwrap_or(low);
        if absorbed < 2 || sources.any(|source| source != low && source != high) {
            return None;
        }
        let code = |byte: Option<(Value, u32)>| {
            byte.map_or(ZERO, |(source, index)| index + if source == low { 0 } else { 4 })
        };
        match bytes.iter().rev().fold(0, |selector, &byte| selector << 8 | code(byte)) {
            0x0302_0100 => Some(low),
            0x0001_0203 => Some(b.bswap(low)),
            selector => (b.target.supports(isa::Op::v_perm_b32) && self.rank(b, value).diverges)
                .then(|| {
                    let selector = b.const32(selector);
                    b.machine_alu(isa::Op::v_perm_b32, Ty::B32, &[high, low, selector])
                }),
        }
    }

    /// Counts in `absorbed` the nodes looked through that nothing else uses.
    fn bytes_of(&self, b: &Builder, value: Value, depth: u32, absorbed: &mut u32) -> Bytes {
        let mut within = 0;
        match (depth > 0).then(|| self.moved_bytes(b, value, depth - 1, &mut within)).flatten() {
            Some(bytes) => {
                *absorbed += if self.may_absorb(b, value) { within + 1 } else { 0 };
                bytes
            }
            None => {
                let possible = b.known_bits(value).possible();
                [0, 1, 2, 3]
                    .map(|index| (possible >> (8 * index) & 0xff != 0).then_some((value, index)))
            }
        }
    }

    fn moved_bytes(
        &self,
        b: &Builder,
        value: Value,
        depth: u32,
        absorbed: &mut u32,
    ) -> Option<Bytes> {
        let node = &b.func[value];
        let mut arg = |index| self.bytes_of(b, node.arg(index), depth, absorbed);
        let whole = |bits: u64| bits.is_multiple_of(8).then_some(bits as usize / 8);
        let count = |index| whole(b.constant(node.arg(index))? & 31);
        let window = |low: Bytes, high: Bytes, start: usize| -> Bytes {
            std::array::from_fn(|index| {
                if start + index < 4 { low[start + index] } else { high[start + index - 4] }
            })
        };
        Some(match node.op {
            Op::Shl => count(1).map(|count| window([None; 4], arg(0), 4 - count))?,
            Op::Ushr => count(1).map(|count| window(arg(0), [None; 4], count))?,
            Op::FunnelShr => count(2).map(|count| window(arg(1), arg(0), count))?,
            Op::Ubfe => {
                let (start, width) = (whole(node.imm & 0xff)?, whole(node.imm >> 8)?);
                let mut bytes = window(arg(0), [None; 4], start);
                bytes[width..].fill(None);
                bytes
            }
            Op::And => {
                let mask = (b.constant(node.arg(1))? as u32).to_le_bytes();
                let bytes = mask.iter().all(|&byte| byte == 0 || byte == 0xff).then(|| arg(0))?;
                std::array::from_fn(|index| bytes[index].filter(|_| mask[index] != 0))
            }
            Op::PackHalves => {
                let (low, high) = (arg(0), arg(1));
                [low[0], low[1], high[0], high[1]]
            }
            Op::Or => {
                let possible =
                    |index| (b.known_bits(node.arg(index)).possible() as u32).to_le_bytes();
                let is_disjoint =
                    possible(0).iter().zip(possible(1)).all(|(&x, y)| x == 0 || y == 0);
                let (x, y) = is_disjoint.then(|| (arg(0), arg(1)))?;
                std::array::from_fn(
                    |index| {
                        if possible(0)[index] == 0 { y[index] } else { x[index] }
                    },
                )
            }
            Op::Machine if b.func.machine_ops[node.imm as usize].op == isa::Op::v_perm_b32 => {
                let selector = (b.constant(node.arg(2))? as u32).to_le_bytes().map(u32::from);
                let source =
                    |code: u32| (code != ZERO).then(|| (node.arg(usize::from(code < 4)), code % 4));
                selector
                    .iter()
                    .all(|&code| code < 8 || code == ZERO)
                    .then(|| selector.map(source))?
            }
            _ => return None,
        })
    }
}
