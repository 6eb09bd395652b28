//! Writes the allocator's own instructions: moves between any two places.

use wavelift_isa::{self as isa, Addressing, Class, Feature, Inst, Op, Reg, Target, Type};
use wavelift_mir::{Link, Placed, SourceLoc};

use crate::assign::Reserved;
use crate::frame::Frame;
use crate::place::{File, Place};
use crate::trace::{Step, Trace};

const MOVES: [Op; 2] = [Op::s_mov_b32, Op::s_mov_b64];
const SCRATCH_LOADS: [Op; 4] =
    [Op::scratch_load_b32, Op::scratch_load_b64, Op::scratch_load_b96, Op::scratch_load_b128];
const SCRATCH_STORES: [Op; 4] =
    [Op::scratch_store_b32, Op::scratch_store_b64, Op::scratch_store_b96, Op::scratch_store_b128];

/// Appends instructions. No move changes SCC, VCC or M0, and scalar moves work with EXEC at zero.
pub(crate) struct Writer<'a> {
    pub target: Target,
    pub insts: &'a mut Vec<Placed>,
    pub trace: &'a mut Trace,
    pub reserved: &'a Reserved,
    pub frame: Frame,
    pub loc: SourceLoc,
    pub scc_is_live: bool,
    /// The first of the scalar temporaries in use.
    pub temporaries: u16,
    /// By file, one past the highest register that the allocator's own instructions name.
    pub tops: [u32; 3],
    /// The dwords stored to lanes, and to the frame.
    pub stored: [u32; 2],
}

