//! Dependencies run one way, in the order that `docs/architecture.md` gives.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use regex::Regex;

const LOWEST_FIRST: &str = "base stats run policy metric pairing judge compare plan starter read write store grading load cases report explorer cli";

fn source() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

fn text_under(path: &Path) -> String {
    match path.read_dir() {
        Ok(entries) => entries.map(|entry| text_under(&entry.unwrap().path())).collect(),
        Err(_) => std::fs::read_to_string(path.with_extension("rs")).unwrap(),
    }
}

#[test]
fn no_module_uses_one_above_it_and_the_engine_does_no_io() {
    let layers: Vec<_> = LOWEST_FIRST.split(' ').collect();
    for (index, layer) in layers[..layers.len() - 1].iter().enumerate() {
        let text = text_under(&source().join(layer));
        let mut barred = format!(r"crate::(\{{[^}}]*)?\b({})\b", layers[index + 1..].join("|"));
        if layers[index..].contains(&"starter") {
            barred += r"|std::(fs|net|process|env)\b";
        }
        let found = Regex::new(&barred).unwrap().find(&text).map(|found| found.as_str());
        assert_eq!(found, None, "in `{layer}`");
    }
    assert_eq!(source().read_dir().unwrap().count(), layers.len() + ["internals.rs", "lib.rs", "main.rs"].len());
}

/// Fails if the files and folders directly in `module`, or in any folder below it, import one another in a circle.
fn assert_no_circle(module: &str) {
    let entries = source().join(module.replace("::", "/")).read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut imports = BTreeMap::new();
    for path in entries.filter(|path| !path.ends_with("mod.rs")) {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let sibling = match path.is_dir() {
            true => {
                assert_no_circle(&format!("{module}::{name}"));
                format!(r"crate::{module}::(\w+)")
            }
            false => format!(r"(?:crate::{module}|super)::(\w+)"),
        };
        let text = text_under(&path);
        let used = Regex::new(&sibling).unwrap();
        let used = BTreeSet::from_iter(
            used.captures_iter(&text).map(|found| found[1].to_owned()).filter(|used| *used != name),
        );
        imports.insert(name, used);
    }
    while let Some(leaf) = imports.keys().find(|name| imports[*name].iter().all(|used| !imports.contains_key(used))) {
        imports.remove(&leaf.clone());
    }
    assert!(imports.is_empty(), "`{module}` has a circle among {imports:?}");
}

#[test]
fn no_files_of_the_engine_import_one_another_in_a_circle() {
    ["stats", "metric", "pairing", "judge", "compare", "plan", "starter", "read"]
        .into_iter()
        .for_each(assert_no_circle);
}

#[test]
fn no_files_of_the_explorer_or_the_loader_import_one_another_in_a_circle() {
    ["load", "explorer"].into_iter().for_each(assert_no_circle);
}
