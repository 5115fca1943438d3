//! One binary for every target, so that the library is built with coverage once. `FUZZ` names the target.

#![no_main]

mod targets;

use std::sync::LazyLock;

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| {
    let name = std::env::var("FUZZ").unwrap_or_default();
    let named = targets::ALL.iter().find(|(known, _)| *known == name);
    named.unwrap_or_else(|| panic!("set FUZZ to one of {:?}", targets::ALL.map(|(name, _)| name))).1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(bytes));
