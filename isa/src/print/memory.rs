//! Memory instructions and their modifiers.

use super::Printer;
use crate::codec::{LDS_OPCODE_BIT, reverses_data};
use crate::{Access, Addressing, Banks, Cache, Class, Feature, Generation, Role, Traits};
use std::fmt;

impl Printer<'_, '_> {
    pub(super) fn memory(&mut self) -> fmt::Result {
        let (inst, info, mods) = (self.inst, self.inst.info(), self.inst.mods);
        for (index, expected) in info.operands.iter().enumerate() {
            let is_buffer = matches!(info.class, Class::Buffer | Class::TypedBuffer);
            match expected.role {
                Role::Tied => {}
                Role::Result
                    if inst.operands[index].is_none()
                        || is_buffer && info.access == Access::Atomic => {}
                Role::Offset if info.class == Class::Smem => self.scalar_offset(index)?,
                _ if expected.banks == Banks::ABSENT => {}
                Role::Data if reverses_data(self.target, info) => {
                    self.operand(2 * info.operands.len() - 3 - index)?
                }
                _ => self.operand(index)?,
            }
        }
        if info.class == Class::TypedBuffer {
            self.flag(mods.control != 1, format_args!("format:{}", mods.control))?;
        }
        for (bit, name) in [
            (Addressing::IDXEN, "idxen"),
            (Addressing::OFFEN, "offen"),
            (Addressing::ADDR64, "addr64"),
        ] {
            self.flag(mods.addressing.contains(bit), name)?;
        }
        if info.is(Traits::TWO_ADDRESS) {
            self.number("offset0", mods.offset & 0xff)?;
            self.number("offset1", mods.offset >> 8)?;
        } else if info.class != Class::Smem {
            self.number("offset", mods.offset)?;
        }
        self.cache_policy()?;
        self.flag(self.target.encoding(inst.op).opcode & LDS_OPCODE_BIT != 0, "lds")
    }

    fn scalar_offset(&mut self, index: usize) -> fmt::Result {
        let mods = self.inst.mods;
        let offset = if self.target.generation() <= Generation::Gfx7 {
            mods.offset / 4
        } else {
            mods.offset
        };
        let offset = fmt::from_fn(|out| {
            write!(out, "{}{:#x}", if offset < 0 { "-" } else { "" }, offset.unsigned_abs())
        });
        match self.inst.operands[index].reg() {
            sgpr if self.inst.info().access == Access::Cache => self.item(format_args!(
                "{offset}, {}, {}",
                sgpr.unwrap_or(crate::Reg::NULL),
                mods.control
            )),
            Some(sgpr) if self.target.has(Feature::ScalarLoadOffsetPlusSgpr) => {
                self.item(format_args!("{sgpr} offset:{offset}"))
            }
            Some(sgpr) => self.item(sgpr),
            None => self.item(offset),
        }
    }

    fn cache_policy(&mut self) -> fmt::Result {
        let info = self.inst.info();
        let mut cache = self.inst.mods.cache;
        if info.access == Access::Atomic
            && info.class != Class::Ds
            && !self.inst.operands[0].is_none()
        {
            cache |= Cache::GLC;
        }
        if self.target.has(Feature::CacheScopeField) {
            return self.hint_and_scope(cache);
        }
        let names = if self.target.has(Feature::CacheScopeBits) && info.class != Class::Smem {
            [(Cache::SC0, "sc0"), (Cache::NT, "nt"), (Cache::SC1, "sc1")]
        } else {
            [(Cache::GLC, "glc"), (Cache::SLC, "slc"), (Cache::DLC, "dlc")]
        };
        names.into_iter().try_for_each(|(bit, name)| self.flag(cache.contains(bit), name))
    }

    fn hint_and_scope(&mut self, cache: Cache) -> fmt::Result {
        let (hint, scope) = (usize::from(cache.0 & Cache::TH.0), usize::from(cache.0 >> 3 & 3));
        let is_system = cache.contains(Cache::SCOPE_SYS);
        let (kind, names) = match self.inst.info().access {
            Access::Atomic => {
                ("ATOMIC", ["", "RETURN", "NT", "NT_RETURN", "CASCADE_RT", "", "CASCADE_NT", ""])
            }
            Access::Store => (
                "STORE",
                [
                    "",
                    "NT",
                    "HT",
                    if is_system { "BYPASS" } else { "WB" },
                    "NT_RT",
                    "RT_NT",
                    "NT_HT",
                    "NT_WB",
                ],
            ),
            _ => (
                "LOAD",
                [
                    "",
                    "NT",
                    "HT",
                    if is_system { "BYPASS" } else { "LU" },
                    "NT_RT",
                    "RT_NT",
                    "NT_HT",
                    "",
                ],
            ),
        };
        self.flag(hint != 0, format_args!("th:TH_{kind}_{}", names[hint]))?;
        self.flag(scope != 0, format_args!("scope:SCOPE_{}", ["CU", "SE", "DEV", "SYS"][scope]))
    }
}
