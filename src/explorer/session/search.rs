//! The search, whose matches are marked in the list of cases and in any open case.

use std::sync::Arc;

use super::Session;
use crate::base::problem::Problem;
use crate::cases::Matches;
use crate::explorer::task::{Activity, KeyedTask, Lane, Same, Scheduler};
use crate::pairing::Pairing;

#[derive(Default)]
pub struct Search {
    pub text: Option<String>,
    task: KeyedTask<(Same<Pairing>, String), Result<Arc<Matches>, Problem>>,
}

impl Search {
    pub fn matches(&self) -> Option<&Arc<Matches>> {
        self.task.current()?.as_ref().as_ref().ok()
    }

    pub fn has_matches_for(&self, text: &str) -> bool {
        self.matches().is_some() && self.task.latest().is_some_and(|((_, searched), _)| searched == text)
    }
}

impl Session {
    pub fn say_how_to_search(&mut self) {
        self.say("Press / to search.");
    }

    pub(super) fn request_matches(&mut self, scheduler: &mut Scheduler) {
        let wanted =
            self.comparison.as_ref().map(|comparison| Same::of(&comparison.pairing)).zip(self.search.text.clone());
        let found = self.search.task.want(
            scheduler,
            (Activity::Searching, Lane::Lengthy),
            wanted,
            |(pairing, text), progress| Matches::find(pairing, text, progress).map(Arc::new),
        );
        if let Some(Err(problem)) = found.as_deref() {
            self.complain(problem);
        }
    }
}
