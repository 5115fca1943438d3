//! `marginal judge`.

use crate::problem::Problem;

#[derive(clap::Args)]
pub struct JudgeArgs {}

pub fn run(_args: JudgeArgs) -> Result<u8, Problem> {
    Err(Problem::new("there are no judge commands yet", "see `marginal --help`"))
}
