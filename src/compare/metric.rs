//! What is measured, how it is summed up, and in what unit.

use super::naming::{self, Hint};
use crate::policy::Label;
use crate::run::{Better, Column, Run, Usage};
use crate::stats::{Fraction, Interval};

/// A column that both runs may have.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Measure {
    Score(String),
    Usage(Usage),
}

impl Measure {
    pub fn column<'a>(&self, run: &'a Run) -> Option<&'a Column> {
        match self {
            Self::Score(name) => run.rows.scores().get(name),
            Self::Usage(usage) => Some(run.rows.usage(*usage)),
        }
    }

    /// Its name in a run.
    pub fn field(&self) -> &str {
        match self {
            Self::Score(name) => name,
            Self::Usage(usage) => usage.field(),
        }
    }

    pub fn unit(&self) -> Unit {
        match self {
            Self::Score(_) => Unit::Plain,
            Self::Usage(Usage::Latency) => Unit::Milliseconds,
            Self::Usage(Usage::Cost) => Unit::Dollars,
            Self::Usage(Usage::InputTokens | Usage::OutputTokens) => Unit::Tokens,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Statistic {
    /// The mean of verdicts. Under `on_error: fail` an errored case takes the failing one.
    Rate {
        on_error: Option<f64>,
    },
    /// The mean of a bounded score, whose range is `assumed` when nothing declares it.
    Score {
        assumed: bool,
    },
    UnboundedMean,
    /// A quantile of the per-case differences.
    Quantile(Fraction),
    /// The candidate's quantile minus the baseline's.
    Shift(Fraction),
    RocAuc(Label),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// A share, shown times 100.
    Points,
    Plain,
    Milliseconds,
    Dollars,
    Tokens,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Metric {
    pub name: String,
    pub measure: Measure,
    pub statistic: Statistic,
    /// What the measure's values lie in. Every rate and score has one.
    pub range: Option<Interval>,
    pub better: Better,
    /// The policy or a run says which way is better, or it goes without saying.
    pub better_is_declared: bool,
    /// How the two files disagree about this metric's scale.
    pub conflict: Option<String>,
}

impl Metric {
    pub fn unit(&self) -> Unit {
        match self.statistic {
            Statistic::Rate { .. } | Statistic::RocAuc(_) => Unit::Points,
            _ => self.measure.unit(),
        }
    }

    pub fn is_rate(&self) -> bool {
        matches!(self.statistic, Statistic::Rate { .. })
    }

    pub fn quantile(&self) -> Option<Fraction> {
        if let Statistic::Quantile(level) | Statistic::Shift(level) = self.statistic { Some(level) } else { None }
    }

    /// The furthest that the two runs can be apart.
    pub fn widest_difference(&self) -> Option<f64> {
        if self.unit() == Unit::Points { Some(1.0) } else { self.range.map(Interval::width) }
    }

    /// What its name suggests, unless something says which way is better.
    pub fn hint(&self) -> Hint {
        if self.better_is_declared { Hint::None } else { naming::hint(&self.name) }
    }

    pub fn direction_is_in_doubt(&self) -> bool {
        self.hint() != Hint::None
    }
}
