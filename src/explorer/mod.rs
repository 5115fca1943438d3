use std::path::PathBuf;
pub struct Theme;
impl Theme {
    pub fn new(_: bool, _: bool) -> Self {
        Self
    }
}
pub struct Setup {
    pub runs: [PathBuf; 2],
    pub policy: Option<PathBuf>,
    pub options: crate::read::Options,
    pub theme: Theme,
}
pub fn run(_: Setup) -> Result<(), crate::problem::Problem> {
    Err(crate::problem::Problem::new("the explorer is not built yet", "use `marginal compare`"))
}
