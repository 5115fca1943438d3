//! What each column of a table is, from its heading. Ragas, LangSmith and MLflow differ only in their headings.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use foldhash::HashMap;

use super::blame::{Blame, Blamed};
use super::tally::Sighting;
use crate::base::problem::{Problem, suggest};
use crate::base::text::{folded, some_of};
use crate::metric::naming::is_conversation_id;
use crate::read::Options;
use crate::run::{TableLayout, Usage};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    Input,
    Expected,
    Output,
}

/// What is said of one score, in a column beside it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Detail {
    Error,
    Excluded,
    Reply,
    Judge,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Id,
    Content(Content),
    /// One of several columns that make up a content, as in `inputs.question`.
    PartOf(Content),
    Error,
    /// Open, but a word such as `timeout` in it is the case's error.
    Status,
    Excluded,
    Cached,
    Group,
    Replicate,
    /// With the factor that gives its unit.
    Usage(Usage, f64),
    /// Of every score in the row.
    Judge,
    /// MLflow's JSON, which names its judges.
    Trace,
    Detail(Detail),
    Metadata,
    /// A metric or metadata, as its cells turn out.
    Open,
    Ignored,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub role: Role,
    /// Of its metric, its metadata key or its part.
    pub name: String,
    /// Its numbers and verdicts are text too.
    pub is_text: bool,
    /// What it says has broken down, where its cell says anything. It may be a measurement all the same.
    pub blame: Option<Blame>,
    /// Whether it is known, from its heading, to be no score.
    pub is_explained: bool,
}

/// Folded headings, the preferred one first. A specific id comes before `id`, which is often only a row's number.
const IDS: &str = "caseid exampleid sampleid testcaseid testid id itemid questionid instanceid queryid promptid \
                   problemid taskid docid scenarioid qid uid";
const FIELDS: [(Role, &str); 15] = [
    (Role::Id, IDS),
    (
        Role::Content(Content::Input),
        "input inputs userinput question query request instruction prompt problem problemstatement questiontext \
         inputtext usermessage userquery userprompt",
    ),
    (
        Role::Content(Content::Expected),
        "expected expectedoutput expectedanswer expectedresponse reference referenceanswer referenceoutput \
         groundtruth target gold goldanswer ideal",
    ),
    (
        Role::Content(Content::Output),
        "output outputs response actualoutput modeloutput modelanswer completion prediction generation answer",
    ),
    (
        Role::Error,
        "error errormessage exception errormsg errortype errorcode errorreason errors errored iserror haserror \
         traceback",
    ),
    (Role::Status, "status state statuscode httpstatus httpstatuscode runstatus finishreason"),
    (Role::Excluded, "excluded"),
    (Role::Cached, "cached"),
    (Role::Group, "groupid"),
    (Role::Replicate, "replicate repeat repetition epoch trial"),
    (Role::Usage(Usage::Latency, 1.0), "latencyms durationms responsetimems executionduration"),
    (
        Role::Usage(Usage::Latency, 1000.0),
        "latencys latencysec latencyseconds durations durationsec durationseconds executiontime",
    ),
    (Role::Usage(Usage::Cost, 1.0), "costusd cost totalcost"),
    (Role::Usage(Usage::InputTokens, 1.0), "inputtokens prompttokens usageinputtokens usageprompttokens"),
    (Role::Usage(Usage::OutputTokens, 1.0), "outputtokens completiontokens usageoutputtokens usagecompletiontokens"),
];
pub const JUDGES: [&str; 4] = ["judge", "judgemodel", "grader", "gradermodel"];
const ROW_NUMBERS: [&str; 5] = ["", "unnamed0", "index", "indexlevel0", "rownumber"];
const MLFLOW_PLUMBING: [&str; 7] =
    ["traceid", "clientrequestid", "requesttime", "tracemetadata", "tags", "spans", "assessments"];
const PARTS: [(&str, Content); 3] =
    [("inputs.", Content::Input), ("reference.", Content::Expected), ("outputs.", Content::Output)];
/// After `/` as MLflow writes them, or after `.` under `scores.` as the run format nests them.
const DETAILS: [(&str, Role); 7] = [
    ("value", Role::Open),
    ("error_message", Role::Detail(Detail::Error)),
    ("error", Role::Detail(Detail::Error)),
    ("excluded", Role::Detail(Detail::Excluded)),
    ("rationale", Role::Detail(Detail::Reply)),
    ("raw", Role::Detail(Detail::Reply)),
    ("judge", Role::Detail(Detail::Judge)),
];

