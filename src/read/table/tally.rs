//! What a column's cells looked like, and what follows for reading it. The order of the rows changes nothing.

use super::cell::{Cell, Mark};
use super::plan::{Plan, Role};
use super::sheet::Sheet;
use crate::problem::Problem;
use crate::text::clipped;

/// A cell to name in a message.
#[derive(Clone, Debug)]
pub struct Sighting {
    place: u32,
    text: String,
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
    pub fn count_score(&mut self, number: f64, cell: Cell, place: u32) {
        if cell.is_percent() {
            self.first_percent.get_or_insert_with(|| Sighting::of(place, cell));
        } else if number.abs() > 1.0 {
            self.first_above_one.get_or_insert_with(|| Sighting::of(place, cell));
        }
    }

    #[inline]
    pub fn count_word(&mut self, sighting: impl FnOnce() -> Sighting) {
        self.words += 1;
        self.first_word.get_or_insert_with(sighting);
    }

    pub fn append(&mut self, later: Self, lines_before: u32) {
        self.values += later.values;
        self.words += later.words;
        self.is_expectation |= later.is_expectation;
        let firsts = [&mut self.first_word, &mut self.first_percent, &mut self.first_above_one];
        let laters = [later.first_word, later.first_percent, later.first_above_one];
        for (first, later) in self.marks.iter_mut().chain(firsts).zip(later.marks.into_iter().chain(laters)) {
            *first = first.take().or(later.map(|seen| Sighting { place: seen.place + lines_before, ..seen }));
        }
    }

    fn is_text(&self) -> bool {
        self.words > self.values || self.is_expectation
    }
}

/// The plan to read the table again with, if this one misread it. A problem comes with its place.
pub fn revised(plan: &Plan, sheet: &Sheet, has_semicolons: bool) -> Result<Option<Plan>, (u32, Problem)> {
    let mut revised = plan.clone();
    let (texts, numeric): (Vec<_>, Vec<_>) = sheet.columns.iter().partition(|(_, seen)| seen.tally.is_text());
    let misread = texts.iter().filter(|(_, seen)| seen.tally.values > 0);
    revised.texts.extend(misread.map(|(_, seen)| seen.column.name.clone()));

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
        let Some(Sighting { place, text }) = &seen.tally.first_word else { continue };
        let mend = match seen.column.role {
            Role::Open => format!(
                "leave the cell empty if there is no score, or head the column `metadata.{heading}` if it is not one"
            ),
            _ => "leave the cell empty if there is no score".into(),
        };
        return Err((
            *place,
            Problem::new(format!("`{heading}` is `{text}` here, in a column of numbers or verdicts"), mend),
        ));
    }
    Ok((revised.texts != plan.texts || revised.commas_group).then_some(revised))
}
