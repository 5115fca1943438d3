//! `marginal judge`.

mod audit;
mod migrate;
mod rescore;

use crate::base::problem::Problem;
use crate::stats::Interval;

#[derive(clap::Args)]
pub struct JudgeArgs {
    #[command(subcommand)]
    command: JudgeCommand,
}

#[derive(clap::Subcommand)]
enum JudgeCommand {
    /// Check a judge against a trusted reference, task family by task family
    Audit(audit::AuditArgs),
    /// Grade a run's stored outputs again, into a new run
    Rescore(rescore::RescoreArgs),
    /// Measure what a change of judge does, and write a migration note
    Migrate(migrate::MigrateArgs),
}

pub fn run(args: JudgeArgs) -> Result<u8, Problem> {
    match args.command {
        JudgeCommand::Audit(args) => audit::run(&args),
        JudgeCommand::Rescore(args) => rescore::run(&args),
        JudgeCommand::Migrate(args) => migrate::run(&args).map(|()| 0),
    }
}

fn number(text: &str, allowed: impl Fn(f64) -> bool, wanted: &str) -> Result<f64, String> {
    let number = text.trim().parse().ok().filter(|&number: &f64| number.abs() <= 1e100 && allowed(number));
    number.ok_or(format!("write {wanted}"))
}

fn not_negative(text: &str) -> Result<f64, String> {
    number(text, |number| number >= 0.0, "a number, 0 or more")
}

fn range(text: &str) -> Result<Interval, String> {
    const WANTED: &str = "the lowest and the highest score, as in 1,5";
    let (lowest, highest) = text.trim_matches(['[', ']']).split_once(',').unwrap_or_default();
    let lowest = number(lowest, |_| true, WANTED)?;
    Ok(Interval::new(lowest, number(highest, |highest| highest > lowest, WANTED)?))
}

fn metadata_key(text: &str) -> Result<String, String> {
    Ok(text.strip_prefix("metadata.").unwrap_or(text).into())
}
