//! The flags that say how runs are read.

use crate::read;

#[derive(clap::Args, Default)]
pub struct ReadingArgs {}

impl ReadingArgs {
    pub fn options(&self) -> read::Options {
        read::Options::default()
    }
}
