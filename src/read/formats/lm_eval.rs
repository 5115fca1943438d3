//! lm-evaluation-harness: a samples file for each task, beside a results file with the same time stamp.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use regex::Regex;
use serde_json::Value;

use super::Format;
use crate::problem::Problem;
use crate::read::case::{Case, Grade, Outcome};
use crate::read::collector::Collector;
use crate::read::input::{Input, Shape, names_in};
use crate::read::json::Loosely;
use crate::run::{Better, Run, Scale};
use crate::text::{grouped, some_of};

pub const FORMAT: Format = Format::new("lm-evaluation-harness", recognises, read);

/// Every other field of a line is a metric. Its own `metrics` list leaves some out.
const NOT_METRICS: [&str; 11] = [
    "doc_id",
    "doc",
    "target",
    "arguments",
    "resps",
    "filtered_resps",
    "filter",
    "metrics",
    "doc_hash",
    "prompt_hash",
    "target_hash",
];

/// A file named as the harness names them. The task is written nowhere else.
#[derive(Clone)]
struct Named {
    path: PathBuf,
    /// `None` for a results file.
    task: Option<String>,
    stamp: String,
}

fn named(path: &Path) -> Option<Named> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?:results|samples_(.+))_(\d{4}-\d\d-\d\dT[\d:.-]*\d)\.jsonl?(?:\.gz|\.zst)?$").expect("valid")
    });
    let parts = NAME.captures(path.file_name()?.to_str()?)?;
    Some(Named { path: path.into(), task: parts.get(1).map(|task| task.as_str().into()), stamp: parts[2].into() })
}

fn named_in(folder: &Path) -> Vec<Named> {
    names_in(folder).iter().filter_map(|name| named(&folder.join(name))).collect()
}

/// The harness makes a folder for the model inside the one that it is given.
fn named_under(folder: &Path) -> Vec<Named> {
    let nested = || names_in(folder).iter().flat_map(|name| named_in(&folder.join(name))).collect();
    Some(named_in(folder)).filter(|files| !files.is_empty()).unwrap_or_else(nested)
}

fn is_samples(input: &Input) -> bool {
    input.records_have(&["doc_id", "doc", "resps", "filtered_resps"])
}

fn recognises(input: &Input) -> bool {
    is_samples(input)
        || input.document().is_some_and(|results| results.has(&["results", "configs", "n-shot"]))
        || matches!(input.shape, Shape::Folder) && !named_under(&input.path).is_empty()
}

/// The files of the one run that the argument names.
fn files_of(input: &Input) -> Result<Vec<Named>, Problem> {
    if !matches!(input.shape, Shape::Folder) {
        let stamp = named(&input.path).map(|own| own.stamp);
        return Ok(named_in(input.folder()).into_iter().filter(|file| Some(&file.stamp) == stamp.as_ref()).collect());
    }
    let files = named_under(&input.path);
    let runs: BTreeSet<_> =
        files.iter().map(|file| file.path.with_file_name(format!("results_{}.json", file.stamp))).collect();
    if runs.len() > 1 {
        let paths: Vec<_> = runs.iter().take(20).map(|path| path.display().to_string()).collect();
        let mend = format!("name the results file of one: {}", paths.join(", "));
        return Err(Problem::new(format!("it holds {} runs of lm-evaluation-harness", runs.len()), mend));
    }
    Ok(files)
}

fn read(input: &Input) -> Result<Run, Problem> {
    let files = files_of(input)?;
    let mut results = Value::Null;
    if let Some(file) = files.iter().find(|file| file.task.is_none()) {
        let records = Input::open(&file.path, input.context)?.records(None)?;
        let wanted = |name: &str| ["configs", "higher_is_better", "n-samples"].contains(&name);
        results = records.all.first().map_or(Ok(Value::Null), |&only| records.parse(only, wanted))?;
    }
    let mut run = Collector::new(input, "task and `doc_id`", None);
    if is_samples(input) {
        run.origin.choice = named(&input.path).and_then(|own| own.task);
        let task = run.origin.choice.clone();
        if task.is_some() && input.selector.is_some() {
            input.choose("task", &[(0, task.clone().unwrap_or_default())])?;
        }
        add_task(&mut run, input, task.as_deref(), &results)?;
        return run.finish();
    }
    let mut tasks: Vec<_> = files.iter().filter_map(|file| Some((file.task.as_deref()?, &file.path))).collect();
    if tasks.is_empty() {
        let mend = "run the harness with `--log_samples`, and keep its files together under their own names";
        return Err(Problem::new("there are totals here, but no samples file of the same run", mend));
    } else if input.selector.is_some() {
        let choices: Vec<_> = (0..).zip(tasks.iter().map(|(task, _)| task.to_string())).collect();
        tasks = vec![tasks[input.choose("task", &choices)?]];
        run.origin.choice = Some(tasks[0].0.into());
    } else {
        let lost: Vec<_> =
            results["n-samples"].entries().filter(|(task, _)| tasks.iter().all(|(found, _)| found != task)).collect();
        if !lost.is_empty() {
            run.header.suite_size = Some(lost.iter().filter_map(|(_, count)| count["effective"].as_u64()).sum());
            run.origin
                .notes
                .push(format!("there is no samples file for {}", some_of(lost.iter().map(|(task, _)| task), 8)));
        }
    }
    for (task, path) in tasks {
        add_task(&mut run, &Input::open(path, input.context)?, Some(task), &results)?;
    }
    run.finish()
}

