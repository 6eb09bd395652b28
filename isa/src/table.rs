//! The instruction table.

use crate::{OpInfo, Target};

/// An operation.
#[allow(non_camel_case_types, missing_docs)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u16)]
pub enum Op {
    s_nop,
    s_code_end,
    v_lshlrev_b64,
    v_lshrrev_b64,
    v_ashrrev_i64,
}

impl Op {
    /// The operation's row of the table.
    pub fn info(self) -> &'static OpInfo {
        unimplemented!()
    }
}

impl Target {
    /// Whether `op` has a 16-bit result and leaves the other half of its register alone.
    pub fn keeps_high_half(self, _op: Op) -> bool {
        unimplemented!()
    }
}
