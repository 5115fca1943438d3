//! From the rows of a file's parts, read apart, to those of the whole run.

use rayon::prelude::*;

use super::sparse::{append_at, make_room};
use super::{Cell, Row, Rows, Usage};
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::text::grouped;

impl Rows {
    /// Makes room for `times` as many rows as there are. Growing by doubling would copy them, and hold twice as much.
    pub fn make_room(&mut self, times: f64) {
        self.id_text.try_reserve_exact((self.id_text.len() as f64 * (times - 1.0)) as usize).ok();
        make_room(&mut self.id_ends, times);
        make_room(&mut self.places, times);
        make_room(&mut self.spans, times);
        make_room(&mut self.replicates, times);
        [&mut self.inputs, &mut self.expecteds, &mut self.outputs, &mut self.transcripts]
            .into_iter()
            .for_each(|digests| make_room(digests, times));
        self.scores.values_mut().chain(&mut self.usage).for_each(|column| column.make_room(times));
        self.metadata.values_mut().chain([&mut self.groups]).for_each(|labels| labels.make_room(times));
    }

    /// Adds the rows of a later part of the file, whose places were counted from `places_before`.
    pub fn append(&mut self, part: Self, places_before: u32) -> Result<(), Problem> {
        if self.len() + part.len() > limits::CASES {
            let what = format!("the run has more cases than the limit of {}", grouped(limits::CASES as u64));
            return Err(Problem::new(what, "compare a random sample of the cases"));
        }
        if self.id_text.len() + part.id_text.len() > limits::ID_BYTES {
            return Err(Problem::new("the ids add up to more than the limit of 4 GiB", "give the cases shorter ids"));
        }
        let first = self.len() as Row;
        self.id_ends.extend(part.id_ends.iter().map(|end| end + self.id_text.len() as u32));
        self.id_text.push_str(&part.id_text);
        self.places.extend(part.places.iter().map(|place| place.saturating_add(places_before)));
        self.spans.extend_from_slice(&part.spans);
        append_at(&mut self.replicates, first, &part.replicates, None);
        append_at(&mut self.inputs, first, &part.inputs, None);
        append_at(&mut self.expecteds, first, &part.expecteds, None);
        append_at(&mut self.outputs, first, &part.outputs, None);
        append_at(&mut self.transcripts, first, &part.transcripts, None);
        self.cached.extend(part.cached.iter().map(|row| first + row));

        let judges: Vec<_> = part.judges().iter().map(|judge| self.judge_index(judge)).collect();
        for (name, column) in part.scores {
            let own = self.score_column(&name)?;
            self.scores[own].append(column, first, &judges);
        }
        for (own, column) in self.usage.iter_mut().zip(part.usage) {
            own.append(column, first, &[]);
        }
        self.judging_cost.append(part.judging_cost, first, &[]);
        for (key, labels) in part.metadata.into_iter().filter(|(_, labels)| !labels.is_empty()) {
            self.metadata.entry(key).or_default().append(labels, first);
        }
        self.groups.append(part.groups, first);
        self.errors.append(part.errors, first);
        self.exclusions.append(part.exclusions, first);
        part.ignored_fields.iter().for_each(|name| self.ignore_field(name));
        Ok(())
    }

    /// Lets what is said of a whole case override its scores, whatever order the fields came in. An error outranks
    /// an exclusion, so that it is bounded rather than dropped.
    pub(super) fn settle(&mut self) {
        for &row in &self.cached {
            self.usage[Usage::Latency as usize].set(row, Cell::Unscored);
        }
        let columns: Vec<_> = self.scores.values_mut().chain(&mut self.usage).collect();
        columns.into_par_iter().for_each(|column| {
            for (rows, cell) in [(&self.exclusions, Cell::Excluded), (&self.errors, Cell::CaseFailed)] {
                rows.entries().for_each(|(row, _)| column.set(row, cell));
            }
            column.survey();
        });
        self.judging_cost.survey();
    }
}