/// The field that a heading may be, and how far down the list of its names it is.
pub fn field_of(heading: &str) -> Option<(Role, usize)> {
    static BY_NAME: LazyLock<HashMap<&str, (Role, usize)>> = LazyLock::new(|| {
        FIELDS
            .iter()
            .flat_map(|(role, names)| names.split(' ').enumerate().map(|(rank, name)| (name, (*role, rank))))
            .collect()
    });
    BY_NAME.get(folded(heading).as_str()).copied()
}

pub fn is_id(heading: &str) -> bool {
    id_rank(heading).is_some()
}

/// Lower for a heading that is more surely a case's id.
pub fn id_rank(heading: &str) -> Option<usize> {
    field_of(heading).filter(|(role, _)| *role == Role::Id).map(|(_, rank)| rank)
}

/// Whether a row with this heading could be told from the others.
pub fn identifies(heading: &str, options: &Options) -> bool {
    options.id.as_deref().is_some_and(|chosen| folded(chosen) == folded(heading))
        || matches!(field_of(heading), Some((Role::Id | Role::Content(Content::Input), _)))
        || heading.starts_with(PARTS[0].0)
}

/// Whether a JSON object under this name is one cell, rather than a column for each of its members.
pub fn is_one_cell(name: &str) -> bool {
    matches!(field_of(name), Some((Role::Content(_) | Role::Error | Role::Excluded | Role::Group, _)))
        || name.rsplit('.').next().is_some_and(|last| matches!(field_of(last), Some((Role::Error, _))))
        || ["trace", "judge"].contains(&name)
        || name.starts_with("scores.") && name.matches('.').count() > 1
}

pub fn is_judge_version(heading: &str) -> bool {
    heading.len() > 10 && folded(heading) == "judgeversion"
}

fn is_same_field(a: Role, b: Role) -> bool {
    matches!((a, b), (Role::Usage(a, _), Role::Usage(b, _)) if a == b) || a == b
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub layout: TableLayout,
    /// The heading that won each field.
    fields: Vec<(Role, String)>,
    /// Those of the first rows, where the rows are JSON.
    pub headings: Vec<String>,
    verdicts: Vec<String>,
    /// Open columns, by name, that a first reading showed to be text with some numbers or verdicts in it. Each has its
    /// first word.
    pub texts: BTreeMap<String, Option<Sighting>>,
    /// `1,234` is over a thousand.
    pub commas_group: bool,
    /// No column is an id.
    pub ids_are_inputs: bool,
}

impl Plan {
    pub fn new(headings: &[String], options: &Options) -> Result<Self, Problem> {
        let has = |name: &str| headings.iter().any(|heading| folded(heading) == name);
        let layout = if (has("criterion") || has("metric")) && (has("passed") || has("score") || has("value")) {
            TableLayout::Long
        } else if has("traceid") && headings.iter().any(|heading| heading.ends_with("/value")) {
            TableLayout::Mlflow
        } else if headings.iter().any(|heading| heading.starts_with("feedback.")) && has("exampleid") {
            TableLayout::LangSmith
        } else if has("userinput") && (has("response") || has("reference")) {
            TableLayout::Ragas
        } else {
            TableLayout::Plain
        };
        let verdicts = options.verdicts.clone();
        let mut plan = Self {
            layout,
            fields: Vec::new(),
            headings: headings.to_vec(),
            verdicts,
            texts: BTreeMap::new(),
            commas_group: false,
            ids_are_inputs: false,
        };
        if let Some(chosen) = &options.id {
            let found = headings.iter().find(|heading| *heading == chosen);
            let found = found.or_else(|| headings.iter().find(|heading| folded(heading) == folded(chosen)));
            // The other run may be the one that needs the flag, so a table with an id of its own can do without.
            if found.is_none() && !headings.iter().any(|heading| is_id(heading)) {
                return Err(Problem::new(
                    format!("there is no column `{chosen}` for `--id`"),
                    suggest(chosen, headings),
                ));
            }
            plan.fields.extend(found.map(|heading| (Role::Id, heading.clone())));
        }
        let mut named: Vec<_> = headings.iter().filter_map(|heading| Some((field_of(heading)?, heading))).collect();
        named.retain(|(_, heading)| !plan.verdicts.contains(heading));
        named.sort_by_key(|((_, rank), heading)| (*rank, *heading));
        for ((role, _), heading) in named {
            // Beside a `response`, an `answer` is the right one.
            let is_key = folded(heading) == "answer" && plan.heading_of(role).is_some();
            let role = if is_key { Role::Content(Content::Expected) } else { role };
            if plan.heading_of(role).is_none() {
                plan.fields.push((role, heading.clone()));
            }
        }
        // An input that is named as the id is still the input, and so gives the id as it would without the flag.
        if plan.heading_of(Role::Id).is_some()
            && plan.heading_of(Role::Id) == plan.heading_of(Role::Content(Content::Input))
        {
            plan.fields.remove(0);
        } else if !headings.iter().any(|heading| identifies(heading, options)) {
            return Err(Problem::new(
                format!("no column is an id or an input, among {}", some_of(headings, 12)),
                "name the column that identifies a case with `--id COLUMN`; cases are never paired by position",
            ));
        }
        plan.ids_are_inputs = plan.heading_of(Role::Id).is_none();
        Ok(plan)
    }

