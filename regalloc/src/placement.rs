//! Placement: from regalloc2's tuples to the physical registers of one file.
//!
//! Where the pools fit side by side without costing occupancy, each tuple simply gets registers of
//! its own. Otherwise the webs are overlaid, widest first, so that narrow ones fill the times and
//! the dwords in which wide ones are dead.

use std::cmp::Reverse;

use wavelift_isa::Target;

use crate::file_set::FileSet;
use crate::liveness::Liveness;
use crate::pools::Pools;
use crate::timeline::Timeline;
use crate::webs::Web;

/// Filling a timeline costs about as much as going through all webs this often.
const QUERIES_WITHOUT_TIMELINE: u32 = 24;

/// The registers of one file that values may have.
#[derive(Clone, Copy, Default)]
pub(crate) struct Room {
    pub available: FileSet,
    /// Those that a call leaves alone.
    pub across_calls: FileSet,
    /// Those that need no saving in the prologue.
    pub cheap: FileSet,
}

/// What is to be placed.
#[derive(Clone, Copy)]
pub(crate) struct Problem<'a> {
    pub target: Target,
    pub live: &'a Liveness,
    pub webs: &'a [Web],
    pub pools: &'a Pools,
    pub room: Room,
}

/// The orders in which an overlay is tried, until one meets the goal.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    /// Widest first, keeping together what regalloc2 put in one tuple.
    Tuples,
    WidestThenEarliest,
    WidestThenLongest,
    Largest,
}

/// The registers given to the webs of one file.
#[derive(Default)]
pub(crate) struct Placement {
    /// The webs to place.
    pub members: Vec<u32>,
    /// For each member, the number of its first register.
    pub numbers: Vec<Option<u8>>,
    pub used: FileSet,
    timeline: Timeline,
    /// Whether `timeline` describes `numbers`.
    has_timeline: bool,
    /// How often it has been asked what is taken.
    queries: u32,
    /// Where each tuple of the pools lies.
    homes: Vec<Option<u8>>,
    order: Vec<u64>,
    best: Vec<Option<u8>>,
    pressure: Vec<i32>,
}

impl Placement {
    pub fn clear(&mut self) {
        self.members.clear();
        self.numbers.clear();
        self.used = FileSet::EMPTY;
        self.has_timeline = false;
        self.queries = 0;
    }

    /// The most dwords that are live at once, and the most that are live across a call.
    pub fn peaks(&mut self, live: &Liveness, webs: &[Web]) -> (u32, u32) {
        self.pressure.clear();
        self.pressure.resize(live.positions as usize + 2, 0);
        for dword in self.members.iter().flat_map(|&web| webs[web as usize].columns()) {
            for range in live.ranges.of(dword) {
                self.pressure[range.start as usize] += 1;
                self.pressure[range.end as usize] -= 1;
            }
        }
        let (mut current, mut peak) = (0, 0);
        for change in &mut self.pressure {
            current += *change;
            *change = current;
            peak = peak.max(current);
        }
        let at_calls = live.calls.iter().map(|&call| self.pressure[call as usize]).max();
        (peak as u32, at_calls.unwrap_or(0) as u32)
    }

    /// Gives each tuple registers of its own below `goal`, if there are enough. No value may live
    /// across a call.
    pub fn side_by_side(&mut self, problem: Problem, goal: u32) -> bool {
        let Problem { target, webs, pools, .. } = problem;
        self.homes.clear();
        self.homes.resize(pools.tuples(), None);
        // The first web of each tuple stands for it, unless a later one has a hint.
        self.order.clear();
        for &index in &self.members {
            let Some(tuple) = pools.tuple(index) else {
                return false;
            };
            let web = &webs[index as usize];
            if self.homes[tuple as usize].replace(0).is_none() || web.hint.is_some() {
                let rank = if web.hint.is_some() { 0 } else { !web.dwords };
                self.order.push(u64::from(rank) << 56 | u64::from(tuple) << 32 | u64::from(index));
            }
        }
        self.order.sort_unstable();
        self.homes.fill(None);
        let all = problem.room.available & FileSet::below(goal);
        let mut free = all;
        for &key in &self.order {
            let (web, home) =
                (&webs[key as u32 as usize], &mut self.homes[(key >> 32) as u16 as usize]);
            if home.is_none() {
                let fits = free.runs(web.dwords.into(), web.alignment(target));
                let hint = web.hint.map(u32::from).filter(|&hint| fits.contains(hint));
                let Some(number) = hint.or_else(|| fits.first()) else {
                    return false;
                };
                free = free & !FileSet::range(number..number + u32::from(web.dwords));
                *home = Some(number as u8);
            }
        }
        self.used = all & !free;
        self.numbers.clear();
        let home = |&web: &u32| self.homes[pools.tuple(web)? as usize];
        self.numbers.extend(self.members.iter().map(home));
        true
    }

