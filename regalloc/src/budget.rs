//! How many registers a function may have, and which of them are spoken for.

use wavelift_isa::{Feature, Reg, Target};
use wavelift_mir::Function;

use crate::Options;
use crate::file_set::FileSet;
use crate::place::File;
use crate::placement::Room;

/// Moves need a pair for EXEC, and two single SGPRs.
pub(crate) const SCALAR_TEMPORARIES: u32 = 4;
/// Where they end in a function that calls or is called: above the arguments, not callee-saved.
pub(crate) const CONVENTIONAL_TEMPORARIES_END: u32 = 48;

/// Limits on the number of registers of each file.
#[derive(Clone, Copy)]
struct Limits {
    by_file: [u32; 3],
    /// On VGPRs and AGPRs together, as they are declared.
    vector: u32,
}

impl Limits {
    fn for_waves(target: Target, waves: u32) -> Limits {
        let vector = target.vgprs_for_waves(waves);
        let by_file = [
            target.sgprs_for_waves(waves),
            vector.min(target.max_vgprs()),
            vector.min(target.max_agprs()),
        ];
        Limits { by_file, vector }
    }
}

/// The limits of one function.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    target: Target,
    /// Beyond these, a workgroup cannot start.
    hard: Limits,
    /// What the attributes and options ask for.
    soft: Limits,
    /// The function calls or is called, and so follows the calling convention.
    pub conventional: bool,
    /// There are too many spilled scalars for VGPRs, so some VGPRs' worth are kept in the frame.
    pub pages_scalars: bool,
    is_kernel: bool,
    has_stack_pointer: bool,
    pub callee_saved: [FileSet; 3],
    /// By file, the registers that come through all of the function's calls unchanged.
    pub preserved: [FileSet; 3],
}

impl Budget {
    pub fn new(target: Target, func: &Function, options: &Options) -> Budget {
        let waves = target.min_waves_for_workgroup(func.max_workgroup_size);
        let hard = Limits::for_waves(target, waves);
        let mut soft = Limits::for_waves(target, waves.max(func.min_waves));
        for (limit, option) in
            soft.by_file.iter_mut().zip([options.max_sgprs, options.max_vgprs, options.max_agprs])
        {
            *limit = option.map_or(*limit, |option| option.min(*limit));
        }
        let conventional = !func.is_kernel || !func.calls.is_empty();
        let mut callee_saved = [FileSet::EMPTY; 3];
        if conventional {
            for (file, set) in File::REGISTERS.into_iter().zip(&mut callee_saved) {
                let saved =
                    |&number: &u32| target.is_callee_saved(file.bank().reg(number as u16, 1));
                (0..hard.by_file[file as usize])
                    .filter(saved)
                    .for_each(|number| set.insert(number));
            }
        }
        let mut preserved = callee_saved;
        if let Some(usage) = options.callees {
            let mut tops = [usage.sgprs, usage.vgprs, usage.agprs];
            for reg in func.calls.iter().flat_map(|site| site.args.iter().chain(&site.results)) {
                File::raise_top(&mut tops, *reg);
            }
            preserved =
                std::array::from_fn(|file| callee_saved[file] | !FileSet::below(tops[file]));
        }
        let has_stack_pointer = conventional || func.has_alloca;
        Budget {
            target,
            hard,
            soft,
            conventional,
            pages_scalars: false,
            is_kernel: func.is_kernel,
            has_stack_pointer,
            callee_saved,
            preserved,
        }
    }

    /// Whether accumulators have to be VGPRs. Where both share one file, which lets matrix instructions
    /// use either, a function cannot know how much of it the VGPRs of its callers and callees leave.
    pub fn keeps_accumulators_in_vgprs(&self) -> bool {
        self.conventional && self.target.has(Feature::UnifiedVgprFile)
    }

