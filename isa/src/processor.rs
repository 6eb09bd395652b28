//! The processors, and the two ways in which they are grouped.

use std::fmt;

/// A major version of the architecture. It fixes the bit layout of instructions.
///
/// Code outside this crate asks for a [`Feature`](crate::Feature) instead of comparing these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Generation {
    /// GCN 1.
    Gfx6 = 6,
    /// GCN 2.
    Gfx7,
    /// GCN 3 and 4.
    Gfx8,
    /// GCN 5 and CDNA.
    Gfx9,
    /// RDNA 1 and 2.
    Gfx10,
    /// RDNA 3 and 3.5.
    Gfx11,
    /// RDNA 4.
    Gfx12,
}

impl Generation {
    /// Every generation, oldest first.
    pub const ALL: [Generation; 7] = {
        use Generation::*;
        [Gfx6, Gfx7, Gfx8, Gfx9, Gfx10, Gfx11, Gfx12]
    };

    #[inline]
    pub(crate) const fn addressable_sgprs(self) -> u32 {
        match self {
            Generation::Gfx6 | Generation::Gfx7 => 104,
            Generation::Gfx8 | Generation::Gfx9 => 102,
            _ => 106,
        }
    }
}

/// Processors that have exactly the same instructions: one column of the instruction table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Family {
    /// gfx600 to gfx602.
    Gfx6,
    /// gfx700 to gfx705.
    Gfx7,
    /// gfx801 to gfx810.
    Gfx8,
    /// What all of gfx900 to gfx90c share, CDNA apart.
    Gfx9,
    /// gfx900, gfx902, gfx909 and gfx90c.
    Gfx900,
    /// gfx904.
    Gfx904,
    /// gfx906.
    Gfx906,
    /// CDNA 1.
    Gfx908,
    /// CDNA 2.
    Gfx90a,
    /// What gfx942 and gfx950 share.
    Gfx94,
    /// CDNA 3.
    Gfx942,
    /// CDNA 4.
    Gfx950,
    /// RDNA 1 without dot products: gfx1010 and gfx1013.
    Gfx10,
    /// RDNA 1 with dot products: gfx1011 and gfx1012.
    Gfx1011,
    /// RDNA 2.
    Gfx103,
    /// RDNA 3.
    Gfx11,
    /// RDNA 3.5.
    Gfx115,
    /// RDNA 4.
    Gfx12,
}

impl Family {
    /// How many families there are.
    pub const COUNT: usize = Family::Gfx12 as usize + 1;

    /// The generation that the family belongs to.
    #[inline]
    pub const fn generation(self) -> Generation {
        use Family::*;
        match self {
            Gfx6 => Generation::Gfx6,
            Gfx7 => Generation::Gfx7,
            Gfx8 => Generation::Gfx8,
            Gfx9 | Gfx900 | Gfx904 | Gfx906 | Gfx908 | Gfx90a | Gfx94 | Gfx942 | Gfx950 => {
                Generation::Gfx9
            }
            Gfx10 | Gfx1011 | Gfx103 => Generation::Gfx10,
            Gfx11 | Gfx115 => Generation::Gfx11,
            Gfx12 => Generation::Gfx12,
        }
    }
}

macro_rules! processors {
    ($($variant:ident $name:literal $machine:literal $family:ident,)*) => {
        /// A GPU, or a generic target whose code runs on several.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Processor {
            $(#[doc = concat!("`", $name, "`.")] $variant,)*
        }

        impl Processor {
            /// Every processor, oldest first, then the generic targets.
            pub const ALL: &[Processor] = &[$(Processor::$variant),*];

            /// The name that `--mcpu` takes.
            pub const fn name(self) -> &'static str {
                match self { $(Processor::$variant => $name,)* }
            }

            /// The `EF_AMDGPU_MACH` field of an ELF header's `e_flags`.
            pub(crate) const fn elf_machine(self) -> u32 {
                match self { $(Processor::$variant => $machine,)* }
            }

            /// The processors that have the same instructions as this one.
            #[inline]
            pub const fn family(self) -> Family {
                match self { $(Processor::$variant => Family::$family,)* }
            }
        }
    };
}

