//! Merges accesses that have one base, and that can all move to each other's places.

use smallvec::SmallVec;
use wavelift_isa::{self as isa, Feature};

use super::Edit;
use crate::passes::rewrite::Rewriter;
use crate::{Access, Builder, Effect, Function, Input, MachineOp, Op, Space, Ty, Value, Variation};

/// The most unused bytes between two parts of one scalar load.
const MAX_SCALAR_GAP: i64 = 16;
/// The most parts of one scalar load, some of which may overlap.
const MAX_SCALAR_PARTS: usize = 32;
/// The greatest offset of a two-address LDS instruction, in elements or in 64s of them.
const MAX_PAIR_OFFSET: i64 = 255;

/// A plain load or store.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub base: Value,
    /// The nearest position that it cannot pass.
    limit: u32,
    access: Access,
    value: Value,
    position: u32,
}

impl Member {
    pub fn new(func: &Function, value: Value, position: u32, limit: u32) -> Self {
        let (base, mut access) = (func[value].arg(0), func[value].access());
        let known = func[base].known.trailing_zeros().min(access.offset.trailing_zeros()).min(7);
        access.align_log2 = access.align_log2.max(known as u8);
        Self { base, limit, access, value, position }
    }

    fn group(&self) -> (u64, u8) {
        let kind = self.access.space as u8 * 4
            + u8::from(self.access.invariant) * 2
            + u8::from(self.access.bytes < 4);
        (u64::from(self.base.as_u32()) << 32 | u64::from(self.limit), kind)
    }

    pub fn order(&self) -> ((u64, u8), i32, u32) {
        (self.group(), self.access.offset, self.position)
    }

    pub fn is_with(&self, other: &Self) -> bool {
        self.group() == other.group()
    }

    fn start(&self) -> i64 {
        self.access.offset.into()
    }

    fn end(&self) -> i64 {
        self.start() + i64::from(self.access.bytes)
    }
}

pub(super) struct Group<'a, 'b> {
    pub b: &'a mut Builder<'b>,
    pub edits: &'a mut Vec<Edit>,
    pub rewriter: &'a mut Rewriter,
    pub in_loop: bool,
}

/// Members in order of address, with the access that covers them.
type Run<'a> = (&'a [Member], Access);

impl Group<'_, '_> {
    pub fn merge(&mut self, mut members: &[Member], diverges: bool) {
        let is_scalar = !diverges
            && members[0].access.bytes >= 4
            && members[0].access.invariant
            && members[0].access.space == Space::Global;
        let is_lds = members[0].access.space == Space::Lds;
        let mut unpaired: [SmallVec<[Run; 16]>; 2] = Default::default();
        while !members.is_empty() {
            let (count, access) = if is_scalar && members[0].access.align_log2 >= 2 {
                self.scalar_run(members)
            } else {
                self.vector_run(members)
            };
            let run = (&members[..count], access);
            members = &members[count..];
            if is_lds && matches!(access.bytes, 4 | 8) && 1 << access.align_log2 >= access.bytes {
                unpaired[usize::from(access.bytes / 8)].push(run);
            } else {
                self.widen(run);
            }
        }
        unpaired.iter().for_each(|runs| self.pair_up(runs));
    }

    /// The scalar unit loads a power of two, and may read unused bytes between and around parts.
    fn scalar_run(&self, members: &[Member]) -> (usize, Access) {
        let members = &members[..members.len().min(MAX_SCALAR_PARTS)];
        let nearby = members.iter().take_while(|member| member.start() <= members[0].start() + 64);
        let last_end = nearby.map(Member::end).max().unwrap_or(0);
        let base = &self.b.func[members[0].base];
        let is_kernarg = base.op == Op::Input && base.imm == Input::KernargPtr as u64;
        // The kernarg segment can be read up to a multiple of 16. A pointer wants an even register.
        let (start, readable) = match is_kernarg {
            true => (members[0].start() & !7, (last_end + 15) & !15),
            false => (members[0].start(), last_end),
        };
        let mut best = (1, members[0].access);
        let mut end = members[0].end();
        for (index, member) in members.iter().enumerate().skip(1) {
            if member.start() > end + MAX_SCALAR_GAP
                || member.end().max(end) > start + 64
                || (member.start() - start) % 4 != 0
            {
                break;
            }
            end = end.max(member.end());
            let bytes = ((end - start) as u8).next_power_of_two();
            if start + i64::from(bytes) <= readable {
                best = (
                    index + 1,
                    Access { offset: start as i32, bytes, align_log2: 2, ..members[0].access },
                );
            }
        }
        best
    }

