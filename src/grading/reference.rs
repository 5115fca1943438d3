//! Reading the two runs of an audit.

use std::path::Path;
use std::sync::Arc;

use crate::base::problem::Problem;
use crate::base::progress::Progress;
use crate::judge::{Agreement, Terms, measure};
use crate::read;

pub fn read_agreement(
    paths: [&Path; 2],
    terms: Terms,
    options: &read::Options,
    progress: &Progress,
) -> Result<Agreement, Problem> {
    let options = read::Options { verdicts: terms.metrics.map(String::from).into(), ..options.clone() };
    let is_one_file = matches!(paths.map(Path::canonicalize), [Ok(a), Ok(b)] if a == b) || paths[0] == paths[1];
    let judged = Arc::new(read::run(paths[0], &options, progress)?);
    let reference = if is_one_file { judged.clone() } else { Arc::new(read::run(paths[1], &options, progress)?) };
    measure([judged, reference], terms)
}