    /// Gives up some of what was asked for, because spilling everything was not enough. False if
    /// nothing is left to give up.
    pub fn relax(&mut self, file: File) -> bool {
        let before = (self.soft.by_file, self.soft.vector);
        let limit = &mut self.soft.by_file[file as usize];
        *limit = (*limit + *limit / 4 + 4).min(self.hard.by_file[file as usize]);
        if file != File::Sgpr {
            self.soft.vector = (self.soft.vector + 8).max(*limit).min(self.hard.vector);
        }
        before != (self.soft.by_file, self.soft.vector)
    }

    /// The most VGPRs to give to spilled scalars, of `usable` that could hold them.
    pub fn lane_holders(&self, usable: u32) -> u32 {
        (usable / 2).min(self.soft.by_file[File::Vgpr as usize] / 4).max(1)
    }

    pub fn hard_limit(&self, file: File) -> u32 {
        self.hard.by_file[file as usize]
    }

    fn room(&self, file: File, available: FileSet) -> Room {
        let saved = self.callee_saved[file as usize];
        let cheap = if self.is_kernel { available } else { available & !saved };
        Room { available, across_calls: available & self.preserved[file as usize], cheap }
    }

    /// The SGPRs for values, in a function that may use scratch or does not.
    pub fn scalar_room(&self, scratch: bool) -> Room {
        let units = |reg: Reg| FileSet::range(reg.units().start as u32..reg.units().end as u32);
        let mut limit = self.soft.by_file[File::Sgpr as usize];
        let mut reserved = FileSet::EMPTY;
        let temporaries = SCALAR_TEMPORARIES << u32::from(self.pages_scalars);
        if self.conventional {
            reserved = units(Reg::RETURN_ADDRESS)
                | FileSet::range(
                    CONVENTIONAL_TEMPORARIES_END - temporaries..CONVENTIONAL_TEMPORARIES_END,
                );
        } else {
            // The temporaries go just above whatever is used.
            limit = limit.saturating_sub(temporaries) & !1;
        }
        if self.has_stack_pointer {
            reserved |= units(Reg::STACK_POINTER) | units(Reg::FRAME_POINTER);
        }
        if scratch && !self.target.has(Feature::ArchitectedFlatScratch) {
            reserved |= units(Reg::SCRATCH_DESCRIPTOR);
        }
        self.room(File::Sgpr, FileSet::below(limit) & !reserved)
    }

    /// What is left for one vector file when the other has `other` registers.
    fn vector_limit(&self, file: File, total: u32, other: u32) -> u32 {
        let left = match file {
            _ if !self.target.has(Feature::UnifiedVgprFile) => total,
            File::Vgpr => total.saturating_sub(other) / 4 * 4,
            // AGPRs start after the most VGPRs that any function of the call graph has.
            _ if self.conventional => total.saturating_sub(self.target.max_vgprs()),
            _ => total.saturating_sub(other.next_multiple_of(4)),
        };
        left.min(self.soft.by_file[file as usize])
    }

    /// The registers of a vector file, less `reserved`, when the other file has `other`.
    pub fn vector_room(&self, file: File, other: u32, reserved: FileSet) -> Room {
        self.room(
            file,
            FileSet::below(self.vector_limit(file, self.soft.vector, other)) & !reserved,
        )
    }

    /// The VGPRs that AGPRs must leave when `wanted` would do.
    pub fn fair_share(&self, wanted: u32) -> u32 {
        wanted.min(self.soft.vector / 2)
    }

    /// The most registers of `file` that allow as many waves as `needed` of them do, when the other
    /// vector file has `other`.
    pub fn goal(&self, file: File, needed: u32, other: u32) -> u32 {
        let target = self.target;
        let declared = match file {
            File::Sgpr => {
                let waves = target.waves_with_sgprs(target.declared_sgprs(needed, true, true));
                return target.sgprs_for_waves(waves).max(needed);
            }
            File::Vgpr => target.declared_vgprs(needed, other),
            _ => target.declared_vgprs(other, needed),
        };
        self.vector_limit(file, target.vgprs_for_waves(target.waves_with_vgprs(declared)), other)
    }
}
