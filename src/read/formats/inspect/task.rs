//! What the samples of one log share: its scorers, the models in its roles, and what its reducers made of the epochs.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

use crate::base::text::counted;
use crate::read::attempts::scorer::{canonical, decoding, is_blank, redacted, settings, sha256};
use crate::read::json::Loosely;
use crate::run::flattened;

/// The names that tasks give to the role of the model under test, which is what a candidate changes.
const ROLES_UNDER_TEST: [&str; 4] = ["target", "candidate", "agent", "policy"];

pub struct InspectTask<'a> {
    pub spec: &'a Value,
    /// The key of the metadata that puts a sample in a group.
    pub cluster: Option<String>,
    /// The task's scorers, by the name that their scores have.
    scorers: BTreeMap<String, Scorer<'a>>,
    /// The scores that reducers made of each sample's epochs, by sample id.
    pub reduced: HashMap<String, Vec<Reduced<'a>>>,
}

/// What a reducer other than the mean made of a sample's epochs.
pub struct Reduced<'a> {
    pub scorer: &'a str,
    pub reducer: &'a str,
    pub value: &'a Value,
}

pub struct Scorer<'a> {
    /// Its function's name, without the package.
    pub function: &'a str,
    pub options: &'a Value,
    /// The digest of its options, other than those that name its model.
    rubric: Value,
    /// Whatever else the log says of it. Its `metrics` sum the scores up, and change none.
    others: Value,
    /// The keys of its value, if that has several and the results name them.
    pub keys: Vec<&'a str>,
}

impl<'a> InspectTask<'a> {
    pub fn new(header: &'a Value, reductions: &'a Value, cluster: Option<String>) -> Self {
        let mut reduced = HashMap::<_, Vec<_>>::new();
        for reduction in reductions.items() {
            let reducer = reduction["reducer"].as_str().filter(|reducer| *reducer != "mean");
            let Some((scorer, reducer)) = reduction["scorer"].as_str().zip(reducer) else { continue };
            for score in reduction["samples"].items() {
                let id = score["sample_id"].label().unwrap_or_default();
                reduced.entry(id).or_default().push(Reduced { scorer, reducer, value: &score["value"] });
            }
        }
        Self { spec: &header["eval"], cluster, scorers: scorers(header), reduced }
    }

    pub fn scorer(&self, name: &str) -> Option<&Scorer<'a>> {
        self.scorers.get(name)
    }

    pub fn options(&self, scorer: &str) -> &Value {
        self.scorer(scorer).map_or(&Value::Null, |scorer| scorer.options)
    }

    pub fn epochs(&self) -> u64 {
        self.spec["config"]["epochs"].as_u64().unwrap_or(1)
    }

    /// The model that the header names for a scorer, in its options or in a role.
    pub fn grader_of(&self, scorer: &str) -> &Value {
        let options = self.options(scorer);
        options["model"].or(&self.spec["model_roles"][role_name(options)])
    }

    /// Whether the header names this model, under test or in any other part.
    pub fn declares(&self, model: &str) -> bool {
        let roles = self.spec["model_roles"].entries().map(|(_, role)| role);
        let mut all = roles.chain(self.scorers.values().map(|scorer| &scorer.options["model"]));
        self.spec["model"] == model || all.any(|role| models_in(role).any(|name| name == model))
    }

    /// `replier` is the name that the provider gave the model that answered.
    pub fn judge(&self, scorer: &str, role: &Value, replier: &Value) -> Value {
        let mut judge = identity_of(role);
        let model = judge["model"].as_str().unwrap_or_default();
        judge["revision"] = replier.as_str().filter(|replier| !model.ends_with(replier)).into();
        judge["rubric_sha256"] = self.scorer(scorer).map(|scorer| scorer.rubric.clone()).into();
        judge
    }

    /// What decides a metric's values besides the output and any judge, if the log says.
    pub fn scorer_of(&self, metric: &str, is_judged: bool) -> Option<String> {
        let is_of =
            |name: &str| metric.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '/']));
        let found = self.scorers.iter().rfind(|(name, _)| is_of(name));
        let mut words = Vec::new();
        if let Some((name, scorer)) = found {
            words.push(name.clone());
            words.extend((!is_judged).then(|| canonical(redacted(scorer.options))));
            // The best of five attempts is not on the scale of the best of one.
            words.extend(
                metric[name.len()..].contains('/').then(|| format!("over {}", counted(self.epochs(), "epoch"))),
            );
        }
        let version = Some(&self.spec["task_version"]).filter(|version| *version != 0);
        let others = json!({"task_version": version, "roles": self.other_roles(), "scorer": found.map(|(_, scorer)| &scorer.others)});
        let others = flattened("", &others);
        words.extend((!others.is_empty()).then(|| json!(others).to_string()));
        (!words.is_empty()).then(|| words.join(" "))
    }

    /// The roles that are neither under test nor a score's judge. A simulated user or an attacker moves every score.
    fn other_roles(&self) -> Value {
        let is_judge =
            |role: &str| role == "grader" || self.scorers.values().any(|scorer| role_name(scorer.options) == role);
        let roles = self.spec["model_roles"].entries();
        let others = roles.filter(|(name, _)| !ROLES_UNDER_TEST.contains(&name.as_str()) && !is_judge(name));
        others.map(|(name, role)| (name.clone(), identity_of(role))).collect()
    }
}

