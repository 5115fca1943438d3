//! Files in, runs out. Nothing downstream knows what format a run came from.
//!
//! An argument is opened as an `input::Input`, and the first of `formats` that recognises it reads it. The run
//! format and `table`s go straight into columns, and other tools' records go through `attempts`. Then `pair`
//! checks two runs against each other. Each folder uses only those before it in this list: `bytes`, `json`, `input`,
//! `attempts`, `table`, `formats`, `pair`.

mod attempts;
mod bytes;
mod formats;
mod input;
mod json;
mod pair;
mod table;

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::progress::Progress;
use crate::policy::PolicyFile;
use crate::run::Run;
use input::suite::SuiteIds;
use input::{Input, ReadContext, split_selector};

pub use pair::paired;
pub(crate) use pair::{check_different_files, check_id};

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

/// One run, with `--suite` imposed on it. It can be [`paired`] with any number of others.
pub fn run(path: &Path, options: &Options, progress: &Progress) -> Result<Run, Problem> {
    Ok(run_each(&[path], options, progress)?.remove(0))
}

/// Like [`run`] for several paths at the same time. The suite is read only once, since it may be a pipe.
pub fn run_each(paths: &[&Path], options: &Options, progress: &Progress) -> Result<Vec<Run>, Problem> {
    let suite = options.suite.as_deref().map(SuiteIds::read).transpose()?;
    let context = ReadContext { options, suite: suite.as_ref(), progress };
    let read = |path: &&Path| {
        let mut run = formats::read(&Input::open(path, context)?).map_err(|problem| problem.in_file(path.display()))?;
        run.origin.argument = path.into();
        context.suite.map_or(Ok(()), |suite| suite.impose_on(&mut run))?;
        Ok(run)
    };
    // All the results are gathered first, so that the problem reported is the first path's and not the quickest.
    paths.par_iter().map(read).collect::<Vec<_>>().into_iter().collect()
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
