//! What a reader can settle only once it has seen every row.

use foldhash::HashMap;

use super::{Cell, Column, Row, Rows};

impl Rows {
    /// Numbers the rows of each id in the order of the file, for tools that write a repeat as one more row.
    pub fn number_repeats(&mut self) {
        let mut seen = HashMap::<&str, u32>::default();
        let number = |row| Some(*seen.entry(self.id(row)).and_modify(|count| *count += 1).or_default());
        self.fixed.replicates = (0..self.len() as Row).map(number).collect();
    }

    /// For tools that run every scorer on every case, so that an absent score is a lost one and not an exclusion.
    pub fn miss_unattempted(&mut self) {
        let rows = 0..self.len() as Row;
        for column in self.scores.values_mut() {
            for row in rows.clone() {
                if column.cell(row) == Cell::Unattempted {
                    column.set(row, Cell::Unscored);
                }
            }
        }
    }

    pub fn retain_scores(&mut self, keep: impl Fn(&str, &Column) -> bool) {
        self.scores.retain(|name, column| keep(name, column));
    }
}
