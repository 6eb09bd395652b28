//! Rewrites that depend on use counts or on divergence.

use wavelift_isa::{Feature, Target};

use super::dead_code::DeadCode;
use super::rank::{Rank, Ranks};
use super::rewrite::Rewriter;
use crate::{Block, Builder, Cfg, Effect, Format, Function, IntCond, Op, Ty, Value};

/// How deep an expression is narrowed.
const MAX_DEPTH: u32 = 8;

/// What the rewrites consult.
pub(super) struct Context<'a> {
    pub cfg: &'a Cfg,
    pub uses: &'a DeadCode,
    pub ranks: &'a mut Ranks,
    /// The block's multiplications that are halves of one wide product, in order of value.
    pub high_products: &'a mut Vec<(Value, Op)>,
}

impl Context<'_> {
    pub fn run(&mut self, func: &mut Function, target: Target, rewriter: &mut Rewriter) {
        let b = &mut Builder::for_sweep(func, target, self.cfg);
        for &block in self.cfg.order() {
            self.find_high_products(b.func, block);
            rewriter.take_nodes(b, block);
            rewriter.relist(b, |b, value, changed| self.visit(b, value, changed));
        }
        rewriter.clear();
    }

    #[inline]
    pub fn rank(&mut self, b: &Builder, value: Value) -> Rank {
        self.ranks.get(b.func, self.cfg, value)
    }

    /// Nodes made by this sweep count as used once.
    #[inline]
    pub fn has_one_use(&self, value: Value) -> bool {
        self.uses.uses(value) <= 1
    }

    #[inline]
    fn visit(&mut self, b: &mut Builder, value: Value, changed: bool) -> Value {
        let op = b.func[value].op;
        let combined = match op {
            Op::Extract => self.narrow(b, value),
            Op::Fadd | Op::Fsub if b.func.contract => self.contract(b, value),
            Op::And | Op::Or if b.ty(value) == Ty::BOOL => self.join_comparisons(b, value),
            Op::PackHalves => self.pair_halves(b, value).or_else(|| self.permute_bytes(b, value)),
            Op::Or => self.permute_bytes(b, value),
            Op::Imul | Op::Umulhi | Op::Smulhi if !self.high_products.is_empty() => {
                self.share_product(b, value)
            }
            Op::Iadd if b.ty(value) == Ty::B64 => {
                self.accumulate_product(b, value).or_else(|| self.add_carries_first(b, value))
            }
            _ if op.is_access() => {
                self.arrange_address(b, value);
                None
            }
            _ => None,
        };
        match combined {
            Some(new) => new,
            None if changed && b.func.effect(value) == Effect::Pure => b.refold(value),
            // Only what new addresses are made of needs to be found again.
            None if b.ty(value) == Ty::B64
                && matches!(op, Op::Iadd | Op::Shl | Op::UmulWide | Op::SmulWide) =>
            {
                b.renumber(value)
            }
            None => b.list(value),
        }
    }

    /// Computes only the wanted half of a 64-bit operation whose other half nothing uses.
    fn narrow(&mut self, b: &mut Builder, extract: Value) -> Option<Value> {
        let whole = b.func[extract].arg(0);
        if b.ty(whole) != Ty::B64 || self.uses.uses(whole) != 1 || !self.may_absorb(b, whole) {
            return None;
        }
        if b.func[extract].imm == 0 {
            return self.low_half(b, whole, MAX_DEPTH);
        }
        let node = b.func[whole];
        match node.op {
            Op::UmulWide => Some(b.umulhi(node.arg(0), node.arg(1))),
            Op::SmulWide => Some(b.smulhi(node.arg(0), node.arg(1))),
            Op::Ushr | Op::Sshr if b.known_bits(node.arg(1)).fits(5) => {
                let high = b.hi(node.arg(0));
                Some(b.emit(node.op, Ty::B32, &[high, node.arg(1)], 0))
            }
            _ => None,
        }
    }

    /// Whether a node's only user may take over its work without doing it more often.
    pub fn may_absorb(&self, b: &Builder, value: Value) -> bool {
        self.has_one_use(value)
            && self.cfg.loop_of(b.func[value].block) == self.cfg.loop_of(b.block())
    }

    fn low_half(&mut self, b: &mut Builder, whole: Value, depth: u32) -> Option<Value> {
        let node = b.func[whole];
        let mut low = |b: &mut Builder, index| {
            let arg = node.arg(index);
            let narrowed =
                (depth > 0 && self.may_absorb(b, arg)).then(|| self.low_half(b, arg, depth - 1));
            narrowed.flatten().unwrap_or_else(|| b.lo(arg))
        };
        let args = match node.op {
            Op::UmulWide | Op::SmulWide => return Some(b.imul(node.arg(0), node.arg(1))),
            Op::Iadd | Op::Isub => [low(b, 0), low(b, 1)],
            Op::Shl if b.known_bits(node.arg(1)).fits(5) => [low(b, 0), node.arg(1)],
            Op::Select => {
                let (then, otherwise) = (low(b, 1), low(b, 2));
                return Some(b.select(node.arg(0), then, otherwise));
            }
            Op::Ushr | Op::Sshr
                if b.known_bits(node.arg(1)).fits(5) && self.rank(b, whole).diverges =>
            {
                let (high, low) = (b.hi(node.arg(0)), b.lo(node.arg(0)));
                return Some(b.funnel_shr(high, low, node.arg(1)));
            }
            _ => return None,
        };
        Some(b.emit(node.op, Ty::B32, &args, 0))
    }

    /// Pairs each high product with a low one of the same factors nearby.
    fn find_high_products(&mut self, func: &Function, block: Block) {
        const REACH: usize = 8;
        self.high_products.clear();
        let nodes = &func.blocks[block].nodes;
        for (index, &high) in nodes.iter().enumerate() {
            let wide = match func[high].op {
                Op::Umulhi => Op::UmulWide,
                Op::Smulhi => Op::SmulWide,
                _ => continue,
            };
            let factors = |value| {
                [
                    func[value].arg(0).min(func[value].arg(1)),
                    func[value].arg(0).max(func[value].arg(1)),
                ]
            };
            let mut nearby = nodes[index.saturating_sub(REACH)..].iter().take(2 * REACH);
            if let Some(&low) =
                nearby.find(|&&low| func[low].op == Op::Imul && factors(low) == factors(high))
            {
                self.high_products.extend([(low, wide), (high, wide)]);
            }
        }
        self.high_products.sort_unstable_by_key(|product| product.0);
    }

    fn share_product(&mut self, b: &mut Builder, half: Value) -> Option<Value> {
        let index = self.high_products.binary_search_by_key(&half, |product| product.0).ok()?;
        let node = b.func[half];
        let wide = b.emit(self.high_products[index].1, Ty::B64, &[node.arg(0), node.arg(1)], 0);
        Some(b.extract(wide, u8::from(node.op != Op::Imul), 1))
    }

    /// A 64-bit product is a wide one with cross terms in its high half. Adding to the wide one
    /// first takes no instruction.
    fn accumulate_product(&mut self, b: &mut Builder, sum: Value) -> Option<Value> {
        let (x, y) = b.binary(Op::Iadd, sum)?;
        let (wide, cross, addend) =
            [(x, y), (y, x)].into_iter().find_map(|(product, addend)| {
                let (low, high) = b.binary(Op::Pack, product)?;
                let (wide, (carried, cross)) =
                    (b.unary(Op::Extract, low)?, b.binary(Op::Iadd, high)?);
                let is_product = b.func[wide].op == Op::UmulWide
                    && b.unary(Op::Extract, carried) == Some(wide)
                    && (b.func[low].imm, b.func[carried].imm) == (0, 1);
                (is_product && [product, low, high].iter().all(|&part| self.may_absorb(b, part)))
                    .then_some((wide, cross, addend))
            })?;
        let partial = self.rank(b, wide).diverges.then(|| b.iadd(wide, addend))?;
        let (low, carried) = (b.lo(partial), b.hi(partial));
        let high = b.iadd(carried, cross);
        Some(b.pack(&[low, high]))
    }

    /// In `x * y + a + b`, adding the two dwords first spares extending each into a register pair.
    fn add_carries_first(&mut self, b: &mut Builder, sum: Value) -> Option<Value> {
        let (partial, last) = b.binary(Op::Iadd, sum)?;
        let (x, y) = b.binary(Op::Iadd, partial).filter(|_| self.may_absorb(b, partial))?;
        let (product, first) = if b.func[x].op == Op::UmulWide { (x, y) } else { (y, x) };
        b.zero_extended(first)
            .and(b.zero_extended(last))
            .filter(|_| b.func[product].op == Op::UmulWide)?;
        let carries = b.iadd(first, last);
        Some(b.iadd(product, carries))
    }

    /// Makes one comparison of two that test a value against both ends of a range.
    fn join_comparisons(&mut self, b: &mut Builder, logic: Value) -> Option<Value> {
        let node = b.func[logic];
        // An `Or` is the inverse of an `And` of the inverse tests.
        let under_and = |condition: IntCond| {
            if node.op == Op::And { condition } else { condition.inverse() }
        };
        let [first, second] = [0, 1].map(|index| {
            let test = Some(node.arg(index)).filter(|&test| self.may_absorb(b, test))?;
            let (x, bound) =
                b.with_constant(Op::Icmp, test).filter(|&(x, _)| b.ty(x) == Ty::B32)?;
            let condition = under_and(IntCond::from_bits(b.func[test].imm));
            let bound = if condition.is_signed() { i64::from(bound as i32) } else { bound as i64 };
            let (is_low, end) = match condition.unsigned() {
                IntCond::Uge => (true, bound),
                IntCond::Ugt => (true, bound + 1),
                IntCond::Ule => (false, bound),
                IntCond::Ult => (false, bound - 1),
                _ => return None,
            };
            Some(((x, condition.is_signed()), is_low, end))
        });
        let (low, high) = if first?.1 { (first?, second?) } else { (second?, first?) };
        (low.0 == high.0 && low.1 && !high.1 && low.2 <= high.2).then(|| {
            let distance = b.iadd_imm(low.0.0, low.2.wrapping_neg() as u64);
            b.icmp_imm(under_and(IntCond::Ule), distance, (high.2 - low.2) as u64)
        })
    }

    fn contract(&mut self, b: &mut Builder, sum: Value) -> Option<Value> {
        let node = b.func[sum];
        let format = node.format();
        if format == Format::F32 && !b.target.has(Feature::FastFmaF32) {
            return None;
        }
        let side = (0..2).find(|&side| {
            let product = &b.func[node.arg(side)];
            product.op == Op::Fmul && product.imm == node.imm && self.may_absorb(b, node.arg(side))
        })?;
        let (mut x, y) = b.binary(Op::Fmul, node.arg(side))?;
        let mut addend = node.arg(1 - side);
        match (node.op, side) {
            (Op::Fsub, _) if format == Format::F32x2 => return None,
            (Op::Fsub, 0) => addend = b.fneg(format, addend),
            (Op::Fsub, _) => x = b.fneg(format, x),
            _ => {}
        }
        Some(b.fma(format, x, y, addend))
    }
}
