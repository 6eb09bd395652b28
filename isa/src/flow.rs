//! Forward analysis of machine code, over every path.
//!
//! Code is cut into *regions* at the targets of its branches. A region is entered only at its top
//! and may be left anywhere, so a state is stored for each region and not for each basic block.

/// What an analysis knows at one point.
pub trait State: Default {
    /// Becomes a copy of `other`, keeping its own memory.
    fn assign(&mut self, other: &Self);

    /// Takes in another path to the same point, and gives whether that changed anything.
    fn join(&mut self, other: &Self) -> bool;
}

/// Finds the state at the top of each region. Reusing one saves its allocations.
#[derive(Debug, Default)]
pub struct Solver<S> {
    edges: Edges<S>,
    current: S,
}

/// Where a visit to a region sends its states.
#[derive(Debug, Default)]
pub struct Edges<S> {
    states: Vec<S>,
    progress: Vec<Progress>,
    /// The first region that has become stale since this was last reset.
    first_stale: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Progress {
    Unreached,
    Stale,
    Settled,
}

impl<S: State> Edges<S> {
    /// Records that control can enter `region` in `state`.
    pub fn reach(&mut self, region: usize, state: &S) {
        if self.progress[region] == Progress::Unreached {
            self.states[region].assign(state);
        } else if !self.states[region].join(state) {
            return;
        }
        self.progress[region] = Progress::Stale;
        self.first_stale = self.first_stale.min(region);
    }
}

impl<S: State> Solver<S> {
    /// Visits the reachable regions until each one's last visit began with all that can reach it.
    ///
    /// `starts` holds each region's first instruction. `enter` sets up the state of the first
    /// region. `visit` takes a state through a region, and reports each way out, falling through
    /// included.
    pub fn solve(
        &mut self,
        starts: &[u32],
        enter: impl FnOnce(&mut S),
        mut visit: impl FnMut(usize, &mut S, &mut Edges<S>),
    ) {
        let Some(&last_start) = starts.last() else {
            return;
        };
        let (edges, count) = (&mut self.edges, starts.len());
        if edges.states.len() < count {
            edges.states.resize_with(count, S::default);
        }
        edges.progress.clear();
        edges.progress.resize(count, Progress::Unreached);
        enter(&mut edges.states[0]);
        edges.progress[0] = Progress::Stale;

        // Settling a loop at once saves visiting what follows it twice, but repeats an inner loop
        // for each loop around it. So that has a budget, after which whole sweeps take over.
        let mut budget = 2 * (last_start as usize + count);
        let (mut region, mut next_sweep) = (0, count);
        while region < count {
            let mut next = region + 1;
            if edges.progress[region] == Progress::Stale {
                edges.progress[region] = Progress::Settled;
                edges.first_stale = count;
                self.current.assign(&edges.states[region]);
                visit(region, &mut self.current, edges);
                let header = edges.first_stale;
                if header <= region {
                    match budget
                        .checked_sub((starts[region] - starts[header]) as usize + next - header)
                    {
                        Some(rest) => (budget, next) = (rest, header),
                        None => next_sweep = next_sweep.min(header),
                    }
                }
            }
            region = if next < count { next } else { std::mem::replace(&mut next_sweep, count) };
        }
    }
}
