//! Moving between views, panes and rows.

use super::action::{List, Motion, View};
use super::state::{Explorer, Mode};
use crate::base::pairs::Side;
use crate::base::text::grouped;
use crate::cases::{Filter, Order, SortKey};
use crate::compare::Judged;

/// The item `step` places after `current`, going round.
fn cycled<T: PartialEq + Clone>(items: &[T], current: &T, step: isize) -> Option<T> {
    let position = items.iter().position(|item| item == current).unwrap_or(0) as isize;
    items.get((position + step).checked_rem_euclid(items.len() as isize)? as usize).cloned()
}

impl Explorer {
    pub(super) fn show_view(&mut self, view: View) {
        (self.view, self.page, self.in_cases_pane, self.in_slice, self.came_from) =
            (view, None, false, false, View::Overview);
    }

    pub(super) fn tab(&mut self, step: isize) {
        let stops = [
            (View::Overview, false),
            (View::Overview, true),
            (View::Cases, false),
            (View::Slices, false),
            (View::Plan, false),
            (View::Judges, false),
            (View::Judges, true),
        ];
        if let Some((view, in_cases_pane)) = cycled(&stops, &(self.view, self.in_cases_pane), step) {
            self.show_view(view);
            self.in_cases_pane = in_cases_pane;
        }
    }

    /// The cursor, and how many places it can have.
    fn cursor(&self, list: List) -> (usize, usize) {
        let tops = |lines: usize| lines.saturating_sub(self.screen.rows(list)) + 1;
        match (list, &self.mode) {
            (List::Rules, _) => (self.entry_position(), self.entries().len()),
            (List::Discordant, _) => (self.discordant.position, self.discordant.len()),
            (List::Cases, _) => (self.cases.position, self.cases.len()),
            (List::Slices, _) => (self.slice_position(), self.slices().len()),
            (List::Families, _) => (self.family, self.families().len()),
            (List::Disagreements, _) => (self.disagreement, self.disagreements().len()),
            (List::Page, _) => (self.page.unwrap_or(0), tops(self.screen.scrolled_lines)),
            (List::Sheet, _) => (self.sheet_top, tops(self.screen.scrolled_lines)),
            (List::Choices, Mode::Choosing(offer)) => (offer.selected, offer.choices.len()),
            (List::Choices, _) => (0, 0),
        }
    }

    pub(super) fn move_in(&mut self, list: List, motion: Motion) {
        let (position, places) = self.cursor(list);
        if places == 0 {
            return;
        }
        let position = motion.from(position, places, self.screen.rows(list));
        match (list, &mut self.mode) {
            (List::Rules, _) => self.subject = Some(self.entries()[position].subject()),
            (List::Discordant, _) => self.discordant.position = position,
            (List::Cases, _) => self.cases.position = position,
            (List::Slices, _) => self.slice = Some(self.slices()[position].scope.clone()),
            (List::Families, _) => (self.family, self.disagreement) = (position, 0),
            (List::Disagreements, _) => self.disagreement = position,
            (List::Page, _) => self.page = self.page.and(Some(position)),
            (List::Sheet, _) => self.sheet_top = position,
            (List::Choices, Mode::Choosing(offer)) => offer.selected = position,
            (List::Choices, _) => {}
        }
    }

    pub(super) fn click(&mut self, list: List, row: usize) {
        let is_second_click = self.active_list() == list && self.cursor(list).0 == row;
        if list != List::Choices {
            self.in_cases_pane = matches!(list, List::Discordant | List::Disagreements);
        }
        match &self.mode {
            Mode::Choosing(_) if is_second_click => self.choose(),
            _ if is_second_click => self.enter(),
            _ => self.move_in(list, Motion::To(row)),
        }
    }

    pub(super) fn sideways(&mut self, step: isize) {
        match self.view {
            _ if self.page.take().is_some() => {
                self.move_in(self.active_list(), Motion::Rows(step));
                self.page = Some(0);
            }
            View::Overview => self.in_cases_pane = step > 0,
            View::Cases => self.next_filter(step),
            View::Slices => self.next_key(step),
            View::Plan => {}
            View::Judges => {
                let scores: Vec<_> =
                    self.comparison.iter().flat_map(|comparison| &comparison.judged).map(Judged::metric).collect();
                self.judged_score =
                    self.judged().and_then(|judged| cycled(&scores, &judged.metric(), step)).map(String::from);
                (self.family, self.disagreement, self.in_cases_pane) = (0, 0, false);
            }
        }
    }

