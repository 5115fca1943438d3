//! What a judge, or its reference, said of one output.

use std::fmt;

#[derive(Clone, Debug, PartialEq, PartialOrd, serde::Serialize)]
#[serde(untagged)]
pub enum Verdict {
    Passed(bool),
    Score(f64),
    Label(String),
}

impl Verdict {
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Passed(passed) => Some(passed.into()),
            Self::Score(score) => Some(score),
            Self::Label(_) => None,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Passed(passed) => f.write_str(if *passed { "pass" } else { "fail" }),
            Self::Score(score) => write!(f, "{score}"),
            Self::Label(label) => f.write_str(label),
        }
    }
}