    /// Overlays the webs, below `goal` if some order manages that. Those that find no room at all
    /// are left without a number.
    pub fn overlay(&mut self, problem: Problem, goal: u32) {
        let mut best: Option<((usize, u32), FileSet)> = None;
        for order in
            [Order::Tuples, Order::WidestThenEarliest, Order::WidestThenLongest, Order::Largest]
        {
            self.overlay_in(order, problem, goal);
            let cost =
                (self.numbers.iter().filter(|number| number.is_none()).count(), self.used.top());
            if cost <= (0, goal) {
                return;
            }
            if best.is_none_or(|(least, _)| cost < least) {
                best = Some((cost, self.used));
                self.best.clone_from(&self.numbers);
            }
        }
        std::mem::swap(&mut self.best, &mut self.numbers);
        self.used = best.map_or(self.used, |(_, used)| used);
        self.has_timeline = false;
    }

    fn overlay_in(&mut self, order: Order, problem: Problem, goal: u32) {
        let Problem { live, webs, pools, room, .. } = problem;
        self.timeline.reset(live.positions);
        self.has_timeline = true;
        self.used = FileSet::EMPTY;
        self.homes.clear();
        self.homes.resize(pools.tuples(), None);
        self.numbers.clear();
        self.numbers.resize(self.members.len(), None);
        self.order.clear();
        self.order.extend((0..).zip(&self.members).map(|(slot, &web): (u64, _)| {
            u64::from(priority(order, &webs[web as usize], live)) << 32 | slot
        }));
        self.order.sort_unstable();
        for next in 0..self.order.len() {
            let slot = self.order[next] as u32 as usize;
            let index = self.members[slot];
            let web = &webs[index as usize];
            let fits = self.fitting(web, web.alignment(problem.target), live, room);
            let good = fits & FileSet::below((goal + 1).saturating_sub(web.dwords.into()));
            let suited = with_parity(good, web.is_odd.filter(|_| order == Order::Tuples));
            let home = pools
                .tuple(index)
                .filter(|_| order == Order::Tuples)
                .map(|tuple| &mut self.homes[tuple as usize]);
            let wishes = [
                (web.hint.map(u32::from), good),
                (home.as_deref().and_then(|home| home.map(u32::from)), suited),
            ];
            let wished = wishes
                .into_iter()
                .find_map(|(wish, among)| wish.filter(|&number| among.contains(number)));
            let cheap = || (suited & room.cheap.runs(web.dwords.into(), 1)).first();
            let Some(number) = wished.or_else(cheap).or_else(|| fits.first()) else {
                continue;
            };
            if let Some(home) = home {
                home.get_or_insert(number as u8);
            }
            self.numbers[slot] = Some(number as u8);
            self.take(web, number, live);
        }
    }

    /// The numbers at which `web` could start.
    fn fitting(&self, web: &Web, alignment: u32, live: &Liveness, room: Room) -> FileSet {
        let mut fits = FileSet::multiples_of(alignment);
        let (mut previous, mut free): (&[_], _) = (&[], room.available);
        for (offset, dword) in (0..).zip(web.columns()) {
            let ranges = live.ranges.of(dword);
            let times = |range: &crate::liveness::Range| (range.start, range.end);
            if !ranges.iter().map(times).eq(previous.iter().map(times)) {
                let allowed =
                    if live.crosses_call(ranges) { room.across_calls } else { room.available };
                (previous, free) = (ranges, allowed & !self.timeline.taken_within(ranges));
            }
            fits = fits & free.shifted_down(offset);
        }
        fits
    }

