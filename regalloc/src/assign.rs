//! One attempt to give every virtual register a place, with a given set of them spilled.

use cranelift_entity::EntityRef;
use wavelift_isa::{Feature, Reg, Target};
use wavelift_mir::{Function, VReg};

use crate::Error;
use crate::budget::{Budget, CONVENTIONAL_TEMPORARIES_END, SCALAR_TEMPORARIES};
use crate::entry::KernelEntry;
use crate::file_set::FileSet;
use crate::liveness::Liveness;
use crate::place::{File, Place};
use crate::placement::{Placement, Problem, Room, Slots};
use crate::pools::Pools;
use crate::rules::Rules;
use crate::spill::Spills;
use crate::vcc::Vcc;
use crate::webs::Webs;

/// A file had too few registers.
pub(crate) struct Shortage {
    pub file: File,
    pub room: Room,
    /// The most dwords that were live at once.
    pub peak: u32,
}

/// The registers that belong to the allocator's own code.
#[derive(Default)]
pub(crate) struct Reserved {
    /// The first of the scalar temporaries, which is even.
    pub scalar_temporaries: u16,
    /// The first of as many more, which only a function with pages has.
    pub paging_temporaries: u16,
    /// The slot of the first page: a VGPR's worth of scalars that is kept in the frame.
    pub first_page: Option<u32>,
    /// Two VGPRs, in functions that have AGPRs or spilled vectors.
    pub vector_temporaries: Option<Reg>,
    /// The VGPRs whose lanes hold scalars.
    pub lane_holders: Vec<Reg>,
    /// The lanes that spilled scalars take. The prologue's saves follow.
    pub spill_lanes: u32,
    /// The dwords that spilled vectors take in the frame.
    pub spill_slots: u32,
    /// By file, the callee-saved registers that the function changes.
    pub saved: [FileSet; 3],
    /// By file, every register that has been given a use.
    pub used: [FileSet; 3],
    pub uses_vcc: bool,
}

/// What an attempt starts from.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub target: Target,
    pub budget: &'a Budget,
    pub spills: &'a Spills,
    pub check: bool,
}

/// The places of a function's virtual registers.
#[derive(Default)]
pub(crate) struct Places {
    pub live: Liveness,
    webs: Webs,
    /// The place of each virtual register's first dword. A constant's is its index in `constants`.
    homes: Vec<Place>,
    constants: Vec<u32>,
    web_homes: Vec<Option<Place>>,
    placements: [Placement; 3],
}

impl Places {
    /// Part of a virtual register that is not spilled.
    #[inline]
    pub fn register(&self, reg: VReg, offset: u8, dwords: u8) -> Reg {
        let home = self.homes[reg.index()].reg(0);
        home.expect("hardware instructions name no spilled register").part(offset, dwords)
    }

    /// Where dword `offset` of `reg` is.
    #[inline]
    pub fn place(&self, reg: VReg, offset: u8) -> Place {
        match self.homes[reg.index()] {
            Place::Constant(index) => {
                Place::Constant(self.constants[index as usize + usize::from(offset)])
            }
            home => home.plus(offset.into()),
        }
    }

    /// The registers of `file` that hold something at a position.
    pub fn taken_at(&mut self, file: File, position: u32) -> FileSet {
        self.placements[file as usize].taken_at(position, &self.live, &self.webs.list)
    }

    /// The virtual registers of the webs that found no room in `file`.
    pub fn homeless(&self, file: File) -> impl Iterator<Item = VReg> {
        let tried = !self.placements[file as usize].numbers.is_empty();
        let lacks_home = move |&(_, &(web, _)): &(usize, &(u32, u8))| {
            let of_file = self.webs.list.get(web as usize).is_some_and(|web| web.file == file);
            tried && of_file && self.web_homes[web as usize].is_none()
        };
        self.webs
            .membership
            .iter()
            .enumerate()
            .filter(lacks_home)
            .map(|(index, _)| VReg::new(index))
    }
}

