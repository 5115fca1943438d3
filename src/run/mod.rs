//! One evaluation run, whatever file it came from: measurements in columns, long texts left behind offsets.

mod amend;
mod assemble;
mod cells;
mod column;
mod digest;
mod facts;
mod index;
mod judge;
mod rows;
mod sample;
mod shared;
mod sparse;
mod strings;
mod texts;

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::base::problem::Problem;
use crate::stats::Interval;

pub use cells::Cell;
pub use column::Column;
pub use digest::Digest;
pub use facts::{Reducer, Reduction, ScoreFacts, ToolFigure};
pub use index::{CaseIndex, CaseKey};
pub use judge::{Judge, flattened};
pub use rows::{FixedColumns, Rows, Score, Usage};
pub use sample::Sample;
pub use shared::{NamedColumns, SharedRows};
pub use strings::StringColumn;
pub use texts::{CaseTexts, Message, Span, Texts, display_text};

/// A row is one attempt at one case. Rows are numbered in the order of the file.
pub type Row = u32;

/// Which way a metric improves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Better {
    Higher,
    Lower,
}

impl Better {
    pub const ALL: [Self; 2] = [Self::Higher, Self::Lower];

    pub fn word(self) -> &'static str {
        match self {
            Self::Higher => "higher",
            Self::Lower => "lower",
        }
    }

    /// The factor that makes a difference positive when it is an improvement.
    pub fn sign(self) -> f64 {
        match self {
            Self::Higher => 1.0,
            Self::Lower => -1.0,
        }
    }
}

/// What a file or a policy declares about a metric.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Scale {
    pub range: Option<Interval>,
    pub better: Option<Better>,
}

impl Scale {
    /// Whatever this lacks comes from `other`.
    pub fn or(self, other: Self) -> Self {
        Self { range: self.range.or(other.range), better: self.better.or(other.better) }
    }

    /// Each key that is known, with its value as a policy writes it.
    pub fn entries(self) -> impl Iterator<Item = (&'static str, String)> {
        let range = self.range.map(|range| ("range", format!("[{}, {}]", range.lower, range.upper)));
        range.into_iter().chain(self.better.map(|better| ("better", better.word().into())))
    }
}

/// What a run says of itself.
#[derive(Clone, Debug, Default)]
pub struct Header {
    pub id: Option<String>,
    pub name: Option<String>,
    pub created_at: Option<String>,
    /// How many cases were planned, where the file says.
    pub suite_size: Option<u64>,
    /// The part of the suite that the run set out to cover, where that is a sample.
    pub sample: Option<Sample>,
    pub scales: BTreeMap<String, Scale>,
    /// For a metric that a program scored: the program and its settings, in any words.
    pub scorers: BTreeMap<String, String>,
    pub facts: ScoreFacts,
}

/// Where a run was read from, and what its reader has to say about it.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// As the user gave it.
    pub path: String,
    /// What a row's place counts, when that is not lines of the file: `"row"`, `"sample"`.
    pub place_word: Option<&'static str>,
    pub notes: Vec<String>,
    /// The last record was cut short, and has been left out.
    pub unfinished: bool,
    /// What the ids were taken from, with fields in backticks, unless it is the run format's own `id`.
    pub identity: Option<String>,
    /// Which of several runs in one place this is.
    pub choice: Option<String>,
    /// Its names are a table's headings, which people retype in another case or with other spacing.
    pub has_headings: bool,
}

/// A clone shares every column with the original, so its cost does not grow with the number of rows.
#[derive(Clone, Debug)]
pub struct Run {
    pub header: Header,
    pub origin: Origin,
    pub rows: SharedRows,
    pub cases: Arc<CaseIndex>,
    pub texts: Arc<dyn Texts>,
}

impl Run {
    /// Fails on an id that repeats with no replicate number to tell its rows apart.
    pub fn new(header: Header, origin: Origin, mut rows: Rows, texts: Arc<dyn Texts>) -> Result<Self, Problem> {
        rows.settle();
        let cases = CaseIndex::new(&rows, |row| CaseKey::of(rows.id(row).as_bytes()));
        let run = Self { header, origin, rows: rows.into(), cases: Arc::new(cases), texts };
        let Some([first, again]) = run.cases.first_repeat(&run.rows) else { return Ok(run) };
        let word = run.origin.place_word.unwrap_or("line");
        let [first_place, again_place] = [first, again].map(|row| run.rows.place(row));
        Err(run.problem_at(
            again,
            format!("the id `{}` is on {word} {first_place} and again on {word} {again_place}", run.rows.id(again)),
            "keep one attempt; or, in a table or the run format, give each its own `replicate` number",
        ))
    }

    /// Gives a score or a metadata key another name, along with all that the header says of it.
    pub fn rename(&mut self, from: &str, to: &str) {
        self.rows.rename(from, to);
        if let Some(scale) = self.header.scales.remove(from) {
            self.header.scales.insert(to.into(), scale);
        }
        self.header.facts.rename(from, to);
    }

    /// Its id, else its header's name, else its file name.
    pub fn name(&self) -> &str {
        self.header.id.as_deref().or(self.header.name.as_deref()).unwrap_or(self.file_name())
    }

    pub fn file_name(&self) -> &str {
        let path = &self.origin.path;
        std::path::Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or(path)
    }

    pub fn problem_at(&self, row: Row, what: impl Into<String>, mend: impl Into<String>) -> Problem {
        let place = self.rows.place(row);
        match self.origin.place_word {
            None => Problem::new(what, mend).in_file(&self.origin.path).at_line(place),
            Some(word) => Problem::new(what, mend).in_file(format_args!("{}, {word} {place}", self.origin.path)),
        }
    }

    /// Reads a row's long texts back from its file. The engine never does.
    pub fn texts_of(&self, row: Row) -> Result<CaseTexts, Problem> {
        self.texts.read(self.rows.span(row)).map_err(|problem| problem.in_file(&self.origin.path))
    }

    /// Reads a row's transcript from its file, for a case that someone has opened. Most formats have none.
    pub fn transcript_of(&self, row: Row) -> Result<Vec<Message>, Problem> {
        self.texts
            .transcript(self.rows.place(row), self.rows.span(row))
            .map_err(|problem| problem.in_file(&self.origin.path))
    }
}
