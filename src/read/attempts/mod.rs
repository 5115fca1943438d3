//! What the readers of other tools' files share. Each turns a record into an [`attempt::Attempt`], and a
//! [`collector::Collector`] makes a run of them.

pub mod attempt;
pub mod collector;
mod findings;
pub mod ids;
pub mod scorer;
pub mod summary;
