//! The start of each listed case's input. Every table of cases shows them, so a new table can start with the last one's.

use std::collections::HashMap;
use std::sync::Arc;

use crate::base::problem::Problem;
use crate::cases;
use crate::explorer::task::{Activity, KeyedTask, Lane, Same, Scheduler};
use crate::pairing::{Case, Pairing};

const PREVIEW_LENGTH: usize = 300;

/// The cases to preview, with the pairing that they are from.
pub type PreviewKey = (Same<Pairing>, Vec<Case>);

#[derive(Default)]
pub struct Previews(KeyedTask<PreviewKey, HashMap<Case, Result<String, Problem>>>);

impl Previews {
    pub fn want(&mut self, scheduler: &mut Scheduler, nearby: Option<PreviewKey>) {
        self.0.want(scheduler, (Activity::ReadingTexts, Lane::Deciding), nearby, |(pairing, nearby), progress| {
            let wanted = nearby.iter().take_while(|_| !progress.is_cancelled());
            wanted.map(|&case| (case, cases::input_preview(pairing, case, PREVIEW_LENGTH))).collect()
        });
    }

    /// `None` until the case has been read.
    pub fn get(&self, pairing: &Arc<Pairing>, case: Case) -> Option<&Result<String, Problem>> {
        let ((of, _), previews) = self.0.latest()?;
        if Arc::ptr_eq(&of.0, pairing) { previews.get(&case) } else { None }
    }
}
