//! Spilling by total pressure.
//!
//! A spilled register keeps its name and moves to a file that does not run out. Copies, edges and
//! calls reach it there. Hardware instructions get short-lived stand-ins, joined to it by `Pack`s.
//! Every round starts again from the function as it came, with a wider margin than the last.

mod choice;
mod stand_ins;

use cranelift_entity::EntityRef;
use wavelift_isa::{self as isa, Feature, Op, Target, Type};
use wavelift_mir::{Function, Inst, Opcode, Operand, VReg};

use self::choice::{Capacity, Chooser};
use self::stand_ins::{Reach, StandIns};
use crate::assign::{Places, Shortage};
use crate::liveness::Liveness;
use crate::place::File;
use crate::rules::Rules;

/// For each round, the registers left free against fragmentation, and the most positions that a
/// stand-in waits for its next use. The last round spills everything.
const ROUNDS: [(i32, u32); 6] = [(0, 64), (2, 64), (6, 32), (14, 8), (32, 0), (256, 0)];
/// The positions for which a tuple that is split stays whole after a use.
const SPLIT_REACH: u32 = 2;
const NONE: u32 = u32::MAX;

/// Which virtual registers are spilled.
#[derive(Default)]
pub(crate) struct Spills {
    /// The file of each register.
    pub files: Vec<File>,
    pub any: bool,
    pub any_in_memory: bool,
    /// The dwords of the registers that are constants.
    pub constants: Vec<u32>,
    /// For each register of the original function, where its bits start in `constants`.
    constant_at: Vec<u32>,
}

impl Spills {
    /// Spills nothing.
    pub fn reset(&mut self, func: &Function) {
        self.files.clear();
        self.files.extend(func.classes.values().map(|class| File::of(class.bank)));
        (self.any, self.any_in_memory) = (false, false);
    }

    /// The spilled constants, each with the index of its bits.
    pub fn rematerialised(&self) -> impl Iterator<Item = (VReg, u32)> {
        let known = if self.any { &self.constant_at[..] } else { &[] };
        let spilled =
            known.iter().enumerate().filter(|&(index, _)| self.files[index] == File::Constant);
        spilled.map(|(index, &at)| (VReg::new(index), at))
    }

    fn spill(&mut self, reg: VReg) {
        let file = &mut self.files[reg.index()];
        *file = match *file {
            _ if self.constant_at[reg.index()] != NONE => File::Constant,
            File::Sgpr => File::Lanes,
            _ => File::Memory,
        };
        self.any = true;
        self.any_in_memory |= *file == File::Memory;
    }
}

/// The state of one file's search for a set of spills that is enough.
#[derive(Clone, Copy, Default)]
struct Search {
    rounds: usize,
    capacity: Capacity,
    reach: Reach,
}

/// Chooses spills and rewrites the function for them.
#[derive(Default)]
pub(crate) struct Spiller {
    original: Function,
    live: Liveness,
    searches: [Search; 3],
    /// Registers that found no room although the pressure allowed it.
    misfits: Vec<VReg>,
    stand_ins: StandIns,
    chooser: Chooser,
}

impl Spiller {
    /// Remembers the function before its first spill.
    pub fn begin(
        &mut self,
        func: &mut Function,
        spills: &mut Spills,
        rules: &mut Rules,
        target: Target,
    ) {
        self.live.compute(func, &spills.files, rules, target);
        self.original.clone_from(func);
        self.searches = Default::default();
        self.misfits.clear();
        spills.constants.clear();
        spills.constant_at.clear();
        spills.constant_at.resize(func.classes.len(), NONE);
        for inst in func.blocks.values().flat_map(|block| &func.insts[block.insts.range()]) {
            let start = spills.constants.len() as u32;
            if let Some(reg) = constant_result(func, inst, target, &mut spills.constants) {
                spills.constant_at[reg.index()] = start;
            }
        }
        self.chooser.weigh(func, &self.live, spills);
    }

    /// Whether everything of `file` has been spilled already.
    pub fn is_exhausted(&self, file: File) -> bool {
        self.searches[file as usize].rounds == ROUNDS.len()
    }