impl Writer<'_> {
    /// Counts a register that is not any virtual register's.
    pub fn note(&mut self, reg: Reg) {
        File::raise_top(&mut self.tops, reg);
    }

    pub fn push_linked(&mut self, inst: Inst, link: Link) {
        inst.operands.iter().filter_map(|operand| operand.reg()).for_each(|reg| self.note(reg));
        self.insts.push(Placed { inst, link, loc: self.loc });
    }

    pub fn push(&mut self, inst: Inst) {
        self.push_linked(crate::shorten::finish(inst, self.target), Link::None);
    }

    pub fn op(&mut self, op: Op, operands: &[isa::Operand]) {
        self.push(Inst::new(op, operands));
    }

    /// Appends a `movrel`, or on GFX9 a plain move in the indexing mode.
    pub fn indexed_move(&mut self, inst: Inst) {
        const INDEX_SOURCE: i32 = 1;
        const INDEX_RESULT: i32 = 8;
        let mut append = |inst| self.insts.push(Placed { inst, link: Link::None, loc: self.loc });
        if self.target.has(Feature::Movrel) {
            return append(inst);
        }
        let mode = if inst.op == Op::v_movrels_b32 { INDEX_SOURCE } else { INDEX_RESULT };
        append(Inst::new(Op::s_set_gpr_idx_on, &[Reg::M0.into()]).with_offset(mode));
        append(Inst { op: Op::v_mov_b32, ..inst });
        append(Inst::new(Op::s_set_gpr_idx_off, &[]));
    }

    pub fn constant(&self, bits: u32) -> isa::Operand {
        isa::Operand::constant(bits.into(), Type::B32, self.target)
            .unwrap_or(isa::Operand::Literal(bits))
    }

    /// The temporary pair, which keeps EXEC or an address.
    pub fn scalar_pair(&self) -> Reg {
        Reg::sgpr(self.temporaries, 2)
    }

    /// The temporary SGPR that a value passes through within one move.
    fn scalar_carrier(&self) -> Reg {
        Reg::sgpr(self.temporaries + 2, 1)
    }

    /// The temporary SGPR that keeps a value over several moves.
    pub fn scalar_holder(&self) -> Reg {
        Reg::sgpr(self.temporaries + 3, 1)
    }

    fn vector_temporary(&self, index: u8) -> Reg {
        let pair = self.reserved.vector_temporaries;
        pair.expect("AGPRs and spilled vectors come with temporaries").dword(index)
    }

    /// The temporary VGPR that keeps a value over several moves.
    pub fn vector_holder(&self) -> Reg {
        self.vector_temporary(1)
    }

    /// Of an operation's 32- and 64-bit forms, the one for lane masks.
    pub fn for_masks(&self, ops: [Op; 2]) -> Op {
        ops[usize::from(self.target.is_wave64())]
    }

    fn saved_exec(&self) -> isa::Operand {
        self.scalar_pair().part(0, self.target.lane_mask_dwords()).into()
    }

    /// Changes EXEC with a `saveexec` operation, which clobbers SCC.
    pub fn save_exec(&mut self, ops: [Op; 2], mask: isa::Operand) {
        self.op(self.for_masks(ops), &[self.saved_exec(), mask]);
    }

    /// Turns EXEC into the lanes that `save_exec` switched off.
    pub fn invert_exec(&mut self) {
        let exec = self.target.exec().into();
        self.op(self.for_masks([Op::s_xor_b32, Op::s_xor_b64]), &[exec, exec, self.saved_exec()]);
    }

    pub fn restore_exec(&mut self) {
        self.op(self.for_masks(MOVES), &[self.target.exec().into(), self.saved_exec()]);
    }

    /// Writes `scalar` to a lane of the VGPRs that hold scalars, or reads it from there.
    fn access_lane(&mut self, lane: u32, scalar: isa::Operand, store: bool) {
        let (holders, lanes) = (&self.reserved.lane_holders, self.target.wave_size());
        let number = (lane / lanes) as usize;
        // Where there are pages, the last holder is the window onto them.
        let page = self.reserved.first_page.zip(number.checked_sub(holders.len() - 1));
        let (holder, lane) =
            (holders[number.min(holders.len() - 1)], isa::Operand::int((lane % lanes) as i32));
        self.trace.record(Step::Clobber(holder.into()));
        self.stored[0] += u32::from(store);
        let access = if store {
            Inst::new(Op::v_writelane_b32, &[holder.into(), scalar, lane, holder.into()])
        } else {
            Inst::new(Op::v_readlane_b32, &[scalar, holder.into(), lane])
        };
        let Some((first_page, page)) = page else {
            return self.push(access);
        };
        // The usual temporaries may all be in use for the move that this is part of.
        let usual = std::mem::replace(&mut self.temporaries, self.reserved.paging_temporaries);
        let (exec, copy, slot) =
            (self.target.exec().into(), self.for_masks(MOVES), first_page + page as u32);
        self.op(copy, &[self.saved_exec(), exec]);
        self.op(copy, &[exec, isa::Operand::MINUS_ONE]);
        self.access_stack(slot, holder.into(), false);
        self.push(access);
        if store {
            self.access_stack(slot, holder.into(), true);
        }
        self.restore_exec();
        self.temporaries = usual;
    }

    /// Moves one dword, through a temporary if no instruction goes straight there.
    pub fn copy_dword(&mut self, to: Place, from: Place) {
        if let Some(carrier) = self.carrier(to, from) {
            self.copy_dword(carrier.into(), from);
            return self.copy_dword(to, carrier.into());
        }
        self.trace.record(Step::Move { to, from });
        let operand = |place: Place| match place {
            Place::Constant(bits) => self.constant(bits),
            _ => place.reg(1).map_or(isa::Operand::None, Into::into),
        };
        let (result, source) = (operand(to), operand(from));
        match (to, from) {
            (Place::Stack(slot), _) => self.access_stack(slot, source, true),
            (_, Place::Stack(slot)) => self.access_stack(slot, result, false),
            (Place::Lane(lane), _) => self.access_lane(lane, source, true),
            (_, Place::Lane(lane)) => self.access_lane(lane, result, false),
            _ => {
                let op = match (is_agpr(to), is_agpr(from)) {
                    (true, true) => Op::v_accvgpr_mov_b32,
                    (true, false) => Op::v_accvgpr_write_b32,
                    (false, true) => Op::v_accvgpr_read_b32,
                    _ if to.is_vector() => Op::v_mov_b32,
                    _ => Op::s_mov_b32,
                };
                self.op(op, &[result, source]);
            }
        }
    }

    /// The temporary that a move has to go through, if any.
    fn carrier(&self, to: Place, from: Place) -> Option<Reg> {
        let is_vgpr = |place: Place| place.reg(1).is_some_and(Reg::is_vgpr);
        let is_inline = matches!(from, Place::Constant(bits) if matches!(self.constant(bits), isa::Operand::Inline(_)));
        let unified = self.target.has(Feature::UnifiedVgprFile);
        let reaches_memory = |place| is_vgpr(place) || (unified && is_agpr(place));
        let (direct, scalar) = match (to, from) {
            (Place::Lane(_), _) => (is_inline || from.reg(1).is_some_and(Reg::is_sgpr), true),
            (_, Place::Lane(_)) => {
                (to.reg(1).is_some_and(|reg| reg.is_sgpr() || reg.overlaps(Reg::VCC)), true)
            }
            (Place::Stack(_), _) => (reaches_memory(from), false),
            (_, Place::Stack(_)) => (reaches_memory(to), false),
            _ => (
                !is_agpr(to) || is_vgpr(from) || is_inline || (unified && from.reg(1).is_some()),
                false,
            ),
        };
        (!direct).then(|| if scalar { self.scalar_carrier() } else { self.vector_temporary(0) })
    }

    /// Moves up to `dwords` consecutive dwords with one instruction, and says how many it moved.
    pub fn copy_run(&mut self, to: Place, from: Place, dwords: u32) -> u32 {
        let wide = match (to, from) {
            _ if dwords == 1 => None,
            (Place::Stack(slot), Place::Reg(_)) => self.copy_stack_run(slot, from, dwords, true),
            (Place::Reg(_), Place::Stack(slot)) => self.copy_stack_run(slot, to, dwords, false),
            (Place::Reg(_), Place::Reg(source)) if source % 2 == 0 && !is_agpr(from) => {
                from.reg(2).and_then(|from| self.copy_pair(to, from.into()))
            }
            _ => None,
        };
        let Some(dwords) = wide else {
            self.copy_dword(to, from);
            return 1;
        };
        (0..dwords).for_each(|dword| {
            self.trace.record(Step::Move { to: to.plus(dword), from: from.plus(dword) })
        });
        dwords
    }

    /// Sets two consecutive dwords with one instruction, if there is one.
    pub fn copy_constant_pair(&mut self, to: Place, low: u32, high: u32) -> bool {
        let bits = u64::from(high) << 32 | u64::from(low);
        let inline = isa::Operand::constant(bits, Type::B64, self.target)
            .filter(|bits| matches!(bits, isa::Operand::Inline(_)));
        let done = inline.and_then(|source| self.copy_pair(to, source)).is_some();
        if done {
            self.trace.record(Step::Move { to, from: Place::Constant(low) });
            self.trace.record(Step::Move { to: to.plus(1), from: Place::Constant(high) });
        }
        done
    }

    fn copy_pair(&mut self, to: Place, source: isa::Operand) -> Option<u32> {
        // M0 and null are neighbours, but no pair.
        let is_pair = |reg: &Reg| reg.first.is_multiple_of(2) && !reg.overlaps(Reg::M0);
        let result =
            to.reg(2).filter(|reg| is_pair(reg) && source.reg().as_ref().is_none_or(is_pair))?;
        let op = if result.is_scalar() { Op::s_mov_b64 } else { Op::v_mov_b64 };
        if result.is_agpr() {
            return None;
        } else if self.target.supports(op) {
            self.op(op, &[result.into(), source]);
        } else if self.target.supports(Op::v_pk_mov_b32) && !source.is_constant() {
            let mut inst = Inst::new(Op::v_pk_mov_b32, &[result.into(), source, source]);
            inst.mods.op_sel = 0b10;
            self.push(inst);
        } else {
            return None;
        }
        Some(2)
    }

    fn copy_stack_run(&mut self, slot: u32, reg: Place, dwords: u32, store: bool) -> Option<u32> {
        let data = reg.reg(dwords.min(4) as u8).filter(|reg| reg.is_vector())?;
        // A swizzled buffer keeps each dword of a lane apart from the next.
        let possible = self.target.has(Feature::ArchitectedFlatScratch)
            && data.index() % self.target.tuple_alignment(data.bank(), data.dwords) == 0;
        possible.then(|| {
            self.access_stack(slot, data.into(), store);
            data.dwords.into()
        })
    }

    /// Exchanges two VGPRs.
    pub fn swap(&mut self, a: Reg, b: Reg) {
        self.trace.record(Step::Swap(a.into(), b.into()));
        let (a, b) = (a.into(), b.into());
        if self.target.supports(Op::v_swap_b32) {
            self.op(Op::v_swap_b32, &[a, b, b, a]);
        } else {
            [a, b, a].into_iter().for_each(|result| self.op(Op::v_xor_b32, &[result, a, b]));
        }
    }

    fn access_stack(&mut self, slot: u32, data: isa::Operand, store: bool) {
        let dwords = data.reg().map_or(1, |reg| reg.dwords);
        self.stored[1] += u32::from(store) * u32::from(dwords);
        let architected = self.target.has(Feature::ArchitectedFlatScratch);
        let class = if architected { Class::Scratch } else { Class::Buffer };
        let (mut base, mut offset) = (self.frame.base, self.frame.spills_at + 4 * slot);
        if !self.target.offset_range(class).contains(&(offset as i32)) {
            base = Some(self.far_stack_address(std::mem::take(&mut offset)));
        }
        let (none, index) = (isa::Operand::None, usize::from(dwords) - 1);
        let mut inst = if architected {
            let base = base.map_or(none, Into::into);
            if store {
                Inst::new(SCRATCH_STORES[index], &[none, data, base])
            } else {
                Inst::new(SCRATCH_LOADS[index], &[data, none, base])
            }
        } else {
            let op = if store { Op::buffer_store_b32 } else { Op::buffer_load_b32 };
            let base = base.map_or(self.target.zero_buffer_offset(), Into::into);
            Inst::new(op, &[data, none, Reg::SCRATCH_DESCRIPTOR.into(), base])
        };
        (inst.mods.offset, inst.mods.addressing) = (offset as i32, Addressing::NONE);
        self.push(inst);
    }

    /// Puts the address of a byte of the frame, which no immediate reaches, in a temporary.
    fn far_stack_address(&mut self, offset: u32) -> Reg {
        let (address, scc) = (self.scalar_carrier(), self.scalar_holder());
        let distance = self.constant(offset * self.target.stack_pointer_scale());
        self.trace.record(Step::Clobber(address.into()));
        let Some(base) = self.frame.base else {
            self.op(Op::s_mov_b32, &[address.into(), distance]);
            return address;
        };
        if self.scc_is_live {
            self.trace.record(Step::Clobber(scc.into()));
            self.op(Op::s_cselect_b32, &[scc.into(), isa::Operand::int(1), isa::Operand::ZERO]);
        }
        self.op(Op::s_add_u32, &[address.into(), base.into(), distance]);
        if self.scc_is_live {
            self.op(Op::s_cmp_lg_u32, &[scc.into(), isa::Operand::ZERO]);
        }
        address
    }
}

fn is_agpr(place: Place) -> bool {
    place.reg(1).is_some_and(Reg::is_agpr)
}
