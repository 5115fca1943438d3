//! From an event to a change of state.

use std::path::PathBuf;

use crossterm::event::{Event as Input, KeyEvent, KeyEventKind, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};
use tui_input::InputRequest;
use tui_input::backend::crossterm::EventHandler;

use super::action::{Action, List, Motion, View};
use super::derived::Export;
use super::state::{Explorer, Mode, Prompt};
use super::task::Same;
use super::{Effect, Event, keys};
use crate::base::problem::Problem;
use crate::report::listing::Format;

impl Explorer {
    pub fn update(&mut self, event: Event) -> Vec<Effect> {
        self.collect();
        match event {
            Event::Terminal(Input::Key(key)) if key.kind != KeyEventKind::Release => self.key_pressed(key),
            Event::Terminal(Input::Mouse(mouse)) => self.mouse(mouse),
            Event::Terminal(Input::Resize(width, height)) => self.screen.area = Rect::new(0, 0, width, height),
            Event::Terminal(Input::Paste(text)) => self.paste(&text),
            Event::Policy(on_disk) => self.policy_read(on_disk),
            Event::RunsChanged => self.derived.run_changes += 1,
            Event::Tick => self.ticks += 1,
            Event::Failed(problem) => self.complain(&problem),
            Event::Terminal(_) | Event::Woken => {}
        }
        self.request();
        if self.activity().is_none() {
            self.ticks = 0;
        }
        if self.quitting && self.derived.saving.is_none() && self.derived.exporting.is_none() {
            self.effects.push(Effect::Quit);
        }
        std::mem::take(&mut self.effects)
    }

    /// Why there is nothing at all to show, if the first reading or comparison of the runs failed.
    pub fn failure(&self) -> Option<&Problem> {
        self.unreadable.as_ref().or(self.refused.as_ref()).filter(|_| self.comparison.is_none())
    }

    fn key_pressed(&mut self, key: KeyEvent) {
        self.notice = None;
        let (name, action) = (keys::name_of(key), keys::action(key, self.place()));
        match (std::mem::replace(&mut self.mode, Mode::Browse), name.as_str(), action) {
            (mode, _, Some(action @ (Action::Suspend | Action::Repaint))) | (mode @ Mode::Browse, _, Some(action)) => {
                self.mode = mode;
                self.act(action);
            }
            (Mode::Typing(prompt, input), "enter", _) => self.submit(prompt, input.value()),
            (Mode::Typing(..), "esc" | "ctrl-c", _) => {}
            (Mode::Typing(prompt, mut input), ..) => {
                input.handle_event(&Input::Key(key));
                self.mode = Mode::Typing(prompt, input);
            }
            (Mode::ConfirmQuit, "y" | "q" | "ctrl-c", _) => self.quitting = true,
            (Mode::ConfirmQuit, "w", _) => self.quitting = self.save(),
            (Mode::ConfirmOverwrite, "y", _) => {
                self.draft.contested.clear();
                self.save();
            }
            (mode @ Mode::Choosing(_), "enter", _) => {
                self.mode = mode;
                self.choose();
            }
            (mode @ Mode::Choosing(_), _, Some(Action::Decide)) => {
                self.mode = mode;
                self.skip_question();
            }
            (mode @ (Mode::Help | Mode::Notes | Mode::Choosing(_)), _, Some(action @ Action::Move(_))) => {
                self.mode = mode;
                self.act(action);
            }
            (_, "ctrl-c", _) => self.act(Action::Quit),
            // Any other key closes whatever was open.
            _ => {}
        }
    }

    /// Pasted text is never taken as commands.
    fn paste(&mut self, text: &str) {
        if let Mode::Typing(_, input) = &mut self.mode {
            for letter in text.chars().filter(|letter| !letter.is_control()).take(1000) {
                input.handle(InputRequest::InsertChar(letter));
            }
        }
    }

    fn mouse(&mut self, mouse: MouseEvent) {
        let at = Position::new(mouse.column, mouse.row);
        let wheel = |rows: isize| {
            let list = self.screen.list_at(at).unwrap_or(self.active_list());
            Some(Action::MoveIn(
                list,
                Motion::Rows(if matches!(list, List::Rules | List::Choices) { rows } else { 3 * rows }),
            ))
        };
        let action = match mouse.kind {
            MouseEventKind::ScrollUp => wheel(-1),
            MouseEventKind::ScrollDown => wheel(1),
            MouseEventKind::Down(MouseButton::Left) => self.screen.action_at(at),
            MouseEventKind::Down(MouseButton::Right) => Some(Action::Back),
            _ => None,
        };
        if let Some(action) = action {
            self.notice = None;
            self.act(action);
        }
    }