    pub fn has_several_outputs(&self) -> bool {
        self.headings.iter().filter(|heading| heading.starts_with("outputs.")).count() > 1
    }

    pub fn is_long(&self) -> bool {
        self.layout == TableLayout::Long
    }

    pub fn heading_of(&self, field: Role) -> Option<&str> {
        self.fields.iter().find(|(role, _)| is_same_field(*role, field)).map(|(_, heading)| heading.as_str())
    }

    pub fn column(&self, heading: &str) -> Column {
        let (role, name) = self.role_of(heading);
        let may_blame = matches!(role, Role::Open | Role::Metadata | Role::PartOf(Content::Output));
        let blame = Blame::of(heading, &self.headings).filter(|_| may_blame);
        // A field's second heading is kept as metadata, though nobody has said that it is.
        let is_spare_field = matches!(field_of(heading), Some((Role::Content(_) | Role::Replicate, _)));
        let is_explained = match role {
            Role::Open => blame.as_ref().is_some_and(|blame| {
                self.headings.iter().any(|other| other != heading && blame.falls_on(other)) || blame.on == Blamed::Case
            }),
            Role::Status => self.layout == TableLayout::Mlflow,
            Role::Metadata => !is_spare_field,
            _ => true,
        };
        Column { role, name: name.into(), is_text: self.texts.contains_key(name), blame, is_explained }
    }

    fn role_of<'a>(&self, heading: &'a str) -> (Role, &'a str) {
        let name = folded(heading);
        if let Some((role, _)) = self.fields.iter().find(|(_, winner)| winner == heading) {
            return (*role, heading);
        } else if self.verdicts.iter().any(|verdict| verdict == heading) {
            return (Role::Open, heading);
        } else if let Some(key) = heading.strip_prefix("metadata.") {
            return (Role::Metadata, key);
        } else if let Some(part) =
            PARTS.iter().find_map(|(prefix, of)| Some((Role::PartOf(*of), heading.strip_prefix(prefix)?)))
        {
            return part;
        } else if let Some(score) = score_of(heading) {
            return score;
        }
        let role = match (field_of(heading), name.as_str(), self.layout) {
            (Some((Role::Id, _)), "id", TableLayout::LangSmith) => Role::Ignored,
            // A key that the sampled lines of JSON lacked.
            (Some((role, _)), ..) if role != Role::Id && self.heading_of(role).is_none() => role,
            (Some((Role::Id | Role::Content(_) | Role::Replicate, _)), ..) => Role::Metadata,
            (Some((role @ (Role::Error | Role::Status), _)), ..) => role,
            (_, "trace", TableLayout::Mlflow) => Role::Trace,
            (_, name, TableLayout::Mlflow) if MLFLOW_PLUMBING.contains(&name) => Role::Ignored,
            (_, "criterion" | "metric" | "judge" | "judgeversion", TableLayout::Long) => Role::Metadata,
            (_, name, _) if JUDGES.contains(&name) => Role::Judge,
            (_, "judgeversion", _) => Role::Metadata,
            _ if is_conversation_id(heading) => Role::Metadata,
            (_, name, _) if ROW_NUMBERS.contains(&name) && heading.is_ascii() => Role::Ignored,
            _ => Role::Open,
        };
        (role, heading)
    }
}

/// A heading that says by its form that it is a score, or a detail of one.
fn score_of(heading: &str) -> Option<(Role, &str)> {
    let detail = |rest: &str, separator| {
        let (name, last) = rest.rsplit_once(separator)?;
        DETAILS.iter().find(|(known, _)| *known == last).map(|(_, role)| (*role, name.len()))
    };
    if let Some(rest) = heading.strip_prefix("scores.") {
        return Some(detail(rest, '.').map_or((Role::Open, rest), |(role, end)| (role, &rest[..end])));
    }
    match detail(heading, '/') {
        // MLflow writes what was expected just as it writes scores.
        Some((Role::Open, end)) if heading.starts_with("expected_") => {
            Some((Role::PartOf(Content::Expected), &heading[..end]))
        }
        Some((role, end)) => Some((role, &heading[..end])),
        None => heading.strip_prefix("feedback.").map(|name| (Role::Open, name)),
    }
}
