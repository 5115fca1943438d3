//! One epoch of one Inspect sample.

use std::collections::HashMap;

use serde_json::{Map, Value, json};

use crate::read::case::{Case, Grade, Outcome, decoding, milliseconds, sha256, share};
use crate::read::json::Loosely;
use crate::run::{Message, Scale};
use crate::text::counted;

pub const FIELDS: [&str; 13] = [
    "id",
    "epoch",
    "input",
    "target",
    "output",
    "scores",
    "metadata",
    "error",
    "invalidation",
    "limit",
    "total_time",
    "model_usage",
    "role_usage",
];

/// What the samples of one log share.
pub struct Task<'a> {
    spec: &'a Value,
    /// By the name that each scorer's scores have.
    options: HashMap<String, &'a Value>,
    /// By sample id: the scorer, a reducer other than the mean, and what that made of the sample's epochs.
    reduced: HashMap<String, Vec<(&'a str, &'a str, &'a Value)>>,
}

impl<'a> Task<'a> {
    pub fn new(spec: &'a Value, reductions: &'a Value) -> Self {
        let mut reduced = HashMap::<_, Vec<_>>::new();
        for reduction in reductions.items() {
            let reducer = reduction["reducer"].as_str().filter(|reducer| *reducer != "mean");
            let Some((scorer, reducer)) = reduction["scorer"].as_str().zip(reducer) else { continue };
            for score in reduction["samples"].items() {
                reduced.entry(score["sample_id"].label().unwrap_or_default()).or_default().push((
                    scorer,
                    reducer,
                    &score["value"],
                ));
            }
        }
        // A scorer that is used twice gives `name` and `name1`.
        let mut options = HashMap::new();
        for scorer in spec["scorers"].items() {
            let name = scorer["name"].as_str().and_then(|name| name.rsplit('/').next()).unwrap_or_default();
            let mut names = [name.into()].into_iter().chain((1..).map(|count| format!("{name}{count}")));
            let unique = names.find(|name| !options.contains_key(name));
            options.extend(unique.map(|name| (name, &scorer["options"])));
        }
        Self { spec, options, reduced }
    }

    pub fn case(&self, sample: &Value) -> Case {
        let replicate = sample["epoch"].as_u64().map(|epoch| epoch.saturating_sub(1) as u32);
        let mut case = Case { id: sample["id"].label(), replicate, ..Case::default() };
        case.texts.input = conversation(&sample["input"]);
        case.texts.expected = Some(&sample["target"]).filter(|target| *target != "").cloned().into();
        case.texts.output = content(&sample["output"]["choices"][0]["message"]["content"]);
        case.texts.error = match sample["error"]["message"].or(&sample["error"]) {
            Value::Null => sample["invalidation"].as_object().map(|_| "the sample was invalidated").into(),
            error => error.label().unwrap_or("error".into()).into(),
        };
        case.set_metadata(&sample["metadata"]);
        case.texts.metadata.extend(sample["limit"]["type"].label().map(|limit| ("limit".into(), limit.into())));

        // A scorer of the user's own may call the grader and leave no sign of it, so then each one may have.
        let scores = &sample["scores"];
        let all_judged = !self.spec["model_roles"]["grader"].is_null()
            && !scores.entries().any(|(name, score)| self.is_judged(name, score));
        for (scorer, score) in scores.entries() {
            let judge =
                if all_judged || self.is_judged(scorer, score) { self.judge(scorer, score) } else { Value::Null };
            let reply = if judge.is_null() {
                Value::Null
            } else {
                content(last_message(score)["content"].or(&score["explanation"]))
            };
            let reduced = case
                .id
                .as_ref()
                .and_then(|id| self.reduced.get(id))
                .into_iter()
                .flatten()
                .filter(|(of, ..)| of == scorer);
            for (key, value) in parts(&score["value"]) {
                let (outcome, scale) = graded(value);
                let grade = Grade {
                    name: format!("{scorer}{key}"),
                    outcome: outage(score, outcome),
                    scale,
                    is_check: matches!(value.as_str(), Some("C" | "P" | "I" | "N")),
                    judge: judge.clone(),
                    ..Grade::default()
                };
                for (_, reducer, value) in reduced.clone() {
                    let outcome =
                        parts(value).into_iter().find(|(own, _)| *own == key).map(|(_, value)| graded(value).0);
                    let outcome = if let Outcome::Failed(_) = grade.outcome {
                        grade.outcome.clone()
                    } else {
                        outcome.unwrap_or_default()
                    };
                    case.grades.push(Grade { name: format!("{}/{reducer}", grade.name), outcome, ..grade.clone() });
                }
                case.grades.push(Grade { reply: reply.clone(), ..grade });
            }
        }
        self.add_usage(sample, &mut case);
        case
    }

    /// What decides a metric's values besides the output and any judge, if the log says.
    pub fn scorer_of(&self, metric: &str, is_judged: bool) -> Option<String> {
        let name = metric.split(['.', '/']).next()?;
        let mut options = (*self.options.get(name)?).clone();
        options.sort_all_objects();
        let program = if is_judged { name.into() } else { format!("{name} {options}") };
        // The best of five attempts is not on the scale of the best of one.
        let epochs = self.spec["config"]["epochs"].as_u64().unwrap_or(1);
        Some(if metric.contains('/') { format!("{program} over {}", counted(epochs, "epoch")) } else { program })
    }

