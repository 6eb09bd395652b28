//! How far apart a scheduler should keep a vector instruction and the reader of its result, so
//! that no `s_nop` is needed. These are the common cases only: the exact rules need registers.

use crate::{Class, Feature, Form, Op, Target, Traits};

/// On targets that count wait states, how many instructions after `op` any reader should come.
#[inline]
pub fn result_distance(op: Op, target: Target) -> Option<u8> {
    if target.has(Feature::Wave32) {
        return None;
    }
    let info = op.info();
    Some(if info.is(Traits::MFMA) {
        target.matrix_passes(op) + 3
    } else {
        1 + u8::from(info.is(Traits::TRANS) && target.has(Feature::Cdna3))
    })
}

/// How many instructions after a vector instruction some reader of its result should come.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reader {
    scalar: u8,
    vector: u8,
}

impl Reader {
    /// The needs of `op` in `form`.
    #[inline]
    pub fn of(op: Op, form: Form, target: Target) -> Reader {
        if target.has(Feature::Wave32) {
            return Reader::default();
        }
        let (info, is_cdna3) = (op.info(), target.has(Feature::Cdna3));
        let (scalar, vector) = match (info.class, op) {
            (_, Op::v_readlane_b32 | Op::v_writelane_b32 | Op::v_readfirstlane_b32) => {
                (5, 1 + u8::from(is_cdna3))
            }
            (Class::Valu, _) => (
                if is_cdna3 { 3 } else { 1 },
                if form.is_dpp() || info.is(Traits::MFMA) { 3 } else { 1 },
            ),
            (class, _) if class.is_vector_memory() => (6, 1),
            _ => (1, 1),
        };
        Reader { scalar, vector }
    }

    /// The distance for a result in scalar registers, or else in vector ones.
    #[inline]
    pub fn distance(self, is_scalar: bool) -> u8 {
        if is_scalar { self.scalar } else { self.vector }
    }
}
