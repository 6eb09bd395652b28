//! Seeded pseudo-random numbers, for junk and for the choices that hardware is free to make.

const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

/// Scrambles a number (the SplitMix64 finaliser).
#[inline]
pub(crate) fn mix(mut x: u64) -> u64 {
    x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

/// A SplitMix64 generator.
pub(crate) struct Random(pub u64);

impl Random {
    #[inline]
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(GOLDEN_RATIO);
        mix(self.0)
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.next() % bound as u64) as usize
    }
}

/// Fills memory with bytes that no program should rely on.
pub(crate) fn fill_with_junk(bytes: &mut [u8], seed: u64) {
    /// A prime, so that no power-of-two stride sees one value.
    const PERIOD: usize = 251;
    let mut random = Random(seed);
    let mut filled = PERIOD.min(bytes.len());
    for chunk in bytes[..filled].chunks_mut(8) {
        chunk.copy_from_slice(&random.next().to_le_bytes()[..chunk.len()]);
    }
    while filled < bytes.len() {
        let more = filled.min(bytes.len() - filled);
        bytes.copy_within(..more, filled);
        filled += more;
    }
}
