//! Runs lane-wise arithmetic on the scalar or the vector unit.

use wavelift_isa::{Class, Feature, Form, Implicit, Inst, Reg, Target, Traits, Type};

use super::cross_lane::Shuffle;
use super::operand::{Destination, Part, Place, Source};
use super::wave::{Lanes, Wave, unit};
use super::{Machine, Outcome};
use crate::FaultKind;
use crate::alu::format::{Format, Rounding};
use crate::alu::rows::{self, Inputs, LANE_BITS, ROW, Row, RowFunction};
use crate::alu::{Context, Denormals, Mnemonic, Number, Semantics};

/// How a scalar instruction also involves EXEC.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ExecUpdate {
    /// The result goes to EXEC, and the old EXEC to the destination.
    Save,
    /// The result goes to both.
    Write,
}

/// An arithmetic instruction, ready to run.
pub(super) struct Arithmetic {
    /// The fast way to run it, where its modifiers allow.
    rows: Option<RowFunction>,
    sources: [Source; 3],
    destination: Option<Destination>,
    /// The lanes' flags.
    flags_in: Place,
    /// The scalar unit at which the resulting flags start, or SCC.
    flags_out: Option<u16>,
    exec_update: Option<ExecUpdate>,
    writes_exec: bool,
    shuffle: Option<Shuffle>,
    semantics: Semantics,
    clamp: bool,
    omod: u8,
    control: u8,
}

impl Arithmetic {
    pub fn plan(inst: &Inst, mnemonic: &Mnemonic, target: Target) -> Option<Self> {
        let (info, mods) = (inst.info(), inst.mods);
        let saving = mnemonic.without_suffix("_saveexec").map(|rest| (rest, ExecUpdate::Save));
        let updating =
            saving.or_else(|| Some((mnemonic.without_suffix("_wrexec")?, ExecUpdate::Write)));
        let mut semantics = Semantics::of(updating.as_ref().map_or(mnemonic, |(rest, _)| rest))?;
        if info.is(Traits::MIX) {
            semantics.sources = [0, 1, 2]
                .map(|at| if mods.op_sel_hi >> at & 1 != 0 { Number::F16 } else { Number::F32 });
        }
        let selects = ["min", "max", "med3"].iter().any(|stem| mnemonic.stem.starts_with(stem));
        if selects && !target.has(Feature::MinMaxHonourDenormalMode) {
            semantics.denormals = Denormals::Keep;
        }
        let reads_vcc = info.implicit_reads.contains(Implicit::VCC);
        let mut plan = Self {
            rows: None,
            sources: [Source::plain(Place::Constant(0)); 3],
            destination: None,
            flags_in: if reads_vcc { Place::Scalar(target.vcc()) } else { Place::Constant(0) },
            flags_out: info.implicit_writes.contains(Implicit::SCC).then_some(unit::SCC),
            exec_update: updating.map(|(_, update)| update),
            writes_exec: info.is(Traits::COMPARE) && info.implicit_writes.contains(Implicit::EXEC),
            shuffle: Shuffle::of(inst),
            semantics,
            clamp: mods.clamp,
            omod: mods.omod,
            control: if info.is(Traits::DOT) { mods.neg } else { mods.control as u8 },
        };
        plan.bind_operands(inst, mnemonic, target);
        let whole = plan.sources.iter().all(|source| source.part == Part::Whole);
        if whole
            && !mods.clamp
            && mods.omod == 0
            && plan.shuffle.is_none()
            && inst.form != Form::Sdwa
        {
            plan.rows = rows::function(mnemonic, &semantics);
        }
        Some(plan)
    }

