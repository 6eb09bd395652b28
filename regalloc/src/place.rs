//! Where values can be kept.

use wavelift_isa as isa;
use wavelift_mir::Bank;

/// The kind of storage that a virtual register has been given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum File {
    Sgpr,
    Vgpr,
    Agpr,
    /// A spilled scalar, in spare SGPRs or in one lane of a VGPR for each dword.
    Lanes,
    /// A spilled vector, in spare VGPRs or AGPRs, or in the frame.
    Memory,
    /// A spilled constant, which is made again at each use.
    Constant,
}

impl File {
    /// The files that are hardware registers, which index the per-file arrays.
    pub const REGISTERS: [File; 3] = [File::Sgpr, File::Vgpr, File::Agpr];

    pub fn of(bank: Bank) -> File {
        match bank {
            Bank::Scalar | Bank::Mask => File::Sgpr,
            Bank::Vector => File::Vgpr,
            Bank::Accumulator => File::Agpr,
        }
    }

    #[inline]
    pub fn is_register(self) -> bool {
        matches!(self, File::Sgpr | File::Vgpr | File::Agpr)
    }

    /// Whether its values are live along the wave's graph, and not the lanes'.
    #[inline]
    pub fn is_scalar(self) -> bool {
        matches!(self, File::Sgpr | File::Lanes)
    }

    /// Whether its values take turns in their storage, and so have live ranges.
    #[inline]
    pub fn is_shared(self) -> bool {
        self != File::Constant
    }

    #[inline]
    pub fn is_spilled(self) -> bool {
        matches!(self, File::Lanes | File::Memory | File::Constant)
    }

    /// The hardware bank of a file of registers.
    #[inline]
    pub fn bank(self) -> isa::Bank {
        match self {
            File::Sgpr => isa::Bank::Sgpr,
            File::Agpr => isa::Bank::Agpr,
            _ => isa::Bank::Vgpr,
        }
    }

    /// Raises the count of registers of its file, if it is in one, to take in `reg`.
    pub fn raise_top(tops: &mut [u32; 3], reg: isa::Reg) {
        if let Some(file) = File::REGISTERS.into_iter().find(|file| file.bank() == reg.bank()) {
            let top = &mut tops[file as usize];
            *top = (u32::from(reg.index()) + u32::from(reg.dwords)).max(*top);
        }
    }

    /// The place of register `number` of a file of registers.
    #[inline]
    pub fn place(self, number: u32) -> Place {
        Place::Reg(u32::from(self.bank().first_unit()) + number)
    }
}

/// Where one dword is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Place {
    /// A register, by its unit.
    Reg(u32),
    /// A lane of the VGPRs that hold scalars, counting through all of them.
    Lane(u32),
    /// A dword of the frame's spill area.
    Stack(u32),
    /// Nowhere: it has these bits.
    Constant(u32),
}

impl Place {
    /// The place `dwords` further on. A constant goes on with its sign.
    #[inline]
    pub fn plus(self, dwords: u32) -> Place {
        match self {
            Place::Reg(unit) => Place::Reg(unit + dwords),
            Place::Lane(lane) => Place::Lane(lane + dwords),
            Place::Stack(slot) => Place::Stack(slot + dwords),
            Place::Constant(_) if dwords == 0 => self,
            Place::Constant(bits) => Place::Constant((bits as i32 >> 31) as u32),
        }
    }

    /// The register of `dwords` that starts here.
    #[inline]
    pub fn reg(self, dwords: u8) -> Option<isa::Reg> {
        match self {
            Place::Reg(unit) => Some(isa::Reg::new(unit as u16, dwords)),
            _ => None,
        }
    }

    /// Whether it holds a value for each lane.
    #[inline]
    pub fn is_vector(self) -> bool {
        matches!(self, Place::Stack(_)) || self.reg(1).is_some_and(isa::Reg::is_vector)
    }
}

impl From<isa::Reg> for Place {
    #[inline]
    fn from(reg: isa::Reg) -> Place {
        Place::Reg(reg.first.into())
    }
}