/// The outcome of an attempt, and the memory for the next.
#[derive(Default)]
pub(crate) struct Assignment {
    pub places: Places,
    pub reserved: Reserved,
    pools: Pools,
    slots: Slots,
    vcc: Vcc,
    /// The parity of many VGPRs matters.
    has_pairs: bool,
}

impl Assignment {
    /// Places everything, or says which file is too small.
    pub fn attempt(
        &mut self,
        func: &mut Function,
        rules: &mut Rules,
        request: Request,
    ) -> Result<Option<Shortage>, Error> {
        let Request { target, spills, .. } = request;
        self.places.live.compute(func, &spills.files, rules, target);
        if spills.any {
            self.places.live.drop_unread_spills();
        }
        self.places.webs.build(func, &mut self.places.live, target);
        self.has_pairs =
            crate::pairing::choose_parities(func, &mut self.places.webs, rules, target);
        let scratch = crate::frame::has_own_scratch(func)
            || spills.any_in_memory
            || request.budget.pages_scalars;
        let entry = KernelEntry::new(target, func, scratch);
        let mut passed = [0, entry.layout.vgprs, 0];
        for (operand, reg) in
            entry.arrivals(func)?.into_iter().chain(self.places.live.hints.iter().copied())
        {
            self.places.webs.hint(operand, reg);
            File::raise_top(&mut passed, reg);
        }
        self.places.homes.clear();
        self.places.homes.resize(func.classes.len(), Place::Reg(0));
        self.sort_webs();
        let wanted =
            self.places.placements.iter().flat_map(|placement| placement.members.iter().copied());
        self.pools.allocate(&self.places.webs.list, wanted, request.check)?;

        // Scalars come first, because those that are spilled take VGPRs.
        let room = request.budget.scalar_room(scratch);
        if !self.place_file(File::Sgpr, room, 0, request) {
            return Ok(Some(self.shortage(File::Sgpr, room)));
        }
        if spills.any {
            self.fill_gaps(File::Lanes, File::Sgpr, room);
        }
        self.reserve_scalars(func, request.budget, entry.layout.sgprs);
        let (reserved, pages) = self.reserve_vectors(func, request, passed[File::Vgpr as usize])?;
        if pages > 0 && !request.budget.pages_scalars {
            return Ok(Some(Shortage { file: File::Lanes, room, peak: 0 }));
        }
        if let Some(shortage) = self.place_vectors(reserved, request) {
            return Ok(Some(shortage));
        }
        self.reserved.first_page = (pages > 0).then_some(self.reserved.spill_slots);
        self.reserved.spill_slots += pages;
        for file in [File::Vgpr, File::Agpr].map(|file| file as usize) {
            let used = self.places.placements[file].used;
            self.reserved.used[file] =
                if file == File::Vgpr as usize { used | reserved } else { used };
            self.reserved.saved[file] = used & request.budget.callee_saved[file];
        }
        self.places.constants.clone_from(&spills.constants);
        for (home, &(web, offset)) in self.places.homes.iter_mut().zip(&self.places.webs.membership)
        {
            if let Some(Some(place)) = self.places.web_homes.get(web as usize) {
                *home = place.plus(offset.into());
            }
        }
        for (reg, index) in spills.rematerialised() {
            self.places.homes[reg.index()] = Place::Constant(index);
        }
        Ok(None)
    }

    fn shortage(&mut self, file: File, room: Room) -> Shortage {
        let (peak, _) =
            self.places.placements[file as usize].peaks(&self.places.live, &self.places.webs.list);
        Shortage { file, room, peak }
    }

    /// Hands each web to VCC or to the placement of its file.
    fn sort_webs(&mut self) {
        let webs = &self.places.webs.list;
        self.places.web_homes.clear();
        self.places.web_homes.resize(webs.len(), None);
        self.reserved.uses_vcc = !self.places.live.fixed_vcc.is_empty();
        self.vcc.choose(&self.places.live, webs, |web| {
            self.places.web_homes[web as usize] = Some(Reg::VCC.into());
            self.reserved.uses_vcc = true;
        });
        self.places.placements.iter_mut().for_each(Placement::clear);
        for (index, (web, home)) in (0..).zip(webs.iter().zip(&self.places.web_homes)) {
            if web.file.is_register() && home.is_none() {
                self.places.placements[web.file as usize].members.push(index);
            }
        }
    }