    fn bind_operands(&mut self, inst: &Inst, mnemonic: &Mnemonic, target: Target) {
        let info = inst.info();
        let is_mask = |ty| ty == Type::LaneMask && info.class == Class::Valu;
        for (operand, about) in inst.results().iter().zip(info.results()) {
            match operand.reg() {
                Some(reg) if is_mask(about.ty) => self.flags_out = Some(reg.first),
                Some(reg) => {
                    self.destination = Some(Destination::new(inst, reg, &self.semantics, target))
                }
                None => {}
            }
        }
        for (index, about) in info.sources().iter().enumerate() {
            if is_mask(about.ty) {
                self.flags_in = Place::source(inst, index, target);
            } else if index < 3 {
                self.sources[index] =
                    Source::new(inst, index, self.semantics.sources[index], target);
            }
        }
        if info.is(Traits::IMMEDIATE) {
            let immediate = Source::plain(Place::Constant(u64::from(inst.mods.offset as u32)));
            self.sources[1] = immediate;
            if matches!(mnemonic.stem, "movk" | "cmovk") {
                self.sources.swap(0, 1);
            }
        } else if self.exec_update.is_some() {
            let dwords = (self.semantics.width / 32) as u8;
            self.sources[1] = Source::plain(Place::Scalar(Reg::new(unit::EXEC, dwords)));
        }
    }

    /// Whether the result is one value for the wave, although the vector unit computes it.
    pub fn has_scalar_result(&self) -> bool {
        self.destination.is_some_and(|destination| destination.reg.is_scalar())
    }

    #[inline]
    fn context(&self, machine: &Machine, wave: &Wave) -> Context {
        let plain = Context::new(machine.target, wave.mode, machine.seed, &self.semantics);
        Context { clamp: self.clamp, omod: self.omod, control: self.control, ..plain }
    }

    pub fn run_scalar(&self, machine: &Machine, wave: &mut Wave) {
        let context = Context { flag: wave.scc(), ..self.context(machine, wave) };
        let [a, b, c] = &self.sources;
        let read = |source: &Source| source.modify(source.place.read(wave, 0));
        let sources = [read(a), read(b), read(c)];
        let (mut value, flag) = self.semantics.evaluate(&context, sources);
        if let Some(Destination { reg, .. }) = self.destination {
            let new_exec = value;
            if self.exec_update == Some(ExecUpdate::Save) {
                value = sources[1];
            }
            wave.set_scalar(reg.first, reg.dwords, value);
            if self.exec_update.is_some() {
                wave.set_scalar(unit::EXEC, (self.semantics.width / 32) as u8, new_exec);
            }
        }
        if self.flags_out.is_some() {
            wave.set_scc(flag);
        }
    }

    #[inline]
    pub fn run_vector(&self, machine: &Machine, wave: &mut Wave) -> Outcome {
        let flags = self.flags_in.read(wave, 0);
        let flags = match self.rows {
            Some(function) if wave.mode.is_default_f32() || !self.semantics.result.is_float() => {
                let low = self.run_row(function, wave, 0, flags);
                low | if wave.halves > 1 { self.run_row(function, wave, 1, flags) } else { 0 }
            }
            _ => self.run_lanes(machine, wave, flags)?,
        };
        if let Some(first) = self.flags_out {
            wave.set_mask(first, flags);
        }
        if self.writes_exec {
            wave.set_mask(unit::EXEC, flags);
        }
        Ok(())
    }

    /// Runs 32 lanes, and gives their flags at their place in a lane mask.
    #[inline(never)]
    fn run_row(&self, function: RowFunction, wave: &mut Wave, half: usize, flags_in: u64) -> u64 {
        let exec = wave.scalars[usize::from(unit::EXEC) + half];
        if exec == 0 {
            return 0;
        }
        let (mut a, mut b, mut c) = (None, None, None);
        let inputs = Inputs {
            rows: [
                row(&self.sources[0], wave, half, &mut a),
                row(&self.sources[1], wave, half, &mut b),
                row(&self.sources[2], wave, half, &mut c),
            ],
            flags: (flags_in >> (ROW * half)) as u32,
            relations: self.semantics.relations(),
        };
        let mut result = [0; ROW];
        let flags = function(&mut result, &inputs);
        if let Some(destination) = &self.destination {
            let index = wave.row_index(destination.reg.first, half);
            blend(&mut wave.vectors[index], &result, exec);
        }
        u64::from(flags & exec) << (ROW * half)
    }

