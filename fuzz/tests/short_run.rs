//! A short seeded run of the fuzzer.

use wavelift_fuzz::{Judge, minimize};

#[test]
fn random_programs_give_the_interpreters_results() {
    let mut judge = Judge::default();
    if let Some((case, failure)) = (0..150).find_map(|seed| judge.try_seed(seed)) {
        let (case, failure) = minimize(case, failure);
        panic!("{}\n{case}", failure.message);
    }
    let totals = judge.totals;
    assert!(
        totals.trapping + totals.discarded < totals.programs / 4,
        "too few run to their end: {totals:?}"
    );
}
