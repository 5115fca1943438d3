//! Results to stdout or a file, and errors to stderr.

use std::io::{self, Write};
use std::path::Path;

use anstyle::AnsiColor;

use super::args::Inputs;
use crate::problem::Problem;

pub fn takes_colour() -> bool {
    anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
}

pub fn error(problem: &Problem) {
    let style = AnsiColor::Red.on_default().bold();
    // If stderr is closed too, the exit code is all that is left to say.
    let _ = writeln!(anstream::stderr(), "{style}error:{style:#} {problem}");
}

/// A reader that stops early, as `head` does, is no error: the exit code stays the gate's.
pub fn write(
    path: Option<&Path>,
    inputs: &Inputs,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Problem> {
    let written = match path {
        None => content(&mut io::stdout().lock()),
        Some(path) if is_input(path, inputs) => {
            return Err(
                Problem::new("the output would replace an input", "choose another name").in_file(path.display())
            );
        }
        Some(path) => crate::save::replace(path, content),
    };
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Problem::io("write", &error).in_file(path.unwrap_or(Path::new("stdout")).display()))
        }
        _ => Ok(()),
    }
}

fn is_input(path: &Path, inputs: &Inputs) -> bool {
    let mut read = inputs.runs().into_iter().flatten().chain([inputs.policy_path()]);
    path.canonicalize().is_ok_and(|path| read.any(|input| input.canonicalize().is_ok_and(|input| input == path)))
}
