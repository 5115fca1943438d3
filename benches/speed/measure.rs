//! Whole processes, timed by turns so that a busy moment falls on all of them alike.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

pub const MARGINAL: &str = env!("CARGO_BIN_EXE_marginal");

/// The medians over the runs of one command.
#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    pub megabytes: f64,
}

impl std::fmt::Display for Cost {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:.3} s, {:.0} MB", self.seconds, self.megabytes)
    }
}

pub fn percentile(mut values: Vec<f64>, percent: usize) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() * percent).div_ceil(100) - 1]
}

/// Each job is a folder to run in, a program, and its arguments with spaces between them.
pub fn by_turns<const N: usize>(rounds: usize, jobs: [(&Path, &Path, &str); N]) -> [Cost; N] {
    let rounds: Vec<_> = (0..rounds).map(|_| jobs.map(once)).collect();
    std::array::from_fn(|job| {
        let median = |part: fn(Cost) -> f64| percentile(rounds.iter().map(|round| part(round[job])).collect(), 50);
        Cost { seconds: median(|cost| cost.seconds), megabytes: median(|cost| cost.megabytes) }
    })
}

fn once((folder, program, arguments): (&Path, &Path, &str)) -> Cost {
    // Neither tool may find its earlier work.
    for store in [".marginal", ".oloproof"] {
        fs::remove_dir_all(folder.join(store)).ok();
    }
    let (mut command, errors) = (Command::new(program), folder.join("stderr"));
    command.args(arguments.split(' ')).current_dir(folder).env_remove("MARGINAL_HOME");
    command.stdout(Stdio::null()).stderr(fs::File::create(&errors).unwrap());
    let start = Instant::now();
    let used = command.spawn().unwrap().wait4().unwrap();
    let (seconds, errors) = (start.elapsed().as_secs_f64(), fs::read_to_string(errors).unwrap());
    let is_verdict = matches!(used.status.code(), Some(0 | 1 | 3 | 4)) && !errors.contains("Traceback");
    assert!(is_verdict, "{} {arguments}: {errors}", program.display());
    Cost { seconds, megabytes: used.rusage.maxrss as f64 / 1e6 }
}

pub fn table(title: &str, headings: &[&str]) {
    println!("\n{title}\n\n| {} |\n|---{}|", headings.join(" | "), "|--:".repeat(headings.len() - 1));
}
