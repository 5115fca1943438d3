//! Signals become messages, so that the terminal is restored before the process stops or ends.

use std::io;
use std::sync::mpsc::Sender;

use super::ShellMessage;

/// The shell's convention for a process that SIGHUP ended.
pub const HUNG_UP: u8 = 129;

#[cfg(unix)]
pub fn forward(sender: Sender<ShellMessage>) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};

    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP])?;
    std::thread::spawn(move || {
        for signal in &mut signals {
            match (signal, super::terminal::is_ours()) {
                (SIGTSTP, true) => _ = sender.send(ShellMessage::Effect(super::Effect::Suspend)),
                // While an editor has the terminal, its keys signal this process too.
                (SIGTSTP, false) => stop(),
                (SIGINT | SIGQUIT, false) => {}
                _ => _ = sender.send(ShellMessage::Exit(128 + signal as u8)),
            }
        }
    });
    Ok(())
}

/// Returns when the process is continued.
#[cfg(unix)]
pub fn stop() {
    _ = signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGTSTP);
}

#[cfg(not(unix))]
pub fn forward(_: Sender<ShellMessage>) -> io::Result<()> {
    Ok(())
}

#[cfg(not(unix))]
pub fn stop() {}
