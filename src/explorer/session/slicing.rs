//! The selected metric, sliced by the selected metadata key.

use std::sync::Arc;

use super::{Focus, Session};
use crate::compare::Difference;
use crate::explorer::task::{Activity, KeyedTask, Lane, Same, Scheduler};

pub type Slices = KeyedTask<(Same<Difference>, String), Vec<Arc<Difference>>>;

impl Session {
    pub(super) fn request_slices(&mut self, scheduler: &mut Scheduler) {
        let wanted = match self.place.focus {
            Focus::SelectedRule => None,
            Focus::EverySlice | Focus::OneSlice => self.overall().map(Same::of).zip(self.key().map(String::from)),
        };
        self.slices.want(scheduler, (Activity::Slicing, Lane::Listing), wanted, |(overall, key), progress| {
            overall.by_slice(key, progress)
        });
    }

    /// The slices on screen, which may be from an older comparison while newer ones are computed.
    pub fn slices(&self) -> &[Arc<Difference>] {
        let wanted = self.overall().map(|overall| (&overall.metric.name, overall.metric.is_relative)).zip(self.key());
        match self.slices.latest() {
            Some(((overall, key), slices))
                if wanted == Some(((&overall.metric.name, overall.metric.is_relative), key)) =>
            {
                slices
            }
            _ => &[],
        }
    }

    pub fn slice_position(&self) -> usize {
        self.slices().iter().position(|slice| Some(&slice.scope) == self.selection.slice.as_ref()).unwrap_or(0)
    }

    /// Makes the key and the slice on screen the user's own choice, so that another screen shows the same slice.
    /// Returns whether there is one.
    pub fn pin_slice(&mut self) -> bool {
        if self.place.focus == Focus::SelectedRule {
            return false;
        }
        let Some(scope) = self.focus().map(|slice| slice.scope.clone()) else { return false };
        (self.selection.key, self.selection.slice) = (self.key().map(String::from), Some(scope));
        true
    }
}
