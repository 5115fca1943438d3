//! Files in, runs out. Nothing downstream knows what format a run came from.
//!
//! An argument is opened as an [`input::Input`], and the first of [`formats`] that recognises it reads it. The run
//! format and [`table`]s go straight into columns; other tools' records go through a [`collector::Collector`].

mod blocks;
mod case;
mod collector;
mod findings;
mod formats;
mod identity;
mod input;
mod json;
mod lines;
mod names;
mod outline;
mod records;
mod roles;
mod source;
mod suite;
mod summary;
mod table;
mod windows;

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::limits;
use crate::base::pairs::Sides;
use crate::base::problem::Problem;
use crate::base::progress::Progress;
use crate::pairing::shared_timing;
use crate::policy::PolicyFile;
use crate::run::Run;
use input::{Context, Input, split_selector};
use suite::Suite;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The file may still be growing: leave out an unfinished last record instead of refusing it.
    pub live: bool,
    /// The column, promptfoo variable or OpenAI item key that identifies a case.
    pub id: Option<String>,
    /// A file of the suite's ids.
    pub suite: Option<PathBuf>,
    /// Columns of a table that hold verdicts, even if they are named like a field. Labels such as `A` and `tie`
    /// become metadata under the column's name.
    pub verdicts: Vec<String>,
    /// Nothing but their order says which of two runs is the candidate, so names that say otherwise are refused.
    pub roles_are_by_position: bool,
    /// Nothing will be decided on the two runs, so one may be a copy of the other.
    pub may_be_copies: bool,
}

/// The file or folder whose changes would change the run that `path` names.
pub fn location(path: &Path) -> PathBuf {
    split_selector(path).0
}

pub fn run(path: &Path, options: &Options, progress: &Progress) -> Result<Run, Problem> {
    let suite = options.suite.as_deref().map(Suite::read).transpose()?;
    read(path, Context { options, suite: suite.as_ref(), progress })
}

fn read(path: &Path, context: Context) -> Result<Run, Problem> {
    let mut run = formats::read(&Input::open(path, context)?).map_err(|problem| problem.in_file(path.display()))?;
    context.suite.map_or(Ok(()), |suite| suite.impose_on(&mut run))?;
    Ok(run)
}

/// The candidate and the baseline, read at the same time.
pub fn runs(paths: [&Path; 2], options: &Options, progress: &Progress) -> Result<Sides<Arc<Run>>, Problem> {
    let same = |what: String| Problem::new(what, "name two different runs, the candidate first");
    let [(ours, our_selector), (theirs, their_selector)] = paths.map(split_selector);
    let is_one_place = ours == *"-" && theirs == *"-"
        || matches!((ours.canonicalize(), theirs.canonicalize()), (Ok(a), Ok(b)) if a == b);
    if is_one_place && (our_selector == their_selector || ours == *"-") {
        return Err(same(format!("the candidate and the baseline are the same file, {}", paths[0].display())));
    }
    let suite = options.suite.as_deref().map(Suite::read).transpose()?;
    let context = Context { options, suite: suite.as_ref(), progress };
    let (candidate, baseline) = rayon::join(|| read(paths[0], context), || read(paths[1], context));
    let mut runs = [candidate?, baseline?];
    if is_one_place && runs[0].origin.choice == runs[1].origin.choice {
        return Err(same(format!("{} and {} are the same run", paths[0].display(), paths[1].display())));
    }
    check_id(runs.each_ref(), options)?;
    names::reconcile(&mut runs);
    if let Some(id) = runs[0].header.id.as_ref().filter(|&id| runs[1].header.id.as_ref() == Some(id)) {
        return Err(same(format!("both files are the same run, `{id}`")));
    }
    if options.roles_are_by_position {
        let own_names = runs.each_ref().map(|run| run.header.name.as_deref().unwrap_or_default());
        roles::check_order(&[runs.each_ref().map(|run| run.origin.path.as_str()), own_names])?;
    }
    match shared_timing(runs.each_ref().into()) {
        Some(timing) if !options.may_be_copies => Err(Problem::new(
            format!(
                "{} is a copy of {}: every value is equal, down to each case's `{timing}`",
                paths[0].display(),
                paths[1].display()
            ),
            format!(
                "run the candidate again, with any cache off; if `{timing}` is no timing of the run, move it under `metadata`"
            ),
        )),
        _ => Ok(runs.map(Arc::new).into()),
    }
}

/// Fails unless some run took its ids from the field that `--id` names. A run with ids of its own can do without it.
pub fn check_id<const N: usize>(runs: [&Run; N], options: &Options) -> Result<(), Problem> {
    match &options.id {
        Some(chosen) if !runs.iter().any(|run| names::is_identified_by(run, chosen)) => Err(Problem::new(
            format!("{} `{chosen}` for `--id`", if N == 1 { "the run has no" } else { "neither run has a" }),
            "check its spelling; it may be a table's column, a promptfoo variable or a key of an OpenAI item",
        )),
        _ => Ok(()),
    }
}

/// `None` if there is no such file.
pub fn policy(path: &Path) -> Result<Option<PolicyFile>, Problem> {
    let mut bytes = Vec::new();
    match File::open(path).and_then(|file| file.take(limits::POLICY_BYTES + 1).read_to_end(&mut bytes)) {
        Ok(_) => PolicyFile::decode(&path.display().to_string(), &bytes).map(Some),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Problem::io("read", &error).in_file(path.display())),
    }
}