    fn vector_run(&self, members: &[Member]) -> (usize, Access) {
        let first = members[0].access;
        // Parts of other tuples would have to be copied together, which a two-address store spares.
        let origin = |member: &Member| {
            let data = &self.b.func[*self.b.func.args(member.value).get(1)?];
            (data.op == Op::Extract).then(|| (data.arg(0), member.start() - 4 * data.imm as i64))
        };
        if first.space == Space::Lds
            && first.bytes >= 4
            && origin(&members[0]) != members.get(1).and_then(origin)
        {
            return (1, first);
        }
        let target = self.b.target;
        let is_aligned = first.align_log2 >= 2
            || first.space == Space::Global && target.has(Feature::UnalignedGlobal);
        let allows = |bytes: i64| match first.space {
            _ if bytes % 4 != 0 || !is_aligned => false,
            Space::Lds => {
                bytes.count_ones() == 1
                    && 1 << first.align_log2 >= bytes
                    && (bytes <= 8 || target.has(Feature::WideLds))
            }
            _ => bytes != 12 || target.has(Feature::Access96Bit),
        };
        let mut best = (1, first);
        for index in 1..members.len() {
            let bytes = members[index].end() - members[0].start();
            let straddles = members[index].access.bytes == 2 && bytes % 4 == 1;
            if members[index].start() != members[index - 1].end() || bytes > 16 || straddles {
                break;
            }
            if allows(bytes) {
                best = (index + 1, Access { bytes: bytes as u8, signed: false, ..first });
            }
        }
        best
    }

    fn widen(&mut self, (members, mut access): Run) {
        if let [only] = members {
            self.b.func.nodes[only.value].imm = only.access.to_bits();
            return;
        }
        if members.iter().any(|member| member.access.region != access.region) {
            access.region = 0;
        }
        let start = self.begin(&members[0]);
        if self.is_load(members) {
            let whole = self.b.load(access, members[0].base);
            self.extract_from(whole, (members, access), 0);
        } else {
            let data = self.data(members);
            self.b.store(access, members[0].base, data);
        }
        self.finish(start, members, &[]);
    }

    /// Joins LDS accesses of one size two by two. Where their offsets are too large, several pairs
    /// share a base with part of them added.
    fn pair_up(&mut self, mut runs: &[Run]) {
        let mut window = 0;
        while let [first, rest @ ..] = runs {
            let reaches = |window, pair: &[Run]| {
                pair.len() > 1 && pair_offsets(pair[0].1, pair[1].1, window).is_some()
            };
            let own = i64::from(first.1.offset);
            let is_worth_a_base = self.in_loop || reaches(own, runs.get(2..).unwrap_or_default());
            if !reaches(window, runs) && reaches(own, runs) && is_worth_a_base {
                window = own;
            }
            if reaches(window, runs) && self.may_offset(first.0[0].base) {
                self.pair(*first, rest[0], window);
                runs = &rest[1..];
            } else {
                self.widen(*first);
                runs = rest;
            }
        }
    }

    fn may_offset(&self, base: Value) -> bool {
        !self.b.target.has(Feature::LdsOffsetBug) || self.b.known_bits(base).fits(30)
    }

    fn pair(&mut self, first: Run, second: Run, window: i64) {
        use isa::Op::*;
        let Some((offsets, has_stride)) = pair_offsets(first.1, second.1, window) else {
            return;
        };
        let is_load = self.is_load(first.0);
        let ops = match (is_load, has_stride) {
            (true, false) => [ds_load_2addr_b32, ds_load_2addr_b64],
            (true, true) => [ds_load_2addr_stride64_b32, ds_load_2addr_stride64_b64],
            (false, false) => [ds_store_2addr_b32, ds_store_2addr_b64],
            (false, true) => [ds_store_2addr_stride64_b32, ds_store_2addr_stride64_b64],
        };
        let dwords = first.1.ty().dwords();
        let op = MachineOp {
            op: ops[usize::from(dwords - 1)],
            form: isa::Form::default(),
            mods: isa::Mods::offset(offsets),
            effect: if is_load { Effect::Reads } else { Effect::Writes },
            variation: Variation::AsArguments,
        };
        let start = self.begin(&first.0[0]);
        let address = self.rebased(first.0[0].base, window);
        if is_load {
            let whole = self.b.machine(op, Ty::of_dwords(2 * dwords), &[address]);
            self.extract_from(whole, first, 0);
            self.extract_from(whole, second, dwords);
        } else {
            let args = [address, self.data(first.0), self.data(second.0)];
            self.b.machine(op, Ty::VOID, &args);
        }
        self.finish(start, first.0, second.0);
    }