    fn options(&self, scorer: &str) -> &Value {
        self.options.get(scorer).copied().unwrap_or(&Value::Null)
    }

    fn is_judged(&self, scorer: &str, score: &Value) -> bool {
        scorer.contains("model_graded") || !last_message(score).is_null() || !self.options(scorer)["model"].is_null()
    }

    fn judge(&self, scorer: &str, score: &Value) -> Value {
        let (options, replier) = (self.options(scorer), &last_message(score)["model"]);
        let role = match options["model"] {
            Value::Null => &self.spec["model_roles"][options["model_role"].as_str().unwrap_or("grader")],
            _ => &options["model"],
        };
        // With no model named, Inspect's own scorers have the one under test grade itself.
        let unnamed =
            if scorer.starts_with("model_graded") { &self.spec["model"] } else { replier.or(&self.spec["model"]) };
        let model = role["model"].or(role).or(unnamed).label().unwrap_or_default();
        let rubric: Map<_, _> = options
            .entries()
            .filter(|(name, _)| !name.starts_with("model"))
            .map(|(name, value)| (name.clone(), value.clone()))
            .collect();
        json!({
            "model": model,
            "revision": replier.as_str().filter(|replier| !model.ends_with(replier)),
            "decoding": decoding(&role["config"]),
            "rubric_sha256": (!rubric.is_empty()).then(|| sha256(&rubric.into())),
        })
    }

    /// The tokens of the model under test, without those that it spent as a judge.
    fn add_usage(&self, sample: &Value, case: &mut Case) {
        let (model, grader) = (&self.spec["model"], &self.spec["model_roles"]["grader"]);
        let as_grader =
            if grader["model"].or(grader) == model { &sample["role_usage"]["grader"] } else { &Value::Null };
        case.usage[0] = milliseconds(&sample["total_time"]);
        if as_grader.is_null() && case.grades.iter().any(|grade| grade.judge["model"] == *model) {
            return case
                .remarks
                .push("the model graded itself, so its own tokens cannot be told from its judge's".into());
        }
        let spent = &sample["model_usage"][model.as_str().unwrap_or_default()];
        let own = |name: &str| spent[name].as_f64().map(|all| all - as_grader[name].as_f64().unwrap_or(0.0));
        case.usage[1..].copy_from_slice(&["total_cost", "input_tokens", "output_tokens"].map(own));
    }
}

fn last_message(score: &Value) -> &Value {
    score["metadata"]["grading"].items().last().unwrap_or(&Value::Null)
}

/// Each value of a score, with what its metric's name ends in.
fn parts(value: &Value) -> Vec<(String, &Value)> {
    match value {
        Value::Object(members) => members.iter().map(|(key, value)| (format!(".{key}"), value)).collect(),
        value => vec![(String::new(), value)],
    }
}

/// As Inspect converts it, except that Inspect makes 0 of a text that it does not know.
fn graded(value: &Value) -> (Outcome, Scale) {
    let Some(text) = value.as_str() else { return (Outcome::of(value), Scale::default()) };
    match (text, text.to_lowercase().as_str()) {
        ("C", _) => (Outcome::Verdict(true), share(None)),
        ("P", _) => (Outcome::Number(0.5), share(None)),
        ("I" | "N", _) => (Outcome::Verdict(false), share(None)),
        (_, "yes" | "true") => (Outcome::Verdict(true), Scale::default()),
        (_, "no" | "false") => (Outcome::Verdict(false), Scale::default()),
        _ => (text.trim().parse().map_or_else(|_| Outcome::unaveraged(value), Outcome::Number), Scale::default()),
    }
}

/// Before 0.3.245 a judge's unreadable reply scored I.
fn outage(score: &Value, outcome: Outcome) -> Outcome {
    match outcome {
        _ if score["explanation"].as_str().is_some_and(|why| why.starts_with("Grade not found in model output")) => {
            Outcome::Failed("no grade in the judge's reply".into())
        }
        Outcome::Unscored => outcome.unless(&score["reason"]),
        outcome => outcome,
    }
}

/// One message of a transcript, with a line for each tool that it calls.
pub fn message(message: &Value) -> Message {
    let call = |call: &Value| format!("{}({})", call["function"].as_str().unwrap_or_default(), call["arguments"]);
    let lines = content(&message["content"]).label().into_iter().chain(message["tool_calls"].items().iter().map(call));
    let lines: Vec<_> = lines.chain(message["error"]["message"].label()).collect();
    Message { role: message["role"].label().unwrap_or_default(), text: lines.join("\n") }
}

/// Messages without the ids that they are given afresh in each run.
fn conversation(input: &Value) -> Value {
    match input.items() {
        [] => input.clone(),
        [only] if only["role"] == "user" => content(&only["content"]),
        messages => messages
            .iter()
            .map(|message| json!({"role": message["role"], "content": content(&message["content"])}))
            .collect(),
    }
}

/// A message's text. A picture or a sound is known by its digest, and a model's reasoning is left out.
fn content(content: &Value) -> Value {
    let Some(parts) = content.as_array() else { return content.clone() };
    let text = |part: &Value| match part["type"].as_str()? {
        "reasoning" => None,
        "text" => part["text"].label(),
        kind => Some(format!("[{kind} {}]", sha256(&part[kind]).as_str().unwrap_or_default())),
    };
    parts.iter().filter_map(text).collect::<Vec<_>>().join("\n").into()
}
