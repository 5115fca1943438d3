//! The explorer. [`Explorer`] turns events into effects and does no I/O; `view` draws it; `shell` owns the terminal.

mod action;
mod cursor;
mod derived;
mod draft;
mod keys;
mod navigate;
mod offer;
mod picker;
mod profile;
mod shell;
mod state;
mod task;
mod tune;
mod update;
mod view;

use std::path::PathBuf;

use crate::base::problem::Problem;
use crate::policy::{Policy, PolicyFile};
use crate::read;

pub use picker::Picker;
pub use shell::run;
pub use state::Explorer;
pub use task::Job;
pub use view::Theme;

#[derive(Clone, Debug)]
pub struct Setup {
    /// The candidate and the baseline.
    pub runs: [PathBuf; 2],
    /// The file need not exist. `None` explores with no policy at all.
    pub policy: Option<PathBuf>,
    /// What "loosened" is measured against, in place of the policy as it was opened.
    pub base_policy: Option<Policy>,
    pub options: read::Options,
    pub theme: Theme,
}

#[derive(Debug)]
pub enum Event {
    Terminal(crossterm::event::Event),
    /// What the policy's path holds now.
    Policy(Result<Option<PolicyFile>, Problem>),
    RunsChanged,
    /// Some job has finished.
    Woken,
    /// Time has passed while jobs were running.
    Tick,
    /// The shell could not do what it was asked.
    Failed(Problem),
}

/// What the explorer wants done.
pub enum Effect {
    /// On another thread, followed by [`Event::Woken`].
    Run(Job),
    ReadPolicy(PathBuf),
    /// A change to any of these is [`Event::RunsChanged`] too.
    Watch(Vec<PathBuf>),
    OpenEditor(PathBuf),
    Copy(String),
    Repaint,
    Suspend,
    Quit,
}
