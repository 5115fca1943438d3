//! A list of cases and a place in it.

use std::sync::Arc;

use super::task::{Job, Lane, Same, Task};
use crate::cases::{Filter, Listing, Matches, Order};
use crate::compare::Difference;
use crate::pairing::Case;

#[derive(Clone, PartialEq)]
pub struct Query {
    pub difference: Same<Difference>,
    pub filter: Filter,
    pub order: Order,
    pub matches: Option<Same<Matches>>,
}

impl Query {
    /// The same list, perhaps of newer evidence.
    fn is_like(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other]
            .map(|query| (&query.difference.metric.name, &query.difference.scope, query.filter, &query.order));
        ours == theirs
    }
}

#[derive(Default)]
pub struct CaseList {
    task: Task<Query, Listing>,
    wanted: Option<Query>,
    pub position: usize,
}

impl CaseList {
    pub fn want(&mut self, query: Option<Query>) -> Option<Job> {
        self.wanted.clone_from(&query);
        self.task.want(query, Lane::Listing, |query, progress| {
            Listing::new(&query.difference, query.filter, &query.order, query.matches.as_deref(), progress)
        })
    }

    /// When the same list comes back from newer evidence, the cursor follows its case's id and not its row.
    pub fn collect(&mut self) -> bool {
        let before =
            self.task.latest().map(|(query, listing)| (query.clone(), listing.cases.get(self.position).copied()));
        let (Some(listing), Some((query, _))) = (self.task.collect(), self.task.latest()) else { return false };
        self.position = match before.filter(|(before, _)| before.is_like(query)) {
            Some((before, Some(case))) => {
                let same = query.difference.pairing.find(before.difference.pairing.key(case));
                same.and_then(|case| listing.position_of(case))
                    .unwrap_or(self.position.min(listing.cases.len().saturating_sub(1)))
            }
            _ => 0,
        };
        true
    }

    /// The list to show. While newer evidence is listed, that is the older list with the older evidence.
    pub fn shown(&self) -> Option<(&Arc<Difference>, &Arc<Listing>)> {
        let (query, listing) = self.task.latest()?;
        self.wanted.as_ref()?.is_like(query).then_some((&query.difference.0, listing))
    }

    pub fn len(&self) -> usize {
        self.shown().map_or(0, |(_, listing)| listing.cases.len())
    }

    pub fn selected(&self) -> Option<(&Arc<Difference>, Case)> {
        let (difference, listing) = self.shown()?;
        Some((difference, *listing.cases.get(self.position)?))
    }

    pub fn progress(&self) -> Option<f64> {
        self.task.progress()
    }
}
