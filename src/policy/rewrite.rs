//! Edits made to a policy's text, changing no byte that need not change.

use std::collections::BTreeSet;

use yaml_edit::YamlNode;

use super::edit::Edit;
use super::file::{PolicyFile, name_of, start_of};
use super::rule::Rule;
use super::{Columns, Policy};
use crate::base::problem::Problem;
use crate::base::text::yaml_scalar as scalar;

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
        if file.text.trim().is_empty() {
            file.text = "version: 1\n".into();
        }
        for (index, rule) in after.rules.iter().enumerate() {
            match before.rules.get(index) {
                Some(old) if old == rule => {}
                Some(old) => file.set_margin(index, old, rule.kind.margin()?)?,
                None => file.add_item("rules", &rule.entries())?,
            }
        }
        for (name, declared) in &after.metrics {
            let known = before.metrics.get(name).map(|declared| declared.scale).unwrap_or_default();
            for (key, value) in declared.scale.entries().filter(|entry| known.entries().all(|known| known != *entry)) {
                file.add_entry(&["metrics", name, key], &value)?;
            }
        }
        let [old, new] = [before, after].map(|policy| policy.columns.clone().unwrap_or_default());
        type List = fn(&Columns) -> &BTreeSet<String>;
        let lists: [(_, List); 2] =
            [("undecided", |columns| &columns.undecided), ("ignored", |columns| &columns.ignored)];
        for (key, list) in lists {
            (list(&old) - list(&new)).iter().try_for_each(|name| file.remove_item(key, name))?;
            (list(&new) - list(&old)).iter().try_for_each(|name| file.add_item(key, &[scalar(name)]))?;
        }
        Some(file)
    }

    /// A margin that was chosen after seeing the data is a weaker claim, so its old value stays in a comment.
    fn set_margin(&mut self, index: usize, old: &Rule, margin: f64) -> Option<()> {
        let rule = |file: &Self| file.tree()?.1.get("rules")?.get_item(index);
        let key = old.margin_key();
        match rule(self)?.get(key) {
            Some(written) => self.text.replace_range(start_of(&written)..self.end_of(&written), &margin.to_string()),
            None => self.add_to(&rule(self)?, key, &margin.to_string())?,
        }
        let shares_its_line = self.tree()?.1.get("rules")?.as_sequence()?.is_flow_style();
        let owner = if shares_its_line { format!("{} ", scalar(&old.id)) } else { String::new() };
        let (label, was) = (format!("# {owner}{key} was "), old.kind.margin()?);
        let value_end = self.end_of(&rule(self)?.get(key)?);
        let line_end = self.line_end(value_end);
        let last_comment = self.text[value_end..line_end].rfind('#').map(|at| &self.text[value_end + at..line_end]);
        let comment = match last_comment.is_some_and(|comment| comment.starts_with(&label)) {
            true => format!(", then {was}"),
            false => format!("  {label}{was}"),
        };
        self.text.insert_str(line_end, &comment);
        Some(())
    }

    /// Adds to a top-level list, in the style of its last item. The item is a mapping of `entries`, or one scalar.
    fn add_item(&mut self, key: &str, entries: &[String]) -> Option<()> {
        let flow = if let [only] = entries { only.clone() } else { format!("{{{}}}", entries.join(", ")) };
        let top = self.tree()?.1;
        let list = top.get(key).filter(|list| !self.is_blank(list));
        let Some(last) = list.as_ref().and_then(|list| list.as_sequence()?.last()) else {
            return self.start_list(key, &flow);
        };
        let list = list?;
        if list.as_sequence()?.is_flow_style() {
            self.text.insert_str(self.end_of(&last), &format!(", {flow}"));
            return Some(());
        }
        let dash = self.column_of(start_of(&list) + self.text[start_of(&list)..].find('-')?);
        let keys = self.column_of(start_of(&last)).max(dash + 2);
        let is_block = last.as_mapping().is_some_and(|mapping| !mapping.is_flow_style());
        let body = if is_block { entries.join(&format!("{}{:keys$}", self.newline(), "")) } else { flow };
        self.add_line_after(&last, &format!("{:dash$}-{:gap$}{body}", "", "", gap = keys - dash - 1));
        Some(())
    }

    /// Adds an item to a list that is absent, empty, or written as one name without brackets.
    fn start_list(&mut self, key: &str, item: &str) -> Option<()> {
        let top = self.tree()?.1;
        let mapping = top.as_mapping()?;
        let Some(written) = mapping.keys().find(|written| name_of(written).as_deref() == Some(key)) else {
            self.add_to(&top, key, "[]")?;
            return self.start_list(key, item);
        };
        let value = top.get(key).filter(|value| !self.is_blank(value));
        match value {
            Some(only) if only.as_scalar().is_some() => {
                self.text.insert_str(self.end_of(&only), &format!(", {item}]"));
                self.text.insert(start_of(&only), '[');
            }
            Some(empty) if mapping.is_flow_style() => self.text.insert_str(self.end_of(&empty) - 1, item),
            _ => {
                let after_colon = self.end_of(&written) + self.text[self.end_of(&written)..].find(':')? + 1;
                self.text.replace_range(after_colon..value.map_or(after_colon, |empty| self.end_of(&empty)), "");
                let indent = self.column_of(start_of(&written));
                self.add_line_after(&written, &format!("{:indent$}  - {item}", ""));
            }
        }
        Some(())
    }

    /// A name on a line of its own goes with that line, and so with its comment.
    fn remove_item(&mut self, key: &str, name: &str) -> Option<()> {
        let list = self.tree()?.1.get(key)?;
        let Some(sequence) = list.as_sequence() else {
            self.text.replace_range(start_of(&list)..self.end_of(&list), "[]");
            return Some(());
        };
        let items: Vec<_> = sequence.values().collect();
        let index = items.iter().position(|item| name_of(item).as_deref() == Some(name))?;
        let (start, end) = (start_of(&items[index]), self.end_of(&items[index]));
        let removed = match (index.checked_sub(1), items.get(index + 1)) {
            _ if !sequence.is_flow_style() => start - self.column_of(start) - self.newline().len()..self.line_end(end),
            (_, Some(next)) => start..start_of(next),
            (Some(before), None) => self.end_of(&items[before])..end,
            (None, None) => start..end,
        };
        self.text.replace_range(removed, "");
        Some(())
    }

    fn is_blank(&self, node: &YamlNode) -> bool {
        self.end_of(node) <= start_of(node)
    }

    fn line_end(&self, offset: usize) -> usize {
        self.text[offset..].find(['\r', '\n']).map_or(self.text.len(), |rest| offset + rest)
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
        self.text.insert_str(self.line_end(self.end_of(node)), &format!("{}{line}", self.newline()));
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
