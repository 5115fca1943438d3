//! One test binary, so that the library is linked once.

mod advice;
mod cases;
mod chances;
mod compare;
mod defaults;
#[cfg(unix)]
mod docs;
mod driver;
mod edges;
mod groups;
mod guards;
mod init;
mod layers;
mod load;
mod policy;
mod promise;
mod properties;
mod reference;
mod relative;
mod reports;
mod scenarios;
mod screens;
mod store;
mod structure;
mod support;
#[cfg(unix)]
mod terminal;
mod trials;
mod tuning;