    /// Places the webs of one file, beside `other` registers of the other vector file.
    fn place_file(&mut self, file: File, room: Room, other: u32, request: Request) -> bool {
        let Request { target, budget, .. } = request;
        let placement = &mut self.places.placements[file as usize];
        if placement.members.is_empty() {
            return true;
        }
        let problem = Problem {
            target,
            live: &self.places.live,
            webs: &self.places.webs.list,
            pools: &self.pools,
            room,
        };
        // Every AGPR that is not needed is taken from the VGPRs.
        let may_spread =
            !budget.conventional && file != File::Agpr && !(file == File::Vgpr && self.has_pairs);
        if !(may_spread && placement.side_by_side(problem, budget.goal(file, 1, other))) {
            let (peak, across_calls) = placement.peaks(&self.places.live, &self.places.webs.list);
            if peak > room.available.len() || across_calls > room.across_calls.len() {
                return false;
            }
            let needed =
                room.available.iter().take(peak as usize).last().map_or(0, |last| last + 1);
            let goal = if file == File::Agpr { needed } else { budget.goal(file, needed, other) };
            placement.overlay(problem, goal);
            log::debug!(
                "{file:?}: {peak} live at most, overlaid in {} for a goal of {goal}",
                placement.used.top()
            );
        }
        for (&web, number) in placement.members.iter().zip(&placement.numbers) {
            self.places.web_homes[web as usize] = number.map(|number| file.place(number.into()));
        }
        !placement.numbers.contains(&None)
    }

    /// Numbers the slots of the webs of `file` that have no place yet, and gives their count.
    fn assign_slots(&mut self, file: File, place: fn(u32) -> Place) -> u32 {
        let webs = (0..).zip(self.places.webs.list.iter().zip(&self.places.web_homes));
        self.slots.members.clear();
        self.slots.members.extend(
            webs.filter(|(_, (web, home))| web.file == file && home.is_none())
                .map(|(index, _)| index),
        );
        self.slots.assign(&self.places.webs.list, |web, slot| {
            self.places.web_homes[web as usize] = Some(place(slot))
        })
    }

    fn reserve_scalars(&mut self, func: &Function, budget: &Budget, entry_sgprs: u32) {
        let used = self.places.placements[File::Sgpr as usize].used;
        let mut saved = used & budget.callee_saved[File::Sgpr as usize];
        let mut save = |reg: Reg| reg.units().for_each(|unit| saved.insert(unit as u32));
        if !self.places.live.calls.is_empty() {
            save(Reg::RETURN_ADDRESS);
        }
        if crate::frame::has_frame_pointer(func) {
            save(Reg::FRAME_POINTER);
        }
        self.reserved.saved[File::Sgpr as usize] =
            if func.is_kernel { FileSet::EMPTY } else { saved };
        self.reserved.used[File::Sgpr as usize] = used;
        let mut first = used.top().max(entry_sgprs).next_multiple_of(2);
        if budget.conventional {
            first = CONVENTIONAL_TEMPORARIES_END - SCALAR_TEMPORARIES;
        } else if func.has_alloca {
            first = first.max(u32::from(Reg::FRAME_POINTER.first) + 1);
        }
        self.reserved.scalar_temporaries = first as u16;
        self.reserved.paging_temporaries = if budget.conventional {
            first - SCALAR_TEMPORARIES
        } else {
            first + SCALAR_TEMPORARIES
        } as u16;
    }

