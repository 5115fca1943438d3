//! Dependencies run one way, in the order that `docs/architecture.md` gives.

use std::path::Path;

const LOWEST_FIRST: &str = "stats run policy compare plan starter read write store judge cases report explorer cli";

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
        let text = text_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer));
        let mut barred = format!(r"crate::(\{{[^}}]*)?\b({})\b", layers[index + 1..].join("|"));
        if layers[index..].contains(&"starter") {
            barred += r"|std::(fs|net|process|env)\b";
        }
        let found = regex::Regex::new(&barred).unwrap().find(&text).map(|found| found.as_str());
        assert_eq!(found, None, "in `{layer}`");
    }
}