    fn rebased(&mut self, base: Value, window: i64) -> Value {
        if window == 0 {
            return base;
        }
        let args = [base, self.b.const32(window as u32)];
        self.append(Op::Iadd, Ty::B32, &args)
    }

    fn is_load(&self, members: &[Member]) -> bool {
        self.b.func[members[0].value].op == Op::Load
    }

    /// What the stores write, side by side.
    fn data(&mut self, members: &[Member]) -> Value {
        let mut parts = SmallVec::<[Value; 4]>::new();
        for member in members {
            let data = self.b.func[member.value].arg(1);
            let filled = (member.start() - members[0].start()) as u32 % 4;
            let part = match (filled != 0).then(|| parts.pop()).flatten() {
                Some(low) => self.insert(low, filled * 8, data),
                None => data,
            };
            parts.push(part);
        }
        if let [only] = *parts {
            return only;
        }
        let ty = Ty::of_dwords(parts.iter().map(|&part| self.b.ty(part).dwords()).sum());
        self.append(Op::Pack, ty, &parts)
    }

    /// `high` above the low `bits` of `low`.
    fn insert(&mut self, low: Value, bits: u32, high: Value) -> Value {
        if bits == 16 {
            return self.append(Op::PackHalves, Ty::B32, &[low, high]);
        }
        let (mask, count) = (self.b.const32((1 << bits) - 1), self.b.const32(bits));
        let halves = [
            self.append(Op::And, Ty::B32, &[low, mask]),
            self.append(Op::Shl, Ty::B32, &[high, count]),
        ];
        self.append(Op::Or, Ty::B32, &halves)
    }

    /// Makes a node that is folded and numbered later, once it is in its place.
    fn append(&mut self, op: Op, ty: Ty, args: &[Value]) -> Value {
        let value = self.b.func.new_node(op, ty, args, 0, self.b.block(), self.b.loc);
        self.rewriter.touch(value);
        self.b.list(value)
    }

    fn extract_from(&mut self, whole: Value, (members, access): Run, first_dword: u8) {
        for member in members {
            let byte = (member.start() - i64::from(access.offset)) as u64;
            let dword = byte / 4 + u64::from(first_dword);
            if member.access.bytes >= 4 {
                self.b.func.rewrite(member.value, Op::Extract, &[whole], dword);
            } else {
                let source = self.append(Op::Extract, Ty::B32, &[whole]);
                self.b.func.nodes[source].imm = dword;
                let op = if member.access.signed { Op::Sbfe } else { Op::Ubfe };
                let field = (byte % 4 * 8) | (u64::from(member.access.bytes * 8) << 8);
                self.b.func.rewrite(member.value, op, &[source], field);
            }
            self.rewriter.touch(member.value);
        }
    }

    fn listed(&self) -> u32 {
        self.b.func.blocks[self.b.block()].nodes.len() as u32
    }

    fn begin(&mut self, member: &Member) -> u32 {
        self.b.loc = self.b.func[member.value].loc;
        self.listed()
    }

    /// Places the nodes built since `start`, and drops the stores that they replace.
    fn finish(&mut self, start: u32, members: &[Member], more: &[Member]) {
        let positions = members.iter().chain(more).map(|member| member.position);
        let end = self.listed();
        if self.b.func[members[0].value].op != Op::Store {
            self.edits.extend(positions.min().map(|position| Edit {
                position,
                start,
                end,
                replaces: false,
            }));
            return;
        }
        let last = positions.clone().max();
        self.edits.extend(positions.map(|position| {
            let end = if Some(position) == last { end } else { start };
            Edit { position, start, end, replaces: true }
        }));
    }
}

/// The two 8-bit offsets that reach both accesses from `window`, and whether they count in 64s.
fn pair_offsets(first: Access, second: Access, window: i64) -> Option<(i32, bool)> {
    [false, true].into_iter().find_map(|has_stride| {
        let unit = i64::from(first.bytes) << if has_stride { 6 } else { 0 };
        let [a, b] = [first, second].map(|access| i64::from(access.offset) - window);
        let fits = a >= 0 && a % unit == 0 && b % unit == 0 && b > a && b / unit <= MAX_PAIR_OFFSET;
        fits.then(|| ((a / unit + b / unit * 256) as i32, has_stride))
    })
}