    fn take(&mut self, web: &Web, number: u32, live: &Liveness) {
        for (number, dword) in (number..).zip(web.columns()) {
            self.timeline.take(number, live.ranges.of(dword));
            self.used.insert(number);
        }
    }

    fn fill_timeline(&mut self, live: &Liveness, webs: &[Web]) {
        if !std::mem::replace(&mut self.has_timeline, true) {
            self.timeline.reset(live.positions);
            for slot in 0..self.members.len() {
                if let Some(number) = self.numbers[slot] {
                    self.take(&webs[self.members[slot] as usize], number.into(), live);
                }
            }
        }
    }

    /// Finds room for one more web among those that are placed.
    pub fn squeeze_in(
        &mut self,
        web: &Web,
        live: &Liveness,
        webs: &[Web],
        room: Room,
    ) -> Option<u32> {
        self.fill_timeline(live, webs);
        let number = self.fitting(web, 1, live, room).first()?;
        self.take(web, number, live);
        Some(number)
    }

    /// The registers that hold something at a position.
    pub fn taken_at(&mut self, position: u32, live: &Liveness, webs: &[Web]) -> FileSet {
        self.queries += 1;
        if self.has_timeline || self.queries > QUERIES_WITHOUT_TIMELINE {
            self.fill_timeline(live, webs);
            return self.timeline.taken_at(position);
        }
        let mut taken = FileSet::EMPTY;
        let placed = self
            .members
            .iter()
            .zip(&self.numbers)
            .filter_map(|(&web, &number)| Some((&webs[web as usize], u32::from(number?))));
        for (web, number) in placed.filter(|(web, _)| (web.start..web.end).contains(&position)) {
            for (number, dword) in (number..).zip(web.columns()) {
                if live
                    .ranges
                    .of(dword)
                    .iter()
                    .any(|range| (range.start..range.end).contains(&position))
                {
                    taken.insert(number);
                }
            }
        }
        taken
    }
}

fn with_parity(numbers: FileSet, is_odd: Option<bool>) -> FileSet {
    match is_odd {
        None => numbers,
        Some(false) => numbers & FileSet::multiples_of(2),
        Some(true) => numbers & !FileSet::multiples_of(2),
    }
}

/// Webs with a lower number are placed first.
fn priority(order: Order, web: &Web, live: &Liveness) -> u32 {
    const MOST: u32 = (1 << 24) - 1;
    let length = (web.end - web.start).min(MOST);
    let narrowness = u32::from(33 - web.dwords) << 24;
    let crosses_call = || web.columns().any(|dword| live.crosses_call(live.ranges.of(dword)));
    match order {
        _ if web.hint.is_some() && !crosses_call() => web.start.min(MOST),
        Order::Tuples | Order::WidestThenEarliest => narrowness | web.start.min(MOST),
        Order::WidestThenLongest => narrowness | (MOST - length),
        Order::Largest => !(length * u32::from(web.dwords)),
    }
}

/// Numbers the slots of spilled webs, which never run out.
#[derive(Default)]
pub(crate) struct Slots {
    /// The webs to place.
    pub members: Vec<u32>,
    /// The end, first slot and width of each web that is live.
    taken: std::collections::BinaryHeap<Reverse<(u32, u32, u8)>>,
    /// By width, the slots that have been given back.
    free: Vec<Vec<u32>>,
}

impl Slots {
    /// Reports each member's first slot, and gives the number of slots.
    pub fn assign(&mut self, webs: &[Web], mut report: impl FnMut(u32, u32)) -> u32 {
        self.members.sort_unstable_by_key(|&web| (webs[web as usize].start, web));
        self.taken.clear();
        self.free.iter_mut().for_each(Vec::clear);
        self.free.resize(33, Vec::new());
        let mut count = 0;
        for &index in &self.members {
            let web = &webs[index as usize];
            while let Some(&Reverse((_, slot, dwords))) =
                self.taken.peek().filter(|top| top.0.0 <= web.start)
            {
                self.free[usize::from(dwords)].push(slot);
                self.taken.pop();
            }
            let slot = self.free[usize::from(web.dwords)].pop().unwrap_or_else(|| {
                count += u32::from(web.dwords);
                count - u32::from(web.dwords)
            });
            self.taken.push(Reverse((web.end, slot, web.dwords)));
            report(index, slot);
        }
        count
    }
}
