//! A judge that is a program: one JSON request on its stdin, and its reply on stdout.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use serde_json::json;

use super::{Asker, Failure};
use crate::base::problem::Problem;
use crate::base::text::clipped;
use crate::grading::cache::Reply;
use crate::grading::config::JudgeFile;
use crate::run::CaseTexts;

const LONGEST_REPLY: u64 = 10 << 20;

pub struct Program<'a> {
    pub judge: &'a JudgeFile,
    pub words: &'a [String],
    pub folder: &'a Path,
}

impl Asker for Program<'_> {
    fn ask(&self, id: &str, case: &CaseTexts) -> Result<Reply, Failure> {
        let judge = self.judge;
        let request = json!({
            "id": id, "input": case.input, "expected": case.expected, "output": case.output,
            "rubric": judge.prompt.rubric, "prompt": judge.prompt.about(case),
            "model": judge.model, "decoding": judge.decoding,
            "range": judge.range.map(|range| [range.lower, range.upper]),
        });
        let cannot_run = |error| {
            let what = format!("cannot run `{}`: {error}", self.words[0]);
            Failure::Fatal(Problem::new(what, "check `command`; a path in it is relative to the judge file"))
        };
        match self.run(&format!("{request}\n")).map_err(cannot_run)? {
            (None, _) => Err(Failure::Passing("the command timed out".into(), None)),
            (Some(status), [text, _]) if status.success() => {
                Ok(Reply { text: without_secrets(text, std::env::vars_os()), ..Reply::default() })
            }
            (Some(status), [_, errors]) => {
                let errors = without_secrets(errors, std::env::vars_os());
                let last_words = clipped(errors.trim().lines().last().unwrap_or_default(), 200);
                Err(Failure::Rejected(format!("the command failed ({status}) {last_words}").trim_end().into()))
            }
        }
    }
}

impl Program<'_> {
    /// Its status unless it timed out, with its stdout and stderr. Files stand in for pipes, which could fill up.
    fn run(&self, request: &str) -> io::Result<(Option<ExitStatus>, [String; 2])> {
        let [mut input, output, errors] = [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
        input.write_all(request.as_bytes())?;
        input.rewind()?;
        let (folder, program) = (std::path::absolute(self.folder.join("."))?, Path::new(&self.words[0]));
        let mut child =
            Command::new(if program.components().count() > 1 { folder.join(program) } else { program.into() })
                .args(&self.words[1..])
                .current_dir(folder)
                .stdin(input)
                .stdout(output.try_clone()?)
                .stderr(errors.try_clone()?)
                .spawn()?;
        Ok((finish(&mut child, self.judge.timeout)?, [contents(output)?, contents(errors)?]))
    }
}

/// The command inherits the environment, and a traceback may quote any key in it.
fn without_secrets(text: String, variables: impl Iterator<Item = (OsString, OsString)>) -> String {
    let is_secret = |name: &OsString| {
        ["KEY", "TOKEN", "SECRET", "PASSWORD"].iter().any(|word| name.to_string_lossy().to_uppercase().contains(word))
    };
    let secrets = variables.filter(|(name, value)| is_secret(name) && value.to_string_lossy().trim().len() >= 8);
    secrets.fold(text, |text, (_, value)| text.replace(value.to_string_lossy().trim(), "[key]"))
}

fn finish(child: &mut Child, timeout: Duration) -> io::Result<Option<ExitStatus>> {
    let start = Instant::now();
    while start.elapsed() < timeout {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        std::thread::sleep((start.elapsed() / 10).clamp(Duration::from_millis(1), Duration::from_millis(50)));
    }
    child.kill()?;
    child.wait().map(|_| None)
}

fn contents(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(LONGEST_REPLY).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).trim_end().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_from_the_environment_is_never_repeated() {
        let variables = [("OPENAI_API_KEY", "not-a-real-key"), ("HOME", "/somewhere")]
            .map(|(name, value)| (name.into(), value.into()));
        assert_eq!(
            without_secrets("Bearer not-a-real-key in /somewhere".into(), variables.into_iter()),
            "Bearer [key] in /somewhere"
        );
    }
}