    fn run_lanes(&self, machine: &Machine, wave: &mut Wave, flags_in: u64) -> Outcome<u64> {
        let semantics = &self.semantics;
        if semantics.result == Number::F64
            && wave.mode.rounding(Format::F64) != Rounding::NearestEven
        {
            return Err(FaultKind::Unmodelled.into());
        }
        let mut context = self.context(machine, wave);
        let [a, b, c] = &self.sources;
        let shuffled = self.shuffle.map(|shuffle| shuffle.apply(wave, a.place));
        let mut flags_out = 0;
        for lane in Lanes(shuffled.as_ref().map_or(wave.exec(), |shuffled| shuffled.enabled)) {
            (context.lane, context.flag) = (lane as u32, flags_in >> lane & 1 != 0);
            let first = match &shuffled {
                Some(shuffled) => shuffled.values[lane],
                None => a.place.read(wave, lane),
            };
            let sources = [
                a.modify(first),
                b.modify(b.place.read(wave, lane)),
                c.modify(c.place.read(wave, lane)),
            ];
            let (mut value, flag) = semantics.evaluate(&context, sources);
            if semantics.packed {
                let high = sources.map(|bits| bits >> semantics.width);
                value |= semantics.evaluate(&context, high).0 << semantics.width;
            }
            flags_out |= u64::from(flag) << lane;
            if let Some(destination) = &self.destination {
                destination.write_lane(wave, lane, value);
            }
        }
        Ok(flags_out)
    }
}

/// A source as a row: the register itself, or else a copy made in `spare`.
#[inline(always)]
fn row<'a>(source: &Source, wave: &'a Wave, half: usize, spare: &'a mut Option<Row>) -> &'a Row {
    let (clear, flip) = (source.clear as u32, source.flip as u32);
    match source.place {
        Place::Vector(reg) if clear | flip == 0 => &wave.vectors[wave.row_index(reg.first, half)],
        Place::Vector(reg) => spare
            .insert(wave.vectors[wave.row_index(reg.first, half)].map(|bits| bits & !clear ^ flip)),
        Place::Constant(0) if flip == 0 => &[0; ROW],
        uniform => spare.insert([uniform.read(wave, 0) as u32 & !clear ^ flip; ROW]),
    }
}

#[inline]
fn blend(register: &mut Row, result: &Row, exec: u32) {
    if exec == u32::MAX {
        *register = *result;
        return;
    }
    for lane in 0..ROW {
        register[lane] = if exec & LANE_BITS[lane] != 0 { result[lane] } else { register[lane] };
    }
}

/// The two halves of a VOPD instruction, which both read before either writes.
pub(super) struct Dual {
    x: Arithmetic,
    y: Arithmetic,
    /// The result of X, if Y reads that register.
    shared: Option<u16>,
}

impl Dual {
    pub fn new(x: Arithmetic, y: Arithmetic) -> Self {
        let read_by_y =
            |reg: &_| y.sources.iter().any(|source| source.place == Place::Vector(*reg));
        let shared = x.destination.map(|destination| destination.reg).filter(read_by_y);
        Self { shared: shared.map(|reg| reg.first), x, y }
    }

    #[inline]
    pub fn run(&self, machine: &Machine, wave: &mut Wave) -> Outcome {
        let Some(shared) = self.shared else {
            self.x.run_vector(machine, wave)?;
            return self.y.run_vector(machine, wave);
        };
        let index = wave.row_index(shared, 0);
        let old = wave.vectors[index];
        self.x.run_vector(machine, wave)?;
        let new = std::mem::replace(&mut wave.vectors[index], old);
        self.y.run_vector(machine, wave)?;
        wave.vectors[index] = new;
        Ok(())
    }
}
