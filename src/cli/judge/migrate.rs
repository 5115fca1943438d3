//! `marginal judge migrate`.

use std::path::{Path, PathBuf};

use super::{metadata_key, not_negative, range};
use crate::base::pairs::{JudgeSwap, Sides};
use crate::base::problem::Problem;
use crate::base::progress::Progress;
use crate::cli::inputs::{locate_run, named_policy};
use crate::cli::output;
use crate::cli::reading::ReadingArgs;
use crate::grading::migrate::{self, Request};
use crate::load::Loader;
use crate::read;
use crate::report::judges;
use crate::run::CaseSample;
use crate::stats::Interval;

#[derive(clap::Args)]
pub struct MigrateArgs {
    /// The baseline's outputs, or a --sample of them, graded by the new judge
    new: PathBuf,
    /// The same outputs graded by the old judge
    old: PathBuf,
    /// The judged score
    #[arg(long)]
    metric: String,
    /// Why the judge is changing
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    reason: String,
    /// Write NOTE.md for people and NOTE.json for policies
    #[arg(long, value_name = "NOTE")]
    output: PathBuf,
    /// Also measure the shift in each task family
    #[arg(long, value_name = "metadata.KEY", value_parser = metadata_key)]
    family: Option<String>,
    /// The score's range, if neither the runs nor the policy declare it
    #[arg(long, value_name = "LOW,HIGH", value_parser = range, allow_hyphen_values = true)]
    range: Option<Interval>,
    /// The seed with which NEW was sampled, if its header no longer says
    #[arg(long)]
    seed: Option<u64>,
    /// A second system graded by the new judge, to see which decisions the swap changes
    #[arg(long, value_name = "RUN", requires_all = ["candidate_old", "policy"])]
    candidate_new: Option<PathBuf>,
    /// That system graded by the old judge
    #[arg(long, value_name = "RUN", requires = "candidate_new")]
    candidate_old: Option<PathBuf>,
    /// The rules to decide under each judge, with the confidence level and the score's range
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// What one changed decision costs
    #[arg(long, value_name = "USD", requires = "candidate_new", value_parser = not_negative)]
    wrong_decision_cost: Option<f64>,
    #[command(flatten)]
    reading: ReadingArgs,
}

pub fn run(args: &MigrateArgs) -> Result<(), Problem> {
    let named = [&args.new, &args.old].into_iter().chain(&args.candidate_new).chain(&args.candidate_old);
    let mut inputs = named.map(|run| locate_run(run)).collect::<Result<Vec<_>, _>>()?;
    let policy = args.policy.as_deref().map(named_policy).transpose()?;
    let options = read::Options { may_be_copies: true, ..args.reading.options() };
    let both_ways = |paths: &[PathBuf]| {
        Loader::new(Sides { candidate: paths[0].clone(), baseline: paths[1].clone() }, options.clone())
            .runs(&Progress::default())
            .map(|runs| JudgeSwap { new: runs.candidate, old: runs.baseline })
    };
    let baseline = both_ways(&inputs)?;
    // The recorded seed need not be trusted, since the sample is drawn again.
    let recorded_seed = baseline.new.header.sample.map(|sample| sample.seed);
    let note = migrate::note(&Request {
        baseline,
        metric: &args.metric,
        reason: &args.reason,
        family_key: args.family.as_deref(),
        range: args.range,
        seed: args.seed.or(recorded_seed).unwrap_or(CaseSample::DEFAULT_SEED),
        policy: policy.as_ref(),
        candidate: inputs.get(2..4).map(both_ways).transpose()?,
        wrong_decision_cost: args.wrong_decision_cost,
    })?;
    inputs.extend(args.policy.clone());
    let markdown = judges::note::markdown(&note);
    for (extension, mark) in [("md", "# Judge migration"), ("json", r#""shift""#)] {
        output::spare_others(&named_as(&args.output, extension), mark)?;
    }
    for (extension, text) in [("json", &judges::note::json(&note)), ("md", &markdown)] {
        output::write(Some(&named_as(&args.output, extension)), &inputs, |out| out.write_all(text.as_bytes()))?;
    }
    output::print(&markdown)
}

/// `NOTE`, `NOTE.md` and `NOTE.json` all name one pair of files, and `v1.2` keeps its `.2`.
fn named_as(note: &Path, extension: &str) -> PathBuf {
    let has_one = note.extension().is_some_and(|own| own == "md" || own == "json");
    if has_one { note.with_extension(extension) } else { note.with_added_extension(extension) }
}
