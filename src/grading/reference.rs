//! Reading the two runs of an audit.

use std::path::Path;
use std::sync::Arc;

use crate::base::pairs::Audited;
use crate::base::problem::Problem;
use crate::base::progress::Progress;
use crate::judge::{Agreement, Terms, measure};
use crate::read;

pub fn read_agreement(
    paths: Audited<&Path>,
    terms: Terms,
    options: &read::Options,
    progress: &Progress,
) -> Result<Agreement, Problem> {
    let options = read::Options { verdicts: terms.metrics.into_iter().map(String::from).collect(), ..options.clone() };
    let is_one_file = matches!(paths.map(Path::canonicalize), Audited { judged: Ok(a), reference: Ok(b) } if a == b)
        || paths.judged == paths.reference;
    let judged = Arc::new(read::run(paths.judged, &options, progress)?);
    let reference =
        if is_one_file { judged.clone() } else { Arc::new(read::run(paths.reference, &options, progress)?) };
    measure(Audited { judged, reference }, terms)
}
