//! Judges: identity, audits, rescoring and migration, through the real binary. All data and labels are synthetic.

mod audit;
mod crossing;
mod guard;
mod manual;
mod migrate;
mod mock;
mod network;
mod replies;
mod rescore;
mod route;
mod runs;
mod server;
#[allow(dead_code, reason = "the other test binary uses the rest")]
#[path = "../suite/support.rs"]
mod support;
#[path = "../suite/trials.rs"]
mod trials;
mod walk;
