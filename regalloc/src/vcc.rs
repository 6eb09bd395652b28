//! Gives VCC to lane masks, so that compares, selects and carries can take their short forms.

use crate::liveness::Liveness;
use crate::webs::Web;

/// The memory of the choice.
#[derive(Default)]
pub(crate) struct Vcc {
    /// The positions over which no mask can have VCC, by their starts.
    barred: Vec<(u32, u32)>,
    /// The masks that live within one block, by their ends.
    candidates: Vec<(u32, u32)>,
}

impl Vcc {
    /// Reports the webs that get VCC. Taking the mask that ends first, again and again, serves the
    /// greatest number.
    pub fn choose(&mut self, live: &Liveness, webs: &[Web], mut report: impl FnMut(u32)) {
        self.candidates.clear();
        for (index, web) in (0..).zip(webs).filter(|(_, web)| web.is_mask) {
            self.candidates.push((web.end, index));
        }
        if self.candidates.is_empty() {
            return;
        }
        self.candidates.sort_unstable();
        self.barred.clear();
        // Later passes count on VCC being dead at the end of a block, where edges read their arguments.
        self.barred.extend(live.wave.starts.iter().map(|&at| (at.saturating_sub(1), at + 1)));
        self.barred.extend(live.calls.iter().map(|&at| (at, at + 1)));
        self.barred.extend(&live.fixed_vcc);
        self.barred.sort_unstable();
        let mut barred = self.barred.iter().peekable();
        let mut free_from = 0;
        for &(end, index) in &self.candidates {
            while let Some(&(_, until)) = barred.next_if(|(start, _)| *start < end) {
                free_from = until.max(free_from);
            }
            if webs[index as usize].start >= free_from {
                report(index);
                free_from = end;
            }
        }
    }
}
