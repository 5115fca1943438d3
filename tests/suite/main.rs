//! One test binary, so that the library is linked once.

mod advice;
mod cases;
mod compare;
mod driver;
mod policy;
mod promise;
mod properties;
mod reference;
mod screens;
mod structure;
mod support;
#[cfg(unix)]
mod terminal;
mod tuning;
