//! Choosing two runs, from the store and from the files in a folder.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crossterm::event::{Event as Input, KeyEventKind, MouseButton, MouseEventKind};
use ratatui::layout::Position;

use super::action::{Action, List, Motion};
use super::view::{Screen, Theme};
use super::{Effect, Event, keys};
use crate::base::problem::Problem;
use crate::store::{Store, Summary};

/// How result files end, once `.gz` or `.zst` is taken off.
const ENDINGS: [&str; 8] = ["jsonl", "ndjson", "json", "eval", "csv", "tsv", "xml", "parquet"];

pub struct Choice {
    pub path: PathBuf,
    pub source: Source,
}

pub enum Source {
    /// Its place among the picker's summaries.
    Stored(usize),
    File {
        modified: SystemTime,
        bytes: Option<u64>,
    },
}

pub struct Picker {
    /// Stored runs and then files, each newest first.
    pub(super) choices: Vec<Choice>,
    pub(super) summaries: Vec<Summary>,
    pub(super) cursor: usize,
    pub(super) candidate: Option<usize>,
    /// Why the last pair could not be opened.
    pub(super) problem: Option<Problem>,
    pub(super) theme: Theme,
    pub(super) screen: Screen,
    picked: Option<[PathBuf; 2]>,
}

impl Picker {
    pub fn find(store: &Store, folder: &Path, theme: Theme) -> Result<Self, Problem> {
        let summaries = store.summaries()?;
        let stored = summaries
            .iter()
            .enumerate()
            .rev()
            .map(|(index, summary)| Choice { path: store.run_file(&summary.id), source: Source::Stored(index) });
        let mut files: Vec<_> = entries(folder)
            .filter(|path| holds_a_run(path))
            .filter_map(|path| Some((path.metadata().ok()?, path)))
            .collect();
        files.sort_by_key(|(found, path)| (std::cmp::Reverse(found.modified().ok()), path.clone()));
        let files = files.into_iter().map(|(found, path)| Choice {
            path: path.strip_prefix(".").map_or(path.clone(), PathBuf::from),
            source: Source::File {
                modified: found.modified().unwrap_or(SystemTime::UNIX_EPOCH),
                bytes: found.is_file().then_some(found.len()),
            },
        });
        let choices = stored.chain(files).collect();
        Ok(Self {
            choices,
            summaries,
            cursor: 0,
            candidate: None,
            problem: None,
            theme,
            screen: Screen::default(),
            picked: None,
        })
    }

    /// The candidate and the baseline, once both are chosen.
    pub fn take_picked(&mut self) -> Option<[PathBuf; 2]> {
        self.picked.take()
    }

    pub fn update(&mut self, event: Event) -> Vec<Effect> {
        let action = match event {
            Event::Terminal(Input::Key(key)) if key.kind != KeyEventKind::Release => keys::action(key, keys::OVERVIEW),
            Event::Terminal(Input::Mouse(mouse)) => match mouse.kind {
                MouseEventKind::ScrollUp => Some(Action::Move(Motion::Rows(-1))),
                MouseEventKind::ScrollDown => Some(Action::Move(Motion::Rows(1))),
                MouseEventKind::Down(MouseButton::Left) => {
                    self.screen.action_at(Position::new(mouse.column, mouse.row))
                }
                _ => None,
            },
            Event::Failed(problem) => {
                (self.problem, self.candidate) = (Some(problem), None);
                None
            }
            _ => None,
        };
        match action {
            Some(Action::Move(motion)) => {
                self.cursor = motion.from(self.cursor, self.choices.len(), self.screen.rows(List::Choices))
            }
            Some(Action::Click(_, row)) if row != self.cursor => self.cursor = row,
            Some(Action::Enter | Action::Click(..)) if !self.choices.is_empty() => return self.choose(),
            Some(Action::Back) => self.candidate = None,
            Some(Action::Repaint) => return vec![Effect::Repaint],
            Some(Action::Suspend) => return vec![Effect::Suspend],
            Some(Action::Quit) => return vec![Effect::Quit],
            _ => {}
        }
        Vec::new()
    }

    fn choose(&mut self) -> Vec<Effect> {
        self.problem = None;
        match self.candidate.take() {
            // The one before it is the likeliest baseline.
            None => (self.candidate, self.cursor) = (Some(self.cursor), (self.cursor + 1) % self.choices.len()),
            Some(candidate) if candidate == self.cursor => {}
            Some(candidate) => {
                self.picked = Some([candidate, self.cursor].map(|index| self.choices[index].path.clone()))
            }
        }
        self.picked.iter().map(|_| Effect::Quit).collect()
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let visible = std::fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    visible.map(|entry| entry.path())
}

/// By name alone, so that the list comes at once. Opening a run is what checks it.
fn holds_a_run(path: &Path) -> bool {
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    if path.is_dir() {
        return entries(path)
            .take(1000)
            .any(|inner| name(&inner) == "cases.jsonl" || name(&inner).starts_with("samples_"));
    }
    name(path)
        .trim_end_matches(".gz")
        .trim_end_matches(".zst")
        .rsplit_once('.')
        .is_some_and(|(_, ending)| ENDINGS.contains(&ending))
}
