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
mod source;
mod suite;
mod summary;
mod table;
mod windows;

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::limits;
use crate::policy::PolicyFile;
use crate::problem::Problem;
use crate::progress::Progress;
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
pub fn runs(paths: [&Path; 2], options: &Options, progress: &Progress) -> Result<[Arc<Run>; 2], Problem> {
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
    if let Some(chosen) = &options.id
        && !runs.iter().any(|run| names::is_identified_by(run, chosen))
    {
        let mend = "check its spelling; it may be a table's column, a promptfoo variable or a key of an OpenAI item";
        return Err(Problem::new(format!("neither run has a `{chosen}` for `--id`"), mend));
    }
    names::reconcile(&mut runs);
    match &runs[0].header.id {
        Some(id) if runs[1].header.id.as_ref() == Some(id) => Err(same(format!("both files are the same run, `{id}`"))),
        _ => Ok(runs.map(Arc::new)),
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