    pub(super) fn enter(&mut self) {
        match self.active_list() {
            // A list that is still on its way counts, so that keys typed ahead are not lost.
            List::Discordant | List::Cases if self.case_list().len() > 0 || self.case_list().shown().is_none() => {
                self.page = Some(0)
            }
            List::Families => self.in_cases_pane = !self.disagreements().is_empty(),
            List::Disagreements if !self.disagreements().is_empty() => self.page = Some(0),
            List::Rules | List::Slices => {
                let Some(difference) = self.focus() else { return };
                let telling =
                    [Filter::Discordant, Filter::Missing].into_iter().find(|filter| filter.count(difference) > 0);
                self.show_cases(telling.unwrap_or(Filter::All));
                (self.order, self.cases.position) = (Order::default(), 0);
            }
            _ => {}
        }
    }

    pub(super) fn back(&mut self) {
        if !matches!(self.mode, Mode::Browse) {
            self.mode = Mode::Browse;
        } else if self.page.is_none() && self.in_cases_pane {
            self.in_cases_pane = false;
        } else if self.page.take().is_none() && (self.view != View::Cases || self.search.take().is_none()) {
            self.show_view(if self.view == View::Cases { self.came_from } else { View::Overview });
        }
    }

    /// From the Slices view, it is the selected slice's cases.
    pub(super) fn show_cases(&mut self, filter: Filter) {
        if self.view != View::Cases {
            let (from, slice) =
                (self.view, self.focus().filter(|_| self.view == View::Slices).map(|slice| slice.scope.clone()));
            self.key = self.key().map(String::from).filter(|_| slice.is_some()).or(self.key.take());
            self.show_view(View::Cases);
            (self.came_from, self.in_slice, self.slice) = (from, slice.is_some(), slice.or(self.slice.take()));
        }
        (self.filter, self.page) = (filter, None);
    }

    pub(super) fn next_filter(&mut self, step: isize) {
        let from = if self.view == View::Cases { self.filter } else { Filter::Discordant };
        self.show_cases(cycled(&self.filters(), &from, step).unwrap_or(from));
    }

    pub(super) fn next_sort(&mut self) {
        use SortKey::*;
        let metadata = self.key().map(|key| Metadata(key.into()));
        let keys: Vec<_> = [Status, Id, Value(Side::Baseline), Value(Side::Candidate), Difference]
            .into_iter()
            .chain(metadata)
            .chain([Input])
            .collect();
        self.sort_by(cycled(&keys, &self.order.key, 1).unwrap_or_default());
    }

    pub(super) fn sort_by(&mut self, key: SortKey) {
        self.order = Order { descending: self.order.key == key && !self.order.descending, key };
    }

    pub(super) fn next_key(&mut self, step: isize) {
        match self.key().and_then(|key| cycled(&self.keys(), &key, step)) {
            Some(key) => self.choose_key(key.into()),
            None => self.say("These runs have no metadata to slice by."),
        }
    }

    pub(super) fn choose_key(&mut self, key: String) {
        if let SortKey::Metadata(sorted) = &mut self.order.key {
            sorted.clone_from(&key);
        }
        (self.key, self.in_slice) = (Some(key), false);
    }

    /// A step of zero stays on the cursor's case if it matches. The search goes round at the ends.
    pub(super) fn go_to_match(&mut self, step: isize) {
        let (Some(search), Some((_, listing))) = (&self.search, self.cases.shown()) else {
            return self.say("Press / to search.");
        };
        let matching = &listing.matching;
        let passed =
            matching.partition_point(|&position| (position as usize) < self.cases.position + usize::from(step > 0));
        let Some(index) = (passed as isize + step.min(0)).checked_rem_euclid(matching.len() as isize) else {
            let hint = if self.filter == Filter::All { "" } else { "; f goes on to the other lists" };
            return self.say(match self.matches() {
                Some(_) => format!("No listed case mentions {search}{hint}."),
                None => "Still searching.".into(),
            });
        };
        let (position, count) = (matching[index as usize] as usize, matching.len());
        (self.cases.position, self.page) = (position, self.page.and(Some(0)));
        self.say(format!(
            "Match {} of {}; n and N go on, esc clears.",
            grouped(index as u64 + 1),
            grouped(count as u64)
        ));
    }
}
