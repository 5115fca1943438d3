//! The real binary in a pseudo-terminal, on synthetic runs: from a key or a save to the end of its frame.
//!
//! `cargo bench --bench explorer [-- CASES]`

use std::fs::{self, File};
use std::io::{BufWriter, Read, Write};
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use marginal::stats::{MeanMethod, Sample, ScoreSampleBuilder};
use portable_pty::{CommandBuilder, PtySize};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const POLICY: &str = "metrics: {faithfulness: {range: [0, 1]}}
rules:
  - {id: not-worse, kind: non_inferiority, metric: exact_label, margin: 0.05}
  - {id: better, kind: superiority, metric: exact_label}
  - {id: same-faithfulness, kind: equivalence, metric: faithfulness, margin: 0.02}
  - {id: not-slower, kind: non_inferiority, metric: latency_p50, direction: max, margin: 5}
";
/// ratatui ends every frame by hiding or showing the cursor.
const FRAME_END: &[u8] = b"\x1b[?25";
const SIZE: PtySize = PtySize { rows: 45, cols: 160, pixel_width: 0, pixel_height: 0 };

fn write_runs(folder: &Path, cases: usize) {
    let mut rng = ChaCha8Rng::seed_from_u64(cases as u64);
    let words = ["refund", "order", "the", "account", "delayed", "invoice", "café", "배송", "please", "parcel"];
    let text = |seed: usize| (1..18).map(|word| words[seed / word % words.len()]).collect::<Vec<_>>().join(" ");
    for name in ["baseline.jsonl", "candidate.jsonl"] {
        let mut file = BufWriter::new(File::create(folder.join(name)).unwrap());
        let mut order: Vec<_> = (0..cases).collect();
        order.shuffle(&mut rng);
        for case in order {
            let line = serde_json::json!({
                "id": format!("case-{case}"), "input": text(case), "output": text(rng.random_range(0..cases)),
                "error": rng.random_bool(0.0005).then_some("timeout"), "latency_ms": rng.random_range(300.0..500.0),
                "scores": {"exact_label": (case % 5 > 0) != rng.random_bool(0.06), "faithfulness": rng.random::<f64>()},
                "metadata": {"topic": format!("topic-{}", case % 12)},
            });
            writeln!(file, "{line}").unwrap();
        }
    }
    fs::write(folder.join("compare.yaml"), POLICY).unwrap();
}

struct Session {
    child: Box<dyn portable_pty::Child + Send + Sync>,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<(Instant, Vec<u8>)>,
    terminal: vt100::Parser,
}

impl Session {
    fn open(folder: &Path) -> Self {
        let pty = portable_pty::native_pty_system().openpty(SIZE).unwrap();
        let mut command = CommandBuilder::new(env!("CARGO_BIN_EXE_marginal"));
        command.args(["candidate.jsonl", "baseline.jsonl"]);
        command.cwd(folder);
        let (sender, output) = mpsc::channel();
        let mut reader = pty.master.try_clone_reader().unwrap();
        std::thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            while let Ok(length @ 1..) = reader.read(&mut buffer) {
                _ = sender.send((Instant::now(), buffer[..length].to_vec()));
            }
        });
        let terminal = vt100::Parser::new(SIZE.rows.try_into().unwrap(), SIZE.cols.try_into().unwrap(), 0);
        Self {
            child: pty.slave.spawn_command(command).unwrap(),
            keyboard: pty.master.take_writer().unwrap(),
            output,
            terminal,
        }
    }

    /// When the first frame ended that satisfies `holds`.
    fn frame(&mut self, holds: impl Fn(&str) -> bool) -> Instant {
        let mut unread = Vec::new();
        loop {
            let (at, bytes) = self.output.recv_timeout(Duration::from_secs(60)).expect("a frame");
            self.terminal.process(&bytes);
            unread.extend(bytes);
            if unread.windows(FRAME_END.len()).any(|window| window == FRAME_END)
                && holds(&self.terminal.screen().contents())
            {
                return at;
            }
        }
    }

    fn rest(&mut self, quiet: Duration) {
        while let Ok((_, bytes)) = self.output.recv_timeout(quiet) {
            self.terminal.process(&bytes);
        }
    }

    /// Keys come at about the rate of a held key, whether or not the work behind the last has finished.
    fn press(&mut self, keys: &str) -> Vec<Duration> {
        let press = |key: char| {
            self.rest(Duration::from_millis(15));
            let start = Instant::now();
            write!(self.keyboard, "{key}").unwrap();
            self.frame(|_| true).saturating_duration_since(start)
        };
        keys.chars().map(press).collect()
    }

    fn cpu_ticks(&self) -> Option<u64> {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.child.process_id()?)).ok()?;
        stat.split_whitespace().skip(13).take(2).map(|ticks| ticks.parse::<u64>().ok()).sum()
    }

    fn saves(&mut self, folder: &Path) -> Vec<Duration> {
        let save = |points: u32| {
            self.rest(Duration::from_millis(150));
            fs::write(folder.join("next.yaml"), POLICY.replace("0.05", &format!("0.{points}"))).unwrap();
            let start = Instant::now();
            fs::rename(folder.join("next.yaml"), folder.join("compare.yaml")).unwrap();
            self.frame(|screen| screen.contains(&format!("≤ {points}.0"))) - start
        };
        (11..32).map(save).collect()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        _ = self.child.kill();
    }
}

