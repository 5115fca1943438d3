//! One rule, and the states that it can be in.

use std::fmt;

use super::or_none;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum State {
    Pass,
    /// The evidence is not enough either way.
    Open,
    Review,
    Fail,
}

impl State {
    pub const NOT_PASSING: [Self; 3] = [Self::Fail, Self::Open, Self::Review];

    pub fn code(self) -> &'static str {
        match self {
            Self::Pass => "PASS",
            Self::Open => "INSUFFICIENT_EVIDENCE",
            Self::Review => "MANUAL_REVIEW",
            Self::Fail => "FAIL",
        }
    }

    /// When several states block, the greatest gives the exit code.
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Pass => 0,
            Self::Open => 3,
            Self::Review => 4,
            Self::Fail => 1,
        }
    }
}

/// Which side of the difference a non-inferiority margin limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// The metric may fall by at most the margin.
    Min,
    /// It may rise by at most the margin.
    Max,
}

impl Direction {
    pub const ALL: [Self; 2] = [Self::Min, Self::Max];

    pub fn word(self) -> &'static str {
        match self {
            Self::Min => "min",
            Self::Max => "max",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Superiority,
    NonInferiority { margin: f64, direction: Option<Direction> },
    Equivalence { margin: f64 },
}

impl Kind {
    pub const WORDS: [&str; 3] = ["superiority", "non_inferiority", "equivalence"];

    pub fn word(self) -> &'static str {
        Self::WORDS[match self {
            Self::Superiority => 0,
            Self::NonInferiority { .. } => 1,
            Self::Equivalence { .. } => 2,
        }]
    }

    pub fn margin(self) -> Option<f64> {
        match self {
            Self::Superiority => None,
            Self::NonInferiority { margin, .. } | Self::Equivalence { margin } => Some(margin),
        }
    }

    pub fn direction(self) -> Option<Direction> {
        if let Self::NonInferiority { direction, .. } = self { direction } else { None }
    }

    pub fn with_margin(self, margin: f64) -> Self {
        match self {
            Self::Superiority => self,
            Self::NonInferiority { direction, .. } => Self::NonInferiority { margin, direction },
            Self::Equivalence { .. } => Self::Equivalence { margin },
        }
    }
}

/// The cases that a rule or a difference is about.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope {
    #[default]
    Global,
    Slice {
        key: String,
        value: String,
    },
}

impl Scope {
    pub fn parse(text: &str) -> Option<Self> {
        if text == "global" {
            return Some(Self::Global);
        }
        let (key, value) = text.strip_prefix("slice/metadata.")?.split_once('=')?;
        Some(Self::Slice { key: key.into(), value: value.into() })
    }

    /// `lang=fa`, or nothing for the whole suite.
    pub fn short(&self) -> Option<String> {
        if let Self::Slice { key, value } = self { Some(format!("{key}={value}")) } else { None }
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.short() {
            None => f.write_str("global"),
            Some(slice) => write!(f, "slice/metadata.{slice}"),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub id: String,
    pub kind: Kind,
    pub metric: String,
    pub scope: Scope,
    pub min_support: Option<u64>,
    pub max_missing_fraction: Option<f64>,
    pub requires_manual_review: bool,
}

impl Rule {
    /// A rule on the whole suite, with no further conditions.
    pub fn new(id: impl Into<String>, kind: Kind, metric: impl Into<String>) -> Self {
        Self {
            id: id.into(),
            kind,
            metric: metric.into(),
            scope: Scope::Global,
            min_support: None,
            max_missing_fraction: None,
            requires_manual_review: false,
        }
    }

    /// Every key but `id` with its value, defaults filled in.
    pub fn settings(&self) -> Vec<(&'static str, String)> {
        vec![
            ("kind", self.kind.word().into()),
            ("metric", self.metric.clone()),
            ("direction", self.kind.direction().unwrap_or(Direction::Min).word().into()),
            ("margin", or_none(self.kind.margin())),
            ("scope", self.scope.to_string()),
            ("min_support", or_none(self.min_support)),
            ("max_missing_fraction", or_none(self.max_missing_fraction)),
            ("requires_manual_review", self.requires_manual_review.to_string()),
        ]
    }
}
