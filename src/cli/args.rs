//! Every command and flag.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::cases::{Filter, Format};
use crate::policy::{Kind, Scope};
use crate::stats::MeanMethod;

const EXAMPLES: &str = "\
Examples:
  marginal demo                             Explore a built-in example
  marginal new.jsonl old.jsonl              Explore two runs under ./compare.yaml
  marginal compare new.jsonl old.jsonl      Decide, and exit with the gate
  marginal plan new.jsonl old.jsonl         See what would decide each open rule

Exit codes:
  0 allowed   1 a rule FAILed   2 bad usage, policy or input   3 INSUFFICIENT_EVIDENCE   4 MANUAL_REVIEW";

/// Decide whether a new model, prompt or agent may ship.
///
/// Given two runs and no command, it opens the explorer; when stdout is no terminal, it acts as `compare`.
#[derive(Parser)]
#[command(name = "marginal", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true, arg_required_else_help = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub compare: CompareArgs,
    #[command(flatten)]
    pub look: Look,
}

#[derive(Subcommand)]
pub enum Command {
    /// Print the comparison and exit with the gate
    Compare(CompareArgs),
    /// Say what would decide each open rule, or size a suite before any run
    Plan(PlanArgs),
    /// List the cases that flipped, or are missing
    Cases(CasesArgs),
    /// Audit a judge, grade stored outputs again, or measure a change of judge
    Judge(super::judge::JudgeArgs),
    /// Unpack a built-in, synthetic example and explore it
    Demo(DemoArgs),
}

#[derive(Args, Default)]
pub struct Inputs {
    /// The candidate run, then the baseline run
    #[arg(value_name = "RUN")]
    pub runs: Vec<PathBuf>,
    /// The run that might ship
    #[arg(long, value_name = "RUN")]
    pub candidate: Option<PathBuf>,
    /// The run that it would replace
    #[arg(long, value_name = "RUN")]
    pub baseline: Option<PathBuf>,
    /// The rules to decide by [default: compare.yaml]
    #[arg(long, value_name = "FILE")]
    pub policy: Option<PathBuf>,
    /// Show the differences, decide nothing, and exit with 0
    #[arg(long, conflicts_with = "policy")]
    pub no_policy: bool,
    #[command(flatten)]
    pub reading: super::reading::ReadingArgs,
}

#[derive(Args)]
pub struct Look {
    /// Draw the explorer with plain ASCII
    #[arg(long)]
    pub ascii: bool,
}

#[derive(Args, Default)]
pub struct CompareArgs {
    #[command(flatten)]
    pub inputs: Inputs,
    /// The report's format [default: text]
    #[arg(long)]
    pub format: Option<ReportFormat>,
    /// Write the report to a file instead of stdout
    #[arg(long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Also show every metric on every slice of the metadata; these never gate
    #[arg(long)]
    pub slices: bool,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum ReportFormat {
    #[default]
    Text,
    Json,
}

#[derive(Args)]
pub struct PlanArgs {
    #[command(flatten)]
    pub inputs: Inputs,
    #[arg(long, default_value = "text")]
    pub format: PlanFormat,
    /// How many cases run at once, for the time estimate
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    pub concurrency: u32,
    #[command(flatten)]
    pub unrun: UnrunArgs,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum PlanFormat {
    Text,
    Json,
}

#[derive(Args)]
#[command(next_help_heading = "Before any run (shares: 0.05 is 5 points)")]
#[group(requires_all = ["difference", "discordance"], conflicts_with_all = ["runs", "candidate", "baseline", "policy"])]
pub struct UnrunArgs {
    /// The difference in pass rate that you expect, candidate minus baseline
    #[arg(long, value_name = "D", allow_negative_numbers = true)]
    pub difference: Option<f64>,
    /// The share of cases on which you expect the two to disagree
    #[arg(long, value_name = "S")]
    pub discordance: Option<f64>,
    /// The rule's margin
    #[arg(long, value_name = "M")]
    pub margin: Option<f64>,
    /// The rule's kind [default: non_inferiority]
    #[arg(long, value_parser = Kind::WORDS)]
    pub kind: Option<String>,
    /// The interval's method [default: bounded_paired_difference@1]
    #[arg(long, value_parser = method())]
    pub method: Option<MeanMethod>,
    /// [default: 0.95]
    #[arg(long, value_name = "LEVEL")]
    pub confidence_level: Option<f64>,
}

fn method() -> impl TypedValueParser<Value = MeanMethod> {
    let named = |id: String| MeanMethod::ALL.into_iter().find(|method| method.id() == id).unwrap_or_default();
    PossibleValuesParser::new(MeanMethod::ALL.map(MeanMethod::id)).map(named)
}

#[derive(Args)]
pub struct CasesArgs {
    #[command(flatten)]
    pub inputs: Inputs,
    /// The metric by which cases flipped or are missing
    #[arg(long)]
    pub metric: String,
    /// Which cases to list
    #[arg(long, default_value = "discordant")]
    pub show: Filter,
    /// Only the cases of one slice, as in slice/metadata.lang=fa
    #[arg(long, value_parser = |text: &str| Scope::parse(text).ok_or("write slice/metadata.KEY=VALUE"))]
    pub scope: Option<Scope>,
    #[arg(long, default_value = "text")]
    pub format: Format,
    /// Write the list to a file instead of stdout
    #[arg(long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

#[derive(Args)]
pub struct DemoArgs {
    #[arg(default_value = super::demo::DEFAULT, value_parser = super::demo::scenarios())]
    pub scenario: String,
    /// Unpack it here and keep it, instead of in a scratch folder
    #[arg(long)]
    pub dir: Option<PathBuf>,
    #[command(flatten)]
    pub look: Look,
}
