//! A program that scores is a measuring instrument too, and a looser one would pass for a gain.

use std::sync::Arc;

use sha2::{Digest, Sha256};

use crate::run::Run;
use crate::text::clipped;

/// The candidate's scorer and the baseline's, which differ.
#[derive(Clone, Copy)]
pub(super) struct ScorerChange<'a>([&'a str; 2]);

impl<'a> ScorerChange<'a> {
    pub fn of(runs: &'a [Arc<Run>; 2], score: &str) -> Option<Self> {
        let [ours, theirs] = runs.each_ref().map(|run| run.header.scorers.get(score));
        ours.zip(theirs).filter(|(ours, theirs)| ours != theirs).map(|(ours, theirs)| Self([ours, theirs]))
    }

    pub fn digest(self) -> String {
        format!("sha256:{}", base16ct::lower::encode_string(&Sha256::digest(self.0.join("\0"))[..6]))
    }

    /// A long configuration is quoted from a little before the first difference.
    pub fn described(self) -> String {
        let [ours, theirs] = self.0;
        let same = ours.bytes().zip(theirs.bytes()).take_while(|(a, b)| a == b).count();
        let start = ours.floor_char_boundary(if same < 80 { 0 } else { same - 40 });
        let [ours, theirs] =
            self.0.map(|scorer| format!("{}{}", if start > 0 { "…" } else { "" }, clipped(&scorer[start..], 120)));
        format!("it was scored by {ours} in the candidate's file and by {theirs} in the baseline's")
    }
}
