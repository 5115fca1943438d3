//! Tables, whatever holds them: one row a case, and a column for each field, metric or piece of metadata.

mod alarm;
mod blame;
mod cell;
pub mod delimited;
mod findings;
mod headings;
mod long;
mod mapping;
pub mod objects;
pub mod parquet;
mod profile;
mod revise;
mod sheet;
mod split;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use crate::base::problem::Problem;
use crate::base::text::folded;
use crate::read::bytes::blocks::Parsed;
use crate::read::input::{Input, ReadContext};
use crate::run::{CaseTexts, Header, IdSource, Origin, Row, RowSource, Rows, Run, Span, TableLayout, Texts};
use cell::TableCell;
use headings::{Content, Detail, Role};
use mapping::{ColumnMapping, MappedColumn};
use sheet::Sheet;

pub use alarm::Alarm;
pub use headings::{id_rank, identifies, is_id};

/// How many lines of JSON are looked at for the names of the columns.
pub const SAMPLED_ROWS: usize = 200;

/// A file that holds a table.
trait TableFile: std::fmt::Debug + Send + Sync + 'static {
    fn headings(&self) -> &[String];
    fn has_semicolons(&self) -> bool {
        false
    }
    fn read(&self, mapping: &ColumnMapping, context: ReadContext) -> Result<Parsed<Sheet>, Problem>;
    /// Shows `visit` each cell of one row, under its heading.
    fn revisit(&self, span: Span, visit: &mut dyn FnMut(&str, TableCell)) -> Result<(), Problem>;
}

fn read(table: impl TableFile, input: &Input, place_word: Option<&'static str>) -> Result<Run, Problem> {
    let mut origin = input.origin();
    let locate = |(place, problem): (u32, Problem)| problem.at_place(&input.argument, place_word, place.into());
    let mut mapping = ColumnMapping::new(table.headings(), input.context.options)?;
    let mut parsed = table.read(&mapping, input.context)?;
    if let Some(revised) = revise::revised(&mapping, &parsed.part, table.has_semicolons()).map_err(locate)? {
        parsed = table.read(&revised, input.context)?;
        mapping = revised;
    }
    let Sheet { mut rows, columns, .. } = parsed.part;
    refuse_totals(&rows).map_err(locate)?;

    let has_details = |name: &str| {
        columns.values().any(|seen| matches!(seen.column.role, Role::Detail(_)) && seen.column.name == name)
    };
    rows.retain_scores(|name, column| column.has_values() || !column.reasons.is_empty() && has_details(name));
    let (mut header, metrics) = (Header::default(), rows.scores().keys().cloned().collect());
    findings::of_columns(columns.values(), &mapping, &rows, place_word, &mut header, &mut origin);
    match mapping.layout {
        TableLayout::Long => rows = long::pivoted(&rows, &mut header, &mut origin).map_err(locate)?,
        TableLayout::LangSmith => rows.number_repeats(),
        TableLayout::Plain | TableLayout::Ragas | TableLayout::Mlflow => {}
    }
    findings::of_scores(&rows, &mut header);
    let origin = Origin { unfinished: parsed.unfinished, has_headings: true, ids: id_source(&mapping), ..origin };
    let columns = columns.into_iter().map(|(heading, seen)| (heading, seen.column)).collect();
    let source = RowSource::whole(&input.argument, place_word, Arc::new(TableTexts { table, columns, metrics }));
    Run::from_sources(header, origin, rows, vec![source])
}

fn id_source(mapping: &ColumnMapping) -> IdSource {
    let heading =
        mapping.heading_of(Role::Id).or(mapping.heading_of(Role::Content(Content::Input))).unwrap_or("inputs.*");
    IdSource::Column { heading: heading.into(), layout: mapping.layout }
}

/// A spreadsheet's last rows may sum up the others, and would pair as cases.
fn refuse_totals(rows: &Rows) -> Result<(), (u32, Problem)> {
    const WORDS: [&str; 12] = [
        "total",
        "totals",
        "grandtotal",
        "sum",
        "average",
        "avg",
        "mean",
        "median",
        "stdev",
        "stddev",
        "overall",
        "summary",
    ];
    match (rows.len() as Row).checked_sub(1).filter(|&last| WORDS.contains(&folded(rows.id(last)).as_str())) {
        Some(last) => {
            let what = format!("the last row, `{}`, looks like a summary of the others", rows.id(last));
            Err((rows.place(last) as u32, Problem::new(what, "remove it, or move it up if it is a case")))
        }
        None => Ok(()),
    }
}

#[derive(Debug)]
struct TableTexts<T> {
    table: T,
    /// What each heading was taken to mean.
    columns: HashMap<String, MappedColumn>,
    metrics: BTreeSet<String>,
}

impl<T: TableFile> Texts for TableTexts<T> {
    fn read(&self, span: Span) -> Result<CaseTexts, Problem> {
        let mut texts = CaseTexts::default();
        let (mut input, mut expected, mut output) = (Vec::new(), Vec::new(), Vec::new());
        self.table.revisit(span, &mut |heading, cell| {
            let Some(MappedColumn { role, name, .. }) = self.columns.get(heading) else { return };
            match role {
                Role::Content(of) | Role::PartOf(of) => {
                    let parts = match of {
                        Content::Input => &mut input,
                        Content::Expected => &mut expected,
                        Content::Output => &mut output,
                    };
                    parts.push((name.clone(), cell.value()));
                }
                Role::Error if alarm::reason(cell, "error").is_some() => texts.error = cell.value(),
                _ if cell.label().is_none() => {}
                Role::Detail(Detail::Reply) => drop(texts.replies.insert(name.clone(), cell.value())),
                Role::Open | Role::Status | Role::Judge if self.metrics.contains(name) => {}
                Role::Open | Role::Status | Role::Judge | Role::Metadata => {
                    drop(texts.metadata.insert(name.clone(), cell.value()))
                }
                _ => {}
            }
        })?;
        let [input, expected, output] = [input, expected, output].map(|parts| sheet::joined(parts.into_iter()));
        Ok(CaseTexts { input, expected, output, ..texts })
    }
}
