//! Every format that is read, each in a file of its own. To add one, write that file and list it here.

mod alpaca_eval;
mod braintrust;
mod deepeval;
mod inspect;
mod junit;
mod lm_eval;
mod native;
mod oloproof;
mod openai_evals;
mod promptfoo;
mod swe_bench;
mod tables;

use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::text::{clipped, some_of};
use crate::read::input::{Input, Shape, names_in};
use crate::run::{IdSource, Origin, ReaderNote, Run};

const TOOLS: [FileFormat; 10] = [
    inspect::FORMAT,
    lm_eval::FORMAT,
    promptfoo::FORMAT,
    oloproof::FORMAT,
    deepeval::FORMAT,
    swe_bench::FORMAT,
    alpaca_eval::FORMAT,
    braintrust::FORMAT,
    openai_evals::FORMAT,
    junit::FORMAT,
];
/// These are tried last, since a tool's lines would also pass for a table.
const GENERAL: [FileFormat; 4] = [native::FORMAT, tables::JSON, tables::DELIMITED, tables::PARQUET];

pub struct FileFormat {
    name: &'static str,
    /// Whether an input is in this format. It goes by content, since names and extensions mislead.
    recognises: fn(&Input) -> bool,
    read: fn(&Input) -> Result<Run, Problem>,
}

impl FileFormat {
    const fn new(name: &'static str, recognises: fn(&Input) -> bool, read: fn(&Input) -> Result<Run, Problem>) -> Self {
        Self { name, recognises, read }
    }
}

pub fn read(input: &Input) -> Result<Run, Problem> {
    let tool = first_of(&TOOLS, input);
    if tool.is_none()
        && let Some(format) = input.first_object().and_then(|first| first_of(&TOOLS, &first))
    {
        return Err(joined(format.name));
    }
    let Some(format) = tool.or_else(|| first_of(&GENERAL, input)) else {
        // A folder of one file, as AlpacaEval makes for each model, can only mean that file.
        return match (&input.shape, &input.selector, &names_in(&input.path)[..]) {
            (Shape::Folder, None, [only]) if input.path.join(only).is_file() => {
                let path = input.path.join(only);
                Input::open(&path, input.context)
                    .and_then(|inner| read(&inner))
                    .map_err(|problem| problem.in_file(path.display()))
            }
            _ => Err(unknown(input)),
        };
    };
    let mut run = (format.read)(input)?;
    if run.rows.is_empty() {
        let mend = match run.origin.ids {
            IdSource::RunFormat => r#"write one case a line, such as {"id": "q1", "scores": {"correct": true}}"#,
            _ => "wait for the first case to finish, and have the tool log each case",
        };
        return Err(Problem::new("there are no cases in it", mend));
    }
    if run.header.suite_size > Some(limits::CASES as u64) {
        return Err(Problem::new("it declares a suite past the limit of 100 million cases", "check its suite's size"));
    }
    if let (Some(selector), None) = (&input.selector, &run.origin.choice) {
        return Err(Problem::new(format!("it holds one run, so `#{selector}` has nothing to pick"), "remove it"));
    }
    run.origin.format = format.name;
    if run.origin.ids != IdSource::RunFormat {
        run.origin.notes.insert(0, read_as(&run));
    }
    Ok(run)
}

fn read_as(run: &Run) -> ReaderNote {
    let Origin { format, choice, ids, .. } = &run.origin;
    let mut scores: Vec<_> = run.rows.scores().keys().cloned().collect();
    scores.sort();
    ReaderNote::ReadAs { format, choice: choice.clone(), cases: run.cases.len() as u64, ids: ids.clone(), scores }
}

fn first_of<'a>(formats: &'a [FileFormat], input: &Input) -> Option<&'a FileFormat> {
    formats.iter().find(|format| (format.recognises)(input))
}

/// Reading one of the files, or each as a row of a table, would lose the others in silence.
fn joined(format: &str) -> Problem {
    let what = format!("it is several files joined end to end, and the first reads as {format}");
    Problem::new(what, "keep each file as the tool wrote it, and name one")
}

fn unknown(input: &Input) -> Problem {
    let start = input.source().and_then(|source| source.start(256)).unwrap_or_default();
    let start = String::from_utf8_lossy(&start);
    let start = clipped(start.trim_start().lines().next().unwrap_or_default(), 60);
    let looks = match &input.shape {
        Shape::Folder => match names_in(&input.path) {
            names if names.is_empty() => "an empty folder".into(),
            names => format!("a folder of {}; name one run in it", some_of(names, 8)),
        },
        Shape::Zip => {
            "a zip archive that is no Inspect log; save a spreadsheet as CSV, and unpack anything else".into()
        }
        Shape::Document(outline) if outline.items.is_some() => "a JSON list that does not start with an object".into(),
        Shape::Document(outline) | Shape::Lines(outline) => {
            format!("a JSON object with {}, and no list of cases", some_of(outline.members.keys(), 8))
        }
        Shape::Xml => format!("XML or HTML that starts `{start}`"),
        Shape::Text | Shape::Parquet => format!("text that starts `{start}`"),
        Shape::Binary(kind) => (*kind).into(),
    };
    let names: Vec<_> = TOOLS.iter().chain(&GENERAL).map(|format| format.name).collect();
    Problem::new(
        format!("not a known run format: it looks like {looks}"),
        format!("these are read: {}", names.join(", ")),
    )
}
