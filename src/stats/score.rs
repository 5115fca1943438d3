//! Differences in a known range: scores, and rates averaged over replicates or groups.

use super::atoms::{Atom, Bins, coarsened, scaled_to};
use super::floor::Floor;
use super::simulate::{Sway, chance_within};
use super::{Interval, MeanMethod, Method, Sample};

/// Gathers differences one at a time, in constant memory.
#[derive(Debug)]
pub struct ScoreSampleBuilder {
    range: f64,
    size: u64,
    sum: f64,
    certain: Bins,
    /// Units with an unknown part: their estimates, their lowest and their highest possibilities.
    uncertain: [Bins; 3],
}

impl ScoreSampleBuilder {
    /// `range` is the width of the score's range, so that a difference lies in [-range, range].
    pub fn new(range: f64) -> Self {
        Self { range, size: 0, sum: 0.0, certain: Bins::default(), uncertain: Default::default() }
    }

    #[inline]
    pub fn add(&mut self, difference: f64, count: u64) {
        if count > 0 {
            self.size += count;
            self.sum += difference * count as f64;
            self.certain.add(difference / self.range, count as f64);
        }
    }

    /// Adds a unit that was observed in part.
    pub fn add_partial(&mut self, estimate: f64, possible: Interval) {
        self.size += 1;
        self.sum += estimate;
        self.uncertain[0].add(estimate / self.range, 1.0);
        self.add_unknown(possible, 1);
    }

    /// Adds `count` units whose difference is known only to lie in `possible`.
    pub fn add_unknown(&mut self, possible: Interval, count: u64) {
        if count > 0 {
            self.uncertain[1].add(possible.lower / self.range, count as f64);
            self.uncertain[2].add(possible.upper / self.range, count as f64);
        }
    }

    pub fn finish(self, method: MeanMethod) -> ScoreSample {
        let certain = self.certain.atoms();
        let [observed, lowest, highest] = self.uncertain.map(|bins| {
            let mut atoms = [&certain[..], &bins.atoms()].concat();
            atoms.iter_mut().for_each(|atom| atom.value = atom.value.clamp(-1.0, 1.0));
            atoms.sort_by(|a, b| a.value.total_cmp(&b.value));
            atoms
        });
        let Self { range, size, sum, .. } = self;
        ScoreSample { floor: Floor::for_method(method), range, size, sum, observed, lowest, highest }
    }
}

#[derive(Clone, Debug)]
pub struct ScoreSample {
    floor: Floor,
    range: f64,
    size: u64,
    sum: f64,
    /// The atoms are differences divided by `range`.
    observed: Vec<Atom>,
    lowest: Vec<Atom>,
    highest: Vec<Atom>,
}

impl ScoreSample {
    fn shows(&self, atoms: &[Atom], region: Interval, alpha: f64) -> bool {
        self.floor.shows(atoms, Interval::new(region.lower / self.range, region.upper / self.range), alpha)
    }
}

impl Sample for ScoreSample {
    fn method(&self) -> Method {
        Method::Mean(self.floor.method())
    }

    fn size(&self) -> u64 {
        self.size
    }

    fn estimate(&self) -> Option<f64> {
        (self.size > 0).then(|| self.sum / self.size as f64)
    }

    fn interval(&self, alpha: f64) -> Interval {
        if self.size == 0 {
            return Interval::UNBOUNDED;
        }
        let unit = self.floor.interval(&self.lowest, &self.highest, alpha);
        Interval::new(unit.lower * self.range, unit.upper * self.range)
    }

    fn would_show(&self, region: Interval, size: u64, alpha: f64) -> bool {
        self.shows(&scaled_to(&self.observed, size as f64), region, alpha)
    }

    fn chance_to_show(&self, region: Interval, size: u64, alpha: f64) -> f64 {
        chance_within(&coarsened(&self.observed), size, region, Sway::Bounded, |suite, region| {
            self.shows(suite, region, alpha)
        })
    }

    fn rounds_to_whole_cases(&self) -> bool {
        false
    }
}
