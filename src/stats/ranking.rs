//! The difference of two ROC-AUCs on the same rows.

use super::interval::Interval;
use super::mean::floor::Floor;
use super::method::{Method, RankingMethod};
use super::numeric::atoms::{Atom, Bins, coarsened, mean_and_squares, scaled_to, total_weight};
use super::numeric::normal::normal_quantile;
use super::numeric::simulate::{Sway, chance_within};
use super::sample::Sample;
use crate::base::pairs::{Side, Sides};

#[derive(Clone, Copy, Debug)]
pub struct RankedRow {
    pub positive: bool,
    /// The candidate's score, then the baseline's.
    pub scores: Sides<f64>,
}

/// One class's terms: each row's placement under the candidate minus that under the baseline.
#[derive(Clone, Debug)]
struct Class {
    size: f64,
    terms: Vec<Atom>,
}

impl Class {
    fn scaled(&self, factor: f64) -> Self {
        Self { size: self.size * factor, terms: scaled_to(&self.terms, self.size * factor) }
    }

    fn variance(&self) -> f64 {
        mean_and_squares(&self.terms).1 / (self.size - 1.0)
    }
}

#[derive(Clone, Debug)]
pub struct RankingSample {
    method: RankingMethod,
    size: u64,
    /// The candidate's AUC and the baseline's, and the classes with the smaller first. `None` with one class only.
    ranked: Option<(Sides<f64>, [Class; 2])>,
}

impl RankingSample {
    pub fn new(method: RankingMethod, rows: &[RankedRow]) -> Self {
        let positives = rows.iter().filter(|row| row.positive).count();
        let ranked = (0 < positives && positives < rows.len()).then(|| {
            let (candidate, baseline) =
                rayon::join(|| placements(rows, Side::Candidate), || placements(rows, Side::Baseline));
            let members = |positive| (0..rows.len()).filter(move |&row| rows[row].positive == positive);
            let class = |positive| Class {
                size: members(positive).count() as f64,
                terms: members(positive).map(|row| candidate[row] - baseline[row]).collect::<Bins>().atoms(),
            };
            let area = |placements: &Vec<f64>| members(true).map(|row| placements[row]).sum::<f64>() / positives as f64;
            let positives_first = 2 * positives <= rows.len();
            (
                Sides { candidate: area(&candidate), baseline: area(&baseline) },
                [class(positives_first), class(!positives_first)],
            )
        });
        Self { method, size: rows.len() as u64, ranked }
    }

    /// The candidate's AUC and the baseline's.
    pub fn areas(&self) -> Option<Sides<f64>> {
        self.ranked.as_ref().map(|(areas, _)| *areas)
    }

    /// The interval on a suite of `size` in the same proportions.
    fn scaled_to(&self, size: u64, alpha: f64) -> Option<Interval> {
        let (_, classes) = self.ranked.as_ref()?;
        let [smaller, larger] = &classes.each_ref().map(|class| class.scaled(size as f64 / self.size as f64));
        match self.method {
            RankingMethod::Bernstein => {
                let mean_term = Floor::Betting.interval(&smaller.terms, &smaller.terms, alpha / 2.0);
                Some(widened(mean_term, bernstein_slack(smaller, larger, alpha))).filter(|found| found.width() < 1.0)
            }
            RankingMethod::Delong if smaller.size < 2.0 => None,
            RankingMethod::Delong => {
                Some(widened(Interval::point(self.estimate()?), delong_reach(smaller, larger, alpha)))
            }
        }
    }
}

fn delong_reach(smaller: &Class, larger: &Class, alpha: f64) -> f64 {
    normal_quantile(1.0 - alpha / 2.0) * (smaller.variance() / smaller.size + larger.variance() / larger.size).sqrt()
}

