//! A judge behind the chat completions API, as OpenAI, vLLM, llama.cpp and others serve it.

use std::time::{Duration, SystemTime};

use chrono::DateTime;
use serde_json::{Value, json};
use ureq::http::{HeaderMap, Uri};

use super::{Asker, Failure, completion, proxy, trust};
use crate::base::problem::Problem;
use crate::base::text::clipped;
use crate::grading::cache::Reply;
use crate::grading::config::JudgeFile;
use crate::run::CaseTexts;

/// A server that asks for a longer wait has a daily limit, and no one wants to watch that run out.
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(600);
/// A shorter key is a placeholder such as `none`, and hiding it would garble replies.
const SHORTEST_SECRET: usize = 8;
const JSON_WEB_TOKEN_START: &str = "eyJ";

pub struct Chat<'a> {
    judge: &'a JudgeFile,
    agent: ureq::Agent,
    url: &'a Uri,
    /// The variable that names the proxy in use.
    proxy_variable: Option<String>,
    key: Option<String>,
}

impl<'a> Chat<'a> {
    pub fn new(judge: &'a JudgeFile, url: &'a Uri, api_key_env: Option<&str>) -> Result<Self, Problem> {
        let environment = |name: &str| Some(std::env::var_os(name)?.to_string_lossy().into());
        let (proxy_variable, proxy) = proxy::for_url(url, environment)?.unzip();
        let config = ureq::Agent::config_builder()
            .timeout_global(Some(judge.timeout))
            .http_status_as_error(false)
            // The key and the cases go to the address that was named, and nowhere else.
            .max_redirects(0)
            .proxy(proxy)
            .tls_config(trust::config())
            .user_agent(concat!("marginal/", env!("CARGO_PKG_VERSION")));
        let key = api_key_env.map(key_in).transpose()?;
        Ok(Self { judge, agent: config.build().into(), url, proxy_variable, key })
    }

    /// Some servers repeat a request's headers when they complain.
    fn without_key(&self, text: &str) -> String {
        let secret = self.key.as_ref().filter(|key| key.len() >= SHORTEST_SECRET);
        secret.map_or(text.into(), |key| text.replace(key, "[key]"))
    }

    fn post(&self, case: &CaseTexts) -> Result<(u16, Option<Duration>, String), ureq::Error> {
        let mut body = self.judge.decoding.clone();
        body.insert("model".into(), json!(self.judge.model));
        body.insert("messages".into(), json!([{"role": "user", "content": self.judge.prompt.about(case)}]));
        let mut request = self.agent.post(self.url).content_type("application/json");
        if let Some(key) = &self.key {
            // Azure's versioned addresses take a key in a header of their own, and only an Entra token as a bearer's.
            request = if self.url.query().is_some() && !key.starts_with(JSON_WEB_TOKEN_START) {
                request.header("api-key", key)
            } else {
                request.header("Authorization", format!("Bearer {key}"))
            };
        }
        let mut response = request.send(Value::from(body).to_string())?;
        let text = String::from_utf8_lossy(&response.body_mut().read_to_vec()?).into();
        Ok((response.status().as_u16(), retry_after(response.headers(), SystemTime::now()), text))
    }

    fn unreached(&self, error: ureq::Error) -> Failure {
        let route =
            self.proxy_variable.as_ref().map(|name| format!(", through the proxy in {name}")).unwrap_or_default();
        match trust::rejection(&error) {
            Some((why, mend)) => Failure::Fatal(Problem::new(format!("cannot trust {}{route}: {why}", self.url), mend)),
            None => Failure::Passing(self.without_key(&format!("{error}{route}")), None),
        }
    }

    fn failure(&self, status: u16, wait: Option<Duration>, body: &Value, text: &str) -> Failure {
        // Written again, so that an escape such as `\/` cannot hide the key from being taken out.
        let (error, text) = (&body["error"], &if body.is_null() { text.into() } else { body.to_string() });
        let said = [&error["message"], error, &body["message"]].into_iter().find_map(Value::as_str).unwrap_or(text);
        let why = format!("HTTP {status} {}", clipped(self.without_key(said).trim(), 200)).trim_end().to_string();
        let stop = |why: &str, mend| Failure::Fatal(Problem::new(format!("{} answered {why}", self.url), mend));
        match status {
            // What a server says of a bad key may quote a part of it.
            401 | 403 => stop(&format!("HTTP {status}"), "check the key that `api_key_env` names, and what it may use"),
            404 | 405 => stop(&why, "check `model`, and `base_url`, which usually ends in /v1"),
            300..=399 => stop(
                &format!("HTTP {status}, a redirect"),
                "redirects are not followed; put the final address in `base_url`",
            ),
            _ if status == 402 || error["type"] == "insufficient_quota" || error["code"] == "insufficient_quota" => {
                stop(&why, "add credit or raise the limit, then run the same command; the replies so far are kept")
            }
            _ if wait > Some(LONGEST_RETRY_AFTER) => stop(
                &why,
                "it asks for a wait of over ten minutes; run the same command later, as the replies so far are kept",
            ),
            200..=299 => Failure::Passing(format!("not a chat completion: {why}"), wait),
            408 | 409 | 429 | 500.. => Failure::Passing(why, wait),
            _ => Failure::Rejected(why),
        }
    }
}

impl Asker for Chat<'_> {
    fn ask(&self, _id: &str, case: &CaseTexts) -> Result<Reply, Failure> {
        let (status, wait, text) = self.post(case).map_err(|error| self.unreached(error))?;
        let body = serde_json::from_str(&text).unwrap_or_default();
        completion::reply(status, &body, |text| self.without_key(text))
            .ok_or_else(|| self.failure(status, wait, &body, &text))
    }
}

fn key_in(variable: &str) -> Result<String, Problem> {
    let key = std::env::var(variable).unwrap_or_default().trim().to_string();
    if !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Ok(key);
    }
    // A name in mixed case may be the key itself, written in the wrong place.
    let name = if variable == variable.to_uppercase() { variable } else { "that `api_key_env` names" };
    Err(Problem::new(format!("the environment variable {name} holds no usable key"), "set it, or remove `api_key_env`"))
}

/// `Retry-After` is in seconds or is a date. OpenAI adds a finer header of its own.
fn retry_after(headers: &HeaderMap, now: SystemTime) -> Option<Duration> {
    let header = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
    let number = |name: &str| header(name)?.parse::<f64>().ok();
    let until_date = || {
        let now = now.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_secs_f64();
        Some((DateTime::parse_from_rfc2822(header("retry-after")?).ok()?.timestamp() as f64 - now).max(0.0))
    };
    let seconds = number("retry-after-ms").map(|ms| ms / 1000.0).or(number("retry-after")).or_else(until_date)?;
    Duration::try_from_secs_f64(seconds).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_is_read_in_each_of_its_forms() {
        let wait = |name: &'static str, value: &str| {
            let headers = HeaderMap::from_iter([(name.parse().unwrap(), value.parse().unwrap())]);
            retry_after(&headers, SystemTime::UNIX_EPOCH + Duration::from_secs(784_111_770))
                .map(|wait| wait.as_millis())
        };
        assert_eq!(wait("retry-after", "2"), Some(2000));
        assert_eq!(wait("retry-after-ms", "250"), Some(250));
        assert_eq!(wait("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT"), Some(7000));
        assert_eq!(wait("retry-after", "Sat, 01 Jan 1994 00:00:00 GMT"), Some(0));
        assert_eq!([wait("retry-after", "-1"), wait("retry-after", "soon")], [None; 2]);
    }
}