    /// Replaces `func` with a version that spills more of the file that was short.
    pub fn spill_more(
        &mut self,
        func: &mut Function,
        spills: &mut Spills,
        failed: &Places,
        shortage: &Shortage,
        rules: &mut Rules,
        target: Target,
    ) {
        let Shortage { file, room, peak } = *shortage;
        let originals = self.original.classes.len();
        self.misfits.extend(failed.homeless(file).filter(|reg| reg.index() < originals));
        let search = &mut self.searches[file as usize];
        let (margin, mut between_uses) = ROUNDS[search.rounds];
        if search.rounds == 0 && peak <= room.available.len() {
            // There are enough registers, but not in a row. What is left of tuples moves to the gaps.
            let before = self.misfits.len();
            self.misfits.extend(lopsided(&self.live, file));
            if self.misfits.len() > before {
                between_uses = SPLIT_REACH;
            }
        }
        // The first vector that is spilled costs two temporaries.
        let mut usable = room.available.len() as i32
            - 2 * i32::from(file == File::Vgpr && !spills.any_in_memory);
        // A reload from scratch starts early, to hide its latency, if there are registers to wait in.
        let from_scratch = file != File::Sgpr && !target.has(Feature::Agprs);
        let between_uses = between_uses.min(usable.max(0) as u32);
        search.reach = Reach { between_uses, ahead: if from_scratch { between_uses } else { 0 } };
        if search.rounds > 0 {
            // Where gaps that nothing fits were the trouble, the margin counts from what was live.
            usable = usable.min(peak as i32);
        }
        search.capacity = Capacity {
            anywhere: usable - margin,
            across_calls: room.across_calls.len() as i32 - margin,
        };
        search.rounds += 1;

        spills.reset(&self.original);
        let reaches = self.searches.map(|search| (search.rounds > 0).then_some(search.reach));
        self.stand_ins.plan(&self.original, &self.live, spills, reaches, rules, target);
        for (file, search) in
            File::REGISTERS.into_iter().zip(self.searches).filter(|(_, search)| search.rounds > 0)
        {
            let sweep = choice::Sweep {
                file,
                capacity: search.capacity,
                live: &self.live,
                stand_ins: &self.stand_ins,
                misfits: &self.misfits,
            };
            self.chooser.choose(sweep, spills);
        }
        self.stand_ins.insert(&self.original, &self.live, func, spills);
    }
}

/// The tuples of `file` of which a part lives far longer than the rest.
fn lopsided(live: &Liveness, file: File) -> impl Iterator<Item = VReg> {
    let length =
        |dword| live.ranges.of(dword).iter().map(|range| range.end - range.start).sum::<u32>();
    let values = live.values.iter().enumerate().filter(move |(_, value)| value.file == file);
    values.filter_map(move |(index, value)| {
        let lengths = value.columns().map(length);
        (lengths.clone().max()? / 8 > lengths.min()?).then(|| VReg::new(index))
    })
}

/// If `inst` only sets a register to a constant, appends the constant's dwords and gives the register.
fn constant_result(
    func: &Function,
    inst: &Inst,
    target: Target,
    dwords: &mut Vec<u32>,
) -> Option<VReg> {
    let reg = func.results(inst).first()?.reg()?;
    let sources = func.sources(inst);
    let bits = |source: &Operand| crate::constant_bits(*source, target);
    let plain = matches!(inst.form, isa::Form::Short | isa::Form::Vop3)
        && inst.mods == isa::Mods::default();
    match (inst.opcode, sources) {
        (Opcode::Pack, _) if sources.iter().all(|source| bits(source).is_some()) => {
            dwords.extend(sources.iter().filter_map(bits))
        }
        (Opcode::Hardware(Op::s_mov_b32 | Op::v_mov_b32), [source]) if plain => {
            dwords.push(bits(source)?)
        }
        (Opcode::Hardware(Op::s_mov_b64), &[Operand::Inline(code)]) => {
            let value = isa::Operand::Inline(code).value(Type::B64, target)?;
            dwords.extend([value as u32, (value >> 32) as u32]);
        }
        _ => return None,
    }
    Some(reg)
}