/// For each row, the share of the other class that one side ranks on the right side of it. Ties count a half.
fn placements(rows: &[RankedRow], side: Side) -> Vec<f64> {
    let mut order: Vec<_> =
        rows.iter().enumerate().map(|(index, row)| (row.scores[side], row.positive, index)).collect();
    order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let positives = rows.iter().filter(|row| row.positive).count() as f64;
    let negatives = rows.len() as f64 - positives;
    let (mut positives_above, mut negatives_below) = (positives, 0.0);
    let mut placements = vec![0.0; rows.len()];
    for tied in order.chunk_by(|a, b| a.0 == b.0) {
        let tied_positives = tied.iter().filter(|(_, positive, _)| *positive).count() as f64;
        let tied_negatives = tied.len() as f64 - tied_positives;
        positives_above -= tied_positives;
        for &(_, positive, index) in tied {
            placements[index] = match positive {
                true => (negatives_below + tied_negatives / 2.0) / negatives,
                false => (positives_above + tied_positives / 2.0) / positives,
            };
        }
        negatives_below += tied_negatives;
    }
    placements
}

/// How far the larger class's placements can be from their population's.
fn bernstein_slack(smaller: &Class, larger: &Class, alpha: f64) -> f64 {
    let band = |size: f64, error: f64| ((2.0 / error).ln() / (2.0 * size)).sqrt().min(1.0);
    let size = larger.size;
    let mut slack = 2.0 * band(size, 0.36 * alpha);
    if size > 1.0 {
        let (log, ratio) = ((40.0 / alpha).ln(), (size / (size - 1.0)).sqrt());
        let deviation = ratio.min(larger.variance().sqrt() + 2.0 * ratio * band(smaller.size, 0.01 * alpha));
        slack = slack.min(deviation * (2.0 * log / size).sqrt() + 14.0 * log / (3.0 * (size - 1.0)));
    }
    slack
}

fn widened(interval: Interval, slack: f64) -> Interval {
    Interval::new((interval.lower - slack).max(-1.0), (interval.upper + slack).min(1.0))
}

impl Sample for RankingSample {
    fn method(&self) -> Method {
        Method::Ranking(self.method)
    }

    fn size(&self) -> u64 {
        self.size
    }

    fn estimate(&self) -> Option<f64> {
        self.areas().map(|Sides { candidate, baseline }| candidate - baseline)
    }

    fn interval(&self, alpha: f64) -> Interval {
        self.scaled_to(self.size, alpha).unwrap_or(Interval::UNBOUNDED)
    }

    fn would_show(&self, region: Interval, size: u64, alpha: f64) -> bool {
        self.scaled_to(size, alpha).is_some_and(|interval| interval.lies_within(region))
    }

    /// Each row's term is drawn as it stands. Drawing the other class too moves every term, and to first order it
    /// moves them all by that class's own drift.
    fn chance_to_show(&self, region: Interval, size: u64, alpha: f64) -> f64 {
        let (Some((_, classes)), Some(estimate), Some(_)) =
            (&self.ranked, self.estimate(), self.scaled_to(size, alpha))
        else {
            return 0.0;
        };
        let terms = classes.each_ref().map(|class| coarsened(&class.terms));
        // A row moves the estimate by its term's distance from it, over the size of its class.
        let pulls = terms.iter().zip(classes).flat_map(|(terms, class)| {
            terms.iter().map(move |term| Atom { value: (term.value - estimate) / class.size, ..*term })
        });
        chance_within(&pulls.collect::<Vec<_>>(), size, region, Sway::ByClasses, |suite, region| {
            let mut counts = suite.iter().map(|atom| atom.weight);
            let mut drawn = terms.each_ref().map(|terms| {
                let terms: Vec<_> =
                    terms.iter().zip(&mut counts).map(|(term, weight)| Atom { weight, ..*term }).collect();
                Class { size: total_weight(&terms), terms }
            });
            drawn.sort_by(|a, b| a.size.total_cmp(&b.size));
            let [smaller, larger] = &drawn;
            let drift = mean_and_squares(&larger.terms).0 - estimate;
            let reach = match self.method {
                _ if smaller.size < 2.0 => return false,
                RankingMethod::Bernstein => bernstein_slack(smaller, larger, alpha),
                RankingMethod::Delong => delong_reach(smaller, larger, alpha),
            };
            let room = Interval::new(region.lower + reach - drift, region.upper - reach - drift);
            match self.method {
                RankingMethod::Bernstein => {
                    room.width() > 0.0 && Floor::Betting.shows(&smaller.terms, room, alpha / 2.0)
                }
                RankingMethod::Delong => room.contains(mean_and_squares(&smaller.terms).0),
            }
        })
    }

    fn rounds_to_whole_cases(&self) -> bool {
        false
    }
}
