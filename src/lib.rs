//! Decides whether a new model, prompt or agent may ship, from two evaluation runs and a policy.
//!
//! Dependencies run one way: [`stats`], [`run`] and [`policy`]; then [`compare`] and [`plan`]; then [`report`],
//! [`cases`] and [`explorer`]; then [`cli`]. Files come in through [`read`], and the engine does no I/O.

pub mod cases;
pub mod cli;
pub mod compare;
pub mod explorer;
pub mod judge;
mod limits;
pub mod plan;
pub mod policy;
pub mod problem;
pub mod progress;
pub mod read;
pub mod report;
pub mod run;
mod save;
pub mod stats;
mod text;
pub mod write;
