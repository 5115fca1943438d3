//! A policy's text: parsing it, and finding the line that a refusal is about.

use std::collections::HashSet;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use yaml_edit::{YamlFile, YamlNode};

use super::node::{KeyPath, Node, Refusal, Step};
use super::{Policy, parse, yaml};
use crate::base::limits;
use crate::base::problem::Problem;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PolicyFile {
    /// The path, for messages.
    pub name: String,
    pub text: String,
    /// The encoding that its byte order mark announced, to be saved in again.
    mark: Option<&'static Encoding>,
}

impl PolicyFile {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into(), mark: None }
    }

    pub fn decode(name: &str, bytes: &[u8]) -> Result<Self, Problem> {
        if bytes.len() as u64 > limits::POLICY_BYTES {
            return Err(
                Problem::new("the policy is over the limit of 1 MiB", "check that it is the right file").in_file(name)
            );
        }
        let (text, _, malformed) = UTF_8.decode(bytes);
        let file = Self { mark: Encoding::for_bom(bytes).map(|(encoding, _)| encoding), ..Self::new(name, text) };
        match file.text.find('\u{FFFD}') {
            Some(offset) if malformed => {
                Err(file.at_offset(Problem::new("this line is not valid UTF-8", "save the file as UTF-8"), offset))
            }
            _ => Ok(file),
        }
    }

    pub fn encode(&self) -> Vec<u8> {
        let marked = format!("\u{FEFF}{}", self.text);
        match self.mark {
            None => self.text.clone().into_bytes(),
            Some(mark) if mark == UTF_16LE => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Some(mark) if mark == UTF_16BE => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Some(_) => marked.into_bytes(),
        }
    }

    pub fn parse(&self) -> Result<Policy, Problem> {
        parse::policy(&Node::top(&self.yaml()?)).map_err(|refusal| self.locate(refusal))
    }

    /// A judge file is read this far in the same way.
    pub(crate) fn yaml(&self) -> Result<serde_yaml::Value, Problem> {
        yaml::parse(&self.text).map_err(|error| self.not_yaml(&error))
    }

    /// Gives a refusal about this policy its file and line.
    pub fn locate(&self, refusal: Refusal) -> Problem {
        let Some(KeyPath(steps)) = refusal.at else { return refusal.problem };
        // A key that is absent, or that came through a merge, is placed at the nearest thing that is written.
        let (mut node, mut offset) = (self.tree().map(|(_, top)| top), 0);
        for step in &steps {
            let Some((start, next)) = node.and_then(|node| child(&node, step)) else { break };
            (offset, node) = (start, next);
        }
        self.at_offset(refusal.problem, offset)
    }

    /// The lossless syntax tree, and the mapping at its top.
    pub(super) fn tree(&self) -> Option<(YamlFile, YamlNode)> {
        let file: YamlFile = self.text.parse().ok()?;
        let top = YamlNode::Mapping(file.documents().next()?.as_mapping()?);
        Some((file, top))
    }

    fn at_offset(&self, problem: Problem, offset: usize) -> Problem {
        self.at_line(problem, self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1)
    }

    fn at_line(&self, problem: Problem, line: usize) -> Problem {
        let problem = problem.in_file(&self.name).at_line(line as u64);
        match self.text.lines().nth(line - 1) {
            Some(text) => problem.quoting(text),
            None => problem,
        }
    }

    fn not_yaml(&self, error: &serde_yaml::Error) -> Problem {
        let message = error.to_string();
        if message.contains("duplicate entry")
            && let Some((key, offset)) = self.tree().and_then(|(_, top)| repeated_key(&top))
        {
            return self.at_offset(Problem::new(format!("the key `{key}` is repeated"), "keep one of them"), offset);
        }
        let lines = self.text.lines().count().max(1);
        let line = error.location().map_or(1, |location| location.line().clamp(1, lines));
        let mend = match self.text.lines().nth(line - 1).unwrap_or_default() {
            _ if message.contains("the limit of") => "check that it is the right file",
            text if text.contains('\t') => "indent with spaces, not tabs",
            _ if self.text.contains('\u{A0}') => "replace the no-break spaces with plain ones",
            _ if message.contains("more than one document") => "keep one document, and remove the second `---`",
            _ => "check the indentation, brackets and quotes here and on the line before",
        };
        self.at_line(Problem::new(format!("not valid YAML: {message}"), mend), line)
    }
}

pub(super) fn start_of(node: &YamlNode) -> usize {
    node.byte_range().start as usize
}

/// Where a step is written, and the value that it leads to.
fn child(node: &YamlNode, step: &Step) -> Option<(usize, Option<YamlNode>)> {
    match step {
        Step::Item(index) => node.get_item(*index).map(|item| (start_of(&item), Some(item))),
        Step::Key(key) => node.as_mapping()?.entries().find_map(|entry| {
            let written = entry.key_node().filter(|written| name_of(written).as_ref() == Some(key))?;
            Some((start_of(&written), entry.value_node()))
        }),
    }
}

pub(super) fn name_of(key: &YamlNode) -> Option<String> {
    key.as_scalar().map(yaml_edit::Scalar::as_string)
}

fn repeated_key(node: &YamlNode) -> Option<(String, usize)> {
    if let Some(sequence) = node.as_sequence() {
        return sequence.values().find_map(|item| repeated_key(&item));
    }
    let mut seen = HashSet::new();
    node.as_mapping()?.entries().find_map(|entry| {
        let key = entry.key_node()?;
        let name = name_of(&key)?;
        if seen.insert(name.clone()) { repeated_key(&entry.value_node()?) } else { Some((name, start_of(&key))) }
    })
}