    /// Sets aside the VGPRs that have one use for the whole function, above those in which values
    /// are passed. Also gives the number of pages that the scalars need.
    fn reserve_vectors(
        &mut self,
        func: &Function,
        request: Request,
        passed_vgprs: u32,
    ) -> Result<(FileSet, u32), Error> {
        let Request { target, budget, spills, .. } = request;

        let all = FileSet::range(passed_vgprs..budget.hard_limit(File::Vgpr));
        let callee_saved = budget.callee_saved[File::Vgpr as usize];
        let mut taken = FileSet::EMPTY;
        let mut take = |among: FileSet, dwords: u8| {
            let alignment = target.tuple_alignment(File::Vgpr.bank(), dwords).into();
            let number = (all & among & !taken).runs(dwords.into(), alignment).first();
            let number = number.ok_or(Error::OutOfRegisters("VGPRs for spilled scalars"))?;
            taken |= FileSet::range(number..number + u32::from(dwords));
            Ok::<_, Error>(Reg::vgpr(number as u16, dwords))
        };
        let has_agprs = !self.places.placements[File::Agpr as usize].members.is_empty();
        self.reserved.vector_temporaries =
            (has_agprs || spills.any_in_memory).then(|| take(!callee_saved, 2)).transpose()?;

        self.reserved.spill_lanes =
            if spills.any { self.assign_slots(File::Lanes, Place::Lane) } else { 0 };
        let lanes = self.reserved.spill_lanes + self.reserved.saved[File::Sgpr as usize].len();
        let lasting = if func.calls.is_empty() {
            !FileSet::EMPTY
        } else {
            budget.preserved[File::Vgpr as usize]
        };
        self.reserved.lane_holders.clear();
        let (needed, most) =
            (lanes.div_ceil(target.wave_size()), budget.lane_holders((all & lasting).len()));
        for _ in 0..needed.min(most) {
            self.reserved.lane_holders.push(take(lasting, 1)?);
        }
        Ok((taken, if needed > most { needed - (most - 1) } else { 0 }))
    }

    fn place_vectors(&mut self, reserved: FileSet, request: Request) -> Option<Shortage> {
        let Request { target, budget, spills, .. } = request;
        if !self.places.placements[File::Agpr as usize].members.is_empty() {
            let (peak, _) = self.places.placements[File::Vgpr as usize]
                .peaks(&self.places.live, &self.places.webs.list);
            let vgprs = budget.fair_share(peak + reserved.len()).max(reserved.top());
            let room = budget.vector_room(File::Agpr, vgprs, FileSet::EMPTY);
            if !self.place_file(File::Agpr, room, vgprs, request) {
                return Some(self.shortage(File::Agpr, room));
            }
        }
        let agprs = self.places.placements[File::Agpr as usize].used.top();
        let room = budget.vector_room(File::Vgpr, agprs, reserved);
        if !self.place_file(File::Vgpr, room, agprs, request) {
            return Some(self.shortage(File::Vgpr, room));
        }
        self.reserved.spill_slots = 0;
        if spills.any_in_memory {
            self.fill_gaps(File::Memory, File::Vgpr, room);
            if target.has(Feature::Agprs) {
                let vgprs = (self.places.placements[File::Vgpr as usize].used | reserved).top();
                self.fill_gaps(
                    File::Memory,
                    File::Agpr,
                    budget.vector_room(File::Agpr, vgprs, FileSet::EMPTY),
                );
            }
            self.reserved.spill_slots = self.assign_slots(File::Memory, Place::Stack);
        }
        None
    }

    /// Puts what it can of the spilled webs of `spilled` in the gaps of a file of registers. They need
    /// no alignment there, so this is also how a range that blocked a tuple gets split.
    fn fill_gaps(&mut self, spilled: File, file: File, mut room: Room) {
        // A register that has to be saved itself gains nothing.
        room.available = room.cheap;
        room.across_calls = room.across_calls & room.cheap;
        let Places { live, webs, web_homes, placements, .. } = &mut self.places;
        for (web, home) in webs.list.iter().zip(web_homes) {
            if web.file == spilled && home.is_none() {
                let number = placements[file as usize].squeeze_in(web, live, &webs.list, room);
                *home = number.map(|number| file.place(number));
            }
        }
    }
}
