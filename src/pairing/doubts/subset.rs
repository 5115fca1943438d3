//! Whether the cases that one run was given were picked by how the other run did on them.
//!
//! A system that is run again on only the failures of another looks better than it, however bad it is.

use crate::base::pairs::Side;
use crate::pairing::values::pair::Observation;
use crate::pairing::values::pairs::Pairs;

/// A random subset leans as far as a chosen one less often than this.
const CHANCE: f64 = 0.001;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ChosenSubset {
    /// The run whose outcomes chose it.
    pub side: Side,
    /// That run's mean on the cases that were kept, and on the rest.
    pub kept: f64,
    pub left_out: f64,
}

impl ChosenSubset {
    pub fn among(pairs: Pairs) -> Option<Self> {
        let pairing = pairs.pairing;
        let has_more = |&side: &Side| pairing.rules.exclude_unpaired && pairing.only_in[side] > 0;
        [Side::Baseline, Side::Candidate].into_iter().filter(has_more).find_map(|side| {
            let valued = pairs
                .iter()
                .filter_map(|pair| Some((pair.sides[side].value()?, pair.sides[side.other()] != Observation::Absent)));
            let mut values: Vec<_> = valued.collect();
            values.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            let mean = |kept: bool| {
                let own = values.iter().filter(|value| value.1 == kept);
                own.clone().map(|value| value.0).sum::<f64>() / own.count() as f64
            };
            is_chosen(&values).then(|| Self { side, kept: mean(true), left_out: mean(false) })
        })
    }
}

/// `values` rise, each with whether its case was kept.
///
/// A subset of one topic can be harder than the rest by more than chance, so that is not enough. By rank, it must also
/// lie at least halfway from the whole run toward the lowest, or the highest, cases that could have been picked.
fn is_chosen(values: &[(f64, bool)]) -> bool {
    let mut ranks = Vec::with_capacity(values.len());
    for tied in values.chunk_by(|a, b| a.0 == b.0) {
        ranks.extend(std::iter::repeat_n(ranks.len() as f64 + tied.len() as f64 / 2.0, tied.len()));
    }
    let size = values.iter().filter(|(_, is_kept)| *is_kept).count();
    let Some((&least, &greatest)) = ranks.first().zip(ranks.last()) else { return false };
    if least == greatest || size == 0 || size == values.len() {
        return false;
    }
    ranks.iter_mut().for_each(|rank| *rank = (*rank - least) / (greatest - least));
    let (total, count) = (ranks.iter().sum::<f64>(), ranks.len() as f64);
    let kept: f64 = ranks.iter().zip(values).filter(|(_, value)| value.1).map(|(rank, _)| rank).sum();
    let usual = total / count * size as f64;
    let furthest: f64 = if kept < usual { &ranks[..size] } else { &ranks[ranks.len() - size..] }.iter().sum();
    let evidence = [(kept, size as f64), (total - kept, count - size as f64)]
        .map(|(sum, size)| size * divergence(sum / size, total / count));
    (kept - usual) / (furthest - usual) >= 0.5 && evidence[0].max(evidence[1]) >= (2.0 / CHANCE).ln()
}

/// The exponent of Hoeffding's bound on drawing a mean of `found` from values in [0, 1] whose mean is `usual`.
fn divergence(found: f64, usual: f64) -> f64 {
    let term = |found: f64, usual: f64| if found > 0.0 { found * (found / usual).ln() } else { 0.0 };
    term(found, usual) + term(1.0 - found, 1.0 - usual)
}