/// Prints a row, and gives the median.
fn report(what: &str, mut times: Vec<Duration>) -> f64 {
    times.sort();
    let [median, p99] = [50, 99].map(|percent| times[(times.len() * percent).div_ceil(100) - 1].as_secs_f64() * 1000.0);
    println!("{what:<44} {:>5} times   median {median:>7.1} ms   p99 {p99:>7.1} ms", times.len());
    median
}

fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    std::hint::black_box(work());
    start.elapsed()
}

fn main() {
    let cases = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(1_000_000);
    let [small, large] = [34, cases].map(|cases| {
        let folder = tempfile::tempdir().unwrap();
        write_runs(folder.path(), cases);
        folder
    });

    let start = Instant::now();
    let mut session = Session::open(large.path());
    report("start to the first frame", vec![session.frame(|_| true) - start]);
    report("start to decisions", vec![session.frame(|screen| screen.contains("not-worse")) - start]);
    session.rest(Duration::from_secs(1));
    let saved = report("policy saved to frame", session.saves(large.path()));
    let mut all = Vec::new();
    for (what, keys) in [
        ("Overview: rules and margins", "jjjkkk++--".repeat(15)),
        ("Cases: scrolling all of them", format!("2F{}", "jj  G kkg".repeat(15))),
        ("Cases: moving while sorting", "sjjjjjjjjjojjjjjjjjj".repeat(7)),
        ("Cases: moving while searching", format!("/case-77\r{}", "jjkn".repeat(35))),
        ("a case", format!("\r{}", "ljjlh".repeat(25))),
        ("Slices", format!("3{}", "jjkk]jj[".repeat(15))),
        ("Plan", format!("4{}", "+-jjjkkk".repeat(15))),
    ] {
        let times = session.press(&keys);
        all.extend(&times);
        report(&format!("key to frame, {what}"), times);
    }
    report("key to frame, all", all);
    session.rest(Duration::from_secs(1));
    let before = session.cpu_ticks();
    let is_silent = session.output.recv_timeout(Duration::from_secs(3)).is_err();
    println!(
        "3 s at rest: {:?} CPU ticks, silent: {is_silent}",
        session.cpu_ticks().zip(before).map(|(after, before)| after - before)
    );
    drop(session);

    let mut session = Session::open(small.path());
    session.frame(|screen| screen.contains("not-worse"));
    println!("  ratio {:.2}", saved / report("policy saved to frame, 34 cases", session.saves(small.path())));

    let paths = ["candidate.jsonl", "baseline.jsonl"].map(|name| large.path().join(name));
    let read = || marginal::read::runs([&paths[0], &paths[1]], &Default::default(), &Default::default()).unwrap();
    let load = report("loading both runs", (0..5).map(|_| timed(read)).collect());
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let differences: Vec<f64> = (0..cases).map(|_| rng.random::<f64>() - rng.random::<f64>()).collect();
    for method in [MeanMethod::Betting, MeanMethod::Gaffke] {
        let interval = || {
            let mut sample = ScoreSampleBuilder::new(1.0);
            differences.iter().for_each(|&difference| sample.add(difference, 1));
            sample.finish(method).interval(0.05)
        };
        println!("  {:.3} of loading", report(method.id(), (0..5).map(|_| timed(interval)).collect()) / load);
    }
}