    fn act(&mut self, action: Action) {
        match action {
            Action::Show(view) => self.show_view(view),
            Action::Tab(step) => self.tab(step),
            Action::Move(motion) => self.move_in(self.active_list(), motion),
            Action::MoveIn(list, motion) => self.move_in(list, motion),
            Action::Click(list, row) => self.click(list, row),
            Action::Sideways(step) => self.sideways(step),
            Action::Rule(step) => self.move_in(List::Rules, Motion::Rows(step)),
            Action::Enter => self.enter(),
            Action::Back => self.back(),
            Action::Step(step) => self.step_margin(step),
            Action::TypeMargin => self.ask_for_margin(),
            Action::BreakEven => self.snap_to_break_even(),
            Action::AddRule => self.offer_rules(),
            Action::Decide => self.ask_about_next(None),
            Action::Undo => self.undo(),
            Action::Save => _ = self.save(),
            Action::Edit => match &self.setup.policy {
                Some(path) => self.effects.extend([Effect::OpenEditor(path.clone()), Effect::ReadPolicy(path.clone())]),
                None => self.say("There is no policy file to edit under --no-policy."),
            },
            Action::Reload => {
                self.derived.run_changes += 1;
                self.effects.extend(self.setup.policy.clone().map(Effect::ReadPolicy));
                self.say("Reading the runs and the policy again.");
            }
            Action::NextFilter(step) => self.next_filter(step),
            Action::Filter(filter) => self.show_cases(filter),
            Action::NextSort => self.next_sort(),
            Action::SortBy(key) => self.sort_by(key),
            Action::Reverse => self.order.descending ^= true,
            Action::NextKey(step) => self.next_key(step),
            Action::Key(key) => self.choose_key(key),
            Action::Search => self.mode = Mode::Typing(Prompt::Search, Default::default()),
            Action::NextMatch(step) => self.go_to_match(step),
            Action::Copy => self.copy_id(),
            Action::Export => self.ask_for_export(),
            Action::Swap => self.swapped ^= true,
            Action::Notes => (self.mode, self.sheet_top) = (Mode::Notes, 0),
            Action::Help => (self.mode, self.sheet_top) = (Mode::Help, 0),
            Action::Repaint => self.effects.push(Effect::Repaint),
            Action::Suspend => self.effects.push(Effect::Suspend),
            Action::Quit if self.draft.is_unsaved() && self.derived.saving.is_none() => self.mode = Mode::ConfirmQuit,
            Action::Quit => self.quitting = true,
        }
    }

    fn submit(&mut self, prompt: Prompt, text: &str) {
        match prompt {
            Prompt::Margin { rule } => self.type_margin(&rule, text),
            Prompt::Search => {
                self.search = Some(text.to_owned()).filter(|text| !text.is_empty());
                self.seeking = self.search.is_some();
                if self.view != View::Cases {
                    self.show_cases(crate::cases::Filter::All);
                }
                if self.matches().is_some()
                    && self.derived.matches.latest().is_some_and(|((_, found), _)| found == text)
                {
                    self.go_to_match(0);
                }
            }
            Prompt::Export => self.export(PathBuf::from(text.trim())),
        }
    }

    fn copy_id(&mut self) {
        let id = match self.view {
            View::Judges => self.disagreements().get(self.disagreement).map(|case| case.id.clone()),
            _ => self.case_list().selected().map(|(difference, case)| difference.pairing.id(case).to_owned()),
        };
        if let Some(id) = id {
            self.say(format!("Sent {id} to the terminal's clipboard; if it has none, x exports the ids."));
            self.effects.push(Effect::Copy(crate::base::text::visible(&id).into_owned()));
        }
    }

    fn ask_for_export(&mut self) {
        let Some((difference, _)) = self.case_list().selected() else {
            return self.say("There are no cases to export.");
        };
        let metric = difference.metric.name.replace(|letter: char| !letter.is_alphanumeric() && letter != '_', "-");
        let filter = if self.view == View::Overview { "discordant" } else { self.filter.word(&difference.metric) };
        self.mode = Mode::Typing(Prompt::Export, format!("{metric}-{filter}.csv").into());
    }

    fn export(&mut self, path: PathBuf) {
        let format = match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "csv" => Format::Csv,
            Some(extension) if extension == "jsonl" => Format::Jsonl,
            Some(extension) if extension == "txt" => Format::Ids,
            _ => {
                return self.complain(&Problem::new(
                    "the name does not say what format to write",
                    "end it in .csv, .jsonl, or .txt for ids",
                ));
            }
        };
        match self.case_list().shown() {
            Some((difference, listing)) if self.derived.exporting.is_none() => {
                let export = Export { path, format, difference: Same::of(difference), listing: Same::of(listing) };
                self.derived.writes += 1;
                self.derived.exporting = Some((self.derived.writes, export));
            }
            _ => self.say("Still busy with the last list; try again in a moment."),
        }
    }
}
