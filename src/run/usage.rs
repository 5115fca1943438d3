//! The time, money and tokens that a case took.

use std::ops::{Index, IndexMut};

/// What running a case took. Less is better for all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Usage {
    Latency,
    Cost,
    InputTokens,
    OutputTokens,
}

impl Usage {
    /// The metric that is its mean, such as `cost_mean`.
    pub fn mean_name(self) -> String {
        format!("{}_mean", self.stem())
    }

    pub fn of_mean(metric: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|usage| metric.strip_suffix("_mean") == Some(usage.stem()))
    }

    pub const ALL: [Self; 4] = [Self::Latency, Self::Cost, Self::InputTokens, Self::OutputTokens];

    /// How the names of its metrics start.
    pub fn stem(self) -> &'static str {
        match self {
            Self::Latency => "latency",
            Self::Cost => "cost",
            Self::InputTokens => "input_tokens",
            Self::OutputTokens => "output_tokens",
        }
    }

    /// Its key in the run format.
    pub fn field(self) -> &'static str {
        match self {
            Self::Latency => "latency_ms",
            Self::Cost => "cost_usd",
            Self::InputTokens => "input_tokens",
            Self::OutputTokens => "output_tokens",
        }
    }
}

/// One value for each [`Usage`], in the order of [`Usage::ALL`]. An array, since it is indexed for every row.
#[derive(Clone, Debug, Default)]
pub(super) struct ByUsage<T>(pub [T; 4]);

impl<T> Index<Usage> for ByUsage<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, usage: Usage) -> &T {
        &self.0[usage as usize]
    }
}

impl<T> IndexMut<Usage> for ByUsage<T> {
    #[inline(always)]
    fn index_mut(&mut self, usage: Usage) -> &mut T {
        &mut self.0[usage as usize]
    }
}
