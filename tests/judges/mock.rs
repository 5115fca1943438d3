//! A chat completions server on loopback, scripted by the test that starts it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::support::Folder;

#[derive(Clone, Debug)]
pub struct Request {
    pub head: String,
    pub body: Value,
    /// How many times the same body came before.
    pub repeats: usize,
}

impl Request {
    pub fn prompt(&self) -> &str {
        self.body["messages"][0]["content"].as_str().unwrap()
    }

    /// The number in `question N`.
    pub fn case(&self) -> usize {
        let after = self.prompt().split_once("question ").unwrap().1;
        after.split(|c: char| !c.is_ascii_digit()).next().unwrap().parse().unwrap()
    }
}

pub enum Response {
    /// A status, further header lines, and a body.
    Http(u16, String, String),
    /// Nothing, until the client hangs up.
    Silence,
    HangUp,
}

pub fn choice(choice: Value) -> Response {
    let body =
        json!({"model": "served-1", "choices": [choice], "usage": {"prompt_tokens": 1000, "completion_tokens": 100}});
    Response::Http(200, String::new(), body.to_string())
}

pub fn says(content: &str) -> Response {
    choice(json!({"message": {"role": "assistant", "content": content}, "finish_reason": "stop"}))
}

pub fn verdict(passed: bool) -> Response {
    says(&json!({"pass": passed, "reason": "synthetic"}).to_string())
}

pub fn error(status: u16, headers: &str, message: &str) -> Response {
    Response::Http(status, headers.into(), json!({"error": {"message": message}}).to_string())
}

pub struct Server {
    pub url: String,
    pub port: u16,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn start(respond: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        Self::behind(Some, respond)
    }

    /// `greet` makes a handshake, such as that of TLS or a proxy, on each connection before the request is read.
    pub fn behind<S: Read + Write>(
        greet: impl Fn(TcpStream) -> Option<S> + Send + Sync + 'static,
        respond: impl Fn(&Request) -> Response + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let server = Self { url: format!("http://127.0.0.1:{port}/v1"), port, requests: Arc::default() };
        let shared = Arc::new((greet, respond, server.requests.clone()));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let shared = shared.clone();
                std::thread::spawn(move || serve(shared.0(stream)?, &shared.1, &shared.2));
            }
        });
        server
    }

    /// Those since the last call, for a script that does not look at `repeats`.
    pub fn take(&self) -> Vec<Request> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }

    /// The case of each request so far, in rising order.
    pub fn cases(&self) -> Vec<usize> {
        let mut cases: Vec<_> = self.requests.lock().unwrap().iter().map(Request::case).collect();
        cases.sort_unstable();
        cases
    }

    /// Writes `MODEL.yaml`, a fully pinned judge of `ok` that this server answers for.
    pub fn judge_file(&self, folder: &Folder, model: &str, more: &str) {
        folder.write("rubric.md", "Pass a right answer.\n");
        let pins =
            "revision: '2026-11-01'\ndecoding: {temperature: 0, max_tokens: 64}\nrubric: rubric.md\nrubric_revision: 3";
        let file =
            format!("metric: ok\nprovider: openai_compatible\nbase_url: {}\nmodel: {model}\n{pins}\n{more}", self.url);
        folder.write(&format!("{model}.yaml"), file);
    }
}

/// The lines up to the first empty one.
pub fn head_of(reader: &mut impl BufRead) -> Option<String> {
    let mut head = String::new();
    while reader.read_line(&mut head).ok()? > 2 {}
    Some(head)
}

fn serve(stream: impl Read + Write, respond: &dyn Fn(&Request) -> Response, log: &Mutex<Vec<Request>>) -> Option<()> {
    let mut reader = BufReader::new(stream);
    let head = head_of(&mut reader)?;
    let length = head.to_lowercase().lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body).ok()?;
    let body: Value = serde_json::from_slice(&body).unwrap_or_default();
    let request = {
        let mut log = log.lock().unwrap();
        let repeats = log.iter().filter(|earlier| earlier.body == body).count();
        log.push(Request { head, body, repeats });
        log.last()?.clone()
    };
    match respond(&request) {
        Response::Http(status, headers, body) => {
            let head =
                format!("HTTP/1.1 {status} Mock\r\n{headers}Content-Length: {}\r\nConnection: close", body.len());
            reader.get_mut().write_all(format!("{head}\r\n\r\n{body}").as_bytes()).ok()
        }
        Response::Silence => reader.read_to_end(&mut Vec::new()).map(drop).ok(),
        Response::HangUp => None,
    }
}
