//! Runs the explorer in a terminal. Keys, file changes, signals and finished jobs share one channel, and the loop
//! sleeps on it, so at rest nothing runs and nothing is written.

mod signals;
mod terminal;
mod watch;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};
use std::{io, thread};

use crossterm::event::Event as Input;

use super::{Effect, Event, Explorer, Setup, keys};
use crate::problem::Problem;
use crate::read;
use terminal::Terminal;

/// How often a progress bar moves.
const TICK: Duration = Duration::from_millis(80);
/// How long a frame waits for the jobs that a key started. Most finish sooner, and then nothing flickers.
const GRACE: Duration = Duration::from_millis(4);

enum Message {
    Event(Event),
    /// The input thread reads nothing more until the sender is dropped.
    HeldKey(Input, Sender<()>),
    Effect(Effect),
    Exit(u8),
}

/// Gives the exit code. Runs that cannot be opened at all are an error, as they are in `compare`.
pub fn run(setup: Setup) -> Result<u8, Problem> {
    let (sender, messages) = mpsc::channel();
    let session = || {
        signals::forward(sender.clone())?;
        let terminal = Terminal::open()?;
        watch::spawn(&setup, sender.clone());
        read_input(sender.clone());
        Shell { explorer: Explorer::new(setup), terminal, sender }.run(&messages)
    };
    session().map_err(|error| Problem::io("use", &error).in_file("the terminal"))
}

/// Never joined: on a closed terminal the read does not return.
fn read_input(sender: Sender<Message>) {
    thread::spawn(move || {
        while let Ok(input) = crossterm::event::read() {
            if input.as_key_press_event().is_some_and(keys::may_hand_over) {
                let (hold, released) = mpsc::channel();
                _ = sender.send(Message::HeldKey(input, hold));
                _ = released.recv();
            } else {
                _ = sender.send(Message::Event(Event::Terminal(input)));
            }
        }
        _ = sender.send(Message::Exit(signals::HUNG_UP));
    });
}

struct Shell {
    explorer: Explorer,
    terminal: Terminal,
    sender: Sender<Message>,
}

impl Shell {
    fn run(mut self, messages: &Receiver<Message>) -> io::Result<u8> {
        let mut next = Some(Message::Event(Event::Woken));
        loop {
            let (deadline, mut started) = (Instant::now() + GRACE, false);
            while let Some(message) = next.take() {
                let (effects, _hold) = match message {
                    Message::Event(event) => (self.explorer.update(event), None),
                    Message::HeldKey(input, hold) => (self.explorer.update(Event::Terminal(input)), Some(hold)),
                    Message::Effect(effect) => (vec![effect], None),
                    Message::Exit(code) => return Ok(code),
                };
                for effect in effects {
                    started |= matches!(effect, Effect::Run(_));
                    if !self.perform(effect)? {
                        return Ok(0);
                    }
                }
                let patience = started && self.explorer.activity().is_some();
                next = match deadline.checked_duration_since(Instant::now()) {
                    Some(left) if patience => messages.recv_timeout(left).ok(),
                    Some(_) => messages.try_recv().ok(),
                    None => None,
                };
            }
            if let Some(problem) = self.explorer.failure() {
                return Err(io::Error::other(problem.clone()));
            }
            self.terminal.draw(&mut self.explorer)?;
            next = match self.explorer.activity() {
                Some(_) => Some(messages.recv_timeout(TICK).unwrap_or(Message::Event(Event::Tick))),
                None => messages.recv().ok(),
            };
        }
    }

    /// False when it is time to quit.
    fn perform(&mut self, effect: Effect) -> io::Result<bool> {
        let sender = self.sender.clone();
        match effect {
            Effect::Run(job) => drop(thread::spawn(move || {
                let finished = catch_unwind(AssertUnwindSafe(|| job.run()));
                _ = sender.send(finished.map_or(Message::Exit(101), |()| Message::Event(Event::Woken)));
            })),
            Effect::ReadPolicy(path) => _ = sender.send(Message::Event(Event::Policy(read::policy(&path)))),
            Effect::OpenEditor(path) => {
                if let Err(problem) = self.terminal.lend(|| terminal::edit(&path))? {
                    _ = sender.send(Message::Event(Event::Failed(problem)));
                }
            }
            Effect::Copy(text) => self.terminal.copy(&text)?,
            Effect::Repaint => self.terminal.lend(|| {})?,
            Effect::Suspend => self.terminal.lend(signals::stop)?,
            Effect::Quit => return Ok(false),
        }
        Ok(true)
    }
}