processors! {
    Gfx600 "gfx600" 0x20 Gfx6,
    Gfx601 "gfx601" 0x21 Gfx6,
    Gfx602 "gfx602" 0x3a Gfx6,
    Gfx700 "gfx700" 0x22 Gfx7,
    Gfx701 "gfx701" 0x23 Gfx7,
    Gfx702 "gfx702" 0x24 Gfx7,
    Gfx703 "gfx703" 0x25 Gfx7,
    Gfx704 "gfx704" 0x26 Gfx7,
    Gfx705 "gfx705" 0x3b Gfx7,
    Gfx801 "gfx801" 0x28 Gfx8,
    Gfx802 "gfx802" 0x29 Gfx8,
    Gfx803 "gfx803" 0x2a Gfx8,
    Gfx805 "gfx805" 0x3c Gfx8,
    Gfx810 "gfx810" 0x2b Gfx8,
    Gfx900 "gfx900" 0x2c Gfx900,
    Gfx902 "gfx902" 0x2d Gfx900,
    Gfx904 "gfx904" 0x2e Gfx904,
    Gfx906 "gfx906" 0x2f Gfx906,
    Gfx908 "gfx908" 0x30 Gfx908,
    Gfx909 "gfx909" 0x31 Gfx900,
    Gfx90a "gfx90a" 0x3f Gfx90a,
    Gfx90c "gfx90c" 0x32 Gfx900,
    Gfx942 "gfx942" 0x4c Gfx942,
    Gfx950 "gfx950" 0x4f Gfx950,
    Gfx1010 "gfx1010" 0x33 Gfx10,
    Gfx1011 "gfx1011" 0x34 Gfx1011,
    Gfx1012 "gfx1012" 0x35 Gfx1011,
    Gfx1013 "gfx1013" 0x42 Gfx10,
    Gfx1030 "gfx1030" 0x36 Gfx103,
    Gfx1031 "gfx1031" 0x37 Gfx103,
    Gfx1032 "gfx1032" 0x38 Gfx103,
    Gfx1033 "gfx1033" 0x39 Gfx103,
    Gfx1034 "gfx1034" 0x3e Gfx103,
    Gfx1035 "gfx1035" 0x3d Gfx103,
    Gfx1036 "gfx1036" 0x45 Gfx103,
    Gfx1100 "gfx1100" 0x41 Gfx11,
    Gfx1101 "gfx1101" 0x46 Gfx11,
    Gfx1102 "gfx1102" 0x47 Gfx11,
    Gfx1103 "gfx1103" 0x44 Gfx11,
    Gfx1150 "gfx1150" 0x43 Gfx115,
    Gfx1151 "gfx1151" 0x4a Gfx115,
    Gfx1152 "gfx1152" 0x55 Gfx115,
    Gfx1153 "gfx1153" 0x58 Gfx115,
    Gfx1200 "gfx1200" 0x48 Gfx12,
    Gfx1201 "gfx1201" 0x4e Gfx12,
    Gfx9Generic "gfx9-generic" 0x51 Gfx9,
    Gfx94Generic "gfx9-4-generic" 0x5f Gfx94,
    Gfx101Generic "gfx10-1-generic" 0x52 Gfx10,
    Gfx103Generic "gfx10-3-generic" 0x53 Gfx103,
    Gfx11Generic "gfx11-generic" 0x54 Gfx11,
    Gfx12Generic "gfx12-generic" 0x59 Gfx12,
}

impl Processor {
    /// The processor of that name.
    pub(crate) fn from_name(name: &str) -> Option<Processor> {
        Self::ALL.iter().copied().find(|p| p.name() == name)
    }

    /// The processor's generation.
    #[inline]
    pub const fn generation(self) -> Generation {
        self.family().generation()
    }

    /// Whether this is a generic target, which needs code object v6.
    pub const fn is_generic(self) -> bool {
        self as u8 >= Processor::Gfx9Generic as u8
    }

    /// Whether code compiled for `self` runs on `device`.
    pub fn runs_on(self, device: Processor) -> bool {
        use Family::*;
        self == device
            || match self {
                Processor::Gfx9Generic => matches!(device.family(), Gfx900 | Gfx904 | Gfx906),
                Processor::Gfx94Generic => matches!(device.family(), Gfx942 | Gfx950),
                Processor::Gfx101Generic => matches!(device.family(), Gfx10 | Gfx1011),
                Processor::Gfx103Generic => device.family() == Gfx103,
                Processor::Gfx11Generic | Processor::Gfx12Generic => {
                    device.generation() == self.generation()
                }
                _ => false,
            }
    }
}

impl fmt::Display for Processor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
