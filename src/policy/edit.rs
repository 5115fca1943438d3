//! Changes to a policy, made to its meaning at once and to its text on saving.

use yaml_edit::YamlNode;

use super::file::start_of;
use super::{Policy, PolicyFile, Rule, Scope};
use crate::problem::Problem;
use crate::stats::Interval;
use crate::text::yaml_scalar as scalar;

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    Margin {
        rule: String,
        margin: f64,
    },
    /// With a range to declare for its metric, where the runs give none.
    AddRule {
        rule: Rule,
        range: Option<Interval>,
    },
}

impl Edit {
    pub fn rule_id(&self) -> &str {
        match self {
            Self::Margin { rule, .. } => rule,
            Self::AddRule { rule, .. } => &rule.id,
        }
    }

    /// An edit that does not fit, as when its rule is gone, does nothing.
    pub fn apply(&self, policy: &mut Policy) {
        let existing = policy.rules.iter_mut().find(|rule| rule.id == self.rule_id());
        match (self, existing) {
            (Self::Margin { margin, .. }, Some(rule)) => rule.kind = rule.kind.with_margin(*margin),
            (Self::AddRule { rule, range }, None) => {
                policy.rules.push(rule.clone());
                if let Some(range) = range {
                    policy.metrics.entry(rule.metric.clone()).or_default().scale.range.get_or_insert(*range);
                }
            }
            _ => {}
        }
    }
}

impl PolicyFile {
    /// This file, which means `before`, with only the bytes changed that make it mean `before` after `edits`.
    pub fn edited(&self, before: &Policy, edits: &[Edit]) -> Result<Self, Problem> {
        let mut after = before.clone();
        edits.iter().for_each(|edit| edit.apply(&mut after));
        // The editing library is young, so the result must be seen to parse to what was meant.
        let edited = self.rewritten(before, &after).filter(|file| file.parse().is_ok_and(|parsed| parsed == after));
        edited.ok_or_else(|| {
            let what = "the change cannot be saved without disturbing the rest of the file";
            Problem::new(what, "make it in an editor; a value may be shared through an anchor").in_file(&self.name)
        })
    }

    fn rewritten(&self, before: &Policy, after: &Policy) -> Option<Self> {
        let mut file = self.clone();
        for (index, rule) in after.rules.iter().enumerate() {
            match before.rules.get(index) {
                Some(old) if old == rule => {}
                Some(_) => file.set_margin(index, rule.kind.margin()?)?,
                None => file.add_rule(rule)?,
            }
        }
        for (name, declared) in after.metrics.iter().filter(|&(name, now)| before.metrics.get(name) != Some(now)) {
            let range = declared.scale.range?;
            file.add_entry(&["metrics", name, "range"], &format!("[{}, {}]", range.lower, range.upper))?;
        }
        Some(file)
    }

    fn set_margin(&mut self, index: usize, margin: f64) -> Option<()> {
        let (_, top) = self.tree()?;
        let rule = top.get("rules")?.get_item(index)?;
        match rule.get("margin") {
            Some(old) => self.text.replace_range(start_of(&old)..self.end_of(&old), &margin.to_string()),
            None => self.add_to(&rule, "margin", &margin.to_string())?,
        }
        Some(())
    }

    fn add_rule(&mut self, rule: &Rule) -> Option<()> {
        let newline = self.newline();
        let written = [
            Some(("id", scalar(&rule.id))),
            Some(("kind", rule.kind.word().into())),
            Some(("metric", scalar(&rule.metric))),
            rule.kind.direction().map(|direction| ("direction", direction.word().into())),
            rule.kind.margin().map(|margin| ("margin", margin.to_string())),
            (rule.scope != Scope::Global).then(|| ("scope", scalar(&rule.scope.to_string()))),
            rule.min_support.map(|support| ("min_support", support.to_string())),
        ];
        let entries: Vec<_> = written.into_iter().flatten().map(|(key, value)| format!("{key}: {value}")).collect();
        let flow = format!("{{{}}}", entries.join(", "));
        if self.text.trim().is_empty() {
            self.text = format!("version: 1\nrules:\n  - {flow}\n");
            return Some(());
        }
        let rules = self.tree()?.1.get("rules")?;
        let last = rules.as_sequence()?.last()?;
        if rules.as_sequence()?.is_flow_style() {
            self.text.insert_str(self.end_of(&last), &format!(", {flow}"));
            return Some(());
        }
        let dash = self.column_of(start_of(&rules) + self.text[start_of(&rules)..].find('-')?);
        let keys = self.column_of(start_of(&last)).max(dash + 2);
        let is_block = last.as_mapping().is_some_and(|mapping| !mapping.is_flow_style());
        let body = if is_block { entries.join(&format!("{newline}{:keys$}", "")) } else { flow };
        self.add_line_after(&last, &format!("{:dash$}-{:gap$}{body}", "", "", gap = keys - dash - 1));
        Some(())
    }

    /// Sets the value at the end of `keys`, writing those of them that are not there yet.
    fn add_entry(&mut self, keys: &[&str], value: &str) -> Option<()> {
        let (mut node, mut keys) = (self.tree()?.1, keys);
        while let Some(next) = node.get(*keys.first()?) {
            (node, keys) = (next, &keys[1..]);
        }
        let value = keys[1..].iter().rev().fold(value.to_owned(), |value, key| format!("{{{}: {value}}}", scalar(key)));
        self.add_to(&node, &scalar(keys[0]), &value)
    }

    fn add_to(&mut self, node: &YamlNode, key: &str, value: &str) -> Option<()> {
        let mapping = node.as_mapping()?;
        if mapping.is_flow_style() {
            let last = mapping.values().last();
            let (at, comma) = last.map_or((self.end_of(node) - 1, ""), |last| (self.end_of(&last), ", "));
            self.text.insert_str(at, &format!("{comma}{key}: {value}"));
        } else {
            let indent = self.column_of(start_of(&mapping.keys().next()?));
            self.add_line_after(node, &format!("{:indent$}{key}: {value}", ""));
        }
        Some(())
    }

    /// After the line on which `node` ends, so that a comment there stays with it.
    fn add_line_after(&mut self, node: &YamlNode, line: &str) {
        let end = self.end_of(node);
        let at = self.text[end..].find(['\r', '\n']).map_or(self.text.len(), |rest| end + rest);
        self.text.insert_str(at, &format!("{}{line}", self.newline()));
    }

    /// The end of its last value, before any comments or blank lines that the tree counts as part of it.
    fn end_of(&self, node: &YamlNode) -> usize {
        let last = match node {
            YamlNode::Mapping(mapping) if !mapping.is_flow_style() => mapping.values().last(),
            YamlNode::Sequence(sequence) if !sequence.is_flow_style() => sequence.last(),
            _ => None,
        };
        last.map_or_else(|| self.text[..node.byte_range().end as usize].trim_end().len(), |last| self.end_of(&last))
    }

    fn column_of(&self, offset: usize) -> usize {
        offset - self.text[..offset].rfind('\n').map_or(0, |newline| newline + 1)
    }

    fn newline(&self) -> &'static str {
        if self.text.contains("\r\n") { "\r\n" } else { "\n" }
    }
}
