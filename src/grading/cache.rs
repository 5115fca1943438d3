//! Replies that have been paid for, one file each, so that a kill loses none and two processes can share them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::sha256;
use crate::base::problem::Problem;
use crate::run::{CaseTexts, Judge};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    /// The model that the server says answered.
    pub served_model: Option<String>,
    /// Read and written.
    pub tokens: Option<[u64; 2]>,
    /// Why it is no verdict, whatever it says: it was cut off, filtered or a refusal.
    pub flaw: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key(String);

impl Key {
    pub fn new(judge: &Judge, case: &CaseTexts) -> Self {
        Self(sha256(&json!([judge.fields(), case.input, case.expected, case.output]).to_string()))
    }
}

pub struct Cache {
    pub folder: PathBuf,
}

impl Cache {
    fn path(&self, Key(key): &Key) -> PathBuf {
        self.folder.join(&key[..2]).join(format!("{}.json", &key[2..]))
    }

    /// A file that cannot be read is a reply that is not there.
    pub fn get(&self, key: &Key) -> Option<Reply> {
        serde_json::from_slice(&std::fs::read(self.path(key)).ok()?).ok()
    }

    /// Fails if a reply could not be kept, so that none is paid for in vain.
    pub fn check_writable(&self) -> Result<(), Problem> {
        let probe = std::fs::create_dir_all(&self.folder).and_then(|()| tempfile::tempfile_in(&self.folder));
        probe.map(drop).map_err(|error| Problem::io("write to", &error).in_file(self.folder.display()))
    }

    pub fn put(&self, key: &Key, reply: &Reply) -> Result<(), Problem> {
        let path = self.path(key);
        std::fs::create_dir_all(path.parent().unwrap_or(&self.folder))
            .and_then(|()| crate::write::save::replace(&path, |out| out.write_all(json!(reply).to_string().as_bytes())))
            .map_err(|error| Problem::io("write", &error).in_file(path.display()))
    }
}