fn add_task(run: &mut Collector, samples: &Input, task: Option<&str>, results: &Value) -> Result<(), Problem> {
    let records = samples.records(None)?;
    let empty_lines = AtomicUsize::new(0);
    let documents = records.grouped(&["doc_id", "resps"], |line| {
        empty_lines.fetch_add((unwrapped(&line["resps"]) == "").into(), Ordering::Relaxed);
        line["doc_id"].label()
    })?;
    let (name, found) = (task.unwrap_or_default(), documents.len() as u64);
    let planned = results["n-samples"][name]["effective"].as_u64().unwrap_or(found);
    if found < planned {
        run.origin.notes.push(format!(
            "the samples file of `{name}` has only {} of its {} documents",
            grouped(found),
            grouped(planned)
        ));
    }
    *run.header.suite_size.get_or_insert(0) += planned.max(found);
    let task = Task {
        name: task,
        filters: results["configs"][name]["filter_list"].items(),
        higher_is_better: &results["higher_is_better"][name],
        has_outage: 10 * empty_lines.into_inner() > records.all.len(),
    };
    run.add_groups(&records, documents.into_values(), |field| field != "arguments", |lines| task.case(lines))
}

struct Task<'a> {
    name: Option<&'a str>,
    filters: &'a [Value],
    higher_is_better: &'a Value,
    /// Over a tenth of the responses are empty. A few may be the model's own, but so many are failed requests.
    has_outage: bool,
}

impl Task<'_> {
    /// From a document's lines, one for each filter.
    fn case(&self, lines: &[Value]) -> Result<Case, Problem> {
        let first = &lines[0];
        let id = first["doc_id"].label().map(|id| self.name.map_or(id.clone(), |task| format!("{task}/{id}")));
        let mut case = Case { id, ..Case::default() };
        for (position, line) in lines.iter().enumerate() {
            // Before 0.4.7 a line does not name its filter, and the filters come in the order of the task's list.
            let listed = self.filters.get(position).map_or(&Value::Null, |filter| &filter["name"]);
            let suffix = match line["filter"].or(listed).as_str() {
                None if lines.len() > 1 => {
                    let mend = "keep the run's results file beside it, which names them";
                    return Err(Problem::new("this document has several lines, and their filters are not named", mend));
                }
                None | Some("none") => String::new(),
                Some(filter) => format!(",{filter}"),
            };
            for (metric, value) in line.entries().filter(|(field, _)| !NOT_METRICS.contains(&field.as_str())) {
                let mut is_higher = self.higher_is_better[metric].as_bool();
                if metric == "perplexity" {
                    is_higher = Some(true);
                    case.remarks.push("`perplexity` is the document's log-likelihood, so higher is better".into());
                }
                let scale =
                    Scale { range: None, better: is_higher.map(|is| if is { Better::Higher } else { Better::Lower }) };
                case.grades.push(Grade { scale, ..Grade::new(format!("{metric}{suffix}"), Outcome::of(value)) });
            }
        }
        // A file that was cut short loses its last filter's lines first.
        for filter in self.filters.iter().filter_map(|filter| filter["name"].as_str()) {
            let is_lost = first["filter"].is_string() && lines.iter().all(|line| line["filter"] != filter);
            let suffix = if filter == "none" { String::new() } else { format!(",{filter}") };
            let metrics = first.entries().filter(|(field, _)| is_lost && !NOT_METRICS.contains(&field.as_str()));
            case.grades.extend(metrics.map(|(metric, _)| Grade::new(format!("{metric}{suffix}"), Outcome::Unscored)));
        }
        // The prompt is left out, since it is what a candidate may change.
        case.texts.input = first["doc"].clone();
        case.texts.expected = first["target"].clone();
        case.texts.output = unwrapped(&first["resps"]).clone();
        if case.texts.output == "" && self.has_outage {
            case.texts.error = "the response is empty, like over a tenth of its task's".into();
        } else if case.texts.output == "" {
            case.remarks.push("the response is empty; the harness scores a failed request as a wrong answer".into());
        }
        case.set_short_metadata(&first["doc"]);
        case.texts.metadata.extend(self.name.map(|task| ("task".into(), task.into())));
        Ok(case)
    }
}

/// One response to one request, without the lists around it.
fn unwrapped(responses: &Value) -> &Value {
    if let [only] = responses.items() { unwrapped(only) } else { responses }
}
