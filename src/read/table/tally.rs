//! What a column's cells looked like, and what follows for reading it. The order of the rows changes nothing.

use super::cell::{Cell, Mark, is_outcome_of_a_check};
use super::plan::{Plan, Role};
use super::sheet::{Seen, Sheet};
use crate::base::problem::Problem;
use crate::base::text::clipped;
use crate::run::Score;

/// A cell to name in a message.
#[derive(Clone, Debug)]
pub struct Sighting {
    pub place: u32,
    pub text: String,
}

impl Sighting {
    #[cold]
    pub fn of(place: u32, cell: Cell) -> Self {
        Self { place, text: clipped(&cell.trimmed(), 60).into() }
    }
}

#[derive(Debug, Default)]
pub struct Tally {
    /// Numbers and verdicts.
    pub values: u64,
    pub words: u64,
    /// Cells that are C, I or P, which are counted in neither of those.
    letters: u64,
    first_letter: Option<Sighting>,
    has_c_or_i: bool,
    /// What the numbers and verdicts were: any number, anything but an N, anything but the outcome of a check.
    has_numbers: bool,
    has_more_than_n: bool,
    has_more_than_outcomes: bool,
    first_word: Option<Sighting>,
    /// The first number with each [`Mark`].
    marks: [Option<Sighting>; 5],
    first_percent: Option<Sighting>,
    /// With no percent sign.
    first_above_one: Option<Sighting>,
    /// MLflow says that it holds what was expected.
    pub is_expectation: bool,
}

impl Tally {
    #[inline]
    pub fn count_value(&mut self, mark: Mark, sighting: impl FnOnce() -> Sighting) {
        self.values += 1;
        self.marks[mark as usize].get_or_insert_with(sighting);
    }

    #[inline]
    pub fn count_score(&mut self, score: Score, cell: Cell, place: u32) {
        let Score::Number(number) = score else {
            self.has_more_than_n = self.has_more_than_n || cell.trimmed() != "N";
            self.has_more_than_outcomes = self.has_more_than_outcomes || !is_outcome_of_a_check(&cell.trimmed());
            return;
        };
        (self.has_numbers, self.has_more_than_n, self.has_more_than_outcomes) = (true, true, true);
        if cell.is_percent() {
            self.first_percent.get_or_insert_with(|| Sighting::of(place, cell));
        } else if number.abs() > 1.0 {
            self.first_above_one.get_or_insert_with(|| Sighting::of(place, cell));
        }
    }

    pub fn count_letter(&mut self, grade: Score, sighting: impl FnOnce() -> Sighting) {
        self.letters += 1;
        self.has_c_or_i |= matches!(grade, Score::Verdict(_));
        self.first_letter.get_or_insert_with(sighting);
    }

    #[inline]
    pub fn count_word(&mut self, sighting: impl FnOnce() -> Sighting) {
        self.words += 1;
        self.first_word.get_or_insert_with(sighting);
    }

    pub fn append(&mut self, later: Self, lines_before: u32) {
        self.values += later.values;
        self.words += later.words;
        self.letters += later.letters;
        self.has_c_or_i |= later.has_c_or_i;
        self.has_numbers |= later.has_numbers;
        self.has_more_than_n |= later.has_more_than_n;
        self.has_more_than_outcomes |= later.has_more_than_outcomes;
        self.is_expectation |= later.is_expectation;
        let firsts = [&mut self.first_word, &mut self.first_letter, &mut self.first_percent, &mut self.first_above_one];
        let laters = [later.first_word, later.first_letter, later.first_percent, later.first_above_one];
        for (first, later) in self.marks.iter_mut().chain(firsts).zip(later.marks.into_iter().chain(laters)) {
            *first = first.take().or(later.map(|seen| Sighting { place: seen.place + lines_before, ..seen }));
        }
    }

    pub fn is_blank(&self) -> bool {
        self.values + self.words + self.letters == 0
    }

    /// Among other values a C may be a choice of answer, and a P with only Ns beside it may mean positive.
    pub fn holds_letter_grades(&self) -> bool {
        self.has_c_or_i && !self.has_more_than_n && self.words == 0
    }

    /// Whether every value is the outcome of a check.
    pub fn holds_checks(&self) -> bool {
        self.holds_letter_grades() || self.values > 0 && self.words + self.letters == 0 && !self.has_more_than_outcomes
    }

    /// The first cell that is neither a number nor a verdict.
    fn first_stray(&self) -> Option<&Sighting> {
        self.first_word.as_ref().or(self.first_letter.as_ref().filter(|_| !self.holds_letter_grades()))
    }

    /// A word among verdicts is one more grade, as `partial` is. Among numbers it is a slip, unless most cells are words.
    fn is_text(&self) -> bool {
        self.first_stray().is_some() && (!self.has_numbers || self.words + self.letters > self.values)
            || self.is_expectation
    }
}

/// The plan to read the table again with, if this one misread it. A problem comes with its place.
pub fn revised(plan: &Plan, sheet: &Sheet, has_semicolons: bool) -> Result<Option<Plan>, (u32, Problem)> {
    let mut revised = plan.clone();
    let (texts, numeric): (Vec<_>, Vec<_>) = sheet.columns.iter().partition(|(_, seen)| seen.tally.is_text());
    for (_, Seen { column, tally, .. }) in texts.iter().filter(|(_, seen)| seen.tally.values + seen.tally.letters > 0) {
        revised.texts.insert(column.name.clone(), tally.first_stray().cloned());
    }

    let first = |mark: Mark| {
        numeric.iter().find_map(|(heading, seen)| Some((heading, seen.tally.marks[mark as usize].as_ref()?)))
    };
    let unsure = match (first(Mark::Point).is_some(), first(Mark::Comma).is_some()) {
        (true, false) => {
            revised.commas_group = first(Mark::CommaOrThousands).is_some();
            None
        }
        (false, true) => first(Mark::PointOrThousands),
        // Semicolons are what spreadsheets write where the decimal mark is a comma.
        (false, false) if !has_semicolons => first(Mark::CommaOrThousands),
        _ => first(Mark::CommaOrThousands).or(first(Mark::PointOrThousands)),
    };
    if let Some((heading, Sighting { place, text })) = unsure {
        let what = format!(
            "`{heading}` is `{text}`, and the file does not show whether that mark is for decimals or thousands"
        );
        return Err((*place, Problem::new(what, "save numbers with a decimal point and no thousands separator")));
    }
    for (heading, seen) in &numeric {
        if let Some((percent, bare)) = seen.tally.first_percent.as_ref().zip(seen.tally.first_above_one.as_ref()) {
            let what =
                format!("`{heading}` is `{}` here, in a column of percentages such as `{}`", bare.text, percent.text);
            return Err((bare.place, Problem::new(what, "write `%` after every number in the column, or after none")));
        }
        let Some(Sighting { place, text }) = seen.tally.first_stray() else { continue };
        let mend = match seen.column.role {
            Role::Open => format!(
                "leave the cell empty if there is no score, or head the column `metadata.{heading}` if it is not one"
            ),
            _ => "leave the cell empty if there is no score".into(),
        };
        return Err((*place, Problem::new(format!("`{heading}` is `{text}` here, in a column of numbers"), mend)));
    }
    Ok((revised.texts.len() > plan.texts.len() || revised.commas_group).then_some(revised))
}
