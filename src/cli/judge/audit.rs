//! `marginal judge audit`.

use std::path::PathBuf;

use super::{metadata_key, not_negative, number, range};
use crate::base::pairs::Audited;
use crate::base::problem::Problem;
use crate::base::progress::Progress;
use crate::cli::args::PlainFormat;
use crate::cli::inputs::locate_run;
use crate::cli::output;
use crate::cli::reading::ReadingArgs;
use crate::compare::Gate;
use crate::grading::read_agreement;
use crate::judge::{Audit, Terms};
use crate::policy::{Bar, Bars, Fallback, HUMAN_REVIEW};
use crate::report::judges;
use crate::stats::Interval;

#[derive(clap::Args)]
pub struct AuditArgs {
    /// The run that the judge graded
    judged: PathBuf,
    /// The same outputs, or some of them, graded by people or by a judge that you trust
    reference: PathBuf,
    /// The score to audit
    #[arg(long)]
    metric: String,
    /// Its name in the reference, if that is another
    #[arg(long, value_name = "METRIC")]
    reference_metric: Option<String>,
    /// What sorts cases into task families; without it they are all one
    #[arg(long, value_name = "metadata.KEY", value_parser = metadata_key)]
    family: Option<String>,
    /// The share of a family's cases on which the judge may differ from the reference
    #[arg(long, value_name = "SHARE", default_value = "0.1", value_parser = share)]
    max_disagreement: f64,
    /// How far from zero a family's bias may be, in the score's unit
    #[arg(long, value_name = "SIZE", value_parser = not_negative)]
    max_bias: Option<f64>,
    /// Scores this close agree
    #[arg(long, value_name = "GAP", default_value = "0", value_parser = not_negative)]
    tolerance: f64,
    /// The score's range, if the runs do not declare it
    #[arg(long, value_name = "LOW,HIGH", value_parser = range, allow_hyphen_values = true)]
    range: Option<Interval>,
    /// The level of the intervals
    #[arg(long, value_name = "LEVEL", default_value = "0.95", value_parser = confidence)]
    confidence_level: f64,
    /// The route to show for a family that does not pass: a judge file, or human_review
    #[arg(long, default_value = HUMAN_REVIEW)]
    fallback: String,
    #[arg(long, default_value = "text")]
    format: PlainFormat,
    /// Write the report to this file
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    reading: ReadingArgs,
}

fn share(text: &str) -> Result<f64, String> {
    number(text, |share| 0.0 < share && share < 1.0, "a share between 0 and 1; 0.1 is one case in ten")
}

fn confidence(text: &str) -> Result<f64, String> {
    number(text, |level| (0.5..1.0).contains(&level), "a share from 0.5 to under 1, as in 0.95")
}

pub fn run(args: &AuditArgs) -> Result<u8, Problem> {
    let paths = [locate_run(&args.judged)?, locate_run(&args.reference)?];
    let terms = Terms {
        metrics: Audited { judged: &args.metric, reference: args.reference_metric.as_ref().unwrap_or(&args.metric) },
        family_key: args.family.as_deref(),
        tolerance: args.tolerance,
        range: args.range,
    };
    let agreement = read_agreement(
        Audited { judged: &paths[0], reference: &paths[1] },
        terms,
        &args.reading.options(),
        &Progress::default(),
    )?;
    crate::read::check_id(agreement.runs.each_ref().map(|run| &**run).into_array(), &args.reading.options())?;
    let default = Bar { max_disagreement: args.max_disagreement, fallback: Some(Fallback::named(&args.fallback)) };
    let bars = Bars { default, families: Default::default(), max_bias: args.max_bias };
    let audit = Audit::new(agreement.into(), bars, 1.0 - args.confidence_level);
    let rendered = match args.format {
        PlainFormat::Text => judges::audit::text(&audit),
        PlainFormat::Json => judges::audit::json(&audit),
    };
    output::write(args.output.as_deref(), &paths, |out| out.write_all(rendered.as_bytes()))?;
    Ok(Gate::on(audit.state).exit_code)
}
