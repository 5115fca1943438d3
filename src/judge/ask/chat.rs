//! A judge behind the chat completions API, as OpenAI, vLLM, llama.cpp and others serve it.

use std::net::IpAddr;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use ureq::http::{HeaderMap, Uri};

use super::{Asker, Failure};
use crate::judge::cache::Reply;
use crate::judge::config::JudgeFile;
use crate::problem::Problem;
use crate::run::CaseTexts;
use crate::text::clipped;

/// A server that asks for a longer wait has a daily limit, and no one wants to watch that run out.
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(600);
/// A shorter key is a placeholder such as `none`, and hiding it would garble replies.
const SHORTEST_SECRET: usize = 8;

pub struct Chat<'a> {
    judge: &'a JudgeFile,
    agent: ureq::Agent,
    url: String,
    key: Option<String>,
}

impl<'a> Chat<'a> {
    pub fn new(judge: &'a JudgeFile, base_url: &str, api_key_env: Option<&str>) -> Result<Self, Problem> {
        let url = format!("{base_url}/chat/completions");
        let uri: Uri = url.parse().map_err(|_| Problem::new("`base_url` is not an address", "check its spelling"))?;
        let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
        let is_local = host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback());
        let config = ureq::Agent::config_builder()
            .timeout_global(Some(judge.timeout))
            .http_status_as_error(false)
            // The key and the cases go to the address that was named, and nowhere else.
            .max_redirects(0)
            .proxy(ureq::Proxy::try_from_env().filter(|_| !is_local))
            .user_agent(concat!("marginal/", env!("CARGO_PKG_VERSION")));
        Ok(Self { judge, agent: config.build().into(), url, key: api_key_env.map(key_in).transpose()? })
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
        let mut request = self.agent.post(&self.url).content_type("application/json");
        if let Some(key) = &self.key {
            request = request.header("Authorization", format!("Bearer {key}"));
        }
        let mut response = request.send(Value::from(body).to_string())?;
        let text = String::from_utf8_lossy(&response.body_mut().read_to_vec()?).into();
        Ok((response.status().as_u16(), retry_after(response.headers(), SystemTime::now()), text))
    }

    fn reply(&self, body: &Value) -> Option<Reply> {
        let (choice, usage) = (&body["choices"][0], &body["usage"]);
        let message = choice.get("message").filter(|message| message.is_object())?;
        let refusal = message["refusal"].as_str().filter(|refusal| !refusal.is_empty());
        let content = match &message["content"] {
            Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
            content => content.as_str().unwrap_or_default().to_string(),
        };
        let flaw = match choice["finish_reason"].as_str() {
            _ if refusal.is_some() => Some("the judge refused"),
            Some("abort" | "error") => return None,
            Some("length") => Some("the reply was cut off; raise `max_tokens`"),
            Some("content_filter") => Some("the server's content filter stopped the reply"),
            _ => None,
        };
        Some(Reply {
            text: self.without_key(refusal.unwrap_or(&content)),
            served_model: body["model"].as_str().filter(|model| !model.is_empty()).map(|model| self.without_key(model)),
            tokens: usage["prompt_tokens"].as_u64().zip(usage["completion_tokens"].as_u64()).map(Into::into),
            flaw: flaw.map(String::from),
        })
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
        let unreached = |error: ureq::Error| Failure::Passing(self.without_key(&error.to_string()), None);
        let (status, wait, text) = self.post(case).map_err(unreached)?;
        let body = serde_json::from_str(&text).unwrap_or_default();
        self.reply(&body)
            .filter(|_| (200..300).contains(&status))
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
        Some((unix_seconds(header("retry-after")?)? - now).max(0.0))
    };
    let seconds = number("retry-after-ms").map(|ms| ms / 1000.0).or(number("retry-after")).or_else(until_date)?;
    Duration::try_from_secs_f64(seconds).ok()
}

/// Of a date such as `Sun, 06 Nov 1994 08:49:37 GMT`.
fn unix_seconds(date: &str) -> Option<f64> {
    let [_, day, month, year, hour, minute, second, "GMT"] = date.split([' ', ':']).collect::<Vec<_>>()[..] else {
        return None;
    };
    let number = |text: &str| text.parse::<u16>().ok().map(i64::from);
    // Years start in March here, so that a leap day is the last of its year.
    let month = "Mar Apr May Jun Jul Aug Sep Oct Nov Dec Jan Feb".split(' ').position(|name| name == month)? as i64;
    let year = number(year)? - i64::from(month >= 10);
    let days = 365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + number(day)? - 719_469;
    Some((((days * 24 + number(hour)?) * 60 + number(minute)?) * 60 + number(second)?) as f64)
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