fn scorers(header: &Value) -> BTreeMap<String, Scorer<'_>> {
    let results = header["results"]["scores"].items();
    let mut scorers = BTreeMap::new();
    let new = |function, name: &str, options, others| {
        let rubric = Some(settings(options, &["model", "model_role"])).filter(|rubric| *rubric != json!({}));
        let keys =
            results.iter().filter(|result| result["scorer"] == name).filter_map(|result| result["name"].as_str());
        let mut keys: Vec<_> = keys.filter(|key| *key != name).collect();
        keys.sort_unstable();
        keys.dedup();
        Scorer { function, options, rubric: sha256(&rubric.into()), others, keys }
    };
    for scorer in header["eval"]["scorers"].items() {
        let function = scorer["name"].as_str().and_then(|name| name.rsplit('/').next()).unwrap_or_default();
        let mut others = settings(scorer, &["name", "score_name", "options", "metrics"]);
        // A scorer that is used twice gives `name` and `name1`, unless the task names its scores.
        let mut usual = [function.into()].into_iter().chain((1..).map(|count| format!("{function}{count}")));
        let usual = usual.find(|name| !scorers.contains_key(name)).unwrap_or_default();
        let name = scorer["score_name"].label().unwrap_or(usual.clone());
        others["name"] = (name != usual).then_some(function).into();
        scorers.insert(name.clone(), new(function, &name, &scorer["options"], others));
    }
    // The first logs list no scorers, but their results have the options.
    let unlisted = if header["eval"]["scorers"].is_null() { results } else { &[] };
    for result in unlisted {
        let Some(name) = result["scorer"].or(&result["name"]).as_str() else { continue };
        scorers.insert(name.into(), new(name, name, &result["params"], Value::Null));
    }
    scorers
}

/// The role that a scorer with these options asks, unless it names a model.
fn role_name(options: &Value) -> &str {
    let role = &options["model_role"];
    role["name"].or(role).as_str().unwrap_or("grader")
}

/// A role is a model's name, a model with its settings, or a list of either.
pub fn models_in(role: &Value) -> impl Iterator<Item = &Value> {
    role.as_array().map_or(std::slice::from_ref(role), Vec::as_slice).iter().map(|one| one["model"].or(one))
}

pub fn identity_of(role: &Value) -> Value {
    let name_of = |model: &Value| if model.is_string() { model.clone() } else { redacted(model) };
    if let Some(panel) = role.as_array() {
        let members =
            panel.iter().enumerate().map(|(index, one)| (index.to_string(), settings(&identity_of(one), &["model"])));
        return json!({"model": Value::from_iter(models_in(role).map(name_of)).to_string(), "panel": Value::from_iter(members)});
    }
    let mut identity = settings(role, &["model", "config", "args", "model_args", "base_url"]);
    identity["model"] = name_of(role["model"].or(role)).label().unwrap_or_default().into();
    identity["decoding"] = decoding(&role["config"]);
    identity["args"] = Some(decoding(role["args"].or(&role["model_args"]))).filter(|args| !is_blank(args)).into();
    identity
}
