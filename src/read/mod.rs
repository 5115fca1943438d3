//! Files in, runs out. Nothing downstream knows what format a run came from.

mod json;
mod lines;
mod native;
mod source;

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::limits;
use crate::policy::PolicyFile;
use crate::problem::Problem;
use crate::progress::Progress;
use crate::run::Run;
use crate::text::some_of;
use source::Source;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The file may still be growing: leave out an unfinished last record instead of refusing it.
    pub live: bool,
}

/// The file or folder whose changes would change the run that `path` names.
pub fn location(path: &Path) -> PathBuf {
    path.into()
}

pub fn run(path: &Path, options: &Options, progress: &Progress) -> Result<Run, Problem> {
    let read = || {
        let mut run = native::read(Source::open(path)?, options, progress)?;
        if run.rows.is_empty() {
            return Err(Problem::new(
                "there are no cases in it",
                r#"write one case a line, such as {"id": "q1", "scores": {"correct": true}}"#,
            ));
        }
        if !run.rows.ignored_fields.is_empty() {
            let fields = some_of(&run.rows.ignored_fields, 8);
            run.origin.notes.push(format!("ignored fields that are not part of the run format: {fields}"));
        }
        Ok(run)
    };
    read().map_err(|problem| problem.in_file(path.display()))
}

/// The candidate and the baseline, read at the same time.
pub fn runs(paths: [&Path; 2], options: &Options, progress: &Progress) -> Result<[Arc<Run>; 2], Problem> {
    let same = |what: String| Problem::new(what, "name two different runs, the candidate first");
    if matches!(paths.map(Path::canonicalize), [Ok(candidate), Ok(baseline)] if candidate == baseline) {
        return Err(same(format!("the candidate and the baseline are the same file, {}", paths[0].display())));
    }
    let (candidate, baseline) = rayon::join(|| run(paths[0], options, progress), || run(paths[1], options, progress));
    let runs = [candidate?, baseline?];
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
