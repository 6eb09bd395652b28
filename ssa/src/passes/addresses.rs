//! Arranges a global address's terms for the hardware's addressing modes and for hoisting.

use smallvec::SmallVec;
use wavelift_isa::{Class, Feature};

use super::combine::Context;
use super::rank::Rank;
use crate::{Builder, Op, Space, Ty, Value};

const MAX_TERMS: usize = 8;
type Terms = SmallVec<[(Rank, Value); MAX_TERMS]>;

impl Context<'_> {
    /// Rewrites the address of a load, store or atomic that is about to be listed.
    pub fn arrange_address(&mut self, b: &mut Builder, value: Value) {
        let (mut access, address) = (b.func[value].access(), b.func[value].arg(0));
        let diverges = self.rank(b, address).diverges;
        let class = match access.space {
            Space::Global if !diverges && access.invariant => Class::Smem,
            Space::Global if b.target.has(Feature::GlobalInsts) => Class::Global,
            Space::Global if b.target.has(Feature::Addr64) => Class::Buffer,
            Space::Global => Class::Flat,
            Space::Lds => Class::Ds,
            Space::Private | Space::Flat => return,
        };
        let excess = excess_offset(b, class, access.offset);
        let address = match (class, b.func[address].op) {
            (Class::Ds, _) => b.iadd_imm(address, excess as u64),
            (_, op) if op != Op::Iadd && excess == 0 => return,
            _ => self.arranged(b, address, excess),
        };
        access.offset = access.offset.wrapping_sub(excess as i32);
        b.func.nodes[value].imm = access.to_bits();
        b.func.args_mut(value)[0] = address;
    }

    fn arranged(&mut self, b: &mut Builder, address: Value, excess: i64) -> Value {
        let mut terms = Terms::new();
        match b.binary(Op::Iadd, address) {
            Some((x, y)) => {
                [x, y].into_iter().for_each(|term| self.collect(b, term, 0, &mut terms))
            }
            None => self.collect(b, address, 0, &mut terms),
        }
        if excess == 0 && terms.len() == 2 {
            return address;
        }
        // Lanes that differ by less than 2^32 can share a base in scalar registers.
        let divergent = terms.iter().filter(|term| term.0.diverges);
        let spread = divergent.fold(0u64, |sum, term| sum.saturating_add(b.known_bits(term.1).max));
        if excess != 0 {
            // Otherwise accesses share the whole sum, and each adds its own constant.
            let rank = Rank { depth: u16::MAX, diverges: spread >> 32 != 0 };
            terms.push((rank, b.const64(excess as u64)));
        }
        if spread >> 32 != 0 {
            terms.sort_by_key(|term| term.0);
            return sum(b, terms.iter());
        }
        terms.sort_by_key(|term| term.0.depth);
        let base = sum(b, terms.iter().filter(|term| !term.0.diverges));
        let offset = sum(b, terms.iter().filter(|term| term.0.diverges));
        b.iadd(base, offset)
    }

    /// Adds the terms of `value << shift`, looking into the sums that nothing else needs.
    fn collect(&mut self, b: &mut Builder, value: Value, shift: u32, terms: &mut Terms) {
        let mut pending = SmallVec::<[(Value, u32); MAX_TERMS]>::from_slice(&[(value, shift)]);
        while let Some((value, shift)) = pending.pop() {
            let may_open = self.has_one_use(value) && terms.len() + pending.len() + 2 < MAX_TERMS;
            let scaled_sum = b
                .shifted(Op::Shl, value)
                .filter(|&(x, count)| b.func[x].op == Op::Iadd && shift + count < 32);
            match (b.binary(Op::Iadd, value), scaled_sum) {
                (Some((x, y)), _) if may_open => pending.extend([(y, shift), (x, shift)]),
                (_, Some((x, count))) if may_open && self.has_one_use(x) => {
                    pending.push((x, shift + count))
                }
                _ => {
                    let term = b.shl_imm(value, shift);
                    terms.push((self.rank(b, term), term));
                }
            }
        }
    }
}

fn sum<'a>(b: &mut Builder, terms: impl Iterator<Item = &'a (Rank, Value)>) -> Value {
    let total = terms.map(|term| term.1).reduce(|total, term| b.iadd(total, term));
    total.unwrap_or_else(|| b.const_of(Ty::B64, 0))
}

/// The part of an offset that the instruction cannot hold: a round number, so that neighbours
/// share the addition.
fn excess_offset(b: &Builder, class: Class, offset: i32) -> i64 {
    let range = b.target.offset_range(class);
    if range.contains(&offset) {
        return 0;
    }
    let (offset, least) = (i64::from(offset), i64::from(*range.start()));
    let window = (i64::from(*range.end()) - least + 1).min(1 << 24);
    let window = if class == Class::Ds && offset < 0 { 256 } else { 1 << window.ilog2() };
    if range.end() == range.start() { 0 } else { (offset - least).div_euclid(window) * window }
}
