//! What each kernel needs of the hardware, and the occupancy that follows.

use std::fmt;

use crate::Target;
use crate::compiled::CompiledKernel;

/// A kernel's resources, its callees' included.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct KernelReport {
    /// The kernel's name.
    pub name: String,
    /// The target ID.
    pub target: String,
    /// Lanes in a wave.
    pub wave_size: u32,
    /// SGPRs, with VCC and the other special registers.
    pub sgprs: u32,
    /// VGPRs.
    pub vgprs: u32,
    /// AGPRs.
    pub agprs: u32,
    /// Dwords that the kernel itself spills from SGPRs.
    pub sgpr_spills: u32,
    /// Dwords that the kernel itself spills from VGPRs.
    pub vgpr_spills: u32,
    /// Static LDS for each workgroup.
    pub lds_bytes: u32,
    /// Whether it uses LDS whose size the launch gives. The occupancy leaves that out.
    pub dynamic_lds: bool,
    /// Private memory for each work-item.
    pub scratch_bytes: u32,
    /// Whether recursion, `%gpu_alloca` or an imported function can take more than that.
    pub dynamic_stack: bool,
    /// The size of its arguments, hidden ones included.
    pub kernarg_bytes: u32,
    /// The size of its own code.
    pub code_bytes: u32,
    /// The most work-items in a workgroup.
    pub max_workgroup_size: u32,
    /// Waves that each SIMD can hold, with workgroups of that size.
    pub occupancy: u32,
    /// What keeps it from holding more.
    pub limited_by: Limiter,
}

/// What bounds a kernel's occupancy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "lowercase"))]
pub enum Limiter {
    /// Nothing: every wave slot is filled.
    Hardware,
    /// Whole workgroups of this size fill no more slots.
    Workgroup,
    /// Vector registers.
    Vgprs,
    /// Scalar registers.
    Sgprs,
    /// LDS.
    Lds,
}

impl fmt::Display for Limiter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl KernelReport {
    pub(crate) fn new(target: Target, compiled: &CompiledKernel) -> Self {
        let kernel = &compiled.kernel;
        let (usage, sgprs) = (kernel.usage, kernel.declared_sgprs(target));
        let bounds = [
            (target.max_waves(), Limiter::Hardware),
            (target.waves_with_lds(0, kernel.max_workgroup_size), Limiter::Workgroup),
            (target.waves_with_vgprs(kernel.declared_vgprs(target)), Limiter::Vgprs),
            (target.waves_with_sgprs(sgprs), Limiter::Sgprs),
            (target.waves_with_lds(kernel.lds_bytes, kernel.max_workgroup_size), Limiter::Lds),
        ];
        let (occupancy, limited_by) =
            bounds.into_iter().min_by_key(|&(waves, _)| waves).unwrap_or(bounds[0]);
        Self {
            name: compiled.name.clone(),
            target: target.to_string(),
            wave_size: target.wave_size(),
            sgprs,
            vgprs: usage.vgprs,
            agprs: usage.agprs,
            sgpr_spills: usage.sgpr_spills,
            vgpr_spills: usage.vgpr_spills,
            lds_bytes: kernel.lds_bytes,
            dynamic_lds: compiled.dynamic_lds,
            scratch_bytes: usage.frame_bytes,
            dynamic_stack: usage.dynamic_stack,
            kernarg_bytes: kernel.kernarg_size,
            code_bytes: compiled.code_bytes,
            max_workgroup_size: kernel.max_workgroup_size,
            occupancy,
            limited_by,
        }
    }

    /// A table with a row for each report. A `+` marks a size that can grow at run time.
    pub fn table(reports: &[Self]) -> String {
        let heading = [
            "kernel",
            "target",
            "sgprs",
            "vgprs",
            "agprs",
            "spills s/v",
            "lds",
            "scratch",
            "code",
            "waves",
            "limited by",
        ];
        let rows: Vec<_> =
            [heading.map(str::to_owned)].into_iter().chain(reports.iter().map(Self::row)).collect();
        let widths: [usize; 11] = std::array::from_fn(|column| {
            rows.iter().map(|row| row[column].len()).max().unwrap_or(0)
        });
        let line = |row: &[String; 11]| {
            let cells =
                row.iter().zip(widths).enumerate().map(|(column, (cell, width))| match column {
                    0 | 1 | 10 => format!("{cell:<width$}"),
                    _ => format!("{cell:>width$}"),
                });
            cells.collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
        };
        rows.iter().map(line).collect()
    }

    fn row(&self) -> [String; 11] {
        let growing = |bytes: u32, grows: bool| format!("{bytes}{}", if grows { "+" } else { "" });
        [
            self.name.clone(),
            format!("{}/{}", self.target, self.wave_size),
            self.sgprs.to_string(),
            self.vgprs.to_string(),
            self.agprs.to_string(),
            format!("{}/{}", self.sgpr_spills, self.vgpr_spills),
            growing(self.lds_bytes, self.dynamic_lds),
            growing(self.scratch_bytes, self.dynamic_stack),
            self.code_bytes.to_string(),
            self.occupancy.to_string(),
            self.limited_by.to_string(),
        ]
    }
}
