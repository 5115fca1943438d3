//! Results to stdout or a file, and errors to stderr.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anstyle::AnsiColor;

use crate::problem::Problem;

pub fn takes_colour() -> bool {
    anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
}

pub fn error(problem: &Problem) {
    let style = AnsiColor::Red.on_default().bold();
    // If stderr is closed too, the exit code is all that is left to say.
    let _ = writeln!(anstream::stderr(), "{style}error:{style:#} {problem}");
}

pub fn print(text: &str) -> Result<(), Problem> {
    write(None, &[], |out| out.write_all(text.as_bytes()))
}

/// To `path`, unless it is one of `inputs`, or else to stdout. A reader that stops early, as `head` does, is no
/// error: the exit code stays the gate's.
pub fn write(
    path: Option<&Path>,
    inputs: &[PathBuf],
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Problem> {
    let written = match path {
        None => content(&mut io::stdout().lock()),
        Some(path) if is_among(path, inputs) => {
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

fn is_among(path: &Path, inputs: &[PathBuf]) -> bool {
    let real = |input: &PathBuf| crate::read::location(input).canonicalize().ok();
    path.canonicalize().is_ok_and(|path| inputs.iter().filter_map(real).any(|input| input == path))
}
