//! The command line: arguments in, one exit code out.

mod args;
mod demo;
mod judge;
mod output;
mod plan;
mod reading;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use crate::cases::{Listing, Order};
use crate::compare::{Comparison, Gate};
use crate::policy::{Policy, Scope};
use crate::problem::Problem;
use crate::progress::Progress;
use crate::report::{self, Report};
use crate::{explorer, read};
use args::{CasesArgs, Cli, Command, CompareArgs, Inputs, Look, ReportFormat};

const BAD_INPUT: u8 = 2;
const DEFAULT_POLICY: &str = "compare.yaml";

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let outcome = match cli.command {
        None => explore(cli.compare, cli.look),
        Some(Command::Compare(args)) => compare(&args),
        Some(Command::Plan(args)) => plan::run(&args).map(|()| 0),
        Some(Command::Cases(args)) => cases(&args).map(|()| 0),
        Some(Command::Judge(args)) => judge::run(args),
        Some(Command::Demo(args)) => demo::run(args),
    };
    ExitCode::from(outcome.unwrap_or_else(|problem| {
        output::error(&problem);
        BAD_INPUT
    }))
}

/// With no terminal to explore in, or with a report asked for, it is `compare`.
fn explore(args: CompareArgs, look: Look) -> Result<u8, Problem> {
    if !std::io::stdout().is_terminal() || args.format.is_some() || args.output.is_some() {
        return compare(&args);
    }
    let setup = explorer::Setup {
        runs: args.inputs.runs()?,
        policy: (!args.inputs.no_policy).then(|| args.inputs.policy_path()),
        options: read::Options { live: true, ..args.inputs.reading.options() },
        theme: explorer::Theme::new(std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()), look.ascii),
    };
    explorer::run(setup)
}

fn compare(args: &CompareArgs) -> Result<u8, Problem> {
    let comparison = args.inputs.compare()?;
    let gate = if args.inputs.no_policy { Gate::ALLOW } else { comparison.gate };
    let report = if args.slices { Report::new(&comparison).with_slices() } else { Report::new(&comparison) };
    let rendered = match args.format.unwrap_or_default() {
        ReportFormat::Text => report::text::render(&report, gate, args.output.is_none() && output::takes_colour()),
        ReportFormat::Json => report::json::render(&report, gate),
    };
    output::write(args.output.as_deref(), &args.inputs.files(), |out| out.write_all(rendered.as_bytes()))?;
    Ok(gate.exit_code)
}

fn cases(args: &CasesArgs) -> Result<(), Problem> {
    let comparison = args.inputs.compare()?;
    let mut difference = comparison.difference(&args.metric).map_err(|refusal| refusal.problem)?;
    if let Some(scope) = args.scope.clone().filter(|scope| *scope != Scope::Global) {
        comparison.check_scope(&scope)?;
        difference = difference.within(scope).into();
    }
    let listing = Listing::new(&difference, args.show, &Order::default(), None, &Progress::default());
    output::write(args.output.as_deref(), &args.inputs.files(), |out| {
        crate::cases::export(&difference, &listing.cases, args.format, out)
    })
}

impl Inputs {
    /// The candidate and the baseline: the named ones in their places, and the rest in order.
    fn runs(&self) -> Result<[PathBuf; 2], Problem> {
        let mut unnamed = self.runs.iter();
        let runs = [&self.candidate, &self.baseline].map(|named| named.as_ref().or_else(|| unnamed.next()).cloned());
        match (runs, unnamed.next()) {
            ([Some(candidate), Some(baseline)], None) => Ok([candidate, baseline]),
            _ => Err(Problem::new(
                "exactly two runs are needed",
                "name the candidate, then the baseline; `marginal demo` opens an example",
            )),
        }
    }

    fn files(&self) -> Vec<PathBuf> {
        self.runs().into_iter().flatten().chain([self.policy_path()]).collect()
    }

    fn policy_path(&self) -> PathBuf {
        self.policy.clone().unwrap_or(DEFAULT_POLICY.into())
    }

    /// The policy is read first, so that a slip in it does not wait for large runs.
    fn compare(&self) -> Result<Comparison, Problem> {
        let [candidate, baseline] = self.runs()?;
        let file = if self.no_policy { None } else { read::policy(&self.policy_path())? };
        if let (None, Some(named)) = (&file, &self.policy) {
            return Err(Problem::new("there is no such policy file", "check the path").in_file(named.display()));
        }
        let policy = file.as_ref().map_or(Ok(Policy::default()), |file| {
            crate::judge::with_evidence(file.parse()?, file, &Progress::default())
        })?;
        let runs = read::runs([&candidate, &baseline], &self.reading.options(), &Progress::default())?;
        Comparison::new(&runs, policy, None).map_err(|refusal| match &file {
            Some(file) => file.locate(refusal),
            None => refusal.problem,
        })
    }
}
